#include "worker/cuts/separation.h"

#include "worker/cuts/cut_memory.h"
#include "worker/cuts/cutsel_violation.h"
#include "worker/cuts/separation_parts.h"
#include "worker/debug_solution.h"

#define X(separator) &(separator),
const Separator *const SEPARATORS[] = {SEPARATOR_TABLE(X) nullptr};
#undef X

static ComponentStats *get_stats(Stats *stats, const Separator *separator) {
  return stats_get_component(stats, "separator", separator->name);
}

void separation_register_stats(Stats *stats) {
  for (int k = 0; SEPARATORS[k]; k++) get_stats(stats, SEPARATORS[k]);
}

static CutCandidate *find_candidates(const Support *support, CutScope scope) {
  Worker *worker = support->rmp->worker;

  CutCandidate *candidates = nullptr;
  for (int k = 0; SEPARATORS[k]; k++) {
    const Separator *separator = SEPARATORS[k];
    if (!worker_is_enabled(worker, separator->technique) ||
        (scope == CUTS_ROBUST && !separator->is_robust))
      continue;
    double start_time = clock_get_seconds();
    int previous_count = arrcount(candidates);
    separation_parts_run(k, support, &candidates);
    ComponentStats *stats = get_stats(worker->stats, separator);
    stats->calls++;
    stats->successes += arrcount(candidates) > previous_count;
    stats->seconds += clock_get_seconds() - start_time;
  }
  return candidates;
}

Cut *separation_find_cuts(const Support *support, CutScope scope) {
  Worker *worker = support->rmp->worker;
  Phase phase = stats_switch(worker->stats, PHASE_SEPARATION);
  CutCandidate *candidates = find_candidates(support, scope);
  Cut *cuts = cutsel_select_cuts(support, candidates);
  int count = arrcount(cuts);
  for (int c = 0; c < count && !rmp_is_enumerated(support->rmp); c++)
    if (!cut_kind_is_robust(cuts[c].kind)) cut_memory_compute(support, &cuts[c]);
  worker->stats->cuts += count;
  worker->work += 500 * arrlen(candidates) + 20000 * count;
  for (int c = 0; c < arrcount(candidates); c++) cut_clear(&candidates[c].cut);
  arrfree(candidates);
  stats_switch(worker->stats, phase);
  return cuts;
}

int separation_add_cuts(Rmp *rmp, CutScope scope) {
  Phase phase = stats_switch(rmp->worker->stats, PHASE_SEPARATION);
  bool was_contained = debug_solution_is_contained(rmp);
  g_auto(Support) support = support_new(rmp);
  Cut *cuts = separation_find_cuts(&support, scope);
  int count = arrcount(cuts);
  if (count > 0) rmp_drop_slack_cuts(rmp);
  rmp_add_cuts(rmp, cuts, count);
  arrfree(cuts);
  debug_solution_check_kept(rmp, was_contained, "a cut");
  stats_switch(rmp->worker->stats, phase);
  return count;
}
