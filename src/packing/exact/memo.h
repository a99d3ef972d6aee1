/* A cache of refuted search states. Keys are stored in full, so there are no false positives. */
#pragma once

#include <stdint.h>

typedef struct {
  uint64_t words[3];
} MemoKey;

typedef struct {
  MemoKey key;
  uint32_t owner;
  int32_t column; /* the minimum column at which the state was refuted */
} MemoEntry;

/* Shared by the searches of one packer, each with its own owner identifier. All zeros is empty. */
typedef struct {
  MemoEntry *entries;
  int capacity;
  uint32_t last_owner;
} FailureMemo;

enum { MEMO_BITS = 19 };

/* Returns an identifier that no entry has. */
uint32_t memo_new_owner(FailureMemo *memo);
/* Grows the table to at least 2^bits entries, which invalidates pointers to them. */
void memo_reserve(FailureMemo *memo, int bits);
void memo_clear(FailureMemo *memo);

/* The slot of `key` among the first 2^bits entries, once reserved. Short searches use few bits, for
 * cache locality. */
static inline MemoEntry *memo_get_entry(const FailureMemo *memo, const MemoKey *key, int bits) {
  uint64_t hash = key->words[0] * UINT64_C(0x9e3779b97f4a7c15) + key->words[1];
  hash = (hash ^ hash >> 32) * UINT64_C(0xbf58476d1ce4e5b9) + key->words[2];
  return &memo->entries[(hash ^ hash >> 29) * UINT64_C(0x94d049bb133111eb) >> (64 - bits)];
}

static inline bool memo_entry_matches(const MemoEntry *entry, uint32_t owner, const MemoKey *key) {
  return entry->owner == owner && entry->key.words[0] == key->words[0] &&
         entry->key.words[1] == key->words[1] && entry->key.words[2] == key->words[2];
}
