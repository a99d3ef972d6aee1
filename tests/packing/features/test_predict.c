#include "support/test.h"

#include "base/array.h"
#include "nn/models/forest.h"
#include "packing/features/features.h"
#include "packing/features/predict.h"
#include "train/generate.h"
#include "train/sampling.h"

enum { GREEDY_SUCCESS_INDEX = 17, MAX_TRANSFORMED_AREA_INDEX = 53 };

/* The example of Zhang et al. */
static const PackingItem example[] = {{2, 9, false, 0},  {3, 4, false, 0}, {2, 6, false, 0},
                                      {13, 1, false, 0}, {4, 7, false, 0}, {7, 4, false, 0},
                                      {6, 4, false, 0},  {2, 5, false, 0}};

static void test_paper_features_match_example(void **) {
  const float expected[] = {0.1287, 0.0123, 0.7222, 0.2262, 0.2438, 0.1,  0.65,   0.1775, 0.5,
                            0.1,    0.9,    0.2236, 0.0906, 0.05,   0.14, 0.0352, 0.725};
  float row[MAX_FEATURES];
  features_compute_for_predictor(FEATURES_PAPER, &(PackingInstance){20, 10, false, 8, example},
                                 row);
  for (int k = 0; k < 17; k++) assert_near(row[k], expected[k], 1e-4);
}

static void test_forest_features(void **) {
  const PackingItem items[] = {{6, 2, false, 0}, {6, 2, false, 0}, {2, 8, false, 0}};
  float row[FOREST_FEATURES];
  assert_near(features_compute_for_forest(&(PackingInstance){10, 0, false, 3, items}, row), 4,
              1e-9);
  const float expected[] = {3, 2 / 3.0, 0.5, 0.4, 2, 0.6, 1, 4 / 3.0, 2 / 3.0};
  for (int k = 0; k < 9; k++) assert_near(row[10 + k], expected[k], 1e-6);
  assert_near(row[0], 0.4 / 3, 1e-6);
  assert_near(row[7], sqrt(2) * 2 / 7, 1e-6);
}

/* Loads that no built-in model has seen, from floors that it may not have seen either. */
static Samples generate_test_loads(Variant variant) {
  static const int32_t floors[][2] = {{20, 10}, {20, 40}, {15, 25}, {250, 600}};
  Samples samples = {.variant = variant};
  Comm *comm = comm_new(MPI_COMM_NULL);
  Instance *instances[8];
  for (int k = 0; k < 8; k++)
    instances[k] = generate_instance(&(GeneratorParams){.customers = 40,
                                                        .item_class = 2 + k / 4,
                                                        .width = floors[k % 4][0],
                                                        .length = floors[k % 4][1],
                                                        .rotate = variant & VARIANT_ROTATE,
                                                        .lifo = variant & VARIANT_LIFO},
                                     100000 + k);
  SamplingOptions sampling = {.max_loads = 60, .draw = true, .time_limit = INFINITY};
  assert_true(sample_instances(comm, instances, 8, &sampling, &samples, nullptr));
  for (int k = 0; k < 8; k++) instance_free(instances[k]);
  comm_free(comm);
  return samples;
}

