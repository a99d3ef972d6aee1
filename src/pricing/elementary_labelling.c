/* Labelling of elementary routes under a reduced cost threshold, for pricing with the loading
 * constraint and for route enumeration.
 *
 * Level k holds the paths with k customers, so labels with equal customer sets are in the same
 * level. The backward ng-labels give completion bounds. A level larger than the beam keeps the
 * labels of least bound, and the result is then complete only below the least dropped bound. */
#include "base/random.h"
#include "pricing/item_dominance.h"
#include "pricing/label_operations.h"

#include <assert.h>
#include <string.h>

/* Header of an elementary label. It is followed in memory by a Label with its subset-row states,
 * the set of visited customers and, for some rules, the set of unreachable customers. */
typedef struct {
  double true_cost; /* without the fixed cost */
  double bound;     /* lower bound on the reduced cost of any route with this prefix */
  uint64_t hash;    /* of the visited set */
} EnumLabel;

/* What most extensions of a label are rejected by, apart from it for the cache's sake. */
typedef struct {
  double cost, main_resource;
} LabelSummary;

/* The labels of one level at one vertex, sorted by cost. */
typedef struct {
  const uint8_t *enum_labels;
  LabelSummary *summaries;
  int count;
  double min_dropped_bound; /* over the labels that exceeded the beam */
} EnumLabelRange;

typedef struct {
  const EnumLabel *last;
  double reduced_cost, true_cost;
  uint64_t hash;
} CompletedRoute;

typedef struct {
  Pricer *pricer;
  const EnumerationOptions *options;
  bool is_ordered;        /* whether loading feasibility depends on the visit order */
  bool has_parallel_arcs; /* so several labels may have the same path */
  int set_words;
  size_t enum_label_size;
  OrientedArc *arcs;                  /* the backward arcs, oriented forward */
  LabelBucket *buckets;               /* by vertex, for the rules that compare different sets */
  EnumLabelRange *previous, *current; /* by vertex */
  double parent_threshold;            /* the beam's cutoff bound in the previous level */
  double below, complete_below;
  CompletedRoute *routes; /* dynamic array */
} Enumerator;

static ALWAYS_INLINE Label *get_label(const EnumLabel *enum_label) {
  return (Label *)(enum_label + 1);
}
static ALWAYS_INLINE const EnumLabel *get_enum_label(const Label *label) {
  return (const EnumLabel *)label - 1;
}

static ALWAYS_INLINE uint64_t *get_visited_set(const Enumerator *enumerator,
                                               const EnumLabel *enum_label) {
  return (uint64_t *)((uint8_t *)get_label(enum_label) + enumerator->pricer->pass.label_size);
}

static ALWAYS_INLINE uint64_t *get_unreachable_set(const Enumerator *enumerator,
                                                   const EnumLabel *enum_label) {
  return get_visited_set(enumerator, enum_label) + enumerator->set_words;
}

static ALWAYS_INLINE EnumLabel *get_enum_label_at(const Enumerator *enumerator,
                                                  const uint8_t *enum_labels, int index) {
  return (EnumLabel *)(enum_labels + index * enumerator->enum_label_size);
}

static ALWAYS_INLINE int get_stop(const Pricer *pricer, const Label *label) {
  return pricer_get_stop(pricer, label->vertex);
}

static LabelSummary summarize_label(const Label *label) {
  return (LabelSummary){label->cost, label->main_resource};
}

static bool has_same_set(const Enumerator *enumerator, const EnumLabel *first,
                         const EnumLabel *second) {
  return first->hash == second->hash &&
         bits_is_subset(get_visited_set(enumerator, first), get_visited_set(enumerator, second),
                        enumerator->set_words);
}

/* Compares two paths of equal length lexicographically, as strcmp does. */
static int compare_paths(const Pricer *pricer, const Label *first, const Label *second) {
  int order = 0;
  for (; first != second; first = first->parent, second = second->parent) {
    int difference = get_stop(pricer, first) - get_stop(pricer, second);
    if (difference) order = difference;
  }
  return order;
}

