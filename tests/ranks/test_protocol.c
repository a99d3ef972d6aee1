/* The coordinator and the messages, under delays, reordering and injected failures.
 *
 * This program defines a mock worker, which the linker takes in place of the solver's. Its trees
 * are large, every node uses pools, remote tasks and the oracle, and it checks all its inputs. A
 * leaf decides for each customer between a route of its own and its penalty. */
#include "base/array.h"
#include "base/bits.h"
#include "base/error.h"
#include "base/random.h"
#include "comm/internal.h"
#include "master/protocol.h"
#include "master/solve.h"
#include "support/test.h"
#include "worker/worker.h"

#include <glib/gstdio.h>

enum { CUSTOMER_COUNT = 7, LEAF_COUNT = 1 << CUSTOMER_COUNT, POOL_WORDS = 16 << 10, PENALTY = 25 };

typedef enum {
  FAULT_NONE,
  FAULT_NODE,         /* at the last leaf */
  FAULT_INVALID_PLAN, /* plans state less than they cost */
  FAULT_TASK,         /* in a remote task of scenario.failing_task_kind */
  FAULT_HEURISTIC,    /* on the last rank */
  FAULT_ROOT_MEMORY,  /* the root is abandoned */
} FaultKind;

static struct {
  FaultKind fault;
  TaskKind failing_task_kind;
  bool is_last_rank;
  bool shares_root_pool;      /* the only pool is the root's */
  int leaves_until_interrupt; /* on this rank */
  int leaf_visits[LEAF_COUNT];
  int executed_task_count, resumed_snapshot_count;

} scenario;

struct Worker {
  const Instance *instance;
  LoadingOracle *oracle;
  Stats *stats;
  const WorkerHost *host;
  Random random;
  int pending_counts[TASK_KIND_COUNT];
};

Worker *worker_new(const Instance *instance, const Settings *, LoadingOracle *oracle, Stats *stats,
                   const WorkerHost *host, int rank) {
  return g_memdup2(&(Worker){instance, oracle, stats, host, {rank}, {}}, sizeof(Worker));
}

void worker_free(Worker *worker) { g_free(worker); }
void worker_set_remote_work(Worker *, int64_t remote_work) { g_assert(remote_work == 0); }
bool worker_improve(Worker *, bool *is_worthwhile, GError **error) {
  *is_worthwhile = scenario.fault == FAULT_HEURISTIC; /* only the failure ends such a run */
  if (*is_worthwhile && scenario.is_last_rank) return error_set(error, ERROR_FAILURE, "injected");
  return true;
}
int64_t worker_get_work(const Worker *) { return 0; }

/* A request repeats its kind and, if it has a shared input, that input. */
GBytes *worker_serve_task(Worker *worker, const Task *task, GError **error) {
  ByteReader in = codec_open_reader(task->request);
  g_assert(codec_get_int(&in) == (int)task->kind);
  if (in.left > 0) {
    g_autoptr(GBytes) expected_input = codec_get_bytes(&in);
    g_assert(g_bytes_equal(task->shared_input, expected_input));
  }
  /* Only cancellation ends this kind. */
  while (!poll_cancellation(&worker->host->cancellation) && task->kind == TASK_ENUMERATION &&
         scenario.fault != FAULT_TASK)
    g_usleep(100);
  scenario.executed_task_count++;
  if (scenario.fault == FAULT_TASK && task->kind == scenario.failing_task_kind)
    return error_set(error, ERROR_FAILURE, "injected"), nullptr;
  return g_bytes_ref(task->request);
}

/* The caller unrefs the request. */
static GBytes *send_tasks(Worker *worker, TaskKind kind, GBytes *shared_input) {
  const WorkerHost *host = worker->host;
  void *context = host->cancellation.context;
  GByteArray *out = g_byte_array_new();
  codec_put_int(out, kind);
  if (shared_input) codec_put_bytes(shared_input, out);
  GBytes *request = g_byte_array_free_to_bytes(out);
  for (; host->get_idle_helper_count(context, kind) > 0; worker->pending_counts[kind]++)
    host->send_task(context, &(Task){kind, request, shared_input});
  return request;
}

