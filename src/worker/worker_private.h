/* The state that a worker keeps from node to node. Private to src/worker. */
#pragma once

#include "base/random.h"
#include "heuristic/heuristic.h"
#include "model/bound.h"
#include "model/parameters.h"
#include "pricing/pricer.h"
#include "worker/worker.h"

/* CANCELLED means that the cancellation token fired, or that worker->error is set. */
typedef enum { NODE_OPEN, NODE_CLOSED, NODE_CANCELLED } NodeState;

typedef struct PricingWorkspace PricingWorkspace; /* colgen/pricing_network.h */
typedef struct PoolCache PoolCache;               /* tree/node_codec.c */
typedef struct PrimalState PrimalState;           /* primal/primal_heuristic.h */
typedef struct PricingCache PricingCache;         /* colgen/remote_pricing.c */
typedef struct HelperThreads HelperThreads;       /* helper_threads.c */

struct Worker {
  const Instance *instance;
  const Settings *settings;
  LoadingOracle *oracle;
  Stats *stats;
  const WorkerHost *host;
  const CancellationToken *cancellation;
  ThreadPool *thread_pool;
  GError *error;
  Random random;

  /* Owned. All but `primal` are null until first needed. */
  PricingWorkspace *pricing;
  PoolCache *pool_cache;
  PrimalState *primal;
  int **clusters; /* branching/clustering.h; null until first needed */
  PricingCache *pricing_cache;
  HelperThreads *helper_threads;
  bool has_scored_arcs; /* see colgen/arc_scoring.h */

  RouteCountBound route_count_bound; /* zeroed until first needed */

  int pending_check_count; /* load-check tasks without a reply */
  int64_t lp_solve_count;
  /* Every decision on where to spend time uses these counts, so that a run is reproducible. */
  WorkUnits work;
  int rank;
  WorkUnits remote_work; /* of the other ranks, as last reported */
  /* The part of the call in progress that `work` does not count yet: see worker_get_current_work.
   */
  const Pricer *active_pricer;
  WorkUnits pricer_start_work;
  const Worker *inner_worker;
};

#define WORKER_PARAMETER(worker, constant) GET_PARAMETER((worker)->settings, constant)

/* Sizes enumeration; otherwise a rank that has just joined would branch where a single rank
 * enumerates. */
static inline WorkUnits worker_get_run_work(const Worker *worker) {
  return worker->work + worker->remote_work;
}

/* Returns `work` with the progress of a pricer or of an inner worker. It never decreases. */
WorkUnits worker_get_current_work(const Worker *worker);

static inline bool worker_is_cancelled(const Worker *worker) {
  return worker->error || poll_cancellation(worker->cancellation);
}

static inline bool worker_is_enabled(const Worker *worker, Technique technique) {
  return settings_is_enabled(worker->settings, technique);
}

static inline double worker_get_cutoff(const Worker *worker) {
  return worker->host->cutoff(worker->cancellation->context);
}

/* A node whose bound exceeds this holds no better plan. */
static inline double worker_get_cutoff_bound(const Worker *worker) {
  return bound_get_cutoff_bound(worker->instance, worker_get_cutoff(worker));
}

/* Null if there is none. Borrowed until the host or the cancellation token is next called. */
static inline const Plan *worker_get_incumbent(const Worker *worker) {
  return worker->host->best_plan(worker->cancellation->context);
}

/* Returns the mean number of customers on the incumbent's routes, for the vehicle type where it is
 * greatest. Without an incumbent, that of a full vehicle. */
double worker_estimate_route_length(const Worker *worker);

/* Whether exact pricing is expensive, so that bounds should come early and need not be exact. */
bool worker_is_large(const Worker *worker);

static inline void worker_raise_bound(const Worker *worker, double bound) {
  if (worker->host->raise_bound) worker->host->raise_bound(worker->cancellation->context, bound);
}

/* Submits the plan, or its crossover with the incumbent, if that is below the cutoff. */
void worker_offer_plan(Worker *worker, const Plan *plan);

/* Tasks: see tasks.c. */

/* Returns the number of other ranks, idle or busy, in this worker's group. */
int worker_count_helper_ranks(const Worker *worker);
/* Whether so many ranks wait for this node's children that it should reach them early. */
bool worker_is_ramping_up(const Worker *worker);
/* Return the number of idle ranks, and of idle ranks and threads, that accept a task of `kind`. */
int worker_count_idle_ranks(const Worker *worker, TaskKind kind);
int worker_count_idle_helpers(Worker *worker, TaskKind kind);
/* Requires an idle helper. Takes ownership of `request`; `shared_input` may be null. */
void worker_send_task(Worker *worker, TaskKind kind, GByteArray *request, GBytes *shared_input);
/* As WorkerHost.take_reply. */
GBytes *worker_take_reply(Worker *worker, TaskKind kind, bool wait);
/* For the kinds that only ranks execute. */
void worker_cancel_tasks(Worker *worker, TaskKind kind);

/* One of the parts into which a computation is divided. */
typedef struct {
  int index, count;
} TaskPart;

/* Requires an idle helper. Sends `part`, followed by `input`. Borrows its arguments. */
void worker_send_part(Worker *worker, TaskKind kind, TaskPart part, const GByteArray *input,
                      GBytes *shared_input);
TaskPart task_decode_part(ByteReader *request);
