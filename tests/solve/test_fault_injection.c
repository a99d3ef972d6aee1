/* On small instances no load check ends UNKNOWN, no enumeration is truncated, no labelling
 * reaches its work limit and few LP values stay unproved. Linker wrappers inject these outcomes,
 * which the headers allow. The results must not change. */
#include "heuristic/heuristic.h"
#include "lp/lp.h"
#include "model/parameters.h"
#include "pricing/pricer.h"
#include "support/solve_case.h"
#include "support/test.h"
#include "support/wrap.h"
#include "worker/colgen/column_generation.h"
#include "worker/colgen/reduction.h"
#include "worker/rmp/integrality.h"
#include "worker/rmp/load_checks.h"

WRAP(heuristic_construct);
WRAP(pack_decide);
WRAP(pack_extend);
WRAP(pricer_enumerate);
WRAP(pricer_label);
WRAP(lp_get_dual);
WRAP(reduction_get_due_bound);
WRAP(colgen_solve);

typedef enum {
  FAULT_NO_INITIAL_PLAN,
  FAULT_UNKNOWN_LOADS,
  FAULT_TRUNCATED_ENUMERATION,
  FAULT_PRICING_LIMIT,
  FAULT_NOISY_DUALS,
  FAULT_UNPROVED_ROUNDS,
  FAULT_KIND_COUNT
} FaultKind;

static struct {
  bool is_enabled[FAULT_KIND_COUNT];
  int64_t injection_counts[FAULT_KIND_COUNT];
  Random random;
} injector;

static bool should_inject(FaultKind kind, int percent) {
  bool is_injected =
      injector.is_enabled[kind] && random_draw_below(&injector.random, 100) < percent;
  injector.injection_counts[kind] += is_injected;
  return is_injected;
}

void wrapped_heuristic_construct(Heuristic *heuristic) {
  if (!should_inject(FAULT_NO_INITIAL_PLAN, 100)) real_heuristic_construct(heuristic);
}

/* Only the budgets of an integral solution's later checks always decide. */
PackingStatus wrapped_pack_decide(Packer *packer, const PackingInstance *load, Work budget,
                                  const CancellationToken *cancellation, Position *positions) {
  if (budget < 1 << 22 && should_inject(FAULT_UNKNOWN_LOADS, 70)) return PACKING_UNKNOWN;
  return real_pack_decide(packer, load, budget, cancellation, positions);
}

bool wrapped_pack_extend(Packer *packer, const PackingInstance *load, int placed,
                         Position *positions) {
  return !should_inject(FAULT_UNKNOWN_LOADS, 70) &&
         real_pack_extend(packer, load, placed, positions);
}

EnumerationResult wrapped_pricer_enumerate(Pricer *pricer, const EnumerationOptions *options,
                                           RouteList *found) {
  EnumerationOptions limited = *options;
  if (should_inject(FAULT_TRUNCATED_ENUMERATION, 40))
    limited.beam = random_draw_between(&injector.random, 1, 30);
  if (should_inject(FAULT_TRUNCATED_ENUMERATION, 40))
    limited.max_routes = random_draw_between(&injector.random, 1, 30);
  return real_pricer_enumerate(pricer, &limited, found);
}

double wrapped_pricer_label(Pricer *pricer, const Duals *duals, const LabellingOptions *options,
                            RouteList *found) {
  LabellingOptions limited = *options;
  if (options->work_limit < INT64_MAX && should_inject(FAULT_PRICING_LIMIT, 15))
    limited.work_limit = random_draw_below(&injector.random, 20000);
  return real_pricer_label(pricer, duals, &limited, found);
}

double wrapped_lp_get_dual(const Lp *lp, int row) {
  double dual = real_lp_get_dual(lp, row);
  return should_inject(FAULT_NOISY_DUALS, 5)
             ? dual * (0.9 + 0.2 * random_draw_unit(&injector.random)) + 0.01
             : dual;
}

