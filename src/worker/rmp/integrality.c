#include "worker/rmp/integrality.h"

/* The solution may mix several orders of one set of customers, and is a plan all the same: the
 * cheapest order of each set costs no more. Returns false if it is fractional. Otherwise `columns`,
 * if given, receives those cheapest. */
static bool find_integral_columns(const Rmp *rmp, int **columns) {
  int stop_count = rmp->worker->instance->stop_count;
  for (int row = 0; row < rmp->base_row_count; row++) {
    double value = lp_get_value(rmp->lp, row);
    if (value > ZERO_TOLERANCE && (value < 1 - ZERO_TOLERANCE || rmp_uses_artificials(rmp)))
      return false;
  }
  g_autofree int *column_of = g_new0(int, stop_count); /* 1 + the column */
  for (int j = 0; j < arrcount(rmp->columns); j++) {
    if (rmp_get_value(rmp, j) <= ZERO_TOLERANCE) continue;
    RouteView route = rmp_get_route(rmp, j);
    int previous = column_of[route.customers[0]];
    if (rmp->columns[j].is_fixed || !route_is_elementary(route)) return false;
    for (int k = 0; k < route.count; k++)
      if (column_of[route.customers[k]] != previous) return false;
    if (previous && (rmp_get_route(rmp, previous - 1).count != route.count ||
                     rmp_get_route(rmp, previous - 1).type != route.type))
      return false;
    if (previous && rmp_get_cost(rmp, previous - 1) <= rmp_get_cost(rmp, j)) continue;
    for (int k = 0; k < route.count; k++) column_of[route.customers[k]] = j + 1;
  }
  for (int c = 1; columns && c < stop_count; c++)
    if (column_of[c] && rmp_get_route(rmp, column_of[c] - 1).customers[0] == c)
      arrput(*columns, column_of[c] - 1);
  return true;
}

bool rmp_is_integral(const Rmp *rmp) { return find_integral_columns(rmp, nullptr); }

/* The columns of a stabilised solution need not have the value 1, so its fleet rows prove nothing.
 */
static bool is_within_fleet(const Rmp *rmp, const Plan *plan) {
  int counts[MAX_VEHICLE_TYPES + 1] = {arrcount(plan->routes)};
  for (int r = 0; r < arrcount(plan->routes); r++) counts[plan->routes[r].type + 1]++;
  for (int k = 0; k <= rmp->worker->instance->type_count; k++)
    if (counts[k] < rmp->fleet[k].low || counts[k] > rmp->fleet[k].high) return false;
  return true;
}

void rmp_offer_solution(Rmp *rmp) {
  Worker *worker = rmp->worker;
  int *columns = nullptr;
  if (!find_integral_columns(rmp, &columns)) return;
  g_autoptr(Plan) plan = plan_new();
  bool is_valid = true;
  for (int k = 0; k < arrcount(columns); k++) {
    plan_add_route(plan, rmp_get_route(rmp, columns[k]));
    is_valid &= rmp->columns[columns[k]].is_load_verified;
  }
  arrfree(columns);
  plan->cost = plan_compute_cost(worker->instance, plan);
  is_valid &= plan->cost < worker_get_cutoff(worker) && is_within_fleet(rmp, plan);
  for (int r = 0; is_valid && r < arrcount(plan->routes); r++)
    is_valid = oracle_place_items(worker->oracle, &plan->routes[r], WORK_UNLIMITED);
  if (is_valid) worker_offer_plan(worker, plan);
}
