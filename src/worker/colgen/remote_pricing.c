#include "worker/colgen/remote_pricing.h"

#include "worker/colgen/network_parts.h"
#include "worker/primal/scheduler.h"

void remote_pricing_clear(RemotePricing *remote) {
  g_bytes_unref(remote->graphs);
  for (RemoteCall *call = remote->calls; call < remote->calls + MAX_REMOTE_CALLS; call++)
    for (int type = 0; type < MAX_VEHICLE_TYPES; type++) {
      for (int k = 0; k < arrcount(call->replies[type]); k++) g_bytes_unref(call->replies[type][k]);
      arrfree(call->replies[type]);
    }
}

/* The request. */

/* Cuts with a zero dual are left out. */
static void encode_duals(const Duals *duals, int stop_count, GByteArray *out) {
  codec_put(out, duals->customers, stop_count * sizeof *duals->customers);
  codec_put_double(out, duals->vehicle);
  for (int c = 0; c < duals->cut_count; c++) {
    if (duals->of_cuts[c] == 0) continue;
    codec_put_double(out, duals->of_cuts[c]);
    cut_encode(&duals->cuts[c], out);
  }
}

static void encode_options(const LabellingOptions *options, int stop_count, GByteArray *out) {
  codec_put(out, options, sizeof *options);
  if (options->margins) codec_put(out, options->margins, stop_count * sizeof *options->margins);
  int *forced_arcs = nullptr;
  for (int arc = 0; options->forced_arcs && arc < stop_count * stop_count; arc++)
    if (options->forced_arcs[arc]) arrput(forced_arcs, arc);
  codec_put_array(out, forced_arcs, arrcount(forced_arcs), sizeof *forced_arcs);
  arrfree(forced_arcs);
}

static void update_graphs(RemotePricing *remote, const PricingNetwork *network) {
  if (remote->graphs && remote->version == network->version) return;
  GByteArray *out = g_byte_array_new();
  network_encode(network, out);
  g_bytes_unref(remote->graphs);
  remote->graphs = g_byte_array_free_to_bytes(out);
  remote->version = network->version;
}

/* The ng-sets and enforces_weight change without a new version, so each request has them. */
void remote_pricing_send(RemotePricing *remote, int call, const Rmp *rmp, const double *duals,
                         LabellingOptions options, int type, int part_count) {
  int stop_count = rmp->worker->instance->stop_count;
  remote->calls[call].part_counts[type] = part_count;
  options.max_routes = MIN(options.max_routes, 1 + 3 * options.max_routes / part_count);
  update_graphs(remote, rmp->network);
  g_autoptr(GByteArray) out = g_byte_array_new();
  codec_put_int(out, call);
  codec_put_int(out, type);
  pricer_encode_history(rmp->worker->pricing->types[type].pricer, out);
  codec_put_int(out, rmp->network->graphs[type].enforces_weight);
  ng_sets_encode(&rmp->network->ng_sets, out);
  encode_options(&options, stop_count, out);
  Duals type_duals = rmp_get_duals(rmp, duals, type);
  encode_duals(&type_duals, stop_count, out);
  for (int index = 0; index < part_count; index++)
    worker_send_part(rmp->worker, remote->kind, (TaskPart){index, part_count}, out, remote->graphs);
}

void remote_pricing_start(RemotePricing *remote, const Rmp *rmp, const double *duals,
                          const LabellingOptions *options, WorkUnits expected_work,
                          bool may_split) {
  Worker *worker = rmp->worker;
  int type_count = worker->instance->type_count;

  if ((double)expected_work < 2 * WORKER_PARAMETER(worker, MIN_PART_WORK)) return;
  int rank_count = primal_count_spare_ranks(rmp);
  int part_count =
      MIN(rank_count / type_count, (int)WORKER_PARAMETER(worker, MAX_FIRST_CUSTOMER_PARTS));
  bool is_split = may_split && part_count >= MIN_FIRST_CUSTOMER_PARTS;
  for (int type = is_split ? 0 : MAX(1, type_count - rank_count); type < type_count; type++)
    remote_pricing_send(remote, 0, rmp, duals, options[type], type, is_split ? part_count : 1);
}

bool remote_pricing_receive(RemotePricing *remote, int call, Worker *worker, int type, bool wait) {
  while (arrcount(remote->calls[call].replies[type]) < remote->calls[call].part_counts[type]) {
    GBytes *reply = worker_take_reply(worker, remote->kind, wait);
    if (!reply) return false;
    ByteReader in = codec_open_reader(reply);
    RemoteCall *reply_call = &remote->calls[codec_get_between(&in, 0, MAX_REMOTE_CALLS - 1)];
    int reply_type = codec_get_between(&in, 0, worker->instance->type_count - 1);
    arrput(reply_call->replies[reply_type], reply);
  }
  return true;
}

