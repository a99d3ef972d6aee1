/* The pricing problem of one vehicle type.
 *
 * pricer_label solves the ng-route relaxation under the resources of resources.h. Its labels give
 * completion bounds, which arc fixing and the enumeration of elementary routes use. */
#pragma once

#include "base/thread_pool.h"
#include "model/route_list.h"
#include "packing/oracle/oracle.h"
#include "pricing/cut_masks.h"
#include "pricing/graph.h"
#include "pricing/ng_sets.h"

typedef struct Pricer Pricer;

/* Borrows all pointers for its lifetime. `thread_pool` has settings->threads threads. */
Pricer *pricer_new(const Instance *instance, const Settings *settings, const Resources *resources,
                   const LoadingOracle *oracle, ThreadPool *thread_pool,
                   const CancellationToken *cancellation);
void pricer_free(Pricer *pricer);

/* Borrows both. Call it again whenever the graph has changed; the ng-sets may grow between
 * labellings. */
void pricer_set_graph(Pricer *pricer, const Graph *graph, const NgSets *ng_sets);

typedef struct {
  const double *customers; /* by vertex */
  double vehicle;          /* sum over the fleet rows that contain this vehicle type */
  const Cut *cuts;
  const double *of_cuts;
  int cut_count;
} Duals;

/* Deterministic time, in units of roughly a nanosecond. */
typedef int64_t WorkUnits;

typedef struct {
  int max_routes;
  int max_arcs_per_stop;      /* sparsifies the graph to this out-degree; 0 keeps all arcs */
  const uint8_t *forced_arcs; /* [from][to]: arcs that sparsification keeps; may be null */
  const double *margins;      /* by vertex: fraction of the floor added to its area; may be null */
  double below;               /* threshold: only routes of a lower reduced cost are returned */
  double table_margin; /* new completion tables cover the routes up to so far above `below` */
  WorkUnits work_limit;
  bool heuristic_dominance; /* dominance ignores ng-memory and subset-row states */
  bool enforce_weight;      /* even if !graph->enforces_weight; dominance still ignores it */
  /* If an exact labelling left completion tables, they prune this one, in place of sparsification
   * and heuristic dominance. Under other duals that is a heuristic too. */
  bool may_reuse_tables;
  bool may_stop_early; /* a slow labelling may end with routes that are near its bound */
} LabellingOptions;

/* Appends routes of low reduced cost to `found`, the best first. Returns a lower bound on the
 * reduced cost of every route, at most options->below. Unless truncated or stopped early, exact
 * options give the least reduced cost and its route, but not always max_routes routes if there are
 * so many. A truncated labelling gives a weaker bound or -INFINITY, and heuristic options give
 * -INFINITY. The calls below are exact only after exact options. */
double pricer_label(Pricer *pricer, const Duals *duals, const LabellingOptions *options,
                    RouteList *found);

/* What labellings of the whole graph have shown about the best way to label it, for the pricer of
 * the same type on another rank. It affects only speed. */
void pricer_encode_history(const Pricer *pricer, GByteArray *out);
void pricer_decode_history(Pricer *pricer, ByteReader *in);

/* Whether work_limit, the memory limit or cancellation truncated the last pricer_label. */
bool pricer_is_truncated(const Pricer *pricer);

/* Computes the backward labels (with `both_directions`, the forward ones too) of all routes of
 * reduced cost less than `below`, under the duals of the last pricer_label. Call at most once per
 * labelling. Returns false if truncated. */
bool pricer_complete(Pricer *pricer, double below, bool both_directions, WorkUnits work_limit);

/* Requires pricer_complete in both directions. Removes the arcs that no route under its threshold
 * uses, and tightens the windows of the others. Call pricer_set_graph before the next labelling. */
void pricer_fix_arcs(Pricer *pricer, Graph *graph);

typedef enum {
  /* Route enumeration: keeps the route of least true cost for each customer set. */
  ENUMERATE_POOL,
  /* The other rules are for elementary pricing. Here a label dominates only labels with the same
     customer set. */
  ENUMERATE_SAME_SET,
  /* Also dominates a label if each of its items fits within a distinct item of that label. Exact.
   */
  ENUMERATE_ITEM_COVERING,
  /* Also dominates a label if it has at most alpha times that label's area. Heuristic if the
     loading constraint is active. */
  ENUMERATE_AREA_DOMINANCE,
} EnumerationRule;

typedef struct {
  EnumerationRule rule;
  double alpha;
  double below;       /* threshold; at most that of pricer_complete */
  double abort_below; /* abort once complete_below is less than this */
  int beam;           /* maximum number of labels extended per path length */
  int max_routes;
} EnumerationOptions;

typedef struct {
  double complete_below; /* no route of a lower reduced cost is missing; may be -INFINITY */
  double least;          /* lower bound on the reduced cost of every loading-feasible route */
  bool is_truncated;     /* by the memory limit, cancellation or abort_below */
  /* Estimate of k if the number of routes below a threshold t were proportional to t^k. */
  double growth_exponent;
} EnumerationResult;

/* Whether two paths with equal customers have the same true cost. A pool then keeps the
 * lexicographically first: otherwise two nodes could each discard an optimal solution in favour of
 * the other's. */
static inline bool enumeration_is_tie(double first_cost, double second_cost) {
  return !(fabs(first_cost - second_cost) > 4e-15 * second_cost);
}

/* Requires pricer_complete. Appends to `found` the elementary routes that the oracle does not know
 * to be loading-infeasible. */
EnumerationResult pricer_enumerate(Pricer *pricer, const EnumerationOptions *options,
                                   RouteList *found);

/* Totals since pricer_new. */
WorkUnits pricer_get_work(const Pricer *pricer);
int64_t pricer_get_label_count(const Pricer *pricer);