/* No reply of a cancelled task may reach the worker. */
static void cancel_endless_tasks(Worker *worker) {
  void *context = worker->host->cancellation.context;
  g_bytes_unref(send_tasks(worker, TASK_ENUMERATION, nullptr));
  worker->host->cancel_tasks(context, TASK_ENUMERATION);
  worker->pending_counts[TASK_ENUMERATION] = 0;
  g_assert(!worker->host->take_reply(context, TASK_ENUMERATION, true));
}

static void run_remote_tasks(Worker *worker, TaskKind kind, GBytes *shared_input,
                             bool should_wait) {
  const WorkerHost *host = worker->host;
  void *context = host->cancellation.context;
  g_autoptr(GBytes) request = send_tasks(worker, kind, shared_input);
  while (worker->pending_counts[kind] > 0) {
    g_autoptr(GBytes) reply = host->take_reply(context, kind, should_wait);
    g_assert(reply || !should_wait || poll_cancellation(&host->cancellation));
    if (!reply) return;
    g_assert(g_bytes_equal(reply, request));
    worker->pending_counts[kind]--;
  }
}

static GBytes *make_pool(uint64_t id) {
  uint64_t *words = g_new(uint64_t, POOL_WORDS);
  for (int k = 0; k < POOL_WORDS; k++) words[k] = id + k;
  return g_bytes_new_take(words, POOL_WORDS * sizeof *words);
}

static Node make_child(const Node *parent, uint64_t served) {
  Node child = {parent->bound, parent->depth + 1, g_bytes_new(&served, sizeof served), nullptr, 0,
                false};
  bool inherits = parent->depth % 2 || (scenario.shares_root_pool && parent->pool);
  child.pool_id = inherits ? parent->pool_id : served % (1 << parent->depth) + (1 << parent->depth);
  child.pool = inherits ? g_bytes_ref(parent->pool) : make_pool(child.pool_id);
  return child;
}

static void offer_leaf(Worker *worker, uint64_t served) {
  bool is_invalid = scenario.fault == FAULT_INVALID_PLAN;
  g_autoptr(Plan) plan = plan_new();
  FOR_EACH_BIT (bit, served) {
    Route *route = plan_add_route(plan, (RouteView){0, 1, &(int){(int)bit + 1}});
    g_assert(oracle_place_items(worker->oracle, route, WORK_UNLIMITED));
  }
  plan->cost = plan_compute_cost(worker->instance, plan) - is_invalid;
  worker->host->offer_plan(worker->host->cancellation.context, plan);
  g_assert(is_invalid || worker->host->cutoff(worker->host->cancellation.context) <= plan->cost);
  scenario.leaf_visits[served]++;
  scenario.leaves_until_interrupt--;
}

/* A snapshot's state has a second word. */
static void save_snapshot(const Worker *worker, const Node *node, uint64_t served) {
  const WorkerHost *host = worker->host;
  while (!host->is_snapshot_due(host->cancellation.context)) g_usleep(100);
  Node snapshot = {node->bound, node->depth,
                   .state = g_bytes_new((uint64_t[2]){served}, 2 * sizeof served)};
  host->save_snapshot(host->cancellation.context, &snapshot);
  node_clear(&snapshot);
}

