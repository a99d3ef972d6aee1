#include "pricing/resources.h"

#include "base/simd.h"
#include "model/path_schedule.h"
#include "packing/bounds/loading_metres.h"

/* Above this size, shortest paths take too long and travel times are bounded by 0. */
enum { MAX_SHORTEST_PATH_VERTICES = 600 };
/* A free stop consumes less than 1 / (FREE_STOP_DIVISOR * stop_count) of each limit. */
enum { FREE_STOP_DIVISOR = 16 };

/* The least LoadingResource.gain for which labels have that resource. */
constexpr double MIN_LOADING_GAIN = 0.01;

static bool has_time_limits(const Instance *instance, const VehicleType *vehicle) {
  for (int i = 1; i < instance->stop_count; i++)
    if (instance->stops[i].due < INFINITY) return true;
  return vehicle->departure.due < INFINITY || vehicle->end.due < INFINITY ||
         vehicle->rules & (RULE_MAX_DURATION | RULE_WINDOWS);
}

/* Returns the last time at which a window opens for a route of `type`. */
static double get_last_opening(const Instance *instance, int type) {
  const VehicleType *vehicle = &instance->fleet[type];
  double opening = fmax(vehicle->departure.ready, vehicle->end.ready);
  for (const Stop *stop = instance->stops + 1; stop < instance->stops + instance->stop_count;
       stop++)
    if (stop_admits_type(stop, type))
      opening = fmax(opening, stop_get_window(stop, stop_get_window_count(stop) - 1).ready);
  return opening;
}

/* Returns the first time at which a window closes for a route of `type`. */
static double get_first_closing(const Instance *instance, int type) {
  const VehicleType *vehicle = &instance->fleet[type];
  double closing = fmin(vehicle->departure.due, vehicle->end.due);
  for (int customer = 1; customer < instance->stop_count; customer++)
    closing = fmin(closing, stop_get_window(&instance->stops[customer], 0).due);
  return closing;
}

/* Returns an upper bound on the end of an elementary route that departs no later than it must to
 * avoid waiting: the last opening plus the longest arc out of each vertex. */
static double compute_horizon(const Instance *instance, const Resources *resources) {
  const VehicleType *vehicle = &instance->fleet[resources->type];
  double start = get_last_opening(instance, resources->type), travel = 0;
  if (resources->has_break)
    start = fmax(start, vehicle->driver_break.ready) + vehicle->driver_break.duration;
  for (int i = 0; i < instance->stop_count; i++) {
    double longest = 0;
    for (int j = 0; j < instance->stop_count; j++) {
      double leg = vehicle_get_leg_time(instance, vehicle, i, j);
      if (j != i && leg < INFINITY) longest = MAX(longest, leg);
    }
    travel += longest;
  }
  double due = vehicle->end.due;
  /* A route that cannot wait loses nothing by the earliest departure. */
  if (!resources->tracks_duration)
    due = fmin(due, vehicle->departure.ready + vehicle->max_duration);
  return add_feasibility_tolerance(fmin(due, add_feasibility_tolerance(start + travel)));
}

static void select_label_state(Resources *resources, const Instance *instance) {
  const VehicleType *vehicle = &instance->fleet[resources->type];
  resources->has_break = vehicle->rules & RULE_BREAK &&
                         vehicle->departure.ready < vehicle->driver_break.ready &&
                         vehicle->end.due > vehicle->driver_break.due;
  bool may_wait = resources->has_break ||
                  get_last_opening(instance, resources->type) > vehicle->departure.ready;
  bool may_be_too_long = vehicle->max_duration < vehicle->end.due - vehicle->departure.ready;
  resources->tracks_duration = may_wait && (may_be_too_long || vehicle->duration_cost > 0);
  resources->max_duration =
      may_wait && may_be_too_long
          ? add_duration_tolerance(vehicle->max_duration, vehicle->departure.ready)
          : INFINITY;
  resources->last_opening = get_last_opening(instance, resources->type);
  resources->first_closing = get_first_closing(instance, resources->type);
  if (resources->has_break) {
    resources->last_opening = fmax(resources->last_opening, vehicle->driver_break.ready);
    resources->first_closing = fmin(resources->first_closing, vehicle->driver_break.due);
  }
  resources->waiting_cost = may_wait ? vehicle->duration_cost : 0;
  resources->max_distance = add_feasibility_tolerance(vehicle->max_distance);
  resources->has_label_state = resources->tracks_duration || resources->max_distance < INFINITY;
}

double resources_get_arc_consumption(const Instance *instance, const Resources *resources, int from,
                                     int to) {
  if (resources->main_resource_kind < 0)
    return vehicle_get_leg_time(instance, &instance->fleet[resources->type], from, to);
  return resources->demands[to][resources->main_resource_kind];
}

static bool has_negligible_main_consumption(const Instance *instance, const Resources *resources,
                                            int customer, double fraction) {
  if (resources->main_resource_kind == RESOURCE_FREE_STOPS) return true;
  double min_consumption = INFINITY;
  for (int from = 1; from < instance->stop_count; from++)
    if (from != customer)
      min_consumption =
          fmin(min_consumption, resources_get_arc_consumption(instance, resources, from, customer));
  return min_consumption <= fraction * (resources->main_max - resources->main_min);
}

