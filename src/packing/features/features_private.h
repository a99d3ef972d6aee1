/* The items of a load, as the predictor's features read them. */
#pragma once

#include "packing/features/features.h"

enum { WIDTH, LENGTH };

/* An item's sizes in its two orientations, which may be equal. */
typedef struct {
  int32_t orientations[2][2], min_values[2], delivery_index;
  int last_orientation; /* 0 if the two are the same */
} FeatureItem;

typedef struct {
  int count;
  int32_t floor[2];
  FeatureItem entries[MAX_PREDICTED_ITEMS];
} FeatureItems;

/* A stable sort, in linear time on sorted entries. */
void features_sort_by_delivery(FeatureItems *all);
/* Writes the features of the delivery order, for sorted entries, and returns the end of them. */
float *features_put_sequence(const FeatureItems *all, float *row);

/* The larger of the cutting-stock LP values across and along the floor, as a fraction of the floor.
 * It is the one feature that calls the packer's code. */
float features_compute_cutting_stock_value(const PackingInstance *load);
