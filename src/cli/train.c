#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "cli/console.h"
#include "cli/library_client.h"
#include "io/packing/read_loads.h"
#include "io/training_metrics.h"
#include "nn/models/forest.h"
#include "train/training.h"

#include <stdio.h>

typedef struct {
  TrainingOptions training;
  ModelKind kind;
  const char *out;
  bool json;
  LoadRules rules;
} TrainArguments;

#define AT(field) offsetof(TrainArguments, field)

static bool parse_widths(const Option *option, const char *text, void *field, GError **error) {
  g_auto(GStrv) words = g_strsplit(text, ",", -1);
  int count = (int)g_strv_length(words), *widths = field;
  if (count < 1 || count >= MAX_LAYERS)
    return error_set(error, ERROR_INPUT, "expected 1 to %d numbers", MAX_LAYERS - 1);
  for (int k = 0; k < MAX_LAYERS - 1; k++) {
    widths[k] = 0;
    if (k < count && !option_parse_int(option, words[k], &widths[k], error)) return false;
  }
  return true;
}

/* "a|b|c", for option_parse_choice. */
#define KIND_CHOICE(constant, name, prefix) "|" #name
#define FEATURE_CHOICE(constant, name, count, outputs) "|" name

static const Option options[] = {
    {"kind", &MODEL_KINDS(KIND_CHOICE)[1], option_parse_choice, AT(kind), "which model to train",
     .default_value = "predictor"},
    {"out", "FILE", option_parse_text, AT(out), .help = "where to save the model"},
    {"json", nullptr, option_parse_flag, AT(json),
     .help = "print the figures and the loss curves as JSON"},
    {"seed", "N", option_parse_seed, AT(training.seed), "for all random choices",
     .default_value = "1"},
    {"examples", "N", option_parse_int, AT(training.examples),
     "how many examples to generate, for every kind but the predictor", 10, .high = 1e6},
    {"epochs", "N", option_parse_int, AT(training.epochs),
     "the most passes over the examples (the predictor: 150)", 1, .high = 1e5},
    {"batch", "N", option_parse_int, AT(training.batch),
     "examples in each step (the predictor: 128)", 1, .high = 1 << 14},
    {"rate", "R", option_parse_real, AT(training.rate),
     "the first learning rate (the predictor's network: 0.001)", 1e-9, .high = 10},
    {"built-in", nullptr, option_parse_flag, AT(training.built_in),
     .help = "for cuts and arcs: train nothing, and give the built-in model's figures"},
    {0}};

static const Option predictor_options[] = {
    {"method", "network|logistic|area", option_parse_choice, AT(training.method),
     "the network, or one of its comparators", .default_value = "network"},
    {"features", &FEATURE_SETS(FEATURE_CHOICE)[1], option_parse_choice, AT(training.features),
     "the predictor's inputs: the covered fraction of the floor (area), the 17 of Zhang et al. "
     "(paper), 72 (full), 76 with the delivery order (sequence), or the cutting-stock LP's value. "
     "With the last two it also predicts the work of a check",
     .default_value = "full"},
    {"hidden", "N,...", parse_widths, AT(training.hidden), "the widths of the hidden layers", 1,
     MAX_HIDDEN_WIDTH, "128,32"},
    {"optimiser", "adam|sgd", option_parse_choice, AT(training.optimiser),
     "Adam, or gradient descent with momentum", .default_value = "adam"},
    {"patience", "N", option_parse_int, AT(training.max_stall_epochs),
     "stop after this many epochs without a better validation loss", 1, 1e5, "50"},
    {"rotate", nullptr, option_parse_flag, AT(rules.rotate),
     .help = "the labels of text files are for items that may turn"},
    {"lifo", nullptr, option_parse_flag, AT(rules.lifo),
     .help = "the labels of text files are for items that leave in the order listed"},
    {0}};

static const Option forest_options[] = {
    {"trees", "N", option_parse_int, AT(training.trees), "how many trees", 1, MAX_TREES, "100"},
    {"leaf", "N", option_parse_int, AT(training.min_leaf_size), "the fewest examples in a leaf", 1,
     1e6, "5"},
    {0}};

static void show_progress(void *rate_limiter, const char *line) {
  console_print_progress(rate_limiter, "%s", line);
}

static void print_metrics(const TrainingMetrics *metrics) {
  for (int k = 0; k < arrcount(metrics->values); k++) {
    g_autofree char *name = g_strdelimit(g_strdup(metrics->values[k].name), "_", ' ');
    double value = metrics->values[k].value;
    printf("%-32s %10.*f\n", name, value == floor(value) ? 0 : 4, value);
  }
  if (!metrics_has_confusion_matrix(metrics)) return;
  printf("\n%-12s %15s %14s\n", "test loads", "predicted fits", "predicted no");
  for (int no = 0; no < 2; no++)
    printf("%-12s %15d %14d\n", no ? "no" : "fits", metrics->confusion[no][0],
           metrics->confusion[no][1]);
}

