#include "train/generate.h"

#include "base/array.h"
#include "model/schedule.h"

enum { MAX_REJECTIONS = 4 }; /* customers too large for the rest of a load */

/* Returns a side of tenths[0] to tenths[1] tenths of `floor_side`. */
static int32_t draw_side(Random *random, const int tenths[2], int32_t floor_side) {
  int low = (tenths[0] * floor_side + 9) / 10;
  return random_draw_between(random, low, MAX(low, tenths[1] * floor_side / 10));
}

/* Standard pallets and a few odd crates, scaled from a floor 245 cm wide. */
static PackingItem draw_pallet(int32_t width, int32_t length, Random *random) {
  static const int sizes[][2] = {{80, 120}, {80, 120},  {100, 120},
                                 {60, 80},  {110, 110}, {120, 120}};
  int kind = random_draw_below(random, G_N_ELEMENTS(sizes) + 2),
      is_rotated = random_draw_below(random, 2);
  int64_t sides[2];
  for (int k = 0; k < 2; k++) {
    int side =
        kind < (int)G_N_ELEMENTS(sizes) ? sizes[kind][k] : 5 * random_draw_between(random, 8, 44);
    sides[k ^ is_rotated] = MAX(1, (int64_t)side * MIN(width, length) / 245);
  }
  return (PackingItem){.width = sides[0], .length = sides[1]};
}

PackingItem generate_item(int item_class, int32_t width, int32_t length, Random *random) {
  /* In tenths of the floor, from class 2 on: a narrow item's long side, and a squarish item's. */
  static const int long_sides[][2] = {{4, 9}, {3, 8}, {2, 7}, {1, 6}}, short_side[] = {1, 2};
  static const int square_sides[][2] = {{2, 5}, {2, 4}, {1, 4}, {1, 3}};
  if (item_class == 1) return (PackingItem){.width = 1, .length = 1};
  if (item_class == CLASS_PALLETS) return draw_pallet(width, length, random);
  const int *ranges_by_shape[] = {short_side, square_sides[item_class - 2],
                                  long_sides[item_class - 2]};
  int shape = random_draw_below(random, 3);
  PackingItem item = {.width = draw_side(random, ranges_by_shape[shape], width)};
  item.length = draw_side(random, ranges_by_shape[2 - shape], length);
  return item;
}

/* Appends one customer's items. Omits an item that would make the order infeasible on its own. */
static void draw_order(const GeneratorParams *params, Packer *packer, Random *random,
                       PackingItem **items) {
  int max_count = params->max_items ? params->max_items : params->item_class;
  int item_count = random_draw_between(random, 1, max_count), first = arrcount(*items);
  g_autofree Position *positions = g_new(Position, item_count);
  for (int k = 0; k < item_count; k++) {
    arrput(*items, generate_item(params->item_class, params->width, params->length, random));
    PackingInstance load = {params->width, params->length, false, arrcount(*items) - first,
                            *items + first};
    if (k && pack_decide(packer, &load, 1 << 12, nullptr, positions) != PACKING_FEASIBLE)
      (void)arrpop(*items);
  }
}

static void add_items(Instance *instance, const GeneratorParams *params, Random *random) {
  Packer *packer = packer_new(0, nullptr);
  PackingItem *items = nullptr;
  for (Stop *stop = instance->stops + 1; stop < instance->stops + instance->stop_count; stop++) {
    stop->first_item = arrcount(items);
    draw_order(params, packer, random, &items);
    stop->item_count = arrcount(items) - stop->first_item;
    stop->weight = fmin(random_draw_between(random, 1, 40), params->capacity);
  }
  instance->item_count = arrcount(items);
  instance->items = g_renew(Item, instance->items, instance->item_count);
  for (int k = 0; items && k < arrcount(items); k++)
    instance->items[k] = (Item){items[k].width, items[k].length, params->rotate};
  arrfree(items);
  packer_free(packer);
}

