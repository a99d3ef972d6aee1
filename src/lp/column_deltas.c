#include "lp/column_deltas.h"

#include "base/array.h"
#include "base/simd.h"

void column_deltas_clear(ColumnDeltas *deltas) {
  arrfree(deltas->columns);
  arrfree(deltas->entries);
  arrfree(deltas->buckets);
}

/* Sets the column's signature, and its min-hashes: the rows that come first in pseudorandom orders.
 * Similar columns probably share one. */
static ALWAYS_INLINE void hash_column(const LpRow *rows, ColumnDelta *delta, int *min_rows) {
  static const uint32_t MULTIPLIERS[DELTA_HASH_COUNT] = {0x9E3779B1, 0x85EBCA6B};
  int count = arrcount(rows);
  uint64_t even = 0, odd = 0;
  uint32_t minima[DELTA_HASH_COUNT] = {0xFFFF0000, 0xFFFF0000};
  for (int k = 0; k < count; k++) {
    uint64_t bit = UINT64_C(1) << rows[k] / 2 % 64;
    even ^= bit;
    odd ^= bit * (rows[k] % 2);
    for (int h = 0; h < DELTA_HASH_COUNT; h++) {
      uint32_t packed = ((rows[k] + 1U) * MULTIPLIERS[h] & 0xFFFF0000) | rows[k];
      minima[h] = MIN(minima[h], packed);
    }
  }
  delta->signature[0] = even ^ odd;
  delta->signature[1] = odd;
  for (int h = 0; h < DELTA_HASH_COUNT; h++) min_rows[h] = (int)(minima[h] & UINT16_MAX);
}

/* Chooses the parent among the columns of its buckets, and adds the column to those. */
static ALWAYS_INLINE void find_parent(ColumnDeltas *deltas, const LpRow *rows, int column) {
  ColumnDelta *delta = &deltas->columns[column];
  int min_rows[DELTA_HASH_COUNT];
  hash_column(rows, delta, min_rows);
  uint64_t best = (uint64_t)arrcount(rows) << 32; /* the distance, and 1 more than the parent */
  for (int h = 0; h < DELTA_HASH_COUNT && arrcount(rows) > 0; h++) {
    DeltaBucket *bucket = &deltas->buckets[min_rows[h] * DELTA_HASH_COUNT + h];
    for (int k = 0; k < MIN(bucket->count, DELTA_BUCKET_SIZE); k++) {
      const uint64_t *other = deltas->columns[bucket->columns[k]].signature;
      uint64_t distance = __builtin_popcountll(other[0] ^ delta->signature[0]) +
                          __builtin_popcountll(other[1] ^ delta->signature[1]);
      best = MIN(best, distance << 32 | (uint64_t)(bucket->columns[k] + 1));
    }
    bucket->columns[bucket->count++ % DELTA_BUCKET_SIZE] = column;
  }
  delta->parent = (int)(best & UINT32_MAX) - 1;
}

/* Appends the entries of `rows` less `parent_rows`. `excess` is by row, and zero before and after.
 * The loops have no branch that depends on a row. */
static ALWAYS_INLINE int append_difference(ColumnDeltas *deltas, const LpRow *rows,
                                           const LpRow *parent_rows, int *excess) {
  int length = arrcount(rows), parent_length = arrcount(parent_rows), count = 0;
  int first = arrcount(deltas->entries);
  arrresize(deltas->entries, first + length + parent_length);
  LpRow *entries = deltas->entries + first;
  for (int k = 0; k < parent_length; k++) excess[parent_rows[k]]++;
  for (int k = 0; k < length; k++) {
    int is_shared = excess[rows[k]] > 0;
    excess[rows[k]] -= is_shared;
    entries[count] = 2 * rows[k];
    count += !is_shared;
  }
  for (int k = 0; k < parent_length; k++) {
    int is_removed = excess[parent_rows[k]] > 0;
    excess[parent_rows[k]] -= is_removed;
    entries[count] = 2 * parent_rows[k] + 1;
    count += is_removed;
  }
  arrtrim(deltas->entries, first + count);
  return count;
}

VECTORISED int64_t column_deltas_update(ColumnDeltas *deltas, const Lp *lp) {
  if (deltas->layout_version != lp->layout_version) {
    deltas->layout_version = lp->layout_version;
    arrclear(deltas->columns);
    arrclear(deltas->entries);
    arrresize(deltas->buckets, DELTA_HASH_COUNT * arrlen(lp->rows));
    for (int k = 0; k < arrcount(deltas->buckets); k++) deltas->buckets[k].count = 0;
  }
  g_autofree int *excess = g_new0(int, arrlen(lp->rows));
  int64_t work = 0;
  for (int j = arrcount(deltas->columns); j < arrcount(lp->columns); j++) {
    const LpRow *rows = lp->columns[j].rows;
    arrput(deltas->columns, ((ColumnDelta){.first = arrcount(deltas->entries)}));
    find_parent(deltas, rows, j);
    int parent = deltas->columns[j].parent;
    deltas->columns[j].count =
        append_difference(deltas, rows, parent < 0 ? nullptr : lp->columns[parent].rows, excess);
    work += 60 + 5 * arrlen(rows);
  }
  return work;
}
