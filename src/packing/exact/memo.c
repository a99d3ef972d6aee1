#include "packing/exact/memo.h"

#include <glib.h>

uint32_t memo_new_owner(FailureMemo *memo) { return ++memo->last_owner; }

void memo_reserve(FailureMemo *memo, int bits) {
  int capacity = 1 << bits;
  if (capacity <= memo->capacity) return;
  MemoEntry *entries = g_new0(MemoEntry, capacity);
  for (int k = 0; k < memo->capacity; k++) entries[k] = memo->entries[k];
  g_free(memo->entries);
  memo->entries = entries;
  memo->capacity = capacity;
}

void memo_clear(FailureMemo *memo) {
  g_free(memo->entries);
  *memo = (FailureMemo){};
}
