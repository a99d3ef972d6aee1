#include "packing/oracle/oracle_private.h"

#include "base/array.h"
#include "model/parameters.h"
#include "packing/packer_config.h"

enum {
  /* A subset of an infeasible route is nearly always either trivially feasible or harder to refute
     than the route. So shrinking gets a fraction of the check's budget, within these limits. */
  SHRINK_BUDGET_DIVISOR = 8,
  MIN_SHRINK_BUDGET = 1 << 10,
  MAX_SHRINK_BUDGET = 1 << 15,
  /* The predictor selects the subsets that are likely to be refuted, so they may get more. */
  PREDICTED_SHRINK_FACTOR = 2,
  /* Every rank must read a logged check, so a cheaper one is repeated by the ranks that need it
     instead. */
  MIN_LOGGED_WORK = 2000,
};

LoadingOracle *oracle_new(const Instance *instance, const Settings *settings, Stats *stats,
                          const CancellationToken *cancellation) {
  int items = instance->item_count, stops = instance->stop_count;
  LoadingOracle *oracle = g_new(LoadingOracle, 1);
  *oracle = (LoadingOracle){.instance = instance,
                            .settings = settings,
                            .stats = stats,
                            .cancellation = cancellation,
                            .packer = packer_new(settings->seed, settings->models),
                            .item_types = g_new(int, items),
                            .fingerprints = g_new0(Fingerprint, stops),
                            .item_positions = g_new0(Position, items),
                            .parent_ranks = g_new0(int, stops),
                            .load_items = g_new(PackingItem, items),
                            .load_positions = g_new(Position, items),
                            .load_sources = g_new(int, items),
                            .sort_keys = g_new(int64_t, items),
                            .customers = g_new(int, stops)};
  if (!settings_is_enabled(settings, TECHNIQUE_PACKING_PORTFOLIO))
    packer_restrict(oracle->packer, METHODS_BLUE);
  infeasible_store_init(&oracle->infeasible_sets, instance);
  feasible_store_init(&oracle->feasible_sets, instance);
  placements_init(oracle);
  return oracle;
}

void oracle_free(LoadingOracle *oracle) {
  if (!oracle) return;
  packer_free(oracle->packer);
  forecaster_free(oracle->forecaster);
  for (int type = 0; type < MAX_VEHICLE_TYPES; type++)
    loading_resources_clear(&oracle->floors[type].resources);
  result_cache_clear(&oracle->exact_cache);
  result_cache_clear(&oracle->heuristic_cache);
  infeasible_store_clear(&oracle->infeasible_sets);
  feasible_store_clear(&oracle->feasible_sets);
  arrfree(oracle->pending_exports);
  g_free(oracle->item_types);
  g_free(oracle->fingerprints);
  g_free(oracle->item_positions);
  g_free(oracle->parent_ranks);
  g_free(oracle->load_items);
  g_free(oracle->load_positions);
  g_free(oracle->load_sources);
  g_free(oracle->sort_keys);
  g_free(oracle->customers);
  g_free(oracle);
}

bool oracle_is_constraint_active(const LoadingOracle *oracle, int type) {
  return oracle->floors[type].is_constraint_active;
}

const LoadingResources *oracle_get_loading_resources(LoadingOracle *oracle, int type) {
  FloorInfo *floor_info = &oracle->floors[type];
  if (floor_info->is_constraint_active && !floor_info->has_resources)
    floor_info->resources = loading_resources_compute(oracle->instance, type);
  floor_info->has_resources = true;
  return &floor_info->resources;
}

static PackingStatus lookup_status(const LoadingOracle *oracle, RouteKey key) {
  PackingStatus status = placements_decide_trivially(oracle, key.route);
  if (status != PACKING_UNKNOWN) return status;
  const ResultEntry *entry =
      result_cache_find(&oracle->exact_cache, placements_compute_key(oracle, key).fingerprint);
  if (entry && entry->status == PACKING_FEASIBLE) return PACKING_FEASIBLE;
  return infeasible_store_find_subset(&oracle->infeasible_sets, key) >= 0 ? PACKING_INFEASIBLE
                                                                          : PACKING_UNKNOWN;
}

PackingStatus oracle_lookup_route(const LoadingOracle *oracle, RouteView route) {
  return lookup_status(oracle, oracle_make_key(oracle, route));
}

bool oracle_refutes_extension(const LoadingOracle *oracle, RouteView route, const uint64_t *set) {
  if (route.count == 0 ||
      !oracle->infeasible_sets.by_each_customer[route.customers[route.count - 1]])
    return false;
  uint64_t signature = 0;
  for (int word = 0; 64 * word < oracle->instance->stop_count; word++) signature |= set[word];
  return infeasible_store_find_with_last(&oracle->infeasible_sets, oracle_make_key(oracle, route),
                                         signature) >= 0;
}

