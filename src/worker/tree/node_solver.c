#include "worker/tree/node_solver.h"

#include "worker/branching/candidates.h"
#include "worker/branching/strong_branching.h"
#include "worker/colgen/column_generation.h"
#include "worker/colgen/reduction.h"
#include "worker/colgen/remote_reduction.h"
#include "worker/cuts/separation.h"
#include "worker/primal/scheduler.h"
#include "worker/rmp/column_pool.h"
#include "worker/rmp/integrality.h"
#include "worker/rmp/load_checks.h"
#include "worker/tree/node_codec.h"

/* An LP value is proved at least once in this fraction of the run's work. */
constexpr double MAX_UNPROVED_WORK_FRACTION = 0.25;

/* Robust cuts alone must gain this multiple of cuts.root_min_gain. */
constexpr double ROBUST_GAIN_FACTOR = 4;

/* Detects tailing off: cutting ends after `max_stall_rounds` rounds that each closed at most
 * `min_gain` of the gap. */
typedef struct {
  double min_gain;
  int max_stall_rounds;
  double objective; /* after the previous round */
  int round_count, stall_rounds;
} StallDetector;

static StallDetector create_stall_detector(const Subproblem *subproblem) {
  static const Parameter parameters[2][2][2] = {
      {{PARAMETER_NODE_MIN_GAIN, PARAMETER_NODE_STALL_ROUNDS},
       {PARAMETER_ROOT_MIN_GAIN, PARAMETER_ROOT_STALL_ROUNDS}},
      {{PARAMETER_POOL_NODE_MIN_GAIN, PARAMETER_POOL_NODE_STALL_ROUNDS},
       {PARAMETER_POOL_ROOT_MIN_GAIN, PARAMETER_POOL_ROOT_STALL_ROUNDS}}};
  bool is_enumerated = !subproblem->network;
  bool is_first = is_enumerated ? !subproblem->pool && subproblem->policy->is_main
                                : subproblem->depth == 0 || subproblem->gap_at_fixing == INFINITY;
  const Parameter *pair = parameters[is_enumerated][is_first];
  const double *values = subproblem->rmp->worker->settings->parameters;
  return (StallDetector){values[pair[0]], (int)values[pair[1]], .objective = -INFINITY};
}

static bool has_stalled(const StallDetector *detector, const Rmp *rmp) {
  double objective = lp_get_objective(rmp->lp);
  double gap =
      fmin(worker_get_cutoff_bound(rmp->worker) - detector->objective, 0.03 * fabs(objective));
  return objective - detector->objective <= detector->min_gain * gap;
}

/* Returns whether cutting has tailed off. */
static bool record_round(StallDetector *detector, const Rmp *rmp) {
  StallDetector early = *detector;
  early.min_gain *= WORKER_PARAMETER(rmp->worker, RAMP_UP_GAIN_FACTOR);
  bool ends_early =
      worker_is_ramping_up(rmp->worker) && has_stalled(&early, rmp) && detector->round_count > 1;
  detector->stall_rounds += has_stalled(detector, rmp);
  detector->objective = lp_get_objective(rmp->lp);
  detector->round_count++;
  return ends_early || detector->stall_rounds >= detector->max_stall_rounds;
}

static bool is_finished(const Rmp *rmp) {
  return rmp_is_cut_off(rmp) || worker_is_cancelled(rmp->worker);
}

/* Strong branching runs while other ranks finish their enumeration. Returns the enumerated node, in
 * place of children, if they succeed. */
static Subproblem *split_node(Subproblem *subproblem, bool is_solved, NodeOutcome *outcome) {
  BranchCandidate *decisions = branching_select_decisions(subproblem);
  Subproblem *enumerated = remote_reduction_collect(subproblem, true);
  if (enumerated)
    arrfree(decisions);
  else if (decisions)
    branching_create_children(subproblem, decisions, &outcome->open);
  else if (worker_is_cancelled(subproblem->rmp->worker))
    arrput(outcome->open, subproblem_serialize(subproblem));
  else if (!is_solved)
    outcome->abandoned_bound = fmin(outcome->abandoned_bound, subproblem->rmp->bound);
  return enumerated;
}

/* Closes the node, returns it as it is, defers it or branches. `is_solved` says that, if no
 * branching decision exists, the node's best plan has been offered. Returns null, or for a priced
 * node the enumerated one that replaces it. */
