#include "worker/branching/candidates.h"

#include "lp/ellipsoid.h"

constexpr double INTEGRALITY_TOLERANCE = 1e-5;

/* The ellipsoid scores this many of the most fractional candidates for each that is selected. */
enum { SCORED_PER_SELECTED = 50, MAX_ELLIPSOID_ROWS = 2500 };
/* The ellipsoid's budget as a fraction of the gap, and the greatest relative gap that counts. */
constexpr double ELLIPSOID_BUDGET = 0.002;
constexpr double MAX_RELATIVE_GAP = 0.005;
/* The variance below which all variables count as equally rigid. */
constexpr double MIN_VARIANCE = 1e-9;
/* Candidates with equal fractions, and scores within this ratio, count as duplicates. */
constexpr double DUPLICATE_SCORE_RATIO = 0.7;

void candidates_append(BranchCandidate **candidates, Decision decision, double fraction) {
  if (fraction > INTEGRALITY_TOLERANCE && fraction < 1 - INTEGRALITY_TOLERANCE)
    arrput(*candidates,
           ((BranchCandidate){decision, fraction, .score = fraction * (1 - fraction)}));
}

static BranchCandidate *find_all_candidates(const Rmp *rmp) {
  if (rmp_uses_artificials(rmp)) return nullptr;
  BranchCandidate *candidates = nullptr;
  g_auto(Support) support = support_new(rmp);
  for (int k = 0; BRANCH_RULES[k]; k++) {
    const BranchRule *rule = BRANCH_RULES[k];
    bool has_fractional_service = candidates && candidates[0].decision.rule == &BRANCH_SERVICE;
    if (!rule->find_candidates || (rule->needs_integral_service && has_fractional_service))
      continue;
    double start_time = clock_get_seconds();
    rule->find_candidates(&support, &candidates);
    ComponentStats *stats = branch_rule_get_stats(rmp->worker->stats, rule);
    stats->calls++;
    stats->seconds += clock_get_seconds() - start_time;
  }
  return candidates;
}

bool candidates_exist(const Rmp *rmp) {
  BranchCandidate *candidates = find_all_candidates(rmp);
  bool exists = candidates;
  arrfree(candidates);
  return exists;
}

bool candidates_find_fallback(const Rmp *rmp, Decision *decision) {
  for (int k = 0; BRANCH_RULES[k]; k++) {
    const BranchRule *rule = BRANCH_RULES[k];
    if (!rule->find_fallback) continue;
    branch_rule_get_stats(rmp->worker->stats, rule)->calls++;
    if (rule->find_fallback(rmp, decision)) return true;
  }
  return false;
}

void candidates_keep_best(BranchCandidate **candidates, SortEntry *order, int count) {
  BranchCandidate *kept = nullptr;
  partial_sort_entries(order, arrcount(*candidates), count);
  for (int k = 0; k < count && k < arrcount(*candidates); k++)
    arrput(kept, (*candidates)[order[k].index]);
  arrfree(*candidates);
  *candidates = kept;
}

static void keep_highest_scores(BranchCandidate **candidates, int count) {
  g_autofree SortEntry *order = g_new(SortEntry, arrlen(*candidates) + 1);
  for (int k = 0; k < arrcount(*candidates); k++) {
    const BranchCandidate *candidate = &(*candidates)[k];
    order[k] =
        (SortEntry){candidate->decision.rule->is_always_probed ? -INFINITY : -candidate->score, k};
  }
  candidates_keep_best(candidates, order, count);
}

static void list_excluded_routes(const Support *columns, Decision decision, int **terms) {
  const int *visits = columns->visits[decision.first];
  for (int v = 0; v < arrcount(visits); v++)
    if ((v == 0 || visits[v] != visits[v - 1]) &&
        decision_excludes_route(columns->rmp, decision, columns->routes[visits[v]]))
      arrput(*terms, visits[v]);
}

/* In the ellipsoid, moving a variable by d costs about d / sqrt(variance). So this estimates the
 * product of the two gains, up to a factor that all candidates share. A further root of the
 * fractionality predicts the probes better. */
static void score_by_ellipsoid(const Rmp *rmp, BranchCandidate *candidates) {
  Worker *worker = rmp->worker;
  double objective = lp_get_objective(rmp->lp);
  double gap =
      fmin(worker_get_cutoff_bound(worker) - objective, MAX_RELATIVE_GAP * fabs(objective));
  g_autoptr(LpEllipsoid) ellipsoid =
      lp_ellipsoid_new(rmp->lp, ELLIPSOID_BUDGET * fmax(gap, cost_tolerance(objective)));
  g_auto(Support) columns = support_new_empty(rmp);
  for (int j = 0; j < arrcount(rmp->columns); j++)
    support_add_route(&columns, rmp_get_route(rmp, j), rmp_get_value(rmp, j));
  int *terms = nullptr;
  for (int k = 0; k < arrcount(candidates) && !worker_is_cancelled(worker); k++) {
    Decision decision = candidates[k].decision;
    if (decision.rule->is_always_probed) continue;
    arrclear(terms);
    (decision.rule->list_terms ? decision.rule->list_terms
                               : list_excluded_routes)(&columns, decision, &terms);
    for (int t = 0; t < arrcount(terms); t++) terms[t] += rmp->base_row_count;
    candidates[k].score *=
        sqrt(candidates[k].score) /
        (MIN_VARIANCE + lp_ellipsoid_compute_variance(ellipsoid, terms, arrcount(terms)));
    worker->work += 3 * arrlen(rmp->columns);
  }
  arrfree(terms);
  worker->work += lp_ellipsoid_get_work(ellipsoid);
}

/* Customers who always share their routes give many decisions that split the solution alike. Moves
 * those behind all others. The candidates are in descending order of score. */
static void demote_duplicates(BranchCandidate *candidates, int count) {
  int *distinct = nullptr;
  for (int k = 0; k < arrcount(candidates); k++) {
    BranchCandidate *candidate = &candidates[k];
    bool is_duplicate = arrcount(distinct) >= count;
    for (int d = 0; d < arrcount(distinct) && !is_duplicate; d++) {
      const BranchCandidate *other = &candidates[distinct[d]];
      is_duplicate = fabs(fabs(candidate->fraction - 0.5) - fabs(other->fraction - 0.5)) < 1e-9 &&
                     candidate->score >= DUPLICATE_SCORE_RATIO * other->score;
    }
    if (is_duplicate)
      candidate->score = -k;
    else
      arrput(distinct, k);
  }
  arrfree(distinct);
}

BranchCandidate *candidates_select(const Rmp *rmp, int count) {
  BranchCandidate *candidates = find_all_candidates(rmp);
  if (count > 1 && arrcount(candidates) > count &&
      lp_get_row_count(rmp->lp) <= MAX_ELLIPSOID_ROWS) {
    keep_highest_scores(&candidates, SCORED_PER_SELECTED * count);
    score_by_ellipsoid(rmp, candidates);
    keep_highest_scores(&candidates, arrcount(candidates));
    demote_duplicates(candidates, count);
  }
  keep_highest_scores(&candidates, count);
  return candidates;
}
