/* In a left-justified packing, every item starts at column 0 or where another ends. The placed
 * items all start at or before the current column, so the occupied height of the later columns is a
 * nonincreasing step function, the profile.
 *
 * An assignment gives every item its columns without overloading a column. Most infeasible
 * instances have none. Two rules are valid only for the existence of an assignment: the memo, and
 * skipping an item that could have started earlier. Each is applied only to subtrees in which no
 * assignment was found. */
#include "packing/exact/branch_and_bound.h"

#include <stdckdint.h>

#include "base/simd.h"
#include "packing/exact/ycheck.h"
#include "packing/priority_sort.h"
#include "packing/subset_sums.h"

#include <glib.h>
#include <math.h>

enum { MAX_TRACKED_TYPES = 31 };

typedef struct {
  int32_t end, free; /* the columns up to `end` have this much height free */
} ProfileStep;

/* An item type, in the linked list of those with unplaced items. */
typedef struct RemainingItems {
  struct RemainingItems *next, *previous;
  int32_t width[2], height[2]; /* by orientation; a single orientation is given twice */
  int32_t min_width, min_height;
  uint8_t width_shift[2], height_shift[2]; /* the sizes, or 0 where they exceed MAX_WORD_SUM */
  int remaining_count;
  uint64_t code; /* of one item, in the mixed-radix number that encodes the placed items */
  const ItemType *type;
} RemainingItems;

/* The branch that a node was in when the budget ran out. */
typedef struct {
  RemainingItems *entry; /* the sentinel, if the node was closing its column */
  int orientation;
  int64_t branch_assignment_count, column_assignment_count; /* on entering each */
} SuspendedNode;

struct BranchAndBound {
  PackingContext *context;
  const ReducedInstance *reduced;
  int axis;
  int32_t width, height;
  RemainingItems list;     /* the sentinel of the list */
  RemainingItems *entries; /* by item type */
  FixedItem *items;
  int placed_count;
  int64_t assignment_count; /* found so far, including branches that a y-check pruned */
  int checked_count;        /* the first checked_count items have passed the y-check */
  Work node_work;

  /* The path to the node at which the search resumes, by depth. Null if it restarts instead. */
  SuspendedNode *path;
  int path_length, depth;
  int replay_length; /* the nodes of `path` that the current run has yet to re-enter */

  /* Symmetry breaking: one of two mirror images wastes no more before `half` than after it, and so
   * leaves reserved_slack for the later columns. If `half` is 0, an item of the first type must
   * instead start in the first half. */
  int32_t half;
  int64_t reserved_slack;

  FailureMemo *memo; /* null if the code does not fit in a word */
  uint32_t owner;
  int memo_bits, end_bits, free_bits;
  uint64_t code;
};

/* A column at which items may start. */
typedef struct {
  int32_t x;
  int32_t max_excluded_height; /* items no higher than this could have started earlier */
  int64_t assignment_count;    /* its value on entering the column */
} StartColumn;

