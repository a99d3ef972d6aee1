/* A node of the search tree, as ranks and checkpoints pass it on. */
#pragma once

#include "base/byte_codec.h"

/* A subproblem. It owns a reference to each GBytes, whose layout is private to tree/node_codec.c.
 */
typedef struct {
  double bound;     /* no plan in it that beats the cutoff costs less; -INFINITY at first */
  int depth;        /* 0 for the root, also when it was returned unfinished */
  GBytes *state;    /* decisions, cuts and a warm start; empty for a new root */
  GBytes *pool;     /* the enumerated routes that many nodes share, or null */
  uint64_t pool_id; /* equal ids mean equal pools; 0 without one */
  /* It waits for a hard load check, so other nodes go first for a while. Only a hint: node_encode
   * omits it. */
  bool is_deferred;
} Node;

Node node_new_root();
Node node_ref(const Node *node);
void node_clear(Node *node);

/* Everything but the pool itself. */
void node_encode(const Node *node, GByteArray *out);
Node node_decode(ByteReader *in);

/* For a node in a task, whose shared input is the node's pool. */
void node_encode_for_task(const Node *node, GByteArray *out);
Node node_decode_from_task(ByteReader *in, GBytes *shared_input);

/* Clears each node of a dynamic array, and frees it. */
void nodes_free(Node *nodes);
