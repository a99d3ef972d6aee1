/* Rank-1 cuts with thirds and quarters as multipliers (Pecin et al. 2017), by local search. */
#include "worker/cuts/rank_one_search.h"

/* The numerators of each add up to 1 less than a multiple of the denominator, so that rounding
 * lowers the right-hand side as far as it can. More patterns gain more than more starts for each.
 */
static const Multipliers PATTERNS[] = {
    {3, {2, 1, 1, 1}},
    {3, {1, 1, 1, 1, 1}},
    {4, {2, 2, 1, 1, 1}},
    {4, {3, 1, 1, 1, 1}},
    {3, {2, 2, 2, 1, 1}},
    {4, {3, 3, 2, 2, 1}},
    {3, {2, 2, 1, 1, 1, 1}},
    {4, {2, 1, 1, 1, 1, 1}},
    {4, {3, 2, 2, 2, 1, 1}},
    {4, {3, 3, 2, 1, 1, 1}},
    {3, {2, 1, 1, 1, 1, 1, 1}},
    {4, {1, 1, 1, 1, 1, 1, 1}},
    {3, {1, 1, 1, 1, 1, 1, 1, 1}},
    {4, {2, 2, 2, 2, 1, 1, 1}},
};

/* A long run searches harder at priced nodes, whose rounds are expensive: one more start for each
 * WORK_PER_START of its work. */
constexpr double WORK_PER_START = 3e9;
enum { MAX_PRICED_STARTS = 5 };

static WorkUnits find_cuts(const Support *support, SeparationPart part, CutCandidate **candidates) {
  int stops = support->stop_count;
  WorkUnits work = 0;
  g_autoptr(RankOneSearch) search = rank_one_search_new(support, part.seed);
  int start_count =
      (int)fmin(1 + (double)worker_get_run_work(support->rmp->worker) / WORK_PER_START,
                rmp_is_enumerated(support->rmp) ? 1 : MAX_PRICED_STARTS);
  for (int c = separation_part_get_start(part, stops, 0);
       c < separation_part_get_start(part, stops, 1); c++)
    work +=
        rank_one_search_run(search, c, PATTERNS, G_N_ELEMENTS(PATTERNS), start_count, candidates);
  return work;
}

const Separator SEPA_RANK_ONE = {
    .name = "rank-one", .technique = TECHNIQUE_SUBSET_ROWS, .find_cuts = find_cuts};
