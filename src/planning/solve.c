#include "planning/solve.h"

#include "base/array.h"
#include "base/error.h"
#include "model/verify.h"
#include "planning/clearance.h"
#include "planning/instance_broadcast.h"
#include "planning/layout.h"
#include "planning/left_out_reasons.h"
#include "planning/plan_changes.h"

/* The context of the solver's hooks, on rank 0. */
typedef struct {
  const Reduction *reduction;
  const SolveHooks *hooks; /* the caller's */
  double gap;              /* tested here if the solver's costs differ from the problem's; else 0 */
  bool has_reached_gap;
  Result *result;
  char *violations; /* of the restored plan: an internal error */
} PlanningRun;

static bool forward_progress(void *context, const Progress *solver_progress) {
  PlanningRun *run = context;
  Progress progress = reduction_restore_progress(run->reduction, *solver_progress);
  if (run->hooks->report && !run->hooks->report(run->hooks->context, &progress)) return false;
  run->has_reached_gap |= run->gap > 0 && plan_gap(progress.cost, progress.bound) <= run->gap;
  return !run->has_reached_gap;
}

static void forward_incumbent(void *context, const Plan *solver_plan) {
  const PlanningRun *run = context;
  g_autoptr(Plan) plan = reduction_restore_plan(run->reduction, solver_plan);
  run->hooks->on_incumbent(run->hooks->context, plan);
}

static void forward_checkpoint_outcome(void *context, const GError *error) {
  const SolveHooks *hooks = ((const PlanningRun *)context)->hooks;
  if (hooks->on_checkpoint) hooks->on_checkpoint(hooks->context, error);
}

static char *find_violations(const PlanningProblem *problem, const Plan *plan) {
  if (!clearance_verify_plan(problem->instance, problem->clearance, plan, nullptr))
    return g_strdup("items are closer together than --clearance");
  return plan_describe_violations(problem->instance, plan);
}

static void finish_plan(PlanningRun *run) {
  const Reduction *reduction = run->reduction;
  const PlanningProblem *problem = reduction->problem;
  Result *result = run->result;
  if (reduction->reduced) run->violations = find_violations(problem, result->plan);
  if (run->violations) {
    result_clear(result);
    result->termination = TERMINATION_ERROR;
    return;
  }
  /* After a signal, a launcher leaves too little time for the search. */
  layout_arrange_plan(problem, result->plan, result->termination != TERMINATION_INTERRUPTED);
  if (!reduction->start->plan) return;
  changes_keep_route_numbers(reduction->start, problem->instance, result->plan);
  result->changes = changes_describe_plan(reduction->start, problem->instance, result->plan);
  if (!reduction->initial_plan)
    arrput(result->changes,
           g_strdup("No repair of the start plan was found, so the search began without it"));
}

static void finish_result(void *context, const Result *solver_result) {
  PlanningRun *run = context;
  Result *result = run->result;
  *result = reduction_restore_result(run->reduction, solver_result);
  if (run->has_reached_gap && result->termination == TERMINATION_INTERRUPTED)
    result->termination =
        result->status == STATUS_OPTIMAL ? TERMINATION_COMPLETED : TERMINATION_GAP_LIMIT;
  if (result->plan) finish_plan(run);
  reasons_explain_result(run->reduction, solver_result->status, result);
  if (run->hooks->on_result) run->hooks->on_result(run->hooks->context, result);
}

/* Collective. Adapts `settings` to the reduced instance. Ranks other than 0 own the returned copy
 * of that instance, which is null if there is none. */
static Instance *broadcast_reduction(Comm *comm, const Reduction *reduction, Settings *settings) {
  GByteArray *out = g_byte_array_new();
  bool is_root = comm_get_rank(comm) == 0;
  if (is_root) {
    codec_put_double(out, settings->cutoff - reduction->locked_cost);
    codec_put_double(out, reduction->locked_cost > 0 || reduction->penalty > 0 ? 0 : settings->gap);
    codec_put_int(out, reduction->reduced != nullptr);
  }
  g_autoptr(GBytes) local = g_byte_array_free_to_bytes(out);
  g_autoptr(GBytes) bytes = comm_broadcast(comm, local);
  ByteReader in = codec_open_reader(bytes);
  settings->cutoff = codec_get_double(&in);
  settings->gap = codec_get_double(&in);
  return codec_get_int(&in) ? planning_broadcast_instance(comm, reduction->reduced, true) : nullptr;
}

/* Collective. */
static void broadcast_result(Comm *comm, const Instance *instance, Result *result) {
  if (comm_get_size(comm) == 1) return;
  GByteArray *out = g_byte_array_new();
  if (comm_get_rank(comm) == 0) result_encode(result, out);
  g_autoptr(GBytes) local = g_byte_array_free_to_bytes(out);
  g_autoptr(GBytes) bytes = comm_broadcast(comm, local);
  ByteReader in = codec_open_reader(bytes);
  if (comm_get_rank(comm) != 0) result_decode(result, instance, &in);
}

bool planning_solve_problem(Comm *comm, const PlanningProblem *problem, const StartPlan *start,
                            const Settings *settings, const SolveHooks *hooks, Result *result,
                            GError **error) {
  *result = (Result){.bound = -INFINITY, .root_bound = -INFINITY};
  g_auto(Reduction) reduction = {.problem = problem};
  if (comm_get_rank(comm) == 0)
    reduction_init(&reduction, problem, start, settings, hooks->interrupt, error);
  if (!comm_agree_on_error(comm, error)) return false;
  Settings solver_settings = *settings;
  g_autoptr(Instance) received = broadcast_reduction(comm, &reduction, &solver_settings);

  PlanningRun run = {&reduction, hooks, settings->gap - solver_settings.gap, .result = result};
  SolveHooks solver_hooks = {.start = reduction.initial_plan,
                             .start_origin = start->path,
                             .report = forward_progress,
                             .context = &run,
                             .interrupt = hooks->interrupt,
                             .on_incumbent = hooks->on_incumbent ? forward_incumbent : nullptr,
                             .on_checkpoint = forward_checkpoint_outcome,
                             .on_result = finish_result};
  Result solver_result;
  SolverView view;
  planning_init_solver_view(comm, received ? received : reduction_get_instance(&reduction), &view);
  solve_instance(comm, &view.instance, &solver_settings, &solver_hooks, &solver_result, error);
  planning_clear_solver_view(&view);
  result_clear(&solver_result);
  broadcast_result(comm, problem->instance, result);
  if (run.violations && !*error)
    error_set(error, ERROR_FAILURE, "internal error: the restored plan is invalid: %s",
              run.violations);
  g_free(run.violations);
  return comm_agree_on_error(comm, error);
}
