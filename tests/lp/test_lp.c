/* Random programs under random changes, in the simplex with a dense and a sparse basis, and in
 * GLPK. Each optimum is also checked against the conditions of optimality, on a copy of the matrix
 * that is kept here. */
#include "support/test.h"

#include "base/random.h"
#include "lp/lp_private.h"
#include "lp/simplex.h"
#include "support/solve_case.h"

#include <math.h>
#include <string.h>

enum {
  MAX_ROWS = 48,
  MAX_COLUMNS = 200,
  MAX_COEFFICIENT = 3,
};
enum { DENSE, SPARSE, GLPK, SOLVER_COUNT };
constexpr double TOLERANCE = 1e-6;

typedef struct {
  double cost;
  bool is_fixed;
  int8_t entries[MAX_ROWS];
} DenseColumn;

typedef struct {
  Random random;
  bool degenerate; /* costs of 1 or 2 only */
  int rows, columns;
  double low[MAX_ROWS], high[MAX_ROWS];
  DenseColumn matrix[MAX_COLUMNS];
  Lp *lps[SOLVER_COUNT];
} LpFixture;

static double draw_cost(LpFixture *fixture) {
  return fixture->degenerate ? random_draw_between(&fixture->random, 1, 2)
                             : 100 * random_draw_unit(&fixture->random);
}

static int draw_entry(LpFixture *fixture, int one_in) {
  if (random_draw_below(&fixture->random, one_in)) return 0;
  return random_draw_below(&fixture->random, 8)
             ? 1
             : random_draw_between(&fixture->random, 2, MAX_COEFFICIENT);
}

/* As in a master: customers, cuts of either sense, and a range of vehicles. */
static void draw_bounds(LpFixture *fixture, int row) {
  double level = random_draw_between(&fixture->random, 1, 3);
  const double choices[][2] = {{1, 1},
                               {1, 1},
                               {1, INFINITY},
                               {level, INFINITY},
                               {-INFINITY, level},
                               {0, level},
                               {level, level + 1}};
  const double *bounds = choices[random_draw_below(&fixture->random, G_N_ELEMENTS(choices))];
  fixture->low[row] = bounds[0];
  fixture->high[row] = bounds[1];
}

static void add_row(LpFixture *fixture) {
  if (fixture->rows == MAX_ROWS) return;
  int row = fixture->rows++, list[MAX_COLUMNS * MAX_COEFFICIENT], count = 0;
  bool repeats = row > 0 && random_draw_below(&fixture->random, 6) == 0;
  draw_bounds(fixture, row);
  for (int j = 0; j < fixture->columns; j++) {
    int8_t *entries = fixture->matrix[j].entries;
    entries[row] = 0;
    entries[row] = (int8_t)(repeats ? entries[row - 1] : draw_entry(fixture, 4));
    for (int k = 0; k < entries[row]; k++) list[count++] = j;
  }
  for (int solver = 0; solver < SOLVER_COUNT; solver++)
    lp_add_row(fixture->lps[solver], fixture->low[row], fixture->high[row], list, count);
}

static void add_column(LpFixture *fixture) {
  if (fixture->columns == MAX_COLUMNS) return;
  DenseColumn *column = &fixture->matrix[fixture->columns++];
  *column = (DenseColumn){.cost = draw_cost(fixture)};
  bool repeats = fixture->columns > 1 && random_draw_below(&fixture->random, 10) == 0;
  LpRow list[MAX_ROWS * MAX_COEFFICIENT];
  int count = 0;
  for (int i = 0; i < fixture->rows; i++) {
    column->entries[i] =
        (int8_t)(repeats ? column[-1].entries[i] : draw_entry(fixture, 2 + fixture->rows / 4));
    for (int k = 0; k < column->entries[i]; k++) list[count++] = i;
  }
  for (int solver = 0; solver < SOLVER_COUNT; solver++)
    lp_add_column(fixture->lps[solver], column->cost, list, count);
}

