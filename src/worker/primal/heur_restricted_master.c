#include "worker/primal/heur_restricted_master.h"

#include "worker/primal/heur_pool_diving.h"
#include "worker/tree/node_codec.h"
#include "worker/tree/node_solver.h"

double restricted_master_search_tree(Subproblem *root, WorkUnits total_work) {
  Worker *worker = root->rmp->worker;
  WorkUnits start_work = worker->work, work_limit = total_work / 5;
  NodeOutcome outcome = {.abandoned_bound = INFINITY};
  node_solver_run(root, &outcome);

  /* The first plunge gets more work, since nothing is gained until it reaches a leaf. */
  for (bool is_first_plunge = true;
       arrlen(outcome.open) > 0 && !worker_is_cancelled(worker) &&
       worker->work - start_work <= (is_first_plunge ? 3 : 1) * work_limit;) {
    Node node = arrpop(outcome.open);
    int open_count = arrcount(outcome.open);
    g_autoptr(Subproblem) subproblem = node.bound <= worker_get_cutoff_bound(worker)
                                           ? subproblem_deserialize(worker, &node, &PROBING_SEARCH)
                                           : nullptr;
    node_clear(&node);
    if (!subproblem) continue;
    node_solver_run(subproblem, &outcome);
    is_first_plunge &= arrcount(outcome.open) > open_count;
  }
  double bound =
      worker->error ? -INFINITY : fmin(outcome.abandoned_bound, worker_get_cutoff(worker));
  for (int k = 0; k < arrcount(outcome.open); k++) bound = fmin(bound, outcome.open[k].bound);
  nodes_free(outcome.open);
  return bound;
}

bool restricted_master_is_due(const Subproblem *subproblem) {
  return primal_is_due(&HEUR_RESTRICTED_MASTER, subproblem, TIMING_AFTER_ENUMERATION);
}

void restricted_master_run(Subproblem *subproblem, Enumeration *partial) {
  Rmp *rmp = subproblem->rmp;
  Worker *worker = rmp->worker;

  PrimalCall call = primal_begin_call(worker, &HEUR_RESTRICTED_MASTER);
  pool_diving_collect_routes(rmp, &partial->routes);
  worker->stats->enumerated_routes += route_list_count(&partial->routes);
  g_autoptr(Subproblem) restricted = subproblem_new_enumerated(
      subproblem, &PROBING_SEARCH, &partial->routes, subproblem->pricing.duals);
  /* The routes would be lost, so the search takes an idle helper even above the task limit. */
  if (primal_delegate(worker, &HEUR_RESTRICTED_MASTER, restricted) ||
      worker_count_helper_ranks(worker) > 0)
    return;
  double bound_outside = partial->bound + partial->threshold - cost_tolerance(partial->bound);
  rmp->bound = fmax(rmp->bound, fmin(bound_outside, restricted_master_search_tree(
                                                        restricted, primal_get_base_work(worker))));
  primal_end_call(&call);
}

static double get_work_fraction(const Subproblem *subproblem, PrimalTiming) {
  return WORKER_PARAMETER(subproblem->rmp->worker, SUBMIP_FRACTION);
}

static void serve_task(Worker *worker, const Node *node, WorkUnits sender_work) {
  PrimalCall call = primal_begin_call(worker, &HEUR_RESTRICTED_MASTER);
  g_autoptr(Subproblem) restricted = subproblem_deserialize(worker, node, &PROBING_SEARCH);
  if (restricted) restricted_master_search_tree(restricted, sender_work);
  primal_end_call(&call);
}

/* It needs the enumeration, so colgen/reduction.c runs it and the scheduler does not. */
const PrimalHeuristic HEUR_RESTRICTED_MASTER = {.name = "restricted-master",
                                                .technique = TECHNIQUE_RESTRICTED_MASTER,
                                                .timings = TIMING_AFTER_ENUMERATION,
                                                .get_work_fraction = get_work_fraction,
                                                .serve = serve_task,
                                                .create_task_node = subproblem_serialize};
