/* The sequence of passes that solves the pricing problem.
 *
 * A plain pass, without pruning, is tried first. If it is slow, completion tables prune the labels,
 * under a threshold that rises from the relaxations' bound until a route lies under it. A pass that
 * finds none proves its threshold to be a lower bound, so a truncated labelling still has one. */
#include "pricing/symmetry.h"

/* A plain pass may cost this multiple of a pruned labelling, since pricer_complete can reuse it. */
constexpr double PLAIN_WORK_RATIO = 1.5;

/* Plain passes that turn out too slow may take this fraction of the work. */
constexpr double ATTEMPT_WORK_FRACTION = 0.1;
/* The first threshold lies at this fraction of the way from the lower bound to the target. */
constexpr double FIRST_STEP_FRACTION = 0.4;
/* Each step of the threshold aims at this ratio between the work of consecutive passes. */
constexpr double WORK_GROWTH = 4;
/* A pass is abandoned for a lower threshold at this multiple of the labelling's work so far. */
constexpr double MAX_PASS_WORK_RATIO = 2;
/* Once the optimum is proved, a pass for more routes may add this fraction of the work. */
constexpr double EXTRA_WORK_FRACTION = 0.3;
/* The assumed ratio by which one more table reduces the work of a pass. */
constexpr double TABLE_GAIN = 2;
/* A search may stop once its best route lies this fraction of the way from the target to the lower
 * bound, if its next pass would cost this multiple of labelling.plain_work. */
constexpr double EARLY_STOP_FRACTION = 0.4;
constexpr double EARLY_STOP_WORK_FACTOR = 6;
/* After a best route within this fraction of the way from the target to the tables' bound, the
 * next labelling tries the target first, for DIRECT_PASS_WORK_RATIO times its work so far. */
constexpr double NEAR_TARGET_FRACTION = 0.2;
constexpr double DIRECT_PASS_WORK_RATIO = 0.5;
/* A labelling with old tables may take the first fraction of an exact one's work. It starts no pass
 * after the second, or once it has the third fraction of max_routes. */
constexpr double OLD_TABLES_MAX_WORK_FRACTION = 0.3;
constexpr double OLD_TABLES_WORK_FRACTION = 0.1;
constexpr double OLD_TABLES_ROUTE_FRACTION = 0.05;
enum { MAX_TABLES_PER_PASS = 2, MAX_BACKOFF = 32 };

/* One labelling with exact dominance. */
typedef struct {
  double below;
  int max_routes; /* 0 if only the labels are needed, for all routes under `below` */
  bool may_stop_early;
  WorkUnits initial_work, max_work;
  double lower_bound;
  double best_cost; /* of `routes`, or `below` */
  RouteList routes; /* of the last pass that found a route as good as any before */
} ExactSearch;

static WorkUnits get_max_work(const Pricer *pricer, double work) {
  return pricer_get_work(pricer) + (WorkUnits)fmin(work, (double)(INT64_MAX / 2));
}

/* Labels under `threshold`, pruned by the completion tables unless it is INFINITY. */
static LabellingStatus run_exact_pass(Pricer *pricer, ExactSearch *search, double threshold,
                                      WorkUnits max_work) {
  pass_init(pricer);
  pricer->pass.threshold = threshold;
  pricer->pass.table_count = threshold < INFINITY ? pricer->tables.count : 0;
  pricer->pass.is_mirrored = symmetry_check_pass(pricer);
  pricer->label_threshold = -INFINITY;
  LabellingStatus status = labelling_run_to_midpoint(pricer, MIN(max_work, search->max_work));
  if (status != LABELLING_COMPLETE) return status;
  pricer->label_threshold = threshold;
  if (search->max_routes == 0) return LABELLING_COMPLETE;
  /* The labels also form many routes above the threshold, though not all. */
  RouteList routes = {};
  double min_cost = concatenation_find_routes(pricer, search->below, search->max_routes, &routes);
  if (min_cost == -INFINITY) {
    route_list_clear(&routes);
    return LABELLING_ABORTED;
  }
  bool is_better = min_cost <= search->best_cost;
  route_list_clear(is_better ? &search->routes : &routes);
  if (is_better) search->routes = routes, search->best_cost = min_cost;
  search->lower_bound = fmax(search->lower_bound, fmin(search->best_cost, threshold));
  return LABELLING_COMPLETE;
}

