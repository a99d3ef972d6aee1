#include "lp/lu.h"

#include "base/array.h"
#include "lp/lu_kernel.h"

#include <math.h>
#include <string.h>

static void triangle_clear(LuTriangle *triangle) {
  arrfree(triangle->lines);
  arrfree(triangle->targets);
  arrfree(triangle->values);
}

void lu_clear(LuFactors *lu) {
  triangle_clear(&lu->lower);
  triangle_clear(&lu->upper);
  triangle_clear(&lu->lower_transposed);
  triangle_clear(&lu->upper_transposed);
  arrfree(lu->rows);
  arrfree(lu->positions);
  arrfree(lu->reciprocals);
  g_aligned_free(lu->kernel);
  arrfree(lu->eta_positions);
  arrfree(lu->etas);
  arrfree(lu->permuted);
  g_aligned_free(lu->scratch);
}

static ALWAYS_INLINE void apply_triangle(LuFactors *lu, const LuTriangle *triangle) {
  double *x = lu->permuted;
  const LpRow *targets = triangle->targets;
  const double *values = triangle->values;
  int line_count = arrcount(triangle->lines), entry_count = 0;
  for (int line = 0, first = 0; line < line_count; first = triangle->lines[line++].end) {
    double source = x[triangle->lines[line].source];
    if (fabs(source) <= LP_ZERO_TOLERANCE) continue;
    int end = triangle->lines[line].end;
    for (int k = first; k < end; k++) x[targets[k]] -= values[k] * source;
    entry_count += 8 + end - first;
  }
  lu->work += 2 * line_count + entry_count;
}

static ALWAYS_INLINE void solve_kernel(LuFactors *lu, bool is_transposed) {
  int size = kernel_get_padded_size(lu->kernel_size);
  double *x = lu->permuted + lu->size - lu->kernel_size;
  for (int k = 0; k < size; k++) lu->scratch[k] = k < lu->kernel_size ? x[k] : 0;
  if (is_transposed)
    kernel_solve_transposed(lu->kernel, size, lu->scratch);
  else
    kernel_solve(lu->kernel, size, lu->scratch);
  for (int k = 0; k < lu->kernel_size; k++) x[k] = lu->scratch[k];
  lu->work += (int64_t)2 * size * (size / 18 + 6);
}

static ALWAYS_INLINE void solve_factors(LuFactors *lu, double *x, bool is_transposed) {
  const int *input = is_transposed ? lu->positions : lu->rows;
  const int *output = is_transposed ? lu->rows : lu->positions;
  int sparse_count = lu->size - lu->kernel_size;
  for (int k = 0; k < lu->size; k++) lu->permuted[k] = x[input[k]];
  apply_triangle(lu, is_transposed ? &lu->upper_transposed : &lu->lower);
  for (int k = 0; k < sparse_count; k++) lu->permuted[k] *= lu->reciprocals[k];
  solve_kernel(lu, is_transposed);
  apply_triangle(lu, is_transposed ? &lu->lower_transposed : &lu->upper);
  for (int k = 0; k < lu->size; k++) x[output[k]] = lu->permuted[k];
  lu->work += 3 * lu->size;
}

static void count_eta_work(LuFactors *lu, int pass_count) {
  int64_t work = (int64_t)pass_count * (lu->stride / 5 + 10);
  lu->eta_work += work;
  lu->work += work;
}

static ALWAYS_INLINE bool apply_eta(const LuFactors *lu, int index, double *x) {
  double factor = x[lu->eta_positions[index]];
  if (fabs(factor) <= LP_ZERO_TOLERANCE) return false;
  x[lu->eta_positions[index]] = 0;
  vector_add_multiple(x, factor, lu->etas + (size_t)index * lu->stride, lu->stride);
  return true;
}

VECTORISED void lu_solve(LuFactors *lu, double *x) {
  solve_factors(lu, x, false);
  int pass_count = 0;
  for (int index = 0; index < arrcount(lu->eta_positions); index++)
    pass_count += apply_eta(lu, index, x);
  count_eta_work(lu, pass_count);
}

VECTORISED void lu_solve_transposed(LuFactors *lu, double *x) {
  int count = arrcount(lu->eta_positions);
  for (int index = count - 1; index >= 0; index--)
    x[lu->eta_positions[index]] = vector_dot(x, lu->etas + (size_t)index * lu->stride, lu->stride);
  count_eta_work(lu, count);
  solve_factors(lu, x, true);
}

VECTORISED void lu_add_eta(LuFactors *lu, int position, const double *column) {
  double *eta = arraddnptr(lu->etas, lu->stride), reciprocal = 1 / column[position];
  for (int p = 0; p < lu->stride; p++) eta[p] = -reciprocal * column[p];
  eta[position] = reciprocal;
  arrput(lu->eta_positions, position);
}

void lu_truncate_etas(LuFactors *lu, int count) {
  arrtrim(lu->eta_positions, count);
  arrtrim(lu->etas, (size_t)count * lu->stride);
}
