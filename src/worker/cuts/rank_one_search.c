/* A search is confined to the neighbourhood of its first customer: the customers that share most
 * routes with it. Its state is the sum of each route's numerators modulo the denominator, in the
 * bit layout of cut_masks.h with routes in place of cuts. The gain of a customer is the value of
 * its routes whose sum it would raise to the denominator. It is computed for the whole
 * neighbourhood at once, in fixed point, by adding those routes' rows of a dense matrix. A repeated
 * visit counts once. */
#include "worker/cuts/rank_one_search.h"

#include "base/bits.h"
#include "base/partial_sort.h"
#include "base/simd.h"

/* A route value of 1 in fixed point. */
enum { UNIT = 1 << 13 };
/* A `column` is a customer of the neighbourhood. */
enum { COLUMN_COUNT = 32, ROW_VECTORS = COLUMN_COUNT * sizeof(uint16_t) / VECTOR_BYTES };
/* A start adds noise of up to MAX_NOISE to the gains, from a random offset into one table. */
enum { MAX_NOISE = 2 * UNIT / 5, NOISE_OFFSETS = 256 };

typedef uint16_t GainVector __attribute__((vector_size(VECTOR_BYTES), aligned(2)));

/* A value for each column. */
typedef union {
  uint16_t values[COLUMN_COUNT];
  GainVector vectors[ROW_VECTORS];
} Gains;

struct RankOneSearch {
  const Support *support;
  uint64_t seed;
  uint16_t noise[COLUMN_COUNT + NOISE_OFFSETS]; /* from 1 on */
  int *route_scratch;                           /* by route of the support */
  float *route_weights;                         /* the same */
  float *affinities;                            /* by stop */
  SortEntry *order;                             /* by stop */

  /* The current neighbourhood. A `row` is a route that visits at least two of its customers. */
  int customers[COLUMN_COUNT]; /* by column */
  int column_count, words;
  Gains *matrix;    /* by row: the route's value for each customer that it visits */
  uint64_t *routes; /* [column][word]: the rows that visit the customer */

  /* The current search. */
  const Multipliers *pattern;
  int size, members[MAX_RANK_ONE_SIZE]; /* columns */
  Gains eligible;                       /* all bits set, unless it is a member or no customer */
  CutResidues *sums;                    /* by word */
  WorkUnits work;
};

RankOneSearch *rank_one_search_new(const Support *support, uint64_t seed) {
  int route_count = arrcount(support->routes), words = bits_count_words(route_count);
  RankOneSearch *search = g_new(RankOneSearch, 1);
  *search = (RankOneSearch){.support = support,
                            .seed = seed,
                            .route_scratch = g_new(int, route_count),
                            .route_weights = g_new(float, route_count),
                            .affinities = g_new(float, support->stop_count),
                            .order = g_new(SortEntry, support->stop_count),
                            .matrix = g_aligned_alloc(route_count, sizeof(Gains), 64),
                            .routes = g_new(uint64_t, (size_t)COLUMN_COUNT *words),
                            .sums = g_new(CutResidues, words)};
  Random random = {seed};
  for (int k = 0; k < COLUMN_COUNT + NOISE_OFFSETS; k++)
    search->noise[k] = random_draw_between(&random, 1, MAX_NOISE);
  return search;
}

void rank_one_search_free(RankOneSearch *search) {
  g_free(search->route_scratch);
  g_free(search->route_weights);
  g_free(search->affinities);
  g_free(search->order);
  g_aligned_free(search->matrix);
  g_free(search->routes);
  g_free(search->sums);
  g_free(search);
}

/* One step of a random walk, from a customer along one of its routes to another customer. */
static void spread_affinities(RankOneSearch *search) {
  const Support *support = search->support;
  float *weights = memset(search->route_weights, 0, arrlen(support->routes) * sizeof(float));
  for (int stop = 1; stop < support->stop_count; stop++) {
    float affinity = search->affinities[stop];
    if (affinity == 0) continue;
    const int *visits = support->visits[stop];
    for (int v = 0, count = arrcount(visits); v < count; v++) weights[visits[v]] += affinity;
    search->affinities[stop] = 0;
  }
  for (int r = 0; r < arrcount(support->routes); r++) {
    if (weights[r] == 0) continue;
    RouteView route = support->routes[r];
    float weight = weights[r] * (float)support->values[r] / (float)route.count;
    for (int k = 0; k < route.count; k++) search->affinities[route.customers[k]] += weight;
    search->work += 20 + 2 * route.count;
  }
}