static void drop_rows(LpFixture *fixture) {
  bool drop[MAX_ROWS] = {};
  int kept = 0;
  for (int i = 0; i < fixture->rows; i++) {
    drop[i] = i > 0 && lp_row_is_basic(fixture->lps[DENSE], i) &&
              lp_row_is_basic(fixture->lps[SPARSE], i) && lp_row_is_basic(fixture->lps[GLPK], i) &&
              random_draw_below(&fixture->random, 2);
    if (drop[i]) continue;
    for (int j = 0; j < fixture->columns; j++)
      fixture->matrix[j].entries[kept] = fixture->matrix[j].entries[i];
    fixture->low[kept] = fixture->low[i];
    fixture->high[kept++] = fixture->high[i];
  }
  fixture->rows = kept;
  for (int solver = 0; solver < SOLVER_COUNT; solver++) lp_drop_rows(fixture->lps[solver], drop);
}

static void drop_columns(LpFixture *fixture) {
  bool drop[MAX_COLUMNS] = {};
  int kept = 0;
  for (int j = 0; j < fixture->columns; j++) {
    drop[j] = j > 0 && !lp_column_is_basic(fixture->lps[DENSE], j) &&
              !lp_column_is_basic(fixture->lps[SPARSE], j) &&
              !lp_column_is_basic(fixture->lps[GLPK], j) &&
              random_draw_below(&fixture->random, 8) == 0;
    if (!drop[j]) fixture->matrix[kept++] = fixture->matrix[j];
  }
  fixture->columns = kept;
  for (int solver = 0; solver < SOLVER_COUNT; solver++) lp_drop_columns(fixture->lps[solver], drop);
}

static void change_cost(LpFixture *fixture) {
  int j = random_draw_below(&fixture->random, fixture->columns);
  fixture->matrix[j].cost = draw_cost(fixture);
  for (int solver = 0; solver < SOLVER_COUNT; solver++)
    lp_set_cost(fixture->lps[solver], j, fixture->matrix[j].cost);
}

static void change_bounds(LpFixture *fixture) {
  int i = random_draw_below(&fixture->random, fixture->rows);
  draw_bounds(fixture, i);
  for (int solver = 0; solver < SOLVER_COUNT; solver++)
    lp_set_row_bounds(fixture->lps[solver], i, fixture->low[i], fixture->high[i]);
}

static void fix_column(LpFixture *fixture, int j, bool is_fixed) {
  fixture->matrix[j].is_fixed = is_fixed;
  for (int solver = 0; solver < SOLVER_COUNT; solver++)
    lp_fix_column(fixture->lps[solver], j, is_fixed);
}

static void change_fixings(LpFixture *fixture) {
  for (int j = 0; j < fixture->columns; j++)
    fix_column(fixture, j, random_draw_below(&fixture->random, 8) == 0);
}

static void corrupt_basis(LpFixture *fixture) {
  int i = random_draw_below(&fixture->random, fixture->rows),
      j = random_draw_below(&fixture->random, fixture->columns);
  for (int solver = 0; solver < SOLVER_COUNT; solver++) {
    lp_set_row_basic(fixture->lps[solver], i, random_draw_below(&fixture->random, 2));
    lp_set_column_basic(fixture->lps[solver], j, random_draw_below(&fixture->random, 2));
  }
}

static void fixture_init(LpFixture *fixture, uint64_t seed) {
  *fixture = (LpFixture){
      .random = {seed}, .degenerate = seed % 2, .lps = {lp_new(true), lp_new(true), lp_new(false)}};
  /* With a limit of 24, the basis changes its representation as rows come and go. */
  fixture->lps[SPARSE]->simplex->max_dense_rows = seed % 3 ? 0 : 24;
  for (int k = random_draw_between(&fixture->random, 1, MAX_ROWS - 10); k > 0; k--)
    add_row(fixture);
  for (int k = random_draw_between(&fixture->random, fixture->rows, 4 * fixture->rows); k > 0; k--)
    add_column(fixture);
}

static void fixture_clear(LpFixture *fixture) {
  for (int solver = 0; solver < SOLVER_COUNT; solver++) lp_free(fixture->lps[solver]);
}

