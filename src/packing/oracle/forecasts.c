/* The oracle's use of the predictor: budgets before a check, and learning after it. */
#include "packing/oracle/oracle_private.h"

#include "model/parameters.h"
#include "nn/models/online_predictor.h"
#include "packing/features/features.h"
#include "packing/features/predict.h"

enum { ROW_CACHE_SIZE = 1024, FORECAST_WORK = 10, FEATURE_WORK_PER_ITEM = 4 };
constexpr float CUSTOMER_LEARNING_RATE = 0.05F;
constexpr float PAIR_LEARNING_RATE = 0.1F;
constexpr float SET_LEARNING_RATE = 1;

typedef struct {
  Fingerprint fingerprint;
  float row[MAX_FEATURES];
} CachedRow;

struct Forecaster {
  OnlinePredictor *predictor;
  /* Features cost far more than the network, and a load is predicted before its check and learned
   * from after it. */
  CachedRow rows[ROW_CACHE_SIZE];
  SparseTerm terms[]; /* two for each customer of one route */
};

void forecaster_free(Forecaster *forecaster) {
  if (forecaster) online_predictor_free(forecaster->predictor);
  g_free(forecaster);
}

/* Where checks are cheap or nearly always decided, the predictor would cost more than it saves. So
 * it starts once the undecided checks have taken more work than it would have. */
bool oracle_has_forecasts(LoadingOracle *oracle) {
  if (oracle->forecaster) return true;
  const Settings *settings = oracle->settings;
  if (settings->checking != CHECKING_INTEGRATED &&
      (double)oracle->avoidable_work < settings->parameters[PARAMETER_PREDICTOR_MIN_WORK])
    return false;
  const Predictor *pretrained = learned_models_get_model(settings->models, MODEL_PREDICTOR,
                                                         variant_from_instance(oracle->instance));
  if (!pretrained) return false;
  oracle->forecaster =
      g_malloc0(sizeof(Forecaster) + 2 * sizeof(SparseTerm) * oracle->instance->stop_count);
  oracle->forecaster->predictor = online_predictor_new(pretrained);
  return true;
}

static CachedRow *get_cache_slot(Forecaster *forecaster, Fingerprint fingerprint) {
  return &forecaster->rows[fingerprint.high % ROW_CACHE_SIZE];
}

/* Returns null for a load to which the features do not apply. */
static const float *get_row(LoadingOracle *oracle, RouteKey key) {
  Forecaster *forecaster = oracle->forecaster;
  Fingerprint fingerprint = placements_compute_key(oracle, key).fingerprint;
  CachedRow *cached = get_cache_slot(forecaster, fingerprint);
  if (cached->fingerprint.low == fingerprint.low) return cached->row;
  PackingInstance load = placements_build_load(oracle, key);
  if (load.count == 0 || load.count > MAX_PREDICTED_ITEMS ||
      features_is_trivially_infeasible(&load))
    return nullptr;
  cached->fingerprint = fingerprint;
  features_compute_for_predictor(online_predictor_get_features(forecaster->predictor), &load,
                                 cached->row);
  online_predictor_scale_row(forecaster->predictor, cached->row);
  oracle->forecast_work += FEATURE_WORK_PER_ITEM * load.count;
  return cached->row;
}

/* The terms are for each customer's items, each pair of successive customers, and the whole set in
 * any order. Returns false if there is no forecast. Overwrites the oracle's load. */
static bool build_input(LoadingOracle *oracle, RouteKey key, PredictorInput *input) {
  if (!oracle_has_forecasts(oracle)) return false;
  SparseTerm *terms = oracle->forecaster->terms;
  int count = 0;
  uint64_t set_hash = key.route.type, previous = 0;
  for (int k = 0; k < key.route.count; k++) {
    uint64_t hash = oracle->fingerprints[key.route.customers[k]].low;
    terms[count++] = (SparseTerm){random_mix_bits(hash + key.route.type), CUSTOMER_LEARNING_RATE};
    if (k > 0 && key.is_ordered)
      terms[count++] = (SparseTerm){random_mix_bits(~(hash + previous)), PAIR_LEARNING_RATE};
    set_hash += previous = hash;
  }
  terms[count++] = (SparseTerm){random_mix_bits(set_hash ^ 1ULL << 63), SET_LEARNING_RATE};
  *input = (PredictorInput){get_row(oracle, key), terms, count};
  oracle->forecast_work += FORECAST_WORK;
  return input->row;
}

static bool compute_forecast(LoadingOracle *oracle, RouteKey key, CheckForecast *forecast) {
  PredictorInput input;
  if (!build_input(oracle, key, &input)) return false;
  *forecast = online_predictor_compute_forecast(oracle->forecaster->predictor, &input);
  return true;
}

Work forecasts_select_budget(LoadingOracle *oracle, RouteKey key, CheckRequest request) {
  CheckForecast forecast;
  return compute_forecast(oracle, key, &forecast) ? forecast_select_budget(&forecast, &request)
                                                  : request.max_budget;
}

Work forecasts_select_refutation_budget(LoadingOracle *oracle, RouteKey key, Work max_budget,
                                        double value) {
  const ResultEntry *entry =
      result_cache_find(&oracle->exact_cache, placements_compute_key(oracle, key).fingerprint);
  if (entry && entry->status != PACKING_UNKNOWN) return max_budget;
  return forecasts_select_budget(
      oracle, key,
      (CheckRequest){CHECK_REFUTED, value, max_budget, entry ? entry->failed_budget : 0});
}

Work oracle_select_refutation_budget(LoadingOracle *oracle, RouteView route, Work max_budget,
                                     double value) {
  if (!oracle_has_forecasts(oracle)) return max_budget;
  return forecasts_select_refutation_budget(oracle, oracle_make_key(oracle, route), max_budget,
                                            value);
}

float oracle_predict_risk(LoadingOracle *oracle, RouteView route) {
  RouteKey key = oracle_make_key(oracle, route);
  CheckForecast forecast;
  if (compute_forecast(oracle, key, &forecast)) return sigmoid(forecast.infeasible);
  const LearnedModels *models = oracle->settings->models;
  if (!learned_models_is_enabled(models, MODEL_FOREST)) return NAN;
  PackingInstance load = placements_build_load(oracle, key);
  return predict_risk_by_height(models, &load);
}

float oracle_lookup_risk(LoadingOracle *oracle, RouteView route) {
  if (!oracle->forecaster) return NAN;
  Fingerprint fingerprint =
      placements_compute_key(oracle, oracle_make_key(oracle, route)).fingerprint;
  bool is_cached =
      get_cache_slot(oracle->forecaster, fingerprint)->fingerprint.low == fingerprint.low;
  return is_cached ? oracle_predict_risk(oracle, route) : NAN;
}

void forecasts_record_check(LoadingOracle *oracle, RouteKey key, PackingStatus status,
                            CheckObservation observation) {
  observation.outcome = predict_convert_status(status);
  const LoadObserver *observer = oracle->settings->observer;
  if (observer) {
    PackingInstance load = placements_build_load(oracle, key);
    observer->checked(observer->context, &load, observation);
  }
  PredictorInput input;
  if (build_input(oracle, key, &input)) {
    online_predictor_add_observation(oracle->forecaster->predictor, &input, observation);
    return;
  }
  oracle->avoidable_work += (status == PACKING_UNKNOWN ? observation.work : 0) - 2 * FORECAST_WORK;
  for (int k = 0; k < key.route.count; k++)
    oracle->avoidable_work -=
        FEATURE_WORK_PER_ITEM * oracle->instance->stops[key.route.customers[k]].item_count;
}
