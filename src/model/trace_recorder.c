#include "model/trace_recorder.h"

#include "base/array.h"

#include <math.h>
#include <xxhash.h>

/* Shorter intervals, such as those between two waits, are always merged. */
constexpr double MIN_RESOLUTION_SECONDS = 2e-5;
/* A slice that spends this fraction in one phase counts as that phase alone. */
constexpr double PURE_PHASE_FRACTION = 0.95;
/* Of the capacity: a node seldom has more children, on average. */
enum { CHILDREN_PER_NODE = 4 };

struct TraceRecorder {
  RankTrace trace;
  double origin;
  int capacity;
  double resolution;      /* every slice but the last is at least this long */
  int node_index;         /* of the rank's own node */
  TraceActivity activity; /* the same, or a task */
  int64_t message_count;
};

static TraceActivity get_node_activity(int node_index) {
  return (TraceActivity){.node_index = node_index, .requester_rank = -1};
}

TraceRecorder *trace_recorder_new(double origin, int capacity) {
  TraceRecorder *recorder = g_new(TraceRecorder, 1);
  *recorder = (TraceRecorder){.trace.message_stride = 1,
                              .origin = origin,
                              .capacity = capacity,
                              .resolution = MIN_RESOLUTION_SECONDS,
                              .node_index = TRACE_NO_NODE,
                              .activity = get_node_activity(TRACE_NO_NODE)};
  return recorder;
}

RankTrace trace_recorder_finish(TraceRecorder *recorder) {
  RankTrace trace = recorder->trace;
  g_free(recorder);
  return trace;
}

static double get_duration(const TraceSlice *slice) { return slice->end - slice->begin; }

static bool is_pure(const TraceSlice *slice, Phase phase) {
  return slice->seconds[phase] >= PURE_PHASE_FRACTION * get_duration(slice);
}

/* Extends `slice` by its successor if it is too short, or if the two are alike. */
static bool try_merge(TraceSlice *slice, const TraceSlice *next, double resolution) {
  Phase main_phase = trace_get_main_phase(next);
  if (get_duration(slice) >= resolution &&
      !(is_pure(slice, main_phase) && is_pure(next, main_phase) &&
        trace_is_same_activity(&slice->activity, &next->activity)))
    return false;
  if (get_duration(next) > get_duration(slice)) slice->activity = next->activity;
  slice->end = next->end;
  for (int phase = 0; phase < PHASE_COUNT; phase++) slice->seconds[phase] += next->seconds[phase];
  return true;
}

static void merge_slices(TraceRecorder *recorder) {
  TraceSlice *slices = recorder->trace.slices;
  int last_index = 0;
  for (int index = 1; index < arrcount(slices); index++)
    if (!try_merge(&slices[last_index], &slices[index], recorder->resolution))
      slices[++last_index] = slices[index];
  arrtrim(slices, last_index + 1);
}

void trace_record_phase(TraceRecorder *recorder, Phase phase, double begin, double end) {
  RankTrace *trace = &recorder->trace;
  TraceSlice slice = {begin - recorder->origin, end - recorder->origin,
                      .activity = recorder->activity};
  slice.seconds[phase] = get_duration(&slice);
  if (trace->slices && try_merge(&arrlast(trace->slices), &slice, recorder->resolution)) {
    int count = arrcount(trace->slices);
    /* A resolution of 0 leaves only the test for alike slices. */
    if (count > 1 && try_merge(&trace->slices[count - 2], &trace->slices[count - 1], 0))
      arrtrim(trace->slices, count - 1);
    return;
  }
  if (arrcount(trace->slices) == recorder->capacity)
    while (arrcount(trace->slices) > recorder->capacity * 3 / 4) {
      recorder->resolution *= 2;
      merge_slices(recorder);
    }
  arrput(trace->slices, slice);
}

/* Charges the time so far to the current activity, and returns the time. */
static double close_interval(Stats *stats) {
  stats_switch(stats, stats->phase);
  return stats->phase_began - stats->recorder->origin;
}

static uint64_t hash_state(GBytes *state) {
  size_t size;
  const void *data = g_bytes_get_data(state, &size);
  return XXH3_64bits(data, size);
}

void trace_begin_node(Stats *stats, GBytes *state, int depth) {
  TraceRecorder *recorder = stats->recorder;
  if (!recorder) return;
  RankTrace *trace = &recorder->trace;
  double now = close_interval(stats);
  if (arrcount(trace->nodes) < recorder->capacity &&
      arrcount(trace->children) < CHILDREN_PER_NODE * recorder->capacity) {
    recorder->node_index = arrcount(trace->nodes);
    arrput(trace->nodes, ((TraceNode){hash_state(state), now, now, depth,
                                      .first_child = arrcount(trace->children)}));
  } else {
    recorder->node_index = TRACE_UNRECORDED_NODE;
    trace->unrecorded_node_count++;
  }
  recorder->activity = get_node_activity(recorder->node_index);
}

void trace_end_node(Stats *stats) {
  TraceRecorder *recorder = stats->recorder;
  if (!recorder) return;
  double now = close_interval(stats);
  if (recorder->node_index >= 0) recorder->trace.nodes[recorder->node_index].end = now;
  recorder->node_index = TRACE_NO_NODE;
  recorder->activity = get_node_activity(TRACE_NO_NODE);
}

void trace_record_child(Stats *stats, GBytes *state) {
  TraceRecorder *recorder = stats->recorder;
  if (!recorder || recorder->node_index < 0) return;
  recorder->trace.nodes[recorder->node_index].child_count++;
  arrput(recorder->trace.children,
         ((TraceChild){hash_state(state), clock_get_seconds() - recorder->origin}));
}

void trace_begin_task(Stats *stats, const char *name, int requester_rank) {
  TraceRecorder *recorder = stats->recorder;
  if (!recorder) return;
  close_interval(stats);
  recorder->activity = (TraceActivity){TRACE_NO_NODE, .requester_rank = requester_rank};
  g_strlcpy(recorder->activity.task_name, name, TRACE_NAME_SIZE);
}

void trace_end_task(Stats *stats) {
  TraceRecorder *recorder = stats->recorder;
  if (!recorder) return;
  close_interval(stats);
  recorder->activity = get_node_activity(recorder->node_index);
}

void trace_record_message(Stats *stats, const char *name, int target_rank, size_t size) {
  TraceRecorder *recorder = stats->recorder;
  if (!recorder) return;
  RankTrace *trace = &recorder->trace;
  if (arrcount(trace->messages) == recorder->capacity) {
    int kept_count = (recorder->capacity + 1) / 2;
    for (size_t index = 0; index < (size_t)kept_count; index++)
      trace->messages[index] = trace->messages[2 * index];
    arrtrim(trace->messages, kept_count);
    trace->message_stride *= 2;
  }
  if (recorder->message_count++ % trace->message_stride != 0) return;
  TraceMessage message = {clock_get_seconds() - recorder->origin, (int64_t)size, stats->messages,
                          stats->bytes_sent, .target_rank = target_rank};
  g_strlcpy(message.name, name, TRACE_NAME_SIZE);
  arrput(trace->messages, message);
}
