/* A persistent pool for short parallel loops, with work stealing, and for longer jobs. A thread
 * that has no job takes part in the loops.
 *
 * Pricing runs thousands of loops a second. OpenMP ends each with a barrier, at which all wait for
 * a thread that has lost its core to another process. Here a loop waits only for tasks that
 * have started. */
#pragma once

typedef struct ThreadPool ThreadPool;

/* `thread` is below the pool's size, and is 0 on the caller's own thread. */
typedef void ParallelTask(void *context, int index, int thread);

/* The size counts the caller. The others start when first needed, and sleep when idle. */
ThreadPool *thread_pool_new(int size);
void thread_pool_free(ThreadPool *pool);

/* Runs the task once for each index in first .. end - 1, and returns when all are done. A thread
 * starts on the same part of the range each time, which it may still have in its cache. */
void thread_pool_run(ThreadPool *pool, int first, int end, ParallelTask *task, void *context);

typedef struct {
  void (*run)(void *context);
  void *context;
  _Atomic bool is_done; /* set by the pool, after `run` has returned */
} ThreadJob;

/* Queues the job for another thread; an urgent one goes first. The pool borrows it until it is done
 * or withdrawn. False, with nothing queued, if the pool has no other thread. */
bool thread_pool_submit(ThreadPool *pool, ThreadJob *job, bool is_urgent);
/* Removes the job from the queue. False if a thread has taken it already. */
bool thread_pool_withdraw(ThreadPool *pool, ThreadJob *job);
