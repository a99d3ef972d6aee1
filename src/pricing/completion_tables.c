/* Completion bounds from Lagrangian relaxations of the pricing problem.
 *
 * A relaxation keeps the ng-sets, the cuts and the main resource, and moves the capacities and
 * max_duration into the objective, with a multiplier each. It drops max_distance and the cost of
 * waiting, so it has one resource and is fast. Its labels in one direction bound the completion of
 * any label in the other.
 *
 * The multipliers are a price for a full vehicle, and its split among the limits. A high price
 * gives tight bounds for labels that are nearly full, and a low one for those that are nearly
 * empty, so there are several tables. */
#include "pricing/pricer_private.h"

#include <string.h>

/* While bracketing, a relaxation is abandoned once a label pays this multiple of the price. */
constexpr double BRACKETING_MAX_FILL = 1.5;
/* Any relaxation is abandoned at this multiple of any limit: without the limits, a cycle may
 * consume no resource. */
constexpr double MAX_FILL = 30;
/* If the first relaxation is abandoned, its price is raised by this factor, at most so often. */
constexpr double RETRY_FACTOR = 1.25;
enum { MAX_RETRIES = 8 };
/* Range of LabellingHistory.price_factor, and its decay in each search. */
constexpr double MIN_FACTOR = 1.15;
constexpr double MAX_FACTOR = 5;
constexpr double FACTOR_DECAY = 0.99;
/* Relative differences between consecutive prices. */
constexpr double MIN_STEP = 0.05;
constexpr double MAX_STEP = 0.5;
constexpr double STEP_PER_OVERFILL = 0.02;
/* After so many long steps in a row, the limits may not bind at all, and price 0 is tried. */
constexpr double LONG_STEP = 0.4;
enum { MAX_LONG_STEPS = 3 };
/* The descent restarts at a split that differs by so much and promises this fraction of the
 * distance to the threshold, at a price within so many steps of the best. */
constexpr double MIN_SPLIT_DISTANCE = 0.12;
constexpr double MIN_SPLIT_GAIN = 0.25;
enum { RESTART_PRICE_STEPS = 4 };

static double get_limit(const Pricer *pricer, int limit) {
  return limit == LIMIT_DURATION ? pricer->resources->max_duration
                                 : pricer->resources->limits[limit];
}

void pricer_compute_multipliers(const Pricer *pricer, double price, const PriceSplit *split,
                                double *multipliers) {
  for (int limit = 0; limit < LIMIT_COUNT; limit++) {
    double limit_price = price * split->fractions[limit];
    multipliers[limit] = limit_price > 0 ? limit_price / get_limit(pricer, limit) : 0;
  }
}

static bool is_enforced(const Pricer *pricer, int limit) {
  return limit == LIMIT_DURATION ? pricer->resources->max_duration < INFINITY
                                 : pricer->pass.is_compared[limit];
}

/* Starts from the best split of the last search if all of its limits are still enforced, and
 * otherwise prices only `resource`. */
static void init_split(Pricer *pricer, ResourceKind resource) {
  PriceSplit *split = &pricer_get_history(pricer)->split;
  double enforced_fraction = 0;
  for (int limit = 0; limit < LIMIT_COUNT; limit++)
    enforced_fraction += is_enforced(pricer, limit) * split->fractions[limit];
  if (enforced_fraction < 1 - 1e-9) {
    *split = (PriceSplit){};
    split->fractions[resource] = 1;
  }
  pricer->tables.next_split = *split;
}

void completion_tables_reset(Pricer *pricer, double threshold) {
  MultiplierSearch *search = &pricer->tables;
  arrclear(search->planes);
  *search = (MultiplierSearch){.threshold = threshold,
                               .lower_bound = -INFINITY,
                               .planes = search->planes,
                               .is_bracketing = true,
                               .is_exhausted =
                                   pricer->pass.is_single_resource ||
                                   GET_PARAMETER(pricer->settings, MAX_COMPLETION_TABLES) == 0};
  double *factor = &pricer_get_history(pricer)->price_factor;
  *factor = CLAMP(*factor * FACTOR_DECAY, MIN_FACTOR, MAX_FACTOR);
  ResourceKind resource;
  double slope = pricer_estimate_capacity_price(pricer, pricer->pass.dominance_slacks, &resource);
  if (slope == 0) return;
  double price = *factor * slope * get_limit(pricer, resource);
  *(pricer_get_history(pricer)->has_slack_limits ? &search->fallback_price : &search->next_price) =
      price;
  init_split(pricer, resource);
}

/* A feasible path consumes at most the limits. So its cost in this pass is at least its cost under
 * an earlier table's multipliers, less each decrease of a multiplier times its limit. Raising
 * labels to that floor keeps them lower bounds, and removes the labels that gain only by exceeding
 * a limit. */
