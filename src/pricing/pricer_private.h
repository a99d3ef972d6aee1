/* State shared by the sources of src/pricing. */
#pragma once

#include "base/arena.h"
#include "base/bits.h"
#include "base/partial_sort.h"
#include "base/simd.h"
#include "model/parameters.h"
#include "pricing/batch_queue.h"
#include "pricing/break_layers.h"
#include "pricing/dominance_kernels.h"
#include "pricing/label_state.h"
#include "pricing/price_split.h"
#include "pricing/pricer.h"

#include <float.h>

/* Each interval of the main resource is divided into ticks. */
enum { TICKS_PER_INTERVAL = 256 };
enum { MAX_COMPLETION_TABLES = 12 }; /* the maximum of labelling.max_tables */
/* An ng-memory's bits 1..7 index VertexIndex.costs. */
enum { INDEXED_NG_SIZE = 8, INDEXED_MEMORY_COUNT = 1 << (INDEXED_NG_SIZE - 1) };

/* An OrientedArc in 16 bytes, for scans over all arcs of a vertex. The main resource is rounded so
 * that it excludes no feasible extension. */
typedef struct {
  double cost;
  uint16_t to, time_ticks, latest_tick, earliest_interval;
} CompactArc;

/* Adjacency lists. A vertex's arcs to Direction.terminal, if any, are its first. */
typedef struct {
  int *first;       /* by vertex, and one past the last */
  CompactArc *arcs; /* dynamic array */
  int *arc_indices; /* dynamic array: each arc's index in Pricer.arcs */
} ArcList;

/* A label that arrives at a vertex in an interval, before its visit, lies only on routes of reduced
 * cost at least label->cost + costs[interval][vertex] + each multiplier times the label's
 * consumption of that limit. */
typedef struct {
  float *costs; /* dynamic array */
  double multipliers[LIMIT_COUNT];
} CompletionTable;

/* Forward or backward labelling. */
typedef struct Direction Direction;
struct Direction {
  bool is_forward;
  const Direction *opposite;
  int root, terminal; /* the vertices at which its paths begin and end */
  ArcList all_arcs, sparse_arcs;
  const ArcList *arcs; /* the one of them that the current labelling uses */
  double *true_costs;  /* dynamic array, parallel to all_arcs */

  double *earliest_arrivals; /* by vertex: the least `earliest` of the arcs into it */
  CompletionTable tables[MAX_COMPLETION_TABLES];
  double *cost_floors; /* by vertex: a label that costs less is raised to this */

  /* State of the current pass. */
  LabelBucket *buckets; /* by vertex */

  BatchQueue queue;
  /* Dynamic array, from completion_build_table. It is current past the midpoint, and after
   * pricer_complete. */
  float *min_completions;
  bool is_past_midpoint;
  int done_interval_count, label_count;
  WorkUnits work;

  /* See dominance_index.h. */
  struct VertexIndex *vertex_indices; /* by vertex */
  float *arrival_costs;               /* dynamic array, [interval][vertex] */
  int swept_interval;
  int64_t scanned_arc_count; /* since the last sweep of arrival_costs */
};

/* The problem that one pass solves: the pricing problem, a relaxation or a restriction. */
typedef struct {
  double (*demands)[RESOURCE_COUNT];   /* by vertex; owned */
  bool is_compared[RESOURCE_COUNT];    /* by dominance in the pricing problem itself */
  double *visit_costs;                 /* by vertex; owned: the price of the dualised capacities */
  double limits[RESOURCE_COUNT];       /* INFINITY if relaxed */
  double abort_limits[RESOURCE_COUNT]; /* exceeding one gives LABELLING_OVERFILLED */
  double multipliers[LIMIT_COUNT];     /* of a relaxation, and otherwise 0 */
  double abort_price; /* a label whose consumption costs more also gives that status */
  double dominance_slacks[RESOURCE_COUNT]; /* by which a dominating label may consume more */
  uint32_t compared_resources;             /* as LabelKey.resources: those with a finite slack */

  int cut_words;        /* of cut states in a label */
  int rank_one_words;   /* of their low bits, which follow; see cut_masks.h */
  bool has_label_state; /* a LabelState follows those words */
  size_t label_size;
  bool is_relaxation;       /* so a label's cost is not its reduced cost */
  bool heuristic_dominance; /* see heuristic_labelling.c */
  bool ignores_ng_memory;   /* in dominance */
  double duration_charge;   /* what heuristic dominance adds for each unit of LabelState.duration */
  bool is_mirrored;         /* see symmetry.h */
  bool has_arrival_costs;   /* see dominance_index.h */
  bool is_single_resource;  /* dominance compares only the main resource */

  int table_count;  /* the completion tables that prune labels */
  double threshold; /* they prune the labels that lie on no route of a lower reduced cost */
} LabellingPass;

