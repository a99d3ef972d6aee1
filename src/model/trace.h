/* What all ranks did over time, and the critical path through their nodes. Times are seconds since
 * the run began. */
#pragma once

#include "base/byte_codec.h"
#include "model/stats.h"

enum { TRACE_NAME_SIZE = 24 };
/* In place of a node's index. */
enum { TRACE_NO_NODE = -1, TRACE_UNRECORDED_NODE = -2 };

typedef struct {
  int node_index;     /* the node that the rank works on or for */
  int requester_rank; /* of a remote task; otherwise -1 */
  char task_name[TRACE_NAME_SIZE];
} TraceActivity;

/* An interval in one phase, or several that were merged to bound their number. */
typedef struct {
  double begin, end;
  double seconds[PHASE_COUNT]; /* their sum is end - begin */
  TraceActivity activity;      /* of the longer part of each merge */
} TraceSlice;

typedef struct {
  uint64_t key; /* the hash of its state */
  double time;  /* when its parent produced it */
} TraceChild;

typedef struct {
  uint64_t key;
  double begin, end;
  int depth;
  int first_child, child_count; /* in RankTrace.children */

  /* Set by trace_new. */
  int rank;
  int parent_index;    /* or TRACE_NO_NODE */
  double created;      /* by its parent; without one, `begin` */
  double path_seconds; /* of work on its ancestors, up to `created` */
} TraceNode;

typedef struct {
  double time;
  int64_t size;
  int64_t total_count, total_bytes; /* sent by the rank so far, sampled or not */
  int target_rank;
  char name[TRACE_NAME_SIZE];
} TraceMessage;

/* Owns its dynamic arrays, which are in the order of time. */
typedef struct {
  TraceSlice *slices;
  TraceNode *nodes; /* a slice's node_index refers to these until trace_new takes them */
  TraceChild *children;
  TraceMessage *messages;
  int64_t message_stride; /* one message in this many is kept */
  int64_t unrecorded_node_count;
} RankTrace;

/* The part of a node that its successor on the critical path had to wait for. */
typedef struct {
  int node_index;
  double begin, end;
} TraceSegment;

/* Reference-counted and immutable. Its pointers are dynamic arrays. */
typedef struct Trace {
  RankTrace *ranks;
  TraceNode *nodes; /* of all ranks, by `begin` */
  int64_t unrecorded_node_count;
  double seconds; /* the end of the last slice */
  /* Of the time of all ranks: in PHASE_WAITING, and in PHASE_HEURISTIC without a node or a task. */
  double idle_share, background_heuristic_share;
  /* The chain of recorded nodes, each produced by the one before, that took longest. More ranks
   * shorten it only by working inside its nodes. */
  TraceSegment *critical_path;
  double critical_seconds;
} Trace;

void trace_encode_rank(const RankTrace *rank, GByteArray *out);
RankTrace trace_decode_rank(ByteReader *in);
void trace_clear_rank(RankTrace *rank);

/* Takes ownership of the dynamic array, which has an element for each rank. */
Trace *trace_new(RankTrace *ranks);
/* Both accept null. */
Trace *trace_ref(Trace *trace);
void trace_unref(Trace *trace);

/* The phase that took most of the slice. */
Phase trace_get_main_phase(const TraceSlice *slice);
bool trace_is_same_activity(const TraceActivity *first, const TraceActivity *second);
/* Adds the rank's time in each phase between `begin` and `end` to `seconds`. A slice that overlaps
 * the interval in part contributes in proportion. */
void trace_add_phase_seconds(const RankTrace *rank, double begin, double end,
                             double seconds[PHASE_COUNT]);
/* Adds the time in each phase along the critical path to `seconds`. */
void trace_add_critical_seconds(const Trace *trace, double seconds[PHASE_COUNT]);
