#include "heuristic/cost_matrix.h"

#include "base/simd.h"
#include "model/schedule.h"
#include "model/shared_matrices.h"

enum { MAX_NEIGHBOURS = 64 };

static ALWAYS_INLINE bool is_missing(const Instance *instance, size_t arc) {
  return (instance->distances[arc] == INFINITY) | (instance->durations[arc] == INFINITY);
}

VECTORISED static bool has_missing_arc(const Instance *instance, size_t arc_count) {
  int64_t missing_count = 0;
  for (size_t arc = 0; arc < arc_count; arc++) missing_count += is_missing(instance, arc);
  return missing_count > 0;
}

static void penalize_missing_arcs(CostMatrix *costs, const Instance *instance) {
  size_t arc_count = (size_t)costs->location_count * costs->location_count;
  costs->from = instance->distances;
  if (!has_missing_arc(instance, arc_count)) return;
  costs->from = costs->copies[0] = g_new(double, arc_count);
  for (size_t arc = 0; arc < arc_count; arc++)
    costs->copies[0][arc] = is_missing(instance, arc) ? costs->big_m : instance->distances[arc];
}

static bool are_depot_arcs_symmetric(const CostMatrix *costs) {
  for (int depot = 0; depot < costs->location_count; depot = MAX(depot + 1, costs->stop_count))
    for (int other = 0; other < costs->location_count; other++)
      if (get_costs_from(costs, depot)[other] != get_costs_from(costs, other)[depot]) return false;
  return true;
}

static void transpose_if_asymmetric(CostMatrix *costs, const Instance *instance) {
  size_t order = costs->location_count;
  costs->into = costs->from;
  if (instance->is_symmetric && are_depot_arcs_symmetric(costs)) return;
  costs->into = costs->copies[1] = g_new(double, order *order);
  for (size_t first = 0; first < order; first += MATRIX_BAND_ROWS)
    for (size_t j = 0; j < order; j++)
      for (size_t i = first; i < MIN(order, first + MATRIX_BAND_ROWS); i++)
        costs->copies[1][j * order + i] = costs->from[i * order + j];
}

double cost_matrix_get_big_m(const Instance *instance) {
  return instance->cost_upper_bound > 0 ? 2 * instance->cost_upper_bound : 1;
}

static void set_arc_costs(CostMatrix *costs, const Instance *instance) {
  const SharedMatrices *shared = instance->shared_matrices;
  if (shared && shared->big_m == costs->big_m) {
    costs->from =
        shared->costs_from ? g_bytes_get_data(shared->costs_from, nullptr) : instance->distances;
    costs->into = shared->costs_into ? g_bytes_get_data(shared->costs_into, nullptr) : costs->from;
  } else {
    penalize_missing_arcs(costs, instance);
    transpose_if_asymmetric(costs, instance);
  }
}

void cost_matrix_derive_copies(const Instance *instance, GBytes **from, GBytes **into) {
  CostMatrix costs = {.stop_count = instance->stop_count,
                      .location_count = instance->location_count,
                      .big_m = cost_matrix_get_big_m(instance)};
  penalize_missing_arcs(&costs, instance);
  transpose_if_asymmetric(&costs, instance);
  size_t size = (size_t)costs.location_count * costs.location_count * sizeof(double);
  *from = costs.copies[0] ? g_bytes_new_take(costs.copies[0], size) : nullptr;
  *into = costs.copies[1] ? g_bytes_new_take(costs.copies[1], size) : nullptr;
}

static void find_neighbours(CostMatrix *costs, int customer) {
  int *nearest = costs->neighbours + (size_t)customer * costs->neighbour_count;
  const double *from = get_costs_from(costs, customer), *into = get_costs_into(costs, customer);
  double gaps[MAX_NEIGHBOURS] = {-INFINITY};
  int count = 1, customers = costs->stop_count - 1;
  nearest[0] = customer;
  for (int k = 1; k < customers; k++) {
    int other = customer + k - (customer + k > customers ? customers : 0);
    double gap = MIN(from[other], into[other]);
    if (count == costs->neighbour_count && gap >= gaps[count - 1]) continue;
    if (count < costs->neighbour_count) count++;
    int at = count - 1;
    for (; gaps[at - 1] > gap; at--) {
      gaps[at] = gaps[at - 1];
      nearest[at] = nearest[at - 1];
    }
    gaps[at] = gap;
    nearest[at] = other;
  }
}