BranchAndBound *branch_and_bound_new(PackingContext *context, FailureMemo *memo,
                                     const ReducedInstance *reduced, int axis, bool restarts) {
  BranchAndBound *s = ALLOCATE(context, BranchAndBound, 1);
  RemainingItems *entries = ALLOCATE(context, RemainingItems, reduced->type_count);
  *s = (BranchAndBound){.context = context,
                        .reduced = reduced,
                        .axis = axis,
                        .width = reduced->container[axis],
                        .height = reduced->container[!axis],
                        .entries = entries,
                        .items = ALLOCATE(context, FixedItem, reduced->count),
                        .node_work = 1 + reduced->type_count / 32,
                        .memo = memo,
                        .owner = memo_new_owner(memo),
                        .end_bits = (int)g_bit_storage(reduced->container[axis]),
                        .free_bits = (int)g_bit_storage(reduced->container[!axis])};
  /* A node places an item, or closes a column and so passes the end of one. */
  if (!restarts) s->path = ALLOCATE(context, SuspendedNode, 2 * reduced->count + 1);
  uint64_t code = 1;
  bool has_equal_areas =
      true; /* no orientation takes more area than another, so all the slack is waste */
  for (int k = 0; k < reduced->type_count; k++) {
    const ItemType *type = &reduced->types[k];
    const int32_t *first = type->orientations[0].size,
                  *last = item_type_get_last_orientation(type)->size;
    entries[k] = (RemainingItems){.width = {first[axis], last[axis]},
                                  .height = {first[!axis], last[!axis]},
                                  .min_width = item_type_get_min_size(type, axis),
                                  .min_height = item_type_get_min_size(type, !axis),
                                  .code = code,
                                  .type = type};
    for (int m = 0; m < 2; m++) {
      entries[k].width_shift[m] = entries[k].width[m] > MAX_WORD_SUM ? 0 : entries[k].width[m];
      entries[k].height_shift[m] = entries[k].height[m] > MAX_WORD_SUM ? 0 : entries[k].height[m];
    }
    if (ckd_mul(&code, code, type->count + 1)) s->memo = nullptr;
    has_equal_areas &= orientation_get_area(type->orientations) ==
                       orientation_get_area(item_type_get_last_orientation(type));
  }
  if (has_equal_areas && reduced->slack > 0) {
    s->half = s->width / 2;
    s->reserved_slack = reduced->slack - reduced->slack / 2;
  }
  return s;
}

/* Lists the item types with the large ones first, with noise if the search restarts. The memo is
 * valid for any order. */
static void reset_remaining_items(BranchAndBound *s) {
  int count = s->reduced->type_count;
  PriorityEntry *order = ALLOCATE(s->context, PriorityEntry, count);
  for (int k = 0; k < count; k++) {
    int64_t factor = s->path ? 1 : random_draw_between(&s->context->random, 64, 192);
    order[k] = (PriorityEntry){s->entries[k].type->area * factor, 0, k};
  }
  context_charge_work(s->context, 1 + count / 4);
  priority_sort(order, count);
  RemainingItems *last = &s->list;
  for (int k = 0; k < count; k++) {
    RemainingItems *entry = &s->entries[order[k].index];
    entry->remaining_count = entry->type->count;
    entry->previous = last;
    last = last->next = entry;
  }
  last->next = &s->list;
  s->list.previous = last;
  s->placed_count = s->checked_count = 0;
  s->code = 0;
}

static ALWAYS_INLINE void place_item(BranchAndBound *s, RemainingItems *entry, int orientation,
                                     int32_t x) {
  const ItemType *type = entry->type;
  s->items[s->placed_count++] =
      (FixedItem){.from = x,
                  .to = x + entry->width[orientation],
                  .height = entry->height[orientation],
                  .delivery_index = type->delivery_index,
                  .slot = type->first + --entry->remaining_count,
                  .is_rotated = type->orientations[orientation].is_rotated};
  s->code += entry->code;
  if (entry->remaining_count > 0) return;
  entry->previous->next = entry->next;
  entry->next->previous = entry->previous;
}

static ALWAYS_INLINE void unplace_item(BranchAndBound *s, RemainingItems *entry) {
  s->placed_count--;
  s->checked_count = MIN(s->checked_count, s->placed_count);
  s->code -= entry->code;
  if (entry->remaining_count++ == 0) entry->previous->next = entry->next->previous = entry;
}

static ALWAYS_INLINE void add_to_profile(const BranchAndBound *s, const ProfileStep *steps,
                                         int32_t end, int32_t height, ProfileStep *out) {
  for (; steps->end < end; steps++) *out++ = (ProfileStep){steps->end, steps->free - height};
  *out++ = (ProfileStep){end, steps->free - height};
  if (end == s->width) return;
  for (steps += steps->end == end; steps->end < s->width; steps++) *out++ = *steps;
  *out = *steps;
}