/* Under operating rules the last stop becomes the second depot. */
static void place_customers(Instance *instance, const GeneratorParams *params, Random *random) {
  int clustered = params->geography == GEOGRAPHY_R   ? 0
                  : params->geography == GEOGRAPHY_C ? params->customers
                                                     : params->customers / 2;
  bool is_dispersed = params->geography == GEOGRAPHY_C && params->horizon == HORIZON_LONG;
  int margin = is_dispersed ? 15 : 10, cluster_remaining = 0, x = 0, y = 0;
  instance->stops[0].x = params->geography == GEOGRAPHY_R ? 35 : 40;
  instance->stops[0].y = params->geography == GEOGRAPHY_R ? 35 : 50;
  for (int k = 1; k < instance->stop_count; k++) {
    Stop *stop = &instance->stops[k];
    if (k > clustered) {
      stop->x = random_draw_between(random, 0, 100);
      stop->y = random_draw_between(random, 0, 100);
      continue;
    }
    if (!cluster_remaining--) {
      cluster_remaining = random_draw_between(random, 7, 8);
      x = random_draw_between(random, margin, 100 - margin);
      y = random_draw_between(random, margin, 100 - margin);
    }
    double radius = 3 + (is_dispersed ? 12 : 2) * random_draw_unit(random),
           angle = 2 * G_PI * random_draw_unit(random);
    stop->x = round(x + radius * cos(angle));
    stop->y = round(y + radius * sin(angle));
  }
}

static void compute_distances(Instance *instance) {
  double *distance = instance->distances;
  const Stop *end = instance->stops + instance->stop_count;
  for (const Stop *from = instance->stops; from < end; from++)
    for (const Stop *to = instance->stops; to < end; to++)
      *distance++ = hypot(from->x - to->x, from->y - to->y);
}

/* A window is centred on a start time that is feasible for a single-customer route. */
static void draw_windows(Instance *instance, const GeneratorParams *params, Random *random) {
  static const double horizons[][2] = {{230, 1000}, {1236, 3390}, {240, 960}};
  double horizon = horizons[params->geography - 1][params->horizon - 1];
  double deviation = 0.05 * random_draw_below(random, 6);
  instance->stops[0].due = horizon;
  for (int k = 1; k < instance->stop_count; k++) {
    Stop *stop = &instance->stops[k];
    stop->service = params->geography == GEOGRAPHY_C ? 90 : 10;
    double first = instance_distance(instance, 0, k), last = horizon - first - stop->service;
    double centre = first + (last - first) * random_draw_unit(random), half = 0;
    while (half <= 0) half = horizon * (0.12 + deviation * random_draw_normal(random));
    stop->ready = fmax(0, floor(centre - half));
    stop->due = fmin(horizon, ceil(centre + half));
  }
}

/* Turns the last customer into a second depot. */
static void add_second_depot(Instance *instance) {
  Stop *depot = &instance->stops[instance->stop_count - 1];
  instance->item_count -= depot->item_count;
  *depot = (Stop){.id = depot->id,
                  .numeric_id = true,
                  .x = depot->x,
                  .y = depot->y,
                  .due = instance->stops[0].due,
                  .penalty = INFINITY};
  instance_convert_to_depots(instance, 1);
}

/* Closes the middle of the customer's window, unless its own route on type 0 would then be late. */
static void split_window(Instance *instance, int customer) {
  Stop *stop = &instance->stops[customer];
  double third = floor((stop->due - stop->ready) / 3);
  TimeWindow windows[] = {{stop->ready, stop->ready + third}, {stop->due - third, stop->due}};
  if (third < 1) return;
  stop->windows = g_memdup2(windows, sizeof windows);
  stop->window_count = G_N_ELEMENTS(windows);
  if (schedule_compute_min_duration(instance, (RouteView){0, 1, &customer}) < INFINITY) return;
  g_clear_pointer(&stop->windows, g_free);
  stop->window_count = 0;
}