typedef enum {
  LABELLING_COMPLETE,
  LABELLING_WORK_LIMIT,
  LABELLING_OVERFILLED,
  LABELLING_ABORTED, /* by cancellation or the memory limit */
} LabellingStatus;

/* The search for the multipliers of the completion tables under the current duals. */
typedef struct {
  int count;          /* of tables in each direction */
  double threshold;   /* the tables are valid for the routes of a lower reduced cost */
  double lower_bound; /* on the reduced cost of every route; at most `threshold` */
  double next_price;  /* of a full vehicle: the sum of multiplier times limit */
  PriceSplit next_split;
  double fallback_price; /* follows price 0 if that exceeds the limits; or 0 */
  int long_step_count;   /* in a row */
  bool has_tried_zero;
  RoutePlane *planes;      /* dynamic array: the optimal route of each relaxation so far */
  double min_price;        /* of the tables so far */
  double overfilled_price; /* the highest at which labels exceeded the limits by far, or 0 */
  bool is_bracketing;      /* the highest such price is not yet known closely */
  int overfilled_count;    /* relaxations whose optimal route has a fill above 1 */
  bool is_exhausted;       /* no further table would help */
  WorkUnits last_work;     /* of the last table */
} MultiplierSearch;

/* The completion tables that an earlier labelling of the whole graph left in both directions. */
typedef struct {
  int count;
  double lower_bound; /* that they gave under their own duals */
  int skip_count,
      backoff; /* labellings that do not try them: from now on, and after the next failure */
} OldTables;

/* What earlier labellings showed about this pricing problem. It affects only speed. */
typedef struct {
  double price_factor;   /* the first price, relative to that of the regression slope */
  double best_price;     /* of the last table that improved its search's bound, or 0 */
  PriceSplit split;      /* of that price */
  double pruned_work;    /* of the last labelling with completion tables */
  bool was_near_target;  /* its best route was, so no lower threshold would have found it */
  bool has_slack_limits; /* at price 0, the optimal route was within them */
  bool has_failed;       /* the last plain pass was too slow */
  double attempt_credit; /* work that the next plain pass may then use */
} LabellingHistory;

/* Per-thread memory, padded against false sharing. */
typedef struct {
  Arena labels, enum_labels;
  uint8_t *candidates; /* this and the following are dynamic arrays */
  SortEntry *order;
  int *heads, *links, *path, *selected_arcs;
  LabelBatch *extensions;
  WorkUnits work;
  int64_t label_count;
  char padding[64];
} PricerScratch;

struct Pricer {
  const Instance *instance;
  const Settings *settings;
  const Resources *resources;
  const NgSets *ng_sets;
  const LoadingOracle *oracle;
  ThreadPool *thread_pool;
  const CancellationToken *cancellation;
  const Graph *graph;
  LayeredGraph layered_graph; /* empty without a break */
  Arc *centred_arcs;          /* dynamic array; see symmetry.h */
  const Arc *arcs;            /* dynamic array: one of those two, or else those of `graph` */
  BlockMatcher *match_block;
  PricerScratch *scratch;       /* by thread */
  int stop_count, vertex_count; /* equal without a break */
  int interval_count;
  int max_degree; /* the most arcs out of a vertex in either direction */
  double intervals_per_unit;
  bool is_symmetric;         /* from symmetry_check_graph */
  ArcEffect *arc_effects;    /* dynamic array, [arc][direction], if labels have a LabelState */
  double *latest_departures; /* from resources_compute_latest_departures; built lazily */

  /* The duals of the last labelling. */
  CutMasks subset_rows, entered_sets;
  double *penalties;    /* dynamic array: negated subset-row duals, descending */
  double *entry_prices; /* dynamic array: negated duals of entered_sets */
  double *stop_duals;   /* by stop; 0 at the depot */
  double vehicle_dual;

  LabellingPass pass;
  MultiplierSearch tables;
  OldTables old_tables;
  double table_margin;           /* of the last LabellingOptions */
  LabellingHistory histories[2]; /* of the whole graph, and of sparse graphs */
  double label_threshold;        /* the labels up to the midpoint cover all routes under this */
  double completion_threshold;   /* the same past the midpoint */
  bool is_truncated;             /* the last pricer_label */
  Direction directions[2];       /* forward, backward */
};

