/* Bidirectional labelling of ng-routes on a bucket graph.
 *
 * The direction that has done less work processes its next interval of the main resource, until the
 * two meet. In one step, each vertex extends its pending batches, keeps the non-dominated labels,
 * and selects the arcs along which they may be extended. A vertex writes only to its own bucket, so
 * a step runs in parallel and its result is independent of the thread count. */
#include "pricing/arc_selection.h"
#include "pricing/dominance_index.h"
#include "pricing/symmetry.h"

#include <string.h>

/* Minimum number of candidate labels for which a parallel step is faster. */
enum { MIN_PARALLEL_LABELS = 400 };

/* The result of one vertex in one step. */
typedef struct {
  LabelGroup accepted;
  bool is_overfilled;           /* one of them exceeds LabellingPass.abort_limits */
  const PricerScratch *scratch; /* whose `extensions` has their batches */
  int first_extension, extension_count;
} VertexTask;

typedef struct {
  const Pricer *pricer;
  const Direction *direction;
  int interval;
  VertexTask *tasks; /* dynamic array */
} LabellingStep;

/* Appends a batch for each selected arc to scratch->extensions. The loop has no branch, so that its
 * cache misses overlap. */
static ALWAYS_INLINE void create_extensions(const Pricer *pricer, const Direction *direction,
                                            VertexTask *task, PricerScratch *scratch) {
  int count = direction_select_arcs(pricer, direction, &task->accepted, scratch),
      used = arrcount(scratch->extensions);
  if ((size_t)used + count >= arrcap(scratch->extensions))
    arrsetcap(scratch->extensions, used + count + 1);
  for (int k = 0; k < count; k++) {
    LabelBatch *batch = &scratch->extensions[used + k];
    batch->arc = direction_get_arc(pricer, direction, scratch->selected_arcs[k]);
    batch->first = task->accepted.first;
    batch->min_cost = task->accepted.first->cost + batch->arc.cost;
    batch->count = task->accepted.count;
  }
  arrtrim(scratch->extensions, used + count);
  task->scratch = scratch;
  task->first_extension = used;
  task->extension_count = count;
  scratch->work += 15 * count;
}

/* Queues each of the task's batches for every interval in which one of its labels may arrive. */
static ALWAYS_INLINE void schedule_extensions(Pricer *pricer, Direction *direction,
                                              const VertexTask *task) {
  bool has_arrival_costs = pricer->pass.has_arrival_costs;

  WorkUnits work = 10 * task->extension_count;

  for (int k = 0; k < task->extension_count; k++) {
    const LabelBatch *batch = &task->scratch->extensions[task->first_extension + k];
    const OrientedArc *arc = &batch->arc;
    if (task->accepted.min_main > arc->latest) continue;
    int first = get_arrival_interval(pricer, direction, task->accepted.min_main, arc);
    /* The tasks before this one may have improved the arrival costs. */
    if (has_arrival_costs &&
        batch->min_cost + direction->arrival_costs[first * pricer->vertex_count + arc->to] > 0)
      continue;
    int last =
        get_arrival_interval(pricer, direction, MIN(task->accepted.max_main, arc->latest), arc);
    for (int interval = first; interval <= last; interval++)
      batch_queue_push(&direction->queue, interval, batch);
    if (has_arrival_costs) arrival_costs_record(pricer, direction, task->accepted.first, arc);
    work += 20 * (last - first + 1 + has_arrival_costs);
  }

  pricer->scratch[0].work += work;
}

static ALWAYS_INLINE bool label_dominates(const Pricer *pricer, const Label *first,
                                          const Label *second) {
  const LabellingPass *pass = &pricer->pass;
  if (first->cost > second->cost ||
      !label_dominates_resources(first, second, pass->dominance_slacks))
    return false;
  return pass->ignores_ng_memory ||
         (!(first->ng_memory & ~second->ng_memory) &&
          (pass->heuristic_dominance || label_dominates_cost(pricer, first, second)));
}

/* Whether a label of `bucket` at `first_index` or later dominates `label`. Tests *last_dominator
 * first, then the newest labels, which have the lowest costs. */
