/* Two subproblems that are open at once share the worker's pricers, and must not affect each
 * other. */
#include "support/solve_case.h"
#include "support/test.h"
#include "support/worker_fixture.h"
#include "worker/branching/branch_rule.h"
#include "worker/colgen/column_generation.h"
#include "worker/colgen/reduction.h"
#include "worker/debug_solution.h"
#include "worker/tree/node_codec.h"

static int distinct_bound_count; /* cases whose two children have different finite bounds */

/* Without items, and with ng-sets that hold every customer, a node's LP value does not depend on
 * the order of the pricing calls. */
static void make_lp_value_unique(TestInstanceParams *params) {
  generator_set_feature(params, FEATURE_ITEMS, false);
  generator_set_feature(params, FEATURE_HUGE_COSTS, false);
  generator_set_feature(params, FEATURE_MIXED_COSTS, false);
}

static Subproblem *open_node(WorkerFixture *fixture, const Node *node) {
  Subproblem *subproblem = subproblem_deserialize(fixture->worker, node, &PROBING_SEARCH);
  assert_non_null(subproblem);
  return subproblem;
}

/* Returns INFINITY if the node is cut off. */
static double compute_bound(Subproblem *subproblem) {
  ColgenStatus status = colgen_solve(subproblem, (ColgenGoal){INT64_MAX, -INFINITY, 0});
  assert_true(status == COLGEN_CONVERGED || status == COLGEN_CUT_OFF);
  return status == COLGEN_CONVERGED ? subproblem->rmp->bound : INFINITY;
}

static double compute_bound_alone(HostState *host, const Node *node) {
  g_autoptr(WorkerFixture) fixture = worker_fixture_new(host);
  g_autoptr(Subproblem) subproblem = open_node(fixture, node);
  return compute_bound(subproblem);
}

/* The children differ in their graphs: the decision is on an edge of the optimal plan. */
static bool create_children(HostState *host, Node children[2]) {
  const Plan *plan = host->settings.debug_solution->plan;
  const int *customers = plan->routes ? plan->routes[0].customers : nullptr;
  if (arrcount(customers) < 2) return false;
  g_autoptr(WorkerFixture) fixture = worker_fixture_new(host);
  Node root = node_new_root();
  g_autoptr(Subproblem) subproblem = open_node(fixture, &root);
  assert_true(rmp_solve_lp(subproblem->rmp));
  Node parent = subproblem_serialize(subproblem);
  for (int is_up = 0; is_up < 2; is_up++)
    children[is_up] = node_new_child(
        &parent, (Decision){&BRANCH_EDGE, customers[0], customers[1], .is_up = is_up});
  node_clear(&parent);
  node_clear(&root);
  return true;
}

static bool has_same_bounds_as_alone(const SolveCase *solve_case) {
  HostState host = host_state_new(solve_case->instance, &solve_case->settings);
  host.ignores_plans = true;
  host.settings.without = WITHOUT_HEURISTICS | WITHOUT(ENUMERATION);
  host.settings.cutoff = 1.2 * solve_case->optimum + 1;
  Node children[2];
  if (!host.settings.debug_solution || !create_children(&host, children)) return true;
  double expected[] = {compute_bound_alone(&host, &children[0]),
                       compute_bound_alone(&host, &children[1])};

  g_autoptr(WorkerFixture) fixture = worker_fixture_new(&host);
  g_autoptr(Subproblem) down = open_node(fixture, &children[0]);
  g_autoptr(Subproblem) up = open_node(fixture, &children[1]);
  for (int k = 0; k < 4; k++) colgen_estimate(k % 2 ? down : up, 1);
  double up_bound = compute_bound(up);
  assert_near(compute_bound(down), expected[0], 1e-5);
  assert_near(up_bound, expected[1], 1e-5);
  distinct_bound_count += expected[0] < INFINITY && fabs(expected[0] - expected[1]) > 1e-3;

  /* The pricers now hold the labels of `down`, which arc fixing in `up` must not use. */
  assert_null(reduction_run_if_due(up, (ReductionContext){.is_last = true}));
  assert_null(fixture->worker->error);
  assert_true(debug_solution_is_contained(up->rmp));
  node_clear(&children[0]);
  node_clear(&children[1]);
  return true;
}

static void two_open_subproblems_have_the_same_bounds_as_alone(void **) {
  series_run((Series){400, 5, 8, .shape = make_lp_value_unique, .passes = has_same_bounds_as_alone,
                      .uses_debug_solution = true});
  assert_true(distinct_bound_count > 0);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(two_open_subproblems_have_the_same_bounds_as_alone),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
