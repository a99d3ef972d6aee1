/* Proofs that a customer cannot be served, whatever happens to the others. */
#include "base/array.h"
#include "model/infeasibility.h"
#include "model/infeasibility_private.h"
#include "model/item_matching.h"
#include "model/round_trips.h"

typedef struct {
  double factor;
  const char *units; /* pairs that differ by `factor` */
} UnitRatio;

static const UnitRatio SIZE_RATIOS[] = {{10, "mm and cm"}, {100, "cm and m"}, {1000, "mm and m"}};
/* An excess below these factors is more likely real than a mistaken unit. */
constexpr double MIN_SIZE_EXCESS = 2;
constexpr double MIN_WEIGHT_EXCESS = 10;

static bool item_fits(const Item *item, const VehicleType *type, double scale) {
  double width = type->width * scale, length = type->length * scale;
  return (item->width <= width && item->length <= length) ||
         (item->rotate && item->length <= width && item->width <= length);
}

/* With each floor enlarged by `scale`. */
static bool fits_some_floor(const Instance *instance, int customer, Item item, double scale) {
  for (int type = 0; type < instance->type_count; type++)
    if (instance_can_assign(instance, customer, type) &&
        item_fits(&item, &instance->fleet[type], scale))
      return true;
  return false;
}

static char *explain_item(const Instance *instance, int customer, Item item) {
  if (fits_some_floor(instance, customer, item, 1)) return nullptr;
  const Stop *stop = &instance->stops[customer];
  GString *reason = g_string_new(nullptr);
  g_string_printf(reason, "Customer %s has an item of %.10g x %.10g%s that fits no vehicle%s",
                  stop->id, item.width / instance->steps_per_unit,
                  item.length / instance->steps_per_unit, instance->units.size,
                  stop->forbidden_types ? " of its permitted types" : "");
  item.rotate = true;
  g_string_append(reason, fits_some_floor(instance, customer, item, 1)
                              ? " unless it may be rotated (by --rotate, or its own rotate)."
                              : ".");
  if (fits_some_floor(instance, customer, item, MIN_SIZE_EXCESS))
    return g_string_free(reason, false);
  for (size_t k = 0; k < G_N_ELEMENTS(SIZE_RATIOS); k++) {
    if (!fits_some_floor(instance, customer, item, SIZE_RATIOS[k].factor)) continue;
    g_string_append_printf(reason,
                           " It would fit at 1/%g of that size: check whether the item and the "
                           "floor are in different units, such as %s.",
                           SIZE_RATIOS[k].factor, SIZE_RATIOS[k].units);
    break;
  }
  return g_string_free(reason, false);
}

static char *explain_weight(const Instance *instance, const Stop *stop, double capacity) {
  const char *remedy = stop->item_count == 1 ? "" : INFEASIBILITY_SPLIT_HINT;
  if (stop->weight >= MIN_WEIGHT_EXCESS * capacity && stop->weight <= 1000 * capacity)
    remedy =
        " It would fit at 1/1000 of that weight: check whether the weight and the capacity are "
        "in different units, such as kg and t.";
  return g_strdup_printf(
      "Customer %s has a weight of %.10g%s, but the greatest capacity%s is %.10g%s.%s", stop->id,
      stop->weight, instance->units.weight, stop->forbidden_types ? " of its permitted types" : "",
      capacity, instance->units.weight, remedy);
}

static char *explain_order(const Instance *instance, int customer) {
  const Stop *stop = &instance->stops[customer];
  double capacity = -1;
  int64_t area = 0;
  for (int type = 0; type < instance->type_count; type++) {
    if (!instance_can_assign(instance, customer, type)) continue;
    capacity = MAX(capacity, instance->fleet[type].capacity);
    area = MAX(area, vehicle_area(&instance->fleet[type]));
  }
  if (capacity < 0)
    return g_strdup_printf("The fleet has no vehicle that may serve customer %s.", stop->id);
  for (int k = stop->first_item; k < stop->first_item + stop->item_count; k++) {
    char *reason = explain_item(instance, customer, instance->items[k]);
    if (reason) return reason;
  }
  if (stop->weight > add_verifier_tolerance(capacity))
    return explain_weight(instance, stop, capacity);
  if (stop->area <= area) return nullptr;
  double unit = instance->steps_per_unit * instance->steps_per_unit;
  const char *symbol = instance->units.size, *power = *symbol ? "²" : "";
  return g_strdup_printf(
      "The items of customer %s fit no vehicle together: their area is "
      "%.10g%s%s, and that of the largest floor is %.10g%s%s." INFEASIBILITY_SPLIT_HINT,
      stop->id, (double)stop->area / unit, symbol, power, (double)area / unit, symbol, power);
}

