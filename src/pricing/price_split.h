/* Splits the price of a full vehicle among its limits, for the Lagrangian relaxations of
 * completion_tables.c. Private to src/pricing. Any split gives valid bounds.
 *
 * A route's relaxed cost is linear in the price of each limit, so the routes found so far give a
 * cutting-plane model of the relaxation's optimum, which bounds it from above. */
#pragma once

#include "pricing/resources.h"

/* The limits that may have a price: the capacities before RESOURCE_FREE_STOPS, and max_duration. */
enum { CAPACITY_COUNT = RESOURCE_FREE_STOPS, LIMIT_DURATION = CAPACITY_COUNT, LIMIT_COUNT };

typedef struct {
  double fractions[LIMIT_COUNT]; /* non-negative, with sum 1 */
} PriceSplit;

typedef struct {
  double cost;               /* reduced, without the price of any limit */
  double fills[LIMIT_COUNT]; /* consumption divided by the limit */
} RoutePlane;

/* Returns the largest difference of a fraction. */
double price_split_get_distance(const PriceSplit *first, const PriceSplit *second);

/* The model at one price and split. */
typedef struct {
  double min_cost; /* the least cost + price * (fill - 1) of any plane */
  double fill;     /* of that plane: the mean of its fills, weighted by the split */
} PriceEstimate;

/* `planes` is a dynamic array that is not empty, here and below. */
PriceEstimate price_split_evaluate(const RoutePlane *planes, double price, const PriceSplit *split);

/* Returns the split that maximises min_cost, less a quadratic penalty on its distance from
 * `centre`. Only the limits that `centre` prices or a plane exceeds get a fraction. Returns
 * `centre` if no plane exceeds any: short routes do not show which limit binds. */
PriceSplit price_split_optimize(const RoutePlane *planes, double price, const PriceSplit *centre);
