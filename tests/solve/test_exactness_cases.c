/* An instance for each known way to lose exactness, with its optimum worked out by hand. */
#include "heuristic/heuristic.h"
#include "support/instance_builder.h"
#include "support/solve_case.h"
#include "support/test.h"
#include "support/wrap.h"

/* The savings plan is optimal on most of these, and would hide an inexact search. */
WRAP(heuristic_construct);
void wrapped_heuristic_construct(Heuristic *) {}

typedef struct {
  int from, to;
  double length;
} TestArc;

#define SET_ARCS(instance, ...)                                                                    \
  set_arcs(instance, (TestArc[]){__VA_ARGS__}, sizeof((TestArc[]){__VA_ARGS__}) / sizeof(TestArc))

static void set_arcs(Instance *instance, const TestArc *arcs, size_t count) {
  for (size_t k = 0; k < count; k++)
    builder_set_arc(instance, arcs[k].from, arcs[k].to, arcs[k].length);
}

/* With everything on, everything off, and each technique off beside the heuristics. */
static void assert_optimum(Instance *instance, double optimum) {
  instance_derive(instance);
  SolveCase solve_case = solve_case_new(instance, optimum);
  assert_true(solve_case_run(&solve_case, nullptr));
  solve_case.settings.without = WITHOUT_ALL;
  assert_true(solve_case_run(&solve_case, nullptr));
  for (int technique = 0; technique < TECHNIQUE_COUNT; technique++) {
    solve_case.settings.without = WITHOUT_HEURISTICS | 1U << technique;
    assert_true(solve_case_run(&solve_case, nullptr));
  }
}

/* At 3, the path by 1 is cheaper and smaller than that by 2, but its item crosses that of 4. */
static void a_smaller_area_does_not_dominate(void **) {
  g_autoptr(Instance) instance = builder_new_instance(4, 1, INFINITY);
  SET_ARCS(instance, {0, 1, 1}, {0, 2, 1}, {1, 0, 10}, {2, 0, 10}, {1, 3, 1}, {2, 3, 2}, {3, 4, 1},
           {4, 0, 1}, {3, 0, 50}, {0, 4, 50});
  builder_set_floor(instance, 0, 4, 4);
  builder_add_item(instance, 1, 1, 4);
  builder_add_item(instance, 2, 4, 2);
  builder_add_item(instance, 3, 1, 1);
  builder_add_item(instance, 4, 4, 1);
  assert_optimum(instance, 5 + 11);
}

/* The ring is long enough for an ng-route to forget 1, and to return cheaply through it. Two of
 * its item are within the area and do not load, which says nothing of the ring's set. */
static void a_repeated_customer_does_not_make_its_set_infeasible(void **) {
  enum { RING = 24 };
  g_autoptr(Instance) instance = builder_new_instance(RING, 1, INFINITY);
  for (int i = 1; i <= RING; i++) builder_set_arc(instance, i, i % RING + 1, 1);
  builder_set_edge(instance, 0, 1, 1);
  builder_set_arc(instance, RING, 0, 50);
  builder_set_floor(instance, 0, 5, 5);
  builder_add_item(instance, 1, 3, 3);
  builder_add_item(instance, 2, 2, 2);
  assert_optimum(instance, RING + 50);
}

/* Five customers in pairs leave the LP fractional, so cuts and branching give arcs their own duals.
 * The first pair is cheaper in one direction by 1. */
static void enumeration_keeps_the_order_of_least_true_cost(void **) {
  g_autoptr(Instance) instance = builder_new_instance(5, 1, 12);
  for (int i = 1; i <= 5; i++) {
    builder_set_edge(instance, 0, i, 100);
    instance->stops[i].weight = 1;
  }
  instance->fleet[0].capacity = 2.5;
  SET_ARCS(instance, {1, 2, 10}, {2, 1, 9}, {2, 3, 10}, {3, 4, 10}, {4, 5, 10}, {5, 1, 10});
  assert_optimum(instance, 209 + 210 + 200);
}

/* Both pairs are cheaper on the one van, and only 3 and 4 are light enough for the truck. */
static void enumeration_keeps_a_set_for_each_vehicle_type(void **) {
  g_autoptr(Instance) instance = builder_new_instance(4, 2, 10);
  instance->fleet[0].count = 1;
  instance->fleet[0].capacity = 6;
  instance->fleet[1].capacity = 4;
  instance->fleet[1].fixed_cost = 7;
  for (int i = 1; i <= 4; i++) instance->stops[i].weight = i <= 2 ? 3 : 2;
  assert_optimum(instance, 30 + 37);
}

