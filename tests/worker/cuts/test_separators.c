/* Every separator of SEPARATOR_TABLE, against the list of all plans. */
#include "support/explicit_master.h"
#include "support/instance_builder.h"
#include "support/test.h"
#include "worker/cuts/cut_memory.h"
#include "worker/cuts/separation.h"
#include "worker/cuts/separator.h"

#define X(separator) separator##_INDEX,
enum { SEPARATOR_TABLE(X) SEPARATOR_COUNT };
#undef X

/* A separator may understate a violation by this much, to break ties. */
constexpr double MAX_TIE_BREAK = 0.01;
constexpr double TOLERANCE = 1e-5;

/* Three distant customers of which any two share a vehicle. The LP uses each pair with value 1/2.
 */
static Instance *create_triangle() {
  Instance *instance = builder_new_instance(3, 1, 1);
  for (int c = 1; c <= 3; c++) builder_set_edge(instance, 0, c, 100);
  return instance;
}

static void limit_by_weight(Instance *instance) {
  instance->fleet[0].capacity = 2.5;
  for (int c = 1; c <= 3; c++) instance->stops[c].weight = 1;
}

static void limit_by_area(Instance *instance) {
  builder_set_floor(instance, 0, 3, 7);
  for (int c = 1; c <= 3; c++) builder_add_item(instance, c, 3, 3);
}

static void limit_by_geometry(Instance *instance) {
  limit_by_area(instance);
  builder_set_floor(instance, 0, 5, 7);
}

/* Four distant customers. One vehicle serves the first with one other, or the three others. The LP
 * uses each pair with value 1/3 and the triple with 2/3, which a rank-1 cut with thirds excludes.
 */
static Instance *create_star() {
  Instance *instance = builder_new_instance(4, 1, 1);
  instance->fleet[0].capacity = 3;
  for (int c = 1; c <= 4; c++) {
    builder_set_edge(instance, 0, c, 100);
    instance->stops[c].weight = c == 1 ? 2 : 1;
  }
  return instance;
}

/* Each is a cut on all customers, and closes the gap. */
static const struct {
  const Separator *separator;
  Instance *(*create_instance)();
  void (*add_limit)(Instance *instance); /* may be null */
  CutKind kind;
  int limit;
  double violation, relaxed_cost, optimal_cost;
} KNOWN_CUTS[] = {
    {&SEPA_CAPACITY, create_triangle, limit_by_weight, CUT_CAPACITY, 2, 0.5, 301.5, 401},
    {&SEPA_CAPACITY, create_triangle, limit_by_area, CUT_CAPACITY, 2, 0.5, 301.5, 401},
    {&SEPA_CAPACITY, create_triangle, limit_by_geometry, CUT_CAPACITY, 2, 0.5, 301.5, 401},
    {&SEPA_SUBSET_ROW, create_triangle, limit_by_weight, CUT_SUBSET_ROW, 1, 0.5, 301.5, 401},
    {&SEPA_RANK_ONE, create_star, nullptr, CUT_RANK_ONE, 1, 2.0 / 3, 201 + 202 * 2.0 / 3, 402},
};

/* Returns the confirmed candidates of all parts. */
static CutCandidate *find_candidates(const Separator *separator, const Support *support,
                                     int part_count) {
  CutCandidate *candidates = nullptr;
  for (int index = 0; index < part_count; index++)
    separator->find_cuts(support, (SeparationPart){index, part_count, 1}, &candidates);
  int count = 0;
  for (int c = 0; c < arrcount(candidates); c++) {
    if (candidates[c].is_tentative && !separator->confirm(support, &candidates[c].cut))
      cut_clear(&candidates[c].cut);
    else
      candidates[count++] = candidates[c];
  }
  arrtrim(candidates, count);
  return candidates;
}

static void free_candidates(CutCandidate *candidates) {
  for (int c = 0; c < arrcount(candidates); c++) cut_clear(&candidates[c].cut);
  arrfree(candidates);
}

static void assert_known_cut(int index, MasterKind kind) {
  const Separator *separator = KNOWN_CUTS[index].separator;
  g_autoptr(Instance) instance = KNOWN_CUTS[index].create_instance();
  if (KNOWN_CUTS[index].add_limit) KNOWN_CUTS[index].add_limit(instance);
  instance_derive(instance);
  g_autoptr(ExplicitMaster) master = explicit_master_new(instance, kind, 0);
  g_autoptr(Subproblem) root = explicit_master_solve_root(master, COSTS_TRUE);
  assert_near(lp_get_objective(root->rmp->lp), KNOWN_CUTS[index].relaxed_cost, TOLERANCE);
  g_auto(Support) support = support_new(root->rmp);
  CutCandidate *candidates = find_candidates(separator, &support, 1);
  if (arrcount(candidates) == 0) fail_msg("%s misses KNOWN_CUTS[%d]", separator->name, index);
  for (int c = 0; c < arrcount(candidates); c++) {
    assert_int_equal(arrcount(candidates[c].cut.customers), instance->stop_count - 1);
    assert_int_equal(candidates[c].cut.kind, KNOWN_CUTS[index].kind);
    assert_int_equal(candidates[c].cut.limit, KNOWN_CUTS[index].limit);
    assert_near(candidates[c].violation, KNOWN_CUTS[index].violation, MAX_TIE_BREAK);
  }
  free_candidates(candidates);

  /* A round of cuts with this separator's technique alone closes the gap. */
  master->host.settings.without = ~(1U << separator->technique);
  assert_true(separation_add_cuts(root->rmp, CUTS_ALL) > 0);
  assert_int_equal(root->rmp->cuts[0].kind, KNOWN_CUTS[index].kind);
  assert_true(rmp_solve_lp(root->rmp));
  assert_near(lp_get_objective(root->rmp->lp), KNOWN_CUTS[index].optimal_cost, TOLERANCE);
}

