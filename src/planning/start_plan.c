#include "planning/start_plan.h"

#include "base/array.h"
#include "base/error.h"
#include "heuristic/heuristic.h"
#include "model/verify.h"
#include "planning/clearance.h"
#include "planning/instance_copy.h"

/* For a route whose items have changed. One that never had placements has no limit. */
constexpr Work REPACKING_BUDGET = 1 << 20;
/* The iterations of the first annealing round, for each stop. Each round doubles them. */
enum { REPAIR_ITERATIONS_PER_STOP = 100, REPAIR_ROUND_COUNT = 5 };

static bool is_route_locked(const StartPlan *start, int route_index) {
  for (int k = 0; k < arrcount(start->locked_numbers); k++)
    if (start->locked_numbers[k] == route_index + 1) return true;
  return false;
}

/* Verifies routes that need not serve every customer. Without `checks_items`, placements are
 * neither needed nor checked. Returns null, or the first violation without its route number. */
static char *find_partial_violation(const Instance *instance, const Route *routes, int count,
                                    bool checks_items) {
  g_autofree Stop *stops = g_memdup2(instance->stops, instance->location_count * sizeof *stops);
  for (int index = 1; index < instance->stop_count; index++) {
    stops[index].penalty = 0;
    if (!checks_items) stops[index].item_count = 0;
  }
  Instance relaxed = *instance;
  relaxed.stops = stops;
  relaxed.use_all_vehicles = false;
  g_autoptr(Plan) plan = plan_new();
  for (int index = 0; index < count; index++) {
    Route *copy = plan_append_copy(plan, &routes[index]);
    route_clear_times(copy);
    if (!checks_items) arrfree(copy->placements);
  }
  plan->cost = plan_compute_cost(&relaxed, plan);
  g_autoptr(GPtrArray) violations = g_ptr_array_new_with_free_func(g_free);
  if (plan_verify(&relaxed, plan, violations)) return nullptr;
  const char *text = violations->pdata[0];
  return g_strdup(g_str_has_prefix(text, "route ") ? strstr(text, ": ") + 2 : text);
}

const char *start_find_unknown_name(const StartPlan *start, int route_index, bool is_customer) {
  for (int k = 0; k < arrcount(start->unknown_references); k++) {
    const UnknownReference *reference = &start->unknown_references[k];
    if (reference->route_index == route_index && reference->is_customer == is_customer)
      return reference->name;
  }
  return nullptr;
}

static char *describe_unknown_reference(const StartPlan *start, int route_index, bool is_customer) {
  const char *name = start_find_unknown_name(start, route_index, is_customer);
  if (!name) return nullptr;
  return g_strdup_printf("its %s %s is not in the instance",
                         is_customer ? "customer" : "vehicle type", name);
}

char *start_find_violation(const StartPlan *start, const Instance *instance, int route_index) {
  char *violation = describe_unknown_reference(start, route_index, false);
  if (violation) return violation;
  const Route *route = &start->plan->routes[route_index];
  return find_partial_violation(instance, route, 1, arrcount(route->placements) > 0);
}

static bool is_route_valid(const Instance *instance, const Route *route) {
  g_autofree char *violation = find_partial_violation(instance, route, 1, true);
  return !violation;
}

/* Computes the placements of a locked route that has none, as in a .sol file. */
static bool place_locked_items(const PlanningProblem *problem, Route *route,
                               const Settings *settings, const CancellationToken *cancellation) {
  int count = arrcount(route->customers);
  g_autofree int *stops = g_new0(int, count + 1);
  memcpy(stops + 1, route->customers, count * sizeof *stops);
  g_autoptr(Instance) padded =
      instance_copy_stops(problem->instance, stops, count + 1, problem->clearance);
  if (padded->item_count == 0) return true;
  for (int k = 0; k < count; k++) route->customers[k] = k + 1;
  Stats stats = {};
  LoadingOracle *oracle = oracle_new(padded, settings, &stats, cancellation);
  bool is_placed = oracle_place_items(oracle, route, WORK_UNLIMITED);
  oracle_free(oracle);
  route_map_customers(route, stops);
  clearance_pad_route(route, -problem->clearance);
  return is_placed;
}

/* Returns why the last route of `locked` cannot stay as it is, or null. */
static char *complete_locked_route(const PlanningProblem *problem, Plan *locked,
                                   const Settings *settings,
                                   const CancellationToken *cancellation) {
  const Instance *instance = problem->instance;
  Route *route = &arrlast(locked->routes);
  char *violation =
      find_partial_violation(instance, locked->routes, arrcount(locked->routes), false);
  if (violation) return violation;
  if (arrcount(route->placements) == 0 &&
      !place_locked_items(problem, route, settings, cancellation))
    return g_strdup(poll_cancellation(cancellation)
                        ? "it has no placements, and the run ended before they were computed"
                        : "its items do not fit its vehicle");
  violation = find_partial_violation(instance, route, 1, true);
  if (violation || clearance_verify_plan(instance, problem->clearance, locked, nullptr))
    return violation;
  return g_strdup("its items are closer together than --clearance");
}

