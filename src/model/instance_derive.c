/* The derived fields of an instance. */
#include "base/simd.h"
#include "model/instance.h"

#include <assert.h>
#include <string.h>

/* Returns `matrix` with a row of missing arcs and a column of zeros appended, and frees it. */
static double *append_open_end(double *matrix, size_t size) {
  double *grown = g_new0(double, (size + 1) * (size + 1));
  for (size_t i = 0; i < size; i++) {
    memcpy(&grown[i * (size + 1)], &matrix[i * size], size * sizeof *matrix);
    grown[size * (size + 1) + i] = INFINITY;
  }
  g_free(matrix);
  return grown;
}

/* Returns the location of the open end, which is added if the instance has none. */
static int ensure_open_end(Instance *instance) {
  int location = instance->stop_count + instance->depot_count - 1;
  if (location < instance->location_count) return location;
  bool is_shared = instance->durations == instance->distances;
  instance->distances = append_open_end(instance->distances, location);
  instance->durations =
      is_shared ? instance->distances : append_open_end(instance->durations, location);
  instance->stops = g_renew(Stop, instance->stops, ++instance->location_count);
  instance->stops[location] =
      (Stop){.x = NAN, .y = NAN, .ready = -INFINITY, .due = INFINITY, .penalty = INFINITY};
  return location;
}

static unsigned get_type_rules(const Instance *instance, int index) {
  const VehicleType *type = &instance->fleet[index];
  unsigned rules = 0;
  for (int i = 1; i < instance->stop_count; i++) {
    if (!stop_admits_type(&instance->stops[i], index))
      rules |= RULE_ACCESS;
    else if (instance->stops[i].window_count)
      rules |= RULE_WINDOWS;
  }
  if (isfinite(type->shift.ready) || isfinite(type->shift.due)) rules |= RULE_SHIFT;
  if (type->distance_cost != 1) rules |= RULE_DISTANCE_COST;
  if (instance->depot_count > 1) rules |= RULE_DEPOTS;
  if (type->is_open) rules |= RULE_OPEN;
  if (type->max_distance < INFINITY) rules |= RULE_MAX_DISTANCE;
  if (type->max_duration < INFINITY) rules |= RULE_MAX_DURATION;
  if (type->duration_cost > 0) rules |= RULE_DURATION_COST;
  if (type->driver_break.duration > 0) rules |= RULE_BREAK;
  return rules;
}

static void derive_type(Instance *instance, int index) {
  VehicleType *type = &instance->fleet[index];
  assert(type->max_duration > 0 && "the initialiser lacks VEHICLE_RULE_DEFAULTS");
  if (type->is_open) type->sink = ensure_open_end(instance);
  const Stop *source = &instance->stops[type->source], *sink = &instance->stops[type->sink];
  type->departure =
      (TimeWindow){fmax(source->ready, type->shift.ready), fmin(source->due, type->shift.due)};
  type->end = (TimeWindow){sink->ready, fmin(sink->due, type->shift.due)};
  type->rules = get_type_rules(instance, index);
  instance->rules |= type->rules;
}

/* To within the error of writing a decimal in binary. */
static ALWAYS_INLINE bool is_multiple(double cost, double steps_per_unit) {
  double steps = cost * steps_per_unit;
  return (cost == INFINITY) | (fabs(steps - rint(steps)) <= 4e-16 * steps);
}

VECTORISED static bool are_arcs_multiples(const Instance *instance, int from,
                                          double steps_per_unit) {
  int64_t mismatch_count = 0;
  for (int to = 0; to < instance->location_count; to++)
    mismatch_count +=
        (to != from) & !is_multiple(instance_distance(instance, from, to), steps_per_unit);
  return mismatch_count == 0;
}

static bool all_costs_are_multiples(const Instance *instance, double steps_per_unit) {
  for (int i = 1; i < instance->stop_count; i++)
    if (!is_multiple(instance->stops[i].penalty, steps_per_unit)) return false;
  for (int k = 0; k < instance->type_count; k++) {
    const VehicleType *type = &instance->fleet[k];
    if (type->duration_cost > 0 || !is_multiple(type->fixed_cost, steps_per_unit)) return false;
    if (k > 0 && type->distance_cost == type[-1].distance_cost) continue;
    for (int i = 0; i < instance->location_count; i++)
      if (!are_arcs_multiples(instance, i, type->distance_cost * steps_per_unit)) return false;
  }
  return true;
}

