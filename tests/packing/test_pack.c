/* Each method of the packer, alone, against brute force. */
#include "support/test.h"

#include "base/random.h"
#include "packing/bounds/dff.h"
#include "packing/exact/branch_and_bound.h"
#include "packing/exact/conflict.h"
#include "packing/heuristics/bottom_left.h"
#include "packing/packer_config.h"
#include "packing/strip.h"
#include "support/solve_case.h"

enum { MAX_ITEM_COUNT = 8, MAX_SIDE = 8, VARIANT_COUNT = 4 };

/* Fewer than a fifth of a series would leave too few loads of each variant. */
static int scale_load_count(int count) { return MAX(count / 5, series_scale_count(count)); }

static int load_count; /* of the shared samples */

typedef struct {
  PackingInstance load;
  PackingItem items[MAX_ITEM_COUNT];
  bool fits;
} LoadSample;

typedef struct {
  int32_t x, y, width, length;
} TestBox;

static TestBox get_box(const PackingItem *item, Position at) {
  return at.is_rotated ? (TestBox){at.x, at.y, item->length, item->width}
                       : (TestBox){at.x, at.y, item->width, item->length};
}

/* Whether item i is placed validly with respect to those before it. */
static bool is_placed_validly(const PackingInstance *load, const Position *positions, int i) {
  const PackingItem *item = &load->items[i];
  TestBox a = get_box(item, positions[i]);
  if (positions[i].is_rotated && !item->rotate) return false;
  if (a.x < 0 || a.y < 0 || a.x + a.width > load->width || a.y + a.length > load->length)
    return false;
  for (int j = 0; j < i; j++) {
    TestBox b = get_box(&load->items[j], positions[j]);
    if (a.x >= b.x + b.width || b.x >= a.x + a.width) continue;
    int order = load->lifo ? item->delivery_index - load->items[j].delivery_index : 0;
    if (!(order <= 0 && a.y >= b.y + b.length) && !(order >= 0 && b.y >= a.y + a.length))
      return false;
  }
  return true;
}

static void assert_packed(const PackingInstance *load, const Position *positions) {
  for (int i = 0; i < load->count; i++) assert_true(is_placed_validly(load, positions, i));
}

/* Tries every position of item i. `occupied` has a bit for each cell that earlier items cover. */
static bool pack_by_brute_force(const PackingInstance *load, Position *positions, int i,
                                uint64_t occupied) {
  static_assert(MAX_SIDE * MAX_SIDE <= 64);
  if (i >= load->count || i >= MAX_ITEM_COUNT) return true;
  for (int is_rotated = 0; is_rotated <= load->items[i].rotate; is_rotated++) {
    TestBox box = get_box(&load->items[i], (Position){.is_rotated = is_rotated});
    if (is_rotated && box.width == box.length) break;
    uint64_t cells = 0;
    for (int32_t y = 0; y < box.length; y++)
      cells |= ((UINT64_C(1) << box.width) - 1) << y * MAX_SIDE;
    for (int32_t x = 0; x + box.width <= load->width; x++)
      for (int32_t y = 0; y + box.length <= load->length; y++) {
        uint64_t covered = cells << (y * MAX_SIDE + x);
        if (covered & occupied) continue;
        positions[i] = (Position){x, y, is_rotated};
        if (is_placed_validly(load, positions, i) &&
            pack_by_brute_force(load, positions, i + 1, occupied | covered))
          return true;
      }
  }
  return false;
}

static int compare_areas(const void *first, const void *second) {
  const PackingItem *a = first, *b = second;
  return b->width * b->length - a->width * a->length;
}

/* Nearly full floors, with identical items, equal delivery indices, and a mix of rotatable and
 * fixed items. */
