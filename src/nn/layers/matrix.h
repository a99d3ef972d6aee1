/* Dense matrices, stored by rows. The only caller of OpenBLAS, which it keeps to one thread. */
#pragma once

#include <glib.h>

typedef enum { NOT_TRANSPOSED, TRANSPOSED } Transposition;

/* Adds a * b to c, which is rows x columns. After transposition, a is rows x inner and b is
 * inner x columns. */
void matrix_add_product(int rows, int columns, int inner, const float *a,
                        Transposition a_transposition, const float *b,
                        Transposition b_transposition, float *c);

/* Replaces the lower triangle of a symmetric matrix by L, with L L' = a. Returns false if the
 * matrix is not positive definite. */
bool matrix_factor_cholesky(int size, double *a);
/* Replaces b by the solution of L x = b, or of L' x = b. */
void matrix_solve_triangular(int size, const double *lower, Transposition transposition, double *b);

/* Whether the workspace of OpenBLAS is allocated, or would take at most a quarter of the memory
 * that `ulimit -v` leaves. */
bool matrix_has_spare_memory();
/* Under `ulimit -v`, makes OpenBLAS allocate its workspace now, or fails (ERROR_FAILURE) if that
 * does not fit. OpenBLAS itself retries a failed allocation for ever. */
bool matrix_allocate_workspace(GError **error);
