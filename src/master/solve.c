#include "master/solve.h"

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "master/initial_solution.h"
#include "master/machine_limits.h"
#include "master/rank_context.h"
#include "master/tracing.h"
#include "model/infeasibility.h"
#include "model/verify.h"

/* With this many workers, their time in waiting for a busy rank 0 exceeds that rank's own work. */
enum { MIN_WORKERS_FOR_DEDICATED_COORDINATOR = 12 };
/* From this many ranks on, a rank that only checks loads gains more than another worker. */
enum { MIN_RANKS_FOR_PACKING_RANK = 8 };

/* Work limits for finding a customer whose own items fit no vehicle. */
constexpr Work EXPLANATION_WORK_BEFORE_SEARCH = 1 << 12;
constexpr Work EXPLANATION_WORK_AFTER_SEARCH = 1 << 20;

/* One rank's state during solve_instance. */
typedef struct {
  const Instance *instance;
  Settings settings; /* with this rank's threads and memory limit filled in */
  SolveHooks hooks;
  Stats stats;
  Endpoint endpoint;
  RankContext *rank_context;
  LoadingOracle *oracle; /* owned by the rank context */

  /* On rank 0 only. */
  Coordinator *coordinator;
  FileLock *checkpoint_lock;
  char *infeasibility_reason; /* if infeasibility was proved without a search */
} SolveRun;

static bool assign_roles(RankRoles *roles, const Instance *instance, const Settings *settings,
                         int rank_count, GError **error) {
  int packer_count = settings->packing_ranks >= 0
                         ? settings->packing_ranks
                         : rank_count >= MIN_RANKS_FOR_PACKING_RANK && instance->item_count > 0;
  if (packer_count >= rank_count)
    return error_set(error, ERROR_INPUT, "--packing-ranks %d leaves no worker among %d rank%s",
                     packer_count, rank_count, rank_count == 1 ? "" : "s");
  *roles = (RankRoles){.first_packer = rank_count};
  if (settings->heuristic_only) return true;
  roles->first_packer -= packer_count;
  roles->first_worker = roles->first_packer >= MIN_WORKERS_FOR_DEDICATED_COORDINATOR;
  return true;
}

static bool import_infeasible_sets(SolveRun *run, GBytes *sets) {
  ByteReader in = codec_open_reader(sets);
  if (in.left > 0) oracle_import_sets(run->oracle, &in);
  return !in.failed;
}

/* Takes ownership of `plan`, which may be null. */
static void keep_cheaper_plan(Checkpoint *state, Plan *plan) {
  if (plan && (!state->plan || plan->cost < state->plan->cost)) {
    plan_free(state->plan);
    state->plan = plan;
  } else {
    plan_free(plan);
  }
}

/* On rank 0. The initial state comes from the checkpoint and --start. */
static bool load_initial_state(SolveRun *run, Checkpoint *state, GError **error) {
  const Instance *instance = run->instance;
  const CancellationToken *cancellation = rank_context_get_cancellation(run->rank_context);
  const char *path = run->settings.checkpoint;
  if (path) run->checkpoint_lock = checkpoint_acquire_lock(path, error);
  if (*error || !checkpoint_open(state, instance, &run->settings, error)) return false;
  if (!import_infeasible_sets(run, state->infeasible_sets))
    return error_set(error, ERROR_INPUT, "%s: the checkpoint's entry 'table' is damaged", path);
  if (run->hooks.start) {
    keep_cheaper_plan(state, initial_solution_complete(instance, run->hooks.start, run->oracle,
                                                       cancellation, error));
    if (run->hooks.start_origin) g_prefix_error(error, "%s: ", run->hooks.start_origin);
  }
  if (instance->stop_count == 1) {
    g_autoptr(Plan) empty = plan_new();
    if (plan_verify(instance, empty, nullptr)) keep_cheaper_plan(state, g_steal_pointer(&empty));
  }
  if (!state->plan)
    run->infeasibility_reason = infeasibility_find_quick_proof(instance, cancellation);
  if (!state->plan && !run->infeasibility_reason)
    run->infeasibility_reason =
        oracle_explain_infeasibility(run->oracle, EXPLANATION_WORK_BEFORE_SEARCH);
  if (run->infeasibility_reason || instance->stop_count == 1)
    nodes_free(g_steal_pointer(&state->nodes));
  return !*error;
}

/* Collective. Frees `out`, whose contents matter on rank 0 only. */
static GBytes *broadcast_bytes(const SolveRun *run, GByteArray *out) {
  g_autoptr(GBytes) local = g_byte_array_free_to_bytes(out);
  return comm_broadcast(run->endpoint.comm, local);
}

/* Collective. Gives every rank the infeasible sets, and returns the incumbent, or null. */
static Plan *broadcast_initial_state(SolveRun *run, const Checkpoint *state) {
  g_autoptr(GBytes) sets = comm_broadcast(run->endpoint.comm, state->infeasible_sets);
  if (!run->coordinator) import_infeasible_sets(run, sets);
  GByteArray *out = g_byte_array_new();
  if (state->plan) plan_encode(state->plan, out);
  g_autoptr(GBytes) plan = broadcast_bytes(run, out);
  ByteReader in = codec_open_reader(plan);
  return in.left > 0 ? plan_decode(run->instance, &in) : nullptr;
}

/* Collective. Returns false, on every rank, if the input is refused. Otherwise *error tells whether
 * any rank failed. */
