#include "api/option_tables.h"
#include "base/array.h"
#include "base/file.h"
#include "cli/console.h"
#include "cli/library_client.h"
#include "io/instance/read.h"
#include "train/sampling.h"

#include <float.h>
#include <stdio.h>

typedef struct {
  SamplingOptions sampling;
  const char *out;
  ProblemOptions problem;
} SampleArguments;

#define AT(field) offsetof(SampleArguments, field)

static const Option options[] = {
    {"out", "FILE", option_parse_text, AT(out),
     .help = "where to save the loads: HDF5, or text for pack if it ends in .txt"},
    {"loads", "N", option_parse_int, AT(sampling.max_loads), "the most loads from each instance", 1,
     1e6, "200"},
    {"draw", nullptr, option_parse_flag, AT(sampling.draw),
     .help = "label random sets of customers, in place of column generation"},
    {"solve", nullptr, option_parse_flag, AT(sampling.solve),
     .help = "keep the checks of a whole solve with their work, undecided ones too, for --features "
             "sequence"},
    {"time-limit", "S", option_parse_real, AT(sampling.time_limit),
     "wall seconds for each instance", DBL_MIN, INFINITY, "10"},
    {"seed", "N", option_parse_seed, AT(sampling.seed), "for all random choices",
     .default_value = "1"},
    {0}};

typedef struct {
  RateLimiter rate_limiter;
  int instances;
} SampleProgress;

static void show_progress(void *context, int instances, int loads) {
  SampleProgress *progress = context;
  console_print_progress(&progress->rate_limiter, "%d of %d instances, %d loads", instances,
                         progress->instances, loads);
}

static bool is_text_path(const char *path) {
  const char *extension = strrchr(path, '.');
  return extension && !g_ascii_strcasecmp(extension, ".txt");
}

/* The text format records neither which items leave together nor rotation by item. */
static bool fits_text_format(const Instance *instance) {
  for (int k = 1; k < instance->item_count; k++)
    if (instance->items[k].rotate != instance->items[0].rotate) return false;
  return !instance->lifo;
}

static bool read_instances(const Invocation *invocation, GPtrArray *instances, GError **error) {
  const SampleArguments *arguments = invocation->arguments;
  if (!arguments->out) return error_set(error, ERROR_INPUT, "sample needs --out FILE");
  if (arguments->sampling.solve && (arguments->sampling.draw || is_text_path(arguments->out)))
    return error_set(error, ERROR_INPUT,
                     "--solve excludes --draw, and needs an --out that is not .txt");
  g_autoptr(packroute_options) given = client_new_options(invocation);
  if (!client_check_not_an_input(invocation, given, arguments->out, error) ||
      !store_check_writable(arguments->out, error))
    return false;
  for (int k = 0; k < invocation->operand_count; k++) {
    const char *path = invocation->operands[k];
    g_auto(ParseDiagnostics) diagnostics = {};
    Instance *instance = instance_read(path, &arguments->problem, nullptr, &diagnostics, error);
    if (!instance) return false;
    console_print_warnings(&diagnostics);
    g_ptr_array_add(instances, instance);
    Variant variant = variant_from_instance(instance),
            first = variant_from_instance(instances->pdata[0]);
    if (!instance->item_count) return error_set(error, ERROR_INPUT, "%s: has no items", path);
    if (variant != first)
      return error_set(error, ERROR_INPUT,
                       "%s: its loading rules are '%s', and those of %s are '%s'", path,
                       variant_get_name(variant), invocation->operands[0], variant_get_name(first));
    if (is_text_path(arguments->out) && !fits_text_format(instance))
      return error_set(
          error, ERROR_INPUT,
          "%s: text cannot hold loads under LIFO or with rotation by item; save them as .h5", path);
  }
  return true;
}

static bool save_samples(const Samples *samples, const char *path, GError **error) {
  int count = arrcount(samples->loads), counts[CHECK_UNDECIDED + 1] = {};
  if (!count)
    return error_set(error, ERROR_FAILURE, "no load was checked, so %s was not written", path);
  g_autofree char *text = is_text_path(path) ? samples_format_text(samples) : nullptr;
  g_autoptr(Store) store = text ? nullptr : samples_create_store(samples);
  if (!(text ? file_write(path, text, error) : store_write(store, path, error))) return false;
  for (int k = 0; k < count; k++) counts[samples->loads[k].observation.outcome]++;
  console_print_text(stdout, path);
  printf(": %d loads, of which %d fit and %d do not", count, counts[CHECK_PACKED],
         counts[CHECK_REFUTED]);
  if (counts[CHECK_UNDECIDED]) printf("; %d are undecided", counts[CHECK_UNDECIDED]);
  printf("\n");
  return true;
}

static bool run_sample(const Invocation *invocation, GError **error) {
  SampleArguments *arguments = invocation->arguments;
  bool is_root = invocation->is_root;
  g_autoptr(GPtrArray) instances = g_ptr_array_new_with_free_func((GDestroyNotify)instance_free);
  if (is_root) read_instances(invocation, instances, error);
  if (!comm_agree_on_error(invocation->comm, error)) return false;

  SamplingOptions sampling = arguments->sampling;
  sampling.cancellation = invocation->interrupt;
  sampling.report = show_progress;
  sampling.context = &(SampleProgress){.rate_limiter.started = invocation->started,
                                       .instances = invocation->operand_count};
  g_auto(Samples) samples = {};
  if (!sample_instances(invocation->comm, (Instance **)instances->pdata, (int)instances->len,
                        &sampling, &samples, error))
    return false;
  if (is_root && poll_cancellation(sampling.cancellation))
    console_warn("interrupted; saving the loads so far");
  return !is_root || save_samples(&samples, arguments->out, error);
}

const Command command_sample = {
    .name = "sample",
    .operands = "INSTANCE...",
    .summary = "collect labelled loads for training",
    .description =
        "Runs column generation on each instance, and saves the distinct loads that the exact "
        "checker decides, with their verdicts. At most half of --loads have either verdict. The "
        "ranks share out the instances. A signal ends the run and saves what it has.",
    .examples = "packroute sample trailers/*.json --out loads.h5\n"
                "mpirun -n 8 packroute sample days/*.csv --floor 245x1360 --lifo --out loads.h5",
    .groups = {{"Options", options, 0}, {"Problem options", problem_options, AT(problem)}},
    .arguments_size = sizeof(SampleArguments),
    .collective = true,
    .interruptible = true,
    .run = run_sample};
