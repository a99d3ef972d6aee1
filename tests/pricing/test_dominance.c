/* Label queries and item dominance, compared with their definitions. */
#include "support/test.h"

#include "base/random.h"
#include "pricing/dominance_kernels.h"
#include "pricing/item_dominance.h"
#include "support/brute.h"
#include "support/instance_builder.h"

#include <math.h>

enum { CUSTOMER_COUNT = 6, LABEL_COUNT = 2 * GROUP_SIZE + 3 * BLOCK_SIZE + 5 };

/* Few distinct values, so that ties are common; some are not representable as floats. */
static double generate_field(Random *random) {
  const double values[] = {-1e300, -1, -0.0, 0, 0.1, 0.1 + 1e-12, 1, 7, 1e300, INFINITY};
  return values[random_draw_below(random, G_N_ELEMENTS(values))];
}

static bool matches_key(const Label *label, const LabelKey *key) {
  bool is_match =
      (float)label->cost <= key->fields[0] && (float)label->main_resource <= key->fields[1];
  for (int k = 0; k < RESOURCE_COUNT; k++)
    is_match &= !(key->resources >> k & 1) || (float)label->consumption[k] <= key->fields[2 + k];
  return is_match && !(label->ng_memory & key->forbidden);
}

/* Returns the number of matches. */
static int assert_query_matches(BlockMatcher *match, const LabelBucket *bucket, int first_index,
                                const LabelKey *key) {
  LabelQuery query = label_query_new(match, bucket, key, first_index);
  int count = 0;
  for (int block = (bucket->count - 1) / BLOCK_SIZE; block >= first_index / BLOCK_SIZE; block--)
    for (int k = block * BLOCK_SIZE; k < MIN(bucket->count, (block + 1) * BLOCK_SIZE); k++) {
      if (!matches_key(bucket->labels[k], key)) continue;
      assert_ptr_equal(label_query_get_next(&query), bucket->labels[k]);
      count++;
    }
  assert_null(label_query_get_next(&query));
  return count;
}

static void test_queries_return_exactly_the_matching_labels(void **) {
  BlockMatcher *matchers[MAX_BLOCK_MATCHERS];
  int matcher_count = block_matcher_list_supported(matchers), matches = 0;
  g_autofree Label *labels = g_new0(Label, LABEL_COUNT);
  LabelBucket bucket = {};
  Random random = {1};
  for (Label *label = labels; label < labels + LABEL_COUNT; label++) {
    label->cost = generate_field(&random);
    label->main_resource = generate_field(&random);
    for (int k = 0; k < RESOURCE_COUNT; k++) label->consumption[k] = generate_field(&random);
    label->ng_memory = (uint32_t)random_draw_bits(&random);
    label_bucket_add(&bucket, label);
    for (int query = 0; query < 8; query++) {
      LabelKey key = {.forbidden = query % 2 ? 1U << random_draw_below(&random, 32) : 0};
      for (int k = 0; k < LABEL_FIELD_COUNT; k++) key.fields[k] = (float)generate_field(&random);
      key.resources = random_draw_below(&random, 1 << RESOURCE_COUNT);
      int first_index = query < 4 ? 0 : random_draw_below(&random, bucket.count);
      for (int k = 0; k < matcher_count; k++)
        matches += assert_query_matches(matchers[k], &bucket, first_index, &key);
    }
  }
  assert_true(matches > LABEL_COUNT);
  label_bucket_clear(&bucket);
}

static bool contains_in_every_orientation(const Item *outer, const Item *inner) {
  const int32_t outer_size[] = {outer->width, outer->length},
                inner_size[] = {inner->width, inner->length};
  for (int outer_rotation = 0; outer_rotation <= outer->rotate; outer_rotation++) {
    bool contains = false;
    for (int inner_rotation = 0; inner_rotation <= inner->rotate; inner_rotation++)
      contains |= inner_size[inner_rotation] <= outer_size[outer_rotation] &&
                  inner_size[!inner_rotation] <= outer_size[!outer_rotation];
    if (!contains) return false;
  }
  return true;
}

/* `inner` and `outer` are bit masks of items. */
static bool has_matching(const Instance *instance, uint32_t inner, uint32_t outer) {
  if (!inner) return true;
  const Item *item = &instance->items[__builtin_ctz(inner)];
  for (int k = 0; k < instance->item_count; k++)
    if (outer >> k & 1 && contains_in_every_orientation(&instance->items[k], item) &&
        has_matching(instance, inner & (inner - 1), outer ^ 1U << k))
      return true;
  return false;
}

static uint32_t get_item_mask(const Instance *instance, const int *customers, int count) {
  uint32_t items = 0;
  for (int k = 0; k < count; k++) {
    const Stop *stop = &instance->stops[customers[k]];
    items |= ((1U << stop->item_count) - 1) << stop->first_item;
  }
  return items;
}

static RouteView get_route_tail(RouteView route) {
  return (RouteView){0, route.count - 1, route.customers + 1};
}

static bool has_ordered_matching(const Instance *instance, RouteView inner, RouteView outer) {
  if (inner.count == 0 || outer.count == 0) return inner.count == 0;
  return has_ordered_matching(instance, inner, get_route_tail(outer)) ||
         (has_matching(instance, get_item_mask(instance, inner.customers, 1),
                       get_item_mask(instance, outer.customers, 1)) &&
          has_ordered_matching(instance, get_route_tail(inner), get_route_tail(outer)));
}

static Instance *generate_instance(Random *random) {
  Instance *instance = builder_new_instance(CUSTOMER_COUNT, 1, 1);
  builder_set_floor(instance, 0, 5, 5);
  for (int customer = 1; customer <= CUSTOMER_COUNT; customer++)
    for (int k = random_draw_below(random, 3); k > 0; k--) {
      builder_add_item(instance, customer, random_draw_between(random, 1, 4),
                       random_draw_between(random, 1, 4));
      instance->items[instance->item_count - 1].rotate = random_draw_below(random, 3) == 0;
    }
  instance_derive(instance);
  return instance;
}

static void test_item_dominance_is_a_matching_and_preserves_feasibility(void **) {
  Random random = {2};
  int dominated_counts[2] = {};
  for (int k = 0; k < 4000; k++) {
    Instance *instance = generate_instance(&random);
    /* Customer 6 is the common extension of both paths. */
    const int first[] = {1, 2, 6}, second[] = {3, 4, 5, 6};
    int start = random_draw_below(&random, 2);
    RouteView inner = {0, 2, first}, outer = {0, 3 - start, second + start};
    bool is_ordered = k % 2;
    bool expected = is_ordered
                        ? has_ordered_matching(instance, inner, outer)
                        : has_matching(instance, get_item_mask(instance, first, inner.count),
                                       get_item_mask(instance, outer.customers, outer.count));
    assert_int_equal(item_dominance_holds(instance, inner, outer, is_ordered), expected);
    dominated_counts[is_ordered] += expected;
    if (expected && brute_loads(instance, 0, outer.customers, outer.count + 1, is_ordered))
      assert_true(brute_loads(instance, 0, first, inner.count + 1, is_ordered));
    instance_free(instance);
  }
  assert_true(dominated_counts[0] > 200 && dominated_counts[1] > 200);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_queries_return_exactly_the_matching_labels),
      cmocka_unit_test(test_item_dominance_is_a_matching_and_preserves_feasibility),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
