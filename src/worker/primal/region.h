/* Solves a part of the instance exactly, as an instance of its own, while the other routes of a
 * plan stay fixed. Fifty customers take a small fraction of the time that a hundred do.
 *
 * The calls add their work to the worker's, and the caller owns the plan that they return. */
#pragma once

#include "worker/worker_private.h"

/* Re-optimises the routes around a random customer, about `size` customers in all. Null if that
 * gains nothing; *is_solved then says whether the region was proved optimal. */
Plan *region_improve_plan(Worker *worker, const Plan *plan, int size, bool *is_solved);

/* The same by one annealing run of `steps` iterations, which is positive. */
Plan *region_anneal_plan(Worker *worker, const Plan *plan, int size, int64_t steps);

/* Returns the plan without the routes of such a region. */
Plan *region_remove_routes(Worker *worker, const Plan *plan, int size);

/* Serves the customers that `partial` leaves out, of whom there is at least one. Null on failure.
 */
Plan *region_complete_plan(Worker *worker, const Plan *partial);
