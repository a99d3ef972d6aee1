/* Decides when the primal heuristics run. Arc fixing and enumeration need a small gap, so each
 * heuristic gets a fraction of the worker's work. */
#pragma once

#include "worker/tree/subproblem.h"

/* Bit flags. */
typedef enum {
  TIMING_DURING_COLGEN = 1,     /* after an LP solve whose value is not yet proved */
  TIMING_AFTER_CONVERGENCE = 2, /* on a fractional optimal solution */
  TIMING_AFTER_ENUMERATION = 4, /* on a partial enumeration */
} PrimalTiming;

PrimalState *primal_state_new(Worker *worker);
void primal_state_free(PrimalState *state);

/* Runs savings, and a first short annealing run. */
void primal_find_initial_plan(Worker *worker);

/* Runs the heuristics that are due at `timing`, here or on idle helpers. */
void primal_run_due(Subproblem *subproblem, PrimalTiming timing);

/* Where the gap is wide, idle ranks dive before the root's LP has converged. */
void primal_keep_helpers_busy(Subproblem *subproblem);

/* See worker_improve. Returns whether further rounds are worthwhile. */
bool primal_run_round(Worker *worker);

/* Call after spending `work` on a hard load. The proof may wait on such loads for longer than the
 * user does, so the heuristics get a large fraction meanwhile. */
void primal_compensate_for_checks(Worker *worker, WorkUnits work);

/* Executes a TASK_PRIMAL. Its plans go to the host. */
void primal_serve_task(Worker *worker, const Task *task, GByteArray *reply);

/* Call after `work` for another worker, which earns the heuristics nothing. */
void primal_exempt_work(Worker *worker, WorkUnits work);

/* Returns the number of idle ranks that pricing and enumeration may use. A third of the
 * group's ranks stay with the heuristics, and at a wide gap at least one. */
int primal_count_spare_ranks(const Rmp *rmp);
