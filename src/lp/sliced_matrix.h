/* The matrix, laid out to multiply row vectors by all columns at once. Private to this directory.
 *
 * The columns' differences of similar length are interleaved in slices, so that the sums of a slice
 * run side by side and no branch depends on one length. */
#pragma once

#include "lp/column_deltas.h"
#include "lp/vector.h"

/* An entry is twice that of the ColumnDeltas, so that one x86 address computation finds its
 * DoublePair. */
enum { SLICED_MATRIX_MAX_ROWS = UINT16_MAX / 4 };

/* Owns its dynamic arrays. Zeroed, it is empty. */
typedef struct {
  ColumnDeltas deltas;
  int *columns; /* in slice order */
  int *lengths; /* of each slice */
  LpRow *entries;
  int *parents;         /* by column, as in `deltas` */
  DoublePair *terms;    /* by entry of `deltas`, and then zeros for the padding */
  DoublePair *products; /* zeros for the parent -1, and then by column */
} SlicedMatrix;

void sliced_matrix_clear(SlicedMatrix *matrix);
/* Rebuilds the slices if the matrix has changed. Returns the work. */
int64_t sliced_matrix_update(SlicedMatrix *matrix, const Lp *lp);

/* Multiplies each column by two vectors, which are by row. The products are by column. */
void sliced_matrix_multiply(SlicedMatrix *matrix, const double *first, const double *second,
                            double *first_products, double *second_products);
