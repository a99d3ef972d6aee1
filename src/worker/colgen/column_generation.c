#include "worker/colgen/column_generation.h"

#include "worker/colgen/pricing_stages.h"
#include "worker/primal/scheduler.h"
#include "worker/rmp/column_pool.h"
#include "worker/rmp/integrality.h"
#include "worker/rmp/load_checks.h"
#include "worker/tree/node_codec.h"

/* Stabilisation is narrowed by this factor until the true LP agrees, and removed below MIN_WIDTH.
 */
constexpr double WIDTH_FACTOR = 0.1;
constexpr double MIN_WIDTH = 1e-4;
/* How many tolerances the LP's value may lie above the bound: while pricing, and once stabilisation
 * is removed. */
constexpr double PRICING_TOLERANCES = 1.5;
constexpr double TRUE_LP_TOLERANCES = 3;
/* An unproved value may change by these fractions of its gain: through the last exact call, and
 * once stabilisation is removed. */
constexpr double EXACT_CALL_GAIN_FRACTION = 0.15;
constexpr double TRUE_LP_GAIN_FRACTION = 0.5;

/* A labelling for an estimate may take the first work, plus the run's divided by the second. */
enum { MIN_ESTIMATE_WORK = 50000000, RUN_WORK_PER_ESTIMATE = 100 };

static bool has_cycle(RouteView route, const void *) { return !route_is_elementary(route); }

void colgen_require_elementary(Subproblem *subproblem) {
  subproblem->is_elementary = true;
  subproblem->rmp->defers_loading = false;
  rmp_remove_routes(subproblem->rmp, has_cycle, nullptr);
}

/* Wentges smoothing: heuristic pricing uses a point between the previous one, which is a dynamic
 * array by row, and the LP's duals. That damps their oscillation while there is no centre. */
static void update_point(const PricingRound *round, double **point) {
  const Rmp *rmp = round->rmp;
  bool is_smoothed = *point && worker_is_enabled(rmp->worker, TECHNIQUE_SMOOTHING) &&
                     round->stage != STAGE_EXACT && !round->is_stabilized;
  double weight = rmp->cuts ? WORKER_PARAMETER(rmp->worker, SMOOTHING_WITH_CUTS)
                            : WORKER_PARAMETER(rmp->worker, SMOOTHING);
  arrresize(*point, lp_get_row_count(rmp->lp));
  for (int row = 0; row < arrcount(*point); row++)
    (*point)[row] =
        is_smoothed ? weight * (*point)[row] + (1 - weight) * rmp->duals[row] : rmp->duals[row];
}

/* The incumbent's routes make the first LPs very degenerate, so they enter only if pricing leaves
 * the root's LP above the incumbent, as it does when many loads are infeasible. */
static bool add_incumbent_routes(PricingRound *round) {
  Rmp *rmp = round->rmp;
  const Plan *incumbent = worker_get_incumbent(rmp->worker);
  if (round->subproblem->depth > 0 || round->stage == STAGE_HEURISTIC_DOMINANCE || !incumbent ||
      lp_get_objective(rmp->lp) <= incumbent->cost)
    return false;
  for (int r = 0; r < arrcount(incumbent->routes); r++)
    route_list_add(&round->found, rmp->worker->instance, route_get_view(&incumbent->routes[r]));
  int column_count = rmp_offer_routes(rmp, &round->found);
  route_list_reset(&round->found);
  return column_count > 0;
}

/* A column that is rejected after pricing wastes that pricing, so expensive stages are preceded by
 * expensive checks. */
static Work get_check_budget(const PricingRound *round) {
  const Worker *worker = round->rmp->worker;
  if (round->stage == STAGE_EXACT) return loading_get_budget(worker);
  return round->stage == STAGE_INTERMEDIATE ? loading_get_full_budget(worker)
                                            : loading_get_quick_budget(worker);
}

double colgen_get_tolerance(const Worker *worker, double objective) {
  double gap = fmin(worker_get_cutoff_bound(worker) - objective, 0.1 * fabs(objective));
  bool is_early = worker_is_enabled(worker, TECHNIQUE_EARLY_BRANCHING) && worker_is_large(worker);
  return is_early ? WORKER_PARAMETER(worker, COLGEN_TOLERANCE) * fmax(0, gap) : 0;
}

/* Further columns would hardly raise the bound. */
static bool is_within_tolerance(const PricingRound *round, double tolerance_count) {
  const PricingHistory *history = &round->subproblem->pricing;
  return round->tolerance > 0 && arrcount(history->duals) > 0 &&
         !rmp_uses_artificials(round->rmp) &&
         lp_get_objective(round->rmp->lp) - history->bound <= tolerance_count * round->tolerance;
}