double wrapped_reduction_get_due_bound(const Subproblem *subproblem, ReductionContext context) {
  return should_inject(FAULT_UNPROVED_ROUNDS, 80)
             ? INFINITY
             : real_reduction_get_due_bound(subproblem, context);
}

static int stabilized_estimate_count;

/* A converged integral solution must close its node, since no cut or decision separates it.
 * GLPK is exempt: beside huge costs, its tolerance hides negative reduced costs. */
ColgenStatus wrapped_colgen_solve(Subproblem *subproblem, ColgenGoal goal) {
  bool has_centre = subproblem->pricing.centre;
  /* With so large a gain, the first exact call gives the estimate. */
  if (should_inject(FAULT_UNPROVED_ROUNDS, 80)) goal.previous_objective = -1e30;
  ColgenStatus status = real_colgen_solve(subproblem, goal);
  if (!injector.is_enabled[FAULT_UNPROVED_ROUNDS]) return status;
  stabilized_estimate_count += status == COLGEN_ESTIMATED && has_centre;
  const Rmp *rmp = subproblem->rmp;
  if (status == COLGEN_CONVERGED && worker_is_enabled(rmp->worker, TECHNIQUE_DENSE_SIMPLEX) &&
      rmp_is_integral(rmp) && loading_find_unknown_column(rmp) < 0)
    assert_near(rmp->bound, lp_get_objective(rmp->lp), 1e-3 + 1e-6 * fabs(rmp->bound));
  return status;
}

/* With no first plan, the search has to find each one itself. */
static void disable_ruin_recreate(SolveCase *solve_case, Random *random) {
  vary_techniques(solve_case, random);
  solve_case->settings.without |= WITHOUT(RUIN_RECREATE);
  injector.random.state = random_draw_bits(random);
}

static void run_with_fault(FaultKind kind, int seeds, void (*shape)(TestInstanceParams *),
                           void (*vary)(SolveCase *, Random *)) {
  for (FaultKind k = 0; k < FAULT_KIND_COUNT; k++)
    injector.is_enabled[k] = k == kind || k == FAULT_NO_INITIAL_PLAN;
  series_run((Series){seeds, 5, 10, .shape = shape, .vary = vary, .uses_debug_solution = true});
  assert_true(injector.injection_counts[kind] > 0);
}

static void the_search_needs_no_initial_plan(void **) {
  run_with_fault(FAULT_NO_INITIAL_PLAN, 600, nullptr, disable_ruin_recreate);
}

static void add_items(TestInstanceParams *params) {
  generator_set_feature(params, FEATURE_ITEMS, true);
}

static void add_detours(TestInstanceParams *params) {
  generator_set_feature(params, FEATURE_WINDOWS, true);
  generator_set_feature(params, FEATURE_NON_METRIC, true);
  generator_set_feature(params, FEATURE_DURATIONS, true);
}

/* Enumeration would find again what the dominance rule had lost. */
static void disable_ng_routes(SolveCase *solve_case, Random *random) {
  disable_ruin_recreate(solve_case, random);
  solve_case->settings.without |= WITHOUT(NG_ROUTES) | WITHOUT(ENUMERATION);
}

static void exact_dominance_loses_no_route(void **) {
  run_with_fault(FAULT_NO_INITIAL_PLAN, 400, add_items, disable_ng_routes);
  run_with_fault(FAULT_NO_INITIAL_PLAN, 400, add_detours, disable_ng_routes);
}

static void add_optional_customers(TestInstanceParams *params) {
  generator_set_feature(params, FEATURE_OPTIONAL, true);
  generator_set_feature(params, FEATURE_WEIGHTS, true);
}

static void enable_capacity_cuts(SolveCase *solve_case, Random *random) {
  disable_ruin_recreate(solve_case, random);
  solve_case->settings.without &= ~WITHOUT(CAPACITY_CUTS);
}

