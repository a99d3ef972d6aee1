/* The coordinator's assignment of nodes and helpers to workers. */
#pragma once

#include "master/node_channel.h"
#include "master/node_queue.h"

typedef struct {
  bool is_busy;
  Node node; /* while busy: as it was assigned or last reported, with the bound proved since */
  NodeChannel channel;
  int helper_count;    /* assigned to it, and not reclaimed */
  int reclaimed_count; /* helpers reclaimed from it, until it answers */
  int64_t node_count;  /* solved so far */
  int64_t work;        /* up to its last outcome */
} WorkerState;

typedef struct {
  const Endpoint *endpoint;
  int rank_count;
  WorkerState *workers; /* by rank */
  int *idle_ranks; /* dynamic array, used as a stack: workers with no node that help no other */
} Scheduler;

Scheduler scheduler_new(const Endpoint *endpoint);
void scheduler_clear(Scheduler *scheduler);

/* Assigns nodes to idle workers. Then assigns any remaining workers as helpers, or reclaims helpers
 * for any remaining nodes. */
void scheduler_assign_work(Scheduler *scheduler, NodeQueue *queue, double cutoff);
/* Marks as idle the helpers that `rank` returned. Frees `helper_ranks`, a dynamic array. */
void scheduler_return_helpers(Scheduler *scheduler, int rank, int *helper_ranks);
/* Marks as idle a worker that has finished its node. */
void scheduler_release_worker(Scheduler *scheduler, int rank);
