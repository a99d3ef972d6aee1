#include "worker/rmp/column_pool.h"

#include "worker/debug_solution.h"
#include "worker/rmp/integrality.h"
#include "worker/rmp/load_checks.h"
#include "worker/rmp/reduced_costs.h"

#include <string.h>

/* The non-basic columns that the LP keeps, and how many enter at a time. */
static int get_nonbasic_limit(const Rmp *rmp) { return 3 * lp_get_row_count(rmp->lp) / 2 + 50; }
static int get_batch_size(const Rmp *rmp) { return rmp->base_row_count + 30; }

/* The reduced costs of `count` inactive routes, from `first` on. The caller frees them. */
static SortEntry *scan_pool(Rmp *rmp, const double *duals, int first, int count) {
  return rmp_compute_reduced_costs(rmp, duals, count ? rmp->inactive + first : nullptr, count);
}

/* Replaces `count` inactive routes, from `first` on, by those of the entries that are not marked
 * -1. */
static void rewrite_inactive(Rmp *rmp, int first, int count, const SortEntry *entries,
                             int entry_count) {
  int kept = first, rest = arrcount(rmp->inactive) - first - count;
  for (int k = 0; k < entry_count; k++)
    if (entries[k].index >= 0) rmp->inactive[kept++] = entries[k].index;
  if (rest > 0)
    memmove(rmp->inactive + kept, rmp->inactive + first + count, rest * sizeof *rmp->inactive);
  arrtrim(rmp->inactive, kept + rest);
}

/* Activates up to `max_count` of the entries below `below`, the cheapest first, and marks them and
 * the infeasible ones with -1. Returns the number activated: 0 only if none below `below` is left.
 */
static int admit_routes(Rmp *rmp, SortEntry *entries, int count, double below, int max_count) {
  SortEntry *order = nullptr;
  for (int k = 0; k < count; k++)
    if (entries[k].key < below) arrput(order, ((SortEntry){entries[k].key, k}));
  int admitted = 0;
  for (int next = 0;
       next < arrcount(order) && admitted <= max_count / 2 && !worker_is_cancelled(rmp->worker);) {
    int size = MIN(max_count, arrcount(order) - next);
    partial_sort_entries(order + next, arrcount(order) - next, size);
    g_autofree int *routes = g_new(int, size);
    for (int k = 0; k < size; k++) {
      routes[k] = entries[order[next + k].index].index;
      entries[order[next + k].index].index = -1;
    }
    admitted += loading_admit_routes(rmp, routes, size);
    next += size;
  }
  arrfree(order);
  return admitted;
}

/* With every route priced, the duals prove a bound, and a route whose reduced cost exceeds the gap
 * is in no better plan. Returns how many entries stay. */
static int fix_by_reduced_cost(Rmp *rmp, SortEntry *entries, int count) {
  const Instance *instance = rmp->worker->instance;
  g_autofree int *routes = g_new(int, arrlen(rmp->columns));
  for (int j = 0; j < arrcount(rmp->columns); j++) routes[j] = rmp->columns[j].route;
  g_autofree SortEntry *active =
      rmp_compute_reduced_costs(rmp, rmp->duals, routes, arrcount(rmp->columns));
  double min_costs[MAX_VEHICLE_TYPES] = {};
  for (int k = 0; k < count + arrcount(rmp->columns); k++) {
    SortEntry entry = k < count ? entries[k] : active[k - count];
    if (entry.key >= 0 || (k >= count && rmp->columns[k - count].is_fixed)) continue;
    int type = instance->type_count > 1 ? rmp->routes->routes[entry.index].type : 0;
    min_costs[type] = fmin(min_costs[type], entry.key);
  }
  double bound = rmp_compute_lagrangian_bound(rmp, rmp->duals, min_costs),
         gap = worker_get_cutoff_bound(rmp->worker) - bound;
  rmp->bound = fmax(rmp->bound, bound);
  for (int j = 0; j < arrcount(rmp->columns); j++)
    if (active[j].key > gap && rmp_get_value(rmp, j) <= ZERO_TOLERANCE) rmp_fix_column(rmp, j);
  int kept = 0;
  for (int k = 0; k < count; k++)
    if (entries[k].key <= gap) entries[kept++] = entries[k];
  return kept;
}

/* Moves the `size` best entries to the front. Each part keeps its order, for the cache's sake. */
static void partition_candidates(SortEntry *entries, int count, int size) {
  g_autofree SortEntry *copy = g_memdup2(entries, count * sizeof *entries);
  double limit = partial_select_entry(copy, count, size);
  int front = 0, back = 0;
  for (int k = 0; k < count; k++) {
    if (entries[k].key < limit)
      entries[front++] = entries[k];
    else
      copy[back++] = entries[k];
  }
  memcpy(entries + front, copy, back * sizeof *entries);
}

