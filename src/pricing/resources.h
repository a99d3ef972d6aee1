/* The resources that limit the routes of one vehicle type. They are the same at every node. */
#pragma once

#include "model/instance.h"

/* Capacity resources: sums over a route's customers, each with a limit. */
typedef enum {
  RESOURCE_WEIGHT,
  RESOURCE_AREA,
  /* The strongest of the vehicle type's loading resources (packing/bounds/loading_metres.h), if it
     binds. No loading-feasible route exceeds it. It does not imply the area limit. */
  RESOURCE_LOADING_METRES,
  /* Counts visits to customers with negligible consumption of the other resources, so that every
     cycle of an ng-route consumes some resource. */
  RESOURCE_FREE_STOPS,
  RESOURCE_COUNT
} ResourceKind;

/* The main resource orders the labels: it is time if the vehicle type has time limits, and
 * otherwise the tightest capacity resource. */
typedef struct {
  int type;
  int main_resource_kind;            /* the ResourceKind of the main resource, or -1 for time */
  double main_min, main_max;         /* range of the main resource */
  double limits[RESOURCE_COUNT];     /* including the feasibility tolerance */
  double (*demands)[RESOURCE_COUNT]; /* by vertex; owned */

  bool area_ends_cycles; /* some customer consumes neither the main resource nor a free stop */
  bool has_break;        /* some route may need one: see break_layers.h */

  /* The operating rules that arcs and their windows cannot express: see label_state.h. */
  bool has_label_state;
  bool tracks_duration; /* a route may wait, and its duration has a limit or a cost */
  double max_duration,
      max_distance; /* including the tolerance; INFINITY unless labels check them */
  double last_opening, first_closing; /* over all windows, that of the break included */
  double waiting_cost;                /* duration_cost if tracks_duration, and otherwise 0 */
} Resources;

void resources_init(Resources *resources, const Instance *instance, int type);
void resources_clear(Resources *resources);

/* Returns the increase of the main resource along an arc, without waiting. */
double resources_get_arc_consumption(const Instance *instance, const Resources *resources, int from,
                                     int to);

/* Returns the cost of driving from the vertex `from` to `to` in `time`, without waiting. */
static inline double resources_get_arc_cost(const Instance *instance, const Resources *resources,
                                            int from, int to, double time) {
  const VehicleType *vehicle = &instance->fleet[resources->type];
  return vehicle->distance_cost * vehicle_get_distance(instance, vehicle, from, to) +
         vehicle->duration_cost * time;
}

/* Returns [from][to]: an upper bound on the main resource at `from` with which any path reaches
 * `to` in time. The triangle inequality is not assumed. The caller frees it. */
double *resources_compute_latest_departures(const Instance *instance, const Resources *resources);
