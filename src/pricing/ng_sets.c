#include "pricing/ng_sets.h"

#include "base/partial_sort.h"
#include "model/schedule.h"

void ng_sets_init(NgSets *ng_sets, int vertex_count) {
  *ng_sets = (NgSets){vertex_count, g_new0(NgSet, vertex_count),
                      g_new0(uint8_t, (size_t)vertex_count *vertex_count)};
}

void ng_sets_clear(NgSets *ng_sets) {
  g_clear_pointer(&ng_sets->sets, g_free);
  g_clear_pointer(&ng_sets->positions, g_free);
}

static void add_member(NgSets *ng_sets, int vertex, int other) {
  if (ng_sets_get_bit(ng_sets, vertex, other)) return;
  NgSet *set = &ng_sets->sets[vertex];
  set->members[set->count++] = other;
  ng_sets->positions[(size_t)vertex * ng_sets->vertex_count + other] = set->count;
}

static void reset_set(NgSets *ng_sets, int vertex) {
  NgSet *set = &ng_sets->sets[vertex];
  while (set->count > 0)
    ng_sets->positions[(size_t)vertex * ng_sets->vertex_count + set->members[--set->count]] = 0;
  add_member(ng_sets, vertex, vertex);
}

static bool is_cycle_feasible(const Instance *instance, int origin, int via) {
  double start = schedule_get_next_start(instance, origin, instance->stops[origin].ready, via);
  return start <= instance->stops[via].due &&
         schedule_get_next_start(instance, via, start, origin) <= instance->stops[origin].due;
}

void ng_sets_select_nearest(NgSets *ng_sets, const Instance *instance, int size) {
  g_autofree SortEntry *nearest = g_new(SortEntry, ng_sets->vertex_count);
  for (int vertex = 1; vertex < ng_sets->vertex_count; vertex++) {
    int count = 0;
    for (int other = 1; other < ng_sets->vertex_count; other++)
      if (other != vertex && is_cycle_feasible(instance, other, vertex))
        nearest[count++] = (SortEntry){instance_distance(instance, vertex, other) +
                                           instance_distance(instance, other, vertex),
                                       other};
    partial_sort_entries(nearest, count, size);
    reset_set(ng_sets, vertex);
    for (int k = 0; k < count && k < size - 1; k++) add_member(ng_sets, vertex, nearest[k].index);
  }
}

/* Returns the index of the previous visit to route.customers[last], or -1. */
static int find_previous_visit(RouteView route, int last) {
  int first = last - 1;
  while (first >= 0 && route.customers[first] != route.customers[last]) first--;
  return first;
}

bool ng_sets_forbid_cycles(NgSets *ng_sets, RouteView route, int max_size, int max_additions) {
  bool has_grown = false;
  for (int last = 2; last < route.count; last++) {
    int first = find_previous_visit(route, last), customer = route.customers[last],
        missing_count = 0;
    bool can_forbid = first >= 0;
    for (int k = first + 1; can_forbid && k < last; k++)
      if (!ng_sets_get_bit(ng_sets, route.customers[k], customer)) {
        can_forbid = ng_sets->sets[route.customers[k]].count < max_size;
        missing_count++;
      }
    if (!can_forbid || !missing_count || missing_count > max_additions) continue;
    for (int k = first + 1; k < last; k++) add_member(ng_sets, route.customers[k], customer);
    has_grown = true;
  }
  return has_grown;
}

bool ng_sets_allow_route(const NgSets *ng_sets, RouteView route) {
  for (int last = 2; last < route.count; last++) {
    int customer = route.customers[last], k = last - 1;
    while (k >= 0 && route.customers[k] != customer &&
           ng_sets_get_bit(ng_sets, route.customers[k], customer))
      k--;
    if (k >= 0 && route.customers[k] == customer) return false;
  }
  return true;
}

void ng_sets_encode(const NgSets *ng_sets, GByteArray *out) {
  for (int vertex = 1; vertex < ng_sets->vertex_count; vertex++)
    codec_put_array(out, ng_sets->sets[vertex].members + 1, ng_sets->sets[vertex].count - 1,
                    sizeof(int));
}

void ng_sets_decode(NgSets *ng_sets, ByteReader *in) {
  for (int vertex = 1; vertex < ng_sets->vertex_count; vertex++) {
    reset_set(ng_sets, vertex);
    for (int k = codec_get_between(in, 0, MAX_NG_SIZE - 1); k > 0; k--)
      add_member(ng_sets, vertex, codec_get_between(in, 1, ng_sets->vertex_count - 1));
  }
}