bool worker_solve(Worker *worker, const Node *node, NodeOutcome *outcome, GError **error) {
  *outcome = (NodeOutcome){.abandoned_bound = INFINITY};
  worker->stats->nodes++;
  g_autoptr(GBytes) pool = node->depth > 0 ? make_pool(node->pool_id) : nullptr;
  g_assert(pool ? g_bytes_equal(pool, node->pool) : !node->pool);
  uint64_t served = node->depth > 0 ? *(const uint64_t *)g_bytes_get_data(node->state, nullptr) : 0;
  scenario.resumed_snapshot_count += g_bytes_get_size(node->state) > sizeof served;
  if (scenario.fault == FAULT_NODE && served == LEAF_COUNT - 1) {
    save_snapshot(worker, node, served);
    return error_set(error, ERROR_FAILURE, "injected");
  }

  if (scenario.fault == FAULT_ROOT_MEMORY) {
    *outcome = (NodeOutcome){.abandoned_bound = 1, .exceeds_memory_limit = true};
    return true;
  }

  int first = random_draw_below(&worker->random, CUSTOMER_COUNT);
  int pair[] = {first + 1,
                (first + random_draw_between(&worker->random, 1, 3)) % CUSTOMER_COUNT + 1};
  if (node->depth == 0 || random_draw_below(&worker->random, 8) == 0)
    oracle_check_route(worker->oracle, (RouteView){0, 2, pair}, WORK_UNLIMITED);
  /* Below the root, the replies to load checks arrive during later nodes. */
  run_remote_tasks(worker, TASK_LOAD_CHECKS, nullptr, node->depth == 0);
  run_remote_tasks(worker, TASK_STRONG_BRANCHING, nullptr, true);
  for (int call = 0; call < 2; call++) run_remote_tasks(worker, TASK_PRICING, node->state, true);
  if (scenario.fault != FAULT_TASK && served % 2) cancel_endless_tasks(worker);
  run_remote_tasks(worker, TASK_PRIMAL, nullptr, false);
  worker->host->raise_bound(worker->host->cancellation.context, node->depth);

  /* Helpers are assigned asynchronously, so the root sends tasks until one of them has failed. */
  while (scenario.fault == FAULT_TASK && !poll_cancellation(&worker->host->cancellation))
    run_remote_tasks(worker, scenario.failing_task_kind, nullptr, true);

  if (poll_cancellation(&worker->host->cancellation)) {
    arrput(outcome->open, node_ref(node));
  } else if (node->depth == CUSTOMER_COUNT) {
    offer_leaf(worker, served);
  } else {
    g_assert(node->depth >= 0);
    arrput(outcome->open, make_child(node, served));
    arrput(outcome->open, make_child(node, served | 1U << node->depth));
  }
  return true;
}

/* No two customers' items share the floor, though their areas would. */
static Instance *make_instance() {
  Instance *instance = instance_new(CUSTOMER_COUNT + 1, CUSTOMER_COUNT, 1);
  instance->fleet[0].width = instance->fleet[0].length = 100;
  for (int i = 0; i <= CUSTOMER_COUNT; i++) instance->stops[i].id = g_strdup_printf("%d", i);
  for (int i = 1; i <= CUSTOMER_COUNT; i++) {
    instance->items[i - 1] = (Item){51 + i, 60 - i, false};
    instance->stops[i].first_item = i - 1;
    instance->stops[i].item_count = 1;
    instance->stops[i].penalty = PENALTY;
    instance->distances[i] = 10 * i;
  }
  instance_derive(instance);
  return instance;
}

constexpr double OPTIMUM = 10 + 20 + 5 * PENALTY;

static bool is_interrupted(void *) { return scenario.leaves_until_interrupt <= 0; }

static bool check_progress(void *context, const Progress *progress) {
  double *bound = context;
  g_assert(progress->bound >= *bound && progress->bound <= OPTIMUM && progress->cost >= OPTIMUM);
  *bound = progress->bound;
  return true;
}

static bool solve_mock_instance(Comm *comm, const Settings *settings, Result *result,
                                GError **error) {
  g_autoptr(Instance) instance = make_instance();
  double bound = -INFINITY;
  SolveHooks hooks = {.report = check_progress,
                      .context = &bound,
                      .interrupt = &(CancellationToken){is_interrupted, nullptr}};
  return solve_instance(comm, instance, settings, &hooks, result, error);
}

static int reset_scenario(void **state) {
  memset(&scenario, 0, sizeof scenario);
  scenario.leaves_until_interrupt = INT32_MAX;
  scenario.is_last_rank = comm_get_rank(*state) == comm_get_size(*state) - 1;
  comm_inject_delays(*state, 0, 0, -1);
  return 0;
}

/* A failed assertion would leave the other ranks waiting, so these abort. */
static void expect_each_leaf_once(Comm *comm) {
  g_autofree int *all = comm_gather(comm, scenario.leaf_visits, sizeof scenario.leaf_visits);
  for (int leaf = 0; all && leaf < LEAF_COUNT; leaf++) {
    int visits = 0;
    for (int rank = 0; rank < comm_get_size(comm); rank++) visits += all[rank * LEAF_COUNT + leaf];
    g_assert_cmpint(visits, ==, 1);
  }
}

static void expect_optimum(Comm *comm, Result *result) {
  g_assert(result->status == STATUS_OPTIMAL && result->plan->cost == OPTIMUM);
  g_assert(result->termination == TERMINATION_COMPLETED);
  g_assert(result->bound == OPTIMUM && arrcount(result->ranks) == comm_get_size(comm));
  for (int rank = 0; rank < comm_get_size(comm); rank++)
    g_assert(result->ranks[rank].table_digest == result->ranks[0].table_digest);
  result_clear(result);
}

