/* Features that depend on the delivery order. */
#include "packing/features/features_private.h"

#include "base/simd.h"

#include <math.h>

enum { MAX_COLUMNS = 63, MAX_WINDOW = 2 };

/* A skyline from left to right. A sentinel after the last segment has the floor's width as x. */
typedef struct {
  int count;
  struct {
    int32_t x;
    int64_t top;
  } segments[MAX_PREDICTED_ITEMS + 2];
} GreedySkyline;

typedef struct {
  int32_t x, width;
  int64_t top;
  float added_area, score; /* the former is under the skyline */
} GreedyMove;

/* Evaluates an item at either end of each segment, by its top and the area that it leaves empty
 * below it. */
static void find_greedy_move(const GreedySkyline *skyline, const int32_t sides[2],
                             GreedyMove *best) {
  int32_t width = sides[WIDTH], floor_width = skyline->segments[skyline->count].x;
  for (int first = 0; first < skyline->count; first++)
    for (int step = 1; step >= -1; step -= 2) {
      int32_t x = step > 0 ? skyline->segments[first].x : skyline->segments[first + 1].x - width;
      if (x < 0 || x + width > floor_width) continue;
      int64_t base = 0;
      int32_t remaining = width;
      float covered = 0;
      for (int k = first; remaining > 0; k += step) {
        int32_t part = MIN(remaining, skyline->segments[k + 1].x - skyline->segments[k].x);
        base = MAX(base, skyline->segments[k].top);
        covered += (float)part * skyline->segments[k].top;
        remaining -= part;
      }
      int64_t top = base + sides[LENGTH];
      bool is_at_wall = x == 0 || x + width == floor_width;
      float score = (float)base * width - covered +
                    0.25F * floor_width * (base + sides[LENGTH] / 2.0F + (is_at_wall ? 0 : 0.5F));
      if (score < best->score)
        *best = (GreedyMove){x, width, top, (float)top * width - covered, score};
    }
}

static void apply_greedy_move(const GreedySkyline *from, GreedyMove move, GreedySkyline *to) {
  int count = 0, k = 0;
  int32_t end = move.x + move.width;
  for (; from->segments[k].x < move.x; k++) to->segments[count++] = from->segments[k];
  if (!count || to->segments[count - 1].top != move.top)
    to->segments[count].x = move.x, to->segments[count++].top = move.top;
  while (k < from->count && from->segments[k + 1].x <= end) k++;
  if (k > 0 && from->segments[k].x > end) k--;
  if (k < from->count && from->segments[k].top != move.top)
    to->segments[count].x = end, to->segments[count++].top = from->segments[k].top;
  for (k = MIN(k + 1, from->count); k <= from->count; k++)
    to->segments[count++] = from->segments[k];
  to->count = count - 1;
}

/* Packs the items in the order of `order` into a strip. Writes the strip's length, and the area
 * under its skyline, as fractions of the floor. */
static void run_greedy_pass(const FeatureItems *all, const int *order, float *row) {
  GreedySkyline skylines[2], *skyline = skylines;
  skyline->count = 1;
  skyline->segments[0].x = 0, skyline->segments[0].top = 0;
  skyline->segments[1].x = all->floor[WIDTH], skyline->segments[1].top = 0;
  int64_t length = 0;
  float area = 0;
  for (int k = 0; k < all->count; k++) {
    const FeatureItem *entry = &all->entries[order[k]];
    GreedyMove move = {.score = INFINITY};
    for (int orientation = 0; orientation <= entry->last_orientation; orientation++)
      find_greedy_move(skyline, entry->orientations[orientation], &move);
    GreedySkyline *next = &skylines[(k + 1) % 2];
    apply_greedy_move(skyline, move, next);
    skyline = next;
    length = MAX(length, move.top);
    area += move.added_area;
  }
  row[0] = (float)length / all->floor[LENGTH];
  row[1] = area / all->floor[WIDTH] / all->floor[LENGTH];
}

/* By `direction` times the delivery index, then by decreasing size. */
static void sort_greedy_order(const FeatureItems *all, int direction, int *order) {
  float keys[MAX_PREDICTED_ITEMS];
  for (int k = 0; k < all->count; k++) {
    int index = direction > 0 ? k : all->count - 1 - k, at = k;
    const FeatureItem *entry = &all->entries[index];
    float key = (float)entry->orientations[0][WIDTH] / all->floor[WIDTH] +
                0.6F * entry->orientations[0][LENGTH] / all->floor[LENGTH];
    for (; at > 0 && keys[at - 1] < key &&
           all->entries[order[at - 1]].delivery_index == entry->delivery_index;
         at--)
      keys[at] = keys[at - 1], order[at] = order[at - 1];
    keys[at] = key, order[at] = index;
  }
}

/* From the front wall and, if that fails, from the door. */
static float *put_greedy_packings(const FeatureItems *all, float *row) {
  int order[MAX_PREDICTED_ITEMS];
  float best[2] = {INFINITY, INFINITY}, worst = 0;
  for (int pass = 0; pass < 2 && best[0] > 1; pass++) {
    float result[2];
    sort_greedy_order(all, pass ? 1 : -1, order);
    run_greedy_pass(all, order, result);
    for (int k = 0; k < 2; k++) best[k] = MIN(best[k], result[k]);
    worst = MAX(worst, result[0]);
  }
  *row++ = best[0] <= 1;
  *row++ = best[0];
  *row++ = best[1];
  *row++ = worst;
  return row;
}