/* Equal for a path and its reverse, which have the same loading feasibility. */
static uint64_t hash_edges(const Pricer *pricer, const Label *label) {
  uint64_t hash = 0;
  for (; label->parent->parent; label = label->parent)
    hash +=
        random_mix_bits(get_stop(pricer, label)) * random_mix_bits(get_stop(pricer, label->parent));
  return hash;
}

/* A pool compares true costs, since the duals will change. */
static bool is_preferred(const Pricer *pricer, const Label *first, double first_cost,
                         const Label *second, double second_cost) {
  if (!enumeration_is_tie(first_cost, second_cost)) return first_cost < second_cost;
  return compare_paths(pricer, first, second) <= 0;
}

static bool dominates_same_set(const Enumerator *enumerator, const EnumLabel *first,
                               const EnumLabel *second) {
  if (get_label(first)->main_resource > get_label(second)->main_resource) return false;
  if (enumerator->options->rule != ENUMERATE_POOL)
    return label_dominates_cost(enumerator->pricer, get_label(first), get_label(second));
  double margin = label_get_cost_margin(enumerator->pricer, get_label(first), get_label(second));
  return is_preferred(enumerator->pricer, get_label(first), first->true_cost + margin,
                      get_label(second), second->true_cost);
}

/* Returns the true cost of the last arc of `label`, waiting included. */
static ALWAYS_INLINE double get_last_arc_cost(const Pricer *pricer, const Label *label) {
  const Instance *instance = pricer->instance;
  const VehicleType *vehicle = &instance->fleet[pricer->resources->type];
  int from = get_stop(pricer, label->parent), to = get_stop(pricer, label);
  double time = 0;
  if (pricer->resources->waiting_cost > 0)
    time =
        label_get_state(pricer, label)->duration - label_get_state(pricer, label->parent)->duration;
  else if (vehicle->duration_cost > 0)
    time = vehicle_get_leg_time(instance, vehicle, from, to);
  return resources_get_arc_cost(instance, pricer->resources, from, to, time);
}

/* Extends `from` along `arc` into `to`. Returns false if infeasible or pruned by its bound. */
static ALWAYS_INLINE bool extend_label(const Enumerator *enumerator, const EnumLabel *from,
                                       const OrientedArc *arc, EnumLabel *to, WorkUnits *work) {
  const Pricer *pricer = enumerator->pricer;
  const Label *label = get_label(from);
  int stop = pricer_get_stop(pricer, arc->to);
  const double *demands = pricer->resources->demands[stop];
  const uint64_t *set = get_visited_set(enumerator, from);
  if (bits_has(set, stop) || from->bound >= enumerator->parent_threshold ||
      !label_has_capacity_for(pricer, label, demands))
    return false;
  Label *extended = get_label(to);
  if (!label_traverse_arc(pricer, label, arc, extended)) return false;
  const NgSet *neighbours = &pricer->ng_sets->sets[stop];
  uint32_t ng_memory = 0;
  for (int k = 1; k < neighbours->count; k++)
    ng_memory |= (uint32_t)bits_has(set, neighbours->members[k]) << k;
  extended->ng_memory = ng_memory;
  *work += 60;
  /* Only the beam needs the least bound, and not if exceeding it aborts the enumeration. */
  bool accepts_any = enumerator->options->abort_below >= enumerator->options->below;
  to->bound = completion_find_min_cost(pricer, &pricer->directions[1], extended, enumerator->below,
                                       accepts_any, nullptr, work);
  if (to->bound >= enumerator->below) return false;
  label_visit_vertex(pricer, extended, demands);
  to->true_cost = from->true_cost + get_last_arc_cost(pricer, extended);
  to->hash = from->hash ^ random_mix_bits(stop);
  memcpy(get_visited_set(enumerator, to), set, enumerator->set_words * sizeof *set);
  bits_add(get_visited_set(enumerator, to), stop);
  return true;
}