void oracle_store_feasible(LoadingOracle *oracle, RouteKey key) {
  placements_store(oracle, &oracle->exact_cache, key);
  feasible_store_add(&oracle->feasible_sets, key);
}

void oracle_store_unknown(LoadingOracle *oracle, RouteKey key, Work budget) {
  ResultEntry *entry =
      result_cache_insert(&oracle->exact_cache, placements_compute_key(oracle, key).fingerprint);
  if (entry->status == PACKING_UNKNOWN) entry->failed_budget = MAX(entry->failed_budget, budget);
}

static RouteKey remove_customer(RouteKey key, int index, int *buffer) {
  for (int k = 0, count = 0; k < key.route.count; k++)
    if (k != index) buffer[count++] = key.route.customers[k];
  return (RouteKey){{key.route.type, key.route.count - 1, buffer}, key.is_ordered};
}

/* Labelling extends a route at either end, so its prefix and suffix are the likeliest to be cached.
 */
static bool extend_prefix_or_suffix(LoadingOracle *oracle, RouteKey key) {
  RouteKey prefix = key, suffix = key;
  prefix.route.count = suffix.route.count = key.route.count - 1;
  suffix.route.customers++;
  return placements_extend_parent(oracle, key, prefix) ||
         placements_extend_parent(oracle, key, suffix);
}

static PackingStatus run_packer(LoadingOracle *oracle, RouteKey key, Work budget,
                                const ResultEntry *entry) {
  oracle->stats->exact_checks++;
  Work initial_work = oracle_get_work(oracle), failed_budget = entry ? entry->failed_budget : 0;
  PackingStatus status = PACKING_FEASIBLE;
  if (entry || !extend_prefix_or_suffix(oracle, key))
    status = placements_run_packer(oracle, key, budget, oracle->cancellation);
  forecasts_record_check(
      oracle, key, status,
      (CheckObservation){.work = MIN(budget, oracle_get_work(oracle) - initial_work),
                         .failed_budget = failed_budget});
  return status;
}

static bool place_from_caches(LoadingOracle *oracle, RouteKey key) {
  if (placements_restore(oracle, key)) return true;
  int superset = feasible_store_find_superset(&oracle->feasible_sets, key);
  return superset >= 0 &&
         placements_extend_parent(oracle, key,
                                  route_key_list_get(&oracle->feasible_sets.list, superset));
}

/* For a route on which lookup_status returns PACKING_UNKNOWN. */
static PackingStatus decide_route(LoadingOracle *oracle, RouteKey key, Work budget) {
  Fingerprint fingerprint = placements_compute_key(oracle, key).fingerprint;
  const ResultEntry *entry = result_cache_find(&oracle->exact_cache, fingerprint);
  if (entry && entry->status == PACKING_INFEASIBLE)
    return PACKING_INFEASIBLE; /* other customers, equal items */
  PackingStatus status = PACKING_FEASIBLE;
  if (!place_from_caches(oracle, key)) {
    if (entry && entry->failed_budget >= budget) return PACKING_UNKNOWN;
    status = run_packer(oracle, key, budget, entry);
  }
  if (status == PACKING_FEASIBLE)
    oracle_store_feasible(oracle, key);
  else if (status == PACKING_INFEASIBLE)
    result_cache_insert(&oracle->exact_cache, fingerprint)->status = PACKING_INFEASIBLE;
  else if (!poll_cancellation(oracle->cancellation))
    oracle_store_unknown(oracle, key, budget);
  return status;
}

static bool is_proved_infeasible(LoadingOracle *oracle, RouteKey key, Work budget) {
  PackingStatus status = lookup_status(oracle, key);
  if (status != PACKING_UNKNOWN) return status == PACKING_INFEASIBLE;
  if (oracle_has_forecasts(oracle))
    budget = forecasts_select_refutation_budget(
        oracle, key, PREDICTED_SHRINK_FACTOR * budget,
        oracle->settings->parameters[PARAMETER_PREDICTOR_SUBSET_VALUE] * (double)budget);
  return budget > 0 && decide_route(oracle, key, budget) == PACKING_INFEASIBLE;
}

/* The index of the smallest customer that is not marked in is_required, or -1. */
static int select_removal_candidate(const LoadingOracle *oracle, RouteView route,
                                    const bool *is_required) {
  const Stop *stops = oracle->instance->stops;
  int best = -1;
  for (int k = 0; k < route.count; k++)
    if (!is_required[route.customers[k]] &&
        (best < 0 || stops[route.customers[k]].area < stops[route.customers[best]].area))
      best = k;
  return best;
}

