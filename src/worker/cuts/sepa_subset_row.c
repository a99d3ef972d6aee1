/* Subset-row cuts: the routes can make at most k pairs of visits to 2k + 1 customers.
 *
 * Triples are tried exhaustively, and larger sets by local search. */
#include "base/bits.h"
#include "worker/cuts/rank_one_search.h"

#include <string.h>

typedef struct {
  const Support *support;
  int words;
  uint64_t *routes; /* for each stop, the routes that visit it */
  float *flows;     /* [i][j]: the value of the fractional routes that visit both */
  int **partners;   /* for each stop, those with a positive value, ascending */
} PairFlows;

static PairFlows compute_pair_flows(const Support *support) {
  int stops = support->stop_count, words = bits_count_words(arrcount(support->routes));
  PairFlows pairs = {support, words, g_new0(uint64_t, (size_t)stops *words + 1),
                     g_new0(float, (size_t)stops *stops), g_new0(int *, stops)};
  int *distinct = nullptr;
  for (int r = 0; r < arrcount(support->routes); r++) {
    RouteView route = support->routes[r];
    arrclear(distinct);
    for (int k = 0; k < route.count && support->values[r] < 1 - ZERO_TOLERANCE; k++) {
      int c = route.customers[k];
      if (bits_has(pairs.routes + c * words, r)) continue;
      bits_add(pairs.routes + c * words, r);
      for (int i = 0; i < arrcount(distinct); i++)
        pairs.flows[distinct[i] * stops + c] = pairs.flows[c * stops + distinct[i]] +=
            (float)support->values[r];
      arrput(distinct, c);
    }
  }
  arrfree(distinct);
  for (int i = 1; i < stops; i++)
    for (int j = 1; j < stops; j++)
      if (pairs.flows[i * stops + j] > 0) arrput(pairs.partners[i], j);
  return pairs;
}

static void clear_pair_flows(PairFlows *pairs) {
  for (int stop = 0; stop < pairs->support->stop_count; stop++) arrfree(pairs->partners[stop]);
  g_free(pairs->partners);
  g_free(pairs->flows);
  g_free(pairs->routes);
}

/* A violated triple has a customer that shares routes with both others. Only the best few for each
 * such customer are worth proposing. */
static void find_triples(const PairFlows *pairs, int centre, CutCandidate **candidates) {
  enum { MAX_TRIPLES = 12 };
  struct {
    double violation;
    int customers[3];
  } best[MAX_TRIPLES + 1] = {};
  int stops = pairs->support->stop_count;
  double min_violation = WORKER_PARAMETER(pairs->support->rmp->worker, SUBSET_ROW_MIN_VIOLATION);
  const int *partners = pairs->partners[centre];
  const float *centre_flows = &pairs->flows[centre * stops];
  for (int a = 0; a < arrcount(partners); a++)
    for (int b = a + 1; b < arrcount(partners); b++) {
      int second = partners[a], third = partners[b];
      double opposite_flow = pairs->flows[second * stops + third];
      double violation = centre_flows[second] + centre_flows[third] + opposite_flow - 1;
      double threshold = MAX(min_violation, best[MAX_TRIPLES - 1].violation);
      if (violation <= threshold || opposite_flow > MIN(centre_flows[second], centre_flows[third]))
        continue;
      for (int w = 0; w < pairs->words && violation > threshold; w++)
        FOR_EACH_BIT (bit, pairs->routes[centre * pairs->words + w] &
                               pairs->routes[second * pairs->words + w] &
                               pairs->routes[third * pairs->words + w])
          violation -= 2 * pairs->support->values[64 * w + bit];
      if (violation <= threshold) continue;
      int index = MAX_TRIPLES;
      for (; index > 0 && best[index - 1].violation < violation; index--)
        best[index] = best[index - 1];
      best[index].violation = violation;
      memcpy(best[index].customers, (int[]){centre, second, third}, sizeof best[index].customers);
    }
  for (int k = 0; k < MAX_TRIPLES && best[k].violation > 0; k++)
    rank_one_add_candidate(pairs->support, cut_new(CUT_SUBSET_ROW, 1, best[k].customers, 3),
                           best[k].violation, candidates);
}

static WorkUnits find_cuts(const Support *support, SeparationPart part, CutCandidate **candidates) {
  static const Multipliers HALVES[] = {
      {2, {1, 1, 1, 1, 1}}, {2, {1, 1, 1, 1, 1, 1, 1}}, {2, {1, 1, 1, 1, 1, 1, 1, 1, 1}}};
  int stops = support->stop_count;
  WorkUnits work = 0;
  PairFlows pairs = compute_pair_flows(support);
  g_autoptr(RankOneSearch) search = rank_one_search_new(support, part.seed);
  for (int c = separation_part_get_start(part, stops, 0);
       c < separation_part_get_start(part, stops, 1); c++) {
    find_triples(&pairs, c, candidates);
    work += arrlen(pairs.partners[c]) * arrlen(pairs.partners[c]);
    work += rank_one_search_run(search, c, HALVES, G_N_ELEMENTS(HALVES), 2, candidates);
  }
  clear_pair_flows(&pairs);
  return work;
}

const Separator SEPA_SUBSET_ROW = {
    .name = "subset-row", .technique = TECHNIQUE_SUBSET_ROWS, .find_cuts = find_cuts};