static LabellingStatus add_table(Pricer *pricer, ExactSearch *search) {
  pricer->label_threshold = -INFINITY;
  LabellingStatus status = completion_tables_add(pricer, search->max_work);
  search->lower_bound = fmax(search->lower_bound, pricer->tables.lower_bound);
  return status;
}

static bool is_solved(const ExactSearch *search) {
  return search->max_routes > 0 && search->lower_bound >= search->best_cost;
}

static double get_search_work(const Pricer *pricer, const ExactSearch *search) {
  return (double)(pricer_get_work(pricer) - search->initial_work);
}

typedef struct {
  double reached, step; /* the highest complete threshold, and the distance to the next */
  double last_work, predicted_work; /* of the last complete pass, or 0; of the next pass */
} ThresholdSchedule;

static double get_next_threshold(const ExactSearch *search, const ThresholdSchedule *schedule) {
  double threshold = schedule->reached + schedule->step;
  if (!(threshold > schedule->reached && threshold + schedule->step / 3 < search->below))
    threshold = search->below;
  /* A pass just above the best route's cost is enough to prove it optimal. */
  return is_solved(search) ? threshold : fmin(threshold, search->best_cost + schedule->step / 10);
}

/* The work of a pass is about exponential in its threshold. */
static void advance_schedule(ThresholdSchedule *schedule, double threshold, double work) {
  double factor =
      schedule->last_work > 0 ? log(WORK_GROWTH) / log(fmax(work / schedule->last_work, 1.01)) : 0;
  *schedule = (ThresholdSchedule){threshold, schedule->step * CLAMP(factor, 0.5, 3), work,
                                  WORK_GROWTH * work};
}

/* Adds tables while one costs less than it saves in the next pass. */
static LabellingStatus add_profitable_tables(Pricer *pricer, ExactSearch *search,
                                             ThresholdSchedule *schedule) {
  LabellingStatus status = LABELLING_COMPLETE;
  for (int k = 0;
       k < MAX_TABLES_PER_PASS && status == LABELLING_COMPLETE && !is_solved(search) &&
       !pricer->tables.is_exhausted &&
       schedule->predicted_work * (1 - 1 / TABLE_GAIN) > (double)pricer->tables.last_work;
       k++) {
    status = add_table(pricer, search);
    schedule->predicted_work /= TABLE_GAIN;
    schedule->last_work /= TABLE_GAIN;
  }
  schedule->reached = fmax(schedule->reached, search->lower_bound);
  return status;
}

/* The routes that were found will change the duals, so a tighter bound is not worth a slow pass. */
static bool should_stop_early(const Pricer *pricer, const ExactSearch *search,
                              const ThresholdSchedule *schedule) {
  return search->may_stop_early &&
         schedule->predicted_work >
             EARLY_STOP_WORK_FACTOR * GET_PARAMETER(pricer->settings, PLAIN_WORK) &&
         search->below - search->best_cost >
             EARLY_STOP_FRACTION * (search->below - search->lower_bound);
}

static LabellingStatus raise_threshold(Pricer *pricer, ExactSearch *search) {
  ThresholdSchedule schedule = {
      search->lower_bound,
      search->max_routes ? FIRST_STEP_FRACTION * (search->below - search->lower_bound) : INFINITY,
      0, 0};
  for (;;) {
    if (should_stop_early(pricer, search, &schedule)) return LABELLING_COMPLETE;
    LabellingStatus status = add_profitable_tables(pricer, search, &schedule);
    double spent_work = get_search_work(pricer, search);
    bool has_enough_routes = search->lower_bound >= search->below ||
                             2 * route_list_count(&search->routes) >= search->max_routes ||
                             schedule.predicted_work > EXTRA_WORK_FRACTION * spent_work;
    if (status != LABELLING_COMPLETE || (is_solved(search) && has_enough_routes)) return status;

    double threshold = get_next_threshold(search, &schedule);
    bool has_alternative = search->max_routes > 0 || !pricer->tables.is_exhausted;
    status = run_exact_pass(
        pricer, search, threshold,
        get_max_work(pricer, has_alternative ? MAX_PASS_WORK_RATIO * spent_work : INFINITY));
    double work = get_search_work(pricer, search) - spent_work;

    if (status == LABELLING_COMPLETE && threshold >= search->below) return status;
    if (status == LABELLING_ABORTED) return status;
    if (pricer_get_work(pricer) > search->max_work) return LABELLING_WORK_LIMIT;
    if (status == LABELLING_COMPLETE) {
      advance_schedule(&schedule, threshold, work);
    } else {
      if (search->max_routes) schedule.step = (threshold - schedule.reached) / 2;
      schedule.predicted_work = work;
    }
  }
}

