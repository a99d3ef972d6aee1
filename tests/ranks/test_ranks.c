/* Whole solves on several ranks, against brute force. Every rank verifies its own result. */
#include "support/solve_case.h"
#include "support/test.h"

/* More ranks cost more for each seed. */
static void run_series(Comm *comm, int seeds, int max_customers,
                       void (*vary)(SolveCase *, Random *)) {
  series_run(
      (Series){seeds / comm_get_size(comm), max_customers / 2, max_customers, comm, .vary = vary});
}

static void vary_packing_ranks(SolveCase *solve_case, Random *random) {
  vary_techniques(solve_case, random);
  if (random_draw_below(random, 2)) force_tasks(&solve_case->settings);
  if (random_draw_below(random, 4) == 0) solve_case->settings.threads = 2;
  solve_case->settings.packing_ranks =
      random_draw_between(random, -1, comm_get_size(solve_case->comm) / 2 - 1);
}

static void test_defaults_reach_optimum(void **state) { run_series(*state, 40, 10, nullptr); }

static void test_any_role_split_reaches_optimum(void **state) {
  run_series(*state, 120, 12, vary_packing_ranks);
}

/* With no cuts and no enumeration the trees are large enough to be distributed. */
static void force_large_tree(SolveCase *solve_case, Random *random) {
  vary_packing_ranks(solve_case, random);
  solve_case->settings.without |=
      WITHOUT(SUBSET_ROWS) | WITHOUT(CAPACITY_CUTS) | WITHOUT_HEURISTICS;
}

static void test_distributed_trees_reach_optimum(void **state) {
  run_series(*state, 60, 13, force_large_tree);
}

static void terminate_early(SolveCase *solve_case, Random *random) {
  force_large_tree(solve_case, random);
  switch (random_draw_below(random, 4)) {
  case 0:
    solve_case->settings.gap = 0.03;
    break;
  case 1:
    solve_case->settings.root_only = true;
    break;
  case 2:
    solve_case->settings.dominance = DOMINANCE_APPROXIMATE;
    break;
  default:
    solve_case->stop_at_report = random_draw_between(random, 1, 8);
  }
}

static void test_early_termination_bound_is_valid(void **state) {
  run_series(*state, 80, 12, terminate_early);
}

int main() {
  MPI_Comm world;
  Launcher launcher = launcher_detect();
  if (!comm_start_world(&launcher, &world, nullptr)) return 1;
  Comm *comm = comm_new(world);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(test_defaults_reach_optimum, comm),
      cmocka_unit_test_prestate(test_any_role_split_reaches_optimum, comm),
      cmocka_unit_test_prestate(test_distributed_trees_reach_optimum, comm),
      cmocka_unit_test_prestate(test_early_termination_bound_is_valid, comm),
  };
  int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
  comm_free(comm);
  comm_stop_world();
  return failures;
}
