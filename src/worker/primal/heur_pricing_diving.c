#include "worker/primal/heur_pricing_diving.h"

#include "base/partial_sort.h"
#include "worker/branching/branch_rule.h"
#include "worker/colgen/column_generation.h"
#include "worker/cuts/separation.h"
#include "worker/primal/region.h"
#include "worker/rmp/column_pool.h"
#include "worker/rmp/load_checks.h"
#include "worker/tree/node_codec.h"

enum { STEPS_PER_CUT_ROUND = 3, PROBED_COLUMNS = 6, MAX_PARTIAL_FAILURES = 2 };
/* Smaller instances are solved by the tree, or by one region. */
enum { MIN_CUSTOMERS = 92 };

static Decision create_fixing(int column) {
  return (Decision){&BRANCH_ROUTE, column, .is_up = true};
}

static bool is_selectable(const Rmp *rmp, int column, const bool *is_served) {
  return rmp_get_value(rmp, column) > ZERO_TOLERANCE &&
         !is_served[rmp_get_route(rmp, column).customers[0]];
}

/* Returns the LP's coverage of the customers that are not yet served. */
static double count_remaining_customers(const Rmp *rmp, const bool *is_served) {
  double count = 0;
  for (int j = 0; j < arrcount(rmp->columns); j++)
    if (is_selectable(rmp, j, is_served))
      count += rmp_get_value(rmp, j) * rmp_get_route(rmp, j).count;
  return count;
}

/* Long routes go first, since the remaining customers are cheapest to serve near the depot. Of the
 * best few, it returns the one that raises the LP least for its cost; -1 if there is none. */
static int select_column(Rmp *rmp, const bool *is_served) {
  Worker *worker = rmp->worker;
  SortEntry *order = nullptr;
  for (int j = 0; j < arrcount(rmp->columns); j++) {
    bool is_hard = !rmp->columns[j].is_load_verified &&
                   rmp->columns[j].check_budget >= loading_get_full_budget(worker);
    if (!is_selectable(rmp, j, is_served) || is_hard) continue;
    double noise = 1 + 0.1 * random_draw_unit(&worker->random);
    arrput(order, ((SortEntry){-rmp_get_value(rmp, j) * rmp_get_cost(rmp, j) * noise, j}));
  }
  int count = MIN(arrcount(order), PROBED_COLUMNS);
  partial_sort_entries(order, arrcount(order), count);
  int best = order ? order[0].index : -1;
  double objective = lp_get_objective(rmp->lp), min_ratio = INFINITY;
  for (int k = 0; k < count && rmp_get_value(rmp, order[0].index) < 0.9; k++) {
    double cost = rmp_get_cost(rmp, order[k].index);
    double estimate =
        decision_probe(rmp, create_fixing(order[k].index),
                       (int)WORKER_PARAMETER(worker, PRICED_PIVOTS), objective + min_ratio * cost);
    if (estimate - objective < min_ratio * cost) {
      min_ratio = (estimate - objective) / cost;
      best = order[k].index;
    }
  }
  arrfree(order);
  return best;
}

/* Appends the column's route to the plan if its load is found feasible. */
static bool fix_route(Rmp *rmp, int column, Plan *plan) {
  RouteView route = rmp_get_route(rmp, column);
  Work budget = loading_get_full_budget(rmp->worker);
  if (loading_check_column(rmp, column, budget) != PACKING_FEASIBLE) return false;
  oracle_place_items(rmp->worker->oracle, plan_add_route(plan, route), budget);
  decision_apply(rmp, create_fixing(column));
  return true;
}

/* Fixes routes until few customers remain: a dive loses most on those. False if it is infeasible.
 */
static bool fix_routes(Subproblem *subproblem, Plan *plan) {
  Rmp *rmp = subproblem->rmp;
  Worker *worker = rmp->worker;
  g_autofree bool *is_served = g_new0(bool, worker->instance->stop_count);
  for (;;) {
    plan_mark_served(plan, is_served);
    if (colgen_estimate(subproblem, (int)WORKER_PARAMETER(worker, DIVING_ITERATIONS)) == INFINITY ||
        rmp_uses_artificials(rmp))
      return false;
    double remaining_count = count_remaining_customers(rmp, is_served);
    if (remaining_count <= WORKER_PARAMETER(worker, DIVING_LAST_CUSTOMERS)) return true;
    int column = select_column(rmp, is_served);
    if (column < 0) return false;
    if (rmp_get_route(rmp, column).count > remaining_count - 1) return true;
    if (!fix_route(rmp, column, plan)) continue;
    if (arrcount(plan->routes) % STEPS_PER_CUT_ROUND == 1 &&
        rmp_optimize(rmp, loading_get_quick_budget(worker)) == NODE_OPEN)
      separation_add_cuts(rmp, CUTS_ALL);
  }
}