static void each_separator_finds_a_known_cut(void **) {
  for (int s = 0; s < SEPARATOR_COUNT; s++) {
    int case_count = 0;
    for (int k = 0; k < (int)G_N_ELEMENTS(KNOWN_CUTS); k++) {
      if (KNOWN_CUTS[k].separator != SEPARATORS[s]) continue;
      assert_known_cut(k, MASTER_PRICED);
      assert_known_cut(k, MASTER_ENUMERATED);
      case_count++;
    }
    if (!case_count) fail_msg("KNOWN_CUTS has no row for %s", SEPARATORS[s]->name);
  }
}

static int cut_counts[SEPARATOR_COUNT][2]; /* by MasterKind */

static void assert_valid(const ExplicitMaster *master, const Cut *cut, const char *name) {
  int route_count = route_list_count(&master->routes);
  g_autofree int *coefficients = g_new(int, route_count);
  for (int r = 0; r < route_count; r++)
    coefficients[r] =
        compute_cut_coefficient(master->host.instance, cut, route_list_get(&master->routes, r),
                                master->kind == MASTER_ENUMERATED);
  for (int p = 0; p < arrcount(master->plans); p++) {
    int activity = 0;
    for (int k = 0; k < arrcount(master->plans[p]); k++)
      activity += coefficients[master->plans[p][k]];
    if (compute_cut_violation(cut, activity) > 0)
      fail_msg("a %s cut excludes a plan of %s", name, master->host.instance->name);
  }
}

static void check_separator(const ExplicitMaster *master, const Rmp *rmp, int index) {
  const Separator *separator = SEPARATORS[index];
  g_auto(Support) support = support_new(rmp);
  CutCandidate *candidates = find_candidates(separator, &support, 1);
  CutCandidate *by_parts = find_candidates(separator, &support, 3);
  assert_int_equal(arrcount(by_parts), arrcount(candidates));
  for (int c = 0; c < arrcount(candidates); c++) {
    Cut *cut = &candidates[c].cut;
    assert_true(cut_has_same_set(cut, &by_parts[c].cut));
    assert_int_equal(cut_kind_is_robust(cut->kind), separator->is_robust);
    if (master->kind == MASTER_PRICED && !separator->is_robust) cut_memory_compute(&support, cut);
    assert_valid(master, cut, separator->name);
    double claimed = candidates[c].violation;
    double actual = compute_cut_violation(
        cut, compute_cut_activity(rmp, cut, master->kind == MASTER_ENUMERATED));
    if (claimed <= 0 || actual < claimed - TOLERANCE ||
        actual > claimed + MAX_TIE_BREAK + TOLERANCE)
      fail_msg("a %s cut claims violation %g and has %g on %s", separator->name, claimed, actual,
               master->host.instance->name);
  }
  cut_counts[index][master->kind] += arrcount(candidates);
  free_candidates(candidates);
  free_candidates(by_parts);
}

static void check_separators(ExplicitMaster *master) {
  for (ColumnCosts costs = COSTS_TRUE; costs <= COSTS_RANDOM; costs++) {
    g_autoptr(Subproblem) root = explicit_master_solve_root(master, costs);
    for (int round = 0; round < 3; round++) {
      for (int s = 0; s < SEPARATOR_COUNT; s++) check_separator(master, root->rmp, s);
      if (!separation_add_cuts(root->rmp, CUTS_ALL)) break;
      assert_true(rmp_solve_lp(root->rmp));
    }
  }
}

static void all_cuts_are_valid_and_violated_as_claimed(void **) {
  explicit_master_run_series(500, check_separators);
  for (int s = 0; s < SEPARATOR_COUNT; s++)
    if (!cut_counts[s][MASTER_PRICED] || !cut_counts[s][MASTER_ENUMERATED])
      fail_msg("%s found no cut", SEPARATORS[s]->name);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_separator_finds_a_known_cut),
      cmocka_unit_test(all_cuts_are_valid_and_violated_as_claimed),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
