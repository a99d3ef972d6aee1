/* Great-circle distances, and the input errors that they reveal. x is the longitude and y the
 * latitude, in degrees. */
#pragma once

#include "io/instance/raw_instance.h"
#include "io/text/text.h"

typedef struct {
  double x, y, latitude_cosine;
} GeographicPoint;

GeographicPoint geography_make_point(double x, double y);

/* In kilometres. */
double geography_compute_distance(GeographicPoint from, GeographicPoint to);

/* Refuses the position of a failed geocoding, and one with lat and lon exchanged. */
bool geography_check_positions(const Source *source, const RawStop *stops, int stop_count);

/* The median, over a sample of arcs, of the matrix's value per great-circle kilometre. NAN if no
 * arc is long enough to tell. */
double geography_estimate_value_per_km(const Instance *instance, const double *matrix);
