#include "lp/basis.h"

#include "base/array.h"
#include "lp/dense_inverse.h"

#include <string.h>

void basis_clear(Basis *basis) {
  if (basis->lu) lu_clear(basis->lu);
  g_free(basis->lu);
  g_free(basis->head);
  g_aligned_free(basis->inverse);
  g_aligned_free(basis->pending);
  *basis = (Basis){};
}

/* Each round unflags the dependent columns and flags the slacks of the rows without a pivot. */
static void build_sparse(Basis *basis, Lp *lp) {
  int size = arrcount(lp->rows);
  basis->size = size;
  basis->stride = vector_get_stride(size);
  basis->head = g_renew(int, basis->head, size + arrcount(lp->columns));
  for (;;) {
    int count = 0;
    for (int i = 0; i < size; i++)
      if (lp->rows[i].basic) basis->head[count++] = ~i;
    for (int j = 0; j < arrcount(lp->columns); j++)
      if (lp->columns[j].basic && count < LU_MAX_VARIABLES) basis->head[count++] = j;
    int rank = lu_factorize(basis->lu, lp, basis->head, count);
    if (rank == size && count == size) return;
    for (int i = 0; i < size; i++) lp->rows[i].basic = true;
    for (int j = 0; j < arrcount(lp->columns); j++) lp->columns[j].basic = false;
    for (int step = 0; step < rank; step++) {
      int variable = basis->head[basis->lu->positions[step]];
      if (variable < 0) continue;
      lp->columns[variable].basic = true;
      lp->rows[basis->lu->rows[step]].basic = false;
    }
  }
}

void basis_build(Basis *basis, Lp *lp, bool is_sparse) {
  if (is_sparse != (basis->lu != nullptr)) {
    basis_clear(basis);
    if (is_sparse) basis->lu = g_new0(LuFactors, 1);
  }
  if (is_sparse)
    build_sparse(basis, lp);
  else
    inverse_build(basis, lp);
  basis->updates = 0;
  basis->valid = true;
}

/* The cost of a pivot grows linearly with the updates, so the mean cost is smallest when the two
 * sums are equal. */
bool basis_refresh(Basis *basis, const Lp *lp) {
  if (!basis->lu) inverse_apply_updates(basis, UPDATE_BLOCK_SIZE);
  if (!basis->lu || basis->updates == 0 || basis->lu->eta_work <= basis->lu->factor_work)
    return true;
  basis->updates = 0;
  return basis->valid = lu_factorize(basis->lu, lp, basis->head, basis->size) == basis->size;
}

BasisSnapshot basis_begin_probe(Basis *basis) {
  if (!basis->lu) inverse_apply_updates(basis, 1);
  return (BasisSnapshot){g_memdup2(basis->head, basis->size * sizeof *basis->head), basis->updates};
}

void basis_end_probe(Basis *basis, BasisSnapshot snapshot) {
  if (basis->lu) lu_truncate_etas(basis->lu, snapshot.updates);
  basis->pending_count = 0;
  basis->updates = snapshot.updates;
  g_free(basis->head);
  basis->head = snapshot.head;
}

void basis_append_rows(Basis *basis, const Lp *lp) {
  if (basis->lu && basis->size < arrcount(lp->rows)) basis->valid = false;
  if (basis->valid && !basis->lu) inverse_append_rows(basis, lp);
}

void basis_drop_rows(Basis *basis, const int *new_index) {
  if (basis->lu) basis->valid = false;
  if (basis->valid) inverse_drop_rows(basis, new_index);
}

void basis_renumber_columns(Basis *basis, const int *new_index) {
  for (int p = 0; basis->valid && p < basis->size; p++)
    if (basis->head[p] >= 0) basis->head[p] = new_index[basis->head[p]];
}

void basis_solve(Basis *basis, double *by_row, double *out) {
  if (basis->lu) {
    lu_solve(basis->lu, by_row);
    vector_add_multiple(out, 1, by_row, basis->stride);
  } else {
    inverse_solve(basis, by_row, out);
  }
}

void basis_solve_transposed(Basis *basis, double *by_position, double *out) {
  if (basis->lu) {
    lu_solve_transposed(basis->lu, by_position);
    vector_add_multiple(out, 1, by_position, basis->stride);
  } else {
    inverse_solve_transposed(basis, by_position, out);
  }
}

void basis_solve_variable(Basis *basis, const Lp *lp, int variable, double *column) {
  if (!basis->lu) {
    inverse_solve_variable(basis, lp, variable, column);
    return;
  }
  memset(column, 0, basis->stride * sizeof *column);
  if (variable < 0) column[~variable] = 1;
  for (int k = 0; variable >= 0 && k < arrcount(lp->columns[variable].rows); k++)
    column[lp->columns[variable].rows[k]]++;
  lu_solve(basis->lu, column);
}

void basis_get_row(Basis *basis, int position, double *row) {
  if (basis->lu) {
    memset(row, 0, basis->stride * sizeof *row);
    row[position] = 1;
    lu_solve_transposed(basis->lu, row);
  } else {
    inverse_get_row(basis, position, row);
  }
}

void basis_pivot(Basis *basis, int position, int variable, const double *column,
                 const double *row) {
  if (basis->lu)
    lu_add_eta(basis->lu, position, column);
  else
    inverse_pivot(basis, position, column, row);
  basis->head[position] = variable;
  basis->updates++;
}
