#include "worker/branching/branch_rule.h"
#include "worker/branching/clustering.h"
#include "worker/branching/evaluation.h"
#include "worker/branching/strong_branching.h"
#include "worker/colgen/arc_scoring.h"
#include "worker/colgen/dual_ascent.h"
#include "worker/colgen/remote_pricing.h"
#include "worker/colgen/remote_reduction.h"
#include "worker/cuts/separation.h"
#include "worker/cuts/separation_parts.h"
#include "worker/debug_solution.h"
#include "worker/helper_threads.h"
#include "worker/primal/crossover.h"
#include "worker/primal/scheduler.h"
#include "worker/rmp/load_checks.h"
#include "worker/tree/node_codec.h"
#include "worker/tree/node_solver.h"

Worker *worker_new(const Instance *instance, const Settings *settings, LoadingOracle *oracle,
                   Stats *stats, const WorkerHost *host, int rank) {
  Worker *worker = g_new(Worker, 1);
  *worker = (Worker){.instance = instance,
                     .settings = settings,
                     .oracle = oracle,
                     .stats = stats,
                     .host = host,
                     .cancellation = &host->cancellation,
                     .thread_pool = thread_pool_new(settings->threads),
                     .rank = rank,
                     .random = {settings->seed + ((uint64_t)rank << 32)}};
  separation_register_stats(stats);
  branching_register_stats(stats);
  worker->primal = primal_state_new(worker);
  return worker;
}

void worker_free(Worker *worker) {
  if (!worker) return;
  helper_threads_free(worker->helper_threads);
  pricing_cache_free(worker->pricing_cache);
  pricing_workspace_free(worker->pricing);
  pool_cache_free(worker->pool_cache);
  primal_state_free(worker->primal);
  clusters_free(worker->clusters);
  thread_pool_free(worker->thread_pool);
  g_clear_error(&worker->error);

  route_count_bound_clear(&worker->route_count_bound);
  g_free(worker);
}

int64_t worker_get_work(const Worker *worker) { return worker->work; }
void worker_set_remote_work(Worker *worker, int64_t work) { worker->remote_work = work; }

WorkUnits worker_get_current_work(const Worker *worker) {
  WorkUnits work = 0;
  for (; worker; worker = worker->inner_worker) {
    work += worker->work;
    if (worker->active_pricer)
      work += pricer_get_work(worker->active_pricer) - worker->pricer_start_work;
  }
  return work;
}

void worker_offer_plan(Worker *worker, const Plan *plan) {
  const Plan *incumbent = worker_get_incumbent(worker);
  g_autoptr(Plan) combined = incumbent ? crossover_run(worker->instance, plan, incumbent) : nullptr;
  if (combined) plan = combined;
  if (plan->cost < worker_get_cutoff(worker))
    worker->host->offer_plan(worker->cancellation->context, plan);
}

double worker_estimate_route_length(const Worker *worker) {
  const Plan *incumbent = worker_get_incumbent(worker);
  if (!incumbent)
    return (worker->instance->stop_count - 1) / fmax(1, worker->route_count_bound.full_count);
  int route_counts[MAX_VEHICLE_TYPES] = {}, customer_counts[MAX_VEHICLE_TYPES] = {};
  for (int r = 0; r < arrcount(incumbent->routes); r++) {
    route_counts[incumbent->routes[r].type]++;
    customer_counts[incumbent->routes[r].type] += arrcount(incumbent->routes[r].customers);
  }
  double length = 0;
  for (int k = 0; k < worker->instance->type_count; k++)
    length = fmax(length, customer_counts[k] / fmax(1, route_counts[k]));
  return length;
}

/* Load checks make each iteration of column generation several times slower. */
bool worker_is_large(const Worker *worker) {
  double size = (worker->instance->stop_count - 1) * worker_estimate_route_length(worker);
  return size * (loading_is_active(worker) ? 4 : 1) >= WORKER_PARAMETER(worker, LARGE_MIN_SIZE);
}

void worker_initialize_root_master(Rmp *rmp) {
  Worker *worker = rmp->worker;
  const Instance *instance = worker->instance;
  CapacityDemand demand = {};
  int required_count = 0;
  for (int c = 1; c < instance->stop_count; c++) {
    for (int type = 0; type < instance->type_count; type++) {
      RouteView route = {type, 1, &c};
      if (route_is_resource_feasible(instance, route))
        rmp_add_column(rmp, route_list_add(&rmp->own_routes, instance, route));
    }
    if (rmp->service[c] != SERVICE_REQUIRED) continue;
    capacity_add_customer(worker, c, &demand);
    required_count++;
  }
  FleetRange range = rmp->fleet[0];
  if (required_count && worker_is_enabled(worker, TECHNIQUE_CAPACITY_CUTS))
    range.low = CLAMP(capacity_count_vehicles(instance, demand), range.low, range.high);
  rmp_set_fleet(rmp, 0, range);
  debug_solution_check_kept(rmp, true, "the root's relaxation");
}

