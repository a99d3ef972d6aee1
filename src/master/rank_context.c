#include "master/rank_context.h"

#include "base/array.h"
#include "base/error.h"
#include "master/helper_pool.h"
#include "master/machine_limits.h"
#include "master/node_channel.h"
#include "master/tree_broadcast.h"
#include "model/trace_recorder.h"
#include "model/verify.h"

/* For messages, during a computation. It is measured on GLib's clock, which stays real under
 * SimGrid: reading the simulated clock switches ranks, and so evicts their caches. */
constexpr int64_t POLL_INTERVAL_MICROSECONDS = 500;
constexpr double PROGRESS_INTERVAL_SECONDS = 0.05;
constexpr double MAX_WAIT_SECONDS = 0.01; /* so that the timers still run on an idle rank */
/* The next node or task often follows at once, and should not have to preempt the heuristic. */
constexpr double HEURISTIC_DELAY_SECONDS = 0.003;
/* Many short runs of the heuristic find little more than a few, so beyond the first few ranks, idle
 * workers start it one by one. */
constexpr double HEURISTIC_STAGGER_SECONDS = 0.05;
enum { UNSTAGGERED_RANK_COUNT = 4 };

/* Owns the bytes of its task. */
typedef struct {
  Task task;
  int source;
  bool is_cancelled;
} TaskRequest;

struct RankContext {
  const Instance *instance;
  const Settings *settings;
  const Endpoint *endpoint;
  const CancellationToken *interrupt;
  Coordinator *coordinator; /* on rank 0 */
  WorkerHost host;
  LoadingOracle *oracle;
  /* Both are created on first use. A worker budgets its heuristics by its work so far, so work done
   * while idle must not count for the one that solves nodes. */
  Worker *node_worker, *heuristic_worker;
  TreeBroadcast broadcast;
  HelperPool helper_pool;
  NodeChannel channel;
  MemoryMonitor memory_monitor;

  Plan *incumbent;
  double cutoff;
  bool has_node;
  Node node;
  double node_bound;
  int64_t remote_work;
  TaskRequest *task_requests; /* dynamic array, oldest first; one stays while it is executed */
  GBytes *shared_input;       /* the last that was received, or null */
  bool is_executing_task, is_running_heuristic, is_heuristic_done;

  bool is_terminating;
  GError *error;
  int64_t next_poll_microseconds;
  double next_progress_time, next_heuristic_time, next_snapshot_time;
};

/* Messages. */

/* Takes ownership of `plan`. */
static void update_incumbent(RankContext *self, Plan *plan) {
  if (self->incumbent && self->incumbent->cost <= plan->cost) {
    plan_free(plan);
    return;
  }
  plan_free(self->incumbent);
  self->incumbent = plan;
  self->cutoff = fmin(self->cutoff, plan->cost);
}

/* At half of the checkpoint interval, each checkpoint gets a recent state of a long node. */
static void schedule_snapshot(RankContext *self) {
  const Settings *settings = self->settings;
  self->next_snapshot_time =
      settings->checkpoint ? clock_get_seconds() + settings->checkpoint_interval / 2 : INFINITY;
}

static bool is_worker_rank(const Endpoint *endpoint) {
  int rank = comm_get_rank(endpoint->comm);
  return rank >= endpoint->roles.first_worker && rank < endpoint->roles.first_packer;
}

static void handle_assignment(RankContext *self, NodeAssignment assignment) {
  self->cutoff = fmin(self->cutoff, assignment.cutoff);
  self->remote_work = assignment.remote_work;
  self->node = assignment.node;
  node_channel_attach_pool(&self->channel, &self->node);
  self->node_bound = self->node.bound;
  self->has_node = true;
  schedule_snapshot(self);
  self->next_progress_time = clock_get_seconds() + PROGRESS_INTERVAL_SECONDS;
}

static void handle_task_request(RankContext *self, const Message *message) {
  Task task = {(TaskKind)(message->tag - TAG_TASK_REQUEST), message->body, self->shared_input};
  arrput(self->task_requests, ((TaskRequest){task_ref(&task), message->source, false}));
}