static ColgenStatus run_iterations(PricingRound *round, ColgenGoal goal) {
  Rmp *rmp = round->rmp;
  Worker *worker = rmp->worker;
  double exact_objective = INFINITY; /* before the last call, if that was exact */
  for (int stall_count = 0;;) {
    int64_t pivot_count = lp_get_pivot_count(rmp->lp);
    NodeState state = rmp_optimize(rmp, get_check_budget(round));
    if (state != NODE_OPEN) return state == NODE_CLOSED ? COLGEN_CUT_OFF : COLGEN_CANCELLED;
    /* Columns that cause no pivot are within the LP's tolerance, and would be found for ever. */
    bool has_stalled = round->column_count && lp_get_pivot_count(rmp->lp) == pivot_count;
    stall_count = has_stalled ? stall_count + 1 : 0;
    round->subproblem->pricing.estimate = lp_get_objective(rmp->lp);
    if (subproblem_is_snapshot_due(round->subproblem))
      subproblem_save_snapshot(round->subproblem, &(RouteList){});
    primal_run_due(round->subproblem, TIMING_DURING_COLGEN);
    if (round->stage != STAGE_HEURISTIC_DOMINANCE) primal_keep_helpers_busy(round->subproblem);
    if (add_incumbent_routes(round)) continue;

    round->tolerance = colgen_get_tolerance(worker, lp_get_objective(rmp->lp));
    if (is_within_tolerance(round, PRICING_TOLERANCES)) return COLGEN_CONVERGED;
    double objective = lp_get_objective(rmp->lp);
    if (objective < goal.min_proved_objective && !rmp_uses_artificials(rmp) &&
        exact_objective - objective <
            EXACT_CALL_GAIN_FRACTION * (objective - goal.previous_objective))
      return COLGEN_ESTIMATED;
    if (pricing_round_look_ahead(round)) continue;
    exact_objective = round->stage == STAGE_EXACT ? objective : INFINITY;
    update_point(round, &round->point);
    pricing_round_run(round, round->point);

    if (worker_is_cancelled(worker)) return COLGEN_CANCELLED;
    if (rmp_is_cut_off(rmp)) return COLGEN_CUT_OFF;
    if (round->is_truncated && (!round->column_count || round->work_limit < INT64_MAX))
      return COLGEN_LIMIT_REACHED;

    bool has_converged = round->stage == STAGE_EXACT && !round->has_tightened &&
                         (!round->column_count || stall_count > 1);
    if (!has_converged) {
      round->stage = stall_count ? STAGE_EXACT : pricing_round_select_stage(round);
      continue;
    }
    if (rmp_uses_artificials(rmp) && rmp_raise_artificial_cost(rmp)) continue;
    if (round->column_count && !rmp_solve_lp(rmp)) return COLGEN_CANCELLED;
    return round->is_approximate ? COLGEN_HEURISTIC_CONVERGED : COLGEN_CONVERGED;
  }
}

/* Long routes leave a large face of optimal duals, and most of its vertices are far from feasible.
 * The one nearest to the last converged duals is nearly feasible. */
static double get_initial_width(const Subproblem *subproblem) {
  const Worker *worker = subproblem->rmp->worker;
  bool is_useful = worker_is_enabled(worker, TECHNIQUE_SMOOTHING) && worker_is_large(worker);
  return subproblem->pricing.centre && is_useful ? WORKER_PARAMETER(worker, STABILIZATION_WIDTH)
                                                 : 0;
}

static void stabilize_duals(PricingRound *round, double width) {
  round->is_stabilized = width > 0;
  lp_stabilize(round->rmp->lp, round->subproblem->pricing.centre, round->rmp->base_row_count,
               width);
}

/* Whether the true LP, which has just been solved, agrees with the stabilised one. An integral
 * solution leaves nothing to cut or branch on, so its node needs the exact bound. */
static bool is_confirmed(const PricingRound *round, ColgenStatus status,
                         double stabilized_objective, ColgenGoal goal) {
  if (status == COLGEN_CONVERGED)
    return is_within_tolerance(round, TRUE_LP_TOLERANCES) && !rmp_is_integral(round->rmp);
  return status != COLGEN_ESTIMATED ||
         (!rmp_uses_artificials(round->rmp) &&
          lp_get_objective(round->rmp->lp) - stabilized_objective <
              TRUE_LP_GAIN_FRACTION * (stabilized_objective - goal.previous_objective));
}

ColgenStatus colgen_solve(Subproblem *subproblem, ColgenGoal goal) {
  Rmp *rmp = subproblem->rmp;
  PricingHistory *history = &subproblem->pricing;
  for (double width = get_initial_width(subproblem);;
       width = width > MIN_WIDTH ? width * WIDTH_FACTOR : 0) {
    g_auto(PricingRound) round = pricing_round_new(subproblem, goal.work_limit);
    stabilize_duals(&round, width);
    arrclear(history->duals);
    ColgenStatus status = run_iterations(&round, goal);
    stabilize_duals(&round, 0);
    if (status == COLGEN_CUT_OFF || status == COLGEN_CANCELLED) return status;
    if (status != COLGEN_LIMIT_REACHED)
      subproblem_set_centre(subproblem, status == COLGEN_ESTIMATED ? rmp->duals : history->duals);
    if (width == 0) return status;
    double objective = lp_get_objective(rmp->lp);
    if (!rmp_solve_lp(rmp)) return COLGEN_CANCELLED;
    if (status != COLGEN_HEURISTIC_CONVERGED && is_confirmed(&round, status, objective, goal))
      return status;
  }
}

double colgen_estimate(Subproblem *subproblem, int max_iterations) {
  Rmp *rmp = subproblem->rmp;
  g_auto(PricingRound) round = pricing_round_new(
      subproblem, MIN_ESTIMATE_WORK + worker_get_run_work(rmp->worker) / RUN_WORK_PER_ESTIMATE);
  Work budget = loading_get_quick_budget(rmp->worker);
  stabilize_duals(&round, get_initial_width(subproblem));
  NodeState state = rmp_optimize(rmp, budget);
  for (int k = 0; k < max_iterations && state == NODE_OPEN && round.stage != STAGE_EXACT; k++) {
    pricing_round_run(&round, rmp->duals);
    round.stage = pricing_round_select_stage(&round);
    state = rmp_optimize(rmp, budget);
  }
  stabilize_duals(&round, 0);
  return state == NODE_OPEN ? lp_get_objective(rmp->lp) : INFINITY;
}
