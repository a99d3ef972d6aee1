/* The pricer's lifetime, its graph and its parallel loop. */
#include "pricing/dominance_index.h"
#include "pricing/symmetry.h"

enum { MIN_LABEL_MEMORY = 16 << 20 };

Pricer *pricer_new(const Instance *instance, const Settings *settings, const Resources *resources,
                   const LoadingOracle *oracle, ThreadPool *thread_pool,
                   const CancellationToken *cancellation) {
  int stop_count = instance->stop_count, vertex_count = (1 + resources->has_break) * stop_count;
  int sink = vertex_count - stop_count;
  BlockMatcher *matchers[MAX_BLOCK_MATCHERS];
  block_matcher_list_supported(matchers);
  Pricer *pricer = g_new(Pricer, 1);
  *pricer = (Pricer){.instance = instance,
                     .settings = settings,
                     .resources = resources,
                     .oracle = oracle,
                     .thread_pool = thread_pool,
                     .cancellation = cancellation,
                     .match_block = matchers[0],
                     .scratch = g_new0(PricerScratch, settings->threads),
                     .stop_count = stop_count,
                     .vertex_count = vertex_count,
                     .stop_duals = g_new0(double, stop_count),
                     .pass = {.demands = g_malloc_n(vertex_count, sizeof *pricer->pass.demands),
                              .visit_costs = g_new0(double, vertex_count)}};

  for (int d = 0; d < 2; d++)
    pricer->directions[d] = (Direction){.is_forward = d == 0,
                                        .opposite = &pricer->directions[1 - d],
                                        .root = d == 0 ? 0 : sink,
                                        .terminal = d == 0 ? sink : 0,
                                        .all_arcs.first = g_new(int, vertex_count + 1),
                                        .sparse_arcs.first = g_new(int, vertex_count + 1),
                                        .earliest_arrivals = g_new(double, vertex_count),
                                        .cost_floors = g_new(double, vertex_count),
                                        .buckets = g_new0(LabelBucket, vertex_count),

                                        .vertex_indices = g_new(VertexIndex, vertex_count)};
  return pricer;
}

static void arc_list_clear(ArcList *list) {
  g_free(list->first);
  arrfree(list->arcs);
  arrfree(list->arc_indices);
}

static void direction_clear(Direction *direction, int vertex_count) {
  for (int vertex = 0; vertex < vertex_count; vertex++)
    label_bucket_clear(&direction->buckets[vertex]);
  for (int t = 0; t < MAX_COMPLETION_TABLES; t++) arrfree(direction->tables[t].costs);
  arc_list_clear(&direction->all_arcs);
  arc_list_clear(&direction->sparse_arcs);
  arrfree(direction->true_costs);

  batch_queue_clear(&direction->queue);
  arrfree(direction->arrival_costs);
  arrfree(direction->min_completions);
  g_free(direction->earliest_arrivals);
  g_free(direction->cost_floors);
  g_free(direction->buckets);

  g_free(direction->vertex_indices);
}

static void scratch_clear(PricerScratch *scratch) {
  arena_clear(&scratch->labels);
  arena_clear(&scratch->enum_labels);
  arrfree(scratch->candidates);
  arrfree(scratch->order);
  arrfree(scratch->heads);
  arrfree(scratch->links);
  arrfree(scratch->path);
  arrfree(scratch->selected_arcs);
  arrfree(scratch->extensions);
}

void pricer_free(Pricer *pricer) {
  if (!pricer) return;
  for (int s = 0; s < 2; s++) direction_clear(&pricer->directions[s], pricer->vertex_count);
  for (int t = 0; t < pricer->settings->threads; t++) scratch_clear(&pricer->scratch[t]);
  cut_masks_clear(&pricer->subset_rows);
  cut_masks_clear(&pricer->entered_sets);
  layered_graph_clear(&pricer->layered_graph);
  arrfree(pricer->centred_arcs);
  arrfree(pricer->arc_effects);
  arrfree(pricer->tables.planes);
  arrfree(pricer->penalties);
  arrfree(pricer->entry_prices);
  g_free(pricer->stop_duals);
  g_free(pricer->scratch);
  g_free(pricer->pass.demands);
  g_free(pricer->pass.visit_costs);
  g_free(pricer->latest_departures);
  g_free(pricer);
}

