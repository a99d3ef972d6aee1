/* Reduced arc costs, and the sparsified graph of heuristic pricing. */
#include "pricing/pricer_private.h"

#include <string.h>

/* Builds `masks` over the subset rows (or else the robust cuts) with a nonzero dual, and writes
 * their negated duals to *prices. */
static void select_dual_cuts(const Pricer *pricer, const Duals *duals, bool subset_rows,
                             CutMasks *masks, double **prices) {
  g_autofree SortEntry *order = g_new(SortEntry, duals->cut_count + 1);
  g_autofree int *selected = g_new(int, duals->cut_count + 1);
  int count = 0;
  for (int c = 0; c < duals->cut_count; c++)
    if (duals->of_cuts[c] != 0 && cut_kind_is_robust(duals->cuts[c].kind) != subset_rows)
      order[count++] = (SortEntry){duals->of_cuts[c], c};
  partial_sort_entries(order, count, count);
  arrresize(*prices, count);
  for (int k = 0; k < count; k++) {
    selected[k] = order[k].index;
    (*prices)[k] = -order[k].key;
  }
  cut_masks_build(masks, pricer->stop_count, duals->cuts, selected, count, false);
}

/* Sets the reduced costs of the arcs that `direction` extends out of `vertex`. An arc's cost
 * includes the dual of its head in the graph. */
static ALWAYS_INLINE void compute_arc_costs(const Pricer *pricer, const Direction *direction,
                                            int vertex) {
  const CutMasks *sets = &pricer->entered_sets;
  const ArcList *list = &direction->all_arcs;
  const VehicleType *vehicle = &pricer->instance->fleet[pricer->resources->type];
  double route_cost = vehicle->fixed_cost - pricer->vehicle_dual;
  for (int s = list->first[vertex]; s < list->first[vertex + 1]; s++) {
    int from = pricer_get_stop(pricer, direction->is_forward ? vertex : list->arcs[s].to);
    int to = pricer_get_stop(pricer, direction->is_forward ? list->arcs[s].to : vertex);
    double cost = direction->true_costs[s] + (from == 0 ? route_cost : 0) - pricer->stop_duals[to];
    for (int w = 0; w < sets->words; w++)
      FOR_EACH_BIT (bit, cut_masks_members(sets, to)[w] & ~cut_masks_members(sets, from)[w])
        cost += pricer->entry_prices[64 * w + bit];
    list->arcs[s].cost = cost;
  }
}

/* Returns the slope of the linear regression of the customer duals on `resource`, and sets
 * *explained_variance, with the slope's sign. Both are 0 if all demands are equal. */
static double regress_duals(const Pricer *pricer, ResourceKind resource,
                            double *explained_variance) {
  int stop_count = pricer->stop_count;
  double mean = 0, variance = 0, covariance = 0;
  for (int c = 1; c < stop_count; c++)
    mean += pricer->resources->demands[c][resource] / (stop_count - 1);
  for (int c = 1; c < stop_count; c++) {
    double deviation = pricer->resources->demands[c][resource] - mean;
    variance += deviation * deviation;
    covariance += deviation * pricer->stop_duals[c];
  }
  double slope = variance > 1e-6 * mean * mean ? covariance / variance : 0;
  *explained_variance = slope * fabs(covariance);
  return slope;
}

double pricer_estimate_capacity_price(const Pricer *pricer, const double *slacks,
                                      ResourceKind *best) {
  double price = 0, max_variance = 0;
  *best = RESOURCE_WEIGHT;
  for (int resource = 0; resource < RESOURCE_FREE_STOPS; resource++) {
    if (slacks[resource] == INFINITY) continue;
    double variance, slope = regress_duals(pricer, resource, &variance);
    if (variance <= max_variance) continue;
    max_variance = variance;
    price = slope;
    *best = resource;
  }
  return price;
}

/* Returns by vertex the part of its dual that pays for capacity. Without it, sparsification would
 * prefer large customers. The caller frees it. */
