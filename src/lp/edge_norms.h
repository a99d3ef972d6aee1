/* Steepest-edge norms (Forrest and Goldfarb 1992), estimated from a count sketch. Private to this
 * directory.
 *
 * An exact update needs a product with the whole inverse in each pivot. Instead, the coordinates of
 * the edges are added with random signs into a few buckets, which keeps each norm within a small
 * factor. The sketch has one vector of floats for each bucket, and a pivot is a rank-1 update. */
#pragma once

#include "lp/tableau.h"

/* For the dual phase: both set `norm` to the squared norms of the inverse's rows. */
void edge_norms_start_dual(Tableau *tableau);
/* Reads `column`, before the pivot. */
void edge_norms_update_dual(Tableau *tableau, int position);

/* For the primal phase: `weight` holds the squared norms of the edges, measured in the variables
 * that are non-basic when the phase starts. So all weights start at 1. On master LPs that takes
 * about as many pivots as exact weights, which cost one solve for each column. */
void edge_norms_start_primal(Tableau *tableau);
/* Reads `column` and `row`, before the pivot. Also computes `pivot_row`, in the same pass over the
 * matrix. */
void edge_norms_update_primal(Tableau *tableau, int position, int entering);
