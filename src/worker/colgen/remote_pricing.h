/* Labelling of ng-routes on idle ranks, divided by vehicle type and by first customer. */
#pragma once

#include "worker/colgen/pricing_network.h"

typedef struct {
  double min_cost; /* as pricer_label returns it */
  bool is_truncated;
  WorkUnits work; /* of the slowest part */
} LabellingResult;

enum { MAX_REMOTE_CALLS = 8 };

/* The tasks under one dual vector, by vehicle type. */
typedef struct {
  int part_counts[MAX_VEHICLE_TYPES];  /* 0 for a type that is left to the caller */
  GBytes **replies[MAX_VEHICLE_TYPES]; /* dynamic arrays */
} RemoteCall;

/* Zeroed at first, apart from `kind`. It may serve many calls on one master, and `call` below
 * indexes those that are in progress at once. */
typedef struct {
  TaskKind kind;
  GBytes *graphs; /* encoded, as they were at `version` of the network */
  uint64_t version;
  RemoteCall calls[MAX_REMOTE_CALLS];
} RemotePricing;

void remote_pricing_clear(RemotePricing *remote);

/* Starts to label one vehicle type, on `part_count` idle ranks. `duals` are by row. */
void remote_pricing_send(RemotePricing *remote, int call, const Rmp *rmp, const double *duals,
                         LabellingOptions options, int type, int part_count);
/* The same, as call 0, for as many of the last types as it pays to. `options` are by type, and
 * `expected_work` is that of all types. With `may_split`, a type may have many parts. */
void remote_pricing_start(RemotePricing *remote, const Rmp *rmp, const double *duals,
                          const LabellingOptions *options, WorkUnits expected_work, bool may_split);
/* Whether all parts of the type have replied. With `wait`, false means cancellation. */
bool remote_pricing_receive(RemotePricing *remote, int call, Worker *worker, int type, bool wait);
/* Waits for the parts of the type, and appends their routes to `found`. */
LabellingResult remote_pricing_finish(RemotePricing *remote, int call, Worker *worker, int type,
                                      RouteList *found);

/* Executes a TASK_PRICING or a TASK_LOOKAHEAD. */
void remote_pricing_serve_task(Worker *worker, const Task *task, GByteArray *reply);
void pricing_cache_free(PricingCache *cache);
