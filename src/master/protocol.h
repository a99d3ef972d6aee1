/* The messages between ranks. Rank 0 hosts the coordinator, and sends to itself like any other
 * rank. Each body has one encode and decode pair, named beside its tag; the others are empty. */
#pragma once

#include "comm/comm.h"
#include "model/result.h"
#include "worker/worker.h"

typedef enum {
  /* To the coordinator. */
  TAG_SOLUTION,            /* a verified plan: plan_encode */
  TAG_PROGRESS,            /* protocol_encode_progress */
  TAG_SNAPSHOT,            /* the present state of the node in progress: node_encode */
  TAG_CHILD_POOL,          /* a route pool of the next TAG_OUTCOME, as the worker serialised it */
  TAG_OUTCOME,             /* protocol_encode_outcome */
  TAG_RETURN_HELPERS,      /* protocol_encode_ranks */
  TAG_HEURISTIC_DONE,      /* under --heuristic: the sender runs no further rounds */
  TAG_REQUEST_TERMINATION, /* protocol_encode_termination */

  /* From the coordinator. */
  TAG_INCUMBENT,       /* forwarded down the tree of ranks: plan_encode */
  TAG_NODE_POOL,       /* the route pool of the next TAG_NODE */
  TAG_NODE,            /* protocol_encode_assignment */
  TAG_ASSIGN_HELPERS,  /* protocol_encode_ranks */
  TAG_RECLAIM_HELPERS, /* always answered by TAG_RETURN_HELPERS */
  TAG_TERMINATE,

  /* Between any two ranks. */
  TAG_ORACLE_UPDATES, /* encoded and decoded in tree_broadcast.c */
  TAG_SHARED_INPUT,   /* to a helper: Task.shared_input of the tasks that follow */
  TAG_CANCEL_TASK,    /* to a helper: ends the sender's task early, which still gets its reply */
  /* Each of these two is the first of a range of tags, one for each TaskKind. The bodies are those
   * of worker_serve_task. */
  TAG_TASK_REQUEST,
  TAG_TASK_REPLY = TAG_TASK_REQUEST + TASK_KIND_COUNT,
} Tag;

/* For --trace. */
const char *protocol_get_task_name(TaskKind kind);

/* Ranks first_worker .. first_packer - 1 solve nodes. The ranks after them only check loads. */
typedef struct {
  int first_worker; /* 1 if rank 0 is a dedicated coordinator, otherwise 0 */
  int first_packer;
} RankRoles;

/* A rank's communicator, with the counters of its traffic. */
typedef struct {
  Comm *comm;
  Stats *stats;
  RankRoles roles;
} Endpoint;

void endpoint_send_bytes(const Endpoint *endpoint, int rank, Tag tag, GBytes *body);
/* Frees `body`, which may be null for an empty message. */
void endpoint_send_message(const Endpoint *endpoint, int rank, Tag tag, GByteArray *body);

typedef struct {
  int64_t node_count; /* solved by the sender so far */
  double node_bound;  /* proved for its current node */
} WorkerProgress;

typedef struct {
  double cutoff;
  int64_t remote_work; /* the sum over the other ranks */
  Node node;
} NodeAssignment;

typedef struct {
  int *returned_helpers; /* dynamic array of ranks */
  WorkerProgress progress;
  int64_t work;
  NodeOutcome outcome;
} OutcomeReport;

/* Encoders borrow their argument. The caller owns what a decoder returns. Nodes are encoded without
 * their route pools: see node_channel.h. */
void protocol_encode_progress(WorkerProgress progress, GByteArray *out);
WorkerProgress protocol_decode_progress(ByteReader *in);

void protocol_encode_ranks(const int *ranks, int rank_count, GByteArray *out);
int *protocol_decode_ranks(ByteReader *in); /* dynamic array */

void protocol_encode_assignment(const NodeAssignment *assignment, GByteArray *out);
NodeAssignment protocol_decode_assignment(ByteReader *in);

void protocol_encode_outcome(const OutcomeReport *report, GByteArray *out);
OutcomeReport protocol_decode_outcome(ByteReader *in);

void protocol_encode_termination(Termination termination, GByteArray *out);
Termination protocol_decode_termination(ByteReader *in);
