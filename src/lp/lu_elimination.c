/* Gaussian elimination with Markowitz's rule and threshold pivoting, which turns to dense partial
 * pivoting once the active submatrix has filled in. */
#include "lp/lu.h"

#include "base/array.h"
#include "base/bits.h"
#include "lp/lu_kernel.h"

#include <math.h>
#include <string.h>

constexpr double PIVOT_THRESHOLD = 0.1; /* relative to the largest entry of the column */
constexpr double SINGULAR_TOLERANCE = 1e-7;
constexpr double KERNEL_DENSITY =
    0.35; /* of the active submatrix, at which it is treated as dense */
enum { MIN_KERNEL_SIZE = 8, ELIMINATED = LU_MAX_VARIABLES + 1 };

typedef struct {
  int row;
  double value;
} ActiveEntry;

/* A slice of Elimination.entries. */
typedef struct {
  int first, count, capacity;
} ActiveColumn;

/* An off-diagonal entry of L (`index` is a row) or of U (`index` is a position). */
typedef struct {
  int step, index;
  double value;
} FactorEntry;

typedef struct {
  LuFactors *lu;
  int row_count, column_count, words;
  int step_count;
  int64_t nonzero_count, work;
  ActiveEntry *entries; /* dynamic array */
  ActiveColumn *columns;
  uint64_t *patterns;          /* by row: a bit for each active column with an entry in it */
  int *row_keys, *column_keys; /* nonzero counts, or ELIMINATED */
  double *multipliers;         /* by row: the current column of L, and otherwise 0 */
  int *stamps, stamp;          /* by row */
  FactorEntry *lower, *upper;  /* dynamic arrays */
} Elimination;

typedef struct {
  int row, column;
  int64_t cost;
} PivotCandidate;

static uint64_t *get_pattern(const Elimination *state, int row) {
  return state->patterns + (size_t)row * state->words;
}

static void record_pivot(Elimination *state, int row, int column, double value) {
  state->lu->rows[state->step_count] = row;
  state->lu->positions[state->step_count] = column;
  state->lu->reciprocals[state->step_count++] = 1 / value;
  state->row_keys[row] = state->column_keys[column] = ELIMINATED;
}

/* Slacks are eliminated first, so entries in their rows go straight to U. */
static void load_matrix(Elimination *state, const Lp *lp, const int *variables) {
  g_autofree int *slack_steps = g_new(int, state->row_count);
  for (int j = 0; j < state->column_count; j++) {
    if (variables[j] >= 0) continue;
    slack_steps[~variables[j]] = state->step_count;
    record_pivot(state, ~variables[j], j, 1);
  }
  double *sums = state->multipliers;
  for (int j = 0; j < state->column_count; j++) {
    if (variables[j] < 0) continue;
    const LpColumn *column = &lp->columns[variables[j]];
    int length = arrcount(column->rows), first = arrcount(state->entries), count = 0;
    ActiveEntry *entries = arraddnptr(state->entries, 2 * length + 1);
    for (int k = 0; k < length; k++) sums[column->rows[k]]++;
    for (int k = 0; k < length; k++) {
      int row = column->rows[k];
      if (sums[row] == 0) continue;
      if (state->row_keys[row] == ELIMINATED) {
        arrput(state->upper, ((FactorEntry){slack_steps[row], j, sums[row]}));
      } else {
        entries[count++] = (ActiveEntry){row, sums[row]};
        bits_add(get_pattern(state, row), j);
        state->row_keys[row]++;
      }
      sums[row] = 0;
    }
    state->columns[j] = (ActiveColumn){first, count, 2 * length + 1};
    state->column_keys[j] = count;
    state->nonzero_count += count;
    state->work += 10 * length;
  }
}

/* Returns the index of the smallest key, or -1 if all are ELIMINATED. Packing each key with its
 * index makes this one vectorised pass. */