/* Removes customers while the rest is proved infeasible, and stores the resulting set. */
static void store_minimal_infeasible_set(LoadingOracle *oracle, RouteKey key, Work budget) {
  budget = CLAMP(budget / SHRINK_BUDGET_DIVISOR, MIN_SHRINK_BUDGET, MAX_SHRINK_BUDGET);
  g_autofree int *core = g_memdup2(key.route.customers, key.route.count * sizeof(int));
  g_autofree bool *is_required = g_new0(bool, oracle->instance->stop_count);
  key.route.customers = core;
  for (int k; (k = select_removal_candidate(oracle, key.route, is_required)) >= 0;) {
    if (is_proved_infeasible(oracle, remove_customer(key, k, oracle->customers), budget))
      key = remove_customer(key, k, core);
    else
      is_required[core[k]] = true;
  }
  if (key.is_ordered && key.route.count > 2)
    key.is_ordered = !is_proved_infeasible(oracle, (RouteKey){key.route, false}, budget);
  if (!infeasible_store_add(&oracle->infeasible_sets, key)) return;
  arrput(oracle->pending_exports, oracle_count_infeasible_sets(oracle) - 1);
  oracle->stats->unloadable_sets++;
}

static PackingStatus check_route(LoadingOracle *oracle, RouteKey key, Work budget) {
  PackingStatus status = lookup_status(oracle, key);
  if (status != PACKING_UNKNOWN) return status;
  Phase previous_phase = stats_switch(oracle->stats, PHASE_PACKING);
  Work initial_work = oracle_get_work(oracle);
  status = decide_route(oracle, key, budget);
  if (status == PACKING_INFEASIBLE)
    store_minimal_infeasible_set(oracle, key, budget);
  else if (oracle->expensive_check_log && key.is_ordered == oracle->instance->lifo &&
           oracle_get_work(oracle) - initial_work >= MIN_LOGGED_WORK)
    oracle_log_check(oracle, key.route, status, budget);
  stats_switch(oracle->stats, previous_phase);
  return status;
}

PackingStatus oracle_check_route(LoadingOracle *oracle, RouteView route, Work budget) {
  return check_route(oracle, oracle_make_key(oracle, route), budget);
}

PackingStatus oracle_check_set(LoadingOracle *oracle, RouteView route, Work budget) {
  return check_route(oracle, (RouteKey){oracle_make_key(oracle, route).route, false}, budget);
}

bool oracle_place_items(LoadingOracle *oracle, Route *route, Work budget) {
  RouteKey key = oracle_make_key(oracle, route_get_view(route));
  if (check_route(oracle, key, budget) != PACKING_FEASIBLE || !placements_restore(oracle, key))
    return false;
  arrclear(route->placements);
  for (int k = 0; k < key.route.count; k++) {
    int customer = route->customers[k];
    const Stop *stop = &oracle->instance->stops[customer];
    for (int i = stop->first_item; i < stop->first_item + stop->item_count; i++) {
      const Item *item = &oracle->instance->items[i];
      Position position = oracle->item_positions[i];
      Placement placed = {customer, position.x, position.y,
                          position.is_rotated ? item->length : item->width,
                          position.is_rotated ? item->width : item->length};
      arrput(route->placements, placed);
    }
  }
  return true;
}

int oracle_count_infeasible_sets(const LoadingOracle *oracle) {
  return route_key_list_get_count(&oracle->infeasible_sets.list);
}

RouteView oracle_get_infeasible_set(const LoadingOracle *oracle, int index, bool *any_order) {
  RouteKey key = route_key_list_get(&oracle->infeasible_sets.list, index);
  *any_order = !key.is_ordered || key.route.count <= 2;
  return key.route;
}

char *oracle_explain_infeasibility(LoadingOracle *oracle, Work budget) {
  const Instance *instance = oracle->instance;
  for (int i = 1; i < instance->stop_count && !poll_cancellation(oracle->cancellation); i++) {
    const Stop *stop = &instance->stops[i];
    bool is_infeasible = stop->penalty == INFINITY, exceeds_capacity = false;
    for (int t = 0; t < instance->type_count && is_infeasible; t++) {
      if (instance->fleet[t].count == 0) continue;
      if (stop->weight > add_feasibility_tolerance(instance->fleet[t].capacity))
        exceeds_capacity = true;
      else
        is_infeasible =
            oracle_check_route(oracle, (RouteView){t, 1, &i}, budget) == PACKING_INFEASIBLE;
    }
    if (is_infeasible)
      return g_strdup_printf("The items of customer %s do not fit together on any vehicle%s.",
                             stop->id, exceeds_capacity ? " that can carry their weight" : "");
  }
  return nullptr;
}