/* Only records what is to be done, since it may run in the middle of any computation. Unrefs the
 * message's body. */
static void handle_message(RankContext *self, const Message *message) {
  ByteReader in = codec_open_reader(message->body);
  switch (message->tag) {
  case TAG_INCUMBENT:
    tree_broadcast_send_to_children(&self->broadcast, TAG_INCUMBENT, message->body);
    update_incumbent(self, plan_decode(self->instance, &in));
    /* A new plan is a new start. Under --heuristic the coordinator counts each rank's end once. */
    if (is_worker_rank(self->endpoint) && !self->settings->heuristic_only)
      self->is_heuristic_done = false;
    break;
  case TAG_NODE_POOL:
    node_channel_receive_pool(&self->channel, message->body);
    break;
  case TAG_NODE:
    handle_assignment(self, protocol_decode_assignment(&in));
    break;
  case TAG_ASSIGN_HELPERS:
    helper_pool_add_helpers(&self->helper_pool, protocol_decode_ranks(&in));
    if (!self->has_node) helper_pool_return_helpers(&self->helper_pool);
    break;
  case TAG_RECLAIM_HELPERS:
    helper_pool_return_helpers(&self->helper_pool);
    break;
  case TAG_TERMINATE:
    self->is_terminating = true;
    break;
  case TAG_ORACLE_UPDATES:
    tree_broadcast_receive_updates(&self->broadcast, message);
    break;
  case TAG_TASK_REQUEST ... TAG_TASK_REQUEST + TASK_KIND_COUNT - 1:
    handle_task_request(self, message);
    break;
  case TAG_SHARED_INPUT:
    g_bytes_unref(self->shared_input);
    self->shared_input = g_bytes_ref(message->body);
    break;
  case TAG_CANCEL_TASK: /* the task may have ended already */
    for (int k = 0; k < arrcount(self->task_requests); k++)
      self->task_requests[k].is_cancelled |= self->task_requests[k].source == message->source;
    break;
  case TAG_TASK_REPLY ... TAG_TASK_REPLY + TASK_KIND_COUNT - 1:
    helper_pool_receive_reply(&self->helper_pool, message);
    break;
  default:
    coordinator_handle_message(self->coordinator, message);
  }
  g_bytes_unref(message->body);
}

static WorkerProgress get_progress(const RankContext *self) {
  return (WorkerProgress){self->endpoint->stats->nodes, self->node_bound};
}

static void send_progress(RankContext *self) {
  GByteArray *out = g_byte_array_new();
  protocol_encode_progress(get_progress(self), out);
  endpoint_send_message(self->endpoint, 0, TAG_PROGRESS, out);
  self->next_progress_time = clock_get_seconds() + PROGRESS_INTERVAL_SECONDS;
}

static void request_termination(RankContext *self, Termination termination) {
  self->is_terminating = true;
  GByteArray *out = g_byte_array_new();
  protocol_encode_termination(termination, out);
  endpoint_send_message(self->endpoint, 0, TAG_REQUEST_TERMINATION, out);
}

static int64_t get_work(const Worker *worker) { return worker ? worker_get_work(worker) : 0; }

static bool exceeds_work_limit(const RankContext *self) {
  int64_t limit = self->settings->effort_limit;
  return limit && get_work(self->node_worker) + get_work(self->heuristic_worker) > limit;
}

/* Returns the seconds until the next timer may be due. */
static double process_timers(RankContext *self) {
  double now = clock_get_seconds();
  self->next_poll_microseconds = g_get_monotonic_time() + POLL_INTERVAL_MICROSECONDS;
  if (self->has_node && now >= self->next_progress_time) send_progress(self);
  if (!self->is_terminating && (poll_cancellation(self->interrupt) || exceeds_work_limit(self)))
    request_termination(self, TERMINATION_INTERRUPTED);
  if (!self->is_terminating && memory_monitor_is_exhausted(&self->memory_monitor, now))
    request_termination(self, TERMINATION_MEMORY_LIMIT);
  if (self->coordinator) coordinator_process_timers(self->coordinator, now);
  return fmin(tree_broadcast_flush_if_due(&self->broadcast, now), MAX_WAIT_SECONDS);
}

