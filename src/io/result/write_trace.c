/* The events are printed one by one, since a tree of them would take hundreds of megabytes. Their
 * names are the program's own, and their numbers are integers, so nothing needs escaping or depends
 * on the locale. */
#include "io/result/write_trace.h"

#include "base/array.h"
#include "io/text/json.h"

/* The threads of a rank's process. */
typedef enum { TRACK_PHASES, TRACK_NODES, TRACK_CRITICAL_PATH, TRACK_MESSAGES } Track;
static const char *const TRACK_NAMES[] = {"phases", "nodes and tasks", "critical path", "messages"};

/* The counter of messages has at most about this many points for each rank. */
enum { COUNTER_POINT_COUNT = 128 };

static long to_microseconds(double seconds) { return lrint(fmax(seconds, 0) * 1e6); }

/* The caller appends the members of "args", and "}}". */
static void open_event(GString *text, const char *name, const char *category, char type, int rank,
                       Track track, double begin, double end) {
  g_string_append_printf(text,
                         "%s\n{\"name\":\"%s\",\"cat\":\"%s\",\"ph\":\"%c\",\"pid\":%d,"
                         "\"tid\":%d,\"ts\":%ld,",
                         text->str[text->len - 1] == '[' ? "" : ",", name, category, type, rank,
                         (int)track, to_microseconds(begin));
  if (type == 'X')
    g_string_append_printf(text, "\"dur\":%ld,", to_microseconds(end) - to_microseconds(begin));
  g_string_append(text, "\"args\":{");
}

static void append_argument(GString *text, const char *key, long value) {
  g_string_append_printf(text, "%s\"%s\":%ld", text->str[text->len - 1] == '{' ? "" : ",", key,
                         value);
}

static void close_event(GString *text) { g_string_append(text, "}}"); }

/* Nodes are numbered from 1. */
static void append_node_argument(GString *text, const char *key, int node_index) {
  if (node_index >= 0) append_argument(text, key, node_index + 1);
}

static void append_names(GString *text, int rank) {
  open_event(text, "process_name", "__metadata", 'M', rank, TRACK_PHASES, 0, 0);
  g_string_append_printf(text, "\"name\":\"rank %d\"}}", rank);
  for (Track track = 0; track < G_N_ELEMENTS(TRACK_NAMES); track++) {
    open_event(text, "thread_name", "__metadata", 'M', rank, track, 0, 0);
    g_string_append_printf(text, "\"name\":\"%s\"}}", TRACK_NAMES[track]);
  }
}

static void append_phases(GString *text, const TraceSlice *slices, int rank) {
  for (const TraceSlice *slice = slices; slice && slice < slices + arrlen(slices); slice++) {
    Phase main_phase = trace_get_main_phase(slice);
    open_event(text, stats_get_phase_name(main_phase), "phase", 'X', rank, TRACK_PHASES,
               slice->begin, slice->end);
    append_node_argument(text, "node", slice->activity.node_index);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
      long microseconds = to_microseconds(slice->seconds[phase]);
      if (phase != main_phase && microseconds > 0)
        append_argument(text, stats_get_phase_name(phase), microseconds);
    }
    close_event(text);
  }
}

static void append_activity(GString *text, const Trace *trace, const TraceActivity *activity,
                            int rank, double begin, double end) {
  int node_index = activity->node_index;
  if (activity->requester_rank >= 0) {
    open_event(text, activity->task_name, "task", 'X', rank, TRACK_NODES, begin, end);
    append_argument(text, "requester", activity->requester_rank);
    append_node_argument(text, "node", node_index);
  } else if (node_index >= 0) {
    g_autofree char *name = g_strdup_printf("node %d", node_index + 1);
    open_event(text, name, "node", 'X', rank, TRACK_NODES, begin, end);
    append_node_argument(text, "node", node_index);
    append_node_argument(text, "parent", trace->nodes[node_index].parent_index);
    append_argument(text, "depth", trace->nodes[node_index].depth);
  } else if (node_index == TRACE_UNRECORDED_NODE) {
    open_event(text, "nodes", "node", 'X', rank, TRACK_NODES, begin, end);
  } else {
    return;
  }
  close_event(text);
}