/* Feasible values and feasible duals of equal objective, which it returns. */
static double assert_complementary(const LpFixture *fixture, const Lp *lp) {
  double sums[MAX_ROWS] = {}, primal = 0, dual = 0;
  for (int j = 0; j < fixture->columns; j++) {
    const DenseColumn *column = &fixture->matrix[j];
    double value = lp_get_value(lp, j), reduced = column->cost;
    for (int i = 0; i < fixture->rows; i++) {
      sums[i] += column->entries[i] * value;
      reduced -= column->entries[i] * lp_get_dual(lp, i);
    }
    primal += column->cost * value;
    assert_near(lp_get_reduced_cost(lp, j), reduced, TOLERANCE);
    assert_true(value > -TOLERANCE);
    assert_true(column->is_fixed ? value < TOLERANCE : reduced > -TOLERANCE);
  }
  for (int i = 0; i < fixture->rows; i++) {
    double row_dual = lp_get_dual(lp, i);
    assert_true(sums[i] > fixture->low[i] - TOLERANCE && sums[i] < fixture->high[i] + TOLERANCE);
    if (fabs(row_dual) > 1e-8)
      dual += row_dual * (row_dual > 0 ? fixture->low[i] : fixture->high[i]);
  }
  assert_near(dual, primal, TOLERANCE * (1 + primal));
  return primal;
}

static void assert_optimal(const LpFixture *fixture, const Lp *lp) {
  assert_near(lp_get_objective(lp), assert_complementary(fixture, lp), TOLERANCE);
}

/* The simplex runs by itself, since lp_solve would cover its failures with GLPK. */
static LpStatus solve_all(LpFixture *fixture) {
  LpStatus status = lp_solve(fixture->lps[GLPK], nullptr, nullptr);
  assert_true(status == LP_OPTIMAL || status == LP_INFEASIBLE);
  for (int solver = DENSE; solver <= SPARSE; solver++) {
    assert_int_equal(simplex_run(fixture->lps[solver], &(LpRun){}), status);
    if (status == LP_OPTIMAL) assert_optimal(fixture, fixture->lps[solver]);
    assert_int_equal(lp_solve(fixture->lps[solver], nullptr, nullptr), status);
  }
  for (int solver = 0; solver < SOLVER_COUNT && status == LP_OPTIMAL; solver++)
    assert_optimal(fixture, fixture->lps[solver]);
  return status;
}

static void all_solvers_follow_every_change(void **) {
  void (*const changes[])(LpFixture *) = {add_row,       add_column,     add_column,
                                          drop_rows,     drop_columns,   change_cost,
                                          change_bounds, change_fixings, corrupt_basis};
  int seen[LP_FAILED] = {}, seed_count = MAX(30, series_scale_count(150));
  for (int seed = 0; seed < seed_count; seed++) {
    LpFixture fixture;
    fixture_init(&fixture, seed);
    for (int step = 0, infeasible = 0; step < 20 && infeasible < 3; step++) {
      LpStatus status = solve_all(&fixture);
      seen[status]++;
      infeasible += status == LP_INFEASIBLE;
      for (int k = 0; status == LP_INFEASIBLE && k < fixture.rows; k++) add_column(&fixture);
      for (int k = random_draw_between(&fixture.random, 1, 4); k > 0; k--)
        changes[random_draw_below(&fixture.random, G_N_ELEMENTS(changes))](&fixture);
      assert_int_equal(lp_get_row_count(fixture.lps[DENSE]), fixture.rows);
      assert_int_equal(lp_get_column_count(fixture.lps[DENSE]), fixture.columns);
    }
    fixture_clear(&fixture);
  }
  assert_true(seen[LP_OPTIMAL] > 20 * seed_count / 3 && seen[LP_INFEASIBLE] > 2 * seed_count / 3);
}