void pricer_set_graph(Pricer *pricer, const Graph *graph, const NgSets *ng_sets) {
  pricer->ng_sets = ng_sets;
  pricer->graph = graph;
  pricer->arcs = graph->arcs;
  if (pricer->resources->has_break) {
    layered_graph_build(&pricer->layered_graph, pricer->instance, pricer->resources, graph);
    pricer->arcs = pricer->layered_graph.arcs;
  } else if (pricer->resources->main_resource_kind >= 0) {
    symmetry_centre_arcs(pricer);
    pricer->arcs = pricer->centred_arcs;
  }
  pricer_build_arc_lists(pricer);
  pricer->is_symmetric = symmetry_check_graph(pricer);
}

typedef struct {
  void (*body)(void *context, int index, PricerScratch *scratch);
  void *context;
  PricerScratch *scratch;
} PricerLoop;

static void run_loop_body(void *context, int index, int thread) {
  const PricerLoop *loop = context;
  loop->body(loop->context, index, &loop->scratch[thread]);
}

bool pricer_for_each(Pricer *pricer, int count, bool is_parallel,
                     void (*body)(void *context, int index, PricerScratch *scratch),
                     void *context) {
  int threads = is_parallel ? pricer->settings->threads : 1;
  /* Polling may modify the oracle's cache, so it happens only while no other thread runs. */
  int stride = !is_parallel ? count : threads == 1 ? 1 : 64 * threads;
  for (int first = 0; first < count; first += stride) {
    if (poll_cancellation(pricer->cancellation)) return false;
    int end = MIN(first + stride, count);
    if (threads > 1)
      thread_pool_run(pricer->thread_pool, first, end, run_loop_body,
                      &(PricerLoop){body, context, pricer->scratch});
    else
      for (int index = first; index < end; index++) body(context, index, &pricer->scratch[0]);
  }
  return true;
}

bool pricer_exceeds_memory_limit(const Pricer *pricer) {
  size_t bytes = 0;
  for (int s = 0; s < 2; s++)
    bytes += arrlenu(pricer->directions[s].queue.chunks) * sizeof(BatchChunk);
  /* A label's entry in its bucket is about as large as the label. */
  for (int t = 0; t < pricer->settings->threads; t++)
    bytes += 2 * pricer->scratch[t].labels.bytes + pricer->scratch[t].enum_labels.bytes;
  double limit = pricer->settings->memory_limit / (2 * pricer->instance->type_count);
  return (double)bytes > fmax(limit, MIN_LABEL_MEMORY);
}

void label_get_path(const Pricer *pricer, const Label *label, int **path) {
  int count = 0;
  for (const Label *at = label; at->parent; at = at->parent) count++;
  /* This is hot during enumeration, and arrresize is not inlined. */
  arrresize(*path, count);
  for (const Label *at = label; count > 0; at = at->parent)
    (*path)[--count] = pricer_get_stop(pricer, at->vertex);
}

WorkUnits pricer_get_work(const Pricer *pricer) {
  WorkUnits work = 0;
  for (int t = 0; t < pricer->settings->threads; t++) work += pricer->scratch[t].work;
  return work;
}

int64_t pricer_get_label_count(const Pricer *pricer) {
  int64_t labels = 0;
  for (int t = 0; t < pricer->settings->threads; t++) labels += pricer->scratch[t].label_count;
  return labels;
}

bool pricer_is_truncated(const Pricer *pricer) { return pricer->is_truncated; }

void pricer_encode_history(const Pricer *pricer, GByteArray *out) {
  codec_put(out, &pricer->histories[0], sizeof *pricer->histories);
}

void pricer_decode_history(Pricer *pricer, ByteReader *in) {
  codec_get(in, &pricer->histories[0], sizeof *pricer->histories);
}
