/* A reply says whether the enumeration reached the gap, and if so has its routes. Otherwise that of
 * a TASK_FIXING has the partial enumeration and the graphs. */
#include "worker/colgen/remote_reduction.h"

#include "worker/colgen/network_parts.h"
#include "worker/colgen/reduction_steps.h"
#include "worker/debug_solution.h"
#include "worker/primal/heur_restricted_master.h"
#include "worker/tree/node_codec.h"

/* The helpers use this rank's gap. A cutoff of their own might come from a plan that the
 * coordinator does not have yet when it saves this node. */
void remote_reduction_start(Subproblem *subproblem, RemoteReduction *reduction, int part_count,
                            ReductionGoals goals) {
  Worker *worker = subproblem->rmp->worker;
  const PricingHistory *history = &subproblem->pricing;
  subproblem_cancel_reduction(subproblem, reduction);
  g_autoptr(GByteArray) out = g_byte_array_new();
  Node node = subproblem_serialize(subproblem);
  node_encode(&node, out);
  node_clear(&node);
  codec_put(out, &goals, sizeof goals);
  codec_put_double(out, reduction_get_gap(subproblem));
  codec_put_long(out, worker_get_run_work(worker));
  codec_put_long(out, history->work[STAGE_EXACT]);
  codec_put(out, history->duals, arrlenu(history->duals) * sizeof *history->duals);
  for (int index = 0; index < part_count; index++)
    worker_send_part(worker, reduction->kind, (TaskPart){index, part_count}, out, nullptr);
  reduction->part_count = reduction->pending_count = part_count;
  reduction->bound = history->bound;
}

/* The helper. */

static void reduce_part(Subproblem *subproblem, TaskKind kind, ReductionGoals goals, double gap,
                        GByteArray *reply) {
  Worker *worker = subproblem->rmp->worker;
  bool should_fix = kind == TASK_FIXING && worker_is_enabled(worker, TECHNIQUE_ARC_FIXING);
  bool has_bounds = rmp_solve_lp(subproblem->rmp) &&
                    reduction_compute_completion_bounds(subproblem, gap, should_fix);
  g_auto(Enumeration) partial = {.threshold = -INFINITY};
  g_auto(Enumeration) full = {.threshold = -INFINITY};
  if (has_bounds && (goals.should_enumerate || goals.should_search))
    partial = enumeration_run(subproblem, ENUMERATION_PARTIAL, gap);
  if (goals.should_enumerate && partial.threshold < gap &&
      reduction_is_within_reach(worker, &partial, gap))
    full = enumeration_run(subproblem, ENUMERATION_FULL, gap);
  const Enumeration *best = partial.threshold >= gap ? &partial : &full;
  bool is_complete = goals.should_enumerate && best->threshold >= gap;
  codec_put_int(reply, is_complete);
  if (is_complete) route_list_encode(&best->routes, reply);
  if (is_complete || kind != TASK_FIXING) return;

  codec_put_double(reply, goals.should_search ? partial.threshold : -INFINITY);
  route_list_encode(goals.should_search ? &partial.routes : &(RouteList){}, reply);
  if (has_bounds && should_fix) reduction_fix_arcs(subproblem->network);
  for (int k = 0; k < worker->instance->type_count; k++)
    graph_encode(&subproblem->network->graphs[k], reply);
}

void remote_reduction_serve_task(Worker *worker, const Task *task, GByteArray *reply) {
  ByteReader in = codec_open_reader(task->request);
  TaskPart part = task_decode_part(&in);
  Node node = node_decode(&in);
  g_autoptr(Subproblem) subproblem = subproblem_deserialize(worker, &node, &PROBING_SEARCH);
  node_clear(&node);
  if (!subproblem) return;
  ReductionGoals goals;
  codec_get(&in, &goals, sizeof goals);
  double gap = codec_get_double(&in);
  worker_set_remote_work(worker, codec_get_long(&in) - worker->work);
  PricingHistory *history = &subproblem->pricing;
  history->work[STAGE_EXACT] = codec_get_long(&in);
  arrresize(history->duals, lp_get_row_count(subproblem->rmp->lp));
  codec_get(&in, history->duals, arrlenu(history->duals) * sizeof *history->duals);
  network_keep_part(subproblem->network, part);
  reduce_part(subproblem, task->kind, goals, gap, reply);
}

/* The node's rank. */

/* The node's graphs are still those that the helper started from. */
static void apply_fixing(Subproblem *subproblem, ByteReader *reply) {
  Rmp *rmp = subproblem->rmp;
  g_auto(Enumeration)
      partial = {.threshold = codec_get_double(reply), .bound = subproblem->fixing.bound};
  route_list_decode(&partial.routes, rmp->worker->instance, reply);
  if (partial.threshold >= 0) restricted_master_run(subproblem, &partial);
  bool was_contained = debug_solution_is_contained(rmp);
  for (int k = 0; k < rmp->worker->instance->type_count; k++) {
    Graph *graph = &rmp->network->graphs[k], fixed = graph_decode(graph, reply);
    fixed.enforces_weight = graph->enforces_weight;
    graph_clear(graph);
    *graph = fixed;
  }
  reduction_apply_fixed_arcs(rmp, was_contained);
  reduction_record(subproblem, subproblem->fixing.bound);
}

static Subproblem *collect_replies(Subproblem *subproblem, RemoteReduction *reduction, bool wait) {
  Worker *worker = subproblem->rmp->worker;
  while (reduction->pending_count > 0) {
    g_autoptr(GBytes) reply = worker_take_reply(worker, reduction->kind, wait);
    if (!reply) return nullptr;
    reduction->pending_count--;
    ByteReader in = codec_open_reader(reply);
    if (codec_get_int(&in)) {
      route_list_decode(&reduction->routes, worker->instance, &in);
      continue;
    }
    if (reduction->kind == TASK_FIXING) apply_fixing(subproblem, &in);
    subproblem_cancel_reduction(subproblem, reduction);
  }
  if (reduction->part_count == 0) return nullptr;
  if (reduction->part_count > 1) network_remove_duplicate_routes(worker, &reduction->routes);
  Enumeration enumeration = {.routes = reduction->routes};
  *reduction = (RemoteReduction){reduction->kind, .bound = reduction->bound};
  return enumeration_create_node(subproblem, &enumeration);
}

Subproblem *remote_reduction_collect(Subproblem *subproblem, bool wait) {
  Subproblem *enumerated = collect_replies(subproblem, &subproblem->enumeration, wait);
  return enumerated ? enumerated : collect_replies(subproblem, &subproblem->fixing, wait);
}
