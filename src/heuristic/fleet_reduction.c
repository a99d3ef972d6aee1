/* Fleet reduction. A vehicle's fixed cost is saved only when its last customer leaves, which no
 * sequence of small moves is drawn towards. So a reduction removes a route and forbids its vehicle,
 * the adaptive penalties press its customers into the others, and the result is kept if it is
 * cheaper.
 */
#include "heuristic/heuristic_private.h"

#include "base/array.h"

#include <string.h>

/* In fractions of a run. */
constexpr double FIRST_REDUCTION_START = 0.25;
constexpr double LAST_REDUCTION_START = 0.5;
constexpr double REDUCTION_LENGTH = 0.15;
/* The usable fraction of the floors of a fleet, where loading is a constraint. */
constexpr double MAX_FLOOR_UTILISATION = 0.975;
enum { MAX_ADDED_VEHICLES = 5 };

/* Removes `removed_count` vehicles of one type, and adds `added_count` of another. */
typedef struct {
  int removed_type, removed_count, added_type, added_count;
} FleetChange;

static void compute_limits(const Heuristic *search, FleetChange change, int *limits) {
  memcpy(limits, search->solution.used, sizeof search->solution.used);
  limits[change.removed_type] -= change.removed_count;
  limits[change.added_type] += change.added_count;
}

double search_compute_utilisation(const Heuristic *search, const int *limits) {
  const Instance *instance = search->instance;
  double capacity = 0, floor_area = 0;
  for (int t = 0; t < instance->type_count; t++) {
    if (limits[t] == 0) continue;
    capacity += limits[t] * add_feasibility_tolerance(instance->fleet[t].capacity);
    floor_area += limits[t] * (double)MAX(1, vehicle_area(&instance->fleet[t])) *
                  (search->is_loading_active[t] ? MAX_FLOOR_UTILISATION : 1);
  }
  return capacity > 0 ? fmax(search->required_weight / capacity, search->required_area / floor_area)
                      : INFINITY;
}

/* A change must save fixed costs. Without them, merged routes and string removal do as well. */
static bool is_reduction(const Heuristic *search, FleetChange change) {
  const VehicleType *fleet = search->instance->fleet;
  if (search->solution.used[change.removed_type] < change.removed_count) return false;
  if (change.added_count == 0)
    return change.removed_count == 1 && fleet[change.removed_type].fixed_cost > 0;
  return change.added_type != change.removed_type &&
         search->solution.used[change.added_type] + change.added_count <=
             fleet[change.added_type].count &&
         change.added_count * fleet[change.added_type].fixed_cost <
             change.removed_count * fleet[change.removed_type].fixed_cost;
}

/* Finds the reduction of lowest utilisation above reduction->utilisation, that of the last failure,
 * among those that add at most `max_added` vehicles and remove at most one more. */
static bool choose_change(const Heuristic *search, FleetReduction *reduction, int max_added,
                          FleetChange *best) {
  double best_utilisation = 1;
  bool is_found = false;
  int type_count = search->instance->type_count;
  for (int pair = 0; pair < type_count * type_count; pair++)
    for (int removed_count = 1; removed_count <= max_added + 1; removed_count++)
      for (int added_count = 0; added_count <= max_added; added_count++) {
        FleetChange change = {pair / type_count, removed_count, pair % type_count, added_count};
        if (!is_reduction(search, change)) continue;
        int limits[MAX_VEHICLE_TYPES];
        compute_limits(search, change, limits);
        double utilisation = search_compute_utilisation(search, limits);
        if (utilisation <= reduction->utilisation || utilisation > best_utilisation) continue;
        best_utilisation = utilisation;
        *best = change;
        is_found = true;
      }
  if (is_found) reduction->utilisation = best_utilisation;
  return is_found;
}

static void remove_emptiest_route(Heuristic *search, int type) {
  WorkingSolution *solution = &search->solution;
  const VehicleType *vehicle = &search->instance->fleet[type];
  int best = NO_ROUTE;
  double min_load = INFINITY;
  for (int index = 0; index < solution->route_count; index++) {
    const SearchRoute *route = &solution->routes[index];
    double load = get_load_fraction(vehicle, route->weight, route->area) +
                  (double)route->count / search->instance->stop_count;
    if (route->count == 0 || route->type != type || load >= min_load) continue;
    min_load = load;
    best = index;
  }
  solution_assign_route(solution, best, (RouteView){});
}

static bool is_feasible(const Heuristic *search) {
  return arrcount(search->unserved) == 0 && search->violation_count == 0;
}

static void start_reduction(Heuristic *search, AnnealingRun *run) {
  FleetReduction *reduction = &run->fleet_reduction;
  FleetChange change = {};
  reduction->is_exhausted = !choose_change(search, reduction, 1, &change) &&
                            !choose_change(search, reduction, MAX_ADDED_VEHICLES, &change);
  if (reduction->is_exhausted) return;
  reduction->saved_routes = solution_copy_routes(&search->solution);
  reduction->saved_routes->cost = search->cost;
  reduction->end = run->progress + REDUCTION_LENGTH;
  compute_limits(search, change, reduction->vehicle_limits);
  solution_limit_vehicles(&search->solution, reduction->vehicle_limits);
  for (int k = 0; k < change.removed_count; k++) remove_emptiest_route(search, change.removed_type);
  penalties_reset(&run->penalties, &search->costs, run->scale);
  search_insert_unassigned(search);
}

static void end_reduction(Heuristic *search, AnnealingRun *run, bool is_success) {
  FleetReduction *reduction = &run->fleet_reduction;
  solution_limit_vehicles(&search->solution, nullptr);
  penalties_reset(&run->penalties, &search->costs, run->scale);
  if (is_success)
    reduction->utilisation = -1;
  else
    search_load_plan(search, reduction->saved_routes, 1);
  g_clear_pointer(&reduction->saved_routes, plan_free);
}

void search_update_fleet_reduction(Heuristic *search, AnnealingRun *run) {
  const FleetReduction *reduction = &run->fleet_reduction;
  if (reduction->saved_routes) {
    bool is_success = is_feasible(search) && search->cost < reduction->saved_routes->cost;
    if (is_success || run->progress >= reduction->end) end_reduction(search, run, is_success);
  } else if (!reduction->is_exhausted && run->progress >= FIRST_REDUCTION_START &&
             run->progress <= LAST_REDUCTION_START && is_feasible(search)) {
    start_reduction(search, run);
  }
}