static ALWAYS_INLINE bool is_dominated(const Pricer *pricer, const LabelBucket *bucket,
                                       int first_index, const Label *label,
                                       const Label **last_dominator, WorkUnits *work) {
  if (first_index == bucket->count) return false;
  if (*last_dominator && label_dominates(pricer, *last_dominator, label)) return true;
  LabelKey key = label_get_key(pricer, label);
  if (pricer->pass.ignores_ng_memory) key.forbidden = 0;
  for (int resource = 0; resource < RESOURCE_COUNT; resource++)
    key.fields[2 + resource] += (float)pricer->pass.dominance_slacks[resource];
  LabelQuery query = label_query_new(pricer->match_block, bucket, &key, first_index);
  const Label *other;
  int label_count = 0;
  while ((other = label_query_get_next(&query)) && !pricer->pass.heuristic_dominance &&
         !label_dominates(pricer, other, label))
    label_count++;
  *work += 15 + 6 * query.match_count + 12 * label_count;
  if (other) *last_dominator = other;
  return other;
}

static ALWAYS_INLINE Label *get_candidate(const Pricer *pricer, const PricerScratch *scratch,
                                          int index) {
  return (Label *)(scratch->candidates + index * pricer->pass.label_size);
}

/* The extensions into one vertex in one step. */
typedef struct {
  const LabellingStep *step;
  const LabelBucket *bucket;
  const VertexIndex *index; /* null unless the pass is single-resource */
  int first_unindexed;      /* the index detects all dominance by the labels before this one */
  double table_limits[MAX_COMPLETION_TABLES]; /* the dualised cost from which each table prunes */
  double max_cost; /* the cost on arrival from which every label is pruned or dominated */
  int by_memory[INDEXED_MEMORY_COUNT]; /* 1 + the last candidate with this memory index, or 0 */
  int count;
  const Label *last_dominator;
  WorkUnits work;
} CandidateCollector;

static ALWAYS_INLINE void collector_init(CandidateCollector *collector, const LabellingStep *step,
                                         int vertex) {
  const Pricer *pricer = step->pricer;
  const Direction *direction = step->direction;
  *collector = (CandidateCollector){
      .step = step, .bucket = &direction->buckets[vertex], .max_cost = INFINITY, .work = 100};
  for (int t = 0; t < pricer->pass.table_count; t++) {
    collector->table_limits[t] =
        pricer->pass.threshold -
        direction->tables[t].costs[step->interval * pricer->vertex_count + vertex];
    collector->max_cost = MIN(collector->max_cost, collector->table_limits[t]);
  }
  if (direction->is_past_midpoint)
    collector->max_cost =
        MIN(collector->max_cost,
            pricer->completion_threshold -
                direction->min_completions[step->interval * pricer->vertex_count + vertex]);
  if (!pricer->pass.is_single_resource) return;
  VertexIndex *index = &direction->vertex_indices[vertex];
  collector->work += vertex_index_update(pricer, index, collector->bucket, step->interval);
  collector->index = index;
  collector->first_unindexed = vertex_index_is_complete(pricer, vertex) ? index->label_count : 0;
  collector->max_cost =
      MIN(collector->max_cost, index->costs[0] - pricer->pass.visit_costs[vertex]);
}

static ALWAYS_INLINE bool is_pruned_by_tables(const CandidateCollector *collector,
                                              const Label *label, double cost, double arc_time) {
  double duration = label_get_duration(collector->step->pricer, label) + arc_time;
  const CompletionTable *tables = collector->step->direction->tables;
  for (int t = 0; t < collector->step->pricer->pass.table_count; t++)
    if (cost + label_get_price(tables[t].multipliers, label, duration) >=
        collector->table_limits[t])
      return true;
  return false;
}

/* `label` is the candidate at collector->count, before its visit. Keeps it unless it is pruned or
 * dominated. */
