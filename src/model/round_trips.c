#include "model/round_trips.h"

#include "base/dijkstra.h"

typedef struct {
  const Instance *instance;
  ArcMeasure measure;
  bool is_outbound;
} PathSearch;

static double extend_path(const void *context, int tail, double length, int head) {
  const PathSearch *search = context;
  const Instance *instance = search->instance;
  size_t arc = search->is_outbound ? (size_t)tail * instance->location_count + head
                                   : instance_locate_inbound_arc(instance, head, tail);
  if (search->measure == MEASURE_DISTANCE) return length + instance->distances[arc];
  return length + instance_get_leg_time_at(instance, search->is_outbound ? tail : head, arc);
}

void round_trips_compute_lengths(const Instance *instance, const VehicleType *type,
                                 ArcMeasure measure, const CancellationToken *cancellation,
                                 double *lengths) {
  int stop_count = instance->stop_count;
  g_autofree double *inbound_lengths = g_new(double, stop_count);
  dijkstra_compute_labels(stop_count, type->source, 0, extend_path,
                          &(PathSearch){instance, measure, true}, cancellation, lengths);
  dijkstra_compute_labels(stop_count, type->sink, 0, extend_path,
                          &(PathSearch){instance, measure, false}, cancellation, inbound_lengths);
  for (int customer = 1; customer < stop_count; customer++)
    lengths[customer] += inbound_lengths[customer];
}
