/* The resources and the dominance rule of a pass over the pricing problem. */
#include "pricing/pricer_private.h"

#include <string.h>

static void set_demands(Pricer *pricer, const LabellingOptions *options) {
  double (*demands)[RESOURCE_COUNT] = pricer->pass.demands;
  int stop_count = pricer->stop_count;
  memcpy(demands, pricer->resources->demands, stop_count * sizeof *demands);
  if (!pricer->graph->enforces_weight && !options->enforce_weight)
    for (int stop = 0; stop < stop_count; stop++) demands[stop][RESOURCE_WEIGHT] = 0;
  double floor_area = pricer->resources->limits[RESOURCE_AREA];
  for (int customer = 1; options->margins && customer < stop_count; customer++) {
    double *area = &demands[customer][RESOURCE_AREA];
    *area = fmin(*area + options->margins[customer] * floor_area, floor_area);
  }
  memcpy(demands + stop_count, demands, (pricer->vertex_count - stop_count) * sizeof *demands);
}

/* The main resource stands for its capacity resource, unless margins make the two differ. */
static bool is_in_dominance(const Pricer *pricer, const LabellingOptions *options, int resource) {
  if (resource == RESOURCE_WEIGHT && !pricer->graph->enforces_weight) return false;
  if (resource == pricer->resources->main_resource_kind &&
      !(resource == RESOURCE_AREA && options->margins))
    return false;
  for (int vertex = 0; vertex < pricer->vertex_count; vertex++)
    if (pricer->pass.demands[vertex][resource] > 0) return true;
  return false;
}

void pass_set_options(Pricer *pricer, const LabellingOptions *options) {
  set_demands(pricer, options);
  pricer->pass.heuristic_dominance = pricer->pass.ignores_ng_memory = options->heuristic_dominance;
  for (int resource = 0; resource < RESOURCE_COUNT; resource++)
    pricer->pass.is_compared[resource] = is_in_dominance(pricer, options, resource);
}

void pass_drop_compared_resources(Pricer *pricer) {
  for (int resource = 0; resource < CAPACITY_COUNT; resource++) {
    if (resource == RESOURCE_AREA && pricer->resources->area_ends_cycles) continue;
    for (int vertex = 0; pricer->pass.is_compared[resource] && vertex < pricer->vertex_count;
         vertex++)
      pricer->pass.demands[vertex][resource] = 0;
    pricer->pass.is_compared[resource] = false;
  }
}

void pass_init(Pricer *pricer) {
  LabellingPass *pass = &pricer->pass;
  pass->cut_words = pricer->subset_rows.words;
  pass->rank_one_words = pricer->subset_rows.rank_one_words;
  pass->has_label_state = pricer->resources->has_label_state;
  pass->label_size = sizeof(Label) + (pass->cut_words + pass->rank_one_words) * sizeof(uint64_t) +
                     pass->has_label_state * sizeof(LabelState);
  pass->table_count = 0;
  pass->threshold = pass->abort_price = INFINITY;
  memset(pass->multipliers, 0, sizeof pass->multipliers);
  pass->is_relaxation = pass->is_mirrored = false;
  pass->is_single_resource = !pass->has_label_state || pass->heuristic_dominance;
  pass->compared_resources = 0;
  for (int resource = 0; resource < RESOURCE_COUNT; resource++) {
    pass->compared_resources |= (uint32_t)pass->is_compared[resource] << resource;
    pass->limits[resource] = pricer->resources->limits[resource];
    pass->abort_limits[resource] = INFINITY;
    pass->dominance_slacks[resource] = pass->is_compared[resource] ? 0 : INFINITY;
    pass->is_single_resource &= !pass->is_compared[resource];
  }
  /* Exact arrival costs pay only where there are long arcs to remove. */
  pass->has_arrival_costs =
      pass->heuristic_dominance || (pass->is_single_resource && !pricer_is_sparse(pricer));
  for (int vertex = 0; vertex < pricer->vertex_count; vertex++) {
    pass->visit_costs[vertex] = 0;
    for (int d = 0; d < 2; d++) pricer->directions[d].cost_floors[vertex] = -INFINITY;
  }
}
