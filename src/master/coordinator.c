#include "master/coordinator.h"

#include "base/array.h"
#include "base/error.h"
#include "master/progress_history.h"
#include "master/scheduler.h"
#include "model/bound.h"

constexpr double REPORT_INTERVAL_SECONDS = 0.05;
/* Of the memory limit. Writing a checkpoint takes copies, and rank 0 may be a worker too. */
constexpr double NODE_QUEUE_MEMORY_FRACTION = 0.2;

struct Coordinator {
  const Instance *instance;
  const Settings *settings;
  const SolveHooks *hooks;
  const Endpoint *endpoint;
  const LoadingOracle *oracle;

  NodeQueue *queue;
  Scheduler scheduler;
  Plan *incumbent;
  double cutoff; /* the minimum of --cutoff and the incumbent's cost */
  double abandoned_bound, root_bound;
  bool has_abandoned_for_memory;
  Progress progress;
  ProgressHistory history;

  bool has_started;
  Termination termination;  /* the first cause; TERMINATION_NONE while the search runs */
  int requesting_rank;      /* the rank that asked for that termination, or -1 */
  int heuristic_rank_count; /* under --heuristic, the ranks that still run rounds */
  double next_report_time, next_checkpoint_time;
};

static void terminate_search(Coordinator *coordinator, Termination termination) {
  if (coordinator->termination) return;
  coordinator->termination = termination;
  for (int rank = 0; rank < comm_get_size(coordinator->endpoint->comm); rank++)
    endpoint_send_message(coordinator->endpoint, rank, TAG_TERMINATE, nullptr);
}

/* Bounds. */

static double get_cutoff_bound(const Coordinator *coordinator) {
  return bound_get_cutoff_bound(coordinator->instance, coordinator->cutoff);
}

/* A plan that does not beat --cutoff may guide the heuristic, but is never reported. */
static bool has_reportable_plan(const Coordinator *coordinator) {
  return coordinator->incumbent &&
         coordinator->incumbent->cost <=
             bound_get_cutoff_bound(coordinator->instance, coordinator->settings->cutoff);
}

/* Returns the minimum bound of the open nodes, those in progress included, and updates the node
 * counts of `progress`. */
static double scan_open_nodes(const Coordinator *coordinator, Progress *progress) {
  double bound = node_queue_get_min_bound(coordinator->queue);
  progress->open_nodes = node_queue_get_count(coordinator->queue);
  progress->nodes = 0;
  for (int rank = 0; rank < coordinator->scheduler.rank_count; rank++) {
    const WorkerState *worker = &coordinator->scheduler.workers[rank];
    progress->nodes += worker->node_count;
    progress->open_nodes += worker->is_busy;
    if (worker->is_busy) bound = MIN(bound, worker->node.bound);
  }
  return bound;
}

/* A node's bound holds only for plans that beat the cutoff, so the cutoff caps the global bound.
 * The result is INFINITY only if the instance is infeasible. */
static double compute_global_bound(const Coordinator *coordinator, double min_node_bound) {
  if (min_node_bound > get_cutoff_bound(coordinator))
    return has_reportable_plan(coordinator) ? coordinator->cutoff : coordinator->settings->cutoff;
  if (min_node_bound == -INFINITY) return min_node_bound;
  return fmin(bound_round_up(coordinator->instance, fmax(min_node_bound, 0)), coordinator->cutoff);
}

static void report_progress(Coordinator *coordinator, double now) {
  coordinator->progress.seconds = now - coordinator->settings->started;
  coordinator->next_report_time = now + REPORT_INTERVAL_SECONDS;
  const SolveHooks *hooks = coordinator->hooks;
  if (hooks->report && !hooks->report(hooks->context, &coordinator->progress))
    terminate_search(coordinator, TERMINATION_INTERRUPTED);
}

