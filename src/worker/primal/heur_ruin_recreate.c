#include "worker/primal/heur_ruin_recreate.h"

#include "base/partial_sort.h"
#include "worker/tree/node_codec.h"

int64_t ruin_recreate_get_initial_steps(const Worker *worker) {
  int stop_count = worker->instance->stop_count;
  return stop_count * MIN(stop_count, 300) / 2 + 50;
}

void ruin_recreate_start_from_incumbent(Worker *worker) {
  const Plan *incumbent = worker_get_incumbent(worker);
  if (!incumbent || incumbent->cost >= worker->primal->search_best_cost) return;
  g_autoptr(Plan) plan = plan_copy(incumbent);
  oracle_import_plan(worker->oracle, plan);
  RouteView *routes = nullptr;
  for (int r = 0; r < arrcount(plan->routes); r++) arrput(routes, route_get_view(&plan->routes[r]));
  heuristic_adopt(worker->primal->search, routes, arrcount(routes));
  arrfree(routes);
}

/* Takes disjoint routes in decreasing order of their values. */
void ruin_recreate_start_from_lp(const Rmp *rmp) {
  const Instance *instance = rmp->worker->instance;
  SortEntry *order = nullptr;
  for (int j = 0; j < arrcount(rmp->columns); j++)
    if (rmp_get_value(rmp, j) > ZERO_TOLERANCE)
      arrput(order, ((SortEntry){-rmp_get_value(rmp, j), j}));
  partial_sort_entries(order, arrcount(order), arrcount(order));
  g_autofree bool *is_served = g_new0(bool, instance->stop_count);
  int vehicle_counts[MAX_VEHICLE_TYPES] = {};
  RouteView *routes = nullptr;
  for (int k = 0; k < arrcount(order); k++) {
    RouteView route = rmp_get_route(rmp, order[k].index);
    bool is_usable = vehicle_counts[route.type] < instance->fleet[route.type].count &&
                     route_is_elementary(route);
    for (int i = 0; i < route.count; i++) is_usable &= !is_served[route.customers[i]];
    if (!is_usable) continue;
    for (int i = 0; i < route.count; i++) is_served[route.customers[i]] = true;
    vehicle_counts[route.type]++;
    arrput(routes, route);
  }
  heuristic_adopt(rmp->worker->primal->search, routes, arrcount(routes));
  arrfree(routes);
  arrfree(order);
}

void ruin_recreate_run(Worker *worker, int64_t steps) {
  if (!worker_is_enabled(worker, TECHNIQUE_RUIN_RECREATE)) return;
  PrimalCall call = primal_begin_call(worker, &HEUR_RUIN_RECREATE);
  Phase phase = stats_switch(worker->stats, PHASE_HEURISTIC);
  heuristic_improve(worker->primal->search, steps);
  stats_switch(worker->stats, phase);
  worker->work += steps * WORK_PER_ANNEALING_STEP;
  /* Failures do not count until there is a plan. */
  primal_end_call_with_charge(&call, worker->work - call.start_work,
                              worker_get_cutoff(worker) < call.start_cutoff ||
                                  call.start_cutoff == INFINITY);
}

/* Half of the fraction is reserved for converged LP solutions, which are better starts. */
static double get_work_fraction(const Subproblem *subproblem, PrimalTiming timing) {
  const Worker *worker = subproblem->rmp->worker;
  double fraction = worker_get_incumbent(worker)
                        ? WORKER_PARAMETER(worker, RUIN_RECREATE_FRACTION)
                        : WORKER_PARAMETER(worker, RUIN_RECREATE_INITIAL_FRACTION);
  return timing == TIMING_AFTER_CONVERGENCE ? fraction : fraction / 2;
}

static int64_t get_steps(const Worker *worker, WorkUnits total_work) {
  return MAX(ruin_recreate_get_initial_steps(worker) / 2,
             total_work / (60 * WORK_PER_ANNEALING_STEP));
}

static void run_heuristic(Subproblem *subproblem, PrimalTiming timing) {
  Worker *worker = subproblem->rmp->worker;
  if (timing == TIMING_AFTER_CONVERGENCE &&
      primal_get_account(worker, &HEUR_RUIN_RECREATE)->call_count % 3 != 0)
    ruin_recreate_start_from_lp(subproblem->rmp);
  else
    ruin_recreate_start_from_incumbent(worker);
  ruin_recreate_run(worker, get_steps(worker, worker->work));
}

static void serve_task(Worker *worker, const Node *node, WorkUnits sender_work) {
  g_autoptr(Subproblem) subproblem =
      primal_get_account(worker, &HEUR_RUIN_RECREATE)->call_count % 3 != 2
          ? subproblem_deserialize(worker, node, &PROBING_SEARCH)
          : nullptr;
  if (subproblem && rmp_solve_lp(subproblem->rmp))
    ruin_recreate_start_from_lp(subproblem->rmp);
  else
    ruin_recreate_start_from_incumbent(worker);
  ruin_recreate_run(worker, get_steps(worker, sender_work));
}

const PrimalHeuristic HEUR_RUIN_RECREATE = {.name = "ruin-recreate",
                                            .technique = TECHNIQUE_RUIN_RECREATE,
                                            .timings =
                                                TIMING_DURING_COLGEN | TIMING_AFTER_CONVERGENCE,
                                            .get_work_fraction = get_work_fraction,
                                            .run = run_heuristic,
                                            .serve = serve_task,
                                            .create_task_node = subproblem_serialize_lp};
