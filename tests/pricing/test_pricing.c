/* The pricer under random duals, compared with brute-force enumeration. A full solve detects a
 * missing route only if it is in the optimum; these tests detect any. */
#include "model/parameters.h"
#include "pricing/pricer_private.h"
#include "support/brute.h"
#include "support/explicit_master.h"
#include "support/instance_builder.h"
#include "support/solve_case.h"
#include "support/test.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_CUTS = 12, MAX_TEST_CUSTOMERS = 40, NO_LIMIT = 1000000, MAX_REFERENCE_PATHS = 20000 };
constexpr double TOLERANCE = 1e-6;

typedef struct {
  const Instance *instance;
  Settings settings;
  Stats stats;
  Resources resources;
  Graph graph;
  NgSets ng_sets;
  LoadingOracle *oracle;
  ThreadPool *thread_pool;
  Pricer *pricer;
  Random random;

  double customer_duals[MAX_TEST_CUSTOMERS + 1], cut_duals[MAX_CUTS];
  Cut cuts[MAX_CUTS];
  Duals duals;
  RouteList all_routes; /* by brute force */
  double min_cost;      /* least reduced cost in all_routes */
  double below;         /* threshold, greater than min_cost */
} PricingFixture;

static double compute_reduced_cost(const PricingFixture *fixture, RouteView route) {
  double cost = route_compute_cost(fixture->instance, route) - fixture->duals.vehicle;
  for (int k = 0; k < route.count; k++) cost -= fixture->customer_duals[route.customers[k]];
  for (int c = 0; c < fixture->duals.cut_count; c++)
    cost -= fixture->cut_duals[c] *
            compute_cut_coefficient(fixture->instance, &fixture->cuts[c], route, false);
  return cost;
}

/* On the first customers of `order`, with halves, thirds or quarters. */
static Cut generate_rank_one_cut(const int *order, int stop_count, bool has_symmetric_memory,
                                 Random *random) {
  Multipliers multipliers = {.denominator = random_draw_between(random, 2, 4)};
  int count = random_draw_between(random, 3, MIN(5, stop_count - 1));
  for (int k = 0; k < count; k++)
    multipliers.numerators[k] = random_draw_between(random, 1, multipliers.denominator - 1);
  Cut cut = cut_new_rank_one(order, &multipliers, count);
  uint64_t seed = random_draw_bits(random);
  for (int from = 1; from < stop_count; from++)
    for (int to = 1; to < stop_count; to++) {
      int arc = from * stop_count + to;
      int key = has_symmetric_memory ? MIN(arc, to * stop_count + from) : arc;
      if (from != to && random_mix_bits(seed + key) % 4) arrput(cut.memory, arc);
    }
  return cut;
}

static void generate_duals(PricingFixture *fixture, Random *random) {
  for (int c = 0; c < MAX_CUTS; c++) cut_clear(&fixture->cuts[c]);
  int stops = fixture->instance->stop_count, order[MAX_TEST_CUSTOMERS];
  /* As in a real master, part of each dual pays for a capacity, which completion tables dualise. */
  ResourceKind resource = random_draw_below(random, 2) ? RESOURCE_AREA : RESOURCE_WEIGHT;
  double price = 80 * random_draw_unit(random) / fmax(fixture->resources.limits[resource], 1e-9);
  for (int c = 1; c < stops; c++) {
    double demand =
        fmin(fixture->resources.demands[c][resource], fixture->resources.limits[resource]);
    fixture->customer_duals[c] = 35 * random_draw_unit(random) - 5 + price * demand;
    order[c - 1] = c;
  }
  fixture->duals = (Duals){.customers = fixture->customer_duals,
                           .vehicle = 60 * random_draw_unit(random) - 30,
                           .cuts = fixture->cuts,
                           .of_cuts = fixture->cut_duals,
                           .cut_count = random_draw_below(random, MAX_CUTS + 1)};
  bool has_symmetric_memory = random_draw_below(random, 4);
  for (int c = 0; c < fixture->duals.cut_count; c++) {
    random_shuffle(random, order, stops - 1);
    bool is_robust = random_draw_below(random, 3) == 0;
    fixture->cuts[c] = is_robust
                           ? cut_new(CUT_CAPACITY, 1, order, 3)
                           : generate_rank_one_cut(order, stops, has_symmetric_memory, random);
    fixture->cut_duals[c] = (is_robust ? 15 : -15) * random_draw_unit(random);
  }
}

static void record_route(void *context, const int *customers, int count, double) {
  PricingFixture *fixture = context;
  RouteView route = {0, count, customers};
  route_list_add(&fixture->all_routes, fixture->instance, route);
  fixture->min_cost = fmin(fixture->min_cost, compute_reduced_cost(fixture, route));
}