/* Weight counts only as the main resource, since labelling may relax it. */
static void mark_free_stops(Resources *resources, const Instance *instance) {
  double fraction = 1.0 / (FREE_STOP_DIVISOR * instance->stop_count);
  for (int i = 1; i < instance->stop_count; i++) {
    if (!has_negligible_main_consumption(instance, resources, i, fraction)) continue;
    if (resources->demands[i][RESOURCE_AREA] > fraction * resources->limits[RESOURCE_AREA])
      resources->area_ends_cycles = true;
    else
      resources->limits[RESOURCE_FREE_STOPS] += resources->demands[i][RESOURCE_FREE_STOPS] = 1;
  }
}

static int find_tightest_resource(const Resources *resources, const double *totals) {
  int tightest = RESOURCE_FREE_STOPS;
  double max_ratio = 1;
  for (int resource = RESOURCE_WEIGHT; resource <= RESOURCE_AREA; resource++)
    if (totals[resource] > max_ratio * resources->limits[resource]) {
      max_ratio = totals[resource] / resources->limits[resource];
      tightest = resource;
    }
  return tightest;
}

/* Leaves the demands 0 if no loading resource is worth a dimension in dominance. */
static void init_loading_metres(Resources *resources, const Instance *instance) {
  LoadingResources list = loading_resources_compute(instance, resources->type);
  for (int k = 0; k < list.count; k++) {
    const LoadingResource *resource = &list.resources[k];
    if (resource->gain < MIN_LOADING_GAIN) continue;
    resources->limits[RESOURCE_LOADING_METRES] = resource->limit;
    for (int i = 1; i < instance->stop_count; i++)
      resources->demands[i][RESOURCE_LOADING_METRES] = resource->consumptions[i];
    break;
  }
  loading_resources_clear(&list);
}

void resources_init(Resources *resources, const Instance *instance, int type) {
  const VehicleType *vehicle = &instance->fleet[type];
  *resources = (Resources){.type = type, .main_resource_kind = -1};
  resources->limits[RESOURCE_WEIGHT] = add_feasibility_tolerance(vehicle->capacity);
  resources->limits[RESOURCE_AREA] = (double)vehicle_area(vehicle);
  resources->demands = g_malloc0_n(instance->stop_count, sizeof *resources->demands);
  double totals[RESOURCE_COUNT] = {};
  for (int i = 1; i < instance->stop_count; i++) {
    totals[RESOURCE_WEIGHT] += resources->demands[i][RESOURCE_WEIGHT] = instance->stops[i].weight;
    totals[RESOURCE_AREA] += resources->demands[i][RESOURCE_AREA] = (double)instance->stops[i].area;
  }
  for (int resource = RESOURCE_WEIGHT; resource <= RESOURCE_AREA; resource++)
    for (int i = 1; totals[resource] <= resources->limits[resource] && i < instance->stop_count;
         i++)
      resources->demands[i][resource] = 0; /* The limit is redundant. */
  init_loading_metres(resources, instance);
  select_label_state(resources, instance);
  if (resources->has_break || resources->tracks_duration || has_time_limits(instance, vehicle)) {
    resources->main_min = vehicle->departure.ready;
    resources->main_max = compute_horizon(instance, resources);
  } else {
    resources->main_resource_kind = find_tightest_resource(resources, totals);
    resources->main_max = resources->limits[resources->main_resource_kind];
  }
  mark_free_stops(resources, instance);
  if (resources->main_resource_kind >= 0)
    resources->main_max =
        add_feasibility_tolerance(resources->limits[resources->main_resource_kind]);
}

void resources_clear(Resources *resources) { g_clear_pointer(&resources->demands, g_free); }

/* Floyd-Warshall, with customers as the only intermediate vertices. */
VECTORISED static void compute_shortest_paths(double *times, int vertex_count) {
  for (int via = 1; via < vertex_count; via++)
    for (int from = 0; from < vertex_count; from++) {
      double first_leg = times[from * vertex_count + via], *row = &times[from * vertex_count];
      for (int to = 0; from != via && to < vertex_count; to++)
        row[to] = MIN(row[to], first_leg + times[via * vertex_count + to]);
    }
}

double *resources_compute_latest_departures(const Instance *instance, const Resources *resources) {
  int vertex_count = instance->stop_count;
  bool is_timed = resources->main_resource_kind < 0;
  double *times = g_new0(double, (size_t)vertex_count *vertex_count);
  if (is_timed && vertex_count <= MAX_SHORTEST_PATH_VERTICES) {
    for (int from = 0; from < vertex_count; from++)
      for (int to = 0; to < vertex_count; to++)
        times[from * vertex_count + to] = instance_leg_time(instance, from, to);
    compute_shortest_paths(times, vertex_count);
  }
  for (int from = 0; from < vertex_count; from++)
    for (int to = 0; to < vertex_count; to++) {
      double due =
          is_timed ? add_feasibility_tolerance(add_feasibility_tolerance(instance->stops[to].due))
                   : INFINITY;
      double *time = &times[(size_t)from * vertex_count + to];
      *time = *time < INFINITY ? due - *time : -INFINITY;
    }
  return times;
}
