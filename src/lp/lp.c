#include "lp/lp_private.h"

#include "base/array.h"
#include "lp/simplex.h"

#include <assert.h>
#include <math.h>

Lp *lp_new(bool has_own_simplex) {
  Lp *lp = g_new0(Lp, 1);
  if (has_own_simplex) lp->simplex = simplex_new();
  return lp;
}

static LpRow *copy_rows(const LpRow *rows, int count) {
  LpRow *copy = nullptr;
  arrsetcap(copy, count + 8);
  if (count > 0) memcpy(arraddnptr(copy, count), rows, count * sizeof *rows);
  return copy;
}

void lp_free(Lp *lp) {
  if (!lp) return;
  for (int j = 0; j < arrcount(lp->columns); j++) arrfree(lp->columns[j].rows);
  arrfree(lp->columns);
  arrfree(lp->rows);
  arrfree(lp->centre);
  simplex_free(lp->simplex);
  g_free(lp);
}

int lp_get_row_count(const Lp *lp) { return arrcount(lp->rows); }
int lp_get_column_count(const Lp *lp) { return arrcount(lp->columns); }

void lp_add_row(Lp *lp, double low, double high, const int *columns, int count) {
  assert(isfinite(low) || isfinite(high));
  LpRow row = arrcount(lp->rows);
  arrput(lp->rows, ((LpConstraint){.low = low, .high = high, .basic = true}));
  for (int k = 0; k < count; k++) arrput(lp->columns[columns[k]].rows, row);
  lp->layout_version++;
}

void lp_add_column(Lp *lp, double cost, const LpRow *rows, int count) {
  arrput(lp->columns, ((LpColumn){.rows = copy_rows(rows, count), .cost = cost}));
}

/* The new index of each entry, or -1. */
static int *compute_new_indices(const bool *drop, int count) {
  int *new_index = g_new(int, count + 1);
  for (int k = 0, kept = 0; k < count; k++) new_index[k] = drop[k] ? -1 : kept++;
  return new_index;
}

void lp_drop_rows(Lp *lp, const bool *drop) {
  g_autofree int *new_index = compute_new_indices(drop, arrcount(lp->rows));
  if (lp->simplex) basis_drop_rows(&lp->simplex->basis, new_index);
  size_t kept = 0;
  for (int i = 0; i < arrcount(lp->rows); i++)
    if (!drop[i]) lp->rows[kept++] = lp->rows[i];
  arrtrim(lp->rows, kept);
  for (int j = 0; j < arrcount(lp->columns); j++) {
    LpRow *rows = lp->columns[j].rows;
    kept = 0;
    for (int k = 0; k < arrcount(rows); k++)
      if (!drop[rows[k]]) rows[kept++] = new_index[rows[k]];
    arrtrim(rows, kept);
  }
  lp->layout_version++;
}

void lp_drop_columns(Lp *lp, const bool *drop) {
  g_autofree int *new_index = compute_new_indices(drop, arrcount(lp->columns));
  if (lp->simplex) basis_renumber_columns(&lp->simplex->basis, new_index);
  size_t kept = 0;
  for (int j = 0; j < arrcount(lp->columns); j++) {
    if (drop[j])
      arrfree(lp->columns[j].rows);
    else
      lp->columns[kept++] = lp->columns[j];
  }
  arrtrim(lp->columns, kept);
  lp->layout_version++;
}

void lp_set_cost(Lp *lp, int column, double cost) { lp->columns[column].cost = cost; }
void lp_fix_column(Lp *lp, int column, bool is_fixed) { lp->columns[column].is_fixed = is_fixed; }

void lp_set_row_bounds(Lp *lp, int row, double low, double high) {
  assert(isfinite(low) || isfinite(high));
  lp->rows[row].low = low;
  lp->rows[row].high = high;
}

static void invalidate_basis(Lp *lp) {
  if (lp->simplex) lp->simplex->basis.valid = false;
}

bool lp_row_is_basic(const Lp *lp, int row) { return lp->rows[row].basic; }
bool lp_column_is_basic(const Lp *lp, int column) { return lp->columns[column].basic; }

void lp_set_row_basic(Lp *lp, int row, bool basic) {
  lp->rows[row].basic = basic;
  invalidate_basis(lp);
}

void lp_set_column_basic(Lp *lp, int column, bool basic) {
  lp->columns[column].basic = basic;
  invalidate_basis(lp);
}

static LpStatus run_solver(Lp *lp, LpRun *run, GError **error) {
  if (lp->simplex) {
    LpStatus status = simplex_run(lp, run);
    if (status == LP_OPTIMAL || status == LP_STOPPED || run->probe) return status;
  }
  invalidate_basis(lp);
  return glpk_run(lp, run, error);
}

LpStatus lp_solve(Lp *lp, const CancellationToken *cancellation, GError **error) {
  Stabilization saved = stabilization_apply(lp);
  LpStatus status = run_solver(lp, &(LpRun){.cancellation = cancellation}, error);
  stabilization_revert(lp, saved);
  return status;
}

double lp_probe(Lp *lp, int pivots, double cutoff) {
  LpRun run = {.probe = true, .pivots = pivots, .cutoff = cutoff, .estimate = lp->objective};
  return run_solver(lp, &run, nullptr) == LP_INFEASIBLE ? INFINITY : run.estimate;
}

double lp_get_objective(const Lp *lp) { return lp->objective; }
double lp_get_value(const Lp *lp, int column) { return lp->columns[column].value; }
double lp_get_reduced_cost(const Lp *lp, int column) { return lp->columns[column].reduced_cost; }
double lp_get_dual(const Lp *lp, int row) { return lp->rows[row].dual; }
int64_t lp_get_pivot_count(const Lp *lp) { return lp->pivots; }
int64_t lp_get_work(const Lp *lp) { return lp->work; }