static double *estimate_capacity_duals(const Pricer *pricer) {
  ResourceKind resource;
  double price = GET_PARAMETER(pricer->settings, CAPACITY_DUAL_FRACTION) *
                 pricer_estimate_capacity_price(pricer, (double[RESOURCE_COUNT]){}, &resource);
  double *estimates = g_new(double, pricer->vertex_count);
  for (int vertex = 0; vertex < pricer->vertex_count; vertex++)
    estimates[vertex] =
        price * pricer->resources->demands[pricer_get_stop(pricer, vertex)][resource];
  return estimates;
}

typedef struct {
  const LabellingOptions *options;
  const double *head_scores; /* by vertex: what an arc into it adds to its cost to form its score */
  double *scores;            /* by index among the arcs of one vertex */
  double *best_scores;       /* the lowest max_arcs_per_stop of them, ascending */
} Sparsifier;

/* Scores the `count` arcs from `arcs` on, and returns the highest score that is kept. */
static ALWAYS_INLINE double score_arcs(const Pricer *pricer, const Sparsifier *sparsifier,
                                       const CompactArc *arcs, int count) {
  int last = sparsifier->options->max_arcs_per_stop - 1;
  double *best = sparsifier->best_scores;
  for (int k = 0; k <= last; k++) best[k] = INFINITY;
  for (int s = 0; s < count; s++) {
    if (s > 0 && pricer_get_stop(pricer, arcs[s].to) == pricer_get_stop(pricer, arcs[s - 1].to)) {
      /* The arcs between two stops are kept together. */
      sparsifier->scores[s] = sparsifier->scores[s - 1];
      continue;
    }
    double score = sparsifier->scores[s] = arcs[s].cost + sparsifier->head_scores[arcs[s].to];
    if (score >= best[last]) continue;
    int k = last;
    for (; k > 0 && score < best[k - 1]; k--) best[k] = best[k - 1];
    best[k] = score;
  }
  return best[last];
}

/* Appends the arcs that `vertex` keeps to direction->sparse_arcs. All arcs at a depot are kept. */
static ALWAYS_INLINE void sparsify_arcs(const Pricer *pricer, Direction *direction,
                                        const Sparsifier *sparsifier, int vertex) {
  const ArcList *all = &direction->all_arcs;
  ArcList *sparse = &direction->sparse_arcs;
  const uint8_t *forced_arcs = sparsifier->options->forced_arcs;
  int first = all->first[vertex], count = all->first[vertex + 1] - first;
  double max_score = score_arcs(pricer, sparsifier, all->arcs + first, count);
  if (vertex == direction->root) max_score = INFINITY;
  for (int s = 0; s < count; s++) {
    int from = pricer_get_stop(pricer, vertex),
        to = pricer_get_stop(pricer, all->arcs[first + s].to);
    if (sparsifier->scores[s] > max_score && to != 0 &&
        !(forced_arcs && forced_arcs[direction->is_forward ? from * pricer->stop_count + to
                                                           : to * pricer->stop_count + from]))
      continue;
    arrput(sparse->arcs, all->arcs[first + s]);
    arrput(sparse->arc_indices, all->arc_indices[first + s]);
  }
  sparse->first[vertex + 1] = arrcount(sparse->arcs);
}

static void build_sparse_arcs(Pricer *pricer, Direction *direction,
                              const LabellingOptions *options) {
  int vertex_count = pricer->vertex_count;
  g_autofree double *head_scores = estimate_capacity_duals(pricer);

  g_autofree double *scores = g_new(double, pricer->max_degree + options->max_arcs_per_stop);
  /* A backward arc's cost includes the dual of the vertex that it leaves, which is constant. */
  for (int vertex = 0; !direction->is_forward && vertex < vertex_count; vertex++)
    head_scores[vertex] -= pricer->stop_duals[pricer_get_stop(pricer, vertex)];
  Sparsifier sparsifier = {options, head_scores, scores, scores + pricer->max_degree};
  arrclear(direction->sparse_arcs.arcs);
  arrclear(direction->sparse_arcs.arc_indices);
  direction->sparse_arcs.first[0] = 0;
  for (int vertex = 0; vertex < vertex_count; vertex++) {
    compute_arc_costs(pricer, direction, vertex);
    sparsify_arcs(pricer, direction, &sparsifier, vertex);
  }
  pricer->scratch[0].work += 3 * arrlen(pricer->arcs) + 50 * arrlen(direction->sparse_arcs.arcs);
}

