/* A worker under a host that cancels it at random, and gives the remaining nodes to a new worker.
 * Polls are counted and not timed, so every poll is a possible cancellation. */
#include "base/array.h"
#include "model/bound.h"
#include "model/parameters.h"
#include "model/verify.h"
#include "support/instance_builder.h"
#include "support/solve_case.h"
#include "support/test.h"
#include "support/worker_fixture.h"
#include "worker/branching/branch_rule.h"
#include "worker/colgen/column_generation.h"
#include "worker/primal/heur_pricing_diving.h"
#include "worker/primal/region.h"
#include "worker/tree/node_codec.h"

enum { MAX_CANCELLATIONS = 40, REGION_SIZE = 30 };

typedef struct {
  HostState host;
  double optimum;
  Node *open; /* dynamic array */
  bool is_valid;
  Random random;
} Search;

static int64_t total_cancellations, split_counts[2]; /* of priced and of enumerated nodes */

/* Any set and any limit must be valid, whatever the LP's solution. */
static void split_on_entries(Search *search, Worker *worker, const Node *node) {
  g_autoptr(Subproblem) subproblem = subproblem_deserialize(worker, node, &MAIN_SEARCH);
  assert_non_null(subproblem);
  int *set = nullptr;
  for (int c = 1; c < worker->instance->stop_count; c++)
    if (subproblem->rmp->service[c] == SERVICE_REQUIRED && random_draw_below(&search->random, 2))
      arrput(set, c);
  Node parent = subproblem_serialize(subproblem);
  if (arrcount(set) < 3) {
    arrput(search->open, parent);
  } else {
    int limit = random_draw_between(&search->random, 1, arrcount(set) - 1);
    for (int is_up = 0; is_up < 2; is_up++)
      arrput(search->open, node_new_child(&parent, (Decision){&BRANCH_CLUSTER, arrcount(set), limit,
                                                              is_up, set}));
    split_counts[rmp_is_enumerated(subproblem->rmp)]++;
    node_clear(&parent);
  }
  arrfree(set);
}

/* Replaces the last node by its remaining nodes. Nothing but the incumbent outlives the worker. */
static void process_last_node(Search *search, bool should_split) {
  g_autoptr(WorkerFixture) fixture = worker_fixture_new(&search->host);
  Node node = arrpop(search->open);
  NodeOutcome outcome;
  g_autoptr(GError) error = nullptr;
  if (!worker_solve(fixture->worker, &node, &outcome, &error))
    fail_msg("%s on %s", error->message, search->host.instance->name);
  search->is_valid &= outcome.abandoned_bound > worker_get_cutoff_bound(fixture->worker);
  for (int k = 0; k < arrcount(outcome.open); k++) {
    if (should_split)
      split_on_entries(search, fixture->worker, &outcome.open[k]);
    else
      arrput(search->open, node_ref(&outcome.open[k]));
  }
  nodes_free(outcome.open);
  node_clear(&node);
}

/* Whether the incumbent is optimal, or some open node's bound is at most the optimum. */
static bool is_optimum_reachable(const Search *search) {
  double min_cost = search->host.incumbent ? search->host.incumbent->cost : INFINITY;
  for (int k = 0; k < arrcount(search->open); k++) min_cost = fmin(min_cost, search->open[k].bound);
  return min_cost <= search->optimum + cost_tolerance(search->optimum);
}

static bool keeps_optimum(const SolveCase *solve_case, int max_splits) {
  Search search = {host_state_new(solve_case->instance, &solve_case->settings), solve_case->optimum,
                   .is_valid = true, .random = {instance_hash(solve_case->instance)}};
  HostState *host = &search.host;
  arrput(search.open, node_new_root());
  for (int cancellation_count = 0; arrcount(search.open) > 0 && search.is_valid;) {
    int max_polls = 1 << random_draw_between(&search.random, 2, 11);
    host->remaining_polls = cancellation_count < MAX_CANCELLATIONS
                                ? random_draw_below(&search.random, max_polls)
                                : INT64_MAX;
    process_last_node(&search, cancellation_count < max_splits);
    cancellation_count += host->remaining_polls < 0;
    total_cancellations += host->remaining_polls < 0;
    search.is_valid &= is_optimum_reachable(&search);
  }
  if (!search.is_valid) print_error("The optimum was lost on %s\n", solve_case->instance->name);
  nodes_free(search.open);
  plan_free(host->incumbent);
  return search.is_valid;
}

static bool keeps_optimum_when_cancelled(const SolveCase *solve_case) {
  return keeps_optimum(solve_case, 0);
}
static bool keeps_optimum_when_split(const SolveCase *solve_case) {
  return keeps_optimum(solve_case, 6);
}

