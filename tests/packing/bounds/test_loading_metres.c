/* No feasible load may exceed a loading resource, and the resources must be tighter than area. */
#include "support/test.h"

#include "base/random.h"
#include "packing/oracle/oracle.h"
#include "support/brute.h"
#include "support/instance_generator.h"
#include "support/solve_case.h"
#include "train/generate.h"

enum { CUSTOMER_COUNT = 8 };

static bool exceeds_resource(const LoadingResources *list, const int *customers, int count) {
  for (int r = 0; r < list->count; r++) {
    int64_t total = 0;
    for (int k = 0; k < count; k++) total += list->resources[r].consumptions[customers[k]];
    if (total > list->resources[r].limit) return true;
  }
  return false;
}

static int64_t sum_areas(const Instance *instance, const int *customers, int count) {
  int64_t area = 0;
  for (int k = 0; k < count; k++) area += instance->stops[customers[k]].area;
  return area;
}

static void test_resources_against_brute_force(void **) {
  int cut_count = 0;
  for (int seed = 0; seed < series_scale_count(200); seed++) {
    TestInstanceParams params = generator_draw_params(seed, CUSTOMER_COUNT, CUSTOMER_COUNT);
    generator_set_feature(&params, FEATURE_ITEMS, true);
    g_autoptr(Instance) instance = generator_new_instance(params);
    for (int type = 0; type < instance->type_count; type++) {
      LoadingResources list = loading_resources_compute(instance, type);
      for (unsigned set = 1; set < 1U << CUSTOMER_COUNT; set++) {
        int customers[CUSTOMER_COUNT], count = 0;
        for (int k = 0; k < CUSTOMER_COUNT; k++)
          if (set >> k & 1) customers[count++] = k + 1;
        if (sum_areas(instance, customers, count) > vehicle_area(&instance->fleet[type]) ||
            !exceeds_resource(&list, customers, count))
          continue;
        assert_false(brute_loads(instance, type, customers, count, false));
        cut_count++;
      }
      loading_resources_clear(&list);
    }
  }
  assert_true(cut_count > series_scale_count(1000));
}

/* Floors whose sizes have no common divisor exercise the rounding of sizes and of limits. */
static void test_resources_against_packer(void **) {
  enum { COUNT = 40 };
  static const int32_t floors[][2] = {{20, 40}, {2450, 6100}, {9646, 20011}, {999983, 1999993}};
  int cut_count = 0;
  for (int seed = 0; seed < MAX(12, series_scale_count(48)); seed++) {
    GeneratorParams parameters = {.customers = COUNT,
                                  .item_class = seed % 3 ? CLASS_PALLETS : 2,
                                  .width = floors[seed % 4][0],
                                  .length = floors[seed % 4][1],
                                  .rotate = seed / 4 % 2};
    g_autoptr(Instance) instance = generate_instance(&parameters, seed);
    Settings settings = settings_default();
    Stats stats = {};
    LoadingOracle *oracle = oracle_new(instance, &settings, &stats, nullptr);
    const LoadingResources *list = oracle_get_loading_resources(oracle, 0);
    Random random = {seed};
    int customers[COUNT];
    for (int k = 0; k < COUNT; k++) customers[k] = k + 1;
    for (int reduction = 0; reduction < 300 && list->count > 0; reduction++) {
      random_shuffle(&random, customers, COUNT);
      int count = 1;
      while (count < COUNT && !exceeds_resource(list, customers, count)) count++;
      if (sum_areas(instance, customers, count) > vehicle_area(instance->fleet)) continue;
      assert_false(
          oracle_try_packing(oracle, (RouteView){0, count, customers}, (RouteView){}, 2000));
      cut_count++;
    }
    oracle_free(oracle);
  }
  assert_true(cut_count > series_scale_count(300));
}

static LoadingResources compute_for_pallets(Item pallet, int32_t width, int32_t length) {
  enum { COUNT = 60 };
  g_autoptr(Instance) instance = instance_new(COUNT + 1, COUNT, 1);
  instance->fleet[0].width = width;
  instance->fleet[0].length = length;
  for (int i = 0; i < COUNT; i++) {
    instance->items[i] = pallet;
    instance->stops[i + 1].first_item = i;
    instance->stops[i + 1].item_count = 1;
  }
  instance_derive(instance);
  return loading_resources_compute(instance, 0);
}

static void test_pallet_capacities(void **) {
  const struct {
    Item pallet;
    int expected_count;
  } cases[] = {{{800, 1200, false}, 33},
               {{800, 1200, true}, 34},
               {{1000, 1200, false}, 22},
               {{1000, 1200, true}, 26}};
  for (size_t k = 0; k < G_N_ELEMENTS(cases); k++) {
    LoadingResources list = compute_for_pallets(cases[k].pallet, 2450, 13600);
    assert_int_equal(list.count, 1);
    assert_int_equal(list.resources[0].limit / list.resources[0].consumptions[1],
                     cases[k].expected_count);
    loading_resources_clear(&list);
  }
  assert_int_equal(compute_for_pallets((Item){800, 1200, true}, 2400, 12000).count, 0);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_resources_against_brute_force),
      cmocka_unit_test(test_resources_against_packer),
      cmocka_unit_test(test_pallet_capacities),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