void pricer_set_duals(Pricer *pricer, const Duals *duals, const LabellingOptions *options) {
  select_dual_cuts(pricer, duals, true, &pricer->subset_rows, &pricer->penalties);
  select_dual_cuts(pricer, duals, false, &pricer->entered_sets, &pricer->entry_prices);
  memcpy(pricer->stop_duals, duals->customers, pricer->stop_count * sizeof(double));
  pricer->stop_duals[0] = 0;
  pricer->vehicle_dual = duals->vehicle;
  for (int d = 0; d < 2; d++) {
    Direction *direction = &pricer->directions[d];
    direction->arcs = options->max_arcs_per_stop ? &direction->sparse_arcs : &direction->all_arcs;
    if (options->max_arcs_per_stop)
      build_sparse_arcs(pricer, direction, options);
    else
      for (int vertex = 0; vertex < pricer->vertex_count; vertex++)
        compute_arc_costs(pricer, direction, vertex);
  }
  pricer->scratch[0].work += (4 + 6 * pricer->entered_sets.words) * arrlen(pricer->arcs);
}

/* A sum, and the sum of its terms' absolute values, which bounds its rounding error. */
typedef struct {
  double value, magnitude;
} CostSum;

static void add_term(CostSum *sum, double term) {
  sum->value += term;
  sum->magnitude += fabs(term);
}

static void add_cut_terms(CostSum *sum, const CutMasks *masks, const double *prices,
                          RouteView route) {
  for (int w = 0; w < masks->words; w++) {
    CutResidues state = {};
    for (int k = 0, from = 0; k < route.count; from = route.customers[k++])
      FOR_EACH_BIT (bit, cut_masks_step(masks, w, from, route.customers[k], &state))
        add_term(sum, prices[64 * w + bit]);
  }
}

/* Adds the duals of all rows except the subset rows. */
static void add_robust_duals(CostSum *sum, const Pricer *pricer, RouteView route) {
  add_term(sum, -pricer->vehicle_dual);
  for (int k = 0; k < route.count; k++) add_term(sum, -pricer->stop_duals[route.customers[k]]);
  add_cut_terms(sum, &pricer->entered_sets, pricer->entry_prices, route);
}

double pricer_sum_arc_costs(const Pricer *pricer, RouteView route) {
  const Instance *instance = pricer->instance;
  const VehicleType *vehicle = &instance->fleet[route.type];
  CostSum sum = {vehicle->fixed_cost, 0};
  add_robust_duals(&sum, pricer, route);
  for (int k = 0, from = 0; k <= route.count; k++) {
    int to = k < route.count ? route.customers[k] : 0;
    double time =
        vehicle->duration_cost > 0 ? vehicle_get_leg_time(instance, vehicle, from, to) : 0;
    sum.value += resources_get_arc_cost(instance, pricer->resources, from, to, time);
    from = to;
  }
  return sum.value;
}

bool pricer_verify_reduced_cost(const Pricer *pricer, RouteView route, double label_cost) {
  CostSum sum = {};
  add_term(&sum, route_compute_cost(pricer->instance, route));
  add_robust_duals(&sum, pricer, route);
  add_cut_terms(&sum, &pricer->subset_rows, pricer->penalties, route);
  /* A label may have chosen other windows, or another leg for the break, than the shortest
   * schedule. */
  const Resources *resources = pricer->resources;
  double tolerance = 1e-12 * sum.magnitude;
  if (resources->waiting_cost == 0) return fabs(sum.value - label_cost) <= tolerance;
  tolerance += resources->waiting_cost *
               (add_feasibility_tolerance(resources->main_max) - resources->main_max) * route.count;
  bool has_choices = pricer->instance->fleet[resources->type].rules & (RULE_WINDOWS | RULE_BREAK);
  return sum.value <= label_cost + tolerance &&
         (has_choices || label_cost <= sum.value + tolerance);
}
