/* The result as JSON. */
#include "base/array.h"
#include "io/result/itinerary.h"
#include "io/result/write.h"
#include "io/text/json.h"
#include "model/parameters.h"

#define set json_object_set_new
#define append json_array_append_new

static json_t *encode_items(const Instance *instance, const Itinerary *itinerary) {
  json_t *items = json_array();
  for (int k = 0; k < arrcount(itinerary->items); k++) {
    const ItineraryItem *item = &itinerary->items[k];
    json_t *out =
        json_pack("{so so so so so}", "customer", json_from_stop_id(instance, item->customer), "x",
                  json_from_number(item->x), "y", json_from_number(item->y), "width",
                  json_from_number(item->width), "length", json_from_number(item->length));
    if (item->stacked_count > 1) set(out, "stack", json_integer(item->stacked_count));
    if (item->info) set(out, "info", json_from_text(item->info));
    append(items, out);
  }
  return items;
}

static json_t *encode_route(const Instance *instance, const Route *route) {
  g_auto(Itinerary) itinerary = itinerary_build(instance, route);
  const VehicleType *type = itinerary.type;
  json_t *customers = json_array(), *starts = json_array();
  g_autoptr(json_t) texts = json_array();
  bool has_info = false;
  for (int k = 0; k < arrcount(route->customers); k++) {
    const char *info = instance->stops[route->customers[k]].info;
    append(customers, json_from_stop_id(instance, route->customers[k]));
    append(starts, json_from_real(itinerary.visits[k].start));
    append(texts, json_from_text(info));
    has_info |= info != nullptr;
  }
  json_t *out = json_object();
  set(out, "vehicle", json_from_text(type->name ? type->name : ""));
  if (route->is_locked) set(out, "locked", json_true());
  if (instance->depot_count > 1) {
    set(out, "depot", json_from_stop_id(instance, type->source));
    if (!type->is_open) set(out, "end_depot", json_from_stop_id(instance, type->sink));
  }
  set(out, "customers", customers);
  if (has_info) json_object_set(out, "info", texts);
  set(out, "departure", json_from_real(itinerary.departure));
  set(out, "starts", starts);
  if (itinerary.break_index >= 0) set(out, "break_start", json_from_real(itinerary.break_start));
  set(out, "return", json_from_real(arrlast(itinerary.visits).arrival));
  set(out, "duration", json_from_real(itinerary.duration));
  set(out, "distance", json_from_real(itinerary.distance));
  set(out, "weight", json_from_real(itinerary.weight));
  set(out, "cost", json_from_real(itinerary.cost));
  set(out, "items", encode_items(instance, &itinerary));
  return out;
}

static json_t *encode_cost_split(const Instance *instance, const Plan *plan) {
  if (!plan) return json_null();
  CostSplit split = itinerary_split_cost(instance, plan);
  return json_pack("{so so so so}", "fixed", json_from_real(split.fixed), "distance",
                   json_from_real(split.distance), "duration", json_from_real(split.duration),
                   "penalties", json_from_real(split.penalties));
}

static void set_plan(json_t *out, const Instance *instance, const Result *result) {
  const Plan *plan = result->plan;
  json_t *routes = json_array(), *ids = json_array(), *reasons = json_object(),
         *changes = json_array();
  int *left_out = plan_get_left_out(instance, plan);
  for (int index = 0; plan && index < arrcount(plan->routes); index++)
    append(routes, encode_route(instance, &plan->routes[index]));
  for (int k = 0; k < arrcount(left_out); k++)
    append(ids, json_from_stop_id(instance, left_out[k]));
  arrfree(left_out);
  for (int k = 0; k < arrcount(result->left_out_reasons); k++) {
    const LeftOutReason *reason = &result->left_out_reasons[k];
    set(reasons, instance->stops[reason->customer].id, json_from_text(reason->text));
  }
  for (int k = 0; k < arrcount(result->changes); k++)
    append(changes, json_from_text(result->changes[k]));
  set(out, "cost_split", encode_cost_split(instance, plan));
  set(out, "routes", routes);
  set(out, "left_out", ids);
  set(out, "left_out_reasons", reasons);
  set(out, "changes", changes);
}

