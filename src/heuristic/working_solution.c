#include "heuristic/working_solution.h"

#include <string.h>

void solution_init(WorkingSolution *solution, const Instance *instance, const CostMatrix *costs) {
  int stops = instance->stop_count;
  *solution = (WorkingSolution){.instance = instance,
                                .costs = costs,
                                .routes = g_new0(SearchRoute, stops),
                                .route_of = g_new(int, stops),
                                .changes = g_new0(RouteChange, stops)};
  for (int t = 0; t < instance->type_count; t++)
    solution->unused_vehicles += instance->fleet[t].count;
  solution_limit_vehicles(solution, nullptr);
  for (int i = 0; i < stops; i++) {
    solution->route_of[i] = NO_ROUTE;
    solution->routes[i].change_index = -1;
  }
}

void solution_clear(WorkingSolution *solution) {
  for (int i = 0; i < solution->instance->stop_count; i++) {
    g_free(solution->routes[i].stops);
    g_free(solution->routes[i].visits);
    g_free(solution->changes[i].before.stops);
    g_free(solution->changes[i].before.visits);
  }
  g_free(solution->routes);
  g_free(solution->route_of);
  g_free(solution->changes);
}

void solution_limit_vehicles(WorkingSolution *solution, const int *limits) {
  for (int t = 0; t < solution->instance->type_count; t++)
    solution->vehicle_limits[t] = limits ? limits[t] : solution->instance->fleet[t].count;
}

Plan *solution_copy_routes(const WorkingSolution *solution) {
  Plan *plan = plan_new();
  for (int index = 0; index < solution->route_count; index++)
    if (solution->routes[index].count > 0)
      plan_add_route(plan, get_route_view(&solution->routes[index]));
  return plan;
}

static void reserve_stops(SearchRoute *route, int customers) {
  if (customers + 2 <= route->allocated) return;
  route->allocated = 2 * customers + 8;
  route->stops = g_renew(int, route->stops, route->allocated);
  route->visits = g_renew(SearchVisit, route->visits, route->allocated);
}

static void count_vehicle(WorkingSolution *solution, const SearchRoute *route, int sign) {
  if (route->count == 0) return;
  solution->used[route->type] += sign;
  solution->used_total += sign;
  solution->unused_vehicles -= sign;
}

static void update_schedule(const Instance *instance, SearchRoute *route) {
  const Stop *stops = instance->stops;
  const int *path = route->stops;
  SearchVisit *visits = route->visits;
  int end = route->count + 1;
  TimeWindow shift = instance->fleet[route->type].shift;
  double start = visits[0].start = MAX(stops[path[0]].ready, shift.ready);
  double latest = visits[end].latest =
      add_feasibility_tolerance(MIN(stops[path[end]].due, shift.due));
  for (int k = 1, back = end - 1; k <= end; k++, back--) {
    visits[k].start = start =
        schedule_extend_forward(start, visits[k - 1].leg_time, &stops[path[k]]);
    visits[back].latest = latest =
        schedule_extend_backward(latest, visits[back].leg_time, &stops[path[back]]);
  }
  route->is_late = route->count > 0 && start == INFINITY;
}

/* Propagates the times from a new stop at `position`, until they no longer change. */
static void repair_schedule(const Instance *instance, SearchRoute *route, int position) {
  SearchVisit *visits = route->visits;
  for (int k = position; k <= route->count + 1; k++) {
    double start = schedule_extend_forward(visits[k - 1].start, visits[k - 1].leg_time,
                                           &instance->stops[route->stops[k]]);
    if (k > position && start == visits[k].start) break;
    visits[k].start = start;
  }
  for (int k = position; k >= 0; k--) {
    double latest = schedule_extend_backward(visits[k + 1].latest, visits[k].leg_time,
                                             &instance->stops[route->stops[k]]);
    if (k < position && latest == visits[k].latest) break;
    visits[k].latest = latest;
  }
  route->is_late = visits[route->count + 1].start == INFINITY;
}

/* Reads the arc from the stop at `position` to the next one from the matrices. */
static inline void load_arc(const WorkingSolution *solution, SearchRoute *route, int position) {
  int from = route->stops[position], to = route->stops[position + 1];
  route->visits[position].arc_cost = route->count ? get_costs_from(solution->costs, from)[to] : 0;
  if (solution->costs->needs_leg_times)
    route->visits[position].leg_time = get_leg_time(solution->instance, from, to);
}

/* Saves the route in the undo log, and releases its vehicle until end_edit. */
static SearchRoute *begin_edit(WorkingSolution *solution, int index) {
  SearchRoute *route = &solution->routes[index];
  if (route->change_index < 0) {
    RouteChange *change = &solution->changes[solution->change_count];
    reserve_stops(&change->before, route->count);
    int *stops = change->before.stops, allocated = change->before.allocated;
    SearchVisit *visits = change->before.visits;
    change->route_index = index;
    change->before = *route;
    change->before.allocated = allocated;
    change->before.stops = memcpy(stops, route->stops, (route->count + 2) * sizeof(int));
    change->before.visits = memcpy(visits, route->visits, (route->count + 2) * sizeof(SearchVisit));
    route->change_index = solution->change_count++;
  }
  count_vehicle(solution, route, -1);
  return route;
}

