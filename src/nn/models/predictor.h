/* The feasibility predictor: from a load's features to the probability that it does not fit.
 * Logistic regression is the network with no hidden layer, and an area threshold that on one
 * feature. */
#pragma once

#include "nn/layers/perceptron.h"
#include "nn/layers/scaler.h"
#include "nn/models/check_forecast.h"

/* Computed in src/packing. Stored models depend on the definitions, so a set never changes. A
 * network has either one output, the log-odds that the load does not fit, or a whole CheckForecast.
 * X(constant, name, feature count, output count) */
#define FEATURE_SETS(X)                                                                            \
  X(AREA, "area", 1, 1)                                                                            \
  X(PAPER, "paper", 17, 1)                                                                         \
  X(FULL, "full", 72, 1)                                                                           \
  X(SEQUENCE, "sequence", 76, FORECAST_OUTPUTS)                                                    \
  X(CUTTING_STOCK, "cutting-stock", 1, FORECAST_OUTPUTS)

typedef enum {
#define X(constant, name, count, outputs) FEATURES_##constant,
  FEATURE_SETS(X)
#undef X
      FEATURE_SET_COUNT
} FeatureSet;

enum { MAX_HIDDEN_WIDTH = 1024 };

int feature_set_get_width(FeatureSet set);

typedef struct {
  FeatureSet features;
  Scaler scaler;
  Perceptron network;
  Parameters parameters;
} Predictor;

/* `hidden` lists the widths of the hidden layers. Without `random` all weights are zero. */
Predictor *predictor_new(FeatureSet features, const int *hidden, int hidden_count, Random *random);
/* Predicts "does not fit" if the items cover more than `area_fraction` of the floor. */
Predictor *predictor_new_threshold(double area_fraction);
/* Returns a copy with FORECAST_OUTPUTS outputs. The hazards that `source` lacks are constant. */
Predictor *predictor_copy_with_hazards(const Predictor *source);
void predictor_free(Predictor *predictor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Predictor, predictor_free)

/* Scales `rows` of features in place, and writes a probability for each. Thread-safe. */
void predictor_compute_risks(const Predictor *predictor, float *rows, int count, float *risks);

/* Scratch memory for predictor_compute_loss, for up to `size` rows. */
typedef struct {
  int size;
  float *rows, *activations, *output_gradients, *scratch;
  CheckObservation *observations;
} TrainingBatch;

TrainingBatch training_batch_new(const Predictor *predictor, int size);
void training_batch_clear(TrainingBatch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TrainingBatch, training_batch_clear)

/* Returns the total loss of the first `count` rows of the batch, which are scaled. A network with
 * one output ignores the work of an observation. With `adds_gradients`, adds the gradient of the
 * mean loss to that of the parameters. */
double predictor_compute_loss(Predictor *predictor, TrainingBatch *batch, int count,
                              bool adds_gradients);

void predictor_store(const Predictor *predictor, Store *store);
/* The caller frees the result even if store_check then fails. */
Predictor *predictor_restore(Store *store);
