#include "base/partial_sort.h"
#include "worker/rmp/rmp.h"

int rmp_get_max_route_count(const Rmp *rmp) {
  const Worker *worker = rmp->worker;
  int count = route_count_bound_get_max(&worker->route_count_bound, worker_get_cutoff(worker));
  return CLAMP(count, rmp->fleet[0].low, rmp->fleet[0].high);
}

/* Returns the minimum of the sum of route_costs[type] over the vehicles, for any fleet within the
 * node's ranges that a plan below the cutoff can have. Each further vehicle is the cheapest one
 * left, which is optimal for nested ranges. */
static long double minimize_over_fleets(const Rmp *rmp, const double *route_costs,
                                        double *magnitude) {
  const Instance *instance = rmp->worker->instance;
  SortEntry order[MAX_VEHICLE_TYPES];
  int counts[MAX_VEHICLE_TYPES], total = 0;
  for (int k = 0; k < instance->type_count; k++) {
    total += counts[k] = rmp->fleet[k + 1].low;
    order[k] = (SortEntry){route_costs[k], k};
  }
  partial_sort_entries(order, instance->type_count, instance->type_count);
  int max_total = rmp_get_max_route_count(rmp);
  long double sum = 0;
  for (int i = 0; i < instance->type_count; i++) {
    int k = order[i].index;
    int target = route_costs[k] < 0 ? max_total : rmp->fleet[0].low;
    int extra = CLAMP(target - total, 0, rmp->fleet[k + 1].high - counts[k]);
    total += extra;
    counts[k] += extra;
    if (counts[k] == 0) continue;
    sum += (long double)route_costs[k] * counts[k];
    *magnitude += fabs(route_costs[k]) * counts[k];
  }
  return sum;
}

/* Covers rounding in the reduced costs, relative to the sum of the terms' absolute values. */
constexpr double ROUNDING_MARGIN = 2.5e-15;

double rmp_compute_cut_term(const Rmp *rmp, const double *duals) {
  long double sum = 0;
  double magnitude = 0;
  for (int c = 0; c < arrcount(rmp->cuts); c++) {
    double term = duals[rmp->base_row_count + c] * rmp->cuts[c].limit;
    sum += term;
    magnitude += fabs(term);
  }
  return (double)sum - ROUNDING_MARGIN * magnitude;
}

/* The customers' rows and the cuts are dualised. The fleet rows stay in the subproblem, which is at
 * least as strong as dualising them. */
double rmp_compute_base_term(const Rmp *rmp, const double *duals, const double *min_costs) {
  const Instance *instance = rmp->worker->instance;
  long double sum = 0;
  double magnitude = 0, route_costs[MAX_VEHICLE_TYPES];
  for (int c = 1; c < instance->stop_count; c++) {
    sum +=
        rmp_has_artificial_variable(rmp, c) ? duals[c] : fmin(duals[c], instance->stops[c].penalty);
    magnitude += fabs(duals[c]);
  }
  for (int k = 0; k < instance->type_count; k++)
    route_costs[k] = rmp_get_duals(rmp, duals, k).vehicle + fmin(0, min_costs[k]);
  sum += minimize_over_fleets(rmp, route_costs, &magnitude);
  return (double)sum - ROUNDING_MARGIN * magnitude;
}

double rmp_compute_lagrangian_bound(const Rmp *rmp, const double *duals, const double *min_costs) {
  return rmp_compute_base_term(rmp, duals, min_costs) + rmp_compute_cut_term(rmp, duals);
}