static json_t *encode_warnings(const ResultDocument *document) {
  json_t *out = json_array();
  const char **warnings = result_collect_warnings(document);
  for (int k = 0; k < arrcount(warnings); k++) append(out, json_from_text(warnings[k]));
  arrfree(warnings);
  return out;
}

static json_t *encode_stats(const Stats *stats) {
  json_t *out = json_object(), *seconds = json_object();
#define X(field) set(out, #field, json_integer(stats->field));
  COUNTERS(X)
#undef X
#define X(constant, key) set(seconds, key, json_from_rounded(stats->seconds[PHASE_##constant]));
  PHASES(X)
#undef X
  set(out, "peak_memory", json_integer(stats->peak_memory));
  set(out, "seconds", seconds);
  json_t *components = json_array();
  for (int index = 0; index < stats->component_count; index++) {
    const ComponentStats *component = &stats->components[index];
    append(components,
           json_pack("{ss ss sI sI so}", "kind", component->kind, "name", component->name, "calls",
                     (json_int_t)component->calls, "successes", (json_int_t)component->successes,
                     "seconds", json_from_rounded(component->seconds)));
  }
  set(out, "components", components);
  return out;
}

static void set_statistics(json_t *out, const Result *result) {
  Stats totals = result_totals(result);
  json_t *ranks = json_array(), *history = json_array();
  for (int k = 0; k < arrcount(result->ranks); k++) append(ranks, encode_stats(&result->ranks[k]));
  for (int k = 0; k < arrcount(result->history); k++) {
    const Progress *point = &result->history[k];
    append(history,
           json_pack("{so sI sI so so}", "seconds", json_from_rounded(point->seconds), "nodes",
                     (json_int_t)point->nodes, "open_nodes", (json_int_t)point->open_nodes, "bound",
                     json_from_real(point->bound), "cost", json_from_real(point->cost)));
  }
  set(out, "stats", encode_stats(&totals));
  set(out, "ranks", ranks);
  set(out, "history", history);
}

/* Returns JSON null for 0, which means that the option was not given. */
static json_t *encode_option(double value) {
  return value == INFINITY ? json_string("inf") : value ? json_from_number(value) : json_null();
}

static json_t *encode_optional_number(OptionalNumber number) {
  return number.is_given ? json_from_number(number.value) : json_null();
}

static void set_problem_options(json_t *out, const ResultDocument *document) {
  const ProblemOptions *options = document->options;
  set(out, "round",
      json_from_text(document->diagnostics ? document->diagnostics->rounding
                                           : rounding_get_name(options->round)));
  set(out, "floor",
      options->floor_width ? json_pack("[oo]", json_from_number(options->floor_width),
                                       json_from_number(options->floor_length))
                           : json_null());
  set(out, "capacity", encode_option(options->capacity));
  set(out, "vehicles", encode_option(options->vehicles));
  set(out, "fleet", json_from_text(options->fleet_path));
  set(out, "fixed_cost", encode_optional_number(options->fixed_cost));
  set(out, "distance_cost", encode_optional_number(options->distance_cost));
  set(out, "duration_cost", encode_optional_number(options->duration_cost));
  set(out, "max_duration",
      encode_option(options->max_duration ? document->instance->fleet->max_duration : 0));
  set(out, "max_distance", encode_option(options->max_distance));
  set(out, "open_routes", json_boolean(options->open_routes));
  set(out, "customers", encode_option(options->customers));
  set(out, "speed", encode_option(options->speed));
  set(out, "distances", json_from_text(options->distances_path));
  set(out, "durations", json_from_text(options->durations_path));
  set(out, "rotate", json_boolean(options->rotate));
  set(out, "lifo", json_boolean(document->instance->lifo));
  set(out, "use_all_vehicles", json_boolean(document->instance->use_all_vehicles));
  set(out, "no_single_stop_routes", json_boolean(document->instance->no_single_stop_routes));
}