/* Writes the extensions to `vertex` into scratch->candidates, and returns their count. */
static ALWAYS_INLINE int collect_candidates(const Enumerator *enumerator, int vertex,
                                            PricerScratch *scratch) {
  const Direction *backward = &enumerator->pricer->directions[1];
  const LabelBucket *completions = &backward->buckets[vertex];
  int count = 0;
  for (int s = backward->arcs->first[vertex];
       completions->count && s < backward->arcs->first[vertex + 1]; s++) {
    const EnumLabelRange *range = &enumerator->previous[backward->arcs->arcs[s].to];
    const OrientedArc *arc = &enumerator->arcs[s];
    size_t needed = (size_t)(count + range->count) * enumerator->enum_label_size;
    if (needed > arrcap(scratch->candidates)) arrsetcap(scratch->candidates, needed);
    int k = 0;
    for (; k < range->count; k++) {
      LabelSummary summary = range->summaries[k];
      double max_completion = enumerator->below - (summary.cost + arc->cost);
      if (completions->min_cost >= max_completion) break;
      double arrival = MAX(summary.main_resource + arc->time, arc->earliest);
      if (summary.main_resource > arc->latest ||
          direction_get_min_completion(enumerator->pricer, backward->opposite, arrival, vertex) >=
              max_completion)
        continue;
      count +=
          extend_label(enumerator, get_enum_label_at(enumerator, range->enum_labels, k), arc,
                       get_enum_label_at(enumerator, scratch->candidates, count), &scratch->work);
    }
    scratch->work += 5 + 3 * k;
  }
  return count;
}

/* Sets bound = INFINITY for each candidate that another with the same customer set dominates; if
 * the order matters for loading, another with the same path. */
static void mark_same_set_dominated(const Enumerator *enumerator, int count,
                                    PricerScratch *scratch) {
  int slots = 1 << g_bit_storage(count);
  arrresize(scratch->heads, slots);
  arrresize(scratch->links, count);
  memset(scratch->heads, -1, slots * sizeof *scratch->heads);
  for (int k = 0; k < count; k++) {
    EnumLabel *enum_label = get_enum_label_at(enumerator, scratch->candidates, k);
    uint64_t hash =
        enum_label->hash +
        (enumerator->is_ordered ? hash_edges(enumerator->pricer, get_label(enum_label)) : 0);
    int *link = &scratch->heads[hash & (slots - 1)];
    while (*link >= 0 && enum_label->bound < INFINITY) {
      EnumLabel *other = get_enum_label_at(enumerator, scratch->candidates, *link);
      bool same = has_same_set(enumerator, other, enum_label) &&
                  (!enumerator->is_ordered ||
                   compare_paths(enumerator->pricer, get_label(other), get_label(enum_label)) == 0);
      if (same && dominates_same_set(enumerator, other, enum_label)) {
        enum_label->bound = INFINITY;
      } else if (same && dominates_same_set(enumerator, enum_label, other)) {
        other->bound = INFINITY;
        *link = scratch->links[*link];
      } else {
        link = &scratch->links[*link];
      }
    }
    if (enum_label->bound == INFINITY) continue;
    scratch->links[k] = -1;
    *link = k;
  }
}

static RouteView get_route_view(const Enumerator *enumerator, const Label *label, int **path) {
  label_get_path(enumerator->pricer, label, path);
  return (RouteView){enumerator->pricer->resources->type, arrcount(*path), *path};
}

/* Also hashes the set into label->ng_memory, where the label filter tests it for inclusion. */
static void compute_unreachable_set(const Enumerator *enumerator, EnumLabel *enum_label) {
  const Pricer *pricer = enumerator->pricer;
  Label *label = get_label(enum_label);
  uint64_t *set = get_unreachable_set(enumerator, enum_label), folded = 0;
  const double *latest =
      &pricer->latest_departures[(size_t)get_stop(pricer, label) * pricer->stop_count];
  memcpy(set, get_visited_set(enumerator, enum_label), enumerator->set_words * sizeof *set);
  for (int other = 1; other < pricer->stop_count; other++)
    if (label->main_resource > latest[other] ||
        !label_has_capacity_for(pricer, label, pricer->resources->demands[other]))
      bits_add(set, other);
  for (int w = 0; w < enumerator->set_words; w++) folded |= set[w];
  label->ng_memory = (uint32_t)(folded | folded >> 32);
}

