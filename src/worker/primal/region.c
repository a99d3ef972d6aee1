#include "worker/primal/region.h"

#include "base/partial_sort.h"
#include "worker/primal/heur_ruin_recreate.h"

/* The work limit is this times the square of the number of stops. */
enum { WORK_PER_STOP_PAIR = 100000 };

/* The host of the worker that solves a region. */
typedef struct {
  Worker *outer, *inner;
  const Plan *full_plan;
  bool *is_selected; /* by route of the whole plan; null if all are fixed */
  int *stops;        /* dynamic array: the stop of the whole instance for each of the region's */
  Plan *best;        /* in the region's terms; may be null */
  WorkUnits work_limit;
  int64_t annealing_steps; /* 0 for an exact search */
} Region;

/* Takes whole routes, and customers who were left out, by their distance from the centre. */
static void select_stops(Region *region, int size) {
  const Instance *instance = region->outer->instance;
  const Route *routes = region->full_plan->routes;
  int count = instance->stop_count - 1,
      centre = 1 + random_draw_below(&region->outer->random, count);
  g_autofree int *route_indices = g_new0(int, instance->stop_count); /* 1 + its index */
  for (int r = 0; r < arrcount(routes); r++)
    for (int k = 0; k < arrcount(routes[r].customers); k++)
      route_indices[routes[r].customers[k]] = r + 1;
  g_autofree SortEntry *order = g_new(SortEntry, count);
  for (int c = 1; c <= count; c++) {
    double distance =
        fmin(instance_distance(instance, centre, c), instance_distance(instance, c, centre));
    order[c - 1] = (SortEntry){distance * (1 + random_draw_unit(&region->outer->random)), c};
  }
  partial_sort_entries(order, count, count);
  g_autofree int *region_indices = g_new(int, instance->stop_count);
  arrput(region->stops, 0);
  region->best = plan_new();
  for (int k = 0; k < count && arrcount(region->stops) <= size; k++) {
    int r = route_indices[order[k].index] - 1;
    if (r < 0) arrput(region->stops, order[k].index);
    if (r < 0 || region->is_selected[r]) continue;
    region->is_selected[r] = true;
    for (int i = 0; i < arrcount(routes[r].customers); i++) {
      region_indices[routes[r].customers[i]] = arrcount(region->stops);
      arrput(region->stops, routes[r].customers[i]);
    }
    route_map_customers(plan_append_copy(region->best, &routes[r]), region_indices);
  }
}

static bool is_route_fixed(const Region *region, int route) {
  return !region->is_selected || !region->is_selected[route];
}

/* With the vehicles that the other routes leave. */
static Instance *create_instance(const Region *region) {
  Instance *subinstance =
      instance_new_subset(region->outer->instance, region->stops, arrcount(region->stops));
  for (int r = 0; r < arrcount(region->full_plan->routes); r++) {
    VehicleType *type = &subinstance->fleet[region->full_plan->routes[r].type];
    if (is_route_fixed(region, r) && type->count != VEHICLES_UNLIMITED) type->count--;
  }
  return subinstance;
}

static bool is_region_cancelled(void *context) {
  const Region *region = context;
  return (region->inner && region->inner->work > region->work_limit) ||
         worker_is_cancelled(region->outer);
}

static double get_region_cutoff(void *context) {
  const Region *region = context;
  return region->best ? region->best->cost : INFINITY;
}

static const Plan *get_region_incumbent(void *context) { return ((Region *)context)->best; }

static void accept_region_plan(void *context, const Plan *plan) {
  Region *region = context;
  plan_free(region->best);
  region->best = plan_copy(plan);
}

/* Depth first. Returns whether the search finished. */
static bool search_tree(Region *region) {
  Node *open = nullptr;
  arrput(open, node_new_root());
  while (arrlen(open) > 0 && !is_region_cancelled(region)) {
    Node node = arrpop(open);
    NodeOutcome outcome;
    worker_solve(region->inner, &node, &outcome, &region->outer->error);
    for (int k = 0; k < arrcount(outcome.open); k++) arrput(open, outcome.open[k]);
    arrfree(outcome.open);
    node_clear(&node);
  }
  bool is_solved = arrlen(open) == 0;
  nodes_free(open);
  return is_solved;
}

static void anneal_routes(Region *region) {
  region->work_limit = INT64_MAX;

  ruin_recreate_start_from_incumbent(region->inner);
  ruin_recreate_run(region->inner, region->annealing_steps);
}

