#include "worker/colgen/pricing_stages.h"

#include "worker/colgen/column_generation.h"
#include "worker/primal/scheduler.h"
#include "worker/rmp/column_pool.h"
#include "worker/rmp/load_checks.h"

#include <string.h>

/* The cycles of so many of the best ng-routes are forbidden when elementary labelling is slow. */
enum { MAX_CYCLIC_ROUTES = 10 };
/* Completion tables cover the routes whose reduced cost is within this fraction of a typical
 * route's cost, since those may become negative while the tables are reused. */
constexpr double TABLE_MARGIN_FRACTION = 0.01;

static PricingStage get_first_stage(const Worker *worker) {
  return worker_is_enabled(worker, TECHNIQUE_STAGED_PRICING) ? STAGE_HEURISTIC_DOMINANCE
                                                             : STAGE_EXACT;
}

PricingRound pricing_round_new(Subproblem *subproblem, WorkUnits work_limit) {
  const Worker *worker = subproblem->rmp->worker;
  return (PricingRound){.subproblem = subproblem,
                        .rmp = subproblem->rmp,
                        .stage = get_first_stage(worker),
                        .work_limit = work_limit,
                        .remote.kind = TASK_PRICING,
                        .lookahead = lookahead_new(subproblem->rmp)};
}

void pricing_round_clear(PricingRound *round) {
  arrfree(round->point);
  route_list_clear(&round->found);
  route_list_clear(&round->admissible);
  route_list_clear(&round->cyclic);
  remote_pricing_clear(&round->remote);
  lookahead_clear(&round->lookahead);
}

static int get_max_routes(const Rmp *rmp) { return 2 * rmp->base_row_count + 50; }

/* Routes at or above this reduced cost are not sought. */
static double get_threshold(const PricingRound *round) {
  return -fmax(rmp_get_tolerance(round->rmp),
               round->tolerance / MAX(1, rmp_get_max_route_count(round->rmp)));
}

static bool considers_loads(const PricingRound *round, int type) {
  return !round->ignores_loads && !round->rmp->defers_loading &&
         oracle_is_constraint_active(round->rmp->worker->oracle, type);
}

/* The intermediate stage is either the whole graph with heuristic dominance, or a reduced graph
 * with full dominance. On long routes the latter costs almost as much as exact pricing, but it sees
 * subset rows and gives completion bounds. */
static bool uses_whole_graph(const PricingRound *round, int type) {
  const Worker *worker = round->rmp->worker;
  return round->stage == STAGE_INTERMEDIATE && !considers_loads(round, type) &&
         !round->subproblem->is_elementary &&
         worker_estimate_route_length(worker) >= WORKER_PARAMETER(worker, WHOLE_GRAPH_MIN_LENGTH);
}

/* Whether so many new columns justify another call of the same method. */
static bool has_enough_columns(const Rmp *rmp, int column_count) {
  return column_count >=
         WORKER_PARAMETER(rmp->worker, MIN_COLUMNS_PER_ROW) * rmp->base_row_count + 1;
}

/* Routes that fill the floor's area are seldom feasible, and some customers' items waste more area
 * than others'. So each customer's margin follows the fraction of its routes that are infeasible,
 * or that the predictor expects to be. */
static void update_margins(const PricingRound *round, int type) {
  Worker *worker = round->rmp->worker;
  int stop_count = worker->instance->stop_count;
  bool is_checked = loading_checks_on_entry(round->rmp);
  g_autofree int *totals = g_new0(int, stop_count);
  g_autofree double *rejections = g_new0(double, stop_count);
  bool is_predicted = loading_predicts_on_entry(worker);
  for (int r = 0; r < route_list_count(&round->found); r++) {
    RouteView route = route_list_get(&round->found, r);
    PackingStatus status =
        route_is_elementary(route) ? oracle_lookup_route(worker->oracle, route) : PACKING_UNKNOWN;
    double risk = status == PACKING_INFEASIBLE;
    if (is_predicted && status == PACKING_UNKNOWN)
      risk = route_is_elementary(route) ? oracle_lookup_risk(worker->oracle, route) : NAN;
    if (is_predicted ? isnan(risk) : is_checked && status == PACKING_UNKNOWN) continue;
    for (int k = 0; k < route.count; k++) {
      totals[route.customers[k]]++;
      rejections[route.customers[k]] += risk;
    }
  }
  double *margins = worker->pricing->types[type].margins;
  double target = is_predicted ? WORKER_PARAMETER(worker, REJECTED_OF_PREDICTED)
                  : is_checked ? WORKER_PARAMETER(worker, REJECTED_OF_CHECKED)
                               : WORKER_PARAMETER(worker, REJECTED_OF_ALL);
  double step = WORKER_PARAMETER(worker, MARGIN_STEP);
  for (int c = 1; c < stop_count; c++)
    margins[c] =
        fmax(0, margins[c] + step * (rejections[c] - target * totals[c]) / (totals[c] + 3));
}

