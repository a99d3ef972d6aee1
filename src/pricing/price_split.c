#include "pricing/price_split.h"

#include "base/array.h"

/* The penalty for a squared distance of 1, as a fraction of the price. */
constexpr double PROXIMAL_WEIGHT = 0.3;
/* Fractions are multiples of 1 / GRID_SIZE. */
enum { GRID_SIZE = 20 };

double price_split_get_distance(const PriceSplit *first, const PriceSplit *second) {
  double distance = 0;
  for (int limit = 0; limit < LIMIT_COUNT; limit++)
    distance = fmax(distance, fabs(first->fractions[limit] - second->fractions[limit]));
  return distance;
}

PriceEstimate price_split_evaluate(const RoutePlane *planes, double price,
                                   const PriceSplit *split) {
  PriceEstimate estimate = {.min_cost = INFINITY};
  for (int k = 0; k < arrcount(planes); k++) {
    double fill = 0;
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
      fill += split->fractions[limit] * planes[k].fills[limit];
    double cost = planes[k].cost + price * (fill - 1);
    if (cost < estimate.min_cost) estimate = (PriceEstimate){cost, fill};
  }
  return estimate;
}

typedef struct {
  const RoutePlane *planes;
  double price;
  const PriceSplit *centre;
  bool is_priced[LIMIT_COUNT];
  PriceSplit split, best;
  double best_value;
} GridSearch;

/* Tries every way to give `remainder` grid steps to the limits from `limit` on. `penalty` is that
 * of the earlier limits. */
static void search_grid(GridSearch *search, int limit, int remainder, double penalty) {
  if (limit == LIMIT_COUNT) {
    double value =
        price_split_evaluate(search->planes, search->price, &search->split).min_cost - penalty;
    if (value > search->best_value) search->best = search->split, search->best_value = value;
    return;
  }
  int max_steps = search->is_priced[limit] ? remainder : 0;
  for (int steps = limit == LIMIT_COUNT - 1 ? remainder : 0; steps <= max_steps; steps++) {
    search->split.fractions[limit] = (double)steps / GRID_SIZE;
    double distance = search->split.fractions[limit] - search->centre->fractions[limit];
    search_grid(search, limit + 1, remainder - steps,
                penalty + PROXIMAL_WEIGHT * search->price * distance * distance);
  }
}

PriceSplit price_split_optimize(const RoutePlane *planes, double price, const PriceSplit *centre) {
  GridSearch search = {planes, price, centre, .best = *centre, .best_value = -INFINITY};
  bool is_any_exceeded = false;
  for (int limit = 0; limit < LIMIT_COUNT; limit++) {
    search.is_priced[limit] = centre->fractions[limit] > 0;
    for (int k = 0; k < arrcount(planes); k++)
      if (planes[k].fills[limit] > 1) search.is_priced[limit] = is_any_exceeded = true;
  }
  if (is_any_exceeded) search_grid(&search, 0, GRID_SIZE, 0);
  return search.best;
}
