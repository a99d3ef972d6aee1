/* When the loads of the master's routes are checked, and on which rank.
 *
 * A route of unknown status stays in the LP, which is then a relaxation. It is decided before it is
 * in a plan. */
#pragma once

#include "worker/rmp/rmp.h"

/* WorkUnits for each unit of packing work. */
enum { WORK_PER_PACKING_UNIT = 50 };

static inline Work loading_get_quick_budget(const Worker *worker) {
  return (Work)WORKER_PARAMETER(worker, QUICK_CHECK);
}

static inline Work loading_get_full_budget(const Worker *worker) {
  return (Work)WORKER_PARAMETER(worker, FULL_CHECK);
}

/* Returns the budget for a solution that gives a bound. Unknown loads weaken the bound, so the
 * budget grows with the run. */
Work loading_get_budget(const Worker *worker);

/* Whether the loading constraint is active for any vehicle type. */
bool loading_is_active(const Worker *worker);

/* Whether priced nodes should start with Rmp.defers_loading. */
bool loading_should_defer(const Worker *worker);

/* Whether every route is checked before it becomes a column of this master. */
bool loading_checks_on_entry(const Rmp *rmp);

/* Whether the predictor selects the priced routes that are checked before they become columns. */
bool loading_predicts_on_entry(const Worker *worker);

/* Adds columns for the routes that are not found infeasible, and returns their number. With the
 * predictor, only those that it expects to be refuted are checked. */
int loading_admit_routes(Rmp *rmp, const int *routes, int count);

/* Checks one column, and fixes it to zero if it is infeasible. */
PackingStatus loading_check_column(Rmp *rmp, int column, Work budget);

/* Checks the columns of the LP solution; if that is fractional, only those that the predictor
 * selects. Returns whether one was fixed to zero. */
bool loading_verify_solution(Rmp *rmp, Work budget);
/* The same, unless the master defers loading. */
bool loading_check_solution(Rmp *rmp, Work budget);

/* Returns a column of unknown status that the LP solution uses, or -1. */
int loading_find_unknown_column(const Rmp *rmp);

/* Fixes each such column to zero, which may cut off feasible plans. Returns whether there was one.
 */
bool loading_fix_unknown_columns(Rmp *rmp);

/* Removes the routes that the oracle has since learned to be infeasible. */
void loading_remove_infeasible_routes(Rmp *rmp);
