/* A route is walked once for each block of 256 cuts, with the steps of cut_masks_step on all words
 * of the block at once. */
#include "worker/rmp/reduced_costs.h"

#include "base/bits.h"
#include "base/simd.h"

enum {
  ROUTES_PER_CHUNK = 200,
  PREFETCH_DISTANCE = 4,
  BLOCK_WORDS = VECTOR_BYTES / sizeof(uint64_t)
};

typedef uint64_t CutBits[BLOCK_WORDS];

/* One vertex in one block. A cut whose dual is zero has no bit set. */
typedef struct {
  CutBits high, low; /* of its numerators */
  CutBits entering;  /* the cuts that contain it and count entries */
} VertexBits;

/* Owns its arrays. */
typedef struct {
  VertexBits *vertices;
  CutBits *memories; /* as CutMasks.memory_masks */
  CutBits thirds;
  double duals[64 * BLOCK_WORDS];
} CutBlock;

typedef struct {
  const Rmp *rmp;
  const double *duals;
  const CutMasks *masks;
  const double *cut_duals; /* by bit of `masks` */
  CutBlock *blocks;
  int block_count;
  double vehicle_duals[MAX_VEHICLE_TYPES];
  const int *routes;
  int count;
  SortEntry *costs;
} PoolScan;

static void build_block(const PoolScan *scan, int first_word, CutBlock *block) {
  const CutMasks *masks = scan->masks;
  int memory_count = arrcount(masks->memory_masks) / masks->words;
  block->vertices = g_new0(VertexBits, masks->stop_count);
  block->memories = g_new0(CutBits, memory_count);
  for (int lane = 0, w = first_word; lane < BLOCK_WORDS && w < masks->words; lane++, w++) {
    uint64_t binding = 0;
    for (int bit = 0; bit < 64 && 64 * w + bit < arrcount(scan->cut_duals); bit++) {
      block->duals[64 * lane + bit] = scan->cut_duals[64 * w + bit];
      binding |= (uint64_t)(scan->cut_duals[64 * w + bit] != 0) << bit;
    }
    bool has_numerators = w < masks->rank_one_words;
    block->thirds[lane] = has_numerators ? masks->thirds[w] : 0;
    for (int stop = 0; stop < masks->stop_count; stop++) {
      uint64_t members = cut_masks_members(masks, stop)[w];
      CutResidues numerators =
          has_numerators ? cut_masks_get_numerators(masks, stop, w) : (CutResidues){members, 0};
      block->vertices[stop].high[lane] = numerators.high & binding;
      block->vertices[stop].low[lane] = numerators.low & binding;
      block->vertices[stop].entering[lane] = members & masks->entering[w] & binding;
    }
    for (int k = 0; k < memory_count; k++)
      block->memories[k][lane] = masks->memory_masks[(size_t)k * masks->words + w];
  }
}

/* A path's state in one block. Its coefficients are counted in two bits each. */
typedef struct {
  CutBits high, low; /* as in CutResidues */
  CutBits ones, twos, overflows;
} PathBits;

static ALWAYS_INLINE void advance_path(PathBits *restrict path, const VertexBits *vertex,
                                       const uint64_t *memory, const uint64_t *thirds) {
  /* GCC would otherwise unroll the loop before it vectorises. */
#pragma GCC unroll 1
  for (int lane = 0; lane < BLOCK_WORDS; lane++) {
    uint64_t entering = vertex->entering[lane], kept = memory[lane] | entering;
    CutResidues state = {path->high[lane] & kept, path->low[lane] & kept};
    CutResidues numerators = {vertex->high[lane], vertex->low[lane]};
    uint64_t increments = entering ^ cut_residues_add(&state, numerators, thirds[lane]);
    path->high[lane] = state.high | entering;
    path->low[lane] = state.low;
    path->overflows[lane] |= path->twos[lane] & path->ones[lane] & increments;
    path->twos[lane] ^= path->ones[lane] & increments;
    path->ones[lane] ^= increments;
  }
}

/* Adds the block's duals, times the route's coefficients, to *sum. Returns false if a coefficient
 * exceeds 3. */
static ALWAYS_INLINE bool add_block_duals(const CutMasks *masks, const CutBlock *block,
                                          RouteView route, double *sum) {
  PathBits path = {};
  for (int k = 0, from = 0; k < route.count; from = route.customers[k++]) {
    int to = route.customers[k];
    int memory = masks->mask_of_arc ? masks->mask_of_arc[from * masks->stop_count + to] : 0;
    advance_path(&path, &block->vertices[to], block->memories[memory], block->thirds);
  }
  uint64_t overflow = 0;
  for (int lane = 0; lane < BLOCK_WORDS; lane++) {
    FOR_EACH_BIT (bit, path.ones[lane]) *sum += block->duals[64 * lane + bit];
    FOR_EACH_BIT (bit, path.twos[lane]) *sum += 2 * block->duals[64 * lane + bit];
    overflow |= path.overflows[lane];
  }
  return !overflow;
}

