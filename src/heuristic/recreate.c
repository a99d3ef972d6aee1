/* Greedy insertion with blinks. */
#include "heuristic/heuristic_private.h"

#include "base/array.h"
#include "base/simd.h"
#include "model/schedule.h"

#include <assert.h>

enum {
  MAX_POSITIONS = 4, /* in one route that the oracle is asked about, under LIFO */
  MAX_FAILURES = 16, /* failed packing attempts for one insertion */
  INSERTION_WORK = 2,
  STOPS_PER_WORK = 16, /* so that iterations on long routes count as more work */
  ROUTES_PER_WORK = 128,
};

/* Of the mean route cost: what a switch to a type with a lower distance_cost is expected to save at
 * most. */
constexpr double RATE_SAVING_FRACTION = 0.25;

typedef struct {
  int route_index, position, type;
  double score; /* the added cost, with the weights of IterationParams and violations */
} Insertion;

typedef enum {
  RANDOM_ORDER,
  FAR_FIRST,
  NEAR_FIRST,
  HEAVY_FIRST,
  LARGE_FIRST,
  NARROW_FIRST
} InsertionOrder;

static double get_sort_key(const Heuristic *search, InsertionOrder order, int customer) {
  const Stop *stop = &search->instance->stops[customer];
  switch (order) {
  case FAR_FIRST:
    return get_costs_from(&search->costs, 0)[customer];
  case NEAR_FIRST:
    return -get_costs_from(&search->costs, 0)[customer];
  case HEAVY_FIRST:
    return stop->weight;
  case LARGE_FIRST:
    return search->has_loading ? (double)stop->area : stop->weight;
  default:
    return stop->ready - stop->due;
  }
}

static void sort_pending(Heuristic *search) {
  static const InsertionOrder ORDERS[] = {RANDOM_ORDER, RANDOM_ORDER, RANDOM_ORDER, RANDOM_ORDER,
                                          FAR_FIRST,    FAR_FIRST,    NEAR_FIRST,   HEAVY_FIRST,
                                          HEAVY_FIRST,  LARGE_FIRST,  LARGE_FIRST,  NARROW_FIRST};
  int *pending = search->pending, count = arrcount(pending);
  InsertionOrder order = ORDERS[random_draw_below(&search->random, G_N_ELEMENTS(ORDERS))];
  random_shuffle(&search->random, pending, count);
  if (order == RANDOM_ORDER) return;
  double *keys = search->keys;
  for (int k = 0; k < count; k++) {
    int customer = pending[k], at = k;
    double key = get_sort_key(search, order, customer);
    for (; at > 0 && keys[at - 1] < key; at--) {
      keys[at] = keys[at - 1];
      pending[at] = pending[at - 1];
    }
    keys[at] = key;
    pending[at] = customer;
  }
}

/* The result borrows search->customers. */
static RouteView build_view_with(Heuristic *search, Insertion insertion, int customer) {
  const SearchRoute *route = &search->solution.routes[insertion.route_index];
  int *customers = search->customers;
  for (int k = 0; k < route->count; k++)
    customers[k + (k >= insertion.position)] = route->stops[k + 1];
  customers[insertion.position] = customer;
  return (RouteView){insertion.type, route->count + 1, customers};
}

static inline bool is_insertion_on_time(const Heuristic *search, const SearchRoute *route,
                                        int position, int customer) {
  const Instance *instance = search->instance;
  double start = schedule_extend_forward(
      route->visits[position].start,
      get_leg_time_into(&search->costs, instance, route->stops[position], customer),
      &instance->stops[customer]);
  return start < INFINITY && start + get_leg_time(instance, customer, route->stops[position + 1]) <=
                                 route->visits[position + 1].latest;
}

/* Finds the on-time position with the smallest detour between `min_detour` and found->score. */
static ALWAYS_INLINE bool scan_positions(Heuristic *search, const SearchRoute *route, int customer,
                                         double min_detour, Insertion *found) {
  const double *from = get_costs_from(&search->costs, customer);
  const double *into = get_costs_into(&search->costs, customer);
  double best_detour = found->score;
  int position = -1;
  PositionRange range = {0, route->count};
  if (search->costs.has_time_windows)
    range = find_window_range(route, &search->instance->stops[customer]);
  if (search->costs.has_time_windows || min_detour > -INFINITY) {
    for (int k = range.first; k <= range.last; k++) {
      double detour = get_detour(route, from, into, k);
      if (detour >= best_detour || detour <= min_detour) continue;
      if (search->costs.has_time_windows && !is_insertion_on_time(search, route, k, customer))
        continue;
      best_detour = detour;
      position = k;
    }
  } else { /* without a branch, since the outcome is unpredictable */
    for (int k = 0; k <= range.last; k++) {
      double detour = get_detour(route, from, into, k);
      position ^= (position ^ k) & -(detour < best_detour);
      best_detour = MIN(detour, best_detour);
    }
  }
  search->scanned_count += 4 + MAX(0, range.last - range.first);
  found->position = position;
  found->score = best_detour;
  return position >= 0;
}

