/* Linear programs of the kind that a set-partitioning master is: minimise c x over x >= 0, with
 * each row's sum between two bounds and every coefficient a small positive integer.
 *
 * No proof rests on this module. Callers turn its duals into Lagrangian bounds, which hold for any
 * duals at all. */
#pragma once

#include "base/cancellation.h"
#include "base/error.h"

#include <stdint.h>

typedef struct Lp Lp;

/* A column is a list of rows, in which each row is repeated as often as its coefficient. */
typedef uint16_t LpRow;

typedef enum { LP_OPTIMAL, LP_INFEASIBLE, LP_STOPPED, LP_FAILED } LpStatus;

/* With `has_own_simplex`, GLPK only takes over after numerical trouble or infeasibility. Without
 * it, GLPK solves everything. */
Lp *lp_new(bool has_own_simplex);
void lp_free(Lp *lp);

int lp_get_row_count(const Lp *lp);
int lp_get_column_count(const Lp *lp);

/* Both append. A row lists its columns as a column lists its rows. One bound may be infinite. */
void lp_add_row(Lp *lp, double low, double high, const int *columns, int count);
void lp_add_column(Lp *lp, double cost, const LpRow *rows, int count);

/* Both keep the order of what stays. Only basic rows and non-basic columns may be dropped. */
void lp_drop_rows(Lp *lp, const bool *drop);
void lp_drop_columns(Lp *lp, const bool *drop);

void lp_set_cost(Lp *lp, int column, double cost);
void lp_set_row_bounds(Lp *lp, int row, double low, double high);
/* Fixes `column` to zero, or releases it. */
void lp_fix_column(Lp *lp, int column, bool is_fixed);

/* A row is basic if its slack is. */
bool lp_row_is_basic(const Lp *lp, int row);
bool lp_column_is_basic(const Lp *lp, int column);
/* For a warm start. Flags that do not form a basis are repaired. */
void lp_set_row_basic(Lp *lp, int row, bool basic);
void lp_set_column_basic(Lp *lp, int column, bool basic);

/* Makes lp_solve prefer duals near `centre`, which is copied and covers the first `row_count` rows.
 * Each equality among them may be missed by `width` to twice that, at the centre's price. So the
 * objective is the duals' own, less that multiple of their distance from the centre. A `width` of 0
 * restores the true problem, which lp_probe requires. */
void lp_stabilize(Lp *lp, const double *centre, int row_count, double width);

/* Starts from the last basis. Sets *error only with LP_FAILED. */
LpStatus lp_solve(Lp *lp, const CancellationToken *cancellation, GError **error);

/* An estimate of the optimum after bounds were tightened, from at most this many dual pivots;
 * INFINITY if it is infeasible or passes `cutoff`. Leaves the basis and the solution alone. */
double lp_probe(Lp *lp, int pivots, double cutoff);

/* The last optimal solution. */
double lp_get_objective(const Lp *lp);
double lp_get_value(const Lp *lp, int column);
double lp_get_reduced_cost(const Lp *lp, int column);
double lp_get_dual(const Lp *lp, int row);

/* Totals so far. Work is counted, not timed, in units of roughly a nanosecond. */
int64_t lp_get_pivot_count(const Lp *lp);
int64_t lp_get_work(const Lp *lp);