static LabellingStatus label_with_tables(Pricer *pricer, ExactSearch *search) {
  MultiplierSearch *tables = &pricer->tables;
  while (!tables->is_exhausted && tables->overfilled_count == 0) {
    LabellingStatus status = add_table(pricer, search);
    if (status != LABELLING_COMPLETE || is_solved(search)) return status;
  }
  if (tables->count == 0) return run_exact_pass(pricer, search, INFINITY, search->max_work);
  if (search->max_routes > 0 && pricer_get_history(pricer)->was_near_target) {
    LabellingStatus status = run_exact_pass(
        pricer, search, search->below,
        get_max_work(pricer, DIRECT_PASS_WORK_RATIO * get_search_work(pricer, search)));
    if (status != LABELLING_WORK_LIMIT) return status;
  }
  return raise_threshold(pricer, search);
}

static bool is_near_target(const ExactSearch *search, double lower_bound) {
  return search->below - search->best_cost <= NEAR_TARGET_FRACTION * (search->below - lower_bound);
}

/* Tries a plain pass first. Once that was too slow, further attempts are limited to a fraction of
 * the work. */
static LabellingStatus label_exactly(Pricer *pricer, ExactSearch *search) {
  LabellingHistory *history = pricer_get_history(pricer);
  if (pricer->tables.is_exhausted && pricer->tables.count == 0)
    return run_exact_pass(pricer, search, INFINITY, search->max_work);
  double min_work = GET_PARAMETER(pricer->settings, PLAIN_WORK);
  double work_limit = fmax(min_work, PLAIN_WORK_RATIO * history->pruned_work);
  if (min_work > 0 && (!history->has_failed || history->attempt_credit >= work_limit)) {
    history->attempt_credit = 0;
    history->has_failed = run_exact_pass(pricer, search, INFINITY,
                                         get_max_work(pricer, work_limit)) != LABELLING_COMPLETE;
    if (!history->has_failed) return LABELLING_COMPLETE;
  }
  search->initial_work = pricer_get_work(pricer);
  LabellingStatus status = label_with_tables(pricer, search);
  history->pruned_work = get_search_work(pricer, search);
  if (search->max_routes > 0)
    history->was_near_target = pricer->label_threshold >= search->below &&
                               is_near_target(search, pricer->tables.lower_bound);
  history->attempt_credit += ATTEMPT_WORK_FRACTION * history->pruned_work;
  return status;
}

static void move_routes(const Pricer *pricer, ExactSearch *search, RouteList *found) {
  for (int r = 0; r < route_list_count(&search->routes); r++)
    route_list_add(found, pricer->instance, route_list_get(&search->routes, r));
  route_list_clear(&search->routes);
}

/* The tables take most of an exact labelling's work, and change little with stabilised duals. So
 * the old ones find nearly the same routes. Returns false if they are missing or too weak. */
