/* A cache of the cheapest insertion of each customer into each committed route.
 *
 * Few iterations change the solution, so most entries stay valid from one insertion of a customer
 * to the next. One vector pass over a customer's entries then replaces a scan of all the routes
 * that the iteration has not changed. */
#pragma once

#include <math.h>
#include <stdint.h>

/* Non-negative floats are ordered as their bits are. A key is an entry with a route's index in its
 * lowest bits, so one integer minimum finds both. */
enum { KEY_INDEX_MASK = (1 << 13) - 1 };

typedef struct {
  int stop_count;
  int route_capacity; /* the length of the arrays by route; a whole number of vectors */
  int route_count;    /* the routes from here on have never been set */
  /* [customer][route]. An entry with the sign bit is outdated, and its magnitude an estimate. */
  float *bounds;
  uint32_t version;            /* counts the calls of insertion_bounds_invalidate_route */
  uint32_t *customer_versions; /* when each customer's entries were last compared with the routes */
  /* By route. */
  uint32_t *route_versions;
  float *free_weights, *free_areas; /* a negative area hides the route */
  int32_t *keys;                    /* of the current query: an entry, and the route's index */
  int32_t min_key;
  float infeasible_estimate; /* the estimate that replaces an outdated infinite entry */
} InsertionBounds;

void insertion_bounds_init(InsertionBounds *cache, int stop_count);
void insertion_bounds_clear(InsertionBounds *cache);

/* Marks all entries of route `index` as outdated. A new route is hidden. */
void insertion_bounds_invalidate_route(InsertionBounds *cache, int index);

/* Shows route `index` to queries. The values are rounded up, so that none is missed. */
static inline void insertion_bounds_show_route(InsertionBounds *cache, int index,
                                               double free_weight, double free_area) {
  cache->free_weights[index] = (float)(free_weight * (1 + 1e-6));
  cache->free_areas[index] = (float)(free_area * (1 + 1e-6));
}

static inline void insertion_bounds_hide_route(InsertionBounds *cache, int index) {
  if (index < cache->route_count) cache->free_areas[index] = -1;
}

/* Starts a query for the routes that have room for a customer of this weight and area. */
void insertion_bounds_start_query(InsertionBounds *cache, int customer, double weight, double area);
/* Returns the query's next route in ascending order of entry; -1 if none is within `max_bound`. */
static inline int insertion_bounds_peek_route(const InsertionBounds *cache, double max_bound) {
  union {
    int32_t bits;
    float value;
  } bound = {cache->min_key & ~KEY_INDEX_MASK};
  /* The key of a full route reads as NAN. */
  return bound.value <= max_bound ? cache->min_key & KEY_INDEX_MASK : -1;
}
/* Advances the query past that route. */
void insertion_bounds_remove_min_key(InsertionBounds *cache);

static inline float *insertion_bounds_get_entry(InsertionBounds *cache, int customer, int index) {
  return &cache->bounds[(int64_t)customer * cache->route_capacity + index];
}