static Subproblem *finish_node(Subproblem *subproblem, NodeState state, bool is_solved,
                               NodeOutcome *outcome) {
  Rmp *rmp = subproblem->rmp;
  Worker *worker = rmp->worker;
  outcome->root_bound = fmin(rmp->bound, worker_get_cutoff(worker));
  if (state == NODE_CLOSED || worker->error || rmp_is_cut_off(rmp)) return nullptr;
  bool is_root_only = worker->settings->root_only && subproblem->policy->is_main;
  if (state == NODE_CANCELLED || is_root_only || worker_is_cancelled(worker))
    arrput(outcome->open, subproblem_serialize(subproblem));
  else if (rmp_is_integral(rmp) && loading_find_unknown_column(rmp) >= 0)
    branching_defer_column(subproblem, loading_find_unknown_column(rmp), &outcome->open);
  else
    return split_node(subproblem, is_solved, outcome);
  return nullptr;
}

/* Checks the loads of an integral solution with growing budgets, for a fraction of the run's work,
 * and offers it if all are feasible. Returns whether a column was fixed to zero. */
static bool verify_solution(Subproblem *subproblem) {
  Rmp *rmp = subproblem->rmp;
  Worker *worker = rmp->worker;
  double fraction = subproblem->was_deferred ? WORKER_PARAMETER(worker, DEFERRED_CHECK_FRACTION)
                                             : WORKER_PARAMETER(worker, HARD_CHECK_FRACTION);
  double remaining_work = fraction * (double)worker_get_run_work(worker);
  Work initial_budget = loading_get_full_budget(worker);
  for (Work budget = initial_budget; remaining_work >= 0 && loading_find_unknown_column(rmp) >= 0;
       budget = MIN(4 * budget, WORK_UNLIMITED / 8)) {
    WorkUnits start_work = worker->work;
    bool was_fixed = loading_verify_solution(rmp, budget);
    remaining_work -= (double)(worker->work - start_work);
    if (budget > initial_budget) primal_compensate_for_checks(worker, worker->work - start_work);
    if (was_fixed || is_finished(rmp)) return was_fixed;
  }
  rmp_offer_solution(rmp);
  return false;
}

/* Probing does not wait for hard loads: it fixes their columns to zero. That may cut off feasible
 * plans, so it claims no more than the present bound. Returns whether a column was fixed. */
static bool abandon_unknown_columns(Rmp *rmp, NodeOutcome *outcome) {
  if (!loading_fix_unknown_columns(rmp)) return false;
  outcome->abandoned_bound = fmin(outcome->abandoned_bound, rmp->bound);
  return true;
}

/* Enumerated nodes: pricing is a scan of the pool. */

/* An integral solution keeps a load of unknown status only in the main search, which defers it. */
static NodeState optimize_over_pool(Subproblem *subproblem, NodeOutcome *outcome) {
  Rmp *rmp = subproblem->rmp;
  for (;;) {
    NodeState state = rmp_optimize(rmp, loading_get_budget(rmp->worker));
    if (state != NODE_OPEN || !rmp_is_integral(rmp)) return state;
    bool was_fixed = subproblem->policy->is_main ? verify_solution(subproblem)
                                                 : abandon_unknown_columns(rmp, outcome);
    if (!was_fixed) return worker_is_cancelled(rmp->worker) ? NODE_CANCELLED : NODE_OPEN;
  }
}

static void solve_enumerated_node(Subproblem *subproblem, NodeOutcome *outcome) {
  Rmp *rmp = subproblem->rmp;
  StallDetector detector = create_stall_detector(subproblem);
  int max_cut_count = 3 * rmp->base_row_count + 100;
  NodeState state;
  for (int round = 0;; round++) {
    state = optimize_over_pool(subproblem, outcome);
    if (state != NODE_OPEN || rmp_is_cut_off(rmp)) break;
    subproblem_report_bound(subproblem);
    if (rmp_is_integral(rmp)) break;
    if (subproblem->policy->is_main) primal_run_due(subproblem, TIMING_AFTER_CONVERGENCE);
    if (round == subproblem->policy->max_pool_cut_rounds || record_round(&detector, rmp)) break;
    if (arrcount(rmp->cuts) > max_cut_count || !separation_add_cuts(rmp, CUTS_ALL)) break;
    loading_remove_infeasible_routes(rmp);
  }
  finish_node(subproblem, state, state == NODE_OPEN && rmp_is_integral(rmp), outcome);
}

/* Priced nodes. */

typedef struct {
  Subproblem *subproblem;
  StallDetector detector;
  int round;
  int first_new_cut;   /* of the round whose column generation has yet to converge, or -1 */
  bool needs_all_cuts; /* robust ones alone no longer gain much */
  bool has_ended;      /* no more cuts are added */
  double start_bound;
  WorkUnits start_work;
  WorkUnits proof_work; /* the worker's, when an LP value was last proved */
} CuttingLoop;

/* Proving an LP value takes about half of a round's exact pricing calls. Only a reduction, the end
 * of the cuts and the reported bound need it. */
