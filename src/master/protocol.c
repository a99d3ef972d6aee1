#include "master/protocol.h"

#include "base/array.h"
#include "model/trace_recorder.h"

const char *protocol_get_task_name(TaskKind kind) {
#define X(constant, name) name,
  static const char *const names[] = {TASK_KINDS(X)};
#undef X
  return names[kind];
}

static const char *get_tag_name(Tag tag) {
  static const char *const names[TAG_TASK_REQUEST] = {[TAG_SOLUTION] = "solution",
                                                      [TAG_SNAPSHOT] = "snapshot",
                                                      [TAG_PROGRESS] = "progress",
                                                      [TAG_CHILD_POOL] = "child pool",
                                                      [TAG_OUTCOME] = "outcome",
                                                      [TAG_RETURN_HELPERS] = "return helpers",
                                                      [TAG_HEURISTIC_DONE] = "heuristic done",
                                                      [TAG_REQUEST_TERMINATION] =
                                                          "request termination",
                                                      [TAG_INCUMBENT] = "incumbent",
                                                      [TAG_NODE_POOL] = "node pool",
                                                      [TAG_NODE] = "node",
                                                      [TAG_ASSIGN_HELPERS] = "assign helpers",
                                                      [TAG_RECLAIM_HELPERS] = "reclaim helpers",
                                                      [TAG_TERMINATE] = "terminate",
                                                      [TAG_ORACLE_UPDATES] = "oracle updates",
                                                      [TAG_SHARED_INPUT] = "shared input",
                                                      [TAG_CANCEL_TASK] = "cancel task"};
  if (tag >= TAG_TASK_REQUEST) return tag < TAG_TASK_REPLY ? "task request" : "task reply";
  return names[tag];
}

static void encode_node(const Node *node, GByteArray *out) {
  node_encode(node, out);
  codec_put_int(out, node->is_deferred);
}

static Node decode_node(ByteReader *in) {
  Node node = node_decode(in);
  node.is_deferred = codec_get_int(in);
  return node;
}

void endpoint_send_bytes(const Endpoint *endpoint, int rank, Tag tag, GBytes *body) {
  if (rank != comm_get_rank(endpoint->comm)) {
    endpoint->stats->messages++;
    endpoint->stats->bytes_sent += (int64_t)g_bytes_get_size(body);
    trace_record_message(endpoint->stats, get_tag_name(tag), rank, g_bytes_get_size(body));
  }
  comm_send(endpoint->comm, rank, (int)tag, body);
}

void endpoint_send_message(const Endpoint *endpoint, int rank, Tag tag, GByteArray *body) {
  g_autoptr(GBytes) bytes = body ? g_byte_array_free_to_bytes(body) : g_bytes_new(nullptr, 0);
  endpoint_send_bytes(endpoint, rank, tag, bytes);
}

void protocol_encode_progress(WorkerProgress progress, GByteArray *out) {
  codec_put_long(out, progress.node_count);
  codec_put_double(out, progress.node_bound);
}

WorkerProgress protocol_decode_progress(ByteReader *in) {
  WorkerProgress progress;
  progress.node_count = codec_get_long(in);
  progress.node_bound = codec_get_double(in);
  return progress;
}

void protocol_encode_ranks(const int *ranks, int rank_count, GByteArray *out) {
  codec_put_array(out, ranks, rank_count, sizeof *ranks);
}

int *protocol_decode_ranks(ByteReader *in) {
  int *ranks = nullptr;
  for (int k = codec_get_count(in, sizeof *ranks); k > 0; k--) arrput(ranks, codec_get_int(in));
  return ranks;
}

void protocol_encode_assignment(const NodeAssignment *assignment, GByteArray *out) {
  codec_put_double(out, assignment->cutoff);
  codec_put_long(out, assignment->remote_work);
  encode_node(&assignment->node, out);
}

NodeAssignment protocol_decode_assignment(ByteReader *in) {
  NodeAssignment assignment;
  assignment.cutoff = codec_get_double(in);
  assignment.remote_work = codec_get_long(in);
  assignment.node = decode_node(in);
  return assignment;
}

void protocol_encode_outcome(const OutcomeReport *report, GByteArray *out) {
  const NodeOutcome *outcome = &report->outcome;
  protocol_encode_ranks(report->returned_helpers, arrcount(report->returned_helpers), out);
  protocol_encode_progress(report->progress, out);
  codec_put_long(out, report->work);
  codec_put_double(out, outcome->abandoned_bound);
  codec_put_int(out, outcome->exceeds_memory_limit);
  codec_put_double(out, outcome->root_bound);
  codec_put_int(out, arrcount(outcome->open));
  for (int k = 0; k < arrcount(outcome->open); k++) encode_node(&outcome->open[k], out);
}

OutcomeReport protocol_decode_outcome(ByteReader *in) {
  OutcomeReport report = {};
  NodeOutcome *outcome = &report.outcome;
  report.returned_helpers = protocol_decode_ranks(in);
  report.progress = protocol_decode_progress(in);
  report.work = codec_get_long(in);
  outcome->abandoned_bound = codec_get_double(in);
  outcome->exceeds_memory_limit = codec_get_int(in);
  outcome->root_bound = codec_get_double(in);
  for (int k = codec_get_int(in); k > 0; k--) arrput(outcome->open, decode_node(in));
  return report;
}

void protocol_encode_termination(Termination termination, GByteArray *out) {
  codec_put_int(out, (int)termination);
}

Termination protocol_decode_termination(ByteReader *in) { return (Termination)codec_get_int(in); }