static void set_planning_options(json_t *out, const PlanningOptions *options) {
  set(out, "allow_left_out", json_boolean(options->allow_left_out));
  set(out, "split_oversized", json_boolean(options->split_oversized));
  set(out, "clearance", json_from_number(options->clearance));
}

static void set_run_options(json_t *out, const ResultDocument *document) {
  const Settings *settings = document->settings;
  json_t *learned = json_array(), *without = json_array();
  for (const char *const *name = document->learned; name && *name; name++)
    append(learned, json_string(*name));
#define X(constant, name, help)                                                                    \
  if (!settings_is_enabled(settings, TECHNIQUE_##constant)) append(without, json_string(name));
  TECHNIQUES(X)
#undef X
  json_t *parameters = json_object();
  for (int index = 0; index < PARAMETER_COUNT; index++)
    if (settings->parameters[index] != parameter_table[index].default_value)
      set(parameters, parameter_table[index].name, json_from_number(settings->parameters[index]));
  set(out, "set", parameters);
  set(out, "time_limit", json_from_number(settings->time_limit));
  set(out, "gap", json_from_number(settings->gap));
  set(out, "cutoff", json_from_number(settings->cutoff));
  set(out, "heuristic", json_boolean(settings->heuristic_only));
  set(out, "root_only", json_boolean(settings->root_only));
  set(out, "dominance",
      json_string(settings->dominance == DOMINANCE_EXACT ? "exact" : "approximate"));
  set(out, "alpha", json_from_number(settings->alpha));
  set(out, "checking", json_string(checking_name(settings->checking)));
  set(out, "learned", learned);
  set(out, "without", without);
}

/* A seed of over 53 bits becomes a string, because many JSON parsers would round it. */
static json_t *encode_seed(uint64_t seed) {
  return seed >> 53 ? json_sprintf("%" G_GUINT64_FORMAT, seed) : json_integer((json_int_t)seed);
}

static json_t *encode_run(const ResultDocument *document) {
  json_t *out = json_object(), *options = json_object(), *arguments = json_array();
  if (document->options) set_problem_options(options, document);
  if (document->planning) set_planning_options(options, document->planning);
  if (document->settings) set_run_options(options, document);
  for (const char *const *argument = document->arguments; argument && *argument; argument++)
    append(arguments, json_from_text(*argument));
  set(out, "version", json_string(PACKROUTE_VERSION));
  set(out, "instance", json_from_text(document->instance->name));
  set(out, "instance_hash",
      document->instance->type_count == 0
          ? json_null() /* it was never read */
          : json_sprintf("%016" G_GINT64_MODIFIER "x",
                         instance_compute_portable_hash(document->instance)));
  set(out, "seed", document->settings ? encode_seed(document->settings->seed) : json_null());
  set(out, "ranks", json_integer(arrcount(document->result->ranks)));
  set(out, "packing_ranks", json_integer(document->result->packing_ranks));
  set(out, "threads", json_integer(document->result->threads));
  set(out, "options", options);
  set(out, "arguments", arguments);
  return out;
}

char *result_format_json(const ResultDocument *document) {
  const Result *result = document->result;
  double cost = result_cost(result);
  json_t *out = json_object();
  set(out, "format_version", json_integer(RESULT_FORMAT_VERSION));
  set(out, "status", json_string(status_name(result->status)));
  if (result->termination)
    set(out, "termination", json_string(termination_get_name(result->termination)));
  if (result->reason) set(out, "reason", json_from_text(result->reason));
  set(out, "cost", json_from_real(cost));
  set(out, "bound", json_from_real(result->bound));
  set(out, "gap", json_from_real(plan_gap(cost, result->bound)));
  set(out, "root_bound", json_from_real(result->root_bound));
  set(out, "seconds", json_from_rounded(result->seconds));
  set(out, "warnings", encode_warnings(document));
  set_plan(out, document->instance, result);
  set_statistics(out, result);
  set(out, "run", encode_run(document));
  return json_format_document(out);
}
