/* Concatenation of forward and backward labels into routes. */
#include "pricing/label_operations.h"

#include <assert.h>

/* Minimum number of forward labels for which parallel concatenation is faster. */
enum { MIN_PARALLEL_LABELS = 400 };

typedef struct {
  const Label *forward, *backward;
  double cost;
} LabelPair;

/* The concatenations of least cost at one vertex. */
typedef struct {
  LabelPair *pairs; /* dynamic array */
  double below;
} LabelPairList;

typedef struct {
  const Pricer *pricer;
  int max_count; /* per vertex */
  LabelPairList *by_vertex;
} Concatenation;

/* Keeps the `max_count` pairs of least cost, sorted, and tightens best->below. */
static void truncate_pairs(LabelPairList *best, int max_count, PricerScratch *scratch) {
  int count = arrcount(best->pairs);
  arrresize(scratch->order, count);
  for (int k = 0; k < count; k++) scratch->order[k] = (SortEntry){best->pairs[k].cost, k};
  partial_sort_entries(scratch->order, count, max_count);
  LabelPair *kept = nullptr;
  for (int k = 0; k < count && k < max_count; k++)
    arrput(kept, best->pairs[scratch->order[k].index]);
  arrfree(best->pairs);
  best->pairs = kept;
  if (kept && count >= max_count) best->below = arrlast(kept).cost;
}

static void try_concatenate(const Concatenation *concatenation, LabelPairList *best,
                            const Label *extended, PricerScratch *scratch) {
  LabelPair pair = {.forward = extended->parent};
  pair.cost =
      completion_find_min_cost(concatenation->pricer, &concatenation->pricer->directions[1],
                               extended, best->below, false, &pair.backward, &scratch->work);
  if (pair.cost >= best->below) return;
  arrput(best->pairs, pair);
  if (arrcount(best->pairs) >= 2 * concatenation->max_count)
    truncate_pairs(best, concatenation->max_count, scratch);
}

/* Concatenates the routes whose last customer is `vertex`, visited before the midpoint. */
static void concatenate_with_sink(void *context, int vertex, PricerScratch *scratch) {
  const Concatenation *concatenation = context;
  const Pricer *pricer = concatenation->pricer;
  const Direction *direction = &pricer->directions[0];
  LabelPairList *best = &concatenation->by_vertex[vertex];
  const ArcList *list = direction->arcs;
  const LabelBucket *bucket = &direction->buckets[vertex];
  arrresize(scratch->candidates, pricer->pass.label_size);
  Label *extended = (Label *)scratch->candidates;
  for (int s = list->first[vertex];
       bucket->count > 0 && s < list->first[vertex + 1] && list->arcs[s].to == direction->terminal;
       s++) {
    OrientedArc arc = direction_get_arc(pricer, direction, s);
    scratch->work += 50;
    for (int k = bucket->count - 1; k >= 0 && bucket->min_cost + arc.cost < best->below; k--) {
      const Label *label = bucket->labels[k];
      scratch->work += 5;
      if (label->cost + arc.cost >= best->below || label->main_resource > arc.latest ||
          !label_traverse_arc(pricer, label, &arc, extended))
        continue;
      extended->ng_memory = 0;
      try_concatenate(concatenation, best, extended, scratch);
    }
  }
}

/* Sets min_costs[k], for k from `first` on, to the least cost of a backward label at `vertex` that
 * may follow an arrival in interval k. */
static void compute_min_completions(const Pricer *pricer, int vertex, int first,
                                    double *min_costs) {
  const LabelBucket *bucket = &pricer->directions[1].buckets[vertex];
  int last = pricer->interval_count - 1;
  for (int k = 0; k <= last; k++) min_costs[k] = INFINITY;
  for (int k = 0; k < bucket->count; k++) {
    const Label *label = bucket->labels[k];
    double *min_cost = &min_costs[last - direction_get_interval(pricer, &pricer->directions[1],
                                                                label->main_resource)];
    *min_cost = MIN(*min_cost, label->cost);
  }
  for (int k = last - 1; k >= first; k--) min_costs[k] = MIN(min_costs[k], min_costs[k + 1]);
}