/* As scan_positions, but skips positions at the blink rate, and observes operating rules. */
static ALWAYS_INLINE bool find_position(Heuristic *search, int customer, double min_detour,
                                        Insertion *found) {
  const SearchRoute *route = &search->solution.routes[found->route_index];
  if (search->instance->rules)
    return (found->position = search_find_position_under_rules(search, route, found->type, customer,
                                                               min_detour, &found->score)) >= 0;
  for (double max_detour = found->score; scan_positions(search, route, customer, min_detour, found);
       found->score = max_detour) {
    if (random_draw_unit(&search->random) >= search->params.blink_rate) return true;
    min_detour = found->score;
  }
  return false;
}

/* Adds the risk of packing to `found`, the best position in its route, and tries further ones. */
static void evaluate_loading(Heuristic *search, Insertion found, double surcharge, int customer,
                             Insertion *best) {
  int index = found.route_index, type = found.type;
  const SearchRoute *route = &search->solution.routes[index];
  RouteView view = {type, route->count, route->stops + 1};
  PackingPrediction prediction =
      success_model_predict(&search->success_model, view, customer, search->params.budget_level);
  double risk = get_risk_cost(search, prediction), min_risk = prediction.seen_before ? 0 : risk;
  if (found.score + surcharge + min_risk >= best->score) return;
  for (int tries = search->instance->lifo ? MAX_POSITIONS : 1;;) {
    double detour = found.score;
    found.score +=
        surcharge + search_lookup_risk(search, build_view_with(search, found, customer), risk);
    if (found.score < best->score) *best = found;
    found.score = best->score - surcharge - min_risk;
    if (--tries == 0 || found.score <= detour || !find_position(search, customer, detour, &found))
      return;
  }
}

/* Evaluates route `index` on a vehicle of `type`, at `surcharge` plus the detour. */
static ALWAYS_INLINE void evaluate_route(Heuristic *search, int index, int type, double surcharge,
                                         int customer, Insertion *best) {
  Insertion found = {index, -1, type, best->score - surcharge};
  if (!find_position(search, customer, -INFINITY, &found)) return;
  if (search->is_loading_active[type])
    evaluate_loading(search, found, surcharge, customer, best);
  else
    *best = (Insertion){index, found.position, type, found.score + surcharge};
}

static void try_other_types(Heuristic *search, int index, int customer, double saving,
                            Insertion *best) {
  const Instance *instance = search->instance;
  const SearchRoute *route = &search->solution.routes[index];
  double weight = route->weight + instance->stops[customer].weight;
  int64_t area = route->area + instance->stops[customer].area;
  for (int t = 0; t < instance->type_count && best->route_index != index; t++) {
    const VehicleType *type = &instance->fleet[t];
    if (!(search->costs.same_depot_types[route->type] >> t & 1) ||
        !solution_has_unused_vehicle(&search->solution, t) ||
        !is_within_capacity(type, weight, area))
      continue;
    double surcharge = search->params.fixed_cost_weight *
                       (type->fixed_cost - instance->fleet[route->type].fixed_cost);
    evaluate_route(search, index, t, surcharge - saving, customer, best);
  }
}

static ALWAYS_INLINE void try_route(Heuristic *search, int index, int customer, Insertion *best) {
  const Instance *instance = search->instance;
  const SearchRoute *route = &search->solution.routes[index];
  double weight = route->weight + instance->stops[customer].weight;
  int64_t area = route->area + instance->stops[customer].area;
  if ((route->count == 0) | (weight > search->max_weight) | (area > search->max_area)) return;
  const VehicleType *type = &instance->fleet[route->type];
  int violation_count = count_route_violations(instance, route);
  double saving = violation_count ? search->costs.big_m * violation_count : 0;
  double fit_bonus = search->params.is_bin_packing
                         ? search->costs.big_m / 4 * get_load_fraction(type, weight, area)
                         : 0;
  if (instance->type_count == 1 || is_within_capacity(type, weight, area))
    evaluate_route(search, index, route->type, -saving - fit_bonus, customer, best);
  if (search->costs.same_depot_types[route->type])
    try_other_types(search, index, customer, saving, best);
}

