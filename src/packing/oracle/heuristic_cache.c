/* Loading for heuristics, which try millions of routes and need no proofs. */
#include "packing/oracle/oracle_private.h"

#include "base/array.h"
#include "model/parameters.h"

constexpr double MIN_CACHE_BYTES = 1 << 20;
constexpr double MAX_CACHE_BYTES = 96 << 20;
constexpr double MAX_CACHE_FRACTION = 0.2; /* of the memory limit */

static PackingStatus lookup_in_cache(const ResultCache *cache, Fingerprint fingerprint,
                                     Work budget) {
  const ResultEntry *entry = result_cache_find(cache, fingerprint);
  if (!entry) return PACKING_UNKNOWN;
  if (entry->status != PACKING_UNKNOWN) return entry->status;
  return entry->failed_budget >= budget ? PACKING_INFEASIBLE : PACKING_UNKNOWN;
}

PackingStatus oracle_lookup_attempt(const LoadingOracle *oracle, RouteView route, Work budget) {
  PackingStatus status = placements_decide_trivially(oracle, route);
  if (status != PACKING_UNKNOWN) return status;
  Fingerprint fingerprint =
      placements_compute_key(oracle, oracle_make_key(oracle, route)).fingerprint;
  status = lookup_in_cache(&oracle->exact_cache, fingerprint, WORK_UNLIMITED);
  return status != PACKING_UNKNOWN ? status
                                   : lookup_in_cache(&oracle->heuristic_cache, fingerprint, budget);
}

static PackingStatus try_packing(LoadingOracle *oracle, RouteKey key, Work max_budget,
                                 Work failed_budget) {
  if (infeasible_store_find_subset(&oracle->infeasible_sets, key) >= 0) return PACKING_INFEASIBLE;
  double value =
      oracle->settings->parameters[PARAMETER_PREDICTOR_ATTEMPT_VALUE] * (double)max_budget;
  /* A customer whose own items are not packed is in no plan, so no forecast limits that attempt. */
  Work budget =
      key.route.count == 1
          ? max_budget
          : forecasts_select_budget(oracle, key,
                                    (CheckRequest){CHECK_PACKED, value, max_budget, failed_budget});
  if (budget == 0) return PACKING_UNKNOWN;
  oracle->stats->exact_checks++;
  Work initial_work = oracle_get_work(oracle);
  PackingStatus status = placements_run_packer(oracle, key, budget, nullptr);
  forecasts_record_check(
      oracle, key, status,
      (CheckObservation){.work = MIN(budget, oracle_get_work(oracle) - initial_work),
                         .failed_budget = failed_budget});
  return status;
}

bool oracle_try_packing(LoadingOracle *oracle, RouteView route, RouteView parent, Work budget) {
  PackingStatus status = oracle_lookup_attempt(oracle, route, budget);
  if (status == PACKING_FEASIBLE) return true;
  RouteKey key = oracle_make_key(oracle, route);
  bool can_extend_parent =
      parent.count > 0 && floor_fits_within(oracle->instance, parent.type, route.type);
  if (can_extend_parent && placements_extend_parent(oracle, key, oracle_make_key(oracle, parent))) {
    placements_store(oracle, &oracle->heuristic_cache, key);
    return true;
  }
  if (status == PACKING_INFEASIBLE) return false;

  Phase previous_phase = stats_switch(oracle->stats, PHASE_PACKING);
  ResultEntry *entry = result_cache_insert(&oracle->heuristic_cache,
                                           placements_compute_key(oracle, key).fingerprint);
  status = try_packing(oracle, key, budget, entry->failed_budget);
  if (status == PACKING_FEASIBLE)
    placements_store(oracle, &oracle->heuristic_cache, key);
  else
    *entry =
        (ResultEntry){.fingerprint = entry->fingerprint, .status = status, .failed_budget = budget};
  stats_switch(oracle->stats, previous_phase);
  return status == PACKING_FEASIBLE;
}

/* The inverse of oracle_place_items. A plan from a file may list its items otherwise. */
static bool read_positions(LoadingOracle *oracle, const Route *route) {
  int index = 0;
  for (int k = 0; k < arrcount(route->customers); k++) {
    const Stop *stop = &oracle->instance->stops[route->customers[k]];
    for (int i = stop->first_item; i < stop->first_item + stop->item_count; i++) {
      if (index == arrcount(route->placements)) return false;
      const Placement *placed = &route->placements[index++];
      const Item *item = &oracle->instance->items[i];
      Position position = {(int32_t)placed->x, (int32_t)placed->y, placed->width != item->width};
      if (placed->customer != route->customers[k] || placed->x != position.x ||
          placed->y != position.y || (position.is_rotated && !item->rotate) ||
          placed->width != (position.is_rotated ? item->length : item->width) ||
          placed->length != (position.is_rotated ? item->width : item->length))
        return false;
      oracle->item_positions[i] = position;
    }
  }
  return true;
}

void oracle_import_plan(LoadingOracle *oracle, const Plan *plan) {
  for (int r = 0; r < arrcount(plan->routes); r++) {
    RouteView route = route_get_view(&plan->routes[r]);
    if (oracle_lookup_attempt(oracle, route, 0) != PACKING_FEASIBLE &&
        read_positions(oracle, &plan->routes[r]))
      placements_store(oracle, &oracle->heuristic_cache, oracle_make_key(oracle, route));
  }
}

Work oracle_get_work(const LoadingOracle *oracle) {
  return packer_get_work(oracle->packer) + oracle->forecast_work;
}

bool oracle_exceeds_memory_limit(const LoadingOracle *oracle) {
  double limit = oracle->settings->memory_limit > 0 ? oracle->settings->memory_limit : INFINITY;
  return (double)result_cache_count_bytes(&oracle->heuristic_cache) >
         CLAMP(MAX_CACHE_FRACTION * limit, MIN_CACHE_BYTES, MAX_CACHE_BYTES);
}

void oracle_clear_attempts(LoadingOracle *oracle) { result_cache_clear(&oracle->heuristic_cache); }
