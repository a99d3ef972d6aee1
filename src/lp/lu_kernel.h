/* Triangular solves with the dense kernel of an LU factorisation, inlined into VECTORISED callers.
 * Private to this directory.
 *
 * The kernel is column-major, with a `size` that is a multiple of PANEL_WIDTH. L has a unit
 * diagonal, which is not stored, and U's diagonal is stored as reciprocals. */
#pragma once

#include "base/simd.h"

#include <stddef.h>

enum { PANEL_WIDTH = 4 };

typedef double PanelVector __attribute__((vector_size(PANEL_WIDTH * sizeof(double)), aligned(8)));

static inline int kernel_get_padded_size(int size) {
  return (size + PANEL_WIDTH - 1) & -PANEL_WIDTH;
}

/* Subtracts from rows `first` to `end` - 1 of `x` the panel's columns, weighted by its values from
 * index `start` on. */
static ALWAYS_INLINE void subtract_panel(const double *panel, ptrdiff_t size, double *x, int start,
                                         int first, int end) {
  double factors[PANEL_WIDTH];
  for (int j = 0; j < PANEL_WIDTH; j++) factors[j] = x[start + j];
  for (int i = first; i < end; i += PANEL_WIDTH) {
    PanelVector columns[PANEL_WIDTH];
    for (int j = 0; j < PANEL_WIDTH; j++) columns[j] = *(const PanelVector *)(panel + j * size + i);
    *(PanelVector *)(x + i) -= (factors[0] * columns[0] + factors[1] * columns[1]) +
                               (factors[2] * columns[2] + factors[3] * columns[3]);
  }
}

/* The transpose: subtracts from the values of `x` from index `start` on the products of the
 * panel's columns with `x`, over rows `first` to `end` - 1. */
static ALWAYS_INLINE void subtract_panel_products(const double *panel, ptrdiff_t size, double *x,
                                                  int start, int first, int end) {
  PanelVector sums[PANEL_WIDTH] = {};
  for (int i = first; i < end; i += PANEL_WIDTH)
    for (int j = 0; j < PANEL_WIDTH; j++)
      sums[j] += *(const PanelVector *)(panel + j * size + i) * *(const PanelVector *)(x + i);
  for (int j = 0; j < PANEL_WIDTH; j++)
    x[start + j] -= (sums[j][0] + sums[j][2]) + (sums[j][1] + sums[j][3]);
}

/* Applies the inverse of L's first `end` columns, a multiple of PANEL_WIDTH. */
static ALWAYS_INLINE void kernel_solve_lower(const double *kernel, ptrdiff_t size, int end,
                                             double *x) {
  for (int k = 0; k < end; k += PANEL_WIDTH) {
    const double *panel = kernel + k * size;
    for (int j = 0; j < PANEL_WIDTH; j++)
      for (int i = j + 1; i < PANEL_WIDTH; i++) x[k + i] -= panel[j * size + k + i] * x[k + j];
    subtract_panel(panel, size, x, k, k + PANEL_WIDTH, (int)size);
  }
}

static ALWAYS_INLINE void kernel_solve(const double *kernel, ptrdiff_t size, double *x) {
  kernel_solve_lower(kernel, size, (int)size, x);
  for (int k = (int)size - PANEL_WIDTH; k >= 0; k -= PANEL_WIDTH) {
    const double *panel = kernel + k * size;
    for (int j = PANEL_WIDTH - 1; j >= 0; j--) {
      x[k + j] *= panel[j * size + k + j];
      for (int i = 0; i < j; i++) x[k + i] -= panel[j * size + k + i] * x[k + j];
    }
    subtract_panel(panel, size, x, k, 0, k);
  }
}

static ALWAYS_INLINE void kernel_solve_transposed(const double *kernel, ptrdiff_t size, double *x) {
  for (int k = 0; k < size; k += PANEL_WIDTH) {
    const double *panel = kernel + k * size;
    subtract_panel_products(panel, size, x, k, 0, k);
    for (int j = 0; j < PANEL_WIDTH; j++) {
      for (int i = 0; i < j; i++) x[k + j] -= panel[j * size + k + i] * x[k + i];
      x[k + j] *= panel[j * size + k + j];
    }
  }
  for (int k = (int)size - PANEL_WIDTH; k >= 0; k -= PANEL_WIDTH) {
    const double *panel = kernel + k * size;
    subtract_panel_products(panel, size, x, k, k + PANEL_WIDTH, (int)size);
    for (int j = PANEL_WIDTH - 1; j >= 0; j--)
      for (int i = j + 1; i < PANEL_WIDTH; i++) x[k + j] -= panel[j * size + k + i] * x[k + i];
  }
}