/* `customer` gets column 0. */
static void select_neighbours(RankOneSearch *search, int customer) {
  int stop_count = search->support->stop_count, count = 0;
  memset(search->affinities, 0, stop_count * sizeof *search->affinities);
  search->affinities[customer] = 1;
  spread_affinities(search);
  spread_affinities(search);
  for (int stop = 1; stop < stop_count; stop++)
    if (stop != customer && search->affinities[stop] > 0)
      search->order[count++] = (SortEntry){-search->affinities[stop], stop};
  if (count >= COLUMN_COUNT) partial_select_entry(search->order, count, COLUMN_COUNT - 1);
  search->column_count = MIN(count + 1, COLUMN_COUNT);
  search->customers[0] = customer;
  for (int k = 1; k < search->column_count; k++) search->customers[k] = search->order[k - 1].index;
  search->work += 2 * stop_count + 15 * count;
}

static void build_matrix(RankOneSearch *search) {
  const Support *support = search->support;
  int route_count = arrcount(support->routes), row_count = 0;
  int *rows = memset(search->route_scratch, 0, route_count * sizeof(int));
  for (int column = 0; column < search->column_count; column++) {
    const int *visits = support->visits[search->customers[column]];
    for (int v = 0, count = arrcount(visits); v < count; v++) rows[visits[v]]++;
    search->work += 20 + 5 * arrlen(visits);
  }
  for (int r = 0; r < route_count; r++) rows[r] = rows[r] > 1 ? row_count++ : -1;
  search->words = bits_count_words(row_count);
  memset(search->matrix, 0, row_count * sizeof *search->matrix);
  memset(search->routes, 0, (size_t)COLUMN_COUNT * search->words * sizeof *search->routes);
  for (int column = 0; column < search->column_count; column++) {
    const int *visits = support->visits[search->customers[column]];
    for (int v = 0, count = arrcount(visits); v < count; v++) {
      if (rows[visits[v]] < 0) continue;
      search->matrix[rows[visits[v]]].values[column] =
          (uint16_t)(UNIT * MIN(1, support->values[visits[v]]));
      bits_add(search->routes + (size_t)column * search->words, rows[visits[v]]);
    }
  }
}

/* Returns `numerator` for each of `routes`, and 0 for the others. Halves count as two quarters. */
static ALWAYS_INLINE CutResidues spread_numerator(const Multipliers *pattern, int numerator,
                                                  uint64_t routes) {
  if (pattern->denominator == 2) numerator *= 2;
  return (CutResidues){numerator & 2 ? routes : 0, numerator & 1 ? routes : 0};
}

static ALWAYS_INLINE uint64_t get_thirds(const Multipliers *pattern) {
  return pattern->denominator == 3 ? UINT64_MAX : 0;
}

static ALWAYS_INLINE void add_to_sums(RankOneSearch *search, int column, int numerator) {
  const uint64_t *routes = search->routes + (size_t)column * search->words;
  for (int w = 0; w < search->words; w++)
    cut_residues_add(&search->sums[w], spread_numerator(search->pattern, numerator, routes[w]),
                     get_thirds(search->pattern));
}

/* Returns each customer's gain with this numerator. */
static ALWAYS_INLINE Gains compute_gains(RankOneSearch *search, int numerator) {
  CutResidues term = spread_numerator(search->pattern, numerator, UINT64_MAX);
  GainVector totals[ROW_VECTORS] = {};
  int count = 0;
  for (int w = 0; w < search->words; w++) {
    CutResidues sum = search->sums[w];
    const Gains *rows = search->matrix + 64 * (size_t)w;
    FOR_EACH_BIT (bit, cut_residues_add(&sum, term, get_thirds(search->pattern))) {
      for (int v = 0; v < ROW_VECTORS; v++) totals[v] += rows[bit].vectors[v];
      count++;
    }
  }
  search->work += 30 + 12 * search->words + count;
  Gains gains;
  for (int v = 0; v < ROW_VECTORS; v++) gains.vectors[v] = totals[v];
  return gains;
}

/* Returns the eligible column of greatest gain, or -1 if no gain exceeds `min_gain`. Packing each
 * gain with its column makes this one vectorised pass. */
static ALWAYS_INLINE int select_column(const RankOneSearch *search, const Gains *gains,
                                       int min_gain) {
  uint32_t best = 0;
#pragma omp simd reduction(max : best)
  for (uint32_t column = 0; column < COLUMN_COUNT; column++) {
    uint32_t packed =
        (uint32_t)(gains->values[column] & search->eligible.values[column]) << 16 | column;
    best = MAX(best, packed);
  }
  return (int)(best >> 16) > min_gain ? (int)(best & UINT16_MAX) : -1;
}

/* Column 0 gets the first multiplier. Each further member is a customer that shares much value with
 * the routes of nonzero sum. */
