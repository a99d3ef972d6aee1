#include "worker/primal/heur_annealing.h"

#include "worker/primal/heur_ruin_recreate.h"
#include "worker/primal/recombination.h"
#include "worker/primal/region.h"

/* A run is cooled by each of these fractions of the time limit. The first leaves the bound time to
 * use the plan, and makes the result independent of one long pricing call at the end. */
constexpr double HORIZONS[] = {0.7, 0.98};
/* Under --heuristic, the fraction of the time limit that the last run leaves to recombination. */
constexpr double RECOMBINATION_TIME_FRACTION = 0.12;
/* The work of a recombination, relative to that of the annealing since the last one. */
constexpr double RECOMBINATION_WORK_FRACTION = 0.2;
enum { MAX_SLICE_STEPS = 20000 };
/* Equal runs on many ranks gain little over one. So from rank RANK_PERIOD on, one rank in so many
 * has earlier horizons, by up to MAX_HALVINGS factors of 2, and the others anneal regions. */
enum { RANK_PERIOD = 3, MAX_HALVINGS = 3 };
enum { MIN_REGION_SIZE = 50, MIN_REGION_ROUTES = 4, REGION_STEPS_PER_CUSTOMER = 1500 };

static double get_horizon(const Worker *worker, double elapsed) {
  double limit = worker->settings->time_limit;
  if (!worker->settings->heuristic_only) {
    int halving_count =
        worker->rank < RANK_PERIOD ? 0 : 1 + worker->rank / RANK_PERIOD % MAX_HALVINGS;
    double horizon = ldexp(HORIZONS[0] * limit, -halving_count);
    for (; halving_count > 0 && horizon <= elapsed; halving_count--) horizon *= 2;
    return horizon > elapsed ? horizon : HORIZONS[1] * limit;
  }
  double reserved = RECOMBINATION_TIME_FRACTION * limit;
  return recombination_is_applicable(worker, 1e9 * reserved) ? limit - reserved
                                                             : limit * HORIZONS[1];
}

/* Returns the steps until the next horizon at the rate so far, or INFINITY. The clock affects a run
 * only once its end is in sight, so a solve that ends well before its limit is reproducible. */
static double estimate_remaining_steps(const Worker *worker, int64_t steps) {
  const AnnealingState *state = &worker->primal->annealing;
  double now = clock_get_seconds(), elapsed = now - worker->settings->started;
  double limit = worker->settings->time_limit;
  if (state->step_count == 0 || elapsed < 0.05 * limit) return INFINITY;
  double rate = (double)state->step_count / (now - state->start_time);
  return fmax((double)steps, 0.9 * rate * (get_horizon(worker, elapsed) - elapsed));
}

static void recombine_routes(Worker *worker) {
  AnnealingState *state = &worker->primal->annealing;
  double work_limit = RECOMBINATION_WORK_FRACTION * WORK_PER_ANNEALING_STEP *
                      (double)(state->step_count - state->recombined_step_count);
  if (!recombination_is_applicable(worker, work_limit)) return;
  state->recombined_step_count = state->step_count;
  recombination_run(worker, (WorkUnits)work_limit);
  ruin_recreate_start_from_incumbent(worker);
}

void annealing_continue(Worker *worker, int64_t steps) {
  if (!worker_is_enabled(worker, TECHNIQUE_RUIN_RECREATE)) return;
  AnnealingState *state = &worker->primal->annealing;
  PrimalCall call = primal_begin_call(worker, &HEUR_ANNEALING);
  if (state->step_count == 0) state->start_time = call.start_time;
  Phase phase = stats_switch(worker->stats, PHASE_HEURISTIC);
  ruin_recreate_start_from_incumbent(worker);
  /* The horizon is estimated anew for each slice, so that a long call does not run past it. */
  for (int64_t left = steps; left > 0 && !worker_is_cancelled(worker); left -= MAX_SLICE_STEPS) {
    int64_t slice = MIN(left, MAX_SLICE_STEPS);
    while (worker->settings->heuristic_only && primal_is_below_task_limit(worker) &&
           primal_delegate(worker, &HEUR_ANNEALING, nullptr))
      continue;
    bool has_ended_run =
        heuristic_continue(worker->primal->search, slice, estimate_remaining_steps(worker, slice));
    state->step_count += slice;
    worker->work += slice * WORK_PER_ANNEALING_STEP;
    if (has_ended_run) recombine_routes(worker);
  }
  stats_switch(worker->stats, phase);
  /* A run improves the plan only near its end, so no slice is a failure. */
  primal_end_call_with_charge(&call, worker->work - call.start_work, true);
}