/* An item's widths in its two orientations, on a floor of at most MAX_COLUMNS columns. */
typedef struct {
  int widths[2];
} ColumnWidths;

static uint64_t add_to_sums(uint64_t sums, ColumnWidths item) {
  return sums | sums << item.widths[0] | sums << item.widths[1];
}

/* Mostly items that leave at about the same time lie side by side. For each distance in the
 * delivery order up to MAX_WINDOW, writes the area with each item widened by the part of the floor
 * that the items within that distance cannot fill. */
static float *put_local_areas(const FeatureItems *all, float *row) {
  int columns = MIN(all->floor[WIDTH], MAX_COLUMNS), group_count = 0;
  int group_starts[MAX_PREDICTED_ITEMS + 1];
  ColumnWidths items[MAX_PREDICTED_ITEMS];
  float scale = (float)columns / all->floor[WIDTH];
  for (int k = 0; k < all->count; k++) {
    for (int orientation = 0; orientation < 2; orientation++)
      items[k].widths[orientation] =
          (int)(scale * all->entries[k].orientations[orientation][WIDTH]);
    if (!k || all->entries[k].delivery_index != all->entries[k - 1].delivery_index)
      group_starts[group_count++] = k;
  }
  group_starts[group_count] = all->count;
  float areas[MAX_WINDOW + 1] = {};
  for (int group = 0; group < group_count; group++) {
    int first = group_starts[group], end = group_starts[group + 1], low = first, high = end;
    uint64_t neighbour_sums = 1;
    for (int window = 0; window <= MAX_WINDOW; window++) {
      while (low > group_starts[MAX(0, group - window)])
        neighbour_sums = add_to_sums(neighbour_sums, items[--low]);
      while (high < group_starts[MIN(group_count, group + window + 1)])
        neighbour_sums = add_to_sums(neighbour_sums, items[high++]);
      uint64_t earlier_sums = neighbour_sums;
      for (int k = first; k < end; earlier_sums = add_to_sums(earlier_sums, items[k++])) {
        uint64_t sums = earlier_sums;
        for (int other = k + 1; other < end; other++) sums = add_to_sums(sums, items[other]);
        float area = INFINITY;
        for (int orientation = 0; orientation < 2; orientation++) {
          int width = items[k].widths[orientation];
          int waste = __builtin_clzll(sums << (63 - (columns - width)));
          area =
              MIN(area, (float)(width + waste) * all->entries[k].orientations[orientation][LENGTH]);
        }
        areas[window] += area;
      }
    }
  }
  for (int window = 0; window <= MAX_WINDOW; window++)
    *row++ = areas[window] / columns / all->floor[LENGTH];
  *row++ = (float)group_count / all->count;
  *row++ = logf(group_count);
  return row;
}

/* The longest chain of items, in delivery order, in which neighbours are together wider than a
 * fraction of the floor. Fractions below 1 add the pairs that leave no room for a third item. */
VECTORISED static float *put_chains(const FeatureItems *all, float *row) {
  enum { CHAIN_COUNT = 4 };
  static const float fractions[CHAIN_COUNT] = {1, 0.9F, 0.75F, 0.6F};
  float depths[MAX_PREDICTED_ITEMS][CHAIN_COUNT], longest[CHAIN_COUNT] = {};
  for (int k = 0; k < all->count; k++) {
    const FeatureItem *entry = &all->entries[k];
    float before[CHAIN_COUNT] = {}, limits[CHAIN_COUNT];
    for (int chain = 0; chain < CHAIN_COUNT; chain++)
      limits[chain] = fractions[chain] * all->floor[WIDTH] - entry->min_values[WIDTH];
    for (int other = 0; other < k; other++) {
      float width = all->entries[other].min_values[WIDTH];
#pragma omp simd
      for (int chain = 0; chain < CHAIN_COUNT; chain++) {
        float depth = width > limits[chain] ? depths[other][chain] : 0;
        before[chain] = MAX(before[chain], depth);
      }
    }
    for (int chain = 0; chain < CHAIN_COUNT; chain++) {
      depths[k][chain] = before[chain] + entry->min_values[LENGTH];
      longest[chain] = MAX(longest[chain], depths[k][chain]);
    }
  }
  for (int chain = 0; chain < CHAIN_COUNT; chain++) *row++ = longest[chain] / all->floor[LENGTH];
  *row++ = longest[0] > all->floor[LENGTH];
  return row;
}

void features_sort_by_delivery(FeatureItems *all) {
  for (int k = 1; k < all->count; k++) {
    FeatureItem entry = all->entries[k];
    int at = k;
    for (; at > 0 && all->entries[at - 1].delivery_index > entry.delivery_index; at--)
      all->entries[at] = all->entries[at - 1];
    all->entries[at] = entry;
  }
}

float *features_put_sequence(const FeatureItems *all, float *row) {
  return put_chains(all, put_local_areas(all, put_greedy_packings(all, row)));
}