static void force_arcs(PricingRound *round, RouteView route) {
  const Worker *worker = round->rmp->worker;
  size_t stop_count = worker->instance->stop_count;
  for (int k = 1; k < route.count; k++) {
    uint8_t *lifetime =
        &worker->pricing->forced_arcs[route.customers[k - 1] * stop_count + route.customers[k]];
    *lifetime = MAX(*lifetime, (uint8_t)WORKER_PARAMETER(worker, FORCED_ARC_LIFETIME));
  }
}

static void age_forced_arcs(const Worker *worker) {
  uint8_t *lifetimes = worker->pricing->forced_arcs;
  size_t stop_count = worker->instance->stop_count;
  for (size_t arc = 0; arc < stop_count * stop_count; arc++)
    lifetimes[arc] -= lifetimes[arc] != 0 && lifetimes[arc] != FORCED_FOR_EVER;
}

/* Only a graph that did not enforce the weight limit when it was labelled gives such a route. */
static bool is_overweight(const PricingRound *round, RouteView route) {

  const Resources *resources = &round->rmp->worker->pricing->types[route.type].resources;
  double weight = 0;
  for (int k = 0; k < route.count; k++)
    weight += resources->demands[route.customers[k]][RESOURCE_WEIGHT];
  /* A graph that enforces the limit adds the weights in another order. */
  double slack = round->rmp->network->graphs[route.type].enforces_weight ? 1 + 1e-9 : 1;
  return weight > slack * resources->limits[RESOURCE_WEIGHT];
}

typedef struct {
  int column_count;   /* that entered the LP */
  int rejected_count; /* routes that no plan may use, for their load or their single stop */
  bool has_overweight_route;
} OfferResult;

/* Offers the master the admissible routes of round->found, and empties that list. */
static OfferResult offer_routes(PricingRound *round, int type) {
  Worker *worker = round->rmp->worker;
  const Instance *instance = worker->instance;

  OfferResult result = {};
  bool should_force_arcs = round->stage == STAGE_EXACT || uses_whole_graph(round, type);
  route_list_reset(&round->admissible);
  for (int r = 0; r < route_list_count(&round->found); r++) {
    RouteView route = route_list_get(&round->found, r);
    if (should_force_arcs) force_arcs(round, route);
    bool is_elementary = route_is_elementary(route);
    if (is_overweight(round, route))
      result.has_overweight_route = true;
    else if (route.count <= (int)instance->no_single_stop_routes ||
             (is_elementary && !round->rmp->defers_loading &&
              oracle_lookup_route(worker->oracle, route) == PACKING_INFEASIBLE))
      result.rejected_count++;
    else if (is_elementary || !round->subproblem->is_elementary)
      route_list_add(&round->admissible, instance, route);
  }
  int known_count = oracle_count_infeasible_sets(worker->oracle);
  result.column_count = rmp_offer_routes(round->rmp, &round->admissible);
  round->column_count += result.column_count;
  if (round->stage == STAGE_HEURISTIC_DOMINANCE && considers_loads(round, type))
    update_margins(round, type);
  route_list_reset(&round->found);
  result.rejected_count += oracle_count_infeasible_sets(worker->oracle) - known_count;
  return result;
}

