#include "nn/models/online_predictor.h"

#include "nn/optimiser.h"

enum { BATCH_SIZE = 32, TERM_BITS = 15 };
constexpr double LEARNING_RATE = 1e-3;
/* A sparse term adds to the log-odds of infeasibility. This fraction of it also makes a refutation
 * earlier and a placement later. */
constexpr float HAZARD_WEIGHT = 0.5F;

struct OnlinePredictor {
  Predictor *predictor;
  Optimiser optimiser;
  TrainingBatch batch;
  int pending_count;  /* rows in `batch` */
  float *activations; /* scratch memory for one row */
  float terms[1 << TERM_BITS];
};

OnlinePredictor *online_predictor_new(const Predictor *pretrained) {
  OnlinePredictor *online = g_new0(OnlinePredictor, 1);
  Predictor *predictor = online->predictor = predictor_copy_with_hazards(pretrained);
  online->optimiser = optimiser_new(OPTIMISER_ADAM, &predictor->parameters, LEARNING_RATE);
  online->batch = training_batch_new(predictor, BATCH_SIZE);
  online->activations = g_new(float, perceptron_get_activation_count(&predictor->network));
  return online;
}

void online_predictor_free(OnlinePredictor *online) {
  if (!online) return;
  predictor_free(online->predictor);
  optimiser_clear(&online->optimiser);
  training_batch_clear(&online->batch);
  g_free(online->activations);
  g_free(online);
}

FeatureSet online_predictor_get_features(const OnlinePredictor *online) {
  return online->predictor->features;
}

void online_predictor_scale_row(const OnlinePredictor *online, float *row) {
  scaler_apply(&online->predictor->scaler, row, 1);
}

static size_t get_term_index(SparseTerm term) { return term.hash >> (64 - TERM_BITS); }

CheckForecast online_predictor_compute_forecast(const OnlinePredictor *online,
                                                const PredictorInput *input) {
  const Predictor *predictor = online->predictor;
  CheckForecast forecast;
  memcpy(&forecast,
         perceptron_run_forward(&predictor->network, &predictor->parameters, input->row, 1,
                                online->activations),
         sizeof forecast);
  float sum = 0;
  for (int k = 0; k < input->term_count; k++) sum += online->terms[get_term_index(input->terms[k])];
  forecast.infeasible += sum;
  for (int level = 0; level < FORECAST_LEVELS; level++) {
    forecast.hazards[CHECK_REFUTED][level] += HAZARD_WEIGHT * sum;
    forecast.hazards[CHECK_PACKED][level] -= HAZARD_WEIGHT * sum;
  }
  return forecast;
}

static void update_terms(OnlinePredictor *online, const PredictorInput *input,
                         CheckObservation observation) {
  CheckForecast forecast = online_predictor_compute_forecast(online, input), gradient;
  forecast_compute_loss(&forecast, observation, &gradient);
  float derivative = gradient.infeasible;
  for (int level = 0; level < FORECAST_LEVELS; level++)
    derivative += HAZARD_WEIGHT *
                  (gradient.hazards[CHECK_REFUTED][level] - gradient.hazards[CHECK_PACKED][level]);
  for (int k = 0; k < input->term_count; k++)
    online->terms[get_term_index(input->terms[k])] -= input->terms[k].learning_rate * derivative;
}

void online_predictor_add_observation(OnlinePredictor *online, const PredictorInput *input,
                                      CheckObservation observation) {
  update_terms(online, input, observation);
  size_t width = online->predictor->scaler.width;
  memcpy(online->batch.rows + online->pending_count * width, input->row, width * sizeof(float));
  online->batch.observations[online->pending_count++] = observation;
  if (online->pending_count < BATCH_SIZE) return;
  predictor_compute_loss(online->predictor, &online->batch, BATCH_SIZE, true);
  optimiser_take_step(&online->optimiser, &online->predictor->parameters);
  online->pending_count = 0;
}