/* Regions grow after each failure, until they are no cheaper than the whole instance. */
bool annealing_run_region(Worker *worker) {
  AnnealingState *state = &worker->primal->annealing;
  const Plan *incumbent = worker_get_incumbent(worker);
  if (!incumbent || worker->rank < RANK_PERIOD || worker->rank % RANK_PERIOD == 0 ||
      !worker_is_enabled(worker, TECHNIQUE_RUIN_RECREATE) ||
      !worker_is_enabled(worker, TECHNIQUE_REGIONS))
    return false;
  int size = (int)(fmax(MIN_REGION_SIZE, MIN_REGION_ROUTES * worker_estimate_route_length(worker)) *
                   pow(1.1, state->region_failure_count));
  if (2 * size > worker->instance->stop_count) return false;
  PrimalCall call = primal_begin_call(worker, &HEUR_ANNEALING);
  g_autoptr(Plan) plan =
      region_anneal_plan(worker, incumbent, size, (int64_t)REGION_STEPS_PER_CUSTOMER * size);
  if (plan) worker_offer_plan(worker, plan);
  state->region_failure_count += !plan && !worker_is_cancelled(worker);
  primal_end_call(&call);
  return true;
}

/* Where loads are deferred, the LP gives few feasible routes, so plans depend on annealing from the
 * start. */
static bool has_reached_min_work(const Rmp *rmp) {
  double min_work =
      WORKER_PARAMETER(rmp->worker, ANNEALING_MIN_TOTAL_WORK) / (rmp->defers_loading ? 5 : 1);
  return (double)primal_get_total_work(rmp->worker) >= min_work;
}

/* Whenever the work has doubled, compares the fall of the plan with the rise of the relaxation. */
static void update_plan_weight(const Subproblem *subproblem) {
  Worker *worker = subproblem->rmp->worker;
  AnnealingState *state = &worker->primal->annealing;
  if (worker->work < 2 * state->sample_work || !has_reached_min_work(subproblem->rmp)) return;
  double cutoff = worker_get_cutoff(worker), relaxation = subproblem->rmp->bound;
  double plan_gain = state->sample_cutoff - cutoff,
         bound_gain = fmax(0, relaxation - state->sample_relaxation);
  bool is_known = state->sample_work > 0 && isfinite(plan_gain) && plan_gain + bound_gain > 0;
  state->plan_weight =
      is_known ? (state->plan_weight + plan_gain / (plan_gain + bound_gain)) / 2 : 0.5;
  state->sample_work = worker->work;
  state->sample_cutoff = cutoff;
  state->sample_relaxation = relaxation;
}

/* Below a narrow gap the tree closes it sooner, and the short runs suffice. */
static double get_work_fraction(const Subproblem *subproblem, PrimalTiming) {
  Worker *worker = subproblem->rmp->worker;
  if (!has_reached_min_work(subproblem->rmp)) return 0;
  double gap =
      1 - fmax(subproblem->rmp->bound, subproblem->pricing.estimate) / worker_get_cutoff(worker);
  double width = CLAMP(gap / WORKER_PARAMETER(worker, ANNEALING_FULL_GAP) * 1.5 - 0.5, 0, 1);
  /* While most of the gap lies between the bound and its estimate, only pricing can close it. */
  double unproved_gap = 1 - subproblem->rmp->bound / worker_get_cutoff(worker) - gap;
  double weight = unproved_gap > gap ? 0 : worker->primal->annealing.plan_weight;
  double fraction = WORKER_PARAMETER(worker, ANNEALING_FRACTION) * (0.6 + 0.8 * weight);
  /* Dives with pricing take their part where they apply. */
  bool has_dives = primal_get_account(worker, &HEUR_PRICING_DIVING)->call_count > 0;
  return width * fraction * (has_dives ? 0.6 : 1);
}

static void run_heuristic(Subproblem *subproblem, PrimalTiming timing) {
  Worker *worker = subproblem->rmp->worker;
  double fraction = primal_get_work_fraction(&HEUR_ANNEALING, subproblem, timing);
  double owed_work = fraction * (double)primal_get_base_work(worker) -
                     (double)primal_get_account(worker, &HEUR_ANNEALING)->charged_work;
  /* The slice itself adds to the work. */
  double work =
      fmin(owed_work / (1 - fraction), (double)worker->work) + 0.01 * (double)worker->work;
  annealing_continue(worker, (int64_t)(work / WORK_PER_ANNEALING_STEP) + 1);
}

/* The sender gets a plan only when the task ends. */
static void serve_task(Worker *worker, const Node *, WorkUnits sender_work) {
  annealing_continue(worker,
                     CLAMP(sender_work / (10 * WORK_PER_ANNEALING_STEP), 1, 10 * MAX_SLICE_STEPS));
}

const PrimalHeuristic HEUR_ANNEALING = {.name = "annealing",
                                        .technique = TECHNIQUE_RUIN_RECREATE,
                                        .timings = TIMING_DURING_COLGEN | TIMING_AFTER_CONVERGENCE,
                                        .update_state = update_plan_weight,
                                        .get_work_fraction = get_work_fraction,
                                        .run = run_heuristic,
                                        .serve = serve_task};
