#include "train/samples.h"

#include "base/array.h"
#include "base/error.h"
#include "base/random.h"
#include "packing/features/features.h"

/* Version 1 has only decided loads, and no columns for their work. */
enum { SAMPLES_FORMAT = 2, MAX_INSTANCE_NUMBER = 1 << 24 };

void samples_clear(Samples *samples) {
  arrfree(samples->loads);
  arrfree(samples->items);
  g_clear_pointer(&samples->seen, g_hash_table_unref);
}

static uint64_t hash_load(const PackingInstance *load) {
  uint64_t hash = random_mix_bits(random_mix_bits(load->width) + load->length);
  for (const PackingItem *item = load->items; item < load->items + load->count; item++) {
    bool swap = item->rotate && item->width > item->length;
    uint64_t sides =
        (uint64_t)(swap ? item->length : item->width) << 32 | (swap ? item->width : item->length);
    hash += random_mix_bits(random_mix_bits(sides) +
                            2 * (uint64_t)(load->lifo ? item->delivery_index : 0) + item->rotate);
  }
  return hash;
}

bool samples_add_check(Samples *samples, const PackingInstance *load, CheckObservation observation,
                       int instance) {
  if (!load->count || load->count > MAX_PREDICTED_ITEMS || features_is_trivially_infeasible(load))
    return false;
  observation.work = MIN(observation.work, INT32_MAX);
  observation.failed_budget = MIN(observation.failed_budget, INT32_MAX);
  /* A repeated check with a larger budget is a sample of its own. */
  LoadSample sample = {instance,
                       observation,
                       load->width,
                       load->length,
                       arrcount(samples->items),
                       load->count,
                       hash_load(load) + observation.failed_budget};
  if (!samples->seen)
    samples->seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, nullptr);
  if (!g_hash_table_add(samples->seen, g_memdup2(&sample.hash, sizeof sample.hash))) return false;
  arrput(samples->loads, sample);
  memcpy(arraddnptr(samples->items, load->count), load->items, load->count * sizeof *load->items);
  return true;
}

bool samples_add_load(Samples *samples, const PackingInstance *load, PackingStatus status,
                      int instance) {
  return status != PACKING_UNKNOWN &&
         samples_add_check(samples, load,
                           (CheckObservation){.outcome = predict_convert_status(status)}, instance);
}

PackingInstance samples_get_load(const Samples *samples, int index) {
  const LoadSample *sample = &samples->loads[index];
  return (PackingInstance){sample->width, sample->length, samples->variant & VARIANT_LIFO,
                           sample->item_count, samples->items + sample->first_item};
}

void samples_copy_load(Samples *samples, const Samples *source, int index, int instance) {
  PackingInstance load = samples_get_load(source, index);
  samples_add_check(samples, &load, source->loads[index].observation, instance);
}

/* A file has a column for each of these. X(name, field, minimum, maximum) */
#define LOAD_COLUMNS(X)                                                                            \
  X("instance", instance, 0, MAX_INSTANCE_NUMBER)                                                  \
  X("fits", observation.outcome, CHECK_REFUTED, CHECK_UNDECIDED)                                   \
  X("floor_width", width, 1, MAX_SIZE)                                                             \
  X("floor_length", length, 1, MAX_SIZE)                                                           \
  X("item_count", item_count, 1, MAX_PREDICTED_ITEMS)
#define WORK_COLUMNS(X)                                                                            \
  X("work", observation.work, 0, INT32_MAX)                                                        \
  X("failed_budget", observation.failed_budget, 0, INT32_MAX)
#define ITEM_COLUMNS(X)                                                                            \
  X("item_width", width, 1, MAX_SIZE)                                                              \
  X("item_length", length, 1, MAX_SIZE)                                                            \
  X("item_rotates", rotate, 0, 1)                                                                  \
  X("item_turn", delivery_index, -MAX_SIZE, MAX_SIZE)

