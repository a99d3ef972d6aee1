#include "lp/edge_norms.h"

#include "base/array.h"

enum {
  MAX_BUCKETS = 64,
  SPARSE_DUAL_BUCKETS = 16, /* each costs a sparse basis one solve when the phase starts */
  BUCKET_GROUP = 4,         /* buckets that are updated in one pass */
};

/* Keeps the norms positive, for the terms of a bucket can cancel. */
constexpr float MIN_NORM = 1e-4F;
constexpr double MIN_WEIGHT = 1e-3;

static float *get_bucket(const Tableau *tableau, int bucket) {
  return tableau->sketch + (size_t)bucket * tableau->basis->stride;
}

/* Two scratch vectors precede the buckets. */
static void allocate_sketch(Tableau *tableau, int bucket_count) {
  int stride = tableau->basis->stride;
  arrresize(tableau->simplex->sketch, (size_t)(bucket_count + 2) * stride + LANES);
  float *first = tableau->simplex->sketch;
  tableau->sketch = first + -(uintptr_t)first % VECTOR_BYTES / sizeof *first + 2 * (size_t)stride;
}

static double draw_sign(Tableau *tableau) {
  return random_draw_below(&tableau->simplex->random, 2) ? 1 : -1;
}

/* Subtracts from each bucket `eta`, scratch vector -1, times its entry at `position`. */
static ALWAYS_INLINE void update_row_norms(Tableau *tableau, int position) {
  int stride = tableau->basis->stride & -LANES;
  const float *eta = get_bucket(tableau, -1);
  float *norms = get_bucket(tableau, -2);
  for (int p = 0; p < stride; p++) norms[p] = MIN_NORM;
  for (int first = 0; first < tableau->bucket_count; first += BUCKET_GROUP) {
    float *group = get_bucket(tableau, first), factors[BUCKET_GROUP];
    for (int b = 0; b < BUCKET_GROUP; b++) factors[b] = group[b * stride + position];
    for (int p = 0; p < stride; p += LANES) {
      FloatVector sum = *(FloatVector *)(norms + p), term = *(const FloatVector *)(eta + p);
      for (int b = 0; b < BUCKET_GROUP; b++) {
        FloatVector entry = *(FloatVector *)(group + b * stride + p) -= factors[b] * term;
        sum += entry * entry;
      }
      *(FloatVector *)(norms + p) = sum;
    }
  }
  for (int p = 0; p < stride; p++) tableau->norm[p] = norms[p];
}

VECTORISED void edge_norms_start_dual(Tableau *tableau) {
  int stride = tableau->basis->stride;
  int count = tableau->bucket_count =
      MIN(stride, tableau->basis->lu ? SPARSE_DUAL_BUCKETS : MAX_BUCKETS);
  allocate_sketch(tableau, count);
  for (int bucket = 0; bucket < count; bucket++) {
    memset(tableau->residual, 0, stride * sizeof *tableau->residual);
    memset(tableau->column, 0, stride * sizeof *tableau->column);
    for (int i = bucket; i < tableau->rows; i += count) tableau->residual[i] = draw_sign(tableau);
    basis_solve(tableau->basis, tableau->residual, tableau->column);
    float *entries = get_bucket(tableau, bucket);
    for (int p = 0; p < stride; p++) entries[p] = (float)tableau->column[p];
  }
  memset(get_bucket(tableau, -1), 0, stride * sizeof(float));
  update_row_norms(tableau, 0);
}

VECTORISED void edge_norms_update_dual(Tableau *tableau, int position) {
  float *eta = get_bucket(tableau, -1);
  double reciprocal = 1 / tableau->column[position];
  for (int p = 0; p < tableau->basis->stride; p++)
    eta[p] = (float)(tableau->column[p] * reciprocal);
  eta[position] = (float)(1 - reciprocal);
  update_row_norms(tableau, position);
}

void edge_norms_start_primal(Tableau *tableau) {
  allocate_sketch(tableau, MAX_BUCKETS);
  tableau->bucket_count = 0;
  arrclear(tableau->simplex->sketched);
  for (int k = 0; k < tableau->variables; k++) {
    tableau->weight[k] = 1;
    tableau->reference[k] = fabs(tableau->direction[k]);
  }
}

