#include "worker/colgen/reduction.h"

#include "worker/colgen/network_parts.h"
#include "worker/colgen/reduction_steps.h"
#include "worker/colgen/remote_reduction.h"
#include "worker/debug_solution.h"
#include "worker/primal/heur_restricted_master.h"
#include "worker/primal/scheduler.h"

/* An attempt that costs the node's rank no time, or is its last, is made at this fraction of the
 * gap of the one before. */
constexpr double EAGER_GAP_RATIO = 0.95;
/* A reduction's work limits follow the run's work, and it takes at least about this part of that.
 */
enum { RUN_WORK_PER_TASK = 20 };

/* Enumeration is out of reach at a gap above this multiple of the last partial one's threshold. */
constexpr double MAX_THRESHOLD_GROWTH = 6;

static bool may_enumerate(const Worker *worker, ReductionContext context) {
  return context.is_integral || worker_is_enabled(worker, TECHNIQUE_ENUMERATION);
}

/* A partial enumeration comes first. It shows whether the whole is within reach, and its routes
 * serve the restricted-master search, which may narrow the gap. */
static Subproblem *try_enumeration(Subproblem *subproblem, ReductionContext context,
                                   bool should_search) {
  Worker *worker = subproblem->rmp->worker;
  double gap = reduction_get_gap(subproblem);
  if (!should_search && !context.is_integral &&
      gap > MAX_THRESHOLD_GROWTH * subproblem->partial_threshold)
    return nullptr;
  g_auto(Enumeration) partial = enumeration_run(subproblem, ENUMERATION_PARTIAL, gap);
  if (partial.threshold > 0) subproblem->partial_threshold = partial.threshold;
  bool is_enabled = may_enumerate(worker, context);
  if (is_enabled && partial.threshold >= gap) return enumeration_create_node(subproblem, &partial);
  if (should_search && partial.threshold >= 0) restricted_master_run(subproblem, &partial);
  gap = reduction_get_gap(subproblem);
  if (!is_enabled || rmp_is_cut_off(subproblem->rmp) ||
      !(reduction_is_within_reach(worker, &partial, gap) || context.is_integral))
    return nullptr;
  g_auto(Enumeration) full = enumeration_run(subproblem, ENUMERATION_FULL, gap);
  return full.threshold >= gap ? enumeration_create_node(subproblem, &full) : nullptr;
}

static Subproblem *reduce_node(Subproblem *subproblem, ReductionContext context,
                               bool should_search) {
  Worker *worker = subproblem->rmp->worker;
  bool should_fix = worker_is_enabled(worker, TECHNIQUE_ARC_FIXING);
  bool should_enumerate = should_search || may_enumerate(worker, context);
  double gap = reduction_get_gap(subproblem);
  if (!(should_fix || should_enumerate) || !isfinite(gap) ||
      !reduction_compute_completion_bounds(subproblem, gap, should_fix))
    return nullptr;
  Subproblem *enumerated =
      should_enumerate ? try_enumeration(subproblem, context, should_search) : nullptr;
  if (enumerated || !should_fix) return enumerated;
  bool was_contained = debug_solution_is_contained(subproblem->rmp);
  reduction_fix_arcs(subproblem->network);
  reduction_apply_fixed_arcs(subproblem->rmp, was_contained);
  return nullptr;
}

static bool has_gap_shrunk(const Subproblem *subproblem, double previous_bound, double ratio) {
  double cutoff_bound = worker_get_cutoff_bound(subproblem->rmp->worker);
  return cutoff_bound - subproblem->pricing.bound < ratio * (cutoff_bound - previous_bound);
}

static int count_spare_ranks(const Subproblem *subproblem) {
  Worker *worker = subproblem->rmp->worker;
  bool is_worthwhile = !worker->settings->root_only && isfinite(reduction_get_gap(subproblem)) &&
                       (double)worker_get_run_work(worker) >=
                           RUN_WORK_PER_TASK * WORKER_PARAMETER(worker, MIN_PART_WORK);
  return is_worthwhile ? primal_count_spare_ranks(subproblem->rmp) : 0;
}

