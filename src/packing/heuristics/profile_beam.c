/* As in branch_and_bound.c, items start from left to right, so the occupied height of the later
 * columns is a nonincreasing step function, the profile. One state stands for every order in which
 * its items could be stacked, which makes an assignment of columns far easier to find than a
 * packing. On tight loads, about one assignment in three passes the y-check. */
#include "packing/heuristics/profile_beam.h"

#include "base/bits.h"
#include "base/simd.h"
#include "packing/exact/ycheck.h"
#include "packing/subset_sums.h"

#include <glib.h>
#include <string.h>

enum {
  MAX_ITEMS = 64,
  MAX_HEIGHT = 1023,
  MAX_BEAM_WIDTH = 1 << 11, /* wider beams are no better than more of them */
  BUCKET_COUNT = 256,
  BUCKETS_PER_SCORE = 6,
  FULL_WIDTH_ITEM_COUNT = 9, /* the beam is narrower while more items than this remain */
  /* States that differ only in their last items are not merged, so that the y-check gets several
   * assignments. */
  UNMERGED_ITEM_COUNT = 4,
  /* A step is the time to score one move. */
  STEPS_PER_WORK = 11,
  STATE_STEPS = 12,
};

/* The terms of a score. They minimise the mean logarithm of the work to find a packing, on tight
 * loads with the item classes of Iori et al. */
constexpr float SLACK_WEIGHT = 26;
constexpr float SLACK_OFFSET = 2.3F;
constexpr float STEP_COST = 0.6F;
constexpr float CLOSED_STEP_BONUS = 0.3F;
constexpr float FULL_COLUMN_BONUS = 1.1F;
constexpr float SHARED_END_BONUS = 0.8F;
constexpr float LAST_COLUMN_BONUS = 1.2F;
constexpr float AREA_WEIGHT = 2;
constexpr float WIDTH_WEIGHT = 8;
constexpr float HEIGHT_WEIGHT = 7;

typedef struct {
  const ItemType *type;
  int slot;
  int32_t sizes[2][2];  /* by orientation and axis */
  uint8_t shifts[2][2]; /* the sizes, or 0 where they exceed MAX_WORD_SUM */
  uint64_t hash;        /* equal for the items of one type */
  float priority;       /* in the current beam */
} ProfileItem;

/* A set of items for each orientation. */
typedef struct {
  uint64_t masks[2];
} OrientedSet;

typedef struct {
  uint64_t remaining;     /* the unplaced items */
  uint64_t steps;         /* the current column, the later ends of items, and the width */
  uint64_t rows, columns; /* subset sums of the remaining widths and heights */
  uint64_t hash;          /* of `remaining` and the profile */
  int32_t slack;          /* the area that may yet stay empty */
  int32_t expected_waste; /* of that, in rows and columns that the remaining items cannot fill */
  float priority, score;  /* the sum over `remaining`; that plus the profile's terms */
  int trail_index;        /* of its last item, or -1 */
  int16_t released[MAX_WORD_SUM + 1]; /* by column in `steps`: the height that becomes free there */
} ProfileState;

typedef struct {
  int parent; /* a state; in the trail, the entry of the preceding item */
  uint8_t item, orientation, x;
} ProfileMove;

struct ProfileBeamSearch {
  PackingContext *context;
  const ReducedInstance *reduced;
  ProfileItem items[MAX_ITEMS];
  uint64_t duplicates;     /* the items of the same type as their predecessor */
  OrientedSet *fitting[2]; /* by axis and size: the items that are no larger */
  uint64_t column_hashes[MAX_WORD_SUM + 1];
  float slack_weight;
  int64_t step_count; /* not yet charged as work */

  /* The current beam. */
  int axis, beam_width, capacity;
  int32_t width, height;
  int depth, state_count, trail_length, move_count;
  ProfileState *states, *next;
  ProfileMove *trail, *moves;
  uint64_t *hashes; /* a direct-mapped table of the states seen */
  int hash_shift;
  /* The moves, in a chain for each range of scores; -1 ends a chain. Only the heads
   * in used_buckets are set. */
  int bucket_heads[BUCKET_COUNT], *bucket_links;
  uint64_t used_buckets[BUCKET_COUNT / 64];
};

