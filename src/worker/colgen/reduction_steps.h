/* The steps of a reduction that are the same on the node's rank and on a helper. */
#pragma once

#include "worker/colgen/enumeration.h"

/* Returns the gap under the duals of the last exact pricing. */
static inline double reduction_get_gap(const Subproblem *subproblem) {
  return enumeration_get_gap(subproblem->rmp->worker, subproblem->pricing.bound);
}

/* Labels all routes within `gap` under those duals. False if that reached a limit. Arc fixing needs
 * both directions. */
bool reduction_compute_completion_bounds(Subproblem *subproblem, double gap, bool is_bidirectional);

/* Whether a partial enumeration came close enough to `gap` for a full one to be tried. */
bool reduction_is_within_reach(const Worker *worker, const Enumeration *partial, double gap);

/* Removes the arcs that no route within the gap uses. The master must then be told. */
void reduction_fix_arcs(PricingNetwork *network);
/* Tells it. `was_contained` is from debug_solution_is_contained before the arcs were removed. */
void reduction_apply_fixed_arcs(Rmp *rmp, bool was_contained);

/* Call after a reduction under duals with this Lagrangian bound, whatever its result. */
void reduction_record(Subproblem *subproblem, double bound);