static bool dominates_other_set(const Enumerator *enumerator, const Label *first,
                                const Label *second, PricerScratch *scratch) {
  const Pricer *pricer = enumerator->pricer;
  const EnumLabel *inner = get_enum_label(first), *outer = get_enum_label(second);
  if (!bits_is_subset(get_unreachable_set(enumerator, inner),
                      get_unreachable_set(enumerator, outer), enumerator->set_words) ||
      !label_dominates_cost(pricer, first, second) ||
      !label_dominates_resources(first, second, (double[RESOURCE_COUNT]){}))
    return false;
  /* With no_single_stop_routes, a one-customer path cannot end where a longer one can. */
  if (pricer->instance->no_single_stop_routes && !first->parent->parent) return false;
  if (!oracle_is_constraint_active(pricer->oracle, pricer->resources->type)) return true;
  if (enumerator->options->rule == ENUMERATE_AREA_DOMINANCE)
    return first->consumption[RESOURCE_AREA] <=
           enumerator->options->alpha * second->consumption[RESOURCE_AREA];
  if (!enumerator->is_ordered &&
      bits_is_subset(get_visited_set(enumerator, inner), get_visited_set(enumerator, outer),
                     enumerator->set_words))
    return true;
  scratch->work += 200;
  return item_dominance_holds(pricer->instance, get_route_view(enumerator, first, &scratch->links),
                              get_route_view(enumerator, second, &scratch->path),
                              enumerator->is_ordered);
}

static bool is_dominated(const Enumerator *enumerator, EnumLabel *enum_label,
                         PricerScratch *scratch) {
  compute_unreachable_set(enumerator, enum_label);
  const Label *label = get_label(enum_label);
  const LabelBucket *bucket = &enumerator->buckets[label->vertex];
  LabelKey key = label_get_key(enumerator->pricer, label);
  scratch->work += 2 * enumerator->pricer->stop_count + 15 * label_bucket_count_groups(bucket);
  LabelQuery query = label_query_new(enumerator->pricer->match_block, bucket, &key, 0);
  for (const Label *other; (other = label_query_get_next(&query));)
    if (dominates_other_set(enumerator, other, label, scratch)) return true;
  return false;
}

/* Writes the surviving candidates to scratch->order, sorted by cost. */
static void select_candidates(const Enumerator *enumerator, int count, EnumLabelRange *range,
                              PricerScratch *scratch) {
  const Pricer *pricer = enumerator->pricer;
  bool is_loading_active = oracle_is_constraint_active(pricer->oracle, pricer->resources->type);
  arrclear(scratch->order);
  for (int k = 0; k < count; k++) {
    const EnumLabel *enum_label = get_enum_label_at(enumerator, scratch->candidates, k);
    if (enum_label->bound == INFINITY) continue;
    scratch->work += is_loading_active ? 150 : 50;
    if (!is_loading_active ||
        !oracle_refutes_extension(pricer->oracle,
                                  get_route_view(enumerator, get_label(enum_label), &scratch->path),
                                  get_visited_set(enumerator, enum_label)))
      arrput(scratch->order, ((SortEntry){enum_label->bound, k}));
  }
  /* The limit per vertex bounds the memory of a level. */
  int max_count =
      MAX(200, (int)fmin(12.0 * enumerator->options->beam / pricer->stop_count, INT_MAX));
  if (arrcount(scratch->order) > max_count) {
    range->min_dropped_bound =
        partial_select_entry(scratch->order, arrcount(scratch->order), max_count);
    arrtrim(scratch->order, max_count);
  }
  for (int k = 0; k < arrcount(scratch->order); k++)
    scratch->order[k].key =
        get_label(get_enum_label_at(enumerator, scratch->candidates, scratch->order[k].index))
            ->cost;
  partial_sort_entries(scratch->order, arrcount(scratch->order), max_count);
}

