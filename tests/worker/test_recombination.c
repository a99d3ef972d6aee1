/* Set partitioning over the routes of annealing, against brute force over the same routes. */
#include "support/test.h"

#include "support/instance_generator.h"
#include "support/worker_fixture.h"
#include "worker/primal/recombination.h"

enum { CUSTOMER_COUNT = 14 };

/* Returns the least cost of a partition of all customers into routes of `routes`. */
static double compute_best_partition(const RouteList *routes) {
  enum { SET_COUNT = 1 << CUSTOMER_COUNT };
  g_autofree double *costs = g_new(double, SET_COUNT);
  for (int set = 0; set < SET_COUNT; set++) costs[set] = set ? INFINITY : 0;
  for (int r = 0; r < route_list_count(routes); r++) {
    RouteView route = route_list_get(routes, r);
    int members = 0;
    for (int k = 0; k < route.count; k++) members |= 1 << (route.customers[k] - 1);
    for (int set = 0; set < SET_COUNT; set++)
      if (!(set & members))
        costs[set | members] = fmin(costs[set | members], costs[set] + routes->routes[r].cost);
  }
  return costs[SET_COUNT - 1];
}

static void ignore_plan(void *, const Plan *) {}

/* The incumbent is the plan of savings, and the host never sees those of annealing. */
static void finds_the_best_partition_of_the_visited_routes(void **) {
  int improved_count = 0;
  for (uint64_t seed = 0; seed < 20; seed++) {
    g_autoptr(Instance) instance = generator_new_instance(
        (TestInstanceParams){.seed = seed,
                             .customers = CUSTOMER_COUNT,
                             .features = 1U << FEATURE_WEIGHTS | (seed % 2) << FEATURE_WINDOWS});
    Settings settings = settings_default();
    HostState host = host_state_new(instance, &settings);
    g_autoptr(WorkerFixture) fixture = worker_fixture_new(&host);
    PrimalState *primal = fixture->worker->primal;
    heuristic_construct(primal->search);
    if (!host.incumbent) continue;
    double initial_cost = host.incumbent->cost;
    heuristic_free(primal->search);
    primal->search = heuristic_new(instance, fixture->oracle, nullptr, seed, ignore_plan, nullptr);
    heuristic_continue(primal->search, 2000, 2000);
    RouteList routes = {};
    heuristic_collect_routes(primal->search, INT_MAX, &routes);

    recombination_run(fixture->worker, 1);
    assert_near(host.incumbent->cost, initial_cost, 0);
    recombination_run(fixture->worker, INT64_MAX);
    assert_null(fixture->worker->error);
    assert_true(host.incumbent->cost <= compute_best_partition(&routes) + 1e-6);
    improved_count += host.incumbent->cost < initial_cost;
    route_list_clear(&routes);
    plan_free(host.incumbent);
  }
  assert_true(improved_count >= 5);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(finds_the_best_partition_of_the_visited_routes),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