static ALWAYS_INLINE int find_min_key(const int *keys, int count) {
  uint32_t minimum = UINT32_MAX;
  for (int k = 0; k < count; k++) {
    uint32_t packed = (uint32_t)keys[k] << 16 | (uint32_t)k;
    minimum = MIN(minimum, packed);
  }
  return minimum >> 16 == ELIMINATED ? -1 : (int)(minimum & UINT16_MAX);
}

/* Offers the stable entries of `column` to `best`: only that in `row`, unless `row` is -1. Returns
 * false if the column is numerically zero. */
static bool consider_column(Elimination *state, int column, int row, PivotCandidate *best) {
  const ActiveEntry *entries = state->entries + state->columns[column].first;
  int count = state->columns[column].count;
  double largest = 0;
  for (int k = 0; k < count; k++) largest = MAX(largest, fabs(entries[k].value));
  state->work += 10 + 2 * count;
  if (largest <= SINGULAR_TOLERANCE) return false;
  for (int k = 0; k < count; k++) {
    int64_t cost = (int64_t)(count - 1) * (state->row_keys[entries[k].row] - 1);
    if (cost < best->cost && (row < 0 || row == entries[k].row) &&
        fabs(entries[k].value) >= PIVOT_THRESHOLD * largest)
      *best = (PivotCandidate){entries[k].row, column, cost};
  }
  return true;
}

static void remove_column(Elimination *state, int column) {
  const ActiveEntry *entries = state->entries + state->columns[column].first;
  for (int k = 0; k < state->columns[column].count; k++) {
    bits_remove(get_pattern(state, entries[k].row), column);
    state->row_keys[entries[k].row]--;
  }
  state->nonzero_count -= state->columns[column].count;
  state->column_keys[column] = ELIMINATED;
}

/* Searches the shortest column and the shortest row. The row is -1 if no column is left. */
static ALWAYS_INLINE PivotCandidate choose_pivot(Elimination *state) {
  PivotCandidate best = {-1, -1, INT64_MAX};
  while (best.row < 0) {
    int column = find_min_key(state->column_keys, state->column_count);
    if (column < 0) return best;
    if (!consider_column(state, column, -1, &best)) remove_column(state, column);
  }
  state->work += (state->column_count + state->row_count) / 10;
  if (best.cost == 0) return best;
  int row = find_min_key(state->row_keys, state->row_count);
  for (int w = 0; w < state->words; w++)
    FOR_EACH_BIT (bit, get_pattern(state, row)[w]) {
      int column = 64 * w + (int)bit;
      if ((int64_t)(state->column_keys[column] - 1) * (state->row_keys[row] - 1) < best.cost)
        consider_column(state, column, row, &best);
    }
  return best;
}

static void reserve_entries(Elimination *state, ActiveColumn *column, int capacity) {
  if (capacity <= column->capacity) return;
  int first = arrcount(state->entries);
  arrresize(state->entries, first + 2 * capacity);
  memcpy(state->entries + first, state->entries + column->first,
         column->count * sizeof *state->entries);
  *column = (ActiveColumn){first, column->count, 2 * capacity};
}

/* Moves the entry of column `j` in `pivot_row` to U, and subtracts its multiple of `lower`. Routes
 * that share customers cancel exactly, which removes much of the fill. */
static ALWAYS_INLINE void update_column(Elimination *state, int j, int pivot_row,
                                        const FactorEntry *lower, int lower_count) {
  ActiveColumn *column = &state->columns[j];
  reserve_entries(state, column, column->count + lower_count);
  ActiveEntry *entries = state->entries + column->first;
  int at = 0, count = column->count - 1, stamp = ++state->stamp, step = state->step_count - 1;
  while (entries[at].row != pivot_row) at++;
  double factor = entries[at].value;
  entries[at] = entries[count];
  arrput(state->upper, ((FactorEntry){step, j, factor * state->lu->reciprocals[step]}));
  for (int k = lower_count ? count - 1 : -1; k >= 0; k--) {
    int row = entries[k].row;
    entries[k].value -= factor * state->multipliers[row];
    state->stamps[row] = stamp;
    if (fabs(entries[k].value) > LP_ZERO_TOLERANCE) continue;
    bits_remove(get_pattern(state, row), j);
    state->row_keys[row]--;
    entries[k] = entries[--count];
  }
  for (int k = 0; k < lower_count; k++) {
    int row = lower[k].index;
    if (state->stamps[row] == stamp) continue;
    entries[count++] = (ActiveEntry){row, -factor * lower[k].value};
    bits_add(get_pattern(state, row), j);
    state->row_keys[row]++;
  }
  state->work += 30 + 2 * count + 3 * lower_count;
  state->nonzero_count += count - column->count;
  state->column_keys[j] = column->count = count;
}