static bool is_poll_due(const RankContext *self) {
  return g_get_monotonic_time() >= self->next_poll_microseconds;
}

static void process_messages(RankContext *self) {
  process_timers(self);
  for (Message message; comm_receive(self->endpoint->comm, 0, &message);) {
    handle_message(self, &message);
    if (is_poll_due(self)) process_timers(self); /* the stream may never pause */
  }
}

static void wait_for_message(RankContext *self) {
  double timeout = process_timers(self);
  Message message;
  Phase previous_phase = stats_switch(self->endpoint->stats, PHASE_WAITING);
  bool is_received = comm_receive(self->endpoint->comm, timeout, &message);
  stats_switch(self->endpoint->stats, previous_phase);
  if (is_received) handle_message(self, &message);
}

/* Rank 0 processes its own message at once, so that on one rank nothing depends on when it next
 * polls. */
static void send_to_coordinator(RankContext *self, Tag tag, GByteArray *body) {
  endpoint_send_message(self->endpoint, 0, tag, body);
  if (self->coordinator) process_messages(self);
}

/* Takes ownership of `error`. From now on this rank reports no bound, outcome or reply, so the
 * coordinator keeps its node open. */
static void report_failure(RankContext *self, GError *error) {
  if (self->error)
    g_error_free(error);
  else
    self->error = error;
  request_termination(self, TERMINATION_ERROR);
}

/* The WorkerHost callbacks. */

static bool has_pending_work(const RankContext *self) {
  return self->has_node || arrcount(self->task_requests) > 0;
}

static bool host_poll_cancellation(void *context) {
  RankContext *self = context;
  if (is_poll_due(self)) process_messages(self);
  return self->is_terminating || (self->is_running_heuristic && has_pending_work(self)) ||
         (self->is_executing_task && self->task_requests[0].is_cancelled);
}

static double host_get_cutoff(void *context) { return ((RankContext *)context)->cutoff; }
static const Plan *host_get_incumbent(void *context) { return ((RankContext *)context)->incumbent; }

static void host_offer_plan(void *context, const Plan *plan) {
  RankContext *self = context;
  g_autofree char *violations = plan_describe_violations(self->instance, plan);
  if (violations) {
    GError *error = nullptr;
    error_set(&error, ERROR_FAILURE, "internal error: the search made an invalid plan: %s",
              violations);
    report_failure(self, error);
  } else if (!self->incumbent || plan->cost < self->incumbent->cost) {
    GByteArray *out = g_byte_array_new();
    plan_encode(plan, out);
    update_incumbent(self, plan_copy(plan));
    if (self->has_node) send_progress(self); /* so that the history has the node count */
    send_to_coordinator(self, TAG_SOLUTION, out);
  }
}

static void host_raise_bound(void *context, double bound) {
  RankContext *self = context;
  if (!self->has_node || self->error || !(bound > self->node_bound)) return;
  self->node_bound = bound;
  if (!self->coordinator) return;
  send_progress(self);
  process_messages(self);
}

static bool host_is_snapshot_due(void *context) {
  const RankContext *self = context;
  return self->next_snapshot_time < INFINITY && !self->error &&
         clock_get_seconds() >= self->next_snapshot_time;
}

static void host_save_snapshot(void *context, const Node *node) {
  RankContext *self = context;
  GByteArray *out = g_byte_array_new();
  node_encode(node, out);
  endpoint_send_message(self->endpoint, 0, TAG_SNAPSHOT, out);
  schedule_snapshot(self);
}

static int host_get_helper_count(void *context) {
  return helper_pool_get_count(&((RankContext *)context)->helper_pool);
}

static int host_get_idle_helper_count(void *context, TaskKind kind) {
  return helper_pool_get_idle_count(&((RankContext *)context)->helper_pool, kind);
}

static void host_send_task(void *context, const Task *task) {
  helper_pool_send_task(&((RankContext *)context)->helper_pool, task);
}

static void host_cancel_tasks(void *context, TaskKind kind) {
  helper_pool_cancel_tasks(&((RankContext *)context)->helper_pool, kind);
}

