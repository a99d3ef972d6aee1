/* The dual simplex method with steepest-edge pricing. */
#include "lp/edge_norms.h"

constexpr double DUAL_PERTURBATION = 1e-9;

/* Returns the position with the largest infeasibility relative to its norm, or -1. */
static ALWAYS_INLINE int choose_leaving(Tableau *tableau) {
  double best = 0, *restrict scores = tableau->residual;
#pragma omp simd reduction(max : best)
  for (int p = 0; p < tableau->rows; p++) {
    double excess = get_violation(tableau, p), score = excess * excess / tableau->norm[p];
    scores[p] = excess > PRIMAL_TOLERANCE ? score : 0;
    best = scores[p] > best ? scores[p] : best;
  }
  return best > 0 ? find_value(scores, tableau->rows, best) : -1;
}

/* Harris's two passes: of the variables that block within the tolerance, the largest pivot. */
static ALWAYS_INLINE int dual_ratio_test(Tableau *tableau, double sign) {
  double limit = INFINITY, *restrict rate = tableau->cross;
#pragma omp simd reduction(min : limit)
  for (int k = 0; k < tableau->variables; k++) {
    rate[k] = sign * tableau->pivot_row[k] * tableau->direction[k];
    double ratio =
        (tableau->reduced[k] * tableau->direction[k] + tableau->dual_tolerance) / rate[k];
    ratio = rate[k] > PIVOT_TOLERANCE ? ratio : INFINITY;
    limit = ratio < limit ? ratio : limit;
  }
  double largest = PIVOT_TOLERANCE;
#pragma omp simd reduction(max : largest)
  for (int k = 0; k < tableau->variables; k++) {
    rate[k] = tableau->reduced[k] * tableau->direction[k] <= limit * rate[k] ? rate[k] : 0;
    largest = rate[k] > largest ? rate[k] : largest;
  }
  return largest > PIVOT_TOLERANCE ? find_value(rate, tableau->variables, largest) : -1;
}

VECTORISED PhaseStatus tableau_run_dual_phase(Tableau *tableau) {
  double scale = DUAL_PERTURBATION * (1 + fabs(tableau->objective) / tableau->rows) +
                 4 * tableau->dual_tolerance;
  for (int k = 0; k < tableau->variables; k++)
    if (tableau->reduced[k] * tableau->direction[k] < scale)
      tableau->reduced[k] =
          tableau->direction[k] * scale * (1 + 9 * random_draw_unit(&tableau->simplex->random));
  edge_norms_start_dual(tableau);
  for (int last = get_pivot_limit(tableau); tableau->pivots < last;) {
    int position = choose_leaving(tableau);
    if (position < 0) return PHASE_DONE;
    PhaseStatus status = tableau_prepare_pivot(tableau);
    if (status != PHASE_DONE) return status;
    bool above = tableau->value[position] > tableau->upper[position];
    double excess = tableau->value[position] - (above ? tableau->upper : tableau->lower)[position];
    basis_get_row(tableau->basis, position, tableau->row);
    double norm = vector_dot(tableau->row, tableau->row, tableau->basis->stride);
    /* The exact norm is now known. If the estimate was far too low, choose again. */
    bool is_underestimated = norm > 2 * tableau->norm[position];
    tableau->norm[position] = norm;
    if (is_underestimated) continue;
    tableau_multiply_columns(tableau, tableau->row, tableau->row);
    int entering = dual_ratio_test(tableau, above ? 1 : -1);
    if (entering < 0) return PHASE_UNBOUNDED;
    basis_solve_variable(tableau->basis, tableau->lp, get_variable(tableau, entering),
                         tableau->column);
    if (!tableau_is_pivot_accurate(tableau, position, entering)) return PHASE_UNSTABLE;
    if (tableau->reduced[entering] * tableau->direction[entering] < 0)
      tableau->reduced[entering] = 0;
    double pivot = tableau->column[position];
    tableau->objective += tableau->reduced[entering] * excess / pivot;
    if (tableau->run->probe && tableau->objective > tableau->run->cutoff) return PHASE_UNBOUNDED;
    edge_norms_update_dual(tableau, position);
    tableau_apply_pivot(tableau, position, entering, above, excess / pivot);
  }
  return PHASE_UNSTABLE;
}