Plan *pricing_diving_run(Worker *worker, const Node *node, const Plan *start) {
  g_autoptr(Subproblem) subproblem = subproblem_deserialize(worker, node, &PROBING_SEARCH);
  if (!subproblem) return nullptr;
  colgen_require_elementary(subproblem);
  arrfree(subproblem->pricing.centre); /* each fixed route moves the duals far */
  g_autoptr(Plan) fixed = start ? plan_copy(start) : plan_new();
  Rmp *rmp = subproblem->rmp;
  for (int r = 0; r < arrcount(fixed->routes); r++) {
    RouteView route = route_get_view(&fixed->routes[r]);
    rmp_add_column(rmp, route_list_add(&rmp->own_routes, worker->instance, route));
    arrlast(rmp->columns).is_load_verified = true;
    decision_apply(rmp, create_fixing(arrcount(rmp->columns) - 1));
  }
  if (start) colgen_estimate(subproblem, 3 * (int)WORKER_PARAMETER(worker, DIVING_ITERATIONS));
  return fix_routes(subproblem, fixed) ? region_complete_plan(worker, fixed) : nullptr;
}

/* Such a dive's plan seldom beats the incumbent before its own regions have been solved. */
static void run_full_dive(Worker *worker, const Node *node) {
  g_autoptr(Plan) plan = pricing_diving_run(worker, node, nullptr);
  int size = (int)WORKER_PARAMETER(worker, LNS_INITIAL_SIZE);
  int max_failures =
      worker_is_enabled(worker, TECHNIQUE_REGIONS) ? worker->instance->stop_count / size : 0;
  for (int failures = 0; plan && failures < max_failures && !worker_is_cancelled(worker);
       failures++) {
    worker_offer_plan(worker, plan);
    Plan *improved = region_improve_plan(worker, plan, size, &(bool){false});
    if (!improved) continue;
    plan_free(plan);
    plan = improved;
    failures = -1;
  }
  if (plan) worker_offer_plan(worker, plan);
}

/* Each keeps over half of the incumbent. */
static void run_partial_dives(Worker *worker, const Node *node) {
  for (int failures = 0; failures < MAX_PARTIAL_FAILURES && !worker_is_cancelled(worker);
       failures++) {
    int size = worker->instance->stop_count * 9 / 20;
    g_autoptr(Plan) start = region_remove_routes(worker, worker_get_incumbent(worker), size);
    g_autoptr(Plan) plan = pricing_diving_run(worker, node, start);
    if (!plan || plan->cost >= worker_get_cutoff(worker)) continue;
    worker_offer_plan(worker, plan);
    failures = -1;
  }
}

/* Below the root, the incumbent may violate the node's decisions. */
static void dive_from_node(Worker *worker, const Node *node, WorkUnits) {
  PrimalCall call = primal_begin_call(worker, &HEUR_PRICING_DIVING);
  bool is_full = primal_get_account(worker, &HEUR_PRICING_DIVING)->call_count % 4 == 0 ||
                 node->depth > 0 || !worker_get_incumbent(worker);
  (is_full ? run_full_dive : run_partial_dives)(worker, node);
  primal_end_call(&call);
}

/* Grows with the relative gap, since the tree can do little about a wide one. */
static double get_work_fraction(const Subproblem *subproblem, PrimalTiming) {
  Worker *worker = subproblem->rmp->worker;
  double gap = 1 - lp_get_objective(subproblem->rmp->lp) / worker_get_cutoff(worker);
  bool is_applicable =
      subproblem->network && worker->instance->stop_count > MIN_CUSTOMERS &&
      (double)primal_get_total_work(worker) > WORKER_PARAMETER(worker, DIVING_MIN_TOTAL_WORK) &&
      gap > WORKER_PARAMETER(worker, DIVING_MIN_GAP);
  return is_applicable ? fmin(WORKER_PARAMETER(worker, DIVING_GAP_FACTOR) * gap,
                              WORKER_PARAMETER(worker, DIVING_MAX_FRACTION))
                       : 0;
}

static void run_heuristic(Subproblem *subproblem, PrimalTiming) {
  Node node = subproblem_serialize(subproblem);
  dive_from_node(subproblem->rmp->worker, &node, 0);
  node_clear(&node);
}

const PrimalHeuristic HEUR_PRICING_DIVING = {.name = "pricing-diving",
                                             .technique = TECHNIQUE_DIVING,
                                             .timings = TIMING_AFTER_CONVERGENCE,
                                             .get_work_fraction = get_work_fraction,
                                             .run = run_heuristic,
                                             .serve = dive_from_node,
                                             .create_task_node = subproblem_serialize};