/* The cheapest order, 1 2 3, would put the wide item between the two long ones. */
static void a_more_expensive_order_may_be_the_only_lifo_order(void **) {
  g_autoptr(Instance) instance = builder_new_instance(3, 1, 50);
  SET_ARCS(instance, {0, 1, 10}, {1, 2, 1}, {2, 3, 1}, {3, 0, 10}, {1, 3, 2}, {3, 2, 2},
           {2, 0, 11});
  builder_set_floor(instance, 0, 2, 3);
  builder_add_item(instance, 1, 1, 2);
  builder_add_item(instance, 2, 2, 1);
  builder_add_item(instance, 3, 1, 2);
  assert_optimum(instance, 22);
  instance->lifo = true;
  assert_optimum(instance, 25);
}

/* The label that comes straight to 2 is better in every way, but may not return to the depot. */
static void a_single_stop_does_not_dominate_a_longer_path(void **) {
  g_autoptr(Instance) instance = builder_new_instance(4, 1, INFINITY);
  SET_ARCS(instance, {0, 2, 1}, {2, 0, 1}, {0, 1, 20}, {1, 2, 20}, {0, 3, 1}, {3, 4, 1}, {4, 0, 1},
           {3, 1, 1}, {1, 4, 1});
  assert_optimum(instance, 2 + 4);
  instance->no_single_stop_routes = true;
  assert_optimum(instance, 41 + 3);
}

static void an_empty_route_does_not_use_a_vehicle(void **) {
  g_autoptr(Instance) instance = builder_new_instance(2, 1, 10);
  instance->use_all_vehicles = true;
  instance->fleet[0].count = 2;
  assert_optimum(instance, 40);
  instance->fleet[0].count = 3;
  assert_optimum(instance, INFINITY);
}

/* Ten squares tile 65 x 47 in one way only. One vehicle must take them all. */
static void a_load_that_is_hard_to_place_still_fits(void **) {
  g_autoptr(Instance) instance = builder_new_instance(5, 1, 10);
  builder_set_floor(instance, 0, 65, 47);
  const int sides[] = {25, 3, 24, 5, 23, 6, 22, 11, 19, 17};
  for (int k = 0; k < 10; k++) builder_add_item(instance, k / 2 + 1, sides[k], sides[k]);
  instance->fleet[0].count = 1;
  assert_optimum(instance, 60);
  builder_set_floor(instance, 0, 64, 48); /* more area, but the squares do not go in */
  assert_optimum(instance, INFINITY);
}

/* In one cluster no two items load together, and in the other no two weights. So each route needs
 * one of the longest arcs, which pricing on a reduced graph does not see. */
static Instance *create_two_clusters(int cluster_size) {
  Instance *instance = builder_new_instance(2 * cluster_size, 1, 1);
  builder_set_floor(instance, 0, 5, 5);
  instance->fleet[0].capacity = 10;
  for (int i = 1; i <= cluster_size; i++) {
    builder_add_item(instance, i, 3, 3);
    instance->stops[cluster_size + i].weight = 6;
    builder_set_edge(instance, 0, i, 100);
    builder_set_edge(instance, 0, cluster_size + i, 100);
    for (int j = 1; j <= cluster_size; j++) builder_set_edge(instance, i, cluster_size + j, 150);
  }
  return instance;
}

static void heuristic_pricing_gives_no_bound(void **) {
  g_autoptr(Instance) instance = create_two_clusters(12);
  assert_optimum(instance, 12 * 350);
}

static void a_truncated_enumeration_or_a_cancelled_node_gives_no_bound(void **) {
  g_autoptr(Instance) instance = create_two_clusters(12);
  instance_derive(instance);
  SolveCase solve_case = solve_case_new(instance, 12 * 350);
  solve_case.settings.without = WITHOUT_HEURISTICS;
  solve_case.settings.memory_limit = 1;
  for (solve_case.stop_at_report = 0; solve_case.stop_at_report <= 8; solve_case.stop_at_report++)
    assert_true(solve_case_run(&solve_case, nullptr));
}

/* The direct arc to 2 is too slow, and so is its direct arc to the depot. */
static void a_customer_who_cannot_be_served_alone_can_be_served(void **) {
  g_autoptr(Instance) instance = builder_new_instance(3, 1, 100);
  SET_ARCS(instance, {0, 1, 1}, {1, 2, 1}, {2, 3, 1}, {3, 0, 1}, {1, 0, 1}, {0, 3, 1});
  instance->stops[2].due = 2;
  instance->stops[0].due = 4;
  assert_optimum(instance, 4);
}

