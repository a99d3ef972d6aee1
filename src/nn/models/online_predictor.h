/* A copy of the predictor that keeps learning from the checks of one run. One thread uses it.
 *
 * Besides the network it has sparse terms, which memorise what the features miss: the caller names
 * the parts of a load that recur, such as a customer, by hashes. */
#pragma once

#include "nn/models/predictor.h"

typedef struct OnlinePredictor OnlinePredictor;

typedef struct {
  uint64_t hash;
  float learning_rate;
} SparseTerm;

typedef struct {
  const float *row; /* the features, scaled by online_predictor_scale_row */
  const SparseTerm *terms;
  int term_count;
} PredictorInput;

/* Copies `pretrained`. If that has one output, its hazards start from a prior. */
OnlinePredictor *online_predictor_new(const Predictor *pretrained);
void online_predictor_free(OnlinePredictor *online);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OnlinePredictor, online_predictor_free)

FeatureSet online_predictor_get_features(const OnlinePredictor *online);
void online_predictor_scale_row(const OnlinePredictor *online, float *row);

CheckForecast online_predictor_compute_forecast(const OnlinePredictor *online,
                                                const PredictorInput *input);
/* Updates the sparse terms at once, and the network whenever a batch is full. */
void online_predictor_add_observation(OnlinePredictor *online, const PredictorInput *input,
                                      CheckObservation observation);
