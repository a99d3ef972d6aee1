/* The explicit inverse of a basis. Private to this directory.
 *
 * It gives a row or a column without a triangular solve, and survives added and dropped rows
 * without a new factorisation. A rank-1 update for each pivot would be limited by the cache's
 * bandwidth, so updates are kept pending and applied in blocks. Each function implements its
 * namesake in basis.h. */
#pragma once

#include "lp/basis.h"

void inverse_build(Basis *basis, Lp *lp);
void inverse_append_rows(Basis *basis, const Lp *lp);
void inverse_drop_rows(Basis *basis, const int *new_index);

void inverse_solve_variable(Basis *basis, const Lp *lp, int variable, double *out);
void inverse_solve(Basis *basis, const double *by_row, double *out);
void inverse_solve_transposed(Basis *basis, const double *by_position, double *out);
void inverse_get_row(Basis *basis, int position, double *out);
void inverse_pivot(Basis *basis, int position, const double *column, const double *row);

/* Applies the pending updates if there are at least `min_count`. */
void inverse_apply_updates(Basis *basis, int min_count);
