#include "pricing/cut_masks.h"

#include "base/array.h"
#include "base/bits.h"

#include <string.h>

static uint64_t *append_zeros(uint64_t **array, size_t count) {
  size_t used = arrlenu(*array);
  arrresize(*array, used + count);
  return memset(*array + used, 0, count * sizeof **array);
}

static void add_memory_arc(CutMasks *masks, int arc, int bit) {
  if (!masks->mask_of_arc) masks->mask_of_arc = g_new0(int, masks->stop_count * masks->stop_count);
  if (!masks->mask_of_arc[arc]) {
    arrput(masks->arcs, arc);
    masks->mask_of_arc[arc] = arrcount(masks->arcs);
    append_zeros(&masks->memory_masks, masks->words);
  }
  bits_add(masks->memory_masks + (size_t)masks->mask_of_arc[arc] * masks->words, bit);
}

static void set_numerators(CutMasks *masks, const Cut *cut, int bit) {
  bool is_rank_one = cut->kind == CUT_RANK_ONE;
  if (is_rank_one && cut->multipliers.denominator == 3) bits_add(masks->thirds, bit);
  for (int k = 0; k < arrcount(cut->customers); k++) {
    uint64_t numerator = is_rank_one ? cut->multipliers.numerators[k] : 2;
    CutResidues *word = &masks->numerators[cut->customers[k] * masks->rank_one_words + bit / 64];
    word->high |= numerator / 2 << bit % 64;
    word->low |= numerator % 2 << bit % 64;
  }
}

static void build_numerators(CutMasks *masks, const Cut *cuts, const int *selected, int count) {
  int end = count;
  while (end > 0 && cuts[selected ? selected[end - 1] : end - 1].kind != CUT_RANK_ONE) end--;
  masks->rank_one_words = bits_count_words(end);
  size_t size = (size_t)masks->stop_count * masks->rank_one_words;
  arrresize(masks->numerators, size);
  memset(masks->numerators, 0, size * sizeof *masks->numerators);
  arrclear(masks->thirds);
  append_zeros(&masks->thirds, masks->rank_one_words);
  for (int bit = 0; bit < MIN(count, 64 * masks->rank_one_words); bit++)
    set_numerators(masks, &cuts[selected ? selected[bit] : bit], bit);
}

void cut_masks_build(CutMasks *masks, int stop_count, const Cut *cuts, const int *selected,
                     int count, bool full_memory) {
  for (int k = 0; k < arrcount(masks->arcs); k++) masks->mask_of_arc[masks->arcs[k]] = 0;
  arrclear(masks->arcs);
  arrclear(masks->members);
  arrclear(masks->entering);
  arrclear(masks->memory_masks);
  masks->stop_count = stop_count;
  int words = masks->words = bits_count_words(count);
  append_zeros(&masks->members, (size_t)stop_count * words);
  append_zeros(&masks->entering, words);
  append_zeros(&masks->memory_masks, words);
  for (int bit = 0; bit < count; bit++) {
    const Cut *cut = &cuts[selected ? selected[bit] : bit];
    int size = arrcount(cut->customers);
    for (int k = 0; k < size; k++) bits_add(masks->members + cut->customers[k] * words, bit);
    if (cut_kind_is_robust(cut->kind)) bits_add(masks->entering, bit);
    if (full_memory && !cut_kind_is_decision(cut->kind)) bits_add(masks->memory_masks, bit);
    for (int k = 0; !full_memory && k < arrcount(cut->memory); k++)
      add_memory_arc(masks, cut->memory[k], bit);
  }
  build_numerators(masks, cuts, selected, count);
}

void cut_masks_clear(CutMasks *masks) {
  arrfree(masks->members);
  arrfree(masks->numerators);
  arrfree(masks->thirds);
  arrfree(masks->entering);
  arrfree(masks->memory_masks);
  arrfree(masks->arcs);
  g_clear_pointer(&masks->mask_of_arc, g_free);
}
