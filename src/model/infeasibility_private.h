/* Bounds on time and on vehicles that assume neither symmetry nor the triangle inequality. A
 * cancellation weakens them, but leaves them valid. */
#pragma once

#include "base/cancellation.h"
#include "model/verify.h"

/* Computes the earliest start at each customer over all paths that leave `source` at `start`. Paths
 * pass neither a depot nor a stop that they reach late. */
void infeasibility_compute_earliest_starts(const Instance *instance, int source, double start,
                                           const CancellationToken *cancellation, double *earliest);
/* Computes the latest start at each customer, up to its due time, from which some path reaches
 * `sink` by `due`; -INFINITY if there is no path. */
void infeasibility_compute_latest_starts(const Instance *instance, int sink, double due,
                                         const CancellationToken *cancellation, double *latest);

/* As infeasibility_explain_customers. Also computes the two bounds above for each customer, over
 * the vehicle types that can carry its order. */
GPtrArray *infeasibility_bound_customers(const Instance *instance,
                                         const CancellationToken *cancellation, double *earliest,
                                         double *latest);

/* Returns more than `vehicle_count` required customers of whom no two can share a vehicle, as a
 * dynamic array, or null. */
int *infeasibility_find_conflict_clique(const Instance *instance, const double *earliest,
                                        const double *latest, int64_t vehicle_count,
                                        const CancellationToken *cancellation);
