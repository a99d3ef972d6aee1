/* The arc costs and neighbour lists of the heuristic. */
#pragma once

#include "model/plan.h"

typedef struct {
  int stop_count;
  int location_count; /* the order of the matrices */
  /* Rows of costs from a stop and into it. A missing arc costs `big_m`, so that the search can move
   * from solutions that use some to solutions that use none. */
  const double *from, *into;
  double *copies[2];       /* those of the two that are not the instance's own */
  double big_m;            /* the cost of a violation: more than any plan costs */
  bool has_time_windows;   /* whether a route can be late */
  bool has_cost_durations; /* whether `from` and `into` are the durations too */
  bool needs_leg_times;    /* for that, or for operating rules */
  uint32_t simple_types;   /* a bit for each vehicle type: see has_simple_schedule */
  /* Whether two vehicle types differ in their limits on time or distance. */
  bool has_varied_limits;
  int *tour; /* all customers, in an order in which consecutive ones are mostly close */
  /* [type][customer], or null without operating rules: the cost of the customer's own route without
   * the fixed cost, plus big_m if its schedule or distance is infeasible; INFINITY if the type is
   * not admitted. */
  double *singleton_costs;
  double *min_singleton_costs; /* by customer: the least of those */
  /* By type: a bit for each other type with the same source and sink. */
  uint32_t same_depot_types[MAX_VEHICLE_TYPES];
  int neighbour_count;
  int *neighbours; /* by customer: itself, then the nearest others */
} CostMatrix;

double cost_matrix_get_big_m(const Instance *instance);
/* Computes SharedMatrices.costs_from and costs_into, which the caller owns. */
void cost_matrix_derive_copies(const Instance *instance, GBytes **from, GBytes **into);

/* Borrows the instance's matrix, and those two if it has them. */
void cost_matrix_init(CostMatrix *costs, const Instance *instance);
void cost_matrix_clear(CostMatrix *costs);

/* A route under the operating rules. */
typedef struct {
  double distance;          /* with big_m for each missing arc */
  double travel_time;       /* the sum of its leg times */
  double duration;          /* the least; travel_time if it has no schedule or no rule needs it */
  double cost;              /* without the fixed cost */
  uint32_t forbidden_types; /* by some customer */
  bool is_feasible;         /* for its arcs, schedule, distance and access rules */
} RouteEvaluation;

RouteEvaluation cost_matrix_evaluate_route(const CostMatrix *costs, const Instance *instance,
                                           RouteView route);

/* Whether routes of `type` have one window for each stop, no break and no missing arc to fear. */
static inline bool has_simple_schedule(const CostMatrix *costs, int type) {
  return costs->simple_types >> type & 1;
}

static inline double get_singleton_cost(const CostMatrix *costs, int type, int customer) {
  return costs->singleton_costs[(size_t)type * costs->stop_count + customer];
}

static inline const double *get_costs_from(const CostMatrix *costs, int stop) {
  return costs->from + (size_t)stop * costs->location_count;
}

static inline const double *get_costs_into(const CostMatrix *costs, int stop) {
  return costs->into + (size_t)stop * costs->location_count;
}

static inline const int *get_neighbours(const CostMatrix *costs, int customer) {
  return costs->neighbours + (size_t)customer * costs->neighbour_count;
}

/* As instance_leg_time, but a missing arc takes no time: it already costs big_m. */
static inline double get_leg_time(const Instance *instance, int from, int to) {
  double duration = instance->durations[(size_t)from * instance->location_count + to];
  return instance->stops[from].service + (duration < INFINITY ? duration : 0);
}

/* As get_leg_time, but reads a row of `customer` if it can: a column misses the cache. */
static inline double get_leg_time_into(const CostMatrix *costs, const Instance *instance, int from,
                                       int customer) {
  return costs->has_cost_durations
             ? instance->stops[from].service + get_costs_into(costs, customer)[from]
             : get_leg_time(instance, from, customer);
}
