/* The state of one simplex run, shared by its primal and dual phases. Private to this directory. */
#pragma once

#include "lp/simplex.h"

#include <math.h>

constexpr double PRIMAL_TOLERANCE = 1e-9;
constexpr double PIVOT_TOLERANCE = 1e-7;

/* Vectors by variable hold the columns, then the slacks; an `index` is into them. */
typedef struct {
  Lp *lp;
  Basis *basis;
  Simplex *simplex;
  LpRun *run;
  int rows, columns, variables;
  int pivots;
  double objective, dual_tolerance;
  double *value, *lower, *upper, *norm; /* by position */
  double *column;                       /* by position */
  double *dual, *row, *residual;        /* by row */
  double *reduced, *weight;             /* by variable */
  double *pivot_row, *cross;            /* by variable */
  double *reference; /* by variable: 1 in the reference framework of the primal phase, or 0 */
  double *direction; /* by variable: 1 at its lower bound, -1 at its upper, 0 if fixed or basic */
  double *nonbasic_value; /* by variable: its value while it is not basic */
  float *sketch;          /* see edge_norms.h */
  int bucket_count;
} Tableau;

typedef enum { PHASE_DONE, PHASE_UNBOUNDED, PHASE_UNSTABLE, PHASE_STOPPED } PhaseStatus;

static inline int get_index(const Tableau *tableau, int variable) {
  return variable >= 0 ? variable : tableau->columns + ~variable;
}

static inline int get_variable(const Tableau *tableau, int index) {
  return index < tableau->columns ? index : ~(index - tableau->columns);
}

static inline double get_lower_bound(const Tableau *tableau, int variable) {
  return variable >= 0 ? 0 : -tableau->lp->rows[~variable].high;
}

static inline double get_upper_bound(const Tableau *tableau, int variable) {
  if (variable < 0) return -tableau->lp->rows[~variable].low;
  return tableau->lp->columns[variable].is_fixed ? 0 : INFINITY;
}

static inline double get_violation(const Tableau *tableau, int position) {
  return MAX(tableau->lower[position] - tableau->value[position],
             tableau->value[position] - tableau->upper[position]);
}

/* Returns the index of the first of `count` values that equals `value`; -1 if there is none. */
static ALWAYS_INLINE int find_value(const double *values, int count, double value) {
  int k = 0;
  for (; k + 2 * LANES <= count; k += 2 * LANES) {
    int64_t match_count = 0;
#pragma omp simd reduction(+ : match_count)
    for (int lane = 0; lane < 2 * LANES; lane++) match_count += values[k + lane] == value;
    if (match_count) break;
  }
  for (; k < count; k++)
    if (values[k] == value) return k;
  return -1;
}

/* Allocates the vectors, and sets the bounds for the current basis. */
void tableau_init(Tableau *tableau);
void tableau_set_nonbasic(Tableau *tableau, int variable, bool at_upper);
/* Computes `value` and `objective`, and returns the largest residual before refinement. */
double tableau_compute_values(Tableau *tableau);
void tableau_compute_reduced_costs(Tableau *tableau);
/* Multiplies all variables' columns by two row vectors, into `pivot_row` and `cross`. */
void tableau_multiply_columns(Tableau *tableau, const double *first, const double *second);

/* Returns PHASE_DONE if another pivot may follow, and otherwise why not. */
PhaseStatus tableau_prepare_pivot(Tableau *tableau);
/* Compares the pivot element of `column` with that of `pivot_row`. */
bool tableau_is_pivot_accurate(const Tableau *tableau, int position, int entering);
/* Moves the variable of index `entering` by `step`, into the basis. */
void tableau_apply_pivot(Tableau *tableau, int position, int entering, bool to_upper, double step);

static inline int get_pivot_limit(const Tableau *tableau) {
  return tableau->pivots + 1000 + 50 * tableau->rows;
}

/* Master LPs are very degenerate. Each phase perturbs the values (or reduced costs) that are at a
 * bound, and the next phase, on unperturbed values, removes the resulting infeasibility. */

/* primal.c: starts from a primal feasible basis. */
PhaseStatus tableau_run_primal_phase(Tableau *tableau, double perturbation);
/* dual.c: shifts the costs of dual infeasible variables. */
PhaseStatus tableau_run_dual_phase(Tableau *tableau);