/* From 1, customer 3 is out of reach directly, but not by way of 2. */
static void a_detour_can_reach_the_unreachable(void **) {
  g_autoptr(Instance) instance = builder_new_instance(3, 1, 30);
  SET_ARCS(instance, {0, 1, 5}, {1, 2, 1}, {2, 3, 1}, {0, 3, 7});
  instance->stops[1].due = 5;
  instance->stops[3].due = 7;
  assert_optimum(instance, 37);
}

/* Covering would send both routes through 1, for 6 in all. */
static void a_shortcut_through_a_customer_serves_one_route(void **) {
  g_autoptr(Instance) instance = builder_new_instance(3, 1, 100);
  SET_ARCS(instance, {0, 1, 1}, {1, 2, 1}, {1, 3, 1}, {2, 0, 1}, {3, 0, 1});
  instance->stops[2].weight = instance->stops[3].weight = instance->fleet[0].capacity = 1;
  assert_optimum(instance, 3 + 101);
}

static void a_route_and_its_reverse_differ(void **) {
  g_autoptr(Instance) instance = builder_new_instance(6, 1, 40);
  for (int i = 0; i <= 6; i++) builder_set_arc(instance, (i + 1) % 7, i, 1);
  assert_optimum(instance, 7);
}

/* There are more customers than an ng-set holds. The work is exponential in their number. */
static void cycles_that_use_no_resource_end(void **) {
  int customer_count = CLAMP(series_scale_count(11), 9, 11);
  g_autoptr(Instance) instance = builder_new_instance(customer_count, 1, 0);
  for (int i = 1; i <= customer_count; i++) builder_set_edge(instance, 0, i, 10);
  assert_optimum(instance, 20);
}

/* Two vehicles have to cross between the pairs, which no single stop prepares the LP for. */
static void no_cost_is_too_large_for_the_artificial_columns(void **) {
  for (int digits = 3; digits <= 15; digits += 4) {
    double distance = pow(10, digits);
    g_autoptr(Instance) instance = builder_new_instance(4, 1, distance);
    for (int i = 1; i <= 4; i++) {
      builder_set_edge(instance, 0, i, 1);
      instance->stops[i].weight = i <= 2 ? 4 : 6;
    }
    builder_set_edge(instance, 1, 2, 1);
    instance->fleet[0].capacity = 10;
    instance->fleet[0].count = 2;
    assert_optimum(instance, 2 * distance + 4);
    instance->stops[1].weight = 3;
    instance->stops[2].weight = 5;
    assert_optimum(instance, INFINITY);
  }
}

static void decimal_weights_fill_a_vehicle_exactly(void **) {
  g_autoptr(Instance) instance = builder_new_instance(2, 1, 10);
  instance->stops[1].weight = 0.1;
  instance->stops[2].weight = 0.2;
  instance->fleet[0].capacity = 0.3;
  assert_optimum(instance, 30);
  instance->fleet[0].capacity = 0.2999999;
  assert_optimum(instance, 40);
}

static void decimal_times_meet_a_window_exactly(void **) {
  g_autoptr(Instance) instance = builder_new_instance(2, 1, INFINITY);
  SET_ARCS(instance, {0, 1, 0.1}, {1, 2, 0.2}, {2, 0, 0.3});
  instance->stops[2].due = 0.3;
  instance->stops[0].due = 0.6;
  assert_optimum(instance, 0.6);
  instance->stops[2].due = 0.2999999;
  assert_optimum(instance, INFINITY);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_smaller_area_does_not_dominate),
      cmocka_unit_test(a_repeated_customer_does_not_make_its_set_infeasible),
      cmocka_unit_test(enumeration_keeps_the_order_of_least_true_cost),
      cmocka_unit_test(enumeration_keeps_a_set_for_each_vehicle_type),
      cmocka_unit_test(a_more_expensive_order_may_be_the_only_lifo_order),
      cmocka_unit_test(a_single_stop_does_not_dominate_a_longer_path),
      cmocka_unit_test(an_empty_route_does_not_use_a_vehicle),
      cmocka_unit_test(a_load_that_is_hard_to_place_still_fits),
      cmocka_unit_test(heuristic_pricing_gives_no_bound),
      cmocka_unit_test(a_truncated_enumeration_or_a_cancelled_node_gives_no_bound),
      cmocka_unit_test(a_customer_who_cannot_be_served_alone_can_be_served),
      cmocka_unit_test(a_detour_can_reach_the_unreachable),
      cmocka_unit_test(a_shortcut_through_a_customer_serves_one_route),
      cmocka_unit_test(a_route_and_its_reverse_differ),
      cmocka_unit_test(cycles_that_use_no_resource_end),
      cmocka_unit_test(no_cost_is_too_large_for_the_artificial_columns),
      cmocka_unit_test(decimal_weights_fill_a_vehicle_exactly),
      cmocka_unit_test(decimal_times_meet_a_window_exactly),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