RouteEvaluation cost_matrix_evaluate_route(const CostMatrix *costs, const Instance *instance,
                                           RouteView route) {
  const VehicleType *type = &instance->fleet[route.type];
  RouteEvaluation result = {.is_feasible = true};
  if (route.count == 0) return result;
  for (int k = 0, from = type->source; k <= route.count; k++) {
    int to = route_get_stop(instance, route, k);
    result.distance += get_costs_from(costs, from)[to];
    result.travel_time += get_leg_time(instance, from, to);
    result.forbidden_types |= instance->stops[to].forbidden_types;
    result.is_feasible &= !is_missing(instance, (size_t)from * costs->location_count + to);
    from = to;
  }
  bool needs_schedule = costs->has_time_windows || type->rules & RULES_SCHEDULING;
  double duration =
      needs_schedule ? schedule_compute_min_duration(instance, route) : result.travel_time;
  result.duration = duration < INFINITY ? duration : result.travel_time;
  result.cost = type->distance_cost * result.distance + type->duration_cost * result.duration;
  result.is_feasible &= duration < INFINITY && !(result.forbidden_types >> route.type & 1) &&
                        result.distance <= add_feasibility_tolerance(type->max_distance);
  return result;
}

static void compute_singleton_costs(CostMatrix *costs, const Instance *instance) {
  double *cost = costs->singleton_costs =
      g_new(double, (size_t)instance->type_count * instance->stop_count);
  for (int type = 0; type < instance->type_count; type++)
    for (int customer = 0; customer < instance->stop_count; customer++) {
      RouteEvaluation route =
          cost_matrix_evaluate_route(costs, instance, (RouteView){type, customer > 0, &customer});
      *cost++ = route.forbidden_types >> type & 1 ? INFINITY
                                                  : route.cost + costs->big_m * !route.is_feasible;
    }
  costs->min_singleton_costs =
      g_memdup2(costs->singleton_costs, instance->stop_count * sizeof(double));
  for (int type = 1; type < instance->type_count; type++)
    for (int customer = 1; customer < instance->stop_count; customer++)
      costs->min_singleton_costs[customer] =
          MIN(costs->min_singleton_costs[customer], get_singleton_cost(costs, type, customer));
}

/* By nearest neighbours. */
static void build_tour(CostMatrix *costs) {
  int count = costs->stop_count - 1, *tour = costs->tour = g_new(int, count);
  for (int k = 0; k < count; k++) tour[k] = k + 1;
  for (int k = 1; k < count; k++) {
    const double *from = get_costs_from(costs, tour[k - 1]);
    int nearest = k;
    for (int other = k + 1; other < count; other++)
      if (from[tour[other]] < from[tour[nearest]]) nearest = other;
    int customer = tour[nearest];
    tour[nearest] = tour[k];
    tour[k] = customer;
  }
}

static void classify_vehicle_types(CostMatrix *costs, const Instance *instance) {
  const VehicleType *first = instance->fleet;
  for (int t = 0; t < instance->type_count; t++) {
    const VehicleType *type = &instance->fleet[t];
    for (int other = 0; other < instance->type_count; other++)
      if (other != t && instance->fleet[other].source == type->source &&
          instance->fleet[other].sink == type->sink)
        costs->same_depot_types[t] |= 1U << other;
    if (!instance->rules) continue;
    costs->has_time_windows |= type->departure.due < INFINITY || type->end.due < INFINITY;
    costs->has_varied_limits |=
        type->shift.ready != first->shift.ready || type->shift.due != first->shift.due ||
        type->max_duration != first->max_duration || type->max_distance != first->max_distance;
    if (!(type->rules & (RULE_WINDOWS | RULE_BREAK)) && costs->from == instance->distances)
      costs->simple_types |= 1U << t;
  }
}

void cost_matrix_init(CostMatrix *costs, const Instance *instance) {
  int stops = instance->stop_count, neighbour_count = MIN(stops - 1, MAX_NEIGHBOURS);
  *costs = (CostMatrix){.stop_count = stops,
                        .location_count = instance->location_count,
                        .big_m = cost_matrix_get_big_m(instance),
                        .neighbour_count = neighbour_count,
                        .neighbours = g_new(int, (size_t)stops *neighbour_count)};
  set_arc_costs(costs, instance);
  costs->has_cost_durations = costs->from == instance->durations;
  for (int i = 0; i < stops; i++) costs->has_time_windows |= instance->stops[i].due < INFINITY;
  classify_vehicle_types(costs, instance);
  costs->needs_leg_times = costs->has_time_windows || instance->rules;
  build_tour(costs);
  if (instance->rules) compute_singleton_costs(costs, instance);
  for (int i = 1; i < stops; i++) find_neighbours(costs, i);
}

void cost_matrix_clear(CostMatrix *costs) {
  g_free(costs->copies[0]);
  g_free(costs->copies[1]);
  g_free(costs->neighbours);
  g_free(costs->tour);
  g_free(costs->singleton_costs);
  g_free(costs->min_singleton_costs);
}
