/* Conversions between routes and their loads, fingerprints and placements. */
#include "packing/oracle/oracle_private.h"

#include "base/array.h"
#include "base/random.h"

static int compare_keys(const void *a, const void *b) {
  int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
  return (left > right) - (left < right);
}

static void sort_keys(int64_t *keys, int count) {
  if (count > 48) {
    qsort(keys, count, sizeof *keys, compare_keys);
    return;
  }
  for (int k = 1; k < count; k++) {
    int64_t cache_key = keys[k];
    int at = k;
    for (; at > 0 && keys[at - 1] > cache_key; at--) keys[at] = keys[at - 1];
    keys[at] = cache_key;
  }
}

static int64_t encode_shape(const Item *item) {
  return (int64_t)item->width << 32 | (int64_t)item->length << 1 | item->rotate;
}

static void assign_item_types(LoadingOracle *oracle) {
  const Instance *instance = oracle->instance;
  g_autofree int64_t *shapes = g_new(int64_t, instance->item_count);
  g_autoptr(GHashTable) first = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (int i = 1; i < instance->stop_count; i++) {
    const Stop *stop = &instance->stops[i];
    for (int k = stop->first_item; k < stop->first_item + stop->item_count; k++) {
      shapes[k] = encode_shape(&instance->items[k]);
      const int64_t *equal = g_hash_table_lookup(first, &shapes[k]);
      if (!equal) g_hash_table_add(first, &shapes[k]);
      oracle->item_types[k] = equal ? (int)(equal - shapes) : k;
      oracle->fingerprints[i].low += random_mix_bits(random_mix_bits(shapes[k]));
      oracle->fingerprints[i].high += random_mix_bits(random_mix_bits(~shapes[k]));
    }
  }
}

static CellGrid make_grid(const VehicleType *type, int32_t width, int32_t length, bool is_rotated) {
  int32_t columns = type->width / width;
  return (CellGrid){width, length, columns, (int64_t)columns * (type->length / length), is_rotated};
}

void placements_init(LoadingOracle *oracle) {
  const Instance *instance = oracle->instance;
  assign_item_types(oracle);
  int32_t width = 1, length = 1;
  bool all_rotate = true;
  int64_t *areas = oracle->sort_keys;
  for (int k = 0; k < instance->item_count; k++) {
    const Item *item = &instance->items[k];
    width = MAX(width, item->width);
    length = MAX(length, item->length);
    all_rotate &= item->rotate;
    areas[k] = (int64_t)item->width * item->length;
  }
  sort_keys(areas, instance->item_count);

  for (int t = 0; t < instance->type_count; t++) {
    const VehicleType *type = &instance->fleet[t];
    FloorInfo *floor_info = &oracle->floors[t];
    while (instance->fleet[floor_info->canonical_type].width != type->width ||
           instance->fleet[floor_info->canonical_type].length != type->length)
      floor_info->canonical_type++;
    CellGrid unrotated = make_grid(type, width, length, false),
             is_rotated = make_grid(type, length, width, true);
    floor_info->grid = all_rotate && is_rotated.count > unrotated.count ? is_rotated : unrotated;
    int max_item_count = 0; /* items that the floor's area allows */
    for (int64_t left = vehicle_area(type);
         max_item_count < instance->item_count && areas[max_item_count] <= left;)
      left -= areas[max_item_count++];
    floor_info->is_constraint_active = max_item_count > floor_info->grid.count;
  }
}

PackingStatus placements_decide_trivially(const LoadingOracle *oracle, RouteView route) {
  int64_t area = 0, items = 0;
  for (int k = 0; k < route.count; k++) {
    const Stop *stop = &oracle->instance->stops[route.customers[k]];
    area += stop->area;
    items += stop->item_count;
  }
  if (area > vehicle_area(&oracle->instance->fleet[route.type])) return PACKING_INFEASIBLE;
  return items <= oracle->floors[route.type].grid.count ? PACKING_FEASIBLE : PACKING_UNKNOWN;
}

/* Row by row from the front wall, the last customer first, which suits any unloading order. */
static void place_on_grid(LoadingOracle *oracle, RouteView route) {
  const CellGrid *grid = &oracle->floors[route.type].grid;
  for (int k = route.count - 1, cell = 0; k >= 0; k--) {
    const Stop *stop = &oracle->instance->stops[route.customers[k]];
    for (int item = stop->first_item; item < stop->first_item + stop->item_count; item++, cell++)
      oracle->item_positions[item] =
          (Position){cell % grid->columns * grid->width, cell / grid->columns * grid->length,
                     grid->is_rotated};
  }
}

