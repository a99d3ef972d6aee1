/* A separator finds violated cuts of one family. To add one, define a Separator in a file of its
 * own and give it a row in SEPARATOR_TABLE. */
#pragma once

#include "worker/rmp/support.h"

typedef struct {
  Cut cut;
  double violation;
  bool is_tentative; /* valid only if Separator.confirm says so */
} CutCandidate;

/* A search starts from each customer. Part `index` of `count` takes one range of them, so the
 * parts' candidates, concatenated in order, do not depend on `count`. */
typedef struct {
  int index, count;
  uint64_t seed;
} SeparationPart;

/* Returns the first customer of the part, or with `offset` 1 that of the next part. */
static inline int separation_part_get_start(SeparationPart part, int stop_count, int offset) {
  return 1 + (stop_count - 1) * (part.index + offset) / part.count;
}

typedef struct {
  const char *name;
  Technique technique; /* its --without switch */
  bool is_robust;      /* its cuts are */
  /* Appends to a dynamic array, whose cuts the caller owns, and returns its work. A cut may be
   * repeated. It writes to no shared state, so any thread may run it. */
  WorkUnits (*find_cuts)(const Support *support, SeparationPart part, CutCandidate **candidates);
  /* Decides a tentative candidate, on the worker's own thread; null if there are none. */
  bool (*confirm)(const Support *support, const Cut *cut);
} Separator;

#define SEPARATOR_TABLE(X) X(SEPA_CAPACITY) X(SEPA_SUBSET_ROW) X(SEPA_RANK_ONE)

#define X(separator) extern const Separator separator;
SEPARATOR_TABLE(X)
#undef X

/* The same, ending with null. */
extern const Separator *const SEPARATORS[];

/* The total demand of a set of required customers. All zeros is the empty set. */
typedef struct {
  double weight;
  int64_t area;
  double loading_metres;    /* in vehicles */
  uint32_t forbidden_types; /* by some customer */
} CapacityDemand;

void capacity_add_customer(const Worker *worker, int customer, CapacityDemand *demand);
/* Returns a lower bound on the vehicles that serve the set. */
int capacity_count_vehicles(const Instance *instance, CapacityDemand demand);
