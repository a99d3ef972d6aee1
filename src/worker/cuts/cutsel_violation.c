#include "worker/cuts/cutsel_violation.h"

#include "base/partial_sort.h"
#include "worker/cuts/cutsel_learned.h"

#include <string.h>

/* Capacity cuts with equal limits are similar if this fraction of their customers is in both. */
constexpr double MAX_SHARED_FRACTION = 0.8;

static bool is_similar(const Cut *first, const Cut *second) {
  if (first->kind != second->kind || first->limit != second->limit) return false;
  if (first->kind != CUT_CAPACITY) return cut_has_same_set(first, second);
  int first_count = arrcount(first->customers), second_count = arrcount(second->customers),
      shared_count = 0;
  for (int i = 0, j = 0; i < first_count && j < second_count;) {
    int difference = first->customers[i] - second->customers[j];
    shared_count += difference == 0;
    i += difference <= 0;
    j += difference >= 0;
  }
  return shared_count > MAX_SHARED_FRACTION * (first_count + second_count - shared_count);
}

static bool is_redundant(const Cut *cut, const CutCandidate *candidates, const int *selected) {
  for (int k = 0; k < arrcount(selected); k++)
    if (is_similar(cut, &candidates[selected[k]].cut)) return true;
  return false;
}

/* The most violated first, and small ones before large. A limit on the non-robust cuts that share a
 * customer spreads them over the instance, where they add up instead of repeating each other. */
static int *select_most_violated(const Support *support, const CutCandidate *candidates) {
  bool is_enumerated = rmp_is_enumerated(support->rmp);
  int count = arrcount(candidates), *selected = nullptr, robust_count = 0;
  int max_count = 10 + MIN(support->stop_count, 200) / 2;
  g_autofree SortEntry *order = g_new(SortEntry, count + 1);
  for (int c = 0; c < count; c++) {
    const Cut *cut = &candidates[c].cut;
    double size = cut_kind_is_robust(cut->kind) ? 2 : arrcount(cut->customers);
    order[c] = (SortEntry){-candidates[c].violation / sqrt(size), c};
  }
  partial_sort_entries(order, count, count);
  g_autofree int *overlap_counts = g_new0(int, support->stop_count);
  for (int k = 0; k < count && arrcount(selected) < max_count; k++) {
    const Cut *cut = &candidates[order[k].index].cut;
    bool is_non_robust = !cut_kind_is_robust(cut->kind),
         exceeds_limit = !is_non_robust && 2 * robust_count >= max_count;
    for (int i = 0; is_non_robust && i < arrcount(cut->customers); i++)
      exceeds_limit |=
          overlap_counts[cut->customers[i]] >=
          WORKER_PARAMETER(support->rmp->worker, SUBSET_ROW_MAX_OVERLAP) + is_enumerated;
    if (exceeds_limit || is_redundant(cut, candidates, selected)) continue;
    for (int i = 0; is_non_robust && i < arrcount(cut->customers); i++)
      overlap_counts[cut->customers[i]]++;
    robust_count += !is_non_robust;
    arrput(selected, order[k].index);
  }
  return selected;
}

Cut *cutsel_select_cuts(const Support *support, const CutCandidate *candidates) {
  int *selected = select_most_violated(support, candidates);
  cutsel_apply_policy(support, candidates, &selected);
  Cut *cuts = nullptr;
  for (int k = 0; k < arrcount(selected); k++) arrput(cuts, cut_copy(&candidates[selected[k]].cut));
  arrfree(selected);
  return cuts;
}
