#include "support/explicit_master.h"

#include "support/brute.h"
#include "support/solve_case.h"
#include "support/test.h"

enum { MAX_ROUTES = 1000, MAX_PLANS = 5000 };

typedef struct {
  ExplicitMaster *master;
  int type;        /* whose routes are being listed */
  uint32_t *masks; /* by route: a bit for each customer */
  int *selected;   /* the routes of the partial plan */
  int used[MAX_VEHICLE_TYPES];
} PlanSearch;

static void add_route(void *context, const int *customers, int count, double) {
  PlanSearch *search = context;
  uint32_t mask = 0;
  for (int k = 0; k < count; k++) mask |= 1U << customers[k];
  arrput(search->masks, mask);
  route_list_add(&search->master->routes, search->master->host.instance,
                 (RouteView){search->type, count, customers});
}

static void add_plan(PlanSearch *search) {
  const Instance *instance = search->master->host.instance;
  for (int k = 0; k < instance->type_count && instance->use_all_vehicles; k++)
    if (search->used[k] != instance->fleet[k].count) return;
  int *plan = nullptr;
  for (int k = 0; k < arrcount(search->selected); k++) arrput(plan, search->selected[k]);
  arrput(search->master->plans, plan);
}

/* The first customer of `unserved` is either left out, or on one of its routes. */
static void list_plans(PlanSearch *search, uint32_t unserved) {
  const ExplicitMaster *master = search->master;
  const Instance *instance = master->host.instance;
  if (arrcount(master->plans) > MAX_PLANS) return;
  if (!unserved) {
    add_plan(search);
    return;
  }
  int first = __builtin_ctz(unserved);
  if (instance->stops[first].penalty < INFINITY) list_plans(search, unserved & (unserved - 1));
  for (int r = 0; r < arrcount(search->masks); r++) {
    int type = master->routes.routes[r].type;
    if (!(search->masks[r] >> first & 1) || (search->masks[r] & ~unserved) ||
        search->used[type] == instance->fleet[type].count)
      continue;
    search->used[type]++;
    arrput(search->selected, r);
    list_plans(search, unserved & ~search->masks[r]);
    arrtrim(search->selected, arrcount(search->selected) - 1);
    search->used[type]--;
  }
}

ExplicitMaster *explicit_master_new(const Instance *instance, MasterKind kind, uint64_t seed) {
  Settings settings = settings_default();
  g_autoptr(ExplicitMaster) master = g_new(ExplicitMaster, 1);
  *master = (ExplicitMaster){kind, seed, .host = host_state_new(instance, &settings)};
  PlanSearch search = {.master = master};
  for (; search.type < instance->type_count; search.type++)
    if (instance->fleet[search.type].count > 0)
      brute_visit_routes(instance, search.type, add_route, &search);
  if (arrcount(search.masks) <= MAX_ROUTES) list_plans(&search, (1U << instance->stop_count) - 2);
  arrfree(search.masks);
  arrfree(search.selected);
  if (!master->plans || arrcount(master->plans) > MAX_PLANS) return nullptr;
  master->fixture = worker_fixture_new(&master->host);
  return g_steal_pointer(&master);
}

void explicit_master_free(ExplicitMaster *master) {
  if (!master) return;
  worker_fixture_free(master->fixture);
  plan_free(master->host.incumbent);
  route_list_clear(&master->routes);
  for (int p = 0; p < arrcount(master->plans); p++) arrfree(master->plans[p]);
  arrfree(master->plans);
  g_free(master);
}

void explicit_master_run_series(int seed_count, void (*check)(ExplicitMaster *master)) {
  uint64_t first_seed = series_get_first_seed();
  for (int k = 0; k < series_scale_count(seed_count); k++) {
    TestInstanceParams params = generator_draw_params(first_seed + k, 5, 7);
    generator_set_feature(&params, FEATURE_FAR_DEPOT, true);
    /* The checks compare LP values with an absolute tolerance. */
    generator_set_feature(&params, FEATURE_HUGE_COSTS, false);
    generator_set_feature(&params, FEATURE_MIXED_COSTS, false);
    g_autoptr(Instance) instance = generator_new_instance(params);
    for (MasterKind kind = MASTER_PRICED; kind <= MASTER_ENUMERATED; kind++) {
      g_autoptr(ExplicitMaster) master = explicit_master_new(instance, kind, params.seed);
      if (master) check(master);
    }
  }
}

static void randomize_costs(Rmp *rmp, uint64_t seed) {
  Random random = {seed};
  for (int j = 0; j < arrcount(rmp->columns); j++)
    lp_set_cost(rmp->lp, rmp->base_row_count + j, 1 + 0.3 * random_draw_unit(&random));
  for (int c = 1; c < rmp->worker->instance->stop_count; c++)
    if (rmp->service[c] == SERVICE_OPTIONAL) lp_set_cost(rmp->lp, c, random_draw_unit(&random));
}

Subproblem *explicit_master_solve_root(ExplicitMaster *master, ColumnCosts costs) {
  Worker *worker = master->fixture->worker;
  PricingNetwork *network = master->kind == MASTER_PRICED ? network_new_root(worker) : nullptr;
  Subproblem *root = subproblem_new(worker, &PROBING_SEARCH, network, 0, -INFINITY);
  Rmp *rmp = root->rmp;
  for (int r = 0; r < route_list_count(&master->routes); r++)
    rmp_add_column(rmp, route_list_add(&rmp->own_routes, worker->instance,
                                       route_list_get(&master->routes, r)));
  rmp_set_artificial_cost(rmp, 100 * (1 + worker->instance->cost_upper_bound));
  if (costs == COSTS_RANDOM) randomize_costs(rmp, master->seed);
  assert_true(rmp_solve_lp(rmp));
  assert_false(rmp_uses_artificials(rmp));
  return root;
}

