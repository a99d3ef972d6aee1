/* Recombination: set partitioning over the routes that annealing has visited. It joins the good
 * parts of solutions that annealing saw at different times, or in different runs. */
#pragma once

#include "worker/primal/primal_heuristic.h"

/* Whether a call with `work_limit` is likely to pay. */
bool recombination_is_applicable(const Worker *worker, double work_limit);

/* Offers the better plans that it finds within `work_limit`. */
void recombination_run(Worker *worker, WorkUnits work_limit);
