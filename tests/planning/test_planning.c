/* Solves under the planning options, against brute force. */
#include "planning/solve.h"

#include "base/array.h"
#include "base/random.h"
#include "model/verify.h"
#include "planning/impossible_orders.h"
#include "support/brute.h"
#include "support/solve_case.h"
#include "support/test.h"

typedef struct {
  int served_count; /* of the required customers; -1 if there is no plan */
  double cost;
} LexicographicOptimum;

/* Tries each subset of the required customers. */
static LexicographicOptimum enumerate_subsets(const Instance *instance) {
  LexicographicOptimum best = {-1, INFINITY};
  for (unsigned set = 0; set < 1U << (instance->stop_count - 1); set++) {
    int stops[BRUTE_MAX_CUSTOMERS + 1] = {}, count = 1, served_count = 0;
    bool has_all_optional = true;
    for (int customer = 1; customer < instance->stop_count; customer++) {
      bool is_required = instance->stops[customer].penalty == INFINITY;
      bool is_chosen = set >> (customer - 1) & 1;
      if (is_chosen) stops[count++] = customer;
      served_count += is_chosen && is_required;
      has_all_optional &= is_chosen || is_required;
    }
    if (!has_all_optional || served_count < best.served_count) continue;
    if (count == 1 && instance->use_all_vehicles) continue; /* brute force needs a customer */
    g_autoptr(Instance) subset = instance_new_subset(instance, stops, count);
    double cost = brute_compute_optimum(subset);
    if (cost < INFINITY && (served_count > best.served_count || cost < best.cost))
      best = (LexicographicOptimum){served_count, cost};
  }
  return best;
}

/* Every third instance has some operating rules. */
static TestInstanceParams draw_params(uint64_t seed, int min_customers, int max_customers) {
  TestInstanceParams params = generator_draw_params(seed, min_customers, max_customers);
  if (seed % 3 == 0) params.rules = (unsigned)random_draw_below(&(Random){seed}, 2 * RULE_BREAK);
  return params;
}

static PlanningProblem build_problem(TestInstanceParams params, PlanningOptions options) {
  PlanningProblem problem;
  char **warnings = nullptr;
  assert_true(problem_init(&problem, generator_new_instance(params), &options, &warnings, nullptr));
  for (int k = 0; k < arrcount(warnings); k++) g_free(warnings[k]);
  arrfree(warnings);
  return problem;
}

static Result solve_problem(const PlanningProblem *problem, StartPlan start, bool is_root_only) {
  Settings settings = settings_default();
  settings.threads = 1;
  settings.root_only = is_root_only;
  Comm *comm = comm_new(MPI_COMM_NULL);
  Result result;
  g_autoptr(GError) error = nullptr;
  if (!planning_solve_problem(comm, problem, &start, &settings, &(SolveHooks){}, &result, &error))
    fail_msg("%s: %s", problem->instance->name, error->message);
  comm_free(comm);
  return result;
}

static double get_tolerance(double cost) { return 2e-6 + 2e-9 * cost; }

static int count_served_waived(const PlanningProblem *problem, const Plan *plan) {
  int count = 0;
  for (int index = 0; index < arrcount(plan->routes); index++)
    for (int k = 0; k < arrcount(plan->routes[index].customers); k++)
      count += problem_is_waived(problem, plan->routes[index].customers[k]);
  return count;
}

static void left_out_customers_are_fewest_and_then_cheapest(void **) {
  int short_count = 0, optimal_count = 0;
  for (uint64_t seed = 0; seed < (uint64_t)series_scale_count(400); seed++) {
    TestInstanceParams params = draw_params(seed, 1, 6);
    generator_set_feature(&params, FEATURE_TIGHT_FLEET, true);
    g_autoptr(Instance) instance = generator_new_instance(params);
    PlanningProblem problem = build_problem(params, (PlanningOptions){.allow_left_out = true});
    for (int type = 0; seed % 2 && type < instance->type_count; type++)
      instance->fleet[type].count = problem.instance->fleet[type].count = 1;
    LexicographicOptimum expected = enumerate_subsets(instance);
    bool is_root_only = seed % 5 == 0;
    Result result = solve_problem(&problem, (StartPlan){}, is_root_only);
    if (!is_root_only)
      assert_int_equal(result.status == STATUS_INFEASIBLE, expected.served_count < 0);
    if (result.plan) {
      assert_true(plan_verify(problem.instance, result.plan, nullptr));
      int *left_out = plan_get_left_out(instance, result.plan);
      assert_int_equal(arrcount(result.left_out_reasons), arrcount(left_out));
      arrfree(left_out);
      assert_true(result.bound <= expected.cost + get_tolerance(expected.cost));
    }
    if (result.plan && result.status == STATUS_OPTIMAL) {
      assert_int_equal(count_served_waived(&problem, result.plan), expected.served_count);
      assert_near(result.plan->cost, expected.cost, get_tolerance(expected.cost));
      assert_near(result.bound, result.plan->cost, 0);
      optimal_count++;
      short_count += brute_compute_optimum(instance) == INFINITY;
    }
    result_clear(&result);
    problem_clear(&problem);
  }
  assert_true(optimal_count > series_scale_count(250) && short_count > series_scale_count(40));
}

