/* Insertion and the choice of vehicle types under operating rules. */
#include "heuristic/heuristic_private.h"

#include "model/schedule.h"

/* Returns the Work of evaluating `route` on `type`. A choice of windows or of the break's leg
 * multiplies the schedules to compute. */
static Work get_evaluation_work(const Heuristic *search, const SearchRoute *route, int type) {
  bool has_choices = search->instance->fleet[type].rules & (RULE_WINDOWS | RULE_BREAK);
  return 1 + (has_choices ? 3 * (Work)route->count : route->count / 2);
}

/* Whether the visits' times, which belong to `current`, hold for `type` too. */
static bool has_same_times(const VehicleType *type, const VehicleType *current) {
  return type->shift.ready == current->shift.ready && type->shift.due == current->shift.due;
}

/* Returns a lower bound on the duration of `route` on `type` with `customer` after `position`;
 * INFINITY if it is late or too long. `head_time` is the travel time up to `position`. */
static inline double estimate_duration(const Heuristic *search, const SearchRoute *route,
                                       const VehicleType *type, bool has_windows, int customer,
                                       int position, double head_time) {
  const Instance *instance = search->instance;
  const SearchVisit *visit = &route->visits[position];
  const Stop *stop = &instance->stops[customer];
  double time_in = get_leg_time_into(&search->costs, instance, route->stops[position], customer),
         time_out = get_leg_time(instance, customer, route->stops[position + 1]);
  double tail_time = route->evaluation.travel_time - head_time - visit->leg_time;
  double duration = head_time + time_in + time_out + tail_time;
  if (duration > add_feasibility_tolerance(type->max_duration)) return INFINITY;
  if (!has_windows) return duration;
  double start = schedule_extend_forward(visit->start, time_in, stop);
  if (start == INFINITY || start + time_out > visit[1].latest) return INFINITY;
  if (route->is_late) return duration;
  /* With the triangle inequality, the earliest end cannot fall nor the latest departure rise. */
  double latest =
      schedule_propagate_backward(visit[1].latest, time_out, schedule_get_deadline(stop));
  double end = MAX(route->visits[route->count + 1].start, start + time_out + tail_time);
  double span = end - MIN(route->visits[0].latest, latest - time_in - head_time);
  return span > type->max_duration ? INFINITY : MAX(duration, span);
}

/* Whether estimate_duration is the duration itself, or no rule needs that. */
static bool is_estimate_exact(const Heuristic *search, const SearchRoute *route, int type) {
  const VehicleType *fleet = search->instance->fleet;
  return !route->is_late && has_same_times(&fleet[type], &fleet[route->type]) &&
         (has_simple_schedule(&search->costs, type) || !(fleet[type].rules & RULES_SCHEDULING));
}

/* The insertions of `customer` into `route`, on a vehicle of `type`, whose distance and duration
 * costs lie strictly between `min_cost` and `max_cost`. */
typedef struct {
  const SearchRoute *route;
  const VehicleType *type;
  int customer;
  double min_cost, max_cost;
} InsertionQuery;

/* Returns the position with the least estimate of its cost, or -1, and that estimate in *cost. */
static int find_least_estimate(Heuristic *search, InsertionQuery query, double *cost) {
  const SearchRoute *route = query.route;
  const VehicleType *type = query.type;
  const double *from = get_costs_from(&search->costs, query.customer),
               *into = get_costs_into(&search->costs, query.customer);
  bool has_windows =
      search->costs.has_time_windows && has_same_times(type, &search->instance->fleet[route->type]);
  PositionRange range = {0, route->count};
  if (has_windows) range = find_window_range(route, &search->instance->stops[query.customer]);
  double max_distance = add_feasibility_tolerance(type->max_distance), head_time = 0;
  double min_duration_cost = type->duration_cost * route->evaluation.travel_time;
  int best = -1;
  *cost = query.max_cost;
  for (int k = range.first, head_count = 0; k <= range.last; k++) {
    double distance = route->evaluation.distance + get_detour(route, from, into, k);
    double estimate = type->distance_cost * distance;
    if (estimate + min_duration_cost >= *cost || distance > max_distance) continue;
    if (has_windows || type->rules & RULES_SCHEDULING) {
      while (head_count < k) head_time += route->visits[head_count++].leg_time;
      double duration =
          estimate_duration(search, route, type, has_windows, query.customer, k, head_time);
      if (duration == INFINITY) continue;
      estimate += type->duration_cost * duration;
    }
    if (estimate >= *cost || estimate <= query.min_cost) continue;
    *cost = estimate;
    best = k;
  }
  search->scanned_count += 2 * (4 + MAX(0, range.last - range.first));
  return best;
}

double search_bound_insertion_under_rules(Heuristic *search, const SearchRoute *route,
                                          int customer) {
  InsertionQuery query = {route, &search->instance->fleet[route->type], customer, -INFINITY,
                          INFINITY};
  VehicleType relaxed;
  /* The route may move to a type with other limits. No shift equals NAN, so no window is tested. */
  if (search->costs.has_varied_limits && search->costs.same_depot_types[route->type]) {
    relaxed = *query.type;
    relaxed.max_distance = relaxed.max_duration = INFINITY;
    relaxed.shift.ready = NAN;
    query.type = &relaxed;
  }
  double cost;
  find_least_estimate(search, query, &cost);
  return cost - route->evaluation.cost;
}