static void draw_sample(Random *random, bool rotate, bool lifo, LoadSample *sample) {
  PackingInstance *load = &sample->load;
  *load = (PackingInstance){random_draw_between(random, 3, MAX_SIDE),
                            random_draw_between(random, 3, MAX_SIDE), lifo, 0, sample->items};
  int free = load->width * load->length, stop_count = random_draw_between(random, 2, 8);
  int longest = random_draw_between(random, 3, MAX_SIDE);
  for (int tries = 0; tries < 24 && load->count < MAX_ITEM_COUNT; tries++) {
    PackingItem item = {random_draw_between(random, 1, MIN(load->width, longest)),
                        random_draw_between(random, 1, MIN(load->length, longest)),
                        rotate && random_draw_below(random, 4),
                        random_draw_below(random, stop_count)};
    if (load->count > 0 && random_draw_below(random, 5) == 0) item = sample->items[load->count - 1];
    int area = item.width * item.length;
    if (area > free || 3 * area > load->width * load->length + 6) continue;
    free -= area;
    sample->items[load->count++] = item;
  }
  qsort(sample->items, load->count, sizeof *sample->items, compare_areas);
  Position positions[MAX_ITEM_COUNT];
  sample->fits = pack_by_brute_force(load, positions, 0, 0);
}

static int draw_samples(void **state) {
  load_count = scale_load_count(3000);
  LoadSample *samples = *state = g_new(LoadSample, load_count);
  Random random = {1};
  for (int k = 0; k < load_count; k++) draw_sample(&random, k & 1, k & 2, &samples[k]);
  return 0;
}

static int free_samples(void **state) {
  g_free(*state);
  return 0;
}

typedef struct {
  int feasible[VARIANT_COUNT], infeasible[VARIANT_COUNT], unknown[VARIANT_COUNT];
} StatusCounts;

/* Scales the sizes so that they have no common divisor, without changing what fits in a row. */
static PackingInstance scale_load(const PackingInstance *load, int32_t factor, PackingItem *items) {
  for (int i = 0; i < load->count; i++) {
    items[i] = load->items[i];
    items[i].width = items[i].width * factor + (factor > 1) * (i % 2);
    items[i].length = items[i].length * factor + (factor > 1) * (i % 3 == 0);
  }
  return (PackingInstance){load->width * factor + factor - 1, load->length * factor + factor - 1,
                           load->lifo, load->count, items};
}

/* Decides the samples first .. end - 1, and fails on a wrong answer. */
static StatusCounts count_statuses_in_range(const LoadSample *samples, int first, int end,
                                            PackerConfig config, Work budget, int32_t factor) {
  Packer *packer = packer_new(1, nullptr);
  StatusCounts counts = {};
  for (int k = first; k < end; k++) {
    PackingItem items[MAX_ITEM_COUNT];
    Position positions[MAX_ITEM_COUNT];
    PackingInstance load = scale_load(&samples[k].load, factor, items);
    PackingStatus status =
        pack_decide_with_config(packer, &load, config, budget, nullptr, positions);
    if (status == PACKING_FEASIBLE) assert_packed(&load, positions);
    if (status == (samples[k].fits ? PACKING_INFEASIBLE : PACKING_FEASIBLE))
      fail_msg("wrong on load %d", k);
    (status == PACKING_FEASIBLE     ? counts.feasible
     : status == PACKING_INFEASIBLE ? counts.infeasible
                                    : counts.unknown)[k % VARIANT_COUNT]++;
  }
  packer_free(packer);
  return counts;
}

static StatusCounts count_statuses(const LoadSample *samples, PackerConfig config, Work budget,
                                   int32_t factor) {
  return count_statuses_in_range(samples, 0, load_count, config, budget, factor);
}

/* Checks the first `variants` variants; the last two have LIFO. */
static void assert_complete(const LoadSample *samples, PackerConfig config, int variants) {
  StatusCounts counts = count_statuses(samples, config, WORK_UNLIMITED, 1);
  for (int variant = 0; variant < VARIANT_COUNT; variant++) {
    assert_true(counts.infeasible[variant] > load_count / 100);
    if (variant < variants) assert_int_equal(counts.unknown[variant], 0);
  }
}

static void test_each_exact_method_is_complete(void **state) {
  for (unsigned tighten = 0; tighten <= METHOD_TIGHTEN; tighten += METHOD_TIGHTEN) {
    assert_complete(*state, (PackerConfig){.methods = tighten | METHOD_BENDERS_ACROSS},
                    VARIANT_COUNT);
    assert_complete(*state, (PackerConfig){.methods = tighten | METHOD_BRANCHING_ACROSS},
                    VARIANT_COUNT);
    assert_complete(*state, (PackerConfig){.methods = tighten | METHOD_BENDERS_ALONG}, 2);
    assert_complete(*state, (PackerConfig){.methods = tighten | METHOD_BRANCHING_ALONG}, 2);
  }
}

