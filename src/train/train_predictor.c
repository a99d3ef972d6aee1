#include "train/training.h"

#include "base/array.h"
#include "base/error.h"
#include "packing/features/features.h"

enum { TEST, VALIDATION, TRAINING, PARTS };

/* Both are dynamic arrays. */
typedef struct {
  float *rows;
  CheckObservation *labels;
} DataPartition;

/* Gives whole instances to the test part and then to the validation part, until each has a tenth of
 * the loads. Loads of one instance share items, so separating them would leak test data. */
static bool split_samples(const Samples *samples, FeatureSet features, Random *random,
                          DataPartition *parts, GError **error) {
  int count = arrcount(samples->loads), instance_count = 0, *instances = nullptr;
  for (int k = 0; k < count; k++)
    instance_count = MAX(instance_count, samples->loads[k].instance + 1);
  g_autofree int *sizes = g_new0(int, instance_count),
                 *partition_indices = g_new(int, instance_count);
  for (int k = 0; k < count; k++)
    if (!sizes[samples->loads[k].instance]++) arrput(instances, samples->loads[k].instance);
  int distinct_count = arrcount(instances);
  random_shuffle(random, instances, distinct_count);
  for (int k = 0, part = TEST, filled = 0; k < distinct_count; k++) {
    partition_indices[instances[k]] = part;
    filled += sizes[instances[k]];
    if (part < TRAINING && (filled >= count / 10 || distinct_count - k <= PARTS - part))
      part++, filled = 0;
  }
  arrfree(instances);
  if (distinct_count < PARTS)
    return error_set(error, ERROR_INPUT,
                     "training, validation and test need labelled loads from an instance each, and "
                     "there are %d loads from %d",
                     count, distinct_count);
  for (int k = 0; k < count; k++) {
    DataPartition *part = &parts[partition_indices[samples->loads[k].instance]];
    PackingInstance load = samples_get_load(samples, k);
    features_compute_for_predictor(features, &load,
                                   arraddnptr(part->rows, (size_t)feature_set_get_width(features)));
    arrput(part->labels, samples->loads[k].observation);
  }
  return true;
}

/* Returns the mean loss on rows that are already scaled. With an optimiser, it takes the rows in
 * `order`, and a step after each batch. */
static double run_epoch(Predictor *predictor, TrainingBatch *batch, const DataPartition *part,
                        Optimiser *optimiser, const int *order) {
  int count = arrcount(part->labels);
  size_t width = predictor->scaler.width;
  double loss = 0;
  for (int first = 0; first < count; first += batch->size) {
    int row_count = MIN(batch->size, count - first);
    for (int k = 0; k < row_count; k++) {
      int index = optimiser ? order[first + k] : first + k;
      memcpy(batch->rows + k * width, part->rows + index * width, width * sizeof(float));
      batch->observations[k] = part->labels[index];
    }
    loss += predictor_compute_loss(predictor, batch, row_count, optimiser);
    if (optimiser) optimiser_take_step(optimiser, &predictor->parameters);
  }
  return loss / count;
}

/* Keeps the weights of the epoch with the least validation loss. Returns false if none is finite.
 */
static bool run_gradient_descent(const TrainingOptions *options, Predictor *predictor,
                                 const DataPartition *parts, Random *random,
                                 TrainingMetrics *metrics) {
  int count = arrcount(parts[TRAINING].labels), epochs = options->epochs ? options->epochs : 150;
  g_auto(TrainingBatch) batch =
      training_batch_new(predictor, options->batch ? options->batch : 128);
  g_autofree int *order = g_new(int, count);
  for (int k = 0; k < count; k++) order[k] = k;

  Parameters *parameters = &predictor->parameters;
  size_t bytes = parameters->count * sizeof(float);
  g_autofree float *best = g_memdup2(parameters->values, bytes);
  double rate = options->rate ? options->rate : predictor->network.depth > 1 ? 1e-3 : 1e-2;
  double min_loss = INFINITY;
  Optimiser optimiser = optimiser_new(options->optimiser, parameters, rate);
  int best_epoch = 0;
  for (int epoch = 1; epoch <= epochs && epoch <= best_epoch + options->max_stall_epochs; epoch++) {
    optimiser.rate = rate * (1 + cos(G_PI * (epoch - 1) / epochs)) / 2;
    random_shuffle(random, order, count);
    EpochLosses losses = {.training_loss =
                              run_epoch(predictor, &batch, &parts[TRAINING], &optimiser, order)};
    losses.validation_loss = run_epoch(predictor, &batch, &parts[VALIDATION], nullptr, nullptr);
    arrput(metrics->losses_by_epoch, losses);
    if (losses.validation_loss < min_loss) {
      min_loss = losses.validation_loss, best_epoch = epoch;
      memcpy(best, parameters->values, bytes);
    }
    training_report_progress(options, "epoch %d of %d: training loss %.4f, validation loss %.4f",
                             epoch, epochs, losses.training_loss, losses.validation_loss);
  }
  memcpy(parameters->values, best, bytes);
  optimiser_clear(&optimiser);
  metrics_add_value(metrics, "best_epoch", best_epoch);
  metrics_add_value(metrics, "validation_loss", min_loss);
  return best_epoch > 0;
}

