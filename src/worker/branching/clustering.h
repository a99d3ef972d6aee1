/* Hierarchical clustering of the customers, by average linkage. */
#pragma once

#include "model/instance.h"

/* Returns a dynamic array of the clusters of three or more customers, except that of all. Each is a
 * dynamic array of customers, ascending. */
int **clusters_new(const Instance *instance);
void clusters_free(int **clusters);
