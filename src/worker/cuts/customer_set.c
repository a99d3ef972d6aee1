#include "worker/cuts/customer_set.h"

#include <string.h>

struct CustomerEdge {
  int customer;
  float flow;
};

struct RouteMembers {
  int count;
  int parity; /* the exclusive or of the members, which identifies a single one */
};

static void add_edge_flow(CustomerEdge **edges, int customer, double flow) {
  int index = 0;
  while (index < arrcount(*edges) && (*edges)[index].customer != customer) index++;
  if (index == arrcount(*edges)) arrput(*edges, ((CustomerEdge){customer, 0}));
  (*edges)[index].flow += (float)flow;
}

CustomerSet customer_set_new(const Support *support) {
  int stride = (support->stop_count + CUSTOMER_SET_LANES - 1) & -CUSTOMER_SET_LANES;
  CustomerSet set = {support, stride, .signs = g_new(float, stride),
                     .flow_changes = g_new(float, stride)};
  if (rmp_is_enumerated(support->rmp)) {
    set.route_members = g_new(RouteMembers, arrlen(support->routes) + 1);
    return set;
  }
  set.edges = g_new0(CustomerEdge *, support->stop_count);
  for (int r = 0; r < arrcount(support->routes); r++)
    for (int k = 1; k < support->routes[r].count; k++) {
      const int *ends = &support->routes[r].customers[k - 1];
      add_edge_flow(&set.edges[ends[0]], ends[1], support->values[r]);
      add_edge_flow(&set.edges[ends[1]], ends[0], support->values[r]);
    }
  return set;
}

void customer_set_clear(CustomerSet *set) {
  for (int stop = 0; set->edges && stop < set->support->stop_count; stop++)
    arrfree(set->edges[stop]);
  g_free(set->edges);
  g_free(set->route_members);
  g_free(set->signs);
  g_free(set->flow_changes);
}

void customer_set_reset(CustomerSet *set) {
  if (set->route_members)
    memset(set->route_members, 0, arrlen(set->support->routes) * sizeof *set->route_members);
  for (int c = 0; c < set->stride; c++) set->signs[c] = set->flow_changes[c] = 1;
  set->size = 0;
  set->flow = 0;
}

static void update_by_edges(CustomerSet *set, int customer, float sign) {
  const CustomerEdge *edges = set->edges[customer];
  int count = arrcount(edges);
  for (int k = 0; k < count; k++)
    set->flow_changes[edges[k].customer] -= sign * set->signs[edges[k].customer] * edges[k].flow;
  set->work += 10 + 2 * count;
}

/* A route matters to all of its customers while it has no other member, and to that member while it
 * has one. */
static void update_by_routes(CustomerSet *set, int customer, float sign) {
  const Support *support = set->support;
  const int *visits = support->visits[customer];
  int count = arrcount(visits), is_leaving = sign < 0;
  for (int v = 0; v < count; v++) {
    RouteMembers *members = &set->route_members[visits[v]];
    int other_count = members->count - is_leaving;
    int other = members->parity ^ (is_leaving ? customer : 0);
    float change = sign * (float)support->values[visits[v]];
    *members = (RouteMembers){other_count + !is_leaving, members->parity ^ customer};
    set->flow_changes[other_count == 1 ? other : customer] += change;
    if (other_count > 0) continue;
    RouteView route = support->routes[visits[v]];
    for (int k = 0; k < route.count; k++) set->flow_changes[route.customers[k]] -= change;
    set->work += 12 + route.count;
  }
  set->work += 10 + 3 * count;
}

void customer_set_toggle(CustomerSet *set, int customer) {
  float sign = set->signs[customer], flow_change = set->flow_changes[customer];
  if (set->edges)
    update_by_edges(set, customer, sign);
  else
    update_by_routes(set, customer, sign);
  set->flow += flow_change;
  set->size += (int)sign;
  set->signs[customer] = -sign;
  set->flow_changes[customer] = -flow_change;
}