/* Bounds from the unplaced items. */
typedef struct {
  SubsetSums rows, columns;
  uint64_t starting; /* the sums of the heights of those that may still start at this column */
  int32_t max_width;
  int64_t middle; /* the total height of those that must cover the middle of the remaining width */
} ResidualBounds;

/* For the first MAX_TRACKED_TYPES entries, `later` receives the sums of the heights that may follow
 * one of its items. */
static ALWAYS_INLINE ResidualBounds compute_residual_bounds(const BranchAndBound *s,
                                                            int32_t remaining_width,
                                                            const RemainingItems *first,
                                                            uint64_t *later) {
  ResidualBounds bounds = {.rows = SUBSET_SUMS_EMPTY, .columns = SUBSET_SUMS_EMPTY, .starting = 1};
  for (const RemainingItems *entry = s->list.previous; entry != &s->list; entry = entry->previous) {
    const uint8_t *width = entry->width_shift, *height = entry->height_shift;
    bounds.max_width = MAX(bounds.max_width, entry->min_width);
    bounds.rows.min_size = MIN(bounds.rows.min_size, entry->min_width);
    bounds.columns.min_size = MIN(bounds.columns.min_size, entry->min_height);
    bounds.middle += (int64_t)entry->remaining_count * entry->min_height *
                     (2 * entry->min_width > remaining_width);
    int copies = MIN(entry->remaining_count, MAX_WORD_SUM);
    do {
      later[MIN(entry - s->entries, MAX_TRACKED_TYPES)] = bounds.columns.sums;
      bounds.rows.sums |= bounds.rows.sums << width[0] | bounds.rows.sums << width[1];
      bounds.columns.sums |= bounds.columns.sums << height[0] | bounds.columns.sums << height[1];
    } while (--copies > 0);
    bounds.starting = entry == first ? bounds.columns.sums : bounds.starting;
  }
  return bounds;
}

/* Whether the unplaced items must exceed the width, or waste more than the slack in the remaining
 * columns or in the rows. Each step of the profile is a band of rows that is free from that step to
 * the end. */
static ALWAYS_INLINE bool is_pruned(const BranchAndBound *s, int32_t x,
                                    const ResidualBounds *bounds, const ProfileStep *steps,
                                    int64_t slack) {
  if (x + bounds->max_width > s->width) return true;
  int64_t row_waste = 0, column_waste = 0, early_waste = 0;
  if (steps->free <= MAX_WORD_SUM) { /* nothing else starts before the next item ends */
    int64_t gap = sums_get_gap(bounds->starting, steps->free) -
                  sums_get_gap(bounds->columns.sums, steps->free);
    int32_t columns = MIN(bounds->rows.min_size, steps->end - x);
    column_waste = gap * columns;
    early_waste = gap * MIN(columns, s->half - x);
  }
  bool is_overloaded = false;
  for (int32_t from = x, centre = (x + s->width - 1) / 2, free = 0; from < s->width; steps++) {
    int64_t gap = subset_sums_get_gap(bounds->columns, steps->free);
    int32_t early = MIN(steps->end, s->half) - from;
    is_overloaded |= (from <= centre) & (centre < steps->end) & (bounds->middle > steps->free);
    column_waste += gap * (steps->end - from);
    early_waste += gap * MAX(early, 0);
    row_waste += subset_sums_get_gap(bounds->rows, s->width - from) * (steps->free - free);
    from = steps->end;
    free = steps->free;
  }
  return is_overloaded | (MAX(row_waste, column_waste) > slack) |
         ((x < s->half) & (early_waste > slack - s->reserved_slack));
}

