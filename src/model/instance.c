#include "model/instance.h"

#include "model/shared_matrices.h"

#include <xxhash.h>

static size_t get_arc_count(const Instance *instance) {
  return (size_t)instance->location_count * instance->location_count;
}

Instance *instance_new(int stop_count, int item_count, int type_count) {
  Instance *instance = g_new(Instance, 1);
  *instance = (Instance){.stop_count = stop_count,
                         .depot_count = 1,
                         .location_count = stop_count,
                         .stops = g_new(Stop, stop_count),
                         .item_count = item_count,
                         .items = g_new0(Item, item_count),
                         .type_count = type_count,
                         .fleet = g_new(VehicleType, type_count),
                         .steps_per_unit = 1};
  instance->distances = instance->durations = g_new0(double, get_arc_count(instance));
  for (int i = 0; i < stop_count; i++)
    instance->stops[i] = (Stop){.x = NAN, .y = NAN, .due = INFINITY, .penalty = INFINITY};
  for (int k = 0; k < type_count; k++)
    instance->fleet[k] =
        (VehicleType){.count = VEHICLES_UNLIMITED, .capacity = INFINITY, VEHICLE_RULE_DEFAULTS};
  return instance;
}

void instance_convert_to_depots(Instance *instance, int count) {
  instance->stop_count -= count;
  instance->depot_count += count;
}

Stop stop_copy(const Stop *stop) {
  Stop copy = *stop;
  copy.id = g_strdup(stop->id);
  copy.info = g_strdup(stop->info);
  copy.windows = g_memdup2(stop->windows, stop->window_count * sizeof *stop->windows);
  return copy;
}

static void free_matrices(Instance *instance) {
  if (instance->shared_matrices) {
    g_bytes_unref(instance->shared_matrices->distances);
    g_bytes_unref(instance->shared_matrices->durations);
    g_clear_pointer(&instance->shared_matrices, g_free);
  } else {
    if (instance->durations != instance->distances) g_free(instance->durations);
    g_free(instance->distances);
  }
  instance->distances = instance->durations = nullptr;
}

void instance_adopt_matrices(Instance *instance, GBytes *distances, GBytes *durations) {
  free_matrices(instance);
  instance->shared_matrices = g_new(SharedMatrices, 1);
  *instance->shared_matrices =
      (SharedMatrices){.distances = g_bytes_ref(distances), .durations = g_bytes_ref(durations)};
  instance->distances = (double *)g_bytes_get_data(distances, nullptr);
  instance->durations = (double *)g_bytes_get_data(durations, nullptr);
}

void instance_free(Instance *instance) {
  if (!instance) return;
  for (int i = 0; i < instance->location_count; i++) {
    g_free(instance->stops[i].id);
    g_free(instance->stops[i].info);
    g_free(instance->stops[i].windows);
  }
  for (int k = 0; instance->item_labels && k < instance->item_count; k++)
    g_free(instance->item_labels[k].info);
  g_free(instance->item_labels);
  for (int k = 0; k < instance->type_count; k++) g_free(instance->fleet[k].name);
  free_matrices(instance);
  g_free(instance->fleet);
  g_free(instance->vehicle_types);
  g_free(instance->items);
  g_free(instance->stops);
  g_free(instance->name);
  g_free(instance);
}

