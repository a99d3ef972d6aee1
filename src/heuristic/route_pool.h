/* The distinct routes that annealing has visited, for set partitioning. */
#pragma once

#include "heuristic/working_solution.h"
#include "model/route_list.h"

/* Owns its members. Zeroed, it is empty. */
typedef struct {
  RouteList list;
  double *solution_costs; /* dynamic array, by route: of the cheapest solution that had it */
  GHashTable
      *indices; /* from the hash of a type and a set of customers to 1 + an index in `list` */
} RoutePool;

void route_pool_clear(RoutePool *pool);
/* Adds the feasible routes of `solution`, which costs `cost`. Of each set of customers, the
 * cheapest order stays. */
void route_pool_add_solution(RoutePool *pool, const WorkingSolution *solution, double cost);
/* Appends to `routes` the at most `max_count` routes of least solution_costs. */
void route_pool_collect_routes(const RoutePool *pool, const Instance *instance, int max_count,
                               RouteList *routes);
