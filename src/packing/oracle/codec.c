/* Serialisation of results, for other ranks and for checkpoints. */
#include "packing/oracle/oracle_private.h"

#include "base/array.h"

static void encode_route(GByteArray *out, RouteView route) {
  codec_put_int(out, route.type);
  codec_put_array(out, route.customers, route.count, sizeof(int));
}

/* The route borrows *customers, a dynamic array. */
static RouteView decode_route(const LoadingOracle *oracle, ByteReader *in, int **customers) {
  const Instance *instance = oracle->instance;
  int type = codec_get_between(in, 0, instance->type_count - 1);
  g_autofree bool *seen = g_new0(bool, instance->stop_count);
  arrclear(*customers);
  for (int k = codec_get_count(in, sizeof(int)); k > 0; k--) {
    int customer = codec_get_between(in, 1, instance->stop_count - 1);
    if (in->failed || seen[customer]) {
      in->failed = true;
      break;
    }
    seen[customer] = true;
    arrput(*customers, customer);
  }
  return (RouteView){type, arrcount(*customers), *customers};
}

static void encode_infeasible_set(const LoadingOracle *oracle, int index, GByteArray *out) {
  RouteKey key = route_key_list_get(&oracle->infeasible_sets.list, index);
  codec_put_int(out, key.is_ordered);
  encode_route(out, key.route);
}

bool oracle_export_updates(LoadingOracle *oracle, GByteArray *out) {
  int count = arrcount(oracle->pending_exports);
  if (count == 0) return false;
  codec_put_int(out, count);
  for (int k = 0; k < count; k++) encode_infeasible_set(oracle, oracle->pending_exports[k], out);
  arrclear(oracle->pending_exports);
  return true;
}

void oracle_export_all(const LoadingOracle *oracle, GByteArray *out) {
  int count = oracle_count_infeasible_sets(oracle);
  codec_put_int(out, count);
  for (int k = 0; k < count; k++) encode_infeasible_set(oracle, k, out);
}

/* Uses none of the oracle's scratch arrays, because the cancellation token may call it during a
 * check. */
void oracle_import_sets(LoadingOracle *oracle, ByteReader *in) {
  int *customers = nullptr;
  for (int k = codec_get_count(in, 4 * sizeof(int)); k > 0 && !in->failed; k--) {
    bool is_ordered = codec_get_between(in, 0, oracle->instance->lifo);
    RouteView route = decode_route(oracle, in, &customers);
    in->failed |= route.count == 0;
    if (!in->failed) infeasible_store_add(&oracle->infeasible_sets, (RouteKey){route, is_ordered});
  }
  arrfree(customers);
}

void oracle_copy_infeasible_sets(LoadingOracle *oracle, const LoadingOracle *source, int first) {
  for (int k = first; k < oracle_count_infeasible_sets(source); k++)
    if (infeasible_store_add(&oracle->infeasible_sets,
                             route_key_list_get(&source->infeasible_sets.list, k)))
      arrput(oracle->pending_exports, oracle_count_infeasible_sets(oracle) - 1);
}

uint64_t oracle_compute_digest(const LoadingOracle *oracle) {
  return oracle->infeasible_sets.digest;
}

void oracle_encode_request(const RouteView *routes, int count, Work budget, GByteArray *request) {
  codec_put_long(request, budget);
  codec_put_int(request, count);
  for (int k = 0; k < count; k++) encode_route(request, routes[k]);
}

static void encode_result(LoadingOracle *oracle, RouteView route, PackingStatus status, Work budget,
                          GByteArray *reply) {
  RouteKey key = oracle_make_key(oracle, route);
  encode_route(reply, route);
  codec_put_int(reply, status);
  if (status == PACKING_UNKNOWN) {
    codec_put_long(reply, poll_cancellation(oracle->cancellation) ? 0 : budget);
  } else if (status == PACKING_INFEASIBLE) {
    int subset_index = infeasible_store_find_subset(
        &oracle->infeasible_sets, key); /* none if the area bound refutes the route */
    codec_put_int(reply, subset_index >= 0);
    if (subset_index >= 0) encode_infeasible_set(oracle, subset_index, reply);
  } else {
    placements_restore(oracle, key);
    for (int k = 0, count = placements_build_load(oracle, key).count; k < count; k++) {
      Position position = oracle->load_positions[k];
      int32_t values[] = {position.x, position.y, position.is_rotated};
      codec_put(reply, values, sizeof values);
    }
  }
}

void oracle_serve_request(LoadingOracle *oracle, ByteReader *request, GByteArray *reply) {
  Work budget = codec_get_long(request);
  int *customers = nullptr, count = codec_get_count(request, 2 * sizeof(int));
  codec_put_int(reply, count);
  for (int k = 0; k < count && !request->failed; k++) {
    RouteView route = decode_route(oracle, request, &customers);
    if (!request->failed)
      encode_result(oracle, route, oracle_check_route(oracle, route, budget), budget, reply);
  }
  arrfree(customers);
}

void oracle_log_expensive_checks(LoadingOracle *oracle, GByteArray *log) {
  oracle->expensive_check_log = log;
}

void oracle_log_check(LoadingOracle *oracle, RouteView route, PackingStatus status, Work budget) {
  g_autoptr(GByteArray) reply =
      g_byte_array_new(); /* the cancellation token may empty the log meanwhile */
  codec_put_int(reply, 1);
  encode_result(oracle, route, status, budget, reply);
  codec_put(oracle->expensive_check_log, reply->data, reply->len);
}

static void decode_positions(LoadingOracle *oracle, RouteKey key, ByteReader *reply) {
  PackingInstance load = placements_build_load(oracle, key);
  for (int k = 0; k < load.count; k++) {
    Position *position = &oracle->load_positions[k];
    position->x = codec_get_between(reply, 0, load.width - 1);
    position->y = codec_get_between(reply, 0, load.length - 1);
    position->is_rotated = codec_get_between(reply, 0, load.items[k].rotate);
  }
  if (reply->failed || load.count == 0) return;
  placements_copy_from_load(oracle, &load);
  oracle_store_feasible(oracle, key);
}

void oracle_accept_reply(LoadingOracle *oracle, ByteReader *reply) {
  int *customers = nullptr;
  for (int k = codec_get_count(reply, 3 * sizeof(int)); k > 0 && !reply->failed; k--) {
    RouteKey key = oracle_make_key(oracle, decode_route(oracle, reply, &customers));
    PackingStatus status = codec_get_between(reply, PACKING_UNKNOWN, PACKING_INFEASIBLE);
    if (status == PACKING_FEASIBLE) {
      decode_positions(oracle, key, reply);
    } else if (status == PACKING_INFEASIBLE) {
      oracle_import_sets(oracle, reply);
    } else {
      Work budget = codec_get_long(reply);
      if (!reply->failed) oracle_store_unknown(oracle, key, budget);
    }
  }
  arrfree(customers);
}