VECTORISED static void extend_to_vertex(void *context, int vertex, PricerScratch *scratch) {
  const Enumerator *enumerator = context;
  EnumLabelRange *range = &enumerator->current[vertex];
  *range = (EnumLabelRange){.min_dropped_bound = INFINITY};
  if (vertex == enumerator->pricer->directions[0].terminal) return;
  int count = collect_candidates(enumerator, vertex, scratch);
  if (count == 0) return;
  if (!enumerator->is_ordered || enumerator->has_parallel_arcs)
    mark_same_set_dominated(enumerator, count, scratch);
  select_candidates(enumerator, count, range, scratch);
  range->enum_labels =
      arena_allocate(&scratch->enum_labels, arrlenu(scratch->order) * enumerator->enum_label_size);
  range->summaries =
      arena_allocate(&scratch->enum_labels, arrlenu(scratch->order) * sizeof *range->summaries);
  for (int k = 0; k < arrcount(scratch->order); k++) {
    EnumLabel *enum_label = get_enum_label_at(enumerator, range->enum_labels, range->count);
    memcpy(enum_label, get_enum_label_at(enumerator, scratch->candidates, scratch->order[k].index),
           enumerator->enum_label_size);
    if (enumerator->buckets && is_dominated(enumerator, enum_label, scratch)) continue;
    if (enumerator->buckets) label_bucket_add(&enumerator->buckets[vertex], get_label(enum_label));
    range->summaries[range->count++] = summarize_label(get_label(enum_label));
  }
  scratch->label_count += range->count;
}

static bool has_same_packing_instance(const Enumerator *enumerator, const CompletedRoute *first,
                                      const CompletedRoute *second) {
  if (first->hash != second->hash || !has_same_set(enumerator, first->last, second->last))
    return false;
  if (!enumerator->is_ordered ||
      compare_paths(enumerator->pricer, get_label(first->last), get_label(second->last)) == 0)
    return true;
  RouteView route =
      get_route_view(enumerator, get_label(first->last), &enumerator->pricer->scratch[0].path);
  const Label *at = get_label(second->last);
  for (int k = 0; k < route.count; k++, at = at->parent)
    if (get_stop(enumerator->pricer, at) != route.customers[k]) return false;
  return true;
}

static bool is_better_route(const Enumerator *enumerator, const CompletedRoute *first,
                            const CompletedRoute *second) {
  if (enumerator->options->rule != ENUMERATE_POOL)
    return first->reduced_cost < second->reduced_cost;
  return is_preferred(enumerator->pricer, get_label(first->last), first->true_cost,
                      get_label(second->last), second->true_cost);
}

/* Adds `route`, or keeps the better of it and a route with the same packing instance. */
static void add_completed_route(Enumerator *enumerator, CompletedRoute route, int level_start,
                                int *slots, int slot_count) {
  route.hash = route.last->hash +
               (enumerator->is_ordered ? hash_edges(enumerator->pricer, get_label(route.last)) : 0);
  int slot = (int)(route.hash & (slot_count - 1));
  for (; slots[slot]; slot = (slot + 1) & (slot_count - 1)) {
    CompletedRoute *duplicate = &enumerator->routes[level_start + slots[slot] - 1];
    if (!has_same_packing_instance(enumerator, duplicate, &route)) continue;
    if (is_better_route(enumerator, &route, duplicate)) *duplicate = route;
    return;
  }
  arrput(enumerator->routes, route);
  slots[slot] = arrcount(enumerator->routes) - level_start;
}

static void extend_to_sink(Enumerator *enumerator, int path_count) {
  const Pricer *pricer = enumerator->pricer;
  const Direction *backward = &pricer->directions[1];
  g_autofree Label *closed = g_malloc(pricer->pass.label_size);
  int level_start = arrcount(enumerator->routes), slot_count = 2 << g_bit_storage(path_count);
  g_autofree int *slots = g_new0(int, slot_count);
  for (int s = backward->arcs->first[backward->root]; s < backward->arcs->first[backward->root + 1];
       s++) {
    int vertex = backward->arcs->arcs[s].to;
    const OrientedArc *arc = &enumerator->arcs[s];
    for (int k = 0; k < enumerator->current[vertex].count; k++) {
      const EnumLabel *enum_label =
          get_enum_label_at(enumerator, enumerator->current[vertex].enum_labels, k);
      const Label *label = get_label(enum_label);
      if (label->cost + arc->cost >= enumerator->below) break;
      if (label->main_resource > arc->latest || !label_traverse_arc(pricer, label, arc, closed) ||
          closed->cost >= enumerator->below)
        continue;
      CompletedRoute route = {enum_label, closed->cost,
                              enum_label->true_cost + get_last_arc_cost(pricer, closed), 0};
      add_completed_route(enumerator, route, level_start, slots, slot_count);
    }
  }
}