static ALWAYS_INLINE bool compute_memo_key(const BranchAndBound *s, int32_t x,
                                           const ProfileStep *steps, MemoKey *key) {
  unsigned __int128 profile = 0;
  int step_bits = s->end_bits + s->free_bits, bits = 0;
  for (int32_t from = x; from < s->width && steps->free < s->height; from = steps++->end) {
    profile =
        profile << (step_bits & 63) | (uint64_t)(steps->end - x) << s->free_bits | steps->free;
    bits += step_bits;
  }
  *key = (MemoKey){{s->code, (uint64_t)profile, (uint64_t)(profile >> 64)}};
  return s->memo && bits <= 128;
}

/* False if the placed items fail the y-check, or the budget is exhausted. */
static bool passes_ycheck(BranchAndBound *s) {
  if (s->checked_count == s->placed_count) return true;
  if (ycheck_decide(s->context, s->items, s->placed_count, s->height) != PACKING_FEASIBLE)
    return false;
  s->checked_count = s->placed_count;
  return true;
}

static bool enter_column(BranchAndBound *s, int32_t x, int32_t max_excluded_height,
                         const ProfileStep *steps, int64_t slack);

/* Starts no more items at the column, and advances to the next end of an item. */
static ALWAYS_INLINE bool close_column(BranchAndBound *s, const StartColumn *column,
                                       const ProfileStep *steps, int64_t slack) {
  int32_t x = column->x;
  int64_t free = steps->free;
  if (x < s->half && free * (MIN(steps->end, s->half) - x) > slack - s->reserved_slack)
    return false;
  slack -= free * (steps->end - x);
  if (slack < 0 || steps->end == s->width) return false;
  if (s->assignment_count > column->assignment_count)
    return enter_column(s, steps->end, 0, steps + 1, slack);
  for (const RemainingItems *entry = s->list.next; entry != &s->list; entry = entry->next)
    if (entry->height[0] <= free && x + entry->width[0] <= steps->end) return false;
  return enter_column(s, steps->end, steps->free, steps + 1, slack);
}

/* Records the branch of the node at s->depth. The deepest node does so first. */
static void suspend_node(BranchAndBound *s, SuspendedNode node) {
  if (!s->path) return;
  s->path[s->depth] = node;
  s->path_length = MAX(s->path_length, s->depth + 1);
}

/* Branches on the items that start at the column, from this entry and orientation on, and then
 * closes the column. */
VECTORISED static bool branch_at_column(BranchAndBound *s, const StartColumn *column,
                                        RemainingItems *entry, int orientation,
                                        const ProfileStep *steps, int64_t slack) {
  if (s->placed_count == s->reduced->count) {
    s->assignment_count++;
    return passes_ycheck(s);
  }
  if (s->replay_length == 0 && !context_charge_work(s->context, s->node_work)) return false;
  int32_t x = column->x;
  uint64_t later[MAX_TRACKED_TYPES + 1];
  ResidualBounds residual = compute_residual_bounds(s, s->width - x, entry, later);
  if (is_pruned(s, x, &residual, steps, slack)) return false;
  int64_t gap_width = MIN(residual.rows.min_size, steps->end - x), allowed = slack;
  if (x + gap_width <= s->half) allowed -= s->reserved_slack;
  const SuspendedNode *resumed = s->replay_length > 0 ? &s->path[s->depth] : nullptr;
  if (resumed) {
    s->replay_length--;
    entry = resumed->entry;
    orientation = resumed->orientation;
  }
  ScratchStack mark = s->context->scratch;
  ProfileStep *next = ALLOCATE(s->context, ProfileStep, MIN(s->placed_count + 2, s->width));
  for (; entry != &s->list; entry = entry->next, orientation = 0)
    for (; orientation < entry->type->orientation_count; orientation++) {
      int32_t width = entry->width[orientation], height = entry->height[orientation],
              rest = steps->free - height;
      if (rest < 0 || height <= column->max_excluded_height || x + width > s->width) continue;
      if (rest <= MAX_WORD_SUM && entry - s->entries < MAX_TRACKED_TYPES &&
          sums_get_gap(later[entry - s->entries], rest) * gap_width > allowed)
        continue;
      int64_t before = s->assignment_count, excess = (int64_t)width * height - entry->type->area;
      if (resumed) before = resumed->branch_assignment_count;
      resumed = nullptr;
      add_to_profile(s, steps, x + width, height, next);
      s->depth++;
      place_item(s, entry, orientation, x);
      bool more = entry->remaining_count > 0;
      if (branch_at_column(s, column, more ? entry : entry->next, more ? orientation : 0, next,
                           slack - excess))
        return true;
      s->depth--;
      unplace_item(s, entry);
      if (context_has_budget(s->context) && (s->assignment_count == before || passes_ycheck(s)))
        continue;
      if (!context_has_budget(s->context))
        suspend_node(s, (SuspendedNode){entry, orientation, before, column->assignment_count});
      s->context->scratch = mark;
      return false;
    }
  s->context->scratch = mark;
  s->depth++;
  if (close_column(s, column, steps, slack)) return true;
  s->depth--;
  if (!context_has_budget(s->context))
    suspend_node(s, (SuspendedNode){entry, .column_assignment_count = column->assignment_count});
  return false;
}