static LabellingOptions get_labelling_options(const PricingRound *round, int type) {
  const Rmp *rmp = round->rmp;
  const Worker *worker = rmp->worker;
  LabellingOptions options = {.below = get_threshold(round),
                              .max_routes = get_max_routes(rmp),
                              .may_stop_early = true,
                              .work_limit = round->work_limit};
  if (!considers_loads(round, type) && !round->subproblem->is_elementary) {
    options.may_reuse_tables = round->stage == STAGE_INTERMEDIATE;
    double route_cost =
        fabs(rmp->bound) * worker_estimate_route_length(worker) / worker->instance->stop_count;
    options.table_margin = fmax(
        0, fmin(TABLE_MARGIN_FRACTION * route_cost, worker_get_cutoff_bound(worker) - rmp->bound));
  }
  if (uses_whole_graph(round, type)) {
    options.enforce_weight = options.heuristic_dominance = true;
  } else if (round->stage != STAGE_EXACT) {
    double arc_count = oracle_is_constraint_active(worker->oracle, type)
                           ? WORKER_PARAMETER(worker, HEURISTIC_ARCS_LOADING)
                           : WORKER_PARAMETER(worker, HEURISTIC_ARCS);
    options.forced_arcs = worker->pricing->forced_arcs;
    options.max_arcs_per_stop = (int)arc_count << round->stage;
    options.enforce_weight = true;
    options.heuristic_dominance = round->stage == STAGE_HEURISTIC_DOMINANCE;
    if (options.heuristic_dominance && considers_loads(round, type))
      options.margins = worker->pricing->types[type].margins;
  }
  return options;
}

static bool is_remote(const PricingRound *round, int type) {
  return round->remote.calls[0].part_counts[type] > 0;
}

static LabellingResult label_locally(PricingRound *round, const double *duals, int type) {
  LabellingOptions options = get_labelling_options(round, type);
  Duals type_duals = rmp_get_duals(round->rmp, duals, type);
  PricerLease lease = network_acquire_pricer(round->rmp->network, type);
  double min_cost = pricer_label(lease.pricer, &type_duals, &options, &round->found);
  bool is_truncated = pricer_is_truncated(lease.pricer);
  return (LabellingResult){min_cost, is_truncated, network_release_pricer(&lease)};
}

/* Labels ng-routes into round->found. */
static LabellingResult label_ng_routes(PricingRound *round, const double *duals, int type) {
  Worker *worker = round->rmp->worker;
  LabellingResult result =
      is_remote(round, type) ? remote_pricing_finish(&round->remote, 0, worker, type, &round->found)
                             : label_locally(round, duals, type);
  round->is_truncated |= round->stage == STAGE_EXACT && result.is_truncated;
  round->subproblem->pricing.has_fresh_labels &= !is_remote(round, type);
  round->subproblem->pricing.work[round->stage] += result.work;
  if (is_remote(round, type)) worker->work += result.work;
  worker->stats->pricing_calls++;
  return result;
}

/* Turns the ng-labels into completion bounds. False if that reached a limit. */
static bool compute_completion_bounds(PricingRound *round, int type) {
  PricerLease lease = network_acquire_pricer(round->rmp->network, type);
  bool is_complete = pricer_complete(lease.pricer, get_threshold(round), false, round->work_limit);
  network_release_pricer(&lease);
  return is_complete;
}

/* Labels elementary routes that contain no known infeasible set, with a growing beam, until one
 * enters the LP or none is left. Returns a lower bound on their reduced costs. */
static double label_elementary_routes(PricingRound *round, int type, EnumerationRule rule,
                                      double alpha) {
  Worker *worker = round->rmp->worker;
  int *beam_width = &round->subproblem->pricing.beam_width;
  EnumerationOptions options = {.rule = rule,
                                .alpha = alpha,
                                .below = get_threshold(round),
                                .abort_below = -INFINITY,
                                .beam =
                                    MAX((int)WORKER_PARAMETER(worker, INITIAL_BEAM), *beam_width),
                                .max_routes = 2 * get_max_routes(round->rmp)};
  for (int pass = 1;; pass++) {
    options.max_routes = MAX(options.max_routes, options.beam / 10 * 3);
    PricerLease lease = network_acquire_pricer(round->rmp->network, type);
    EnumerationResult result = pricer_enumerate(lease.pricer, &options, &round->found);
    network_release_pricer(&lease);
    int route_count = route_list_count(&round->found);
    OfferResult offer = offer_routes(round, type);
    bool is_complete = result.complete_below >= options.below;
    *beam_width = is_complete || route_count == options.max_routes
                      ? options.beam / 4 * 3
                      : MIN(2 * options.beam, INT_MAX / 4);
    round->is_truncated |= result.is_truncated && round->stage == STAGE_EXACT;
    bool is_exhausted =
        !offer.rejected_count && (is_complete || route_count > 0 || round->stage != STAGE_EXACT);
    if (offer.column_count || is_exhausted || result.is_truncated ||
        pass == round->subproblem->policy->max_elementary_passes) {
      bool is_exact =
          rule != ENUMERATE_AREA_DOMINANCE || !oracle_is_constraint_active(worker->oracle, type);
      return is_exact ? result.least : -INFINITY;
    }
    if (!offer.rejected_count) options.beam = *beam_width = MIN(4 * options.beam, INT_MAX / 4);
  }
}

