#include "worker/tree/node_codec.h"

#include "base/bits.h"
#include "worker/rmp/load_checks.h"

#include <xxhash.h>

enum { CACHED_POOL_COUNT = 6 };
/* The first field of a node. */
enum { FLAG_ELEMENTARY = 1, FLAG_CENTRE = 2 };
/* A pool of at least this size is replaced once all but 1 / POOL_SHRINK_FACTOR of it is fixed. */
enum { MIN_REPLACED_POOL_SIZE = 50000, POOL_SHRINK_FACTOR = 16 };

/* Decoded pools, replaced in rotation. */
struct PoolCache {
  uint64_t ids[CACHED_POOL_COUNT];
  RouteList routes[CACHED_POOL_COUNT];
  int next_index;
};

void pool_cache_free(PoolCache *cache) {
  for (int k = 0; cache && k < CACHED_POOL_COUNT; k++) route_list_clear(&cache->routes[k]);
  g_free(cache);
}

Node node_new_child(const Node *parent, Decision decision) {
  size_t size;
  const void *state = g_bytes_get_data(parent->state, &size);
  GByteArray *out = g_byte_array_sized_new(size + sizeof decision);
  codec_put(out, state, size);
  decision_encode(decision, out);
  return (Node){parent->bound,
                parent->depth + 1,
                g_byte_array_free_to_bytes(out),
                parent->pool ? g_bytes_ref(parent->pool) : nullptr,
                parent->pool_id,
                false};
}

/* Returns the routes of the columns, followed by the inactive ones if they are included. */
static RouteList copy_routes(const Rmp *rmp, bool includes_inactive) {
  const Instance *instance = rmp->worker->instance;
  RouteList routes = {};
  for (int j = 0; j < arrcount(rmp->columns); j++)
    route_list_add(&routes, instance, rmp_get_route(rmp, j));
  for (int k = 0; includes_inactive && k < arrcount(rmp->inactive); k++)
    route_list_add(&routes, instance, route_list_get(rmp->routes, rmp->inactive[k]));
  return routes;
}

/* Renumbers the routes so that the list holds only the columns and the inactive routes. */
static void compact_routes(Rmp *rmp) {
  RouteList kept = copy_routes(rmp, true);
  for (int j = 0; j < arrcount(rmp->columns); j++) rmp->columns[j].route = j;
  for (int k = 0; k < arrcount(rmp->inactive); k++) rmp->inactive[k] = arrcount(rmp->columns) + k;
  route_list_clear(&rmp->own_routes);
  rmp->own_routes = kept;
  rmp->routes = &rmp->own_routes;
}

/* The whole subtree shares one encoded pool. */
static void encode_pool(Subproblem *subproblem) {
  Rmp *rmp = subproblem->rmp;
  int live_count = arrcount(rmp->columns) + arrcount(rmp->inactive);
  int size = route_list_count(rmp->routes);
  if (subproblem->pool && (size < MIN_REPLACED_POOL_SIZE || live_count > size / POOL_SHRINK_FACTOR))
    return;
  compact_routes(rmp);
  GByteArray *out = g_byte_array_new();
  route_list_encode(rmp->routes, out);
  subproblem->pool_id = XXH3_64bits(out->data, out->len) | 1;
  if (subproblem->pool) g_bytes_unref(subproblem->pool);
  subproblem->pool = g_byte_array_free_to_bytes(out);
}

static const RouteList *decode_pool(Worker *worker, const Node *node, bool *has_failed) {
  if (!worker->pool_cache) worker->pool_cache = g_new0(PoolCache, 1);
  PoolCache *cache = worker->pool_cache;
  for (int k = 0; k < CACHED_POOL_COUNT; k++)
    if (cache->ids[k] == node->pool_id) return &cache->routes[k];
  int index = cache->next_index++ % CACHED_POOL_COUNT;
  RouteList *routes = &cache->routes[index];
  route_list_clear(routes);
  ByteReader in = codec_open_reader(node->pool);
  route_list_decode(routes, worker->instance, &in);
  worker->work += 60 * arrlen(routes->routes);
  cache->ids[index] = in.failed ? 0 : node->pool_id;
  *has_failed |= in.failed;
  return routes;
}

static uint8_t decode_byte(ByteReader *in, uint8_t max_value) {
  uint8_t byte;
  codec_get(in, &byte, 1);
  in->failed |= byte > max_value;
  return MIN(byte, max_value);
}