static void cuts_let_optional_customers_be_left_out(void **) {
  run_with_fault(FAULT_NO_INITIAL_PLAN, 400, add_optional_customers, enable_capacity_cuts);
}

static void an_unknown_load_is_neither_feasible_nor_infeasible(void **) {
  run_with_fault(FAULT_UNKNOWN_LOADS, 250, add_items, disable_ruin_recreate);
}

/* Diving enables the restricted-master search of an enumeration that is known to be incomplete. */
static void enable_enumeration(SolveCase *solve_case, Random *random) {
  disable_ruin_recreate(solve_case, random);
  solve_case->settings.without &=
      ~(WITHOUT(ENUMERATION) | (random_draw_below(random, 2) * WITHOUT(DIVING)));
}

static void a_truncated_enumeration_proves_only_its_threshold(void **) {
  run_with_fault(FAULT_TRUNCATED_ENUMERATION, 400, nullptr, enable_enumeration);
}

static void enable_subset_rows(SolveCase *solve_case, Random *random) {
  disable_ruin_recreate(solve_case, random);
  solve_case->settings.without &= ~WITHOUT(SUBSET_ROWS);
  solve_case->settings.without |= WITHOUT(ENUMERATION);
}

static void cuts_are_rolled_back_at_the_pricing_work_limit(void **) {
  run_with_fault(FAULT_PRICING_LIMIT, 200, nullptr, enable_subset_rows);
}

static void add_fleet_limits(TestInstanceParams *params) {
  params->customers = MIN(params->customers, 8);
  generator_set_feature(params, FEATURE_FAR_DEPOT, true);
  generator_set_feature(params, FEATURE_WEIGHTS, true);
  generator_set_feature(params, FEATURE_TIGHT_FLEET, params->seed & 1);
  generator_set_feature(params, FEATURE_OPTIONAL, params->seed & 2);
}

static void force_stabilization(SolveCase *solve_case, Random *random) {
  disable_ruin_recreate(solve_case, random);
  Settings *settings = &solve_case->settings;
  settings->without &= ~(WITHOUT(SMOOTHING) | WITHOUT(EARLY_BRANCHING) | WITHOUT(SUBSET_ROWS));
  if (random_draw_below(random, 4)) settings->without |= WITHOUT(ENUMERATION);
  if (random_draw_below(random, 2)) settings->without |= WITHOUT(STAGED_PRICING);
  GET_PARAMETER(settings, LARGE_MIN_SIZE) = 0;
  if (random_draw_below(random, 2)) GET_PARAMETER(settings, PLAIN_WORK) = 0;
  if (random_draw_below(random, 2)) GET_PARAMETER(settings, STABILIZATION_WIDTH) = 0.2;
}

static void stabilized_and_unproved_solutions_prove_nothing(void **) {
  run_with_fault(FAULT_UNPROVED_ROUNDS, 400, add_fleet_limits, force_stabilization);
  assert_true(stabilized_estimate_count > 0);
}

/* Such a run need not converge, but what it claims must hold. */
static void set_short_time_limit(SolveCase *solve_case, Random *random) {
  disable_ruin_recreate(solve_case, random);
  solve_case->settings.time_limit = 0.02;
}

static void no_bound_depends_on_the_accuracy_of_the_lp(void **) {
  run_with_fault(FAULT_NOISY_DUALS, 150, nullptr, set_short_time_limit);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_search_needs_no_initial_plan),
      cmocka_unit_test(exact_dominance_loses_no_route),
      cmocka_unit_test(cuts_let_optional_customers_be_left_out),
      cmocka_unit_test(an_unknown_load_is_neither_feasible_nor_infeasible),
      cmocka_unit_test(a_truncated_enumeration_proves_only_its_threshold),
      cmocka_unit_test(cuts_are_rolled_back_at_the_pricing_work_limit),
      cmocka_unit_test(stabilized_and_unproved_solutions_prove_nothing),
      cmocka_unit_test(no_bound_depends_on_the_accuracy_of_the_lp),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
