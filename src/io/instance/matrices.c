/* Distances and travel times: from matrices, or else from coordinates. */
#include "io/instance/matrices.h"

#include "base/array.h"
#include "io/instance/builder.h"
#include "io/instance/geography.h"
#include "io/instance/read_matrix.h"
#include "io/text/number.h"

/* Medians outside these ranges reveal a wrong unit. Both refer to great-circle distances. */
constexpr double MIN_DETOUR_FACTOR = 0.9;
constexpr double MAX_DETOUR_FACTOR = 10;
constexpr double MIN_SPEED_KM_PER_HOUR = 2;
constexpr double MAX_SPEED_KM_PER_HOUR = 150;
/* The mean relative change of the shortest arcs from which rounding gets a warning. */
constexpr double MATERIAL_ROUNDING_ERROR = 0.005;
enum { ROWS_PER_POLL = 2 * MATRIX_BAND_ROWS };

/* Rounds to multiples of 1 / scale. */
typedef struct {
  Rounding direction; /* ROUND_NONE, or one of the rules for integers */
  double scale;
} RoundingRule;

static RoundingRule make_rounding_rule(Rounding rounding, double scale) {
  if (rounding == ROUND_NEAREST_TENTH) return (RoundingRule){ROUND_NEAREST_1, 10};
  if (rounding == ROUND_NEAREST_THOUSANDTH) return (RoundingRule){ROUND_NEAREST_1, 1000};
  if (rounding == ROUND_DOWN_TENTH) return (RoundingRule){ROUND_DOWN_1, 10};
  return (RoundingRule){rounding ? rounding : ROUND_NONE, scale ? scale : 1};
}

/* The 1e-9 keeps a distance that is exactly on a step from moving to the next. */
static double round_distance(RoundingRule rule, double distance) {
  double steps = distance * rule.scale;
  if (rule.direction == ROUND_NEAREST_1) return floor(steps + 0.5) / rule.scale;
  if (rule.direction == ROUND_DOWN_1) return floor(steps + 1e-9) / rule.scale;
  if (rule.direction == ROUND_UP_1) return fabs(ceil(steps - 1e-9)) / rule.scale;
  return distance;
}

static double compute_euclidean_distance(const Stop *a, const Stop *b) {
  return hypot(a->x - b->x, a->y - b->y);
}

static bool poll_at_row(const Source *source, size_t row) {
  return (row + 1) % ROWS_PER_POLL || source_poll(source);
}

static bool compute_distances(const Source *source, bool is_geographic, RoundingRule rule,
                              Instance *instance) {
  instance->distance_source = rule.direction != ROUND_NONE ? DISTANCES_EXACT
                              : is_geographic              ? DISTANCES_GREAT_CIRCLE
                                                           : DISTANCES_EUCLIDEAN;
  size_t n = instance->location_count, count = instance->stop_count + instance->depot_count - 1;
  const Stop *stops = instance->stops;
  g_autofree GeographicPoint *points = g_new(GeographicPoint, is_geographic ? count : 0);
  for (size_t i = 0; is_geographic && i < count; i++)
    points[i] = geography_make_point(stops[i].x, stops[i].y);
  for (size_t first = 0; first < count; first += MATRIX_BAND_ROWS) {
    size_t end = MIN(first + MATRIX_BAND_ROWS, count);
    if (!poll_at_row(source, end - 1)) return false;
    for (size_t j = 0; j < end; j++)
      for (size_t i = MAX(first, j + 1); i < end; i++)
        instance->distances[i * n + j] = instance->distances[j * n + i] =
            round_distance(rule, is_geographic ? geography_compute_distance(points[i], points[j])
                                               : compute_euclidean_distance(&stops[i], &stops[j]));
  }
  return true;
}

static void derive_durations(Instance *instance, double speed) {
  instance->speed = speed;
  size_t arc_count = (size_t)instance->location_count * instance->location_count;
  for (size_t arc = 0; arc < arc_count; arc++)
    instance->durations[arc] = instance->distances[arc] * 60 / speed;
}

/* Integer coordinates are the convention that EUC_2D was defined for. Fractional ones often come
 * from a program that does not round. Each stop's shortest arc stands for those that a plan uses.
 */
static void warn_of_rounding(const InstanceBuildState *builder, const Instance *instance,
                             const char *rule_name) {
  bool has_fractions = false;
  int n = instance->stop_count;
  for (const Stop *stop = instance->stops; stop < instance->stops + n; stop++)
    has_fractions |= !number_is_whole(stop->x) || !number_is_whole(stop->y);
  double total = 0, total_error = 0;
  for (int i = 0; has_fractions && n > 1 && i < n; i++) {
    int nearest = i == 0;
    for (int j = 0; j < n; j++)
      if (j != i && instance_distance(instance, i, j) < instance_distance(instance, i, nearest))
        nearest = j;
    double exact = compute_euclidean_distance(&instance->stops[i], &instance->stops[nearest]);
    total += exact;
    total_error += fabs(instance_distance(instance, i, nearest) - exact);
  }
  if (total_error > MATERIAL_ROUNDING_ERROR * total)
    source_warn(&builder->source, 0,
                "the coordinates are fractional, and the file's rounding rule, %s, changes the "
                "distances between neighbours by %.1f%%; --round none keeps them exact",
                rule_name, 100 * total_error / total);
}

