/* A basis, with a dense inverse if it is small and a sparse LU factorisation otherwise. Private to
 * this directory.
 *
 * Row i reads (sum of its columns) + slack i = 0. A variable is a column j >= 0, or ~i for the
 * slack of row i. All vectors have `stride` doubles, and are zero beyond `size`. */
#pragma once

#include "lp/lu.h"

/* The pending updates of a dense inverse that are applied together. */
enum { UPDATE_BLOCK_SIZE = 24 };

typedef struct {
  bool valid;
  int size, stride;
  int *head;       /* the variable at each position */
  int updates;     /* pivots since it was last factorised */
  LuFactors *lu;   /* null if it is dense */
  double *inverse; /* if it is dense: the inverse's column for each row, indexed by position */
  double *pending; /* if it is dense: two vectors for each update that `inverse` lacks */
  int pending_count;
  size_t inverse_capacity, pending_capacity; /* in doubles */
  int64_t work;                              /* not yet added to the Lp's */
} Basis;

/* The state to which basis_end_probe returns. */
typedef struct {
  int *head;
  int updates;
} BasisSnapshot;

void basis_clear(Basis *basis);

/* Builds the basis that comes closest to the `basic` flags of the LP, and corrects the flags. */
void basis_build(Basis *basis, Lp *lp, bool is_sparse);
/* Adds the slacks of the LP's new rows to a valid basis, or invalidates it. */
void basis_append_rows(Basis *basis, const Lp *lp);
/* Merges the updates into the inverse or the factors, if that is due. Returns false if the basis
 * has become singular, and then needs basis_build. */
bool basis_refresh(Basis *basis, const Lp *lp);

/* basis_end_probe undoes the pivots since basis_begin_probe, and frees the snapshot. After the
 * first of them, only basis_solve_variable, basis_get_row and basis_pivot may be called. */
BasisSnapshot basis_begin_probe(Basis *basis);
void basis_end_probe(Basis *basis, BasisSnapshot snapshot);

/* These follow the LP's changes, or invalidate the basis. `new_index` holds -1 for what is dropped.
 */
void basis_drop_rows(Basis *basis, const int *new_index);
void basis_renumber_columns(Basis *basis, const int *new_index);

/* out += inverse x by_row, and out += by_position x inverse. Both may overwrite their input. */
void basis_solve(Basis *basis, double *by_row, double *out);
void basis_solve_transposed(Basis *basis, double *by_position, double *out);

/* column = inverse x (the variable's column). */
void basis_solve_variable(Basis *basis, const Lp *lp, int variable, double *column);
/* row = the inverse's row at `position`. */
void basis_get_row(Basis *basis, int position, double *row);

/* Puts `variable` at `position`. `column` is from basis_solve_variable and `row` from
 * basis_get_row. */
void basis_pivot(Basis *basis, int position, int variable, const double *column, const double *row);