/* Rebuilds both directions' all_arcs, without costs, from pricer->graph. */
void pricer_build_arc_lists(Pricer *pricer);

/* Computes the reduced arc costs and subset-row penalties, and selects each direction's arcs. */
void pricer_set_duals(Pricer *pricer, const Duals *duals, const LabellingOptions *options);

/* Returns the estimated dual of one unit of a capacity, or 0: the slope of the linear regression of
 * the customer duals on the resource that explains them best. Sets *best to that resource. Skips
 * each resource for which `slacks` is INFINITY. */
double pricer_estimate_capacity_price(const Pricer *pricer, const double *slacks,
                                      ResourceKind *best);

/* Returns the reduced cost of `route` without waiting, a break and the subset rows. */
double pricer_sum_arc_costs(const Pricer *pricer, RouteView route);

/* Whether `label_cost` equals the reduced cost of `route`, recomputed from the duals of the last
 * labelling, up to rounding. For assertions. */
bool pricer_verify_reduced_cost(const Pricer *pricer, RouteView route, double label_cost);

/* Runs body(context, index, scratch) for each index in [0, count), on all threads if `is_parallel`.
 * Returns false if cancelled. */
bool pricer_for_each(Pricer *pricer, int count, bool is_parallel,
                     void (*body)(void *context, int index, PricerScratch *scratch), void *context);

/* Whether the labels exceed this vehicle type's fraction of settings->memory_limit. */
bool pricer_exceeds_memory_limit(const Pricer *pricer);

/* Sets the demands and the dominance rule of the following passes. */
void pass_set_options(Pricer *pricer, const LabellingOptions *options);

/* Relaxes the following passes by the capacities that dominance compares, unless a cycle would then
 * be free. Their labels still give valid completion bounds, and enumeration still enforces the
 * capacities. */
void pass_drop_compared_resources(Pricer *pricer);

/* Sets pricer->pass to the pricing problem under those options, without completion tables. */
void pass_init(Pricer *pricer);

/* Requires pass_init with heuristic dominance. Appends routes to `found`, and returns false if
 * truncated. */
bool labelling_run_heuristic(Pricer *pricer, const LabellingOptions *options, WorkUnits max_work,
                             RouteList *found);

/* Discards all labels, and labels pricer->pass until the two directions meet, or until
 * pricer_get_work exceeds `max_work`. */
LabellingStatus labelling_run_to_midpoint(Pricer *pricer, WorkUnits max_work);

/* Extends the backward labels (with `both_directions`, the forward ones too) past the midpoint, if
 * they lie on a route that costs less than `below`. */
LabellingStatus labelling_run_past_midpoint(Pricer *pricer, double below, bool both_directions,
                                            WorkUnits max_work);

/* Returns the minimum of `below` and the costs of all routes in the current pass, or -INFINITY if
 * cancelled. Appends up to `max_routes` of the least costly to `found`, in order. If the directions
 * have not met, it considers only the forward labels. */
double concatenation_find_routes(Pricer *pricer, double below, int max_routes, RouteList *found);

/* Returns the minimum of `below` and the reduced costs of all concatenations of `extended` (from
 * label_traverse_arc) with a label of `opposite` at the same vertex. With `accepts_any`, returns
 * the first cost less than `below`. Sets *partner unless it is null. */
double completion_find_min_cost(const Pricer *pricer, const Direction *opposite,
                                const Label *extended, double below, bool accepts_any,
                                const Label **partner, WorkUnits *work);

/* Writes the price of one unit of each limit. */
void pricer_compute_multipliers(const Pricer *pricer, double price, const PriceSplit *split,
                                double *multipliers);

/* Sets the dynamic array *costs, [interval][vertex], to a lower bound on the cost of each opposite
 * label that may follow such an arrival in `direction`, less `offset`. */
void completion_build_table(Pricer *pricer, const Direction *direction, double offset,
                            float **costs);

/* Discards the completion tables, and starts the search for new ones. Requires pass_init with exact
 * options. pricer->tables.is_exhausted is set if there is nothing to relax. */
void completion_tables_reset(Pricer *pricer, double threshold);

/* Solves one more relaxation, which replaces pricer->pass and the labels. Never returns
 * LABELLING_OVERFILLED. */
