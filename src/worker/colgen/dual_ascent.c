#include "worker/colgen/dual_ascent.h"

#include "model/bound.h"
#include "worker/colgen/column_generation.h"
#include "worker/colgen/pricing_stages.h"
#include "worker/cuts/separation.h"
#include "worker/primal/scheduler.h"
#include "worker/rmp/column_pool.h"
#include "worker/rmp/proximal_master.h"
#include "worker/tree/node_codec.h"

/* How many tolerances the bound may lie below the estimate: at the end, between rounds of cuts, and
 * there once exact pricing has taken most of the work. The next round outdates such a bound. */
constexpr double FINAL_TOLERANCES = 2.5;
constexpr double ROUND_TOLERANCES = 6;
constexpr double SLOW_ROUND_TOLERANCES = 15;
/* The best target of an exact call is not known in advance, so idle ranks try these multiples. */
constexpr double LOSS_FACTORS[] = {1, 0.45, 2};
/* The ranks that run the second stage at once, and the tag of such a call. */
enum { MAX_HEURISTIC_RANKS = 4, HEURISTIC_TAG = -1 };
/* On an infeasible instance the estimate rises for ever. */
enum { MAX_CUT_ROUNDS = 40 };

typedef struct {
  Subproblem *root;
  ProximalMaster *master;
  PricingRound round;
  double dual_scale; /* the mean dual of a customer */
  double step_factor;

  double loss;       /* what the Lagrangian bound is expected to lose from the estimate */
  double exact_loss; /* that of the last exact call */
  int pending_heuristic_count, heuristic_result_count; /* of the second stage, on other ranks */
  int exact_call_count;                                /* that have ended */
  WorkUnits exact_work_limit;
  WorkUnits exact_work, iteration_work; /* totals of price_exactly and of run_iteration */
} DualAscent;

static double compute_detour_cost(const Instance *instance, int customer) {
  double nearest = INFINITY, second = INFINITY;
  for (int other = 0; other < instance->stop_count; other++) {
    double distance = other == customer ? INFINITY : instance_distance(instance, other, customer);
    second = MIN(second, MAX(nearest, distance));
    nearest = MIN(nearest, distance);
  }
  return isfinite(second) ? (nearest + second) / 2 : 0;
}

/* Each customer pays for its fraction of a round trip. The rest of the incumbent's cost is divided
 * half equally, and half by the distances to the nearest neighbours. The caller frees the result.
 */
static double *estimate_duals(const Rmp *rmp, double *mean_dual) {
  const Instance *instance = rmp->worker->instance;
  int count = instance->stop_count - 1;
  double *duals = g_new0(double, lp_get_row_count(rmp->lp)), radial_total = 0, detour_total = 0;
  g_autofree double *radial_costs = bound_compute_radial_costs(instance, rmp->worker->cancellation);
  g_autofree double *detours = g_new(double, instance->stop_count);
  for (int c = 1; c <= count; c++) {
    radial_total += duals[c] = isfinite(radial_costs[c]) ? radial_costs[c] : 0;
    detour_total += detours[c] = compute_detour_cost(instance, c);
  }
  const Plan *incumbent = worker_get_incumbent(rmp->worker);
  double remainder = incumbent ? fmax(0, 0.95 * incumbent->cost - radial_total) : detour_total;
  for (int c = 1; c <= count; c++) {
    double fraction =
        detour_total > 0 ? (detours[c] / detour_total + 1.0 / count) / 2 : 1.0 / count;
    duals[c] = fmin(duals[c] + fraction * remainder, instance->stops[c].penalty);
  }
  *mean_dual = fmax((radial_total + remainder) / count, 1e-9);
  return duals;
}

/* Returns the dual objective at the last duals, which is no bound. */
static double get_estimate(const DualAscent *ascent) { return ascent->root->pricing.estimate; }

static double compute_dual_objective(const DualAscent *ascent) {
  return rmp_compute_lagrangian_bound(ascent->root->rmp, proximal_get_duals(ascent->master),
                                      (double[MAX_VEHICLE_TYPES]){});
}