Plan *start_extract_locked_routes(const StartPlan *start, const PlanningProblem *problem,
                                  const Settings *settings, const CancellationToken *cancellation,
                                  GError **error) {
  int route_count = start->plan ? arrcount(start->plan->routes) : 0;
  for (int k = 0; k < arrcount(start->locked_numbers); k++)
    if (start->locked_numbers[k] > route_count) {
      error_set(error, ERROR_INPUT, "--lock %d: %s has %d route%s", start->locked_numbers[k],
                start->path, route_count, route_count == 1 ? "" : "s");
      return nullptr;
    }
  g_autoptr(Plan) locked = plan_new();
  for (int index = 0; index < route_count; index++) {
    if (!is_route_locked(start, index)) continue;
    Route *route = plan_append_copy(locked, &start->plan->routes[index]);
    route_clear_times(route);
    route->is_locked = true;
    g_autofree char *violation = describe_unknown_reference(start, index, false);
    if (!violation) violation = describe_unknown_reference(start, index, true);
    if (!violation) violation = complete_locked_route(problem, locked, settings, cancellation);
    if (!violation) continue;
    error_set(error, ERROR_INPUT,
              "%s: route %d cannot stay as it is: %s; take it out of --lock to have it repaired",
              start->path, index + 1, violation);
    return nullptr;
  }
  return g_steal_pointer(&locked);
}

/* Drops each customer that makes the route up to it infeasible. */
static void shorten_route(const Instance *instance, Route *route) {
  Instance relaxed = *instance;
  relaxed.no_single_stop_routes = false;
  int kept_count = 0;
  for (int k = 0; k < arrcount(route->customers); k++) {
    route->customers[kept_count] = route->customers[k];
    kept_count += route_is_resource_feasible(
        &relaxed, (RouteView){route->type, kept_count + 1, route->customers});
  }
  arrtrim(route->customers, kept_count);
}

/* Makes `route` resource feasible or empty, and gives it valid placements if it can. */
static void repair_route(const Instance *instance, Route *route, LoadingOracle *oracle) {
  if (is_route_valid(instance, route)) return;
  Work budget = arrcount(route->placements) ? REPACKING_BUDGET : WORK_UNLIMITED;
  arrfree(route->placements);
  if (!route_is_resource_feasible(instance, route_get_view(route))) shorten_route(instance, route);
  if (route_is_resource_feasible(instance, route_get_view(route)))
    oracle_place_items(oracle, route, budget);
  else
    arrclear(route->customers);
}

typedef struct {
  const Instance *instance;
  const CancellationToken *cancellation;
  Plan *plan;
} RepairSearch;

static void store_plan(void *context, const Plan *plan) {
  RepairSearch *search = context;
  if (!plan_verify(search->instance, plan, nullptr)) return;
  plan_free(search->plan);
  search->plan = plan_copy(plan);
}

static bool is_repair_finished(void *context) {
  const RepairSearch *search = context;
  return search->plan || poll_cancellation(search->cancellation);
}

static void insert_customers(RepairSearch *search, const Plan *routes, LoadingOracle *oracle,
                             uint64_t seed) {
  CancellationToken token = {is_repair_finished, search};
  Heuristic *heuristic = heuristic_new(search->instance, oracle, &token, seed, store_plan, search);
  RouteView *views = nullptr;
  for (int index = 0; routes && index < arrcount(routes->routes); index++) {
    RouteView view = route_get_view(&routes->routes[index]);
    if (view.count > 0) arrput(views, view);
    /* The heuristic keeps a route only if the oracle finds a placement quickly, or knows one. */
    if (view.count > 0) oracle_check_route(oracle, view, REPACKING_BUDGET);
  }
  if (views)
    heuristic_adopt(heuristic, views, arrcount(views));
  else
    heuristic_construct(heuristic);
  int64_t iterations = (int64_t)REPAIR_ITERATIONS_PER_STOP * search->instance->stop_count;
  for (int round = 0; round < REPAIR_ROUND_COUNT && !is_repair_finished(search); round++)
    heuristic_improve(heuristic, iterations << round);
  arrfree(views);
  heuristic_free(heuristic);
}

Plan *start_repair_plan(const Instance *instance, const Plan *routes, const Settings *settings,
                        const CancellationToken *cancellation) {
  Stats stats = {};
  LoadingOracle *oracle = oracle_new(instance, settings, &stats, cancellation);
  RepairSearch search = {instance, cancellation, nullptr};
  g_autoptr(Plan) repaired = routes ? plan_copy(routes) : plan_new();
  for (int index = 0; index < arrcount(repaired->routes); index++)
    repair_route(instance, &repaired->routes[index], oracle);
  repaired->cost = plan_compute_cost(instance, repaired);
  if (routes || instance->stop_count == 1) store_plan(&search, repaired);
  if (!search.plan && instance->stop_count > 1)
    insert_customers(&search, repaired, oracle, settings->seed);
  oracle_free(oracle);
  return search.plan;
}
