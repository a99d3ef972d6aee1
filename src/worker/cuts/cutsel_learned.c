#include "worker/cuts/cutsel_learned.h"

#include "base/bits.h"
#include "base/partial_sort.h"
#include "nn/models.h"
#include "nn/models/cut_policy.h"

/* The cuts' coefficients are summarised over a sample of the columns. */
enum { SAMPLED_COLUMNS = 256, WORK_PER_COLUMN = 100, WORK_PER_CUT = 1500 };

static double compute_score(const CutCandidate *candidate) {
  return candidate->violation / sqrt(arrcount(candidate->cut.customers));
}

/* Follows the rule's choice with about as many of the best other cuts. */
static void extend_candidates(const CutCandidate *candidates, int **indices) {
  int count = arrcount(candidates),
      target_count = MIN(2 * arrcount(*indices) + 4, MAX_CUT_CANDIDATES);
  int examined_count = MIN(count, 3 * target_count);
  g_autofree SortEntry *order = g_new(SortEntry, count);
  for (int c = 0; c < count; c++) order[c] = (SortEntry){-compute_score(&candidates[c]), c};
  partial_sort_entries(order, count, examined_count);
  for (int k = 0; k < examined_count && arrcount(*indices) < target_count; k++) {
    const Cut *cut = &candidates[order[k].index].cut;
    bool known = false;
    for (int s = 0; s < arrcount(*indices) && !known; s++) {
      const Cut *other = &candidates[(*indices)[s]].cut;
      known = cut->customers[0] == other->customers[0] && cut_has_same_set(cut, other);
    }
    if (!known) arrput(*indices, order[k].index);
  }
}

/* Of a vector's nonzero entries. `product` is with the columns' costs. */
typedef struct {
  double count, sum, squares, minimum, maximum, product;
} VectorSummary;

static void summary_add(VectorSummary *summary, double value, double cost) {
  summary->minimum = summary->count++ ? MIN(summary->minimum, value) : value;
  summary->maximum = MAX(summary->maximum, value);
  summary->sum += value;
  summary->squares += value * value;
  summary->product += value * cost;
}

static float compute_ratio(double amount, double unit) { return unit > 0 ? amount / unit : 0; }

static void summary_write(const VectorSummary *summary, double unit, float *row) {
  double mean = compute_ratio(summary->sum, summary->count);
  row[0] = compute_ratio(mean, unit);
  row[1] = compute_ratio(summary->maximum, unit);
  row[2] = compute_ratio(summary->minimum, unit);
  row[3] = compute_ratio(
      sqrt(fmax(0, compute_ratio(summary->squares, summary->count) - mean * mean)), unit);
}

static void add_column(const CutMasks *masks, RouteView route, double cost, VectorSummary *rows) {
  for (int word = 0; word < masks->words; word++) {
    int coefficients[64] = {};
    CutResidues state = {};
    uint64_t nonzero = 0;
    for (int k = 0; k < route.count; k++) {
      uint64_t counted =
          cut_masks_step(masks, word, k ? route.customers[k - 1] : 0, route.customers[k], &state);
      nonzero |= counted;
      FOR_EACH_BIT (bit, counted) coefficients[bit]++;
    }
    FOR_EACH_BIT (bit, nonzero) summary_add(&rows[64 * word + bit], coefficients[bit], cost);
  }
}

/* Returns the summary of the costs. */
static VectorSummary summarise_columns(const Rmp *rmp, const CutMasks *masks, VectorSummary *rows) {
  VectorSummary costs = {};
  int columns = arrcount(rmp->columns);
  for (int j = 0; j < columns; j += 1 + columns / SAMPLED_COLUMNS) {
    double cost = rmp->routes->routes[rmp->columns[j].route].cost;
    add_column(masks, rmp_get_route(rmp, j), cost, rows);
    summary_add(&costs, cost, cost);
  }
  return costs;
}

/* The features that all cuts of a round share: of the objective, and of the state of the search. */
static void describe_round(const Rmp *rmp, const VectorSummary *costs, int count, float *row) {
  const Worker *worker = rmp->worker;
  double value = lp_get_objective(rmp->lp);
  int subset_rows = 0;
  for (int c = 0; c < arrcount(rmp->cuts); c++)
    subset_rows += !cut_kind_is_robust(rmp->cuts[c].kind);
  summary_write(costs, value, row + 9);
  row[16] = subset_rows / 100.0F;
  row[17] = rmp_is_enumerated(rmp);
  row[18] = sqrt(fmin(fmax(compute_ratio(worker_get_cutoff(worker) - value, value), 0), 0.1));
  row[19] = log1p(arrcount(rmp->inactive));
  row[20] = log1p(worker->work);
  row[21] = log(count);
}

