/* Completion bounds from the opposite direction's labels. */
#include "pricing/label_operations.h"

/* A cut in which the two states add up to its denominator adds its penalty once more. */
static ALWAYS_INLINE double get_concatenation_cost(const Pricer *pricer, const Label *first,
                                                   const Label *second, double below) {
  double cost = first->cost + second->cost;
  if (cost >= below) return below;
  if (pricer->pass.has_label_state)
    cost += label_state_join(pricer->resources, label_get_state(pricer, first),
                             label_get_state(pricer, second));
  for (int w = 0; w < pricer->pass.cut_words; w++)
    FOR_EACH_BIT (bit, label_find_joint_increments(pricer, first, second, w))
      if ((cost += pricer->penalties[64 * w + bit]) >= below) return below;
  return cost;
}

VECTORISED double completion_find_min_cost(const Pricer *pricer, const Direction *opposite,
                                           const Label *extended, double below, bool accepts_any,
                                           const Label **partner, WorkUnits *work) {
  const LabelBucket *bucket = &opposite->buckets[extended->vertex];
  if (bucket->count == 0 || extended->cost + bucket->min_cost >= below) return below;
  LabelKey key = {{(float)(below - extended->cost), (float)-extended->main_resource},
                  extended->ng_memory,
                  pricer->pass.compared_resources};
  for (int resource = 0; resource < RESOURCE_COUNT; resource++)
    key.fields[2 + resource] =
        (float)(pricer->pass.limits[resource] - extended->consumption[resource]);
  LabelQuery query = label_query_new(pricer->match_block, bucket, &key, 0);
  int label_count = 0;
  for (const Label *other; (other = label_query_get_next(&query));) {
    double cost = get_concatenation_cost(pricer, extended, other, below);
    label_count++;
    if (cost >= below || extended->main_resource + other->main_resource > 0 ||
        !label_has_capacity_for(pricer, extended, other->consumption))
      continue;
    below = cost;
    key.fields[0] = (float)(below - extended->cost);
    if (partner) *partner = other;
    if (accepts_any) break;
  }
  *work += 15 + 6 * query.match_count + 12 * label_count;
  return below;
}

/* An arrival in interval k can be concatenated only with opposite labels in their intervals up to
 * interval_count - 1 - k. */
VECTORISED void completion_build_table(Pricer *pricer, const Direction *direction, double offset,
                                       float **costs) {
  int vertex_count = pricer->vertex_count, last = pricer->interval_count - 1;
  arrresize(*costs, (last + 1) * vertex_count);
  float *table = *costs;
  for (int cell = 0; cell < (last + 1) * vertex_count; cell++) table[cell] = INFINITY;
  for (int vertex = 0; vertex < vertex_count; vertex++) {
    const LabelBucket *bucket = &direction->opposite->buckets[vertex];
    for (int k = 0; k < bucket->count; k++) {
      const Label *label = bucket->labels[k];
      int interval =
          last - direction_get_interval(pricer, direction->opposite, label->main_resource);
      float *cell = &table[interval * vertex_count + vertex];
      float cost = round_down_to_float(label->cost - offset);
      *cell = MIN(*cell, cost);
    }
  }
  for (int interval = last - 1; interval >= 0; interval--) {
    float *restrict row = &table[interval * vertex_count];
    const float *restrict next = row + vertex_count;
    for (int vertex = 0; vertex < vertex_count; vertex++)
      row[vertex] = MIN(row[vertex], next[vertex]);
  }
  pricer->scratch[0].work += last * vertex_count / 2 + 15 * direction->opposite->label_count;
}
