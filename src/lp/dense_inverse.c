#include "lp/dense_inverse.h"

#include "base/array.h"

#include <math.h>
#include <string.h>

enum {
  TILE_COLUMNS = 4, /* a tile of LANES positions and this many columns stays in registers */
  TERM_GROUP = 4,   /* vectors that are added in one pass */
};

static double *get_inverse_column(const Basis *basis, int row) {
  return basis->inverse + (size_t)row * basis->stride;
}

/* The true inverse is the stored one, less the product of each pending eta and its row. */
static double *get_pending_eta(const Basis *basis, int index) {
  return basis->pending + (size_t)index * 2 * basis->stride;
}

static double *get_pending_row(const Basis *basis, int index) {
  return get_pending_eta(basis, index) + basis->stride;
}

/* A linear combination of vectors, which is added to `sum` in groups. */
typedef struct {
  Basis *basis;
  double *sum;
  int count;
  const double *terms[TERM_GROUP];
  double factors[TERM_GROUP];
} Combination;

static ALWAYS_INLINE void flush_terms(Combination *combination) {
  int stride = combination->basis->stride, count = combination->count;
  combination->count = 0;
  combination->basis->work += count * (stride / 6 + 4);
  for (int k = 0; count < TERM_GROUP && k < count; k++)
    vector_add_multiple(combination->sum, combination->factors[k], combination->terms[k], stride);
  if (count < TERM_GROUP) return;
  const double *a = combination->terms[0], *b = combination->terms[1];
  const double *c = combination->terms[2], *d = combination->terms[3];
  double *sum = combination->sum, factors[TERM_GROUP];
  memcpy(factors, combination->factors, sizeof factors);
#pragma omp simd
  for (int p = 0; p < (stride & -LANES); p++)
    sum[p] += (factors[0] * a[p] + factors[1] * b[p]) + (factors[2] * c[p] + factors[3] * d[p]);
}

static ALWAYS_INLINE void add_term(Combination *combination, double factor, const double *term) {
  if (factor == 0) return;
  combination->terms[combination->count] = term;
  combination->factors[combination->count++] = factor;
  if (combination->count == TERM_GROUP) flush_terms(combination);
}

/* `factors` has TILE_COLUMNS values for each pending update. */
static ALWAYS_INLINE void update_columns(const Basis *basis, double *const *columns,
                                         const double *factors) {
  enum { WIDTH = sizeof(DoubleVector) / sizeof(double), HEIGHT = LANES / WIDTH };
  int stride = basis->stride, count = basis->pending_count;
  for (int p = 0; p < stride; p += LANES) {
    DoubleVector tile[TILE_COLUMNS][HEIGHT];
    for (int c = 0; c < TILE_COLUMNS; c++)
      for (int h = 0; h < HEIGHT; h++) tile[c][h] = ((DoubleVector *)(columns[c] + p))[h];
    const double *eta = basis->pending + p;
    for (int k = 0; k < count; k++, eta += 2 * (ptrdiff_t)stride)
      for (int c = 0; c < TILE_COLUMNS; c++)
        for (int h = 0; h < HEIGHT; h++)
          tile[c][h] -= factors[k * TILE_COLUMNS + c] * ((const DoubleVector *)eta)[h];
    for (int c = 0; c < TILE_COLUMNS; c++)
      for (int h = 0; h < HEIGHT; h++) ((DoubleVector *)(columns[c] + p))[h] = tile[c][h];
  }
}

VECTORISED void inverse_apply_updates(Basis *basis, int min_count) {
  int count = basis->pending_count, width = 0;
  if (count < min_count) return;
  double *columns[TILE_COLUMNS];
  g_autofree double *factors = g_new(double, (size_t)count *TILE_COLUMNS);
  /* The columns past the end fill the last tile, and get factors of zero. */
  for (int i = 0; i < basis->size || width > 0; i++) {
    bool is_changed = i >= basis->size;
    for (int k = 0; k < count; k++) {
      factors[k * TILE_COLUMNS + width] = i < basis->size ? get_pending_row(basis, k)[i] : 0;
      is_changed |= factors[k * TILE_COLUMNS + width] != 0;
    }
    columns[width] = get_inverse_column(basis, MIN(i, basis->size));
    width += is_changed;
    if (width < TILE_COLUMNS) continue;
    update_columns(basis, columns, factors);
    basis->work += TILE_COLUMNS * (count + 2) * basis->stride / 14;
    width = 0;
  }
  basis->pending_count = 0;
}