static void fixture_clear(PricingFixture *fixture) {
  pricer_free(fixture->pricer);
  thread_pool_free(fixture->thread_pool);
  oracle_free(fixture->oracle);
  ng_sets_clear(&fixture->ng_sets);
  graph_clear(&fixture->graph);
  resources_clear(&fixture->resources);
  for (int c = 0; c < MAX_CUTS; c++) cut_clear(&fixture->cuts[c]);
  route_list_clear(&fixture->all_routes);
}

static void select_ng_size(PricingFixture *fixture, int size) {
  ng_sets_clear(&fixture->ng_sets);
  ng_sets_init(&fixture->ng_sets, fixture->instance->stop_count);
  ng_sets_select_nearest(&fixture->ng_sets, fixture->instance, size);
}

/* Creates a pricer for the first vehicle type, with random duals and labelling parameters. */
static void fixture_init(PricingFixture *fixture, const Instance *instance, Settings settings) {
  *fixture = (PricingFixture){.instance = instance,
                              .settings = settings,
                              .random = {instance_hash(instance)},
                              .min_cost = INFINITY};
  Random *random = &fixture->random;
  fixture->settings.memory_limit = 1e9;
  if (random_draw_below(random, 4)) GET_PARAMETER(&fixture->settings, PLAIN_WORK) = 0;
  resources_init(&fixture->resources, instance, 0);
  generate_duals(fixture, random);
  fixture->graph = graph_new(instance, &fixture->resources);
  fixture->graph.enforces_weight |= random_draw_below(random, 2);
  select_ng_size(fixture, random_draw_between(random, 3, 11));
  fixture->oracle = oracle_new(instance, &fixture->settings, &fixture->stats, nullptr);
  fixture->thread_pool = thread_pool_new(fixture->settings.threads);
  fixture->pricer = pricer_new(instance, &fixture->settings, &fixture->resources, fixture->oracle,
                               fixture->thread_pool, nullptr);
  pricer_set_graph(fixture->pricer, &fixture->graph, &fixture->ng_sets);
}

/* Returns the bound of an exact labelling. Fails unless, without truncation, that is the reduced
 * cost of its first route or `below`. */
static double label_exactly(PricingFixture *fixture, double below, WorkUnits work_limit) {
  RouteList found = {};
  LabellingOptions options = {.below = below, .max_routes = 5, .work_limit = work_limit};
  double bound = pricer_label(fixture->pricer, &fixture->duals, &options, &found);
  if (pricer_is_truncated(fixture->pricer))
    assert_true(work_limit < INT64_MAX);
  else
    assert_near(bound,
                found.routes ? compute_reduced_cost(fixture, route_list_get(&found, 0)) : below,
                TOLERANCE);
  route_list_clear(&found);
  return bound;
}

/* Repeats the enumeration until the oracle has cached every loading-infeasible route in it. */
static EnumerationResult enumerate_feasible_routes(PricingFixture *fixture, EnumerationRule rule,
                                                   RouteList *found) {
  EnumerationOptions options = {.rule = rule,
                                .below = fixture->below,
                                .abort_below = -INFINITY,
                                .beam = NO_LIMIT,
                                .max_routes = NO_LIMIT};
  for (;;) {
    route_list_reset(found);
    EnumerationResult result = pricer_enumerate(fixture->pricer, &options, found);
    bool are_all_feasible = true;
    for (int r = 0; r < route_list_count(found); r++)
      are_all_feasible &= oracle_check_route(fixture->oracle, route_list_get(found, r),
                                             WORK_UNLIMITED) == PACKING_FEASIBLE;
    if (are_all_feasible) return result;
  }
}

static bool finds_min_reduced_cost(PricingFixture *fixture, EnumerationRule rule) {
  RouteList found = {};
  double min_cost = enumerate_feasible_routes(fixture, rule, &found).least;
  route_list_clear(&found);
  return fabs(min_cost - fmin(fixture->min_cost, fixture->below)) <= TOLERANCE;
}

static unsigned get_customer_mask(RouteView route) {
  unsigned set = 0;
  for (int k = 0; k < route.count; k++) set |= 1U << route.customers[k];
  return set;
}

/* Returns an array indexed by customer mask. The caller frees it. */
static double *compute_min_costs_by_set(const PricingFixture *fixture, const RouteList *routes) {
  unsigned sets = 1U << fixture->instance->stop_count;
  double *costs = g_new(double, sets);
  for (unsigned set = 0; set < sets; set++) costs[set] = INFINITY;
  for (int r = 0; r < route_list_count(routes); r++) {
    double *cost = &costs[get_customer_mask(route_list_get(routes, r))];
    *cost = fmin(*cost, routes->routes[r].cost);
  }
  return costs;
}

