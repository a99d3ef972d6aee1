#include "worker/primal/heur_pool_diving.h"

#include "worker/branching/branch_rule.h"
#include "worker/primal/heur_ruin_recreate.h"
#include "worker/rmp/column_pool.h"
#include "worker/rmp/load_checks.h"
#include "worker/tree/node_codec.h"

void pool_diving_collect_routes(const Rmp *rmp, RouteList *routes) {
  g_autofree int *indices = nullptr;
  for (int k = 0, count = rmp_list_live_routes(rmp, &indices); k < count; k++) {
    RouteView route = route_list_get(rmp->routes, indices[k]);
    if (route_is_elementary(route)) route_list_add(routes, rmp->worker->instance, route);
  }
}

static Subproblem *create_restriction(const Subproblem *subproblem) {
  const Rmp *rmp = subproblem->rmp;
  RouteList routes = {};
  pool_diving_collect_routes(rmp, &routes);
  rmp->worker->work += 60 * arrlen(routes.routes);
  return subproblem_new_enumerated(subproblem, &PROBING_SEARCH, &routes, rmp->duals);
}

/* Returns the fractional column of greatest value, with noise, or -1. */
static int select_column(const Rmp *rmp) {
  int best = -1;
  double best_value = ZERO_TOLERANCE;
  for (int j = 0; j < arrcount(rmp->columns); j++) {
    double value = rmp_get_value(rmp, j) * (1 + 0.3 * random_draw_unit(&rmp->worker->random));
    if (rmp_get_value(rmp, j) < 1 - ZERO_TOLERANCE && value > best_value) {
      best_value = value;
      best = j;
    }
  }
  return best;
}

/* rmp_optimize offers any better plan that the dive reaches. Ruin and recreate then continues from
 * the last fractional solution that was below the cutoff. */
static void run_dive(Rmp *rmp) {
  Worker *worker = rmp->worker;
  bool has_start = false;
  for (int column; rmp_optimize(rmp, loading_get_full_budget(worker)) == NODE_OPEN &&
                   (column = select_column(rmp)) >= 0;) {
    has_start = worker_is_enabled(worker, TECHNIQUE_RUIN_RECREATE);
    if (has_start) ruin_recreate_start_from_lp(rmp);
    rmp_drop_slack_cuts(rmp);
    decision_apply(rmp, (Decision){&BRANCH_ROUTE, column, .is_up = true});
  }
  if (has_start) ruin_recreate_run(worker, ruin_recreate_get_initial_steps(worker) / 4);
}

static double get_work_fraction(const Subproblem *subproblem, PrimalTiming) {
  return WORKER_PARAMETER(subproblem->rmp->worker, POOL_DIVING_FRACTION);
}

static void run_heuristic(Subproblem *subproblem, PrimalTiming) {
  PrimalCall call = primal_begin_call(subproblem->rmp->worker, &HEUR_POOL_DIVING);
  g_autoptr(Subproblem) restricted = create_restriction(subproblem);
  run_dive(restricted->rmp);
  primal_end_call(&call);
}

/* An enumerated node is its own restriction, and its helpers may hold its pool already. */
static Node create_task_node(Subproblem *subproblem) {
  if (!subproblem->network) return subproblem_serialize(subproblem);
  g_autoptr(Subproblem) restricted = create_restriction(subproblem);
  return subproblem_serialize(restricted);
}

static void serve_task(Worker *worker, const Node *node, WorkUnits) {
  PrimalCall call = primal_begin_call(worker, &HEUR_POOL_DIVING);
  g_autoptr(Subproblem) restricted = subproblem_deserialize(worker, node, &PROBING_SEARCH);
  if (restricted) run_dive(restricted->rmp);
  primal_end_call(&call);
}

const PrimalHeuristic HEUR_POOL_DIVING = {.name = "pool-diving",
                                          .technique = TECHNIQUE_DIVING,
                                          .timings = TIMING_AFTER_CONVERGENCE,
                                          .get_work_fraction = get_work_fraction,
                                          .run = run_heuristic,
                                          .serve = serve_task,
                                          .create_task_node = create_task_node};