static void test_each_leaf_is_visited_and_oracles_agree(void **state) {
  Comm *comm = *state;
  for (int seed = 0; seed < 4; seed++) {
    reset_scenario(state);
    comm_inject_delays(comm, seed, seed < 2 ? 0 : 5e-4, TAG_ORACLE_UPDATES);
    Settings settings = settings_default();
    settings.packing_ranks = seed % 2 * comm_get_size(comm) / 2;
    if (seed == 1) settings.memory_limit = 1; /* so the queue exceeds its memory limit */
    Result result;
    g_assert(solve_mock_instance(comm, &settings, &result, nullptr));
    g_assert_cmpint(result_totals(&result).nodes, ==, 2 * LEAF_COUNT - 1);
    g_assert_cmpint(result_totals(&result).unloadable_sets, >, 0);
    if (comm_get_rank(comm) >= comm_get_size(comm) - settings.packing_ranks)
      g_assert(scenario.executed_task_count > 0 && result.ranks[comm_get_rank(comm)].nodes == 0);
    expect_each_leaf_once(comm);
    expect_optimum(comm, &result);
  }
}

static void test_pool_is_sent_once_per_rank(void **state) {
  scenario.shares_root_pool = true;
  Settings settings = settings_default();
  Result result;
  g_assert(solve_mock_instance(*state, &settings, &result, nullptr));
  int64_t pools_sent = result_totals(&result).bytes_sent / (POOL_WORDS * (int)sizeof(uint64_t));
  g_assert_cmpint(pools_sent, <=, comm_get_size(*state));
  expect_optimum(*state, &result);
}

static char *make_shared_directory(Comm *comm) {
  g_autofree char *path = comm_get_rank(comm) == 0 ? g_dir_make_tmp(nullptr, nullptr) : nullptr;
  g_autoptr(GBytes) local = path ? g_bytes_new(path, strlen(path) + 1) : nullptr;
  g_autoptr(GBytes) shared = comm_broadcast(comm, local);
  return g_strdup(g_bytes_get_data(shared, nullptr));
}

static void test_interrupted_runs_visit_each_leaf_once(void **state) {
  Comm *comm = *state;
  g_autofree char *directory = make_shared_directory(comm);
  g_autofree char *path = g_build_filename(directory, "run.h5", nullptr);
  comm_inject_delays(comm, 1, 2e-4, TAG_ORACLE_UPDATES);
  Settings settings = settings_default();
  settings.checkpoint = path;
  settings.resume = true;
  Result result = {};
  int run_count = 0;
  for (double bound = -INFINITY; result.status != STATUS_OPTIMAL;
       bound = result.bound, run_count++) {
    result_clear(&result);
    scenario.leaves_until_interrupt = 1 + LEAF_COUNT / 4 / comm_get_size(comm);
    settings.packing_ranks = run_count % comm_get_size(comm);
    g_assert(solve_mock_instance(comm, &settings, &result, nullptr));
    g_assert(result.bound >= bound);
  }
  g_assert_cmpint(run_count, >, 2);
  expect_each_leaf_once(comm);
  expect_optimum(comm, &result);
  if (comm_get_rank(comm) == 0) g_assert(g_remove(path) == 0 && g_remove(directory) == 0);
}

/* Every rank gets the error and a valid result, and the checkpoint resumes to the optimum. */
static void expect_recoverable_failure(Comm *comm, Settings settings, const char *message) {
  g_autofree char *directory = make_shared_directory(comm);
  g_autofree char *path = g_build_filename(directory, "run.h5", nullptr);
  settings.checkpoint = path;
  settings.resume = true;
  Result result;
  g_autoptr(GError) error = nullptr;
  g_assert(!solve_mock_instance(comm, &settings, &result, &error));
  g_assert(error->code == ERROR_FAILURE && strstr(error->message, message));
  g_assert(result.termination == TERMINATION_ERROR && result.status != STATUS_OPTIMAL);
  g_assert(result.bound <= OPTIMUM && result_cost(&result) >= OPTIMUM);
  result_clear(&result);

  scenario.fault = FAULT_NONE;
  settings.heuristic_only = false;
  g_assert(solve_mock_instance(comm, &settings, &result, nullptr));
  expect_optimum(comm, &result);
  if (comm_get_rank(comm) == 0) g_assert(g_remove(path) == 0 && g_remove(directory) == 0);
}

