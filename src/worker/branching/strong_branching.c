/* Strong branching in three phases: many candidates by their scores, fewer by dual pivots
 * on the present columns, and the best few by heuristic column generation on both children. */
#include "worker/branching/strong_branching.h"

#include "worker/branching/candidates.h"
#include "worker/branching/evaluation.h"
#include "worker/debug_solution.h"
#include "worker/tree/node_codec.h"

/* Each further decision doubles the children. */
enum { MAX_DECISIONS = 4 };
/* A further decision must have this fraction of the best one's score. */
constexpr double MIN_SCORE_RATIO = 0.25;

void branching_register_stats(Stats *stats) {
  for (int k = 0; BRANCH_RULES[k]; k++) branch_rule_get_stats(stats, BRANCH_RULES[k]);
}

/* The product of the two gains, each as a fraction of the gap. A NAN counts as no gain. */
static double compute_product_score(const BranchCandidate *candidate, double objective,
                                    double cutoff_bound) {
  double gap = fmax(cutoff_bound - objective, cost_tolerance(objective)), product = 1;
  for (int side = 0; side < 2; side++)
    product *= fmin(fmax((candidate->estimates[side] - objective) / gap, 1e-6), 1);
  return product;
}

static void keep_best(const Worker *worker, BranchCandidate **candidates, double objective,
                      int count) {
  double cutoff_bound = worker_get_cutoff_bound(worker);
  g_autofree SortEntry *order = g_new(SortEntry, arrlen(*candidates));
  for (int k = 0; k < arrcount(*candidates); k++)
    order[k] = (SortEntry){-compute_product_score(&(*candidates)[k], objective, cutoff_bound), k};
  candidates_keep_best(candidates, order, count);
}

/* Keeps the best `count` candidates, in order. */
static void rank_candidates(Subproblem *subproblem, BranchCandidate **candidates, int count) {
  Worker *worker = subproblem->rmp->worker;
  double objective = lp_get_objective(subproblem->rmp->lp);
  if (arrcount(*candidates) <= 1) return;
  evaluation_run(subproblem, EVALUATION_PIVOTS, *candidates);
  if (subproblem->network) {
    int priced_count = (int)WORKER_PARAMETER(worker, PRICING_CANDIDATES);
    if (worker_count_helper_ranks(worker) > 0)
      priced_count =
          MAX(priced_count, (worker_count_idle_helpers(worker, TASK_STRONG_BRANCHING) + 1) / 2);
    keep_best(worker, candidates, objective, priced_count);
    if (arrcount(*candidates) > 1) evaluation_run(subproblem, EVALUATION_PRICING, *candidates);
  }
  keep_best(worker, candidates, objective, count);
}

/* Ranks that would otherwise be idle probe further candidates at no cost. */
static int get_candidate_count(const Subproblem *subproblem) {
  const Worker *worker = subproblem->rmp->worker;
  if (!worker_is_enabled(worker, TECHNIQUE_STRONG_BRANCHING)) return 1;
  Parameter parameter =
      subproblem->network ? PARAMETER_PRICED_CANDIDATES : subproblem->policy->pool_candidate_count;
  return (int)(worker->settings->parameters[parameter] *
               CLAMP(worker_count_helper_ranks(worker) / 4.0, 1, 3));
}

static int get_max_decision_count(const Subproblem *subproblem) {
  const Worker *worker = subproblem->rmp->worker;
  double ranks_per_child = subproblem->network
                               ? WORKER_PARAMETER(worker, RAMP_UP_RANKS_PER_CHILD)
                               : WORKER_PARAMETER(worker, RAMP_UP_POOL_RANKS_PER_CHILD);
  double child_count = (1 + worker_count_helper_ranks(worker)) / ranks_per_child;
  return subproblem->policy->is_main ? (int)CLAMP(log2(child_count), 1, MAX_DECISIONS) : 1;
}

/* Equal estimates show that two decisions split the LP solution in the same way. */
static bool has_same_estimates(const BranchCandidate *first, const BranchCandidate *second) {
  const double *a = first->estimates, *b = second->estimates;
  double tolerance = cost_tolerance(fmin(a[0], a[1]));
  return fabs(fmin(a[0], a[1]) - fmin(b[0], b[1])) <= tolerance;
}

/* The branches of each decision cover all plans, so their combinations do. A rule that needs
 * integral service is valid whatever such decisions precede it; the others are never added. */
