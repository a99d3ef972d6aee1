/* Extension and dominance of one label. Private to src/pricing. */
#pragma once

#include "pricing/pricer_private.h"

static ALWAYS_INLINE const Label *label_get_next(const Label *label, size_t size) {
  return (const Label *)((const uint8_t *)label + size);
}

/* Requires pricer->pass.has_label_state. */
static ALWAYS_INLINE LabelState *label_get_state(const Pricer *pricer, const Label *label) {
  return (LabelState *)(label->cuts + pricer->pass.cut_words + pricer->pass.rank_one_words);
}

/* Requires word < pricer->pass.rank_one_words. */
static ALWAYS_INLINE CutResidues label_get_residues(const Pricer *pricer, const Label *label,
                                                    int word) {
  return (CutResidues){label->cuts[word], label->cuts[pricer->pass.cut_words + word]};
}

/* Returns the cuts of `word` in which the state of `first` exceeds that of `second`. */
static ALWAYS_INLINE uint64_t label_find_greater_states(const Pricer *pricer, const Label *first,
                                                        const Label *second, int word) {
  if (word >= pricer->pass.rank_one_words) return first->cuts[word] & ~second->cuts[word];
  return cut_residues_find_greater(label_get_residues(pricer, first, word),
                                   label_get_residues(pricer, second, word));
}

/* Returns the cuts of `word` whose coefficient increases if the two labels are concatenated. */
static ALWAYS_INLINE uint64_t label_find_joint_increments(const Pricer *pricer, const Label *first,
                                                          const Label *second, int word) {
  if (word >= pricer->pass.rank_one_words) return first->cuts[word] & second->cuts[word];
  CutResidues sum = label_get_residues(pricer, first, word);
  return cut_residues_add(&sum, label_get_residues(pricer, second, word),
                          pricer->subset_rows.thirds[word]);
}

/* Returns 0 for a label without a state. */
static ALWAYS_INLINE double label_get_duration(const Pricer *pricer, const Label *label) {
  return pricer->pass.has_label_state ? label_get_state(pricer, label)->duration : 0;
}

/* Returns the price of the label's consumption and of `duration`. `multipliers` is by limit. */
static ALWAYS_INLINE double label_get_price(const double *multipliers, const Label *label,
                                            double duration) {
  return get_capacity_price(multipliers, label->consumption) +
         multipliers[LIMIT_DURATION] * duration;
}

/* `root` is zeroed. */
static ALWAYS_INLINE void label_init_root(const Pricer *pricer, const Direction *direction,
                                          Label *root) {
  root->vertex = direction->root;
  root->main_resource =
      direction->is_forward ? pricer->resources->main_min : -pricer->resources->main_max;
  if (pricer->pass.has_label_state) label_get_state(pricer, root)->latest_root = INFINITY;
}

/* label_state_get_cost_margin for two labels; 0 if they have no states. */
static ALWAYS_INLINE double label_get_cost_margin(const Pricer *pricer, const Label *first,
                                                  const Label *second) {
  if (!pricer->pass.has_label_state) return 0;
  return label_state_get_cost_margin(pricer->resources, label_get_state(pricer, first),
                                     label_get_state(pricer, second));
}

/* First half of an extension: applies the arc, but not the visit to its head. Returns false if the
 * label's state forbids it. The caller sets extended->ng_memory. */
static ALWAYS_INLINE bool label_traverse_arc(const Pricer *pricer, const Label *label,
                                             const OrientedArc *arc, Label *extended) {
  extended->cost = label->cost + arc->cost;
  extended->main_resource = MAX(label->main_resource + arc->time, arc->earliest);
  for (int resource = 0; resource < RESOURCE_COUNT; resource++)
    extended->consumption[resource] = label->consumption[resource];
  extended->parent = label;
  extended->vertex = arc->to;
  for (int w = 0; w < pricer->pass.cut_words; w++)
    extended->cuts[w] = label->cuts[w] & arc->cut_memory_mask[w];
  for (int w = 0, low = pricer->pass.cut_words; w < pricer->pass.rank_one_words; w++)
    extended->cuts[low + w] = label->cuts[low + w] & arc->cut_memory_mask[w];
  if (!pricer->pass.has_label_state) return true;
  LabelState *state = label_get_state(pricer, extended);
  *state = *label_get_state(pricer, label);
  extended->cost += label_state_extend(pricer->resources, &pricer->arc_effects[arc->effect_index],
                                       extended->main_resource, state);
  extended->cost +=
      pricer->pass.duration_charge * (state->duration - label_get_duration(pricer, label));
  return extended->cost < INFINITY;
}

/* Returns the label's ng-memory as a mask over the ng-set of `next`. Bit 0 is `next` itself. */
static ALWAYS_INLINE uint32_t label_project_ng_memory(const Pricer *pricer, const Label *label,
                                                      int next) {
  const int *members = pricer->ng_sets->sets[pricer_get_stop(pricer, label->vertex)].members;
  int next_stop = pricer_get_stop(pricer, next);
  uint32_t ng_memory = 0;
  FOR_EACH_BIT (index, label->ng_memory)
    ng_memory |= ng_sets_get_bit(pricer->ng_sets, next_stop, members[index]);
  return ng_memory;
}