static ALWAYS_INLINE bool construct_set(RankOneSearch *search, Random *random) {
  memset(search->sums, 0, search->words * sizeof *search->sums);
  for (int column = 0; column < COLUMN_COUNT; column++)
    search->eligible.values[column] = column < search->column_count ? UINT16_MAX : 0;
  for (int k = 0, column = 0; k < search->size; k++) {
    if (k > 0) {
      Gains gains = compute_gains(search, search->pattern->denominator - 1);
      const uint16_t *noise = search->noise + random_draw_below(random, NOISE_OFFSETS);
      for (int v = 0; v < ROW_VECTORS; v++) gains.vectors[v] += ((const GainVector *)noise)[v];
      column = select_column(search, &gains, 0);
    }
    if (column < 0) return false;
    search->members[k] = column;
    search->eligible.values[column] = 0;
    add_to_sums(search, column, search->pattern->numerators[k]);
  }
  return true;
}

/* Replaces one member after another by the best customer, until none improves. */
static ALWAYS_INLINE void improve_set(RankOneSearch *search) {
  int size = search->size;
  for (int moves = 0, k = 0, unchanged = 0; unchanged < size && moves < 4 * size; moves++) {
    int *member = &search->members[k], numerator = search->pattern->numerators[k];
    add_to_sums(search, *member, search->pattern->denominator - numerator);
    Gains gains = compute_gains(search, numerator);
    int column = select_column(search, &gains, gains.values[*member] + UNIT / 1000);
    unchanged = column < 0 ? unchanged + 1 : 1;
    if (column >= 0) {
      search->eligible.values[*member] = UINT16_MAX;
      search->eligible.values[ *member = column] = 0;
    }
    add_to_sums(search, *member, numerator);
    k = k + 1 < size ? k + 1 : 0;
  }
}

VECTORISED static bool find_set(RankOneSearch *search, Random *random) {
  if (!construct_set(search, random)) return false;
  improve_set(search);
  return true;
}

/* The exact violation under full memory. `sums` is zeroed scratch memory, by route. */
static double compute_violation(const RankOneSearch *search, const int *customers, int *sums) {
  const Support *support = search->support;
  int denominator = search->pattern->denominator, total = 0;
  double activity = 0;
  for (int k = 0; k < search->size; k++) {
    const int *visits = support->visits[customers[k]];
    int numerator = search->pattern->numerators[k];
    total += numerator;
    for (int v = 0, count = arrcount(visits); v < count; v++) {
      int sum = sums[visits[v]] + numerator;
      int carry = sum >= denominator; /* unpredictable, so no branch depends on it */
      activity += carry * support->values[visits[v]];
      sums[visits[v]] = sum - carry * denominator;
    }
  }
  int limit = total / denominator;
  return activity - limit;
}

static void propose_set(RankOneSearch *search, CutCandidate **candidates) {
  const Support *support = search->support;
  int customers[MAX_RANK_ONE_SIZE];
  for (int k = 0; k < search->size; k++) customers[k] = search->customers[search->members[k]];
  int *sums = memset(search->route_scratch, 0, arrlen(support->routes) * sizeof(int));
  double violation = compute_violation(search, customers, sums);
  if (violation > 2 * WORKER_PARAMETER(support->rmp->worker, SUBSET_ROW_MIN_VIOLATION))
    rank_one_add_candidate(support, cut_new_rank_one(customers, search->pattern, search->size),
                           violation, candidates);
  search->work += 300;
}

WorkUnits rank_one_search_run(RankOneSearch *search, int customer, const Multipliers *patterns,
                              int pattern_count, int start_count, CutCandidate **candidates) {
  const int *visits = search->support->visits[customer];
  if (!visits || search->support->values[visits[0]] >= 1 - ZERO_TOLERANCE) return 0;
  Random random = {random_mix_bits(search->seed) + random_mix_bits(customer)};
  search->work = 0;
  select_neighbours(search, customer);
  build_matrix(search);
  for (int p = 0; p < pattern_count; p++) {
    search->pattern = &patterns[p];
    search->size = (int)strnlen((const char *)patterns[p].numerators, MAX_RANK_ONE_SIZE);
    for (int start = 0; start < start_count; start++)
      if (find_set(search, &random)) propose_set(search, candidates);
  }
  return search->work;
}

/* Of cuts violated alike, those on customers close together need the least memory. */
void rank_one_add_candidate(const Support *support, Cut cut, double violation,
                            CutCandidate **candidates) {
  const Instance *instance = support->rmp->worker->instance;
  int count = arrcount(cut.customers);
  double spread = 0, scale = support->rmp->artificial_cost * count;
  for (int k = 0; k < count; k++)
    spread +=
        fmin(scale, instance_distance(instance, cut.customers[k], cut.customers[(k + 1) % count]));
  arrput(*candidates,
         ((CutCandidate){cut, .violation = violation - 0.01 * fmin(1, spread / scale)}));
}
