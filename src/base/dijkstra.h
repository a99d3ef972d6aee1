/* Dijkstra's algorithm on a complete graph. */
#pragma once

#include "base/cancellation.h"
#include "base/simd.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* Returns the label of `head` when it is reached from `tail`: at least `tail_label`, and INFINITY
 * if there is no such arc. */
typedef double DijkstraExtension(const void *context, int tail, double tail_label, int head);

enum { DIJKSTRA_VERTICES_PER_POLL = 256 };

/* Sets labels[1 .. count) to the minimum over all paths from `source` whose other vertices lie in
 * that range. `source` itself may lie outside it. After a cancellation the labels are only lower
 * bounds. */
static ALWAYS_INLINE void dijkstra_compute_labels(int count, int source, double source_label,
                                                  DijkstraExtension *extend, const void *context,
                                                  const CancellationToken *cancellation,
                                                  double *restrict labels) {
  g_autofree int *open = g_new(int, count);
  int open_count = 0, tail = source;
  for (int vertex = 1; vertex < count; vertex++) {
    labels[vertex] = vertex == source ? source_label : INFINITY;
    if (vertex != source) open[open_count++] = vertex;
  }
  double tail_label = source_label;
  for (int settled_count = 1; open_count > 0; settled_count++) {
    int min_index = -1;
    double min_label = INFINITY;
    for (int index = 0; index < open_count; index++) {
      int head = open[index];
      double label = extend(context, tail, tail_label, head);
      labels[head] = label = MIN(labels[head], label);
      if (G_UNLIKELY(label < min_label)) min_label = label, min_index = index;
    }
    if (min_index < 0) return;
    tail = open[min_index];
    tail_label = min_label;
    memmove(&open[min_index], &open[min_index + 1], (--open_count - min_index) * sizeof *open);
    if (settled_count % DIJKSTRA_VERTICES_PER_POLL == 0 && poll_cancellation(cancellation)) break;
  }
  for (int index = 0; index < open_count; index++) labels[open[index]] = tail_label;
}