static double get_min_proved_objective(const CuttingLoop *loop) {
  const Worker *worker = loop->subproblem->rmp->worker;
  bool is_bound_stale = (double)(worker->work - loop->proof_work) >
                        MAX_UNPROVED_WORK_FRACTION * (double)worker_get_run_work(worker);
  if (loop->has_ended || is_bound_stale) return -INFINITY;
  return reduction_get_due_bound(loop->subproblem, (ReductionContext){.cut_round = loop->round});
}

/* Rolls back the last cuts if they make pricing far slower than it was. */
static ColgenStatus solve_relaxation(CuttingLoop *loop) {
  Subproblem *subproblem = loop->subproblem;
  ColgenGoal goal = {INT64_MAX, get_min_proved_objective(loop),
                     fmax(loop->detector.objective, loop->start_bound)};
  if (loop->first_new_cut >= 0)
    goal.work_limit = 5 * subproblem->pricing.work[STAGE_EXACT] +
                      (WorkUnits)WORKER_PARAMETER(subproblem->rmp->worker, ROLLBACK_WORK);
  ColgenStatus status = colgen_solve(subproblem, goal);
  if (status == COLGEN_LIMIT_REACHED && loop->first_new_cut >= 0) {
    rmp_drop_cuts_from(subproblem->rmp, loop->first_new_cut);
    loop->has_ended = true;
    status = colgen_solve(subproblem, (ColgenGoal){INT64_MAX, -INFINITY, 0});
  }
  if (status == COLGEN_ESTIMATED && rmp_is_integral(subproblem->rmp))
    status = colgen_solve(subproblem, (ColgenGoal){INT64_MAX, -INFINITY, 0});
  if (status != COLGEN_ESTIMATED) loop->proof_work = subproblem->rmp->worker->work;
  loop->first_new_cut = -1;
  return status;
}

static void check_tailing_off(CuttingLoop *loop) {
  const Subproblem *subproblem = loop->subproblem;
  bool has_tailed_off = record_round(&loop->detector, subproblem->rmp);
  /* A stalled round of robust cuts starts the other cuts, and does not count against them. */
  if (subproblem->depth == 0 && !loop->needs_all_cuts) {
    loop->needs_all_cuts = has_tailed_off || loop->detector.stall_rounds > 0;
    loop->detector.stall_rounds = 0;
  } else {
    loop->has_ended |= has_tailed_off;
  }
  loop->has_ended |=
      loop->round > 2 && (double)subproblem->pricing.work[STAGE_EXACT] >
                             WORKER_PARAMETER(subproblem->rmp->worker, MAX_PRICING_WORK);
}

static bool grow_ng_sets(Rmp *rmp) {
  g_auto(Support) support = support_new(rmp);
  bool has_grown = network_forbid_cycles(rmp->network, &support);
  if (has_grown) network_remove_forbidden_routes(rmp);
  return has_grown;
}

static int add_cuts(CuttingLoop *loop, CutScope scope) {
  Rmp *rmp = loop->subproblem->rmp;
  int count = separation_add_cuts(rmp, scope);
  if (count) loop->first_new_cut = arrcount(rmp->cuts) - count;
  return count;
}

/* Returns whether the relaxation changed. Non-robust cuts slow pricing down, so the root
 * omits them until the robust ones gain little. */
static bool tighten_relaxation(CuttingLoop *loop) {
  Rmp *rmp = loop->subproblem->rmp;
  bool is_robust_round = !loop->needs_all_cuts && loop->subproblem->depth == 0;
  loop->round++;
  int count = add_cuts(loop, is_robust_round ? CUTS_ROBUST : CUTS_ALL);
  StallDetector robust = loop->detector;
  robust.min_gain *= ROBUST_GAIN_FACTOR;
  if (is_robust_round && (!count || (rmp_solve_lp(rmp) && has_stalled(&robust, rmp)))) {
    loop->needs_all_cuts = true;
    count += add_cuts(loop, CUTS_ALL);
  }
  return grow_ng_sets(rmp) || count;
}

static bool uses_early_branching(const Worker *worker) {
  return worker_is_enabled(worker, TECHNIQUE_EARLY_BRANCHING) && worker_is_large(worker) &&
         !worker->settings->root_only;
}

/* Under fixed costs, a fraction of a vehicle is often most of the gap, and no cut removes it. */
static bool should_branch_on_fleet(const Subproblem *subproblem) {
  return uses_early_branching(subproblem->rmp->worker) && !subproblem_has_converged(subproblem);
}

/* The run's bound waits for the node's siblings, which still have its first bound. So an expensive
 * node returns to the queue once it has closed much of its gap, or doubled the worker's work. */
