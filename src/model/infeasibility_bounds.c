#include "model/infeasibility_private.h"

#include "base/array.h"
#include "base/bits.h"
#include "base/dijkstra.h"
#include "model/schedule.h"

/* In inner-loop iterations, for the clique search and again for the verification of edges. */
constexpr int64_t MAX_WORK = 100000000;
enum { CUSTOMERS_PER_POLL = 256 };

typedef struct {
  const Instance *instance;
  int origin; /* whose own window does not apply */
} TimeSearch;

static double extend_earliest_start(const void *context, int from, double start, int to) {
  const TimeSearch *search = context;
  const Instance *instance = search->instance;
  if (from != search->origin && start > add_verifier_tolerance(instance->stops[from].due))
    return INFINITY;
  return schedule_get_next_start(instance, from, start, to);
}

void infeasibility_compute_earliest_starts(const Instance *instance, int source, double start,
                                           const CancellationToken *cancellation,
                                           double *earliest) {
  dijkstra_compute_labels(instance->stop_count, source, start, extend_earliest_start,
                          &(TimeSearch){instance, source}, cancellation, earliest);
}

/* A label is a negated start, so that it grows along a backward path. */
static double extend_latest_start(const void *context, int to, double label, int from) {
  const TimeSearch *search = context;
  const Instance *instance = search->instance;
  if (to != search->origin && -label < instance->stops[to].ready) return INFINITY;
  size_t arc = instance_locate_inbound_arc(instance, from, to);
  return -schedule_propagate_backward(-label, instance_get_leg_time_at(instance, from, arc),
                                      add_verifier_tolerance(instance->stops[from].due));
}

void infeasibility_compute_latest_starts(const Instance *instance, int sink, double due,
                                         const CancellationToken *cancellation, double *latest) {
  dijkstra_compute_labels(instance->stop_count, sink,
                          -MIN(add_verifier_tolerance(due), G_MAXDOUBLE), extend_latest_start,
                          &(TimeSearch){instance, sink}, cancellation, latest);
  for (int customer = 1; customer < instance->stop_count; customer++)
    latest[customer] = -latest[customer];
}

/* An edge joins two required customers that may be unable to share a vehicle. */
typedef struct {
  const Instance *instance;
  const double *earliest, *latest;
  const CancellationToken *cancellation;
  int words;
  uint64_t *edges;
  int64_t work;
} ConflictGraph;

static uint64_t *get_adjacency(const ConflictGraph *graph, int customer) {
  return graph->edges + (size_t)customer * graph->words;
}

static bool exceeds_every_capacity(const Instance *instance, int one, int other) {
  const Stop *a = &instance->stops[one], *b = &instance->stops[other];
  for (int t = 0; t < instance->type_count; t++) {
    const VehicleType *type = &instance->fleet[t];
    if (type->count > 0 && a->weight + b->weight <= add_verifier_tolerance(type->capacity) &&
        a->area + b->area <= vehicle_area(type))
      return false;
  }
  return true;
}

static bool poll_at_customer(const ConflictGraph *graph, int customer) {
  return customer % CUSTOMERS_PER_POLL == 0 && poll_cancellation(graph->cancellation);
}

static bool may_be_adjacent(const ConflictGraph *graph, int one, int other) {
  const Instance *instance = graph->instance;
  size_t reverse_arc = instance_locate_inbound_arc(instance, other, one);
  return graph->earliest[one] + instance_leg_time(instance, one, other) <= graph->latest[other] ||
         graph->earliest[other] + instance_get_leg_time_at(instance, other, reverse_arc) <=
             graph->latest[one];
}

/* Considers direct arcs only, so verify_edges may remove some of these edges. */
static void add_candidate_edges(ConflictGraph *graph) {
  const Instance *instance = graph->instance;
  for (int i = 1; i < instance->stop_count && !poll_at_customer(graph, i); i++)
    for (int j = 1; j < i && instance->stops[i].penalty == INFINITY; j++)
      if (instance->stops[j].penalty == INFINITY &&
          (exceeds_every_capacity(instance, i, j) || !may_be_adjacent(graph, i, j))) {
        bits_add(get_adjacency(graph, i), j);
        bits_add(get_adjacency(graph, j), i);
      }
}