/* A set is expected if all its orders of least true cost are under the threshold. */
static bool is_pool_complete(PricingFixture *fixture) {
  RouteList found = {};
  bool complete =
      enumerate_feasible_routes(fixture, ENUMERATE_POOL, &found).complete_below >= fixture->below;
  g_autofree double *actual = compute_min_costs_by_set(fixture, &found);
  g_autofree double *expected = compute_min_costs_by_set(fixture, &fixture->all_routes);
  route_list_clear(&found);
  for (int r = 0; r < route_list_count(&fixture->all_routes); r++) {
    RouteView route = route_list_get(&fixture->all_routes, r);
    if (fixture->all_routes.routes[r].cost <= expected[get_customer_mask(route)] + TOLERANCE &&
        compute_reduced_cost(fixture, route) > fixture->below - TOLERANCE)
      actual[get_customer_mask(route)] = expected[get_customer_mask(route)];
  }
  for (unsigned set = 0; set < 1U << fixture->instance->stop_count; set++)
    complete &= actual[set] == expected[set] || fabs(actual[set] - expected[set]) <= TOLERANCE;
  return complete;
}

static bool graph_contains_route(const PricingFixture *fixture, RouteView route) {
  const Arc *arcs = fixture->graph.arcs;
  double main_resource = fixture->resources.main_min;
  for (int k = 0, from = 0; k <= route.count; k++) {
    int to = k < route.count ? route.customers[k] : 0, a = 0;
    while (a < arrcount(arcs) && (arcs[a].from != from || arcs[a].to != to)) a++;
    if (a == arrcount(arcs) || main_resource > arcs[a].latest) return false;
    main_resource = fmax(main_resource + arcs[a].time, arcs[a].earliest);
    from = to;
  }
  return true;
}

static bool fixing_keeps_routes_under_threshold(PricingFixture *fixture) {
  pricer_fix_arcs(fixture->pricer, &fixture->graph);
  for (int r = 0; r < route_list_count(&fixture->all_routes); r++) {
    RouteView route = route_list_get(&fixture->all_routes, r);
    if (compute_reduced_cost(fixture, route) < fixture->below - TOLERANCE &&
        !graph_contains_route(fixture, route))
      return false;
  }
  return true;
}

/* Sets all_routes, min_cost and a random threshold, under the present duals. */
static void list_routes(PricingFixture *fixture) {
  route_list_reset(&fixture->all_routes);
  fixture->min_cost = INFINITY;
  brute_visit_routes(fixture->instance, 0, record_route, fixture);
  fixture->below = fmin(fixture->min_cost, 1000) + 0.01 + 30 * random_draw_unit(&fixture->random);
}

/* Checks the `bound` of the last labelling, and all that its labels serve. Clears the fixture. */
static bool check_labels(PricingFixture *fixture, double bound) {
  assert_true(pricer_complete(fixture->pricer, fixture->below, true, INT64_MAX));
  const char *failed_step =
      bound > fixture->min_cost + TOLERANCE                       ? "ng-labelling"
      : !finds_min_reduced_cost(fixture, ENUMERATE_ITEM_COVERING) ? "item dominance"
      : !finds_min_reduced_cost(fixture, ENUMERATE_SAME_SET)      ? "same-set dominance"
      : !is_pool_complete(fixture)                                ? "enumeration"
      : !fixing_keeps_routes_under_threshold(fixture)             ? "arc fixing"
                                                                  : nullptr;
  if (failed_step)
    print_error("%s disagrees with brute force on %s\n", failed_step, fixture->instance->name);
  fixture_clear(fixture);
  return !failed_step;
}

static bool check_pricing(const SolveCase *solve_case) {
  PricingFixture fixture;
  fixture_init(&fixture, solve_case->instance, solve_case->settings);
  list_routes(&fixture);
  /* pricer_complete must also recover from a lower threshold, and from truncation. */
  double bound = label_exactly(&fixture, fixture.below - 40 * random_draw_below(&fixture.random, 2),
                               INT64_MAX);
  if (random_draw_below(&fixture.random, 4) == 0)
    label_exactly(&fixture, fixture.below, random_draw_below(&fixture.random, 30000));
  assert_true(isfinite(bound));
  return check_labels(&fixture, bound);
}

/* Depth-first search over all ng-routes of the graph, without dominance. */
typedef struct {
  PricingFixture *fixture;
  int *path; /* dynamic array */
  int path_count;
} ReferenceSearch;

static bool is_relaxed_route_feasible(const PricingFixture *fixture, RouteView route) {
  for (int resource = !fixture->graph.enforces_weight; resource < RESOURCE_COUNT; resource++) {
    double total = 0;
    for (int k = 0; k < route.count; k++)
      total += fixture->resources.demands[route.customers[k]][resource];
    if (total > fixture->resources.limits[resource]) return false;
  }
  return ng_sets_allow_route(&fixture->ng_sets, route);
}