static void encode_rows(const Rmp *rmp, GByteArray *out) {
  const Instance *instance = rmp->worker->instance;
  codec_put(out, rmp->fleet, (instance->type_count + 1) * sizeof *rmp->fleet);
  codec_put(out, rmp->service, instance->stop_count);
  codec_put_double(out, rmp->artificial_cost);
  codec_put_int(out, arrcount(rmp->cuts));
  for (int c = 0; c < arrcount(rmp->cuts); c++) cut_encode(&rmp->cuts[c], out);
}

static void decode_rows(Rmp *rmp, ByteReader *in) {
  const Instance *instance = rmp->worker->instance;
  for (int k = 0; k <= instance->type_count; k++) {
    int low = codec_get_between(in, 0, instance->stop_count);
    rmp_set_fleet(rmp, k, (FleetRange){low, codec_get_between(in, low, instance->stop_count)});
  }
  for (int c = 0; c < instance->stop_count; c++) {
    Service service = decode_byte(in, SERVICE_DENIED);
    if (rmp->service[c] == SERVICE_OPTIONAL) rmp_set_service(rmp, c, service);
  }
  double cost = codec_get_double(in);
  if (isfinite(cost) && cost > 0) rmp_set_artificial_cost(rmp, cost);
  Cut *cuts = nullptr;
  for (int c = codec_get_between(in, 0, UINT16_MAX - 1 - rmp->base_row_count); c > 0 && !in->failed;
       c--)
    arrput(cuts, cut_decode(instance, in));
  rmp_add_cuts(rmp, cuts, arrcount(cuts));
  arrfree(cuts);
}

/* The inactive routes as a bit set, the columns (complemented if fixed), and the basis. Routes are
 * numbered as in `copy`, from copy_routes, or if that is null as in the master. */
static void encode_columns(const Rmp *rmp, const RouteList *copy, GByteArray *out) {
  int route_count = route_list_count(copy ? copy : rmp->routes),
      column_count = arrcount(rmp->columns);
  int word_count = bits_count_words(route_count);
  g_autofree uint64_t *inactive = g_new0(uint64_t, word_count);
  for (int k = 0; k < (copy ? route_count - column_count : arrcount(rmp->inactive)); k++)
    bits_add(inactive, copy ? column_count + k : rmp->inactive[k]);
  codec_put(out, inactive, word_count * sizeof *inactive);
  codec_put_int(out, column_count);
  for (int j = 0; j < column_count; j++) {
    int route = copy ? j : rmp->columns[j].route;
    codec_put_int(out, rmp->columns[j].is_fixed ? ~route : route);
  }
  for (int row = 0; row < lp_get_row_count(rmp->lp); row++)
    codec_put(out, &(uint8_t){lp_row_is_basic(rmp->lp, row)}, 1);
  for (int column = 0; column < lp_get_column_count(rmp->lp); column++)
    codec_put(out, &(uint8_t){lp_column_is_basic(rmp->lp, column)}, 1);
}

static void decode_columns(Rmp *rmp, ByteReader *in) {
  int count = route_list_count(rmp->routes);
  for (int w = 0; w < bits_count_words(count); w++)
    FOR_EACH_BIT (bit, (uint64_t)codec_get_long(in))
      if (64 * w + (int)bit < count) arrput(rmp->inactive, 64 * w + (int)bit);
  for (int j = codec_get_count(in, sizeof(int)); j > 0; j--) {
    int route = codec_get_between(in, -count, count - 1);
    if (in->failed) return;
    rmp_add_column(rmp, route < 0 ? ~route : route);
    if (route < 0) rmp_fix_column(rmp, arrcount(rmp->columns) - 1);
  }
  for (int row = 0; row < lp_get_row_count(rmp->lp); row++)
    lp_set_row_basic(rmp->lp, row, decode_byte(in, 1));
  for (int column = 0; column < lp_get_column_count(rmp->lp); column++)
    lp_set_column_basic(rmp->lp, column, decode_byte(in, 1));
}

/* Returns the node without a pool. `copy` is as for encode_columns; a priced node needs one. */
static Node encode_node(const Subproblem *subproblem, const RouteList *copy) {
  const Rmp *rmp = subproblem->rmp;
  GByteArray *out = g_byte_array_new();
  const double *centre = subproblem->network ? subproblem->pricing.centre : nullptr;
  codec_put_int(out, subproblem->is_elementary * FLAG_ELEMENTARY + (centre ? FLAG_CENTRE : 0));
  codec_put_double(out, subproblem->gap_at_fixing);
  if (subproblem->network) {
    network_encode(subproblem->network, out);
    route_list_encode(copy, out);
  }
  if (centre) codec_put(out, centre, rmp->base_row_count * sizeof *centre);
  encode_rows(rmp, out);
  encode_columns(rmp, copy, out);
  return (Node){rmp->bound, subproblem->depth, .state = g_byte_array_free_to_bytes(out)};
}

