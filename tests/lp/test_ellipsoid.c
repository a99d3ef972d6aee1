/* The variances of an LpEllipsoid, on programs whose feasible directions are known. */
#include "support/test.h"

#include "lp/ellipsoid.h"

#include <math.h>

enum { CYCLE_LENGTH = 21 };
constexpr double BUDGET = 1e-3;

/* The edges of an odd cycle cover its vertices, each with value 1/2. The last column covers vertex
 * 0 alone, and has reduced cost `reduced_cost`. */
static Lp *solve_cycle(double reduced_cost) {
  Lp *lp = lp_new(true);
  for (int i = 0; i < CYCLE_LENGTH; i++) lp_add_row(lp, 1, 1, nullptr, 0);
  for (int i = 0; i < CYCLE_LENGTH; i++)
    lp_add_column(lp, 2, (LpRow[]){i, (i + 1) % CYCLE_LENGTH}, 2);
  lp_add_column(lp, 1 + reduced_cost, &(LpRow){0}, 1);
  assert_int_equal(lp_solve(lp, nullptr, nullptr), LP_OPTIMAL);
  return lp;
}

/* The only direction raises the last column by 1, and moves the edges by -1/2 and 1/2 in turn. */
static void variances_follow_the_only_direction(void **) {
  for (int reduced_cost = 1; reduced_cost <= 4; reduced_cost *= 2) {
    Lp *lp = solve_cycle(reduced_cost);
    g_autoptr(LpEllipsoid) ellipsoid = lp_ellipsoid_new(lp, BUDGET);
    double variance = lp_ellipsoid_compute_variance(ellipsoid, (int[]){CYCLE_LENGTH}, 1);
    double tolerance = variance / 20;
    assert_near(sqrt(variance) * reduced_cost, BUDGET, BUDGET / 5);
    assert_near(lp_ellipsoid_compute_variance(ellipsoid, (int[]){7}, 1), variance / 4, tolerance);
    assert_near(lp_ellipsoid_compute_variance(ellipsoid, (int[]){7, 9}, 2), variance, tolerance);
    assert_near(lp_ellipsoid_compute_variance(ellipsoid, (int[]){7, 7}, 2), variance, tolerance);
    assert_near(lp_ellipsoid_compute_variance(ellipsoid, (int[]){7, 8}, 2), 0, tolerance);
    lp_free(lp);
  }
}

static void a_fixed_column_leaves_no_direction(void **) {
  Lp *lp = solve_cycle(1);
  lp_fix_column(lp, CYCLE_LENGTH, true);
  g_autoptr(LpEllipsoid) ellipsoid = lp_ellipsoid_new(lp, BUDGET);
  assert_near(lp_ellipsoid_compute_variance(ellipsoid, (int[]){7}, 1), 0, BUDGET * BUDGET / 100);
  lp_free(lp);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(variances_follow_the_only_direction),
      cmocka_unit_test(a_fixed_column_leaves_no_direction),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