static GBytes *host_take_reply(void *context, TaskKind kind, bool should_wait) {
  RankContext *self = context;
  HelperPool *pool = &self->helper_pool;
  if (pool->pending_counts[kind] > 0) host_poll_cancellation(self);
  while (should_wait && g_queue_is_empty(&pool->replies[kind]) && pool->pending_counts[kind] > 0 &&
         !self->is_terminating)
    wait_for_message(self);
  return g_queue_pop_head(&pool->replies[kind]);
}

/* The event loop. */

static Worker *get_or_create_worker(RankContext *self, Worker **worker) {
  if (!*worker)
    *worker = worker_new(self->instance, self->settings, self->oracle, self->endpoint->stats,
                         &self->host, comm_get_rank(self->endpoint->comm));
  return *worker;
}

/* The highest ranks start first, because they are the last to be given nodes and tasks. */
static double get_stagger_seconds(const RankContext *self) {
  if (self->settings->heuristic_only) return 0;
  int higher_count = self->endpoint->roles.first_packer - 1 - comm_get_rank(self->endpoint->comm);
  return HEURISTIC_STAGGER_SECONDS * MAX(higher_count - (UNSTAGGERED_RANK_COUNT - 1), 0);
}

static void solve_node(RankContext *self) {
  Worker *worker = get_or_create_worker(self, &self->node_worker);
  OutcomeReport report = {};
  GError *error = nullptr;
  worker_set_remote_work(worker, self->remote_work);
  trace_begin_node(self->endpoint->stats, self->node.state, self->node.depth);
  if (!worker_solve(worker, &self->node, &report.outcome, &error)) report_failure(self, error);
  for (int k = 0; k < arrcount(report.outcome.open); k++)
    trace_record_child(self->endpoint->stats, report.outcome.open[k].state);
  trace_end_node(self->endpoint->stats);
  GByteArray *out = nullptr;
  if (!self->error) {
    report.returned_helpers = helper_pool_release_helpers(&self->helper_pool);
    report.progress = get_progress(self);
    report.work = worker_get_work(worker);
    node_channel_send_child_pools(&self->channel, self->endpoint, &self->node, report.outcome.open);
    out = g_byte_array_new();
    protocol_encode_outcome(&report, out);
  }
  arrfree(report.returned_helpers);
  nodes_free(report.outcome.open);
  node_clear(&self->node);
  self->has_node = false;
  if (out) send_to_coordinator(self, TAG_OUTCOME, out);
}

/* A task that fails gets no reply: the requester waits until TAG_TERMINATE. */
static void execute_task(RankContext *self) {
  TaskRequest request = self->task_requests[0];
  TaskKind kind = request.task.kind;
  GError *error = nullptr;
  trace_begin_task(self->endpoint->stats, protocol_get_task_name(kind), request.source);
  self->is_executing_task = true;
  g_autoptr(GBytes) reply =
      worker_serve_task(get_or_create_worker(self, &self->node_worker), &request.task, &error);
  self->is_executing_task = false;
  arrdel(self->task_requests, 0);
  trace_end_task(self->endpoint->stats);
  if (!reply) report_failure(self, error);
  if (!self->error)
    endpoint_send_bytes(self->endpoint, request.source, (Tag)(TAG_TASK_REPLY + kind), reply);
  task_clear(&request.task);
}

static void run_heuristic_round(RankContext *self) {
  Worker *worker = get_or_create_worker(self, &self->heuristic_worker);
  bool is_worthwhile = false;
  GError *error = nullptr;
  self->is_running_heuristic = true;
  if (!worker_improve(worker, &is_worthwhile, &error)) report_failure(self, error);
  self->is_running_heuristic = false;
  const Settings *settings = self->settings;
  bool runs_to_time_limit = settings->heuristic_only && settings->time_limit < INFINITY;
  if (is_worthwhile || has_pending_work(self) || runs_to_time_limit) return;
  self->is_heuristic_done = true;
  if (settings->heuristic_only) send_to_coordinator(self, TAG_HEURISTIC_DONE, nullptr);
}

