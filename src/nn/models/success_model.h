/* The predictor's first stage, for the annealing's insertion loop, where the network would be a
 * hundred times too slow: an online logistic regression, with a term for each customer, of whether
 * a packing attempt succeeds. It needs no trained file, and only selects the routes to try. */
#pragma once

#include "model/plan.h"

typedef struct {
  double weight; /* this customer's term of the logit */
  uint64_t key;
  int route_index; /* equal for customers who are known to load together, or negative */
} CustomerWeight;

typedef struct {
  const Instance *instance;
  double bias[MAX_VEHICLE_TYPES];
  double fill_weight, budget_weight, seen_weight;
  CustomerWeight *customers; /* by stop */
  uint64_t *packed_sets;     /* a Bloom filter of the recently packed sets, by their sum of keys */
  int packed_set_count;
} PackingSuccessModel;

typedef struct {
  double logit;     /* the log-odds of success */
  bool seen_before; /* these customers have probably loaded before, in some order on some floor */
  double fill;
  int bit;
} PackingPrediction;

void success_model_init(PackingSuccessModel *model, const Instance *instance);
void success_model_clear(PackingSuccessModel *model);
/* Starts each customer's weight from the excess of its fraction of a resource's `limit` over its
 * fraction of the area of `type`. */
void success_model_set_prior(PackingSuccessModel *model, int type, const int32_t *consumptions,
                             int32_t limit);
/* Predicts for `route` plus the customer `extra`, unless that is 0. */
PackingPrediction success_model_predict(const PackingSuccessModel *model, RouteView route,
                                        int extra, int budget_level);
void success_model_update(PackingSuccessModel *model, RouteView route, int budget_level,
                          bool is_packed);
void success_model_add_packed_set(PackingSuccessModel *model, RouteView route);