static void visit_ng_routes(ReferenceSearch *search, int vertex, double main_resource) {
  PricingFixture *fixture = search->fixture;
  if (++search->path_count > MAX_REFERENCE_PATHS) return;
  for (int a = 0; a < arrcount(fixture->graph.arcs); a++) {
    const Arc *arc = &fixture->graph.arcs[a];
    if (arc->from != vertex || main_resource > arc->latest) continue;
    if (arc->to == 0) {
      RouteView route = {0, arrcount(search->path), search->path};
      fixture->min_cost = fmin(fixture->min_cost, compute_reduced_cost(fixture, route));
      continue;
    }
    arrput(search->path, arc->to);
    if (is_relaxed_route_feasible(fixture, (RouteView){0, arrcount(search->path), search->path}))
      visit_ng_routes(search, arc->to, fmax(main_resource + arc->time, arc->earliest));
    arrtrim(search->path, arrlenu(search->path) - 1);
  }
}

static int reference_count, truncated_bound_count;

/* Fails unless every truncated labelling gives a bound of at most `min_cost`. */
static void assert_truncated_bounds(PricingFixture *fixture, double below, double min_cost) {
  WorkUnits work_limit = 1000;
  do {
    double bound = label_exactly(fixture, below, work_limit);
    assert_true(bound <= min_cost + TOLERANCE);
    truncated_bound_count += pricer_is_truncated(fixture->pricer) && isfinite(bound);
    work_limit += work_limit / 2;
  } while (pricer_is_truncated(fixture->pricer));
}

/* Fails unless the labelling proves nothing, and returns only feasible routes under options.below,
 * the best first. Returns their number. */
static int assert_heuristic_labelling(PricingFixture *fixture, LabellingOptions options) {
  RouteList found = {};
  options.max_routes = 20;
  options.work_limit = INT64_MAX;
  assert_true(pricer_label(fixture->pricer, &fixture->duals, &options, &found) == -INFINITY);
  int route_count = route_list_count(&found);
  double previous_cost = -INFINITY;
  for (int r = 0; r < route_count; r++) {
    RouteView route = route_list_get(&found, r);
    double cost = compute_reduced_cost(fixture, route);
    assert_true(is_relaxed_route_feasible(fixture, route) && graph_contains_route(fixture, route));
    assert_true(cost < options.below + TOLERANCE && cost > previous_cost - TOLERANCE);
    if (!options.heuristic_dominance) previous_cost = cost;
  }
  route_list_clear(&found);
  return route_count;
}

static void assert_heuristic_routes(PricingFixture *fixture, double below) {
  LabellingOptions options = {.enforce_weight = true, .below = below};
  options.max_arcs_per_stop = random_draw_below(&fixture->random, 4);
  options.heuristic_dominance = random_draw_below(&fixture->random, 2);
  assert_heuristic_labelling(fixture, options);
}

/* Removes arcs and tightens windows under the current duals, and then draws other duals. */
static void fix_arcs_and_change_duals(PricingFixture *fixture) {
  double below = label_exactly(fixture, 1000, INT64_MAX) + 60 * random_draw_unit(&fixture->random);
  assert_true(pricer_complete(fixture->pricer, below, true, INT64_MAX));
  pricer_fix_arcs(fixture->pricer, &fixture->graph);
  pricer_set_graph(fixture->pricer, &fixture->graph, &fixture->ng_sets);
  generate_duals(fixture, &fixture->random);
}

/* Unlike arc fixing on a symmetric instance, this treats a route and its reverse differently. */
static void tighten_random_windows(PricingFixture *fixture) {
  for (int a = 0; a < arrcount(fixture->graph.arcs); a++) {
    Arc *arc = &fixture->graph.arcs[a];
    if (random_draw_below(&fixture->random, 3) == 0)
      arc->latest -=
          random_draw_unit(&fixture->random) * (arc->latest - (arc->earliest - arc->time));
  }
  pricer_set_graph(fixture->pricer, &fixture->graph, &fixture->ng_sets);
}

static bool check_ng_optimum(const SolveCase *solve_case) {
  PricingFixture fixture;
  fixture_init(&fixture, solve_case->instance, solve_case->settings);
  int variant = random_draw_below(&fixture.random, 4);
  if (variant == 0) fix_arcs_and_change_duals(&fixture);
  if (variant == 1) tighten_random_windows(&fixture);
  ReferenceSearch search = {.fixture = &fixture};
  visit_ng_routes(&search, 0, fixture.resources.main_min);
  arrfree(search.path);
  bool is_equal = true;
  if (search.path_count <= MAX_REFERENCE_PATHS) {
    double below = fmin(fixture.min_cost, 1000) + 60 * random_draw_unit(&fixture.random) - 10;
    is_equal = fabs(label_exactly(&fixture, below, INT64_MAX) - fmin(below, fixture.min_cost)) <=
               TOLERANCE;
    assert_truncated_bounds(&fixture, below, fixture.min_cost);
    assert_heuristic_routes(&fixture, below);
    reference_count++;
  }
  if (!is_equal) print_error("the least ng-route cost differs on %s\n", fixture.instance->name);
  fixture_clear(&fixture);
  return is_equal;
}

static int table_count, reused_route_count, dropped_capacity_count;

