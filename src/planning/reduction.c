#include "planning/reduction.h"

#include "base/array.h"
#include "base/clock.h"
#include "model/bound.h"
#include "model/infeasibility.h"
#include "model/trace.h"
#include "planning/clearance.h"
#include "planning/impossible_orders.h"
#include "planning/instance_copy.h"

/* The fraction of the remaining time that the search for a plan without penalties may take. */
constexpr double PROBE_TIME_FRACTION = 0.4;

const Instance *reduction_get_instance(const Reduction *reduction) {
  return reduction->reduced ? reduction->reduced : reduction->problem->instance;
}

static void choose_stops(Reduction *reduction) {
  const PlanningProblem *problem = reduction->problem;
  g_autofree bool *is_locked = g_new0(bool, problem->instance->stop_count);
  plan_mark_served(reduction->locked, is_locked);
  if (problem->is_waived) reduction->impossible = impossible_explain_orders(problem, nullptr);
  for (int stop = 0; stop < problem->instance->stop_count; stop++)
    if (!is_locked[stop] &&
        !(problem_is_waived(problem, stop) && reduction->impossible->pdata[stop]))
      arrput(reduction->origins, stop);
}

static void set_waived_penalty(const Reduction *reduction, Instance *reduced, double penalty) {
  for (int customer = 1; customer < reduced->stop_count; customer++)
    if (problem_is_waived(reduction->problem, reduction->origins[customer]))
      reduced->stops[customer].penalty = penalty;
}

static void build_reduced_instance(Reduction *reduction) {
  const PlanningProblem *problem = reduction->problem;
  Instance *reduced = instance_copy_stops(problem->instance, reduction->origins,
                                          arrcount(reduction->origins), problem->clearance);
  for (int index = 0; index < arrcount(reduction->locked->routes); index++) {
    RouteView route = route_get_view(&reduction->locked->routes[index]);
    reduction->locked_cost += route_compute_cost(problem->instance, route);
    if (reduced->fleet[route.type].count != VEHICLES_UNLIMITED) reduced->fleet[route.type].count--;
  }
  set_waived_penalty(reduction, reduced, INFINITY);
  instance_derive(reduced);
  reduction->reduced = reduced;
}

/* Returns what remains of the start plan in the solver's instance, with no customer twice. */
static Plan *reduce_start_plan(const Reduction *reduction) {
  const Plan *start = reduction->start->plan;
  if (!start) return nullptr;
  g_autofree int *indices = g_new0(int, reduction->problem->instance->stop_count);
  for (int index = 0; index < arrcount(reduction->origins); index++)
    indices[reduction->origins[index]] = index;
  Plan *plan = plan_new();
  for (int index = 0; index < arrcount(start->routes); index++) {
    const Route *route = &start->routes[index];
    Route reduced = {.type = route->type};
    for (int k = 0; k < arrcount(route->placements); k++) {
      Placement placement = route->placements[k];
      placement.customer = indices[placement.customer];
      if (placement.customer) arrput(reduced.placements, placement);
    }
    for (int k = 0; k < arrcount(route->customers); k++) {
      if (indices[route->customers[k]]) arrput(reduced.customers, indices[route->customers[k]]);
      indices[route->customers[k]] = 0;
    }
    clearance_pad_route(&reduced, reduction->problem->clearance);
    if (reduced.customers)
      arrput(plan->routes, reduced);
    else
      arrfree(reduced.placements);
  }
  return plan;
}

typedef struct {
  double time; /* as clock_get_seconds() */
  const CancellationToken *interrupt;
} Deadline;

static bool is_past_deadline(void *context) {
  const Deadline *deadline = context;
  return clock_get_seconds() > deadline->time || poll_cancellation(deadline->interrupt);
}

/* Decides between required and penalised customers. A checkpoint belongs to one of the two
 * instances, and the probe depends on the clock, so a run with a checkpoint always has penalties.
 */
static void probe_full_service(Reduction *reduction, const Plan *routes, const Settings *settings,
                               Deadline deadline) {
  Instance *reduced = reduction->reduced;
  CancellationToken token = {is_past_deadline, &deadline};
  g_autofree char *proof = infeasibility_find_quick_proof(reduced, &token);
  deadline.time = clock_get_seconds() + PROBE_TIME_FRACTION * (deadline.time - clock_get_seconds());
  if (!proof) reduction->initial_plan = start_repair_plan(reduced, routes, settings, &token);
  if (reduction->initial_plan && !settings->checkpoint) return;
  /* An integer keeps the cost step. The margin covers the solver's tolerance. */
  reduction->penalty = ceil(reduced->cost_upper_bound * (1 + 1e-6)) + 1;
  set_waived_penalty(reduction, reduced, reduction->penalty);
  instance_derive(reduced);
}

bool reduction_init(Reduction *reduction, const PlanningProblem *problem, const StartPlan *start,
                    const Settings *settings, const CancellationToken *interrupt, GError **error) {
  *reduction = (Reduction){.problem = problem, .start = start};
  Deadline deadline = {settings->started + settings->time_limit, interrupt};
  CancellationToken token = {is_past_deadline, &deadline};
  reduction->locked = start_extract_locked_routes(start, problem, settings, &token, error);
  if (!reduction->locked) return false;
  choose_stops(reduction);
  if (problem->clearance || problem->is_waived || reduction->locked->routes)
    build_reduced_instance(reduction);
  g_autoptr(Plan) routes = reduce_start_plan(reduction);
  if (problem->is_waived) probe_full_service(reduction, routes, settings, deadline);
  if (reduction->initial_plan || !routes) return true;
  const Instance *instance = reduction_get_instance(reduction);
  g_autofree char *proof = infeasibility_find_quick_proof(instance, &token);
  if (!proof) reduction->initial_plan = start_repair_plan(instance, routes, settings, &token);
  return true;
}