static bool fill_distances_from_positions(const InstanceBuildState *builder, Instance *instance) {
  const RawInstance *raw = builder->raw;
  Rounding option = builder->options->round;
  RoundingRule rule =
      option ? make_rounding_rule(option, 1) : make_rounding_rule(raw->round, raw->scale);
  if (!compute_distances(&builder->source, raw->geographic, rule, instance)) return false;
  ParseDiagnostics *diagnostics = builder->source.diagnostics;
  if (!diagnostics) return true;
  const char *name = rounding_get_name(rule.direction), *dash = strchr(name, '-');
  g_snprintf(diagnostics->rounding, sizeof diagnostics->rounding, "%.*s%s",
             (int)strcspn(name, "-") + (dash != nullptr), name,
             dash ? number_format(1 / rule.scale).text : "");
  diagnostics->has_computed_distances = true;
  if (!option && dash) warn_of_rounding(builder, instance, diagnostics->rounding);
  return true;
}

/* Validates the matrix and cuts it down to the instance's stops in place, so that a large one is
 * never held twice. Returns its values, or null. */
static double *take_matrix(const InstanceBuildState *builder, const char *name, RawMatrix *matrix,
                           const MatrixRequest *request, const Instance *instance) {
  size_t n = instance->stop_count;
  for (size_t i = 0; i < n; i++) {
    if (!poll_at_row(&builder->source, i)) return nullptr;
    for (size_t j = 0; j < n; j++) {
      double value = i == j ? 0 : matrix->values[i * matrix->order + j];
      if (!(value >= 0) || (value > MAX_VALUE && value < INFINITY))
        return source_fail(&builder->source, 0,
                           "%s[%zu][%zu], from %s to %s, is %s, but must not be negative or above "
                           "1e15",
                           name, i, j, instance->stops[i].id, instance->stops[j].id,
                           number_format(value).text),
               nullptr;
      matrix->values[i * n + j] = unit_convert(value, request->unit, request->target_unit) + 0.0;
    }
  }
  return g_realloc_n(g_steal_pointer(&matrix->values), n * n, sizeof(double));
}

/* From the file at `path`, or else from `matrix`. */
static double *load_matrix(const InstanceBuildState *builder, const char *name, const char *path,
                           RawMatrix *matrix, MatrixRequest *request, const Instance *instance) {
  if (!path) return take_matrix(builder, name, matrix, request, instance);
  g_clear_pointer(&matrix->values, g_free);
  const RawInstance *raw = builder->raw;
  g_autofree const char **ids = g_new(const char *, arrcount(raw->stops));
  for (int i = 0; i < arrcount(raw->stops); i++)
    ids[i] = i < instance->stop_count ? instance->stops[i].id : raw->stops[i].id;
  request->ids = ids;
  request->id_count = arrcount(raw->stops);
  request->stop_count = instance->stop_count;
  request->depot_file_index = raw->depot_file_index;
  Source source = builder->source;
  source.name = path;
  g_autofree char *text = text_read_file(&source);
  double *values = text ? matrix_parse(&source, text, request) : nullptr;
  request->ids = nullptr;
  return values;
}

static bool fill_distances_from_matrix(const InstanceBuildState *builder, Instance *instance) {
  const ProblemOptions *options = builder->options;
  ParseDiagnostics *diagnostics = builder->source.diagnostics;
  if (diagnostics)
    g_strlcpy(diagnostics->rounding, "matrix as given", sizeof diagnostics->rounding);
  if (options->round > ROUND_NONE)
    source_warn(&builder->source, 0,
                "--round is not used: a matrix of distances is taken as given");
  MatrixRequest request = {.unit = options->distance_unit, .target_unit = UNIT_KILOMETRE};
  g_free(instance->distances);
  instance->distances = instance->durations = load_matrix(
      builder, "distances", options->distances_path, &builder->raw->distances, &request, instance);
  if (!instance->distances) return false;
  /* A matrix within the instance's file is in the unit of that file's costs and speed. */
  if (request.unit || !options->distances_path || !builder->raw->geographic) return true;
  double detour = geography_estimate_value_per_km(instance, instance->distances);
  return !(detour < MIN_DETOUR_FACTOR || detour > MAX_DETOUR_FACTOR) ||
         source_fail(
             &builder->source, 0,
             "read as km, the distances in %s are %.4g times those between lat and lon (the "
             "median); state their unit with --distance-unit m|km|mi",
             options->distances_path, detour);
}

