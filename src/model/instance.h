/* The problem instance. Stop 0 is the first depot, and stops 1 .. stop_count - 1 are the customers.
 * The other depots follow them, and then the open end: the sink of open routes, at no distance from
 * any customer. All of these are locations. The solver's vertex 0 stands for the source or the sink
 * of the vehicle type in question: see vehicle_get_tail. */
#pragma once

#include "base/byte_codec.h"
#include "model/time_format.h"

#include <math.h>

enum {
  MAX_CUSTOMERS = 5000,
  MAX_ITEMS = 50000,
  MAX_VEHICLE_TYPES = 32,
  MAX_SIZE = 10000000, /* of a side, in size steps, so that any sum of areas fits in 63 bits */
  VEHICLES_UNLIMITED = INT32_MAX,
};

/* A pass that pairs a matrix with its transpose takes this many rows at a time. Reading a whole
 * column of a large matrix misses the cache and the TLB at every element. */
enum { MATRIX_BAND_ROWS = 64 };

/* Sides are whole numbers of size steps: see Instance.steps_per_unit. */
typedef struct {
  int32_t width, length;
  bool rotate;
} Item;

/* What the outputs say about an Item, which is one floor position. */
typedef struct {
  char *info;        /* may be null */
  int stacked_count; /* the items that share this floor position */
} ItemLabel;

typedef struct {
  double ready, due;
} TimeWindow;

typedef struct {
  char *id;
  bool numeric_id; /* the input gave a number, so results do too */
  double x, y;     /* NAN if the input has none; the solver reads only the matrices */
  double weight;
  double ready, due; /* service starts in this window; due may be INFINITY */
  double service;    /* at the depot, spent before leaving */
  double penalty;    /* the cost of not serving this customer; INFINITY if it is required */
  int first_item, item_count;
  int64_t area; /* derived */
  /* If window_count > 0, service starts in one of `windows`, which are sorted and disjoint and
   * span ready .. due. */
  TimeWindow *windows;
  int window_count;
  uint32_t forbidden_types; /* a bit for each vehicle type that may not serve this customer */
  char *info;               /* free text for the outputs; may be null */
} Stop;

/* A route that departs before `ready` and ends after `due` starts a break in that window. */
typedef struct {
  double duration; /* 0 if there is no break */
  double ready, due;
} DriverBreak;

/* X(constant, name for messages) */
#define OPERATING_RULES(X)                                                                         \
  X(ACCESS, "a customer's vehicles")                                                               \
  X(SHIFT, "a vehicle type's ready and due")                                                       \
  X(DISTANCE_COST, "distance_cost")                                                                \
  X(DEPOTS, "several depots")                                                                      \
  X(OPEN, "open routes")                                                                           \
  X(MAX_DISTANCE, "max_distance")                                                                  \
  X(MAX_DURATION, "max_duration")                                                                  \
  X(DURATION_COST, "duration_cost")                                                                \
  X(WINDOWS, "several time windows")                                                               \
  X(BREAK, "a break")

typedef enum {
#define X(constant, name) RULE_INDEX_##constant,
  OPERATING_RULES(X)
#undef X
} OperatingRuleIndex;

typedef enum {
#define X(constant, name) RULE_##constant = 1 << RULE_INDEX_##constant,
  OPERATING_RULES(X)
#undef X
  /* Under these, a route's earliest schedule does not decide its feasibility and cost. */
  RULES_SCHEDULING = RULE_MAX_DURATION | RULE_DURATION_COST | RULE_WINDOWS | RULE_BREAK,
} OperatingRule;

typedef struct {
  char *name;            /* may be null if there is only one type */
  int count;             /* or VEHICLES_UNLIMITED */
  int32_t width, length; /* 0 only if the instance has no items */
  double capacity;       /* may be INFINITY */
  double fixed_cost;
  int source, sink;                  /* the locations at which its routes begin and end */
  bool is_open;                      /* instance_derive then sets `sink` to the open end */
  TimeWindow shift;                  /* the earliest departure and the latest end */
  double max_duration, max_distance; /* positive; may be INFINITY */
  double distance_cost, duration_cost;
  DriverBreak driver_break;

  /* Derived. */
  TimeWindow departure, end; /* the windows of the source and of the sink, within the shift */
  unsigned rules;            /* the OperatingRule flags that apply to its routes */
} VehicleType;

/* Every initialiser of a VehicleType that goes into an Instance needs these. */
#define VEHICLE_RULE_DEFAULTS                                                                      \
  .shift = {-INFINITY, INFINITY}, .max_duration = INFINITY, .max_distance = INFINITY,              \
  .distance_cost = 1

/* The units that the input states, each with a space before it, as " kg"; otherwise empty. */
typedef struct {
  char size[8], weight[8], distance[8];
} UnitSuffixes;

/* Distances that are unrounded results of libm differ in their last bits between machines. */
typedef enum { DISTANCES_EXACT, DISTANCES_EUCLIDEAN, DISTANCES_GREAT_CIRCLE } DistanceSource;

/* Owns everything that it points to, all from g_malloc. No quantity is negative, except times of
 * day and coordinates. */