static void probes_bound_the_optimum_and_keep_the_solution(void **) {
  int increase_count = 0;
  for (uint64_t seed = 0; seed < 150; seed++) {
    LpFixture fixture;
    fixture_init(&fixture, seed);
    if (solve_all(&fixture) == LP_OPTIMAL) {
      double before = lp_get_objective(fixture.lps[DENSE]), truncated[SOLVER_COUNT],
             full[SOLVER_COUNT], cut_off[SOLVER_COUNT];
      for (int j = 0; j < fixture.columns; j++)
        fix_column(&fixture, j,
                   lp_get_value(fixture.lps[DENSE], j) > 0.1 &&
                       random_draw_below(&fixture.random, 3) == 0);
      for (int solver = 0; solver < SOLVER_COUNT; solver++) {
        truncated[solver] = lp_probe(fixture.lps[solver], 2, INFINITY);
        cut_off[solver] = lp_probe(fixture.lps[solver], 1000, before + 0.01);
        full[solver] = lp_probe(fixture.lps[solver], 1000, INFINITY);
        assert_near(lp_get_objective(fixture.lps[solver]), before, TOLERANCE);
      }
      double after =
          solve_all(&fixture) == LP_OPTIMAL ? lp_get_objective(fixture.lps[DENSE]) : INFINITY;
      increase_count += after > before + 0.02;
      for (int solver = 0; solver < SOLVER_COUNT; solver++) {
        assert_true(truncated[solver] > before - 1e-3 && truncated[solver] <= after + 1e-3);
        assert_near(full[solver], after, 1e-3);
        if (after > before + 0.02) assert_true(isinf(cut_off[solver]));
      }
    }
    fixture_clear(&fixture);
  }
  assert_true(increase_count > 30);
}

static bool is_always_cancelled(void *) { return true; }

/* Fails unless the solution satisfies lp_stabilize: the duals are feasible, each equality is missed
 * on the side that its dual's distance from the centre requires, and the objective is as
 * documented. */
static void assert_stabilized(const LpFixture *fixture, const Lp *lp, const double *centre,
                              int row_count, double width) {
  LpFixture widened = *fixture;
  double penalty = 0, dual_objective = 0;
  for (int i = 0; i < fixture->rows; i++) {
    double dual = lp_get_dual(lp, i), sum = 0;
    if (fabs(dual) > 1e-8) dual_objective += dual * (dual > 0 ? fixture->low[i] : fixture->high[i]);
    if (i >= row_count || fixture->low[i] != fixture->high[i]) continue;
    for (int j = 0; j < fixture->columns; j++)
      sum += fixture->matrix[j].entries[i] * lp_get_value(lp, j);
    double shortfall = fixture->low[i] - sum, offset = dual - centre[i];
    assert_true(fabs(shortfall) < 2 * width + TOLERANCE);
    if (fabs(offset) > TOLERANCE) assert_true(copysign(1, offset) * shortfall > width - TOLERANCE);
    penalty += offset * shortfall;
    widened.low[i] = widened.high[i] = sum;
  }
  double primal_objective = assert_complementary(&widened, lp);
  assert_near(lp_get_objective(lp), dual_objective - penalty,
              TOLERANCE * (1 + fabs(primal_objective)));
}

static void stabilization_penalizes_the_distance_from_the_centre(void **) {
  int moved_count = 0;
  for (uint64_t seed = 0; seed < 150; seed++) {
    LpFixture fixture;
    fixture_init(&fixture, seed);
    if (solve_all(&fixture) == LP_OPTIMAL) {
      double optimum = lp_get_objective(fixture.lps[GLPK]), centre[MAX_ROWS];
      double width = (double[]){0.2, 0.005, 5e-5}[seed / 2 % 3], objectives[SOLVER_COUNT];
      int row_count = random_draw_between(&fixture.random, fixture.rows / 2, fixture.rows);
      for (int i = 0; i < row_count; i++)
        centre[i] = lp_get_dual(fixture.lps[GLPK], i) + 20 * random_draw_unit(&fixture.random) - 10;
      for (int solver = 0; solver < SOLVER_COUNT; solver++) {
        Lp *lp = fixture.lps[solver];
        lp_stabilize(lp, centre, row_count, width);
        lp_solve(lp, &(CancellationToken){is_always_cancelled, nullptr}, nullptr);
        assert_int_equal(lp_solve(lp, nullptr, nullptr), LP_OPTIMAL);
        assert_stabilized(&fixture, lp, centre, row_count, width);
        objectives[solver] = lp_get_objective(lp);
        assert_near(objectives[solver], objectives[DENSE], TOLERANCE * (1 + optimum));
        lp_stabilize(lp, nullptr, row_count, 0);
      }
      assert_true(objectives[DENSE] < optimum + TOLERANCE);
      moved_count += objectives[DENSE] < optimum - 10 * TOLERANCE;
      assert_int_equal(solve_all(&fixture), LP_OPTIMAL);
      assert_near(lp_get_objective(fixture.lps[DENSE]), optimum, TOLERANCE);
    }
    fixture_clear(&fixture);
  }
  assert_true(moved_count > 30);
}