/* Adds the routes found to the master. Returns their least reduced cost under its duals, or 0. */
static double add_found_routes(DualAscent *ascent) {
  double min_cost = 0;
  const RouteList *found = &ascent->round.admissible;
  for (int r = 0; r < route_list_count(found); r++)
    min_cost = fmin(min_cost, proximal_add_route(ascent->master, route_list_get(found, r)));

  return min_cost;
}

static void update_estimate(DualAscent *ascent, double min_cost) {
  ascent->root->pricing.estimate = compute_dual_objective(ascent);
  ascent->loss = -min_cost * fmax(1, proximal_get_route_count(ascent->master));
}

static void prepare_heuristic_call(DualAscent *ascent, PricingStage stage) {
  ascent->round.stage = stage;
  ascent->round.work_limit = INT64_MAX;
  ascent->round.tolerance = 0;
}

static void price_heuristically(DualAscent *ascent, PricingStage stage) {
  prepare_heuristic_call(ascent, stage);
  pricing_round_label(&ascent->round, proximal_get_duals(ascent->master));
  update_estimate(ascent, add_found_routes(ascent));
}

/* Scaling the duals down by `max_loss` lifts the routes of slightly negative reduced cost to zero,
 * as in Farley's bound. That costs less than the Lagrangian term, and completion bounds prune far
 * more labels. Sets the round up for an exact call, and returns its duals, which the caller frees.
 */
static double *prepare_exact_call(DualAscent *ascent, double max_loss) {
  int row_count = lp_get_row_count(ascent->root->rmp->lp);
  double *duals = g_memdup2(proximal_get_duals(ascent->master), row_count * sizeof *duals);
  double factor = 1 - CLAMP(0.9 * max_loss / fabs(get_estimate(ascent)), 0, 0.5);
  for (int row = 0; row < row_count; row++) duals[row] *= factor;
  ascent->round.stage = STAGE_EXACT;
  ascent->round.work_limit = ascent->exact_work_limit;
  ascent->round.tolerance = 0.1 * max_loss;
  return duals;
}

/* `result.tag` is the call's max_loss. */
static void record_exact_call(DualAscent *ascent, LookaheadResult result) {
  update_estimate(ascent, add_found_routes(ascent));
  /* A truncated call that returns routes is progress enough. */
  if (result.is_truncated && route_list_count(&ascent->round.admissible) == 0 &&
      result.work >= ascent->exact_work_limit / 2)
    ascent->exact_work_limit *= 2;
  bool has_missed = get_estimate(ascent) - result.bound > 2 * result.tag;
  ascent->exact_loss =
      result.is_truncated || (has_missed && ascent->loss == 0) ? 3 * result.tag : ascent->loss;
  ascent->exact_call_count++;
}

static void price_exactly(DualAscent *ascent, double max_loss) {
  g_autofree double *duals = prepare_exact_call(ascent, max_loss);
  const PricingHistory *history = &ascent->root->pricing;
  pricing_round_label(&ascent->round, duals);
  ascent->exact_work += history->work[STAGE_EXACT];
  record_exact_call(ascent, (LookaheadResult){history->bound, max_loss, ascent->round.is_truncated,
                                              history->work[STAGE_EXACT]});
}

static void start_remote_calls(DualAscent *ascent, double max_loss) {

  for (size_t k = 0; k < G_N_ELEMENTS(LOSS_FACTORS); k++) {
    g_autofree double *duals = prepare_exact_call(ascent, LOSS_FACTORS[k] * max_loss);
    if (!pricing_round_start_labelling(&ascent->round, duals, LOSS_FACTORS[k] * max_loss)) return;
  }
}

/* The second stage takes several times as long as the first, which meanwhile goes on here. */
static void start_remote_heuristic(DualAscent *ascent) {
  const Worker *worker = ascent->root->rmp->worker;
  if (ascent->pending_heuristic_count * worker->instance->type_count >= MAX_HEURISTIC_RANKS ||
      (double)ascent->root->pricing.work[STAGE_HEURISTIC_DOMINANCE] <
          WORKER_PARAMETER(worker, MIN_PART_WORK))
    return;
  prepare_heuristic_call(ascent, STAGE_INTERMEDIATE);
  ascent->pending_heuristic_count += pricing_round_start_labelling(
      &ascent->round, proximal_get_duals(ascent->master), HEURISTIC_TAG);
}

