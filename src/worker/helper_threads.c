#include "worker/helper_threads.h"

#include "worker/colgen/pricing_network.h"
#include "worker/rmp/load_checks.h"

/* Each helper has pricing graphs of its own, which limits their useful number. */
enum { MAX_HELPERS_PER_CLASS = 8 };
/* Work per second differs between components, most of all where heuristics check loads. With this
 * margin a helper is seldom late, and the time by which it is early goes to the parallel loops. */
constexpr double DELAY_FACTOR = 1.3;
constexpr double DELAY_FACTOR_WITH_LOADS = 2;
/* Added to each task's work, so that a thread has time to wake up. */
constexpr WorkUnits START_WORK = 1000000;
enum { WAIT_MICROSECONDS = 30 };

typedef enum {
  CLASS_NONE,       /* pricers and separators use the pool's parallel loops */
  CLASS_BACKGROUND, /* the sender continues meanwhile */
  CLASS_FORK_JOIN,  /* the sender waits, and executes the task itself if no thread has started it */
} HelperClass;

static const HelperClass TASK_CLASSES[TASK_KIND_COUNT] = {[TASK_LOAD_CHECKS] = CLASS_FORK_JOIN,
                                                          [TASK_PRIMAL] = CLASS_BACKGROUND,
                                                          [TASK_STRONG_BRANCHING] =
                                                              CLASS_FORK_JOIN};

typedef struct {
  HelperClass class;
  int received_set_count;  /* of the sender's infeasible sets */
  Worker *sender, *worker; /* the latter is null until the first task */
  Settings settings;
  Stats stats;
  WorkerHost host;

  /* The task in progress. From its submission until job.is_done, only its thread may use these,
   * apart from the atomic ones. */
  Task task; /* owns its bytes; the request is null while the helper is idle */
  ThreadJob job;
  WorkUnits sender_start_work, start_work;
  Work start_packing_work;
  _Atomic WorkUnits progress; /* a lower bound on the task's work; at the end, that work */
  _Atomic bool is_cancelled;
  bool runs_on_sender, has_new_plan;
  int start_set_count;
  double cutoff;
  Plan *best_plan;
  GBytes *reply;
  GError *error;
} ThreadHelper;

struct HelperThreads {
  int count;
  ThreadHelper helpers[2 * MAX_HELPERS_PER_CLASS];
  GQueue replies[TASK_KIND_COUNT]; /* of GBytes */
};

/* The helper's host. */

static void publish_progress(ThreadHelper *helper) {
  WorkUnits work = worker_get_current_work(helper->worker) - helper->start_work;
  /* Only the caller of a check adds its work to the worker's, and this kind of task has none. */
  if (helper->task.kind == TASK_LOAD_CHECKS)
    work += WORK_PER_PACKING_UNIT *
            (oracle_get_work(helper->worker->oracle) - helper->start_packing_work);
  helper->progress = START_WORK + work;
}

static bool poll_helper(void *context) {
  ThreadHelper *helper = context;
  if (helper->runs_on_sender) return worker_is_cancelled(helper->sender);
  publish_progress(helper);
  return helper->is_cancelled;
}

static double get_cutoff(void *context) { return ((ThreadHelper *)context)->cutoff; }
static const Plan *get_best_plan(void *context) { return ((ThreadHelper *)context)->best_plan; }

static void keep_plan(void *context, const Plan *plan) {
  ThreadHelper *helper = context;
  plan_free(helper->best_plan);
  helper->best_plan = plan_copy(plan);
  helper->cutoff = plan->cost;
  helper->has_new_plan = true;
}

static void execute_task(void *context) {
  ThreadHelper *helper = context;
  helper->reply = worker_serve_task(helper->worker, &helper->task, &helper->error);
  publish_progress(helper);
}

static void execute_on_sender(ThreadHelper *helper) {
  helper->runs_on_sender = true;
  execute_task(helper);
  helper->job.is_done = true;
}

/* Construction. */

