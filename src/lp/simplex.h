/* The primal and dual simplex method for master LPs, which are solved again thousands of times
 * after small changes. Private to this directory. */
#pragma once

#include "base/random.h"
#include "lp/basis.h"
#include "lp/sliced_matrix.h"

/* A variable with a bucket in the sketch of the primal edges: see edge_norms.h. */
typedef struct {
  int index;    /* as in a Tableau */
  int position; /* -1 if it is not basic */
  double sign;
} SketchedVariable;

struct Simplex {
  Basis basis;
  SlicedMatrix matrix;
  int max_dense_rows; /* a larger basis is sparse */
  Random random;
  double *scratch; /* dynamic arrays */
  float *sketch;
  SketchedVariable *sketched;
};

Simplex *simplex_new();
void simplex_free(Simplex *simplex);

/* LP_FAILED means numerical trouble, and that another solver should try. */
LpStatus simplex_run(Lp *lp, LpRun *run);