static Predictor *fit_network(const TrainingOptions *options, DataPartition *parts, Random *random,
                              TrainingMetrics *metrics, GError **error) {
  int depth = 0;
  while (options->method == CLASSIFIER_NETWORK && depth < MAX_LAYERS - 1 && options->hidden[depth])
    depth++;
  Predictor *predictor = predictor_new(options->features, options->hidden, depth, random);
  if (options->features != FEATURES_PAPER) /* which the paper leaves as they are */
    predictor->scaler =
        scaler_fit(parts[TRAINING].rows, arrcount(parts[TRAINING].labels), predictor->scaler.width);
  for (int part = VALIDATION; part <= TRAINING; part++)
    scaler_apply(&predictor->scaler, parts[part].rows, arrcount(parts[part].labels));
  if (run_gradient_descent(options, predictor, parts, random, metrics)) return predictor;
  predictor_free(predictor);
  training_set_divergence_error(error);
  return nullptr;
}

/* Fits the area fraction, in thousandths, that minimises the number of errors. */
static Predictor *fit_threshold(const DataPartition *part, TrainingMetrics *metrics) {
  enum { STEPS = 1000 };
  int net_feasible[STEPS + 1] = {}, best = 0, correct_count = 0, max_correct = 0;
  for (int k = 0; k < arrcount(part->labels); k++)
    net_feasible[MIN(STEPS, (int)lroundf(part->rows[k] * STEPS))] +=
        (part->labels[k].outcome == CHECK_PACKED) - (part->labels[k].outcome == CHECK_REFUTED);
  for (int step = 0; step <= STEPS; step++) {
    correct_count += net_feasible[step];
    if (correct_count > max_correct) max_correct = correct_count, best = step;
  }
  metrics_add_value(metrics, "area_threshold", (best + 0.5) / STEPS);
  return predictor_new_threshold((best + 0.5) / STEPS);
}

static void evaluate_predictor(const Predictor *predictor, DataPartition *part,
                               TrainingMetrics *metrics) {
  int count = arrcount(part->labels);
  g_autofree float *risks = g_new(float, count);
  predictor_compute_risks(predictor, part->rows, count, risks);
  int decided_count = 0;
  for (int k = 0; k < count; k++) {
    if (part->labels[k].outcome == CHECK_UNDECIDED) continue;
    metrics->confusion[part->labels[k].outcome == CHECK_REFUTED][risks[k] > 0.5F]++;
    decided_count++;
  }
  metrics_add_value(metrics, "parameters", predictor->parameters.count);
  metrics_add_value(metrics, "test_accuracy",
                    (double)(metrics->confusion[0][0] + metrics->confusion[1][1]) /
                        MAX(1, decided_count));
}

Store *train_predictor(const TrainingOptions *options, TrainingMetrics *metrics, GError **error) {
  bool uses_area_threshold = options->method == CLASSIFIER_AREA;
  Random random = {options->seed};
  DataPartition parts[PARTS] = {};
  if (!split_samples(options->samples, uses_area_threshold ? FEATURES_AREA : options->features,
                     &random, parts, error))
    return nullptr;
  metrics_add_value(metrics, "training_loads", arrcount(parts[TRAINING].labels));
  metrics_add_value(metrics, "validation_loads", arrcount(parts[VALIDATION].labels));
  metrics_add_value(metrics, "test_loads", arrcount(parts[TEST].labels));
  g_autoptr(Predictor) predictor = uses_area_threshold
                                       ? fit_threshold(&parts[TRAINING], metrics)
                                       : fit_network(options, parts, &random, metrics, error);
  if (predictor) evaluate_predictor(predictor, &parts[TEST], metrics);
  for (int part = 0; part < PARTS; part++) arrfree(parts[part].rows), arrfree(parts[part].labels);
  if (!predictor) return nullptr;
  Store *file = model_file_new(MODEL_PREDICTOR, options->samples->variant, options->seed);
  predictor_store(predictor, file);
  return file;
}
