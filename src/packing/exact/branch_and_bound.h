/* Branch-and-bound over x-coordinates, for items of any size. It scans one axis, choosing the items
 * that start at each column so that no column is overloaded, and runs the y-check on the results.
 */
#pragma once

#include "packing/exact/memo.h"
#include "packing/reduced_instance.h"

typedef struct BranchAndBound BranchAndBound;

enum {
  MAX_BRANCHING_ITEMS = 5000
}; /* the search recurses once for each item, within a thread's stack */

/* Allocates in scratch memory. Borrows `reduced`, which must have items. Under LIFO the axis is
 * ACROSS. With `restarts`, each run tries new random orders of the items, which finds packings
 * sooner. Without, each run resumes the last, which completes proofs sooner. */
BranchAndBound *branch_and_bound_new(PackingContext *context, FailureMemo *memo,
                                     const ReducedInstance *reduced, int axis, bool restarts);

/* Searches until the budget is exhausted. After a restart it skips the states that earlier runs
 * refuted. */
PackingStatus branch_and_bound_run(BranchAndBound *search);