static ALWAYS_INLINE void eliminate_pivot(Elimination *state, PivotCandidate pivot) {
  const ActiveEntry *entries = state->entries + state->columns[pivot.column].first;
  int count = state->columns[pivot.column].count, first = arrcount(state->lower), at = 0;
  while (entries[at].row != pivot.row) at++;
  for (int k = 0; k < count; k++) {
    if (k == at) continue;
    double multiplier = state->multipliers[entries[k].row] = entries[k].value / entries[at].value;
    arrput(state->lower, ((FactorEntry){state->step_count, entries[k].row, multiplier}));
  }
  remove_column(state, pivot.column);
  record_pivot(state, pivot.row, pivot.column, entries[at].value);
  const FactorEntry *lower = state->lower + first;
  for (int w = 0; w < state->words; w++)
    FOR_EACH_BIT (bit, get_pattern(state, pivot.row)[w])
      update_column(state, 64 * w + (int)bit, pivot.row, lower, count - 1);
  for (int k = 0; k < count - 1; k++) state->multipliers[lower[k].index] = 0;
}

/* Factorises the active submatrix, which has `size` rows and no more columns, by left-looking
 * partial pivoting. Dependent columns are skipped. */
static ALWAYS_INLINE void eliminate_kernel(Elimination *state, int size) {
  LuFactors *lu = state->lu;
  int *rows = lu->rows + state->step_count, *index_of = state->stamps, rank = 0;
  for (int row = 0, k = 0; row < state->row_count; row++)
    if (state->row_keys[row] != ELIMINATED) rows[index_of[row] = k++] = row;
  int stride = kernel_get_padded_size(size);
  g_aligned_free(lu->kernel);
  g_aligned_free(lu->scratch);
  lu->kernel = g_aligned_alloc0((size_t)stride * stride, sizeof(double), 64);
  lu->scratch = g_aligned_alloc(stride, sizeof(double), 64);
  for (int j = 0; j < state->column_count && rank < size; j++) {
    if (state->column_keys[j] == ELIMINATED) continue;
    double *column = memset(lu->kernel + (size_t)rank * stride, 0, size * sizeof(double));
    const ActiveEntry *entries = state->entries + state->columns[j].first;
    for (int k = 0; k < state->columns[j].count; k++)
      column[index_of[entries[k].row]] = entries[k].value;
    kernel_solve_lower(lu->kernel, stride, rank & -PANEL_WIDTH, column);
    for (int k = rank & -PANEL_WIDTH; k < rank; k++) {
      const double *lower = lu->kernel + (size_t)k * stride, factor = column[k];
      for (int i = k + 1; i < size; i++) column[i] -= factor * lower[i];
    }
    state->work += rank * (3 + (size - rank / 2) / 10);
    int best = rank;
    for (int i = rank + 1; i < size; i++)
      if (fabs(column[i]) > fabs(column[best])) best = i;
    if (fabs(column[best]) <= SINGULAR_TOLERANCE) continue;
    for (int k = 0; k < rank; k++) {
      double *other = lu->kernel + (size_t)k * stride, value = other[best];
      other[best] = other[rank];
      other[rank] = value;
    }
    double reciprocal = 1 / column[best];
    column[best] = column[rank];
    column[rank] = reciprocal;
    for (int i = rank + 1; i < size; i++) column[i] *= reciprocal;
    int row = rows[best];
    rows[index_of[rows[rank]] = best] = rows[rank];
    rows[index_of[row] = rank] = row;
    lu->positions[state->step_count + rank++] = j;
    state->work += 3 * size;
  }
  lu->kernel_size = size;
  state->step_count += rank;
}

