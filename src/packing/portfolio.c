/* No method is best on every load, so the searches run round-robin, in slices of work that double
 * each round. */
#include "packing/portfolio.h"

#include "packing/bounds/bar_relaxation.h"
#include "packing/bounds/lifo_chain.h"
#include "packing/exact/benders.h"
#include "packing/exact/branch_and_bound.h"
#include "packing/features/predict.h"
#include "packing/heuristics/best_fit.h"
#include "packing/heuristics/lifo_beam.h"
#include "packing/heuristics/profile_beam.h"
#include "packing/presolve/rescale.h"
#include "packing/presolve/tighten.h"

#include <glib.h>

enum {
  INITIAL_SLICE = 64,
  BRANCHING_SLICE = 256, /* where Benders applies, branch-and-bound starts at this slice */
  SKYLINE_DP_SLICE = 512,
  MIN_EARLY_BEAM_ITEMS = 13, /* with fewer, Benders seldom needs more than the first slices */
  LARGE_ITEM_COUNT = 20,
  HARD_SLICE = 2048, /* from this slice on, the more expensive steps are worth their cost */
};

typedef struct {
  PackingTask *task;
  PackingContext *context;
  unsigned methods; /* those that may still decide the load */
  const ReducedInstance *reduced;
  bool may_fail_unordered; /* LIFO applies, and the load is not known to be feasible without it */
  int short_axis;
  double heuristic_factor; /* a factor on the heuristic's slice */
  BestFit *best_fit;
  ProfileBeamSearch *profile_beam;
  LifoBeamSearch *beam, *exhaustive_beam;
  Benders *benders[2];
  BranchAndBound *branch_and_bound[2];
} Portfolio;

static bool is_refuted_by_bounds(PackingTask *task, const ReducedInstance *reduced) {
  unsigned methods = task->config.methods;
  if (methods & METHOD_DFF) context_charge_work(&task->context, 1 + reduced->type_count / 2);
  return (methods & METHOD_CHAIN && lifo_chain_refutes(&task->context, reduced)) ||
         (methods & METHOD_DFF && dff_bound_refutes(task->tables, reduced));
}

static PackingStatus run_heuristic(Portfolio *p, double slice) {
  if (!(p->methods & METHOD_HEURISTIC) || !context_has_budget(p->context)) return PACKING_UNKNOWN;
  if (p->reduced->lifo && !p->beam) p->beam = lifo_beam_new(p->context, p->reduced, false);
  if (!p->reduced->lifo && !p->best_fit) p->best_fit = best_fit_new(p->context, p->reduced);
  Work limit = context_limit_work(p->context, (Work)slice);
  PackingStatus status = p->beam                     ? lifo_beam_run(p->beam)
                         : best_fit_run(p->best_fit) ? PACKING_FEASIBLE
                                                     : PACKING_UNKNOWN;
  p->context->limit = limit;
  return status;
}

static PackingStatus run_profile_beam(Portfolio *p, double slice) {
  if (!(p->methods & METHOD_PROFILE_BEAM) || !context_has_budget(p->context))
    return PACKING_UNKNOWN;
  if (!p->profile_beam) p->profile_beam = profile_beam_new(p->context, p->reduced);
  Work limit = context_limit_work(p->context, (Work)slice);
  bool is_packed = profile_beam_run(p->profile_beam);
  p->context->limit = limit;
  return is_packed ? PACKING_FEASIBLE : PACKING_UNKNOWN;
}

static PackingStatus run_exhaustive_beam(Portfolio *p, double slice) {
  if (!(p->methods & METHOD_SKYLINE_DP) || !context_has_budget(p->context)) return PACKING_UNKNOWN;
  if (!p->exhaustive_beam) p->exhaustive_beam = lifo_beam_new(p->context, p->reduced, true);
  Work limit = context_limit_work(p->context, (Work)slice);
  PackingStatus status = lifo_beam_run(p->exhaustive_beam);
  if (!status && context_has_budget(p->context)) p->methods &= ~METHOD_SKYLINE_DP;
  p->context->limit = limit;
  return status;
}

/* The relaxation without LIFO, in which equal items of different stops are identical and both axes
 * can be searched. It can only refute. */
