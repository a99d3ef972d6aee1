#include "worker/branching/evaluation.h"

#include "worker/colgen/column_generation.h"
#include "worker/tree/node_codec.h"

typedef struct {
  Subproblem *subproblem;
  Node node; /* the same, serialised; only if it is sent or its children are priced */
  EvaluationMethod method;
  BranchCandidate *candidates; /* dynamic array */
} Evaluation;

static int get_max_pivots(const Rmp *rmp) {
  return (int)(rmp_is_enumerated(rmp) ? WORKER_PARAMETER(rmp->worker, POOL_PIVOTS)
                                      : WORKER_PARAMETER(rmp->worker, PRICED_PIVOTS));
}

static double estimate_child(const Evaluation *evaluation, Decision decision) {
  Rmp *rmp = evaluation->subproblem->rmp;
  Worker *worker = rmp->worker;
  if (evaluation->method == EVALUATION_PIVOTS) {
    Phase phase = stats_switch(worker->stats, PHASE_LP);
    double estimate =
        decision_probe(rmp, decision, get_max_pivots(rmp), worker_get_cutoff_bound(worker));
    stats_switch(worker->stats, phase);
    return estimate;
  }
  Node node = node_new_child(&evaluation->node, decision);
  g_autoptr(Subproblem) child = subproblem_deserialize(worker, &node, &PROBING_SEARCH);
  node_clear(&node);
  return child ? colgen_estimate(child, (int)WORKER_PARAMETER(worker, PRICING_ITERATIONS))
               : INFINITY;
}

/* A part is a range of the children, of which candidate k has 2k and 2k + 1. */
static void evaluate_part(const Evaluation *evaluation, TaskPart part) {
  Worker *worker = evaluation->subproblem->rmp->worker;
  int child_count = 2 * arrcount(evaluation->candidates);
  for (int child = child_count * part.index / part.count;
       child < child_count * (part.index + 1) / part.count && !worker_is_cancelled(worker);
       child++) {
    BranchCandidate *candidate = &evaluation->candidates[child / 2];
    double start_time = clock_get_seconds(), cutoff_bound = worker_get_cutoff_bound(worker);
    candidate->decision.is_up = child % 2;
    candidate->estimates[child % 2] = estimate_child(evaluation, candidate->decision);
    branch_rule_get_stats(worker->stats, candidate->decision.rule)->seconds +=
        clock_get_seconds() - start_time;
    if (candidate->estimates[0] >= cutoff_bound && candidate->estimates[1] >= cutoff_bound) return;
  }
}

/* A helper must first factorise the basis, which takes about as long as a pivot for every other
 * row. A pivot's work is about half the square of the row count. */
static int count_parts(const Evaluation *evaluation) {
  const Rmp *rmp = evaluation->subproblem->rmp;
  double child_count = 2.0 * arrcount(evaluation->candidates), limit = child_count;
  double row_count = lp_get_row_count(rmp->lp), pivot_count = child_count * get_max_pivots(rmp);
  double min_work = WORKER_PARAMETER(rmp->worker, MIN_PART_WORK);
  if (evaluation->method == EVALUATION_PIVOTS && min_work > 0)
    limit = fmin(limit, pivot_count / fmax(row_count / 2, 2 * min_work / (row_count * row_count)));
  return (int)fmax(1,
                   fmin(limit, 1 + worker_count_idle_helpers(rmp->worker, TASK_STRONG_BRANCHING)));
}

static void send_parts(const Evaluation *evaluation, int part_count) {
  g_autoptr(GByteArray) out = g_byte_array_new();
  node_encode_for_task(&evaluation->node, out);
  codec_put_int(out, evaluation->method);
  for (int k = 0; k < arrcount(evaluation->candidates); k++)
    decision_encode(evaluation->candidates[k].decision, out);
  for (int index = 1; index < part_count; index++)
    worker_send_part(evaluation->subproblem->rmp->worker, TASK_STRONG_BRANCHING,
                     (TaskPart){index, part_count}, out, evaluation->node.pool);
}

/* A reply has the estimates of all candidates, NAN outside its part. */
static void merge_reply(BranchCandidate *candidates, GBytes *reply) {
  ByteReader in = codec_open_reader(reply);
  for (int child = 0; in.left > 0 && child < 2 * arrcount(candidates); child++) {
    double estimate = codec_get_double(&in);
    if (!isnan(estimate)) candidates[child / 2].estimates[child % 2] = estimate;
  }
}

void evaluation_run(Subproblem *subproblem, EvaluationMethod method, BranchCandidate *candidates) {
  Evaluation evaluation = {subproblem, {}, method, candidates};
  for (int k = 0; k < arrcount(candidates); k++)
    candidates[k].estimates[0] = candidates[k].estimates[1] = NAN;
  int part_count = count_parts(&evaluation);
  if (part_count > 1 || method == EVALUATION_PRICING)
    evaluation.node = subproblem_serialize_lp(subproblem);
  if (part_count > 1) send_parts(&evaluation, part_count);
  evaluate_part(&evaluation, (TaskPart){0, part_count});
  for (int index = 1; index < part_count; index++) {
    g_autoptr(GBytes) reply =
        worker_take_reply(subproblem->rmp->worker, TASK_STRONG_BRANCHING, true);
    if (reply) merge_reply(candidates, reply);
  }
  node_clear(&evaluation.node);
}

void evaluation_serve_task(Worker *worker, const Task *task, GByteArray *reply) {
  ByteReader in = codec_open_reader(task->request);
  TaskPart part = task_decode_part(&in);
  Evaluation evaluation = {.node = node_decode_from_task(&in, task->shared_input)};
  evaluation.method = codec_get_int(&in);
  g_autoptr(Subproblem) subproblem = evaluation.subproblem =
      subproblem_deserialize(worker, &evaluation.node, &PROBING_SEARCH);
  int **sets = nullptr;
  while (subproblem && in.left > 0 && !in.failed) {
    arrput(sets, nullptr);
    BranchCandidate candidate = {decision_decode(subproblem->rmp, &in, &arrlast(sets)),
                                 .estimates = {NAN, NAN}};
    if (!in.failed) arrput(evaluation.candidates, candidate);
  }
  if (subproblem && (evaluation.method == EVALUATION_PRICING || rmp_solve_lp(subproblem->rmp)))
    evaluate_part(&evaluation, part);
  for (int k = 0; k < arrcount(evaluation.candidates); k++)
    codec_put(reply, evaluation.candidates[k].estimates, sizeof evaluation.candidates[k].estimates);
  for (int k = 0; k < arrcount(sets); k++) arrfree(sets[k]);
  arrfree(sets);
  arrfree(evaluation.candidates);
  node_clear(&evaluation.node);
}