static void set_cost_floors(Pricer *pricer, Direction *direction) {
  for (int t = 0; t < pricer->tables.count; t++) {
    const CompletionTable *table = &direction->opposite->tables[t];
    double price = 0;
    for (int limit = 0; limit < LIMIT_COUNT; limit++) {
      double multiplier = MIN(pricer->pass.multipliers[limit], table->multipliers[limit]);
      if (multiplier > 0) price += multiplier * get_limit(pricer, limit);
    }
    for (int vertex = 0; vertex < pricer->vertex_count; vertex++)
      direction->cost_floors[vertex] =
          MAX(direction->cost_floors[vertex], table->costs[vertex] + price);
  }
}

static void init_relaxation(Pricer *pricer) {
  LabellingPass *pass = &pricer->pass;
  const MultiplierSearch *search = &pricer->tables;
  pass_init(pricer);
  pricer_compute_multipliers(pricer, search->next_price, &search->next_split, pass->multipliers);
  for (int resource = 0; resource < RESOURCE_COUNT; resource++) {
    if (pass->dominance_slacks[resource] == 0)
      pass->abort_limits[resource] = MAX_FILL * pass->limits[resource];
    pass->limits[resource] = pass->dominance_slacks[resource] = INFINITY;
  }
  if (search->is_bracketing) pass->abort_price = BRACKETING_MAX_FILL * search->next_price;
  for (int vertex = 0; vertex < pricer->vertex_count; vertex++)
    pass->visit_costs[vertex] = get_capacity_price(pass->multipliers, pass->demands[vertex]);

  pass->compared_resources = 0;
  pass->has_label_state = false;
  pass->label_size = sizeof(Label) + (pass->cut_words + pass->rank_one_words) * sizeof(uint64_t);
  pass->is_relaxation = pass->is_single_resource = pass->has_arrival_costs = true;
  for (int d = 0; d < 2; d++) set_cost_floors(pricer, &pricer->directions[d]);
}

static void build_table(Pricer *pricer, Direction *direction) {
  CompletionTable *table = &direction->tables[pricer->tables.count];
  memcpy(table->multipliers, pricer->pass.multipliers, sizeof table->multipliers);
  completion_build_table(pricer, direction, pricer->tables.next_price, &table->costs);
}

/* Below some price, paths gain by exceeding the limits. A table just above it gives the tightest
 * cost floors, so it is bracketed by bisection. */
static void bisect_prices(MultiplierSearch *search) {
  search->is_bracketing = search->overfilled_price < search->min_price * (1 - 1.5 * MIN_STEP);
  search->next_price = search->is_bracketing ? sqrt(search->overfilled_price * search->min_price)
                                             : search->min_price * (1 - MIN_STEP);
}

/* Restarts the descent at the model's maximum, if that has another split and promises a much better
 * bound. Returns whether it did. */
static bool restart_at_better_split(Pricer *pricer) {
  MultiplierSearch *search = &pricer->tables;
  const LabellingHistory *history = pricer_get_history(pricer);
  double max_cost = -INFINITY, best_price = 0;
  PriceSplit best_split = history->split;
  for (int step = -RESTART_PRICE_STEPS; step <= RESTART_PRICE_STEPS; step++) {
    double price = history->best_price * (1 + MIN_STEP * step);
    PriceSplit split = price_split_optimize(search->planes, price, &history->split);
    double cost =
        fmin(price_split_evaluate(search->planes, price, &split).min_cost, search->threshold);
    if (cost >= max_cost) max_cost = cost, best_price = price, best_split = split;
  }
  if (price_split_get_distance(&best_split, &history->split) < MIN_SPLIT_DISTANCE ||
      max_cost - search->lower_bound <= MIN_SPLIT_GAIN * (search->threshold - search->lower_bound))
    return false;
  search->next_price = best_price;
  search->next_split = best_split;
  search->overfilled_price = search->overfilled_count = 0;
  return true;
}

/* If the optimal route without a price is within the limits, no table can be better. Otherwise the
 * descent goes on where it was left. */
static void leave_zero_price(Pricer *pricer) {
  MultiplierSearch *search = &pricer->tables;
  bool is_slack = true;
  for (int limit = 0; arrcount(search->planes) > 0 && limit < LIMIT_COUNT; limit++)
    is_slack &= arrlast(search->planes).fills[limit] <= 1;
  pricer_get_history(pricer)->has_slack_limits = is_slack;
  search->is_exhausted |= is_slack || search->fallback_price == 0;
  search->next_price = search->fallback_price;

  search->has_tried_zero = true;
}

/* The optimum is concave in the price, with slope fill - 1. The prices descend: by half a Newton
 * step towards the threshold until the maximum, and by growing steps after it. */
