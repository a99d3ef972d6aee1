#include "pricing/dominance_kernels.h"

#include "base/bits.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

static uint32_t match_scalar(const LabelBlock *block, const LabelKey *key) {
  uint32_t lanes = 0;
  for (int lane = 0; lane < BLOCK_SIZE; lane++) {
    bool matches = !(block->ng_memory[lane] & key->forbidden);
    FOR_EACH_BIT (field, key->resources << 2 | 3)
      matches &= block->fields[field][lane] <= key->fields[field];
    lanes |= (uint32_t)matches << lane;
  }
  return lanes;
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2")))
#define AVX512 __attribute__((target("avx512f")))

AVX2 static ALWAYS_INLINE __m256i compare_avx2(const LabelBlock *block, const LabelKey *key,
                                               uint64_t field, int first) {
  return _mm256_castps_si256(_mm256_cmp_ps(_mm256_load_ps(&block->fields[field][first]),
                                           _mm256_set1_ps(key->fields[field]), _CMP_LE_OQ));
}

AVX2 static uint32_t match_avx2(const LabelBlock *block, const LabelKey *key) {
  __m256i halves[2];
  for (int half = 0; half < 2; half++) {
    __m256i conflicts = _mm256_load_si256((const __m256i *)&block->ng_memory[8 * half]) &
                        _mm256_set1_epi32((int)key->forbidden);
    halves[half] = _mm256_cmpeq_epi32(conflicts, _mm256_setzero_si256()) &
                   compare_avx2(block, key, 0, 8 * half) & compare_avx2(block, key, 1, 8 * half);
  }
  FOR_EACH_BIT (resource, key->resources)
    for (int half = 0; half < 2; half++)
      halves[half] &= compare_avx2(block, key, 2 + resource, 8 * half);
  return (uint32_t)(_mm256_movemask_ps(_mm256_castsi256_ps(halves[0])) |
                    _mm256_movemask_ps(_mm256_castsi256_ps(halves[1])) << 8);
}

AVX512 static ALWAYS_INLINE __mmask16 compare_avx512(const LabelBlock *block, const LabelKey *key,
                                                     uint64_t field, __mmask16 lanes) {
  return _mm512_mask_cmp_ps_mask(lanes, _mm512_load_ps(block->fields[field]),
                                 _mm512_set1_ps(key->fields[field]), _CMP_LE_OQ);
}

AVX512 static uint32_t match_avx512(const LabelBlock *block, const LabelKey *key) {
  __mmask16 lanes = _mm512_testn_epi32_mask(_mm512_load_si512(block->ng_memory),
                                            _mm512_set1_epi32((int)key->forbidden));
  lanes = compare_avx512(block, key, 1, compare_avx512(block, key, 0, lanes));
  FOR_EACH_BIT (resource, key->resources) lanes = compare_avx512(block, key, 2 + resource, lanes);
  return lanes;
}
#endif

int block_matcher_list_supported(BlockMatcher *matchers[static MAX_BLOCK_MATCHERS]) {
  int count = 0;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) matchers[count++] = match_avx512;
  if (__builtin_cpu_supports("avx2")) matchers[count++] = match_avx2;
#endif
  matchers[count++] = match_scalar;
  return count;
}