/* Text does not say where a load comes from, so each counts as an instance of its own. */
static bool read_file(const char *path, LoadRules rules, Samples *samples, GError **error) {
  size_t size;
  char *bytes = file_read(path, &size, error);
  if (!bytes) return false;
  g_autoptr(GBytes) image = g_bytes_new_take(bytes, size);
  int instance = 0;
  for (int k = 0; k < arrcount(samples->loads); k++)
    instance = MAX(instance, samples->loads[k].instance + 1);
  if (store_is_image(image)) return samples_parse(samples, image, path, instance, error);
  g_auto(LoadList) list = {};
  if (!loads_parse(&(Source){.name = path, .error = error}, bytes, size, rules, &list) ||
      !samples_adopt_variant(samples, variant_from_rules(rules.rotate, rules.lifo), path, error))
    return false;
  for (int k = 0; k < arrcount(list.loads); k++)
    instance += samples_add_load(samples, &list.loads[k].load, list.loads[k].label, instance);
  return true;
}

static bool read_samples(const Invocation *invocation, Samples *samples, GError **error) {
  const TrainArguments *arguments = invocation->arguments;
  if (arguments->kind == MODEL_PREDICTOR && !invocation->operand_count)
    return error_set(error, ERROR_INPUT,
                     "the predictor needs a file of labelled loads; see 'packroute help sample'");
  if (arguments->kind != MODEL_PREDICTOR && invocation->operand_count)
    return error_set(error, ERROR_INPUT,
                     "%s: --kind %s generates its own examples, and takes no file",
                     invocation->operands[0], model_kind_get_name(arguments->kind));
  for (int k = 0; k < invocation->operand_count; k++) {
    const char *path = invocation->operands[k];
    if (client_is_same_file(path, arguments->out))
      return error_set(error, ERROR_INPUT, "%s: --out would overwrite these loads", path);
    if (!read_file(path, arguments->rules, samples, error)) return false;
    if (variant_from_rules(arguments->rules.rotate, arguments->rules.lifo) & ~samples->variant)
      return error_set(error, ERROR_INPUT, "%s: its loading rules are '%s', against the options",
                       path, variant_get_name(samples->variant));
  }
  return true;
}

static Trainer *get_trainer(ModelKind kind) {
  static Trainer *const trainers[] = {
#define X(constant, name, prefix) train_##name,
      MODEL_KINDS(X)
#undef X
  };
  return trainers[kind];
}

static bool run_train(const Invocation *invocation, GError **error) {
  const TrainArguments *arguments = invocation->arguments;
  if (!arguments->out) return error_set(error, ERROR_INPUT, "train needs --out FILE");
  if (arguments->training.built_in && arguments->kind != MODEL_CUTS &&
      arguments->kind != MODEL_ARCS)
    return error_set(error, ERROR_INPUT, "--built-in needs --kind cuts or --kind arcs");
  g_auto(Samples) samples = {};
  if (!store_check_writable(arguments->out, error) || !read_samples(invocation, &samples, error))
    return false;
  TrainingOptions training = arguments->training;
  training.samples = &samples;
  training.report = show_progress;
  training.context = &(RateLimiter){.started = invocation->started};
  g_auto(TrainingMetrics) metrics = {};
  g_autoptr(Store) model = get_trainer(arguments->kind)(&training, &metrics, error);
  if (!model || !store_write(model, arguments->out, error)) return false;
  metrics_add_value(&metrics, "seconds", clock_get_seconds() - invocation->started);
  g_autofree char *json = arguments->json ? metrics_format_json(&metrics) : nullptr;
  if (json)
    fputs(json, stdout);
  else
    print_metrics(&metrics);
  return true;
}

const Command command_train = {
    .name = "train",
    .operands = "[LOADS...]",
    .summary = "train a model for --model",
    .description =
        "The feasibility predictor learns from files of labelled loads, which come from sample or "
        "are in the text format of pack. A tenth of them, in whole instances, decides when to "
        "stop, and another tenth gives the figures. The other kinds generate their own examples.",
    .examples = "packroute train loads.h5 --out predictor.h5\n"
                "packroute train loads.h5 --features paper --method logistic --out logistic.h5\n"
                "packroute train --kind forest --out forest.h5",
    .groups = {{"Options", options, 0},
               {"The predictor", predictor_options, 0},
               {"The forest", forest_options, 0}},
    .arguments_size = sizeof(TrainArguments),
    .run = run_train};
