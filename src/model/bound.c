#include "model/bound.h"

#include "base/array.h"
#include "base/partial_sort.h"
#include "model/round_trips.h"
#include "model/verify.h"

/* The cost step is used only if it is much larger than the tolerance at `cost`. */
static bool is_cost_step_significant(const Instance *instance, double cost) {
  return instance->cost_step > 50 * cost_tolerance(cost);
}

double bound_get_cutoff_bound(const Instance *instance, double cutoff) {
  cutoff = fmin(cutoff, instance->cost_upper_bound * (1 + 1e-9) + 1);
  double tolerance = cost_tolerance(cutoff), step = instance->cost_step;
  if (!is_cost_step_significant(instance, cutoff)) return cutoff - tolerance / 2;
  return (ceil((cutoff - tolerance / 2) / step) - 1) * step + 10 * tolerance;
}

double bound_round_up(const Instance *instance, double bound) {
  if (!isfinite(bound) || !is_cost_step_significant(instance, bound)) return bound;
  double steps = ceil((bound - 10 * cost_tolerance(bound)) / instance->cost_step);
  return steps == 0 ? 0 : steps / rint(1 / instance->cost_step);
}

/* Each customer is entered by some arc, or pays its penalty. */
static double compute_entering_arc_bound(const Instance *instance) {
  g_autofree double *min_costs = g_new(double, instance->stop_count);
  for (int to = 1; to < instance->stop_count; to++) min_costs[to] = instance->stops[to].penalty;
  double distance_cost = INFINITY;
  for (int k = 0; k < instance->type_count; k++)
    distance_cost = fmin(distance_cost, instance->fleet[k].distance_cost);
  for (int from = 0; from < instance->location_count; from++)
    for (int to = 1; to < instance->stop_count; to++) {
      double distance = instance_distance(instance, from, to);
      if (from != to && distance < INFINITY)
        min_costs[to] = MIN(min_costs[to], distance_cost * distance);
    }
  double total = 0;
  for (int to = 1; to < instance->stop_count; to++) total += min_costs[to];
  return total;
}

/* Returns, by [type][stop], a lower bound on the cost of a route that visits the customer: its
 * round trip. The caller frees the result. */
static double *compute_min_route_costs(const Instance *instance,
                                       const CancellationToken *cancellation) {
  size_t stop_count = instance->stop_count;
  g_autofree double *round_trips = g_new0(double, instance->type_count *stop_count);
  double *costs = g_new(double, instance->type_count *stop_count);
  for (int k = 0; k < instance->type_count; k++) {
    const VehicleType *type = &instance->fleet[k];
    int first = 0; /* the first type with the same source and sink */
    while (instance->fleet[first].source != type->source ||
           instance->fleet[first].sink != type->sink)
      first++;
    double *distances = &round_trips[first * stop_count];
    if (first == k)
      round_trips_compute_lengths(instance, type, MEASURE_DISTANCE, cancellation, distances);
    for (size_t c = 1; c < stop_count; c++)
      costs[k * stop_count + c] =
          distances[c] < INFINITY && stop_admits_type(&instance->stops[c], k)
              ? type->distance_cost * distances[c] + type->fixed_cost
              : INFINITY;
  }
  return costs;
}

/* Each customer is charged its round trip times its fraction of the capacity, and the fractions of
 * a route add up to at most 1. Writes the charges by customer, and returns their sum. */
static double charge_round_trips(const Instance *instance, const double *route_costs,
                                 bool by_weight, double *charges) {
  double total = 0;
  for (int c = 1; c < instance->stop_count; c++) {
    const Stop *stop = &instance->stops[c];
    double min_cost = stop->penalty;
    for (int k = 0; k < instance->type_count; k++) {
      const VehicleType *type = &instance->fleet[k];
      double load = by_weight ? stop->weight : (double)stop->area;
      double capacity =
          by_weight ? add_feasibility_tolerance(type->capacity) : (double)vehicle_area(type);
      if (load > capacity || !stop_admits_type(stop, k)) continue;
      double cost = route_costs[(size_t)k * instance->stop_count + c];
      min_cost = fmin(min_cost, load / capacity > 0 ? load / capacity * cost : 0);
    }
    total += charges[c] = min_cost;
  }
  return total;
}