static PackingStatus run_unordered(Portfolio *p, double slice) {
  if (!p->may_fail_unordered || !context_has_budget(p->context)) return PACKING_UNKNOWN;
  ScratchStack scratch = p->context->scratch;
  Work limit = context_limit_work(p->context, (Work)slice);
  ReducedInstance unordered = reduced_copy_unordered(p->context, p->reduced);
  PackingStatus status = portfolio_decide(p->task, &unordered);
  p->may_fail_unordered = !status && !context_has_budget(p->context);
  p->context->limit = limit;
  p->context->scratch = scratch;
  return status == PACKING_INFEASIBLE ? PACKING_INFEASIBLE : PACKING_UNKNOWN;
}

static PackingStatus run_benders(Portfolio *p, int axis, double slice) {
  if (!(p->methods & METHOD_BENDERS_ACROSS << axis) || !context_has_budget(p->context))
    return PACKING_UNKNOWN;
  if (!p->benders[axis]) {
    p->benders[axis] = benders_new(p->context, p->reduced, axis);
    if (benders_generate_initial_cuts(p->benders[axis], p->task->config.initial_cuts))
      return PACKING_FEASIBLE;
  }
  Work limit = context_limit_work(p->context, (Work)slice);
  PackingStatus status = benders_run(p->benders[axis]);
  p->context->limit = limit;
  return status;
}

static PackingStatus run_branch_and_bound(Portfolio *p, int axis, double slice) {
  if (!(p->methods & METHOD_BRANCHING_ACROSS << axis) || !context_has_budget(p->context))
    return PACKING_UNKNOWN;
  if (!p->branch_and_bound[axis]) /* the beam finds packings faster than restarts do */
    p->branch_and_bound[axis] = branch_and_bound_new(p->context, p->task->memo, p->reduced, axis,
                                                     !(p->methods & METHOD_PROFILE_BEAM));
  Work limit = context_limit_work(p->context, (Work)slice);
  PackingStatus status = branch_and_bound_run(p->branch_and_bound[axis]);
  p->context->limit = limit;
  return status;
}

/* Runs once, on reaching HARD_SLICE. */
static PackingStatus run_hard_instance_steps(Portfolio *p) {
  const PackingTask *task = p->task;
  for (int axis = 0; axis < 2 && p->methods & METHOD_BARS; axis++)
    if (bar_relaxation_refutes(p->context, p->reduced, axis)) return PACKING_INFEASIBLE;
  p->methods &= ~METHOD_BARS;

  double margin = predict_margin(task->models, task->load);
  p->heuristic_factor = margin > 1 ? 4 : margin < -1 ? 0.25 : 1;
  Benders *benders = p->benders[p->short_axis];
  if (!benders || task->config.initial_cuts > 0) return PACKING_UNKNOWN;
  int cuts = predict_benders_cuts(task->models, task->load, benders_count_variables(benders));
  return benders_generate_initial_cuts(benders, cuts) ? PACKING_FEASIBLE : PACKING_UNKNOWN;
}

/* Benders gets more work near the completion of its tree, and less if it makes no progress. */
static double get_benders_factor(const Portfolio *p, int axis, double slice) {
  double progress = p->benders[axis] ? benders_get_progress(p->benders[axis]) : 0;
  return slice < HARD_SLICE ? 1 : progress > 0.2 ? 3 : progress < 0.005 ? 0.33 : 1;
}

/* Under LIFO the searches over x-coordinates decide loads of few items fastest. Their trees grow
 * exponentially with the number of items, and the searches over skylines do not. */
