/* No model, however wrong, changes an answer. */
#include "support/test.h"

#include "base/array.h"
#include "model/parameters.h"
#include "nn/models/predictor.h"
#include "packing/features/predict.h"
#include "packing/strip.h"
#include "support/solve_case.h"
#include "train/generate.h"

typedef enum { OFF, TRAINED, RANDOM, INVERTED, NOT_A_NUMBER, MODEL_STATE_COUNT } ModelState;

/* Every kind of model is on in each of these, except the first. */
static LearnedModels *models[MODEL_STATE_COUNT][VARIANT_ANY];

static void corrupt_weights(Store *file, ModelKind kind, Variant variant, ModelState state) {
  size_t count, last_layer = 0;
  const float *trained = store_get(file, "weights", STORE_FLOAT, &count);
  g_autofree float *weights = g_memdup2(trained, count * sizeof *trained);
  if (kind == MODEL_PREDICTOR) {
    g_autoptr(Predictor) predictor = predictor_restore(file);
    last_layer = predictor->network.layers[predictor->network.depth - 1].weights;
  }
  Random random = {kind * VARIANT_ANY + variant};
  for (size_t k = 0; k < count; k++) {
    if (state == RANDOM) weights[k] = random_draw_normal(&random);
    if (state == INVERTED && k >= last_layer) weights[k] = -weights[k];
    if (state == NOT_A_NUMBER) weights[k] = NAN;
  }
  store_put(file, "weights", STORE_FLOAT, weights, count);
}

static int create_models(void **) {
  for (ModelState state = OFF; state < MODEL_STATE_COUNT; state++)
    for (Variant variant = 0; variant < VARIANT_ANY; variant++) {
      models[state][variant] = learned_models_new(state == OFF ? "none" : "all", nullptr);
      for (ModelKind kind = 0; state > TRAINED && kind < MODEL_KIND_COUNT; kind++) {
        g_autoptr(Store) file = model_file_open_built_in(kind, variant);
        assert_non_null(file);
        corrupt_weights(file, kind, variant, state);
        assert_true(learned_models_add_file(models[state][variant], file, "corrupted", nullptr));
      }
    }
  return 0;
}

static int free_models(void **) {
  for (int k = 0; k < MODEL_STATE_COUNT * VARIANT_ANY; k++)
    learned_models_free(models[k / VARIANT_ANY][k % VARIANT_ANY]);
  return 0;
}

static void corrupted_models_are_as_wrong_as_intended(void **) {
  const PackingItem items[] = {{.width = 11, .length = 6}, {.width = 11, .length = 6}};
  const PackingInstance loads[] = {{20, 10, false, 1, items}, {20, 10, false, 2, items}};
  float risks[MODEL_STATE_COUNT][2];
  for (ModelState state = OFF; state < MODEL_STATE_COUNT; state++) {
    const LearnedModels *selected = models[state][VARIANT_PLAIN];
    predict_risks(selected, loads, 2, risks[state]);
    bool abstains = state == OFF || state == NOT_A_NUMBER;
    double height, spread;
    assert_int_equal(isnan(risks[state][0]) != 0, abstains);
    assert_int_equal(predict_height(selected, &loads[1], &height, &spread), !abstains);
    assert_int_equal(predict_benders_cuts(selected, &loads[1], 20) < 0, abstains);
  }
  assert_true(risks[TRAINED][0] < 0.1 && risks[TRAINED][1] > 0.9);
  assert_true(risks[INVERTED][0] > 0.9 && risks[INVERTED][1] < 0.1);
}

static void the_forest_substitutes_for_the_predictor(void **) {
  g_autoptr(LearnedModels) forest = learned_models_new("forest", nullptr);
  PackingItem items[6];
  for (int k = 0; k < 6; k++) items[k] = (PackingItem){.width = 12, .length = 5};
  const PackingInstance loads[] = {{20, 45, false, 6, items}, {20, 20, false, 6, items}};
  float risks[2];
  predict_risks(forest, loads, 2, risks);
  assert_true(risks[0] < 0.1 && risks[1] > 0.9);
}

static bool passes_with_any_model(const SolveCase *solve_case) {
  SolveCase varied = *solve_case;
  varied.settings.parameters[PARAMETER_PREDICTOR_MIN_WORK] = 0;
  for (Checking checking = CHECKING_PURE; checking <= CHECKING_MIXED; checking++)
    for (ModelState state = OFF; state < MODEL_STATE_COUNT; state++) {
      varied.settings.checking = checking;
      varied.settings.models = models[state][variant_from_instance(solve_case->instance)];
      if (!solve_case_run(&varied, nullptr)) return false;
    }
  return true;
}

static void add_items(TestInstanceParams *params) {
  generator_set_feature(params, FEATURE_ITEMS, true);
}

static void the_optimum_is_that_of_brute_force(void **) {
  series_run((Series){.seeds = 40,
                      .min_customers = 5,
                      .max_customers = 9,
                      .shape = add_items,
                      .vary = vary_techniques,
                      .passes = passes_with_any_model});
}

