/* The oracle's private state.
 *
 * Results are keyed by items and not by customers, so customers with equal items share them.
 * Placements pass through item_positions, which has a position for each item of the instance. */
#pragma once

#include "packing/oracle/oracle.h"
#include "packing/oracle/subset_index.h"

/* Equal cells, each of which holds any one item. */
typedef struct {
  int32_t width, length, columns;
  int64_t count;
  bool is_rotated;
} CellGrid;

typedef struct {
  int canonical_type; /* the first type with an equal floor */
  CellGrid grid;
  bool is_constraint_active;
  bool has_resources; /* `resources` has been computed */
  LoadingResources resources;
} FloorInfo;

typedef struct Forecaster Forecaster;

struct LoadingOracle {
  const Instance *instance;
  const Settings *settings;
  Stats *stats;
  const CancellationToken *cancellation;
  Packer *packer;
  Forecaster *forecaster; /* null until the predictor starts */
  Work forecast_work;
  Work avoidable_work; /* until then: that of the undecided checks, minus the cost of predicting all
                        */

  FloorInfo floors[MAX_VEHICLE_TYPES];
  int *item_types;           /* by item: equal for equal items */
  Fingerprint *fingerprints; /* by stop: the sum over its items */

  ResultCache exact_cache;     /* never cleared */
  ResultCache heuristic_cache; /* results of oracle_try_packing, until oracle_clear_attempts */
  InfeasibleSetStore infeasible_sets;
  FeasibleSetStore feasible_sets;
  int *pending_exports; /* dynamic array: indices of the infeasible sets that were proved here and
                           not yet exported */
  GByteArray *expensive_check_log; /* or null */

  /* Scratch. */
  Position *item_positions; /* by item */
  int *parent_ranks;        /* by stop; zero between calls */
  PackingItem *load_items;
  Position *load_positions;
  int *load_sources; /* the instance's index of each item of the load */
  int64_t *sort_keys;
  int *customers; /* a buffer for one route */
};

typedef struct {
  Fingerprint fingerprint;
  bool is_mirrored; /* the entry is that of the reverse route */
} CacheKey;

/* placements.c */

void placements_init(LoadingOracle *oracle);
/* PACKING_INFEASIBLE by area, PACKING_FEASIBLE by the cell grid, or else PACKING_UNKNOWN. */
PackingStatus placements_decide_trivially(const LoadingOracle *oracle, RouteView route);
CacheKey placements_compute_key(const LoadingOracle *oracle, RouteKey key);
/* Caches the route as feasible, with the placement in item_positions. */
void placements_store(LoadingOracle *oracle, ResultCache *cache, RouteKey key);
/* Fills item_positions if the cell grid or either cache has a placement. */
bool placements_restore(LoadingOracle *oracle, RouteKey key);
/* Fills item_positions by keeping the items that the route shares with a parent whose placement is
 * known, and adding the rest. The parent's floor must be no larger. */
bool placements_extend_parent(LoadingOracle *oracle, RouteKey key, RouteKey parent);
/* The route as input for the packer, borrowed until the next call of a placements_ function. */
PackingInstance placements_build_load(LoadingOracle *oracle, RouteKey key);
/* Fills item_positions from load_positions. */
void placements_copy_from_load(LoadingOracle *oracle, const PackingInstance *load);
/* Runs the packer on the route, and fills item_positions if it finds a placement. */
PackingStatus placements_run_packer(LoadingOracle *oracle, RouteKey key, Work budget,
                                    const CancellationToken *cancellation);

/* oracle.c */

static inline RouteKey oracle_make_key(const LoadingOracle *oracle, RouteView route) {
  route.type = oracle->floors[route.type].canonical_type;
  return (RouteKey){route, oracle->instance->lifo};
}

/* Stores the placement in item_positions in the exact cache. */
void oracle_store_feasible(LoadingOracle *oracle, RouteKey key);
/* Records that `budget` did not decide the route. */
void oracle_store_unknown(LoadingOracle *oracle, RouteKey key, Work budget);

/* forecasts.c. These overwrite the load of placements_build_load. */

void forecaster_free(Forecaster *forecaster);
/* As forecast_select_budget, or request.max_budget without a forecast. */
Work forecasts_select_budget(LoadingOracle *oracle, RouteKey key, CheckRequest request);
/* As oracle_select_refutation_budget. */
Work forecasts_select_refutation_budget(LoadingOracle *oracle, RouteKey key, Work max_budget,
                                        double value);
/* Gives the result of a check to the predictor and the observer. Sets observation.outcome. */
void forecasts_record_check(LoadingOracle *oracle, RouteKey key, PackingStatus status,
                            CheckObservation observation);

/* codec.c */

/* Appends the outcome of a check to expensive_check_log. */
void oracle_log_check(LoadingOracle *oracle, RouteView route, PackingStatus status, Work budget);