/* For coefficients of any size. */
static double sum_cut_duals(const PoolScan *scan, RouteView route) {
  LpRow *bits = nullptr;
  rmp_append_cut_rows(scan->masks, route, 0, &bits);
  double sum = 0;
  for (int k = 0; k < arrcount(bits); k++) sum += scan->cut_duals[bits[k]];
  arrfree(bits);
  return sum;
}

VECTORISED static void price_chunk(void *context, int chunk, int) {
  const PoolScan *scan = context;
  const RouteList *routes = scan->rmp->routes;
  for (int k = chunk * ROUTES_PER_CHUNK; k < MIN(scan->count, (chunk + 1) * ROUTES_PER_CHUNK);
       k++) {
    /* The routes are scattered over a list that outgrows the caches. */
    if (k + 2 * PREFETCH_DISTANCE < scan->count) {
      __builtin_prefetch(&routes->routes[scan->routes[k + 2 * PREFETCH_DISTANCE]]);
      __builtin_prefetch(route_list_get(routes, scan->routes[k + PREFETCH_DISTANCE]).customers);
    }
    RouteView route = route_list_get(routes, scan->routes[k]);
    double cost = routes->routes[scan->routes[k]].cost - scan->vehicle_duals[route.type], sum = 0;
    for (int i = 0; i < route.count; i++) cost -= scan->duals[route.customers[i]];
    bool is_exact = true;
    for (int b = 0; b < scan->block_count; b++)
      is_exact &= add_block_duals(scan->masks, &scan->blocks[b], route, &sum);
    scan->costs[k] =
        (SortEntry){cost - (is_exact ? sum : sum_cut_duals(scan, route)), scan->routes[k]};
  }
}

static void run_scan(PoolScan *scan, Worker *worker) {
  scan->block_count = (scan->masks->words + BLOCK_WORDS - 1) / BLOCK_WORDS;
  g_autofree CutBlock *blocks = scan->blocks = g_new0(CutBlock, scan->block_count);
  for (int b = 0; b < scan->block_count; b++) build_block(scan, b * BLOCK_WORDS, &blocks[b]);
  for (int k = 0; k < worker->instance->type_count; k++)
    scan->vehicle_duals[k] = rmp_get_duals(scan->rmp, scan->duals, k).vehicle;
  int chunk_count = (scan->count - 1) / ROUTES_PER_CHUNK + 1;
  if (chunk_count > 3)
    thread_pool_run(worker->thread_pool, 0, chunk_count, price_chunk, scan);
  else
    for (int chunk = 0; chunk < chunk_count; chunk++) price_chunk(scan, chunk, 0);
  for (int b = 0; b < scan->block_count; b++) {
    g_free(blocks[b].vertices);
    g_free(blocks[b].memories);
  }
  worker->work += (int64_t)scan->count * (30 + 15 * scan->masks->words);
}

SortEntry *rmp_compute_reduced_costs(Rmp *rmp, const double *duals, const int *routes, int count) {
  SortEntry *costs = g_new(SortEntry, count + 1);
  if (count == 0) return costs;
  Phase phase = stats_switch(rmp->worker->stats, PHASE_PRICING);
  /* Masks with memories are slow to build, so only an enumerated node omits the slack cuts. */
  bool is_enumerated = rmp_is_enumerated(rmp);
  int *cuts = nullptr;
  double *cut_duals = nullptr;
  for (int c = 0; c < arrcount(rmp->cuts); c++) {
    if (is_enumerated && duals[rmp->base_row_count + c] == 0) continue;
    arrput(cuts, c);
    arrput(cut_duals, duals[rmp->base_row_count + c]);
  }
  CutMasks masks = {};
  if (is_enumerated)
    cut_masks_build(&masks, rmp->masks.stop_count, rmp->cuts, cuts, arrcount(cuts), true);
  run_scan(&(PoolScan){rmp, duals, is_enumerated ? &masks : &rmp->masks, cut_duals,
                       .routes = routes, .count = count, .costs = costs},
           rmp->worker);
  cut_masks_clear(&masks);
  arrfree(cuts);
  arrfree(cut_duals);
  stats_switch(rmp->worker->stats, phase);
  return costs;
}