Instance *instance_new_subset(const Instance *whole, const int *chosen_stops, int chosen_count) {
  int shift = chosen_count - whole->stop_count, count = whole->location_count + shift;
  g_autofree int *stops = g_new(int, count);
  for (int i = 0; i < count; i++) stops[i] = i < chosen_count ? chosen_stops[i] : i - shift;
  int item_count = 0;
  for (int i = 0; i < count; i++) item_count += whole->stops[stops[i]].item_count;
  Instance *subset = instance_new(count, item_count, whole->type_count);
  subset->stop_count = chosen_count;
  subset->depot_count = whole->depot_count;
  if (whole->durations != whole->distances)
    subset->durations = g_new(double, get_arc_count(subset));
  for (int i = 0, next_item = 0; i < count; i++) {
    Stop stop = whole->stops[stops[i]];
    for (int k = 0; k < stop.item_count; k++)
      subset->items[next_item + k] = whole->items[stop.first_item + k];
    stop.id = stop.info = nullptr;
    stop.first_item = next_item;
    next_item += stop.item_count;
    subset->stops[i] = stop_copy(&stop);
    for (int j = 0; j < count; j++) {
      size_t arc = (size_t)stops[i] * whole->location_count + stops[j];
      subset->distances[i * count + j] = whole->distances[arc];
      subset->durations[i * count + j] = whole->durations[arc];
    }
  }
  for (int k = 0; k < whole->type_count; k++) {
    subset->fleet[k] = whole->fleet[k];
    subset->fleet[k].name = nullptr;
    if (whole->fleet[k].source) subset->fleet[k].source += shift;
    if (whole->fleet[k].sink) subset->fleet[k].sink += shift;
  }
  subset->steps_per_unit = whole->steps_per_unit;
  subset->lifo = whole->lifo;
  subset->use_all_vehicles = whole->use_all_vehicles;
  subset->no_single_stop_routes = whole->no_single_stop_routes;
  instance_derive(subset);
  return subset;
}

static void encode_operating_rules(const Instance *instance, GByteArray *out) {
  codec_put_int(out, instance->stop_count);
  codec_put_int(out, instance->depot_count);
  for (int i = 0; i < instance->stop_count; i++) {
    const Stop *stop = &instance->stops[i];
    codec_put_int(out, (int32_t)stop->forbidden_types);
    codec_put_array(out, stop->windows, stop->window_count, sizeof *stop->windows);
  }
  for (int k = 0; k < instance->type_count; k++) {
    const VehicleType *type = &instance->fleet[k];
    int32_t ends[] = {type->source, type->sink, type->is_open};
    double values[] = {type->max_duration, type->max_distance, type->distance_cost,
                       type->duration_cost};
    codec_put(out, ends, sizeof ends);
    codec_put(out, values, sizeof values);
    codec_put(out, &type->shift, sizeof type->shift);
    codec_put(out, &type->driver_break, sizeof type->driver_break);
  }
}

static void decode_operating_rules(Instance *instance, ByteReader *in) {
  instance->stop_count = codec_get_int(in);
  instance->depot_count = codec_get_int(in);
  for (int i = 0; i < instance->stop_count; i++) {
    Stop *stop = &instance->stops[i];
    stop->forbidden_types = (uint32_t)codec_get_int(in);
    stop->window_count = codec_get_count(in, sizeof *stop->windows);
    stop->windows = g_new(TimeWindow, stop->window_count);
    for (int k = 0; k < stop->window_count; k++)
      codec_get(in, &stop->windows[k], sizeof *stop->windows);
  }
  for (int k = 0; k < instance->type_count; k++) {
    VehicleType *type = &instance->fleet[k];
    type->source = codec_get_int(in);
    type->sink = codec_get_int(in);
    type->is_open = codec_get_int(in);
    type->max_duration = codec_get_double(in);
    type->max_distance = codec_get_double(in);
    type->distance_cost = codec_get_double(in);
    type->duration_cost = codec_get_double(in);
    codec_get(in, &type->shift, sizeof type->shift);
    codec_get(in, &type->driver_break, sizeof type->driver_break);
  }
}