static void drain_messages(RankContext *self) {
  Phase previous_phase = stats_switch(self->endpoint->stats, PHASE_WAITING);
  tree_broadcast_flush(&self->broadcast);
  for (Message message; comm_drain(self->endpoint->comm, &message);) {
    handle_message(self, &message);
    tree_broadcast_flush(&self->broadcast);
  }
  stats_switch(self->endpoint->stats, previous_phase);
}

static void free_workers(RankContext *self) {
  g_clear_pointer(&self->node_worker, worker_free);
  g_clear_pointer(&self->heuristic_worker, worker_free);
}

void rank_context_run_event_loop(RankContext *self, Plan *incumbent, GError **error) {
  if (incumbent) update_incumbent(self, incumbent);
  self->next_heuristic_time = clock_get_seconds() + get_stagger_seconds(self);
  for (process_messages(self); !self->is_terminating; process_messages(self)) {
    tree_broadcast_import_checks(&self->broadcast);
    if (has_pending_work(self)) {
      (arrcount(self->task_requests) > 0 ? execute_task : solve_node)(self);
      self->next_heuristic_time =
          clock_get_seconds() + HEURISTIC_DELAY_SECONDS + get_stagger_seconds(self);
    } else if (!self->is_heuristic_done && clock_get_seconds() >= self->next_heuristic_time) {
      run_heuristic_round(self);
    } else {
      wait_for_message(self);
    }
  }
  /* The result and the checkpoint need memory. Otherwise they come first, as freeing takes time. */
  if (memory_monitor_is_exhausted(&self->memory_monitor, clock_get_seconds())) free_workers(self);
  drain_messages(self);
  /* The oracle may still be asked to explain infeasibility, and no message may follow the drain. */
  self->is_terminating = false;
  self->next_poll_microseconds = INT64_MAX;
  if (self->error) g_propagate_error(error, g_steal_pointer(&self->error));
}

RankContext *rank_context_new(const Instance *instance, const Settings *settings,
                              const Endpoint *endpoint, const CancellationToken *interrupt) {
  RankContext *self = g_new(RankContext, 1);
  *self = (RankContext){
      .instance = instance,
      .settings = settings,
      .endpoint = endpoint,
      .interrupt = interrupt,
      .host = {.cancellation = {host_poll_cancellation, self},
               .cutoff = host_get_cutoff,
               .best_plan = host_get_incumbent,
               .offer_plan = host_offer_plan,
               .raise_bound = host_raise_bound,
               .is_snapshot_due = host_is_snapshot_due,
               .save_snapshot = host_save_snapshot,
               .get_helper_count = host_get_helper_count,
               .get_idle_helper_count = host_get_idle_helper_count,
               .send_task = host_send_task,
               .take_reply = host_take_reply,
               .cancel_tasks = host_cancel_tasks},
      .helper_pool = helper_pool_new(endpoint),
      .memory_monitor = memory_monitor_new(),
      .cutoff = settings->cutoff,
      .is_heuristic_done = !is_worker_rank(endpoint),
      .next_poll_microseconds = INT64_MAX, /* until messages can be handled */
  };
  self->oracle = oracle_new(instance, settings, endpoint->stats, &self->host.cancellation);
  self->broadcast = tree_broadcast_new(endpoint, self->oracle);
  return self;
}

void rank_context_free(RankContext *self) {
  free_workers(self);
  if (self->has_node) node_clear(&self->node);
  for (int k = 0; k < arrcount(self->task_requests); k++) task_clear(&self->task_requests[k].task);
  g_bytes_unref(self->shared_input);
  arrfree(self->task_requests);
  plan_free(self->incumbent);
  node_channel_clear(&self->channel);
  helper_pool_clear(&self->helper_pool);
  tree_broadcast_clear(&self->broadcast);
  oracle_free(self->oracle);
  g_free(self);
}

LoadingOracle *rank_context_get_oracle(RankContext *self) { return self->oracle; }

const CancellationToken *rank_context_get_cancellation(const RankContext *self) {
  return &self->host.cancellation;
}

void rank_context_set_coordinator(RankContext *self, Coordinator *coordinator) {
  self->coordinator = coordinator;
  self->next_poll_microseconds = 0;
}