/* A reference variable gets its bucket when it first enters: until then only its own edge has that
 * coordinate. So the weights are exact until a bucket is shared. */
static void assign_bucket(Tableau *tableau, int entering) {
  SketchedVariable **sketched = &tableau->simplex->sketched;
  int count = arrcount(*sketched);
  for (int k = 0; k < count; k++)
    if ((*sketched)[k].index == entering) return;
  if (tableau->reference[entering] == 0) return;
  arrput(*sketched, ((SketchedVariable){entering, -1, draw_sign(tableau)}));
  if (count < tableau->bucket_count || count >= MAX_BUCKETS) return;
  memset(get_bucket(tableau, count), 0, BUCKET_GROUP * sizeof(float) * tableau->basis->stride);
  tableau->bucket_count += BUCKET_GROUP;
}

/* Bucket b holds the signed sum of the inverse's rows at the positions of its basic variables.
 * Stores in `residual` the sum of the buckets, weighted by `edge`, and then updates them. */
static ALWAYS_INLINE void update_buckets(Tableau *tableau, const double *edge, double reciprocal) {
  int stride = tableau->basis->stride & -LANES;
  float *row = get_bucket(tableau, -1), *product = get_bucket(tableau, -2);
  for (int i = 0; i < stride; i++) {
    row[i] = (float)(tableau->row[i] * reciprocal);
    product[i] = 0;
  }
  for (int first = 0; first < tableau->bucket_count; first += BUCKET_GROUP) {
    float *group = get_bucket(tableau, first), factors[BUCKET_GROUP];
    /* Products of rounding errors would be subnormal floats, which are slow. */
    for (int b = 0; b < BUCKET_GROUP; b++)
      factors[b] = fabs(edge[first + b]) > PRIMAL_TOLERANCE ? (float)edge[first + b] : 0;
    for (int i = 0; i < stride; i += LANES) {
      FloatVector sum = *(FloatVector *)(product + i), term = *(FloatVector *)(row + i);
      for (int b = 0; b < BUCKET_GROUP; b++) {
        FloatVector *entry = (FloatVector *)(group + b * stride + i);
        sum += factors[b] * *entry;
        *entry -= factors[b] * term;
      }
      *(FloatVector *)(product + i) = sum;
    }
  }
  for (int i = 0; i < tableau->rows; i++) tableau->residual[i] = product[i];
}

VECTORISED void edge_norms_update_primal(Tableau *tableau, int position, int entering) {
  assign_bucket(tableau, entering);
  SketchedVariable *sketched = tableau->simplex->sketched;
  int count = arrcount(sketched);
  double edge[MAX_BUCKETS] = {}; /* the sketch of the entering edge, negated */
  for (int k = 0; k < count; k++) {
    if (sketched[k].index == entering) edge[k % MAX_BUCKETS] -= sketched[k].sign;
    if (sketched[k].position >= 0)
      edge[k % MAX_BUCKETS] += sketched[k].sign * tableau->column[sketched[k].position];
  }
  double reciprocal = 1 / tableau->column[position], reference = tableau->reference[entering];
  double length = vector_dot(edge, edge, MAX_BUCKETS);
  update_buckets(tableau, edge, reciprocal);
  tableau_multiply_columns(tableau, tableau->row, tableau->residual);
  for (int k = 0; k < count; k++) {
    if (sketched[k].position < 0)
      tableau->cross[sketched[k].index] -= sketched[k].sign * edge[k % MAX_BUCKETS];
    if (sketched[k].position == position) sketched[k].position = -1;
    if (sketched[k].index == entering) sketched[k].position = position;
  }
  const double *pivot_row = tableau->pivot_row, *cross = tableau->cross,
               *references = tableau->reference;
  double *weights = tableau->weight;
  int variable_count = tableau->variables;
#pragma omp simd
  for (int k = 0; k < variable_count; k++) {
    double ratio = pivot_row[k] * reciprocal;
    double min_weight = MIN_WEIGHT + references[k] + reference * ratio * ratio;
    double weight = weights[k] + ratio * (ratio * length - 2 * cross[k]);
    weights[k] = weight > min_weight ? weight : min_weight;
  }
  weights[get_index(tableau, tableau->basis->head[position])] =
      MIN_WEIGHT + length * reciprocal * reciprocal;
}