/* Encodes everything except the operating rules, the matrices and the display data. */
static void encode_rules(const Instance *instance, GByteArray *out) {
  int32_t header[] = {instance->location_count,   instance->item_count,
                      instance->type_count,       instance->lifo,
                      instance->use_all_vehicles, instance->no_single_stop_routes};
  codec_put(out, header, sizeof header);
  codec_put_double(out, instance->steps_per_unit);
  for (int i = 0; i < instance->location_count; i++) {
    const Stop *stop = &instance->stops[i];
    double values[] = {stop->weight, stop->ready, stop->due, stop->service, stop->penalty};
    codec_put(out, values, sizeof values);
    codec_put_int(out, stop->first_item);
    codec_put_int(out, stop->item_count);
  }
  for (int k = 0; k < instance->item_count; k++) {
    const Item *item = &instance->items[k];
    int32_t values[] = {item->width, item->length, item->rotate};
    codec_put(out, values, sizeof values);
  }
  for (int k = 0; k < instance->type_count; k++) {
    const VehicleType *type = &instance->fleet[k];
    int32_t values[] = {type->count, type->width, type->length};
    codec_put(out, values, sizeof values);
    codec_put_double(out, type->capacity);
    codec_put_double(out, type->fixed_cost);
  }
}

static Instance *decode_rules(ByteReader *in) {
  int32_t header[6];
  codec_get(in, header, sizeof header);
  Instance *instance = instance_new(header[0], header[1], header[2]);
  instance->lifo = header[3];
  instance->use_all_vehicles = header[4];
  instance->no_single_stop_routes = header[5];
  instance->steps_per_unit = codec_get_double(in);
  for (int i = 0; i < instance->stop_count; i++) {
    Stop *stop = &instance->stops[i];
    stop->weight = codec_get_double(in);
    stop->ready = codec_get_double(in);
    stop->due = codec_get_double(in);
    stop->service = codec_get_double(in);
    stop->penalty = codec_get_double(in);
    stop->first_item = codec_get_int(in);
    stop->item_count = codec_get_int(in);
  }
  for (int k = 0; k < instance->item_count; k++) {
    Item *item = &instance->items[k];
    item->width = codec_get_int(in);
    item->length = codec_get_int(in);
    item->rotate = codec_get_int(in);
  }
  for (int k = 0; k < instance->type_count; k++) {
    VehicleType *type = &instance->fleet[k];
    type->count = codec_get_int(in);
    type->width = codec_get_int(in);
    type->length = codec_get_int(in);
    type->capacity = codec_get_double(in);
    type->fixed_cost = codec_get_double(in);
  }
  return instance;
}

static void encode_item_labels(const Instance *instance, GByteArray *out) {
  codec_put_int(out, instance->item_labels != nullptr);
  for (int k = 0; instance->item_labels && k < instance->item_count; k++) {
    codec_put_text(out, instance->item_labels[k].info);
    codec_put_int(out, instance->item_labels[k].stacked_count);
  }
}

static void decode_item_labels(Instance *instance, ByteReader *in) {
  if (codec_get_int(in)) instance->item_labels = g_new(ItemLabel, instance->item_count);
  for (int k = 0; instance->item_labels && k < instance->item_count; k++) {
    instance->item_labels[k].info = codec_get_text(in);
    instance->item_labels[k].stacked_count = codec_get_int(in);
  }
}

void instance_encode_without_matrices(const Instance *instance, GByteArray *out) {
  encode_rules(instance, out);
  encode_operating_rules(instance, out);
  encode_item_labels(instance, out);
  codec_put_array(out, instance->vehicle_types, instance->listed_vehicle_count, sizeof(int));
  codec_put_text(out, instance->name);
  codec_put_int(out, (int)instance->distance_source);
  codec_put_double(out, instance->speed);
  codec_put(out, &instance->units, sizeof instance->units);
  codec_put_int(out, instance->time_format.is_clock);
  codec_put_int(out, instance->time_format.first_day);
  codec_put_int(out, instance->time_format.seconds_per_unit);
  for (int i = 0; i < instance->location_count; i++) {
    const Stop *stop = &instance->stops[i];
    codec_put_text(out, stop->id);
    codec_put_text(out, stop->info);
    codec_put_int(out, stop->numeric_id);
    codec_put_double(out, stop->x);
    codec_put_double(out, stop->y);
  }
  for (int k = 0; k < instance->type_count; k++) codec_put_text(out, instance->fleet[k].name);
}