static double get_finite_or_zero(double value) { return value < INFINITY ? value : 0; }

/* Returns an upper bound on the time that a route of `type` spends waiting and on its break. */
static double compute_max_idle_time(const Instance *instance, const VehicleType *type) {
  double last_opening = fmax(type->departure.ready, type->end.ready);
  for (int i = 1; i < instance->stop_count; i++) {
    const Stop *stop = &instance->stops[i];
    last_opening = fmax(last_opening, stop_get_window(stop, stop_get_window_count(stop) - 1).ready);
  }
  if (type->rules & RULE_BREAK) last_opening = fmax(last_opening, type->driver_break.ready);
  return last_opening - type->departure.ready + type->driver_break.duration;
}

/* Returns the maximum finite distance from `from` to another location, or 0. */
VECTORISED static double find_longest_arc(const Instance *instance, int from) {
  double longest = 0;
#pragma omp simd reduction(max : longest)
  for (int to = 0; to < instance->location_count; to++) {
    double distance = instance_distance(instance, from, to);
    distance = ((to != from) & (distance < INFINITY)) ? distance : 0;
    longest = MAX(longest, distance);
  }
  return longest;
}

/* At worst each customer opens a route and is left by its longest arc, or pays its penalty. */
static double compute_cost_upper_bound(const Instance *instance) {
  double idle_costs[MAX_VEHICLE_TYPES], total = 0;
  for (int k = 0; k < instance->type_count; k++)
    idle_costs[k] =
        instance->fleet[k].duration_cost * compute_max_idle_time(instance, &instance->fleet[k]);
  for (int i = 1; i < instance->stop_count; i++) {
    double longest = find_longest_arc(instance, i), slowest = 0;
    double cost = get_finite_or_zero(instance->stops[i].penalty);
    for (int j = 0; instance->rules & RULE_DURATION_COST && j < instance->location_count; j++)
      if (j != i) slowest = MAX(slowest, get_finite_or_zero(instance_leg_time(instance, i, j)));
    for (int k = 0; k < instance->type_count; k++) {
      const VehicleType *type = &instance->fleet[k];
      double distance = get_finite_or_zero(instance_distance(instance, type->source, i));
      double time = get_finite_or_zero(instance_leg_time(instance, type->source, i));
      cost = fmax(cost, type->fixed_cost + type->distance_cost * distance +
                            type->distance_cost * longest + type->duration_cost * (time + slowest) +
                            idle_costs[k]);
    }
    total += cost;
  }
  return total;
}

static bool is_symmetric_between_customers(const Instance *instance, const double *matrix) {
  size_t order = instance->location_count, end = instance->stop_count;
  bool has_mismatch = false;
  for (size_t first = 1; first < end && !has_mismatch; first += MATRIX_BAND_ROWS)
    for (size_t j = first; j < end; j++)
      for (size_t i = first; i < MIN(end, first + MATRIX_BAND_ROWS); i++)
        has_mismatch |= matrix[i * order + j] != matrix[j * order + i];
  return !has_mismatch;
}

void instance_derive(Instance *instance) {
  for (int i = 0; i < instance->stop_count; i++) {
    Stop *stop = &instance->stops[i];
    stop->area = 0;
    for (int k = stop->first_item; k < stop->first_item + stop->item_count; k++)
      stop->area += (int64_t)instance->items[k].width * instance->items[k].length;
  }
  instance->rules = 0;
  for (int k = 0; k < instance->type_count; k++) derive_type(instance, k);
  instance->cost_upper_bound = compute_cost_upper_bound(instance);
  instance->is_symmetric = is_symmetric_between_customers(instance, instance->distances) &&
                           (instance->durations == instance->distances ||
                            is_symmetric_between_customers(instance, instance->durations));
  instance->cost_step = 0;
  for (int steps = 1; steps <= 10000 && instance->cost_step == 0; steps *= 10)
    if (all_costs_are_multiples(instance, steps)) instance->cost_step = 1.0 / steps;
}
