#include "support/solve_case.h"

#include "base/array.h"
#include "io/instance/write_json.h"
#include "model/parameters.h"
#include "model/verify.h"
#include "support/brute.h"
#include "support/test.h"
#include "worker/debug_solution.h"

/* Turns a search that does not terminate into a failure. */
constexpr double TIMEOUT_SECONDS = 120;
/* A case that takes longer is reported. */
constexpr double SLOW_SECONDS = 1;

/* The optimality tolerance that the manual states. */
static double get_tolerance(double cost) { return fmax(1e-6, 1e-13 * fabs(cost)); }
static bool exceeds(double a, double b) { return b < INFINITY && a > b + get_tolerance(b); }

typedef struct {
  const SolveCase *solve_case;
  int report_count;
  bool is_unsound;
} ProgressMonitor;

static bool is_progress_sound(const Progress *progress, double optimum) {
  return !exceeds(progress->bound, optimum) && !exceeds(optimum, progress->cost);
}

static bool check_progress(void *context, const Progress *progress) {
  ProgressMonitor *monitor = context;
  monitor->is_unsound |= !is_progress_sound(progress, monitor->solve_case->optimum);
  int last = monitor->solve_case->stop_at_report;
  return ++monitor->report_count < last || last == 0;
}

static const char *check_soundness(const SolveCase *solve_case, const Result *result) {
  const Plan *plan = result->plan;
  bool needs_plan = result->status == STATUS_OPTIMAL || result->status == STATUS_FEASIBLE;
  if (needs_plan != (plan != nullptr)) return "the status and the plan disagree";
  if (plan && !plan_verify(solve_case->instance, plan, nullptr)) return "the plan is invalid";
  if (plan && exceeds(solve_case->optimum, plan->cost))
    return "the plan costs less than the brute-force optimum";
  if (plan && exceeds(plan->cost, solve_case->settings.cutoff))
    return "the plan is above the cutoff";
  if (isnan(result->bound) || exceeds(result->bound, solve_case->optimum))
    return "the bound is invalid";
  if (exceeds(result->root_bound, solve_case->optimum)) return "the root bound is invalid";
  for (int k = 0; k < arrcount(result->history); k++)
    if (!is_progress_sound(&result->history[k], solve_case->optimum))
      return "the history is invalid";
  if (result->status == STATUS_INFEASIBLE && solve_case->optimum < INFINITY)
    return "the instance is feasible";
  if (result->status == STATUS_INFEASIBLE && !result->reason) return "no reason is given";
  if (plan && result->status == STATUS_OPTIMAL) {
    if (exceeds(plan->cost, solve_case->optimum)) return "the plan is not optimal";
    if (exceeds(plan->cost, result->bound)) return "the bound is below the optimum";
  }
  return nullptr;
}

static const char *check_completeness(const SolveCase *solve_case, const Result *result) {
  const Settings *settings = &solve_case->settings;
  if (settings->time_limit < INFINITY || solve_case->stop_at_report || settings->heuristic_only)
    return nullptr;
  if (settings->effort_limit && result_totals(result).effort >= settings->effort_limit)
    return nullptr;
  if (result->seconds >= TIMEOUT_SECONDS) return "the search exceeded TIMEOUT_SECONDS";
  if (settings->root_only || settings->dominance == DOMINANCE_APPROXIMATE) return nullptr;
  if (result->status == STATUS_OPTIMAL || result->status == STATUS_INFEASIBLE) return nullptr;
  if (result->plan && settings->gap > 0)
    return exceeds(result->plan->cost * (1 - settings->gap), result->bound) ? "the gap is too wide"
                                                                            : nullptr;
  if (settings->cutoff == INFINITY || exceeds(settings->cutoff, solve_case->optimum))
    return "nothing is proved";
  return exceeds(settings->cutoff, result->bound) ? "the bound is below the cutoff" : nullptr;
}

