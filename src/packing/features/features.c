/* The features of the feasibility predictor. */
#include "packing/features/features_private.h"

#include "base/simd.h"

#include <assert.h>

enum { FUNCTION_COUNT = 16, SUM_WORDS = 32 };

static bool fits_floor(const PackingInstance *load, int32_t width, int32_t length) {
  return width <= load->width && length <= load->length;
}

bool features_is_trivially_infeasible(const PackingInstance *load) {
  int64_t residual = (int64_t)load->width * load->length;
  for (const PackingItem *item = load->items; item < load->items + load->count; item++) {
    residual -= (int64_t)item->width * item->length;
    if (residual < 0 || !(fits_floor(load, item->width, item->length) ||
                          (item->rotate && fits_floor(load, item->length, item->width))))
      return true;
  }
  return false;
}

/* A rotatable item is first aligned with the floor, so that its input orientation does not matter.
 */
static void collect_items(const PackingInstance *load, FeatureItems *all) {
  all->count = load->count, all->floor[WIDTH] = load->width, all->floor[LENGTH] = load->length;
  for (int k = 0; k < load->count; k++) {
    PackingItem item = load->items[k];
    bool swap = item.rotate && (item.width > item.length) != (load->width > load->length);
    int32_t w = swap ? item.length : item.width, l = swap ? item.width : item.length;
    bool rotates = item.rotate && fits_floor(load, l, w);
    int32_t other_w = rotates ? l : w, other_l = rotates ? w : l;
    all->entries[k] = (FeatureItem){{{w, l}, {other_w, other_l}},
                                    {MIN(w, other_w), MIN(l, other_l)},
                                    load->lifo ? item.delivery_index : 0,
                                    w != other_w};
  }
}

/* The 17 features of Zhang et al.: the mean, minimum, maximum and standard deviation of four
 * ratios, then the total area. Their aspect ratio is unbounded, so the full set uses one between 0
 * and 1. */
