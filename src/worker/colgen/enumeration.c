#include "worker/colgen/enumeration.h"

#include "worker/debug_solution.h"

/* The work of one label, and of the later scans of one route. */
constexpr double WORK_PER_LABEL = 1000;
constexpr double WORK_PER_ROUTE = 3000;
constexpr double BYTES_PER_ROUTE = 1000;

double enumeration_get_gap(const Worker *worker, double bound) {
  double cutoff_bound = worker_get_cutoff_bound(worker);
  return cutoff_bound - bound + cost_tolerance(cutoff_bound);
}

static int get_max_route_length(const Rmp *rmp) {
  int length = 1;
  for (int j = 0; j < arrcount(rmp->columns); j++)
    if (rmp_get_value(rmp, j) > ZERO_TOLERANCE) length = MAX(length, rmp_get_route(rmp, j).count);
  return length;
}

/* The limits follow the work so far, so that enumeration never dominates the run. */
static EnumerationOptions get_options(const Subproblem *subproblem, EnumerationScope scope,
                                      double gap) {
  const Worker *worker = subproblem->rmp->worker;
  double work =
      fmin((double)worker_get_run_work(worker) + WORKER_PARAMETER(worker, ENUMERATION_MIN_WORK),
           WORKER_PARAMETER(worker, ENUMERATION_MAX_WORK));
  if (scope == ENUMERATION_PARTIAL) work *= WORKER_PARAMETER(worker, ENUMERATION_PARTIAL_FRACTION);
  double route_capacity =
      fmax(100, worker->settings->memory_limit / (BYTES_PER_ROUTE * worker->instance->type_count));
  int length = get_max_route_length(subproblem->rmp);

  return (EnumerationOptions){
      .rule = ENUMERATE_POOL,
      .below = gap,
      .abort_below = scope == ENUMERATION_PARTIAL ? 0 : gap,
      .beam = (int)fmax(1, fmin(work / (WORK_PER_LABEL * length), 4 * route_capacity / length)),
      .max_routes =
          (int)fmin(fmin(work / WORK_PER_ROUTE, WORKER_PARAMETER(worker, ENUMERATION_MAX_ROUTES)),
                    route_capacity)};
}

Enumeration enumeration_run(Subproblem *subproblem, EnumerationScope scope, double gap) {
  EnumerationOptions options = get_options(subproblem, scope, gap);
  RouteList routes = {};
  double growth_exponent = 0;
  int type_count = subproblem->rmp->worker->instance->type_count;
  for (int k = 0; k < type_count && options.below >= options.abort_below; k++) {
    PricerLease lease = network_acquire_pricer(subproblem->network, k);
    EnumerationResult result = pricer_enumerate(lease.pricer, &options, &routes);
    if (result.complete_below < options.below) growth_exponent = result.growth_exponent;
    options.below = result.complete_below;
    network_release_pricer(&lease);
  }
  return (Enumeration){routes, options.below, subproblem->pricing.bound, growth_exponent};
}

void enumeration_clear(Enumeration *enumeration) { route_list_clear(&enumeration->routes); }

/* Where two orders of a set cost the same, the one that enumeration keeps may belong to another
 * node under such a decision. */
static bool has_order_dependent_decision(const Rmp *rmp) {
  for (int c = 0; c < arrcount(rmp->cuts); c++)
    if (cut_kind_is_decision(rmp->cuts[c].kind)) return true;
  return false;
}

Subproblem *enumeration_create_node(Subproblem *subproblem, Enumeration *enumeration) {
  Rmp *rmp = subproblem->rmp;
  rmp->worker->stats->enumerated_routes += route_list_count(&enumeration->routes);
  bool was_contained = debug_solution_is_contained(rmp) && !has_order_dependent_decision(rmp);
  Subproblem *enumerated = subproblem_new_enumerated(
      subproblem, subproblem->policy, &enumeration->routes, subproblem->pricing.duals);
  debug_solution_check_kept(enumerated->rmp, was_contained, "enumeration");
  return enumerated;
}
