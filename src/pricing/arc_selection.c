/* Each completion table, and the arrival costs, is a filter that keeps an arc if label cost + arc
 * cost + table[arrival interval][head] <= 0. A later arrival can only make that harder to meet. */
#include "pricing/arc_selection.h"

#include "pricing/label_operations.h"

/* On larger graphs the arcs do not fit the cache, so that a scan takes more time. */
enum { MAX_CACHED_VERTICES = 300 };

typedef struct {
  const float *table;
  double cost;      /* the least among the labels, in the table's terms */
  double tick_cost; /* the price of one tick of an arc's time */
  unsigned tick;
} ArcFilter;

/* Writes to `indices` the arcs that pass, and returns their count. If `is_range`, the input is the
 * `count` arcs from `first` on; otherwise it is `indices`. */
static ALWAYS_INLINE int filter_arcs(const Pricer *pricer, const CompactArc *arcs, ArcFilter filter,
                                     bool is_range, int first, int count, int *restrict indices) {
  int kept = 0, last_interval = pricer->interval_count - 1, vertex_count = pricer->vertex_count;
  for (int k = 0; k < count; k++) {
    int index = is_range ? first + k : indices[k];
    const CompactArc *arc = &arcs[index];
    int interval = (int)((filter.tick + arc->time_ticks) / TICKS_PER_INTERVAL);
    int cell = MIN(MAX(interval, arc->earliest_interval), last_interval) * vertex_count + arc->to;
    indices[kept] = index;
    double cost = arc->cost;
    if (filter.tick_cost > 0) cost += filter.tick_cost * arc->time_ticks;
    kept += (filter.cost + cost + filter.table[cell] <= 0) & (filter.tick <= arc->latest_tick);
  }
  return kept;
}

/* Rounds down, so that a filter removes no arc through a rounding error. */
static double get_tick_cost(const Pricer *pricer, const double *multipliers) {
  if (multipliers[LIMIT_DURATION] == 0) return 0;
  return (1 - 1e-6) * multipliers[LIMIT_DURATION] /
         (pricer->intervals_per_unit * TICKS_PER_INTERVAL);
}

/* The filters are the minimum completions if the direction is past the midpoint, the completion
 * tables, and the arrival costs. */
static ArcFilter get_filter(const Pricer *pricer, const Direction *direction,
                            const LabelGroup *group, int index, unsigned tick) {
  index -= direction->is_past_midpoint;
  if (index < 0)
    return (ArcFilter){direction->min_completions,
                       group->first->cost - pricer->completion_threshold, 0, tick};
  if (index == pricer->pass.table_count)
    return (ArcFilter){direction->arrival_costs, group->first->cost,
                       get_tick_cost(pricer, pricer->pass.multipliers), tick};
  const CompletionTable *table = &direction->tables[index];
  double min_cost = INFINITY;
  const Label *label = group->first;
  for (int k = 0; k < group->count; k++, label = label_get_next(label, pricer->pass.label_size))
    min_cost = MIN(min_cost, label->cost + label_get_price(table->multipliers, label,
                                                           label_get_duration(pricer, label)));
  return (ArcFilter){table->costs, min_cost - pricer->pass.threshold,
                     get_tick_cost(pricer, table->multipliers), tick};
}

int direction_select_arcs(const Pricer *pricer, const Direction *direction, const LabelGroup *group,
                          PricerScratch *scratch) {
  const CompactArc *arcs = direction->arcs->arcs;
  int first = direction->arcs->first[group->vertex],
      end = direction->arcs->first[group->vertex + 1];
  while (first < end && arcs[first].to == direction->terminal) first++;
  int count = end - first, *indices = scratch->selected_arcs;
  unsigned tick = direction_get_tick(pricer, direction, group->min_main);
  int filter_count =
      direction->is_past_midpoint + pricer->pass.table_count + pricer->pass.has_arrival_costs;
  if (filter_count == 0) {
    scratch->work += count;
    count = 0;
    for (int index = first; index < end; index++) {
      indices[count] = index;
      count += tick <= arcs[index].latest_tick;
    }
    return count;
  }
  scratch->work += 10 + (pricer->vertex_count > MAX_CACHED_VERTICES ? 3 : 2) * (WorkUnits)count;
  count = filter_arcs(pricer, arcs, get_filter(pricer, direction, group, 0, tick), true, first,
                      count, indices);
  for (int f = 1; f < filter_count && count > 0; f++) {
    scratch->work += 10 + 2 * (count + group->count);
    count = filter_arcs(pricer, arcs, get_filter(pricer, direction, group, f, tick), false, 0,
                        count, indices);
  }
  return count;
}
