#include "nn/models/predictor.h"

enum { MAX_ACTIVATIONS = 16384 };

static const struct {
  const char *name;
  int width, output_count;
} feature_sets[] = {
#define X(constant, name, count, outputs) {name, count, outputs},
    FEATURE_SETS(X)
#undef X
};

int feature_set_get_width(FeatureSet set) { return feature_sets[set].width; }

static Predictor *create_predictor(FeatureSet features, const int *hidden, int hidden_count,
                                   int output_count, Random *random) {
  Predictor *predictor = g_new0(Predictor, 1);
  int widths[MAX_LAYERS + 1] = {feature_set_get_width(features)};
  for (int k = 0; k <= hidden_count; k++)
    widths[k + 1] = k < hidden_count ? hidden[k] : output_count;
  predictor->features = features;
  predictor->scaler = scaler_new_identity(widths[0]);
  predictor->network = perceptron_new(&predictor->parameters, widths, hidden_count + 1, random);
  return predictor;
}

Predictor *predictor_new(FeatureSet features, const int *hidden, int hidden_count, Random *random) {
  return create_predictor(features, hidden, hidden_count, feature_sets[features].output_count,
                          random);
}

static int count_outputs(const Predictor *predictor) {
  return predictor->network.layers[predictor->network.depth - 1].outputs;
}

Predictor *predictor_copy_with_hazards(const Predictor *source) {
  int depth = source->network.depth, hidden[MAX_LAYERS] = {};
  for (int k = 0; k < depth; k++) hidden[k] = source->network.layers[k].outputs;
  Predictor *copy =
      create_predictor(source->features, hidden, depth - 1, FORECAST_OUTPUTS, nullptr);
  copy->scaler = source->scaler;
  for (int k = 0; k < depth; k++) {
    const Dense *from = &source->network.layers[k], *to = &copy->network.layers[k];
    size_t row_bytes = from->outputs * sizeof(float);
    for (ptrdiff_t input = 0; input < from->inputs; input++)
      memcpy(copy->parameters.values + to->weights + input * to->outputs,
             source->parameters.values + from->weights + input * from->outputs, row_bytes);
    memcpy(copy->parameters.values + to->biases, source->parameters.values + from->biases,
           row_bytes);
  }
  return copy;
}

Predictor *predictor_new_threshold(double area_fraction) {
  const float steepness = 100;
  Predictor *predictor = predictor_new(FEATURES_AREA, nullptr, 0, nullptr);
  const Dense *layer = &predictor->network.layers[0];
  predictor->parameters.values[layer->weights] = steepness;
  predictor->parameters.values[layer->biases] = -steepness * area_fraction;
  return predictor;
}

void predictor_free(Predictor *predictor) {
  if (predictor) parameters_clear(&predictor->parameters);
  g_free(predictor);
}

void predictor_compute_risks(const Predictor *predictor, float *rows, int count, float *risks) {
  float activations[MAX_ACTIVATIONS];
  int max_batch = MAX_ACTIVATIONS / perceptron_get_activation_count(&predictor->network);
  for (int first = 0; first < count; first += max_batch) {
    int batch = MIN(max_batch, count - first);
    float *x = rows + (size_t)first * predictor->scaler.width;
    scaler_apply(&predictor->scaler, x, batch);
    const float *y =
        perceptron_run_forward(&predictor->network, &predictor->parameters, x, batch, activations);
    for (int k = 0; k < batch; k++) risks[first + k] = sigmoid(y[k * count_outputs(predictor)]);
  }
}

TrainingBatch training_batch_new(const Predictor *predictor, int size) {
  size_t activation_count = (size_t)size * perceptron_get_activation_count(&predictor->network);
  return (TrainingBatch){.size = size,
                         .rows = g_new(float, (size_t)size * predictor->scaler.width),
                         .activations = g_new(float, activation_count),
                         .output_gradients = g_new(float, (size_t)size *FORECAST_OUTPUTS),
                         .scratch = g_new(float, activation_count),
                         .observations = g_new(CheckObservation, size)};
}

void training_batch_clear(TrainingBatch *batch) {
  g_free(batch->rows);
  g_free(batch->activations);
  g_free(batch->output_gradients);
  g_free(batch->scratch);
  g_free(batch->observations);
  *batch = (TrainingBatch){};
}

double predictor_compute_loss(Predictor *predictor, TrainingBatch *batch, int count,
                              bool adds_gradients) {
  const float *outputs = perceptron_run_forward(&predictor->network, &predictor->parameters,
                                                batch->rows, count, batch->activations);
  size_t width = count_outputs(predictor);
  double loss = 0;
  for (int k = 0; k < count; k++) {
    CheckForecast forecast = {}, gradient;
    CheckObservation observation = batch->observations[k];
    if (width == 1) observation = (CheckObservation){.outcome = observation.outcome};
    memcpy(&forecast, outputs + k * width, width * sizeof(float));
    loss += forecast_compute_loss(&forecast, observation, &gradient);
    memcpy(batch->output_gradients + k * width, &gradient, width * sizeof(float));
  }
  if (!adds_gradients) return loss;
  for (float *gradient = batch->output_gradients;
       gradient < batch->output_gradients + count * width; gradient++)
    *gradient = fabsf(*gradient) < 1e-9F ? 0 : *gradient / count; /* subnormal numbers are slow */
  perceptron_run_backward(&predictor->network, &predictor->parameters, batch->rows, count,
                          batch->activations, batch->output_gradients, batch->scratch);
  return loss;
}

void predictor_store(const Predictor *predictor, Store *store) {
  int32_t hidden[MAX_LAYERS] = {};
  for (int k = 0; k < predictor->network.depth; k++)
    hidden[k] = predictor->network.layers[k].outputs;
  store_put_text(store, "features", feature_sets[predictor->features].name);
  store_put(store, "hidden", STORE_INT32, hidden, predictor->network.depth - 1);
  scaler_store(&predictor->scaler, store);
  parameters_store(&predictor->parameters, store, "weights");
}

Predictor *predictor_restore(Store *store) {
  const char *name = store_get_text(store, "features");
  int features = 0;
  while (features < FEATURE_SET_COUNT && !g_str_equal(name, feature_sets[features].name))
    features++;
  size_t count;
  const int32_t *hidden = store_get(store, "hidden", STORE_INT32, &count);
  bool is_valid = count < MAX_LAYERS;
  for (size_t k = 0; is_valid && k < count; k++)
    is_valid = hidden[k] > 0 && hidden[k] <= MAX_HIDDEN_WIDTH;
  if (!is_valid || features == FEATURE_SET_COUNT) {
    store_reject(store, is_valid ? "features" : "hidden");
    return nullptr;
  }
  Predictor *predictor = predictor_new(features, hidden, (int)count, nullptr);
  predictor->scaler = scaler_restore(store, predictor->scaler.width);
  parameters_restore(&predictor->parameters, store, "weights");
  return predictor;
}