/* The pricing of Zhang et al.: area dominance with a decreasing factor, then an exact rule. With
 * same-set dominance the exact rule is fast enough to come first. */
static double solve_elementary_problem(PricingRound *round, int type) {
  Worker *worker = round->rmp->worker;
  round->is_truncated |= !compute_completion_bounds(round, type);
  round->subproblem->pricing.has_fresh_labels = false;
  bool has_loading = oracle_is_constraint_active(worker->oracle, type);
  bool is_approximate = has_loading && worker->settings->dominance == DOMINANCE_APPROXIMATE;
  bool is_covering = !worker_is_enabled(worker, TECHNIQUE_SAME_SET_DOMINANCE);
  int column_count = round->column_count;
  for (int step = 0; step < 3 && has_loading && (is_approximate || is_covering); step++)
    if (!round->is_truncated && round->column_count == column_count)
      label_elementary_routes(round, type, ENUMERATE_AREA_DOMINANCE,
                              worker->settings->alpha - 0.1 * step);
  round->is_approximate |= is_approximate;
  if (is_approximate || round->is_truncated || round->column_count > column_count) return -INFINITY;
  return label_elementary_routes(round, type,
                                 is_covering ? ENUMERATE_ITEM_COVERING : ENUMERATE_SAME_SET, 0);
}

static void collect_cyclic_routes(PricingRound *round) {
  route_list_reset(&round->cyclic);
  for (int r = 0; r < MIN(route_list_count(&round->found), MAX_CYCLIC_ROUTES); r++) {
    RouteView route = route_list_get(&round->found, r);
    if (!route_is_elementary(route))
      route_list_add(&round->cyclic, round->rmp->worker->instance, route);
  }
}

/* A negative cycle weakens the completion bounds, and elementary labelling then extends many
 * useless labels. An elementary master never shows that cycle, so it is forbidden here. */
static void forbid_collected_cycles(PricingRound *round) {
  int max_size = (int)WORKER_PARAMETER(round->rmp->worker, MAX_GROWN_NG_SIZE);
  for (int r = 0; r < route_list_count(&round->cyclic); r++)
    ng_sets_forbid_cycles(&round->rmp->network->ng_sets, route_list_get(&round->cyclic, r),
                          max_size, INT_MAX);
}

static void price_heuristically(PricingRound *round, const double *duals, int type) {
  label_ng_routes(round, duals, type);
  OfferResult offer = offer_routes(round, type);
  /* ng-labels ignore the known infeasible sets, and elementary labels do not. */
  if (round->stage == STAGE_INTERMEDIATE && !uses_whole_graph(round, type) &&
      !is_remote(round, type) && offer.rejected_count > offer.column_count &&
      !has_enough_columns(round->rmp, offer.column_count) && compute_completion_bounds(round, type))
    label_elementary_routes(round, type, ENUMERATE_SAME_SET, 0);
}

