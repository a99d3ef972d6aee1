#include "packing/features/predict.h"

#include "nn/models/forest.h"
#include "nn/models/gaussian_process.h"
#include "packing/features/features.h"

enum { BATCH_SIZE = 64 };

static Variant get_load_variant(const PackingInstance *load) {
  bool rotate = false;
  for (int k = 0; k < load->count; k++) rotate |= load->items[k].rotate;
  return variant_from_rules(rotate, load->lifo);
}

/* Loads that are buffered for the same predictor. */
typedef struct {
  const Predictor *predictor;
  int count, indices[BATCH_SIZE];
  float rows[BATCH_SIZE * MAX_FEATURES];
} PredictionBatch;

static void flush_batch(PredictionBatch *batch, float *risks) {
  float outputs[BATCH_SIZE];
  if (batch->count) predictor_compute_risks(batch->predictor, batch->rows, batch->count, outputs);
  for (int k = 0; k < batch->count; k++) risks[batch->indices[k]] = outputs[k];
  batch->count = 0;
}

float predict_risk_by_height(const LearnedModels *models, const PackingInstance *load) {
  return erfc(predict_margin(models, load) / G_SQRT2) / 2;
}

void predict_risks(const LearnedModels *models, const PackingInstance *loads, int count,
                   float *risks) {
  PredictionBatch batch;
  batch.predictor = nullptr, batch.count = 0;
  for (int k = 0; k < count; k++) {
    const PackingInstance *load = &loads[k];
    const Predictor *predictor =
        learned_models_get_model(models, MODEL_PREDICTOR, get_load_variant(load));
    if (!predictor) {
      risks[k] = predict_risk_by_height(models, load);
      continue;
    }
    risks[k] = !load->count ? 0 : features_is_trivially_infeasible(load) ? 1 : NAN;
    if (!isnan(risks[k]) || load->count > MAX_PREDICTED_ITEMS) continue;
    if (batch.count == BATCH_SIZE || predictor != batch.predictor) flush_batch(&batch, risks);
    batch.predictor = predictor;
    features_compute_for_predictor(predictor->features, load,
                                   batch.rows + batch.count * predictor->scaler.width);
    batch.indices[batch.count++] = k;
  }
  flush_batch(&batch, risks);
}

bool predict_height(const LearnedModels *models, const PackingInstance *load, double *height,
                    double *height_deviation) {
  if (load->count < 1 || load->count > MAX_PREDICTED_ITEMS) return false;
  const Forest *forest = learned_models_get_model(models, MODEL_FOREST, get_load_variant(load));
  if (!forest) return false;
  float row[FOREST_FEATURES];
  double bound = features_compute_for_forest(load, row), deviation;
  *height = bound * (1 + forest_predict(forest, row, &deviation));
  *height_deviation = bound * deviation;
  return isfinite(*height) && isfinite(*height_deviation);
}

double predict_margin(const LearnedModels *models, const PackingInstance *load) {
  double height, height_deviation;
  if (!predict_height(models, load, &height, &height_deviation)) return NAN;
  return (load->length - height) / MAX(height_deviation, 0.5);
}

int predict_benders_cuts(const LearnedModels *models, const PackingInstance *load, int variables) {
  const GaussianProcess *process =
      learned_models_get_model(models, MODEL_BENDERS, get_load_variant(load));
  int best = -1;
  double min_work = INFINITY;
  for (int choice = 0; process && choice < BENDERS_CHOICES; choice++) {
    float row[PROCESS_FEATURES];
    features_compute_for_benders(load, variables, features_get_benders_cut_count(choice), row);
    double work = gaussian_process_predict(process, row, nullptr);
    if (work < min_work) min_work = work, best = features_get_benders_cut_count(choice);
  }
  return best;
}
