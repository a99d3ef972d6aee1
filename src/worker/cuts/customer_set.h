/* A set of required customers, with the flow of the LP solution into it, for local search. At an
 * enumerated node a route counts once however often it enters the set, which is stronger. */
#pragma once

#include "worker/rmp/support.h"

typedef struct CustomerEdge CustomerEdge;
typedef struct RouteMembers RouteMembers;

/* Borrows the support. Arrays are by stop, and padded to `stride`. */
typedef struct {
  const Support *support;
  int stride, size;
  double flow;
  float *signs;                /* -1 for a member, and otherwise 1 */
  float *flow_changes;         /* if the customer joins or leaves */
  CustomerEdge **edges;        /* dynamic arrays; null at an enumerated node */
  RouteMembers *route_members; /* by route, at an enumerated node */
  WorkUnits work;
} CustomerSet;

enum { CUSTOMER_SET_LANES = 16 }; /* `stride` is a multiple of this */

/* Call customer_set_reset before any use. */
CustomerSet customer_set_new(const Support *support);
void customer_set_clear(CustomerSet *set);
/* Empties the set. */
void customer_set_reset(CustomerSet *set);
/* Adds the customer, or removes it if it is a member. */
void customer_set_toggle(CustomerSet *set, int customer);
