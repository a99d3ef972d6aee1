/* Initial solutions, and the best plan. */
#include "heuristic/heuristic_private.h"

#include "base/array.h"

#include <assert.h>

enum {
  POLL_WORK = 1 << 14,
  REPORT_WORK = 8 * ITERATION_WORK, /* for each stop, between reports of plans */
  ADOPT_BUDGET_LEVEL = 2,
  MIN_RUN_ITERATIONS = 200, /* of heuristic_continue, for each stop */
  MAX_RUN_ITERATIONS = 30000,
  LAST_RUN_FACTOR = 12,
  MAX_POOLED_ROUTES = 100, /* for each stop, at the start of a run */
};

Heuristic *heuristic_new(const Instance *instance, LoadingOracle *oracle,
                         const CancellationToken *cancellation, uint64_t seed, PlanSink *sink,
                         void *context) {
  Heuristic *search = g_new(Heuristic, 1);
  *search = (Heuristic){.instance = instance,
                        .oracle = oracle,
                        .cancellation = cancellation,
                        .sink = sink,
                        .context = context,
                        .random = {seed}};
  return search;
}

static void clear_run(AnnealingRun *run) {
  penalties_clear(&run->penalties);
  plan_free(run->paused_routes);
  plan_free(run->fleet_reduction.saved_routes);
}

void heuristic_free(Heuristic *search) {
  if (!search) return;
  if (search->is_prepared) {
    solution_clear(&search->solution);
    insertion_bounds_clear(&search->insertion_bounds);
    cost_matrix_clear(&search->costs);
    success_model_clear(&search->success_model);
  }
  route_pool_clear(&search->pool);
  arrfree(search->pending);
  arrfree(search->unserved);
  g_free(search->customers);
  clear_run(&search->short_run);
  clear_run(&search->long_run);
  g_free(search->keys);
  plan_free(search->best);
  g_free(search);
}

static void compute_demand(Heuristic *search) {
  const Instance *instance = search->instance;
  for (int i = 1; i < instance->stop_count; i++) {
    search->has_optional_customers |= instance->stops[i].penalty < INFINITY;
    if (instance->stops[i].penalty < INFINITY) continue;
    search->required_weight += instance->stops[i].weight;
    search->required_area += (double)instance->stops[i].area;
  }
  int counts[MAX_VEHICLE_TYPES];
  for (int t = 0; t < instance->type_count; t++) counts[t] = instance->fleet[t].count;
  search->fleet_utilisation = search_compute_utilisation(search, counts);
}

/* The model has one weight for each customer, so it follows the type with the largest floor. */
static void set_packing_prior(Heuristic *search) {
  int type = 0;
  while (vehicle_area(&search->instance->fleet[type]) < search->max_area) type++;
  const LoadingResources *list = oracle_get_loading_resources(search->oracle, type);
  if (list->count > 0)
    success_model_set_prior(&search->success_model, type, list->resources[0].consumptions,
                            list->resources[0].limit);
}

static void prepare_search(Heuristic *search) {
  const Instance *instance = search->instance;
  search->is_cancelled = false;
  if (search->is_prepared) return;
  search->is_prepared = true;
  cost_matrix_init(&search->costs, instance);
  solution_init(&search->solution, instance, &search->costs);
  penalties_init(&search->short_run.penalties, instance);
  penalties_init(&search->long_run.penalties, instance);
  search->penalties = &search->short_run.penalties;
  search->long_run.progress = 1;
  insertion_bounds_init(&search->insertion_bounds, instance->stop_count);
  search->customers = g_new(int, instance->stop_count);
  search->keys = g_new(double, instance->stop_count);
  double min_fixed_cost = INFINITY, max_fixed_cost = 0;
  for (int t = 0; t < instance->type_count; t++) {
    search->is_loading_active[t] = oracle_is_constraint_active(search->oracle, t);
    search->has_loading |= search->is_loading_active[t];
    search->max_weight =
        MAX(search->max_weight, add_feasibility_tolerance(instance->fleet[t].capacity));
    search->max_area = MAX(search->max_area, vehicle_area(&instance->fleet[t]));
    min_fixed_cost = MIN(min_fixed_cost, instance->fleet[t].fixed_cost);
    max_fixed_cost = MAX(max_fixed_cost, instance->fleet[t].fixed_cost);
  }
  search->max_fixed_cost_saving = max_fixed_cost - min_fixed_cost;
  compute_demand(search);
  success_model_init(&search->success_model, instance);
  if (search->has_loading) set_packing_prior(search);
}

/* The oracle has cached a placement for each route, so this needs no budget. */
static void report_best(Heuristic *search) {
  if (!search->is_best_unreported) return;
  search->is_best_unreported = false;
  bool placed = true;
  for (int r = 0; r < arrcount(search->best->routes); r++)
    placed &= oracle_place_items(search->oracle, &search->best->routes[r], 0);
  if (placed) search->sink(search->context, search->best);
}