static Fingerprint chain_fingerprints(Fingerprint accumulated, Fingerprint next) {
  if (next.low == 0 && next.high == 0) return accumulated; /* a customer without items */
  return (Fingerprint){random_mix_bits(accumulated.low + next.low),
                       random_mix_bits(accumulated.high + next.high)};
}

CacheKey placements_compute_key(const LoadingOracle *oracle, RouteKey key) {
  RouteView route = key.route;
  Fingerprint forward = {route.type, route.type}, backward = forward;
  bool is_mirrored = false;
  if (key.is_ordered) {
    for (int k = 0; k < route.count; k++) {
      forward = chain_fingerprints(forward, oracle->fingerprints[route.customers[k]]);
      backward =
          chain_fingerprints(backward, oracle->fingerprints[route.customers[route.count - 1 - k]]);
    }
    is_mirrored = backward.low < forward.low;
  } else {
    for (int k = 0; k < route.count; k++) {
      forward.low += oracle->fingerprints[route.customers[k]].low;
      forward.high += oracle->fingerprints[route.customers[k]].high;
    }
  }
  Fingerprint fingerprint = is_mirrored ? backward : forward;
  fingerprint.low |= 1;
  return (CacheKey){fingerprint, is_mirrored};
}

/* Lists the items in an order that all keys of one fingerprint share. Returns their number. */
static int list_items_canonically(LoadingOracle *oracle, RouteKey key, bool is_mirrored) {
  int count = 0;
  int64_t *keys = oracle->sort_keys;
  for (int k = 0; k < key.route.count; k++) {
    int customer = key.route.customers[is_mirrored ? key.route.count - 1 - k : k];
    const Stop *stop = &oracle->instance->stops[customer];
    for (int item = stop->first_item; item < stop->first_item + stop->item_count; item++)
      keys[count++] = (int64_t)oracle->item_types[item] << 32 | item;
    if (key.is_ordered) sort_keys(keys + count - stop->item_count, stop->item_count);
  }
  if (!key.is_ordered) sort_keys(keys, count);
  for (int k = 0; k < count; k++) oracle->load_sources[k] = (int)(keys[k] & INT32_MAX);
  return count;
}

static int32_t get_item_end(const LoadingOracle *oracle, int item) {
  const Item *shape = &oracle->instance->items[item];
  return oracle->item_positions[item].y +
         (oracle->item_positions[item].is_rotated ? shape->width : shape->length);
}

/* Mirrors the listed items in y, which gives a placement for the reverse order. */
static void mirror_positions(LoadingOracle *oracle, int count) {
  int32_t extent = 0;
  for (int k = 0; k < count; k++)
    extent = MAX(extent, get_item_end(oracle, oracle->load_sources[k]));
  for (int k = 0; k < count; k++) {
    int item = oracle->load_sources[k];
    oracle->item_positions[item].y = extent - get_item_end(oracle, item);
  }
}

void placements_store(LoadingOracle *oracle, ResultCache *cache, RouteKey key) {
  CacheKey cache_key = placements_compute_key(oracle, key);
  ResultEntry *entry = result_cache_insert(cache, cache_key.fingerprint);
  if (entry->status == PACKING_FEASIBLE) return;
  entry->status = PACKING_FEASIBLE;
  entry->first_position = arrlenu(cache->positions);
  int count = list_items_canonically(oracle, key, cache_key.is_mirrored);
  if (cache_key.is_mirrored) mirror_positions(oracle, count);
  for (int k = 0; k < count; k++) {
    Position position = oracle->item_positions[oracle->load_sources[k]];
    arrput(cache->positions, ((StoredPosition){position.x, position.y, position.is_rotated}));
  }
  if (cache_key.is_mirrored) mirror_positions(oracle, count);
}

static const StoredPosition *find_stored_positions(const ResultCache *cache,
                                                   Fingerprint fingerprint) {
  const ResultEntry *entry = result_cache_find(cache, fingerprint);
  return entry && entry->status == PACKING_FEASIBLE ? cache->positions + entry->first_position
                                                    : nullptr;
}

bool placements_restore(LoadingOracle *oracle, RouteKey key) {
  if (placements_decide_trivially(oracle, key.route) == PACKING_FEASIBLE) {
    place_on_grid(oracle, key.route);
    return true;
  }
  CacheKey cache_key = placements_compute_key(oracle, key);
  const StoredPosition *stored = find_stored_positions(&oracle->exact_cache, cache_key.fingerprint);
  if (!stored) stored = find_stored_positions(&oracle->heuristic_cache, cache_key.fingerprint);
  if (!stored) return false;
  int count = list_items_canonically(oracle, key, cache_key.is_mirrored);
  for (int k = 0; k < count; k++)
    oracle->item_positions[oracle->load_sources[k]] =
        (Position){(int32_t)stored[k].x, stored[k].y, stored[k].is_rotated};
  if (cache_key.is_mirrored) mirror_positions(oracle, count);
  return true;
}

