/* Constant-time dominance tests for passes whose dominance compares only the main resource. Private
 * to src/pricing.
 *
 * Intervals are processed in order, so a label of an earlier interval has less of that resource
 * than any candidate, and only cost and ng-memory remain to be compared. */
#pragma once

#include "pricing/label_operations.h"

typedef struct VertexIndex {
  int interval;    /* the last in which the vertex was processed, or -1 */
  int label_count; /* the bucket's first labels, which `costs` covers */
  /* By indexed ng-memory: a cost from which a label with that memory is dominated. */
  double costs[INDEXED_MEMORY_COUNT];
} VertexIndex;

static ALWAYS_INLINE int get_memory_index(const Pricer *pricer, const Label *label) {
  return pricer->pass.ignores_ng_memory ? 0
                                        : (int)(label->ng_memory >> 1) & (INDEXED_MEMORY_COUNT - 1);
}

/* Adds the labels of `bucket` from intervals before `interval`. Returns the work. */
static ALWAYS_INLINE WorkUnits vertex_index_update(const Pricer *pricer, VertexIndex *index,
                                                   const LabelBucket *bucket, int interval) {
  if (index->interval == interval) return 0;
  if (index->interval < 0)
    for (int m = 0; m < INDEXED_MEMORY_COUNT; m++) index->costs[m] = INFINITY;
  index->interval = interval;
  WorkUnits work = 0;
  for (; index->label_count < bucket->count; index->label_count++) {
    const Label *label = bucket->labels[index->label_count];
    int64_t memory = get_memory_index(pricer, label);
    double cost = label_get_worst_case_cost(pricer, label);
    work += 10;
    if (cost >= index->costs[memory]) continue;
    if (pricer->pass.ignores_ng_memory) {
      index->costs[0] = cost;
    } else if (label->ng_memory >> INDEXED_NG_SIZE == 0) {
      for (int64_t m = 0; m < INDEXED_MEMORY_COUNT; m++) {
        double limit = (m & memory) == memory ? cost : INFINITY;
        index->costs[m] = MIN(index->costs[m], limit);
      }
      work += 30;
    }
  }
  return work;
}

/* Whether `costs` detects every dominance by the labels that the index of `vertex` covers. */
static ALWAYS_INLINE bool vertex_index_is_complete(const Pricer *pricer, int vertex) {
  const LabellingPass *pass = &pricer->pass;
  return pass->ignores_ng_memory ||
         (pass->cut_words == 0 &&
          pricer->ng_sets->sets[pricer_get_stop(pricer, vertex)].count <= INDEXED_NG_SIZE);
}

/* Direction.arrival_costs[interval][vertex] is the negated cost of a known path that arrives at the
 * vertex, with an empty ng-memory, no later than any arrival in that interval. An extension that
 * costs strictly more is dominated, so it need not be scheduled. That removes most long arcs.
 * Heuristic dominance applies this rule whatever the other resources are and, if it ignores
 * ng-memories, to any path that arrives in the same interval.
 *
 * Records `label`, extended along `arc`, if it is such a path. */
static ALWAYS_INLINE void arrival_costs_record(const Pricer *pricer, Direction *direction,
                                               const Label *label, const OrientedArc *arc) {
  if (label->main_resource > arc->latest) return;
  double arrival = MAX(label->main_resource + arc->time, arc->earliest);
  int interval =
      direction_get_interval(pricer, direction, arrival) +
      (!pricer->pass.ignores_ng_memory && arrival > direction->earliest_arrivals[arc->to]);
  if (interval == pricer->interval_count) return;
  float *cell = &direction->arrival_costs[interval * pricer->vertex_count + arc->to];
  double cost = label_get_worst_case_cost(pricer, label) + arc->cost;
  float value = round_down_to_float(-(cost + pricer->pass.duration_charge * arc->time));
  if (value <= *cell || !label_has_capacity_for(pricer, label, pricer->pass.demands[arc->to]))
    return;
  uint32_t ng_memory =
      pricer->pass.ignores_ng_memory
          ? label->ng_memory & ng_sets_get_bit(pricer->ng_sets,
                                               pricer_get_stop(pricer, label->vertex),
                                               pricer_get_stop(pricer, arc->to))
          : label_project_ng_memory(pricer, label, arc->to);
  if (!ng_memory) *cell = value;
}

/* Propagates arrival_costs to later intervals, once the scans since the last sweep have cost more
 * than a sweep does. Returns the work. */
static ALWAYS_INLINE WorkUnits arrival_costs_sweep(const Pricer *pricer, Direction *direction,
                                                   int interval) {
  int vertex_count = pricer->vertex_count;
  int cell_count = (pricer->interval_count - direction->swept_interval - 1) * vertex_count;
  if (direction->scanned_arc_count < cell_count / 2) return 0;
  for (int k = direction->swept_interval + 1; k < pricer->interval_count; k++) {
    float *restrict row = &direction->arrival_costs[k * vertex_count];
    const float *restrict previous = row - vertex_count;
    for (int vertex = 0; vertex < vertex_count; vertex++)
      row[vertex] = MAX(row[vertex], previous[vertex]);
  }
  direction->swept_interval = interval;
  direction->scanned_arc_count = 0;
  return cell_count / 6;
}
