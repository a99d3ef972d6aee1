/* Symmetric pricing problems, whose backward labels are their forward labels reversed. Private to
 * src/pricing.
 *
 * Where the main resource is a capacity, a Graph counts a vertex's demand on the arc into it.
 * Labels count half of it there, and half on the arc out. A path and its reverse then consume
 * alike. */
#pragma once

#include "pricing/pricer_private.h"

/* Returns what a Graph's main resource at `stop` exceeds a label's by. */
static inline double symmetry_get_centring_offset(const Pricer *pricer, int stop) {
  int kind = pricer->resources->main_resource_kind;
  return kind < 0 ? 0 : pricer->resources->demands[stop][kind] / 2;
}

/* Sets pricer->centred_arcs to the arcs of pricer->graph, in the labels' terms. */
void symmetry_centre_arcs(Pricer *pricer);

/* Whether the reverse of each route in pricer->graph is in it, at the same cost. Requires
 * pricer_build_arc_lists. */
bool symmetry_check_graph(const Pricer *pricer);

/* Whether the current pass may set is_mirrored. */
bool symmetry_check_pass(const Pricer *pricer);

/* Adds the reverse of each forward label to the backward buckets, unless it is there already. They
 * serve concatenation and completion bounds, but cannot be extended. */
void symmetry_mirror_labels(Pricer *pricer);