static void impossible_customers_are_on_no_route(void **) {
  int impossible_count = 0;
  for (uint64_t seed = 0; seed < (uint64_t)series_scale_count(1500); seed++) {
    PlanningProblem problem =
        build_problem(draw_params(seed, 1, 5), (PlanningOptions){.allow_left_out = true});
    Instance *instance = problem.instance;
    instance->use_all_vehicles = false;
    instance->stops[1].weight *= (double)(1 + seed % 4);
    if (instance->stops[1].window_count == 0)
      instance->stops[1].due -=
          (double)(seed % 3) * fmin(instance->stops[1].due - instance->stops[1].ready, 100) / 2;
    instance_derive(instance);
    g_autoptr(GPtrArray) reasons = impossible_explain_orders(&problem, nullptr);
    for (int customer = 1; customer < instance->stop_count; customer++) {
      if (!reasons->pdata[customer]) continue;
      instance->stops[customer].penalty = INFINITY;
      if (brute_compute_optimum(instance) < INFINITY)
        fail_msg("%s: %s", instance->name, (char *)reasons->pdata[customer]);
      instance->stops[customer].penalty = 0;
      impossible_count++;
    }
    problem_clear(&problem);
  }
  assert_true(impossible_count > series_scale_count(100));
}

/* The optimum of the customers and the vehicles that `route` leaves, plus its cost. */
static double compute_optimum_around(const Instance *instance, const Route *route) {
  bool is_locked[BRUTE_MAX_CUSTOMERS + 1] = {};
  for (int k = 0; k < arrcount(route->customers); k++) is_locked[route->customers[k]] = true;
  int stops[BRUTE_MAX_CUSTOMERS + 1], count = 0;
  for (int stop = 0; stop < instance->stop_count; stop++)
    if (!is_locked[stop]) stops[count++] = stop;
  g_autoptr(Instance) rest = instance_new_subset(instance, stops, count);
  if (rest->fleet[route->type].count != VEHICLES_UNLIMITED) rest->fleet[route->type].count--;
  return brute_compute_optimum(rest) + route_compute_cost(instance, route_get_view(route));
}

/* The start plan is optimal for other distances, so that locking it costs something. */
static void a_locked_route_stays_and_the_rest_is_optimal(void **) {
  int costlier_count = 0;
  for (uint64_t seed = 0; seed < (uint64_t)series_scale_count(200); seed++) {
    TestInstanceParams params = draw_params(seed, 3, 7);
    PlanningProblem problem = build_problem(params, (PlanningOptions){});
    PlanningProblem other = build_problem(params, (PlanningOptions){});
    Instance *changed = other.instance;
    size_t arc_count = (size_t)changed->location_count * changed->location_count;
    if (changed->durations == changed->distances)
      changed->durations = g_memdup2(changed->distances, arc_count * sizeof(double));
    for (size_t arc = 0; arc < arc_count; arc++)
      if (isfinite(changed->distances[arc]) && !(changed->rules & (RULE_MAX_DISTANCE | RULE_OPEN)))
        changed->distances[arc] = (double)((arc * 7 + seed) % 11);
    instance_derive(changed);
    Result start = solve_problem(&other, (StartPlan){}, false);
    if (start.plan && start.plan->routes) {
      int *numbers = nullptr;
      arrput(numbers, 1);
      Result result =
          solve_problem(&problem, (StartPlan){start.plan, "start", nullptr, numbers}, false);
      const Route *given = &start.plan->routes[0], *kept = &result.plan->routes[0];
      double expected = compute_optimum_around(problem.instance, given);
      assert_int_equal(result.status, STATUS_OPTIMAL);
      assert_near(result.plan->cost, expected, get_tolerance(expected));
      assert_true(kept->is_locked && kept->type == given->type);
      assert_int_equal(arrcount(kept->customers), arrcount(given->customers));
      assert_memory_equal(kept->customers, given->customers,
                          arrlenu(given->customers) * sizeof(int));
      for (int k = 0; k < arrcount(given->placements); k++)
        assert_true(kept->placements[k].x == given->placements[k].x &&
                    kept->placements[k].y == given->placements[k].y);
      costlier_count +=
          expected > brute_compute_optimum(problem.instance) + get_tolerance(expected);
      result_clear(&result);
      arrfree(numbers);
    }
    result_clear(&start);
    problem_clear(&problem);
    problem_clear(&other);
  }
  assert_true(costlier_count > series_scale_count(25));
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(left_out_customers_are_fewest_and_then_cheapest),
      cmocka_unit_test(impossible_customers_are_on_no_route),
      cmocka_unit_test(a_locked_route_stays_and_the_rest_is_optimal)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
