/* The vector queries of the insertion bounds against a scalar model. */
#include "support/test.h"

#include "base/random.h"
#include "heuristic/insertion_bounds.h"

enum { STOP_COUNT = 5, MAX_ROUTE_COUNT = 40, MAX_LOAD = 10, MAX_BOUND = 100 };

typedef struct {
  int free_weight, free_area; /* a negative area for a hidden route */
  bool is_current[STOP_COUNT];
  int bounds[STOP_COUNT];
} ModelRoute;

static void change_route(InsertionBounds *cache, ModelRoute *routes, int index, Random *random) {
  routes[index] = (ModelRoute){.free_weight = random_draw_below(random, MAX_LOAD),
                               .free_area = random_draw_below(random, MAX_LOAD) - 1};
  insertion_bounds_invalidate_route(cache, index);
  if (routes[index].free_area < 0)
    insertion_bounds_hide_route(cache, index);
  else
    insertion_bounds_show_route(cache, index, routes[index].free_weight, routes[index].free_area);
}

/* Runs one query to its end. Returns the number of current entries that it met. */
static int check_query(InsertionBounds *cache, ModelRoute *routes, int route_count,
                       Random *random) {
  int customer = random_draw_below(random, STOP_COUNT), current_count = 0;
  int weight = random_draw_below(random, MAX_LOAD), area = random_draw_below(random, MAX_LOAD);
  bool is_returned[MAX_ROUTE_COUNT] = {};
  float previous = 0;
  insertion_bounds_start_query(cache, customer, weight, area);
  for (int index; (index = insertion_bounds_peek_route(cache, INFINITY)) >= 0;
       insertion_bounds_remove_min_key(cache)) {
    assert_in_range(index, 0, route_count - 1);
    assert_false(is_returned[index]);
    is_returned[index] = true;
    ModelRoute *route = &routes[index];
    float *entry = insertion_bounds_get_entry(cache, customer, index);
    assert_true(fabsf(*entry) >= 0.99F * previous);
    previous = fabsf(*entry);
    if (signbit(*entry)) {
      *entry = (float)(route->bounds[customer] = random_draw_below(random, MAX_BOUND));
      route->is_current[customer] = true;
      continue;
    }
    assert_true(route->is_current[customer]);
    assert_near(*entry, route->bounds[customer], 0);
    assert_int_equal(insertion_bounds_peek_route(cache, *entry), index);
    assert_int_equal(insertion_bounds_peek_route(cache, *entry - 0.5), -1);
    current_count++;
  }
  for (int index = 0; index < route_count; index++)
    assert_int_equal(is_returned[index],
                     routes[index].free_weight >= weight && routes[index].free_area >= area);
  return current_count;
}

static void query_returns_routes_with_capacity_in_ascending_order(void **) {
  InsertionBounds cache;
  insertion_bounds_init(&cache, STOP_COUNT);
  ModelRoute routes[MAX_ROUTE_COUNT];
  Random random = {1};
  int route_count = 0, current_count = 0;
  for (int step = 0; step < 3000; step++) {
    if (step % 50 == 1 && route_count < MAX_ROUTE_COUNT)
      change_route(&cache, routes, route_count++, &random);
    else if (step % 3 == 2)
      change_route(&cache, routes, random_draw_below(&random, route_count), &random);
    current_count += check_query(&cache, routes, route_count, &random);
  }
  assert_true(current_count > 5000);
  insertion_bounds_clear(&cache);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(query_returns_routes_with_capacity_in_ascending_order),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