/* Runs a resuming search in slices of `slice` work, which grows by 1 so that a y-check can finish.
 * Adds the number of slices to *slice_count. */
static PackingStatus run_in_slices(const PackingInstance *load, int axis, Work slice,
                                   PackingContext context, FailureMemo *memo, int *slice_count) {
  ReducedInstance reduced;
  if (!reduced_init(&context, load, &reduced)) return PACKING_INFEASIBLE;
  BranchAndBound *search = branch_and_bound_new(&context, memo, &reduced, axis, false);
  PackingStatus status = PACKING_UNKNOWN;
  for (; !status; slice++, ++*slice_count) {
    context.limit = context.work_done + slice;
    status = branch_and_bound_run(search);
  }
  Position positions[MAX_ITEM_COUNT];
  if (status == PACKING_FEASIBLE) {
    reduced_get_positions(&reduced, positions);
    assert_packed(load, positions);
  }
  return status;
}

static void test_resumed_branching_matches_brute_force(void **state) {
  const LoadSample *samples = *state;
  ScratchStack scratch = scratch_new();
  PackingContext context = context_init(scratch, 1, WORK_UNLIMITED, nullptr);
  FailureMemo memo = {};
  int slice_count = 0;
  for (int k = 0; k < load_count; k++)
    for (int axis = ACROSS; axis <= (samples[k].load.lifo ? ACROSS : ALONG); axis++)
      assert_int_equal(run_in_slices(&samples[k].load, axis, k % 5, context, &memo, &slice_count),
                       samples[k].fits ? PACKING_FEASIBLE : PACKING_INFEASIBLE);
  assert_true(slice_count > 5 * load_count);
  memo_clear(&memo);
  scratch_free(scratch);
}

static void test_initial_cuts_preserve_status(void **state) {
  assert_complete(*state, (PackerConfig){.methods = METHODS_BENDERS, .initial_cuts = 8},
                  VARIANT_COUNT);
}

/* Each factor above 1 takes a third of the samples, as large sizes make the searches slower. */
static void test_scaled_floors_are_decided(void **state) {
  const unsigned methods[] = {METHODS_ALL, METHODS_BLUE, METHOD_BRANCHING_ACROSS};
  const int32_t factors[] = {9, 50, 1000000};
  for (size_t m = 0; m < G_N_ELEMENTS(methods); m++) {
    PackerConfig config = {.methods = methods[m]};
    assert_complete(*state, config, VARIANT_COUNT);
    for (int k = 0; k < 3; k++) {
      StatusCounts counts = count_statuses_in_range(
          *state, k * load_count / 3, (k + 1) * load_count / 3, config, WORK_UNLIMITED, factors[k]);
      for (int variant = 0; variant < VARIANT_COUNT; variant++) {
        assert_true(counts.infeasible[variant] > load_count / 300);
        assert_int_equal(counts.unknown[variant], 0);
      }
    }
  }
}

/* Benders needs few columns, so it can only decide these once they are rescaled. */
static void test_rescaling_preserves_status(void **state) {
  PackerConfig config = {.methods = METHOD_RESCALE | METHOD_BENDERS_ACROSS};
  StatusCounts counts = count_statuses(*state, config, WORK_UNLIMITED, 1000);
  for (int variant = 0; variant < VARIANT_COUNT; variant++) {
    assert_true(counts.infeasible[variant] > load_count / 100);
    assert_int_equal(counts.unknown[variant], 0);
  }
}

/* The budget ends it on loose loads, which have too many states. It applies only if the delivery
 * indices differ. */