static Node encode_priced_node(const Subproblem *subproblem, const RouteList *extra_routes) {
  RouteList routes = copy_routes(subproblem->rmp, true);
  for (int r = 0; r < route_list_count(extra_routes); r++)
    route_list_add(&routes, subproblem->rmp->worker->instance, route_list_get(extra_routes, r));
  Node node = encode_node(subproblem, &routes);
  route_list_clear(&routes);
  return node;
}

Node subproblem_serialize(Subproblem *subproblem) {
  if (subproblem->network) return encode_priced_node(subproblem, &(RouteList){});
  encode_pool(subproblem);
  Node node = encode_node(subproblem, nullptr);
  node.pool = g_bytes_ref(subproblem->pool);
  node.pool_id = subproblem->pool_id;
  return node;
}

Node subproblem_serialize_lp(Subproblem *subproblem) {
  if (subproblem->network) return subproblem_serialize(subproblem);
  RouteList routes = copy_routes(subproblem->rmp, false);
  Node node = encode_node(subproblem, &routes);
  GByteArray *out = g_byte_array_new();
  route_list_encode(&routes, out);
  node.pool = g_byte_array_free_to_bytes(out);
  route_list_clear(&routes);
  return node;
}

bool subproblem_is_snapshot_due(const Subproblem *subproblem) {
  const WorkerHost *host = subproblem->rmp->worker->host;
  return subproblem->policy->is_main && host->is_snapshot_due &&
         host->is_snapshot_due(host->cancellation.context);
}

void subproblem_save_snapshot(const Subproblem *subproblem, const RouteList *extra_routes) {
  const WorkerHost *host = subproblem->rmp->worker->host;
  Node node = encode_priced_node(subproblem, extra_routes);
  host->save_snapshot(host->cancellation.context, &node);
  node_clear(&node);
}

static void set_relaxation(Subproblem *subproblem, bool is_elementary) {
  subproblem->is_elementary = is_elementary;
  subproblem->rmp->defers_loading =
      subproblem->network && !is_elementary && loading_should_defer(subproblem->rmp->worker);
}

Subproblem *subproblem_deserialize(Worker *worker, const Node *node, const SearchPolicy *policy) {
  ByteReader in = codec_open_reader(node->state);
  if (in.left == 0 && !node->pool) {
    Subproblem *root =
        subproblem_new(worker, policy, network_new_root(worker), node->depth, node->bound);
    set_relaxation(root, !worker_is_enabled(worker, TECHNIQUE_NG_ROUTES));
    return root;
  }
  int flags = codec_get_between(&in, 0, FLAG_ELEMENTARY | FLAG_CENTRE);
  double gap_at_fixing = codec_get_double(&in);
  PricingNetwork *network = node->pool ? nullptr : network_decode(worker, &in);
  g_autoptr(Subproblem) subproblem =
      subproblem_new(worker, policy, network, node->depth, node->bound);
  set_relaxation(subproblem, flags & FLAG_ELEMENTARY);
  subproblem->gap_at_fixing = gap_at_fixing;
  subproblem->was_deferred = node->is_deferred;
  Rmp *rmp = subproblem->rmp;
  if (node->pool && node->pool_id == 0) {
    ByteReader pool = codec_open_reader(node->pool);
    route_list_decode(&rmp->own_routes, worker->instance, &pool);
    in.failed |= pool.failed;
  } else if (node->pool) {
    subproblem->pool = g_bytes_ref(node->pool);
    subproblem->pool_id = node->pool_id;
    rmp->routes = decode_pool(worker, node, &in.failed);
  } else {
    route_list_decode(&rmp->own_routes, worker->instance, &in);
  }
  rmp->known_infeasible_count = oracle_count_infeasible_sets(worker->oracle);
  for (int row = 0; flags & FLAG_CENTRE && row < rmp->base_row_count; row++) {
    arrput(subproblem->pricing.centre, codec_get_double(&in));
    in.failed |= !isfinite(subproblem->pricing.centre[row]);
  }
  decode_rows(rmp, &in);
  decode_columns(rmp, &in);
  while (in.left > 0 && !in.failed) {
    int *set = nullptr;
    Decision decision = decision_decode(rmp, &in, &set);
    if (!in.failed) decision_apply(rmp, decision);
    arrfree(set);
  }
  if (!in.failed) return g_steal_pointer(&subproblem);
  error_set(&worker->error, ERROR_INPUT, "a node of the search tree is malformed");
  return nullptr;
}
