/* With the squared radii W of the variables, the variance of g x on A x = b is
 * g W g - |inverse(L) A W g|^2, where L is the Cholesky factor of A W A'. */
#include "lp/ellipsoid.h"

#include "base/array.h"
#include "lp/lp_private.h"
#include "lp/vector.h"

#include <math.h>

/* The radius of a variable whose value and reduced cost are both zero. */
constexpr double DEGENERATE_RADIUS = 0.01;
/* Added to the diagonal, since the rows may be dependent. */
constexpr double REGULARIZATION = 1e-10;

struct LpEllipsoid {
  const Lp *lp;
  int size, stride;
  double *weights;     /* by column: its squared radius */
  double *factor;      /* by rows, without its diagonal */
  double *reciprocals; /* of that diagonal */
  double *input, *output;
  int64_t work;
};

static double compute_weight(double value, double reduced_cost, double budget) {
  double radius = MAX(0, value) + budget / (fabs(reduced_cost) + budget / DEGENERATE_RADIUS);
  return radius * radius;
}

/* Solves `input` with the first `count` rows of the factor. Returns the squared norm of the result,
 * which is in `output`. */
VECTORISED static double solve_lower(LpEllipsoid *ellipsoid, int count) {
  double *output = memset(ellipsoid->output, 0, ellipsoid->stride * sizeof(double));
  for (int i = 0; i < count; i++) {
    const double *row = ellipsoid->factor + (size_t)i * ellipsoid->stride;
    /* The last entries were just stored, and a vector load of them would stall. */
    int first_scalar = i & -LANES;
    double rest = ellipsoid->input[i] - vector_dot(row, output, first_scalar);
    for (int k = first_scalar; k < i; k++) rest -= row[k] * output[k];
    output[i] = rest * ellipsoid->reciprocals[i];
  }
  ellipsoid->work += (int64_t)count * (10 + count / 12);
  return vector_dot(output, output, ellipsoid->stride);
}

/* Stores A W A' in `factor`, with the rows' slacks. */
static void compute_normal_matrix(LpEllipsoid *ellipsoid, double budget) {
  const Lp *lp = ellipsoid->lp;
  double *activities = memset(ellipsoid->input, 0, ellipsoid->stride * sizeof(double));
  for (int j = 0; j < arrcount(lp->columns); j++) {
    const LpColumn *column = &lp->columns[j];
    double weight = ellipsoid->weights[j] =
        column->is_fixed ? 0 : compute_weight(column->value, column->reduced_cost, budget);
    int count = arrcount(column->rows);
    for (int k = 0; k < count; k++) {
      double *row = ellipsoid->factor + (size_t)column->rows[k] * ellipsoid->stride;
      for (int other = 0; other < count; other++) row[column->rows[other]] += weight;
      activities[column->rows[k]] += column->value;
    }
    ellipsoid->work += 10 + count * count;
  }
  for (int i = 0; i < ellipsoid->size; i++) {
    const LpConstraint *row = &lp->rows[i];
    double slack = MIN(activities[i] - row->low, row->high - activities[i]);
    ellipsoid->factor[(size_t)i * ellipsoid->stride + i] +=
        REGULARIZATION + (row->low < row->high ? compute_weight(slack, row->dual, budget) : 0);
  }
}

LpEllipsoid *lp_ellipsoid_new(const Lp *lp, double budget) {
  int size = arrcount(lp->rows), stride = vector_get_stride(size);
  LpEllipsoid *ellipsoid = g_new(LpEllipsoid, 1);
  *ellipsoid = (LpEllipsoid){lp,
                             size,
                             stride,
                             .weights = g_new(double, arrlen(lp->columns)),
                             .factor = g_aligned_alloc0((size_t)size * stride, sizeof(double), 64),
                             .reciprocals = g_new(double, size),
                             .input = g_new(double, stride),
                             .output = g_aligned_alloc(stride, sizeof(double), 64)};
  compute_normal_matrix(ellipsoid, budget);
  for (int i = 0; i < size; i++) {
    double *row = ellipsoid->factor + (size_t)i * stride;
    memcpy(ellipsoid->input, row, i * sizeof *row);
    double pivot = row[i] - solve_lower(ellipsoid, i);
    ellipsoid->reciprocals[i] = 1 / sqrt(MAX(REGULARIZATION, pivot));
    memcpy(row, ellipsoid->output, i * sizeof *row);
  }
  return ellipsoid;
}

void lp_ellipsoid_free(LpEllipsoid *ellipsoid) {
  if (!ellipsoid) return;
  g_free(ellipsoid->weights);
  g_aligned_free(ellipsoid->factor);
  g_free(ellipsoid->reciprocals);
  g_free(ellipsoid->input);
  g_aligned_free(ellipsoid->output);
  g_free(ellipsoid);
}

double lp_ellipsoid_compute_variance(LpEllipsoid *ellipsoid, const int *columns, int count) {
  double *input = memset(ellipsoid->input, 0, ellipsoid->stride * sizeof(double)), variance = 0;
  for (int k = 0, end = 0; k < count; k = end) {
    while (end < count && columns[end] == columns[k]) end++;
    double term = (end - k) * ellipsoid->weights[columns[k]];
    const LpRow *rows = ellipsoid->lp->columns[columns[k]].rows;
    for (int i = 0, length = arrcount(rows); i < length; i++) input[rows[i]] += term;
    variance += (end - k) * term;
    ellipsoid->work += 10 + arrlen(rows);
  }
  return fmax(0, variance - solve_lower(ellipsoid, ellipsoid->size));
}

int64_t lp_ellipsoid_get_work(const LpEllipsoid *ellipsoid) { return ellipsoid->work; }
