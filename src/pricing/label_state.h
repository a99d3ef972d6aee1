/* The part of a label that max_distance, max_duration and duration_cost need. Private to
 * src/pricing. Both directions use the same formulas, the backward one with negated times.
 *
 * A path that leaves its root at t <= latest_root reaches its last vertex at t + duration or, if
 * that is later, at its main resource. Joined to an opposite path, it makes a route of duration
 *   max(duration + other.duration, -latest_root - other.latest_root).
 * A label's cost includes the cost of its `duration`. */
#pragma once

#include "pricing/graph.h"

typedef struct {
  double distance;
  double duration;    /* the least, with waiting */
  double latest_root; /* may be INFINITY */
  /* latest_root + duration, the latest start without further waiting, capped by
   * ArcEffect.last_opening: no completion waits after that. */
  double latest_start;
  bool is_within_limit; /* no completion exceeds max_duration */
} LabelState;

/* An arc's effect on a LabelState in one direction. It has the instance's own windows, so that a
 * route's cost does not depend on arc fixing. */
typedef struct {
  double distance, time;
  double earliest, latest; /* at the head, and at the tail */
  double last_opening;     /* of any window in this direction */
  double safe_departure;   /* no route that can leave the root this late exceeds max_duration */
} ArcEffect;

ArcEffect label_state_get_arc_effect(const Instance *instance, const Resources *resources,
                                     const Arc *arc, bool is_forward);

/* Applies an arc at whose head the label has `main_resource`. Returns the cost of the added waiting
 * time, or INFINITY if the extension is infeasible. */
static inline double label_state_extend(const Resources *resources, const ArcEffect *arc,
                                        double main_resource, LabelState *state) {
  state->distance += arc->distance;
  if (state->distance > resources->max_distance) return INFINITY;
  if (!resources->tracks_duration) return 0;
  state->latest_root = MIN(state->latest_root, arc->latest - state->duration);
  double without_waiting = state->duration + arc->time;
  state->duration = MAX(without_waiting, arc->earliest - state->latest_root);
  if (state->duration > resources->max_duration) return INFINITY;
  state->latest_start = MIN(state->latest_root + state->duration, arc->last_opening);
  /* The graph's windows are tighter than the state's, so the main resource alone may overstate how
   * late the path can leave. */
  state->is_within_limit |=
      MIN(main_resource - state->duration, state->latest_root) >= arc->safe_departure;
  return resources->waiting_cost * (state->duration - without_waiting);
}

/* Returns the most by which a completion's waiting can cost more after `first` than after `second`;
 * INFINITY if one may be feasible for `second` only. */
static inline double label_state_get_cost_margin(const Resources *resources,
                                                 const LabelState *first,
                                                 const LabelState *second) {
  if (first->distance > second->distance) return INFINITY;
  if (!resources->tracks_duration) return 0;
  double waiting_time =
      second->latest_start > first->latest_start ? second->latest_start - first->latest_start : 0;
  /* For equal latest departures the sum is equal but for rounding, so that case is tested apart. */
  bool is_no_longer =
      first->duration + waiting_time <= second->duration ||
      (first->duration <= second->duration && first->latest_root >= second->latest_root);
  return first->is_within_limit || is_no_longer ? resources->waiting_cost * waiting_time : INFINITY;
}

/* Returns the cost of the waiting time that joining two opposite paths adds; INFINITY if the route
 * is infeasible. */
static inline double label_state_join(const Resources *resources, const LabelState *first,
                                      const LabelState *second) {
  double sum = first->duration + second->duration,
         duration = MAX(sum, -first->latest_root - second->latest_root);
  if (first->distance + second->distance > resources->max_distance ||
      duration > resources->max_duration)
    return INFINITY;
  return resources->waiting_cost > 0 ? resources->waiting_cost * (duration - sum) : 0;
}