static void test_skyline_dp_matches_brute_force(void **state) {
  StatusCounts all =
      count_statuses(*state, (PackerConfig){.methods = METHODS_ALL}, WORK_UNLIMITED, 1);
  StatusCounts dp = count_statuses(*state, (PackerConfig){.methods = METHOD_SKYLINE_DP}, 6000, 1);
  for (int variant = 2; variant < VARIANT_COUNT; variant++) {
    assert_true(dp.infeasible[variant] > 0.9 * all.infeasible[variant]);
    assert_true(dp.feasible[variant] > 0.5 * all.feasible[variant]);
  }
}

enum { MAX_PALLET_COUNT = 64 };

/* Appends a stop with up to three pallets or, less often, long goods. Sizes are in units of 50 mm.
 */
static void add_random_stop(Random *random, bool rotate, PackingInstance *load,
                            PackingItem *items) {
  static const int32_t sizes[][2] = {{16, 24}, {16, 24}, {16, 24}, {16, 24}, {20, 24}, {20, 24},
                                     {24, 20}, {12, 16}, {12, 16}, {22, 22}, {19, 38}, {8, 60}};
  int32_t delivery_index = load->count;
  const int32_t *size = nullptr;
  for (int k = random_draw_between(random, 1, 3); k > 0; k--) {
    if (!size || size[1] > 24 || random_draw_below(random, 4) == 0)
      size = sizes[random_draw_below(random, G_N_ELEMENTS(sizes))];
    items[load->count++] = (PackingItem){size[0], size[1], rotate, delivery_index};
  }
}

/* Returns the status at the first length at which the method finds no packing. */
static PackingStatus shorten_while_feasible(Packer *packer, PackingInstance *load, unsigned method,
                                            Work budget) {
  for (Position positions[MAX_PALLET_COUNT];; load->length--) {
    PackingStatus status = pack_decide_with_config(packer, load, (PackerConfig){.methods = method},
                                                   budget, nullptr, positions);
    if (status != PACKING_FEASIBLE) return status;
    assert_packed(load, positions);
  }
}

/* Too large for brute force. The length is lowered until the DP refutes it, which is where an
 * invalid bound or dominance rule would show. Benders and the heuristic must not find a packing
 * there. */
static void test_skyline_dp_agrees_at_minimum_length(void **) {
  Packer *packer = packer_new(1, nullptr);
  Random random = {5};
  int confirmed_count = 0;
  for (int k = 0; k < scale_load_count(300); k++) {
    PackingItem items[MAX_PALLET_COUNT];
    Position positions[MAX_PALLET_COUNT];
    PackingInstance load = {random_draw_between(&random, 40, 56), 150, true, 0, items};
    while (load.count < 7 + k % 4) add_random_stop(&random, k % 3 == 0, &load, items);
    shorten_while_feasible(packer, &load, METHOD_HEURISTIC, 200);
    if (shorten_while_feasible(packer, &load, METHOD_SKYLINE_DP, 20000) == PACKING_UNKNOWN)
      continue;
    PackingStatus status = pack_decide_with_config(
        packer, &load, (PackerConfig){.methods = METHODS_ALL & ~METHOD_SKYLINE_DP}, 30000, nullptr,
        positions);
    assert_int_not_equal(status, PACKING_FEASIBLE);
    confirmed_count += status == PACKING_INFEASIBLE;
  }
  assert_true(confirmed_count > scale_load_count(200));
  packer_free(packer);
}

/* Trailers that are 90 to 95% full. With a scale above 1 the floor is too wide for exact samples.
 */
static void test_full_trailers_are_packed_within_small_budget(void **) {
  Packer *packer = packer_new(1, nullptr);
  for (int32_t scale = 1; scale <= 1001; scale += 1000) {
    Random random = {6};
    int packed_count = 0;
    for (int k = 0; k < scale_load_count(200);) {
      PackingItem items[MAX_PALLET_COUNT], scaled_items[MAX_PALLET_COUNT];
      Position positions[MAX_PALLET_COUNT];
      PackingInstance load = {49, 272, true, 0, items};
      double fill = 0;
      for (int i = 0; fill < 0.9; i++) {
        if (i == load.count) add_random_stop(&random, true, &load, items);
        fill += items[i].width * items[i].length / (49.0 * 272);
        if (fill >= 0.9) load.count = i + 1;
      }
      if (fill > 0.95) continue;
      k++;
      load = scale_load(&load, scale, scaled_items);
      if (pack_decide(packer, &load, 1024, nullptr, positions) != PACKING_FEASIBLE) continue;
      assert_packed(&load, positions);
      packed_count++;
    }
    assert_true(packed_count > scale_load_count(scale == 1 ? 160 : 130));
  }
  packer_free(packer);
}

