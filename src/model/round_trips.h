/* Shortest round trips, which bound routes without assuming the triangle inequality. */
#pragma once

#include "base/cancellation.h"
#include "model/instance.h"

typedef enum { MEASURE_DISTANCE, MEASURE_LEG_TIME } ArcMeasure;

/* Sets lengths[1 .. stop_count) to that of the shortest path from the source of `type` through the
 * customer to its sink, or after a cancellation to a lower bound on it. Takes quadratic time. */
void round_trips_compute_lengths(const Instance *instance, const VehicleType *type,
                                 ArcMeasure measure, const CancellationToken *cancellation,
                                 double *lengths);
