/* Loads with their feasibility labels, and the instance that each came from. */
#pragma once

#include "nn/models.h"
#include "packing/features/predict.h"

typedef struct {
  int instance;
  CheckObservation observation;
  int32_t width, length;
  int first_item, item_count;
  uint64_t hash; /* equal for loads that differ only in the order of items that leave together */
} LoadSample;

/* Zero-initialised except for its variant. */
typedef struct {
  Variant variant;
  LoadSample *loads; /* dynamic arrays */
  PackingItem *items;
  GHashTable *seen;
} Samples;

void samples_clear(Samples *samples);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Samples, samples_clear)

/* Copies the load, unless it is already there or there is nothing to learn from it: it is empty,
 * undecided, larger than the floor or beyond MAX_PREDICTED_ITEMS. Returns whether it was added. */
bool samples_add_load(Samples *samples, const PackingInstance *load, PackingStatus status,
                      int instance);
/* The same for a check with its work, which may have ended undecided. */
bool samples_add_check(Samples *samples, const PackingInstance *load, CheckObservation observation,
                       int instance);
/* Adds one of another set's samples in the same way. */
void samples_copy_load(Samples *samples, const Samples *source, int index, int instance);
/* Borrows the items until the next addition. */
PackingInstance samples_get_load(const Samples *samples, int index);

/* The caller owns the store. */
Store *samples_create_store(const Samples *samples);
/* An empty set takes the variant of the file `origin`; otherwise the two must agree. */
bool samples_adopt_variant(Samples *samples, Variant variant, const char *origin, GError **error);
/* Adds a file's samples, and numbers their instances from `first_instance`. */
bool samples_parse(Samples *samples, GBytes *image, const char *origin, int first_instance,
                   GError **error);

/* In the format of `pack`, which omits delivery indices and instance numbers. The caller frees it.
 */
char *samples_format_text(const Samples *samples);
