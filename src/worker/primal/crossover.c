#include "worker/primal/crossover.h"

#include "base/array.h"
#include "model/bound.h"

/* Union-find over the customers. */
static int find_group(int *parents, int customer) {
  while (parents[customer] != customer) customer = parents[customer] = parents[parents[customer]];
  return customer;
}

static void join_routes(int *parents, const Plan *plan) {
  for (int r = 0; r < arrcount(plan->routes); r++) {
    const int *customers = plan->routes[r].customers;
    for (int k = 1; k < arrcount(customers); k++)
      parents[find_group(parents, customers[k])] = find_group(parents, customers[0]);
  }
}

/* Adds `sign` times the plan's cost in each group to `costs`, which is by group. */
static void add_group_costs(const Instance *instance, const Plan *plan, const int *groups, int sign,
                            double *costs) {
  for (int r = 0; r < arrcount(plan->routes); r++)
    costs[groups[plan->routes[r].customers[0]]] +=
        sign * route_compute_cost(instance, route_get_view(&plan->routes[r]));
  int *left_out = plan_get_left_out(instance, plan);
  for (int k = 0; k < arrcount(left_out); k++)
    costs[groups[left_out[k]]] += sign * instance->stops[left_out[k]].penalty;
  arrfree(left_out);
}

/* `is_exchanged` is by group. */
static Plan *combine_plans(const Plan *const plans[2], const int *groups,
                           const bool *is_exchanged) {
  Plan *combined = plan_new();
  for (int side = 0; side < 2; side++)
    for (int r = 0; r < arrcount(plans[side]->routes); r++)
      if (is_exchanged[groups[plans[side]->routes[r].customers[0]]] == side)
        plan_append_copy(combined, &plans[side]->routes[r]);
  return combined;
}

static bool respects_fleet(const Instance *instance, const Plan *const plans[2], const int *groups,
                           const bool *is_exchanged) {
  int counts[MAX_VEHICLE_TYPES] = {};
  for (int side = 0; side < 2; side++)
    for (int r = 0; r < arrcount(plans[side]->routes); r++) {
      const Route *route = &plans[side]->routes[r];
      counts[route->type] += is_exchanged[groups[route->customers[0]]] == side;
    }
  for (int k = 0; k < instance->type_count; k++) {
    int limit = instance->fleet[k].count;
    bool must_use_all = instance->use_all_vehicles && limit != VEHICLES_UNLIMITED;
    if (counts[k] > limit || (must_use_all && counts[k] < limit)) return false;
  }
  return true;
}

Plan *crossover_run(const Instance *instance, const Plan *first, const Plan *second) {
  bool is_first_cheaper = first->cost < second->cost;
  const Plan *const plans[2] = {is_first_cheaper ? first : second,
                                is_first_cheaper ? second : first};
  int stop_count = instance->stop_count;
  g_autofree int *groups = g_new(int, stop_count);
  for (int c = 0; c < stop_count; c++) groups[c] = c;
  for (int side = 0; side < 2; side++) join_routes(groups, plans[side]);
  for (int c = 0; c < stop_count; c++) groups[c] = find_group(groups, c);

  g_autofree double *savings = g_new0(double, stop_count);
  add_group_costs(instance, plans[0], groups, 1, savings);
  add_group_costs(instance, plans[1], groups, -1, savings);
  g_autofree bool *is_exchanged = g_new0(bool, stop_count);
  bool has_improved = false;
  for (int group = 1; group < stop_count; group++) {
    if (!(savings[group] > cost_tolerance(plans[0]->cost))) continue;
    is_exchanged[group] = true;
    is_exchanged[group] = respects_fleet(instance, plans, groups, is_exchanged);
    has_improved |= is_exchanged[group];
  }
  if (!has_improved) return nullptr;
  Plan *combined = combine_plans(plans, groups, is_exchanged);
  combined->cost = plan_compute_cost(instance, combined);
  return combined;
}
