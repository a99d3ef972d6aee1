/* Shortest paths against Bellman-Ford, and the validity of what a cancellation leaves. */
#include "support/test.h"

#include "base/dijkstra.h"
#include "base/random.h"
#include "model/infeasibility.h"
#include "model/round_trips.h"
#include "support/instance_builder.h"

/* Enough for a poll well before the last vertex. */
enum { CUSTOMER_COUNT = DIJKSTRA_VERTICES_PER_POLL + 44 };

static bool is_always_cancelled(void *) { return true; }
static const CancellationToken CANCELLED = {is_always_cancelled, nullptr};

/* The depot's arcs are asymmetric in either case. */
static Instance *build_random_instance(bool is_symmetric) {
  Random random = {is_symmetric};
  Instance *instance = builder_new_instance(CUSTOMER_COUNT, 1, INFINITY);
  for (int from = 0; from <= CUSTOMER_COUNT; from++) {
    instance->stops[from].service = random_draw_below(&random, 20);
    for (int to = 0; to <= CUSTOMER_COUNT; to++)
      if (from != to && random_draw_below(&random, 20) == 0)
        (is_symmetric && from && to ? builder_set_edge : builder_set_arc)(
            instance, from, to, random_draw_between(&random, 1, 1000));
  }
  instance_derive(instance);
  assert_int_equal(instance->is_symmetric, is_symmetric);
  return instance;
}

static void add_bellman_ford_lengths(const Instance *instance, ArcMeasure measure, bool is_outbound,
                                     double *totals) {
  double lengths[CUSTOMER_COUNT + 1] = {};
  for (int customer = 1; customer <= CUSTOMER_COUNT; customer++) lengths[customer] = INFINITY;
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (int tail = 0; tail <= CUSTOMER_COUNT; tail++)
      for (int head = 1; head <= CUSTOMER_COUNT; head++) {
        double length =
            lengths[tail] + (measure == MEASURE_DISTANCE ? instance_distance : instance_leg_time)(
                                instance, is_outbound ? tail : head, is_outbound ? head : tail);
        if (length < lengths[head]) lengths[head] = length, has_changed = true;
      }
  }
  for (int customer = 1; customer <= CUSTOMER_COUNT; customer++)
    totals[customer] += lengths[customer];
}

static void check_round_trips(const Instance *instance, ArcMeasure measure) {
  double expected[CUSTOMER_COUNT + 1] = {}, actual[CUSTOMER_COUNT + 1], bounds[CUSTOMER_COUNT + 1];
  add_bellman_ford_lengths(instance, measure, true, expected);
  add_bellman_ford_lengths(instance, measure, false, expected);
  round_trips_compute_lengths(instance, instance->fleet, measure, nullptr, actual);
  round_trips_compute_lengths(instance, instance->fleet, measure, &CANCELLED, bounds);
  int weakened_count = 0;
  for (int customer = 1; customer <= CUSTOMER_COUNT; customer++) {
    assert_true(actual[customer] == expected[customer]);
    assert_true(bounds[customer] <= expected[customer]);
    weakened_count += bounds[customer] < expected[customer];
  }
  assert_true(weakened_count > 0);
}

static void round_trips_are_shortest_or_bounded(void **) {
  for (int is_symmetric = 0; is_symmetric < 2; is_symmetric++) {
    g_autoptr(Instance) instance = build_random_instance(is_symmetric);
    check_round_trips(instance, MEASURE_DISTANCE);
    check_round_trips(instance, MEASURE_LEG_TIME);
  }
}

/* The only plan is one cycle without slack, whose far customers are open at the cancellation. */
static void cancelled_quick_proof_refutes_no_feasible_instance(void **) {
  g_autoptr(Instance) instance = builder_new_instance(CUSTOMER_COUNT, 1, INFINITY);
  for (int stop = 0; stop <= CUSTOMER_COUNT; stop++) {
    builder_set_arc(instance, stop, (stop + 1) % (CUSTOMER_COUNT + 1), 1);
    instance->stops[stop].due = stop ? stop : CUSTOMER_COUNT + 1;
  }
  instance->fleet->count = 1;
  instance_derive(instance);
  assert_null(infeasibility_find_quick_proof(instance, nullptr));
  assert_null(infeasibility_find_quick_proof(instance, &CANCELLED));
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(round_trips_are_shortest_or_bounded),
      cmocka_unit_test(cancelled_quick_proof_refutes_no_feasible_instance),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