static ALWAYS_INLINE void offer_candidate(CandidateCollector *collector, Label *label,
                                          PricerScratch *scratch) {
  const Pricer *pricer = collector->step->pricer;
  const Direction *direction = collector->step->direction;
  double visit_cost = pricer->pass.visit_costs[label->vertex],
         cost_floor = direction->cost_floors[label->vertex];
  int memory = get_memory_index(pricer, label);
  collector->work += 10;
  if (collector->index &&
      MAX(label->cost + visit_cost, cost_floor) >= collector->index->costs[memory])
    return;
  /* Past the midpoint, the opposite direction's labels give exact completion bounds. */
  double below = pricer->completion_threshold;
  if (direction->is_past_midpoint &&
      completion_find_min_cost(pricer, direction->opposite, label, below, true, nullptr,
                               &collector->work) >= below)
    return;
  label_visit_vertex(pricer, label, pricer->pass.demands[label->vertex]);
  label->cost += visit_cost;
  if (label->cost < cost_floor) {
    /* The paths that it stands for cost at least the floor, but may have lower cut states. */
    label->cost = cost_floor;
    memset(label->cuts, 0,
           (pricer->pass.cut_words + pricer->pass.rank_one_words) * sizeof *label->cuts);
  }
  collector->work += 10;
  /* Comparing with one earlier candidate removes most of those that would be sorted in vain. */
  int *slot = &collector->by_memory[memory];
  Label *previous = *slot ? get_candidate(pricer, scratch, *slot - 1) : nullptr;
  if (previous && label_dominates(pricer, previous, label)) return;
  if (previous && label_dominates(pricer, label, previous)) {
    memcpy(previous, label, pricer->pass.label_size);
  } else if (!is_dominated(pricer, collector->bucket, collector->first_unindexed, label,
                           &collector->last_dominator, &collector->work)) {
    collector->count++;
    if (!previous || label->cost < previous->cost) *slot = collector->count;
  }
}

/* Writes to scratch->candidates the extensions that no stored label dominates, and returns their
 * count. */
static ALWAYS_INLINE int collect_candidates(const LabellingStep *step, const BatchGroup *group,
                                            PricerScratch *scratch) {
  const Pricer *pricer = step->pricer;
  const Direction *direction = step->direction;
  size_t label_size = pricer->pass.label_size;
  CandidateCollector collector;
  collector_init(&collector, step, group->vertex);
  for (int b = 0; b < group->count; b++) __builtin_prefetch(group->batches[b]->first);
  for (int b = 0; b < group->count; b++) {
    const LabelBatch *batch = group->batches[b];
    collector.work += 10;
    if (batch->min_cost >= collector.max_cost) continue;
    size_t size = (collector.count + batch->count) * label_size;
    if (size > arrcap(scratch->candidates)) arrsetcap(scratch->candidates, size);
    OrientedArc arc = batch->arc;
    const Label *label = batch->first;
    collector.work += 20;
    for (int k = 0; k < batch->count; k++, label = label_get_next(label, label_size)) {
      double cost = label->cost + arc.cost;
      if (cost >= collector.max_cost) break;
      collector.work += 8;
      Label *extended = get_candidate(pricer, scratch, collector.count);
      if (!is_pruned_by_tables(&collector, label, cost, arc.time) &&
          label_try_traverse_arc(pricer, direction, step->interval, label, &arc, extended))
        offer_candidate(&collector, extended, scratch);
    }
  }
  scratch->work += collector.work + 60 * collector.count;
  return collector.count;
}

static ALWAYS_INLINE bool is_overfilled(const LabellingPass *pass, const Label *label) {
  bool exceeds = get_capacity_price(pass->multipliers, label->consumption) > pass->abort_price;
  for (int resource = 0; resource < RESOURCE_COUNT; resource++)
    exceeds |= label->consumption[resource] > pass->abort_limits[resource];
  return exceeds;
}

