#include "base/array.h"
#include "base/clock.h"
#include "cli/display.h"
#include "cli/solve_monitor.h"

typedef struct {
  ProblemOptions problem;
  PlanningOptions planning;
  RunOptions run;
  OutputOptions output;
} SolveArguments;

static const Option output_options[] = {
    {"json", nullptr, option_parse_flag, offsetof(OutputOptions, json),
     .help = "print the result as JSON, in place of the summary"},
    {"out", "FILE", option_parse_text_list, offsetof(OutputOptions, paths),
     .help =
         "also write the result to a .json, .sol, .csv, .geojson or .html file; may be repeated"},
    {"placements", nullptr, option_parse_flag, offsetof(OutputOptions, placements),
     .help = "show each item's size and position in the summary"},
    {"quiet", nullptr, option_parse_flag, offsetof(OutputOptions, quiet),
     .help = "print neither the settings nor the progress"},
    {"statistics", nullptr, option_parse_flag, offsetof(OutputOptions, statistics),
     .help = "print the calls, successes and time of each separator, branching rule and heuristic"},
    {0}};

static bool check_output_paths(const Invocation *invocation, const packroute_options *options,
                               GError **error) {
  const SolveArguments *arguments = invocation->arguments;
  const char *checkpoint = options->run.settings.checkpoint, *trace = options->run.settings.trace;
  if (client_is_same_file(trace, checkpoint))
    return error_set(error, ERROR_INPUT, "%s: named by both --trace and --checkpoint", trace);
  if (trace && !client_check_not_an_input(invocation, options, trace, error)) return false;
  for (int index = 0; index < arrcount(arguments->output.paths); index++) {
    const char *path = arguments->output.paths[index];
    if (client_is_same_file(path, checkpoint))
      return error_set(error, ERROR_INPUT, "%s: named by both --out and --checkpoint", path);
    if (client_is_same_file(path, trace))
      return error_set(error, ERROR_INPUT, "%s: named by both --out and --trace", path);
    if (!client_check_not_an_input(invocation, options, path, error) ||
        !result_check_output_path(path, error))
      return false;
  }
  return !checkpoint || client_check_not_an_input(invocation, options, checkpoint, error);
}

/* A file that is read within this time is always validated, however short the time limit. */
constexpr double MIN_READ_SECONDS = 0.25;

typedef struct {
  const Invocation *invocation;
  double time_limit;
  Termination termination; /* why reading was cancelled */
} ReadMonitor;

static bool poll_reading(void *context) {
  ReadMonitor *monitor = context;
  if (clock_get_seconds() - monitor->invocation->started >=
      fmax(monitor->time_limit, MIN_READ_SECONDS))
    monitor->termination = TERMINATION_TIME_LIMIT;
  if (poll_cancellation(monitor->invocation->interrupt))
    monitor->termination = TERMINATION_INTERRUPTED;
  return monitor->termination != TERMINATION_NONE;
}

/* Such a plan belongs in the result, which needs the instance. */
static bool may_have_stored_plan(const RunOptions *run) {
  return run->start_path ||
         (run->settings.resume && g_file_test(run->settings.checkpoint, G_FILE_TEST_EXISTS));
}

static void deliver_empty_result(const Invocation *invocation, const packroute_options *options,
                                 Termination termination, GError **error) {
  g_autoptr(packroute_instance) instance =
      instance_new_placeholder(invocation->operands[0], options);
  console_print_warnings(&instance->diagnostics);
  g_autoptr(packroute_result) result =
      result_new_partial(instance, options, termination, nullptr, -INFINITY);
  delivery_write_result(&((const SolveArguments *)invocation->arguments)->output, result, error);
}

/* On rank 0. Returns null without an error if reading was cancelled; the result is then written. */
static packroute_instance *prepare_instance(const Invocation *invocation,
                                            const packroute_options *options, GError **error) {
  if (!options_check_consistency(&options->run, &options->planning, error) ||
      !check_output_paths(invocation, options, error))
    return nullptr;
  ReadMonitor monitor = {invocation, options->run.settings.time_limit, TERMINATION_NONE};
  CancellationToken cancellation = {poll_reading, &monitor};
  packroute_instance *instance = client_read_instance(
      invocation, options, may_have_stored_plan(&options->run) ? nullptr : &cancellation, error);
  if (!instance && monitor.termination) {
    g_clear_error(error);
    deliver_empty_result(invocation, options, monitor.termination, error);
  }
  const OutputOptions *output = &((const SolveArguments *)invocation->arguments)->output;
  for (int index = 0; instance && index < arrcount(output->paths); index++)
    if (!result_check_output_format(output->paths[index], &instance->diagnostics, error))
      g_clear_pointer(&instance, packroute_instance_free);
  if (instance && !output->quiet) {
    display_problem(invocation->operands[0], instance);
    display_settings(&options->run, comm_get_size(invocation->comm));
  }
  return instance;
}

/* Collective. */
static bool broadcast_flag(Comm *comm, bool flag) {
  g_autoptr(GBytes) local = g_bytes_new(&flag, sizeof flag);
  g_autoptr(GBytes) received = comm_broadcast(comm, local);
  return *(const bool *)g_bytes_get_data(received, nullptr);
}

static bool run_solve(const Invocation *invocation, GError **error) {
  const SolveArguments *arguments = invocation->arguments;
  g_autoptr(packroute_options) options = client_new_options(invocation);
  g_autoptr(packroute_instance) instance =
      invocation->is_root ? prepare_instance(invocation, options, error) : nullptr;
  if (!comm_agree_on_error(invocation->comm, error)) return false;
  if (!broadcast_flag(invocation->comm, instance)) return true;
  return solve_monitor_run(invocation, instance, options, &arguments->output, error);
}

const Command command_solve = {
    .name = "solve",
    .operands = "INSTANCE",
    .summary = "find routes and placements, with a proof of optimality or a gap",
    .description =
        "INSTANCE is JSON, an order sheet in CSV, or a file in one of the benchmark "
        "layouts. Ctrl-C, SIGTERM, SIGHUP and SIGUSR1 end the run as its time limit would, with "
        "the best plan and a true bound.",
    .examples = "packroute solve day.json --time-limit 60 --out plan.json --out plan.html\n"
                "packroute solve orders.csv --floor 240x720 --capacity 7500 --rotate --lifo\n"
                "mpirun -n 8 packroute solve day.json --checkpoint day.h5 --resume",
    .groups = {{"Problem options", problem_options, offsetof(SolveArguments, problem)},
               {"Planning options", planning_options, offsetof(SolveArguments, planning)},
               {"Output options", output_options, offsetof(SolveArguments, output)},
               {"Run options", run_options, offsetof(SolveArguments, run)},
               {"Algorithm options", algorithm_options, offsetof(SolveArguments, run)}},
    .arguments_size = sizeof(SolveArguments),
    .collective = true,
    .interruptible = true,
    .run = run_solve};
