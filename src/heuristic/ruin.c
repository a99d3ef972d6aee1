/* String removal, after Christiaens and Vanden Berghe (2020). */
#include "heuristic/heuristic_private.h"

#include "base/array.h"

constexpr double MEAN_REMOVED = 9;
/* Before rounding down. Removing one string alone mostly restores the solution. */
constexpr double MIN_STRING_COUNT = 1.5;
constexpr double MAX_STRING_LENGTH = 10;
constexpr double SPLIT_PROBABILITY = 0.5;
constexpr double SPLIT_GROWTH = 0.9; /* the probability that a split string preserves one more */
constexpr double TYPE_CHANGE_PROBABILITY = 0.5;
constexpr double TAIL_EXCHANGE_PROBABILITY = 0.2;
constexpr double ROUTE_SPLIT_PROBABILITY = 0.25;
constexpr double ROUTE_MERGE_PROBABILITY = 0.2;
enum { MAX_REINSERTED = 8, MAX_SCATTERED_STRINGS = 4, MAX_SAMPLE_SIZE = 8, SWEEP_WINDOW = 16 };

/* Returns the cut at which the string began. */
static RouteCut remove_string(Heuristic *search, int customer, double max_length) {
  WorkingSolution *solution = &search->solution;
  Random *random = &search->random;
  int index = solution->route_of[customer], position = 1;
  const SearchRoute *route = &solution->routes[index];
  while (route->stops[position] != customer) position++;

  int length = 1 + (int)(random_draw_unit(random) * MIN(route->count, max_length)), preserved = 0;
  if (length > 1 && length < route->count && random_draw_unit(random) < SPLIT_PROBABILITY)
    preserved =
        (int)fmin(route->count - length, 1 + log(1 - random_draw_unit(random)) / log(SPLIT_GROWTH));
  int span = length + preserved;
  int first = random_draw_between(random, MAX(1, position - span + 1),
                                  MIN(position, route->count - span + 1));
  int gap = preserved ? random_draw_between(random, 1, length - 1) : length;
  solution_remove_string(solution, index, (CustomerString){first, length, gap, preserved},
                         arraddnptr(search->pending, length));
  return (RouteCut){index, first - 1};
}

static double get_route_load(const Heuristic *search, int customer) {
  int index = search->solution.route_of[customer];
  if (index == NO_ROUTE || search->solution.routes[index].change_index >= 0) return INFINITY;
  const SearchRoute *route = &search->solution.routes[index];
  return get_load_fraction(&search->instance->fleet[route->type], route->weight, route->area);
}

/* Unused capacity is spread over the whole map, so each route is the emptiest of a random sample.
 */
static void remove_scattered_strings(Heuristic *search, double max_length) {
  Random *random = &search->random;
  for (int k = random_draw_between(random, 2, MAX_SCATTERED_STRINGS); k > 0; k--) {
    int best = 0;
    double min_load = INFINITY;
    for (int sample = random_draw_between(random, 1, MAX_SAMPLE_SIZE); sample > 0; sample--) {
      int customer = random_draw_between(random, 1, search->instance->stop_count - 1);
      double load = get_route_load(search, customer);
      if (load >= min_load) continue;
      min_load = load;
      best = customer;
    }
    if (best) remove_string(search, best, max_length);
  }
}

static bool is_pending(const Heuristic *search, int customer) {
  for (int k = 0; k < arrcount(search->pending); k++)
    if (search->pending[k] == customer) return true;
  return false;
}

static double add_unserved_to_pending(Heuristic *search, int customer) {
  if (is_pending(search, customer)) return 0;
  arrput(search->pending, customer);
  return get_penalty(search->penalties, customer);
}

/* Moves a changed route to an unused vehicle of a random type, or swaps the vehicles of two routes.
 */
static void perturb_vehicle_types(Heuristic *search) {
  WorkingSolution *solution = &search->solution;
  int index =
      solution->changes[random_draw_below(&search->random, solution->change_count)].route_index;
  int other = random_draw_below(&search->random, solution->route_count);
  const SearchRoute *route = &solution->routes[index], *partner = &solution->routes[other];
  int current_type = route->type,
      type = random_draw_below(&search->random, search->instance->type_count);
  if (route->count == 0) return;
  if (solution_has_unused_vehicle(solution, type)) {
    if (search_can_change_type(search, route, type))
      solution_set_vehicle_type(solution, index, type);
  } else if (partner->count > 0 && partner->type != current_type &&
             search_can_change_type(search, partner, current_type) &&
             search_can_change_type(search, route, partner->type)) {
    solution_set_vehicle_type(solution, index, partner->type);
    solution_set_vehicle_type(solution, other, current_type);
  }
}