static bool has_value(const int *values, int value) {
  for (int k = 0; k < arrcount(values); k++)
    if (values[k] == value) return true;
  return false;
}

int compute_cut_coefficient(const Instance *instance, const Cut *cut, RouteView route,
                            bool has_full_memory) {
  int entry_count = 0, whole_count = 0, numerator = 0;
  bool has_halves = cut->kind != CUT_RANK_ONE;
  int denominator = has_halves ? 2 : cut->multipliers.denominator;
  for (int k = 0, from = 0; k < route.count; from = route.customers[k++]) {
    int to = route.customers[k];
    if (!has_full_memory && !has_value(cut->memory, from * instance->stop_count + to))
      numerator = 0;
    if (!has_value(cut->customers, to)) continue;
    entry_count += !has_value(cut->customers, from);
    int index = route_find_customer((RouteView){0, arrcount(cut->customers), cut->customers}, to);
    numerator += has_halves ? 1 : cut->multipliers.numerators[index];
    whole_count += numerator / denominator;
    numerator %= denominator;
  }
  switch (cut->kind) {
  case CUT_SUBSET_ROW:
  case CUT_RANK_ONE:
    return whole_count;
  case CUT_CAPACITY:
    return has_full_memory ? entry_count > 0 : entry_count;
  case CUT_EDGE:
  case CUT_FEW_ENTRIES:
  case CUT_MANY_ENTRIES:
    return entry_count;
  }
  fail_msg("no reference coefficient for cut kind %d", cut->kind);
  return 0;
}

double compute_cut_violation(const Cut *cut, double activity) {
  return cut_kind_is_at_least(cut->kind) ? cut->limit - activity : activity - cut->limit;
}

double compute_cut_activity(const Rmp *rmp, const Cut *cut, bool has_full_memory) {
  double activity = 0;
  for (int j = 0; j < arrcount(rmp->columns); j++)
    if (rmp_get_value(rmp, j) != 0)
      activity +=
          rmp_get_value(rmp, j) * compute_cut_coefficient(rmp->worker->instance, cut,
                                                          rmp_get_route(rmp, j), has_full_memory);
  return activity;
}

static uint32_t get_served_mask(const ExplicitMaster *master, const int *plan) {
  uint32_t mask = 0;
  for (int k = 0; k < arrcount(plan); k++) {
    RouteView route = route_list_get(&master->routes, plan[k]);
    for (int i = 0; i < route.count; i++) mask |= 1U << route.customers[i];
  }
  return mask;
}

static bool satisfies_rows(const ExplicitMaster *master, const Rmp *rmp, const int *plan) {
  const Instance *instance = master->host.instance;
  int vehicle_counts[MAX_VEHICLE_TYPES + 1] = {arrcount(plan)};
  for (int k = 0; k < arrcount(plan); k++)
    vehicle_counts[master->routes.routes[plan[k]].type + 1]++;
  for (int k = 0; k <= instance->type_count; k++)
    if (vehicle_counts[k] < rmp->fleet[k].low || vehicle_counts[k] > rmp->fleet[k].high)
      return false;
  uint32_t served = get_served_mask(master, plan);
  for (int c = 1; c < instance->stop_count; c++)
    if (rmp->service[c] == (served >> c & 1 ? SERVICE_DENIED : SERVICE_REQUIRED)) return false;
  for (int c = 0; c < arrcount(rmp->cuts); c++) {
    int activity = 0;
    for (int k = 0; k < arrcount(plan); k++)
      activity +=
          compute_cut_coefficient(instance, &rmp->cuts[c], route_list_get(&master->routes, plan[k]),
                                  master->kind == MASTER_ENUMERATED);
    if (compute_cut_violation(&rmp->cuts[c], activity) > 0) return false;
  }
  return true;
}

void explicit_master_mark_plans(const ExplicitMaster *master, const Rmp *rmp, bool *is_contained) {
  g_auto(RouteFilter) filter = rmp->network ? route_filter_new(rmp->network) : (RouteFilter){};
  for (int p = 0; p < arrcount(master->plans); p++) {
    const int *plan = master->plans[p];
    is_contained[p] = true;
    for (int k = 0; k < arrcount(plan) && is_contained[p]; k++)
      is_contained[p] =
          !rmp->columns[plan[k]].is_fixed &&
          !(rmp->network && route_filter_rejects(rmp_get_route(rmp, plan[k]), &filter));
    is_contained[p] = is_contained[p] && satisfies_rows(master, rmp, plan);
  }
}

double explicit_master_compute_plan_cost(const ExplicitMaster *master, int plan_index) {
  const Instance *instance = master->host.instance;
  const int *plan = master->plans[plan_index];
  double cost = 0;
  for (int k = 0; k < arrcount(plan); k++) cost += master->routes.routes[plan[k]].cost;
  uint32_t served = get_served_mask(master, plan);
  for (int c = 1; c < instance->stop_count; c++)
    if (!(served >> c & 1)) cost += instance->stops[c].penalty;
  return cost;
}
