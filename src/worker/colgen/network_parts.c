#include "worker/colgen/network_parts.h"

#include "base/partial_sort.h"

/* Symmetric and finite, so that differences are numbers. */
static double get_separation(const Instance *instance, int first, int second) {
  return fmin(
      fmin(instance_distance(instance, first, second), instance_distance(instance, second, first)),
      1e15);
}

static int find_farthest(const Instance *instance, const SortEntry *customers, int count,
                         int origin) {
  int farthest = origin;
  for (int k = 0; k < count; k++)
    if (get_separation(instance, origin, customers[k].index) >
        get_separation(instance, origin, farthest))
      farthest = customers[k].index;
  return farthest;
}

/* Sorts the customers along the axis between two that are far apart. */
static void sort_along_axis(const Instance *instance, SortEntry *customers, int count) {
  int start = find_farthest(instance, customers, count, customers[0].index);
  int end = find_farthest(instance, customers, count, start);
  for (int k = 0; k < count; k++)
    customers[k].key = get_separation(instance, start, customers[k].index) -
                       get_separation(instance, end, customers[k].index);
  partial_sort_entries(customers, count, count);
}

/* Recursive bisection. The caller frees the result, which is by stop. */
static bool *select_first_customers(const Instance *instance, TaskPart part) {
  int first = 0, count = instance->stop_count - 1;
  g_autofree SortEntry *customers = g_new0(SortEntry, count + 1);
  for (int k = 0; k < count; k++) customers[k].index = k + 1;
  while (part.count > 1 && count > 0) {
    sort_along_axis(instance, customers + first, count);
    int half = part.count / 2, lower_count = count * half / part.count;
    bool is_lower = part.index < half;
    first += is_lower ? 0 : lower_count;
    count = is_lower ? lower_count : count - lower_count;
    part =
        is_lower ? (TaskPart){part.index, half} : (TaskPart){part.index - half, part.count - half};
  }
  bool *is_selected = g_new0(bool, instance->stop_count);
  for (int k = first; k < first + count; k++) is_selected[customers[k].index] = true;
  return is_selected;
}

static bool starts_other_part(const Arc *arc, const void *is_selected) {
  return arc->from == 0 && !((const bool *)is_selected)[arc->to];
}

void network_keep_part(PricingNetwork *network, TaskPart part) {
  const Instance *instance = network->worker->instance;
  g_autofree bool *is_selected = select_first_customers(instance, part);
  for (int k = 0; k < instance->type_count; k++)
    graph_remove(&network->graphs[k], starts_other_part, is_selected);
  network_mark_changed(network);
}

static uint64_t hash_customer_set(RouteView route) {
  uint64_t hash = route.type;
  for (int k = 0; k < route.count; k++) hash += random_mix_bits(route.customers[k]);
  return hash;
}

/* Under LIFO only a route's reverse has the same load. */
static bool has_same_load(const Worker *worker, RouteView first, RouteView second) {
  bool is_ordered =
      worker->instance->lifo && oracle_is_constraint_active(worker->oracle, first.type);
  bool is_same = first.type == second.type && first.count == second.count;
  for (int k = 0; is_same && k < first.count; k++)
    is_same = is_ordered ? first.customers[k] == second.customers[first.count - 1 - k]
                         : route_find_customer(second, first.customers[k]) >= 0;
  return is_same;
}

/* Routes of different parts differ in their first customer, which so decides their order. */
static bool is_preferred(const RouteList *routes, int first, int second) {
  double first_cost = routes->routes[first].cost, second_cost = routes->routes[second].cost;
  if (!enumeration_is_tie(first_cost, second_cost)) return first_cost < second_cost;
  return route_list_get(routes, first).customers[0] < route_list_get(routes, second).customers[0];
}

void network_remove_duplicate_routes(const Worker *worker, RouteList *routes) {
  int count = route_list_count(routes), kept = 0;
  size_t mask = ((size_t)2 << g_bit_storage(count)) - 1;
  g_autofree int *slots = g_new0(int, mask + 1); /* 1 + the index of a kept route */
  g_autofree uint64_t *hashes = g_new(uint64_t, count + 1);
  for (int r = 0; r < count; r++) {
    RouteView route = route_list_get(routes, r);
    uint64_t hash = hash_customer_set(route);
    size_t slot = hash & mask;
    while (slots[slot] && !(hashes[slots[slot] - 1] == hash &&
                            has_same_load(worker, route, route_list_get(routes, slots[slot] - 1))))
      slot = (slot + 1) & mask;
    if (!slots[slot]) {
      hashes[kept] = hash;
      routes->routes[kept++] = routes->routes[r];
      slots[slot] = kept;
    } else if (is_preferred(routes, r, slots[slot] - 1)) {
      routes->routes[slots[slot] - 1] = routes->routes[r];
    }
  }
  arrtrim(routes->routes, kept);
}