static void limit_routes(Enumerator *enumerator) {
  int count = arrcount(enumerator->routes), max_count = enumerator->options->max_routes;
  if (count <= max_count) return;
  g_autofree SortEntry *order = g_new(SortEntry, count);
  for (int k = 0; k < count; k++) order[k] = (SortEntry){enumerator->routes[k].reduced_cost, k};
  enumerator->below = fmin(enumerator->below, partial_select_entry(order, count, max_count));
  enumerator->complete_below = fmin(enumerator->complete_below, enumerator->below);
  CompletedRoute *kept = nullptr;
  for (int k = 0; k < max_count; k++) arrput(kept, enumerator->routes[order[k].index]);
  arrfree(enumerator->routes);
  enumerator->routes = kept;
}

static void apply_beam_width(Enumerator *enumerator, int path_count) {
  enumerator->parent_threshold = enumerator->below;
  if (path_count <= enumerator->options->beam) return;
  g_autofree SortEntry *order = g_new(SortEntry, path_count);
  int count = 0;
  for (int vertex = 0; vertex < enumerator->pricer->vertex_count; vertex++)
    for (int k = 0; k < enumerator->current[vertex].count; k++, count++)
      order[count] = (SortEntry){
          get_enum_label_at(enumerator, enumerator->current[vertex].enum_labels, k)->bound, count};
  double cutoff = partial_select_entry(order, count, enumerator->options->beam);
  enumerator->complete_below = fmin(enumerator->complete_below, cutoff);
  /* Labels that tie with the cutoff are kept, so that the beam is never empty. */
  enumerator->parent_threshold = fmin(enumerator->below, nextafter(cutoff, INFINITY));
}

/* Returns false if truncated. */
static bool run_levels(Enumerator *enumerator) {
  Pricer *pricer = enumerator->pricer;
  for (int length = 1, path_count = 1; path_count > 0; length++) {
    if (enumerator->complete_below < enumerator->options->abort_below ||
        pricer_exceeds_memory_limit(pricer) ||
        !pricer_for_each(pricer, pricer->vertex_count, path_count > 200, extend_to_vertex,
                         enumerator))
      return false;
    path_count = 0;
    for (int vertex = 0; vertex < pricer->vertex_count; vertex++) {
      path_count += enumerator->current[vertex].count;
      enumerator->complete_below =
          fmin(enumerator->complete_below, enumerator->current[vertex].min_dropped_bound);
    }
    if (length > 1 || !pricer->instance->no_single_stop_routes)
      extend_to_sink(enumerator, path_count);
    limit_routes(enumerator);
    apply_beam_width(enumerator, path_count);
    /* A pool needs no routes at or above complete_below. */
    if (enumerator->options->rule == ENUMERATE_POOL) enumerator->below = enumerator->complete_below;
    EnumLabelRange *swapped = enumerator->previous;
    enumerator->previous = enumerator->current;
    enumerator->current = swapped;
  }
  return true;
}

static OrientedArc *reverse_arcs(const Pricer *pricer) {
  const Direction *backward = &pricer->directions[1];
  OrientedArc *arcs = g_new(OrientedArc, arrlen(backward->arcs->arcs));
  for (int vertex = 0; vertex < pricer->vertex_count; vertex++)
    for (int s = backward->arcs->first[vertex];
         backward->buckets[vertex].count && s < backward->arcs->first[vertex + 1]; s++) {
      OrientedArc arc = direction_get_arc(pricer, backward, s);
      arcs[s] = (OrientedArc){arc.cost,
                              arc.time,
                              -arc.latest,
                              -arc.earliest,
                              arc.cut_memory_mask,
                              vertex,
                              arc.effect_index - 1};
    }
  return arcs;
}

