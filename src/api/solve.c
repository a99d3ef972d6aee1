#include "api/solve.h"

#include "api/error_conversion.h"
#include "api/instance.h"
#include "api/models.h"
#include "api/result.h"
#include "base/array.h"
#include "base/file.h"
#include "io/result/parsed_result.h"
#include "io/result/write_trace.h"
#include "planning/instance_broadcast.h"
#include "planning/solve.h"

const char *packroute_version() { return PACKROUTE_VERSION; }

static bool read_start_plan(ParsedResult *parsed, const char *path, const Instance *instance,
                            GError **error) {
  if (!parsed_result_read(parsed, path, instance, error)) return false;
  if (!parsed->result.plan)
    return error_set(error, ERROR_INPUT, "%s: holds no plan to start from", path);
  /* A .sol numbers the customers by position, so it says nothing about other orders. */
  bool has_known_customer = false;
  for (int index = 0; index < arrcount(parsed->result.plan->routes); index++)
    has_known_customer |= arrcount(parsed->result.plan->routes[index].customers) > 0;
  if (parsed->reference_errors->len == 0 || (parsed->is_json && has_known_customer)) return true;
  return error_set(error, ERROR_INPUT, "%s: %s%s", path, (char *)parsed->reference_errors->pdata[0],
                   parsed->is_json ? ", and none of its customers is in the instance" : "");
}

/* Returns a dynamic array. `list` has passed the option's parser, or is null. */
static int *split_route_numbers(const char *list) {
  int *numbers = nullptr;
  g_auto(GStrv) words = g_strsplit(list ? list : "", ",", -1);
  for (char **word = words; *word; word++)
    arrput(numbers, (int)g_ascii_strtoll(*word, nullptr, 10));
  return numbers;
}

static bool check_root_inputs(const packroute_instance *instance, const RunOptions *run,
                              ParsedResult *start, GError **error) {
  if (!instance) return error_set(error, ERROR_INPUT, "rank 0 has no instance");
  if (!options_check_consistency(run, &instance->problem.options, error)) return false;
  if (run->settings.trace && !file_check_writable(run->settings.trace, error)) return false;
  return !run->start_path || read_start_plan(start, run->start_path, instance->model, error);
}

/* Collective. Gives every rank a reference to rank 0's instance, and its time limit. */
static packroute_instance *broadcast_instance(Comm *comm, const packroute_instance *instance,
                                              const packroute_options *options, bool is_exclusive,
                                              double *time_limit) {
  if (comm_get_size(comm) == 1) return instance_ref(instance);
  bool is_root = comm_get_rank(comm) == 0;
  GByteArray *out = g_byte_array_new();
  if (is_root) {
    codec_put_double(out, *time_limit);
    codec_put_int(out, instance->diagnostics.geographic);
    codec_put(out, &instance->problem.options, sizeof(PlanningOptions));
  }
  g_autoptr(GBytes) local = g_byte_array_free_to_bytes(out);
  g_autoptr(GBytes) bytes = comm_broadcast(comm, local);
  Instance *copy =
      planning_broadcast_instance(comm, is_root ? instance->model : nullptr, is_exclusive);
  if (is_root) return instance_ref(instance);
  ByteReader in = codec_open_reader(bytes);
  *time_limit = codec_get_double(&in);
  ParseDiagnostics diagnostics = {.geographic = codec_get_int(&in)};
  PlanningProblem problem = {.instance = copy};
  codec_get(&in, &problem.options, sizeof problem.options);
  return instance_wrap(problem, diagnostics, options);
}

/* The context of the SolveHooks. */
typedef struct {
  const SolveCallbacks *callbacks;
  const packroute_instance *instance;
  const packroute_options *options;
  const LearnedModels *models;
  char *checkpoint_failure;
} HookContext;

static bool forward_progress(void *context, const Progress *progress) {
  const HookContext *hook = context;
  const packroute_monitor *monitor = &hook->callbacks->monitor;
  packroute_progress view = {progress->seconds, progress->nodes, progress->open_nodes,
                             progress->bound,   progress->cost,  hook->checkpoint_failure};
  return monitor->progress(monitor->context, &view);
}

static void forward_incumbent(void *context, const Plan *plan) {
  const SolveCallbacks *callbacks = ((const HookContext *)context)->callbacks;
  callbacks->on_incumbent(callbacks->monitor.context, plan);
}

static void record_checkpoint_outcome(void *context, const GError *error) {
  HookContext *hook = context;
  g_free(hook->checkpoint_failure);
  hook->checkpoint_failure = error ? g_strdup(error->message) : nullptr;
}

