/* A node while it is being solved. A worker may hold several at once. */
#pragma once

#include "worker/colgen/pricing_network.h"

/* How a search treats its subproblems. */
typedef struct {
  /* Whether its bounds are those of the host's node. Only such a search reports them, runs the
   * primal heuristics, waits for hard loads and obeys --root-only. */
  bool is_main;
  int max_pool_cut_rounds;        /* at an enumerated node */
  int max_elementary_passes;      /* of elementary labelling in one pricing call */
  Parameter pool_candidate_count; /* branching candidates at an enumerated node */
} SearchPolicy;

/* The branch-and-bound tree of the run. */
constexpr SearchPolicy MAIN_SEARCH = {true, INT_MAX, INT_MAX, PARAMETER_POOL_CANDIDATES};
/* Dives, the restricted-master search and the children that strong branching evaluates. */
constexpr SearchPolicy PROBING_SEARCH = {false, 1, 3, PARAMETER_SUBMIP_CANDIDATES};

typedef enum {
  STAGE_HEURISTIC_DOMINANCE, /* on a reduced graph */
  STAGE_INTERMEDIATE,
  STAGE_EXACT,
  STAGE_COUNT
} PricingStage;

/* What column generation remembers at one node. Only `centre` is passed on to children. */
typedef struct {
  double *duals;               /* dynamic array: those of the last exact pricing */
  double bound;                /* the Lagrangian bound of those duals */
  bool has_fresh_labels;       /* no other call has used the labels of that pricing */
  WorkUnits work[STAGE_COUNT]; /* of each stage's last call */
  double *centre;              /* dynamic array, by base row: the last converged duals, or null */
  double estimate; /* of the relaxation's optimum, from heuristic pricing; 0 if unknown */
  int beam_width;  /* of elementary labelling */
} PricingHistory;

/* A reduction in progress on other ranks: see colgen/remote_reduction.h. */
typedef struct {
  TaskKind kind;
  int pending_count; /* of its parts */
  int part_count;    /* 0 if there is none */
  RouteList routes;  /* that the parts have enumerated so far */
  double bound;      /* the Lagrangian bound of its duals; it outlasts the reduction */
} RemoteReduction;

typedef struct {
  const SearchPolicy *policy;
  Rmp *rmp;
  int depth;
  bool was_deferred; /* see Node.is_deferred */

  /* A priced node has a network, which rmp->network borrows. */
  PricingNetwork *network;
  bool is_elementary;       /* the master holds elementary routes only */
  double gap_at_fixing;     /* when arcs were last fixed; INFINITY at first */
  double partial_threshold; /* that the last partial enumeration reached; INFINITY at first */
  PricingHistory pricing;
  RemoteReduction fixing, enumeration;

  /* An enumerated node has none. */
  GBytes *pool; /* the encoded rmp->routes; null until the node is first serialised */
  uint64_t pool_id;
} Subproblem;

/* Takes ownership of `network`, which is null for an enumerated node. */
Subproblem *subproblem_new(Worker *worker, const SearchPolicy *policy, PricingNetwork *network,
                           int depth, double bound);
/* Returns the same node over `routes` alone, which it takes. `duals` are by row of the parent. */
Subproblem *subproblem_new_enumerated(const Subproblem *parent, const SearchPolicy *policy,
                                      RouteList *routes, const double *duals);
void subproblem_free(Subproblem *subproblem);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subproblem, subproblem_free)

/* Whether column generation has converged here or at an ancestor, so that a reduction has started.
 */
static inline bool subproblem_has_converged(const Subproblem *subproblem) {
  return subproblem->gap_at_fixing < INFINITY || subproblem->fixing.bound > -INFINITY ||
         subproblem->enumeration.bound > -INFINITY;
}

/* Stops the tasks of one of its reductions, and discards their results. */
void subproblem_cancel_reduction(const Subproblem *subproblem, RemoteReduction *reduction);

/* Copies the base rows of `duals` to pricing.centre. */
void subproblem_set_centre(Subproblem *subproblem, const double *duals);

/* Passes the master's bound to the host, in the main search. */
void subproblem_report_bound(const Subproblem *subproblem);