static void test_each_bound_is_sound_and_effective(void **state) {
  const unsigned methods[] = {METHOD_DFF, METHOD_BARS, METHOD_TIGHTEN, METHOD_CHAIN};
  for (int32_t factor = 1; factor <= 41; factor += 40) {
    StatusCounts plain = count_statuses(*state, (PackerConfig){}, WORK_UNLIMITED, factor);
    for (size_t k = 0; k < G_N_ELEMENTS(methods); k++) {
      StatusCounts counts =
          count_statuses(*state, (PackerConfig){.methods = methods[k]}, WORK_UNLIMITED, factor);
      for (int variant = methods[k] == METHOD_CHAIN ? 2 : 0; variant < VARIANT_COUNT; variant++)
        assert_true(counts.infeasible[variant] > plain.infeasible[variant]);
    }
  }
}

static void test_heuristic_success_rate(void **state) {
  StatusCounts all =
      count_statuses(*state, (PackerConfig){.methods = METHODS_ALL}, WORK_UNLIMITED, 1);
  StatusCounts found = count_statuses(*state, (PackerConfig){.methods = METHOD_HEURISTIC}, 1000, 1);
  for (int variant = 0; variant < VARIANT_COUNT; variant++)
    assert_true(found.feasible[variant] > 0.9 * all.feasible[variant]);
}

/* A factor of 9 makes most floors too long for the subset sums, and some too wide for the beam. */
static void test_profile_beam_success_rate(void **state) {
  const LoadSample *samples = *state;
  int feasible_counts[VARIANT_COUNT] = {};
  for (int k = 0; k < load_count; k++) feasible_counts[k % VARIANT_COUNT] += samples[k].fits;
  for (int32_t factor = 1; factor <= 9; factor += 8) {
    StatusCounts found =
        count_statuses(samples, (PackerConfig){.methods = METHOD_PROFILE_BEAM}, 200, factor);
    for (int variant = 0; variant < 2; variant++)
      assert_true(found.feasible[variant] > (factor == 1 ? 0.98 : 0.7) * feasible_counts[variant]);
  }
}

static void test_exhausted_budget_returns_unknown(void **state) {
  for (unsigned method = METHOD_BARS; method < METHOD_RESCALE; method *= 2)
    for (Work budget = 0; budget < 60; budget += 17) {
      StatusCounts counts = count_statuses(*state, (PackerConfig){.methods = method}, budget, 1);
      assert_true(counts.unknown[0] > 0);
    }
}

static void test_extension_preserves_positions(void **state) {
  Packer *packer = packer_new(1, nullptr);
  int extended = 0;
  for (const LoadSample *sample = *state; sample < (LoadSample *)*state + load_count; sample++) {
    PackingInstance prefix = sample->load;
    Position before[MAX_ITEM_COUNT] = {}, after[MAX_ITEM_COUNT];
    prefix.count /= 2;
    if (pack_decide(packer, &prefix, WORK_UNLIMITED, nullptr, before) != PACKING_FEASIBLE) continue;
    memcpy(after, before, sizeof after);
    if (!pack_extend(packer, &sample->load, prefix.count, after)) continue;
    extended++;
    assert_packed(&sample->load, after);
    for (int i = 0; i < prefix.count; i++)
      assert_true(before[i].x == after[i].x && before[i].y == after[i].y &&
                  before[i].is_rotated == after[i].is_rotated);
  }
  assert_true(extended > load_count / 10);
  packer_free(packer);
}

enum { MAX_GENERATED_ITEMS = 16 };

