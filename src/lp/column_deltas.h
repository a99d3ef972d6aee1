/* The matrix, with each column stored as its difference from a similar earlier one. Routes differ
 * in few customers and cuts, so this has about a quarter of the entries. Private to this directory.
 */
#pragma once

#include "lp/lp_private.h"

typedef struct {
  int parent;            /* the earlier column, or -1 */
  int first, count;      /* its entries */
  uint64_t signature[2]; /* the parities of its coefficients, folded into 128 bits */
} ColumnDelta;

enum { DELTA_HASH_COUNT = 2, DELTA_BUCKET_SIZE = 16 };

/* The latest columns that have the same row as their min-hash. */
typedef struct {
  int count; /* of all so far */
  int columns[DELTA_BUCKET_SIZE];
} DeltaBucket;

/* Owns its dynamic arrays. Zeroed, it is empty. */
typedef struct {
  int64_t layout_version; /* of the Lp when this was built */
  ColumnDelta *columns;
  LpRow *entries;       /* 2 * row to add 1 to the row's coefficient, and 1 more to subtract 1 */
  DeltaBucket *buckets; /* [row][hash] */
} ColumnDeltas;

void column_deltas_clear(ColumnDeltas *deltas);
/* Encodes the new columns, or all if the LP has changed otherwise. Returns the work. */
int64_t column_deltas_update(ColumnDeltas *deltas, const Lp *lp);