/* After any change of state: updates the bound, tests for termination and schedules nodes. */
static void update_search(Coordinator *coordinator) {
  Progress *progress = &coordinator->progress;
  double open_bound = scan_open_nodes(coordinator, progress);
  double bound = compute_global_bound(coordinator, fmin(open_bound, coordinator->abandoned_bound));
  double cost = has_reportable_plan(coordinator) ? coordinator->incumbent->cost : INFINITY;
  if ((bound > progress->bound && bound < INFINITY) || cost < progress->cost) {
    progress->bound = bound;
    progress->cost = cost;
    report_progress(coordinator, clock_get_seconds());
    progress_history_add_point(&coordinator->history, *progress);
  }
  double gap = coordinator->settings->gap;
  if (open_bound > get_cutoff_bound(coordinator))
    terminate_search(coordinator, TERMINATION_COMPLETED);
  if (gap > 0 && cost < INFINITY && cost - bound <= gap * cost)
    terminate_search(coordinator, TERMINATION_GAP_LIMIT);
  if (!coordinator->termination && !coordinator->settings->heuristic_only)
    scheduler_assign_work(&coordinator->scheduler, coordinator->queue, coordinator->cutoff);
}

/* Checkpoints. */

/* The state is consistent at any time: messages keep their order, so a plan that closed a node
 * arrives before that node's outcome, and a rank that fails never reports an outcome. */
bool coordinator_write_checkpoint(const Coordinator *coordinator, GError **error) {
  GByteArray *sets = g_byte_array_new();
  oracle_export_all(coordinator->oracle, sets);
  Checkpoint state = {.plan = coordinator->incumbent ? plan_copy(coordinator->incumbent) : nullptr,
                      .cutoff = coordinator->cutoff,
                      .abandoned_bound = coordinator->abandoned_bound,
                      .root_bound = coordinator->root_bound,
                      .infeasible_sets = g_byte_array_free_to_bytes(sets)};
  node_queue_copy_nodes(coordinator->queue, &state.nodes);
  for (int rank = 0; rank < coordinator->scheduler.rank_count; rank++) {
    const WorkerState *worker = &coordinator->scheduler.workers[rank];
    if (worker->is_busy) arrput(state.nodes, node_ref(&worker->node));
  }
  bool is_written =
      checkpoint_write(&state, coordinator->instance, coordinator->settings->checkpoint, error);
  checkpoint_clear(&state);
  return is_written;
}

static void write_periodic_checkpoint(Coordinator *coordinator) {
  g_autoptr(GError) error = nullptr;
  coordinator_write_checkpoint(coordinator, &error);
  const SolveHooks *hooks = coordinator->hooks;
  if (hooks->on_checkpoint) hooks->on_checkpoint(hooks->context, error);
  coordinator->next_checkpoint_time =
      clock_get_seconds() + coordinator->settings->checkpoint_interval;
}

void coordinator_process_timers(Coordinator *coordinator, double now) {
  if (now - coordinator->settings->started >= coordinator->settings->time_limit)
    terminate_search(coordinator, TERMINATION_TIME_LIMIT);
  if (now >= coordinator->next_report_time) report_progress(coordinator, now);
  if (!coordinator->termination && now >= coordinator->next_checkpoint_time)
    write_periodic_checkpoint(coordinator);
}

/* Messages. */

/* Takes ownership of `plan`. */
static void set_incumbent(Coordinator *coordinator, Plan *plan) {
  plan_free(coordinator->incumbent);
  coordinator->incumbent = plan;
  coordinator->cutoff = fmin(coordinator->cutoff, plan->cost);
  node_queue_prune(coordinator->queue, get_cutoff_bound(coordinator));
  const SolveHooks *hooks = coordinator->hooks;
  if (hooks->on_incumbent && has_reportable_plan(coordinator))
    hooks->on_incumbent(hooks->context, plan);
}

static void handle_solution(Coordinator *coordinator, const Message *message) {
  ByteReader in = codec_open_reader(message->body);
  g_autoptr(Plan) plan = plan_decode(coordinator->instance, &in);
  if (coordinator->incumbent && coordinator->incumbent->cost <= plan->cost) return;
  set_incumbent(coordinator, g_steal_pointer(&plan));
  endpoint_send_bytes(coordinator->endpoint, 0, TAG_INCUMBENT, message->body);
}