/* Places random items while they fit, with delivery indices that satisfy LIFO. */
static PackingInstance generate_feasible_load(Random *random, int variant, PackingItem *items) {
  PackingInstance load = {random_draw_between(random, 8, 20), random_draw_between(random, 8, 30),
                          variant & 2, 0, items};
  Position positions[MAX_GENERATED_ITEMS];
  int32_t delivery_index = 100;
  for (int tries = 0; tries < 300 && load.count < MAX_GENERATED_ITEMS; tries++) {
    int i = load.count;
    items[i] =
        (PackingItem){random_draw_between(random, 2, load.width / 2),
                      random_draw_between(random, 2, load.length / 2), variant & 1, delivery_index};
    bool placed = false;
    for (int cell = 0; !placed && cell < load.width * load.length; cell++) {
      positions[i] = (Position){cell % load.width, cell / load.width, false};
      placed = is_placed_validly(&load, positions, i);
    }
    load.count += placed;
    delivery_index -= placed && random_draw_below(random, 2);
  }
  return load;
}

/* Too large for brute force: no method may refute a load that is feasible by construction, and with
 * enlarged items the methods must agree. */
static void test_methods_agree_on_larger_loads(void **) {
  Packer *packer = packer_new(1, nullptr);
  Random random = {2};
  int refuted = 0;
  for (int k = 0; k < scale_load_count(400); k++) {
    PackingItem items[MAX_GENERATED_ITEMS];
    Position positions[MAX_GENERATED_ITEMS];
    PackingInstance load = generate_feasible_load(&random, k % VARIANT_COUNT, items);
    bool grown = k / VARIANT_COUNT % 2;
    items[0].width += grown;
    items[1].length += grown;
    PackingStatus expected = grown ? PACKING_UNKNOWN : PACKING_FEASIBLE;
    for (unsigned method = METHOD_DFF; method < METHODS_ALL; method *= 2) {
      /* A heuristic spends its whole budget on each infeasible load. */
      Work budget = method & (METHOD_HEURISTIC | METHOD_PROFILE_BEAM) ? 500 : 5000;
      PackingStatus status = pack_decide_with_config(
          packer, &load, (PackerConfig){.methods = method}, budget, nullptr, positions);
      if (status == PACKING_FEASIBLE) assert_packed(&load, positions);
      if (status && expected) assert_int_equal(status, expected);
      if (status) expected = status;
    }
    refuted += expected == PACKING_INFEASIBLE;
  }
  assert_true(refuted > scale_load_count(20));
  packer_free(packer);
}

static void test_extension_respects_delivery_order(void **) {
  Packer *packer = packer_new(1, nullptr);
  Random random = {3};
  for (int k = 0; k < scale_load_count(3000); k++) {
    PackingItem items[MAX_GENERATED_ITEMS];
    Position positions[MAX_GENERATED_ITEMS];
    PackingInstance load = {12, 40, true, 0, items};
    do {
      items[load.count++] =
          (PackingItem){random_draw_between(&random, 1, 6), random_draw_between(&random, 1, 8),
                        k & 1, random_draw_below(&random, 3)};
      if (!pack_extend(packer, &load, load.count - 1, positions)) load.count--;
    } while (load.count < MAX_GENERATED_ITEMS && random_draw_below(&random, 40));
    assert_true(load.count > 0);
    assert_packed(&load, positions);
  }
  packer_free(packer);
}

static bool stack_by_brute_force(FixedItem *items, int count, int32_t max_height, int i) {
  if (i == count) return true;
  FixedItem *a = &items[i];
  for (a->y = 0; a->y + a->height <= max_height; a->y++) {
    const FixedItem *b = items;
    while (b < a && (!fixed_items_overlap(a, b) ||
                     (a->delivery_index <= b->delivery_index && a->y >= b->y + b->height) ||
                     (a->delivery_index >= b->delivery_index && b->y >= a->y + a->height)))
      b++;
    if (b == a && stack_by_brute_force(items, count, max_height, i + 1)) return true;
  }
  return false;
}

/* Items that overload no column, so that only the y-check can refute them. */
static int draw_fixed_items(Random *random, int stop_count, FixedItem *items) {
  int32_t loads[MAX_SIDE] = {};
  int count = 0;
  for (int tries = 0; tries < 40 && count < MAX_ITEM_COUNT; tries++) {
    int32_t from = random_draw_below(random, MAX_SIDE), width = random_draw_between(random, 1, 4),
            highest = 0;
    FixedItem item = {from, MIN(from + width, MAX_SIDE), random_draw_between(random, 1, 4),
                      .delivery_index = random_draw_below(random, stop_count)};
    for (int c = item.from; c < item.to; c++) highest = MAX(highest, loads[c]);
    if (highest + item.height > 6) continue;
    for (int c = item.from; c < item.to; c++) loads[c] += item.height;
    items[count++] = item;
  }
  return count;
}

