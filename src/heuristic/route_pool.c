#include "heuristic/route_pool.h"

#include "base/partial_sort.h"
#include "base/random.h"

#include <string.h>

void route_pool_clear(RoutePool *pool) {
  route_list_clear(&pool->list);
  arrfree(pool->solution_costs);
  g_clear_pointer(&pool->indices, g_hash_table_unref);
}

static void *compute_key(RouteView view) {
  uint64_t hash = random_mix_bits(~(uint64_t)view.type);
  for (int k = 0; k < view.count; k++) hash += random_mix_bits(view.customers[k]);
  return GSIZE_TO_POINTER(hash);
}

static void add_route(RoutePool *pool, const Instance *instance, const SearchRoute *route,
                      double solution_cost) {
  RouteView view = get_route_view(route);
  void *key = compute_key(view);
  int index = GPOINTER_TO_INT(g_hash_table_lookup(pool->indices, key)) - 1;
  if (index < 0) {
    index = route_list_add(&pool->list, instance, view);
    arrput(pool->solution_costs, solution_cost);
    g_hash_table_insert(pool->indices, key, GINT_TO_POINTER(index + 1));
    return;
  }
  pool->solution_costs[index] = fmin(pool->solution_costs[index], solution_cost);
  RouteEntry *entry = &pool->list.routes[index];
  /* Two sets may have one hash. */
  if (route->cost >= entry->cost || entry->count != view.count || entry->type != view.type) return;
  memcpy(pool->list.customers + entry->first, view.customers, view.count * sizeof(int));
  entry->cost = route_compute_cost(instance, view);
}

void route_pool_add_solution(RoutePool *pool, const WorkingSolution *solution, double cost) {
  if (!pool->indices) pool->indices = g_hash_table_new(nullptr, nullptr);
  for (const SearchRoute *route = solution->routes;
       route < solution->routes + solution->route_count; route++)
    if (route->count > 0 && count_route_violations(solution->instance, route) == 0 &&
        route->cost < solution->costs->big_m)
      add_route(pool, solution->instance, route, cost);
}

void route_pool_collect_routes(const RoutePool *pool, const Instance *instance, int max_count,
                               RouteList *routes) {
  int count = route_list_count(&pool->list), selected_count = MIN(count, max_count);
  g_autofree SortEntry *order = g_new(SortEntry, count + 1);
  for (int r = 0; r < count; r++) order[r] = (SortEntry){pool->solution_costs[r], r};
  partial_sort_entries(order, count, selected_count);
  for (int k = 0; k < selected_count; k++)
    route_list_add(routes, instance, route_list_get(&pool->list, order[k].index));
}
