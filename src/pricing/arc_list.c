/* The graph's adjacency lists in both directions, and the intervals of the main resource. */
#include "pricing/pricer_private.h"

enum { MIN_INTERVALS = 8 };
static_assert(2 * (MAX_CUSTOMERS + 1) <= INT16_MAX &&
              MAX_INTERVALS * TICKS_PER_INTERVAL < UINT16_MAX);

/* Sets the interval width to the lower quartile of the vertices' shortest incoming arcs, so that
 * few labels have a parent in their own interval. */
static void choose_intervals(Pricer *pricer) {
  const Arc *arcs = pricer->arcs;
  const Resources *resources = pricer->resources;
  g_autofree SortEntry *shortest = g_new0(SortEntry, pricer->vertex_count);
  for (int vertex = 0; vertex < pricer->vertex_count; vertex++)
    shortest[vertex] = (SortEntry){INFINITY, vertex};
  for (int a = 0; a < arrcount(arcs); a++)
    if (arcs[a].to != pricer->directions[0].terminal)
      shortest[arcs[a].to].key = MIN(shortest[arcs[a].to].key, arcs[a].time);
  double width = partial_select_entry(shortest, pricer->vertex_count, pricer->vertex_count / 4);
  /* A tick must be much larger than the rounding error of the main resource. */
  double range =
      fmax(resources->main_max - resources->main_min, 1e-9 * (1 + fabs(resources->main_max)));
  int interval_count = (int)fmax(MIN_INTERVALS, fmin(range / width, MAX_INTERVALS));
  if (interval_count != pricer->interval_count) pricer->old_tables.count = 0;
  pricer->interval_count = interval_count;
  pricer->intervals_per_unit = pricer->interval_count / range;
}

static CompactArc compact_arc(const Pricer *pricer, const Direction *direction,
                              const OrientedArc *arc) {
  double ticks = arc->time * pricer->intervals_per_unit * TICKS_PER_INTERVAL;
  return (CompactArc){.to = arc->to,
                      .time_ticks = (uint16_t)MIN(ticks, UINT16_MAX),
                      .latest_tick = direction_get_tick(pricer, direction, arc->latest),
                      .earliest_interval =
                          direction_get_interval(pricer, direction, arc->earliest)};
}

/* Returns arc `index` with stops in place of its vertices. */
static Arc get_stop_arc(const Pricer *pricer, int index) {
  Arc arc = pricer->arcs[index];
  arc.from = (int16_t)pricer_get_stop(pricer, arc.from);
  arc.to = (int16_t)pricer_get_stop(pricer, arc.to);
  return arc;
}

static double compute_true_cost(const Pricer *pricer, const Arc *arc) {
  bool has_duration_cost = pricer->instance->fleet[pricer->resources->type].duration_cost > 0;
  double time = has_duration_cost ? arc_variant_get_timing(pricer->instance, pricer->resources,
                                                           arc->from, arc->to, arc->variant)
                                        .time
                                  : 0;
  return resources_get_arc_cost(pricer->instance, pricer->resources, arc->from, arc->to, time);
}

/* A counting sort by tail. */
static void build_arc_list(Pricer *pricer, Direction *direction) {
  const Arc *arcs = pricer->arcs;
  ArcList *list = &direction->all_arcs;
  int count = arrcount(arcs), vertex_count = pricer->vertex_count;
  g_autofree int *ends = g_new0(int, vertex_count);
  g_autofree int *terminal_counts = g_new0(int, vertex_count);
  for (int a = 0; a < count; a++) ends[direction->is_forward ? arcs[a].from : arcs[a].to]++;
  list->first[0] = 0;
  for (int vertex = 0; vertex < vertex_count; vertex++) {
    pricer->max_degree = MAX(pricer->max_degree, ends[vertex]);
    ends[vertex] = list->first[vertex + 1] = list->first[vertex] + ends[vertex];
    direction->earliest_arrivals[vertex] = INFINITY;
  }
  arrresize(list->arcs, count);
  arrresize(list->arc_indices, count);
  arrresize(direction->true_costs, count);

  for (int a = count - 1; a >= 0; a--) {
    OrientedArc arc = direction_orient_arc(direction, &arcs[a]);
    int tail = direction->is_forward ? arcs[a].from : arcs[a].to;
    int index =
        arc.to == direction->terminal ? list->first[tail] + terminal_counts[tail]++ : --ends[tail];
    list->arcs[index] = compact_arc(pricer, direction, &arc);
    list->arc_indices[index] = a;
    Arc stop_arc = get_stop_arc(pricer, a);
    direction->true_costs[index] = compute_true_cost(pricer, &stop_arc);
    direction->earliest_arrivals[arc.to] = MIN(direction->earliest_arrivals[arc.to], arc.earliest);
  }
}

void pricer_build_arc_lists(Pricer *pricer) {
  choose_intervals(pricer);
  arrclear(pricer->arc_effects);
  for (int a = 0; pricer->resources->has_label_state && a < arrcount(pricer->arcs); a++) {
    Arc arc = get_stop_arc(pricer, a);
    for (int d = 0; d < 2; d++)
      arrput(pricer->arc_effects,
             label_state_get_arc_effect(pricer->instance, pricer->resources, &arc, d == 0));
  }
  for (int d = 0; d < 2; d++) build_arc_list(pricer, &pricer->directions[d]);
  pricer->scratch[0].work += 30 * arrlen(pricer->arcs);
}
