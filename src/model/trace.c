#include "model/trace.h"

#include "base/array.h"

#include <math.h>

#define PUT_ARRAY(out, array) codec_put_array(out, array, arrcount(array), sizeof *(array))
#define GET_ARRAY(in, array)                                                                       \
  for (int k = codec_get_count(in, sizeof *(array)); k > 0; k--)                                   \
  codec_get(in, arraddnptr(array, 1), sizeof *(array))

void trace_encode_rank(const RankTrace *rank, GByteArray *out) {
  PUT_ARRAY(out, rank->slices);
  PUT_ARRAY(out, rank->nodes);
  PUT_ARRAY(out, rank->children);
  PUT_ARRAY(out, rank->messages);
  codec_put_long(out, rank->message_stride);
  codec_put_long(out, rank->unrecorded_node_count);
}

RankTrace trace_decode_rank(ByteReader *in) {
  RankTrace rank = {};
  GET_ARRAY(in, rank.slices);
  GET_ARRAY(in, rank.nodes);
  GET_ARRAY(in, rank.children);
  GET_ARRAY(in, rank.messages);
  rank.message_stride = codec_get_long(in);
  rank.unrecorded_node_count = codec_get_long(in);
  return rank;
}

void trace_clear_rank(RankTrace *rank) {
  arrfree(rank->slices);
  arrfree(rank->nodes);
  arrfree(rank->children);
  arrfree(rank->messages);
}

Phase trace_get_main_phase(const TraceSlice *slice) {
  Phase main_phase = PHASE_OTHER;
  for (Phase phase = 0; phase < PHASE_COUNT; phase++)
    if (slice->seconds[phase] > slice->seconds[main_phase]) main_phase = phase;
  return main_phase;
}

bool trace_is_same_activity(const TraceActivity *first, const TraceActivity *second) {
  return first->node_index == second->node_index &&
         first->requester_rank == second->requester_rank &&
         !strcmp(first->task_name, second->task_name);
}