VECTORISED static void eliminate_all(Elimination *state) {
  state->lu->kernel_size = 0;
  while (state->step_count < state->row_count) {
    int size = state->row_count - state->step_count;
    if (size >= MIN_KERNEL_SIZE && state->nonzero_count > KERNEL_DENSITY * size * size) {
      eliminate_kernel(state, size);
      return;
    }
    PivotCandidate pivot = choose_pivot(state);
    if (pivot.row < 0) return;
    eliminate_pivot(state, pivot);
  }
}

/* A counting sort of `entries`, whose `index` is a step by now. A forward triangle has their `step`
 * as its source, in ascending order; a backward one has their `index`, in descending order. */
static void build_triangle(LuTriangle *triangle, const FactorEntry *entries, int size,
                           bool is_forward) {
  int count = arrcount(entries);
  g_autofree int *next = g_new0(int, size);
  for (int k = 0; k < count; k++) next[is_forward ? entries[k].step : entries[k].index]++;
  arrclear(triangle->lines);
  for (int k = 0, end = 0; k < size; k++) {
    int source = is_forward ? k : size - 1 - k, length = next[source];
    next[source] = end;
    end += length;
    if (length > 0) arrput(triangle->lines, ((LuLine){source, end}));
  }
  arrresize(triangle->targets, count);
  arrresize(triangle->values, count);
  for (int k = 0; k < count; k++) {
    int at = next[is_forward ? entries[k].step : entries[k].index]++;
    triangle->targets[at] = is_forward ? entries[k].index : entries[k].step;
    triangle->values[at] = entries[k].value;
  }
}

/* `order` holds the row or position of each step. */
static void build_triangles(FactorEntry *entries, const int *order, int size, LuTriangle *forward,
                            LuTriangle *backward) {
  g_autofree int *step_of = g_new(int, size);
  for (int step = 0; step < size; step++) step_of[order[step]] = step;
  for (int k = 0; k < arrcount(entries); k++) entries[k].index = step_of[entries[k].index];
  build_triangle(forward, entries, size, true);
  build_triangle(backward, entries, size, false);
}

int lu_factorize(LuFactors *lu, const Lp *lp, const int *variables, int count) {
  int size = arrcount(lp->rows), words = bits_count_words(count);
  lu_truncate_etas(lu, 0);
  lu->size = size;
  lu->stride = vector_get_stride(size);
  arrresize(lu->rows, size);
  arrresize(lu->positions, size);
  arrresize(lu->reciprocals, size);
  arrresize(lu->permuted, size);
  g_autofree ActiveColumn *columns = g_new0(ActiveColumn, count);
  g_autofree uint64_t *patterns = g_new0(uint64_t, (size_t)size *words);
  g_autofree int *row_keys = g_new0(int, size), *column_keys = g_new0(int, count);
  g_autofree int *stamps = g_new0(int, size);
  g_autofree double *multipliers = g_new0(double, size);
  Elimination state = {.lu = lu,
                       .row_count = size,
                       .column_count = count,
                       .words = words,
                       .columns = columns,
                       .patterns = patterns,
                       .row_keys = row_keys,
                       .column_keys = column_keys,
                       .multipliers = multipliers,
                       .stamps = stamps};
  arrresize(state.lower, 0);
  load_matrix(&state, lp, variables);
  eliminate_all(&state);
  if (state.step_count == size && count == size) {
    build_triangles(state.lower, lu->rows, size, &lu->lower, &lu->lower_transposed);
    build_triangles(state.upper, lu->positions, size, &lu->upper_transposed, &lu->upper);
  }
  lu->factor_work = state.work + 100 * size + 10 * (arrlen(state.lower) + arrlen(state.upper));
  lu->eta_work = 0;
  lu->work += lu->factor_work;

  arrfree(state.entries);
  arrfree(state.lower);
  arrfree(state.upper);
  return state.step_count;
}