static void test_cuts_are_minimal_and_valid_after_lifting(void **) {
  ScratchStack scratch = scratch_new();
  PackingContext context = context_init(scratch, 4, WORK_UNLIMITED, nullptr);
  int cuts = 0;
  for (int k = 0; k < scale_load_count(6000); k++) {
    FixedItem items[MAX_ITEM_COUNT];
    int count = draw_fixed_items(&context.random, 1 + k % 3, items);
    bool is_feasible = stack_by_brute_force(items, count, 6, 0);
    assert_int_equal(ycheck_decide(&context, items, count, 6),
                     is_feasible ? PACKING_FEASIBLE : PACKING_INFEASIBLE);
    if (is_feasible) continue;
    cuts++;
    int32_t first[MAX_ITEM_COUNT], last[MAX_ITEM_COUNT];
    count = conflict_shrink(&context, items, count, 6);
    assert_true(stack_by_brute_force(items, count - 1, 6, 0));
    conflict_lift(items, count, MAX_SIDE, first, last);
    for (int i = 0; i < count; i++) {
      int32_t shift = random_draw_between(&context.random, first[i], last[i]) - items[i].from;
      items[i].from += shift;
      items[i].to += shift;
    }
    assert_false(stack_by_brute_force(items, count, 6, 0));
  }
  assert_true(cuts > scale_load_count(100));
  scratch_free(scratch);
}

static void test_bottom_left_fills_holes(void **) {
  const PackingItem items[] = {
      {.width = 1, .length = 2}, {.width = 3, .length = 1}, {.width = 2, .length = 2}};
  assert_int_equal(bottom_left_compute_height(3, items, 3, nullptr), 3);
  assert_int_equal(bottom_left_compute_height(4, items, 3, (int[]){2, 1, 0}), 3);
}

/* Compares each capacity with the optimum of an unbounded knapsack. */
static void test_each_function_is_dual_feasible(void **) {
  for (int32_t capacity = 1; capacity <= 80; capacity++)
    for (int index = 0; index < DFF_COUNT; index++) {
      Dff f = dff_select(index, capacity);
      int64_t best[81] = {};
      for (int32_t max_height = 1; max_height <= capacity; max_height++)
        for (int32_t size = 1; size <= max_height; size++)
          best[max_height] = MAX(best[max_height], best[max_height - size] + dff_evaluate(f, size));
      assert_true(dff_get_capacity(f) > 0);
      assert_int_equal(best[capacity], dff_get_capacity(f));
    }
}

static PackingStatus decide_copies(int32_t width, int32_t length, PackingItem item, int count) {
  g_autofree PackingItem *items = g_new(PackingItem, count);
  g_autofree Position *positions = g_new(Position, count);
  for (int i = 0; i < count; i++) items[i] = item;
  PackingInstance load = {width, length, false, count, items};
  Packer *packer = packer_new(1, nullptr);
  PackingStatus status = pack_decide(packer, &load, 200000, nullptr, positions);
  packer_free(packer);
  if (status == PACKING_FEASIBLE) assert_packed(&load, positions);
  return status;
}

static void test_identical_items_are_not_permuted(void **) {
  PackingItem pallet = {800, 1200, true, 0}, square = {1, 1, false, 0}, bar = {1, 4, true, 0};
  assert_int_equal(decide_copies(2450, 13600, pallet, 34), PACKING_FEASIBLE);
  assert_int_equal(decide_copies(2450, 13600, pallet, 35), PACKING_INFEASIBLE);
  assert_int_equal(decide_copies(60, 100, square, 6000), PACKING_FEASIBLE);
  assert_int_equal(decide_copies(10, 10, bar, 24), PACKING_FEASIBLE);
  assert_int_equal(decide_copies(10, 10, bar, 25), PACKING_INFEASIBLE); /* de Bruijn's theorem */
}

