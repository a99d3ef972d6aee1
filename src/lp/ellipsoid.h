/* The shape of the nearly optimal solutions of an Lp, as a Dikin ellipsoid around its optimum.
 *
 * A basic variable may move by about its value, and a non-basic one by about the amount that its
 * reduced cost makes affordable. A sum of variables that varies little inside the ellipsoid is
 * expensive to move, in any basis. */
#pragma once

#include "lp/lp.h"

typedef struct LpEllipsoid LpEllipsoid;

/* Borrows `lp`, which must be solved and stay unchanged. `budget` is the positive cost that the
 * move of one variable may have. Takes memory quadratic in the rows, and cubic time. */
LpEllipsoid *lp_ellipsoid_new(const Lp *lp, double budget);
void lp_ellipsoid_free(LpEllipsoid *ellipsoid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LpEllipsoid, lp_ellipsoid_free)

/* Returns the square of the greatest change of a sum of columns. A column with coefficient k is
 * listed k times in a row. */
double lp_ellipsoid_compute_variance(LpEllipsoid *ellipsoid, const int *columns, int count);

/* The total so far, as lp_get_work. */
int64_t lp_ellipsoid_get_work(const LpEllipsoid *ellipsoid);