VECTORISED void inverse_solve_variable(Basis *basis, const Lp *lp, int variable, double *out) {
  LpRow slack_row = ~variable;
  const LpRow *rows = variable < 0 ? &slack_row : lp->columns[variable].rows;
  int count = variable < 0 ? 1 : arrcount(rows);
  Combination combination = {basis, .sum = memset(out, 0, basis->stride * sizeof *out)};
  for (int k = 0; k < count; k++) add_term(&combination, 1, get_inverse_column(basis, rows[k]));
  for (int index = 0; index < basis->pending_count; index++) {
    const double *row = get_pending_row(basis, index);
    double product = 0;
    for (int k = 0; k < count; k++) product += row[rows[k]];
    add_term(&combination, -product, get_pending_eta(basis, index));
  }
  flush_terms(&combination);
}

VECTORISED void inverse_solve(Basis *basis, const double *by_row, double *out) {
  inverse_apply_updates(basis, 1);
  Combination combination = {basis, .sum = out};
  for (int i = 0; i < basis->size; i++)
    add_term(&combination, by_row[i], get_inverse_column(basis, i));
  flush_terms(&combination);
}

VECTORISED void inverse_solve_transposed(Basis *basis, const double *by_position, double *out) {
  inverse_apply_updates(basis, 1);
  for (int i = 0; i < basis->size; i++)
    out[i] += vector_dot(by_position, get_inverse_column(basis, i), basis->stride);
  basis->work += basis->size * (basis->stride / 6 + 4);
}

VECTORISED void inverse_get_row(Basis *basis, int position, double *out) {
  const double *entry = basis->inverse + position;
  int size = basis->size, stride = basis->stride;
  for (int i = 0; i < size; i++) out[i] = entry[(size_t)i * stride];
  for (int i = size; i < stride; i++) out[i] = 0;
  Combination combination = {basis, .sum = out};
  for (int index = 0; index < basis->pending_count; index++)
    add_term(&combination, -get_pending_eta(basis, index)[position], get_pending_row(basis, index));
  flush_terms(&combination);
  for (int i = 0; i < stride; i++) out[i] = fabs(out[i]) > LP_ZERO_TOLERANCE ? out[i] : 0;
  basis->work += 3 * (int64_t)size;
}

VECTORISED void inverse_pivot(Basis *basis, int position, const double *column, const double *row) {
  size_t used = (size_t)basis->pending_count * 2 * basis->stride;
  if (used + 2 * (size_t)basis->stride > basis->pending_capacity) {
    basis->pending_capacity = 2 * used + 2 * (size_t)UPDATE_BLOCK_SIZE * basis->stride;
    double *pending = g_aligned_alloc(basis->pending_capacity, sizeof(double), 64);
    if (used > 0) memcpy(pending, basis->pending, used * sizeof(double));
    g_aligned_free(basis->pending);
    basis->pending = pending;
  }
  double *eta = get_pending_eta(basis, basis->pending_count), reciprocal = 1 / column[position];
  for (int p = 0; p < basis->stride; p++) eta[p] = column[p] * reciprocal;
  eta[position] = 1 - reciprocal;
  memcpy(get_pending_row(basis, basis->pending_count++), row, basis->stride * sizeof *row);
}

/* Extends the inverse to `size` rows by a unit matrix. No update may be pending. One spare column
 * follows the last. */
