/* The data of an Lp, shared by its two solvers. Private to this directory. */
#pragma once

#include "lp/lp.h"

/* Entries of an inverse basis are ratios of small integers, so anything below this is a zero. */
constexpr double LP_ZERO_TOLERANCE = 1e-13;

typedef struct {
  LpRow *rows; /* dynamic array */
  double cost, value, reduced_cost;
  bool is_fixed, basic;
} LpColumn;

typedef struct {
  double low, high, dual;
  bool basic;
} LpConstraint;

typedef struct Simplex Simplex;

struct Lp {
  LpConstraint *rows; /* dynamic array */
  LpColumn *columns;  /* dynamic array */
  double objective;
  int64_t pivots, work;
  int64_t layout_version; /* changes with the matrix, unless a column is appended */
  Simplex *simplex;       /* null if GLPK solves everything */
  double *centre, width;  /* a dynamic array and a number; see lp_stabilize */
};

/* The two ways of running a solver. A probe stores only its estimate. */
typedef struct {
  const CancellationToken *cancellation;
  bool probe;
  int pivots;    /* of a probe */
  double cutoff; /* of a probe */
  double estimate;
} LpRun;

LpStatus glpk_run(Lp *lp, LpRun *run, GError **error);

/* What lp_stabilize changes for the duration of one solve. */
typedef struct {
  LpConstraint *rows;
  double *costs, *shifts;
} Stabilization;

/* Subtracts the centre from the duals, by way of the costs, and widens the rows. */
Stabilization stabilization_apply(Lp *lp);
/* Restores the problem, translates the solution back and frees `saved`. */
void stabilization_revert(Lp *lp, Stabilization saved);