static double compute_exact_cost(Heuristic *search, const SearchRoute *route, int type,
                                 int customer, int position) {
  int *customers = search->customers;
  for (int k = 0; k < route->count; k++) customers[k + (k >= position)] = route->stops[k + 1];
  customers[position] = customer;
  search->work += get_evaluation_work(search, route, type);
  RouteEvaluation result = cost_matrix_evaluate_route(
      &search->costs, search->instance, (RouteView){type, route->count + 1, customers});
  return result.is_feasible ? result.cost : INFINITY;
}

/* Schedules are computed in the order of the positions' lower bounds, until none can be better. */
int search_find_position_under_rules(Heuristic *search, const SearchRoute *route, int type_index,
                                     int customer, double min_delta, double *delta) {
  const Instance *instance = search->instance;
  const VehicleType *type = &instance->fleet[type_index], *current = &instance->fleet[route->type];
  if ((route->evaluation.forbidden_types | instance->stops[customer].forbidden_types) >>
          type_index &
      1)
    return -1;
  /* Like a fixed cost, a higher rate for the route so far may pay only once several customers share
   * it. */
  double rate_surcharge =
      fdim(type->distance_cost, current->distance_cost) * route->evaluation.distance;
  double base_cost =
      route->evaluation.cost + (1 - search->params.fixed_cost_weight) * rate_surcharge;
  bool is_exact = is_estimate_exact(search, route, type_index);
  InsertionQuery query = {route, type, customer, -INFINITY, base_cost + *delta};
  int best = -1;
  for (int position; (position = find_least_estimate(search, query, &query.min_cost)) >= 0;) {
    if (random_draw_unit(&search->random) < search->params.blink_rate) continue;
    double cost = is_exact ? query.min_cost
                           : compute_exact_cost(search, route, type_index, customer, position);
    if (cost >= query.max_cost || cost - base_cost <= min_delta) continue;
    query.max_cost = cost;
    best = position;
    *delta = cost - base_cost;
    if (is_exact) break;
  }
  return best;
}

/* Returns the change in the cost of `route` on a vehicle of `type`, if its duration stayed the
 * same; INFINITY if that type cannot carry it. */
static double estimate_switch_delta(const Heuristic *search, const SearchRoute *route,
                                    int type_index) {
  const VehicleType *type = &search->instance->fleet[type_index];
  if (route->evaluation.forbidden_types >> type_index & 1 ||
      !is_within_capacity(type, route->weight, route->area))
    return INFINITY;
  double distance = route->evaluation.distance - route->visits[0].arc_cost -
                    route->visits[route->count].arc_cost +
                    get_costs_from(&search->costs, type->source)[route->stops[1]] +
                    get_costs_from(&search->costs, route->stops[route->count])[type->sink];
  return type->fixed_cost + type->distance_cost * distance +
         type->duration_cost * route->evaluation.duration - route->cost;
}

/* INFINITY if the route is infeasible on `type`, or cannot be packed on it. */
static double compute_switch_delta(Heuristic *search, const SearchRoute *route, int type) {
  RouteEvaluation result = cost_matrix_evaluate_route(
      &search->costs, search->instance, (RouteView){type, route->count, route->stops + 1});
  search->work += get_evaluation_work(search, route, type);
  if (!result.is_feasible || !search_can_change_type(search, route, type)) return INFINITY;
  return search->instance->fleet[type].fixed_cost + result.cost - route->cost;
}

/* Gives route `index` a vehicle of `type` from another route, which takes its own, if that is
 * cheaper. */
static void exchange_vehicles(Heuristic *search, int index, int type, double estimate) {
  WorkingSolution *solution = &search->solution;
  const SearchRoute *route = &solution->routes[index];
  for (int other_index = 0; other_index < solution->route_count; other_index++) {
    const SearchRoute *other = &solution->routes[other_index];
    if (other->count == 0 || other->type != type ||
        estimate + estimate_switch_delta(search, other, route->type) >= 0 ||
        compute_switch_delta(search, route, type) +
                compute_switch_delta(search, other, route->type) >=
            0)
      continue;
    solution_set_vehicle_type(solution, other_index, route->type);
    solution_set_vehicle_type(solution, index, type);
    return;
  }
}

void search_switch_types_under_rules(Heuristic *search) {
  WorkingSolution *solution = &search->solution;
  for (int k = 0, count = solution->change_count; k < count; k++) {
    int index = solution->changes[k].route_index;
    const SearchRoute *route = &solution->routes[index];
    for (int type = 0; type < search->instance->type_count && route->count > 0; type++) {
      double estimate = type == route->type ? 0 : estimate_switch_delta(search, route, type);
      if (estimate >= 0) continue;
      if (!solution_has_unused_vehicle(solution, type))
        exchange_vehicles(search, index, type, estimate);
      else if (compute_switch_delta(search, route, type) < 0)
        solution_set_vehicle_type(solution, index, type);
    }
  }
}