/* The helpers together may use half as much memory again as their sender. */
static HelperThreads *create_helpers(Worker *sender) {
  HelperThreads *threads = g_new0(HelperThreads, 1);
  int background_count = MIN(sender->settings->threads / 2, MAX_HELPERS_PER_CLASS);
  int count = background_count + MIN(sender->settings->threads - 1, MAX_HELPERS_PER_CLASS);
  Settings settings = *sender->settings;
  settings.threads = 1;
  settings.memory_limit /= 2 * count;
  settings.debug_solution = nullptr;
  if (!pricing_fits_in_memory(&(Worker){.instance = sender->instance, .settings = &settings}))
    return threads;
  for (; threads->count < count; threads->count++) {
    ThreadHelper *helper = &threads->helpers[threads->count];
    helper->class = threads->count < background_count ? CLASS_BACKGROUND : CLASS_FORK_JOIN;
    helper->sender = sender;
    helper->settings = settings;
    helper->settings.seed = random_mix_bits(sender->random.state + threads->count);
    helper->host =
        (WorkerHost){{poll_helper, helper}, get_cutoff, get_best_plan, .offer_plan = keep_plan};
    helper->job.run = execute_task;
    helper->job.context = helper;
  }
  return threads;
}

/* Null while there are none. An observer of loads is not thread-safe. */
static HelperThreads *get_helpers(Worker *worker) {
  if (!worker->helper_threads && worker->settings->threads > 1 && !worker->settings->observer &&
      (double)worker->work >= WORKER_PARAMETER(worker, THREAD_TASKS_MIN_WORK))
    worker->helper_threads = create_helpers(worker);
  return worker->helper_threads;
}

static void create_worker(ThreadHelper *helper) {
  const Instance *instance = helper->sender->instance;
  LoadingOracle *oracle =
      oracle_new(instance, &helper->settings, &helper->stats, &helper->host.cancellation);
  helper->worker =
      worker_new(instance, &helper->settings, oracle, &helper->stats, &helper->host, 0);
}

/* Completion. */

/* Waits until the task is done, or its work is known to exceed `max_work`. Returns whether it is
 * done within that work. */
static bool wait_for_task(ThreadHelper *helper, double max_work) {
  if (helper->class == CLASS_FORK_JOIN &&
      thread_pool_withdraw(helper->sender->thread_pool, &helper->job))
    execute_on_sender(helper);
  while (!helper->job.is_done && (double)helper->progress <= max_work) {
    if (worker_is_cancelled(helper->sender)) helper->is_cancelled = true;
    g_usleep(WAIT_MICROSECONDS);
  }
  return (double)helper->progress <= max_work;
}

/* The sender's phase times stay those of its own thread, so that they add up to the run's time. */
static void move_stats(ThreadHelper *helper) {
  Stats *stats = &helper->stats;
  memset(stats->seconds, 0, sizeof stats->seconds);
  stats_add(helper->sender->stats, stats);
  *stats = (Stats){};
}

/* How far a task got before its sender was cancelled depends on the clock. That is acceptable only
 * if the clock ended the run. */
static bool may_use_results(const Worker *sender) {
  return !worker_is_cancelled(sender) ||
         clock_get_seconds() - sender->settings->started >= sender->settings->time_limit;
}

static void use_result(ThreadHelper *helper) {
  Worker *sender = helper->sender;
  if (helper->class == CLASS_FORK_JOIN) {
    sender->work += helper->progress;
    helper->stats.effort = 0; /* the sender counts it */
  }
  move_stats(helper);
  oracle_copy_infeasible_sets(sender->oracle, helper->worker->oracle, helper->start_set_count);
  if (helper->has_new_plan) worker_offer_plan(sender, helper->best_plan);
}

static void collect_result(HelperThreads *threads, ThreadHelper *helper) {
  Worker *sender = helper->sender;
  if (may_use_results(sender)) use_result(helper);
  if (helper->reply) g_queue_push_tail(&threads->replies[helper->task.kind], helper->reply);
  if (!sender->error) sender->error = g_steal_pointer(&helper->error);
  g_clear_error(&helper->error);
  task_clear(&helper->task);
}

static void collect_due_results(HelperThreads *threads) {
  for (int k = 0; k < threads->count; k++) {
    ThreadHelper *helper = &threads->helpers[k];
    if (helper->class != CLASS_BACKGROUND || !helper->task.request) continue;
    double factor = loading_is_active(helper->sender) ? DELAY_FACTOR_WITH_LOADS : DELAY_FACTOR;
    if (wait_for_task(helper, (double)(helper->sender->work - helper->sender_start_work) / factor))
      collect_result(threads, helper);
  }
}

