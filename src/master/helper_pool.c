#include "master/helper_pool.h"

#include "base/array.h"

HelperPool helper_pool_new(const Endpoint *endpoint) {
  HelperPool pool = {.endpoint = endpoint, .next_packer = comm_get_rank(endpoint->comm)};
  for (int rank = endpoint->roles.first_packer; rank < comm_get_size(endpoint->comm); rank++)
    arrput(pool.packers, (Helper){.rank = rank});
  return pool;
}

void helper_pool_clear(HelperPool *pool) {
  for (int k = 0; k < arrcount(pool->helpers); k++) g_bytes_unref(pool->helpers[k].shared_input);
  arrfree(pool->packers);
  arrfree(pool->helpers);
  for (size_t k = 0; k < G_N_ELEMENTS(pool->replies); k++)
    g_queue_clear_full(&pool->replies[k], (GDestroyNotify)g_bytes_unref);
}

void helper_pool_add_helpers(HelperPool *pool, int *ranks) {
  for (int k = 0; k < arrcount(ranks); k++) arrput(pool->helpers, (Helper){.rank = ranks[k]});
  arrfree(ranks);
}

static void remove_helper(HelperPool *pool, int index) {
  g_bytes_unref(pool->helpers[index].shared_input);
  arrdel(pool->helpers, index);
}

int *helper_pool_release_helpers(HelperPool *pool) {
  int *idle_ranks = nullptr;
  for (int k = arrcount(pool->helpers) - 1; k >= 0; k--) {
    pool->helpers[k].is_released = true;
    if (pool->helpers[k].is_busy) continue;
    arrput(idle_ranks, pool->helpers[k].rank);
    remove_helper(pool, k);
  }
  return idle_ranks;
}

static void send_returned_ranks(const HelperPool *pool, const int *ranks, int rank_count) {
  GByteArray *out = g_byte_array_new();
  protocol_encode_ranks(ranks, rank_count, out);
  endpoint_send_message(pool->endpoint, 0, TAG_RETURN_HELPERS, out);
}

void helper_pool_return_helpers(HelperPool *pool) {
  int *ranks = helper_pool_release_helpers(pool);
  send_returned_ranks(pool, ranks, arrcount(ranks));
  arrfree(ranks);
}

int helper_pool_get_count(const HelperPool *pool) {
  int count = 0;
  for (int k = 0; k < arrcount(pool->helpers); k++) count += !pool->helpers[k].is_released;
  return count;
}

static int count_idle_helpers(const Helper *helpers) {
  int count = 0;
  for (int k = 0; k < arrcount(helpers); k++) count += !helpers[k].is_busy;
  return count;
}

int helper_pool_get_idle_count(const HelperPool *pool, TaskKind kind) {
  return count_idle_helpers(pool->helpers) +
         (kind == TASK_LOAD_CHECKS ? count_idle_helpers(pool->packers) : 0);
}

static Helper *find_idle_helper(Helper *helpers, int first_index) {
  for (int k = 0; k < arrcount(helpers); k++) {
    Helper *helper = &helpers[(first_index + k) % arrcount(helpers)];
    if (!helper->is_busy) return helper;
  }
  return nullptr;
}

void helper_pool_send_task(HelperPool *pool, const Task *task) {
  TaskKind kind = task->kind;
  Helper *helper =
      kind == TASK_LOAD_CHECKS ? find_idle_helper(pool->packers, pool->next_packer++) : nullptr;
  if (!helper) helper = find_idle_helper(pool->helpers, 0);
  g_assert(helper);
  pool->next_packer %= comm_get_size(pool->endpoint->comm);
  helper->is_busy = true;
  helper->is_cancelled = false;
  helper->kind = kind;
  pool->pending_counts[kind]++;
  if (task->shared_input && task->shared_input != helper->shared_input) {
    g_bytes_unref(helper->shared_input);
    helper->shared_input = g_bytes_ref(task->shared_input);
    endpoint_send_bytes(pool->endpoint, helper->rank, TAG_SHARED_INPUT, task->shared_input);
  }
  endpoint_send_bytes(pool->endpoint, helper->rank, (Tag)(TAG_TASK_REQUEST + kind), task->request);
}

void helper_pool_cancel_tasks(HelperPool *pool, TaskKind kind) {
  for (int k = 0; k < arrcount(pool->helpers); k++) {
    Helper *helper = &pool->helpers[k];
    if (!helper->is_busy || helper->is_cancelled || helper->kind != kind) continue;
    helper->is_cancelled = true;
    pool->pending_counts[kind]--;
    endpoint_send_message(pool->endpoint, helper->rank, TAG_CANCEL_TASK, nullptr);
  }
  g_queue_clear_full(&pool->replies[kind], (GDestroyNotify)g_bytes_unref);
}

static Helper *find_helper(const HelperPool *pool, int rank) {
  int packer_index = rank - pool->endpoint->roles.first_packer;
  if (packer_index >= 0) return &pool->packers[packer_index];
  Helper *helper = pool->helpers;
  while (helper->rank != rank) helper++;
  return helper;
}

void helper_pool_receive_reply(HelperPool *pool, const Message *message) {
  Helper *helper = find_helper(pool, message->source);
  helper->is_busy = false;
  if (!helper->is_cancelled) {
    g_queue_push_tail(&pool->replies[helper->kind], g_bytes_ref(message->body));
    pool->pending_counts[helper->kind]--;
  }
  if (!helper->is_released) return;
  send_returned_ranks(pool, &message->source, 1);
  remove_helper(pool, (int)(helper - pool->helpers));
}