/* Returns a lower bound on the reduced cost of every route of the type that a plan may use. */
static double price_exactly(PricingRound *round, const double *duals, int type) {
  Subproblem *subproblem = round->subproblem;
  Worker *worker = round->rmp->worker;

  /* 1. The ng-route relaxation, whose optimum is such a bound. */

  double threshold = get_threshold(round);
  LabellingResult labelling = label_ng_routes(round, duals, type);
  double min_cost = labelling.min_cost;
  if (!worker_is_enabled(worker, TECHNIQUE_NG_ROUTES)) route_list_reset(&round->found);
  if (subproblem->is_elementary) collect_cyclic_routes(round);
  OfferResult offer = offer_routes(round, type);

  if (round->is_truncated || min_cost >= threshold) return min_cost;

  /* 2. If only routes that no plan may use are negative, the relaxation is tightened: first by the
   * weight limit, then by elementarity and the known infeasible sets. */
  if (offer.has_overweight_route && offer.column_count == 0) {
    subproblem->network->graphs[type].enforces_weight = round->has_tightened = true;
    lookahead_clear(&round->lookahead); /* whose routes would pass as within the weight limit */
  } else if (!subproblem->is_elementary && offer.rejected_count) {
    colgen_require_elementary(subproblem);
    round->has_tightened = true;
  } else if (subproblem->is_elementary && !is_remote(round, type) &&
             !has_enough_columns(round->rmp, offer.column_count)) {
    /* 3. The elementary problem, pruned by the relaxation's completion bounds. */
    WorkUnits start_work = worker->work;
    min_cost = fmax(min_cost, solve_elementary_problem(round, type));
    if (worker->work - start_work > 3 * labelling.work) forbid_collected_cycles(round);
  }
  return min_cost;
}

/* Elementary labelling needs the ng-labels on this rank. */
static bool may_need_labels(const PricingRound *round) {
  if (round->ignores_loads || round->stage == STAGE_HEURISTIC_DOMINANCE) return false;
  if (round->stage == STAGE_EXACT) return round->subproblem->is_elementary;
  return !round->rmp->defers_loading && loading_is_active(round->rmp->worker);
}

/* The first stage spends its time on selecting arcs, which each part would repeat. The dual ascent
 * uses the ranks for further dual vectors. */
static void start_remote_labelling(PricingRound *round, const double *duals) {
  const Worker *worker = round->rmp->worker;
  const WorkUnits *work = round->subproblem->pricing.work;
  PricingStage stage = round->stage;
  memset(round->remote.calls[0].part_counts, 0, sizeof round->remote.calls[0].part_counts);
  if (worker_count_helper_ranks(worker) == 0 || may_need_labels(round)) return;
  LabellingOptions options[MAX_VEHICLE_TYPES];
  for (int type = 0; type < worker->instance->type_count; type++)
    options[type] = get_labelling_options(round, type);
  bool is_first = stage == STAGE_HEURISTIC_DOMINANCE;
  remote_pricing_start(&round->remote, round->rmp, duals, options,
                       work[stage] || is_first ? work[stage] : work[stage - 1],
                       !is_first && !round->ignores_loads);
}

static void begin_call(PricingRound *round, const double *duals) {
  PricingHistory *history = &round->subproblem->pricing;
  start_remote_labelling(round, duals);
  round->column_count = 0;
  round->has_tightened = round->is_truncated = round->is_approximate = false;

  history->work[round->stage] = 0;
  history->has_fresh_labels = round->stage == STAGE_EXACT;
  if (round->stage == STAGE_EXACT || uses_whole_graph(round, 0))
    age_forced_arcs(round->rmp->worker);
}

static void raise_bound(PricingRound *round, double bound) {
  if (!(bound > round->rmp->bound)) return;
  round->rmp->bound = bound;
  subproblem_report_bound(round->subproblem);
}

static void record_bound(PricingRound *round, const double *duals, const double *min_costs) {
  Rmp *rmp = round->rmp;
  PricingHistory *history = &round->subproblem->pricing;
  int row_count = lp_get_row_count(rmp->lp);
  arrresize(history->duals, row_count);
  memcpy(history->duals, duals, row_count * sizeof *duals);
  history->bound = rmp_compute_lagrangian_bound(rmp, duals, min_costs);
  raise_bound(round, history->bound);
}

void pricing_round_run(PricingRound *round, const double *duals) {
  begin_call(round, duals);
  double min_costs[MAX_VEHICLE_TYPES];
  for (int type = 0; type < round->rmp->worker->instance->type_count; type++) {
    if (round->stage == STAGE_EXACT)
      min_costs[type] = price_exactly(round, duals, type);
    else
      price_heuristically(round, duals, type);
  }
  if (round->stage == STAGE_EXACT) record_bound(round, duals, min_costs);
}

/* At the exact stage this rank prices at the same duals. Duals far from the optimum can make exact
 * labelling very slow, so its work is limited. */