static void collect_remote_calls(DualAscent *ascent) {
  WorkUnits *work = ascent->root->pricing.work;
  for (LookaheadResult result; pricing_round_finish_labelling(&ascent->round, &result);) {
    double loss = ascent->loss;
    if (result.tag == HEURISTIC_TAG) {
      work[STAGE_INTERMEDIATE] = result.work;
      ascent->pending_heuristic_count--;
      ascent->heuristic_result_count++;
      update_estimate(ascent, add_found_routes(ascent));
    } else {
      work[STAGE_EXACT] = result.work;
      ascent->exact_work += result.work / (int)G_N_ELEMENTS(LOSS_FACTORS);
      record_exact_call(ascent, result);
    }
    ascent->loss = fmax(ascent->loss, loss);
  }
}

/* It is never 0, since the proximal master converges only in the limit. */
static double get_tolerance(const DualAscent *ascent) {
  return fmax(colgen_get_tolerance(ascent->root->rmp->worker, get_estimate(ascent)),
              2e-4 * fabs(get_estimate(ascent)));
}

static bool is_finished(const DualAscent *ascent) {
  return worker_is_cancelled(ascent->root->rmp->worker) || rmp_is_cut_off(ascent->root->rmp);
}

/* Appends the master's best routes that the simplex master may use, and does not have anyway. */
static void collect_best_routes(const DualAscent *ascent, RouteList *routes) {
  const Rmp *rmp = ascent->root->rmp;
  const Instance *instance = rmp->worker->instance;
  RouteList best = {};
  proximal_get_best_routes(ascent->master, 10 * lp_get_row_count(rmp->lp), &best);
  for (int r = 0; r < route_list_count(&best); r++) {
    RouteView route = route_list_get(&best, r);
    if (route.count > 1 && route_is_resource_feasible(instance, route) &&
        (!ascent->root->is_elementary || route_is_elementary(route)))
      route_list_add(routes, instance, route);
  }
  route_list_clear(&best);
}

static void save_snapshot(const DualAscent *ascent) {
  RouteList routes = {};
  collect_best_routes(ascent, &routes);
  subproblem_save_snapshot(ascent->root, &routes);
  route_list_clear(&routes);
}

static void run_iteration(DualAscent *ascent, PricingStage stage) {
  Rmp *rmp = ascent->root->rmp;
  Worker *worker = rmp->worker;
  WorkUnits start_work = worker->work;
  /* Steps are usually far cheaper than pricing. */
  for (int step = 0;
       step < WORKER_PARAMETER(worker, ASCENT_STEPS) &&
       (step == 0 || 2 * (worker->work - start_work) < ascent->root->pricing.work[stage]);
       step++)
    proximal_step(ascent->master, ascent->step_factor * ascent->dual_scale);
  ascent->step_factor = fmax(WORKER_PARAMETER(worker, ASCENT_FINAL_STEP),
                             ascent->step_factor * WORKER_PARAMETER(worker, ASCENT_STEP_DECAY));
  start_remote_heuristic(ascent);
  price_heuristically(ascent, stage);
  ascent->iteration_work += worker->work - start_work;
  collect_remote_calls(ascent);
  if (subproblem_is_snapshot_due(ascent->root)) save_snapshot(ascent);
  primal_run_due(ascent->root, TIMING_DURING_COLGEN);
}

/* Iterates with heuristic pricing until the duals are nearly feasible and nearly optimal. The first
 * stage exploits the arcs that the second has found. */
