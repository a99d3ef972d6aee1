#include "worker/tree/node.h"

#include "base/array.h"

#include <math.h>

Node node_new_root() { return (Node){.bound = -INFINITY, .state = g_bytes_new(nullptr, 0)}; }

Node node_ref(const Node *node) {
  g_bytes_ref(node->state);
  if (node->pool) g_bytes_ref(node->pool);
  return *node;
}

void node_clear(Node *node) {
  g_clear_pointer(&node->state, g_bytes_unref);
  g_clear_pointer(&node->pool, g_bytes_unref);
}

void node_encode(const Node *node, GByteArray *out) {
  codec_put_double(out, node->bound);
  codec_put_int(out, node->depth);
  codec_put_long(out, (int64_t)node->pool_id);
  codec_put_bytes(node->state, out);
}

Node node_decode(ByteReader *in) {
  Node node = {.bound = codec_get_double(in)};
  node.depth = codec_get_between(in, 0, INT32_MAX);
  node.pool_id = (uint64_t)codec_get_long(in);
  node.state = codec_get_bytes(in);
  return node;
}

void node_encode_for_task(const Node *node, GByteArray *out) {
  node_encode(node, out);
  codec_put_int(out, node->pool != nullptr);
}

Node node_decode_from_task(ByteReader *in, GBytes *shared_input) {
  Node node = node_decode(in);
  if (codec_get_int(in)) node.pool = g_bytes_ref(shared_input);
  return node;
}

void nodes_free(Node *nodes) {
  for (int k = 0; k < arrcount(nodes); k++) node_clear(&nodes[k]);
  arrfree(nodes);
}
