#include "pricing/cut.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

const CutKindProperties CUT_KIND_PROPERTIES[] = {
    [CUT_SUBSET_ROW] = {},
    [CUT_CAPACITY] = {.is_at_least = true, .is_robust = true},
    [CUT_EDGE] = {.is_decision = true, .is_robust = true, .customer_count = 2},
    [CUT_FEW_ENTRIES] = {.is_decision = true, .is_robust = true},
    [CUT_MANY_ENTRIES] = {.is_decision = true, .is_at_least = true, .is_robust = true},
    [CUT_RANK_ONE] = {},
};

Cut cut_new(CutKind kind, int limit, const int *customers, int count) {
  Cut cut = {.kind = kind, .limit = limit};
  for (int k = 0; k < count; k++) arrput(cut.customers, customers[k]);
  arrsort(cut.customers, compare_ints);
  return cut;
}

Cut cut_new_rank_one(const int *customers, const Multipliers *multipliers, int count) {
  int denominator = multipliers->denominator, sum = 0;
  for (int k = 0; k < count; k++) sum += multipliers->numerators[k];
  Cut cut = cut_new(denominator == 2 ? CUT_SUBSET_ROW : CUT_RANK_ONE, sum / denominator, customers,
                    count);
  if (cut.kind == CUT_SUBSET_ROW) return cut;
  cut.multipliers.denominator = denominator;
  for (int k = 0; k < count; k++) {
    int rank = 0;
    for (int other = 0; other < count; other++) rank += customers[other] < customers[k];
    cut.multipliers.numerators[rank] = multipliers->numerators[k];
  }
  return cut;
}

Cut cut_copy(const Cut *cut) {
  Cut copy = {.kind = cut->kind, .limit = cut->limit, .multipliers = cut->multipliers};
  for (int k = 0; k < arrcount(cut->customers); k++) arrput(copy.customers, cut->customers[k]);
  for (int k = 0; k < arrcount(cut->memory); k++) arrput(copy.memory, cut->memory[k]);
  return copy;
}

void cut_clear(Cut *cut) {
  arrfree(cut->customers);
  arrfree(cut->memory);
}

bool cut_has_same_set(const Cut *first, const Cut *second) {
  return first->kind == second->kind && first->limit == second->limit &&
         arrlen(first->customers) == arrlen(second->customers) &&
         !memcmp(first->customers, second->customers, arrlen(first->customers) * sizeof(int)) &&
         !memcmp(&first->multipliers, &second->multipliers, sizeof first->multipliers);
}

void cut_encode(const Cut *cut, GByteArray *out) {
  codec_put_int(out, cut->kind);
  codec_put_int(out, cut->limit);
  codec_put_array(out, cut->customers, arrcount(cut->customers), sizeof(int));
  codec_put_array(out, cut->memory, arrcount(cut->memory), sizeof(int));
  if (cut->kind != CUT_RANK_ONE) return;
  codec_put_int(out, cut->multipliers.denominator);
  for (int k = 0; k < arrcount(cut->customers); k++)
    codec_put_int(out, cut->multipliers.numerators[k]);
}

static void decode_multipliers(Cut *cut, ByteReader *in) {
  int denominator = cut->multipliers.denominator = codec_get_between(in, 3, 4);
  if (arrcount(cut->customers) > MAX_RANK_ONE_SIZE) {
    in->failed = true;
    arrclear(cut->customers);
  }
  for (int k = 0; k < arrcount(cut->customers); k++)
    cut->multipliers.numerators[k] = codec_get_between(in, 1, denominator - 1);
}

Cut cut_decode(const Instance *instance, ByteReader *in) {
  int stops = instance->stop_count;
  Cut cut = {.kind = codec_get_between(in, 0, G_N_ELEMENTS(CUT_KIND_PROPERTIES) - 1)};
  cut.limit = codec_get_between(in, 0, stops);
  for (int k = codec_get_count(in, sizeof(int)); k > 0; k--)
    arrput(cut.customers, codec_get_between(in, 1, stops - 1));
  for (int k = codec_get_count(in, sizeof(int)); k > 0; k--)
    arrput(cut.memory, codec_get_between(in, 0, stops * stops - 1));
  if (cut.kind == CUT_RANK_ONE) decode_multipliers(&cut, in);
  int required_count = CUT_KIND_PROPERTIES[cut.kind].customer_count;
  if (required_count && arrcount(cut.customers) != required_count) in->failed = true;
  return cut;
}
