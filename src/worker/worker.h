/* Solves nodes of the search tree. It does not call MPI: the host represents the other ranks. */
#pragma once

#include "packing/oracle/oracle.h"
#include "worker/tree/node.h"

/* Work that a helper, which is another rank or thread, can execute for this worker.
 * X(constant, name in a trace) */
#define TASK_KINDS(X)                                                                              \
  X(LOAD_CHECKS, "load checks")                                                                    \
  X(STRONG_BRANCHING, "strong branching")                                                          \
  X(PRIMAL, "primal heuristic")                                                                    \
  X(PRICING, "pricing")                                                                            \
  X(LOOKAHEAD, "lookahead pricing")                                                                \
  X(SEPARATION, "separation")                                                                      \
  X(FIXING, "arc fixing")                                                                          \
  X(ENUMERATION, "enumeration")

typedef enum {
#define X(constant, name) TASK_##constant,
  TASK_KINDS(X)
#undef X
      TASK_KIND_COUNT
} TaskKind;

/* Borrows its bytes. */
typedef struct {
  TaskKind kind;
  GBytes *request;
  /* Input that many tasks have in common, or null. A helper gets the same object for as long as the
   * sender passes the same one, so it is transferred and decoded once. */
  GBytes *shared_input;
} Task;

/* Returns a copy that owns references to the bytes, until task_clear. */
static inline Task task_ref(const Task *task) {
  return (Task){task->kind, g_bytes_ref(task->request),
                task->shared_input ? g_bytes_ref(task->shared_input) : nullptr};
}

static inline void task_clear(Task *task) {
  g_clear_pointer(&task->request, g_bytes_unref);
  g_clear_pointer(&task->shared_input, g_bytes_unref);
}

typedef struct {
  CancellationToken cancellation; /* its context is passed to all callbacks */
  /* Returns the minimum of the incumbent's cost and --cutoff, as known on this rank. */
  double (*cutoff)(void *context);
  /* Returns the incumbent, or null. It is borrowed until the next call to the host. */
  const Plan *(*best_plan)(void *context);
  /* Submits a borrowed plan, which the host verifies. cutoff() reflects it on return. */
  void (*offer_plan)(void *context, const Plan *plan);
  /* Null, or: reports a greater proved bound for the node in progress. */
  void (*raise_bound)(void *context, double bound);
  /* Null, or: returns whether a checkpoint should get the present state of the node in progress. */
  bool (*is_snapshot_due)(void *context);
  /* Submits that state, which has no pool and is borrowed. */
  void (*save_snapshot)(void *context, const Node *node);

  /* A host that has no other ranks may leave the rest null. */

  /* Returns the number of ranks, idle or busy, that are assigned to this worker. */
  int (*get_helper_count)(void *context);
  /* Returns the number of idle ranks that accept a task of `kind`. */
  int (*get_idle_helper_count)(void *context, TaskKind kind);
  /* Requires an idle helper. Each task gets one reply, unless it or the run is cancelled. */
  void (*send_task)(void *context, const Task *task);
  /* Returns a reply, which the caller owns, or null. With `wait`, null means that no task of `kind`
   * is pending, or that the run is cancelled. */
  GBytes *(*take_reply)(void *context, TaskKind kind, bool wait);
  /* Stops the pending tasks of `kind`, and discards their replies. */
  void (*cancel_tasks)(void *context, TaskKind kind);
} WorkerHost;

typedef struct Worker Worker;

/* Borrows all pointers for its lifetime. settings->threads and memory_limit are positive. */
Worker *worker_new(const Instance *instance, const Settings *settings, LoadingOracle *oracle,
                   Stats *stats, const WorkerHost *host, int rank);
void worker_free(Worker *worker);
/* Returns the work so far, counted in units of roughly a nanosecond. */
int64_t worker_get_work(const Worker *worker);
/* Sets the total work of the other ranks. */
void worker_set_remote_work(Worker *worker, int64_t work);

typedef struct {
  /* dynamic array, owned by the caller. For every plan of the node below the cutoff, these nodes
   * hold one that costs no more. Empty if the node is closed. After a cancellation, or after the
   * root under --root-only, they are the remaining work. */
  Node *open;
  /* The proved bound of a part that was abandoned without proof, as approximate dominance may do;
   * otherwise INFINITY. */
  double abandoned_bound;
  bool exceeds_memory_limit; /* only heuristics ran, because its graphs exceed the memory limit */
  double root_bound;         /* for a node of depth 0: its bound before any branching */
} NodeOutcome;

/* Processes a node. False, with *error set, if the LP solver fails or the node is malformed. */
bool worker_solve(Worker *worker, const Node *node, NodeOutcome *outcome, GError **error);

/* Executes another worker's task. The caller owns the reply. Null, with *error set, on failure. */
GBytes *worker_serve_task(Worker *worker, const Task *task, GError **error);

/* Runs one round of the heuristics that need no LP, and offers their plans to the host: for
 * --heuristic, and for a rank without a node. Rounds start at milliseconds and grow.
 * *is_worthwhile becomes false once further rounds are unlikely to improve the plan. False, with
 * *error set, on failure. */
bool worker_improve(Worker *worker, bool *is_worthwhile, GError **error);
