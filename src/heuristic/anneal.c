/* Simulated annealing over ruin-and-recreate moves. */
#include "heuristic/heuristic_private.h"

#include "base/array.h"

/* Temperatures are multiples of an arc's cost: see choose_cooling. */
constexpr Cooling ROUTING_COOLING = {1, 0.03, 0.35};
constexpr Cooling LOADING_COOLING = {0.8, 0.03, 0};
constexpr double FULL_RUN_ITERATIONS = 400; /* for each customer */
constexpr double MIN_FLEET_REDUCTION_FRACTION =
    0.5; /* of a full run: a shorter one has no fleet reductions */

/* The seeds of ruins sweep the customers this often in a run, unless a step limit binds. */
constexpr double SWEEP_COUNT = 200;
constexpr double MIN_SWEEP_STEP = 1.0 / 32;
constexpr double INFEASIBLE_ESTIMATE = 3; /* of InsertionBounds, in mean arc costs */

/* In fractions of a long run: when its solution's routes enter the pool. */
constexpr double FIRST_SNAPSHOT = 0.2;
constexpr double SNAPSHOT_INTERVAL = 0.002;

/* A route that failed is retried only with a larger budget. The probability of each further budget
 * level is controlled so that packing gets this fraction of the work: as the oracle caches the easy
 * routes, the search turns to harder ones. */
constexpr double PACKING_WORK_FRACTION = 0.45;
constexpr double MIN_ESCALATION_PROBABILITY = 0.15;
constexpr double MAX_ESCALATION_PROBABILITY = 0.7;
constexpr double CONTROLLER_GAIN = 2e-7; /* for each unit of deviation in packing work */
enum { MAX_BUDGET_LEVEL = 5 };
enum { RUIN_WORK = 8, LOADING_RUIN_WORK = 40 /* with the predictions of the recreation */ };
constexpr double MAX_LOGIT_THRESHOLD = -1.5;
constexpr double MIN_LOGIT_THRESHOLD = -3.5;
constexpr double LAZY_CHECK_LOGIT = 2;
constexpr double MAX_RISK_WEIGHT = 0.3;
constexpr double BLINK_RATE = 0.01;
constexpr double MAX_BLINK_RATE = 0.4;

static IterationParams draw_params(Heuristic *search, double scale) {
  Random *random = &search->random;
  IterationParams params = {.lazy_check_logit = -INFINITY,
                            .blink_rate = BLINK_RATE,
                            .fixed_cost_weight = 1,
                            .cost_weight = 1,
                            .penalty_weight = 1};
  if (search->has_loading) {
    while (params.budget_level < MAX_BUDGET_LEVEL &&
           256 * get_packing_budget(&params) < search->work &&
           random_draw_unit(random) < search->escalation_probability)
      params.budget_level++;
    params.min_logit = MAX_LOGIT_THRESHOLD +
                       (MIN_LOGIT_THRESHOLD - MAX_LOGIT_THRESHOLD) * random_draw_unit(random);
    params.risk_weight = MAX_RISK_WEIGHT * scale * random_draw_unit(random);
  }
  uint64_t choices = random_draw_bits(random);
  if (choices % 16 == 0) params.blink_rate = MAX_BLINK_RATE * random_draw_unit(random);
  /* A vehicle, or a detour, may pay only once several customers share it. */
  if ((search->instance->type_count > 1 || search->instance->fleet[0].fixed_cost > 0) &&
      choices / 16 % 2 == 0)
    params.fixed_cost_weight = fdim(2 * random_draw_unit(random), 1);
  if (search->has_optional_customers && choices / 32 % 4 == 0)
    params.penalty_weight = 1 / (1.01 - random_draw_unit(random));
  /* On full floors few moves pack at once, so the way between plans leads through unserved
   * customers. */
  params.may_skip_customers = search->best && search->has_loading;
  search_draw_bin_packing_params(search, scale, &params);
  return params;
}

typedef enum { MOVE_ACCEPTED, MOVE_REJECTED_BY_COST, MOVE_REJECTED_BY_PACKING } MoveResult;

static bool is_solution_modified(const WorkingSolution *solution) {
  for (int k = 0; k < solution->change_count; k++)
    if (solution_is_route_modified(solution, &solution->changes[k])) return true;
  return false;
}

static MoveResult ruin_and_recreate(Heuristic *search, double max_delta) {
  search->work += search->has_loading ? LOADING_RUIN_WORK : RUIN_WORK;
  double penalty = search_ruin_solution(search);
  MoveResult result = !search_recreate_solution(search, max_delta + penalty) ? MOVE_REJECTED_BY_COST
                      : search_pack_changed_routes(search) ? MOVE_ACCEPTED
                                                           : MOVE_REJECTED_BY_PACKING;
  /* An undo is cheaper than a commit. */
  if (result == MOVE_ACCEPTED && is_solution_modified(&search->solution))
    search_commit_solution(search);
  else
    solution_undo_changes(&search->solution);
  return result;
}

static void run_iteration(Heuristic *search, double temperature, double scale) {
  search->params = draw_params(search, scale);
  double max_delta = -temperature * log(1 - random_draw_unit(&search->random));
  if (search->params.cost_weight < 1) max_delta = scale;
  Random replay = search->random;
  double sweep_position = search->sweep_position;
  if (ruin_and_recreate(search, max_delta) != MOVE_REJECTED_BY_PACKING) return;
  /* The move was acceptable on cost: repeat it, now packing at each insertion. */
  search->random = replay;
  search->sweep_position = sweep_position;
  search->params.lazy_check_logit = LAZY_CHECK_LOGIT;
  ruin_and_recreate(search, max_delta);
}