Store *samples_create_store(const Samples *samples) {
  Store *store = store_new("samples", SAMPLES_FORMAT);
  store_put_int(store, "rotate", (samples->variant & VARIANT_ROTATE) != 0);
  store_put_int(store, "lifo", (samples->variant & VARIANT_LIFO) != 0);
  g_autofree int32_t *column =
      g_new(int32_t, MAX(arrlenu(samples->loads), arrlenu(samples->items)));
#define PUT(rows, name, field)                                                                     \
  for (int k = 0; k < arrcount(rows); k++) column[k] = (rows)[k].field;                            \
  store_put(store, name, STORE_INT32, column, arrlenu(rows));
#define PUT_LOADS(name, field, minimum, maximum) PUT(samples->loads, name, field)
#define PUT_ITEMS(name, field, minimum, maximum) PUT(samples->items, name, field)
  LOAD_COLUMNS(PUT_LOADS)
  WORK_COLUMNS(PUT_LOADS)
  ITEM_COLUMNS(PUT_ITEMS)
  return store;
}

static const int32_t *get_column(Store *store, const char *name, size_t count, int32_t minimum,
                                 int32_t maximum) {
  const int32_t *column = store_get_exactly(store, name, STORE_INT32, count);
  for (size_t k = 0; column && k < count; k++)
    if (column[k] < minimum || column[k] > maximum) store_reject(store, name);
  return column;
}

static void restore_samples(Samples *samples, Store *store) {
  bool rotate = store_get_between(store, "rotate", 0, 1);
  samples->variant = variant_from_rules(rotate, store_get_between(store, "lifo", 0, 1));
  size_t loads, items, next = 0;
  store_get(store, "fits", STORE_INT32, &loads);
  store_get(store, "item_width", STORE_INT32, &items);
  if (loads) memset(arraddnptr(samples->loads, loads), 0, loads * sizeof(LoadSample));
  arrsetlen(samples->items, items);
  const int32_t *column;
#define GET(rows, name, field, minimum, maximum)                                                   \
  column = get_column(store, name, arrlenu(rows), minimum, maximum);                               \
  for (size_t k = 0; column && k < arrlenu(rows); k++) (rows)[k].field = column[k];
#define GET_LOADS(...) GET(samples->loads, __VA_ARGS__)
#define GET_ITEMS(...) GET(samples->items, __VA_ARGS__)
  LOAD_COLUMNS(GET_LOADS)
  if (store_get_int(store, "packroute_version") > 1) {
    WORK_COLUMNS(GET_LOADS)
  }
  ITEM_COLUMNS(GET_ITEMS)
  for (size_t k = 0; k < loads; next += samples->loads[k++].item_count)
    samples->loads[k].first_item = (int)next;
  if (next != items || items > INT32_MAX) store_reject(store, "item_count");
}

bool samples_adopt_variant(Samples *samples, Variant variant, const char *origin, GError **error) {
  if (samples->loads && samples->variant != variant)
    return error_set(error, ERROR_INPUT,
                     "%s: its loading rules are '%s', and those of the loads before it are '%s'",
                     origin, variant_get_name(variant), variant_get_name(samples->variant));
  samples->variant = variant;
  return true;
}

bool samples_parse(Samples *samples, GBytes *image, const char *origin, int first_instance,
                   GError **error) {
  g_autoptr(Store) store = store_parse(image, origin, "samples", SAMPLES_FORMAT, error);
  if (!store) return false;
  g_auto(Samples) stored = {};
  restore_samples(&stored, store);
  if (!store_check(store, error)) return false;
  if (!samples_adopt_variant(samples, stored.variant, origin, error)) return false;
  for (int k = 0; k < arrcount(stored.loads); k++)
    samples_copy_load(samples, &stored, k, first_instance + stored.loads[k].instance);
  return true;
}

char *samples_format_text(const Samples *samples) {
  GString *text = g_string_new(nullptr);
  for (int k = 0; k < arrcount(samples->loads); k++) {
    PackingInstance load = samples_get_load(samples, k);
    g_string_append_printf(text, "%s %d %d %d",
                           samples->loads[k].observation.outcome == CHECK_PACKED ? "fits" : "no",
                           load.width, load.length, load.count);
    for (int item = 0; item < load.count; item++)
      g_string_append_printf(text, " %d %d", load.items[item].width, load.items[item].length);
    g_string_append_c(text, '\n');
  }
  return g_string_free(text, false);
}