static bool label_with_old_tables(Pricer *pricer, const Duals *duals,
                                  const LabellingOptions *options, RouteList *found) {
  OldTables *old = &pricer->old_tables;
  if (old->count == 0) return false;
  if (old->skip_count > 0) {
    old->skip_count--;
    return false;
  }
  LabellingOptions whole_graph = {.enforce_weight = options->enforce_weight};
  pricer_set_duals(pricer, duals, &whole_graph);
  pass_set_options(pricer, &whole_graph);
  LabellingHistory *history = pricer_get_history(pricer);
  ExactSearch search = {
      .below = options->below,
      .max_routes = options->max_routes,
      .initial_work = pricer_get_work(pricer),
      .max_work = get_max_work(pricer, OLD_TABLES_MAX_WORK_FRACTION * history->pruned_work),
      .best_cost = options->below};
  pricer->tables.count = old->count;
  double distance = fmax(0, options->below - old->lower_bound);
  double offsets[] = {-distance / 2, -distance / 4, 0, options->table_margin / 3,
                      options->table_margin};
  LabellingStatus status = LABELLING_COMPLETE;
  for (size_t step = history->was_near_target ? 2 : 0;
       step < G_N_ELEMENTS(offsets) && status == LABELLING_COMPLETE &&
       route_list_count(&search.routes) < OLD_TABLES_ROUTE_FRACTION * options->max_routes &&
       get_search_work(pricer, &search) <= OLD_TABLES_WORK_FRACTION * history->pruned_work;
       step++)
    status = run_exact_pass(pricer, &search, options->below + offsets[step], search.max_work);
  /* Neither the labels nor the tables prove anything under these duals. */
  pricer->label_threshold = pricer->tables.threshold = -INFINITY;
  history->was_near_target =
      status == LABELLING_COMPLETE && is_near_target(&search, old->lower_bound);
  bool has_succeeded = status == LABELLING_COMPLETE || route_list_count(&search.routes) > 0;
  old->skip_count = has_succeeded ? 0 : old->backoff;
  old->backoff = has_succeeded ? old->backoff / 2 : MIN(2 * old->backoff + 1, MAX_BACKOFF);
  move_routes(pricer, &search, found);
  return has_succeeded;
}

double pricer_label(Pricer *pricer, const Duals *duals, const LabellingOptions *options,
                    RouteList *found) {
  WorkUnits max_work = get_max_work(pricer, (double)options->work_limit);
  pricer->is_truncated = false;
  pricer->table_margin = options->table_margin;
  if (options->may_reuse_tables && label_with_old_tables(pricer, duals, options, found))
    return -INFINITY;
  pricer_set_duals(pricer, duals, options);
  pass_set_options(pricer, options);
  pass_init(pricer);
  if (options->heuristic_dominance) {
    pricer->is_truncated = !labelling_run_heuristic(pricer, options, max_work, found);
    return -INFINITY;
  }
  completion_tables_reset(pricer, options->below);
  ExactSearch search = {.below = options->below,
                        .max_routes = MAX(options->max_routes, 1),
                        .may_stop_early = options->may_stop_early,
                        .max_work = max_work,
                        .lower_bound = -INFINITY,
                        .best_cost = options->below};
  bool is_complete = label_exactly(pricer, &search) == LABELLING_COMPLETE;
  pricer->is_truncated = !is_complete && !is_solved(&search);
  move_routes(pricer, &search, found);
  bool is_exact = !options->max_arcs_per_stop && !options->enforce_weight && !options->margins;
  return is_exact ? fmin(search.lower_bound, search.best_cost) : -INFINITY;
}

bool pricer_complete(Pricer *pricer, double below, bool both_directions, WorkUnits work_limit) {
  ExactSearch search = {.below = below,
                        .best_cost = below,
                        .max_work = get_max_work(pricer, (double)work_limit),
                        .lower_bound = -INFINITY};
  if (pricer->pass.heuristic_dominance) return false;
  if (pricer->label_threshold < below) {
    bool is_relaxed = pricer_get_history(pricer)->has_slack_limits;
    if (is_relaxed) pass_drop_compared_resources(pricer);
    if (is_relaxed || pricer->tables.threshold < below || pricer->tables.count == 0) {
      pass_init(pricer);
      completion_tables_reset(pricer, below);
    }
    if (label_exactly(pricer, &search) != LABELLING_COMPLETE) return false;
  }
  if (labelling_run_past_midpoint(pricer, below, both_directions, search.max_work) !=
      LABELLING_COMPLETE)
    return false;
  for (int d = 0; d < (both_directions && !pricer->pass.is_mirrored ? 2 : 1); d++)
    completion_build_table(pricer, &pricer->directions[d], 0,
                           &pricer->directions[d].min_completions);
  return true;
}