static void handle_progress(WorkerState *worker, WorkerProgress progress) {
  worker->node_count = progress.node_count;
  worker->node.bound = fmax(worker->node.bound, progress.node_bound);
}

/* The snapshot is the same subproblem under the cutoff, with more cuts and columns. */
static void handle_snapshot(WorkerState *worker, Node snapshot) {
  g_bytes_unref(worker->node.state);
  worker->node.state = snapshot.state;
}

/* Takes ownership of the nodes, each of which is a subproblem of a node with `parent_bound`. */
static void add_nodes(Coordinator *coordinator, Node *nodes, double parent_bound) {
  for (int k = 0; k < arrcount(nodes); k++) {
    nodes[k].bound = fmax(nodes[k].bound, parent_bound);
    node_queue_push(coordinator->queue, nodes[k]);
  }
  arrfree(nodes);
  node_queue_prune(coordinator->queue, get_cutoff_bound(coordinator));
}

static void handle_outcome(Coordinator *coordinator, int rank, OutcomeReport report) {
  WorkerState *worker = &coordinator->scheduler.workers[rank];
  const NodeOutcome *outcome = &report.outcome;
  scheduler_return_helpers(&coordinator->scheduler, rank, report.returned_helpers);
  handle_progress(worker, report.progress);
  worker->work = report.work;
  coordinator->abandoned_bound =
      fmin(coordinator->abandoned_bound, fmax(outcome->abandoned_bound, worker->node.bound));
  coordinator->has_abandoned_for_memory |= outcome->exceeds_memory_limit;
  if (worker->node.depth == 0)
    coordinator->root_bound = fmax(coordinator->root_bound, outcome->root_bound);
  node_channel_attach_child_pools(&worker->channel, &worker->node, outcome->open);
  if (coordinator->settings->root_only) terminate_search(coordinator, TERMINATION_ROOT_ONLY);
  add_nodes(coordinator, outcome->open, worker->node.bound);
  scheduler_release_worker(&coordinator->scheduler, rank);
}

void coordinator_handle_message(Coordinator *coordinator, const Message *message) {
  WorkerState *worker = &coordinator->scheduler.workers[message->source];
  ByteReader in = codec_open_reader(message->body);
  switch (message->tag) {
  case TAG_SOLUTION:
    handle_solution(coordinator, message);
    break;
  case TAG_PROGRESS:
    handle_progress(worker, protocol_decode_progress(&in));
    break;
  case TAG_SNAPSHOT:
    handle_snapshot(worker, node_decode(&in));
    break;
  case TAG_CHILD_POOL:
    node_channel_receive_pool(&worker->channel, message->body);
    break;
  case TAG_OUTCOME:
    handle_outcome(coordinator, message->source, protocol_decode_outcome(&in));
    break;
  case TAG_RETURN_HELPERS:
    scheduler_return_helpers(&coordinator->scheduler, message->source, protocol_decode_ranks(&in));
    break;
  case TAG_HEURISTIC_DONE:
    if (--coordinator->heuristic_rank_count == 0)
      terminate_search(coordinator, TERMINATION_HEURISTIC);
    break;
  case TAG_REQUEST_TERMINATION:
    if (!coordinator->termination) coordinator->requesting_rank = message->source;
    terminate_search(coordinator, protocol_decode_termination(&in));
    break;
  default:
    g_assert_not_reached();
  }
  if (coordinator->has_started) update_search(coordinator);
}

/* Construction and the result. */