/* Returns whether the region was solved to optimality. */
static bool solve_region(Region *region, const Instance *subinstance) {
  region->work_limit =
      (WorkUnits)WORK_PER_STOP_PAIR * subinstance->stop_count * subinstance->stop_count;
  Settings settings = *region->outer->settings;
  settings.without |= 1U << TECHNIQUE_REGIONS;
  /* Without an incumbent, an unfinished search would waste the work that led to it. */
  if (!region->best)
    region->work_limit *= 4;
  else if (region->annealing_steps == 0)
    settings.without |= 1U << TECHNIQUE_RUIN_RECREATE;
  settings.root_only = false;
  settings.threads = 1;
  settings.observer = nullptr;
  settings.debug_solution = nullptr;
  GET_PARAMETER(&settings, DIVING_MAX_FRACTION) = 0;
  GET_PARAMETER(&settings, ANNEALING_FRACTION) = 0;
  Phase phase = stats_switch(region->outer->stats, PHASE_HEURISTIC);
  Stats stats = {};
  WorkerHost host = {{is_region_cancelled, region},
                     get_region_cutoff,
                     get_region_incumbent,
                     .offer_plan = accept_region_plan};
  LoadingOracle *oracle = oracle_new(subinstance, &settings, &stats, &host.cancellation);
  region->inner = worker_new(subinstance, &settings, oracle, &stats, &host, 0);
  region->outer->inner_worker = region->inner;
  if (region->annealing_steps > 0) anneal_routes(region);
  bool is_solved = region->annealing_steps == 0 && search_tree(region);
  region->outer->inner_worker = nullptr;
  region->outer->work += region->inner->work;
  region->outer->stats->exact_checks += stats.exact_checks;
  worker_free(region->inner);
  oracle_free(oracle);
  stats_switch(region->outer->stats, phase);
  return is_solved;
}

static Plan *copy_fixed_routes(const Region *region) {
  Plan *plan = plan_new();
  for (int r = 0; r < arrcount(region->full_plan->routes); r++)
    if (is_route_fixed(region, r)) plan_append_copy(plan, &region->full_plan->routes[r]);
  return plan;
}

static void clear_region(Region *region) {
  plan_free(region->best);
  arrfree(region->stops);
}

/* Clears the region. Returns the whole plan if the region's part is cheaper than `cost`. */
static Plan *finish_region(Region *region, double cost) {
  Plan *plan = get_region_cutoff(region) < cost ? copy_fixed_routes(region) : nullptr;
  for (int r = 0; plan && r < arrcount(region->best->routes); r++)
    route_map_customers(plan_append_copy(plan, &region->best->routes[r]), region->stops);
  if (plan) plan->cost = plan_compute_cost(region->outer->instance, plan);
  clear_region(region);
  return plan;
}

static Plan *improve_plan(Worker *worker, const Plan *plan, int size, int64_t annealing_steps,
                          bool *is_solved) {
  /* The cancellation token may replace the host's plan meanwhile. */
  g_autoptr(Plan) full_plan = plan_copy(plan);
  g_autofree bool *is_selected = g_new0(bool, arrlen(full_plan->routes) + 1);
  Region region = {.outer = worker,
                   .full_plan = full_plan,
                   .is_selected = is_selected,
                   .annealing_steps = annealing_steps};
  select_stops(&region, size);
  g_autoptr(Instance) subinstance = create_instance(&region);
  double cost = region.best->cost = plan_compute_cost(subinstance, region.best);
  *is_solved = solve_region(&region, subinstance);
  /* The same routes in another order may differ by rounding. */
  return finish_region(&region, cost - cost_tolerance(full_plan->cost));
}

Plan *region_improve_plan(Worker *worker, const Plan *plan, int size, bool *is_solved) {
  return improve_plan(worker, plan, size, 0, is_solved);
}

Plan *region_anneal_plan(Worker *worker, const Plan *plan, int size, int64_t steps) {
  return improve_plan(worker, plan, size, steps, &(bool){false});
}

Plan *region_remove_routes(Worker *worker, const Plan *plan, int size) {
  g_autofree bool *is_selected = g_new0(bool, arrlen(plan->routes) + 1);
  Region region = {.outer = worker, .full_plan = plan, .is_selected = is_selected};
  select_stops(&region, size);
  Plan *rest = copy_fixed_routes(&region);
  clear_region(&region);
  return rest;
}

Plan *region_complete_plan(Worker *worker, const Plan *partial) {
  Region region = {.outer = worker, .full_plan = partial};
  region.stops = plan_get_left_out(worker->instance, partial);
  arrins(region.stops, 0, 0);
  g_autoptr(Instance) subinstance = create_instance(&region);
  solve_region(&region, subinstance);
  return finish_region(&region, INFINITY);
}