VECTORISED static void process_vertex(void *context, int index, PricerScratch *scratch) {
  const LabellingStep *step = context;
  const Pricer *pricer = step->pricer;
  const BatchGroup *group = &step->direction->queue.groups[index];
  VertexTask *task = &step->tasks[index];
  *task = (VertexTask){.accepted.vertex = group->vertex};
  LabelBucket *bucket = &step->direction->buckets[task->accepted.vertex];
  int count = collect_candidates(step, group, scratch), first_index = bucket->count;
  if (count == 0) return;
  if ((size_t)count >= arrcap(scratch->order)) arrresize(scratch->order, count);
  for (int k = 0; k < count; k++)
    scratch->order[k] = (SortEntry){get_candidate(pricer, scratch, k)->cost, k};
  /* In order of cost, only earlier labels can dominate a label, so none is ever removed. */
  partial_sort_entries(scratch->order, count, count);
  const Label *last_dominator = nullptr;
  for (int k = 0; k < count; k++) {
    const Label *label = get_candidate(pricer, scratch, scratch->order[k].index);
    if (!is_dominated(pricer, bucket, first_index, label, &last_dominator, &scratch->work))
      label_bucket_add(bucket, label);
  }
  size_t label_size = pricer->pass.label_size;
  task->accepted.count = bucket->count - first_index;
  uint8_t *storage = arena_allocate(&scratch->labels, task->accepted.count * label_size);
  task->accepted.first = (const Label *)storage;
  task->accepted.min_main = INFINITY, task->accepted.max_main = -INFINITY;
  for (int k = first_index; k < bucket->count; k++, storage += label_size) {
    bucket->labels[k] = memcpy(storage, bucket->labels[k], label_size);
    task->accepted.min_main = MIN(task->accepted.min_main, bucket->labels[k]->main_resource);
    task->accepted.max_main = MAX(task->accepted.max_main, bucket->labels[k]->main_resource);
    task->is_overfilled |= is_overfilled(&pricer->pass, bucket->labels[k]);
  }
  scratch->label_count += task->accepted.count;
  scratch->work += 40 * task->accepted.count;
  create_extensions(pricer, step->direction, task, scratch);
}

static ALWAYS_INLINE LabellingStatus run_step(Pricer *pricer, Direction *direction,
                                              LabellingStep *step) {
  bool is_parallel = batch_queue_group(&direction->queue, step->interval, step->interval + 1) >=
                     MIN_PARALLEL_LABELS;
  batch_queue_release(&direction->queue, step->interval);
  arrresize(step->tasks, arrlen(direction->queue.groups));
  pricer->scratch[0].work += 100;
  for (int t = 0; t < pricer->settings->threads; t++) arrclear(pricer->scratch[t].extensions);
  if (!pricer_for_each(pricer, arrcount(step->tasks), is_parallel, process_vertex, step))
    return LABELLING_ABORTED;
  for (int k = 0; k < arrcount(step->tasks); k++) {
    const VertexTask *task = &step->tasks[k];
    if (task->is_overfilled) return LABELLING_OVERFILLED;
    if (task->extension_count) schedule_extensions(pricer, direction, task);
    direction->label_count += task->accepted.count;
    const int *first_arc = &direction->arcs->first[task->accepted.vertex];
    if (task->accepted.count) direction->scanned_arc_count += first_arc[1] - first_arc[0];
  }
  return pricer_exceeds_memory_limit(pricer) ? LABELLING_ABORTED : LABELLING_COMPLETE;
}

VECTORISED static LabellingStatus process_interval(Pricer *pricer, Direction *direction,
                                                   WorkUnits max_work) {
  LabellingStep step = {pricer, direction, direction->done_interval_count, nullptr};
  WorkUnits initial_work = pricer_get_work(pricer);
  if (pricer->pass.has_arrival_costs)
    pricer->scratch[0].work += arrival_costs_sweep(pricer, direction, step.interval);
  LabellingStatus status = LABELLING_COMPLETE;
  while (status == LABELLING_COMPLETE && direction->queue.heads[step.interval] >= 0)
    status = pricer_get_work(pricer) > max_work ? LABELLING_WORK_LIMIT
                                                : run_step(pricer, direction, &step);
  arrfree(step.tasks);
  direction->done_interval_count += status == LABELLING_COMPLETE;
  direction->work += pricer_get_work(pricer) - initial_work;
  return status;
}