/* A fixture whose labellings use completion tables. */
static void fixture_init_with_tables(PricingFixture *fixture, const SolveCase *solve_case) {
  fixture_init(fixture, solve_case->instance, solve_case->settings);
  GET_PARAMETER(&fixture->settings, PLAIN_WORK) = 0;
}

/* Whether each table in backward direction bounds the cost of each prefix of `route`. */
static bool are_prefixes_bounded(const PricingFixture *fixture, RouteView route) {
  const Pricer *pricer = fixture->pricer;
  const Instance *instance = fixture->instance;
  double main_resource = fixture->resources.main_min, remainders[RESOURCE_COUNT];
  memcpy(remainders, fixture->resources.limits, sizeof remainders);
  for (int k = 0, from = 0; k < route.count; from = route.customers[k++]) {
    int to = route.customers[k];
    const Arc *arc = pricer->arcs;
    while (arc->from != from || arc->to != to) arc++;
    main_resource = fmax(main_resource + arc->time, arc->earliest);
    for (int r = 0; r < CAPACITY_COUNT; r++) remainders[r] -= pricer->pass.demands[to][r];
    double cost = compute_reduced_cost(fixture, (RouteView){0, k + 1, route.customers}) -
                  resources_get_arc_cost(instance, &fixture->resources, to, 0, 0);
    int interval = pricer->interval_count - 1 -
                   direction_get_interval(pricer, &pricer->directions[0], main_resource);
    for (int t = 0; t < pricer->tables.count; t++) {
      const CompletionTable *table = &pricer->directions[1].tables[t];
      double bound = table->costs[interval * pricer->vertex_count + to];
      for (int r = 0; r < CAPACITY_COUNT; r++)
        if (table->multipliers[r] > 0) bound += table->multipliers[r] * remainders[r];
      if (bound > cost + TOLERANCE) return false;
    }
  }
  return true;
}

/* A fixture whose labellings are plain passes. Without cycles, an ng-memory would only prevent
 * dominance. */
static void fixture_init_acyclic(PricingFixture *fixture, const Instance *instance) {
  fixture_init(fixture, instance, solve_case_new(instance, NAN).settings);
  fixture->graph.enforces_weight = true;
  select_ng_size(fixture, 1);
  GET_PARAMETER(&fixture->settings, PLAIN_WORK) = 1e15;
}

static void add_table_at_price(Pricer *pricer, double price) {
  pricer->tables.next_price = price;
  pricer->tables.next_split = (PriceSplit){.fractions[RESOURCE_WEIGHT] = 1};
  pricer->tables.is_bracketing = false;
  assert_int_equal(completion_tables_add(pricer, INT64_MAX), LABELLING_COMPLETE);
}

/* Compares all tables, of which a labelling adds only those that pay, with the best routes of a
 * plain pass. */
static bool check_completion_tables(const Instance *instance) {
  PricingFixture fixture;
  fixture_init_acyclic(&fixture, instance);
  Pricer *pricer = fixture.pricer;
  LabellingOptions options = {.below = 1000, .max_routes = 40, .work_limit = INT64_MAX};
  double min_cost = pricer_label(pricer, &fixture.duals, &options, &fixture.all_routes);
  double below = min_cost + 40 * random_draw_unit(&fixture.random);
  pricer_get_history(pricer)->has_slack_limits = random_draw_below(&fixture.random, 8) == 0;
  completion_tables_reset(pricer, below);
  /* Any prices are valid. After a high one, many labels are raised to their cost floors. */
  bool has_random_prices = random_draw_below(&fixture.random, 4);
  for (int k = 0; has_random_prices && k < 4 && !pricer->tables.is_exhausted; k++)
    add_table_at_price(pricer, (k % 2 ? 30 : 400) * random_draw_unit(&fixture.random));
  while (!has_random_prices && !pricer->tables.is_exhausted)
    assert_int_equal(completion_tables_add(pricer, INT64_MAX), LABELLING_COMPLETE);
  table_count += pricer->tables.count;
  bool is_valid = min_cost == options.below || pricer->tables.lower_bound <= min_cost + TOLERANCE;
  for (int r = 0; r < route_list_count(&fixture.all_routes) && is_valid; r++) {
    RouteView route = route_list_get(&fixture.all_routes, r);
    if (compute_reduced_cost(&fixture, route) > below - TOLERANCE) break;
    is_valid = are_prefixes_bounded(&fixture, route);
  }
  if (!is_valid) print_error("a completion table is no bound on %s\n", instance->name);
  fixture_clear(&fixture);
  return is_valid;
}

