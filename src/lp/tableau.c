#include "lp/tableau.h"

#include "base/array.h"

#include <string.h>

static double get_cost(const Tableau *tableau, int variable) {
  return variable >= 0 ? tableau->lp->columns[variable].cost : 0;
}

void tableau_set_nonbasic(Tableau *tableau, int variable, bool at_upper) {
  double lower = get_lower_bound(tableau, variable), upper = get_upper_bound(tableau, variable);
  at_upper = isinf(lower) || (at_upper && !isinf(upper));
  int index = get_index(tableau, variable);
  tableau->nonbasic_value[index] = at_upper ? upper : lower;
  tableau->direction[index] = lower == upper ? 0 : at_upper ? -1 : 1;
}

static void set_basic(Tableau *tableau, int position, int variable) {
  tableau->lower[position] = get_lower_bound(tableau, variable);
  tableau->upper[position] = get_upper_bound(tableau, variable);
  tableau->direction[get_index(tableau, variable)] =
      tableau->nonbasic_value[get_index(tableau, variable)] = 0;
}

void tableau_init(Tableau *tableau) {
  int stride = tableau->basis->stride, wide = (tableau->variables + 8) & -8;
  double **by_row[] = {&tableau->value,  &tableau->lower, &tableau->upper, &tableau->norm,
                       &tableau->column, &tableau->dual,  &tableau->row,   &tableau->residual};
  double **by_variable[] = {&tableau->reduced,  &tableau->weight,    &tableau->pivot_row,
                            &tableau->cross,    &tableau->direction, &tableau->nonbasic_value,
                            &tableau->reference};
  size_t size = G_N_ELEMENTS(by_row) * stride + G_N_ELEMENTS(by_variable) * wide + 16;
  arrresize(tableau->simplex->scratch, size);
  double *next = memset(tableau->simplex->scratch, 0, size * sizeof(double));
  next += -(uintptr_t)next % 64 / sizeof(double);
  for (size_t k = 0; k < G_N_ELEMENTS(by_row); k++, next += stride) *by_row[k] = next;
  for (size_t k = 0; k < G_N_ELEMENTS(by_variable); k++, next += wide) *by_variable[k] = next;
  for (int j = 0; j < tableau->columns; j++) tableau_set_nonbasic(tableau, j, false);
  for (int i = 0; i < tableau->rows; i++)
    tableau_set_nonbasic(tableau, ~i, tableau->lp->rows[i].dual > 0);
  for (int p = 0; p < tableau->rows; p++) set_basic(tableau, p, tableau->basis->head[p]);
}

void tableau_multiply_columns(Tableau *tableau, const double *first, const double *second) {
  sliced_matrix_multiply(&tableau->simplex->matrix, first, second, tableau->pivot_row,
                         tableau->cross);
  memcpy(tableau->pivot_row + tableau->columns, first, tableau->rows * sizeof *first);
  memcpy(tableau->cross + tableau->columns, second, tableau->rows * sizeof *second);
}

/* Both solve twice, the second time for the residual. */
double tableau_compute_values(Tableau *tableau) {
  double error = 0;
  memset(tableau->value, 0, tableau->rows * sizeof *tableau->value);
  for (int pass = 0; pass < 2; pass++) {
    for (int i = 0; i < tableau->rows; i++)
      tableau->residual[i] = -tableau->nonbasic_value[tableau->columns + i];
    for (int p = 0; pass && p < tableau->rows; p++) {
      int variable = tableau->basis->head[p];
      const LpRow *rows = variable >= 0 ? tableau->lp->columns[variable].rows : nullptr;
      if (variable < 0) tableau->residual[~variable] -= tableau->value[p];
      for (int k = 0; k < arrcount(rows); k++) tableau->residual[rows[k]] -= tableau->value[p];
    }
    for (int i = 0; pass && i < tableau->rows; i++) error = MAX(error, fabs(tableau->residual[i]));
    basis_solve(tableau->basis, tableau->residual, tableau->value);
  }
  tableau->objective = 0;
  for (int p = 0; p < tableau->rows; p++)
    tableau->objective += tableau->value[p] * get_cost(tableau, tableau->basis->head[p]);
  return error;
}

void tableau_compute_reduced_costs(Tableau *tableau) {
  memset(tableau->dual, 0, tableau->rows * sizeof *tableau->dual);
  for (int pass = 0; pass < 2; pass++) {
    for (int p = 0; p < tableau->rows; p++) {
      int variable = tableau->basis->head[p];
      tableau->column[p] = variable >= 0 ? get_cost(tableau, variable) : -tableau->dual[~variable];
      if (variable < 0 || pass == 0) continue;
      const LpRow *rows = tableau->lp->columns[variable].rows;
      for (int k = 0; k < arrcount(rows); k++) tableau->column[p] -= tableau->dual[rows[k]];
    }
    basis_solve_transposed(tableau->basis, tableau->column, tableau->dual);
  }
  double largest = 0;
  for (int i = 0; i < tableau->rows; i++) largest = MAX(largest, fabs(tableau->dual[i]));
  tableau->dual_tolerance = 2e-10 + 2e-14 * largest;
  tableau_multiply_columns(tableau, tableau->dual, tableau->dual);
  for (int k = 0; k < tableau->variables; k++)
    tableau->reduced[k] = get_cost(tableau, get_variable(tableau, k)) - tableau->pivot_row[k];
}

PhaseStatus tableau_prepare_pivot(Tableau *tableau) {
  if (tableau->run->probe)
    return tableau->pivots < tableau->run->pivots ? PHASE_DONE : PHASE_STOPPED;
  if (tableau->pivots % 32 == 31 && poll_cancellation(tableau->run->cancellation))
    return PHASE_STOPPED;
  return basis_refresh(tableau->basis, tableau->lp) ? PHASE_DONE : PHASE_UNSTABLE;
}

bool tableau_is_pivot_accurate(const Tableau *tableau, int position, int entering) {
  return fabs(tableau->column[position] - tableau->pivot_row[entering]) <
         1e-7 * fabs(tableau->column[position]);
}

VECTORISED void tableau_apply_pivot(Tableau *tableau, int position, int entering, bool to_upper,
                                    double step) {
  int leaving = tableau->basis->head[position];
  double ratio = tableau->reduced[entering] / tableau->pivot_row[entering];
  for (int k = 0; k < tableau->variables; k++) tableau->reduced[k] -= ratio * tableau->pivot_row[k];
  for (int p = 0; p < tableau->rows; p++) tableau->value[p] -= step * tableau->column[p];
  tableau->value[position] = tableau->nonbasic_value[entering] + step;
  tableau->reduced[get_index(tableau, leaving)] = -ratio;
  tableau_set_nonbasic(tableau, leaving, to_upper);
  set_basic(tableau, position, get_variable(tableau, entering));
  basis_pivot(tableau->basis, position, get_variable(tableau, entering), tableau->column,
              tableau->row);
  tableau->pivots++;
}