static PackingStatus run_lifo_round(Portfolio *p, double slice) {
  bool is_large = p->reduced->count >= LARGE_ITEM_COUNT, is_hard = slice >= HARD_SLICE;
  double benders_factor = get_benders_factor(p, ACROSS, slice);
  double beam_factor = !(p->methods & METHODS_BENDERS) ? 2
                       : is_large                      ? (is_hard ? 0.7 : 1)
                       : benders_factor < 1            ? 1.5
                                                       : 0.5;
  double dp_factor = is_large ? 1 : benders_factor < 1 ? 0.25 : 0.0625;
  PackingStatus status = run_heuristic(p, slice * p->heuristic_factor * beam_factor);
  if (!status && slice >= SKYLINE_DP_SLICE) status = run_exhaustive_beam(p, slice * dp_factor);
  if (status || (is_large && !is_hard)) return status;
  double x_slice = is_large && p->methods & METHOD_SKYLINE_DP ? slice / 8 : slice;
  status = p->methods & METHOD_BENDERS_ACROSS ? run_benders(p, ACROSS, x_slice * benders_factor)
                                              : run_branch_and_bound(p, ACROSS, x_slice);
  return status || slice < BRANCHING_SLICE ? status : run_unordered(p, x_slice / 2);
}

/* The work of each method in a round without LIFO, as factors on the slice. */
typedef struct {
  double best_fit, profile_beam;
  double leading_benders, other_benders;
  double short_branching, long_branching;
} RoundFactors;

static RoundFactors get_round_factors(const Portfolio *p, int leading_axis, double slice) {
  bool has_long_benders = p->methods & METHOD_BENDERS_ACROSS << !p->short_axis;
  if (!(p->methods & METHOD_PROFILE_BEAM)) {
    double best_fit = !(p->methods & METHODS_BENDERS) ? 2 : slice >= HARD_SLICE ? 0.125 : 0.25;
    return (RoundFactors){.best_fit = best_fit,
                          .leading_benders = get_benders_factor(p, leading_axis, slice),
                          .other_benders = 0.2,
                          .short_branching = 1,
                          .long_branching = has_long_benders ? 0.25 : 1};
  }
  /* Work moves to Benders as its tree nears completion. The beam succeeds early or seldom. */
  const Benders *benders = slice >= BRANCHING_SLICE ? p->benders[leading_axis] : nullptr;
  double relative_progress = benders ? benders_get_progress(benders) / 0.03 : 1;
  double bias = sqrt(CLAMP(relative_progress, 0.1, 10));
  /* With many items the y-check seldom succeeds, and best fit does better than the beam. */
  double best_fit = (p->reduced->count - 30) / 16.0;
  return (RoundFactors){.best_fit = fmax(best_fit, slice == INITIAL_SLICE ? 0.25 : 0.03),
                        .profile_beam = 0.6 * sqrt(sqrt(fmin(1024 / slice, 1))) / bias,
                        .leading_benders = bias,
                        .other_benders = 0.2 * fmin(bias, 1),
                        .short_branching = 1 / bias,
                        .long_branching = (has_long_benders ? 0.2 : 1) / bias};
}

/* The axis whose Benders tree has made more progress gets most of the work. */
static PackingStatus run_round(Portfolio *p, double slice) {
  int leading_axis = p->short_axis;
  if (p->benders[0] && p->benders[1])
    leading_axis ^= benders_get_progress(p->benders[!leading_axis]) >
                    1.5 * benders_get_progress(p->benders[leading_axis]);
  RoundFactors factors = get_round_factors(p, leading_axis, slice);

  PackingStatus status = run_heuristic(p, slice * p->heuristic_factor * factors.best_fit);
  if (!status) status = run_benders(p, leading_axis, slice * factors.leading_benders);
  if (!status && (slice >= BRANCHING_SLICE || p->reduced->count >= MIN_EARLY_BEAM_ITEMS))
    status = run_profile_beam(p, slice * p->heuristic_factor * factors.profile_beam);
  if (!status) status = run_benders(p, !leading_axis, slice * factors.other_benders);
  if (p->methods & METHOD_BENDERS_ACROSS && slice < BRANCHING_SLICE) return status;
  if (!status) status = run_branch_and_bound(p, p->short_axis, slice * factors.short_branching);
  if (!status) status = run_branch_and_bound(p, !p->short_axis, slice * factors.long_branching);
  return status;
}