static void choose_next_multipliers(Pricer *pricer) {
  MultiplierSearch *search = &pricer->tables;
  double price = search->min_price = search->next_price;
  search->is_exhausted = search->count == GET_PARAMETER(pricer->settings, MAX_COMPLETION_TABLES);
  if (price == 0) leave_zero_price(pricer);
  if (price == 0 || search->is_exhausted || restart_at_better_split(pricer)) return;
  search->next_split =
      price_split_optimize(search->planes, price, &pricer_get_history(pricer)->split);
  PriceEstimate estimate = price_split_evaluate(search->planes, price, &search->next_split);
  search->overfilled_count += estimate.fill > 1;
  if (search->is_bracketing && search->overfilled_price > 0) {
    bisect_prices(search);
    return;
  }
  double step =
      search->overfilled_count
          ? MIN_STEP + STEP_PER_OVERFILL * (search->overfilled_count - 1)
          : (search->threshold - estimate.min_cost) / (2 * price * fmax(1 - estimate.fill, 0.5));
  bool is_far_from_maximum = step >= LONG_STEP && !search->overfilled_count;
  search->long_step_count = is_far_from_maximum ? search->long_step_count + 1 : 0;
  search->next_price = search->long_step_count == MAX_LONG_STEPS && !search->has_tried_zero
                           ? 0
                           : price * (1 - CLAMP(step, MIN_STEP, MAX_STEP));
  if (search->next_price == 0) search->fallback_price = price * (1 - MAX_STEP);
}

/* Labels are tested against table 0 first, so it should be the one with the best bound. */
static void promote_last_table(Pricer *pricer) {
  for (int d = 0; d < 2; d++) {
    CompletionTable *tables = pricer->directions[d].tables, first = tables[0];
    tables[0] = tables[pricer->tables.count];
    tables[pricer->tables.count] = first;
  }
}

/* Adds the optimal route of the relaxation to the model. Its cost and duration are estimates: they
 * have no waiting, and always a break. */
static void add_plane(Pricer *pricer, RouteView route) {
  const VehicleType *vehicle = &pricer->instance->fleet[route.type];
  double consumption[LIMIT_COUNT] = {
      [LIMIT_DURATION] = pricer->resources->has_break ? vehicle->driver_break.duration : 0};
  RoutePlane plane = {.cost = vehicle->duration_cost * consumption[LIMIT_DURATION] +
                              pricer_sum_arc_costs(pricer, route)};
  for (int k = 0, from = 0; k <= route.count; k++) {
    int to = k < route.count ? route.customers[k] : 0;
    for (int limit = 0; limit < CAPACITY_COUNT; limit++)
      consumption[limit] += pricer->pass.demands[to][limit];
    consumption[LIMIT_DURATION] += vehicle_get_leg_time(pricer->instance, vehicle, from, to);
    from = to;
  }
  for (int limit = 0; limit < LIMIT_COUNT; limit++)
    if (is_enforced(pricer, limit))
      plane.fills[limit] = consumption[limit] / get_limit(pricer, limit);
  arrput(pricer->tables.planes, plane);
}

static LabellingStatus solve_relaxation(Pricer *pricer, WorkUnits max_work) {
  MultiplierSearch *search = &pricer->tables;
  init_relaxation(pricer);
  LabellingStatus status = labelling_run_to_midpoint(pricer, max_work);
  if (status != LABELLING_COMPLETE) return status;

  RouteList best = {};
  double below = search->threshold + search->next_price;
  double min_cost = concatenation_find_routes(pricer, below, 1, &best);
  if (route_list_count(&best)) add_plane(pricer, route_list_get(&best, 0));
  route_list_clear(&best);
  if (min_cost == -INFINITY) return LABELLING_ABORTED;
  min_cost =
      min_cost < below ? fmin(min_cost - search->next_price, search->threshold) : search->threshold;
  bool is_best = min_cost > search->lower_bound;
  if (is_best) {
    search->lower_bound = min_cost;
    pricer_get_history(pricer)->best_price = search->next_price;
    pricer_get_history(pricer)->split = search->next_split;
  }
  search->is_exhausted = min_cost == search->threshold;
  if (search->is_exhausted) return LABELLING_COMPLETE;

  status = labelling_run_past_midpoint(pricer, below + pricer->table_margin, true, max_work);
  if (status != LABELLING_COMPLETE) return status;
  for (int d = 0; d < 2; d++) build_table(pricer, &pricer->directions[d]);
  if (is_best) promote_last_table(pricer);
  search->count++;
  pricer->old_tables.count = pricer_is_sparse(pricer) ? 0 : search->count;
  pricer->old_tables.lower_bound = search->lower_bound;
  choose_next_multipliers(pricer);
  return LABELLING_COMPLETE;
}

LabellingStatus completion_tables_add(Pricer *pricer, WorkUnits max_work) {
  MultiplierSearch *search = &pricer->tables;
  WorkUnits initial_work = pricer_get_work(pricer);
  LabellingStatus status = solve_relaxation(pricer, max_work);
  for (int retry = 0; status == LABELLING_OVERFILLED && search->is_bracketing &&
                      search->next_price > 0 && retry < MAX_RETRIES;
       retry++) {
    search->overfilled_price = search->next_price;

    if (search->count > 0) {
      bisect_prices(search);
    } else {
      search->next_price *= RETRY_FACTOR;
      pricer_get_history(pricer)->price_factor *= RETRY_FACTOR;
    }
    status = solve_relaxation(pricer, max_work);
  }
  search->last_work = pricer_get_work(pricer) - initial_work;
  search->is_exhausted |= status != LABELLING_COMPLETE;
  pricer_get_history(pricer)->has_slack_limits &= status != LABELLING_OVERFILLED;
  return status == LABELLING_OVERFILLED ? LABELLING_COMPLETE : status;
}
