/* The primal simplex method with projected steepest-edge pricing. */
#include "lp/edge_norms.h"

/* Returns the index of the variable with the steepest edge, or -1 if the basis is optimal. */
static ALWAYS_INLINE int choose_entering(Tableau *tableau) {
  double best = 0, *restrict scores = tableau->cross;
#pragma omp simd reduction(max : best)
  for (int k = 0; k < tableau->variables; k++) {
    double slope = tableau->reduced[k] * tableau->direction[k];
    double score = slope * slope / tableau->weight[k];
    scores[k] = slope < -tableau->dual_tolerance ? score : 0;
    best = scores[k] > best ? scores[k] : best;
  }
  return best > 0 ? find_value(scores, tableau->variables, best) : -1;
}

static ALWAYS_INLINE double get_bound_distance(const Tableau *tableau, int position,
                                               double decrease_rate) {
  double to_lower = tableau->value[position] - tableau->lower[position];
  double to_upper = tableau->upper[position] - tableau->value[position];
  return decrease_rate > 0 ? to_lower : to_upper;
}

/* Harris's two passes: of the variables that block within the tolerance, the largest pivot. */
static ALWAYS_INLINE int primal_ratio_test(Tableau *tableau, double direction) {
  double limit = INFINITY, largest = PIVOT_TOLERANCE, *restrict work = tableau->residual;
#pragma omp simd reduction(min : limit)
  for (int p = 0; p < tableau->rows; p++) {
    double rate = fabs(tableau->column[p]);
    work[p] = get_bound_distance(tableau, p, tableau->column[p] * direction);
    double ratio = (work[p] + PRIMAL_TOLERANCE) / rate;
    ratio = rate > PIVOT_TOLERANCE ? ratio : INFINITY;
    limit = ratio < limit ? ratio : limit;
  }
  if (limit == INFINITY) return -1;
#pragma omp simd reduction(max : largest)
  for (int p = 0; p < tableau->rows; p++) {
    double rate = fabs(tableau->column[p]);
    work[p] = work[p] <= limit * rate ? rate : 0;
    largest = work[p] > largest ? work[p] : largest;
  }
  return largest > PIVOT_TOLERANCE ? find_value(work, tableau->rows, largest) : -1;
}

static void start_phase(Tableau *tableau, double perturbation) {
  for (int p = 0; p < tableau->rows; p++) {
    if (tableau->lower[p] == tableau->upper[p]) continue;
    double margin = perturbation * (1 + random_draw_unit(&tableau->simplex->random));
    tableau->value[p] =
        CLAMP(tableau->value[p], tableau->lower[p] + margin, tableau->upper[p] - margin);
  }
  edge_norms_start_primal(tableau);
}

VECTORISED PhaseStatus tableau_run_primal_phase(Tableau *tableau, double perturbation) {
  start_phase(tableau, perturbation);
  for (int last = get_pivot_limit(tableau); tableau->pivots < last;) {
    int entering = choose_entering(tableau);
    if (entering < 0) return PHASE_DONE;
    PhaseStatus status = tableau_prepare_pivot(tableau);
    if (status != PHASE_DONE) return status;
    int variable = get_variable(tableau, entering);
    double direction = tableau->direction[entering];
    basis_solve_variable(tableau->basis, tableau->lp, variable, tableau->column);
    int position = primal_ratio_test(tableau, direction);
    double decrease_rate = position < 0 ? 0 : tableau->column[position] * direction;
    double step = position < 0 ? INFINITY
                               : MAX(0, get_bound_distance(tableau, position, decrease_rate)) /
                                     fabs(decrease_rate);
    double range = get_upper_bound(tableau, variable) - get_lower_bound(tableau, variable);
    if (range < step) { /* A slack crosses to its other bound. */
      for (int p = 0; p < tableau->rows; p++)
        tableau->value[p] -= direction * range * tableau->column[p];
      tableau_set_nonbasic(tableau, variable, direction > 0);
      tableau->pivots++;
      continue;
    }
    if (position < 0) return PHASE_UNSTABLE;
    basis_get_row(tableau->basis, position, tableau->row);
    edge_norms_update_primal(tableau, position, entering);
    if (!tableau_is_pivot_accurate(tableau, position, entering)) return PHASE_UNSTABLE;
    tableau_apply_pivot(tableau, position, entering, decrease_rate < 0, direction * step);
  }
  return PHASE_UNSTABLE;
}