/* Bounds over all routes of one vehicle type, by stop. The round trips are 0 without a limit. */
typedef struct {
  double *earliest, *latest, *round_trip_distances, *round_trip_times;
} TypeBounds;

static void compute_type_bounds(const Instance *instance, const VehicleType *type,
                                const CancellationToken *cancellation, const TypeBounds *bounds) {
  infeasibility_compute_earliest_starts(instance, type->source, type->departure.ready, cancellation,
                                        bounds->earliest);
  infeasibility_compute_latest_starts(instance, type->sink, type->end.due, cancellation,
                                      bounds->latest);
  for (int stop = 0; stop < instance->stop_count; stop++)
    bounds->round_trip_distances[stop] = bounds->round_trip_times[stop] = 0;
  if (isfinite(type->max_distance))
    round_trips_compute_lengths(instance, type, MEASURE_DISTANCE, cancellation,
                                bounds->round_trip_distances);
  if (isfinite(type->max_duration))
    round_trips_compute_lengths(instance, type, MEASURE_LEG_TIME, cancellation,
                                bounds->round_trip_times);
}

static bool has_equal_bounds(const VehicleType *a, const VehicleType *b) {
  return a->source == b->source && a->sink == b->sink && a->departure.ready == b->departure.ready &&
         a->end.due == b->end.due && isfinite(a->max_distance) == isfinite(b->max_distance) &&
         isfinite(a->max_duration) == isfinite(b->max_duration);
}

static char *explain_times(const Instance *instance, const VehicleType *type, const Stop *stop,
                           double earliest, double latest) {
  TimeFormat format = instance->time_format;
  if (earliest == INFINITY)
    return g_strdup_printf("Customer %s cannot be reached: no road leads there from the depot, or "
                           "from a customer who can be served in time.",
                           stop->id);
  if (earliest > add_verifier_tolerance(stop->due))
    return g_strdup_printf("Customer %s cannot be reached in time: service can start at %s at "
                           "the earliest, but the window closes at %s.",
                           stop->id, time_format_value(format, earliest).text,
                           time_format_value(format, stop->due).text);
  if (latest == -INFINITY)
    return g_strdup_printf(
        "No vehicle can return from customer %s: no road leads from there to the "
        "depot, or to a customer from whom it can be reached in time.",
        stop->id);
  if (earliest <= latest) return nullptr;
  GString *reason = g_string_new(nullptr);
  g_string_printf(reason,
                  "No vehicle can return in time from customer %s: service can start at %s at the "
                  "earliest, which is too late to %s",
                  stop->id, time_format_value(format, earliest).text,
                  type->is_open ? "finish" : "reach the depot");
  if (isfinite(type->end.due))
    g_string_append_printf(reason, " before %s at %s",
                           type->end.due == type->shift.due ? "the shift ends" : "it closes",
                           time_format_value(format, type->end.due).text);
  return g_string_free(g_string_append_c(reason, '.'), false);
}

/* The factor allows for the order in which a route's legs are summed. */
static bool exceeds_limit(double round_trip, double limit) {
  return round_trip * (1 - 1e-12) > add_verifier_tolerance(limit);
}

static char *explain_type(const Instance *instance, const VehicleType *type,
                          const TypeBounds *bounds, int customer) {
  const Stop *stop = &instance->stops[customer];
  char *reason =
      explain_times(instance, type, stop, bounds->earliest[customer], bounds->latest[customer]);
  if (reason) return reason;
  if (exceeds_limit(bounds->round_trip_distances[customer], type->max_distance))
    return g_strdup_printf("A route to customer %s has a distance of at least %.10g%s, but "
                           "max_distance is %.10g%s.",
                           stop->id, bounds->round_trip_distances[customer],
                           instance->units.distance, type->max_distance, instance->units.distance);
  if (!exceeds_limit(bounds->round_trip_times[customer], type->max_duration)) return nullptr;
  TimeFormat format = instance->time_format;
  format.first_day = 0;
  return g_strdup_printf("A route to customer %s takes at least %s, but max_duration is %s.",
                         stop->id,
                         time_format_value(format, bounds->round_trip_times[customer]).text,
                         time_format_value(format, type->max_duration).text);
}

static bool fits_each_item(const Instance *instance, const Stop *stop, const VehicleType *type) {
  for (int k = stop->first_item; k < stop->first_item + stop->item_count; k++)
    if (!item_fits(&instance->items[k], type, 1)) return false;
  return true;
}

static bool can_carry(const Instance *instance, const Stop *stop, const VehicleType *type) {
  return fits_each_item(instance, stop, type) && stop->area <= vehicle_area(type) &&
         stop->weight <= add_verifier_tolerance(type->capacity);
}

