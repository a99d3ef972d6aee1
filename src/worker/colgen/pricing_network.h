/* The graphs and ng-sets on which a subproblem prices routes, and the pricers that work on them. */
#pragma once

#include "worker/rmp/support.h"

enum { FORCED_FOR_EVER = UINT8_MAX };

/* What a worker keeps for one vehicle type. */
typedef struct {
  Resources resources;
  Graph root_graph; /* before any fixing or branching */
  Pricer *pricer;
  uint64_t graph_version; /* of the network that the pricer was last given */
  double *margins; /* by stop: area that the first stage adds, so that enough routes are feasible */
} TypeWorkspace;

/* A pricer's label memory is large, so all networks of a worker share the pricers. */
struct PricingWorkspace {
  int type_count;
  uint64_t last_version;
  /* [from][to]: the arcs of recent exactly priced routes, which reduced graphs keep. Each holds the
   * number of exact calls for which it stays. */
  uint8_t *forced_arcs;
  TypeWorkspace types[];
};

void pricing_workspace_free(PricingWorkspace *workspace);
/* Whether the graphs of the instance fit within the memory limit. */
bool pricing_fits_in_memory(const Worker *worker);

/* Owned by one subproblem. */
struct PricingNetwork {
  Worker *worker;
  uint64_t version; /* unique in the worker; changes whenever an arc is removed */
  NgSets ng_sets;
  Graph graphs[]; /* by vehicle type */
};

PricingNetwork *network_new_root(Worker *worker);
void network_free(PricingNetwork *network);
void network_encode(const PricingNetwork *network, GByteArray *out);
PricingNetwork *network_decode(Worker *worker, ByteReader *in);

/* Call after removing arcs from any of the graphs. */
void network_mark_changed(PricingNetwork *network);
/* Whether the pricers still hold this network, and so the labels of its last pricing. */
bool network_is_loaded(const PricingNetwork *network);

/* Dynamic ng-sets: forbids the cycles of a solution. Returns whether a set grew. */
bool network_forbid_cycles(PricingNetwork *network, const Support *support);

/* Use of a type's pricer on a network. It is timed, and its work is added to the worker's. */
typedef struct {
  Worker *worker;
  Pricer *pricer;
  Phase previous_phase;
  int64_t start_labels;
} PricerLease;

PricerLease network_acquire_pricer(PricingNetwork *network, int type);
/* Returns the work since the acquisition. */
WorkUnits network_release_pricer(const PricerLease *lease);

/* Tells the routes that a network no longer allows. */
typedef struct {
  const PricingNetwork *network;
  uint64_t *arcs; /* a bit for each [type][from][to] */
} RouteFilter;

RouteFilter route_filter_new(const PricingNetwork *network);
void route_filter_clear(RouteFilter *filter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouteFilter, route_filter_clear)
/* `context` is a RouteFilter. */
bool route_filter_rejects(RouteView route, const void *context);

/* Removes the routes that the master's network no longer allows. */
void network_remove_forbidden_routes(Rmp *rmp);