static void print_case(const SolveCase *solve_case) {
  const Settings *settings = &solve_case->settings;
  g_autoptr(GString) without = g_string_new(nullptr);
#define X(constant, name, help)                                                                    \
  if (settings->without & WITHOUT(constant)) g_string_append(without, name ",");
  TECHNIQUES(X)
#undef X
  for (int index = 0; index < PARAMETER_COUNT; index++)
    if (settings->parameters[index] != parameter_table[index].default_value)
      g_string_append_printf(without, " %s=%g,", parameter_table[index].name,
                             settings->parameters[index]);
  print_error("%s\n  optimum %.15g; without %s cutoff %.17g, gap %g, threads %d, memory %g, "
              "time limit %g, stop at report %d%s%s\n",
              solve_case->instance->name ? solve_case->instance->name : "", solve_case->optimum,
              without->str, settings->cutoff, settings->gap, settings->threads,
              settings->memory_limit, settings->time_limit, solve_case->stop_at_report,
              settings->root_only ? ", root only" : "",
              settings->dominance == DOMINANCE_APPROXIMATE ? ", approximate dominance" : "");
}

SolveCase solve_case_new(const Instance *instance, double optimum) {
  SolveCase solve_case = {.instance = instance, .optimum = optimum, .settings = settings_default()};
  solve_case.settings.threads = 1;
  return solve_case;
}

bool solve_case_solve(const SolveCase *solve_case, const SolveHooks *hooks, Result *result,
                      GError **error) {
  Comm *comm = solve_case->comm ? solve_case->comm : comm_new(MPI_COMM_NULL);
  Settings settings = solve_case->settings;
  settings.started = clock_get_seconds();
  settings.time_limit = fmin(settings.time_limit, TIMEOUT_SECONDS);
  *result = (Result){};
  bool solved = solve_instance(comm, solve_case->instance, &settings, hooks, result, error);
  if (!solve_case->comm) comm_free(comm);
  return solved;
}

bool solve_case_run(const SolveCase *solve_case, Result *result_out) {
  int rank = solve_case->comm ? comm_get_rank(solve_case->comm) : 0;
  ProgressMonitor monitor = {.solve_case = solve_case};
  SolveHooks hooks = {.report = check_progress, .context = &monitor};
  Result result;
  g_autoptr(GError) error = nullptr;
  bool solved = solve_case_solve(solve_case, &hooks, &result, &error);
  const char *failure = solved ? check_soundness(solve_case, &result) : error->message;
  if (!failure)
    failure = monitor.is_unsound ? "a progress report was invalid"
                                 : check_completeness(solve_case, &result);
  if (failure) {
    print_error("FAILED on rank %d: %s (%s, cost %.15g, bound %.15g, root bound %.15g)\n", rank,
                failure, status_name(result.status), result.plan ? result.plan->cost : INFINITY,
                result.bound, result.root_bound);
    print_case(solve_case);
  } else if (result.seconds > SLOW_SECONDS && rank == 0) {
    print_error("Passed, but slow (%.1f s): ", result.seconds);
    print_case(solve_case);
  }
  if (result_out)
    *result_out = result;
  else
    result_clear(&result);
  return !failure;
}

static double get_environment_number(const char *name, double default_value) {
  const char *text = g_getenv(name);
  return text ? g_ascii_strtod(text, nullptr) : default_value;
}

static void trace_case(const SolveCase *solve_case) {
  const char *path = g_getenv("PACKROUTE_TEST_TRACE");
  if (!path || (solve_case->comm && comm_get_rank(solve_case->comm) > 0)) return;
  g_autofree char *json = instance_format_json(solve_case->instance);
  assert_true(g_file_set_contents_full(path, json, -1, G_FILE_SET_CONTENTS_NONE, 0644, nullptr));
  print_case(solve_case);
}

/* Returns the optimal plan under the default settings, or null if the instance is infeasible. */
static Plan *solve_reference(const Instance *instance) {
  SolveCase solve_case = solve_case_new(instance, NAN);
  trace_case(&solve_case);
  Result result;
  bool is_proved = solve_case_solve(&solve_case, nullptr, &result, nullptr) &&
                   (result.status == STATUS_OPTIMAL || result.status == STATUS_INFEASIBLE);
  Plan *plan = g_steal_pointer(&result.plan);
  result_clear(&result);
  if (!is_proved) fail_msg("the default settings prove nothing on %s", instance->name);
  return plan;
}