/* The failed node resumes from its snapshot. */
static void test_node_failure_ends_all_ranks(void **state) {
  comm_inject_delays(*state, 2, 2e-4, TAG_ORACLE_UPDATES);
  scenario.fault = FAULT_NODE;
  Settings settings = settings_default();
  settings.checkpoint_interval = 0.05;
  expect_recoverable_failure(*state, settings, "injected");
  g_autofree int *counts = comm_gather(*state, &scenario.resumed_snapshot_count, sizeof(int));
  int total = 0;
  for (int rank = 0; counts && rank < comm_get_size(*state); rank++) total += counts[rank];
  g_assert(!counts || total == 1);
}

static void test_invalid_plan_ends_all_ranks(void **state) {
  scenario.fault = FAULT_INVALID_PLAN;
  expect_recoverable_failure(*state, settings_default(), "invalid plan");
}

static void test_task_failure_ends_all_ranks(void **state) {
  Settings settings = settings_default();
  for (TaskKind kind = 0; kind < TASK_KIND_COUNT; kind++) {
    comm_inject_delays(*state, kind, 2e-4, TAG_ORACLE_UPDATES);
    scenario.fault = FAULT_TASK;
    scenario.failing_task_kind = kind;
    settings.packing_ranks = kind == TASK_LOAD_CHECKS;
    expect_recoverable_failure(*state, settings, "injected");
  }
}

static void test_heuristic_failure_ends_all_ranks(void **state) {
  scenario.fault = FAULT_HEURISTIC;
  Settings settings = settings_default();
  settings.heuristic_only = true;
  expect_recoverable_failure(*state, settings, "injected");
}

static void test_abandoned_root_reports_memory_limit(void **state) {
  scenario.fault = FAULT_ROOT_MEMORY;
  Settings settings = settings_default();
  Result result;
  g_assert(solve_mock_instance(*state, &settings, &result, nullptr));
  g_assert(result.termination == TERMINATION_MEMORY_LIMIT);
  g_assert(result.status == STATUS_UNKNOWN && result.bound == 1);
  result_clear(&result);
}

/* A waiting rank's sleep grows with the time since its last activity, which a steady stream of
 * oracle updates must not reset. */
static void test_oracle_updates_are_no_activity(void **state) {
  Comm *comm = *state;
  comm_set_background_tag(comm, TAG_ORACLE_UPDATES);
  g_autoptr(GBytes) body = g_bytes_new("update", 6);
  const Tag tags[] = {TAG_ORACLE_UPDATES, TAG_INCUMBENT};
  Message message;
  for (size_t k = 0; k < G_N_ELEMENTS(tags); k++) {
    comm->last_activity_time = 0;
    comm_send(comm, comm_get_rank(comm), (int)tags[k], body);
    g_assert(comm_receive(comm, 0, &message));
    g_bytes_unref(message.body);
    g_assert((comm->last_activity_time == 0) == (tags[k] == TAG_ORACLE_UPDATES));
  }
  g_assert(!comm_drain(comm, &message));
}

int main() {
  MPI_Comm world;
  Launcher launcher = launcher_detect();
  if (!comm_start_world(&launcher, &world, nullptr)) return 1;
  Comm *comm = comm_new(world);
#define TEST(name) cmocka_unit_test_prestate_setup_teardown(name, reset_scenario, nullptr, comm)
  const struct CMUnitTest tests[] = {
      TEST(test_each_leaf_is_visited_and_oracles_agree), TEST(test_pool_is_sent_once_per_rank),
      TEST(test_interrupted_runs_visit_each_leaf_once),  TEST(test_node_failure_ends_all_ranks),
      TEST(test_abandoned_root_reports_memory_limit),    TEST(test_task_failure_ends_all_ranks),
      TEST(test_heuristic_failure_ends_all_ranks),       TEST(test_invalid_plan_ends_all_ranks),
      TEST(test_oracle_updates_are_no_activity),
  };
  int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
  comm_free(comm);
  comm_stop_world();
  return failures;
}