/* The tables of the first duals prune a labelling under the second. */
static bool check_reused_tables(const SolveCase *solve_case) {
  PricingFixture fixture;
  fixture_init_with_tables(&fixture, solve_case);
  Pricer *pricer = fixture.pricer;
  label_exactly(&fixture, 100, INT64_MAX);
  /* The work limit of the reuse is a fraction of this. */
  pricer_get_history(pricer)->pruned_work *= 1 + 99 * random_draw_below(&fixture.random, 2);
  if (random_draw_below(&fixture.random, 2)) generate_duals(&fixture, &fixture.random);
  for (int c = 1; c < fixture.instance->stop_count; c++)
    fixture.customer_duals[c] += 10 * random_draw_unit(&fixture.random) - 2;
  list_routes(&fixture);
  int route_count = assert_heuristic_labelling(
      &fixture, (LabellingOptions){.below = fixture.below,
                                   .table_margin = 10 * random_draw_below(&fixture.random, 2),
                                   .max_arcs_per_stop = 3,
                                   .may_reuse_tables = true});
  bool was_reused = pricer->tables.threshold == -INFINITY;
  reused_route_count += was_reused * route_count;
  /* pricer_complete may also follow the reuse directly. */
  bool has_labelling = !was_reused || random_draw_below(&fixture.random, 2);
  return check_labels(&fixture, has_labelling ? label_exactly(&fixture, fixture.below, INT64_MAX)
                                              : -INFINITY);
}

/* The history that makes pricer_complete drop the capacities may stem from other duals. */
static bool check_dropped_capacities(const SolveCase *solve_case) {
  PricingFixture fixture;
  fixture_init_with_tables(&fixture, solve_case);
  Pricer *pricer = fixture.pricer;
  list_routes(&fixture);
  pricer_get_history(pricer)->has_slack_limits = true;
  double bound = label_exactly(&fixture, fixture.below - 40, INT64_MAX);
  pricer_get_history(pricer)->has_slack_limits = true;
  dropped_capacity_count += pricer->label_threshold < fixture.below &&
                            pricer->tables.threshold < fixture.below &&
                            pricer->pass.is_compared[RESOURCE_AREA];
  return check_labels(&fixture, bound);
}

/* Keeps costs at the scale of the duals, and the number of routes small. */
static void configure_small_instance(TestInstanceParams *params) {
  generator_set_feature(params, FEATURE_HUGE_COSTS, false);
  generator_set_feature(params, FEATURE_SMALL_COSTS, false);
  generator_set_feature(params, FEATURE_MIXED_COSTS, false);
  if (params->customers > 7) generator_set_feature(params, FEATURE_SHARED_ADDRESS, false);
  if (params->customers > 7) generator_set_feature(params, FEATURE_ITEMS, true);
}

static void configure_non_metric_instance(TestInstanceParams *params) {
  configure_small_instance(params);
  generator_set_feature(params, FEATURE_WINDOWS, true);
  generator_set_feature(params, FEATURE_NON_METRIC, true);
  generator_set_feature(params, FEATURE_DURATIONS, true);
  generator_set_feature(params, FEATURE_MISSING_ARCS, true);
}

static void configure_symmetric_instance(TestInstanceParams *params) {
  configure_small_instance(params);
  generator_set_feature(params, FEATURE_WINDOWS, false);
  generator_set_feature(params, FEATURE_ASYMMETRIC, false);
  generator_set_feature(params, FEATURE_MISSING_ARCS, false);
  generator_set_feature(params, FEATURE_WEIGHTS, true);
}

static void test_pricing_matches_brute_force(void **) {
  series_run((Series){500, 5, 10, .shape = configure_small_instance, .vary = vary_techniques,
                      .passes = check_pricing});
}

static void test_symmetric_pricing_matches_brute_force(void **) {
  series_run((Series){300, 5, 9, .shape = configure_symmetric_instance, .vary = vary_techniques,
                      .passes = check_pricing});
}

static void test_pricing_without_triangle_inequality(void **) {
  series_run((Series){500, 5, 10, .shape = configure_non_metric_instance, .vary = vary_techniques,
                      .passes = check_pricing});
}

static void test_labelling_finds_the_optimal_ng_route(void **) {
  series_run((Series){400, 4, 8, .shape = configure_small_instance, .vary = vary_techniques,
                      .passes = check_ng_optimum});
  series_run((Series){400, 4, 8, .shape = configure_non_metric_instance, .vary = vary_techniques,
                      .passes = check_ng_optimum});
  series_run((Series){400, 4, 8, .shape = configure_symmetric_instance, .vary = vary_techniques,
                      .passes = check_ng_optimum});
  assert_true(reference_count > 0 && 5 * truncated_bound_count > reference_count);
}

static void configure_two_resources(TestInstanceParams *params) {
  configure_small_instance(params);
  generator_set_feature(params, FEATURE_WEIGHTS, true);
  generator_set_feature(params, FEATURE_ITEMS, true);
}

/* Paths of equal length take nearly equal time, so in a relaxation overweight paths dominate
 * feasible ones. The graph is sparse and acyclic, so that few other paths mask a wrong bound. */