static void converge_heuristically(DualAscent *ascent, double max_loss, int max_iterations) {
  const Worker *worker = ascent->root->rmp->worker;
  const WorkUnits *work = ascent->root->pricing.work;
  double max_infeasibility = WORKER_PARAMETER(worker, ASCENT_MAX_INFEASIBILITY);
  PricingStage stage = STAGE_HEURISTIC_DOMINANCE;
  WorkUnits first_stage_work = 0; /* since the last call of the second */
  WorkUnits total_work = 0;
  for (int k = 0; k < max_iterations && !is_finished(ascent); k++) {
    /* Where exact pricing is cheap, it is the better use of the time. */
    if (k >= 2 && work[STAGE_EXACT] > 0 && total_work > 4 * work[STAGE_EXACT] &&
        proximal_get_infeasibility(ascent->master) <= max_infeasibility)
      return;
    int result_count = ascent->heuristic_result_count;
    run_iteration(ascent, stage);
    total_work += work[stage];
    bool has_remote_result = ascent->heuristic_result_count > result_count;
    bool has_converged =
        ascent->loss <= max_loss && proximal_get_infeasibility(ascent->master) <= max_infeasibility;
    if (has_converged && (stage == STAGE_INTERMEDIATE || has_remote_result)) return;
    if (has_remote_result || ascent->pending_heuristic_count > 0) {
      stage = STAGE_HEURISTIC_DOMINANCE;
      continue;
    }
    first_stage_work = stage == STAGE_INTERMEDIATE ? 0 : first_stage_work + work[stage];
    bool is_due = work[STAGE_INTERMEDIATE] > 0 && first_stage_work >= work[STAGE_INTERMEDIATE];
    stage = stage != STAGE_INTERMEDIATE && (has_converged || is_due) ? STAGE_INTERMEDIATE
                                                                     : STAGE_HEURISTIC_DOMINANCE;
  }
}

/* Each exact call aims at a fraction of the distance from the bound to the estimate. It aims lower
 * after one that found large violations, since a missed target costs far more than a low one. */
static double get_target_loss(const DualAscent *ascent, double tolerance) {
  const Worker *worker = ascent->root->rmp->worker;
  double distance = get_estimate(ascent) - ascent->root->rmp->bound;
  double target =
      fmin(WORKER_PARAMETER(worker, ASCENT_TARGET_FRACTION) * distance,
           WORKER_PARAMETER(worker, ASCENT_MAX_SCALING) *
               fmax(1, worker_estimate_route_length(worker) / 10) * fabs(get_estimate(ascent)));
  return fmax(0.8 * tolerance, fmax(target, fmin(0.7 * ascent->exact_loss, distance / 2)));
}

/* Improves the duals until one more exact call has ended on other ranks. Returns false at once if
 * none is in progress there. */
static bool price_remotely(DualAscent *ascent, double max_loss) {
  const Worker *worker = ascent->root->rmp->worker;
  const WorkUnits *work = ascent->root->pricing.work;
  if ((double)MAX(work[STAGE_INTERMEDIATE], work[STAGE_EXACT]) >=
      WORKER_PARAMETER(worker, MIN_PART_WORK))
    start_remote_calls(ascent, max_loss);
  if (ascent->round.lookahead.pending_count == ascent->pending_heuristic_count) return false;
  for (int count = ascent->exact_call_count;
       count == ascent->exact_call_count && !is_finished(ascent);)
    converge_heuristically(ascent, max_loss / 4, 2);
  return true;
}

/* Alternates exact pricing with repairs of the duals, until the bound is near the estimate. */
static void certify_estimate(DualAscent *ascent, bool is_final) {
  const Rmp *rmp = ascent->root->rmp;
  for (int k = 0; k < 60 && !is_finished(ascent); k++) {
    double factor = is_final                                      ? FINAL_TOLERANCES
                    : ascent->exact_work > ascent->iteration_work ? SLOW_ROUND_TOLERANCES
                                                                  : ROUND_TOLERANCES;
    double tolerance = factor * get_tolerance(ascent);
    if (get_estimate(ascent) - rmp->bound <= tolerance) return;
    double max_loss = get_target_loss(ascent, tolerance);
    if (!price_remotely(ascent, max_loss)) price_exactly(ascent, max_loss);
    if (ascent->loss > 0)
      converge_heuristically(ascent, get_target_loss(ascent, tolerance) / 2, 20);
  }
}

/* Returns whether the relaxation changed. */
static bool tighten_relaxation(DualAscent *ascent) {
  Rmp *rmp = ascent->root->rmp;
  g_auto(Support) support = proximal_get_support(ascent->master);
  Cut *cuts = separation_find_cuts(&support, CUTS_ROBUST);
  /* Larger ng-sets slow labelling down, and cannot be rolled back. */
  bool has_grown = (double)ascent->root->pricing.work[STAGE_EXACT] <
                       WORKER_PARAMETER(rmp->worker, ASCENT_MAX_NG_WORK) &&
                   network_forbid_cycles(rmp->network, &support);
  int count = arrcount(cuts);
  proximal_replace_cuts(ascent->master, cuts, count);
  arrfree(cuts);
  if (has_grown) {
    g_auto(RouteFilter) filter = route_filter_new(rmp->network);
    proximal_remove_routes(ascent->master, route_filter_rejects, &filter);
  }
  return has_grown || count;
}