static void try_new_route(Heuristic *search, int customer, Insertion *best) {
  const Instance *instance = search->instance;
  const Stop *stop = &instance->stops[customer];
  WorkingSolution *solution = &search->solution;
  if (solution->unused_vehicles == 0) return;
  if (instance->rules && !instance->use_all_vehicles &&
      search->costs.min_singleton_costs[customer] >= best->score)
    return;
  /* Under operating rules the detour depends on the vehicle type, and is added below. */
  double detour = instance->rules ? 0
                                  : get_costs_from(&search->costs, 0)[customer] +
                                        get_costs_into(&search->costs, 0)[customer];
  /* An unused vehicle that must be used is best given a customer with a small detour. */
  if (instance->use_all_vehicles &&
      solution->unused_vehicles * (1 + instance->no_single_stop_routes) +
              random_draw_below(&search->random, search->pending_left) >=
          search->pending_left)
    detour -= search->costs.big_m;
  if (detour >= best->score) return;
  int index = solution_get_empty_route(solution);
  /* Without the triangle inequality, further customers may make the route on time. */
  if (search->costs.has_time_windows && !instance->rules &&
      !is_insertion_on_time(search, &solution->routes[index], 0, customer))
    detour += search->costs.big_m;
  int first = random_draw_below(&search->random, instance->type_count);
  for (int k = 0; k < instance->type_count; k++) {
    int t = (first + k) % instance->type_count;
    Insertion singleton = {
        index, 0, t, detour + search->params.fixed_cost_weight * instance->fleet[t].fixed_cost};
    if (instance->rules) singleton.score += get_singleton_cost(&search->costs, t, customer);
    if (singleton.score < best->score && solution_has_unused_vehicle(solution, t) &&
        is_within_capacity(&instance->fleet[t], stop->weight, stop->area) &&
        search_lookup_risk(search, (RouteView){t, 1, &customer}, 0) == 0)
      *best = singleton;
  }
}

/* Returns a lower bound on the cost of `customer` in the committed route `index`, at least 0. */
static float compute_insertion_bound(Heuristic *search, int index, int customer) {
  const SearchRoute *route = &search->solution.routes[index];
  if (count_route_violations(search->instance, route) > 0) return 0;
  Insertion found = {.score = INFINITY};
  if (search->instance->rules)
    found.score = search_bound_insertion_under_rules(search, route, customer);
  else
    scan_positions(search, route, customer, -INFINITY, &found);
  return found.score > 0 ? (float)found.score : 0;
}

/* Tries the routes that the iteration has not changed, as far as they may cost `max_cost`. */
static ALWAYS_INLINE void try_unchanged_routes(Heuristic *search, int customer, double max_cost,
                                               Insertion *best) {
  InsertionBounds *cache = &search->insertion_bounds;
  const Stop *stop = &search->instance->stops[customer];
  insertion_bounds_start_query(cache, customer, stop->weight, (double)stop->area);
  search->scanned_count += cache->route_count / (ROUTES_PER_WORK / STOPS_PER_WORK);
  for (;; insertion_bounds_remove_min_key(cache)) {
    /* A best fit may be anywhere. */
    double max_bound = search->params.is_bin_packing ? INFINITY : MIN(max_cost, best->score);
    int index = insertion_bounds_peek_route(cache, max_bound);
    if (index < 0) return;
    float *bound = insertion_bounds_get_entry(cache, customer, index);
    if (signbit(*bound)) *bound = compute_insertion_bound(search, index, customer);
    if (*bound <= max_bound && *bound < INFINITY) try_route(search, index, customer, best);
  }
}

/* May miss an insertion that costs more than `max_cost`. */
static Insertion find_best_insertion(Heuristic *search, int customer, double max_cost) {
  const WorkingSolution *solution = &search->solution;
  double penalty = search->instance->stops[customer].penalty;
  Insertion best = {.route_index = NO_ROUTE, .score = penalty * search->params.penalty_weight};
  if (penalty == INFINITY && search->params.may_skip_customers)
    best.score = get_penalty(search->penalties, customer);
  for (int k = 0; k < solution->change_count; k++)
    try_route(search, solution->changes[k].route_index, customer, &best);
  try_unchanged_routes(search, customer, max_cost, &best);
  try_new_route(search, customer, &best);
  return best;
}

static bool is_loadable(Heuristic *search, Insertion insertion, int customer) {
  return search->params.lazy_check_logit == -INFINITY ||
         search_pack_or_defer(search, &search->solution.routes[insertion.route_index],
                              build_view_with(search, insertion, customer));
}