static Instance *create_acyclic_instance(uint64_t seed) {
  Random random = {seed};
  int customer_count = random_draw_between(&random, 8, 12);
  Instance *instance = builder_new_instance(customer_count, 1, 0);
  g_free(instance->name);
  instance->name = g_strdup_printf("acyclic instance, seed %" PRIu64, seed);
  instance->fleet[0].capacity = random_draw_between(&random, 12, 16);
  instance->stops[0].due = 1000 * random_draw_between(&random, 6, 10);
  for (int c = 1; c <= customer_count; c++) {
    instance->stops[c].weight =
        random_draw_between(&random, 0, 3) * random_draw_between(&random, 1, 4);
    instance->stops[c].service = 900;
    for (int other = 0; other < c; other++)
      builder_set_edge(instance, c, other, random_draw_between(&random, 5, 25));
    for (int other = 1; other < c; other++) {
      builder_set_arc(instance, c, other, INFINITY);
      if (random_draw_below(&random, 2)) builder_set_arc(instance, other, c, INFINITY);
    }
  }
  instance_derive(instance);
  return instance;
}

static void test_completion_tables_are_bounds(void **) {
  int failure_count = 0, seed_count = series_scale_count(500);
  for (int k = 0; k < seed_count; k++) {
    g_autoptr(Instance) instance = create_acyclic_instance(series_get_first_seed() + k);
    failure_count += !check_completion_tables(instance);
  }
  assert_int_equal(failure_count, 0);
  assert_true(table_count > seed_count);
}

/* At price 0, the path 1 3 dominates 2 3 in spite of its state in the cut. At 4 it is overweight,
 * and is raised to the cost of 2 3 4. It must then not pay the cut's penalty at 5. */
static void test_a_cost_floor_covers_the_cut_states(void **) {
  g_autoptr(Instance) instance = builder_new_instance(6, 1, INFINITY);
  const int arcs[][2] = {{0, 1}, {0, 2}, {0, 6}, {1, 3}, {2, 3}, {3, 4}, {4, 5}};
  for (size_t a = 0; a < G_N_ELEMENTS(arcs); a++)
    builder_set_arc(instance, arcs[a][0], arcs[a][1], 10);
  for (int c = 1; c <= 6; c++) {
    builder_set_arc(instance, c, 0, 10);
    instance->stops[c].weight = (double[]){0, 3, 1, 1, 8, 0, 1}[c];
  }
  instance->fleet[0].capacity = 10;
  instance->stops[0].due = 1000;
  instance_derive(instance);
  PricingFixture fixture;
  fixture_init_acyclic(&fixture, instance);
  memcpy(fixture.customer_duals, (double[]){0, 30, 10, 10, 50, 50, 0}, 7 * sizeof(double));
  cut_clear(&fixture.cuts[0]);
  fixture.cuts[0] = cut_new_rank_one((int[]){1, 5, 6},
                                     &(Multipliers){.denominator = 2, .numerators = {1, 1, 1}}, 3);
  for (int arc = 0; arc < 7 * 7; arc++)
    if (arc > 7 && arc % 7 != 0 && arc % 8 != 0) arrput(fixture.cuts[0].memory, arc);
  fixture.cut_duals[0] = -10;
  fixture.duals.cut_count = 1;
  fixture.duals.vehicle = 0;
  assert_near(label_exactly(&fixture, 0, INT64_MAX), -70, TOLERANCE);
  completion_tables_reset(fixture.pricer, 0);
  add_table_at_price(fixture.pricer, 150);
  add_table_at_price(fixture.pricer, 0);
  assert_true(fixture.pricer->tables.lower_bound <= -70 + TOLERANCE);
  assert_true(are_prefixes_bounded(&fixture, (RouteView){0, 4, (int[]){2, 3, 4, 5}}));
  fixture_clear(&fixture);
}

static void test_reused_tables_prove_nothing(void **) {
  series_run((Series){400, 5, 8, .shape = configure_two_resources, .vary = vary_techniques,
                      .passes = check_reused_tables});
  assert_true(reused_route_count > 0);
}

/* Only their area ends a cycle among customers at one address. */
static void test_area_is_not_dropped_if_it_ends_a_cycle(void **) {
  enum { CUSTOMER_COUNT = 5 };
  g_autoptr(Instance) instance = builder_new_instance(CUSTOMER_COUNT, 1, 0);
  builder_set_floor(instance, 0, 1, CUSTOMER_COUNT - 1);
  for (int c = 1; c <= CUSTOMER_COUNT; c++) {
    builder_set_edge(instance, 0, c, 10);
    builder_add_item(instance, c, 1, 1);
  }
  instance->stops[0].due = 1000;
  instance_derive(instance);
  SolveCase solve_case = solve_case_new(instance, NAN);
  PricingFixture fixture;
  fixture_init_with_tables(&fixture, &solve_case);
  select_ng_size(&fixture, 1);
  fixture.duals.cut_count = 0;
  for (int c = 1; c <= CUSTOMER_COUNT; c++) fixture.customer_duals[c] = 10;
  label_exactly(&fixture, -1000, 0);
  pricer_get_history(fixture.pricer)->has_slack_limits = true;
  assert_true(pricer_complete(fixture.pricer, 0, true, 10'000'000));
  fixture_clear(&fixture);
}

