/* Arc fixing and enumeration on idle ranks, while the node's own rank goes on cutting. Cuts remove
 * no plan, so a result under earlier duals still holds when it arrives.
 *
 * Subproblem.fixing is one task on the whole network, which also enumerates unless
 * Subproblem.enumeration does. That one is divided by first customer. Arc fixing is not, since each
 * part would label nearly as much as the whole. */
#pragma once

#include "worker/tree/subproblem.h"

typedef struct {
  bool should_enumerate;
  bool should_search; /* the restricted master over a partial enumeration */
} ReductionGoals;

/* Starts `reduction`, one of the subproblem's, in place of any in progress. It uses the duals of
 * the last exact pricing, and requires `part_count` idle ranks. */
void remote_reduction_start(Subproblem *subproblem, RemoteReduction *reduction, int part_count,
                            ReductionGoals goals);

/* Applies the results that have arrived or, with `wait`, all of them. Returns the enumerated node,
 * which the caller owns, or null. */
Subproblem *remote_reduction_collect(Subproblem *subproblem, bool wait);

/* Executes a TASK_FIXING or a TASK_ENUMERATION. */
void remote_reduction_serve_task(Worker *worker, const Task *task, GByteArray *reply);
