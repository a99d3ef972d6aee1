#include "worker/tree/subproblem.h"

#include "worker/branching/branch_rule.h"
#include "worker/debug_solution.h"
#include "worker/rmp/column_pool.h"

Subproblem *subproblem_new(Worker *worker, const SearchPolicy *policy, PricingNetwork *network,
                           int depth, double bound) {
  Subproblem *subproblem = g_new(Subproblem, 1);
  *subproblem = (Subproblem){.policy = policy,
                             .rmp = rmp_new(worker, network),
                             .depth = depth,
                             .network = network,
                             .gap_at_fixing = INFINITY,
                             .partial_threshold = INFINITY,
                             .fixing = {TASK_FIXING, .bound = -INFINITY},
                             .enumeration = {TASK_ENUMERATION, .bound = -INFINITY}};
  subproblem->rmp->bound = bound;
  return subproblem;
}

void subproblem_cancel_reduction(const Subproblem *subproblem, RemoteReduction *reduction) {
  if (reduction->pending_count > 0) worker_cancel_tasks(subproblem->rmp->worker, reduction->kind);
  route_list_clear(&reduction->routes);
  reduction->part_count = reduction->pending_count = 0;
}

void subproblem_free(Subproblem *subproblem) {
  if (!subproblem) return;
  subproblem_cancel_reduction(subproblem, &subproblem->fixing);
  subproblem_cancel_reduction(subproblem, &subproblem->enumeration);
  rmp_free(subproblem->rmp);
  network_free(subproblem->network);
  if (subproblem->pool) g_bytes_unref(subproblem->pool);
  arrfree(subproblem->pricing.duals);
  arrfree(subproblem->pricing.centre);
  g_free(subproblem);
}

/* Cuts have full memory over enumerated routes, so those that differ only in memory are merged.
 * Returns the duals by row of `rmp`, as a dynamic array. */
static double *inherit_cuts(Rmp *rmp, const Rmp *parent, const double *parent_duals) {
  Cut *cuts = nullptr;
  double *duals = nullptr;
  for (int row = 0; row < parent->base_row_count; row++) arrput(duals, parent_duals[row]);
  for (int c = 0; c < arrcount(parent->cuts); c++) {
    const Cut *cut = &parent->cuts[c];
    double dual = parent_duals[parent->base_row_count + c];
    if (cut->kind == CUT_EDGE || (dual == 0 && !cut_kind_is_decision(cut->kind))) continue;
    int index = 0;
    while (index < arrcount(cuts) && !cut_has_same_set(&cuts[index], cut)) index++;
    if (index == arrcount(cuts)) {
      arrput(cuts,
             cut_copy(&(Cut){cut->kind, cut->limit, cut->customers, nullptr, cut->multipliers}));
      arrput(duals, 0);
    }
    duals[parent->base_row_count + index] += dual;
  }
  rmp_add_cuts(rmp, cuts, arrcount(cuts));
  arrfree(cuts);
  return duals;
}

Subproblem *subproblem_new_enumerated(const Subproblem *parent, const SearchPolicy *policy,
                                      RouteList *routes, const double *duals) {
  const Rmp *source = parent->rmp;
  const Instance *instance = source->worker->instance;
  Subproblem *subproblem =
      subproblem_new(source->worker, policy, nullptr, parent->depth, source->bound);
  Rmp *rmp = subproblem->rmp;
  rmp->own_routes = *routes;
  *routes = (RouteList){};
  for (int r = 0; r < route_list_count(&rmp->own_routes); r++) arrput(rmp->inactive, r);
  rmp->known_infeasible_count = oracle_count_infeasible_sets(source->worker->oracle);
  for (int k = 0; k <= instance->type_count; k++) rmp_set_fleet(rmp, k, source->fleet[k]);
  for (int c = 1; c < instance->stop_count; c++) rmp_set_service(rmp, c, source->service[c]);
  rmp_set_artificial_cost(rmp, source->artificial_cost);
  for (int c = 0; c < arrcount(source->cuts); c++) {
    const int *ends = source->cuts[c].customers;
    if (source->cuts[c].kind == CUT_EDGE)
      decision_apply(rmp, (Decision){&BRANCH_EDGE, ends[0], ends[1], .is_up = true});
  }
  double *own_duals = inherit_cuts(rmp, source, duals);
  rmp_seed_columns(rmp, own_duals);
  arrfree(own_duals);
  return subproblem;
}

void subproblem_report_bound(const Subproblem *subproblem) {
  debug_solution_check_bound(subproblem->rmp);
  if (subproblem->policy->is_main)
    worker_raise_bound(subproblem->rmp->worker, subproblem->rmp->bound);
}

void subproblem_set_centre(Subproblem *subproblem, const double *duals) {
  arrresize(subproblem->pricing.centre, subproblem->rmp->base_row_count);
  for (int row = 0; row < subproblem->rmp->base_row_count; row++)
    subproblem->pricing.centre[row] = duals[row];
}