bool search_poll_cancellation(Heuristic *search) {
  if (search->is_cancelled || search->work < search->next_poll) return search->is_cancelled;
  search->next_poll = search->work + POLL_WORK;
  /* Placing and verifying a plan takes as long as many iterations. */
  if (search->is_best_unreported && search->work >= search->next_report) {
    report_best(search);
    search->next_report = search->work + (Work)REPORT_WORK * search->instance->stop_count;
  }
  search->is_cancelled = poll_cancellation(search->cancellation);
  if (search->is_cancelled) search->next_poll = search->work;
  return search->is_cancelled;
}

[[maybe_unused]] static bool is_cost_delta_exact(const Heuristic *search) {
  double expected = solution_recompute_cost(&search->solution);
  double actual = search->route_cost + solution_get_cost_delta(&search->solution);
  return fabs(actual - expected) <= 1e-9 * (search->route_cost + expected + search->costs.big_m);
}

void search_show_route(Heuristic *search, int index) {
  const SearchRoute *route = &search->solution.routes[index];
  if (route->change_index >= 0) route = &search->solution.changes[route->change_index].before;
  if (route->count == 0) return;
  insertion_bounds_show_route(&search->insertion_bounds, index, search->max_weight - route->weight,
                              (double)(search->max_area - route->area));
}

void search_commit_solution(Heuristic *search) {
  const Instance *instance = search->instance;
  WorkingSolution *solution = &search->solution;
  assert(is_cost_delta_exact(search));
  int change_count = solution->change_count;
  for (const RouteChange *change = solution->changes; change < solution->changes + change_count;
       change++) {
    if (!solution_is_route_modified(solution, change)) continue;
    insertion_bounds_invalidate_route(&search->insertion_bounds, change->route_index);
    insertion_bounds_hide_route(&search->insertion_bounds, change->route_index);
  }
  solution_commit_changes(solution);
  for (int k = 0; k < change_count; k++)
    search_show_route(search, solution->changes[k].route_index);
  double cost = 0;
  search->violation_count = (double)solution->unused_vehicles * count_size_violations(instance, 0);
  for (const SearchRoute *route = solution->routes;
       route < solution->routes + solution->route_count; route++) {
    cost += route->cost;
    if (route->count > 0) search->violation_count += count_route_violations(instance, route);
  }
  search->route_cost = cost;
  arrclear(search->unserved);
  for (int i = 1; search->has_loading && i < instance->stop_count; i++)
    search->success_model.customers[i].route_index = solution->route_of[i];
  for (int i = 1; solution->committed_count < instance->stop_count - 1 && i < instance->stop_count;
       i++) {
    if (solution->route_of[i] != NO_ROUTE) continue;
    cost += instance->stops[i].penalty;
    if (instance->stops[i].penalty == INFINITY) arrput(search->unserved, i);
  }
  search->cost = cost;
  /* A solution with a missing arc costs at least big_m. */
  double cutoff = search->best ? search->best->cost * (1 - 1e-13) : search->costs.big_m;
  if (search->violation_count > 0 || cost >= cutoff) return;
  plan_free(search->best);
  search->best = solution_copy_routes(solution);
  search->is_best_unreported = true;
  search->best->cost = plan_compute_cost(instance, search->best);
}

void search_clear_attempts(Heuristic *search) {
  report_best(search);
  for (int index = 0; index < search->solution.route_count; index++)
    oracle_check_route(search->oracle, get_route_view(&search->solution.routes[index]), 0);
  oracle_clear_attempts(search->oracle);
}

/* Uses view.type if it has an unused vehicle, and otherwise any type. */
static void add_route(Heuristic *search, RouteView view) {
  const Instance *instance = search->instance;
  RouteView given = view;
  for (int k = 0; k < instance->type_count; k++) {
    view.type = (given.type + k) % instance->type_count;
    if (solution_has_unused_vehicle(&search->solution, view.type) &&
        route_is_resource_feasible(instance, view) && search_pack_route(search, view, given)) {
      solution_assign_route(&search->solution, solution_get_empty_route(&search->solution), view);
      return;
    }
  }
}

static void pause_long_run(Heuristic *search) {
  solution_limit_vehicles(&search->solution, nullptr);
  if (!search->is_long_run_current) return;
  search->is_long_run_current = false;
  search->long_run.paused_routes = solution_copy_routes(&search->solution);
}

static IterationParams get_greedy_params(int budget_level) {
  return (IterationParams){.budget_level = budget_level,
                           .min_logit = -4,
                           .lazy_check_logit = INFINITY,
                           .fixed_cost_weight = 1,
                           .cost_weight = 1,
                           .penalty_weight = 1};
}

void search_insert_unassigned(Heuristic *search) {
  search_commit_solution(search);
  search->params = get_greedy_params(0);
  arrclear(search->pending);
  for (int i = 1; i < search->instance->stop_count; i++)
    if (search->solution.route_of[i] == NO_ROUTE) arrput(search->pending, i);
  search_recreate_solution(search, INFINITY);
  search_commit_solution(search);
}

