#include "planning/instance_copy.h"

#include "planning/clearance.h"

/* `origins` has the location in `whole` of each location of `copy`. */
static void copy_texts(Instance *copy, const Instance *whole, const int *origins) {
  copy->name = g_strdup(whole->name);
  for (int type = 0; type < whole->type_count; type++)
    copy->fleet[type].name = g_strdup(whole->fleet[type].name);
  if (whole->item_labels) copy->item_labels = g_new(ItemLabel, copy->item_count);
  for (int index = 0; index < copy->location_count; index++) {
    const Stop *origin = &whole->stops[origins[index]];
    Stop *stop = &copy->stops[index];
    stop->id = g_strdup(origin->id);
    stop->info = g_strdup(origin->info);
    for (int k = 0; whole->item_labels && k < stop->item_count; k++) {
      ItemLabel label = whole->item_labels[origin->first_item + k];
      label.info = g_strdup(label.info);
      copy->item_labels[stop->first_item + k] = label;
    }
  }
}

Instance *instance_copy_stops(const Instance *whole, const int *stops, int count,
                              int32_t clearance) {
  Instance *copy = instance_new_subset(whole, stops, count);
  size_t size = copy->location_count;
  g_autofree int *origins = g_new(int, size);
  for (int index = 0; index < copy->location_count; index++)
    origins[index] = index < count ? stops[index] : index - count + whole->stop_count;
  copy_texts(copy, whole, origins);
  for (int from = 1; from < count; from++)
    for (int to = 1; to < count; to++)
      if (stops[from] == stops[to])
        copy->distances[from * size + to] = copy->durations[from * size + to] = 0;
  copy->distance_source = whole->distance_source;
  copy->speed = whole->speed;
  copy->time_format = whole->time_format;
  copy->units = whole->units;
  clearance_pad_instance(copy, clearance);
  instance_derive(copy);
  return copy;
}
