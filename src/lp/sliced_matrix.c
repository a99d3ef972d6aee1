#include "lp/sliced_matrix.h"

#include "base/array.h"
#include "base/simd.h"

enum { SLICE_WIDTH = 8 };

void sliced_matrix_clear(SlicedMatrix *matrix) {
  column_deltas_clear(&matrix->deltas);
  arrfree(matrix->columns);
  arrfree(matrix->lengths);
  arrfree(matrix->entries);
  arrfree(matrix->parents);
  arrfree(matrix->terms);
  arrfree(matrix->products);
}

/* A counting sort, longest first. The last slice is filled up with a column past the end. */
static void sort_columns(SlicedMatrix *matrix) {
  const ColumnDelta *deltas = matrix->deltas.columns;
  int count = arrcount(deltas), max_length = 0;
  for (int j = 0; j < count; j++) max_length = MAX(max_length, deltas[j].count);
  g_autofree int *next = g_new0(int, max_length + 2);
  for (int j = 0; j < count; j++) next[max_length - deltas[j].count + 1]++;
  for (int k = 0; k < max_length; k++) next[k + 1] += next[k];
  arrresize(matrix->columns, count);
  for (int j = 0; j < count; j++) matrix->columns[next[max_length - deltas[j].count]++] = j;
  while (arrcount(matrix->columns) % SLICE_WIDTH) arrput(matrix->columns, count);
}

static void build_slices(SlicedMatrix *matrix, int row_count) {
  const ColumnDelta *deltas = matrix->deltas.columns;
  int count = arrcount(deltas);
  arrclear(matrix->lengths);
  arrclear(matrix->entries);
  for (int first = 0; first < count; first += SLICE_WIDTH) {
    int length = MAX(1, deltas[matrix->columns[first]].count), size = length * SLICE_WIDTH;
    arrput(matrix->lengths, length);
    LpRow *entries = arraddnptr(matrix->entries, size);
    for (int k = 0; k < size; k++) entries[k] = 4 * row_count;
    for (int lane = 0; lane < SLICE_WIDTH && first + lane < count; lane++) {
      const ColumnDelta *delta = &deltas[matrix->columns[first + lane]];
      for (int k = 0; k < delta->count; k++)
        entries[k * SLICE_WIDTH + lane] = 2 * matrix->deltas.entries[delta->first + k];
    }
  }
}

int64_t sliced_matrix_update(SlicedMatrix *matrix, const Lp *lp) {
  int row_count = arrcount(lp->rows), count = arrcount(lp->columns);
  if (matrix->terms && matrix->deltas.layout_version == lp->layout_version &&
      arrcount(matrix->parents) == count)
    return 0;
  int64_t work = column_deltas_update(&matrix->deltas, lp);
  sort_columns(matrix);
  build_slices(matrix, row_count);
  arrresize(matrix->parents, count);
  for (int j = 0; j < count; j++) matrix->parents[j] = matrix->deltas.columns[j].parent;
  arrresize(matrix->terms, 2 * row_count + 1);
  arrresize(matrix->products, count + 2);
  arrlast(matrix->terms) = matrix->products[0] = (DoublePair){};
  return work + 10 * (int64_t)count + arrlen(matrix->entries);
}

VECTORISED void sliced_matrix_multiply(SlicedMatrix *matrix, const double *first,
                                       const double *second, double *first_products,
                                       double *second_products) {
  DoublePair *terms = matrix->terms, *products = matrix->products + 1;
  for (ptrdiff_t i = 0, count = arrlen(terms) / 2; i < count; i++) {
    terms[2 * i] = (DoublePair){first[i], second[i]};
    terms[2 * i + 1] = -terms[2 * i];
  }
  const LpRow *entries = matrix->entries;
  const int *columns = matrix->columns, *parents = matrix->parents;
  for (int slice = 0, count = arrcount(matrix->lengths); slice < count; slice++) {
    DoublePair sums[SLICE_WIDTH] = {};
    for (int k = matrix->lengths[slice]; k > 0; k--, entries += SLICE_WIDTH)
      for (int lane = 0; lane < SLICE_WIDTH; lane++)
        sums[lane] += *(const DoublePair *)((const double *)terms + entries[lane]);
    for (int lane = 0; lane < SLICE_WIDTH; lane++) products[*columns++] = sums[lane];
  }
  for (int j = 0, count = arrcount(parents); j < count; j++) {
    DoublePair product = products[j] += products[parents[j]];
    first_products[j] = product[0];
    second_products[j] = product[1];
  }
}