static float *put_ratios(const FeatureItems *all, bool bounded, float *row) {
  float sums[4] = {}, squares[4] = {}, max_values[4] = {};
  float min_values[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
  for (const FeatureItem *entry = all->entries; entry < all->entries + all->count; entry++) {
    float w = (float)entry->orientations[0][WIDTH] / all->floor[WIDTH];
    float l = (float)entry->orientations[0][LENGTH] / all->floor[LENGTH];
    const float ratios[] = {w / (bounded ? w + l : 9 * l), w, l, w * l};
    for (int k = 0; k < 4; k++) {
      sums[k] += ratios[k], squares[k] += ratios[k] * ratios[k];
      min_values[k] = MIN(min_values[k], ratios[k]), max_values[k] = MAX(max_values[k], ratios[k]);
    }
  }
  for (int k = 0; k < 4; k++) {
    float mean = sums[k] / all->count, variance = squares[k] / all->count - mean * mean;
    *row++ = mean, *row++ = min_values[k], *row++ = max_values[k], *row++ = sqrtf(MAX(variance, 0));
  }
  *row++ = sums[3];
  return row;
}

/* The subset sums on one axis. If they need more than SUM_WORDS words, every length counts as a
 * sum. */
typedef struct {
  int words;
  uint64_t bits[SUM_WORDS];
} FeatureSums;

static inline uint64_t get_shifted_word(const FeatureSums *sums, int word, int32_t shift) {
  int from = word - shift / 64, rest = shift % 64;
  return (from >= 0 ? sums->bits[from] << rest : 0) |
         (from > 0 && rest ? sums->bits[from - 1] >> (64 - rest) : 0);
}

static void find_sums(const FeatureItems *all, int axis, FeatureSums *sums) {
  sums->words = all->floor[axis] < 64 * SUM_WORDS ? all->floor[axis] / 64 + 1 : 0;
  for (int word = 0; word < sums->words; word++) sums->bits[word] = !word;
  for (const FeatureItem *entry = all->entries; entry < all->entries + all->count; entry++)
    for (int word = sums->words - 1; word >= 0; word--)
      sums->bits[word] |= get_shifted_word(sums, word, entry->orientations[0][axis]) |
                          get_shifted_word(sums, word, entry->orientations[1][axis]);
}

static int32_t get_max_sum(const FeatureSums *sums, int32_t residual) {
  if (!sums->words) return residual;
  int word = residual / 64;
  uint64_t bits = sums->bits[word] & UINT64_MAX >> (63 - residual % 64);
  while (!bits) bits = sums->bits[--word];
  return 64 * word + 63 - __builtin_clzll(bits);
}

/* Shrinks the floor to its maximum subset sums. Writes the area as given, and with the items lifted
 * in width, in length and in both. */
static float *put_lifted_areas(FeatureItems *all, float *row) {
  FeatureSums sums[2];
  for (int axis = 0; axis < 2; axis++) {
    find_sums(all, axis, &sums[axis]);
    all->floor[axis] = get_max_sum(&sums[axis], all->floor[axis]);
  }
  float areas[4] = {};
  for (const FeatureItem *entry = all->entries; entry < all->entries + all->count; entry++) {
    float min_values[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
    for (int orientation = 0; orientation <= entry->last_orientation; orientation++) {
      const int32_t *sides = entry->orientations[orientation];
      float grown[2], w = sides[WIDTH], l = sides[LENGTH];
      for (int axis = 0; axis < 2; axis++)
        grown[axis] = all->floor[axis] - get_max_sum(&sums[axis], all->floor[axis] - sides[axis]);
      const float options[] = {w * l, grown[WIDTH] * l, w * grown[LENGTH],
                               grown[WIDTH] * grown[LENGTH]};
      for (int k = 0; k < 4; k++) min_values[k] = MIN(min_values[k], options[k]);
    }
    for (int k = 0; k < 4; k++) areas[k] += min_values[k];
  }
  for (int k = 0; k < 4; k++) *row++ = areas[k] / all->floor[WIDTH] / all->floor[LENGTH];
  return row;
}

/* Lifts the sizes one item at a time, which preserves feasibility and strengthens the later
 * features. Only for an axis whose sums fit in one word. */
static void lift_sizes(FeatureItems *all, int axis) {
  FeatureItem *end = all->entries + all->count;
  uint64_t before = 1;
  for (FeatureItem *entry = all->entries; entry < end && all->floor[axis] < 64; entry++) {
    uint64_t sums = before;
    for (const FeatureItem *other = entry + 1; other < end; other++)
      sums |= sums << other->orientations[0][axis] | sums << other->orientations[1][axis];
    for (int orientation = 0; orientation < 2; orientation++) {
      int32_t residual = all->floor[axis] - entry->orientations[orientation][axis];
      entry->orientations[orientation][axis] =
          all->floor[axis] - (residual - __builtin_clzll(sums << (63 - residual)));
    }
    entry->min_values[axis] = MIN(entry->orientations[0][axis], entry->orientations[1][axis]);
    before |= before << entry->orientations[0][axis] | before << entry->orientations[1][axis];
  }
}

/* Dual feasible functions of a size as a fraction of the floor. Eight round small sizes to 0 and
 * large ones to 1, beginning with the identity. Eight count the steps of some size that it
 * contains. */
static ALWAYS_INLINE void evaluate_dffs(float fraction, float *restrict values) {
  static const float cutoffs[] = {0, 0.15F, 0.2F, 0.25F, 0.3F, 0.35F, 0.4F, 0.45F};
  static const float inverse_steps[] = {1.99F, 2.99F, 3.34F, 3.99F, 4.99F, 5.01F, 6.67F, 9.99F};
  static const float steps_in_all[] = {1, 2, 3, 3, 4, 5, 6, 9};
  const float margin = 1e-5F;
  bool large = fraction > 0.5F + margin, half = !large && fraction > 0.5F - margin;
  float smaller = large ? 1 - fraction : fraction;
  float base = half ? 0.5F : large, sign = half ? 0 : large ? -1 : 1;
  for (int k = 0; k < FUNCTION_COUNT / 2; k++) {
    values[k] = base + sign * (smaller + margin >= cutoffs[k] ? smaller : 0);
    values[FUNCTION_COUNT / 2 + k] =
        base + sign * (int)(smaller * inverse_steps[k]) / steps_in_all[k];
  }
}

/* The transformed area under each function of the width, with the best function of the length; the
 * same the other way round; and the maximum of all. More than 1 means that the load does not fit.
 */
VECTORISED static float *put_transformed_areas(const FeatureItems *all, float *restrict row) {
  float areas[FUNCTION_COUNT][FUNCTION_COUNT] = {{0}}, values[2][2][FUNCTION_COUNT] = {{{0}}};
  const float inverse[] = {1.0F / all->floor[WIDTH], 1.0F / all->floor[LENGTH]};
  for (const FeatureItem *entry = all->entries; entry < all->entries + all->count; entry++) {
    int last = entry->last_orientation;
    for (int orientation = 0; orientation <= last; orientation++)
      for (int axis = 0; axis < 2; axis++)
        evaluate_dffs(entry->orientations[orientation][axis] * inverse[axis],
                      values[orientation][axis]);
    for (int f = 0; f < FUNCTION_COUNT; f++)
#pragma omp simd
      for (int g = 0; g < FUNCTION_COUNT; g++)
        areas[f][g] += MIN(values[0][WIDTH][f] * values[0][LENGTH][g],
                           values[last][WIDTH][f] * values[last][LENGTH][g]);
  }
  float *by_width = row, *by_length = row + FUNCTION_COUNT, *max_values = row + 2 * FUNCTION_COUNT;
  memset(row, 0, (2 * FUNCTION_COUNT + 1) * sizeof *row);
  for (int f = 0; f < FUNCTION_COUNT; f++) {
#pragma omp simd
    for (int g = 0; g < FUNCTION_COUNT; g++) {
      by_width[g] = MAX(by_width[g], areas[g][f]);
      by_length[g] = MAX(by_length[g], areas[f][g]);
    }
  }
  for (int f = 0; f < FUNCTION_COUNT; f++) *max_values = MAX(*max_values, by_width[f]);
  return max_values + 1;
}

/* Items over half the floor on `axis` form a stack. Writes its depth; its depth with one more item
 * that cannot lie beside it; and the area of the items that can lie beside all of it. */
static float *put_stack(const FeatureItems *all, int axis, float *row) {
  const FeatureItem *wide[MAX_PREDICTED_ITEMS], *end = all->entries + all->count;
  int wide_count = 0;
  float depth = 0, free_area = 0;
  for (const FeatureItem *entry = all->entries; entry < end; entry++)
    if (2 * entry->min_values[axis] > all->floor[axis])
      wide[wide_count++] = entry, depth += entry->min_values[!axis];
  float max_depth = depth;
  for (const FeatureItem *entry = all->entries; entry < end; entry++) {
    if (2 * entry->min_values[axis] > all->floor[axis]) continue;
    int64_t blocked = 0;
    for (int k = 0; k < wide_count; k++)
      blocked += wide[k]->min_values[axis] + entry->min_values[axis] > all->floor[axis]
                     ? wide[k]->min_values[!axis]
                     : 0;
    max_depth = MAX(max_depth, (float)blocked + entry->min_values[!axis]);
    free_area +=
        blocked ? 0 : (float)entry->orientations[0][WIDTH] * entry->orientations[0][LENGTH];
  }
  *row++ = depth / all->floor[!axis];
  *row++ = max_depth / all->floor[!axis];
  *row++ = free_area / all->floor[WIDTH] / all->floor[LENGTH];
  return row;
}

/* Under LIFO, the depth of the longest chain of items in which no two neighbours fit side by side,
 * and the number of delivery indices divided by the number of items. */
static float *put_order(FeatureItems *all, bool lifo, float *row) {
  float depths[MAX_PREDICTED_ITEMS], longest = 0, group_count = 0;
  features_sort_by_delivery(all);
  for (int k = 0; lifo && k < all->count; k++) {
    const FeatureItem *entry = &all->entries[k];
    float before = 0;
    for (int other = 0; all->entries[other].delivery_index < entry->delivery_index; other++)
      if (entry->min_values[WIDTH] + all->entries[other].min_values[WIDTH] > all->floor[WIDTH])
        before = MAX(before, depths[other]);
    depths[k] = before + entry->min_values[LENGTH];
    longest = MAX(longest, depths[k]);
    group_count += !k || entry[-1].delivery_index != entry->delivery_index;
  }
  *row++ = longest / all->floor[LENGTH];
  *row++ = group_count / all->count;
  return row;
}

/* Whether a bound refutes the load; whether greedy packings fail on it; and their unplaced area. */
static float *put_quick_packings(const PackingInstance *load, float area, bool refuted,
                                 float *row) {
  float first = refuted ? 0 : features_compute_unplaced_fraction(load, false);
  float second = first > 0 ? features_compute_unplaced_fraction(load, true) : 0;
  *row++ = refuted;
  *row++ = second > 0;
  *row++ = second > 0 ? MAX(first, second) : 0;
  *row++ = MIN(first, second);
  *row++ = second > 0 ? 1 - area + MIN(first, second) : 0; /* the waste of the best packing */
  return row;
}

void features_compute_for_predictor(FeatureSet set, const PackingInstance *load, float *row) {
  assert(load->count >= 1 && load->count <= MAX_PREDICTED_ITEMS);
  float area = 0, floor_area = (float)load->width * load->length;
  for (int k = 0; k < load->count; k++) area += (float)load->items[k].width * load->items[k].length;
  row[0] = area /= floor_area;
  if (set == FEATURES_CUTTING_STOCK) row[0] = features_compute_cutting_stock_value(load);
  if (feature_set_get_width(set) == 1) return;
  FeatureItems all;
  collect_items(load, &all);
  float *next = put_ratios(&all, set != FEATURES_PAPER, row);
  if (set == FEATURES_PAPER) return;
  if (set == FEATURES_SEQUENCE) {
    features_sort_by_delivery(&all);
    next = features_put_sequence(&all, next);
  } else {
    next = put_lifted_areas(&all, next);
    lift_sizes(&all, LENGTH);
  }
  lift_sizes(&all, WIDTH);
  next = put_transformed_areas(&all, next);
  bool refuted = next[-1] > 1.0001F;
  next = put_stack(&all, WIDTH, next);
  next = put_stack(&all, LENGTH, next);
  if (set == FEATURES_FULL) {
    next = put_order(&all, load->lifo, next);
    next = put_quick_packings(load, area, refuted, next);
  } else {
    *next++ = refuted;
  }
  *next++ = logf(load->count);
  *next++ = logf(1.01F - area);
  *next++ = logf((float)load->width / load->length);
  *next++ = 1.0F / load->width; /* on a coarse grid, items often fit exactly */
  *next++ = 1.0F / load->length;
  assert(next == row + feature_set_get_width(set));
}