/* Decides an equivalent instance with smaller sizes. False if none is found. */
static bool run_rescaled(Portfolio *p, PackingStatus *status) {
  for (int axis = 0; axis < 2 && p->task->config.methods & METHOD_RESCALE; axis++) {
    ReducedInstance scaled;
    if (p->reduced->container[axis] <= MAX_WORD_SUM || p->reduced->count > MAX_DOMAIN_ITEMS ||
        !presolve_rescale(p->context, p->reduced, axis, &scaled))
      continue;
    ReducedInstance working = reduced_copy(p->context, &scaled);
    *status =
        reduced_normalize(&working) ? portfolio_decide(p->task, &working) : PACKING_INFEASIBLE;
    if (*status == PACKING_FEASIBLE) presolve_restore_scale(p->context, p->reduced, axis, &scaled);
    return true;
  }
  return false;
}

static PackingStatus run_rounds(Portfolio *p) {
  const ReducedInstance *reduced = p->reduced;
  p->methods &= ~(METHOD_DFF | METHOD_CHAIN | METHOD_TIGHTEN | METHOD_RESCALE);
  if (!p->methods) return PACKING_UNKNOWN;
  for (int axis = 0; axis < 2; axis++)
    if (!domains_support_instance(reduced, axis)) p->methods &= ~(METHOD_BENDERS_ACROSS << axis);
  if (reduced->count > MAX_BRANCHING_ITEMS)
    p->methods &= ~(METHOD_BRANCHING_ACROSS | METHOD_BRANCHING_ALONG);
  if (!reduced->lifo || !lifo_beam_supports_exhaustive(reduced)) p->methods &= ~METHOD_SKYLINE_DP;
  if (!profile_beam_supports_instance(reduced)) p->methods &= ~METHOD_PROFILE_BEAM;
  if (reduced->lifo) {
    p->may_fail_unordered = p->task->config.methods & METHODS_ALONG;
    p->methods &= ~METHODS_ALONG;
  }
  p->short_axis =
      reduced->lifo || reduced->container[ACROSS] <= reduced->container[ALONG] ? ACROSS : ALONG;
  PackingStatus status = PACKING_UNKNOWN;
  if (!p->methods && run_rescaled(p, &status)) return status;
  for (Work slice = INITIAL_SLICE;
       !status && (p->methods || p->may_fail_unordered) && context_has_budget(p->context);
       slice += MIN(slice, INT32_MAX)) {
    if (slice == HARD_SLICE && run_rescaled(p, &status)) break;
    if (slice == HARD_SLICE) status = run_hard_instance_steps(p);
    if (!status)
      status = reduced->lifo ? run_lifo_round(p, (double)slice) : run_round(p, (double)slice);
  }
  return status;
}

/* The steps before presolve. A beam search that starts here keeps its instance, and continues
 * after presolve. */
static PackingStatus run_initial_steps(Portfolio *p) {
  const ReducedInstance *reduced = p->reduced;
  /* With this much slack, a first heuristic pass usually succeeds, and makes the bounds needless.
   */
  int64_t area = (int64_t)reduced->container[ACROSS] * reduced->container[ALONG];
  bool is_loose = reduced->slack >= area / (reduced->lifo ? 20 : 10);
  PackingStatus status = is_loose ? run_heuristic(p, reduced->count * 2) : PACKING_UNKNOWN;
  if (status) return status;
  if (is_refuted_by_bounds(p->task, reduced)) return PACKING_INFEASIBLE;
  if (!reduced->lifo || reduced->count < LARGE_ITEM_COUNT) return PACKING_UNKNOWN;
  return run_heuristic(p, (double)(reduced->count * 6 + presolve_estimate_work(reduced)));
}

PackingStatus portfolio_decide(PackingTask *task, ReducedInstance *reduced) {
  ReducedInstance original = reduced->lifo ? reduced_copy(&task->context, reduced) : *reduced;
  Portfolio p = {task, &task->context, task->config.methods, &original, .heuristic_factor = 1};
  PackingStatus status = run_initial_steps(&p);
  if (status || (reduced->lifo && !context_has_budget(p.context))) return status;
  p.reduced = reduced;
  if (p.methods & METHOD_TIGHTEN) {
    if (!presolve_tighten(p.context, reduced)) return PACKING_INFEASIBLE;
    if (reduced->count == 0) return PACKING_FEASIBLE;
    if (reduced->slack != original.slack && is_refuted_by_bounds(task, reduced))
      return PACKING_INFEASIBLE;
    p.best_fit = nullptr;
  }
  return run_rounds(&p);
}
