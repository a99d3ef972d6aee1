/* A branching rule proposes and enforces one kind of decision. To add one, define a BranchRule in a
 * file of its own and give it a row in BRANCH_RULE_TABLE. Its two branches must cover all plans. */
#pragma once

#include "worker/branching/decision.h"
#include "worker/rmp/support.h"

typedef struct {
  Decision decision;
  double fraction;     /* of the variable in the LP solution, between 0 and 1 */
  double score;        /* a priori: the higher, the more its children are expected to gain */
  double estimates[2]; /* of the children's bounds: down, up */
} BranchCandidate;

/* What a probe changed in the LP, so that it can be undone. */
typedef struct {
  int *fixed_columns; /* dynamic array of LP column indices */
  bool has_added_row;
  int fleet_index; /* of the changed range, or -1 */
  FleetRange fleet_range;
} ProbeChanges;

/* Every callback but is_valid may be null. */
struct BranchRule {
  const char *name;
  int code;              /* stored in checkpoints: never change or reuse one */
  bool is_always_probed; /* whatever the scores of its candidates */
  bool has_set;
  /* Its candidates cut off the solution only if every customer is served wholly or not at all. */
  bool needs_integral_service;

  /* Appends decisions whose both branches cut off the LP solution. */
  void (*find_candidates)(const Support *support, BranchCandidate **candidates);
  /* For a node without candidates: finds any decision that splits it. */
  bool (*find_fallback)(const Rmp *rmp, Decision *decision);
  /* Finds a decision that splits the node, and whose down branch excludes this column. */
  bool (*find_for_column)(const Rmp *rmp, int column, Decision *decision);
  /* Whether a decoded decision is in range. */
  bool (*is_valid)(const Rmp *rmp, Decision decision);
  bool (*excludes_route)(const Rmp *rmp, Decision decision, RouteView route);
  /* Appends to a dynamic array each route of `columns` as often as its coefficient in the variable.
   * The default is the routes through customer `first` that the down branch excludes. */
  void (*list_terms)(const Support *columns, Decision decision, int **terms);
  /* Enforces the decision. The default is decision_remove_excluded. */
  void (*apply)(Rmp *rmp, Decision decision);
  /* Makes the changes to the LP that a probe needs, beyond fixing the excluded routes. */
  void (*begin_probe)(Rmp *rmp, Decision decision, ProbeChanges *changes);
};

/* In the order in which they are asked. */
#define BRANCH_RULE_TABLE(X)                                                                       \
  X(BRANCH_SERVICE)                                                                                \
  X(BRANCH_VEHICLE_TYPE)                                                                           \
  X(BRANCH_EDGE)                                                                                   \
  X(BRANCH_RYAN_FOSTER)                                                                            \
  X(BRANCH_CLUSTER)                                                                                \
  X(BRANCH_FLEET)                                                                                  \
  X(BRANCH_ROUTE)

#define X(rule) extern const BranchRule rule;
BRANCH_RULE_TABLE(X)
#undef X

/* The same, ending with null. */
extern const BranchRule *const BRANCH_RULES[];

ComponentStats *branch_rule_get_stats(Stats *stats, const BranchRule *rule);

/* For the rules. */

/* Appends a candidate, unless `fraction` is integral. */
void candidates_append(BranchCandidate **candidates, Decision decision, double fraction);

/* Removes the routes that the decision excludes. It also removes each arc that it excludes when
 * read as a route, so a rule that priced nodes use must be decidable arc by arc. */
void decision_remove_excluded(Rmp *rmp, Decision decision);

static inline bool is_customer_index(const Rmp *rmp, int index) {
  return index >= 1 && index < rmp->worker->instance->stop_count;
}
