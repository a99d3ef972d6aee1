#include "worker/branching/customer_pairs.h"

#include <string.h>

static void compute_flows(const Support *support, int customer, PairRelation relation,
                          double *flows) {
  memset(flows, 0, support->stop_count * sizeof *flows);
  const int *visits = support->visits[customer];
  for (int v = 0; v < arrcount(visits); v++) {
    if (v > 0 && visits[v] == visits[v - 1]) continue;
    RouteView route = support->routes[visits[v]];
    for (int k = 0; k < route.count; k++) {
      int edge_count = (k > 0 && route.customers[k - 1] == customer) +
                       (k + 1 < route.count && route.customers[k + 1] == customer);
      flows[route.customers[k]] +=
          support->values[visits[v]] * (relation == PAIR_ADJACENT ? edge_count : 1);
    }
  }
}

void pairs_find_candidates(const Support *support, const BranchRule *rule, PairRelation relation,
                           BranchCandidate **candidates) {
  g_autofree double *flows = g_new(double, support->stop_count);
  for (int first = 1; first < support->stop_count; first++) {
    compute_flows(support, first, relation, flows);
    for (int second = first + 1; second < support->stop_count; second++)
      candidates_append(candidates, (Decision){rule, first, .second = second}, flows[second]);
  }
}

static bool has_edge(RouteView route, int first, int second) {
  for (int k = 1; k < route.count; k++) {
    int from = route.customers[k - 1], to = route.customers[k];
    if ((from == first && to == second) || (from == second && to == first)) return true;
  }
  return false;
}

bool pairs_exclude_route(Decision decision, PairRelation relation, RouteView route) {
  bool has_first = false, has_second = false;
  for (int k = 0; k < route.count; k++) {
    has_first |= route.customers[k] == decision.first;
    has_second |= route.customers[k] == decision.second;
  }
  bool is_related =
      has_first && has_second &&
      (relation == PAIR_SAME_ROUTE || has_edge(route, decision.first, decision.second));
  return (has_first || has_second) && is_related != decision.is_up;
}

bool pairs_is_valid(const Rmp *rmp, Decision decision) {
  return is_customer_index(rmp, decision.first) && is_customer_index(rmp, decision.second);
}