void reduction_clear(Reduction *reduction) {
  instance_free(reduction->reduced);
  arrfree(reduction->origins);
  plan_free(reduction->locked);
  if (reduction->impossible) g_ptr_array_unref(reduction->impossible);
  plan_free(reduction->initial_plan);
}

Plan *reduction_restore_plan(const Reduction *reduction, const Plan *plan) {
  Plan *restored = plan_copy(reduction->locked);
  for (int index = 0; index < arrcount(plan->routes); index++) {
    Route *route = plan_append_copy(restored, &plan->routes[index]);
    route_map_customers(route, reduction->origins);
    clearance_pad_route(route, -reduction->problem->clearance);
  }
  restored->cost =
      reduction->reduced ? plan_compute_cost(reduction->problem->instance, restored) : plan->cost;
  return restored;
}

/* The other costs of a plan are less than one penalty. */
static double count_left_out(const Reduction *reduction, double cost) {
  return reduction->penalty > 0 ? floor(cost / reduction->penalty * (1 + 1e-12)) : 0;
}

/* A plan that leaves out at most k waived customers costs at least `bound` - k * penalty. `cost` is
 * the incumbent's, which decides k. */
static double restore_bound(const Reduction *reduction, double bound, double cost) {
  if (reduction->penalty > 0) bound -= count_left_out(reduction, cost) * reduction->penalty;
  return reduction->penalty > 0 && bound < 0 ? -INFINITY : bound + reduction->locked_cost;
}

Progress reduction_restore_progress(const Reduction *reduction, Progress progress) {
  double cost = progress.cost;
  progress.bound = restore_bound(reduction, progress.bound, cost);
  if (isfinite(cost))
    progress.cost += reduction->locked_cost - count_left_out(reduction, cost) * reduction->penalty;
  return progress;
}

/* Until the search has proved the number of customers left out, its bound says nothing about the
 * cost. The argument of restore_bound holds for any penalty, so this applies the combinatorial
 * bound with penalties around the mean cost of a customer. */
static double compute_fallback_bound(const Reduction *reduction, double left_out_count,
                                     double cost) {
  Instance relaxed = *reduction->reduced;
  g_autofree Stop *stops = g_memdup2(relaxed.stops, relaxed.location_count * sizeof *stops);
  relaxed.stops = stops;
  double bound = 0, mean_cost = cost / fmax(relaxed.stop_count - 1 - left_out_count, 1);
  for (int exponent = -2; exponent <= 1; exponent++) {
    double penalty = ldexp(mean_cost, exponent);
    set_waived_penalty(reduction, &relaxed, penalty);
    bound = fmax(bound, bound_compute_trivial(&relaxed, nullptr) - left_out_count * penalty);
  }
  return bound + reduction->locked_cost;
}

/* Whether the solver's optimum is exact. The solver proves that no plan is cheaper by more than
 * `tolerance`, and a cheaper plan would be cheaper by at least cost_step. The factor covers the
 * rounding errors of the costs. */
static bool is_optimum_exact(const Instance *instance, const Result *result, double tolerance) {
  return result->status == STATUS_OPTIMAL && instance->cost_step > 10 * tolerance;
}

static void restore_bounds(const Reduction *reduction, const Result *result, Result *restored) {
  double cost = result_cost(result), true_cost = result_cost(restored);
  double left_out_count = count_left_out(reduction, cost);
  restored->root_bound = fmin(restore_bound(reduction, result->root_bound, cost), true_cost);
  restored->bound = fmin(restore_bound(reduction, result->bound, cost), true_cost);
  if (result->status == STATUS_OPTIMAL) restored->bound = true_cost;
  if (left_out_count == 0 || !result->plan) return;
  /* The solver's tolerance is relative to the cost with penalties. */
  double tolerance = cost_tolerance(cost);
  if (tolerance > 1e-6 + 1e-9 * true_cost &&
      !is_optimum_exact(reduction->reduced, result, tolerance)) {
    restored->status = STATUS_FEASIBLE;
    restored->bound -= tolerance;
    restored->root_bound -= tolerance;
  }
  if (restored->status == STATUS_OPTIMAL) return;
  double fallback =
      compute_fallback_bound(reduction, left_out_count, true_cost - reduction->locked_cost);
  restored->bound = fmin(fmax(restored->bound, fallback), true_cost);
}

Result reduction_restore_result(const Reduction *reduction, const Result *result) {
  Result restored = *result;
  restored.plan = result->plan ? reduction_restore_plan(reduction, result->plan) : nullptr;
  restored.reason = g_strdup(result->reason);
  restored.trace = trace_ref(result->trace);
  restored.ranks = nullptr;
  restored.history = nullptr;
  for (int rank = 0; rank < arrcount(result->ranks); rank++)
    arrput(restored.ranks, result->ranks[rank]);
  /* Costs for another number of customers are not comparable. */
  for (int k = 0; k < arrcount(result->history); k++)
    if (count_left_out(reduction, result->history[k].cost) ==
        count_left_out(reduction, result_cost(result)))
      arrput(restored.history, reduction_restore_progress(reduction, result->history[k]));
  if (reduction->reduced) restore_bounds(reduction, result, &restored);
  return restored;
}
