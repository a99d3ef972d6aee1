/* The heuristic against brute force, on every variant of the problem. */
#include "support/test.h"

#include "base/array.h"
#include "base/random.h"
#include "heuristic/heuristic.h"
#include "model/verify.h"
#include "support/brute.h"
#include "support/solve_case.h"

typedef struct {
  const Instance *instance;
  Settings settings;
  Stats stats;
  CancellationToken cancellation;
  int polls_left;
  LoadingOracle *oracle;
  Heuristic *heuristic;
  Plan *best;
} HeuristicFixture;

static void record_plan(void *context, const Plan *plan) {
  HeuristicFixture *fixture = context;
  g_autoptr(GPtrArray) violations = g_ptr_array_new_with_free_func(g_free);
  if (!plan_verify(fixture->instance, plan, violations))
    fail_msg("%s: %s", fixture->instance->name, (const char *)violations->pdata[0]);
  assert_true(!fixture->best || plan->cost <= fixture->best->cost);
  plan_free(fixture->best);
  fixture->best = plan_copy(plan);
}

static bool is_poll_limit_reached(void *context) {
  return ((HeuristicFixture *)context)->polls_left-- <= 0;
}

static void fixture_init(HeuristicFixture *fixture, const Instance *instance) {
  *fixture = (HeuristicFixture){.instance = instance,
                                .settings = settings_default(),
                                .cancellation = {is_poll_limit_reached, fixture},
                                .polls_left = INT32_MAX};
  fixture->oracle = oracle_new(instance, &fixture->settings, &fixture->stats, nullptr);
  fixture->heuristic =
      heuristic_new(instance, fixture->oracle, &fixture->cancellation, 1, record_plan, fixture);
}

/* Returns the best cost. */
static double fixture_finish(HeuristicFixture *fixture) {
  double cost = fixture->best ? fixture->best->cost : INFINITY;
  heuristic_free(fixture->heuristic);
  oracle_free(fixture->oracle);
  plan_free(fixture->best);
  return cost;
}

static double run_heuristic(const Instance *instance, int64_t iterations) {
  HeuristicFixture fixture;
  fixture_init(&fixture, instance);
  heuristic_construct(fixture.heuristic);
  heuristic_improve(fixture.heuristic, iterations / 4);
  heuristic_improve(fixture.heuristic, iterations);
  return fixture_finish(&fixture);
}

static void small_instances_are_nearly_always_solved(void **) {
  int feasible_count = 0, unsolved_count = 0, suboptimal_count = 0;
  for (int seed = 0; seed < MAX(300, series_scale_count(1000)); seed++) {
    g_autoptr(Instance) instance = generator_new_instance(generator_draw_params(seed, 1, 8));
    double optimum = brute_compute_optimum(instance), cost = run_heuristic(instance, 1000);
    double tolerance = 1e-6 + 1e-12 * optimum;
    assert_true(cost == optimum || cost >= optimum - tolerance);
    if (optimum == INFINITY) continue;
    feasible_count++;
    unsolved_count += cost == INFINITY;
    suboptimal_count += cost > optimum + tolerance;
  }
  assert_in_range(unsolved_count, 0, MAX(3, feasible_count / 200));
  assert_in_range(suboptimal_count, 0, feasible_count / 30);
}

static Instance *generate_instance(uint64_t seed, int customers) {
  TestInstanceParams params = generator_draw_params(seed, customers, customers);
  generator_set_feature(&params, FEATURE_OPTIONAL, false);
  generator_set_feature(&params, FEATURE_TIGHT_FLEET, false);
  return generator_new_instance(params);
}

static void result_is_deterministic(void **) {
  int plans = 0;
  for (uint64_t seed = 0; seed < (uint64_t)series_scale_count(6); seed++) {
    g_autoptr(Instance) instance = generate_instance(seed, 150);
    double cost = run_heuristic(instance, 1000);
    assert_near(cost, run_heuristic(instance, 1000), 0);
    plans += cost < INFINITY;
  }
  assert_true(plans > 0);
}

