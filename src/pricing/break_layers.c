#include "pricing/break_layers.h"

#include "base/array.h"

/* Restricts `arc` to starts in `window` at both of its ends. Returns whether any is left. */
static bool restrict_arc(Arc *arc, TimeWindow window) {
  arc->earliest = fmax(arc->earliest, window.ready + arc->time);
  arc->latest = fmin(arc->latest, window.due - arc->time);
  return arc->earliest <= window.due && window.ready <= arc->latest;
}

static void add_arc(LayeredGraph *layered, Arc arc, int graph_index, int tail_offset,
                    int head_offset) {
  arc.from += tail_offset;
  arc.to += head_offset;
  arrput(layered->arcs, arc);
  arrput(layered->graph_indices, graph_index);
}

void layered_graph_build(LayeredGraph *layered, const Instance *instance,
                         const Resources *resources, const Graph *graph) {
  const DriverBreak *rest = &instance->fleet[resources->type].driver_break;
  /* Every arc between the layers leaves by the break's due time, and arrives from its ready time
   * on. The second tolerance covers the rounding of restrict_arc. */
  TimeWindow before = {-INFINITY, add_feasibility_tolerance(add_feasibility_tolerance(rest->due))};
  TimeWindow after = {rest->ready, INFINITY};
  int offset = instance->stop_count;
  arrclear(layered->arcs);
  arrclear(layered->graph_indices);
  for (int a = 0; a < arrcount(graph->arcs); a++) {
    Arc first = graph->arcs[a], second = first;
    if (first.variant.break_choice != BREAK_NONE) {
      add_arc(layered, first, a, 0, offset);
      continue;
    }
    if (first.to != 0 && restrict_arc(&first, before)) add_arc(layered, first, a, 0, 0);
    if (second.from != 0 && restrict_arc(&second, after))
      add_arc(layered, second, a, offset, offset);
  }
}

void layered_graph_clear(LayeredGraph *layered) {
  arrfree(layered->arcs);
  arrfree(layered->graph_indices);
}