static bool supports_axis(const ReducedInstance *reduced, int axis) {
  return reduced->container[axis] <= MAX_WORD_SUM && reduced->container[!axis] <= MAX_HEIGHT;
}

bool profile_beam_supports_instance(const ReducedInstance *reduced) {
  return !reduced->lifo && reduced->count <= MAX_ITEMS &&
         (supports_axis(reduced, ACROSS) || supports_axis(reduced, ALONG));
}

static void index_sizes(ProfileBeamSearch *s, int axis) {
  int32_t container = s->reduced->container[axis];
  OrientedSet *fitting = s->fitting[axis] = ALLOCATE(s->context, OrientedSet, container + 1);
  memset(fitting, 0, (container + 1) * sizeof *fitting);
  for (int i = 0; i < s->reduced->count; i++) {
    ProfileItem *item = &s->items[i];
    for (int m = 0; m < item->type->orientation_count; m++) {
      int32_t size = item->sizes[m][axis] = item->type->orientations[m].size[axis];
      item->shifts[m][axis] = size > MAX_WORD_SUM ? 0 : size;
      fitting[size].masks[m] |= UINT64_C(1) << i;
    }
  }
  for (int32_t size = 1; size <= container; size++)
    for (int m = 0; m < 2; m++) fitting[size].masks[m] |= fitting[size - 1].masks[m];
  s->step_count += container / 4;
}

static float get_mean_area(const ReducedInstance *reduced) {
  return (float)(reduced->container[ACROSS] * reduced->container[ALONG]) / (float)reduced->count;
}

ProfileBeamSearch *profile_beam_new(PackingContext *context, const ReducedInstance *reduced) {
  ProfileBeamSearch *s = ALLOCATE(context, ProfileBeamSearch, 1);
  /* start_beam alternates the axes, so the first beam has the shorter one. */
  *s = (ProfileBeamSearch){.context = context,
                           .reduced = reduced,
                           .slack_weight = SLACK_WEIGHT / sqrtf(get_mean_area(reduced)),
                           .step_count = 2 * reduced->count,
                           .axis = reduced->container[ACROSS] <= reduced->container[ALONG]};
  for (int k = 0, i = 0; k < reduced->type_count; k++) {
    const ItemType *type = &reduced->types[k];
    uint64_t hash = random_draw_bits(&context->random);
    for (int copy = 0; copy < type->count; copy++, i++) {
      s->items[i] = (ProfileItem){type, type->first + copy, .hash = hash};
      s->duplicates |= (uint64_t)(copy > 0) << i;
    }
  }
  for (int axis = 0; axis < 2; axis++) index_sizes(s, axis);
  for (int x = 0; x <= MAX_WORD_SUM; x++) s->column_hashes[x] = random_mix_bits(x);
  return s;
}

static ALWAYS_INLINE uint64_t get_fitting_items(const ProfileBeamSearch *s, int orientation,
                                                int32_t width, int32_t height) {
  return s->fitting[s->axis][width].masks[orientation] &
         s->fitting[!s->axis][height].masks[orientation];
}

static ALWAYS_INLINE uint64_t get_placeable_items(const ProfileBeamSearch *s, int32_t width,
                                                  int32_t height) {
  return get_fitting_items(s, 0, width, height) | get_fitting_items(s, 1, width, height);
}

static ALWAYS_INLINE int get_height_gap(uint64_t sums, int32_t height) {
  return height > MAX_WORD_SUM ? 0 : sums_get_gap(sums, height);
}

static ALWAYS_INLINE int get_current_column(const ProfileState *state) {
  return __builtin_ctzll(state->steps);
}

/* Leaves the free height of the current column empty, up to the next step. */
static ALWAYS_INLINE void close_column(const ProfileBeamSearch *s, ProfileState *state) {
  int x = get_current_column(state);
  state->steps &= state->steps - 1;
  int next = get_current_column(state), free = state->released[x];
  state->slack -= free * (next - x);
  state->hash += free * (s->column_hashes[next] - s->column_hashes[x]);
  state->released[next] = (int16_t)(state->released[next] + free);
}

