/* Reasons for infeasibility: each is given when it should be, and none is ever false. */
#include "support/test.h"

#include "model/infeasibility.h"
#include "packing/oracle/oracle.h"
#include "support/brute.h"
#include "support/instance_builder.h"
#include "support/instance_generator.h"

#include <string.h>

/* Customers A, B, ... who are 10 from the depot and from each other, with a 2 x 2 item each, on a
 * floor of 4 x 6. */
static Instance *build_instance(int customers) {
  Instance *instance = builder_new_instance(customers, 1, 10);
  builder_set_floor(instance, 0, 4, 6);
  for (int i = 1; i <= customers; i++) {
    instance->stops[i].id[0] = (char)('A' + i - 1);
    builder_add_item(instance, i, 2, 2);
  }
  return instance;
}

static void assert_reason_contains(char *reason, const char *expected) {
  if (!reason || !strstr(reason, expected))
    fail_msg("'%s' lacks '%s'", reason ? reason : "", expected);
  g_free(reason);
}

static char *find_reason(Instance *instance) {
  instance_derive(instance);
  return infeasibility_find_quick_proof(instance, nullptr);
}

static void time_bounds_use_shortest_paths(void **) {
  g_autoptr(Instance) instance = build_instance(2);
  instance->stops[2].due = 25;
  builder_set_arc(instance, 0, 2, 30);
  assert_null(find_reason(instance));
  instance->stops[1].service = 6;
  assert_reason_contains(find_reason(instance),
                         "Customer B cannot be reached in time: service can start at 26");
  instance->stops[2].penalty = 1;
  assert_null(find_reason(instance));
  instance->stops[0].due = 25;
  assert_reason_contains(find_reason(instance), "return in time from customer A");
  builder_set_arc(instance, 1, 0, INFINITY);
  builder_set_arc(instance, 1, 2, INFINITY);
  assert_reason_contains(find_reason(instance), "return from customer A: no road");
}

static void oversized_order_is_reported(void **) {
  g_autoptr(Instance) instance = build_instance(2);
  instance->items[1] = (Item){5, 1, false};
  assert_reason_contains(find_reason(instance),
                         "B has an item of 5 x 1 that fits no vehicle unless");
  instance->items[1].rotate = true;
  assert_null(find_reason(instance));
  instance->stops[1].weight = 7;
  instance->fleet[0].capacity = 6.5;
  assert_reason_contains(find_reason(instance),
                         "A has a weight of 7, but the greatest capacity is 6.5");
}

static void oracle_reports_items_that_do_not_fit_together(void **) {
  g_autoptr(Instance) instance = build_instance(2);
  instance->stops[1].item_count = 2;
  instance->stops[2].item_count = 0;
  instance->items[0] = (Item){4, 1, false};
  instance->items[1] = (Item){1, 6, false};
  assert_null(find_reason(instance));
  Settings settings = settings_default();
  Stats stats = {};
  LoadingOracle *oracle = oracle_new(instance, &settings, &stats, nullptr);
  assert_reason_contains(oracle_explain_infeasibility(oracle, WORK_UNLIMITED),
                         "items of customer A do not fit together");
  oracle_free(oracle);
}

static void vehicle_shortage_is_reported(void **) {
  g_autoptr(Instance) instance = build_instance(7);
  instance->fleet[0].count = 1;
  assert_reason_contains(find_reason(instance),
                         "at least 2 vehicles, but there is 1: the total area is 28");
  instance->fleet[0].count = 2;
  instance->fleet[0].capacity = 0.3;
  for (int i = 1; i <= 6; i++) instance->stops[i].weight = 0.1;
  assert_null(find_reason(instance));
  instance->stops[7].weight = 0.1;
  assert_reason_contains(find_reason(instance),
                         "at least 3 vehicles, but there are 2: the total weight");
  for (int i = 1; i <= 4; i++) instance->stops[i].due = 15;
  assert_reason_contains(find_reason(instance),
                         "at least 4 vehicles, but there are 2: no two of the "
                         "customers A, B, C and D");
  assert_reason_contains(infeasibility_describe_search_proof(instance),
                         "at least 3 vehicles, but there are 2");
  instance->fleet[0].count = 4;
  instance->use_all_vehicles = instance->no_single_stop_routes = true;
  assert_reason_contains(find_reason(instance), "All 4 vehicles must be used, each for two");
}

static void detour_removes_conflict_edge(void **) {
  g_autoptr(Instance) instance = build_instance(3);
  instance->fleet[0].count = 1;
  instance->stops[1].due = instance->stops[2].due = 15;
  assert_reason_contains(find_reason(instance), "at least 2 vehicles");
  builder_set_arc(instance, 1, 3, 2);
  builder_set_arc(instance, 3, 2, 2);
  assert_null(find_reason(instance));
}

static void feasible_instance_has_no_reason(void **) {
  int explained = 0;
  Settings settings = settings_default();
  for (uint64_t seed = 0; seed < 3000; seed++) {
    TestInstanceParams params = generator_draw_params(seed, 1, 6);
    generator_set_feature(&params, FEATURE_TIGHT_FLEET, seed % 4 != 0);
    g_autoptr(Instance) instance = generator_new_instance(params);
    Stats stats = {};
    LoadingOracle *oracle = oracle_new(instance, &settings, &stats, nullptr);
    g_autofree char *reason = infeasibility_find_quick_proof(instance, nullptr);
    if (!reason) reason = oracle_explain_infeasibility(oracle, WORK_UNLIMITED);
    oracle_free(oracle);
    if (reason && brute_compute_optimum(instance) < INFINITY)
      fail_msg("%s: %s", instance->name, reason);
    explained += reason != nullptr;
  }
  assert_true(explained > 100);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(time_bounds_use_shortest_paths),
      cmocka_unit_test(oversized_order_is_reported),
      cmocka_unit_test(oracle_reports_items_that_do_not_fit_together),
      cmocka_unit_test(vehicle_shortage_is_reported),
      cmocka_unit_test(detour_removes_conflict_edge),
      cmocka_unit_test(feasible_instance_has_no_reason),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
