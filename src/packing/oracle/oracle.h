/* The loading oracle: the packer behind a cache of results, in terms of routes.
 *
 * A route given here never repeats a customer. Without LIFO its order is ignored. */
#pragma once

#include "model/plan.h"
#include "model/stats.h"
#include "nn/models/check_forecast.h"
#include "packing/bounds/loading_metres.h"
#include "packing/packer.h"

/* Notified of each check and each attempt that reaches the packer. */
struct LoadObserver {
  void (*checked)(void *context, const PackingInstance *load, CheckObservation observation);
  void *context;
};

/* One for each rank, used by its main thread. Functions that take it as const may also run on
 * several threads at once, while no other runs. The cancellation token may call oracle_import_sets
 * and oracle_export_updates in the middle of a check. */
typedef struct LoadingOracle LoadingOracle;

/* Borrows all four for its lifetime. */
LoadingOracle *oracle_new(const Instance *instance, const Settings *settings, Stats *stats,
                          const CancellationToken *cancellation);
void oracle_free(LoadingOracle *oracle);

/* False if every route within this type's area is proved feasible, in any order. */
bool oracle_is_constraint_active(const LoadingOracle *oracle, int type);

/* The loading metres of the vehicle type, computed at the first call. Borrowed for the lifetime of
 * the oracle. */
const LoadingResources *oracle_get_loading_resources(LoadingOracle *oracle, int type);

/* The cached status. A route that contains a stored infeasible set is PACKING_INFEASIBLE. */
PackingStatus oracle_lookup_route(const LoadingOracle *oracle, RouteView route);

/* For labelling: whether the route contains a stored infeasible set that includes its last
 * customer. `set` has a bit for each customer of the route, indexed by stop. */
bool oracle_refutes_extension(const LoadingOracle *oracle, RouteView route, const uint64_t *set);

/* Consults the cache, then the packer. An infeasible route is shrunk to a minimal set before it is
 * stored. A route that remained PACKING_UNKNOWN is retried only with a larger budget. */
PackingStatus oracle_check_route(LoadingOracle *oracle, RouteView route, Work budget);

/* As oracle_check_route, but ignores LIFO: PACKING_INFEASIBLE holds for every order. */
PackingStatus oracle_check_set(LoadingOracle *oracle, RouteView route, Work budget);

/* For heuristics: as oracle_check_route, but it neither shrinks nor polls the cancellation token,
 * so budgets should be small. False proves nothing. It starts from the placement of `parent`. If
 * that is known to be feasible, it never fails for a subsequence of `parent` on the same floor. */
bool oracle_try_packing(LoadingOracle *oracle, RouteView route, RouteView parent, Work budget);
/* Caches the placements of a verified plan as attempts, so that a heuristic can start from routes
 * that were hard to pack. */
void oracle_import_plan(LoadingOracle *oracle, const Plan *plan);

/* The total work of this oracle's packer and predictor. */
Work oracle_get_work(const LoadingOracle *oracle);
/* The cached result of oracle_try_packing with this budget. PACKING_INFEASIBLE is no proof here. */
PackingStatus oracle_lookup_attempt(const LoadingOracle *oracle, RouteView route, Work budget);
/* Attempts have a cache of their own, from which a feasible route moves to the exact cache when it
 * is checked or placed. The caller clears it once it exceeds the memory limit. */
bool oracle_exceeds_memory_limit(const LoadingOracle *oracle);
void oracle_clear_attempts(LoadingOracle *oracle);

/* Writes the route's placements, checking it first if necessary. False if it is infeasible or
 * remains unknown. Never fails for a route that is cached as feasible. */
bool oracle_place_items(LoadingOracle *oracle, Route *route, Work budget);

/* A message from g_malloc if some required customer's own items are proved to fit no vehicle, which
 * makes the instance infeasible; otherwise null. The budget is for each check. */
char *oracle_explain_infeasibility(LoadingOracle *oracle, Work budget);

/* Predictions, which are never proofs. The predictor learns from each check of this oracle. */

/* Whether the predictor is enabled, and has started. */
bool oracle_has_forecasts(LoadingOracle *oracle);
/* The probability that the route is infeasible, or NAN without a model. */
float oracle_predict_risk(LoadingOracle *oracle, RouteView route);
/* The same if the route was predicted recently, which takes a tenth of the time; otherwise NAN. */
float oracle_lookup_risk(LoadingOracle *oracle, RouteView route);
/* For a caller that gains `value` units of work from a refutation and nothing from a placement:
 * the best budget up to max_budget, or 0 if no check is expected to pay. Without a forecast it is
 * max_budget. */
Work oracle_select_refutation_budget(LoadingOracle *oracle, RouteView route, Work max_budget,
                                     double value);

/* The stored infeasible sets, in this rank's order of insertion. The route is borrowed until the
 * store next changes. `any_order` is false only under LIFO. */
int oracle_count_infeasible_sets(const LoadingOracle *oracle);
RouteView oracle_get_infeasible_set(const LoadingOracle *oracle, int index, bool *any_order);

/* Sharing between ranks. The store only grows, so batches may arrive in any order, or twice. */

/* Appends the infeasible routes that this rank has proved since the last call. False if none. */
bool oracle_export_updates(LoadingOracle *oracle, GByteArray *out);
/* Appends all infeasible routes, for a checkpoint. */
void oracle_export_all(const LoadingOracle *oracle, GByteArray *out);
/* Reads what either export wrote. Sets in->failed on malformed bytes. */
void oracle_import_sets(LoadingOracle *oracle, ByteReader *in);
/* Between the oracles of one rank's threads: adds the infeasible routes of `source` from index
 * `first` on, as if they had been proved here. */
void oracle_copy_infeasible_sets(LoadingOracle *oracle, const LoadingOracle *source, int first);
/* Equal on two ranks that hold the same infeasible routes, whatever the order of arrival. */
uint64_t oracle_compute_digest(const LoadingOracle *oracle);

/* Remote checks: the client encodes a request, another rank serves it, and the client accepts the
 * reply into its cache, including placements. */
void oracle_encode_request(const RouteView *routes, int count, Work budget, GByteArray *request);
void oracle_serve_request(LoadingOracle *oracle, ByteReader *request, GByteArray *reply);
void oracle_accept_reply(LoadingOracle *oracle, ByteReader *reply);

/* After this call, each expensive check that ends feasible or unknown appends a reply to `log`,
 * which is borrowed. A rank that accepts it need not repeat the check. Null disables logging. */
void oracle_log_expensive_checks(LoadingOracle *oracle, GByteArray *log);