GBytes *helper_threads_take_reply(Worker *worker, TaskKind kind, bool wait) {
  HelperThreads *threads = worker->helper_threads;
  if (!threads) return nullptr;
  if (TASK_CLASSES[kind] == CLASS_BACKGROUND) collect_due_results(threads);
  wait |= TASK_CLASSES[kind] == CLASS_FORK_JOIN;
  for (int k = 0; wait && k < threads->count && g_queue_is_empty(&threads->replies[kind]); k++) {
    ThreadHelper *helper = &threads->helpers[k];
    if (helper->task.request && helper->task.kind == kind && wait_for_task(helper, INFINITY))
      collect_result(threads, helper);
  }
  return g_queue_pop_head(&threads->replies[kind]);
}

static void cancel_tasks(HelperThreads *threads) {
  for (int k = 0; k < threads->count; k++) threads->helpers[k].is_cancelled = true;
}

void helper_threads_stop(Worker *worker) {
  HelperThreads *threads = worker->helper_threads;
  if (!threads) return;
  cancel_tasks(threads);

  for (int k = 0; k < threads->count; k++)
    if (threads->helpers[k].task.request && wait_for_task(&threads->helpers[k], INFINITY))
      collect_result(threads, &threads->helpers[k]);
}

void helper_threads_free(HelperThreads *threads) {
  if (!threads) return;
  cancel_tasks(threads);
  for (int k = 0; k < threads->count; k++) {
    ThreadHelper *helper = &threads->helpers[k];
    if (!helper->worker) continue;
    if (helper->task.request) {
      while (!helper->job.is_done) g_usleep(WAIT_MICROSECONDS);
      task_clear(&helper->task);
      g_bytes_unref(helper->reply);
      g_clear_error(&helper->error);
    }
    LoadingOracle *oracle = helper->worker->oracle;
    worker_free(helper->worker);
    oracle_free(oracle);
    plan_free(helper->best_plan);
  }
  for (int kind = 0; kind < TASK_KIND_COUNT; kind++)
    g_queue_clear_full(&threads->replies[kind], (GDestroyNotify)g_bytes_unref);
  g_free(threads);
}

/* Submission. */

static int count_helpers(const HelperThreads *threads, TaskKind kind, bool includes_busy) {
  int count = 0;
  for (int k = 0; threads && k < threads->count; k++)
    count += threads->helpers[k].class == TASK_CLASSES[kind] &&
             (includes_busy || !threads->helpers[k].task.request);
  return count;
}

int helper_threads_count(Worker *worker, TaskKind kind) {
  return count_helpers(get_helpers(worker), kind, true);
}

int helper_threads_count_idle(Worker *worker, TaskKind kind) {
  HelperThreads *threads = get_helpers(worker);
  if (threads && TASK_CLASSES[kind] == CLASS_BACKGROUND) collect_due_results(threads);
  return count_helpers(threads, kind, false);
}

static void copy_sender_state(ThreadHelper *helper) {
  const Worker *sender = helper->sender;
  oracle_copy_infeasible_sets(helper->worker->oracle, sender->oracle, helper->received_set_count);
  helper->received_set_count = oracle_count_infeasible_sets(sender->oracle);
  plan_free(helper->best_plan);
  helper->best_plan =
      worker_get_incumbent(sender) ? plan_copy(worker_get_incumbent(sender)) : nullptr;
  helper->cutoff = worker_get_cutoff(sender);
  worker_set_remote_work(helper->worker, worker_get_run_work(sender));
}

void helper_threads_send_task(Worker *worker, const Task *task) {
  ThreadHelper *helper = worker->helper_threads->helpers;
  while (helper->class != TASK_CLASSES[task->kind] || helper->task.request) helper++;
  if (!helper->worker) create_worker(helper);
  copy_sender_state(helper);
  helper->task = task_ref(task);
  helper->sender_start_work = worker->work;
  helper->start_work = helper->worker->work;
  helper->start_packing_work = oracle_get_work(helper->worker->oracle);
  helper->start_set_count = oracle_count_infeasible_sets(helper->worker->oracle);
  helper->progress = START_WORK;
  helper->is_cancelled = helper->has_new_plan = helper->runs_on_sender = false;
  if (!thread_pool_submit(worker->thread_pool, &helper->job, helper->class == CLASS_FORK_JOIN))
    execute_on_sender(helper);
}
