/* SIMD kernels that find the labels of a bucket that match a key. Private to src/pricing. */
#pragma once

#include "base/simd.h"
#include "pricing/label_bucket.h"

/* Returns the mask of the lanes of `block` that match `key`. */
typedef uint32_t BlockMatcher(const LabelBlock *block, const LabelKey *key);

/* Writes the kernels that this processor supports, fastest first, and returns their count. */
enum { MAX_BLOCK_MATCHERS = 3 };
int block_matcher_list_supported(BlockMatcher *matchers[static MAX_BLOCK_MATCHERS]);

/* An iterator over the matching labels of a bucket, from the last block to the first. The key may
 * be tightened between two steps. */
typedef struct {
  BlockMatcher *match;
  const LabelBucket *bucket;
  const LabelKey *key;
  int first_block, group, block;
  uint32_t blocks, lanes; /* those of `group` and of `block` that are yet to be visited */
  int match_count;        /* calls of `match` so far */
} LabelQuery;

/* The query omits the blocks before that of label `first_index`. */
static ALWAYS_INLINE LabelQuery label_query_new(BlockMatcher *match, const LabelBucket *bucket,
                                                const LabelKey *key, int first_index) {
  return (LabelQuery){match, bucket, key, first_index / BLOCK_SIZE,
                      .group = label_bucket_count_groups(bucket)};
}

/* Returns null after the last match. */
static ALWAYS_INLINE const Label *label_query_get_next(LabelQuery *query) {
  while (!query->lanes) {
    while (!query->blocks) {
      if (query->group * BLOCK_SIZE <= query->first_block) return nullptr;
      query->blocks = query->match(&query->bucket->summaries[--query->group], query->key);
      query->match_count++;
    }
    int index = 31 - __builtin_clz(query->blocks);
    query->blocks ^= 1U << index;
    query->block = query->group * BLOCK_SIZE + index;
    if (query->block < query->first_block) return nullptr;
    query->lanes = query->match(&query->bucket->blocks[query->block], query->key);
    query->match_count++;
  }
  int lane = __builtin_ctz(query->lanes);
  query->lanes &= query->lanes - 1;
  return query->bucket->labels[query->block * BLOCK_SIZE + lane];
}