typedef struct {
  char *name;
  int stop_count; /* customers + 1 */
  int depot_count;
  int location_count; /* of `stops`, and of the rows and columns of the matrices */
  Stop *stops;
  int item_count;
  Item *items;            /* grouped by customer, in the order of the stops */
  ItemLabel *item_labels; /* by item; null if no item has a text or is stacked */
  int type_count;
  VehicleType *fleet;
  int *vehicle_types; /* if the input lists single vehicles, the type of each; otherwise null */
  int listed_vehicle_count;
  double *distances, *durations; /* row-major; INFINITY for a missing arc; may be one array */
  /* If not null, it owns the matrices, which are then read-only: see model/shared_matrices.h. */
  struct SharedMatrices *shared_matrices;
  DistanceSource distance_source;
  double speed; /* if the durations were computed from the distances, this speed; otherwise 0 */
  double steps_per_unit; /* a side in the user's unit is steps / steps_per_unit */
  bool lifo, use_all_vehicles, no_single_stop_routes;
  TimeFormat time_format; /* for messages only */
  UnitSuffixes units;     /* for messages only */

  /* Derived. */
  double cost_step;        /* every plan costs a multiple of this; 0 if no such step is known */
  double cost_upper_bound; /* no plan costs more */
  unsigned rules;          /* the OperatingRule flags of all vehicle types */
  bool is_symmetric;       /* both matrices are, between customers */
} Instance;

/* An instance with zeroed matrices (one array), and stops and vehicle types whose limits do not
 * bind. The caller fills it in and calls instance_derive. */
Instance *instance_new(int stop_count, int item_count, int type_count);
/* Turns the last `count` stops, which have no items, into depots. Call it at most once, before
 * instance_derive. */
void instance_convert_to_depots(Instance *instance, int count);
/* Computes the fields marked "derived", and adds the open end if a vehicle type needs it. */
void instance_derive(Instance *instance);
/* Returns the instance restricted to `stops`, stop 0 first, and the other depots, without names.
 * The caller owns it. */
Instance *instance_new_subset(const Instance *whole, const int *stops, int count);
/* Returns a deep copy, for an instance to own. */
Stop stop_copy(const Stop *stop);
void instance_free(Instance *instance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Instance, instance_free)

void instance_encode(const Instance *instance, GByteArray *out);
/* For bytes from instance_encode on another rank. The caller owns the result. */
Instance *instance_decode(ByteReader *in);
/* Hashes everything that decides which plans are valid and what they cost, bit for bit. */
uint64_t instance_hash(const Instance *instance);
/* The hash for files. It is equal on all machines, because it covers the coordinates in place of
 * any distances that libm computed from them. */
uint64_t instance_compute_portable_hash(const Instance *instance);
/* Whether a file's hash is of this instance. Older files hold instance_hash. */
bool instance_matches_hash(const Instance *instance, uint64_t hash);

static inline double instance_distance(const Instance *instance, int from, int to) {
  return instance->distances[(size_t)from * instance->location_count + to];
}

/* As instance_leg_time, for the arc at position `arc` of the matrices. */
static inline double instance_get_leg_time_at(const Instance *instance, int from, size_t arc) {
  if (instance->distances[arc] == INFINITY) return INFINITY;
  return instance->stops[from].service + instance->durations[arc];
}

/* From the start of service at `from` to the arrival at `to`; INFINITY if the arc is missing. */
static inline double instance_leg_time(const Instance *instance, int from, int to) {
  return instance_get_leg_time_at(instance, from, (size_t)from * instance->location_count + to);
}

static inline bool instance_is_customer(const Instance *instance, int location) {
  return location > 0 && location < instance->stop_count;
}

/* Returns a position in the matrices that holds the values of the arc from `customer` to `to`. For
 * loops over `customer`: the positions lie in one row if the instance is symmetric. */
static inline size_t instance_locate_inbound_arc(const Instance *instance, int customer, int to) {
  size_t order = instance->location_count;
  return instance->is_symmetric && instance_is_customer(instance, to) ? to * order + customer
                                                                      : customer * order + to;
}

/* Returns the location of the depot with `index` in 0 .. depot_count - 1. */
static inline int instance_get_depot(const Instance *instance, int index) {
  return index ? instance->stop_count + index - 1 : 0;
}

static inline bool stop_admits_type(const Stop *stop, int type) {
  return !(stop->forbidden_types >> type & 1);
}

/* Whether the fleet has a vehicle of `type`, and it may serve `customer`. */
static inline bool instance_can_assign(const Instance *instance, int customer, int type) {
  return instance->fleet[type].count > 0 && stop_admits_type(&instance->stops[customer], type);
}

static inline int stop_get_window_count(const Stop *stop) { return MAX(stop->window_count, 1); }

static inline TimeWindow stop_get_window(const Stop *stop, int index) {
  return stop->window_count ? stop->windows[index] : (TimeWindow){stop->ready, stop->due};
}

/* Returns the location of `vertex`, a customer or 0, as the tail of an arc of `type`. */
static inline int vehicle_get_tail(const VehicleType *type, int vertex) {
  return vertex ? vertex : type->source;
}

/* Returns the location of `vertex` as the head of an arc of `type`. */
static inline int vehicle_get_head(const VehicleType *type, int vertex) {
  return vertex ? vertex : type->sink;
}

/* instance_distance between two vertices of `type`. */
static inline double vehicle_get_distance(const Instance *instance, const VehicleType *type,
                                          int from, int to) {
  return instance_distance(instance, vehicle_get_tail(type, from), vehicle_get_head(type, to));
}

/* instance_leg_time between two vertices of `type`. */
static inline double vehicle_get_leg_time(const Instance *instance, const VehicleType *type,
                                          int from, int to) {
  return instance_leg_time(instance, vehicle_get_tail(type, from), vehicle_get_head(type, to));
}

static inline int64_t vehicle_area(const VehicleType *type) {
  return (int64_t)type->width * type->length;
}

/* A due time or a capacity, plus the rounding error of a sum: 0.1 + 0.2 fits in 0.3.
 * Searches compare with this. The verifier adds it twice, so that the order of a sum cannot make
 * it reject what a search accepted. */
static inline double add_feasibility_tolerance(double limit) {
  return limit + 1e-9 + 1e-13 * fabs(limit);
}