LabellingResult remote_pricing_finish(RemotePricing *remote, int call, Worker *worker, int type,
                                      RouteList *found) {
  bool is_cancelled = !remote_pricing_receive(remote, call, worker, type, true);
  LabellingResult result = {is_cancelled ? -INFINITY : INFINITY, is_cancelled, 0};
  while (arrcount(remote->calls[call].replies[type]) > 0) {
    g_autoptr(GBytes) reply = arrpop(remote->calls[call].replies[type]);
    ByteReader in = codec_open_reader(reply);
    codec_get_int(&in); /* the call and the type */
    codec_get_int(&in);
    result.min_cost = fmin(result.min_cost, codec_get_double(&in));
    result.is_truncated |= codec_get_int(&in);
    WorkUnits work = codec_get_long(&in);
    result.work = MAX(result.work, work);
    route_list_decode(found, worker->instance, &in);
    if (in.left > 0) pricer_decode_history(worker->pricing->types[type].pricer, &in);
  }
  return result;
}

/* The helper. */

/* The network of the last task, since building its arc lists may take longer than labelling. */
struct PricingCache {
  GBytes *graphs;
  TaskPart part;
  PricingNetwork *network;
};

void pricing_cache_free(PricingCache *cache) {
  if (!cache) return;
  g_bytes_unref(cache->graphs);
  network_free(cache->network);
  g_free(cache);
}

static PricingNetwork *get_network(Worker *worker, GBytes *graphs, TaskPart part) {
  PricingCache *cache = worker->pricing_cache;
  if (cache && cache->graphs == graphs && cache->part.index == part.index &&
      cache->part.count == part.count)
    return cache->network;
  pricing_cache_free(cache);
  ByteReader in = codec_open_reader(graphs);
  cache = worker->pricing_cache = g_new(PricingCache, 1);
  *cache = (PricingCache){g_bytes_ref(graphs), part, network_decode(worker, &in)};
  network_keep_part(cache->network, part);
  return cache->network;
}

/* The arrays to which a decoded request points. */
typedef struct {
  double *margins, *customer_duals;
  uint8_t *forced_arcs;
  double *cut_duals; /* dynamic arrays */
  Cut *cuts;
} RequestStorage;

static void storage_clear(RequestStorage *storage) {
  g_free(storage->margins);
  g_free(storage->customer_duals);
  g_free(storage->forced_arcs);
  for (int c = 0; c < arrcount(storage->cuts); c++) cut_clear(&storage->cuts[c]);
  arrfree(storage->cuts);
  arrfree(storage->cut_duals);
}

static double *decode_doubles(ByteReader *in, int count) {
  double *values = g_new(double, count);
  codec_get(in, values, count * sizeof *values);
  return values;
}

/* The sender's pointers only tell which arrays follow. */
static LabellingOptions decode_options(ByteReader *in, int stop_count, RequestStorage *storage) {
  LabellingOptions options;
  codec_get(in, &options, sizeof options);
  if (options.margins) options.margins = storage->margins = decode_doubles(in, stop_count);
  storage->forced_arcs = g_malloc0_n(stop_count, stop_count);
  if (options.forced_arcs) options.forced_arcs = storage->forced_arcs;
  for (int k = codec_get_count(in, sizeof(int)); k > 0; k--)
    storage->forced_arcs[codec_get_between(in, 0, stop_count * stop_count - 1)] = 1;
  return options;
}

static Duals decode_duals(const Instance *instance, ByteReader *in, RequestStorage *storage) {
  storage->customer_duals = decode_doubles(in, instance->stop_count);
  double vehicle_dual = codec_get_double(in);
  while (in->left > 0 && !in->failed) {
    arrput(storage->cut_duals, codec_get_double(in));
    arrput(storage->cuts, cut_decode(instance, in));
  }
  return (Duals){storage->customer_duals, vehicle_dual, storage->cuts, storage->cut_duals,
                 arrcount(storage->cuts)};
}

void remote_pricing_serve_task(Worker *worker, const Task *task, GByteArray *reply) {
  const Instance *instance = worker->instance;
  ByteReader in = codec_open_reader(task->request);
  TaskPart part = task_decode_part(&in);
  PricingNetwork *network = get_network(worker, task->shared_input, part);
  codec_put_int(reply, codec_get_int(&in));
  int type = codec_get_between(&in, 0, instance->type_count - 1);
  pricer_decode_history(worker->pricing->types[type].pricer, &in);
  network->graphs[type].enforces_weight = codec_get_int(&in);
  ng_sets_decode(&network->ng_sets, &in);
  RequestStorage storage = {};
  LabellingOptions options = decode_options(&in, instance->stop_count, &storage);
  Duals duals = decode_duals(instance, &in, &storage);

  RouteList found = {};
  PricerLease lease = network_acquire_pricer(network, type);
  codec_put_int(reply, type);
  codec_put_double(reply, pricer_label(lease.pricer, &duals, &options, &found));
  codec_put_int(reply, pricer_is_truncated(lease.pricer));
  codec_put_long(reply, network_release_pricer(&lease));
  route_list_encode(&found, reply);
  if (part.index == 0) pricer_encode_history(lease.pricer, reply);
  route_list_clear(&found);
  storage_clear(&storage);
}
