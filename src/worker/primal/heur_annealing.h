/* Long runs of ruin and recreate, in slices between the other work. Where the gap is wide, they get
 * a large fraction of the work: more while the plan improves faster than the bound. */
#pragma once

#include "worker/primal/primal_heuristic.h"

/* Continues the current run. Does nothing if the technique is off. */
void annealing_continue(Worker *worker, int64_t steps);

/* Anneals one region of the incumbent. Returns false if that is not this rank's job, or the
 * instance is too small. */
bool annealing_run_region(Worker *worker);
