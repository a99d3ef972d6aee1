#include "lp/lp_private.h"

#include "base/array.h"
#include "base/random.h"

#include <math.h>

void lp_stabilize(Lp *lp, const double *centre, int row_count, double width) {
  arrresize(lp->centre, width > 0 ? row_count : 0);
  if (width > 0) memcpy(lp->centre, centre, row_count * sizeof *centre);
  lp->width = width;
}

static bool is_stabilized(const Lp *lp, const LpConstraint *rows, int row) {
  return row < arrcount(lp->centre) && rows[row].low == rows[row].high;
}

/* Unequal widths keep the solution from being degenerate. */
static double get_width(const Lp *lp, int row) {
  return lp->width * (1 + 0x1p-64 * (double)random_mix_bits(row + 1));
}

Stabilization stabilization_apply(Lp *lp) {
  if (arrcount(lp->centre) == 0) return (Stabilization){};
  int row_count = arrcount(lp->rows);
  Stabilization saved = {g_memdup2(lp->rows, row_count * sizeof *lp->rows),
                         g_new(double, arrlen(lp->columns)), g_new0(double, row_count)};
  for (int row = 0; row < row_count; row++) {
    if (!is_stabilized(lp, saved.rows, row)) continue;
    saved.shifts[row] = lp->centre[row];
    lp->rows[row].dual -= lp->centre[row];
    lp->rows[row].low -= get_width(lp, row);
    lp->rows[row].high += get_width(lp, row);
  }
  for (int j = 0; j < arrcount(lp->columns); j++) {
    LpColumn *column = &lp->columns[j];
    double cost = saved.costs[j] = column->cost;
    for (int k = 0; k < arrcount(column->rows); k++) cost -= saved.shifts[column->rows[k]];
    column->cost = cost;
    lp->work += arrcount(column->rows);
  }
  return saved;
}

void stabilization_revert(Lp *lp, Stabilization saved) {
  if (!saved.rows) return;
  for (int row = 0; row < arrcount(lp->rows); row++) {
    if (!is_stabilized(lp, saved.rows, row)) continue;
    lp->rows[row].low = lp->rows[row].high = saved.rows[row].low;
    lp->rows[row].dual += saved.shifts[row];
    lp->objective += saved.shifts[row] * saved.rows[row].low;
  }
  for (int j = 0; j < arrcount(lp->columns); j++) lp->columns[j].cost = saved.costs[j];
  g_free(saved.rows);
  g_free(saved.costs);
  g_free(saved.shifts);
}