static void load_routes(Heuristic *search, const RouteView *routes, int count, int budget_level) {
  WorkingSolution *solution = &search->solution;
  search->has_solution = true;
  search->params = get_greedy_params(budget_level);
  for (int index = 0; index < solution->route_count; index++)
    solution_assign_route(solution, index, (RouteView){});
  for (int k = 0; k < count && !search_poll_cancellation(search); k++) add_route(search, routes[k]);
  search_insert_unassigned(search);
}

static int compare_sizes(const void *a, const void *b) {
  const RouteView *left = a, *right = b;
  if (left->count != right->count) return right->count - left->count;
  return left->customers[0] - right->customers[0];
}

/* The longest routes go first, because the fleet may be too small for all. */
void search_load_plan(Heuristic *search, const Plan *plan, int min_count) {
  RouteView *views = nullptr;
  for (int r = 0; r < arrcount(plan->routes); r++)
    if (arrcount(plan->routes[r].customers) >= min_count)
      arrput(views, route_get_view(&plan->routes[r]));
  arrsort(views, compare_sizes);
  load_routes(search, views, arrcount(views), 0);
  arrfree(views);
}

void heuristic_construct(Heuristic *search) {
  prepare_search(search);
  pause_long_run(search);
  search->params = (IterationParams){};
  g_autoptr(Plan) plan = search_run_savings(search);
  search_load_plan(search, plan, 2);
  report_best(search);
}

void heuristic_adopt(Heuristic *search, const RouteView *routes, int count) {
  prepare_search(search);
  pause_long_run(search);
  load_routes(search, routes, count, ADOPT_BUDGET_LEVEL);
  search->has_adopted_routes = true;
  report_best(search);
}

static void start_from_best(Heuristic *search) {
  if (!search->has_solution) {
    heuristic_construct(search);
  } else if (search->best) {
    g_autoptr(Plan) best = plan_copy(search->best);
    search_load_plan(search, best, 1);
  }
}

void heuristic_improve(Heuristic *search, int64_t iterations) {
  prepare_search(search);
  pause_long_run(search);
  if (!search->has_adopted_routes) start_from_best(search);
  search->has_adopted_routes = false;
  if (search->instance->stop_count > 1 && iterations > 0) {
    search_start_annealing(search, &search->short_run, (double)iterations);
    search_run_annealing(search, &search->short_run, INFINITY);
  }
  report_best(search);
}

/* Runs grow geometrically, so that a caller who needs an incumbent soon gets one. The last takes
 * all that remains. */
static double choose_run_length(const Heuristic *search, double remaining) {
  double stop_count = search->instance->stop_count;
  double length = CLAMP(2 * search->long_run_total, MIN_RUN_ITERATIONS * stop_count,
                        MAX_RUN_ITERATIONS * stop_count);
  double max_last_length = fmin(LAST_RUN_FACTOR * length, 2 * MAX_RUN_ITERATIONS * stop_count);
  return remaining < max_last_length ? remaining : length;
}

static void resume_long_run(Heuristic *search, double remaining) {
  AnnealingRun *run = &search->long_run;
  if (run->progress >= 1) {
    search->is_long_run_current = false;
    solution_limit_vehicles(&search->solution, nullptr);
    if (route_list_count(&search->pool.list) > MAX_POOLED_ROUTES * search->instance->stop_count)
      route_pool_clear(&search->pool);
    start_from_best(search);
    search_start_annealing(search, run, choose_run_length(search, remaining));
  } else if (!search->is_long_run_current) {
    solution_limit_vehicles(&search->solution, run->fleet_reduction.saved_routes
                                                   ? run->fleet_reduction.vehicle_limits
                                                   : nullptr);
    search_load_plan(search, run->paused_routes, 1);
  }
  g_clear_pointer(&run->paused_routes, plan_free);
  search->is_long_run_current = true;
  search->has_adopted_routes = false;
  /* Follows the caller's estimate, unless it leaves enough for another run. */
  if (remaining < 2 * run->remaining) run->remaining = remaining;
}

bool heuristic_continue(Heuristic *search, int64_t iterations, double remaining) {
  prepare_search(search);
  bool has_ended_run = false;
  for (double left = (double)iterations;
       left >= 1 && search->instance->stop_count > 1 && !search->is_cancelled;) {
    resume_long_run(search, fmax(left, remaining));
    double done = search_run_annealing(search, &search->long_run, left);
    search->long_run_total += done;
    left -= done;
    remaining -= done;
    has_ended_run |= search->long_run.progress >= 1;
  }
  report_best(search);
  return has_ended_run;
}

void heuristic_collect_routes(const Heuristic *search, int max_count, RouteList *routes) {
  route_pool_collect_routes(&search->pool, search->instance, max_count, routes);
}
