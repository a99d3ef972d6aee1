/* Up: routes enter a set of `first` required customers more than `second` times. Down: at most that
 * often.
 *
 * Where customers lie in clusters, the LP sends a fraction of a vehicle to each. No single edge
 * decides that, since a neighbouring edge costs about the same. */
#include "worker/branching/branch_rule.h"
#include "worker/branching/clustering.h"

/* Returns whether each stop is in the decision's set. The caller frees it. */
static bool *mark_customers(int stop_count, Decision decision) {
  bool *is_inside = g_new0(bool, stop_count);
  for (int k = 0; k < decision.first; k++) is_inside[decision.set[k]] = true;
  return is_inside;
}

static int count_entries(RouteView route, const bool *is_inside) {
  int count = is_inside[route.customers[0]];
  for (int k = 1; k < route.count; k++)
    count += is_inside[route.customers[k]] > is_inside[route.customers[k - 1]];
  return count;
}

static void list_terms(const Support *columns, Decision decision, int **terms) {
  g_autofree bool *is_inside = mark_customers(columns->stop_count, decision);
  for (int r = 0; r < arrcount(columns->routes); r++)
    for (int k = count_entries(columns->routes[r], is_inside); k > 0; k--) arrput(*terms, r);
}

static void evaluate_cluster(const Support *support, const int *cluster,
                             BranchCandidate **candidates) {
  Decision decision = {&BRANCH_CLUSTER, arrcount(cluster), .set = cluster};
  for (int k = 0; k < decision.first; k++)
    if (support->rmp->service[cluster[k]] != SERVICE_REQUIRED) return;
  g_autofree bool *is_inside = mark_customers(support->stop_count, decision);
  double entries = 0;
  for (int r = 0; r < arrcount(support->routes); r++)
    entries += support->values[r] * count_entries(support->routes[r], is_inside);
  decision.second = (int)entries;
  candidates_append(candidates, decision, entries - decision.second);
}

static void find_candidates(const Support *support, BranchCandidate **candidates) {
  Worker *worker = support->rmp->worker;
  if (!worker_is_enabled(worker, TECHNIQUE_CLUSTER_BRANCHING)) return;
  if (!worker->clusters) worker->clusters = clusters_new(worker->instance);
  for (int k = 0; k < arrcount(worker->clusters); k++)
    evaluate_cluster(support, worker->clusters[k], candidates);
}

static bool is_valid(const Rmp *rmp, Decision decision) {
  return is_customer_index(rmp, decision.first) && decision.second >= 0 &&
         decision.second < rmp->worker->instance->stop_count;
}

static void apply_decision(Rmp *rmp, Decision decision) {
  Cut cut = cut_new(decision.is_up ? CUT_MANY_ENTRIES : CUT_FEW_ENTRIES,
                    decision.second + decision.is_up, decision.set, decision.first);
  rmp_add_cuts(rmp, &cut, 1);
}

/* Adds the row to the LP alone, since building the masks of a cut costs more than the probe. */
static void begin_probe(Rmp *rmp, Decision decision, ProbeChanges *changes) {
  g_autofree bool *is_inside = mark_customers(rmp->worker->instance->stop_count, decision);
  int *columns = nullptr;
  for (int j = 0; j < arrcount(rmp->columns); j++)
    for (int k = count_entries(rmp_get_route(rmp, j), is_inside); k > 0; k--)
      arrput(columns, rmp->base_row_count + j);
  lp_add_row(rmp->lp, decision.is_up ? decision.second + 1 : -INFINITY,
             decision.is_up ? INFINITY : decision.second, columns, arrcount(columns));
  arrfree(columns);
  changes->has_added_row = true;
}

const BranchRule BRANCH_CLUSTER = {.name = "cluster",
                                   .code = 6,
                                   .has_set = true,
                                   .needs_integral_service = true,
                                   .find_candidates = find_candidates,
                                   .is_valid = is_valid,
                                   .list_terms = list_terms,
                                   .apply = apply_decision,
                                   .begin_probe = begin_probe};
