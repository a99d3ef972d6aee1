/* Column generation. */
#pragma once

#include "worker/tree/subproblem.h"

typedef enum {
  COLGEN_CONVERGED,           /* the LP's value is proved */
  COLGEN_ESTIMATED,           /* it has settled, but is no bound */
  COLGEN_HEURISTIC_CONVERGED, /* approximate dominance finds no more routes */
  COLGEN_LIMIT_REACHED,       /* exact pricing exceeded its work or memory limit */
  COLGEN_CUT_OFF,
  COLGEN_CANCELLED,
} ColgenStatus;

typedef struct {
  WorkUnits work_limit; /* of each exact labelling */
  /* An LP value below this needs no proof. Pricing then ends once it takes back little of the gain
   * over previous_objective. */
  double min_proved_objective, previous_objective;
} ColgenGoal;

/* Prices until no route has a negative reduced cost, and raises the master's bound meanwhile. */
ColgenStatus colgen_solve(Subproblem *subproblem, ColgenGoal goal);

/* Returns the distance from the relaxation's optimum, about `objective`, within which a bound is
 * good enough. */
double colgen_get_tolerance(const Worker *worker, double objective);

/* Runs heuristic pricing only. Returns the LP's value, which is no bound, or INFINITY if the node
 * is cut off or the run is cancelled. With a pricing.centre, the LP's solution is a stabilised one.
 */
double colgen_estimate(Subproblem *subproblem, int max_iterations);

/* From here on the master holds elementary routes only. */
void colgen_require_elementary(Subproblem *subproblem);