static void start_lookahead(PricingRound *round) {
  Rmp *rmp = round->rmp;
  Worker *worker = rmp->worker;
  const WorkUnits *work = round->subproblem->pricing.work;
  WorkUnits expected_work = MAX(work[STAGE_INTERMEDIATE], work[STAGE_EXACT]);
  if (round->stage == STAGE_EXACT ||
      (double)expected_work < WORKER_PARAMETER(worker, MIN_PART_WORK) ||
      !worker_is_enabled(worker, TECHNIQUE_NG_ROUTES))
    return;
  LabellingOptions options = {.below = get_threshold(round),
                              .max_routes = get_max_routes(rmp),
                              .work_limit = MIN(round->work_limit, 10 * expected_work)};
  lookahead_start(&round->lookahead, rmp->duals, options, 0, 0);
}

bool pricing_round_look_ahead(PricingRound *round) {
  if (!round->subproblem->policy->is_main) return false;
  LookaheadResult result;
  if (lookahead_finish(&round->lookahead, &round->found, &result)) {
    raise_bound(round, result.bound);
    PricingStage stage = round->stage;
    round->stage = STAGE_EXACT;
    int column_count = offer_routes(round, 0).column_count;
    round->stage = stage;
    if (column_count > 0) return true;
  }
  if (round->lookahead.pending_count == 0) start_lookahead(round);
  return false;
}

/* Moves round->found to round->admissible. An overweight route makes its graph enforce the limit.
 */
static void admit_unchecked_routes(PricingRound *round, bool should_force_arcs) {
  const Instance *instance = round->rmp->worker->instance;
  for (int r = 0; r < route_list_count(&round->found); r++) {
    RouteView route = route_list_get(&round->found, r);
    if (should_force_arcs) force_arcs(round, route);
    if (is_overweight(round, route))
      round->rmp->network->graphs[route.type].enforces_weight = true;
    else
      route_list_add(&round->admissible, instance, route);
  }
  route_list_reset(&round->found);
}

void pricing_round_label(PricingRound *round, const double *duals) {
  begin_call(round, duals);
  route_list_reset(&round->admissible);
  double min_costs[MAX_VEHICLE_TYPES];
  for (int type = 0; type < round->rmp->worker->instance->type_count; type++) {
    min_costs[type] = label_ng_routes(round, duals, type).min_cost;
    admit_unchecked_routes(round, round->stage == STAGE_EXACT || uses_whole_graph(round, type));
  }
  if (round->stage == STAGE_EXACT) record_bound(round, duals, min_costs);
}

/* The first stage keeps a rank for each further vehicle type. */
bool pricing_round_start_labelling(PricingRound *round, const double *duals, double tag) {
  return lookahead_start(&round->lookahead, duals, get_labelling_options(round, 0), tag,
                         round->rmp->worker->instance->type_count - 1);
}

bool pricing_round_finish_labelling(PricingRound *round, LookaheadResult *result) {
  if (!lookahead_finish(&round->lookahead, &round->found, result)) return false;
  raise_bound(round, result->bound);
  age_forced_arcs(round->rmp->worker);
  round->rmp->worker->stats->pricing_calls += round->rmp->worker->instance->type_count;
  route_list_reset(&round->admissible);
  admit_unchecked_routes(round, true);
  return true;
}

/* A heuristic stage is kept while it finds many routes, or is far cheaper than the next. With loads
 * to check, the later stages find mostly infeasible routes, so less is asked of the first. */
PricingStage pricing_round_select_stage(const PricingRound *round) {
  const Worker *worker = round->rmp->worker;
  const WorkUnits *work = round->subproblem->pricing.work;
  PricingStage stage = round->stage;
  if (stage == STAGE_EXACT) {
    PricingStage previous = stage - 1;
    bool should_go_back = round->column_count && work[stage] > 5 * work[previous];
    return should_go_back ? MAX(previous, get_first_stage(worker)) : stage;
  }
  double min_columns_per_row = stage == STAGE_HEURISTIC_DOMINANCE && loading_is_active(worker)
                                   ? WORKER_PARAMETER(worker, MIN_COLUMNS_PER_ROW_LOADING)
                                   : WORKER_PARAMETER(worker, MIN_COLUMNS_PER_ROW);
  bool is_productive = round->column_count >= min_columns_per_row * round->rmp->base_row_count;
  PricingStage next = stage + 1;
  bool is_cheap = round->column_count > 0 && work[next] > 10 * work[stage];
  return is_productive || is_cheap ? stage : next;
}