/* Whether one of the types in `type_mask` can carry each item of a divisible order by itself. */
static bool can_carry_parts(const Instance *instance, const Stop *stop, uint32_t type_mask) {
  for (int index = 0; index < instance->type_count && stop->item_count != 1; index++) {
    const VehicleType *type = &instance->fleet[index];
    bool can_carry_each_part = (type_mask >> index & 1) && fits_each_item(instance, stop, type);
    for (int k = stop->first_item; k < stop->first_item + stop->item_count; k++)
      can_carry_each_part &= stop->weight * item_get_weight_fraction(instance, stop, k) <=
                             add_verifier_tolerance(type->capacity);
    if (can_carry_each_part) return true;
  }
  return false;
}

/* Takes ownership of `reason`. */
static char *append_split_hint(char *reason) {
  g_autofree char *sentence = reason;
  return g_strconcat(sentence, INFEASIBILITY_SPLIT_HINT, nullptr);
}

/* Takes ownership of `reason`, which holds for `type`. Names the type if the types differ. */
static char *qualify_reason(const Instance *instance, const VehicleType *type, char *reason) {
  if (instance->type_count == 1 || !instance->rules || !type->name) return reason;
  g_autofree char *sentence = reason;
  return g_strdup_printf("%s That is for vehicle type %s, and no other type can serve it either.",
                         sentence, type->name);
}

/* As infeasibility_bound_customers. Also sets the bits of `reaching_types`, which starts as zeros,
 * as infeasibility_find_reaching_types describes. */
static GPtrArray *analyze_customers(const Instance *instance, const CancellationToken *cancellation,
                                    double *earliest, double *latest, uint32_t *reaching_types) {
  size_t count = instance->stop_count;
  GPtrArray *reasons = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_set_size(reasons, instance->stop_count);
  g_autofree bool *is_servable = g_new0(bool, count);
  g_autofree double *values = g_new(double, 4 * count);
  TypeBounds bounds = {values, values + count, values + 2 * count, values + 3 * count};
  for (size_t stop = 0; stop < count; stop++) earliest[stop] = INFINITY, latest[stop] = -INFINITY;
  for (int index = 0; index < instance->type_count; index++) {
    const VehicleType *type = &instance->fleet[index];
    if (index == 0 || !has_equal_bounds(type, type - 1))
      compute_type_bounds(instance, type, cancellation, &bounds);
    for (int customer = 1; customer < instance->stop_count; customer++) {
      if (!instance_can_assign(instance, customer, index)) continue;
      char *reason = explain_type(instance, type, &bounds, customer);
      if (!reason) reaching_types[customer] |= UINT32_C(1) << index;
      if (!can_carry(instance, &instance->stops[customer], type)) {
        g_free(reason);
        continue;
      }
      earliest[customer] = fmin(earliest[customer], bounds.earliest[customer]);
      latest[customer] = fmax(latest[customer], bounds.latest[customer]);
      is_servable[customer] |= !reason;
      g_free(reasons->pdata[customer]);
      reasons->pdata[customer] = reason ? qualify_reason(instance, type, reason) : nullptr;
    }
  }
  for (int customer = 1; customer < instance->stop_count; customer++)
    if (is_servable[customer])
      g_clear_pointer(&reasons->pdata[customer], g_free);
    else if (!reasons->pdata[customer])
      reasons->pdata[customer] = explain_order(instance, customer);
    else if (can_carry_parts(instance, &instance->stops[customer], reaching_types[customer]))
      reasons->pdata[customer] = append_split_hint(reasons->pdata[customer]);
  return reasons;
}

GPtrArray *infeasibility_bound_customers(const Instance *instance,
                                         const CancellationToken *cancellation, double *earliest,
                                         double *latest) {
  g_autofree uint32_t *reaching_types = g_new0(uint32_t, instance->stop_count);
  return analyze_customers(instance, cancellation, earliest, latest, reaching_types);
}

uint32_t *infeasibility_find_reaching_types(const Instance *instance) {
  size_t count = instance->stop_count;
  g_autofree double *starts = g_new(double, 2 * count);
  uint32_t *reaching_types = g_new0(uint32_t, count);
  g_ptr_array_unref(analyze_customers(instance, nullptr, starts, starts + count, reaching_types));
  return reaching_types;
}

GPtrArray *infeasibility_explain_customers(const Instance *instance) {
  g_autofree double *earliest = g_new(double, instance->stop_count);
  g_autofree double *latest = g_new(double, instance->stop_count);
  return infeasibility_bound_customers(instance, nullptr, earliest, latest);
}
