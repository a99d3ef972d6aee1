/* One thread and one seed repeat exactly, so a slowdown shows in these counts without a clock. A
 * failure prints the new table, which replaces EXPECTED if the change is intended. So does a run
 * with PACKROUTE_TEST_PRINT_COUNTS set. */
#include "support/pallet_day.h"
#include "support/solve_case.h"
#include "support/test.h"
#include "train/generate.h"

#include <inttypes.h>
#include <stdio.h>

/* A count may reach SLACK_FACTOR * expected + SLACK_OFFSET. The offset is for small node counts. */
constexpr double SLACK_FACTOR = 1.5;
constexpr double SLACK_OFFSET = 5;

#define PINNED_COUNTERS(X) X(nodes) X(lp_solves) X(pivots) X(labels) X(exact_checks) X(effort)

#define X(field) #field,
static const char *const COUNTER_NAMES[] = {PINNED_COUNTERS(X)};
#undef X
enum { COUNTER_COUNT = G_N_ELEMENTS(COUNTER_NAMES) };

/* A case without a floor in `params` is a pallet day. */
static const struct {
  const char *name;
  uint64_t seed;
  GeneratorParams params;
  uint32_t without;
} CASES[] = {
    {"pallet day", 0, {.customers = 30}, 0},
    {"pallet day, LIFO, rotation, optional customers", 7, {.customers = 30}, 0},
    {"pallet day, priced nodes only", 2, {.customers = 24}, WITHOUT(ENUMERATION)},
    {"weights only",
     1,
     {50, GEOGRAPHY_RC, HORIZON_SHORT, .width = 20, .length = 40, .capacity = 120},
     0},
    {"item class 2", 1, {50, GEOGRAPHY_R, HORIZON_SHORT, 2, .width = 20, .length = 40}, 0},
    {"item class 3, LIFO",
     2,
     {35, GEOGRAPHY_RC, HORIZON_SHORT, 3, .width = 20, .length = 30, .lifo = true},
     0},
};
enum { CASE_COUNT = G_N_ELEMENTS(CASES) };

// clang-format off
static const int64_t EXPECTED[CASE_COUNT][COUNTER_COUNT] = {
    {1, 92, 1634, 240385, 116, 185381533}, /* pallet day */
    {1, 78, 874, 371275, 1466, 281256730}, /* pallet day, LIFO, rotation, optional customers */
    {1, 143, 2293, 470443, 127, 346995691}, /* pallet day, priced nodes only */
    {1, 229, 3080, 78735, 1430, 166118399}, /* weights only */
    {1, 115, 2431, 80520, 2095, 95673970}, /* item class 2 */
    {5, 409, 4458, 43461, 3674, 296787219}, /* item class 3, LIFO */
};
// clang-format on

static void measure_case(int index, int64_t counts[COUNTER_COUNT]) {
  const GeneratorParams *params = &CASES[index].params;
  g_autoptr(Instance) instance = params->width
                                     ? generate_instance(params, CASES[index].seed)
                                     : pallet_day_new(params->customers, CASES[index].seed);
  SolveCase solve_case = solve_case_new(instance, NAN);
  solve_case.settings.without = CASES[index].without;
  /* The default depends on the machine, and limits enumeration. */
  solve_case.settings.memory_limit = 2e9;
  Result result;
  assert_true(solve_case_solve(&solve_case, nullptr, &result, nullptr));
  assert_int_equal(result.status, STATUS_OPTIMAL);
  Stats stats = result_totals(&result);
#define X(field) stats.field,
  memcpy(counts, (int64_t[]){PINNED_COUNTERS(X)}, COUNTER_COUNT * sizeof *counts);
#undef X
  result_clear(&result);
}

static void work_counts_stay_within_their_slack(void **) {
  g_autoptr(GString) table = g_string_new(nullptr);
  int excess_count = 0;
  for (int index = 0; index < CASE_COUNT; index++) {
    int64_t counts[COUNTER_COUNT];
    measure_case(index, counts);
    for (int k = 0; k < COUNTER_COUNT; k++) {
      g_string_append_printf(table, "%s%" PRId64, k ? ", " : "    {", counts[k]);
      if (counts[k] <= SLACK_FACTOR * EXPECTED[index][k] + SLACK_OFFSET) continue;
      print_error("%s: %s is %" PRId64 ", expected %" PRId64 "\n", CASES[index].name,
                  COUNTER_NAMES[k], counts[k], EXPECTED[index][k]);
      excess_count++;
    }
    g_string_append_printf(table, "}, /* %s */\n", CASES[index].name);
  }
  if (excess_count || g_getenv("PACKROUTE_TEST_PRINT_COUNTS"))
    fprintf(stderr, "The rows of EXPECTED for this build:\n%s", table->str);
  assert_int_equal(excess_count, 0);
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(work_counts_stay_within_their_slack)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
