#include "worker/colgen/reduction_steps.h"

#include "worker/debug_solution.h"

#include <float.h>

/* A full enumeration is tried if its routes are expected to grow by at most this multiple of what
 * its limits do. Its labels grow faster than its routes. */
constexpr double MAX_RELATIVE_GROWTH = 0.65;

/* Makes every pricer hold an exact labelling under the duals of the last exact pricing. */
static bool restore_labels(Subproblem *subproblem) {
  PricingHistory *history = &subproblem->pricing;
  bool is_fresh = history->has_fresh_labels && network_is_loaded(subproblem->network);
  history->has_fresh_labels = false;
  bool is_complete = true;
  for (int k = 0; !is_fresh && is_complete && k < subproblem->rmp->worker->instance->type_count;
       k++) {
    Duals duals = rmp_get_duals(subproblem->rmp, history->duals, k);
    LabellingOptions options = {.below = -DBL_MAX, .max_routes = 1, .work_limit = INT64_MAX};
    PricerLease lease = network_acquire_pricer(subproblem->network, k);
    is_complete = pricer_label(lease.pricer, &duals, &options, &(RouteList){}) > -INFINITY;
    network_release_pricer(&lease);
  }
  return is_complete;
}

bool reduction_compute_completion_bounds(Subproblem *subproblem, double gap,
                                         bool is_bidirectional) {
  Worker *worker = subproblem->rmp->worker;
  WorkUnits work_limit = 20 * subproblem->pricing.work[STAGE_EXACT] +
                         worker_get_run_work(worker) / 4 +
                         (WorkUnits)WORKER_PARAMETER(worker, ENUMERATION_MIN_WORK);
  bool is_complete = restore_labels(subproblem);
  for (int k = 0; is_complete && k < worker->instance->type_count; k++) {
    PricerLease lease = network_acquire_pricer(subproblem->network, k);
    is_complete = pricer_complete(lease.pricer, gap, is_bidirectional, work_limit);
    network_release_pricer(&lease);
  }
  return is_complete;
}

void reduction_fix_arcs(PricingNetwork *network) {
  for (int k = 0; k < network->worker->instance->type_count; k++) {
    PricerLease lease = network_acquire_pricer(network, k);
    pricer_fix_arcs(lease.pricer, &network->graphs[k]);
    network_release_pricer(&lease);
  }
}

void reduction_apply_fixed_arcs(Rmp *rmp, bool was_contained) {
  network_mark_changed(rmp->network);
  network_remove_forbidden_routes(rmp);
  debug_solution_check_kept(rmp, was_contained, "arc fixing");
}

bool reduction_is_within_reach(const Worker *worker, const Enumeration *partial, double gap) {
  if (gap > WORKER_PARAMETER(worker, ENUMERATION_MAX_GAP_RATIO) * partial->threshold) return false;
  double growth =
      gap > partial->threshold ? pow(gap / partial->threshold, partial->growth_exponent) : 1;
  return growth * WORKER_PARAMETER(worker, ENUMERATION_PARTIAL_FRACTION) <= MAX_RELATIVE_GROWTH;
}

void reduction_record(Subproblem *subproblem, double bound) {
  subproblem->gap_at_fixing = worker_get_cutoff_bound(subproblem->rmp->worker) - bound;
  subproblem_report_bound(subproblem);
}
