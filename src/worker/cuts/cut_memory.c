#include "worker/cuts/cut_memory.h"

#include "base/bits.h"
#include "base/partial_sort.h"

/* A route's further visits to the set are ignored, which can only lower the violation. */
enum { MAX_VISITS = 32 };

/* One route's visits to the set. Segment k leads from visit k to visit k + 1. */
typedef struct {
  RouteView route;
  int count, positions[MAX_VISITS], numerators[MAX_VISITS];
} SetVisits;

typedef struct {
  Cut *cut;
  int stop_count;
  bool is_by_stops;  /* it has every arc between two of `stops` */
  int *stops;        /* dynamic array */
  bool *has_stop;    /* by stop */
  uint64_t *has_arc; /* as a bit set over the values of Cut.memory */
  int *numerators;   /* by stop; 0 outside the set */
} MemoryBuilder;

/* Vertex memory is stronger than arc memory, and slows pricing more. Short routes keep pricing
 * cheap whatever the memory. */
static bool has_short_routes(const Support *support) {
  double route_count = 0;
  for (int r = 0; r < arrcount(support->routes); r++) route_count += support->values[r];
  return support->stop_count < 9 * route_count;
}

static void add_arc(MemoryBuilder *builder, int arc) {
  if (!bits_has(builder->has_arc, arc)) arrput(builder->cut->memory, arc);
  bits_add(builder->has_arc, arc);
}

static void add_edge(MemoryBuilder *builder, int first, int second) {
  add_arc(builder, first * builder->stop_count + second);
  add_arc(builder, second * builder->stop_count + first);
}

static void add_stop(MemoryBuilder *builder, int stop) {
  if (builder->has_stop[stop]) return;
  builder->has_stop[stop] = true;
  for (int k = 0; k < arrcount(builder->stops); k++) add_edge(builder, builder->stops[k], stop);
  arrput(builder->stops, stop);
}

static SetVisits find_visits(const MemoryBuilder *builder, RouteView route) {
  SetVisits visits = {.route = route};
  for (int k = 0; k < route.count && visits.count < MAX_VISITS; k++) {
    visits.positions[visits.count] = k;
    visits.numerators[visits.count] = builder->numerators[route.customers[k]];
    visits.count += visits.numerators[visits.count] > 0;
  }
  return visits;
}

/* The route's coefficient if the memory has exactly the segments in the bit set `segments`. */
static int compute_coefficient(const SetVisits *visits, uint32_t segments, int denominator) {
  int coefficient = 0;
  for (int k = 0, sum = 0; k < visits->count; k++) {
    sum += visits->numerators[k];
    coefficient += sum / denominator;
    sum = segments >> k & 1 ? sum % denominator : 0;
  }
  return coefficient;
}

static int count_missing_arcs(const MemoryBuilder *builder, const SetVisits *visits, int segment) {
  const int *customers = visits->route.customers;
  int count = 0;
  for (int k = visits->positions[segment]; k < visits->positions[segment + 1]; k++)
    count += !bits_has(builder->has_arc, customers[k] * builder->stop_count + customers[k + 1]);
  return count;
}

/* Omits each segment that the coefficient does not need, those with the most new arcs first. */
static uint32_t select_segments(const MemoryBuilder *builder, const SetVisits *visits) {
  int denominator = cut_get_denominator(builder->cut), count = visits->count - 1;
  uint32_t segments = (1U << count) - 1;
  int coefficient = compute_coefficient(visits, segments, denominator);
  if (coefficient == 0) return 0;
  SortEntry order[MAX_VISITS];
  for (int k = 0; k < count; k++)
    order[k] = (SortEntry){-count_missing_arcs(builder, visits, k), k};
  partial_sort_entries(order, count, count);
  for (int k = 0; k < count; k++) {
    uint32_t fewer = segments & ~(1U << order[k].index);
    if (compute_coefficient(visits, fewer, denominator) == coefficient) segments = fewer;
  }
  return segments;
}

static void add_route(MemoryBuilder *builder, RouteView route) {
  SetVisits visits = find_visits(builder, route);
  if (visits.count < 2) return;
  FOR_EACH_BIT (segment, select_segments(builder, &visits))
    for (int k = visits.positions[segment]; k < visits.positions[segment + 1]; k++) {
      add_edge(builder, route.customers[k], route.customers[k + 1]);
      if (builder->is_by_stops) add_stop(builder, route.customers[k]);
    }
}

void cut_memory_compute(const Support *support, Cut *cut) {
  int stop_count = support->stop_count;
  g_autofree bool *has_stop = g_new0(bool, stop_count);
  g_autofree uint64_t *has_arc = g_new0(uint64_t, bits_count_words(stop_count * stop_count));
  g_autofree int *numerators = g_new0(int, stop_count);
  MemoryBuilder builder = {cut,     stop_count, has_short_routes(support), nullptr, has_stop,
                           has_arc, numerators};
  for (int c = 0; c < arrcount(support->rmp->cuts); c++) {
    const Cut *old = &support->rmp->cuts[c];
    for (int k = cut_has_same_set(old, cut) ? arrcount(old->memory) : 0; k > 0; k--)
      add_arc(&builder, old->memory[k - 1]);
  }
  for (int k = 0; k < arrcount(cut->customers); k++) {
    numerators[cut->customers[k]] = cut_get_numerator(cut, k);
    add_stop(&builder, cut->customers[k]);
  }
  for (int r = 0; r < arrcount(support->routes); r++) add_route(&builder, support->routes[r]);
  arrfree(builder.stops);
  arrsort(cut->memory, compare_ints);
}
