#include "base/thread_pool.h"

#include <glib.h>
#include <stdatomic.h>
#include <stdint.h>

/* A waiting thread yields after this many spins, and sleeps after this many yields. */
enum { SPINS_PER_YIELD = 2000, YIELDS_BEFORE_SLEEP = 300 };
enum { FALSE_SHARING_BYTES = 128 }; /* bytes that keep two threads' data apart */

typedef struct {
  /* The next unclaimed index, and in the upper half the end. A claim is one exchange, and the loop
   * cannot end before the claimed task has, so even a thread that is loops late claims safely. */
  _Atomic uint64_t range;
  ThreadPool *pool;
  GThread *thread;
  char padding[FALSE_SHARING_BYTES];
} ThreadSlot;

struct ThreadPool {
  int size;
  ThreadSlot *slots; /* by thread */
  ParallelTask *task;
  void *context;
  GMutex mutex;
  GCond wakeup;
  GQueue jobs; /* under the mutex */
  atomic_int job_count;
  atomic_bool is_closing;
  atomic_int sleeper_count;
  atomic_uint loop_count, finished_count; /* both accumulate over all loops */
};

static bool claim_index(ThreadSlot *slot, int *index) {
  for (uint64_t range = slot->range; (uint32_t)range < range >> 32;)
    if (atomic_compare_exchange_weak(&slot->range, &range, range + 1)) {
      *index = (int)(uint32_t)range;
      return true;
    }
  return false;
}

static void run_tasks(ThreadPool *pool, int thread) {
  unsigned finished_count = 0;
  for (int k = 0; k < pool->size; k++)
    for (int index; claim_index(&pool->slots[(thread + k) % pool->size], &index); finished_count++)
      pool->task(pool->context, index, thread);
  if (finished_count) pool->finished_count += finished_count;
}

static void wait_for_next_loop(ThreadPool *pool, unsigned last_loop) {
  for (int spins = 1; spins < SPINS_PER_YIELD * YIELDS_BEFORE_SLEEP; spins++) {
    if (pool->loop_count != last_loop) return;
    if (spins % SPINS_PER_YIELD == 0) g_thread_yield();
  }
  g_mutex_lock(&pool->mutex);
  pool->sleeper_count++;
  while (pool->loop_count == last_loop) g_cond_wait(&pool->wakeup, &pool->mutex);
  pool->sleeper_count--;
  g_mutex_unlock(&pool->mutex);
}

static bool run_next_job(ThreadPool *pool) {
  if (pool->job_count == 0) return false;
  g_mutex_lock(&pool->mutex);
  ThreadJob *job = g_queue_pop_head(&pool->jobs);
  pool->job_count = (int)pool->jobs.length;
  g_mutex_unlock(&pool->mutex);
  if (!job) return false;
  job->run(job->context);
  job->is_done = true;
  return true;
}

static void *run_thread(void *data) {
  const ThreadSlot *slot = data;
  ThreadPool *pool = slot->pool;
  for (unsigned loop; loop = pool->loop_count, !pool->is_closing; wait_for_next_loop(pool, loop)) {
    while (run_next_job(pool)) continue;
    run_tasks(pool, (int)(slot - pool->slots));
  }
  return nullptr;
}

static void wake_threads(ThreadPool *pool) {
  pool->loop_count++;
  if (pool->sleeper_count == 0) return;
  g_mutex_lock(&pool->mutex);
  g_cond_broadcast(&pool->wakeup);
  g_mutex_unlock(&pool->mutex);
}

ThreadPool *thread_pool_new(int size) {
  ThreadPool *pool = g_new0(ThreadPool, 1);
  pool->size = size;
  pool->slots = g_new0(ThreadSlot, size);
  g_mutex_init(&pool->mutex);
  g_cond_init(&pool->wakeup);
  return pool;
}

void thread_pool_free(ThreadPool *pool) {
  pool->is_closing = true;
  wake_threads(pool);
  for (int t = 1; t < pool->size; t++)
    if (pool->slots[t].thread) g_thread_join(pool->slots[t].thread);
  g_mutex_clear(&pool->mutex);
  g_cond_clear(&pool->wakeup);
  g_free(pool->slots);
  g_free(pool);
}

/* Returns whether there is any. If the system refuses a thread, the others take its work. */
static bool start_threads(ThreadPool *pool) {
  for (int t = 1; t < pool->size && !pool->slots[t].pool; t++) {
    pool->slots[t].pool = pool;
    pool->slots[t].thread = g_thread_try_new("packroute", run_thread, &pool->slots[t], nullptr);
  }
  return pool->size > 1 && pool->slots[1].thread;
}

bool thread_pool_submit(ThreadPool *pool, ThreadJob *job, bool is_urgent) {
  job->is_done = false;
  if (!start_threads(pool)) return false;
  g_mutex_lock(&pool->mutex);
  (is_urgent ? g_queue_push_head : g_queue_push_tail)(&pool->jobs, job);
  pool->job_count++;
  g_mutex_unlock(&pool->mutex);
  wake_threads(pool);
  return true;
}

bool thread_pool_withdraw(ThreadPool *pool, ThreadJob *job) {
  g_mutex_lock(&pool->mutex);
  bool was_queued = g_queue_remove(&pool->jobs, job);
  pool->job_count -= was_queued;
  g_mutex_unlock(&pool->mutex);
  return was_queued;
}

void thread_pool_run(ThreadPool *pool, int first, int end, ParallelTask *task, void *context) {
  start_threads(pool);
  uint64_t count = end - first;
  unsigned target_count = pool->finished_count + count;
  pool->task = task;
  pool->context = context;
  for (int t = 0; t < pool->size; t++)
    pool->slots[t].range = (first + count * t / pool->size) | (first + count * (t + 1) / pool->size)
                                                                  << 32;
  wake_threads(pool);
  run_tasks(pool, 0);
  for (unsigned spins = 1; pool->finished_count != target_count; spins++)
    if (spins % SPINS_PER_YIELD == 0) g_thread_yield();
}
