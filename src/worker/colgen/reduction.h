/* Shrinks a priced node by reduced costs: arc fixing and route enumeration. */
#pragma once

#include "worker/tree/subproblem.h"

typedef struct {
  int cut_round;
  bool is_last;     /* no more cuts follow */
  bool is_integral; /* the LP solution is; only enumeration can then make progress */
} ReductionContext;

/* Call after column generation. If the gap has shrunk enough, it tries to enumerate all routes that
 * a better plan could use, and returns the node over those, which the caller owns. If they are too
 * many, it removes the arcs that none of them uses and returns null. Where idle ranks do either,
 * the result comes from a later call, or from remote_reduction_collect. */
Subproblem *reduction_run_if_due(Subproblem *subproblem, ReductionContext context);

/* Returns the bound from which reduction_run_if_due would reduce the node. */
double reduction_get_due_bound(const Subproblem *subproblem, ReductionContext context);