/* Exchanges tails at the two cuts, merges the two routes, or splits the first if it is alone. */
static void exchange_tails(Heuristic *search, RouteCut first, RouteCut second) {
  WorkingSolution *solution = &search->solution;
  Random *random = &search->random;
  if (solution->change_count == 1) {
    if (solution->unused_vehicles == 0 || random_draw_unit(random) >= ROUTE_SPLIT_PROBABILITY)
      return;
    second = (RouteCut){solution_get_empty_route(solution), 0};
  } else if (random_draw_unit(random) < ROUTE_MERGE_PROBABILITY) {
    first.position = solution->routes[first.route_index].count;
    second.position = 0;
  }
  bool is_reversed = !search->costs.has_time_windows && random_draw_below(random, 2);
  if (!search_exchange_tails(search, first, second, is_reversed) && !search->costs.has_time_windows)
    search_exchange_tails(search, first, second, !is_reversed);
}

/* Seeds come from a window that sweeps along a tour. Consecutive iterations then work on the same
 * routes, whose data stay in the processor's cache and in the insertion bounds. */
static int draw_seed(Heuristic *search) {
  int count = search->instance->stop_count - 1;
  search->sweep_position += search->sweep_step;
  if (search->sweep_position >= count) search->sweep_position = 0;
  int index =
      (int)search->sweep_position + random_draw_below(&search->random, MIN(count, SWEEP_WINDOW));
  return search->costs.tour[index < count ? index : index - count];
}

/* Removes strings near a random customer, and may then exchange tails or vehicles. Returns the
 * penalties of the unserved customers that it came across. */
static double remove_adjacent_strings(Heuristic *search, double max_length) {
  WorkingSolution *solution = &search->solution;
  Random *random = &search->random;
  int unserved = arrcount(search->unserved);
  double max_string_count = 4 * MEAN_REMOVED / (1 + max_length);
  int strings =
      (int)(MIN_STRING_COUNT + random_draw_unit(random) * (max_string_count - MIN_STRING_COUNT));
  int seed = unserved && random_draw_below(random, 4) == 0
                 ? search->unserved[random_draw_below(random, unserved)]
                 : draw_seed(search);
  const int *neighbours = get_neighbours(&search->costs, seed);
  double penalty = 0;
  RouteCut cuts[2] = {}; /* of the first string, and of a random other one */
  for (int k = 0, reinserted_count = 0; k < search->costs.neighbour_count; k++) {
    int customer = neighbours[k], index = solution->route_of[customer];
    if (index == NO_ROUTE) {
      if (reinserted_count < MAX_REINSERTED && !is_pending(search, customer)) {
        penalty += add_unserved_to_pending(search, customer);
        reinserted_count++;
      }
    } else if (solution->routes[index].change_index < 0) {
      RouteCut cut = remove_string(search, customer, max_length);
      if (solution->change_count == 1)
        cuts[0] = cut;
      else if (random_draw_below(random, solution->change_count - 1) == 0)
        cuts[1] = cut;
      if (solution->change_count == strings) break;
    }
  }
  if (solution->change_count == 0) return penalty;
  if (random_draw_unit(random) < TAIL_EXCHANGE_PROBABILITY)
    exchange_tails(search, cuts[0], cuts[1]);
  else if (search->instance->type_count > 1 && random_draw_unit(random) < TYPE_CHANGE_PROBABILITY)
    perturb_vehicle_types(search);
  return penalty;
}

double search_ruin_solution(Heuristic *search) {
  int customers = search->instance->stop_count - 1, unserved = arrcount(search->unserved);
  double max_length =
      MIN(MAX_STRING_LENGTH, (double)customers / MAX(1, search->solution.used_total));
  double penalty = 0;
  arrclear(search->pending);
  if (search->params.is_bin_packing)
    remove_scattered_strings(search, max_length);
  else
    penalty = remove_adjacent_strings(search, max_length);
  int first = random_draw_below(&search->random, unserved);
  for (int k = 0; k < MIN(unserved, MAX_REINSERTED); k++)
    penalty += add_unserved_to_pending(search, search->unserved[(first + k) % unserved]);
  return penalty;
}