static ALWAYS_INLINE void compute_sums(const ProfileBeamSearch *s, ProfileState *state) {
  uint64_t sums[2] = {1, 1};
  FOR_EACH_BIT (i, state->remaining)
    for (int axis = 0; axis < 2; axis++)
      sums[axis] |= sums[axis] << s->items[i].shifts[0][axis] | sums[axis]
                                                                    << s->items[i].shifts[1][axis];
  state->rows = sums[s->axis];
  state->columns = sums[!s->axis];
}

/* Closes the columns in which no item can start, and scores the state; lower is better. False if
 * the remaining items cannot fit. */
static ALWAYS_INLINE bool evaluate_state(const ProfileBeamSearch *s, ProfileState *state) {
  int x = get_current_column(state);
  while (!(state->remaining & get_placeable_items(s, s->width - x, state->released[x]))) {
    close_column(s, state);
    x = get_current_column(state);
    if (x == s->width || state->slack < 0) return false;
  }
  compute_sums(s, state);
  uint64_t placeable = 0;
  int32_t row_waste = 0, column_waste = 0, free = 0;
  FOR_EACH_BIT (next, state->steps & (state->steps - 1)) {
    int32_t band_height = state->released[x], band_width = s->width - x, span = (int)next - x;
    free += band_height;
    row_waste += sums_get_gap(state->rows, band_width) * band_height;
    column_waste += get_height_gap(state->columns, free) * span;
    placeable |= get_placeable_items(s, band_width, free);
    x = (int)next;
  }
  state->expected_waste = row_waste + column_waste;
  state->score = state->priority + STEP_COST * (float)__builtin_popcountll(state->steps);
  return MAX(row_waste, column_waste) <= state->slack && !(state->remaining & ~placeable);
}

/* The last units of slack are worth the most. */
static ALWAYS_INLINE float get_slack_value(const ProfileBeamSearch *s, int32_t slack) {
  return s->slack_weight * sqrtf((float)MAX(slack, 0) + SLACK_OFFSET);
}

/* `score` is relative to that of the beam's first state. */
static ALWAYS_INLINE void add_move(ProfileBeamSearch *s, ProfileMove move, float score) {
  int bucket = (int)(BUCKETS_PER_SCORE * score) + 5 * BUCKET_COUNT / 8;
  bucket = CLAMP(bucket, 0, BUCKET_COUNT - 1);
  s->bucket_links[s->move_count] = s->bucket_heads[bucket] | -!bits_has(s->used_buckets, bucket);
  s->bucket_heads[bucket] = s->move_count;
  s->moves[s->move_count++] = move;
  bits_add(s->used_buckets, bucket);
}

/* Each item starts at the first step where it fits. A move's score is an estimate from the parent's
 * subset sums, so that only the best moves need a state. */
static ALWAYS_INLINE void list_moves(ProfileBeamSearch *s, int parent, float base_score) {
  const ProfileState *state = &s->states[parent];
  uint64_t available = state->remaining & ~(state->remaining << 1 & s->duplicates);
  OrientedSet unlisted = {{available, available}};
  int32_t x = get_current_column(state), free = 0, slack = state->slack;
  int32_t expected_waste = state->expected_waste;
  base_score += state->score;
  FOR_EACH_BIT (next, state->steps & (state->steps - 1)) {
    free += state->released[x];
    int32_t band_width = s->width - x, span = (int)next - x;
    int old_row_gap = sums_get_gap(state->rows, band_width);
    int old_column_gap = get_height_gap(state->columns, free);
    for (int m = 0; m < 2; m++) {
      uint64_t candidates = unlisted.masks[m] & get_fitting_items(s, m, band_width, free);
      unlisted.masks[m] ^= candidates;
      s->step_count += __builtin_popcountll(candidates);
      FOR_EACH_BIT (i, candidates) {
        const ProfileItem *item = &s->items[i];
        int32_t width = item->sizes[m][s->axis], height = item->sizes[m][!s->axis];
        int32_t covered = MIN(width, span), row_gap = sums_get_gap(state->rows, band_width - width);
        int32_t column_gap = get_height_gap(state->columns, free - height);
        if (MAX(row_gap * height, column_gap * covered) > slack) continue;
        int32_t waste = expected_waste + (row_gap - old_row_gap) * height +
                        (column_gap - old_column_gap) * covered;
        float alignment = FULL_COLUMN_BONUS * (float)(height == free) +
                          SHARED_END_BONUS * (float)(state->steps >> (x + width) & 1) +
                          LAST_COLUMN_BONUS * (float)(width == band_width);
        add_move(s, (ProfileMove){parent, i, m, x},
                 base_score - item->priority - alignment - get_slack_value(s, slack - waste));
      }
    }
    slack -= free * span;
    if (slack < 0) break;
    expected_waste -= old_column_gap * span;
    base_score -= CLOSED_STEP_BONUS;
    x = (int)next;
  }
}