static bool should_yield(const CuttingLoop *loop) {
  const Subproblem *subproblem = loop->subproblem;
  const Worker *worker = subproblem->rmp->worker;
  bool is_expensive = subproblem->rmp->defers_loading || !subproblem_has_converged(subproblem);
  if (subproblem->depth == 0 || !is_expensive || !uses_early_branching(worker)) return false;
  double gain = subproblem->rmp->bound - loop->start_bound;
  double gap = worker_get_cutoff_bound(worker) - loop->start_bound;
  bool is_slow = worker->work > 2 * loop->start_work;
  return gap > 0.005 * fabs(loop->start_bound) && gain > (is_slow ? 0.05 : 0.2) * gap;
}

/* Returns null, or the enumerated node that replaces this one. */
static Subproblem *solve_priced_node(Subproblem *subproblem, NodeOutcome *outcome) {
  Rmp *rmp = subproblem->rmp;
  Worker *worker = rmp->worker;
  CuttingLoop loop = {subproblem,
                      create_stall_detector(subproblem),
                      .first_new_cut = -1,
                      .start_bound = rmp->bound,
                      .start_work = worker->work,
                      .proof_work = worker->work};
  ColgenStatus status;
  for (;;) {
    /* 1. Column generation gives the bound. An infeasible load in its solution restarts it. */
    status = solve_relaxation(&loop);
    if (status == COLGEN_CUT_OFF || status == COLGEN_CANCELLED) break;
    bool is_integral = rmp_is_integral(rmp);
    double cutoff = worker_get_cutoff(worker);
    if (is_integral ? verify_solution(subproblem)
                    : loading_check_solution(rmp, loading_get_budget(worker))) {
      if (rmp->defers_loading) colgen_require_elementary(subproblem);
      continue;
    }

    if (is_integral && loading_find_unknown_column(rmp) >= 0) break;
    /* A new incumbent narrows the tolerance at which column generation ended. */
    if (worker_get_cutoff(worker) < cutoff && rmp->defers_loading && !is_finished(rmp)) continue;

    /* 2. Primal heuristics narrow the gap. Other ranks get them after step 3, which has priority.
     */
    bool has_ranks = worker_count_helper_ranks(worker) > 0;
    if (!is_integral && !has_ranks) primal_run_due(subproblem, TIMING_AFTER_CONVERGENCE);
    if (is_finished(rmp) || status == COLGEN_LIMIT_REACHED) break;
    if (status == COLGEN_HEURISTIC_CONVERGED &&
        (is_integral || lp_get_objective(rmp->lp) > worker_get_cutoff_bound(worker))) {
      outcome->root_bound = outcome->abandoned_bound = rmp->bound;
      return nullptr;
    }

    if (should_branch_on_fleet(subproblem) && branching_split_fleet(subproblem, &outcome->open)) {
      outcome->root_bound = rmp->bound;
      return nullptr;
    }

    if (!is_integral && should_yield(&loop)) {
      arrput(outcome->open, subproblem_serialize(subproblem));
      return nullptr;
    }

    /* 3. Reduced costs fix arcs, or enumerate all routes that remain. */
    check_tailing_off(&loop);
    Subproblem *enumerated =
        status == COLGEN_ESTIMATED
            ? remote_reduction_collect(subproblem, false)
            : reduction_run_if_due(subproblem,
                                   (ReductionContext){loop.round, loop.has_ended, is_integral});
    if (enumerated) return enumerated;
    if (!is_integral && has_ranks) primal_run_due(subproblem, TIMING_AFTER_CONVERGENCE);
    if (is_finished(rmp)) break;

    /* 4. Cuts and larger ng-sets tighten the relaxation. */
    if (!loop.has_ended && tighten_relaxation(&loop)) continue;
    loop.has_ended |= status == COLGEN_ESTIMATED;
    if (status == COLGEN_ESTIMATED || rmp_solution_is_stale(rmp)) continue;

    /* 5. Branch. Routes with cycles can make a solution fractional although every branching
     * variable is integral; elementary routes cannot. */
    if (is_integral || subproblem->is_elementary || candidates_exist(rmp)) break;
    colgen_require_elementary(subproblem);
  }
  NodeState state = status == COLGEN_CUT_OFF     ? NODE_CLOSED
                    : status == COLGEN_CANCELLED ? NODE_CANCELLED
                                                 : NODE_OPEN;
  return finish_node(subproblem, state, false, outcome);
}

void node_solver_run(Subproblem *subproblem, NodeOutcome *outcome) {
  g_autoptr(Subproblem) enumerated =
      subproblem->network ? solve_priced_node(subproblem, outcome) : nullptr;
  if (enumerated || !subproblem->network)
    solve_enumerated_node(enumerated ? enumerated : subproblem, outcome);
}