LabellingStatus completion_tables_add(Pricer *pricer, WorkUnits max_work);

/* Writes the label's customers into the dynamic array *path, starting at the root label. */
void label_get_path(const Pricer *pricer, const Label *label, int **path);

/* Returns the customer at `vertex`, or 0 for the source and the sink: see break_layers.h. */
static ALWAYS_INLINE int pricer_get_stop(const Pricer *pricer, int vertex) {
  return vertex >= pricer->stop_count ? vertex - pricer->stop_count : vertex;
}

static inline bool pricer_is_sparse(const Pricer *pricer) {
  return pricer->directions[0].arcs == &pricer->directions[0].sparse_arcs;
}

static inline LabellingHistory *pricer_get_history(Pricer *pricer) {
  return &pricer->histories[pricer_is_sparse(pricer)];
}

/* Returns the main resource in units of intervals, counted in forward direction. */
static ALWAYS_INLINE double direction_get_offset(const Pricer *pricer, const Direction *direction,
                                                 double main_resource) {
  double forward_value = direction->is_forward ? main_resource : -main_resource;
  return (forward_value - pricer->resources->main_min) * pricer->intervals_per_unit;
}

/* Intervals are numbered in processing order, so backward interval 0 is forward's last. */
static ALWAYS_INLINE int direction_get_interval(const Pricer *pricer, const Direction *direction,
                                                double main_resource) {
  int last = pricer->interval_count - 1;
  double offset = direction_get_offset(pricer, direction, main_resource);
  int interval = (int)CLAMP(offset, 0, last);
  return direction->is_forward ? interval : last - interval;
}

/* Returns a tick in processing order that is at most that of `main_resource`, despite rounding. It
 * is monotone in `main_resource`. */
static ALWAYS_INLINE int direction_get_tick(const Pricer *pricer, const Direction *direction,
                                            double main_resource) {
  double offset = direction_get_offset(pricer, direction, main_resource);
  double tick =
      TICKS_PER_INTERVAL * (direction->is_forward ? offset : pricer->interval_count - offset) - 1;
  return (int)CLAMP(tick, 0, UINT16_MAX);
}

/* Returns the entry of direction->min_completions for an arrival with `main_resource`. */
static ALWAYS_INLINE double direction_get_min_completion(const Pricer *pricer,
                                                         const Direction *direction,
                                                         double main_resource, int vertex) {
  int interval = direction_get_interval(pricer, direction, main_resource);
  return direction->min_completions[interval * pricer->vertex_count + vertex];
}

/* Returns `arc` without its cost and cut memory. */
static ALWAYS_INLINE OrientedArc direction_orient_arc(const Direction *direction, const Arc *arc) {
  if (direction->is_forward)
    return (OrientedArc){
        .time = arc->time, .earliest = arc->earliest, .latest = arc->latest, .to = arc->to};
  return (OrientedArc){
      .time = arc->time, .earliest = -arc->latest, .latest = -arc->earliest, .to = arc->from};
}

/* `index` is in direction->arcs. */
static ALWAYS_INLINE OrientedArc direction_get_arc(const Pricer *pricer, const Direction *direction,
                                                   int index) {
  const Arc *graph_arc = &pricer->arcs[direction->arcs->arc_indices[index]];
  OrientedArc arc = direction_orient_arc(direction, graph_arc);
  arc.cost =
      direction->arcs->arcs[index].cost + pricer->pass.multipliers[LIMIT_DURATION] * arc.time;
  arc.effect_index = 2 * direction->arcs->arc_indices[index] + !direction->is_forward;
  if (pricer->pass.cut_words)
    arc.cut_memory_mask =
        cut_masks_get_memory_mask(&pricer->subset_rows, pricer_get_stop(pricer, graph_arc->from),
                                  pricer_get_stop(pricer, graph_arc->to));
  return arc;
}

static ALWAYS_INLINE double get_capacity_price(const double *multipliers,
                                               const double *consumption) {
  static_assert(CAPACITY_COUNT == 3);
  return multipliers[0] * consumption[0] + multipliers[1] * consumption[1] +
         multipliers[2] * consumption[2];
}

/* Returns a float that is at most `value`. */
static ALWAYS_INLINE float round_down_to_float(double value) {
  if (value >= FLT_MAX) return value == INFINITY ? INFINITY : FLT_MAX;
  return (float)(value - fabs(value) * FLT_EPSILON - FLT_MIN);
}