static void reserve_beam(ProfileBeamSearch *s) {
  if (s->beam_width <= s->capacity) return;
  s->capacity = MIN(3 * s->beam_width, MAX_BEAM_WIDTH);
  int item_count = s->reduced->count, hash_bits = (int)g_bit_storage(8 * s->capacity - 1);
  s->states = ALLOCATE(s->context, ProfileState, s->capacity);
  s->next = ALLOCATE(s->context, ProfileState, s->capacity);
  s->trail = ALLOCATE(s->context, ProfileMove, s->capacity * item_count);
  s->moves = ALLOCATE(s->context, ProfileMove, 2 * s->capacity * item_count);
  s->bucket_links = ALLOCATE(s->context, int, 2 * s->capacity * item_count);
  s->hashes = ALLOCATE(s->context, uint64_t, 1 << hash_bits);
  s->hash_shift = 64 - hash_bits;
  memset(s->hashes, 0, sizeof *s->hashes << hash_bits);
}

/* Large and long items go first, with noise so that the beams differ. Returns the total. */
static float draw_priorities(ProfileBeamSearch *s) {
  float total = 0, mean_area = get_mean_area(s->reduced);
  for (int i = 0; i < s->reduced->count; i++) {
    ProfileItem *item = &s->items[i];
    float width = (float)item_type_get_min_size(item->type, s->axis) / (float)s->width;
    float height = (float)item_type_get_min_size(item->type, !s->axis) / (float)s->height;
    item->priority = AREA_WEIGHT * (float)item->type->area / mean_area + WIDTH_WEIGHT * width +
                     HEIGHT_WEIGHT * height + (float)random_draw_unit(&s->context->random);
    total += item->priority;
  }
  return total;
}

static ALWAYS_INLINE void start_beam(ProfileBeamSearch *s) {
  const ReducedInstance *reduced = s->reduced;
  if (supports_axis(reduced, !s->axis)) s->axis = !s->axis;
  s->width = reduced->container[s->axis];
  s->height = reduced->container[!s->axis];
  s->beam_width = CLAMP(3 * s->beam_width / 2, 2, MAX_BEAM_WIDTH);
  reserve_beam(s);
  s->states[0] = (ProfileState){.remaining = UINT64_MAX >> (MAX_ITEMS - reduced->count),
                                .steps = 1 | UINT64_C(1) << s->width,
                                .hash = random_draw_bits(&s->context->random),
                                .slack = (int32_t)reduced->slack,
                                .priority = draw_priorities(s),
                                .trail_index = -1,
                                .released = {(int16_t)s->height}};
  s->state_count = evaluate_state(s, s->states);
  s->depth = s->trail_length = 0;
  s->step_count += STATE_STEPS + reduced->count;
}

/* Runs the y-check on the assignment that ends at trail_index, for about the work of one depth. */
static bool check_assignment(ProfileBeamSearch *s, int trail_index) {
  FixedItem fixed_items[MAX_ITEMS];
  int count = 0;
  for (; trail_index >= 0; trail_index = s->trail[trail_index].parent) {
    ProfileMove move = s->trail[trail_index];
    const ProfileItem *item = &s->items[move.item];
    fixed_items[count++] =
        (FixedItem){.from = move.x,
                    .to = move.x + item->sizes[move.orientation][s->axis],
                    .height = item->sizes[move.orientation][!s->axis],
                    .slot = item->slot,
                    .is_rotated = item->type->orientations[move.orientation].is_rotated};
  }
  Work limit = s->context->limit; /* a slice must not cut the check short */
  s->context->limit = s->context->work_done + 3 * count + 2 * s->beam_width;
  bool is_packed = ycheck_decide(s->context, fixed_items, count, s->height) == PACKING_FEASIBLE;
  s->context->limit = limit;
  if (is_packed) ycheck_store_positions(fixed_items, count, s->axis, s->reduced);
  return is_packed;
}