enum { LARGE_ROW_COUNT = 400, LARGE_COLUMN_COUNT = 500, MAX_ROUTE_LENGTH = 12 };

/* Routes over nearby customers, some of them repeated, with integer costs: a degenerate LP. */
static void add_routes(Lp *lp, uint64_t seed) {
  Random random = {seed};
  for (int j = 0; j < LARGE_COLUMN_COUNT; j++) {
    LpRow rows[MAX_ROUTE_LENGTH];
    int count = random_draw_between(&random, 2, MAX_ROUTE_LENGTH),
        first = random_draw_below(&random, LARGE_ROW_COUNT);
    for (int k = 0; k < count; k++)
      rows[k] = (first + random_draw_below(&random, 40)) % LARGE_ROW_COUNT;
    lp_add_column(lp, 10 + count + random_draw_below(&random, 4), rows, count);
  }
}

static void large_set_partitioning_matches_glpk(void **) {
  Lp *lps[SOLVER_COUNT] = {lp_new(true), lp_new(true), lp_new(false)};
  lps[SPARSE]->simplex->max_dense_rows = 0;
  for (int solver = 0; solver < SOLVER_COUNT; solver++)
    for (int i = 0; i < LARGE_ROW_COUNT; i++) {
      lp_add_row(lps[solver], 1, 1, nullptr, 0);
      lp_add_column(lps[solver], 30, &(LpRow){i}, 1);
    }
  for (int round = 0; round < 4; round++) {
    for (int solver = 0; solver < SOLVER_COUNT; solver++) add_routes(lps[solver], round);
    for (int j = LARGE_ROW_COUNT + round; round >= 2 && j < lp_get_column_count(lps[GLPK]); j += 20)
      for (int solver = 0; solver < SOLVER_COUNT; solver++) lp_fix_column(lps[solver], j, true);
    assert_int_equal(lp_solve(lps[GLPK], nullptr, nullptr), LP_OPTIMAL);
    for (int solver = DENSE; solver <= SPARSE; solver++) {
      assert_int_equal(simplex_run(lps[solver], &(LpRun){}), LP_OPTIMAL);
      assert_near(lp_get_objective(lps[solver]), lp_get_objective(lps[GLPK]), TOLERANCE);
      assert_in_range(lp_get_pivot_count(lps[solver]), 1, 10 * LARGE_ROW_COUNT);
    }
  }
  assert_null(lps[DENSE]->simplex->basis.lu);
  const Basis *basis = &lps[SPARSE]->simplex->basis;
  assert_true(basis->lu && basis->lu->kernel_size > 0 && basis->lu->kernel_size < LARGE_ROW_COUNT);
  assert_in_range(basis->updates, 0, LARGE_ROW_COUNT);
  for (int solver = 0; solver < SOLVER_COUNT; solver++) lp_free(lps[solver]);
}

static void stopped_solve_can_be_resumed(void **) {
  int stops = 0;
  for (uint64_t seed = 0; seed < 40; seed++) {
    LpFixture fixture;
    fixture_init(&fixture, seed);
    stops += lp_solve(fixture.lps[seed % 2 ? DENSE : SPARSE],
                      &(CancellationToken){is_always_cancelled, nullptr}, nullptr) == LP_STOPPED;
    solve_all(&fixture);
    fixture_clear(&fixture);
  }
  assert_true(stops > 0);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(all_solvers_follow_every_change),
      cmocka_unit_test(probes_bound_the_optimum_and_keep_the_solution),
      cmocka_unit_test(stabilization_penalizes_the_distance_from_the_centre),
      cmocka_unit_test(large_set_partitioning_matches_glpk),
      cmocka_unit_test(stopped_solve_can_be_resumed),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