/* A failed attempt is cached, so the next find_best_insertion skips it. */
static Insertion find_loadable_insertion(Heuristic *search, int customer, double max_cost) {
  for (int failures = 0; failures < MAX_FAILURES; failures++) {
    Insertion best = find_best_insertion(search, customer, max_cost);
    if (best.route_index == NO_ROUTE || is_loadable(search, best, customer)) return best;
  }
  Insertion singleton = {.route_index = NO_ROUTE, .score = INFINITY};
  try_new_route(search, customer, &singleton);
  return singleton.route_index != NO_ROUTE && is_loadable(search, singleton, customer)
             ? singleton
             : (Insertion){.route_index = NO_ROUTE};
}

static void switch_to_cheaper_types(Heuristic *search) {
  const Instance *instance = search->instance;
  WorkingSolution *solution = &search->solution;
  for (int k = 0; k < solution->change_count; k++) {
    int index = solution->changes[k].route_index;
    const SearchRoute *route = &solution->routes[index];
    for (int t = 0; t < instance->type_count && route->count > 0; t++)
      if (instance->fleet[t].fixed_cost < instance->fleet[route->type].fixed_cost &&
          solution_has_unused_vehicle(solution, t) && search_can_change_type(search, route, t))
        solution_set_vehicle_type(solution, index, t);
  }
}

/* Returns the cost delta on which the score of `insertion` is based. */
static double get_insertion_delta(const Heuristic *search, Insertion insertion, int customer) {
  const SearchRoute *route = &search->solution.routes[insertion.route_index];
  const VehicleType *fleet = search->instance->fleet;
  return get_detour(route, get_costs_from(&search->costs, customer),
                    get_costs_into(&search->costs, customer), insertion.position) +
         fleet[insertion.type].fixed_cost - (route->count ? fleet[route->type].fixed_cost : 0);
}

static bool insert_pending(Heuristic *search, double max_delta) {
  WorkingSolution *solution = &search->solution;
  bool mixed = search->instance->type_count > 1;
  sort_pending(search);
  double cost_delta = solution_get_cost_delta(solution), unserved_penalty = 0;
  double limit =
      max_delta + search->costs.big_m * search->violation_count + search->max_fixed_cost_saving;
  if (mixed && search->instance->rules & RULE_DISTANCE_COST)
    limit += RATE_SAVING_FRACTION * search->route_cost / MAX(1, solution->used_total);
  double cost_weight = search->params.cost_weight;
  int count = arrcount(search->pending);
  for (int k = 0; k < count; k++) {
    int customer = search->pending[k];
    search->pending_left = count - k;
    double max_cost = (limit - unserved_penalty) / cost_weight - cost_delta -
                      search->pending_left * search->min_insertion_cost;
    if (max_cost < 0) return false;
    if (search->work >= search->next_poll && search_poll_cancellation(search)) return false;
    search->work += INSERTION_WORK + search->scanned_count / STOPS_PER_WORK;
    search->scanned_count %= STOPS_PER_WORK;
    Insertion best = find_loadable_insertion(search, customer, max_cost);
    if (best.route_index == NO_ROUTE) {
      unserved_penalty += get_penalty(search->penalties, customer);
      continue;
    }
    const SearchRoute *route = &solution->routes[best.route_index];
    double before = route->cost;
    [[maybe_unused]] double expected = before + get_insertion_delta(search, best, customer);
    solution_insert_customer(solution, best.route_index, best.position, customer, best.type);
    insertion_bounds_hide_route(&search->insertion_bounds, best.route_index);
    double added = route->cost - before;
    assert(search->instance->rules ||
           fabs(before + added - expected) <= 1e-11 * (before + fabs(added) + search->costs.big_m));
    search->min_insertion_cost = MIN(search->min_insertion_cost, added);
    cost_delta += added;
  }
  if (mixed && search->instance->rules)
    search_switch_types_under_rules(search);
  else if (mixed)
    switch_to_cheaper_types(search);
  if (search->params.slack_weight > 0)
    max_delta -= search->params.slack_weight * search_get_slack_delta(search);
  return cost_weight * solution_get_cost_delta(solution) + unserved_penalty +
             search->costs.big_m * solution_get_violation_delta(solution) <=
         max_delta;
}

bool search_recreate_solution(Heuristic *search, double max_delta) {
  const WorkingSolution *solution = &search->solution;
  for (int k = 0; k < solution->change_count; k++)
    insertion_bounds_hide_route(&search->insertion_bounds, solution->changes[k].route_index);
  bool is_acceptable = insert_pending(search, max_delta);
  for (int k = 0; k < solution->change_count; k++)
    search_show_route(search, solution->changes[k].route_index);
  return is_acceptable;
}
