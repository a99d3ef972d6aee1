/* Which branching candidates are selected, and in which order. */
#include "support/explicit_master.h"
#include "support/test.h"
#include "worker/branching/candidates.h"

enum { ALL_CANDIDATES = 1000 };

/* The numbers of nodes at which each check applied. */
static struct {
  int integral, fractional, truncated, reordered;
} coverage;

static bool is_integral(const Rmp *rmp) {
  for (int j = 0; j < arrcount(rmp->columns); j++)
    if (fabs(rmp_get_value(rmp, j) - round(rmp_get_value(rmp, j))) > 1e-6) return false;
  return true;
}

static int count_occurrences(const BranchCandidate *candidates, Decision decision) {
  int count = 0;
  for (int k = 0; k < arrcount(candidates); k++) {
    Decision other = candidates[k].decision;
    count += other.rule == decision.rule && other.first == decision.first &&
             other.second == decision.second && other.set == decision.set;
  }
  return count;
}

static int count_always_probed(const BranchCandidate *candidates) {
  int count = 0;
  for (int k = 0; k < arrcount(candidates); k++)
    count += candidates[k].decision.rule->is_always_probed;
  return count;
}

/* The candidates that are always probed come first, and the others in descending order of score. */
static void assert_ordered(const BranchCandidate *selected, const BranchCandidate *all) {
  int always_count = count_always_probed(all);
  for (int k = 0; k < arrcount(selected); k++) {
    assert_int_equal(selected[k].decision.rule->is_always_probed, k < always_count);
    assert_int_equal(count_occurrences(selected, selected[k].decision), 1);
    assert_int_equal(count_occurrences(all, selected[k].decision), 1);
    assert_true(selected[k].fraction > 0 && selected[k].fraction < 1);
    assert_true(isfinite(selected[k].score));
    if (k > always_count) assert_true(selected[k].score <= selected[k - 1].score);
  }
}

static bool is_prefix(const BranchCandidate *selected, const BranchCandidate *all) {
  for (int k = 0; k < arrcount(selected); k++)
    if (selected[k].fraction != all[k].fraction) return false;
  return true;
}

static void check_selection(ExplicitMaster *master) {
  g_autoptr(Subproblem) root = explicit_master_solve_root(master, COSTS_RANDOM);
  const Rmp *rmp = root->rmp;
  BranchCandidate *all = candidates_select(rmp, ALL_CANDIDATES);
  assert_int_equal(candidates_exist(rmp), all != nullptr);
  /* Random costs make the solution a unique vertex, so no two of its routes differ only in order.
   */
  assert_int_equal(is_integral(rmp), all == nullptr);
  ++*(all ? &coverage.fractional : &coverage.integral);
  if (!all) return;
  assert_ordered(all, all);
  for (int count = 1; count <= 8; count *= 2) {
    BranchCandidate *selected = candidates_select(rmp, count);
    assert_int_equal(arrcount(selected), MIN(count, arrcount(all)));
    assert_ordered(selected, all);
    if (count == 1) assert_true(is_prefix(selected, all));
    coverage.reordered += !is_prefix(selected, all);
    coverage.truncated += count < arrcount(all);
    arrfree(selected);
  }
  arrfree(all);
}

static void selection_follows_priorities_and_scores(void **) {
  explicit_master_run_series(400, check_selection);
  assert_true(coverage.integral > 0 && coverage.fractional > 0);
  assert_true(coverage.truncated > 0 && coverage.reordered > 0);
}

static void an_integral_value_is_no_candidate(void **) {
  BranchCandidate *candidates = nullptr;
  Decision decision = {&BRANCH_SERVICE, .first = 1};
  const double fractions[] = {1e-9, 1 - 1e-9, 0.5, 0.9};
  for (size_t k = 0; k < G_N_ELEMENTS(fractions); k++)
    candidates_append(&candidates, decision, fractions[k]);
  assert_int_equal(arrcount(candidates), 2);
  assert_true(candidates[0].score > candidates[1].score);
  arrfree(candidates);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(selection_follows_priorities_and_scores),
      cmocka_unit_test(an_integral_value_is_no_candidate),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
