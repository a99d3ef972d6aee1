#include "io/instance/geography.h"

#include "base/array.h"
#include "io/text/number.h"

constexpr double EARTH_RADIUS_KM = 6371;
constexpr double RADIANS_PER_DEGREE = G_PI / 180;
/* The land nearest to (0, 0) is 570 km away. */
constexpr double FAR_DISTANCE_KM = 500;
/* On shorter arcs, rounding and parking times dominate. */
constexpr double MIN_SAMPLE_DISTANCE_KM = 0.5;
enum { MAX_SAMPLE_STOPS = 64 };

GeographicPoint geography_make_point(double x, double y) {
  return (GeographicPoint){x, y, cos(y * RADIANS_PER_DEGREE)};
}

double geography_compute_distance(GeographicPoint from, GeographicPoint to) {
  double north = sin((to.y - from.y) * RADIANS_PER_DEGREE / 2);
  double east = sin((to.x - from.x) * RADIANS_PER_DEGREE / 2);
  double haversine = north * north + from.latitude_cosine * to.latitude_cosine * east * east;
  return 2 * EARTH_RADIUS_KM * asin(sqrt(MIN(haversine, 1)));
}

static double compute_distance(double x1, double y1, double x2, double y2) {
  return geography_compute_distance(geography_make_point(x1, y1), geography_make_point(x2, y2));
}

static bool is_at_origin(const RawStop *stop) { return stop->x == 0 && stop->y == 0; }

static bool check_origin(const Source *source, const RawStop *stops, int stop_count) {
  const RawStop *origin_stop = nullptr;
  double min_distance = NAN;
  for (int i = 0; i < stop_count; i++)
    if (!is_at_origin(&stops[i]))
      min_distance = fmin(min_distance, compute_distance(0, 0, stops[i].x, stops[i].y));
    else if (!origin_stop)
      origin_stop = &stops[i];
  return !origin_stop || !(min_distance > FAR_DISTANCE_KM) ||
         source_fail(source, origin_stop->line,
                     "%s has lat 0 and lon 0, %.0f km from every other stop; did geocoding fail?",
                     origin_stop->id ? origin_stop->id : "the depot", min_distance);
}

bool geography_check_positions(const Source *source, const RawStop *stops, int stop_count) {
  if (!check_origin(source, stops, stop_count)) return false;
  for (const RawStop *stop = stops + 1; stop < stops + stop_count; stop++) {
    double distance = compute_distance(stops->x, stops->y, stop->x, stop->y);
    double exchanged_distance = compute_distance(stops->x, stops->y, stop->y, stop->x);
    if (distance > 4 * FAR_DISTANCE_KM && exchanged_distance < FAR_DISTANCE_KM / 2)
      return source_fail(source, stop->line,
                         "customer %s is %.0f km from the depot, but %.0f km with lat and lon "
                         "exchanged; check their order in both stops",
                         stop->id, distance, exchanged_distance);
  }
  return true;
}

double geography_estimate_value_per_km(const Instance *instance, const double *matrix) {
  size_t n = instance->stop_count, stride = 1 + n / MAX_SAMPLE_STOPS;
  double *ratios = nullptr;
  for (size_t i = 0; i < n; i += stride)
    for (size_t j = 0; j < n; j += stride) {
      const Stop *from = &instance->stops[i], *to = &instance->stops[j];
      if (isnan(from->x) || isnan(to->x) || matrix[i * n + j] == INFINITY) continue;
      double distance = compute_distance(from->x, from->y, to->x, to->y);
      if (distance >= MIN_SAMPLE_DISTANCE_KM) arrput(ratios, matrix[i * n + j] / distance);
    }
  arrsort(ratios, number_compare);
  double median = ratios ? ratios[arrcount(ratios) / 2] : NAN;
  arrfree(ratios);
  return median;
}
