/* Lower bounds on the cost, and the tolerances with which they prune. A cancellation weakens a
 * bound, but leaves it valid. */
#pragma once

#include "base/cancellation.h"
#include "model/instance.h"

/* The absolute optimality tolerance at `cost`. */
static inline double cost_tolerance(double cost) { return fmax(1e-6, 1e-13 * fabs(cost)); }

/* Returns the largest lower bound that admits a plan cheaper than `cutoff`, which may be INFINITY.
 * A node with a larger bound is pruned. If cost_step > 0, it is almost one step below `cutoff`. */
double bound_get_cutoff_bound(const Instance *instance, double cutoff);

/* Rounds `bound` up to a multiple of cost_step. */
double bound_round_up(const Instance *instance, double bound);

/* Returns by customer its round trip's cost times its fraction of the vehicle, or its penalty if
 * that is less. Their sum is a lower bound. In quadratic time; the caller frees the result. */
double *bound_compute_radial_costs(const Instance *instance, const CancellationToken *cancellation);

/* Returns a combinatorial lower bound, in quadratic time. */
double bound_compute_trivial(const Instance *instance, const CancellationToken *cancellation);

/* Limits the number of routes in a plan of a given cost. Owns its array. */
typedef struct {
  double base_cost;    /* every plan pays this for the capacity that it uses */
  double full_count;   /* the vehicles that all customers fill */
  double *extra_costs; /* dynamic array: [k] bounds the cost of k + 1 vehicles' unused capacity */
} RouteCountBound;

/* In quadratic time. */
RouteCountBound route_count_bound_new(const Instance *instance,
                                      const CancellationToken *cancellation);
void route_count_bound_clear(RouteCountBound *bound);
/* No plan of at most `cost` has more routes. */
int route_count_bound_get_max(const RouteCountBound *bound, double cost);
