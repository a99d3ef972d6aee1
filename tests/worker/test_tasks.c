/* Searches whose nodes are divided among helpers, against brute force.
 *
 * Real ranks would seldom get a task before so small a solve ends. So mock ranks execute the tasks
 * in this process, and reply after random delays and in random order. */
#include "model/parameters.h"
#include "support/solve_case.h"
#include "support/test.h"
#include "support/worker_fixture.h"

enum { MAX_MOCK_RANKS = 24, MOCK_WORKER_COUNT = 3 };

typedef struct {
  HostState state; /* first, since the fixture's callbacks share the context */
  Random random;
  int rank_count;
  WorkerFixture *helpers[MOCK_WORKER_COUNT];
  Task *pending_tasks; /* dynamic array */
  Node snapshot;
} MockGroup;

/* Over a series. */
typedef struct {
  int task_counts[TASK_KIND_COUNT];
  int max_child_count, resumed_snapshot_count;
  int overlapping_lookahead_count; /* tasks sent while another call of the dual ascent was pending
                                    */
} Coverage;
static Coverage coverage;

static int get_helper_count(void *context) { return ((MockGroup *)context)->rank_count; }

static int get_idle_helper_count(void *context, TaskKind) {
  const MockGroup *group = context;
  return MAX(0, group->rank_count - arrcount(group->pending_tasks));
}

static void send_task(void *context, const Task *task) {
  MockGroup *group = context;
  assert_true(get_idle_helper_count(group, task->kind) > 0);
  int lookahead_count = 0;
  for (int k = 0; k < arrcount(group->pending_tasks); k++)
    lookahead_count += group->pending_tasks[k].kind == TASK_LOOKAHEAD;
  coverage.overlapping_lookahead_count +=
      task->kind == TASK_LOOKAHEAD &&
      lookahead_count >= group->helpers[0]->worker->instance->type_count;
  arrins(group->pending_tasks, 0, task_ref(task));
}

static GBytes *take_reply(void *context, TaskKind kind, bool wait) {
  MockGroup *group = context;
  int count = arrcount(group->pending_tasks);
  if (count == 0 || (!wait && random_draw_below(&group->random, 2))) return nullptr;
  for (int k = 0, first = random_draw_below(&group->random, count); k < count; k++) {
    int index = (first + k) % count;
    Task task = group->pending_tasks[index];
    if (task.kind != kind) continue;
    arrdel(group->pending_tasks, index);
    Worker *helper = group->helpers[random_draw_below(&group->random, MOCK_WORKER_COUNT)]->worker;
    GBytes *reply = worker_serve_task(helper, &task, nullptr);
    assert_non_null(reply);
    task_clear(&task);
    coverage.task_counts[kind]++;
    return reply;
  }
  return nullptr;
}

static void cancel_tasks(void *context, TaskKind kind) {
  MockGroup *group = context;
  for (int k = arrcount(group->pending_tasks) - 1; k >= 0; k--) {
    if (group->pending_tasks[k].kind != kind) continue;
    task_clear(&group->pending_tasks[k]);
    arrdel(group->pending_tasks, k);
  }
}

static bool is_snapshot_due(void *context) {
  return random_draw_below(&((MockGroup *)context)->random, 8) == 0;
}

static void save_snapshot(void *context, const Node *node) {
  MockGroup *group = context;
  node_clear(&group->snapshot);
  group->snapshot = node_ref(node);
}

/* Depth first. As after a crash, some outcomes are lost and the node's snapshot is solved again. */
static void search_tree(MockGroup *group, Worker *worker) {
  Node *open = nullptr;
  arrput(open, node_new_root());
  while (arrcount(open) > 0) {
    Node node = arrpop(open);
    NodeOutcome outcome;
    g_autoptr(GError) error = nullptr;
    group->rank_count = random_draw_below(&group->random, MAX_MOCK_RANKS);
    if (!worker_solve(worker, &node, &outcome, &error)) fail_msg("%s", error->message);
    assert_true(outcome.abandoned_bound == INFINITY);
    coverage.max_child_count = MAX(coverage.max_child_count, arrcount(outcome.open));
    if (group->snapshot.state && random_draw_below(&group->random, 4) == 0) {
      arrput(open, node_ref(&group->snapshot));
      coverage.resumed_snapshot_count++;
    } else {
      for (int k = 0; k < arrcount(outcome.open); k++) arrput(open, node_ref(&outcome.open[k]));
    }
    nodes_free(outcome.open);
    node_clear(&group->snapshot);
    node_clear(&node);
  }
  arrfree(open);
}

