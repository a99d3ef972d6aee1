#include "model/infeasibility.h"

#include "base/array.h"
#include "model/infeasibility_private.h"
#include "model/plan.h"

enum { MAX_NAMED_CUSTOMERS = 12 };

static int64_t get_fleet_size(const Instance *instance) {
  int64_t vehicle_count = 0;
  for (int t = 0; t < instance->type_count; t++) vehicle_count += instance->fleet[t].count;
  return vehicle_count;
}

static char *format_vehicle_shortage(int64_t needed, int64_t vehicle_count, const char *cause) {
  return g_strdup_printf("A plan needs at least %" G_GINT64_FORMAT
                         " vehicle%s, but there %s %" G_GINT64_FORMAT ": %s.",
                         needed, needed == 1 ? "" : "s", vehicle_count == 1 ? "is" : "are",
                         vehicle_count, cause);
}

/* The totals of one capacity resource: weight or area. */
typedef struct {
  const char *name;
  double demand, max_capacity, fleet_capacity;
} ResourceTotals;

static void compute_totals(const Instance *instance, ResourceTotals *weight, ResourceTotals *area) {
  *weight = (ResourceTotals){.name = "weight"};
  *area = (ResourceTotals){.name = "area"};
  double unit = instance->steps_per_unit * instance->steps_per_unit;
  for (int i = 1; i < instance->stop_count; i++) {
    if (instance->stops[i].penalty < INFINITY) continue;
    weight->demand += instance->stops[i].weight;
    area->demand += (double)instance->stops[i].area / unit;
  }
  for (int t = 0; t < instance->type_count; t++) {
    const VehicleType *type = &instance->fleet[t];
    if (type->count == 0) continue;
    weight->max_capacity = MAX(weight->max_capacity, type->capacity);
    weight->fleet_capacity += type->count * type->capacity;
    area->max_capacity = MAX(area->max_capacity, (double)vehicle_area(type) / unit);
    area->fleet_capacity += type->count * ((double)vehicle_area(type) / unit);
  }
}

/* Allows for the rounding of a sum over all customers. */
static double get_demand_lower_bound(const ResourceTotals *totals) {
  return totals->demand * (1 - 1e-11);
}

static int64_t get_min_vehicle_count(const ResourceTotals *totals) {
  return (int64_t)ceil(get_demand_lower_bound(totals) /
                       add_verifier_tolerance(totals->max_capacity));
}

static char *explain_clique(const Instance *instance, const int *clique, int64_t vehicle_count) {
  int count = arrcount(clique);
  g_autoptr(GString) cause = g_string_new("no two of the customers ");
  for (int k = 0; k < MIN(count, MAX_NAMED_CUSTOMERS); k++) {
    if (k > 0) g_string_append(cause, k == count - 1 ? " and " : ", ");
    g_string_append_printf(cause, "%s", instance->stops[clique[k]].id);
  }
  if (count > MAX_NAMED_CUSTOMERS)
    g_string_append_printf(cause, " and %d more", count - MAX_NAMED_CUSTOMERS);
  g_string_append(cause, " can share one");
  return format_vehicle_shortage(count, vehicle_count, cause->str);
}

static char *explain_totals(const ResourceTotals *totals, int64_t vehicle_count) {
  if (get_min_vehicle_count(totals) > vehicle_count) {
    g_autofree char *cause =
        g_strdup_printf("the total %s is %.10g, and a vehicle takes at most %.10g", totals->name,
                        totals->demand, totals->max_capacity);
    return format_vehicle_shortage(get_min_vehicle_count(totals), vehicle_count, cause);
  }
  if (get_demand_lower_bound(totals) <=
      totals->fleet_capacity + (double)vehicle_count * add_verifier_tolerance(0))
    return nullptr;
  return g_strdup_printf("More or larger vehicles are needed: the total %s is %.10g, but the whole "
                         "fleet takes %.10g.",
                         totals->name, totals->demand, totals->fleet_capacity);
}