/* The index of the first slice that ends after `time`, or the number of slices. */
static int find_slice(const RankTrace *rank, double time) {
  int low = 0, high = arrcount(rank->slices);
  while (low < high) {
    int middle = (low + high) / 2;
    if (rank->slices[middle].end > time)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

void trace_add_phase_seconds(const RankTrace *rank, double begin, double end,
                             double seconds[PHASE_COUNT]) {
  for (int index = find_slice(rank, begin);
       index < arrcount(rank->slices) && rank->slices[index].begin < end; index++) {
    const TraceSlice *slice = &rank->slices[index];
    double overlap = fmin(end, slice->end) - fmax(begin, slice->begin);
    for (int phase = 0; overlap > 0 && phase < PHASE_COUNT; phase++)
      seconds[phase] += slice->seconds[phase] * overlap / (slice->end - slice->begin);
  }
}

void trace_add_critical_seconds(const Trace *trace, double seconds[PHASE_COUNT]) {
  for (int index = 0; index < arrcount(trace->critical_path); index++) {
    const TraceSegment *segment = &trace->critical_path[index];
    trace_add_phase_seconds(&trace->ranks[trace->nodes[segment->node_index].rank], segment->begin,
                            segment->end, seconds);
  }
}

static int compare_node_begins(const void *first, const void *second) {
  double difference = ((const TraceNode *)first)->begin - ((const TraceNode *)second)->begin;
  return (difference > 0) - (difference < 0);
}

static void collect_nodes(Trace *trace) {
  for (int rank = 0; rank < arrcount(trace->ranks); rank++) {
    RankTrace *source = &trace->ranks[rank];
    for (int index = 0; index < arrcount(source->nodes); index++) {
      source->nodes[index].rank = rank;
      arrput(trace->nodes, source->nodes[index]);
    }
    arrfree(source->nodes);
    trace->unrecorded_node_count += source->unrecorded_node_count;
  }
  arrsort(trace->nodes, compare_node_begins);
}

/* The last node of `indices` that began by `time`, which a reply may outlast. */
static int find_requesting_node(const Trace *trace, const RankTrace *requester, const int *indices,
                                double time) {
  int low = 0, high = arrcount(indices);
  while (low < high) {
    int middle = (low + high) / 2;
    if (trace->nodes[indices[middle]].begin > time)
      high = middle;
    else
      low = middle + 1;
  }
  if (low == 0) return TRACE_NO_NODE;
  bool is_past_records = requester->unrecorded_node_count > 0 && low == arrcount(indices) &&
                         time > trace->nodes[indices[low - 1]].end;
  return is_past_records ? TRACE_UNRECORDED_NODE : indices[low - 1];
}

/* Makes each slice's node_index refer to trace->nodes. */
static void resolve_activities(Trace *trace) {
  int rank_count = arrcount(trace->ranks);
  g_autofree int **node_indices = g_new0(int *, rank_count); /* dynamic arrays, by rank */
  for (int index = 0; index < arrcount(trace->nodes); index++)
    arrput(node_indices[trace->nodes[index].rank], index);
  for (int rank = 0; rank < rank_count; rank++)
    for (int index = 0; index < arrcount(trace->ranks[rank].slices); index++) {
      TraceSlice *slice = &trace->ranks[rank].slices[index];
      TraceActivity *activity = &slice->activity;
      int requester = activity->requester_rank;
      if (requester >= 0)
        activity->node_index =
            find_requesting_node(trace, &trace->ranks[requester], node_indices[requester],
                                 (slice->begin + slice->end) / 2);
      else if (activity->node_index >= 0 && node_indices[rank])
        activity->node_index = node_indices[rank][activity->node_index];
    }
  for (int rank = 0; rank < rank_count; rank++) arrfree(node_indices[rank]);
}

/* A node that returns unfinished may produce its own state again, so the latest producer counts. */
static void link_nodes(Trace *trace) {
  /* From a child's key, which is the first member of its TraceChild, to its parent. */
  g_autoptr(GHashTable) parents = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (int index = 0; index < arrcount(trace->nodes); index++) {
    TraceNode *node = &trace->nodes[index];
    node->parent_index = TRACE_NO_NODE;
    node->created = node->begin;
    node->path_seconds = 0;
    void *child, *value;
    if (g_hash_table_lookup_extended(parents, &node->key, &child, &value)) {
      const TraceNode *parent = value;
      node->parent_index = (int)(parent - trace->nodes);
      node->created = fmin(((const TraceChild *)child)->time, node->begin);
      node->path_seconds = parent->path_seconds + node->created - parent->begin;
    }
    for (int k = 0; k < node->child_count; k++)
      g_hash_table_replace(parents, &trace->ranks[node->rank].children[node->first_child + k],
                           node);
  }
}

static void find_critical_path(Trace *trace) {
  int index = TRACE_NO_NODE;
  double end = 0;
  for (int candidate = 0; candidate < arrcount(trace->nodes); candidate++) {
    const TraceNode *node = &trace->nodes[candidate];
    double seconds = node->path_seconds + node->end - node->begin;
    if (seconds <= trace->critical_seconds) continue;
    trace->critical_seconds = seconds;
    index = candidate;
    end = node->end;
  }
  for (; index != TRACE_NO_NODE; index = trace->nodes[index].parent_index) {
    arrins(trace->critical_path, 0, ((TraceSegment){index, trace->nodes[index].begin, end}));
    end = trace->nodes[index].created;
  }
}

static void compute_shares(Trace *trace) {
  double total_seconds = 0, idle_seconds = 0, heuristic_seconds = 0;
  for (int rank = 0; rank < arrcount(trace->ranks); rank++)
    for (int index = 0; index < arrcount(trace->ranks[rank].slices); index++) {
      const TraceSlice *slice = &trace->ranks[rank].slices[index];
      trace->seconds = fmax(trace->seconds, slice->end);
      total_seconds += slice->end - slice->begin;
      idle_seconds += slice->seconds[PHASE_WAITING];
      if (slice->activity.node_index == TRACE_NO_NODE && slice->activity.requester_rank < 0)
        heuristic_seconds += slice->seconds[PHASE_HEURISTIC];
    }
  if (!(total_seconds > 0)) return;
  trace->idle_share = idle_seconds / total_seconds;
  trace->background_heuristic_share = heuristic_seconds / total_seconds;
}

Trace *trace_new(RankTrace *ranks) {
  Trace *trace = g_atomic_rc_box_new0(Trace);
  trace->ranks = ranks;
  collect_nodes(trace);
  resolve_activities(trace);
  link_nodes(trace);
  find_critical_path(trace);
  compute_shares(trace);
  return trace;
}

static void clear_trace(void *data) {
  Trace *trace = data;
  for (int rank = 0; rank < arrcount(trace->ranks); rank++) trace_clear_rank(&trace->ranks[rank]);
  arrfree(trace->ranks);
  arrfree(trace->nodes);
  arrfree(trace->critical_path);
}

Trace *trace_ref(Trace *trace) { return trace ? g_atomic_rc_box_acquire(trace) : nullptr; }

void trace_unref(Trace *trace) {
  if (trace) g_atomic_rc_box_release_full(trace, clear_trace);
}
