#include "pricing/label_state.h"

ArcEffect label_state_get_arc_effect(const Instance *instance, const Resources *resources,
                                     const Arc *arc, bool is_forward) {
  const VehicleType *vehicle = &instance->fleet[resources->type];
  ArcTiming timing = arc_variant_get_timing(instance, resources, arc->from, arc->to, arc->variant);
  double earliest = fmax(timing.tail.ready + timing.time, timing.head.ready);
  double latest = fmin(timing.tail.due, timing.head.due - timing.time);
  double horizon = is_forward ? resources->main_max : -resources->main_min;
  return (ArcEffect){.distance = resources->max_distance < INFINITY
                                     ? vehicle_get_distance(instance, vehicle, arc->from, arc->to)
                                     : 0,
                     .time = timing.time,
                     .earliest = is_forward ? earliest : -latest,
                     .latest = is_forward ? latest : -earliest,
                     .safe_departure = horizon - vehicle->max_duration,
                     .last_opening =
                         is_forward ? resources->last_opening : -resources->first_closing};
}
