/* Predictions of the learned models about loads. None is a proof. */
#pragma once

#include "nn/models.h"
#include "nn/models/check_forecast.h"
#include "packing/packer.h"

static inline CheckOutcome predict_convert_status(PackingStatus status) {
  return status == PACKING_UNKNOWN    ? CHECK_UNDECIDED
         : status == PACKING_FEASIBLE ? CHECK_PACKED
                                      : CHECK_REFUTED;
}

/* The probability that each load is infeasible, in one batch: from the predictor, or if that is
 * disabled from the forest's height. NAN if neither applies. Thread-safe. */
void predict_risks(const LearnedModels *models, const PackingInstance *loads, int count,
                   float *risks);

/* The same from the forest alone. */
float predict_risk_by_height(const LearnedModels *models, const PackingInstance *load);

/* The floor length that good bottom-left packings would need, and its standard deviation over the
 * forest's trees. Ignores load->length. False if the forest is disabled or does not apply. */
bool predict_height(const LearnedModels *models, const PackingInstance *load, double *height,
                    double *height_deviation);

/* load->length minus that height, in standard deviations; or NAN. */
double predict_margin(const LearnedModels *models, const PackingInstance *load);

/* The number of initial cuts for a Benders master with `variables` variables, or -1 if the model is
 * disabled or does not apply. */
int predict_benders_cuts(const LearnedModels *models, const PackingInstance *load, int variables);
