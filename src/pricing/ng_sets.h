/* The ng-sets of the ng-route relaxation (Baldacci, Mingozzi and Roberti 2011). A path's ng-memory
 * keeps a customer while the ng-set of each later vertex contains it, and the path may not visit a
 * customer in its ng-memory. */
#pragma once

#include "model/plan.h"

enum { MAX_NG_SIZE = 32 };

typedef struct {
  int count;
  int members[MAX_NG_SIZE]; /* members[0] is the customer itself; a depot's set is empty */
} NgSet;

/* An ng-memory is a bit mask over the ng-set of the path's last vertex. */
typedef struct {
  int vertex_count;
  NgSet *sets;
  uint8_t *positions; /* [vertex][other]: 1 + the index of `other` in the vertex's set, or 0 */
} NgSets;

void ng_sets_init(NgSets *ng_sets, int vertex_count);
void ng_sets_clear(NgSets *ng_sets);

/* Resets each set to at most `size` members: the nearest customers that a route could visit both
 * before and after it. */
void ng_sets_select_nearest(NgSets *ng_sets, const Instance *instance, int size);

/* Returns the bit of `other` in an ng-memory at `vertex`, or 0 if it is not in the ng-set. */
static inline uint32_t ng_sets_get_bit(const NgSets *ng_sets, int vertex, int other) {
  return (UINT64_C(1) << ng_sets->positions[(size_t)vertex * ng_sets->vertex_count + other]) >> 1;
}

/* Grows the sets, up to `max_size` members, so that they forbid each cycle of `route` that
 * takes at most `max_additions` new members. Returns
 * whether any set grew. */
bool ng_sets_forbid_cycles(NgSets *ng_sets, RouteView route, int max_size, int max_additions);
bool ng_sets_allow_route(const NgSets *ng_sets, RouteView route);

void ng_sets_encode(const NgSets *ng_sets, GByteArray *out);
void ng_sets_decode(NgSets *ng_sets, ByteReader *in);