static bool run_search(SolveRun *run, GError **error) {
  Comm *comm = run->endpoint.comm;
  Checkpoint state = {};
  if (run->coordinator) load_initial_state(run, &state, error);
  stats_switch(&run->stats, PHASE_WAITING);
  bool is_ready = comm_agree_on_error(comm, error);
  stats_switch(&run->stats, PHASE_OTHER);
  Plan *incumbent = is_ready ? broadcast_initial_state(run, &state) : nullptr;
  if (is_ready && run->coordinator) coordinator_start_search(run->coordinator, &state);
  checkpoint_clear(&state);
  if (!is_ready) {
    for (Message message; comm_drain(comm, &message);) g_bytes_unref(message.body);
    return false;
  }
  rank_context_run_event_loop(run->rank_context, incumbent, error);
  return comm_agree_on_error(comm, error) || (*error)->code != ERROR_INPUT;
}

/* On rank 0. */
static void add_infeasibility_reason(SolveRun *run, Result *result) {
  if (run->infeasibility_reason) { /* which holds whatever the cutoff */
    result->status = STATUS_INFEASIBLE;
    result->termination = TERMINATION_COMPLETED;
    result->bound = result->root_bound = -INFINITY;
    result->reason = g_steal_pointer(&run->infeasibility_reason);
  } else if (result->status == STATUS_INFEASIBLE) {
    result->reason = oracle_explain_infeasibility(run->oracle, EXPLANATION_WORK_AFTER_SEARCH);
    if (!result->reason) result->reason = infeasibility_describe_search_proof(run->instance);
  }
}

/* Collective. */
static void gather_stats(SolveRun *run, Result *result) {
  Comm *comm = run->endpoint.comm;
  if (run->stats.recorder) result->trace = tracing_finish(comm, &run->stats);
  stats_switch(&run->stats, PHASE_OTHER);
  run->stats.peak_memory = memory_get_peak_bytes();
  run->stats.table_digest = oracle_compute_digest(run->oracle);
  g_autofree Stats *all = comm_gather(comm, &run->stats, sizeof(Stats));
  for (int rank = 0; all && rank < comm_get_size(comm); rank++) arrput(result->ranks, all[rank]);
  result->threads = run->settings.threads;
  result->packing_ranks = comm_get_size(comm) - run->endpoint.roles.first_packer;
  result->seconds = clock_get_seconds() - run->settings.started;
}

/* On rank 0. A failure is added to the message of any earlier one. */
static void write_final_checkpoint(SolveRun *run, GError **error) {
  g_autoptr(GError) cause = nullptr;
  if (coordinator_write_checkpoint(run->coordinator, &cause)) return;
  if (*error) g_prefix_error(&cause, "%s; ", (*error)->message);
  g_clear_error(error);
  *error = g_steal_pointer(&cause);
}

/* Collective. *error is that of the search, or null. */
static void finish_run(SolveRun *run, Result *result, GError **error) {
  if (run->coordinator) {
    bool has_failed = *error;
    coordinator_get_result(run->coordinator, result, has_failed ? nullptr : error);
    add_infeasibility_reason(run, result);
    if (has_failed) result->termination = TERMINATION_ERROR;
  }
  gather_stats(run, result);
  GByteArray *out = g_byte_array_new();
  if (run->coordinator) {
    if (run->hooks.on_result) run->hooks.on_result(run->hooks.context, result);
    if (run->settings.checkpoint) write_final_checkpoint(run, error);
    result_encode(result, out);
  }
  g_autoptr(GBytes) bytes = broadcast_bytes(run, out);
  ByteReader in = codec_open_reader(bytes);
  if (!run->coordinator) result_decode(result, run->instance, &in);
  comm_agree_on_error(run->endpoint.comm, error);
}

bool solve_instance(Comm *comm, const Instance *instance, const Settings *settings,
                    const SolveHooks *hooks, Result *result, GError **error) {
  *result = (Result){.bound = -INFINITY, .root_bound = -INFINITY};
  SolveRun run = {.instance = instance, .settings = *settings};
  if (hooks) run.hooks = *hooks;
  run.endpoint = (Endpoint){.comm = comm, .stats = &run.stats};
  if (!assign_roles(&run.endpoint.roles, instance, settings, comm_get_size(comm), error))
    return false;
  stats_switch(&run.stats, PHASE_OTHER);
  machine_limits_apply(comm, &run.settings);
  if (settings->trace) tracing_start(comm, settings->started, &run.stats);

  run.rank_context = rank_context_new(instance, &run.settings, &run.endpoint, run.hooks.interrupt);
  run.oracle = rank_context_get_oracle(run.rank_context);
  if (comm_get_rank(comm) == 0) {
    run.coordinator =
        coordinator_new(instance, &run.settings, &run.hooks, &run.endpoint, run.oracle);
    rank_context_set_coordinator(run.rank_context, run.coordinator);
  }
  GError *failure = nullptr;
  if (run_search(&run, &failure)) finish_run(&run, result, &failure);
  if (run.stats.recorder) trace_unref(tracing_finish(comm, &run.stats)); /* the input was refused */
  file_lock_free(run.checkpoint_lock);
  rank_context_free(run.rank_context);
  coordinator_free(run.coordinator);
  g_free(run.infeasibility_reason);
  if (failure) g_propagate_error(error, failure);
  return !failure;
}