/* One pallet for each stop, given by its index in `sides`. */
static PackingStatus decide_stops(const int32_t sides[][2], int32_t width, int32_t length,
                                  const char *stops, PackerConfig config, Work budget) {
  PackingItem items[64];
  Position positions[64];
  PackingInstance load = {width, length, true, (int)strlen(stops), items};
  for (int i = 0; i < load.count; i++)
    items[i] = (PackingItem){sides[stops[i] - '0'][0], sides[stops[i] - '0'][1], false, i};
  Packer *packer = packer_new(1, nullptr);
  PackingStatus status = pack_decide_with_config(packer, &load, config, budget, nullptr, positions);
  packer_free(packer);
  if (status == PACKING_FEASIBLE) assert_packed(&load, positions);
  return status;
}

static void test_equal_pallets_of_different_stops_are_grouped(void **) {
  const int32_t metric[][2] = {{800, 1200}, {1000, 1200}, {600, 800}};
  const int32_t inches[][2] = {{3150, 4724}, {3937, 4724}, {2362, 3150}};
  const PackerConfig along = {.methods = METHODS_ALONG}, all = {.methods = METHODS_ALL};
  assert_int_equal(
      decide_stops(metric, 2450, 13600, "001022000212002011122011122121011022", along, 200000),
      PACKING_INFEASIBLE);
  assert_int_equal(
      decide_stops(inches, 9646, 53550, "000112220011222202020012022010002202100", all, 200000),
      PACKING_FEASIBLE);
  assert_int_equal(
      decide_stops(inches, 9646, 53550, "01220000000000000002000000100002100", all, 200000),
      PACKING_INFEASIBLE);
}

static void test_strip_heights_are_optimal(void **state) {
  Packer *packer = packer_new(1, nullptr);
  for (const LoadSample *sample = *state; sample < (LoadSample *)*state + load_count / 10;
       sample++) {
    PackingInstance load = sample->load;
    Position positions[MAX_ITEM_COUNT];
    Strip strip = {.positions = positions};
    assert_true(strip_init(&load, &strip));
    strip_solve(packer, &load, 0, nullptr, &strip);
    assert_int_equal(strip.bound, strip.height);
    assert_int_equal(strip.height <= load.length, sample->fits);
    load.length = strip.height;
    assert_packed(&load, positions);
    load.length--;
    if (load.length > 0)
      assert_int_equal(pack_decide(packer, &load, WORK_UNLIMITED, nullptr, positions),
                       PACKING_INFEASIBLE);
  }
  packer_free(packer);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_each_exact_method_is_complete),
      cmocka_unit_test(test_resumed_branching_matches_brute_force),
      cmocka_unit_test(test_initial_cuts_preserve_status),
      cmocka_unit_test(test_scaled_floors_are_decided),
      cmocka_unit_test(test_rescaling_preserves_status),
      cmocka_unit_test(test_skyline_dp_matches_brute_force),
      cmocka_unit_test(test_skyline_dp_agrees_at_minimum_length),
      cmocka_unit_test(test_full_trailers_are_packed_within_small_budget),
      cmocka_unit_test(test_each_bound_is_sound_and_effective),
      cmocka_unit_test(test_heuristic_success_rate),
      cmocka_unit_test(test_profile_beam_success_rate),
      cmocka_unit_test(test_exhausted_budget_returns_unknown),
      cmocka_unit_test(test_extension_preserves_positions),
      cmocka_unit_test(test_methods_agree_on_larger_loads),
      cmocka_unit_test(test_extension_respects_delivery_order),
      cmocka_unit_test(test_cuts_are_minimal_and_valid_after_lifting),
      cmocka_unit_test(test_bottom_left_fills_holes),
      cmocka_unit_test(test_each_function_is_dual_feasible),
      cmocka_unit_test(test_identical_items_are_not_permuted),
      cmocka_unit_test(test_equal_pallets_of_different_stops_are_grouped),
      cmocka_unit_test(test_strip_heights_are_optimal),
  };
  return cmocka_run_group_tests(tests, draw_samples, free_samples);
}