static char *explain_fleet(const Instance *instance, const double *earliest, const double *latest,
                           const CancellationToken *cancellation) {
  int64_t vehicle_count = get_fleet_size(instance);
  if (vehicle_count >= VEHICLES_UNLIMITED) return nullptr;
  ResourceTotals weight, area;
  compute_totals(instance, &weight, &area);
  const ResourceTotals *tighter =
      get_min_vehicle_count(&area) > get_min_vehicle_count(&weight) ? &area : &weight;
  int *clique = infeasibility_find_conflict_clique(
      instance, earliest, latest, MAX(vehicle_count, get_min_vehicle_count(tighter)), cancellation);
  char *reason = clique ? explain_clique(instance, clique, vehicle_count)
                        : explain_totals(tighter, vehicle_count);
  arrfree(clique);
  return reason ? reason : explain_totals(tighter == &area ? &weight : &area, vehicle_count);
}

static char *explain_idle_vehicles(const Instance *instance, int servable_count) {
  int64_t vehicle_count = get_fleet_size(instance);
  int min_route_size = 1 + instance->no_single_stop_routes;
  if (!instance->use_all_vehicles || vehicle_count * min_route_size <= servable_count)
    return nullptr;
  return g_strdup_printf(
      "All %" G_GINT64_FORMAT " vehicles must be used%s, but the number of "
      "customers who can be served is %d.",
      vehicle_count, min_route_size > 1 ? ", each for two customers or more" : "", servable_count);
}

char *infeasibility_find_quick_proof(const Instance *instance,
                                     const CancellationToken *cancellation) {
  g_autofree double *earliest = g_new(double, instance->stop_count);
  g_autofree double *latest = g_new(double, instance->stop_count);
  g_autoptr(GPtrArray) reasons =
      infeasibility_bound_customers(instance, cancellation, earliest, latest);
  int servable_count = 0;
  for (int i = 1; i < instance->stop_count; i++) {
    const Stop *stop = &instance->stops[i];
    if (stop->penalty == INFINITY && get_fleet_size(instance) == 0)
      return format_vehicle_shortage(1, 0, "some customer must be served");
    if (reasons->pdata[i] && stop->penalty == INFINITY) return g_strdup(reasons->pdata[i]);
    servable_count += !reasons->pdata[i];
  }
  char *reason = explain_idle_vehicles(instance, servable_count);
  return reason ? reason : explain_fleet(instance, earliest, latest, cancellation);
}

/* Returns a required customer whose single-customer route is infeasible on every type, or 0. */
static int find_infeasible_singleton(const Instance *instance) {
  Instance relaxed = *instance;
  relaxed.no_single_stop_routes = false;
  for (int i = 1; i < instance->stop_count; i++) {
    bool is_servable = instance->stops[i].penalty < INFINITY;
    for (int t = 0; t < instance->type_count && !is_servable; t++)
      is_servable = instance->fleet[t].count > 0 &&
                    route_is_resource_feasible(&relaxed, (RouteView){t, 1, &i});
    if (!is_servable) return i;
  }
  return 0;
}

char *infeasibility_describe_search_proof(const Instance *instance) {
  int64_t vehicle_count = get_fleet_size(instance);
  const char *singles = instance->no_single_stop_routes ? " with no single-stop route" : "";
  int singleton = find_infeasible_singleton(instance);
  if (singleton)
    return g_strdup_printf("The search proved that no plan serves all required customers. Customer "
                           "%s cannot be served on a route of its own.",
                           instance->stops[singleton].id);
  if (instance->use_all_vehicles)
    return g_strdup_printf("The search proved that no plan uses exactly %" G_GINT64_FORMAT
                           " vehicle%s%s.",
                           vehicle_count, vehicle_count == 1 ? "" : "s", singles);
  if (instance->type_count == 1 && vehicle_count < instance->stop_count - 1) {
    g_autofree char *cause =
        g_strdup_printf("the search proved that fewer cannot serve all customers%s", singles);
    return format_vehicle_shortage(vehicle_count + 1, vehicle_count, cause);
  }
  return g_strdup_printf("The search proved that this fleet cannot serve all customers%s%s.",
                         singles, *singles ? "" : ": more or larger vehicles are needed");
}