Coordinator *coordinator_new(const Instance *instance, const Settings *settings,
                             const SolveHooks *hooks, const Endpoint *endpoint,
                             const LoadingOracle *oracle) {
  Coordinator *coordinator = g_new(Coordinator, 1);
  *coordinator =
      (Coordinator){.instance = instance,
                    .settings = settings,
                    .hooks = hooks,
                    .endpoint = endpoint,
                    .oracle = oracle,
                    .queue = node_queue_new(NODE_QUEUE_MEMORY_FRACTION * settings->memory_limit),
                    .scheduler = scheduler_new(endpoint),
                    .cutoff = settings->cutoff,
                    .progress = {.bound = -INFINITY, .cost = INFINITY},
                    .requesting_rank = -1,
                    .heuristic_rank_count = comm_get_size(endpoint->comm),
                    .next_report_time = clock_get_seconds() + REPORT_INTERVAL_SECONDS,
                    .next_checkpoint_time = INFINITY};
  return coordinator;
}

void coordinator_free(Coordinator *coordinator) {
  if (!coordinator) return;
  node_queue_free(coordinator->queue);
  scheduler_clear(&coordinator->scheduler);
  plan_free(coordinator->incumbent);
  arrfree(coordinator->history.points);
  g_free(coordinator);
}

void coordinator_start_search(Coordinator *coordinator, Checkpoint *state) {
  const Settings *settings = coordinator->settings;
  if (settings->root_only && arrcount(state->nodes) > 0 && state->nodes[0].depth > 0)
    terminate_search(coordinator, TERMINATION_ROOT_ONLY);
  if (state->plan) set_incumbent(coordinator, g_steal_pointer(&state->plan));
  add_nodes(coordinator, g_steal_pointer(&state->nodes), -INFINITY);
  coordinator->abandoned_bound = state->abandoned_bound;
  coordinator->root_bound = state->root_bound;
  if (settings->checkpoint)
    coordinator->next_checkpoint_time = clock_get_seconds() + settings->checkpoint_interval;
  coordinator->has_started = true;
  update_search(coordinator);
}

/* A tree with no open node overrides any limit that was reached while its last nodes finished. */
static Termination get_termination(const Coordinator *coordinator, double open_bound) {
  double cutoff_bound = get_cutoff_bound(coordinator);
  bool is_stalled_by_memory =
      coordinator->has_abandoned_for_memory && coordinator->termination == TERMINATION_TIME_LIMIT;
  if (open_bound <= cutoff_bound)
    return is_stalled_by_memory ? TERMINATION_MEMORY_LIMIT : coordinator->termination;
  if (coordinator->abandoned_bound <= cutoff_bound)
    return coordinator->has_abandoned_for_memory ? TERMINATION_MEMORY_LIMIT : TERMINATION_COMPLETED;
  return has_reportable_plan(coordinator) || coordinator->settings->cutoff == INFINITY
             ? TERMINATION_COMPLETED
             : TERMINATION_CUTOFF;
}

void coordinator_get_result(Coordinator *coordinator, Result *result, GError **error) {
  double open_bound = scan_open_nodes(coordinator, &coordinator->progress);
  double min_node_bound = fmin(open_bound, coordinator->abandoned_bound);
  result->termination = get_termination(coordinator, open_bound);
  result->bound = compute_global_bound(coordinator, min_node_bound);
  if (has_reportable_plan(coordinator)) {
    bool is_closed = min_node_bound > get_cutoff_bound(coordinator);
    result->status = is_closed ? STATUS_OPTIMAL : STATUS_FEASIBLE;
    result->plan = plan_copy(coordinator->incumbent);
  } else if (result->bound == INFINITY) {
    result->status = STATUS_INFEASIBLE;
    result->bound = -INFINITY;
  }
  result->root_bound = fmin(coordinator->root_bound, result->bound);
  result->history = g_steal_pointer(&coordinator->history.points);
  if (result->termination == TERMINATION_MEMORY_LIMIT &&
      coordinator->termination == TERMINATION_MEMORY_LIMIT)
    error_set(error, ERROR_FAILURE,
              "out of memory on rank %d; allow the job more memory, or give a lower --memory-limit",
              coordinator->requesting_rank);
}