static void a_cancelled_node_loses_nothing(void **) {
  series_run((Series){300, 6, 11, .vary = vary_techniques, .passes = keeps_optimum_when_cancelled,
                      .uses_debug_solution = true});
  assert_true(total_cancellations > 0);
}

static void a_decision_on_entries_loses_nothing(void **) {
  series_run((Series){300, 7, 11, .vary = vary_techniques, .passes = keeps_optimum_when_split});
  assert_true(split_counts[0] > 0 && split_counts[1] > 0);
}

/* Returns whether the root stayed open and dives from it reached a plan, also from a part of one.
 */
static bool run_dives(const Instance *instance) {
  Settings settings = settings_default();
  settings.root_only = true;
  settings.without = WITHOUT_HEURISTICS | WITHOUT(ENUMERATION) | WITHOUT(SUBSET_ROWS);
  HostState host = host_state_new(instance, &settings);
  g_autoptr(WorkerFixture) fixture = worker_fixture_new(&host);
  Worker *worker = fixture->worker;
  Node root = node_new_root();
  NodeOutcome outcome;
  assert_true(worker_solve(worker, &root, &outcome, nullptr));
  g_autoptr(Plan) plan =
      outcome.open ? pricing_diving_run(worker, &outcome.open[0], nullptr) : nullptr;
  g_autoptr(Plan) better =
      plan ? region_improve_plan(worker, plan, REGION_SIZE, &(bool){false}) : nullptr;
  if (plan)
    assert_true(plan_verify(instance, plan, nullptr) && plan->cost >= outcome.root_bound - 1e-6);
  if (better) assert_true(plan_verify(instance, better, nullptr) && better->cost < plan->cost);
  g_autoptr(Plan) start = plan ? region_remove_routes(worker, plan, 40) : nullptr;
  g_autoptr(Plan) other = start ? pricing_diving_run(worker, &outcome.open[0], start) : nullptr;
  if (other) assert_true(plan_verify(instance, other, nullptr));
  nodes_free(outcome.open);
  node_clear(&root);
  plan_free(host.incumbent);
  return other;
}

static void a_priced_dive_ends_in_a_valid_plan(void **) {
  int seed_count = MAX(2, series_scale_count(8)), plan_count = 0;
  for (int seed = 0; seed < seed_count; seed++) {
    g_autoptr(Instance) instance = generator_new_instance(generator_draw_params(seed, 55, 55));
    plan_count += run_dives(instance);
  }
  assert_true(4 * plan_count >= seed_count);
}

static bool is_trivial_bound_valid(const SolveCase *solve_case) {
  return bound_compute_trivial(solve_case->instance, nullptr) <= solve_case->optimum;
}

static void the_trivial_bound_is_below_the_optimum(void **) {
  series_run((Series){2000, 1, 6, .passes = is_trivial_bound_valid});
}

/* Six routes of value 0.8 or less satisfy the widened rows with five vehicles. */
static void a_stabilized_solution_that_exceeds_the_fleet_is_not_offered(void **) {
  enum { CUSTOMER_COUNT = 6 };
  g_autoptr(Instance) instance = builder_new_instance(CUSTOMER_COUNT, 1, INFINITY);
  for (int c = 1; c <= CUSTOMER_COUNT; c++) builder_set_edge(instance, 0, c, 10);
  builder_set_edge(instance, 1, 2, 100);
  instance->fleet[0].count = CUSTOMER_COUNT - 1;
  instance_derive(instance);
  Settings settings = settings_default();
  settings.without = WITHOUT_HEURISTICS;
  GET_PARAMETER(&settings, LARGE_MIN_SIZE) = 0;
  GET_PARAMETER(&settings, STABILIZATION_WIDTH) = 0.2;
  HostState host = host_state_new(instance, &settings);
  g_autoptr(WorkerFixture) fixture = worker_fixture_new(&host);
  g_autoptr(Subproblem) root =
      subproblem_new(fixture->worker, &MAIN_SEARCH, network_new_root(fixture->worker), 0, 0);
  worker_initialize_root_master(root->rmp);
  subproblem_set_centre(root, (double[CUSTOMER_COUNT + 1]){});
  colgen_solve(root, (ColgenGoal){INT64_MAX, -INFINITY, 0});
  assert_near(host_state_get_cutoff(&host), 200, 0);
  plan_free(host.incumbent);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_stabilized_solution_that_exceeds_the_fleet_is_not_offered),
      cmocka_unit_test(a_cancelled_node_loses_nothing),
      cmocka_unit_test(a_decision_on_entries_loses_nothing),
      cmocka_unit_test(a_priced_dive_ends_in_a_valid_plan),
      cmocka_unit_test(the_trivial_bound_is_below_the_optimum),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
