#include "worker/colgen/pricing_network.h"

#include "base/bits.h"
#include "base/memory.h"

/* What pricing stores for each arc, over both directions. */
enum { BYTES_PER_ARC = 200 };

bool pricing_fits_in_memory(const Worker *worker) {
  double stop_count = worker->instance->stop_count;
  double bytes = stop_count * stop_count * worker->instance->type_count * BYTES_PER_ARC;
  /* Labels need room too, and an allocation beyond a ulimit ends the run. */
  if (!worker->pricing && 3 * bytes > memory_get_headroom_bytes()) return false;
  return bytes <= fmax(worker->settings->memory_limit, 64 << 20);
}

static PricingWorkspace *create_workspace(const Worker *worker) {
  const Instance *instance = worker->instance;
  PricingWorkspace *workspace =
      g_malloc0(sizeof *workspace + instance->type_count * sizeof *workspace->types);
  workspace->type_count = instance->type_count;
  workspace->forced_arcs = g_malloc0_n(instance->stop_count, instance->stop_count);
  for (int k = 0; k < instance->type_count; k++) {
    TypeWorkspace *type = &workspace->types[k];
    resources_init(&type->resources, instance, k);
    type->margins = g_new0(double, instance->stop_count);
    type->root_graph = graph_new(instance, &type->resources);
    type->pricer = pricer_new(instance, worker->settings, &type->resources, worker->oracle,
                              worker->thread_pool, worker->cancellation);
  }
  return workspace;
}

void pricing_workspace_free(PricingWorkspace *workspace) {
  for (int k = 0; workspace && k < workspace->type_count; k++) {
    TypeWorkspace *type = &workspace->types[k];
    pricer_free(type->pricer);
    graph_clear(&type->root_graph);
    resources_clear(&type->resources);
    g_free(type->margins);
  }
  if (workspace) g_free(workspace->forced_arcs);
  g_free(workspace);
}

static PricingNetwork *allocate_network(Worker *worker) {
  if (!worker->pricing) worker->pricing = create_workspace(worker);
  PricingNetwork *network =
      g_malloc0(sizeof *network + worker->instance->type_count * sizeof *network->graphs);
  network->worker = worker;
  ng_sets_init(&network->ng_sets, worker->instance->stop_count);
  network_mark_changed(network);
  return network;
}

PricingNetwork *network_new_root(Worker *worker) {
  PricingNetwork *network = allocate_network(worker);
  ng_sets_select_nearest(&network->ng_sets, worker->instance,
                         (int)WORKER_PARAMETER(worker, INITIAL_NG_SIZE));
  for (int k = 0; k < worker->instance->type_count; k++)
    network->graphs[k] = graph_copy(&worker->pricing->types[k].root_graph);
  return network;
}

void network_free(PricingNetwork *network) {
  if (!network) return;
  for (int k = 0; k < network->worker->instance->type_count; k++) graph_clear(&network->graphs[k]);
  ng_sets_clear(&network->ng_sets);
  g_free(network);
}

void network_encode(const PricingNetwork *network, GByteArray *out) {
  ng_sets_encode(&network->ng_sets, out);
  for (int k = 0; k < network->worker->instance->type_count; k++)
    graph_encode(&network->graphs[k], out);
}

PricingNetwork *network_decode(Worker *worker, ByteReader *in) {
  PricingNetwork *network = allocate_network(worker);
  ng_sets_decode(&network->ng_sets, in);
  for (int k = 0; k < worker->instance->type_count; k++)
    network->graphs[k] = graph_decode(&worker->pricing->types[k].root_graph, in);
  return network;
}

void network_mark_changed(PricingNetwork *network) {
  network->version = ++network->worker->pricing->last_version;
}

bool network_is_loaded(const PricingNetwork *network) {
  const PricingWorkspace *workspace = network->worker->pricing;
  for (int k = 0; k < workspace->type_count; k++)
    if (workspace->types[k].graph_version != network->version) return false;
  return true;
}

bool network_forbid_cycles(PricingNetwork *network, const Support *support) {
  bool has_grown = false;
  int max_size = (int)WORKER_PARAMETER(network->worker, MAX_GROWN_NG_SIZE);
  double additions_per_value = WORKER_PARAMETER(network->worker, NG_GROWTH);
  for (int r = 0; r < arrcount(support->routes); r++)
    has_grown |=
        ng_sets_forbid_cycles(&network->ng_sets, support->routes[r], max_size,
                              1 + (int)(additions_per_value * fmin(support->values[r], 1)));
  return has_grown;
}

PricerLease network_acquire_pricer(PricingNetwork *network, int type) {
  Worker *worker = network->worker;
  TypeWorkspace *workspace = &worker->pricing->types[type];
  Pricer *pricer = workspace->pricer;
  Phase phase = stats_switch(worker->stats, PHASE_PRICING);
  if (workspace->graph_version != network->version)
    pricer_set_graph(pricer, &network->graphs[type], &network->ng_sets);
  workspace->graph_version = network->version;
  worker->active_pricer = pricer;
  worker->pricer_start_work = pricer_get_work(pricer);
  return (PricerLease){worker, pricer, phase, pricer_get_label_count(pricer)};
}

WorkUnits network_release_pricer(const PricerLease *lease) {
  Worker *worker = lease->worker;
  WorkUnits work = pricer_get_work(lease->pricer) - worker->pricer_start_work;
  worker->active_pricer = nullptr;
  worker->work += work;
  worker->stats->labels += pricer_get_label_count(lease->pricer) - lease->start_labels;
  stats_switch(worker->stats, lease->previous_phase);
  return work;
}

static int get_arc_index(const Instance *instance, int type, int from, int to) {
  return (type * instance->stop_count + from) * instance->stop_count + to;
}

RouteFilter route_filter_new(const PricingNetwork *network) {
  const Instance *instance = network->worker->instance;
  uint64_t *bits =
      g_new0(uint64_t, bits_count_words(get_arc_index(instance, instance->type_count, 0, 0)));
  for (int k = 0; k < instance->type_count; k++) {
    const Arc *arcs = network->graphs[k].arcs;
    for (int a = 0; a < arrcount(arcs); a++)
      bits_add(bits, get_arc_index(instance, k, arcs[a].from, arcs[a].to));
  }
  return (RouteFilter){network, bits};
}

void route_filter_clear(RouteFilter *filter) { g_free(filter->arcs); }

bool route_filter_rejects(RouteView route, const void *context) {
  const RouteFilter *filter = context;
  const Instance *instance = filter->network->worker->instance;
  for (int k = 0, from = 0; k <= route.count; k++) {
    int to = k < route.count ? route.customers[k] : 0;
    if (!bits_has(filter->arcs, get_arc_index(instance, route.type, from, to))) return true;
    from = to;
  }
  return !ng_sets_allow_route(&filter->network->ng_sets, route);
}

void network_remove_forbidden_routes(Rmp *rmp) {
  g_auto(RouteFilter) filter = route_filter_new(rmp->network);
  rmp_remove_routes(rmp, route_filter_rejects, &filter);
}