static void append_activities(GString *text, const Trace *trace, int rank) {
  const TraceSlice *slices = trace->ranks[rank].slices;
  for (int first = 0, last = 0; last < arrcount(slices); last++) {
    if (last + 1 < arrcount(slices) &&
        trace_is_same_activity(&slices[first].activity, &slices[last + 1].activity))
      continue;
    append_activity(text, trace, &slices[first].activity, rank, slices[first].begin,
                    slices[last].end);
    first = last + 1;
  }
}

static void append_messages(GString *text, const TraceMessage *messages, int rank) {
  int count = arrcount(messages), counter_stride = count / COUNTER_POINT_COUNT + 1;
  for (int index = 0; index < count; index++) {
    const TraceMessage *message = &messages[index];
    open_event(text, message->name, "message", 'i', rank, TRACK_MESSAGES, message->time, 0);
    append_argument(text, "to", message->target_rank);
    append_argument(text, "bytes", message->size);
    close_event(text);
    if (index % counter_stride != 0 && index + 1 < count) continue;
    open_event(text, "sent", "message", 'C', rank, TRACK_MESSAGES, message->time, 0);
    append_argument(text, "messages", message->total_count);
    append_argument(text, "bytes", message->total_bytes);
    close_event(text);
  }
}

static void append_critical_path(GString *text, const Trace *trace) {
  for (int index = 0; index < arrcount(trace->critical_path); index++) {
    const TraceSegment *segment = &trace->critical_path[index];
    const TraceNode *node = &trace->nodes[segment->node_index];
    open_event(text, "critical path", "critical_path", 'X', node->rank, TRACK_CRITICAL_PATH,
               segment->begin, segment->end);
    append_node_argument(text, "node", segment->node_index);
    append_argument(text, "depth", node->depth);
    append_argument(text, "queued", to_microseconds(node->begin - node->created));
    close_event(text);
  }
}

static char *format_summary(const Trace *trace) {
  double seconds[PHASE_COUNT] = {};
  trace_add_critical_seconds(trace, seconds);
  json_t *phases = json_object(), *strides = json_array();
  for (Phase phase = 0; phase < PHASE_COUNT; phase++)
    json_object_set_new(phases, stats_get_phase_name(phase), json_from_rounded(seconds[phase]));
  for (int rank = 0; rank < arrcount(trace->ranks); rank++)
    json_array_append_new(strides, json_integer(trace->ranks[rank].message_stride));
  return json_format_document(json_pack(
      "{si so so so si sI s{si so so} so}", "ranks", arrcount(trace->ranks), "seconds",
      json_from_rounded(trace->seconds), "idle_share", json_from_rounded(trace->idle_share),
      "background_heuristic_share", json_from_rounded(trace->background_heuristic_share), "nodes",
      arrcount(trace->nodes), "unrecorded_nodes", (json_int_t)trace->unrecorded_node_count,
      "critical_path", "nodes", arrcount(trace->critical_path), "seconds",
      json_from_rounded(trace->critical_seconds), "phases", phases, "message_strides", strides));
}

char *trace_format_json(const Trace *trace) {
  g_autofree char *summary = g_strchomp(format_summary(trace));
  GString *text = g_string_new(nullptr);
  g_string_append_printf(text, "{\"displayTimeUnit\":\"ms\",\"otherData\":%s,\n\"traceEvents\":[",
                         summary);
  for (int rank = 0; rank < arrcount(trace->ranks); rank++) {
    append_names(text, rank);
    append_phases(text, trace->ranks[rank].slices, rank);
    append_activities(text, trace, rank);
    append_messages(text, trace->ranks[rank].messages, rank);
  }
  append_critical_path(text, trace);
  g_string_append(text, "\n]}\n");
  return g_string_free(text, false);
}