/* Type 0 can still serve every customer alone. Type 1 is cheaper, and has the other rules. */
static void add_operating_rules(Instance *instance, Random *random) {
  add_second_depot(instance);
  double horizon = instance->stops[0].due, longest_singleton = 0;
  instance->fleet = g_renew(VehicleType, instance->fleet, instance->type_count = 2);
  VehicleType *own = &instance->fleet[0], *hired = &instance->fleet[1];
  *hired = *own;
  own->name = g_strdup("own");
  own->duration_cost = 0.25;
  hired->name = g_strdup("hired");
  hired->count = 1 + instance->stop_count / 10;
  hired->source = instance_get_depot(instance, 1);
  hired->is_open = true;
  hired->distance_cost = 1.5;
  hired->max_distance = 150;
  hired->shift = (TimeWindow){round(0.1 * horizon), round(0.9 * horizon)};
  hired->driver_break =
      (DriverBreak){round(0.05 * horizon), round(0.4 * horizon), round(0.6 * horizon)};
  instance_derive(instance);
  for (int customer = 1; customer < instance->stop_count; customer++) {
    if (random_draw_below(random, 5) == 0) instance->stops[customer].forbidden_types = 1U << 1;
    if (random_draw_below(random, 4) == 0) split_window(instance, customer);
    longest_singleton = fmax(longest_singleton,
                             schedule_compute_min_duration(instance, (RouteView){0, 1, &customer}));
  }
  own->max_duration = ceil(fmax(longest_singleton, 0.6 * horizon));
}

Instance *generate_instance(const GeneratorParams *params, uint64_t seed) {
  static const char *const geographies[] = {"R", "C", "RC"};
  Random random = {seed};
  GeneratorParams resolved = *params;
  if (!resolved.geography)
    resolved.geography = random_draw_between(&random, GEOGRAPHY_R, GEOGRAPHY_RC);
  if (!resolved.horizon)
    resolved.horizon = random_draw_between(&random, HORIZON_SHORT, HORIZON_LONG);
  if (!resolved.item_class) resolved.item_class = random_draw_between(&random, 2, 5);

  Instance *instance = instance_new(resolved.customers + 1 + resolved.has_operating_rules, 0, 1);
  instance->name = g_strdup_printf("%s%d-%d-%c-%" G_GUINT64_FORMAT,
                                   geographies[resolved.geography - 1], resolved.horizon,
                                   resolved.customers, "12345P"[resolved.item_class - 1], seed);
  for (int k = 0; k < instance->stop_count; k++) {
    instance->stops[k].id = g_strdup_printf("%d", k);
    instance->stops[k].numeric_id = true;
  }
  instance->lifo = resolved.lifo;
  instance->fleet[0].width = resolved.width;
  instance->fleet[0].length = resolved.length;
  if (resolved.capacity > 0) instance->fleet[0].capacity = resolved.capacity;
  place_customers(instance, &resolved, &random);
  compute_distances(instance);
  draw_windows(instance, &resolved, &random);
  add_items(instance, &resolved, &random);
  if (resolved.has_operating_rules) add_operating_rules(instance, &random);
  instance_derive(instance);
  return instance;
}

PackingInstance generate_load(const Instance *instance, double area_fraction, Random *random,
                              PackingItem **items) {
  const VehicleType *type = &instance->fleet[random_draw_below(random, instance->type_count)];
  int customers = instance->stop_count - 1, rejection_count = 0;
  g_autofree int *order = g_new(int, customers);
  for (int k = 0; k < customers; k++) order[k] = k + 1;
  random_shuffle(random, order, customers);
  double remaining_area = area_fraction * vehicle_area(type);
  arrclear(*items);
  for (int index = 0; index < customers && rejection_count < MAX_REJECTIONS; index++) {
    const Stop *stop = &instance->stops[order[index]];
    rejection_count += stop->area > remaining_area;
    if (stop->area > remaining_area) continue;
    remaining_area -= stop->area;
    for (int k = 0; k < stop->item_count; k++) {
      Item item = instance->items[stop->first_item + k];
      arrput(*items,
             ((PackingItem){item.width, item.length, item.rotate, index - rejection_count}));
    }
  }
  return (PackingInstance){type->width, type->length, instance->lifo, arrcount(*items), *items};
}
