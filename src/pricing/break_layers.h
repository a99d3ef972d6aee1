/* The graph that labelling uses for a vehicle type with a break. Private to src/pricing.
 *
 * Each stop has a vertex in layer 0, where the break is still due, and one in layer 1, whose index
 * is higher by stop_count. The source is in layer 0 and the sink in layer 1. An arc that satisfies
 * the break leads from one layer to the other, and any other arc stays within each. So labels need
 * no state for the break, and relaxations with a single resource still pay for it. A second break
 * would only add time and cost. */
#pragma once

#include "pricing/graph.h"

/* Owns its dynamic arrays. Zero-initialised, it is empty. */
typedef struct {
  Arc *arcs;          /* in the graph's order */
  int *graph_indices; /* by arc: the arc of the graph that it copies */
} LayeredGraph;

/* Replaces the contents of `layered`. */
void layered_graph_build(LayeredGraph *layered, const Instance *instance,
                         const Resources *resources, const Graph *graph);
void layered_graph_clear(LayeredGraph *layered);
