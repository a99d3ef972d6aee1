/* The reduced costs of many routes of a master, under one vector of duals. */
#pragma once

#include "base/partial_sort.h"
#include "worker/rmp/rmp.h"

/* Returns the reduced cost and the index of each of `count` routes, which are indices into
 * rmp->routes. `duals` are by row. The caller frees the result. */
SortEntry *rmp_compute_reduced_costs(Rmp *rmp, const double *duals, const int *routes, int count);
