/* Local search for violated rank-1 cuts: it assigns customers to a given list of multipliers. */
#pragma once

#include "worker/cuts/separator.h"

typedef struct RankOneSearch RankOneSearch;

/* Borrows `support`. */
RankOneSearch *rank_one_search_new(const Support *support, uint64_t seed);
void rank_one_search_free(RankOneSearch *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RankOneSearch, rank_one_search_free)

/* Makes `start_count` searches from `customer` for each of the patterns, and appends the violated
 * cuts. The result does not depend on earlier calls. Returns the work. */
WorkUnits rank_one_search_run(RankOneSearch *search, int customer, const Multipliers *patterns,
                              int pattern_count, int start_count, CutCandidate **candidates);

/* Takes ownership of `cut`. */
void rank_one_add_candidate(const Support *support, Cut cut, double violation,
                            CutCandidate **candidates);