/* -INFINITY if neither a stop nor a vehicle type has a rule on time. */
static double get_latest_due_time(const Instance *instance) {
  double latest = -INFINITY;
  for (int i = 0; i < instance->stop_count; i++)
    if (instance->stops[i].due < INFINITY) latest = fmax(latest, instance->stops[i].due);
  for (int i = 0; i < instance->stop_count; i++)
    if (instance->stops[i].window_count) latest = fmax(latest, instance->stops[i].windows->due);
  for (const VehicleType *type = instance->fleet; type < instance->fleet + instance->type_count;
       type++) {
    if (type->shift.due < INFINITY) latest = fmax(latest, type->shift.due);
    if (type->max_duration < INFINITY) latest = fmax(latest, type->max_duration);
    if (type->driver_break.duration > 0) latest = fmax(latest, type->driver_break.due);
    if (type->duration_cost > 0) latest = fmax(latest, MINUTES_PER_DAY);
  }
  return latest;
}

static bool is_plausible_speed(double speed) {
  return !(speed < MIN_SPEED_KM_PER_HOUR || speed > MAX_SPEED_KM_PER_HOUR);
}

/* For a matrix of durations that states no unit. */
static bool check_implied_speed(const InstanceBuildState *builder, const Instance *instance) {
  const RawInstance *raw = builder->raw;
  double latest_due = get_latest_due_time(instance);
  bool has_times_in_minutes = raw->clock_times || raw->time_unit;
  if (!raw->geographic || latest_due == -INFINITY ||
      !(has_times_in_minutes || builder->options->durations_path))
    return true;
  double speed = 60 / geography_estimate_value_per_km(instance, instance->durations);
  /* Plain numbers may all be seconds or all be hours, if the due times are of that magnitude. */
  bool is_in_seconds = latest_due > 7 * MINUTES_PER_DAY && is_plausible_speed(speed * 60);
  bool is_in_hours = latest_due <= 48 && is_plausible_speed(speed / 60);
  return is_plausible_speed(speed) || (!has_times_in_minutes && (is_in_seconds || is_in_hours)) ||
         source_fail(&builder->source, 0,
                     "read as %s, the durations imply a median speed of %.4g km/h between lat and "
                     "lon; state their unit with --duration-unit s|min|h",
                     raw->time_unit ? raw->time_unit->symbol : "min", speed);
}

static bool fill_durations_from_matrix(const InstanceBuildState *builder, Instance *instance) {
  MatrixRequest request = {.unit = builder->options->duration_unit,
                           .default_unit = builder->raw->time_unit,
                           .target_unit = UNIT_MINUTE};
  double *durations = load_matrix(builder, "durations", builder->options->durations_path,
                                  &builder->raw->durations, &request, instance);
  if (!durations) return false;
  instance->durations = durations;
  size_t arc_count = (size_t)instance->stop_count * instance->stop_count;
  /* A road that either matrix lacks is missing from both. */
  for (size_t arc = 0; arc < arc_count; arc++)
    if (instance->distances[arc] == INFINITY || durations[arc] == INFINITY)
      instance->distances[arc] = durations[arc] = INFINITY;
  return request.unit || check_implied_speed(builder, instance);
}

bool builder_fill_matrices(const InstanceBuildState *builder, Instance *instance) {
  const ProblemOptions *options = builder->options;
  const RawInstance *raw = builder->raw;
  const Source *source = &builder->source;
  bool has_distances = options->distances_path || raw->distances.values;
  bool has_durations = options->durations_path || raw->durations.values;
  if (options->distance_unit && !has_distances)
    return source_fail(source, 0, "--distance-unit needs a matrix of distances");
  if (options->duration_unit && !has_durations)
    return source_fail(source, 0, "--duration-unit needs a matrix of durations");
  double speed = options->speed ? options->speed : raw->speed;
  /* Only a file with its own matrix and plain numbers for times can mean time = distance. */
  bool is_self_contained = !options->distances_path && has_distances && !raw->clock_times;
  if (raw->geographic && !has_durations && !speed && !is_self_contained &&
      get_latest_due_time(instance) > -INFINITY)
    return source_fail(source, 0,
                       "with lat and lon, time windows and other rules on time need travel times; "
                       "give --speed in km/h, or "
                       "a matrix with --durations");
  if (!(has_distances ? fill_distances_from_matrix(builder, instance)
                      : fill_distances_from_positions(builder, instance)))
    return false;
  if (has_durations && speed) source_warn(source, 0, "the speed is not used: durations are given");
  if (has_durations) return fill_durations_from_matrix(builder, instance);
  if (!speed) return true;
  double *durations = g_try_new(double, (size_t)instance->stop_count * instance->stop_count);
  if (!durations) return source_fail_out_of_memory(source);
  instance->durations = durations;
  derive_durations(instance, speed);
  return true;
}

Instance *instance_new_with_rounding(const Instance *instance, const ParseDiagnostics *diagnostics,
                                     Rounding rounding) {
  GByteArray *encoded = g_byte_array_new();
  instance_encode(instance, encoded);
  g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(encoded);
  ByteReader reader = codec_open_reader(bytes);
  Instance *copy = instance_decode(&reader);
  compute_distances(&(Source){}, diagnostics->geographic, make_rounding_rule(rounding, 1), copy);
  if (instance->speed) derive_durations(copy, instance->speed);
  instance_derive(copy);
  return copy;
}
