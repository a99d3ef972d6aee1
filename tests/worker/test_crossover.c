/* Crossover of plans, by itself and inside regions. */
#include "model/verify.h"
#include "support/solve_case.h"
#include "support/test.h"
#include "support/worker_fixture.h"
#include "worker/primal/crossover.h"
#include "worker/primal/region.h"
#include "worker/primal/scheduler.h"

static Instance *generate_instance(uint64_t seed) {
  return generator_new_instance(generator_draw_params(seed, 30, 40));
}

/* A short run's plan, or null. */
static Plan *find_plan(const Instance *instance, uint64_t seed) {
  Settings settings = settings_default();
  settings.seed = seed;
  HostState state = host_state_new(instance, &settings);
  g_autoptr(WorkerFixture) fixture = worker_fixture_new(&state);
  primal_find_initial_plan(fixture->worker);
  return state.incumbent;
}

static void test_offspring_is_valid_and_cheaper_than_both(void **) {
  int offspring_count = 0;
  for (int seed = 1; seed <= MAX(20, series_scale_count(60)); seed++) {
    g_autoptr(Instance) instance = generate_instance(seed);
    g_autoptr(Plan) first = find_plan(instance, 1);
    g_autoptr(Plan) second = find_plan(instance, 2);
    if (!first || !second) continue;
    assert_null(crossover_run(instance, first, first));
    g_autoptr(Plan) offspring = crossover_run(instance, first, second);
    if (!offspring) continue;
    offspring_count++;
    assert_true(plan_verify(instance, offspring, nullptr));
    assert_true(offspring->cost < fmin(first->cost, second->cost));
  }
  assert_true(offspring_count > 0);
}

/* Returns the plan with a route for each customer of its first route, or null if that is invalid.
 */
static Plan *split_first_route(const Worker *worker, const Plan *plan) {
  g_autoptr(Plan) split = plan_new();
  for (int r = 1; r < arrcount(plan->routes); r++) plan_append_copy(split, &plan->routes[r]);
  for (int k = 0; plan->routes && k < arrcount(plan->routes[0].customers); k++) {
    RouteView route = {plan->routes[0].type, 1, &plan->routes[0].customers[k]};
    oracle_place_items(worker->oracle, plan_add_route(split, route), WORK_UNLIMITED);
  }
  split->cost = plan_compute_cost(worker->instance, split);
  return plan_verify(worker->instance, split, nullptr) ? g_steal_pointer(&split) : nullptr;
}

/* A region's worker crosses its plans with the routes that it started from. */
static void test_improved_regions_keep_placements(void **) {
  int improved_count = 0, annealed_count = 0;
  for (int seed = 291; seed < 291 + MAX(10, series_scale_count(30)); seed++) {
    g_autoptr(Instance) instance = generate_instance(seed);
    g_autoptr(Plan) good_plan = find_plan(instance, 1);
    Settings settings = settings_default();
    HostState state = host_state_new(instance, &settings);
    g_autoptr(WorkerFixture) fixture = worker_fixture_new(&state);
    g_autoptr(Plan) plan = good_plan ? split_first_route(fixture->worker, good_plan) : nullptr;
    g_autoptr(Plan) improved =
        plan ? region_improve_plan(fixture->worker, plan, 25, &(bool){false}) : nullptr;
    improved_count += improved != nullptr;
    assert_true(!improved || plan_verify(instance, improved, nullptr));
    g_autoptr(Plan) annealed = plan ? region_anneal_plan(fixture->worker, plan, 25, 300) : nullptr;
    annealed_count += annealed != nullptr;
    assert_true(!annealed ||
                (plan_verify(instance, annealed, nullptr) && annealed->cost < plan->cost));
  }
  assert_true(improved_count > 0 && annealed_count > 0);
}

static int count_cached_routes(const LoadingOracle *oracle, const Plan *plan) {
  int count = 0;
  for (int r = 0; r < arrcount(plan->routes); r++)
    count += oracle_lookup_attempt(oracle, route_get_view(&plan->routes[r]), 0) == PACKING_FEASIBLE;
  return count;
}

/* Positions off the size grid, as a file may have them, are not imported. */
static void test_imported_plan_needs_no_packing(void **) {
  int imported_count = 0;
  for (int seed = 1; seed <= MAX(10, series_scale_count(30)); seed++) {
    g_autoptr(Instance) instance = generate_instance(seed);
    g_autoptr(Plan) plan = find_plan(instance, 1);
    if (!plan) continue;
    Settings settings = settings_default();
    HostState state = host_state_new(instance, &settings);
    g_autoptr(WorkerFixture) fixture = worker_fixture_new(&state);
    LoadingOracle *oracle = fixture->worker->oracle;
    int trivial_count = count_cached_routes(oracle, plan);

    g_autoptr(Plan) shifted = plan_copy(plan);
    for (int r = 0; r < arrcount(shifted->routes); r++)
      if (arrcount(shifted->routes[r].placements) > 0) shifted->routes[r].placements[0].y += 0.25;
    oracle_import_plan(oracle, shifted);
    assert_int_equal(count_cached_routes(oracle, plan), trivial_count);

    oracle_import_plan(oracle, plan);
    assert_int_equal(count_cached_routes(oracle, plan), arrcount(plan->routes));
    imported_count += arrcount(plan->routes) - trivial_count;
    for (int r = 0; r < arrcount(plan->routes); r++)
      assert_true(oracle_place_items(oracle, &plan->routes[r], 0));
    assert_true(plan_verify(instance, plan, nullptr));
  }
  assert_true(imported_count > 0);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_offspring_is_valid_and_cheaper_than_both),
      cmocka_unit_test(test_improved_regions_keep_placements),
      cmocka_unit_test(test_imported_plan_needs_no_packing),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