static PackingInstance make_empty_load(const LoadingOracle *oracle, RouteKey key) {
  const VehicleType *type = &oracle->instance->fleet[key.route.type];
  return (PackingInstance){type->width, type->length, key.is_ordered, 0, oracle->load_items};
}

static void add_customer(LoadingOracle *oracle, PackingInstance *load, RouteView route,
                         int delivery_index) {
  const Stop *stop = &oracle->instance->stops[route.customers[delivery_index]];
  for (int k = stop->first_item; k < stop->first_item + stop->item_count; k++) {
    const Item *item = &oracle->instance->items[k];
    oracle->load_sources[load->count] = k;
    oracle->load_positions[load->count] = oracle->item_positions[k];
    oracle->load_items[load->count++] =
        (PackingItem){item->width, item->length, item->rotate, load->lifo ? delivery_index : 0};
  }
}

PackingInstance placements_build_load(LoadingOracle *oracle, RouteKey key) {
  PackingInstance load = make_empty_load(oracle, key);
  for (int k = 0; k < key.route.count; k++) add_customer(oracle, &load, key.route, k);
  return load;
}

void placements_copy_from_load(LoadingOracle *oracle, const PackingInstance *load) {
  for (int k = 0; k < load->count; k++)
    oracle->item_positions[oracle->load_sources[k]] = oracle->load_positions[k];
}

PackingStatus placements_run_packer(LoadingOracle *oracle, RouteKey key, Work budget,
                                    const CancellationToken *cancellation) {
  PackingInstance load = placements_build_load(oracle, key);
  PackingStatus status =
      pack_decide(oracle->packer, &load, budget, cancellation, oracle->load_positions);
  if (status == PACKING_FEASIBLE) placements_copy_from_load(oracle, &load);
  return status;
}

/* Whether the route visits the parent's customers mostly in decreasing order of parent_ranks. */
static bool is_mostly_reversed(const int *parent_ranks, RouteView route) {
  int balance = 0;
  for (int k = 0, last = 0; k < route.count; k++) {
    int parent_rank = parent_ranks[route.customers[k]];
    if (parent_rank && last) balance += parent_rank > last ? 1 : -1;
    if (parent_rank) last = parent_rank;
  }
  return balance < 0;
}

/* Zeroes the ranks of the customers that break the parent's order. */
static void keep_increasing_ranks(int *parent_ranks, RouteView route) {
  for (int k = 0, last = 0; k < route.count; k++) {
    int *parent_rank = &parent_ranks[route.customers[k]];
    int next = k + 1 < route.count ? parent_ranks[route.customers[k + 1]] : 0;
    bool is_outlier = last < next && next < *parent_rank;
    if (*parent_rank > last && !is_outlier)
      last = *parent_rank;
    else
      *parent_rank = 0;
  }
}

bool placements_extend_parent(LoadingOracle *oracle, RouteKey key, RouteKey parent) {
  if (!placements_restore(oracle, parent)) return false;
  RouteView route = key.route;
  int *parent_ranks = oracle->parent_ranks;
  for (int k = 0; k < parent.route.count; k++) parent_ranks[parent.route.customers[k]] = k + 1;
  if (key.is_ordered) {
    if (is_mostly_reversed(parent_ranks, route)) {
      mirror_positions(oracle, placements_build_load(oracle, parent).count);
      for (int k = 0; k < parent.route.count; k++)
        parent_ranks[parent.route.customers[k]] = parent.route.count - k;
    }
    keep_increasing_ranks(parent_ranks, route);
  }

  PackingInstance load = make_empty_load(oracle, key);
  for (int k = 0; k < route.count; k++)
    if (parent_ranks[route.customers[k]]) add_customer(oracle, &load, route, k);
  int placed = load.count;
  for (int k = 0; k < route.count; k++)
    if (!parent_ranks[route.customers[k]]) add_customer(oracle, &load, route, k);
  for (int k = 0; k < parent.route.count; k++) parent_ranks[parent.route.customers[k]] = 0;

  if (placed == load.count) return true;
  if (placed == 0 || !pack_extend(oracle->packer, &load, placed, oracle->load_positions))
    return false;
  placements_copy_from_load(oracle, &load);
  return true;
}