static bool solve_with_mock_ranks(const SolveCase *solve_case) {
  MockGroup group = {.state = host_state_new(solve_case->instance, &solve_case->settings),
                     .random = {solve_case->settings.seed}};
  for (int k = 0; k < MOCK_WORKER_COUNT; k++) group.helpers[k] = worker_fixture_new(&group.state);
  WorkerFixture *sender = worker_fixture_new(&group.state);
  WorkerHost *host = &sender->callbacks;
  host->is_snapshot_due = is_snapshot_due;
  host->save_snapshot = save_snapshot;
  host->get_helper_count = get_helper_count;
  host->get_idle_helper_count = get_idle_helper_count;
  host->send_task = send_task;
  host->take_reply = take_reply;
  host->cancel_tasks = cancel_tasks;
  search_tree(&group, sender->worker);

  double cost = group.state.incumbent ? group.state.incumbent->cost : INFINITY;
  bool is_optimal =
      cost == solve_case->optimum || fabs(cost - solve_case->optimum) <= cost_tolerance(cost);
  if (!is_optimal)
    print_error("FAILED: %s has cost %.15g, and the optimum %.15g\n", solve_case->instance->name,
                cost, solve_case->optimum);
  worker_fixture_free(sender);
  for (TaskKind kind = 0; kind < TASK_KIND_COUNT; kind++) cancel_tasks(&group, kind);
  arrfree(group.pending_tasks);
  for (int k = 0; k < MOCK_WORKER_COUNT; k++) worker_fixture_free(group.helpers[k]);
  plan_free(group.state.incumbent);
  return is_optimal;
}

/* Without cuts the trees are large, and without enumeration their nodes are priced. */
static void vary_tasks(SolveCase *solve_case, Random *random) {
  Settings *settings = &solve_case->settings;
  vary_techniques(solve_case, random);
  settings->without &= ~(WITHOUT(STRONG_BRANCHING) | WITHOUT(ARC_FIXING) | WITHOUT(ENUMERATION));
  if (random_draw_below(random, 2))
    settings->without |= WITHOUT(SUBSET_ROWS) | WITHOUT(CAPACITY_CUTS);
  if (random_draw_below(random, 3) == 0) settings->without |= WITHOUT(ENUMERATION);
  settings->seed = random_draw_bits(random);
  force_tasks(settings);
}

static void test_mock_ranks_reach_optimum(void **) {
  series_run((Series){300, 7, 13, .vary = vary_tasks, .passes = solve_with_mock_ranks,
                      .uses_debug_solution = true});
  for (TaskKind kind = 0; kind < TASK_KIND_COUNT; kind++)
    assert_true(coverage.task_counts[kind] > 0);
  assert_true(coverage.overlapping_lookahead_count > 0);
  assert_true(coverage.max_child_count > 2 && coverage.resumed_snapshot_count > 0);
}

static void add_operating_rules(TestInstanceParams *params) {
  params->rules = (unsigned)random_mix_bits(params->seed) &
                  (unsigned)random_mix_bits(~params->seed) & (2 * RULE_BREAK - 1);
}

static void test_mock_ranks_respect_operating_rules(void **) {
  series_run((Series){100, 5, 8, .shape = add_operating_rules, .vary = vary_tasks,
                      .passes = solve_with_mock_ranks});
}

static void vary_threads(SolveCase *solve_case, Random *random) {
  vary_tasks(solve_case, random);
  if (random_draw_below(random, 2)) solve_case->settings.without &= ~WITHOUT_HEURISTICS;
  solve_case->settings.threads = random_draw_between(random, 2, 5);
}

static bool solve_twice_with_equal_work(const SolveCase *solve_case) {
  Stats totals[2];
  bool has_passed = true;
  for (int run = 0; run < 2; run++) {
    Result result;
    has_passed &= solve_case_run(solve_case, &result);
    totals[run] = result_totals(&result);
    result_clear(&result);
  }
  assert_int_equal(totals[0].nodes, totals[1].nodes);
  assert_int_equal(totals[0].pivots, totals[1].pivots);
  assert_int_equal(totals[0].effort, totals[1].effort);
  return has_passed;
}

static void test_threads_reach_optimum_and_repeat(void **) {
  series_run((Series){60, 8, 13, .vary = vary_threads, .passes = solve_twice_with_equal_work});
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_mock_ranks_reach_optimum),
      cmocka_unit_test(test_mock_ranks_respect_operating_rules),
      cmocka_unit_test(test_threads_reach_optimum_and_repeat),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