static void keep_combinable(const Rmp *rmp, BranchCandidate *candidates, int max_count) {
  double objective = lp_get_objective(rmp->lp), cutoff_bound = worker_get_cutoff_bound(rmp->worker);
  double best_score = compute_product_score(&candidates[0], objective, cutoff_bound);
  int count = 1;
  for (int k = 1; k < arrcount(candidates) && count < max_count && best_score < 1; k++) {
    bool is_combinable = candidates[k].decision.rule->needs_integral_service &&
                         compute_product_score(&candidates[k], objective, cutoff_bound) >=
                             MIN_SCORE_RATIO * best_score;
    for (int other = 0; other < count; other++)
      is_combinable &= !has_same_estimates(&candidates[k], &candidates[other]);
    if (is_combinable) candidates[count++] = candidates[k];
  }
  arrtrim(candidates, count);
}

BranchCandidate *branching_select_decisions(Subproblem *subproblem) {
  Rmp *rmp = subproblem->rmp;
  BranchCandidate *candidates = candidates_select(rmp, get_candidate_count(subproblem));
  if (!candidates) {
    Decision decision;
    if (!candidates_find_fallback(rmp, &decision)) return nullptr;
    arrput(candidates, ((BranchCandidate){.decision = decision}));
  }
  rank_candidates(subproblem, &candidates, arrcount(candidates));
  keep_combinable(rmp, candidates, get_max_decision_count(subproblem));
  return candidates;
}

static void check_children(Worker *worker, const Node *children, int count) {
  bool is_contained = false;
  for (int k = 0; k < count && !is_contained; k++) {
    g_autoptr(Subproblem) child = subproblem_deserialize(worker, &children[k], &PROBING_SEARCH);
    is_contained = child && debug_solution_is_contained(child->rmp);
  }
  debug_solution_check(worker, true, is_contained, "branching");
}

void branching_create_children(Subproblem *subproblem, BranchCandidate *decisions,
                               Node **children) {
  Worker *worker = subproblem->rmp->worker;
  bool was_contained = debug_solution_is_contained(subproblem->rmp);
  Node parent = subproblem_serialize(subproblem);
  int child_count = 1 << arrcount(decisions);
  for (int index = 0; index < child_count; index++) {
    Node child = node_ref(&parent);
    for (int k = 0; k < arrcount(decisions); k++) {
      Decision decision = decisions[k].decision;
      decision.is_up = (index >> k & 1) == (decisions[k].estimates[1] <= decisions[k].estimates[0]);
      Node descendant = node_new_child(&child, decision);
      node_clear(&child);
      child = descendant;
    }
    arrput(*children, child);
  }
  for (int k = 0; k < arrcount(decisions); k++)
    branch_rule_get_stats(worker->stats, decisions[k].decision.rule)->successes++;
  if (was_contained)
    check_children(worker, *children + arrlen(*children) - child_count, child_count);
  node_clear(&parent);
  arrfree(decisions);
}

/* Returns the fixed cost of one vehicle in fleet[range]; for all vehicles, the least. */
static double get_fixed_cost(const Instance *instance, int range) {
  double cost = INFINITY;
  for (int k = 0; k < instance->type_count; k++)
    if (range == 0 || range == k + 1) cost = fmin(cost, instance->fleet[k].fixed_cost);
  return cost;
}

bool branching_split_fleet(Subproblem *subproblem, Node **children) {
  Rmp *rmp = subproblem->rmp;
  const Worker *worker = rmp->worker;
  double min_gain = WORKER_PARAMETER(worker, FLEET_MIN_GAIN) *
                    (worker_get_cutoff_bound(worker) - lp_get_objective(rmp->lp));
  g_auto(Support) support = support_new(rmp);
  BranchCandidate *candidates = nullptr;
  if (!rmp_uses_artificials(rmp)) BRANCH_FLEET.find_candidates(&support, &candidates);
  int count = 0;
  for (int k = 0; k < arrcount(candidates); k++)
    if (candidates[k].score * get_fixed_cost(worker->instance, candidates[k].decision.first) >
        min_gain)
      candidates[count++] = candidates[k];
  arrtrim(candidates, count);
  if (count == 0) {
    arrfree(candidates);
    return false;
  }
  rank_candidates(subproblem, &candidates, 1);
  branching_create_children(subproblem, candidates, children);
  return true;
}

void branching_defer_column(Subproblem *subproblem, int column, Node **nodes) {
  Decision decision;
  bool is_split = false;
  for (int k = 0; BRANCH_RULES[k] && !is_split; k++)
    is_split = BRANCH_RULES[k]->find_for_column &&
               BRANCH_RULES[k]->find_for_column(subproblem->rmp, column, &decision);
  int first = arrcount(*nodes);
  if (is_split) {
    BranchCandidate *candidates = nullptr;
    /* The estimates put the up branch first. */
    arrput(candidates, ((BranchCandidate){.decision = decision, .estimates = {0, 1}}));
    branching_create_children(subproblem, candidates, nodes);
  } else {
    arrput(*nodes, subproblem_serialize(subproblem));
  }
  (*nodes)[first].is_deferred = true;
}