static void append_slacks(Basis *basis, int size) {
  int old_size = basis->size, old_stride = basis->stride, stride = vector_get_stride(size);
  double *old = basis->inverse;
  size_t entry_count = (size_t)(stride + 1) * stride;
  if (entry_count > basis->inverse_capacity) {
    basis->inverse_capacity = entry_count * 5 / 4;
    basis->inverse = g_aligned_alloc(basis->inverse_capacity, sizeof(double), 64);
  }
  basis->head = g_renew(int, basis->head, stride);
  basis->size = size;
  basis->stride = stride;
  for (int i = size; i >= 0; i--) {
    double *column = get_inverse_column(basis, i);
    int kept = i < old_size ? old_size : 0;
    if (kept > 0 && column != old + (size_t)i * old_stride)
      memmove(column, old + (size_t)i * old_stride, kept * sizeof *column);
    memset(column + kept, 0, (stride - kept) * sizeof *column);
    if (i < old_size || i == size) continue;
    column[i] = 1;
    basis->head[i] = ~i;
  }
  if (old != basis->inverse) g_aligned_free(old);
  basis->work += (int64_t)size * size / 5;
}

/* Gauss-Jordan elimination: each basic column in turn replaces a slack that is to leave. */
void inverse_build(Basis *basis, Lp *lp) {
  int size = arrcount(lp->rows);
  basis->size = basis->pending_count = 0;
  append_slacks(basis, size);
  g_autofree double *column = g_new(double, basis->stride);
  g_autofree double *row = g_new(double, basis->stride);
  for (int j = 0; j < arrcount(lp->columns); j++) {
    if (!lp->columns[j].basic) continue;
    inverse_solve_variable(basis, lp, j, column);
    int best = -1;
    double largest = 1e-7;
    for (int p = 0; p < size; p++)
      if (fabs(column[p]) > largest && basis->head[p] < 0 && !lp->rows[p].basic) {
        largest = fabs(column[p]);
        best = p;
      }
    lp->columns[j].basic = best >= 0;
    if (best < 0) continue;
    inverse_get_row(basis, best, row);
    inverse_pivot(basis, best, column, row);
    inverse_apply_updates(basis, UPDATE_BLOCK_SIZE);
    basis->head[best] = j;
  }
  for (int i = 0; i < size; i++) lp->rows[i].basic = basis->head[i] < 0;
}

/* The inverse's row for a new slack is minus the sum of the rows of the basic columns in it. */
void inverse_append_rows(Basis *basis, const Lp *lp) {
  int old_size = basis->size, count = arrcount(lp->rows) - old_size;
  if (count == 0) return;
  inverse_apply_updates(basis, 1);
  append_slacks(basis, old_size + count);
  struct {
    int position, row;
  } *entries = nullptr;
  for (int p = 0; p < old_size; p++) {
    const LpRow *rows = basis->head[p] >= 0 ? lp->columns[basis->head[p]].rows : nullptr;
    for (int k = 0; k < arrcount(rows); k++)
      if (rows[k] >= old_size) arrput(entries, ((typeof(*entries)){p, rows[k]}));
  }
  int entry_count = arrcount(entries);
  for (int i = 0; i < old_size; i++) {
    double *column = get_inverse_column(basis, i);
    for (int k = 0; k < entry_count; k++) column[entries[k].row] -= column[entries[k].position];
  }
  basis->work += (int64_t)old_size * entry_count;
  arrfree(entries);
}

void inverse_drop_rows(Basis *basis, const int *new_index) {
  g_autofree int *kept = g_new(int, basis->size);
  int size = 0;
  for (int p = 0; p < basis->size; p++) {
    int variable = basis->head[p];
    if (variable < 0 && new_index[~variable] < 0) continue;
    basis->head[size] = variable < 0 ? ~new_index[~variable] : variable;
    kept[size++] = p;
  }
  if (size == basis->size) return;
  inverse_apply_updates(basis, 1);
  int stride = vector_get_stride(size);
  for (int i = 0; i < basis->size; i++) {
    if (new_index[i] < 0) continue;
    double *to = basis->inverse + (size_t)new_index[i] * stride;
    const double *from = get_inverse_column(basis, i);
    for (int p = 0; p < size; p++) to[p] = from[kept[p]];
    memset(to + size, 0, (stride - size) * sizeof *to);
  }
  basis->size = size;
  basis->stride = stride;
  basis->work += (int64_t)size * size / 2;
}