/* Leaves only the root label, with its extensions scheduled. */
static void reset_direction(Pricer *pricer, Direction *direction) {
  PricerScratch *scratch = &pricer->scratch[0];
  int cell_count = pricer->interval_count * pricer->vertex_count;
  for (int vertex = 0; vertex < pricer->vertex_count; vertex++) {
    direction->buckets[vertex].count = 0;

    direction->vertex_indices[vertex].interval = -1;
    direction->vertex_indices[vertex].label_count = 0;
  }
  batch_queue_reset(&direction->queue, pricer->vertex_count);
  if (pricer->pass.has_arrival_costs) {
    arrresize(direction->arrival_costs, cell_count);
    for (int cell = 0; cell < cell_count; cell++) direction->arrival_costs[cell] = -INFINITY;
  }

  direction->done_interval_count = direction->label_count = direction->swept_interval = 0;
  direction->is_past_midpoint = false;
  direction->work = direction->scanned_arc_count = 0;
  scratch->work += pricer->pass.has_arrival_costs * cell_count / 6 + 5 * pricer->vertex_count;

  Label *root = arena_allocate(&scratch->labels, pricer->pass.label_size);
  memset(root, 0, pricer->pass.label_size);
  label_init_root(pricer, direction, root);
  label_bucket_add(&direction->buckets[root->vertex], root);
  VertexTask task = {.accepted = {root->vertex, 1, root, root->main_resource, root->main_resource}};
  create_extensions(pricer, direction, &task, scratch);
  schedule_extensions(pricer, direction, &task);
}

/* Labels only forward, to just beyond the middle of the main resource. The suffix of a route from
 * its first vertex past that point, reversed, ends before it. */
static LabellingStatus run_symmetric(Pricer *pricer, WorkUnits max_work) {
  Direction *forward = &pricer->directions[0];
  int midpoint = pricer->interval_count / 2 + 1;
  LabellingStatus status = LABELLING_COMPLETE;
  while (status == LABELLING_COMPLETE && forward->done_interval_count < midpoint)
    status = process_interval(pricer, forward, max_work);
  if (status != LABELLING_COMPLETE) return status;
  pricer->directions[1].done_interval_count = pricer->interval_count - midpoint;
  symmetry_mirror_labels(pricer);
  return status;
}

LabellingStatus labelling_run_to_midpoint(Pricer *pricer, WorkUnits max_work) {
  for (int t = 0; t < pricer->settings->threads; t++) {
    arena_reset(&pricer->scratch[t].labels);
    arrclear(pricer->scratch[t].extensions);
    arrresize(pricer->scratch[t].selected_arcs, pricer->max_degree);
  }
  Direction *forward = &pricer->directions[0], *backward = &pricer->directions[1];
  reset_direction(pricer, forward);
  reset_direction(pricer, backward);
  bool is_bidirectional = settings_is_enabled(pricer->settings, TECHNIQUE_BIDIRECTIONAL);
  if (pricer->pass.is_mirrored) return run_symmetric(pricer, max_work);
  LabellingStatus status = LABELLING_COMPLETE;
  while (status == LABELLING_COMPLETE &&
         forward->done_interval_count + backward->done_interval_count < pricer->interval_count) {
    Direction *direction = is_bidirectional && forward->work <= backward->work ? forward : backward;
    status = process_interval(pricer, direction, max_work);
  }
  return status;
}

static LabellingStatus complete_direction(Pricer *pricer, Direction *direction,
                                          WorkUnits max_work) {
  completion_build_table(pricer, direction, 0, &direction->min_completions);
  direction->is_past_midpoint = true;
  LabellingStatus status = LABELLING_COMPLETE;
  while (status == LABELLING_COMPLETE && direction->done_interval_count < pricer->interval_count)
    status = process_interval(pricer, direction, max_work);
  return status;
}

LabellingStatus labelling_run_past_midpoint(Pricer *pricer, double below, bool both_directions,
                                            WorkUnits max_work) {
  pricer->completion_threshold = below;
  bool is_mirrored = pricer->pass.is_mirrored;
  LabellingStatus status = complete_direction(pricer, &pricer->directions[!is_mirrored], max_work);
  if (status != LABELLING_COMPLETE) return status;
  if (is_mirrored)
    symmetry_mirror_labels(pricer);
  else if (both_directions)
    status = complete_direction(pricer, &pricer->directions[0], max_work);
  return status;
}