static void adopted_routes_are_kept_and_completed(void **) {
  int adopted = 0;
  for (uint64_t seed = 0; seed < 20; seed++) {
    g_autoptr(Instance) instance = generate_instance(seed, 20);
    HeuristicFixture first, second;
    fixture_init(&first, instance);
    fixture_init(&second, instance);
    heuristic_improve(first.heuristic, 3000);
    if (first.best) {
      RouteView views[20];
      int count = arrcount(first.best->routes);
      for (int r = 0; r < count; r++) views[r] = route_get_view(&first.best->routes[r]);
      heuristic_adopt(second.heuristic, views, count - 1);
      heuristic_adopt(second.heuristic, views, count);
      assert_true(second.best && second.best->cost <= first.best->cost * (1 + 1e-9));
      adopted++;
    }
    fixture_finish(&first);
    fixture_finish(&second);
  }
  assert_true(adopted >= 10);
}

/* Returns the best cost after `slice_count` calls, with a short run between them if
 * `is_interrupted`. */
static double run_slices(const Instance *instance, int slice_count, bool is_interrupted) {
  enum { ITERATIONS = 12000 };
  HeuristicFixture fixture;
  fixture_init(&fixture, instance);
  for (int slice = 0; slice < slice_count; slice++) {
    int iterations = ITERATIONS / slice_count;
    heuristic_continue(fixture.heuristic, iterations, iterations * (slice_count - slice));
    if (!is_interrupted) continue;
    heuristic_adopt(fixture.heuristic, nullptr, 0);
    heuristic_improve(fixture.heuristic, 5);
  }
  return fixture_finish(&fixture);
}

static void paused_run_is_as_good_as_a_whole_one(void **) {
  double sliced_ratio = 0, interrupted_ratio = 0;
  int seed_count = MAX(2, series_scale_count(6));
  for (uint64_t seed = 0; seed < (uint64_t)seed_count; seed++) {
    TestInstanceParams params = {.seed = seed,
                                 .customers = 150,
                                 .features = 1U << FEATURE_WEIGHTS | (seed % 2) << FEATURE_WINDOWS};
    g_autoptr(Instance) instance = generator_new_instance(params);
    double expected = run_slices(instance, 1, false);
    sliced_ratio += run_slices(instance, 60, false) / expected / seed_count;
    interrupted_ratio += run_slices(instance, 60, true) / expected / seed_count;
  }
  assert_near(sliced_ratio, 1, 0.01);
  assert_near(interrupted_ratio, 1, 0.01);
}

/* Random locations, with weights that fill `vehicle_count` vehicles of capacity 200 to `load`. */
static Instance *generate_planted_instance(uint64_t seed, int vehicle_count, int load) {
  enum { ROUTE_SIZE = 4 };
  Instance *instance = generator_new_instance(
      (TestInstanceParams){.seed = seed, .customers = ROUTE_SIZE * vehicle_count});
  Random random = {seed};
  for (int i = 1, remaining = load; i < instance->stop_count; i++) {
    int weight = i % ROUTE_SIZE ? random_draw_between(&random, load / 8, load / 3 - 1) : remaining;
    instance->stops[i].weight = weight;
    remaining = i % ROUTE_SIZE ? remaining - weight : load;
  }
  instance->fleet[0].capacity = 200;
  instance->fleet[0].fixed_cost = 0;
  return instance;
}

static void exactly_full_fleet_gets_a_plan(void **) {
  for (uint64_t seed = 0; seed < (uint64_t)series_scale_count(5); seed++) {
    g_autoptr(Instance) instance = generate_planted_instance(seed, 30, 200);
    instance->fleet[0].count = 30;
    instance_derive(instance);
    assert_true(run_heuristic(instance, 100000) < INFINITY);
  }
}

static void fixed_costs_lead_to_the_smallest_fleet(void **) {
  enum { VEHICLE_COUNT = 15, FIXED_COST = 300 };
  for (uint64_t seed = 0; seed < (uint64_t)series_scale_count(5); seed++) {
    g_autoptr(Instance) instance = generate_planted_instance(seed, VEHICLE_COUNT, 198);
    instance->fleet[0].fixed_cost = FIXED_COST;
    instance_derive(instance);
    HeuristicFixture fixture;
    fixture_init(&fixture, instance);
    heuristic_improve(fixture.heuristic, 20000);
    assert_int_equal(arrcount(fixture.best->routes), VEHICLE_COUNT);
    fixture_finish(&fixture);
  }
}

