/* A primal heuristic looks for plans within a fraction of the worker's work. To add one, define a
 * PrimalHeuristic in a file of its own and give it a row in PRIMAL_HEURISTIC_TABLE. */
#pragma once

#include "worker/primal/scheduler.h"

/* Every callback but get_work_fraction may be null. One with `run` also needs `serve`. */
typedef struct {
  const char *name;
  Technique technique; /* its --without switch */
  unsigned timings;    /* the PrimalTimings at which the scheduler calls `run` */
  /* Updates the state that get_work_fraction reads, before the scheduler selects heuristics. */
  void (*update_state)(const Subproblem *subproblem);
  /* Returns the fraction of the worker's work that it may have used; 0 if it does not apply. It has
   * no side effects. */
  double (*get_work_fraction)(const Subproblem *subproblem, PrimalTiming timing);
  void (*run)(Subproblem *subproblem, PrimalTiming timing);
  /* Runs for another worker, whose work so far is `sender_work`; see primal_delegate. */
  void (*serve)(Worker *worker, const Node *node, WorkUnits sender_work);
  /* Returns the node that `serve` gets. Null if it needs none; idle ranks then run the heuristic
   * unasked, so only threads are sent it. */
  Node (*create_task_node)(Subproblem *subproblem);
} PrimalHeuristic;

/* In the order in which they run. */
#define PRIMAL_HEURISTIC_TABLE(X)                                                                  \
  X(HEUR_PRICING_DIVING)                                                                           \
  X(HEUR_RUIN_RECREATE)                                                                            \
  X(HEUR_ANNEALING)                                                                                \
  X(HEUR_LNS)                                                                                      \
  X(HEUR_POOL_DIVING)                                                                              \
  X(HEUR_RESTRICTED_MASTER)

#define X(heuristic) extern const PrimalHeuristic heuristic;
PRIMAL_HEURISTIC_TABLE(X)
#undef X

#define X(heuristic) heuristic##_INDEX,
enum { PRIMAL_HEURISTIC_TABLE(X) PRIMAL_HEURISTIC_COUNT };
#undef X

/* A call's charge is its work, weighted up by consecutive failures. It goes to one of three sums.
 */
typedef struct {
  WorkUnits charged_work; /* while the worker has no helpers */
  WorkUnits group_work;   /* while it has helpers: their charges and its own */
  WorkUnits task_work;    /* during a task for another worker, to which the reply reports it */
  int failure_count;
  int call_count;
} PrimalAccount;

typedef struct {
  int64_t step_count;
  int64_t recombined_step_count; /* step_count at the last recombination */
  double start_time;             /* of the first step */
  double plan_weight;            /* the plan's part in the recent closing of the gap, from 0 to 1 */
  WorkUnits sample_work;         /* when that was last updated, with the values then */
  double sample_cutoff, sample_relaxation;
  int region_failure_count;
} AnnealingState;

struct PrimalState {
  AnnealingState annealing;
  PrimalAccount accounts[PRIMAL_HEURISTIC_COUNT];
  Heuristic *search;        /* owned: ruin and recreate */
  double search_best_cost;  /* of its best plan */
  int region_size;          /* of the next LNS call; 0 at first */
  int64_t round_steps;      /* of the next primal_run_round; 0 at first */
  int stall_rounds;         /* of primal_run_round */
  WorkUnits owed_work;      /* to primal_run_round, for hard load checks */
  WorkUnits exempt_work;    /* for others, or while helpers ran the heuristics */
  WorkUnits last_call_work; /* the worker's, at the last primal_run_due or primal_exempt_work */
  int pending_task_count;
  bool is_serving_task;
};

PrimalAccount *primal_get_account(const Worker *worker, const PrimalHeuristic *heuristic);

/* Returns the work of which the heuristics that run on this worker get their fractions. */
static inline WorkUnits primal_get_base_work(const Worker *worker) {
  return worker->work - worker->primal->exempt_work;
}

/* Returns the work by which heuristics start and size their calls. That of helpers counts too. */
WorkUnits primal_get_total_work(Worker *worker);

/* The heuristic's own fraction, reduced while no plan is below the user's cutoff. */
double primal_get_work_fraction(const PrimalHeuristic *heuristic, const Subproblem *subproblem,
                                PrimalTiming timing);

/* Whether the heuristic is enabled, applies and is within its work fraction. */
bool primal_is_due(const PrimalHeuristic *heuristic, const Subproblem *subproblem,
                   PrimalTiming timing);

/* One call of a heuristic, which primal_end_call enters in its account and its statistics. */
typedef struct {
  Worker *worker;
  const PrimalHeuristic *heuristic;
  double start_time, start_cutoff;
  WorkUnits start_work;
} PrimalCall;

PrimalCall primal_begin_call(Worker *worker, const PrimalHeuristic *heuristic);
/* Charges the work since the beginning. It succeeded if the cutoff fell. */
void primal_end_call(const PrimalCall *call);
/* The same, with a charge of the heuristic's choosing. */
void primal_end_call_with_charge(const PrimalCall *call, WorkUnits work, bool resets_failures);

/* Whether fewer tasks are pending than there are helpers reserved for the heuristics. */
bool primal_is_below_task_limit(Worker *worker);
/* Has an idle helper, if there is one, run heuristic->serve on the subproblem, which may be null if
 * the heuristic needs no node. Returns whether there was one. It ignores the task limit. */
bool primal_delegate(Worker *worker, const PrimalHeuristic *heuristic, Subproblem *subproblem);