/* With the round's 9 to 12, the first 13 are the paper's. */
static void describe_cut(const CutCandidate *candidate, const VectorSummary *own_routes,
                         const VectorSummary *costs, float *row) {
  row[0] = compute_ratio(own_routes->product, sqrt(own_routes->squares * costs->squares));
  row[1] = compute_ratio(candidate->violation, sqrt(own_routes->squares));
  row[2] = compute_ratio(own_routes->count, costs->count);
  row[3] = 1; /* every variable is integral */
  row[4] = compute_ratio(candidate->violation, candidate->cut.limit);
  summary_write(own_routes, 1, row + 5);
  row[13] = !cut_kind_is_robust(candidate->cut.kind);
  row[14] = log(arrcount(candidate->cut.customers));
}

/* Only non-robust cuts overlap one another. */
static void add_overlaps(const CutMasks *masks, const Cut *cut, int index, int count,
                         float *overlaps) {
  int size = cut_kind_is_robust(cut->kind) ? 0 : arrcount(cut->customers);
  for (int k = 0; k < size; k++) {
    const uint64_t *members = cut_masks_members(masks, cut->customers[k]);
    for (int word = 0; word < masks->words; word++)
      FOR_EACH_BIT (bit, members[word] & ~masks->entering[word])
        overlaps[(64 * word + bit) * count + index] += 1.0F / size;
  }
}

static CutSelection query_policy(const CutPolicy *policy, const Support *support,
                                 const CutCandidate *candidates, const int *indices,
                                 int baseline_count) {
  int count = arrcount(indices);
  Cut cuts[MAX_CUT_CANDIDATES] = {};
  VectorSummary rows[MAX_CUT_CANDIDATES] = {};
  float features[MAX_CUT_CANDIDATES][CUT_FEATURES] = {}, scores[MAX_CUT_CANDIDATES], best = 0;
  g_autofree float *overlaps = g_new0(float, (size_t)count *count);
  for (int s = 0; s < count; s++) {
    cuts[s] = candidates[indices[s]].cut;
    best = fmaxf(best, compute_score(&candidates[indices[s]]));
  }
  CutMasks masks = {};
  cut_masks_build(&masks, support->stop_count, cuts, nullptr, count, true);
  VectorSummary costs = summarise_columns(support->rmp, &masks, rows);
  describe_round(support->rmp, &costs, count, features[0]);
  for (int s = 0; s < count; s++) {
    if (s) memcpy(features[s], features[0], sizeof *features);
    describe_cut(&candidates[indices[s]], &rows[s], &costs, features[s]);
    features[s][15] = s < baseline_count;
    scores[s] = compute_ratio(compute_score(&candidates[indices[s]]), best);
    add_overlaps(&masks, &cuts[s], s, count, overlaps);
  }
  cut_masks_clear(&masks);
  Worker *worker = support->rmp->worker;
  worker->work += WORK_PER_COLUMN * (int)costs.count + WORK_PER_CUT * count;
  return cut_policy_select(
      policy, &(CutCandidates){count, baseline_count, *features, scores, overlaps, worker->work});
}

void cutsel_apply_policy(const Support *support, const CutCandidate *candidates, int **chosen) {
  int baseline_count = MIN(arrcount(*chosen), MAX_CUT_CANDIDATES);
  if (baseline_count == 0) return;
  const CutPolicy *policy =
      learned_models_get_model(support->rmp->worker->settings->models, MODEL_CUTS, VARIANT_ANY);
  if (!policy) return;
  int *indices = nullptr;
  memcpy(arraddnptr(indices, baseline_count), *chosen, baseline_count * sizeof *indices);
  extend_candidates(candidates, &indices);
  CutSelection selection = query_policy(policy, support, candidates, indices, baseline_count);
  if (selection.count) arrclear(*chosen);
  for (int k = 0; k < selection.count; k++) arrput(*chosen, indices[selection.order[k]]);
  arrfree(indices);
}
