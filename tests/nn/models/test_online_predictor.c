#include "support/test.h"

#include "nn/models/online_predictor.h"
#include "support/gradients.h"

static const CheckObservation OBSERVATIONS[] = {
    {CHECK_REFUTED, 0, 0},         {CHECK_PACKED, 30, 0},     {CHECK_REFUTED, 5000, 400},
    {CHECK_PACKED, 900000, 20000}, {CHECK_UNDECIDED, 400, 0}, {CHECK_UNDECIDED, 320000, 2500}};
enum { OBSERVATION_COUNT = G_N_ELEMENTS(OBSERVATIONS) };

typedef struct {
  Predictor *predictor;
  TrainingBatch batch;
} GradientCase;

static double compute_mean_loss(void *context) {
  GradientCase *test = context;
  return predictor_compute_loss(test->predictor, &test->batch, OBSERVATION_COUNT, true) /
         OBSERVATION_COUNT;
}

static void gradients_match_finite_differences(void **) {
  Random random = {1};
  g_autoptr(Predictor) predictor = predictor_new(FEATURES_SEQUENCE, nullptr, 0, &random);
  GradientCase test = {predictor, training_batch_new(predictor, OBSERVATION_COUNT)};
  for (int k = 0; k < OBSERVATION_COUNT * predictor->scaler.width; k++)
    test.batch.rows[k] = (float)random_draw_normal(&random);
  memcpy(test.batch.observations, OBSERVATIONS, sizeof OBSERVATIONS);
  compute_mean_loss(&test);
  assert_gradients(&predictor->parameters, 1, compute_mean_loss, &test);
  training_batch_clear(&test.batch);
}

static double compute_probability(const CheckForecast *forecast, CheckObservation observation) {
  return exp(-(double)forecast_compute_loss(forecast, observation, &(CheckForecast){}));
}

static void outcome_probabilities_sum_to_one(void **) {
  const CheckForecast forecast = {0.3F, {{-1, 0.5F, -2, 1, 0}, {0.7F, -1.5F, 0, -0.4F, 2}}};
  const int64_t budget = 64 * FIRST_LEVEL_WORK;
  for (int64_t failed_budget = 0; failed_budget <= FIRST_LEVEL_WORK;
       failed_budget += FIRST_LEVEL_WORK) {
    double total =
        compute_probability(&forecast, (CheckObservation){CHECK_UNDECIDED, budget, failed_budget});
    for (int64_t work = failed_budget ? 4 * failed_budget : FIRST_LEVEL_WORK; work <= budget;
         work *= 4)
      total +=
          compute_probability(&forecast, (CheckObservation){CHECK_REFUTED, work, failed_budget}) +
          compute_probability(&forecast, (CheckObservation){CHECK_PACKED, work, failed_budget});
    assert_true(fabs(total - 1) < 1e-4);
  }
}

static void the_budget_ends_where_the_goal_becomes_unlikely(void **) {
  /* Half of the loads are refuted in level 2, and the others are never decided. */
  CheckForecast forecast = {0, {{-20, -20, 20, 0, 0}, {-20, -20, -20, -20, -20}}};
  CheckRequest request = {CHECK_REFUTED, .value = 1e5, .max_budget = INT64_MAX};
  assert_int_equal(forecast_select_budget(&forecast, &request), 16 * FIRST_LEVEL_WORK);
  request.max_budget = 20000;
  request.failed_budget = 16 * FIRST_LEVEL_WORK;
  assert_int_equal(forecast_select_budget(&forecast, &request), 0);
  assert_int_equal(
      forecast_select_budget(&forecast, &(CheckRequest){CHECK_REFUTED, 1000, 20000, 0}), 0);
  assert_int_equal(forecast_select_budget(&forecast, &(CheckRequest){CHECK_PACKED, 1e5, 20000, 0}),
                   0);
  forecast.infeasible = NAN;
  assert_int_equal(forecast_select_budget(&forecast, &request), request.max_budget);
}

static void a_model_with_one_output_keeps_its_predictions(void **) {
  Random random = {2};
  g_autoptr(Predictor) pretrained = predictor_new(FEATURES_PAPER, (int[]){8, 4}, 2, &random);
  g_autoptr(OnlinePredictor) online = online_predictor_new(pretrained);
  float row[MAX_FEATURES], risk;
  for (int k = 0; k < MAX_FEATURES; k++) row[k] = (float)random_draw_normal(&random);
  predictor_compute_risks(pretrained, row, 1, &risk);
  CheckForecast forecast = online_predictor_compute_forecast(online, &(PredictorInput){.row = row});
  assert_true(fabsf(sigmoid(forecast.infeasible) - risk) < 1e-5F && fabsf(risk - 0.5F) > 1e-3F);
}

/* The verdict depends on a feature for the network to learn, or on a term that no feature shows. */
static void observations_train_the_network_and_the_terms(void **) {
  for (int uses_terms = 0; uses_terms < 2; uses_terms++) {
    Random random = {3};
    g_autoptr(Predictor) pretrained = predictor_new(FEATURES_AREA, (int[]){16}, 1, &random);
    g_autoptr(OnlinePredictor) online = online_predictor_new(pretrained);
    for (int k = 0; k < 20002; k++) {
      bool is_infeasible = k % 2;
      float row = uses_terms ? 0 : is_infeasible ? 2 : -2;
      SparseTerm term = {random_mix_bits(1 + is_infeasible), 0.1F};
      PredictorInput input = {&row, &term, uses_terms};
      if (k >= 20000) {
        CheckForecast forecast = online_predictor_compute_forecast(online, &input);
        assert_true(fabsf(sigmoid(forecast.infeasible) - is_infeasible) < 0.1F);
      }
      online_predictor_add_observation(
          online, &input, (CheckObservation){is_infeasible ? CHECK_REFUTED : CHECK_PACKED, 100, 0});
    }
  }
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(gradients_match_finite_differences),
      cmocka_unit_test(outcome_probabilities_sum_to_one),
      cmocka_unit_test(the_budget_ends_where_the_goal_becomes_unlikely),
      cmocka_unit_test(a_model_with_one_output_keeps_its_predictions),
      cmocka_unit_test(observations_train_the_network_and_the_terms),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
