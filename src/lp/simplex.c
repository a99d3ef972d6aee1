#include "lp/simplex.h"

#include "base/array.h"
#include "lp/tableau.h"

constexpr double PRIMAL_PERTURBATION = 1e-6;

enum {
  MAX_PHASES = 24,
  MAX_UPDATES = 4000,
  MAX_DENSE_ROWS = 900, /* beyond this the inverse leaves the caches, and is slow to build */
};

Simplex *simplex_new() {
  Simplex *simplex = g_new(Simplex, 1);
  *simplex = (Simplex){.max_dense_rows = MAX_DENSE_ROWS};
  return simplex;
}

void simplex_free(Simplex *simplex) {
  if (!simplex) return;
  basis_clear(&simplex->basis);
  sliced_matrix_clear(&simplex->matrix);
  arrfree(simplex->scratch);
  arrfree(simplex->sketch);
  arrfree(simplex->sketched);
  g_free(simplex);
}

static bool is_primal_feasible(const Tableau *tableau) {
  for (int p = 0; p < tableau->rows; p++)
    if (get_violation(tableau, p) > PRIMAL_TOLERANCE) return false;
  return true;
}

static bool is_dual_feasible(const Tableau *tableau) {
  for (int k = 0; k < tableau->variables; k++)
    if (tableau->reduced[k] * tableau->direction[k] < -tableau->dual_tolerance) return false;
  return true;
}

static void store_solution(const Tableau *tableau) {
  Lp *lp = tableau->lp;
  for (int j = 0; j < tableau->columns; j++) {
    lp->columns[j].basic = false;
    lp->columns[j].value = 0;
    lp->columns[j].reduced_cost = tableau->reduced[j];
  }
  for (int i = 0; i < tableau->rows; i++) {
    lp->rows[i].basic = false;
    lp->rows[i].dual = tableau->dual[i];
  }
  for (int p = 0; p < tableau->rows; p++) {
    int variable = tableau->basis->head[p];
    if (variable < 0) {
      lp->rows[~variable].basic = true;
      lp->rows[~variable].dual = 0;
    } else {
      lp->columns[variable].basic = true;
      lp->columns[variable].value = tableau->value[p];
    }
  }
  lp->objective = tableau->objective;
}

static void refactorize(Tableau *tableau) {
  store_solution(tableau);
  basis_build(tableau->basis, tableau->lp, tableau->basis->lu);
  tableau_init(tableau);
}

static LpStatus run_phases(Tableau *tableau) {
  for (int phase = 0, rays = 0; phase < MAX_PHASES; phase++) {
    if (tableau_compute_values(tableau) > 1e-8 || tableau->basis->updates > MAX_UPDATES) {
      refactorize(tableau);
      tableau_compute_values(tableau);
    }
    tableau_compute_reduced_costs(tableau);
    bool feasible = is_primal_feasible(tableau);
    if (feasible && is_dual_feasible(tableau)) return LP_OPTIMAL;
    double damping = phase < 4 ? 1 : 0.01;
    PhaseStatus end = feasible ? tableau_run_primal_phase(tableau, damping * PRIMAL_PERTURBATION)
                               : tableau_run_dual_phase(tableau);
    if (end == PHASE_STOPPED) return LP_STOPPED;
    /* A ray counts if the basis is freshly factorised, or if one is found again after a
     * factorisation. */
    if (end == PHASE_UNBOUNDED && (tableau->basis->updates == 0 || ++rays == 2))
      return LP_INFEASIBLE;
    if (end != PHASE_DONE) refactorize(tableau);
  }
  return LP_FAILED;
}

static LpStatus run_probe(Tableau *tableau) {
  BasisSnapshot snapshot = basis_begin_probe(tableau->basis);
  tableau_compute_values(tableau);
  for (int k = 0; k < tableau->columns; k++)
    tableau->reduced[k] = tableau->lp->columns[k].reduced_cost;
  for (int i = 0; i < tableau->rows; i++)
    tableau->reduced[tableau->columns + i] = -tableau->lp->rows[i].dual;
  tableau->dual_tolerance = 1e-9 + 1e-13 * fabs(tableau->objective);
  PhaseStatus end = tableau_run_dual_phase(tableau);
  basis_end_probe(tableau->basis, snapshot);
  tableau->run->estimate = tableau->objective;
  return end == PHASE_UNBOUNDED ? LP_INFEASIBLE : LP_OPTIMAL;
}

static void prepare_basis(Simplex *simplex, Lp *lp) {
  Basis *basis = &simplex->basis;
  /* The hysteresis avoids a new factorisation each time that cuts are added and dropped. */
  int threshold = basis->lu ? simplex->max_dense_rows * 7 / 8 : simplex->max_dense_rows;
  bool is_sparse = arrcount(lp->rows) > threshold;
  basis_append_rows(basis, lp);
  if (!basis->valid || is_sparse != (basis->lu != nullptr) || !basis_refresh(basis, lp))
    basis_build(basis, lp, is_sparse);
}

static void count_work(const Tableau *tableau) {
  Lp *lp = tableau->lp;
  Basis *basis = tableau->basis;
  LuFactors *lu = basis->lu;
  int64_t per_pivot =
      arrlen(tableau->simplex->matrix.entries) / 3 + 4 * tableau->variables + 6 * tableau->rows;
  lp->work += (tableau->pivots + 6) * per_pivot + (lu ? lu->work * 3 / 4 : basis->work);
  basis->work = 0;
  lp->pivots += tableau->pivots;
  if (lu) lu->work = 0;
}

LpStatus simplex_run(Lp *lp, LpRun *run) {
  Simplex *simplex = lp->simplex;
  if (arrcount(lp->rows) > SLICED_MATRIX_MAX_ROWS) return LP_FAILED;
  prepare_basis(simplex, lp);
  lp->work += sliced_matrix_update(&simplex->matrix, lp);
  Tableau tableau = {.lp = lp, .basis = &simplex->basis, .simplex = simplex, .run = run};
  tableau.rows = arrcount(lp->rows);
  tableau.columns = arrcount(lp->columns);
  tableau.variables = tableau.rows + tableau.columns;
  tableau_init(&tableau);
  LpStatus status = run->probe ? run_probe(&tableau) : run_phases(&tableau);
  if (!run->probe) store_solution(&tableau);
  count_work(&tableau);
  return status;
}
