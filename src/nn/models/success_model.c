#include "nn/models/success_model.h"

#include "base/bits.h"
#include "base/random.h"

#include <string.h>

enum { FILTER_BITS = 20, FILTER_WORDS = (1 << FILTER_BITS) / 64 };

/* Before any update, the logit is 0 at this fraction of the floor area. */
constexpr double EVEN_FILL = 0.88;
constexpr double FILL_SCALE = 10;
constexpr double SHARED_LEARNING_RATE = 0.02;
constexpr double CUSTOMER_LEARNING_RATE = 0.05;

void success_model_init(PackingSuccessModel *model, const Instance *instance) {
  *model = (PackingSuccessModel){.instance = instance,
                                 .fill_weight = -3,
                                 .budget_weight = 0.5,
                                 .seen_weight = 2,
                                 .customers = g_new0(CustomerWeight, instance->stop_count),
                                 .packed_sets = g_new0(uint64_t, FILTER_WORDS)};
  Random random = {};
  for (int i = 1; i < instance->stop_count; i++)
    model->customers[i] = (CustomerWeight){.key = random_draw_bits(&random), .route_index = -1};
}

void success_model_clear(PackingSuccessModel *model) {
  g_free(model->customers);
  g_free(model->packed_sets);
}

void success_model_set_prior(PackingSuccessModel *model, int type, const int32_t *consumptions,
                             int32_t limit) {
  const Instance *instance = model->instance;
  for (int i = 1; i < instance->stop_count; i++) {
    double excess = (double)consumptions[i] / limit -
                    (double)instance->stops[i].area / (double)vehicle_area(&instance->fleet[type]);
    model->customers[i].weight = model->fill_weight * FILL_SCALE * excess;
  }
}

PackingPrediction success_model_predict(const PackingSuccessModel *model, RouteView route,
                                        int extra, int budget_level) {
  const Instance *instance = model->instance;
  CustomerWeight sum = model->customers[extra];
  int64_t area = instance->stops[extra].area;
  int route_index = model->customers[extra ? extra : route.customers[0]].route_index;
  bool is_same_route = route_index >= 0;
  for (int k = 0; k < route.count; k++) {
    const CustomerWeight *entry = &model->customers[route.customers[k]];
    sum.weight += entry->weight;
    sum.key += entry->key;
    is_same_route &= entry->route_index == route_index;
    area += instance->stops[route.customers[k]].area;
  }
  double fill = (double)area / (double)vehicle_area(&instance->fleet[route.type]);
  PackingPrediction prediction = {.fill = FILL_SCALE * (fill - EVEN_FILL),
                                  .bit = (int)(sum.key >> (64 - FILTER_BITS))};
  prediction.seen_before = is_same_route || bits_has(model->packed_sets, prediction.bit);
  prediction.logit = model->bias[route.type] + sum.weight + model->fill_weight * prediction.fill +
                     model->budget_weight * budget_level +
                     model->seen_weight * prediction.seen_before;
  return prediction;
}

/* One step of gradient descent on the log loss. */
void success_model_update(PackingSuccessModel *model, RouteView route, int budget_level,
                          bool is_packed) {
  PackingPrediction prediction = success_model_predict(model, route, 0, budget_level);
  double residual = is_packed - 1 / (1 + exp(-prediction.logit)),
         shared = SHARED_LEARNING_RATE * residual;
  model->bias[route.type] += shared;
  model->fill_weight += shared * prediction.fill;
  model->budget_weight += shared * budget_level;
  model->seen_weight += shared * prediction.seen_before;
  for (int k = 0; k < route.count; k++)
    model->customers[route.customers[k]].weight += CUSTOMER_LEARNING_RATE * residual;
}

void success_model_add_packed_set(PackingSuccessModel *model, RouteView route) {
  int bit = success_model_predict(model, route, 0, 0).bit;
  if (bits_has(model->packed_sets, bit)) return;
  if (++model->packed_set_count > FILTER_WORDS * 4) {
    memset(model->packed_sets, 0, FILTER_WORDS * sizeof(uint64_t));
    model->packed_set_count = 0;
  }
  bits_add(model->packed_sets, bit);
}
