/* Dense vector kernels, inlined into VECTORISED callers. Private to this directory. */
#pragma once

#include "base/simd.h"

enum { LANES = 8 };

/* Two vectors are processed in one pass, at the cost of one. */
typedef double DoublePair __attribute__((vector_size(16)));

typedef double DoubleVector __attribute__((vector_size(VECTOR_BYTES), aligned(8)));
typedef float FloatVector __attribute__((vector_size(LANES * sizeof(float)), aligned(4)));

/* Returns `size` rounded up to a multiple of LANES. The kernels take such a `stride`. */
static inline int vector_get_stride(int size) { return (size + LANES - 1) & -LANES; }

static ALWAYS_INLINE void vector_add_multiple(double *restrict sum, double factor,
                                              const double *restrict term, int stride) {
  for (int p = 0; p < (stride & -LANES); p++) sum[p] += factor * term[p];
}

static ALWAYS_INLINE double vector_dot(const double *a, const double *b, int stride) {
  double sums[LANES] = {}, total = 0;
  for (int p = 0; p < stride; p += LANES)
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) sums[lane] += a[p + lane] * b[p + lane];
  for (int lane = 0; lane < LANES; lane++) total += sums[lane];
  return total;
}