static bool run_case(const Series *series, const SolveCase *solve_case, Stats *total) {
  trace_case(solve_case);
  if (series->passes) return series->passes(solve_case);
  Result result;
  bool passed = solve_case_run(solve_case, &result);
  Stats stats = result_totals(&result);
  stats_add(total, &stats);
  result_clear(&result);
  return passed;
}

static bool run_seed(const Series *series, uint64_t seed, Stats *total, int64_t *check_count) {
  TestInstanceParams params =
      generator_draw_params(seed, series->min_customers, series->max_customers);
  if (series->shape) series->shape(&params);
  g_autoptr(Instance) instance =
      series->generate ? series->generate(params.customers, seed) : generator_new_instance(params);
  bool is_small = params.customers <= BRUTE_MAX_CUSTOMERS || params.component_size > 0;
  bool has_reference = !is_small || series->uses_debug_solution;
  g_autoptr(Plan) reference = has_reference ? solve_reference(instance) : nullptr;
  double reference_cost = reference ? reference->cost : INFINITY;
  double optimum = is_small ? brute_compute_optimum(instance) : reference_cost;
  SolveCase solve_case = solve_case_new(instance, optimum);
  if (has_reference && (exceeds(reference_cost, optimum) || exceeds(optimum, reference_cost))) {
    print_error("FAILED: the default settings give cost %.15g\n", reference_cost);
    print_case(&solve_case);
    return false;
  }
  DebugSolution debug_solution = {reference, check_count};
  if (reference && series->uses_debug_solution)
    solve_case.settings.debug_solution = &debug_solution;
  solve_case.comm = series->comm;
  Random random = {seed << 32};
  if (series->vary) series->vary(&solve_case, &random);
  return run_case(series, &solve_case, total);
}

uint64_t series_get_first_seed() {
  return (uint64_t)get_environment_number("PACKROUTE_TEST_SEED", 1);
}

int series_scale_count(int count) {
  return (int)fmax(1, count * get_environment_number("PACKROUTE_TEST_SCALE", 1));
}

Stats series_run(Series series) {
  int seed_count = series_scale_count(series.seeds), failure_count = 0;
  int64_t check_count = 0;
  Stats total = {};
  for (int k = 0; k < seed_count; k++)
    failure_count += !run_seed(&series, series_get_first_seed() + k, &total, &check_count);
  if (failure_count) fail_msg("%d of %d seeds failed", failure_count, seed_count);
  if (series.uses_debug_solution && check_count == 0)
    fail_msg("no check of the debug solution applied in %d seeds", seed_count);
  return total;
}

void vary_techniques(SolveCase *solve_case, Random *random) {
  Settings *settings = &solve_case->settings;
  settings->without = random_draw_bits(random) & WITHOUT_ALL;
  if (random_draw_below(random, 2)) settings->without &= random_draw_bits(random);
  if (random_draw_below(random, 4)) settings->without |= WITHOUT_HEURISTICS;
  settings->checking = (Checking)random_draw_below(random, CHECKING_MIXED + 1);
  /* The methods for large instances and long routes. */
  if (random_draw_below(random, 2)) GET_PARAMETER(settings, LARGE_MIN_SIZE) = 0;
  if (random_draw_below(random, 2)) GET_PARAMETER(settings, DEFERRED_MIN_LENGTH) = 0;
  if (random_draw_below(random, 2)) GET_PARAMETER(settings, COLGEN_TOLERANCE) = 0.3;
  if (random_draw_below(random, 2))
    settings->cutoff =
        solve_case->optimum * (random_draw_below(random, 2) ? 1 + 1e-9 : 1.02) + 1e-4;
}

void force_tasks(Settings *settings) {
  GET_PARAMETER(settings, THREAD_TASKS_MIN_WORK) = 0;
  GET_PARAMETER(settings, MIN_PART_WORK) = 0;
  GET_PARAMETER(settings, MIN_REMOTE_CHECK) = 0;
}
