/* The sparse factorisation B = L D U of a basis, with product-form updates. Private to this
 * directory.
 *
 * The inverse of a set-partitioning basis is nearly full, and so is each eta vector. Stored
 * densely, an eta costs one vectorised pass, which is less than a Forrest-Tomlin update would. */
#pragma once

#include "lp/lp_private.h"
#include "lp/vector.h"

enum { LU_MAX_VARIABLES = UINT16_MAX - 1 };

typedef struct {
  LpRow source;
  int end; /* one past its last entry */
} LuLine;

/* A unit triangular matrix over elimination steps, as dynamic arrays. Its non-empty lines are in
 * the order of application: each subtracts values[k] * x[source] from x[targets[k]]. */
typedef struct {
  LuLine *lines;
  LpRow *targets;
  double *values;
} LuTriangle;

/* Owns its dynamic arrays. Zeroed, it is empty. */
typedef struct {
  int size, stride;
  int *rows, *positions; /* of the pivot of each step */
  double *reciprocals;   /* of the pivots of the steps before the dense kernel */
  LuTriangle lower, upper, lower_transposed, upper_transposed;
  int kernel_size; /* the last steps, whose Schur complement is factorised densely */
  double *kernel;  /* its L and U, as in lu_kernel.h, padded with zeros; not a dynamic array */
  int *eta_positions;
  double *etas;                  /* `stride` values for each update */
  double *permuted;              /* a vector by step */
  double *scratch;               /* a vector of the kernel; not a dynamic array */
  int64_t factor_work, eta_work; /* of the last factorisation, and of applying etas since then */
  int64_t work;                  /* not yet added to the Lp's */
} LuFactors;

void lu_clear(LuFactors *lu);

/* lu_elimination.c: factorises the matrix of `count` variables, numbered as in Basis.head, and
 * returns its rank. The first `rank` elements of lu->rows and lu->positions are its pivots. The
 * factors are usable only if the rank equals both `count` and the number of rows. */
int lu_factorize(LuFactors *lu, const Lp *lp, const int *variables, int count);

/* Both solve in place. */
void lu_solve(LuFactors *lu, double *x);
void lu_solve_transposed(LuFactors *lu, double *x);

/* Replaces the variable at `position` by one for which lu_solve gave `column`. */
void lu_add_eta(LuFactors *lu, int position, const double *column);
/* Undoes all updates but the first `count`. */
void lu_truncate_etas(LuFactors *lu, int count);