static int sift_pool(Rmp *rmp) {
  int count = arrcount(rmp->inactive), kept = count;
  g_autofree SortEntry *entries = scan_pool(rmp, rmp->duals, 0, count);
  bool was_contained = debug_solution_is_contained(rmp);
  if (rmp_is_enumerated(rmp)) kept = fix_by_reduced_cost(rmp, entries, count);
  int size = rmp_is_enumerated(rmp)
                 ? (int)WORKER_PARAMETER(rmp->worker, CANDIDATE_LIST_SIZE) + kept / 50
                 : 10 * rmp->base_row_count;
  bool is_long = kept > 2 * size;
  if (is_long) partition_candidates(entries, kept, size);
  if (is_long && !rmp_is_enumerated(rmp)) kept = size; /* Pricing can find the others again. */
  rmp->candidate_count = is_long && rmp_is_enumerated(rmp) ? size : 0;
  int admitted = 0;
  if (rmp->bound <= worker_get_cutoff_bound(rmp->worker))
    admitted = admit_routes(rmp, entries, kept, -rmp_get_tolerance(rmp), get_batch_size(rmp));
  rewrite_inactive(rmp, 0, count, entries, kept);
  debug_solution_check_kept(rmp, was_contained, "route fixing");
  debug_solution_check_bound(rmp);
  rmp->candidate_count = MIN(rmp->candidate_count, arrcount(rmp->inactive));
  return admitted;
}

static int sift_range(Rmp *rmp, const double *duals, int first, int count, double below,
                      int max_count) {
  g_autofree SortEntry *entries = scan_pool(rmp, duals, first, count);
  int admitted = admit_routes(rmp, entries, count, below, max_count),
      before = arrcount(rmp->inactive);
  rewrite_inactive(rmp, first, count, entries, count);
  if (first < rmp->candidate_count)
    rmp->candidate_count = MAX(0, rmp->candidate_count - before + arrcount(rmp->inactive));
  return admitted;
}

int rmp_offer_routes(Rmp *rmp, const RouteList *routes) {
  int first = arrcount(rmp->inactive), count = route_list_count(routes);
  for (int r = 0; r < count; r++)
    arrput(rmp->inactive,
           route_list_add(&rmp->own_routes, rmp->worker->instance, route_list_get(routes, r)));
  rmp->worker->stats->columns += count;
  return sift_range(rmp, rmp->duals, first, count, -rmp_get_tolerance(rmp), get_batch_size(rmp));
}

void rmp_seed_columns(Rmp *rmp, const double *duals) {
  sift_range(rmp, duals, 0, arrcount(rmp->inactive), INFINITY, 2 * lp_get_row_count(rmp->lp));
}

static void limit_lp_size(Rmp *rmp) {
  int nonbasic_limit =
      worker_is_enabled(rmp->worker, TECHNIQUE_COLUMN_POOL) ? get_nonbasic_limit(rmp) : INT_MAX / 4;
  int fixed_count = 0;
  for (int j = 0; j < arrcount(rmp->columns); j++) fixed_count += rmp->columns[j].is_fixed;
  if (arrcount(rmp->columns) > lp_get_row_count(rmp->lp) + 2 * nonbasic_limit ||
      4 * fixed_count > arrcount(rmp->columns))
    rmp_shrink(rmp, nonbasic_limit);
}

NodeState rmp_optimize(Rmp *rmp, Work budget) {
  Worker *worker = rmp->worker;
  /* The LP's tolerances may be wider than ours. Shrinking only after progress rules out cycling. */
  for (double objective = INFINITY;;) {
    if (!rmp_solve_lp(rmp)) return NODE_CANCELLED;
    if (lp_get_objective(rmp->lp) != objective) limit_lp_size(rmp);
    objective = lp_get_objective(rmp->lp);
    if (loading_check_solution(rmp, loading_get_quick_budget(worker))) continue;
    if (rmp->candidate_count && sift_range(rmp, rmp->duals, 0, rmp->candidate_count,
                                           -rmp_get_tolerance(rmp), get_batch_size(rmp)))
      continue;
    /* A long list is scanned whole only once the loads are checked. */
    if (rmp->candidate_count && objective <= worker_get_cutoff_bound(worker) &&
        loading_check_solution(rmp, budget))
      continue;
    int admitted = sift_pool(rmp);
    if (rmp_is_cut_off(rmp)) return NODE_CLOSED;
    if (admitted || loading_check_solution(rmp, budget)) continue;
    if (rmp_is_enumerated(rmp) && rmp_uses_artificials(rmp) && rmp_raise_artificial_cost(rmp))
      continue;
    rmp_offer_solution(rmp);
    if (worker_is_cancelled(worker)) return NODE_CANCELLED;
    return rmp_is_cut_off(rmp) ? NODE_CLOSED : NODE_OPEN;
  }
}