/* Four vehicles of 150 cost more than five of 120, and no exchange of one or two is cheaper. */
static void fleet_reduction_exchanges_several_vehicles(void **) {
  enum { SMALL_COUNT = 5, CUSTOMER_COUNT = 20 };
  for (uint64_t seed = 0; seed < (uint64_t)series_scale_count(5); seed++) {
    g_autoptr(Instance) instance = instance_new(CUSTOMER_COUNT + 1, 0, 2);
    Random random = {seed};
    for (int from = 0; from <= CUSTOMER_COUNT; from++) {
      instance->stops[from].weight = from ? 30 : 0;
      for (int to = 0; to <= CUSTOMER_COUNT; to++)
        instance->distances[from * (CUSTOMER_COUNT + 1) + to] = random_draw_between(&random, 1, 9);
    }
    instance->fleet[0].capacity = 120;
    instance->fleet[0].fixed_cost = 1000;
    instance->fleet[1].capacity = 150;
    instance->fleet[1].fixed_cost = 1300;
    instance_derive(instance);
    HeuristicFixture fixture;
    fixture_init(&fixture, instance);
    heuristic_improve(fixture.heuristic, 10000);
    assert_int_equal(arrcount(fixture.best->routes), SMALL_COUNT);
    assert_true(fixture_finish(&fixture) < 4 * 1300);
  }
}

static void collected_routes_are_feasible_and_ranked(void **) {
  int total_count = 0;
  for (uint64_t seed = 0; seed < 12; seed++) {
    g_autoptr(Instance) instance = generate_instance(seed, 20);
    HeuristicFixture fixture;
    fixture_init(&fixture, instance);
    assert_false(heuristic_continue(fixture.heuristic, 1000, 3000));
    assert_true(heuristic_continue(fixture.heuristic, 2001, 2000));
    RouteList all = {}, best = {};
    heuristic_collect_routes(fixture.heuristic, INT_MAX, &all);
    heuristic_collect_routes(fixture.heuristic, 3, &best);
    assert_int_equal(route_list_count(&best), MIN(3, route_list_count(&all)));
    for (int r = 0; r < route_list_count(&all); r++) {
      RouteView route = route_list_get(&all, r);
      assert_true(route_is_elementary(route) && route_is_resource_feasible(instance, route));
      assert_int_equal(oracle_check_route(fixture.oracle, route, 0), PACKING_FEASIBLE);
      assert_near(all.routes[r].cost, route_compute_cost(instance, route), 0);
      if (r < route_list_count(&best)) assert_near(best.routes[r].cost, all.routes[r].cost, 0);
    }
    total_count += route_list_count(&all);
    route_list_clear(&all);
    route_list_clear(&best);
    fixture_finish(&fixture);
  }
  assert_true(total_count > 12 * 20);
}

static void cancellation_ends_unlimited_run(void **) {
  g_autoptr(Instance) instance = generate_instance(1, 30);
  for (int polls = 0; polls < 5; polls++) {
    HeuristicFixture fixture;
    fixture_init(&fixture, instance);
    fixture.polls_left = polls;
    heuristic_improve(fixture.heuristic, INT64_MAX);
    assert_int_equal(fixture.polls_left, -1);
    fixture_finish(&fixture);
  }
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(small_instances_are_nearly_always_solved),
      cmocka_unit_test(result_is_deterministic),
      cmocka_unit_test(adopted_routes_are_kept_and_completed),
      cmocka_unit_test(paused_run_is_as_good_as_a_whole_one),
      cmocka_unit_test(exactly_full_fleet_gets_a_plan),
      cmocka_unit_test(fixed_costs_lead_to_the_smallest_fleet),
      cmocka_unit_test(fleet_reduction_exchanges_several_vehicles),
      cmocka_unit_test(collected_routes_are_feasible_and_ranked),
      cmocka_unit_test(cancellation_ends_unlimited_run),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
