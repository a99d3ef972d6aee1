/* The learned models that the options ask for. */
#pragma once

#include "api/option_tables.h"
#include "comm/comm.h"
#include "nn/models.h"

/* With the built-in model of each kind. The predictor is on under --checking integrated, and by
 * default under mixed unless `ulimit` leaves little memory. The caller owns the result. */
LearnedModels *models_new_built_in(const RunOptions *run, GError **error);

/* Collective. The same with the --model files loaded, which only rank 0 reads. */
LearnedModels *models_load(Comm *comm, const RunOptions *run, Variant variant, GError **error);