/* Removes the edges to customers who can follow this one by a detour. */
static void verify_edges(ConflictGraph *graph, int customer) {
  const Instance *instance = graph->instance;
  g_autofree double *starts = g_new(double, instance->stop_count);
  infeasibility_compute_earliest_starts(instance, customer, graph->earliest[customer],
                                        graph->cancellation, starts);
  for (int other = 1; other < instance->stop_count; other++)
    if (bits_has(get_adjacency(graph, customer), other) && starts[other] <= graph->latest[other] &&
        !exceeds_every_capacity(instance, customer, other)) {
      bits_remove(get_adjacency(graph, customer), other);
      bits_remove(get_adjacency(graph, other), customer);
    }
}

static int get_degree_within(ConflictGraph *graph, int customer, const uint64_t *set) {
  int degree = 0;
  for (int w = 0; w < graph->words; w++)
    degree += __builtin_popcountll(get_adjacency(graph, customer)[w] & set[w]);
  graph->work += graph->words;
  return degree;
}

/* Greedily adds the candidate of maximum degree, while the clique can exceed `size_threshold`. */
static int *grow_clique(ConflictGraph *graph, int first, int64_t size_threshold) {
  g_autofree uint64_t *candidates =
      g_memdup2(get_adjacency(graph, first), graph->words * sizeof(uint64_t));
  int *clique = nullptr;
  for (int next = first, left = get_degree_within(graph, first, candidates); next;) {
    arrput(clique, next);
    if (arrcount(clique) + left <= size_threshold) break;
    for (int w = 0; w < graph->words; w++) candidates[w] &= get_adjacency(graph, next)[w];
    next = 0;
    left = -1;
    for (int w = 0; w < graph->words; w++)
      FOR_EACH_BIT (bit, candidates[w]) {
        int degree = get_degree_within(graph, 64 * w + (int)bit, candidates);
        if (degree <= left) continue;
        left = degree;
        next = 64 * w + (int)bit;
      }
  }
  if (arrcount(clique) <= size_threshold) arrfree(clique);
  return clique;
}

static int *find_large_clique(ConflictGraph *graph, int64_t size_threshold) {
  int *best = nullptr;
  for (int first = 1; first < graph->instance->stop_count && graph->work < MAX_WORK; first++) {
    if (poll_at_customer(graph, first)) break;
    if (graph->instance->stops[first].penalty < INFINITY) continue;
    int *clique = grow_clique(graph, first, MAX(size_threshold, arrcount(best)));
    if (!clique) continue;
    arrfree(best);
    best = clique;
  }
  return best;
}

/* Shortest paths are computed only from the members of a clique that is large enough. */
int *infeasibility_find_conflict_clique(const Instance *instance, const double *earliest,
                                        const double *latest, int64_t vehicle_count,
                                        const CancellationToken *cancellation) {
  int stops = instance->stop_count, words = bits_count_words(stops);
  g_autofree uint64_t *edges = g_new0(uint64_t, (size_t)stops *words);
  g_autofree bool *is_verified = g_new0(bool, stops);
  ConflictGraph graph = {instance, earliest, latest, cancellation, words, edges, 0};
  add_candidate_edges(&graph);
  int64_t verifications_left = MAX(2, MAX_WORK / stops / stops);
  for (int *clique; (clique = find_large_clique(&graph, vehicle_count));) {
    int proved = 0;
    for (int k = 0; k < arrcount(clique); k++) {
      int customer = clique[k];
      if (!is_verified[customer] && verifications_left-- <= 0) break;
      if (!is_verified[customer]) verify_edges(&graph, customer);
      is_verified[customer] = true;
      bool is_adjacent_to_all = true;
      for (int m = 0; m < proved; m++)
        is_adjacent_to_all &= bits_has(get_adjacency(&graph, customer), clique[m]);
      if (is_adjacent_to_all) clique[proved++] = customer;
    }
    arrsetlen(clique, (size_t)proved);
    if (proved > vehicle_count) return clique;
    arrfree(clique);
    if (verifications_left <= 0) break;
  }
  return nullptr;
}