/* A third of the spare ranks stay free for arc fixing, pricing and strong branching. An attempt in
 * progress is replaced only at the end of the node, which would wait for it. */
static void start_divided_enumeration(Subproblem *subproblem, ReductionContext context) {
  const Worker *worker = subproblem->rmp->worker;
  RemoteReduction *enumeration = &subproblem->enumeration;
  bool is_running = enumeration->part_count > 0;
  double ratio = is_running ? WORKER_PARAMETER(worker, FIXING_GAP_RATIO) : EAGER_GAP_RATIO;
  if (!worker_is_enabled(worker, TECHNIQUE_ENUMERATION) || (is_running && !context.is_last) ||
      !has_gap_shrunk(subproblem, enumeration->bound, ratio))
    return;
  int part_count = MIN(2 * count_spare_ranks(subproblem) / 3,
                       (int)WORKER_PARAMETER(worker, MAX_FIRST_CUSTOMER_PARTS));
  if (part_count >= MIN_FIRST_CUSTOMER_PARTS)
    remote_reduction_start(subproblem, enumeration, part_count,
                           (ReductionGoals){.should_enumerate = true});
}

/* With many helpers the search costs the node nothing, so it starts sooner. */
static bool should_search_master(const Subproblem *subproblem, ReductionContext context) {
  const Worker *worker = subproblem->rmp->worker;
  bool is_early = worker_is_ramping_up(worker) && (context.cut_round > 1 || subproblem->depth > 0);
  return !context.is_integral && restricted_master_is_due(subproblem) &&
         (context.is_last || is_early ||
          context.cut_round >= WORKER_PARAMETER(worker, SUBMIP_FIRST_ROUND));
}

/* Returns whether the reduction is left to other ranks. A node that is about to branch does not
 * wait for new arc fixing, which its children start at once. */
static bool delegate_reduction(Subproblem *subproblem, ReductionContext context,
                               bool should_search) {
  const Worker *worker = subproblem->rmp->worker;
  bool is_enumerating = subproblem->enumeration.part_count > 0;
  if (subproblem->fixing.part_count > 0 || (is_enumerating && context.is_last)) return true;
  if (count_spare_ranks(subproblem) == 0) return is_enumerating;
  ReductionGoals goals = {!is_enumerating && worker_is_enabled(worker, TECHNIQUE_ENUMERATION),
                          should_search};
  remote_reduction_start(subproblem, &subproblem->fixing, 1, goals);
  return true;
}

double reduction_get_due_bound(const Subproblem *subproblem, ReductionContext context) {
  const Worker *worker = subproblem->rmp->worker;
  if (should_search_master(subproblem, context) || subproblem->gap_at_fixing == INFINITY)
    return -INFINITY;
  double ratio = context.is_last ? EAGER_GAP_RATIO : WORKER_PARAMETER(worker, FIXING_GAP_RATIO);
  return worker_get_cutoff_bound(worker) - ratio * subproblem->gap_at_fixing;
}

Subproblem *reduction_run_if_due(Subproblem *subproblem, ReductionContext context) {
  Worker *worker = subproblem->rmp->worker;
  Subproblem *enumerated = remote_reduction_collect(subproblem, context.is_integral);
  if (enumerated || worker_is_cancelled(worker)) return enumerated;
  bool should_search = should_search_master(subproblem, context);
  if (!context.is_integral) {
    start_divided_enumeration(subproblem, context);
    if (subproblem->pricing.bound < reduction_get_due_bound(subproblem, context) ||
        delegate_reduction(subproblem, context, should_search))
      return nullptr;
  }
  enumerated = reduce_node(subproblem, context, should_search);
  reduction_record(subproblem, subproblem->pricing.bound);
  return enumerated;
}