static int64_t solve_for_work(const SolveCase *solve_case) {
  Result result;
  assert_true(solve_case_run(solve_case, &result));
  int64_t work = result_totals(&result).effort;
  result_clear(&result);
  return work;
}

/* Each use of the predictor has a parameter, so a change in the work shows that the use was
 * reached. An output of NaN gives every check its whole budget, whatever its value. */
static void each_use_of_the_predictor_keeps_the_optimum(void **) {
  static const Parameter uses[] = {
      PARAMETER_PREDICTOR_ENTRY_VALUE, PARAMETER_PREDICTOR_SOLUTION_VALUE,
      PARAMETER_PREDICTOR_SUBSET_VALUE, PARAMETER_PREDICTOR_ATTEMPT_VALUE,
      PARAMETER_REJECTED_OF_PREDICTED};
  GeneratorParams params = {18,          GEOGRAPHY_RC, HORIZON_SHORT, 2,
                            .width = 20, .length = 10, .lifo = true};
  g_autoptr(Instance) instance = generate_instance(&params, 2);
  SolveCase original = solve_case_new(instance, NAN);
  original.settings.memory_limit = 2e9; /* the default depends on the machine's free memory */
  Result reference;
  assert_true(solve_case_solve(&original, nullptr, &reference, nullptr));
  assert_int_equal(reference.status, STATUS_OPTIMAL);
  original.optimum = reference.plan->cost;
  result_clear(&reference);
  original.settings.parameters[PARAMETER_PREDICTOR_MIN_WORK] = 0;
  for (ModelState state = TRAINED; state < MODEL_STATE_COUNT; state++) {
    original.settings.models = models[state][VARIANT_LIFO];
    int64_t original_work = solve_for_work(&original);
    assert_int_equal(solve_for_work(&original), original_work);
    for (size_t use = 0; use < G_N_ELEMENTS(uses); use++) {
      SolveCase varied = original;
      varied.settings.parameters[uses[use]] = 0;
      bool has_changed = solve_for_work(&varied) != original_work;
      if (state == TRAINED) assert_true(has_changed);
      if (state == NOT_A_NUMBER && uses[use] != PARAMETER_REJECTED_OF_PREDICTED)
        assert_false(has_changed);
    }
  }
}

/* The forest and the Benders model are only asked about loads that brute force cannot decide. */
static void statuses_of_hard_loads_stay_the_same(void **) {
  Random random = {1};
  PackingItem *items = nullptr;
  int changed_work[MODEL_STATE_COUNT] = {};
  for (int seed = 0; seed < MAX(30, series_scale_count(100)); seed++) {
    GeneratorParams params = {.customers = 20,
                              .item_class = 3,
                              .width = 20,
                              .length = 40,
                              .rotate = seed & 1,
                              .lifo = seed & 2};
    g_autoptr(Instance) instance = generate_instance(&params, seed);
    PackingInstance load = generate_load(instance, 0.97, &random, &items);
    Position positions[60];
    PackingStatus statuses[MODEL_STATE_COUNT];
    Work work[MODEL_STATE_COUNT];
    for (ModelState state = OFF; state < MODEL_STATE_COUNT && (!state || statuses[OFF]); state++) {
      Packer *packer = packer_new(1, models[state][variant_from_instance(instance)]);
      statuses[state] =
          pack_decide(packer, &load, state ? WORK_UNLIMITED : 1 << 17, nullptr, positions);
      work[state] = packer_get_work(packer);
      packer_free(packer);
      assert_int_equal(statuses[state], statuses[OFF]);
      changed_work[state] += work[state] != work[OFF];
    }
  }
  arrfree(items);
  assert_true(changed_work[TRAINED] && changed_work[RANDOM] && changed_work[INVERTED]);
}

static void the_minimum_strip_height_stays_the_same(void **) {
  enum { COUNT = 8 };
  Random random = {2};
  for (int round = 0; round < 20; round++) {
    PackingItem items[COUNT];
    for (int k = 0; k < COUNT; k++) items[k] = generate_item(2, 20, 40, &random);
    PackingInstance load = {.width = 20, .count = COUNT, .items = items};
    int32_t heights[MODEL_STATE_COUNT];
    for (ModelState state = OFF; state < MODEL_STATE_COUNT; state++) {
      Strip strip = {.positions = (Position[COUNT]){{0}}};
      Packer *packer = packer_new(1, models[state][VARIANT_PLAIN]);
      assert_true(strip_init(&load, &strip));
      strip_solve(packer, &load, 0, nullptr, &strip);
      packer_free(packer);
      heights[state] = strip.height;
      assert_int_equal(strip.bound, heights[OFF]);
      assert_int_equal(strip.height, heights[OFF]);
    }
  }
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(corrupted_models_are_as_wrong_as_intended),
      cmocka_unit_test(the_forest_substitutes_for_the_predictor),
      cmocka_unit_test(the_optimum_is_that_of_brute_force),
      cmocka_unit_test(each_use_of_the_predictor_keeps_the_optimum),
      cmocka_unit_test(statuses_of_hard_loads_stay_the_same),
      cmocka_unit_test(the_minimum_strip_height_stays_the_same),
  };
  return cmocka_run_group_tests(tests, create_models, free_models);
}
