/* The ranks that execute remote tasks for one worker: the packing ranks, which all workers share,
 * and the idle workers that the coordinator assigned to it with TAG_ASSIGN_HELPERS.
 *
 * A helper is returned only after it has replied, and gets no node before that. So a task never
 * queues behind a node, and two workers cannot deadlock. */
#pragma once

#include "master/protocol.h"

typedef struct {
  int rank;
  bool is_busy;         /* with a task from this worker */
  bool is_released;     /* it is returned to the coordinator when it replies */
  bool is_cancelled;    /* its reply will be discarded */
  TaskKind kind;        /* of its task */
  GBytes *shared_input; /* owned: the last that it was sent, or null */
} Helper;

typedef struct {
  const Endpoint *endpoint;
  Helper *packers, *helpers; /* dynamic arrays */
  int next_packer;
  int pending_counts[TASK_KIND_COUNT]; /* tasks without a reply yet */
  GQueue replies[TASK_KIND_COUNT];     /* of GBytes */
} HelperPool;

HelperPool helper_pool_new(const Endpoint *endpoint);
void helper_pool_clear(HelperPool *pool);

/* Frees `ranks`, a dynamic array. */
void helper_pool_add_helpers(HelperPool *pool, int *ranks);
/* Releases all assigned helpers. Returns the ranks of the idle ones, as a dynamic array for the
 * caller to send to the coordinator. Each busy one is returned when it replies. */
int *helper_pool_release_helpers(HelperPool *pool);
/* The same, and sends TAG_RETURN_HELPERS. */
void helper_pool_return_helpers(HelperPool *pool);

/* The number of assigned helpers that are not released. */
int helper_pool_get_count(const HelperPool *pool);
/* The number of idle ranks that accept a task of `kind`. */
int helper_pool_get_idle_count(const HelperPool *pool, TaskKind kind);
/* Only while that number is positive. */
void helper_pool_send_task(HelperPool *pool, const Task *task);
/* For the assigned helpers. Each stays busy until it replies. */
void helper_pool_cancel_tasks(HelperPool *pool, TaskKind kind);
void helper_pool_receive_reply(HelperPool *pool, const Message *message);
