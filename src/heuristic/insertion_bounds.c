#include "heuristic/insertion_bounds.h"

#include "base/simd.h"
#include "model/instance.h"

typedef float Floats __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));
typedef int32_t Integers __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));
typedef uint32_t Versions __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));

enum { LANES = VECTOR_BYTES / sizeof(float), NO_KEY = INT32_MAX };
static_assert((int)MAX_CUSTOMERS < KEY_INDEX_MASK && LANES == 8);

/* A distant route stays distant when it changes, so an outdated entry serves as an estimate, which
 * each query multiplies by this. */
constexpr float OUTDATED_DECAY = 0.75F;
constexpr float MIN_ESTIMATE = 1e-20F; /* subnormal numbers are slow */

void insertion_bounds_init(InsertionBounds *cache, int stop_count) {
  *cache = (InsertionBounds){.stop_count = stop_count,
                             .customer_versions = g_new0(uint32_t, stop_count)};
}

void insertion_bounds_clear(InsertionBounds *cache) {
  g_free(cache->bounds);
  g_free(cache->customer_versions);
  g_free(cache->route_versions);
  g_free(cache->free_weights);
  g_free(cache->free_areas);
  g_free(cache->keys);
}

/* Outdates every entry. */
static void reserve_routes(InsertionBounds *cache, int count) {
  int capacity = (count + count / 4 + LANES) / LANES * LANES;
  size_t entry_count = (size_t)cache->stop_count * capacity;
  cache->bounds = g_renew(float, cache->bounds, entry_count);
  for (size_t k = 0; k < entry_count; k++) cache->bounds[k] = -0.0F;
  cache->route_versions = g_renew(uint32_t, cache->route_versions, capacity);
  cache->free_weights = g_renew(float, cache->free_weights, capacity);
  cache->free_areas = g_renew(float, cache->free_areas, capacity);
  cache->keys = g_renew(int32_t, cache->keys, capacity);
  for (int index = cache->route_capacity; index < capacity; index++) {
    cache->route_versions[index] = 0;
    insertion_bounds_show_route(cache, index, 0, -1);
  }
  cache->route_capacity = capacity;
}

void insertion_bounds_invalidate_route(InsertionBounds *cache, int index) {
  if (index >= cache->route_capacity) reserve_routes(cache, index + 1);
  cache->route_count = MAX(cache->route_count, index + 1);
  cache->route_versions[index] = ++cache->version;
}

#define SELECT(mask, a, b) (((mask) & (Integers)(a)) | (~(mask) & (Integers)(b)))

static ALWAYS_INLINE void update_minimum(Integers *minimum, const Integers *keys) {
  for (int lane = 0; lane < LANES; lane++) (*minimum)[lane] = MIN((*minimum)[lane], (*keys)[lane]);
}

static ALWAYS_INLINE int32_t reduce_minimum(Integers *minimum) {
  Integers other = __builtin_shufflevector(*minimum, *minimum, 4, 5, 6, 7, 0, 1, 2, 3);
  update_minimum(minimum, &other);
  other = __builtin_shufflevector(*minimum, *minimum, 2, 3, 0, 1, 6, 7, 4, 5);
  update_minimum(minimum, &other);
  return MIN((*minimum)[0], (*minimum)[1]);
}

VECTORISED void insertion_bounds_start_query(InsertionBounds *cache, int customer, double weight,
                                             double area) {
  const InsertionBounds copy = *cache; /* the vector stores cannot alias it */
  float *bounds = insertion_bounds_get_entry(cache, customer, 0);
  uint32_t version = copy.customer_versions[customer];
  copy.customer_versions[customer] = copy.version;
  Integers indices = {0, 1, 2, 3, 4, 5, 6, 7}, minimum = (Integers){} + NO_KEY;
  for (int k = 0; k < copy.route_count; k += LANES, indices += LANES) {
    Integers entries = *(Integers *)&bounds[k];
    Integers is_outdated =
        ((Integers)(*(Versions *)&copy.route_versions[k] - version) > 0) | (entries < 0);
    Floats magnitudes = (Floats)(entries & INT32_MAX);
    Integers estimates = SELECT(magnitudes < INFINITY, magnitudes * OUTDATED_DECAY,
                                (Floats){} + copy.infeasible_estimate) &
                         (magnitudes > MIN_ESTIMATE);
    *(Integers *)&bounds[k] = entries = SELECT(is_outdated, estimates | INT32_MIN, entries);
    Integers is_full = (*(Floats *)&copy.free_weights[k] < (float)weight) |
                       (*(Floats *)&copy.free_areas[k] < (float)area);
    Integers keys = ((entries & ~KEY_INDEX_MASK) | indices | is_full) & INT32_MAX;
    *(Integers *)&copy.keys[k] = keys;
    update_minimum(&minimum, &keys);
  }
  cache->min_key = reduce_minimum(&minimum);
}

VECTORISED void insertion_bounds_remove_min_key(InsertionBounds *cache) {
  Integers minimum = (Integers){} + NO_KEY;
  int32_t removed = cache->min_key;
  for (int k = 0; k < cache->route_count; k += LANES) {
    Integers keys = *(Integers *)&cache->keys[k];
    keys |= (keys <= removed) & NO_KEY;
    update_minimum(&minimum, &keys);
  }
  cache->min_key = reduce_minimum(&minimum);
}
