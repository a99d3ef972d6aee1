#include "nn/layers/matrix.h"

#include "base/error.h"
#include "base/memory.h"

#include <cblas.h>
#include <math.h>

enum { WORKSPACE_MEBIBYTES = 129 }; /* BUFFER_SIZE on x86-64, and its padding */

/* By matrix_allocate_workspace. OpenBLAS keeps the workspace until the process exits. */
static _Atomic bool is_allocated;
/* Concurrent products would each allocate a workspace, so under a memory limit they are serialised.
 */
static GMutex workspace_mutex;

/* Ranks and pricing threads already fill the cores, and our matrices are small. */
static void use_one_thread() {
  if (openblas_get_num_threads() != 1) openblas_set_num_threads(1);
}

static CBLAS_TRANSPOSE get_cblas_flag(Transposition transposition) {
  return transposition == NOT_TRANSPOSED ? CblasNoTrans : CblasTrans;
}

void matrix_add_product(int rows, int columns, int inner, const float *a,
                        Transposition a_transposition, const float *b,
                        Transposition b_transposition, float *c) {
  if (!rows || !columns || !inner) return;
  use_one_thread();
  [[maybe_unused]] g_autoptr(GMutexLocker) locker =
      is_allocated ? g_mutex_locker_new(&workspace_mutex) : nullptr;
  int b_rows = b_transposition == NOT_TRANSPOSED ? inner : columns,
      b_columns = b_transposition == NOT_TRANSPOSED ? columns : inner;
  if (rows == 1) /* three times as fast as sgemm, which first repacks b */
    cblas_sgemv(CblasRowMajor, b_transposition == NOT_TRANSPOSED ? CblasTrans : CblasNoTrans,
                b_rows, b_columns, 1, b, b_columns, a, 1, 1, c, 1);
  else
    cblas_sgemm(CblasRowMajor, get_cblas_flag(a_transposition), get_cblas_flag(b_transposition),
                rows, columns, inner, 1, a, a_transposition == NOT_TRANSPOSED ? inner : rows, b,
                b_columns, 1, c, columns);
}

bool matrix_factor_cholesky(int size, double *a) {
  use_one_thread();
  for (int k = 0; k < size; k++) {
    double *row = a + k * size;
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, k, a, size, row, 1);
    double pivot = row[k] - cblas_ddot(k, row, 1, row, 1);
    if (!(pivot > 0)) return false;
    row[k] = sqrt(pivot);
  }
  return true;
}

void matrix_solve_triangular(int size, const double *lower, Transposition transposition,
                             double *b) {
  if (size)
    cblas_dtrsv(CblasRowMajor, CblasLower, get_cblas_flag(transposition), CblasNonUnit, size, lower,
                size, b, 1);
}

static double get_headroom_mebibytes() { return memory_get_headroom_bytes() / (1 << 20); }

bool matrix_has_spare_memory() {
  return is_allocated || get_headroom_mebibytes() >= 4 * WORKSPACE_MEBIBYTES;
}

bool matrix_allocate_workspace(GError **error) {
  double headroom_mebibytes = get_headroom_mebibytes();
  if (is_allocated || headroom_mebibytes == INFINITY) return true;
  if (headroom_mebibytes < WORKSPACE_MEBIBYTES)
    return error_set(
        error, ERROR_FAILURE,
        "out of memory: the learned models need %d MiB for OpenBLAS, and ulimit leaves "
        "%.0f MiB; raise the limit, or run without learned models",
        WORKSPACE_MEBIBYTES, headroom_mebibytes);
  cblas_dtrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, 1, &(double){1}, 1,
              &(double){1}, 1);
  is_allocated = true;
  return true;
}