/* Writes the child, and the trail entry after the last. False if an equal state was seen. */
static ALWAYS_INLINE bool apply_move(ProfileBeamSearch *s, ProfileMove move, ProfileState *child) {
  const ProfileState *parent = &s->states[move.parent];
  const ProfileItem *item = &s->items[move.item];
  int32_t width = item->sizes[move.orientation][s->axis];
  int32_t height = item->sizes[move.orientation][!s->axis], end = move.x + width;
  uint64_t factor =
      s->reduced->count - s->depth < UNMERGED_ITEM_COUNT ? item->hash : (uint64_t)height;
  uint64_t hash =
      parent->hash + item->hash + factor * (s->column_hashes[end] - s->column_hashes[move.x]);
  uint64_t *seen = &s->hashes[hash >> s->hash_shift];
  s->step_count++;
  if (*seen == hash) return false;
  s->step_count += STATE_STEPS;
  *child = *parent;
  child->hash = *seen = hash;
  while (get_current_column(child) < move.x) close_column(s, child);
  child->released[move.x] = (int16_t)(child->released[move.x] - height);
  child->released[end] = (int16_t)(child->released[end] + height);
  child->steps |= UINT64_C(1) << end;
  child->remaining ^= UINT64_C(1) << move.item;
  child->priority -= item->priority;
  child->slack -= width * height - (int32_t)item->type->area;
  child->trail_index = s->trail_length;
  move.parent = parent->trail_index;
  s->trail[s->trail_length] = move;
  return true;
}

/* Fills `next` with the children of the best moves. Returns their number, or -1 for a packing. */
static ALWAYS_INLINE int select_children(ProfileBeamSearch *s) {
  float tapered_width = (float)s->beam_width;
  for (int k = s->reduced->count - s->depth; k > FULL_WIDTH_ITEM_COUNT; k--) tapered_width *= 0.8F;
  int count = 0, max_count = MIN(2 + (int)tapered_width, s->beam_width);
  for (int word = 0; word < BUCKET_COUNT / 64; word++)
    FOR_EACH_BIT (bit, s->used_buckets[word])
      for (int k = s->bucket_heads[64 * word + bit]; k >= 0; k = s->bucket_links[k]) {
        ProfileState *child = &s->next[count];
        if (!apply_move(s, s->moves[k], child)) continue;
        if (!child->remaining && check_assignment(s, child->trail_index)) return -1;
        if (!child->remaining || !evaluate_state(s, child)) continue;
        s->trail_length++;
        if (++count == max_count) return count;
      }
  return count;
}

/* Starts one more item in every state, and keeps the best. Returns true if it has a packing. */
VECTORISED static bool advance_beam(ProfileBeamSearch *s) {
  if (s->state_count == 0) start_beam(s);
  memset(s->used_buckets, 0, sizeof s->used_buckets);
  s->move_count = 0;
  s->depth++;
  ProfileState *parents = s->states;
  float base_score = get_slack_value(s, parents->slack - parents->expected_waste) - parents->score;
  for (int parent = 0; parent < s->state_count; parent++) list_moves(s, parent, base_score);
  s->state_count = select_children(s);
  s->states = s->next;
  s->next = parents;
  return s->state_count < 0;
}

bool profile_beam_run(ProfileBeamSearch *s) {
  bool is_packed = false;
  while (!is_packed && context_has_budget(s->context)) {
    is_packed = advance_beam(s);
    context_charge_work(s->context, s->step_count / STEPS_PER_WORK);
    s->step_count %= STEPS_PER_WORK;
  }
  return is_packed;
}