static void test_predictor_accuracy_and_feature_soundness(void **) {
  g_autoptr(LearnedModels) models = learned_models_new("predictor", nullptr);
  for (Variant variant = 0; variant < VARIANT_ANY; variant++) {
    g_auto(Samples) samples = generate_test_loads(variant);
    int count = arrcount(samples.loads), errors = 0, infeasible_count = 0, greedy_success_count = 0;
    g_autofree PackingInstance *loads = g_new(PackingInstance, count);
    g_autofree float *risks = g_new(float, count);
    for (int k = 0; k < count; k++) loads[k] = samples_get_load(&samples, k);
    predict_risks(models, loads, count, risks);
    for (int k = 0; k < count; k++) {
      bool fits = samples.loads[k].observation.outcome == CHECK_PACKED;
      float unbatched, row[MAX_FEATURES];
      predict_risks(models, &loads[k], 1, &unbatched);
      assert_near(unbatched, risks[k], 1e-4);
      errors += (risks[k] > 0.5) == fits, infeasible_count += !fits;
      features_compute_for_predictor(FEATURES_FULL, &loads[k], row);
      if (fits) assert_true(row[MAX_TRANSFORMED_AREA_INDEX] < 1.0001);
      if (!fits)
        assert_true(features_compute_unplaced_fraction(&loads[k], false) > 0 &&
                    features_compute_unplaced_fraction(&loads[k], true) > 0);
      if (k % 8 == 0) {
        features_compute_for_predictor(FEATURES_AREA, &loads[k], row);
        features_compute_for_predictor(FEATURES_CUTTING_STOCK, &loads[k], row + 1);
        assert_true(row[1] > 0.98 * row[0] && (!fits || row[1] < 1.0001));
      }
      features_compute_for_predictor(FEATURES_SEQUENCE, &loads[k], row);
      if (!fits) assert_true(row[GREEDY_SUCCESS_INDEX] == 0);
      greedy_success_count += row[GREEDY_SUCCESS_INDEX] > 0;
    }
    assert_true(count > 400 && errors < count / 8 && errors < infeasible_count / 2);
    assert_true(greedy_success_count > count / 10);
  }
}

static void test_extreme_loads(void **) {
  g_autoptr(LearnedModels) models = learned_models_new("all", nullptr);
  static PackingItem items[MAX_PREDICTED_ITEMS + 1];
  for (int k = 0; k <= MAX_PREDICTED_ITEMS; k++) items[k] = (PackingItem){1, k + 1, false, k};
  const PackingInstance loads[] = {{20, 10, false, 0, nullptr},
                                   {20, 8, false, 1, example},
                                   {13, 10, false, 8, example},
                                   {MAX_SIZE, MAX_SIZE, true, MAX_PREDICTED_ITEMS + 1, items},
                                   {MAX_SIZE, MAX_SIZE, true, MAX_PREDICTED_ITEMS, items}};
  float risks[5];
  predict_risks(models, loads, 5, risks);
  assert_true(risks[0] == 0 && risks[1] == 1 && risks[2] == 1 && isnan(risks[3]));
  assert_true(risks[4] >= 0 && risks[4] <= 1);
}

static void assert_rejected(Store *file, const char *reason) {
  g_autoptr(LearnedModels) models = learned_models_new(nullptr, nullptr);
  g_autoptr(GError) error = nullptr;
  assert_false(learned_models_add_file(models, file, "file", &error));
  assert_non_null(strstr(error->message, reason));
  store_free(file);
}

static void test_malformed_models_are_rejected(void **) {
  const char *const texts[] = {"model", "variant", "features"};
  for (int k = 0; k < 3; k++) {
    Store *file = model_file_open_built_in(MODEL_PREDICTOR, VARIANT_PLAIN);
    store_put_text(file, texts[k], "other");
    assert_rejected(file, texts[k]);
  }
  Store *wide = model_file_open_built_in(MODEL_PREDICTOR, VARIANT_PLAIN);
  store_put(wide, "hidden", STORE_INT32, (int32_t[]){1 << 30}, 1);
  assert_rejected(wide, "'hidden' is malformed");
  for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++) {
    assert_rejected(model_file_new(kind, VARIANT_ANY, 1), "is missing");
    Store *file = model_file_open_built_in(kind, VARIANT_PLAIN);
    store_put(file, "weights", STORE_FLOAT, (float[]){1}, 1);
    assert_rejected(file, "is malformed");
  }
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_paper_features_match_example),
      cmocka_unit_test(test_forest_features),
      cmocka_unit_test(test_predictor_accuracy_and_feature_soundness),
      cmocka_unit_test(test_extreme_loads),
      cmocka_unit_test(test_malformed_models_are_rejected),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
