/* rmp_compute_reduced_costs against coefficients that are computed one cut at a time. */
#include "support/explicit_master.h"
#include "support/test.h"
#include "worker/rmp/reduced_costs.h"

/* Up to three blocks of cuts, and routes that repeat customers often enough for any coefficient. */
enum { MAX_CUT_COUNT = 600, ROUTE_COUNT = 20, MAX_ROUTE_LENGTH = 24 };

static int large_coefficient_count;

static Cut draw_cut(int stop_count, bool has_rank_one, Random *random) {
  int customers[MAX_RANK_ONE_SIZE], count = 0;
  Multipliers multipliers = {.denominator = has_rank_one ? random_draw_between(random, 2, 4) : 2};
  for (int c = 1; c < stop_count && count < MAX_RANK_ONE_SIZE; c++) {
    if (count > 0 && random_draw_below(random, 2)) continue;
    multipliers.numerators[count] = random_draw_between(random, 1, multipliers.denominator - 1);
    customers[count++] = c;
  }
  if (random_draw_below(random, 3) == 0)
    return cut_new(random_draw_below(random, 2) ? CUT_CAPACITY : CUT_FEW_ENTRIES, 1, customers,
                   count);
  Cut cut = cut_new_rank_one(customers, &multipliers, count);
  for (int arc = stop_count; arc < stop_count * stop_count; arc++)
    if (arc % stop_count > 0 && random_draw_below(random, 4)) arrput(cut.memory, arc);
  return cut;
}

static void add_random_cuts(Rmp *rmp, Random *random) {
  Cut cuts[MAX_CUT_COUNT];
  int count = random_draw_between(random, 0, MAX_CUT_COUNT),
      rank_one_count = random_draw_between(random, 0, count);
  for (int c = 0; c < count; c++)
    cuts[c] = draw_cut(rmp->worker->instance->stop_count, c < rank_one_count, random);
  rmp_add_cuts(rmp, cuts, count);
}

static double compute_reduced_cost(const Rmp *rmp, const double *duals, int index) {
  RouteView route = route_list_get(rmp->routes, index);
  double cost = rmp->routes->routes[index].cost - rmp_get_duals(rmp, duals, route.type).vehicle;
  for (int k = 0; k < route.count; k++) cost -= duals[route.customers[k]];
  for (int c = 0; c < arrcount(rmp->cuts); c++) {
    int coefficient = compute_cut_coefficient(rmp->worker->instance, &rmp->cuts[c], route,
                                              rmp_is_enumerated(rmp));
    cost -= coefficient * duals[rmp->base_row_count + c];
    large_coefficient_count += coefficient > 3;
  }
  return cost;
}

static void check_reduced_costs(ExplicitMaster *master) {
  g_autoptr(Subproblem) root = explicit_master_solve_root(master, COSTS_TRUE);
  const Instance *instance = master->host.instance;
  g_autoptr(Rmp) rmp = rmp_new(root->rmp->worker, root->network);
  Random random = {master->seed};
  add_random_cuts(rmp, &random);
  int routes[ROUTE_COUNT];
  for (int r = 0; r < ROUTE_COUNT; r++) {
    int customers[MAX_ROUTE_LENGTH],
        count = random_draw_between(&random, 1, r % 2 ? MAX_ROUTE_LENGTH : 5);
    for (int k = 0; k < count; k++)
      customers[k] = random_draw_between(&random, 1, instance->stop_count - 1);
    routes[r] = route_list_add(&rmp->own_routes, instance, (RouteView){0, 1, customers});
    for (int k = 1; k < count; k++) arrput(rmp->own_routes.customers, customers[k]);
    rmp->own_routes.routes[r].count = count;
    rmp->own_routes.routes[r].cost = r; /* the route need not be feasible */
  }
  g_autofree double *duals = g_new(double, lp_get_row_count(rmp->lp));
  for (int row = 0; row < lp_get_row_count(rmp->lp); row++)
    duals[row] = random_draw_below(&random, 4) ? random_draw_normal(&random) : 0;
  g_autofree SortEntry *costs = rmp_compute_reduced_costs(rmp, duals, routes, ROUTE_COUNT);
  for (int r = 0; r < ROUTE_COUNT; r++) {
    assert_int_equal(costs[r].index, routes[r]);
    assert_near(costs[r].key, compute_reduced_cost(rmp, duals, routes[r]), 1e-9);
  }
}

static void reduced_costs_match_the_coefficients(void **) {
  explicit_master_run_series(30, check_reduced_costs);
  assert_true(large_coefficient_count > 0);
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(reduced_costs_match_the_coefficients)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
