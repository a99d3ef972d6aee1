/* Cuts and branching constraints of the restricted master. */
#pragma once

#include "model/instance.h"

/* The values are stored in checkpoints: never change or reuse one. A new kind also needs a row in
 * CUT_KIND_PROPERTIES. */
typedef enum {
  /* Limited-memory subset row over an odd set: a route's coefficient is the number of pairs of
     visits, and the sum is at most `limit`. An arc outside the memory resets the visit count, which
     only weakens the cut. */
  CUT_SUBSET_ROW = 0,
  /* Routes enter the set at least `limit` times. */
  CUT_CAPACITY = 1,
  /* Branching: routes enter a pair of customers once, so the two are adjacent. */
  CUT_EDGE = 2,
  /* Branching: routes enter the set at most, or at least, `limit` times. */
  CUT_FEW_ENTRIES = 3,
  CUT_MANY_ENTRIES = 4,
  /* Limited-memory rank-1 cut: a subset row whose multipliers are thirds or quarters instead of
     halves. A route's coefficient is the sum of its visits' multipliers, rounded down. */
  CUT_RANK_ONE = 5,
} CutKind;

typedef struct {
  bool is_decision;   /* a branching constraint, valid only in its subtree */
  bool is_at_least;   /* the row's sense is >=; otherwise <= */
  bool is_robust;     /* counts entries into the set, so its dual is part of the arc costs */
  int customer_count; /* required size of the set, or 0 for any */
} CutKindProperties;

/* Indexed by CutKind. */
extern const CutKindProperties CUT_KIND_PROPERTIES[];

static inline bool cut_kind_is_decision(CutKind kind) {
  return CUT_KIND_PROPERTIES[kind].is_decision;
}

static inline bool cut_kind_is_at_least(CutKind kind) {
  return CUT_KIND_PROPERTIES[kind].is_at_least;
}

static inline bool cut_kind_is_robust(CutKind kind) { return CUT_KIND_PROPERTIES[kind].is_robust; }

enum { MAX_RANK_ONE_SIZE = 11 };

/* Positive fractions below 1, one for each customer. The numerators after the last are 0. */
typedef struct {
  uint8_t denominator;
  uint8_t numerators[MAX_RANK_ONE_SIZE];
} Multipliers;

/* Owns its dynamic arrays. */
typedef struct {
  CutKind kind;
  int limit;
  int *customers;          /* ascending */
  int *memory;             /* unless it is robust: arcs as from * stop_count + to, ascending */
  Multipliers multipliers; /* of CUT_RANK_ONE; zeroed otherwise */
} Cut;

/* Returns a cut with an empty memory. `customers` may be in any order. */
Cut cut_new(CutKind kind, int limit, const int *customers, int count);
/* Returns a subset row if the denominator is 2, and a CUT_RANK_ONE if it is 3 or 4. */
Cut cut_new_rank_one(const int *customers, const Multipliers *multipliers, int count);

/* The multiplier of cut->customers[index] in a cut that is not robust. */
static inline int cut_get_numerator(const Cut *cut, int index) {
  return cut->kind == CUT_RANK_ONE ? cut->multipliers.numerators[index] : 1;
}

static inline int cut_get_denominator(const Cut *cut) {
  return cut->kind == CUT_RANK_ONE ? cut->multipliers.denominator : 2;
}

/* Whether the cuts are equal apart from their memories. */
bool cut_has_same_set(const Cut *first, const Cut *second);
Cut cut_copy(const Cut *cut);
void cut_clear(Cut *cut);
void cut_encode(const Cut *cut, GByteArray *out);
Cut cut_decode(const Instance *instance, ByteReader *in);
