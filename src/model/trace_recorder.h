/* Records what one rank does over time, for --trace. The recorder is Stats.recorder, so that the
 * phase timers feed it. Its memory is bounded, whatever the length of the run. */
#pragma once

#include "model/stats.h"
#include "model/trace.h"

/* Times are recorded relative to `origin`, a value of clock_get_seconds(). The recorder keeps at
 * most `capacity` (4 or more) slices, nodes and messages each. */
TraceRecorder *trace_recorder_new(double origin, int capacity);
/* Frees the recorder, and returns what it recorded. The caller owns that. */
RankTrace trace_recorder_finish(TraceRecorder *recorder);

/* These do nothing if stats->recorder is null, and are for the rank's main thread only. */

/* Nodes do not nest. `state` identifies the node: it equals the `state` that some rank passed to
 * trace_record_child, unless the node is a root or comes from a checkpoint. */
void trace_begin_node(Stats *stats, GBytes *state, int depth);
void trace_end_node(Stats *stats);
/* The current node has produced an open node, at its end or earlier. */
void trace_record_child(Stats *stats, GBytes *state);

/* Work for the current node of `requester_rank`. It may interrupt this rank's own node. */
void trace_begin_task(Stats *stats, const char *name, int requester_rank);
void trace_end_task(Stats *stats);

/* Call it after the message was added to stats->messages and stats->bytes_sent. */
void trace_record_message(Stats *stats, const char *name, int target_rank, size_t size);
