/* The solution under search, with an undo log. It may leave customers unserved and violate time
 * windows, missing arcs and route sizes, at a penalty. It never exceeds a limit on weight, area or
 * vehicles. */
#pragma once

#include "heuristic/cost_matrix.h"
#include "model/schedule.h"

typedef struct {
  double arc_cost; /* to the next stop */
  double leg_time; /* likewise */
  double start;    /* the earliest start of service; INFINITY if this or an earlier stop is late */
  double latest;   /* the latest start that keeps the rest on time; -INFINITY if none does */
} SearchVisit;

/* A vehicle's route. One without customers uses no vehicle. */
typedef struct {
  int type, count, allocated;
  int *stops;          /* count + 2, from the source to the sink */
  SearchVisit *visits; /* likewise */
  double weight;
  int64_t area;
  double cost;                /* with the fixed cost */
  bool is_late;               /* or it violates an operating rule */
  RouteEvaluation evaluation; /* only under operating rules */
  int change_index;           /* its index in WorkingSolution.changes, or -1 */
} SearchRoute;

typedef struct {
  int route_index;
  SearchRoute before;
} RouteChange;

/* `length` customers from position `first` on. After `gap` of them, `preserved` others stay. */
typedef struct {
  int first, length, gap, preserved;
} CustomerString;

enum { NO_ROUTE = -1 };

typedef struct {
  const Instance *instance;
  const CostMatrix *costs;
  SearchRoute *routes; /* one for each stop; those from route_count on are empty */
  int route_count;
  int *route_of;                         /* by customer; or NO_ROUTE */
  int used[MAX_VEHICLE_TYPES];           /* vehicles */
  int vehicle_limits[MAX_VEHICLE_TYPES]; /* at most VehicleType.count */
  int used_total;
  int committed_count; /* the customers on the routes of the last commit */
  int64_t unused_vehicles;
  RouteChange *changes; /* since the last commit */
  int change_count;
} WorkingSolution;

/* Starts with no routes. Borrows both pointers. */
void solution_init(WorkingSolution *solution, const Instance *instance, const CostMatrix *costs);
void solution_clear(WorkingSolution *solution);

static inline RouteView get_route_view(const SearchRoute *route) {
  return (RouteView){route->type, route->count, route->stops + 1};
}

/* `from` and `into` are the cost rows of the customer to insert after the stop at `position`. */
static inline double get_detour(const SearchRoute *route, const double *from, const double *into,
                                int position) {
  return into[route->stops[position]] + from[route->stops[position + 1]] -
         route->visits[position].arc_cost;
}

typedef struct {
  int first, last;
} PositionRange;

/* Returns the positions after which the window of `stop` may be met. Both times are monotone along
 * a route. */
static inline PositionRange find_window_range(const SearchRoute *route, const Stop *stop) {
  double due = schedule_get_deadline(stop), earliest_departure = stop->ready + stop->service;
  PositionRange range = {};
  for (int length = route->count + 1; length > 1; length -= length / 2) {
    int half = length / 2;
    range.first += route->visits[range.first + half].latest < earliest_departure ? half : 0;
    range.last += route->visits[range.last + half].start <= due ? half : 0;
  }
  return range;
}

static inline bool solution_has_unused_vehicle(const WorkingSolution *solution, int type) {
  return solution->used[type] < solution->vehicle_limits[type];
}

static inline bool is_within_capacity(const VehicleType *type, double weight, int64_t area) {
  return weight <= add_feasibility_tolerance(type->capacity) && area <= vehicle_area(type);
}

/* Returns the fraction of the vehicle that a load takes, by the tighter of weight and area. */
static inline double get_load_fraction(const VehicleType *type, double weight, int64_t area) {
  return fmax(weight / add_feasibility_tolerance(type->capacity),
              (double)area / (double)MAX(1, vehicle_area(type)));
}

/* Returns how many insertions a route of `count` customers needs to satisfy use_all_vehicles and
 * no_single_stop_routes. */
static inline int count_size_violations(const Instance *instance, int count) {
  if (count > 0) return count == 1 && instance->no_single_stop_routes;
  return instance->use_all_vehicles ? 1 + instance->no_single_stop_routes : 0;
}

static inline int count_route_violations(const Instance *instance, const SearchRoute *route) {
  return route->is_late + count_size_violations(instance, route->count);
}

/* Sets vehicle_limits, or resets them to the instance's if `limits` is null. */
void solution_limit_vehicles(WorkingSolution *solution, const int *limits);
/* Returns the non-empty routes, without placements or cost. The caller owns the result. */
Plan *solution_copy_routes(const WorkingSolution *solution);

/* Returns the index of a route without customers. Some customer must be unassigned. */
int solution_get_empty_route(WorkingSolution *solution);
/* Replaces the customers and type of route `index`. `view` must not point into that route. */
void solution_assign_route(WorkingSolution *solution, int index, RouteView view);
/* Inserts `customer` after the stop at `position`, and moves the route to a vehicle of `type`. */
void solution_insert_customer(WorkingSolution *solution, int index, int position, int customer,
                              int type);
void solution_set_vehicle_type(WorkingSolution *solution, int index, int type);
/* Removes `string` from route `index`, and writes its customers to `removed`. */
void solution_remove_string(WorkingSolution *solution, int index, CustomerString string,
                            int *removed);

/* The change in route costs, and in violations, since the last commit. */
double solution_get_cost_delta(const WorkingSolution *solution);
int solution_get_violation_delta(const WorkingSolution *solution);
/* Returns the cost of all routes from the cost matrix alone, for assertions. */
double solution_recompute_cost(const WorkingSolution *solution);
/* Returns whether the route of `change` differs from its committed state. */
bool solution_is_route_modified(const WorkingSolution *solution, const RouteChange *change);
void solution_commit_changes(WorkingSolution *solution);
void solution_undo_changes(WorkingSolution *solution);
