/* Route enumeration (Baldacci et al. 2008), under the duals of a node's last exact pricing. */
#pragma once

#include "worker/tree/subproblem.h"

/* A plan costs at least the Lagrangian bound plus the reduced cost of any one of its routes. So a
 * better plan uses only routes of a reduced cost below this, which includes a rounding margin. */
double enumeration_get_gap(const Worker *worker, double bound);

/* Owns its routes. */
typedef struct {
  RouteList routes;
  double threshold;       /* no route of a lower reduced cost is missing */
  double bound;           /* the Lagrangian bound of the duals */
  double growth_exponent; /* as in EnumerationResult, for the type that limited `threshold` */
} Enumeration;

typedef enum {
  ENUMERATION_PARTIAL, /* the best routes that a small work limit reaches */
  ENUMERATION_FULL,    /* aborts once it cannot reach the gap */
} EnumerationScope;

/* Enumerates up to `gap`, for which the pricers must hold completion bounds. */
Enumeration enumeration_run(Subproblem *subproblem, EnumerationScope scope, double gap);
void enumeration_clear(Enumeration *enumeration);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Enumeration, enumeration_clear)

/* For an enumeration that reaches the gap: takes its routes, and returns the node over them. */
Subproblem *enumeration_create_node(Subproblem *subproblem, Enumeration *enumeration);
