#include "pricing/symmetry.h"

#include <string.h>

/* Relative to the main resource's limit. Encoding a graph rounds its windows outward to floats. */
constexpr double WINDOW_TOLERANCE = 1e-6;

void symmetry_centre_arcs(Pricer *pricer) {
  const Arc *arcs = pricer->graph->arcs;
  arrresize(pricer->centred_arcs, arrlen(arcs));
  for (int a = 0; a < arrcount(arcs); a++) {
    Arc arc = arcs[a];
    double tail_offset = symmetry_get_centring_offset(pricer, arc.from);
    double head_offset = symmetry_get_centring_offset(pricer, arc.to);
    arc.time = tail_offset + head_offset;
    arc.earliest -= head_offset;
    arc.latest -= tail_offset;
    pricer->centred_arcs[a] = arc;
  }
}

/* A route that arc fixing must keep meets the windows in both directions, so one that is rounded
 * further outward than its mirror image loses none. */
static bool has_mirrored_window(const Pricer *pricer, int index) {
  const Arc *arc = &pricer->arcs[pricer->directions[0].all_arcs.arc_indices[index]];
  const Arc *reverse = &pricer->arcs[pricer->directions[1].all_arcs.arc_indices[index]];
  double limit = pricer->resources->main_max;
  return fabs(arc->earliest + reverse->latest - limit) <= WINDOW_TOLERANCE * limit;
}

bool symmetry_check_graph(const Pricer *pricer) {
  const Direction *forward = &pricer->directions[0], *backward = &pricer->directions[1];
  if (pricer->resources->main_resource_kind < 0 || forward->root != backward->root ||
      memcmp(forward->all_arcs.first, backward->all_arcs.first,
             (pricer->vertex_count + 1) * sizeof(int)) != 0)
    return false;
  for (int a = 0; a < arrcount(pricer->arcs); a++)
    if (forward->all_arcs.arcs[a].to != backward->all_arcs.arcs[a].to ||
        forward->true_costs[a] != backward->true_costs[a] || !has_mirrored_window(pricer, a))
      return false;
  return true;
}

static bool has_symmetric_memories(const CutMasks *masks) {
  for (int k = 0; k < arrcount(masks->arcs); k++) {
    int from = masks->arcs[k] / masks->stop_count, to = masks->arcs[k] % masks->stop_count;
    if (!bits_is_subset(cut_masks_get_memory_mask(masks, from, to),
                        cut_masks_get_memory_mask(masks, to, from), masks->words))
      return false;
  }
  return true;
}

/* A route enters a set as often as its reverse does, and has the same coefficient in a cut whose
 * memory is symmetric. So completion tables keep both or neither. */
bool symmetry_check_pass(const Pricer *pricer) {
  return pricer->is_symmetric && !pricer->pass.has_label_state &&
         settings_is_enabled(pricer->settings, TECHNIQUE_BIDIRECTIONAL) &&
         has_symmetric_memories(&pricer->subset_rows);
}

/* Returns what a forward label at `vertex` pays and its reverse does not: the route's fixed cost,
 * the vertex's dual, and one entry into each set that contains the vertex. */
static double get_forward_only_cost(const Pricer *pricer, int vertex) {
  double cost = pricer->instance->fleet[pricer->resources->type].fixed_cost - pricer->vehicle_dual -
                pricer->stop_duals[vertex];
  for (int w = 0; w < pricer->entered_sets.words; w++)
    FOR_EACH_BIT (bit, cut_masks_members(&pricer->entered_sets, vertex)[w])
      cost += pricer->entry_prices[64 * w + bit];
  return cost;
}

void symmetry_mirror_labels(Pricer *pricer) {
  const Direction *forward = &pricer->directions[0];
  Direction *backward = &pricer->directions[1];
  size_t label_size = pricer->pass.label_size;
  for (int vertex = 0; vertex < pricer->vertex_count; vertex++) {
    const LabelBucket *source = &forward->buckets[vertex];
    LabelBucket *target = &backward->buckets[vertex];
    if (source->count == target->count) continue;
    double cost_offset = get_forward_only_cost(pricer, vertex);
    uint8_t *storage =
        arena_allocate(&pricer->scratch[0].labels, (source->count - target->count) * label_size);
    for (; target->count < source->count; storage += label_size) {
      Label *reverse = memcpy(storage, source->labels[target->count], label_size);
      reverse->cost -= cost_offset;
      reverse->main_resource -= pricer->resources->main_max;
      label_bucket_add(target, reverse);
    }
  }
  pricer->scratch[0].work += 40 * (WorkUnits)(forward->label_count - backward->label_count);
  backward->label_count = forward->label_count;
}
