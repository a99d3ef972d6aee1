/* The labels at one vertex, laid out for SIMD comparison. Private to src/pricing.
 *
 * Dominance and concatenation both query the labels that are at most a key in every field. Fields
 * are stored as floats in blocks of BLOCK_SIZE, and a summary block holds the minima of each block
 * of a group. Rounding to float is monotone, so a query has no false negatives; the caller tests
 * the matches in double precision. */
#pragma once

#include "pricing/resources.h"

/* A path from the source or, backward, to the sink. A backward label's main_resource is the negated
 * latest start, so that less is better in both directions. */
typedef struct Label Label;
struct Label {
  double cost; /* reduced */
  double main_resource;
  double consumption[RESOURCE_COUNT];
  const Label *parent;
  uint32_t ng_memory; /* mask over the vertex's ng-set: customers that it may not visit next */
  int32_t vertex;
  uint64_t cuts[]; /* the states of the non-robust cuts with a nonzero dual; see cut_masks.h */
};

enum {
  BLOCK_SIZE = 16,
  GROUP_SIZE = BLOCK_SIZE * BLOCK_SIZE,
  LABEL_FIELD_COUNT = 2 + RESOURCE_COUNT
};

typedef struct {
  uint32_t ng_memory[BLOCK_SIZE];
  /* Cost, main resource, consumption; NAN in unused lanes. */
  float fields[LABEL_FIELD_COUNT][BLOCK_SIZE];
} LabelBlock;

typedef struct {
  float fields[LABEL_FIELD_COUNT];
  uint32_t forbidden; /* a matching label has none of these bits in ng_memory */
  uint32_t resources; /* a bit for each ResourceKind that is compared */
} LabelKey;

/* Borrows its labels. Zero-initialised, it is empty. */
typedef struct {
  int count, capacity;
  const Label **labels;
  LabelBlock *blocks, *summaries;
  double min_cost; /* valid if count > 0 */
} LabelBucket;

void label_bucket_add(LabelBucket *bucket, const Label *label);
void label_bucket_clear(LabelBucket *bucket);

static inline int label_bucket_count_groups(const LabelBucket *bucket) {
  return (bucket->count + GROUP_SIZE - 1) / GROUP_SIZE;
}
