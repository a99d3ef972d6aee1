/* The packer with a chosen part of its portfolio: for tests, for training, and for strip packing.
 */
#pragma once

#include "packing/packer.h"

enum {
  METHOD_DFF = 1 << 0,
  METHOD_CHAIN = 1 << 1,
  METHOD_TIGHTEN = 1 << 2,
  METHOD_BARS = 1 << 3,
  METHOD_HEURISTIC = 1 << 4,
  METHOD_BENDERS_ACROSS = 1 << 5,
  METHOD_BENDERS_ALONG = 1 << 6, /* under LIFO, a search along the floor can only refute */
  METHOD_BRANCHING_ACROSS = 1 << 7,
  METHOD_BRANCHING_ALONG = 1 << 8,
  METHOD_RESCALE = 1 << 9,
  METHOD_SKYLINE_DP = 1 << 10,   /* LIFO only */
  METHOD_PROFILE_BEAM = 1 << 11, /* without LIFO only */
  METHODS_BENDERS = METHOD_BENDERS_ACROSS | METHOD_BENDERS_ALONG,
  METHODS_ALONG = METHOD_BENDERS_ALONG | METHOD_BRANCHING_ALONG,
  METHODS_BLUE =
      METHOD_DFF | METHOD_TIGHTEN | METHOD_BARS | METHOD_BENDERS_ACROSS | METHOD_BRANCHING_ACROSS,
  METHODS_ALL = (1 << 12) - 1,
};

typedef struct {
  unsigned methods;
  int initial_cuts; /* the random dives with which Benders starts; with 0 a model may add some */
  uint64_t seed;    /* added to the packer's */
} PackerConfig;

/* Restricts pack_decide to `methods`. pack_extend needs METHOD_HEURISTIC. */
void packer_restrict(Packer *packer, unsigned methods);

/* As pack_decide. Also returns PACKING_UNKNOWN once all the configured methods have finished. */
PackingStatus pack_decide_with_config(Packer *packer, const PackingInstance *load,
                                      PackerConfig config, Work budget,
                                      const CancellationToken *cancellation, Position *positions);

/* The learned model's estimate of the floor length that the items need, or 0 without a model. */
double pack_estimate_length(const Packer *packer, const PackingInstance *load);