/* Returns the root with its trivial bound, after the search for a first plan. */
static Node start_root(Worker *worker, const Node *node) {
  Node root = node_ref(node);
  root.bound = fmax(root.bound, bound_compute_trivial(worker->instance, worker->cancellation));
  worker_raise_bound(worker, root.bound);
  primal_find_initial_plan(worker);
  return root;
}

static void process_node(Worker *worker, const Node *node, bool is_new_root, NodeOutcome *outcome) {
  outcome->root_bound = node->bound;
  if (node->bound > worker_get_cutoff_bound(worker)) return;
  bool is_too_large = !node->pool && !pricing_fits_in_memory(worker);
  outcome->exceeds_memory_limit = is_too_large;
  while (is_too_large && !worker_is_cancelled(worker) && primal_run_round(worker)) continue;
  if (worker_is_cancelled(worker)) {
    arrput(outcome->open, node_ref(node));
    return;
  }
  if (is_too_large) {
    outcome->abandoned_bound = node->bound;

    return;
  }

  g_autoptr(Subproblem) subproblem = subproblem_deserialize(worker, node, &MAIN_SEARCH);
  if (!subproblem) return;
  if (is_new_root) worker_initialize_root_master(subproblem->rmp);
  arc_scoring_apply(subproblem->rmp, is_new_root);
  bool is_unconverged_root = node->depth == 0 && subproblem->network &&
                             !subproblem->is_elementary && !subproblem_has_converged(subproblem);
  if ((is_new_root || is_unconverged_root) && worker_is_enabled(worker, TECHNIQUE_DUAL_ASCENT) &&
      worker_is_large(worker))
    dual_ascent_run(subproblem);
  node_solver_run(subproblem, outcome);
}

/* Ends a public call that began at `start_work`. Returns false if it failed. */
static bool finish_call(Worker *worker, WorkUnits start_work, GError **error) {
  worker->stats->effort += worker->work - start_work;
  if (!worker->error) return true;
  g_propagate_error(error, g_steal_pointer(&worker->error));
  return false;
}

bool worker_solve(Worker *worker, const Node *node, NodeOutcome *outcome, GError **error) {
  WorkUnits start_work = worker->work;
  *outcome = (NodeOutcome){.abandoned_bound = INFINITY};
  worker->stats->nodes++;
  bool is_new_root = g_bytes_get_size(node->state) == 0;
  Node current = is_new_root ? start_root(worker, node) : node_ref(node);
  process_node(worker, &current, is_new_root, outcome);
  node_clear(&current);
  if (worker->helper_threads && worker_is_cancelled(worker)) helper_threads_stop(worker);
  if (worker->error) nodes_free(g_steal_pointer(&outcome->open));
  return finish_call(worker, start_work, error);
}

static void serve_load_checks(Worker *worker, const Task *task, GByteArray *reply) {
  ByteReader in = codec_open_reader(task->request);
  oracle_serve_request(worker->oracle, &in, reply);
}

GBytes *worker_serve_task(Worker *worker, const Task *task, GError **error) {
  static void (*const handlers[TASK_KIND_COUNT])(Worker *, const Task *, GByteArray *) = {
      [TASK_LOAD_CHECKS] = serve_load_checks,
      [TASK_STRONG_BRANCHING] = evaluation_serve_task,
      [TASK_PRIMAL] = primal_serve_task,
      [TASK_PRICING] = remote_pricing_serve_task,
      [TASK_LOOKAHEAD] = remote_pricing_serve_task,
      [TASK_SEPARATION] = separation_parts_serve_task,
      [TASK_FIXING] = remote_reduction_serve_task,
      [TASK_ENUMERATION] = remote_reduction_serve_task};
  WorkUnits start_work = worker->work;
  GByteArray *out = g_byte_array_new();
  handlers[task->kind](worker, task, out);
  primal_exempt_work(worker, worker->work - start_work);
  g_autoptr(GBytes) reply = g_byte_array_free_to_bytes(out);
  return finish_call(worker, start_work, error) ? g_steal_pointer(&reply) : nullptr;
}

bool worker_improve(Worker *worker, bool *is_worthwhile, GError **error) {
  WorkUnits start_work = worker->work;
  *is_worthwhile = primal_run_round(worker);
  if (worker->helper_threads && worker_is_cancelled(worker)) helper_threads_stop(worker);
  return finish_call(worker, start_work, error);
}
