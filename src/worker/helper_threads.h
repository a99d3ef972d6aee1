/* Executes a worker's tasks on the other threads of its rank, reproducibly.
 *
 * Each helper has a worker and an oracle of its own, and sees only what it is given with a task. So
 * its result does not depend on when, or on which thread, it runs. The sender sees that result once
 * its own work has grown by a fixed multiple of the task's. That point depends on no clock; if the
 * helper is later, the sender waits. All functions are for the sender's thread. */
#pragma once

#include "worker/worker_private.h"

/* Returns the number of helpers, idle or busy, that accept a task of `kind`. There are none until
 * the worker has done enough work to pay for creating them. */
int helper_threads_count(Worker *worker, TaskKind kind);
int helper_threads_count_idle(Worker *worker, TaskKind kind);

/* Requires an idle helper. */
void helper_threads_send_task(Worker *worker, const Task *task);
/* As WorkerHost.take_reply. The plans of the task have been offered by then. */
GBytes *helper_threads_take_reply(Worker *worker, TaskKind kind, bool wait);

/* Cancels the tasks in progress. If the time limit has passed, it offers the plans that they have
 * found. */
void helper_threads_stop(Worker *worker);
void helper_threads_free(HelperThreads *threads);
