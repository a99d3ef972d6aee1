/* Estimates the bounds of branching candidates' children, divided among the idle helpers. */
#pragma once

#include "worker/branching/branch_rule.h"
#include "worker/tree/subproblem.h"

typedef enum {
  EVALUATION_PIVOTS,  /* dual pivots on the present columns */
  EVALUATION_PRICING, /* heuristic column generation; for a priced node */
} EvaluationMethod;

/* Sets the estimates of a dynamic array of candidates. Those that were skipped, because another
 * candidate closes both children or the run is cancelled, are NAN. */
void evaluation_run(Subproblem *subproblem, EvaluationMethod method, BranchCandidate *candidates);

/* Executes a TASK_STRONG_BRANCHING. */
void evaluation_serve_task(Worker *worker, const Task *task, GByteArray *reply);
