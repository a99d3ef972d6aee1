/* Bit-parallel evaluation of cut coefficients, one bit per cut. A path's state has a 1 for each
 * subset row with an odd visit count, and for each other cut whose set contains its last vertex.
 *
 * A CUT_RANK_ONE keeps the sum of its numerators modulo its denominator. That takes two bits, in
 * two words: the one that the other cuts use holds the high bits. A subset row is then the case of
 * numerators 2 and denominator 4, whose low bits are all 0. */
#pragma once

#include "pricing/cut.h"

/* A number from 0 to 3 for each of 64 cuts. */
typedef struct {
  uint64_t high, low;
} CutResidues;

typedef struct {
  int stop_count, words;
  int rank_one_words;      /* the later words have no CUT_RANK_ONE */
  CutResidues *numerators; /* [vertex][word below rank_one_words] */
  uint64_t *thirds;        /* the cuts with denominator 3 */
  uint64_t *members;       /* by vertex: the cuts whose set contains it */
  uint64_t *entering;      /* the cuts that count entries */
  uint64_t *memory_masks;  /* distinct masks of the cuts that keep their state along an arc */
  int *mask_of_arc;        /* index into memory_masks; mask 0 serves arcs in no memory */
  int *arcs;               /* the arcs with a nonzero mask_of_arc */
} CutMasks;

/* Bit k represents cuts[selected[k]], or cuts[k] if `selected` is null. With `full_memory` no cut
 * resets its state: that is the strongest form, and is tractable only over enumerated routes. A
 * branching constraint still counts every entry, or its two children would not cover all solutions.
 */
void cut_masks_build(CutMasks *masks, int stop_count, const Cut *cuts, const int *selected,
                     int count, bool full_memory);
void cut_masks_clear(CutMasks *masks);

static inline const uint64_t *cut_masks_members(const CutMasks *masks, int vertex) {
  return masks->members + (size_t)vertex * masks->words;
}

static inline const uint64_t *cut_masks_get_memory_mask(const CutMasks *masks, int from, int to) {
  int mask = masks->mask_of_arc ? masks->mask_of_arc[from * masks->stop_count + to] : 0;
  return masks->memory_masks + (size_t)mask * masks->words;
}

/* Requires word < masks->rank_one_words. */
static inline CutResidues cut_masks_get_numerators(const CutMasks *masks, int vertex, int word) {
  return masks->numerators[(size_t)vertex * masks->rank_one_words + word];
}

/* Adds `term` to *sum, modulo 3 for the cuts in `thirds` and modulo 4 for the others. Returns the
 * cuts whose sum reached the modulus. */
static inline uint64_t cut_residues_add(CutResidues *sum, CutResidues term, uint64_t thirds) {
  uint64_t low_carry = sum->low & term.low, high_sum = sum->high ^ term.high;
  uint64_t reached_four = (sum->high & term.high) | (high_sum & low_carry);
  uint64_t high = high_sum ^ low_carry, low = sum->low ^ term.low;
  uint64_t reached_three = thirds & high & low;
  *sum = (CutResidues){high ^ reached_three, (low ^ reached_three) | (thirds & reached_four)};
  return reached_three | reached_four;
}

/* Returns the cuts in which `first` exceeds `second`. */
static inline uint64_t cut_residues_find_greater(CutResidues first, CutResidues second) {
  return (first.high & ~second.high) | (~(first.high ^ second.high) & first.low & ~second.low);
}

/* Advances one word of a path's state along an arc. Returns the cuts whose coefficient increases
 * by 1. */
static inline uint64_t cut_masks_step(const CutMasks *masks, int word, int from, int to,
                                      CutResidues *state) {
  uint64_t members = cut_masks_members(masks, to)[word], entering = masks->entering[word];
  uint64_t kept = cut_masks_get_memory_mask(masks, from, to)[word] | (members & entering);
  uint64_t increments;
  state->high &= kept;
  if (word < masks->rank_one_words) {
    state->low &= kept;
    increments =
        cut_residues_add(state, cut_masks_get_numerators(masks, to, word), masks->thirds[word]);
  } else {
    increments = state->high & members;
    state->high ^= members;
  }
  state->high |= members & entering;
  return increments ^ (members & entering);
}