static Result copy_result(const Result *result, const Instance *instance) {
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  result_encode(result, bytes);
  Result copy = {};
  result_decode(&copy, instance, &(ByteReader){bytes->data, bytes->len, false});
  copy.trace = trace_ref(result->trace);
  return copy;
}

static void forward_result(void *context, const Result *result) {
  const HookContext *hook = context;
  g_autoptr(packroute_result) view = result_wrap(
      hook->instance, copy_result(result, hook->instance->model), hook->options, hook->models);
  hook->callbacks->on_result(hook->callbacks->monitor.context, view);
}

/* Collective. `trace` is null except on rank 0. An earlier *error takes precedence. */
static bool write_trace(Comm *comm, const Trace *trace, const char *path, GError **error) {
  g_autofree char *text = trace ? trace_format_json(trace) : nullptr;
  if (text) file_write(path, text, *error ? nullptr : error);
  return comm_agree_on_error(comm, error);
}

static packroute_result *solve_on_ranks(Comm *comm, const packroute_instance *root_instance,
                                        const packroute_options *options,
                                        const SolveCallbacks *callbacks, GError **error) {
  g_auto(ParsedResult) start = {};
  if (comm_get_rank(comm) == 0) check_root_inputs(root_instance, &options->run, &start, error);
  if (!comm_agree_on_error(comm, error)) return nullptr;

  /* Starting MPI counts against the limit, but not among the seconds that are reported. */
  Settings settings = options->run.settings;
  settings.started += options->launch_seconds;
  settings.time_limit = fmax(0, settings.time_limit - options->launch_seconds);
  g_autoptr(packroute_instance) instance = broadcast_instance(
      comm, root_instance, options, callbacks->is_instance_exclusive, &settings.time_limit);
  g_autoptr(LearnedModels) models =
      models_load(comm, &options->run, variant_from_instance(instance->model), error);
  if (!models) return nullptr;
  settings.models = models;

  const packroute_monitor *monitor = &callbacks->monitor;
  HookContext context = {callbacks, instance, options, models, nullptr};
  CancellationToken interrupt = {monitor->interrupted, monitor->context};
  SolveHooks hooks = {.report = monitor->progress ? forward_progress : nullptr,
                      .context = &context,
                      .interrupt = monitor->interrupted ? &interrupt : nullptr,
                      .on_incumbent = callbacks->on_incumbent ? forward_incumbent : nullptr,
                      .on_checkpoint = record_checkpoint_outcome,
                      .on_result = callbacks->on_result ? forward_result : nullptr};
  Result result;
  int *locked_numbers = split_route_numbers(options->run.locked_routes);
  StartPlan start_plan = {start.result.plan, options->run.start_path, start.unknown_references,
                          locked_numbers};
  bool is_solved = planning_solve_problem(comm, &instance->problem, &start_plan, &settings, &hooks,
                                          &result, error);
  arrfree(locked_numbers);
  g_free(context.checkpoint_failure);
  if (result.termination == TERMINATION_NONE) return nullptr;
  if (settings.trace) is_solved = write_trace(comm, result.trace, settings.trace, error);
  packroute_result *view = result_wrap(instance, result, options, models);
  if (!is_solved) result_set_failure(view, (*error)->message);
  return view;
}

packroute_result *solve_with_callbacks(MPI_Comm ranks, const packroute_instance *instance,
                                       const packroute_options *options,
                                       const SolveCallbacks *callbacks, GError **error) {
  packroute_options effective = options_get_effective(options);
  Comm *comm = comm_new(ranks);
  packroute_result *result = solve_on_ranks(comm, instance, &effective, callbacks, error);
  comm_free(comm);
  return result;
}

packroute_result *packroute_solve(MPI_Comm comm, const packroute_instance *instance,
                                  const packroute_options *options,
                                  const packroute_monitor *monitor, packroute_error *error) {
  SolveCallbacks callbacks = {.monitor = monitor ? *monitor : (packroute_monitor){}};
  g_autoptr(GError) cause = nullptr;
  packroute_result *result = solve_with_callbacks(comm, instance, options, &callbacks, &cause);
  if (!result) error_convert_to_public(g_steal_pointer(&cause), error);
  return result;
}

packroute_result *packroute_solve_fortran(const MPI_Fint *comm, const packroute_instance *instance,
                                          const packroute_options *options,
                                          const packroute_monitor *monitor,
                                          packroute_error *error) {
  MPI_Comm communicator = MPI_COMM_NULL;
  GError *cause = nullptr;
  if (!comm || comm_convert_fortran_handle(*comm, &communicator, &cause))
    return packroute_solve(communicator, instance, options, monitor, error);
  error_convert_to_public(cause, error);
  return nullptr;
}
