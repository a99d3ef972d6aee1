/* Labelling with heuristic dominance. It ignores subset-row states and LabelState, lets a label
 * dominate one that consumes slightly less, and compares costs after charging each label for what
 * it consumes. It also ignores ng-memories, unless it stands in for slow exact labelling. */
#include "pricing/label_operations.h"
#include "pricing/symmetry.h"

/* The fraction of LabellingHistory.best_price that is charged. A lower one keeps more labels. */
constexpr double BEST_PRICE_FRACTION = 0.95;

/* Restores the reduced costs of the labels, and of their copies in the buckets. */
static void remove_charges(Pricer *pricer, Direction *direction, const double *charges) {
  for (int vertex = 0; vertex < pricer->vertex_count; vertex++) {
    LabelBucket *bucket = &direction->buckets[vertex];
    int count = bucket->count;
    bucket->count = 0;
    for (int k = 0; k < count; k++) {
      Label *label = (Label *)bucket->labels[k];
      label->cost -= label_get_price(charges, label, label_get_duration(pricer, label));
      label_bucket_add(bucket, label);
    }
  }
  pricer->scratch[0].work += 20 * (WorkUnits)direction->label_count;
}

/* Sets the charge for one unit of each limit, and returns whether any is positive. Where exact
 * labelling has needed completion tables, their best multipliers are far better than a regression,
 * and ng-memories are worth their time: without them, long routes are missed by a wide margin. */
static bool choose_charges(Pricer *pricer, double *charges) {
  const LabellingHistory *history = pricer_get_history(pricer);
  if (history->best_price > 0 && !pricer_is_sparse(pricer)) {
    pricer->pass.ignores_ng_memory = false;
    pricer_compute_multipliers(pricer, BEST_PRICE_FRACTION * history->best_price, &history->split,
                               charges);
    return true;
  }
  ResourceKind charged;
  double price = pricer_estimate_capacity_price(pricer, pricer->pass.dominance_slacks, &charged);
  charges[charged] = GET_PARAMETER(pricer->settings, HEURISTIC_CHARGE) * price;
  return charges[charged] > 0;
}

bool labelling_run_heuristic(Pricer *pricer, const LabellingOptions *options, WorkUnits max_work,
                             RouteList *found) {
  LabellingPass *pass = &pricer->pass;
  double charges[LIMIT_COUNT] = {};
  bool has_charges = choose_charges(pricer, charges);
  for (int vertex = 0; vertex < pricer->vertex_count; vertex++)
    pass->visit_costs[vertex] = get_capacity_price(charges, pass->demands[vertex]);
  for (int resource = 0; resource < CAPACITY_COUNT; resource++)
    if (pass->is_compared[resource])
      pass->dominance_slacks[resource] =
          GET_PARAMETER(pricer->settings, HEURISTIC_SLACK) * pass->limits[resource];
  pass->is_mirrored = symmetry_check_pass(pricer);
  pass->duration_charge = charges[LIMIT_DURATION];
  bool is_complete = labelling_run_to_midpoint(pricer, max_work) == LABELLING_COMPLETE;
  pass->duration_charge = 0;
  for (int d = 0; has_charges && d < 2; d++)
    remove_charges(pricer, &pricer->directions[d], charges);
  return concatenation_find_routes(pricer, options->below, options->max_routes, found) >
             -INFINITY &&
         is_complete;
}