/* Heuristic dominance finds few routes for a type whose weight limit binds but is not in dominance.
 */
static void enforce_binding_weights(Rmp *rmp) {
  const Instance *instance = rmp->worker->instance;
  int count = instance->stop_count - 1;
  double weight = 0, area = 0;
  for (int c = 1; c <= count; c++) {
    weight += instance->stops[c].weight / count;
    area += (double)instance->stops[c].area / count;
  }
  for (int k = 0; k < instance->type_count; k++) {
    const VehicleType *type = &instance->fleet[k];
    double length = fmin(worker_estimate_route_length(rmp->worker),
                         area > 0 ? (double)vehicle_area(type) / area : INFINITY);
    rmp->network->graphs[k].enforces_weight |= length * weight >= 0.6 * type->capacity;
  }
}

static void add_initial_routes(DualAscent *ascent) {
  Rmp *rmp = ascent->root->rmp;
  g_autofree int *indices = nullptr;
  for (int k = 0, count = rmp_list_live_routes(rmp, &indices); k < count; k++)
    proximal_add_route(ascent->master, route_list_get(rmp->routes, indices[k]));
  arrclear(rmp->inactive); /* of a resumed root; the best return when the ascent ends */
  const Plan *incumbent = worker_get_incumbent(rmp->worker);
  for (int r = 0; incumbent && r < arrcount(incumbent->routes); r++)
    proximal_add_route(ascent->master, route_get_view(&incumbent->routes[r]));
}

static void initialize_simplex_master(DualAscent *ascent) {
  Rmp *rmp = ascent->root->rmp;
  int first = route_list_count(&rmp->own_routes);
  collect_best_routes(ascent, &rmp->own_routes);
  for (int r = first; r < route_list_count(&rmp->own_routes); r++) arrput(rmp->inactive, r);
  const double *duals = proximal_get_duals(ascent->master);
  rmp_seed_columns(rmp, duals);
  subproblem_set_centre(ascent->root, duals);
}

void dual_ascent_run(Subproblem *root) {
  Rmp *rmp = root->rmp;
  Worker *worker = rmp->worker;
  DualAscent ascent = {.root = root,
                       .round = pricing_round_new(root, INT64_MAX),
                       .step_factor = WORKER_PARAMETER(worker, ASCENT_INITIAL_STEP)};
  g_autofree double *duals = estimate_duals(rmp, &ascent.dual_scale);
  g_autoptr(ProximalMaster) master = ascent.master = proximal_new(rmp, duals);

  ascent.exact_work_limit = (WorkUnits)WORKER_PARAMETER(worker, ASCENT_EXACT_WORK);
  ascent.round.ignores_loads = true;
  enforce_binding_weights(rmp);
  add_initial_routes(&ascent);
  price_heuristically(&ascent, STAGE_HEURISTIC_DOMINANCE);
  converge_heuristically(&ascent, 0.01 * fabs(get_estimate(&ascent)), 100);
  certify_estimate(&ascent, false);
  for (int round = 0, stall_rounds = 0;
       round < MAX_CUT_ROUNDS && stall_rounds < WORKER_PARAMETER(worker, ASCENT_STALL_ROUNDS) &&
       !is_finished(&ascent);
       round++) {
    double previous = get_estimate(&ascent);
    if (!tighten_relaxation(&ascent)) break;
    converge_heuristically(&ascent, 2 * get_tolerance(&ascent), 30);
    certify_estimate(&ascent, false);
    stall_rounds += get_estimate(&ascent) - previous <=
                    WORKER_PARAMETER(worker, ASCENT_MIN_GAIN) *
                        fmin(worker_get_cutoff(worker) - previous, 0.05 * fabs(previous));
  }
  certify_estimate(&ascent, true);
  if (!rmp_is_cut_off(rmp)) initialize_simplex_master(&ascent);
  pricing_round_clear(&ascent.round);
}