/* With one window for each stop and no break, a route's least duration is its travel time, or the
 * time from its latest departure to its earliest end. The latest times include the tolerance. */
static RouteEvaluation evaluate_visits(const WorkingSolution *solution, const SearchRoute *route) {
  const Instance *instance = solution->instance;
  const VehicleType *type = &instance->fleet[route->type];
  RouteEvaluation result = {};
  for (int k = 0; k <= route->count; k++) {
    result.distance += route->visits[k].arc_cost;
    result.travel_time += route->visits[k].leg_time;
    result.forbidden_types |= instance->stops[route->stops[k + 1]].forbidden_types;
  }
  double span = solution->costs->has_time_windows
                    ? route->visits[route->count + 1].start - route->visits[0].latest
                    : 0;
  result.duration = span < INFINITY ? MAX(result.travel_time, span) : result.travel_time;
  result.cost = type->distance_cost * result.distance + type->duration_cost * result.duration;
  result.is_feasible = span <= type->max_duration &&
                       result.travel_time <= add_feasibility_tolerance(type->max_duration) &&
                       result.distance <= add_feasibility_tolerance(type->max_distance) &&
                       !(result.forbidden_types >> route->type & 1);
  return result;
}

static void set_evaluation(const Instance *instance, SearchRoute *route,
                           RouteEvaluation evaluation) {
  route->evaluation = evaluation;
  route->is_late = !evaluation.is_feasible;
  route->cost = instance->fleet[route->type].fixed_cost + evaluation.cost;
}

/* Completes an edit that has updated the route's weight, its area and, without operating rules, its
 * cost. */
static inline void end_edit(WorkingSolution *solution, SearchRoute *route) {
  const Instance *instance = solution->instance;
  if (instance->rules)
    set_evaluation(
        instance, route,
        route->count > 0 && has_simple_schedule(solution->costs, route->type)
            ? evaluate_visits(solution, route)
            : cost_matrix_evaluate_route(solution->costs, instance, get_route_view(route)));
  if (route->count == 0) route->cost = route->weight = 0;
  count_vehicle(solution, route, 1);
}

static void recompute_sums(const Instance *instance, SearchRoute *route) {
  route->cost = instance->fleet[route->type].fixed_cost + route->visits[0].arc_cost;
  route->weight = 0;
  route->area = 0;
  for (int k = 1; k <= route->count; k++) {
    route->cost += route->visits[k].arc_cost;
    route->weight += instance->stops[route->stops[k]].weight;
    route->area += instance->stops[route->stops[k]].area;
  }
}

/* Loads all arcs, times and sums of `route`, for its current customers and type. */
static void load_route(const WorkingSolution *solution, SearchRoute *route) {
  route->stops[0] = solution->instance->fleet[route->type].source;
  route->stops[route->count + 1] = solution->instance->fleet[route->type].sink;
  for (int k = 0; k <= route->count; k++) load_arc(solution, route, k);
  if (solution->costs->has_time_windows) update_schedule(solution->instance, route);
  recompute_sums(solution->instance, route);
}

int solution_get_empty_route(WorkingSolution *solution) {
  if (solution->used_total < solution->route_count)
    for (int index = solution->route_count - 1;; index--)
      if (solution->routes[index].count == 0) return index;
  SearchRoute *route = &solution->routes[solution->route_count];
  reserve_stops(route, 0);
  load_route(solution, route);
  end_edit(solution, route);
  return solution->route_count++;
}

void solution_assign_route(WorkingSolution *solution, int index, RouteView view) {
  SearchRoute *route = begin_edit(solution, index);
  for (int k = 1; k <= route->count; k++)
    if (solution->route_of[route->stops[k]] == index)
      solution->route_of[route->stops[k]] = NO_ROUTE;
  reserve_stops(route, view.count);
  route->type = view.type;
  route->count = view.count;
  for (int k = 0; k < view.count; k++) {
    route->stops[k + 1] = view.customers[k];
    solution->route_of[view.customers[k]] = index;
  }
  load_route(solution, route);
  end_edit(solution, route);
}

void solution_insert_customer(WorkingSolution *solution, int index, int position, int customer,
                              int type) {
  SearchRoute *route = begin_edit(solution, index);
  reserve_stops(route, route->count + 1);
  for (int k = route->count + 1; k > position; k--) {
    route->stops[k + 1] = route->stops[k];
    route->visits[k + 1] = route->visits[k];
  }
  route->stops[position + 1] = customer;
  route->count++;
  solution->route_of[customer] = index;
  if (type != route->type || route->count == 1) {
    route->type = type;
    load_route(solution, route);
  } else {
    double replaced_cost = route->visits[position].arc_cost;
    load_arc(solution, route, position);
    load_arc(solution, route, position + 1);
    route->cost +=
        route->visits[position].arc_cost + route->visits[position + 1].arc_cost - replaced_cost;
    route->weight += solution->instance->stops[customer].weight;
    route->area += solution->instance->stops[customer].area;
    if (solution->costs->has_time_windows) repair_schedule(solution->instance, route, position + 1);
  }
  end_edit(solution, route);
}