static ALWAYS_INLINE bool label_has_capacity_for(const Pricer *pricer, const Label *label,
                                                 const double *demands) {
  bool has_capacity = true;
  for (int resource = 0; resource < RESOURCE_COUNT; resource++)
    has_capacity &=
        label->consumption[resource] + demands[resource] <= pricer->pass.limits[resource];
  return has_capacity;
}

/* Second half of an extension: applies the demands and subset rows of label->vertex. */
static ALWAYS_INLINE void label_visit_vertex(const Pricer *pricer, Label *label,
                                             const double *demands) {
  const uint64_t *members =
      cut_masks_members(&pricer->subset_rows, pricer_get_stop(pricer, label->vertex));
  for (int resource = 0; resource < RESOURCE_COUNT; resource++)
    label->consumption[resource] += demands[resource];
  for (int w = 0; w < pricer->pass.rank_one_words; w++) {
    CutResidues sum = label_get_residues(pricer, label, w);
    CutResidues term =
        cut_masks_get_numerators(&pricer->subset_rows, pricer_get_stop(pricer, label->vertex), w);
    FOR_EACH_BIT (bit, cut_residues_add(&sum, term, pricer->subset_rows.thirds[w]))
      label->cost += pricer->penalties[64 * w + bit];
    label->cuts[w] = sum.high;
    label->cuts[pricer->pass.cut_words + w] = sum.low;
  }
  for (int w = pricer->pass.rank_one_words; w < pricer->pass.cut_words; w++) {
    FOR_EACH_BIT (bit, label->cuts[w] & members[w]) label->cost += pricer->penalties[64 * w + bit];
    label->cuts[w] ^= members[w];
  }
  label->ng_memory |= 1;
}

/* Whether `first` costs at most as much as `second` after paying the penalty of every cut in
 * which it has the greater state, and its cost margin. */
static ALWAYS_INLINE bool label_dominates_cost(const Pricer *pricer, const Label *first,
                                               const Label *second) {
  double margin = second->cost - first->cost;
  if (pricer->pass.has_label_state && (margin -= label_get_cost_margin(pricer, first, second)) < 0)
    return false;
  for (int w = 0; w < pricer->pass.cut_words; w++)
    FOR_EACH_BIT (bit, label_find_greater_states(pricer, first, second, w))
      if ((margin -= pricer->penalties[64 * w + bit]) < 0) return false;
  return margin >= 0;
}

/* `slacks` is as LabellingPass.dominance_slacks. */
static ALWAYS_INLINE bool label_dominates_resources(const Label *first, const Label *second,
                                                    const double *slacks) {
  bool dominates = first->main_resource <= second->main_resource;
  for (int resource = 0; resource < RESOURCE_COUNT; resource++)
    dominates &= first->consumption[resource] <= second->consumption[resource] + slacks[resource];
  return dominates;
}

/* Returns the key that matches the labels that may dominate `label`. */
static ALWAYS_INLINE LabelKey label_get_key(const Pricer *pricer, const Label *label) {
  LabelKey key = {{(float)label->cost, (float)label->main_resource},
                  ~label->ng_memory,
                  pricer->pass.compared_resources};
  for (int resource = 0; resource < RESOURCE_COUNT; resource++)
    key.fields[2 + resource] = (float)label->consumption[resource];
  return key;
}

static ALWAYS_INLINE int get_arrival_interval(const Pricer *pricer, const Direction *direction,
                                              double main_resource, const OrientedArc *arc) {
  return direction_get_interval(pricer, direction, MAX(main_resource + arc->time, arc->earliest));
}

/* Traverses `arc` if the extension is feasible and arrives in `interval`. */
static ALWAYS_INLINE bool label_try_traverse_arc(const Pricer *pricer, const Direction *direction,
                                                 int interval, const Label *label,
                                                 const OrientedArc *arc, Label *extended) {
  if (label->main_resource > arc->latest ||
      get_arrival_interval(pricer, direction, label->main_resource, arc) != interval ||
      !label_has_capacity_for(pricer, label, pricer->pass.demands[arc->to]))
    return false;
  uint32_t ng_memory = label_project_ng_memory(pricer, label, arc->to);
  if (ng_memory & 1 || !label_traverse_arc(pricer, label, arc, extended)) return false;
  extended->ng_memory = ng_memory;
  return true;
}

/* Returns the label's cost plus the penalties of all cuts in which it has a nonzero state. It
 * dominates, in cost, every label that costs at least this. */
static ALWAYS_INLINE double label_get_worst_case_cost(const Pricer *pricer, const Label *label) {
  double cost = label->cost;
  for (int w = 0; w < pricer->pass.cut_words; w++) {
    uint64_t low = w < pricer->pass.rank_one_words ? label_get_residues(pricer, label, w).low : 0;
    FOR_EACH_BIT (bit, label->cuts[w] | low) cost += pricer->penalties[64 * w + bit];
  }
  return cost;
}