/* Every other route crosses the midpoint on one arc, where its prefix is in a pending batch. */
VECTORISED static void concatenate_batches(void *context, int index, PricerScratch *scratch) {
  const Concatenation *concatenation = context;
  const Pricer *pricer = concatenation->pricer;
  const BatchGroup *group = &pricer->directions[0].queue.groups[index];
  const LabelBucket *completions = &pricer->directions[1].buckets[group->vertex];
  LabelPairList *best = &concatenation->by_vertex[group->vertex];
  size_t label_size = pricer->pass.label_size;
  arrresize(scratch->candidates, label_size);
  Label *extended = (Label *)scratch->candidates;
  /* Heuristic labelling changes the costs after the batches are made. */
  bool is_sorted = !pricer->pass.heuristic_dominance;
  double min_costs[MAX_INTERVALS];
  compute_min_completions(pricer, group->vertex, pricer->directions[0].done_interval_count,
                          min_costs);
  scratch->work += 50 + pricer->interval_count + 15 * group->count + 5 * completions->count;
  for (int b = 0; b < group->count; b++) {
    const LabelBatch *batch = group->batches[b];
    if (is_sorted && batch->min_cost + min_costs[batch->interval] >= best->below) continue;
    const Label *label = batch->first;
    for (int k = 0; k < batch->count; k++, label = label_get_next(label, label_size)) {
      scratch->work += 10;
      bool is_promising = label->cost + batch->arc.cost + min_costs[batch->interval] < best->below;
      if (!is_promising && is_sorted) break;
      if (is_promising && label_try_traverse_arc(pricer, &pricer->directions[0], batch->interval,
                                                 label, &batch->arc, extended))
        try_concatenate(concatenation, best, extended, scratch);
    }
  }
}

static void add_route(Pricer *pricer, const LabelPair *pair, RouteList *found) {
  int **path = &pricer->scratch[0].path;
  label_get_path(pricer, pair->forward, path);
  for (const Label *at = pair->backward; at->parent; at = at->parent)
    arrput(*path, pricer_get_stop(pricer, at->vertex));
  RouteView route = {pricer->resources->type, arrcount(*path), *path};
  /* The capacity charge of heuristic dominance leaves a rounding error of any customer's dual. */
  assert(pricer->pass.is_relaxation || pricer->pass.heuristic_dominance ||
         pricer_verify_reduced_cost(pricer, route, pair->cost));
  route_list_add(found, pricer->instance, route);
}

double concatenation_find_routes(Pricer *pricer, double below, int max_routes, RouteList *found) {
  int vertex_count = pricer->vertex_count;
  /* The limit per vertex diversifies the columns. */
  Concatenation concatenation = {pricer, MIN(max_routes, 2 + 4 * max_routes / pricer->stop_count),
                                 g_new0(LabelPairList, vertex_count)};
  for (int vertex = 0; vertex < vertex_count; vertex++)
    concatenation.by_vertex[vertex].below = below;
  Direction *forward = &pricer->directions[0];
  bool is_parallel = forward->label_count >= MIN_PARALLEL_LABELS;
  bool has_met = forward->done_interval_count + forward->opposite->done_interval_count ==
                 pricer->interval_count;
  batch_queue_group(&forward->queue, forward->done_interval_count,
                    has_met ? pricer->interval_count : 0);
  bool is_complete =
      pricer_for_each(pricer, vertex_count, is_parallel, concatenate_with_sink, &concatenation) &&
      pricer_for_each(pricer, arrcount(forward->queue.groups), is_parallel, concatenate_batches,
                      &concatenation);
  LabelPairList all = {.below = below};
  for (int vertex = 0; vertex < vertex_count; vertex++) {
    if (arrcount(concatenation.by_vertex[vertex].pairs) > concatenation.max_count)
      truncate_pairs(&concatenation.by_vertex[vertex], concatenation.max_count,
                     &pricer->scratch[0]);
    for (int k = 0; k < arrcount(concatenation.by_vertex[vertex].pairs); k++)
      arrput(all.pairs, concatenation.by_vertex[vertex].pairs[k]);
    arrfree(concatenation.by_vertex[vertex].pairs);
  }
  g_free(concatenation.by_vertex);
  truncate_pairs(&all, max_routes, &pricer->scratch[0]);
  for (int k = 0; k < arrcount(all.pairs); k++) add_route(pricer, &all.pairs[k], found);
  double min_cost = all.pairs ? all.pairs[0].cost : below;
  arrfree(all.pairs);
  return is_complete ? min_cost : -INFINITY;
}