void solution_set_vehicle_type(WorkingSolution *solution, int index, int type) {
  SearchRoute *route = begin_edit(solution, index);
  route->type = type;
  load_route(solution, route);
  end_edit(solution, route);
}

/* Removes the customers at `count` positions from `first` on, without updating the schedule. */
static inline void remove_range(WorkingSolution *solution, SearchRoute *route, int first, int count,
                                int *removed) {
  double cost = route->visits[first - 1].arc_cost, weight = 0;
  int64_t area = 0;
  for (int k = 0; k < count; k++) {
    int customer = removed[k] = route->stops[first + k];
    solution->route_of[customer] = NO_ROUTE;
    cost += route->visits[first + k].arc_cost;
    weight += solution->instance->stops[customer].weight;
    area += solution->instance->stops[customer].area;
  }
  route->count -= count;
  for (int k = first, end = route->count + 1; k <= end; k++) {
    route->stops[k] = route->stops[k + count];
    route->visits[k] = route->visits[k + count];
  }
  load_arc(solution, route, first - 1);
  route->cost += route->visits[first - 1].arc_cost - cost;
  route->weight -= weight;
  route->area -= area;
}

void solution_remove_string(WorkingSolution *solution, int index, CustomerString string,
                            int *removed) {
  SearchRoute *route = begin_edit(solution, index);
  if (string.gap < string.length)
    remove_range(solution, route, string.first + string.gap + string.preserved,
                 string.length - string.gap, removed + string.gap);
  remove_range(solution, route, string.first, string.gap, removed);
  if (solution->costs->has_time_windows) update_schedule(solution->instance, route);
  end_edit(solution, route);
}

double solution_get_cost_delta(const WorkingSolution *solution) {
  double delta = 0;
  for (int k = 0; k < solution->change_count; k++)
    delta +=
        solution->routes[solution->changes[k].route_index].cost - solution->changes[k].before.cost;
  return delta;
}

int solution_get_violation_delta(const WorkingSolution *solution) {
  int delta = 0;
  for (int k = 0; k < solution->change_count; k++)
    delta += count_route_violations(solution->instance,
                                    &solution->routes[solution->changes[k].route_index]) -
             count_route_violations(solution->instance, &solution->changes[k].before);
  return delta;
}

double solution_recompute_cost(const WorkingSolution *solution) {
  double cost = 0;
  for (int index = 0; index < solution->route_count; index++) {
    const SearchRoute *route = &solution->routes[index];
    if (route->count == 0) continue;
    cost +=
        solution->instance->fleet[route->type].fixed_cost +
        cost_matrix_evaluate_route(solution->costs, solution->instance, get_route_view(route)).cost;
  }
  return cost;
}

bool solution_is_route_modified(const WorkingSolution *solution, const RouteChange *change) {
  const SearchRoute *route = &solution->routes[change->route_index];
  return route->count != change->before.count || route->type != change->before.type ||
         memcmp(route->stops + 1, change->before.stops + 1, route->count * sizeof(int)) != 0;
}

/* Sums are recomputed, so that neither big_m nor many edits leave rounding errors. */
void solution_commit_changes(WorkingSolution *solution) {
  const Instance *instance = solution->instance;
  for (int k = 0; k < solution->change_count; k++) {
    SearchRoute *route = &solution->routes[solution->changes[k].route_index];
    route->change_index = -1;
    solution->committed_count += route->count - solution->changes[k].before.count;
    if (route->count == 0) continue;
    recompute_sums(instance, route);
    if (instance->rules)
      set_evaluation(instance, route,
                     cost_matrix_evaluate_route(solution->costs, instance, get_route_view(route)));
  }
  solution->change_count = 0;
}

static inline void register_route(int *route_of, const SearchRoute *route, int index) {
  for (int k = 1, count = route->count; k <= count; k++) route_of[route->stops[k]] = index;
}

void solution_undo_changes(WorkingSolution *solution) {
  /* Otherwise each customer is on a committed route, and is registered below. */
  if (solution->committed_count < solution->instance->stop_count - 1)
    for (int k = 0; k < solution->change_count; k++)
      register_route(solution->route_of, &solution->routes[solution->changes[k].route_index],
                     NO_ROUTE);
  for (int k = 0; k < solution->change_count; k++) {
    RouteChange *change = &solution->changes[k];
    SearchRoute *route = &solution->routes[change->route_index];
    count_vehicle(solution, route, -1);
    int *stops = route->stops, allocated = route->allocated;
    SearchVisit *visits = route->visits;
    *route = change->before;
    register_route(solution->route_of, route, change->route_index);
    count_vehicle(solution, route, 1);
    change->before.stops = stops;
    change->before.visits = visits;
    change->before.allocated = allocated;
  }
  solution->change_count = 0;
}
