/* An instance's matrices in memory that it does not own alone, so that the ranks and threads of a
 * machine need one copy. Implemented in instance.c. */
#pragma once

#include "model/instance.h"

/* Each matrix is read-only, with location_count squared doubles. */
typedef struct SharedMatrices {
  GBytes *distances, *durations; /* what the Instance points into; may be the same */

  /* The heuristic's CostMatrix, if big_m is positive. Only the solver's view of an instance has
   * these, and the view's creator owns them. */
  double big_m;
  GBytes *costs_from; /* null if it equals the distances */
  GBytes *costs_into; /* null if it equals the costs from a stop */
} SharedMatrices;

/* As instance_encode and instance_decode. The decoded instance is complete after
 * instance_adopt_matrices and instance_derive. */
void instance_encode_without_matrices(const Instance *instance, GByteArray *out);
Instance *instance_decode_without_matrices(ByteReader *in);

/* Frees the instance's matrices, and takes references to these. */
void instance_adopt_matrices(Instance *instance, GBytes *distances, GBytes *durations);