void instance_encode(const Instance *instance, GByteArray *out) {
  instance_encode_without_matrices(instance, out);
  bool has_separate_durations = instance->durations != instance->distances;
  codec_put(out, instance->distances, get_arc_count(instance) * sizeof(double));
  codec_put_int(out, has_separate_durations);
  if (has_separate_durations)
    codec_put(out, instance->durations, get_arc_count(instance) * sizeof(double));
}

Instance *instance_decode_without_matrices(ByteReader *in) {
  Instance *instance = decode_rules(in);
  decode_operating_rules(instance, in);
  decode_item_labels(instance, in);
  instance->listed_vehicle_count = codec_get_count(in, sizeof(int));
  instance->vehicle_types = g_new(int, instance->listed_vehicle_count);
  for (int k = 0; k < instance->listed_vehicle_count; k++)
    instance->vehicle_types[k] = codec_get_int(in);
  instance->name = codec_get_text(in);
  instance->distance_source = codec_get_int(in);
  instance->speed = codec_get_double(in);
  codec_get(in, &instance->units, sizeof instance->units);
  instance->time_format.is_clock = codec_get_int(in);
  instance->time_format.first_day = codec_get_int(in);
  instance->time_format.seconds_per_unit = codec_get_int(in);
  for (int i = 0; i < instance->location_count; i++) {
    Stop *stop = &instance->stops[i];
    stop->id = codec_get_text(in);
    stop->info = codec_get_text(in);
    stop->numeric_id = codec_get_int(in);
    stop->x = codec_get_double(in);
    stop->y = codec_get_double(in);
  }
  for (int k = 0; k < instance->type_count; k++) instance->fleet[k].name = codec_get_text(in);
  free_matrices(instance);
  return instance;
}

Instance *instance_decode(ByteReader *in) {
  Instance *instance = instance_decode_without_matrices(in);
  instance->distances = instance->durations = g_new(double, get_arc_count(instance));
  codec_get(in, instance->distances, get_arc_count(instance) * sizeof(double));
  if (codec_get_int(in)) {
    instance->durations = g_new(double, get_arc_count(instance));
    codec_get(in, instance->durations, get_arc_count(instance) * sizeof(double));
  }
  instance_derive(instance);
  return instance;
}

/* Stored hashes of instances without operating rules do not cover their defaults. */
static GByteArray *encode_hashed_rules(const Instance *instance) {
  GByteArray *out = g_byte_array_new();
  encode_rules(instance, out);
  if (instance->rules) encode_operating_rules(instance, out);
  return out;
}

uint64_t instance_hash(const Instance *instance) {
  g_autoptr(GByteArray) rules = encode_hashed_rules(instance);
  size_t matrix_size = get_arc_count(instance) * sizeof(double);
  uint64_t hash = XXH64(rules->data, rules->len, 0);
  return XXH64(instance->durations, matrix_size, XXH64(instance->distances, matrix_size, hash));
}

uint64_t instance_compute_portable_hash(const Instance *instance) {
  if (instance->distance_source == DISTANCES_EXACT) return instance_hash(instance);
  g_autoptr(GByteArray) inputs = encode_hashed_rules(instance);
  codec_put_int(inputs, (int)instance->distance_source);
  codec_put_double(inputs, instance->speed);
  for (int i = 0; i < instance->stop_count + instance->depot_count - 1; i++) {
    codec_put_double(inputs, instance->stops[i].x);
    codec_put_double(inputs, instance->stops[i].y);
  }
  uint64_t hash = XXH64(inputs->data, inputs->len, 0);
  if (instance->durations == instance->distances || instance->speed > 0) return hash;
  /* A given matrix of durations also says which arcs are missing. */
  return XXH64(instance->durations, get_arc_count(instance) * sizeof(double), hash);
}

bool instance_matches_hash(const Instance *instance, uint64_t hash) {
  return hash == instance_compute_portable_hash(instance) || hash == instance_hash(instance);
}