static void add_operating_rules(TestInstanceParams *params) {
  configure_two_resources(params);
  params->rules = params->seed % 2 ? RULE_MAX_DURATION : RULE_MAX_DISTANCE;
}

static void test_dropped_capacities_keep_all_routes(void **) {
  series_run((Series){200, 5, 8, .shape = add_operating_rules, .vary = vary_techniques,
                      .passes = check_dropped_capacities});
  series_run((Series){400, 5, 8, .shape = configure_two_resources, .vary = vary_techniques,
                      .passes = check_dropped_capacities});
  assert_true(dropped_capacity_count > 0);
}

static int early_stop_count;

/* Fails unless a labelling that may stop early bounds `optimum`, and has a route if that is
 * negative. */
static void assert_early_stop_is_sound(PricingFixture *fixture, double optimum) {
  RouteList found = {};
  LabellingOptions options = {.max_routes = 5, .may_stop_early = true, .work_limit = INT64_MAX};
  double bound = pricer_label(fixture->pricer, &fixture->duals, &options, &found);
  assert_false(pricer_is_truncated(fixture->pricer));
  assert_true(bound <= optimum + TOLERANCE);
  assert_int_equal(route_list_count(&found) > 0, optimum < 0);
  early_stop_count += bound < optimum - TOLERANCE;
  route_list_clear(&found);
}

static void assert_tables_and_threads_keep_the_optimum(const Instance *instance) {
  double bounds[3];
  WorkUnits work[3];
  for (int variant = 0; variant < 3; variant++) {
    Settings settings = settings_default();
    settings.threads = variant == 2 ? 3 : 1;
    if (variant == 0) GET_PARAMETER(&settings, MAX_COMPLETION_TABLES) = 0;
    PricingFixture fixture;
    fixture_init(&fixture, instance, settings);
    bounds[variant] = label_exactly(&fixture, 0, INT64_MAX);
    work[variant] = pricer_get_work(fixture.pricer);
    /* The second labelling starts from the first one's multipliers. */
    if (variant == 1) assert_near(label_exactly(&fixture, 0, INT64_MAX), bounds[1], TOLERANCE);
    if (variant == 2) assert_early_stop_is_sound(&fixture, bounds[0]);
    fixture_clear(&fixture);
  }
  assert_near(bounds[1], bounds[0], TOLERANCE);
  assert_near(bounds[2], bounds[1], 0);
  assert_int_equal(work[2], work[1]);
}

/* On instances too large for brute force, where steps run in parallel. */
static void test_tables_and_threads_do_not_change_the_optimum(void **) {
  for (uint64_t seed = 1; seed <= (uint64_t)series_scale_count(60); seed++) {
    TestInstanceParams params = generator_draw_params(seed, 25, MAX_TEST_CUSTOMERS);
    configure_small_instance(&params);
    g_autoptr(Instance) instance = generator_new_instance(params);
    assert_tables_and_threads_keep_the_optimum(instance);
  }
}

/* The relaxations put a price on max_duration, and keep the layers of the break. */
static void test_tables_do_not_change_the_optimum_under_scheduling_rules(void **) {
  for (int seed = 1; seed <= (early_stop_count > 0 ? series_scale_count(200) : 200); seed++) {
    TestInstanceParams params = generator_draw_params(seed, 12, 18);
    configure_small_instance(&params);
    generator_set_feature(&params, FEATURE_WINDOWS, true);
    generator_set_feature(&params, FEATURE_TIME_OFFSET, false);
    params.rules = (2 * (seed % 8) + 1) * RULE_MAX_DURATION;
    g_autoptr(Instance) instance = generator_new_instance(params);
    assert_tables_and_threads_keep_the_optimum(instance);
  }
  assert_true(early_stop_count > 0);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_pricing_matches_brute_force),
      cmocka_unit_test(test_symmetric_pricing_matches_brute_force),
      cmocka_unit_test(test_pricing_without_triangle_inequality),
      cmocka_unit_test(test_labelling_finds_the_optimal_ng_route),
      cmocka_unit_test(test_completion_tables_are_bounds),
      cmocka_unit_test(test_a_cost_floor_covers_the_cut_states),
      cmocka_unit_test(test_reused_tables_prove_nothing),
      cmocka_unit_test(test_area_is_not_dropped_if_it_ends_a_cycle),
      cmocka_unit_test(test_dropped_capacities_keep_all_routes),
      cmocka_unit_test(test_tables_and_threads_do_not_change_the_optimum),
      cmocka_unit_test(test_tables_do_not_change_the_optimum_under_scheduling_rules),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