double *bound_compute_radial_costs(const Instance *instance,
                                   const CancellationToken *cancellation) {
  g_autofree double *route_costs = compute_min_route_costs(instance, cancellation);
  g_autofree double *by_weight = g_new0(double, instance->stop_count);
  g_autofree double *by_area = g_new0(double, instance->stop_count);
  bool is_weight_tighter = charge_round_trips(instance, route_costs, true, by_weight) >=
                           charge_round_trips(instance, route_costs, false, by_area);
  return is_weight_tighter ? g_steal_pointer(&by_weight) : g_steal_pointer(&by_area);
}

double bound_compute_trivial(const Instance *instance, const CancellationToken *cancellation) {
  g_autofree double *radial_costs = bound_compute_radial_costs(instance, cancellation);
  double radial = 0;
  for (int c = 1; c < instance->stop_count; c++) radial += radial_costs[c];
  return fmax(compute_entering_arc_bound(instance), radial) * (1 - 1e-11);
}

/* Of the largest vehicle, by weight or by area. */
static double get_capacity_fraction(const Instance *instance, int customer, bool by_weight) {
  double capacity = 0;
  for (int k = 0; k < instance->type_count; k++) {
    const VehicleType *type = &instance->fleet[k];
    capacity = fmax(capacity, by_weight ? add_verifier_tolerance(type->capacity)
                                        : (double)vehicle_area(type));
  }
  const Stop *stop = &instance->stops[customer];
  return capacity > 0 ? (by_weight ? stop->weight : (double)stop->area) / capacity : 0;
}

/* A route costs at least the cost T of the round trip to its farthest customer. Its
 * customers pay for their fractions of the capacity, as in the radial bound, and the unused
 * fraction costs T more. K routes leave at least K - full_count vehicles unused, at most one on
 * each route, and their farthest customers are distinct. */
RouteCountBound route_count_bound_new(const Instance *instance,
                                      const CancellationToken *cancellation) {
  int count = instance->stop_count - 1;
  g_autofree double *route_costs = compute_min_route_costs(instance, cancellation);
  double totals[2] = {};
  for (int c = 1; c <= count; c++)
    for (int by_weight = 0; by_weight < 2; by_weight++)
      totals[by_weight] += get_capacity_fraction(instance, c, by_weight);
  bool by_weight = totals[1] > totals[0];
  RouteCountBound bound = {.full_count = totals[by_weight]};
  g_autofree SortEntry *order = g_new(SortEntry, count + 1);
  for (int c = 1; c <= count; c++) {
    double cost = INFINITY, fraction = get_capacity_fraction(instance, c, by_weight);
    for (int k = 0; k < instance->type_count; k++)
      cost = fmin(cost, route_costs[(size_t)k * instance->stop_count + c]);
    bound.base_cost += fmin(fraction > 0 ? fraction * cost : 0, instance->stops[c].penalty);
    order[c - 1] = (SortEntry){cost, c};
  }
  partial_sort_entries(order, count, count);
  double total = 0;
  for (int k = 0; k < count; k++) arrput(bound.extra_costs, total += order[k].key);
  return bound;
}

void route_count_bound_clear(RouteCountBound *bound) { arrfree(bound->extra_costs); }

int route_count_bound_get_max(const RouteCountBound *bound, double cost) {
  int total = arrcount(bound->extra_costs), count = 0;
  while (count < total && (bound->base_cost + bound->extra_costs[count]) * (1 - 1e-9) <= cost)
    count++;
  /* Less than count + 1 vehicles are unused. */
  return (int)fmin(total, bound->full_count * (1 + 1e-9) + count + 1);
}