static Enumerator enumerator_create(Pricer *pricer, const EnumerationOptions *options) {
  int vertex_count = pricer->vertex_count;
  bool compares_different_sets =
      options->rule == ENUMERATE_ITEM_COVERING || options->rule == ENUMERATE_AREA_DOMINANCE;
  if (compares_different_sets && !pricer->latest_departures)
    pricer->latest_departures =
        resources_compute_latest_departures(pricer->instance, pricer->resources);
  Enumerator enumerator = {
      .pricer = pricer,
      .options = options,
      .is_ordered = pricer->instance->lifo &&
                    oracle_is_constraint_active(pricer->oracle, pricer->resources->type),
      .has_parallel_arcs =
          pricer->instance->fleet[pricer->resources->type].rules & (RULE_WINDOWS | RULE_BREAK),
      .set_words = bits_count_words(pricer->stop_count),
      .arcs = reverse_arcs(pricer),
      .buckets = compares_different_sets ? g_new0(LabelBucket, vertex_count) : nullptr,
      .previous = g_new0(EnumLabelRange, vertex_count),
      .current = g_new0(EnumLabelRange, vertex_count),
      .parent_threshold = options->below,
      .below = options->below,
      .complete_below = options->below};
  enumerator.enum_label_size =
      sizeof(EnumLabel) + pricer->pass.label_size +
      (1 + compares_different_sets) * enumerator.set_words * sizeof(uint64_t);
  EnumLabel *root = arena_allocate(&pricer->scratch[0].enum_labels, enumerator.enum_label_size);
  memset(root, 0, enumerator.enum_label_size);
  root->bound = -INFINITY;
  label_init_root(pricer, &pricer->directions[0], get_label(root));
  LabelSummary *summary = arena_allocate(&pricer->scratch[0].enum_labels, sizeof *summary);
  *summary = summarize_label(get_label(root));
  enumerator.previous[get_label(root)->vertex] =
      (EnumLabelRange){(const uint8_t *)root, summary, .count = 1};
  return enumerator;
}

static void enumerator_clear(Enumerator *enumerator) {
  Pricer *pricer = enumerator->pricer;
  for (int vertex = 0; enumerator->buckets && vertex < pricer->vertex_count; vertex++)
    label_bucket_clear(&enumerator->buckets[vertex]);
  for (int t = 0; t < pricer->settings->threads; t++) arena_reset(&pricer->scratch[t].enum_labels);
  g_free(enumerator->buckets);
  g_free(enumerator->arcs);
  g_free(enumerator->previous);
  g_free(enumerator->current);
  arrfree(enumerator->routes);
}

/* From the routes below two thresholds. The constant damps the estimate from a few routes. */
static double estimate_growth_exponent(const Enumerator *enumerator) {
  constexpr double RATIO = 1.4;
  double counts[2] = {20, 20};
  for (int k = 0; k < arrcount(enumerator->routes); k++) {
    counts[0] += enumerator->routes[k].reduced_cost < enumerator->complete_below;
    counts[1] += enumerator->routes[k].reduced_cost < enumerator->complete_below / RATIO;
  }
  return log(counts[0] / counts[1]) / log(RATIO);
}

EnumerationResult pricer_enumerate(Pricer *pricer, const EnumerationOptions *options,
                                   RouteList *found) {
  Enumerator enumerator = enumerator_create(pricer, options);
  bool is_complete = run_levels(&enumerator);
  EnumerationResult result = {.complete_below = is_complete ? enumerator.complete_below : -INFINITY,
                              .is_truncated = !is_complete,
                              .growth_exponent = estimate_growth_exponent(&enumerator)};
  result.least = result.complete_below;
  for (int k = 0;
       k < arrcount(enumerator.routes) && (is_complete || options->rule != ENUMERATE_POOL); k++) {
    const CompletedRoute *route = &enumerator.routes[k];
    result.least = fmin(result.least, route->reduced_cost);
    RouteView view = get_route_view(&enumerator, get_label(route->last), &pricer->scratch[0].path);
    assert(pricer_verify_reduced_cost(pricer, view, route->reduced_cost));
    route_list_add(found, pricer->instance, view);
  }
  enumerator_clear(&enumerator);
  return result;
}