static void update_escalation_probability(Heuristic *search, double work, double packing) {
  double probability =
      search->escalation_probability + CONTROLLER_GAIN * (PACKING_WORK_FRACTION * work - packing);
  search->escalation_probability =
      CLAMP(probability, MIN_ESCALATION_PROBABILITY, MAX_ESCALATION_PROBABILITY);
}

/* Returns the mean over the arcs of `solution`, with the fixed costs spread over them. */
static double compute_mean_arc_cost(const WorkingSolution *solution) {
  double total = 0, big_m = solution->costs->big_m;
  int count = 0;
  for (const SearchRoute *route = solution->routes;
       route < solution->routes + solution->route_count; route++)
    for (int k = 0; k <= route->count && route->count > 0; k++) {
      if (route->visits[k].arc_cost >= big_m) continue;
      total += solution->instance->rules ? route->evaluation.cost / (route->count + 1)
                                         : route->visits[k].arc_cost;
      if (k == 0) total += solution->instance->fleet[route->type].fixed_cost;
      count++;
    }
  return total > 0 ? total / count : big_m / (8 * solution->instance->stop_count);
}

/* Returns the mean cost of the arcs between two customers, or `fallback` if that is 0. */
static double compute_mean_inner_cost(const WorkingSolution *solution, double fallback) {
  double total = 0;
  int count = 0;
  for (const SearchRoute *route = solution->routes;
       route < solution->routes + solution->route_count; route++) {
    double rate = solution->instance->rules && route->evaluation.distance > 0
                      ? route->evaluation.cost / route->evaluation.distance
                      : 1;
    for (int k = 1; k < route->count; k++) {
      if (route->visits[k].arc_cost >= solution->costs->big_m) continue;
      total += rate * route->visits[k].arc_cost;
      count++;
    }
  }
  return total > 0 ? total / count : fallback;
}

/* Depot arcs and fixed costs can dwarf the differences that the last moves decide, so without
 * loading a run ends on the scale of the arcs between customers. One that is only a `fraction` of a
 * full run starts lower, because it could not recover from a high temperature. */
static Cooling choose_cooling(const Heuristic *search, double scale, double fraction) {
  Cooling cooling = search->has_loading ? LOADING_COOLING : ROUTING_COOLING;
  double inner_cost =
      search->has_loading ? scale : compute_mean_inner_cost(&search->solution, scale);
  cooling.final_temperature *= inner_cost;
  cooling.initial_temperature =
      fmax(cooling.final_temperature,
           cooling.initial_temperature * sqrt(scale * inner_cost * fmin(1, fraction)));
  return cooling;
}

static double compute_temperature(const Cooling *cooling, double progress) {
  double exponent = progress + cooling->quench_fraction * (pow(progress, 8) - progress);
  return cooling->initial_temperature *
         pow(cooling->final_temperature / cooling->initial_temperature, exponent);
}

void search_start_annealing(Heuristic *search, AnnealingRun *run, double length) {
  double fraction = length / search->instance->stop_count / FULL_RUN_ITERATIONS;
  run->progress = 0;
  run->next_snapshot = FIRST_SNAPSHOT;
  run->remaining = length;
  run->scale = compute_mean_arc_cost(&search->solution);
  run->cooling = choose_cooling(search, run->scale, fraction);
  plan_free(run->fleet_reduction.saved_routes);
  run->fleet_reduction = (FleetReduction){.utilisation = -1,
                                          .is_exhausted = search->instance->use_all_vehicles ||
                                                          fraction < MIN_FLEET_REDUCTION_FRACTION};
  penalties_reset(&run->penalties, &search->costs, run->scale);
}

double search_run_annealing(Heuristic *search, AnnealingRun *run, double iterations) {
  double progress_rate = (1 - run->progress) / run->remaining;
  double done = 0, next_cooling = 0;
  search->penalties = &run->penalties;
  search->insertion_bounds.infeasible_estimate = (float)(INFEASIBLE_ESTIMATE * run->scale);
  search->sweep_step =
      CLAMP(SWEEP_COUNT * search->instance->stop_count * progress_rate, MIN_SWEEP_STEP, 1);
  while (run->progress < 1 && done < iterations && !search_poll_cancellation(search)) {
    search_update_fleet_reduction(search, run);
    /* A fleet reduction compares costs at one temperature. */
    if (run->progress >= next_cooling && !run->fleet_reduction.saved_routes) {
      run->temperature = compute_temperature(&run->cooling, run->progress);
      next_cooling = run->progress + 1.0 / 128;
    }
    if (run == &search->long_run && run->progress >= run->next_snapshot) {
      route_pool_add_solution(&search->pool, &search->solution, search->cost);
      run->next_snapshot += fmax(SNAPSHOT_INTERVAL, search->instance->stop_count * progress_rate);
    }
    if (search->has_loading && oracle_exceeds_memory_limit(search->oracle))
      search_clear_attempts(search);
    Work before = search->work, packed = oracle_get_work(search->oracle);
    run_iteration(search, run->temperature, run->scale);
    double work = (double)(search->work - before), elapsed = progress_rate * work / ITERATION_WORK;
    if (search->has_loading)
      update_escalation_probability(search, work,
                                    (double)(oracle_get_work(search->oracle) - packed));
    if (search->best)
      penalties_update(&run->penalties, search->unserved, arrcount(search->unserved), elapsed);
    else
      penalties_count_absences(&run->penalties, search->unserved, arrcount(search->unserved),
                               run->scale);
    run->progress += elapsed;
    done += work / ITERATION_WORK;
  }
  run->remaining = (1 - run->progress) / progress_rate;
  return done;
}
