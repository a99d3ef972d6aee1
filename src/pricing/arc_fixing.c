/* Reduced cost fixing of arcs, and tightening of their main resource windows. */
#include "pricing/label_operations.h"
#include "pricing/symmetry.h"

typedef struct {
  const Pricer *pricer;
  const Direction *direction;
  double *earliest_arrival; /* by arc */
  const double *skip_if_infinite;
} ArcFixing;

/* Whether no label that has at least this cost and main resource lies, with `arc`, on a route under
 * the threshold that arrives before `earliest_arrival`. */
static ALWAYS_INLINE bool is_excluded(const ArcFixing *fixing, const OrientedArc *arc, double cost,
                                      double main_resource, double earliest_arrival) {
  double arrival = MAX(main_resource + arc->time, arc->earliest);
  return main_resource > arc->latest || arrival >= earliest_arrival ||
         cost + arc->cost +
                 direction_get_min_completion(fixing->pricer, fixing->direction, arrival,
                                              arc->to) >=
             fixing->pricer->completion_threshold;
}

/* Returns the earliest arrival along `arc` of any route under the threshold. Exact because a label
 * of `bucket` dominates that route's prefix: it arrives no later, and its completion costs no more.
 */
static ALWAYS_INLINE double find_earliest_arrival(const ArcFixing *fixing,
                                                  const LabelBucket *bucket, const OrientedArc *arc,
                                                  PricerScratch *scratch) {
  const Pricer *pricer = fixing->pricer;
  double below = pricer->completion_threshold, earliest_arrival = INFINITY;
  Label *extended = (Label *)scratch->candidates;
  for (int first = 0; first < bucket->count; first += BLOCK_SIZE) {
    const LabelBlock *summary = &bucket->summaries[first / GROUP_SIZE];
    int lane = first / BLOCK_SIZE % BLOCK_SIZE;
    scratch->work += 6;
    /* The summary is rounded to nearest. */
    if (is_excluded(fixing, arc, round_down_to_float(summary->fields[0][lane]),
                    round_down_to_float(summary->fields[1][lane]), earliest_arrival))
      continue;
    for (int k = first; k < MIN(first + BLOCK_SIZE, bucket->count); k++) {
      const Label *label = bucket->labels[k];
      scratch->work += 5;
      if (is_excluded(fixing, arc, label->cost, label->main_resource, earliest_arrival) ||
          !label_traverse_arc(pricer, label, arc, extended))
        continue;
      extended->ng_memory = label_project_ng_memory(pricer, label, arc->to);
      if (completion_find_min_cost(pricer, fixing->direction->opposite, extended, below, true,
                                   nullptr, &scratch->work) < below)
        earliest_arrival = extended->main_resource;
    }
  }
  return earliest_arrival;
}

VECTORISED static void find_earliest_arrivals(void *context, int vertex, PricerScratch *scratch) {
  const ArcFixing *fixing = context;
  const Direction *direction = fixing->direction;
  const ArcList *list = direction->arcs;
  arrresize(scratch->candidates, fixing->pricer->pass.label_size);
  scratch->work += 15 * (list->first[vertex + 1] - list->first[vertex]);
  for (int s = list->first[vertex]; s < list->first[vertex + 1]; s++) {
    int index = list->arc_indices[s];
    if (fixing->skip_if_infinite && fixing->skip_if_infinite[index] == INFINITY) continue;
    OrientedArc arc = direction_get_arc(fixing->pricer, direction, s);
    fixing->earliest_arrival[index] =
        find_earliest_arrival(fixing, &direction->buckets[vertex], &arc, scratch);
  }
}

/* In a symmetric problem, the backward arrivals along an arc are the forward ones along its
 * reverse. An arc without one is removed with its reverse, so the graph stays symmetric. */
static void mirror_arrivals(const Pricer *pricer, const double *earliest, double *minus_latest) {
  const int *forward = pricer->directions[0].all_arcs.arc_indices;
  const int *backward = pricer->directions[1].all_arcs.arc_indices;
  for (int s = 0; s < arrcount(pricer->arcs); s++)
    minus_latest[backward[s]] = earliest[forward[s]] - pricer->resources->main_max;
}

static bool has_empty_window(const Arc *arc, const void *) {
  return arc->earliest == INFINITY || arc->latest == -INFINITY;
}

void pricer_fix_arcs(Pricer *pricer, Graph *graph) {
  int count = arrcount(pricer->arcs), vertex_count = pricer->vertex_count;
  g_autofree double *earliest = g_new(double, count + 1);
  g_autofree double *minus_latest = g_new(double, count + 1);
  for (int a = 0; a < count; a++) earliest[a] = minus_latest[a] = INFINITY;
  ArcFixing forward = {pricer, &pricer->directions[0], earliest, nullptr};
  ArcFixing backward = {pricer, &pricer->directions[1], minus_latest, earliest};
  bool is_parallel = pricer->directions[0].label_count > 500;
  if (!pricer_for_each(pricer, vertex_count, is_parallel, find_earliest_arrivals, &forward)) return;
  if (pricer->pass.is_mirrored)
    mirror_arrivals(pricer, earliest, minus_latest);
  else if (!pricer_for_each(pricer, vertex_count, is_parallel, find_earliest_arrivals, &backward))
    return;
  for (int a = 0; a < arrcount(graph->arcs); a++)
    graph->arcs[a].earliest = INFINITY, graph->arcs[a].latest = -INFINITY;
  /* An arc's window covers those of its copies in both layers. */
  const int *graph_indices = pricer->layered_graph.graph_indices;
  for (int a = 0; a < count; a++) {
    Arc *arc = &graph->arcs[graph_indices ? graph_indices[a] : a];
    arc->earliest = MIN(arc->earliest, earliest[a] + symmetry_get_centring_offset(pricer, arc->to));
    arc->latest =
        MAX(arc->latest, symmetry_get_centring_offset(pricer, arc->from) - minus_latest[a]);
  }
  graph_remove(graph, has_empty_window, nullptr);
}
