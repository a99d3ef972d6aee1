/* Solves an Lp with GLPK, from the basis that the Lp holds. */
#include "lp/lp_private.h"

#include "base/array.h"

#include <glpk.h>
#include <math.h>
#include <setjmp.h>

/* Between two polls of the cancellation token. */
enum { PIVOTS_PER_POLL = 400, EXACT_PIVOTS_PER_POLL = 10 };

typedef struct {
  jmp_buf escape;
  bool is_cold_start; /* the Lp's basis is ignored */
  char message[200];
  int *index;
  double *value, *sum;
} GlpkSession;

static int capture_output(void *context, const char *text) {
  GlpkSession *session = context;
  g_strlcat(session->message, text, sizeof session->message);
  return 1;
}

static void handle_error(void *context) { longjmp(((GlpkSession *)context)->escape, 1); }

static int get_bound_type(double low, double high) {
  if (low == high) return GLP_FX;
  if (isinf(low)) return GLP_UP;
  return isinf(high) ? GLP_LO : GLP_DB;
}

static void load_column(GlpkSession *session, glp_prob *problem, int j, const LpColumn *column) {
  int count = 0;
  for (int k = 0; k < arrcount(column->rows); k++)
    if (session->sum[column->rows[k]]++ == 0) session->index[++count] = column->rows[k] + 1;
  for (int k = 1; k <= count; k++) {
    session->value[k] = session->sum[session->index[k] - 1];
    session->sum[session->index[k] - 1] = 0;
  }
  glp_set_mat_col(problem, j + 1, count, session->index, session->value);
  glp_set_obj_coef(problem, j + 1, column->cost);
  glp_set_col_bnds(problem, j + 1, column->is_fixed ? GLP_FX : GLP_LO, 0, 0);
  glp_set_col_stat(problem, j + 1, column->basic ? GLP_BS : GLP_NL);
}

static glp_prob *load_problem(GlpkSession *session, const Lp *lp) {
  glp_prob *problem = glp_create_prob();
  glp_add_rows(problem, arrcount(lp->rows));
  glp_add_cols(problem, arrcount(lp->columns));
  for (int i = 0; i < arrcount(lp->rows); i++) {
    const LpConstraint *row = &lp->rows[i];
    glp_set_row_bnds(problem, i + 1, get_bound_type(row->low, row->high), row->low, row->high);
    /* GLPK moves a non-basic row to the bound that it has. */
    glp_set_row_stat(problem, i + 1, row->basic ? GLP_BS : row->dual < 0 ? GLP_NU : GLP_NL);
  }
  for (int j = 0; j < arrcount(lp->columns); j++) load_column(session, problem, j, &lp->columns[j]);
  if (session->is_cold_start || glp_warm_up(problem) != 0) glp_std_basis(problem);
  return problem;
}

static void store_solution(Lp *lp, glp_prob *problem) {
  lp->objective = glp_get_obj_val(problem);
  for (int i = 0; i < arrcount(lp->rows); i++) {
    lp->rows[i].dual = glp_get_row_dual(problem, i + 1);
    lp->rows[i].basic = glp_get_row_stat(problem, i + 1) == GLP_BS;
  }
  for (int j = 0; j < arrcount(lp->columns); j++) {
    lp->columns[j].value = glp_get_col_prim(problem, j + 1);
    lp->columns[j].reduced_cost = glp_get_col_dual(problem, j + 1);
    lp->columns[j].basic = glp_get_col_stat(problem, j + 1) == GLP_BS;
  }
}

static LpStatus probe_problem(glp_prob *problem, glp_smcp *options, LpRun *run) {
  options->it_lim = run->pivots;
  int code = glp_simplex(problem, options);
  run->estimate = glp_get_obj_val(problem);
  bool is_cut_off = run->estimate > run->cutoff || (!code && glp_get_status(problem) == GLP_NOFEAS);
  return is_cut_off ? LP_INFEASIBLE : LP_OPTIMAL;
}

static LpStatus solve_problem(Lp *lp, glp_prob *problem, glp_smcp *options,
                              const CancellationToken *cancellation) {
  int pivot_limit = 200 * (arrcount(lp->rows) + arrcount(lp->columns));
  int code;
  options->it_lim = PIVOTS_PER_POLL;
  while ((code = glp_simplex(problem, options)) == GLP_EITLIM) {
    if (poll_cancellation(cancellation)) return LP_STOPPED;
    if (glp_get_it_cnt(problem) > pivot_limit) break;
    /* Each call drops GLPK's perturbation, so equal slices could stall for ever. */
    options->it_lim += options->it_lim / 8;
  }
  if (code || glp_get_status(problem) != GLP_OPT) {
    glp_std_basis(problem);
    glp_smcp exact_options = {.it_lim = EXACT_PIVOTS_PER_POLL, .tm_lim = INT_MAX};
    pivot_limit += glp_get_it_cnt(problem);
    while ((code = glp_exact(problem, &exact_options)) == GLP_EITLIM) {
      if (poll_cancellation(cancellation)) return LP_STOPPED;
      if (glp_get_it_cnt(problem) > pivot_limit) break;
      exact_options.it_lim += exact_options.it_lim / 8; /* each call restarts phase 1 */
    }
  }
  if (code) return LP_FAILED;
  if (glp_get_status(problem) != GLP_OPT) return LP_INFEASIBLE;
  store_solution(lp, problem);
  return LP_OPTIMAL;
}

static LpStatus run_session(GlpkSession *session, Lp *lp, LpRun *run) {
  if (setjmp(session->escape)) {
    glp_free_env();
    return LP_FAILED;
  }
  glp_term_hook(capture_output, session);
  glp_error_hook(handle_error, session);
  glp_prob *problem = load_problem(session, lp);
  glp_smcp options;
  glp_init_smcp(&options);
  options.msg_lev = GLP_MSG_OFF;
  options.tol_dj = 1e-9;
  options.meth = glp_get_prim_stat(problem) == GLP_FEAS ? GLP_PRIMAL : GLP_DUALP;
  LpStatus status = run->probe ? probe_problem(problem, &options, run)
                               : solve_problem(lp, problem, &options, run->cancellation);
  lp->pivots += glp_get_it_cnt(problem);
  lp->work += (int64_t)glp_get_num_nz(problem) * (100 + 3 * glp_get_it_cnt(problem));
  glp_delete_prob(problem);
  glp_error_hook(nullptr, nullptr);
  glp_term_hook(nullptr, nullptr);
  return status;
}

LpStatus glpk_run(Lp *lp, LpRun *run, GError **error) {
  int rows = arrcount(lp->rows);
  g_autofree GlpkSession *session = g_new0(GlpkSession, 1);
  session->index = g_new(int, rows + 1);
  session->value = g_new(double, rows + 1);
  session->sum = g_new0(double, rows + 1);
  /* A helper thread would leak GLPK's state at its exit. That of a library caller must stay. */
  bool owns_environment = glp_init_env() == 0;
  LpStatus status = run_session(session, lp, run);
  if (status == LP_FAILED) { /* GLPK aborts on some singular bases, where it should refuse them */
    session->is_cold_start = true;
    session->message[0] = '\0';
    status = run_session(session, lp, run);
  }
  if (status == LP_FAILED)
    error_set(error, ERROR_FAILURE, "GLPK failed on a master LP of %d rows and %d columns: %s",
              rows, arrcount(lp->columns), g_strdelimit(g_strchomp(session->message), "\n", ' '));
  if (owns_environment) glp_free_env();
  g_free(session->index);
  g_free(session->value);
  g_free(session->sum);
  return status;
}