static bool enter_column(BranchAndBound *s, int32_t x, int32_t max_excluded_height,
                         const ProfileStep *steps, int64_t slack) {
  const RemainingItems *first = s->entries;
  if (!s->half && first->remaining_count == first->type->count &&
      2 * x + first->min_width > s->width)
    return false;
  MemoKey key;
  MemoEntry *memo_slot =
      compute_memo_key(s, x, steps, &key) ? memo_get_entry(s->memo, &key, s->memo_bits) : nullptr;
  bool is_resumed = s->replay_length > 0;
  if (!is_resumed && memo_slot && memo_entry_matches(memo_slot, s->owner, &key) &&
      memo_slot->column <= x)
    return false;
  if (!is_resumed && s->reduced->lifo && !passes_ycheck(s)) {
    s->assignment_count++;
    return false;
  }
  StartColumn column = {x, max_excluded_height,
                        is_resumed ? s->path[s->depth].column_assignment_count
                                   : s->assignment_count};
  if (branch_at_column(s, &column, s->list.next, 0, steps, slack)) return true;
  if (memo_slot && s->assignment_count == column.assignment_count && context_has_budget(s->context))
    *memo_slot = (MemoEntry){key, s->owner, x};
  return false;
}

static PackingStatus run_single_search(BranchAndBound *s) {
  ScratchStack mark = s->context->scratch;
  if (s->path_length == 0) reset_remaining_items(s);
  s->replay_length = s->path_length;
  s->path_length = s->depth = 0;
  bool packed = enter_column(s, 0, 0, &(ProfileStep){s->width, s->height}, s->reduced->slack);
  s->context->scratch = mark;
  if (!packed) return context_has_budget(s->context) ? PACKING_INFEASIBLE : PACKING_UNKNOWN;
  ycheck_store_positions(s->items, s->placed_count, s->axis, s->reduced);
  return PACKING_FEASIBLE;
}

/* The time to find a packing is heavy-tailed, so a search that restarts gives a third of the budget
 * to short runs. */
PackingStatus branch_and_bound_run(BranchAndBound *s) {
  Work allowed = s->context->limit - s->context->work_done;
  s->memo_bits = allowed < 1 << 13 ? 10 : allowed < 1 << 19 ? 14 : MEMO_BITS;
  if (s->memo) memo_reserve(s->memo, s->memo_bits);
  if (s->path) return run_single_search(s);
  Work probe = (Work)(16 * sqrt(fmax((double)allowed, 1)));
  for (Work remaining_count = allowed / 3; remaining_count >= probe; remaining_count -= probe) {
    Work limit = context_limit_work(s->context, probe);
    PackingStatus status = run_single_search(s);
    s->context->limit = limit;
    if (status || !context_has_budget(s->context)) return status;
  }
  return run_single_search(s);
}
