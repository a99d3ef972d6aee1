/* The restricted-master search: a short branch-and-cut over the routes of least reduced cost.
 *
 * It is the one heuristic that also proves a bound. A plan either uses only these routes, and the
 * search bounds it, or it uses a route whose reduced cost is at least the enumeration's threshold.
 */
#pragma once

#include "worker/colgen/enumeration.h"

/* Searches an enumerated node depth first, for a fraction of `total_work`. Returns a lower bound on
 * its plans below the cutoff. */
double restricted_master_search_tree(Subproblem *root, WorkUnits total_work);

bool restricted_master_is_due(const Subproblem *subproblem);

/* Takes the routes of `partial`, and raises the subproblem's bound. An idle helper
 * searches instead; the bound is then unchanged. */
void restricted_master_run(Subproblem *subproblem, Enumeration *partial);
