/* Loops shared among threads. */
#include "support/test.h"

#include "base/random.h"
#include "base/thread_pool.h"

#include <stdatomic.h>

enum { MAX_LOOP_LENGTH = 40, LOOP_COUNT = 20000, MAX_THREADS = 5 };

typedef struct {
  int runs[MAX_LOOP_LENGTH];
  int by_thread[MAX_THREADS]; /* plain counts, which go wrong if two threads share a number */
} CallCounts;

static void count_call(void *context, int index, int thread) {
  CallCounts *counts = context;
  counts->runs[index]++;
  counts->by_thread[thread]++;
}

static void test_each_index_runs_once(void **) {
  Random random = {1};
  for (int size = 1; size <= MAX_THREADS; size++) {
    ThreadPool *pool = thread_pool_new(size);
    for (int loop = 0; loop < LOOP_COUNT; loop++) {
      int first = random_draw_below(&random, MAX_LOOP_LENGTH),
          end = random_draw_between(&random, first, MAX_LOOP_LENGTH);
      CallCounts counts = {};
      thread_pool_run(pool, first, end, count_call, &counts);
      for (int k = 0; k < MAX_LOOP_LENGTH; k++)
        assert_int_equal(counts.runs[k], k >= first && k < end);
      int total = 0;
      for (int thread = 0; thread < size; thread++) total += counts.by_thread[thread];
      assert_int_equal(total, end - first);
    }
    thread_pool_free(pool);
  }
}

/* Ends only if all threads are in a task at once. */
static void wait_at_barrier(void *context, int, int) {
  atomic_int *arrived = context;
  for (++*arrived; *arrived < MAX_THREADS;) g_thread_yield();
}

static void test_sleeping_threads_wake(void **) {
  ThreadPool *pool = thread_pool_new(MAX_THREADS);
  for (int loop = 0; loop < 3; loop++) {
    atomic_int arrived = 0;
    thread_pool_run(pool, 0, MAX_THREADS, wait_at_barrier, &arrived);
    assert_int_equal(arrived, MAX_THREADS);
    g_usleep(50000);
  }
  thread_pool_free(pool);
}

static void wait_for_flag(void *flag) {
  while (!*(atomic_bool *)flag) g_thread_yield();
}

static void test_loops_run_while_a_job_holds_the_thread(void **) {
  ThreadPool *pool = thread_pool_new(2);
  atomic_bool is_released = false;
  ThreadJob running = {.run = wait_for_flag, .context = &is_released},
            queued = {.run = wait_for_flag};
  assert_true(thread_pool_submit(pool, &running, false) &&
              thread_pool_submit(pool, &queued, false));
  CallCounts counts = {};
  thread_pool_run(pool, 0, MAX_LOOP_LENGTH, count_call, &counts);
  assert_int_equal(counts.by_thread[0] + counts.by_thread[1], MAX_LOOP_LENGTH);
  assert_true(thread_pool_withdraw(pool, &queued) && !running.is_done);
  is_released = true;
  while (!running.is_done) g_thread_yield();
  assert_false(thread_pool_withdraw(pool, &running) || queued.is_done);
  thread_pool_free(pool);
}

static void test_single_thread_refuses_jobs(void **) {
  ThreadPool *pool = thread_pool_new(1);
  assert_false(thread_pool_submit(pool, &(ThreadJob){}, true));
  thread_pool_free(pool);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_each_index_runs_once),
      cmocka_unit_test(test_sleeping_threads_wake),
      cmocka_unit_test(test_loops_run_while_a_job_holds_the_thread),
      cmocka_unit_test(test_single_thread_refuses_jobs),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
