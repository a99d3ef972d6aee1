#include "api/result.h"

#include "api/error_conversion.h"
#include "api/instance.h"
#include "api/models.h"
#include "base/array.h"
#include "io/result/itinerary.h"
#include "nn/models.h"
#include "planning/layout.h"

#include <assert.h>

static_assert((int)PACKROUTE_FEASIBLE == STATUS_FEASIBLE &&
                  (int)PACKROUTE_OPTIMAL == STATUS_OPTIMAL &&
                  (int)PACKROUTE_INFEASIBLE == STATUS_INFEASIBLE,
              "statuses are converted by a cast");
#define X(constant, name, explanation)                                                             \
  static_assert((int)PACKROUTE_TERMINATION_##constant == TERMINATION_##constant);
TERMINATIONS(X)
#undef X

/* The public view is the first member, so that one pointer serves for both. */
typedef struct {
  packroute_result public_view;
  packroute_instance *instance;
  Result result;
  Settings settings;
  const char **learned;
  char **arguments;
  bool has_settings; /* false if the result came from a file */
  GPtrArray *owned;  /* the blocks that `public_view` points to */
  GPtrArray *violations;
  GStrv stored_warnings;
  double *departures, *durations; /* by route; among `owned` */
  char *json;
} ResultImpl;

static void *allocate_owned(ResultImpl *impl, int count, size_t size) {
  void *block = g_malloc0_n(count, size);
  g_ptr_array_add(impl->owned, block);
  return block;
}

static packroute_visit build_visit_view(ResultImpl *impl, const Itinerary *itinerary,
                                        ItineraryVisit visit) {
  const Stop *stop = &impl->instance->model->stops[visit.stop];
  packroute_placement *items = allocate_owned(impl, visit.item_count, sizeof *items);
  for (int index = 0; index < visit.item_count; index++) {
    const ItineraryItem *item = &itinerary->items[visit.first_item + index];
    items[index] = (packroute_placement){item->x, item->y, item->width, item->length};
  }
  return (packroute_visit){stop->id, visit.start, visit.item_count, items};
}

static packroute_route build_route_view(ResultImpl *impl, const Plan *plan, int route_index) {
  const Route *route = &plan->routes[route_index];
  const Instance *instance = impl->instance->model;
  RouteView view = route_get_view(route);
  g_auto(Itinerary) itinerary = itinerary_build(instance, route);
  impl->departures[route_index] = itinerary.departure;
  impl->durations[route_index] = itinerary.duration;
  packroute_visit *visits = allocate_owned(impl, view.count, sizeof *visits);
  for (int index = 0; index < view.count; index++)
    visits[index] = build_visit_view(impl, &itinerary, itinerary.visits[index]);
  return (packroute_route){instance->fleet[view.type].name, route_compute_cost(instance, view),
                           itinerary.weight, view.count, visits};
}

static void build_plan_view(ResultImpl *impl, const Plan *plan) {
  const Instance *instance = impl->instance->model;
  packroute_result *public_view = &impl->public_view;
  public_view->route_count = arrcount(plan->routes);
  packroute_route *routes = allocate_owned(impl, public_view->route_count, sizeof *routes);
  impl->departures = allocate_owned(impl, public_view->route_count, sizeof(double));
  impl->durations = allocate_owned(impl, public_view->route_count, sizeof(double));
  for (int index = 0; index < public_view->route_count; index++)
    routes[index] = build_route_view(impl, plan, index);
  public_view->routes = routes;

  int *left_out = plan_get_left_out(instance, plan);
  public_view->left_out_count = arrcount(left_out);
  const char **ids = allocate_owned(impl, public_view->left_out_count, sizeof *ids);
  for (int index = 0; index < public_view->left_out_count; index++)
    ids[index] = instance->stops[left_out[index]].id;
  public_view->left_out = ids;
  arrfree(left_out);
}

/* An instance may have been made with other options than those of the solve. */
static GStrv list_arguments(const packroute_instance *instance, const packroute_options *options) {
  const GPtrArray *given = options ? options->given : nullptr, *own = instance->option_strings;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (guint index = 0; own && own != given && index < own->len; index++)
    if (options_find_instance_option(own->pdata[index]))
      g_strv_builder_add(builder, own->pdata[index]);
  for (guint index = 0; given && index < given->len; index++)
    if (own == given || !options_find_instance_option(given->pdata[index]))
      g_strv_builder_add(builder, given->pdata[index]);
  return g_strv_builder_end(builder);
}

packroute_result *result_wrap(const packroute_instance *instance, Result result,
                              const packroute_options *options, const LearnedModels *models) {
  ResultImpl *impl = g_new(ResultImpl, 1);
  *impl = (ResultImpl){.public_view = {.status = (packroute_status)result.status,
                                       .termination = (packroute_termination)result.termination,
                                       .cost = result_cost(&result),
                                       .bound = result.bound,
                                       .reason = result.reason,
                                       .seconds = result.seconds,
                                       .nodes = result_totals(&result).nodes},
                       .instance = instance_ref(instance),
                       .result = result,
                       .owned = g_ptr_array_new_with_free_func(g_free)};
  impl->arguments = list_arguments(instance, options);
  if (options) {
    impl->has_settings = true;
    impl->learned = learned_models_list_names(models);
    g_ptr_array_add(impl->owned, impl->learned);
    impl->settings = options->run.settings;
    impl->settings.models = nullptr;
    /* These are borrowed, and among the arguments. */
    impl->settings.checkpoint = impl->settings.trace = nullptr;
  }
  if (result.plan) build_plan_view(impl, result.plan);
  return &impl->public_view;
}

packroute_result *result_new_with_violations(const packroute_instance *instance,
                                             GPtrArray *violations) {
  Result empty = {};
  result_clear(&empty);
  packroute_result *result = result_wrap(instance, empty, nullptr, nullptr);
  ((ResultImpl *)result)->violations = violations;
  result->violation_count = (int)violations->len;
  result->violations = (const char *const *)violations->pdata;
  return result;
}

void result_set_stored_warnings(packroute_result *result, GStrv warnings) {
  ((ResultImpl *)result)->stored_warnings = warnings;
}

packroute_result *result_new_partial(const packroute_instance *instance,
                                     const packroute_options *options, Termination termination,
                                     Plan *plan, double bound) {
  Result result = {.status = plan ? STATUS_FEASIBLE : STATUS_UNKNOWN,
                   .termination = termination,
                   .plan = plan,
                   .bound = bound,
                   .root_bound = -INFINITY,
                   .seconds = clock_get_seconds() - options->started - options->launch_seconds};
  if (plan) layout_arrange_plan(&instance->problem, plan, false);
  g_autoptr(LearnedModels) models = models_new_built_in(&options->run, nullptr);
  return result_wrap(instance, result, options, models);
}

void result_set_failure(packroute_result *result, const char *message) {
  char *copy = g_strdup(message);
  g_ptr_array_add(((ResultImpl *)result)->owned, copy);
  result->failure = copy;
}

ResultDocument result_get_document(const packroute_result *result) {
  const ResultImpl *impl = (const ResultImpl *)result;
  return (ResultDocument){.instance = impl->instance->model,
                          .result = &impl->result,
                          .options = &impl->instance->options,
                          .diagnostics = &impl->instance->diagnostics,
                          .planning = &impl->instance->problem.options,
                          .settings = impl->has_settings ? &impl->settings : nullptr,
                          .learned = impl->learned,
                          .arguments = (const char *const *)impl->arguments,
                          .stored_warnings = (const char *const *)impl->stored_warnings};
}

const char *packroute_status_name(packroute_status status) { return status_name((Status)status); }

static double get_route_value(const packroute_result *result, const double *values,
                              int route_index) {
  return route_index >= 0 && route_index < result->route_count ? values[route_index] : NAN;
}

double packroute_result_get_departure(const packroute_result *result, int route_index) {
  return get_route_value(result, ((const ResultImpl *)result)->departures, route_index);
}

double packroute_result_get_duration(const packroute_result *result, int route_index) {
  return get_route_value(result, ((const ResultImpl *)result)->durations, route_index);
}

const char *packroute_result_get_left_out_reason(const packroute_result *result,
                                                 const char *customer) {
  const ResultImpl *impl = (const ResultImpl *)result;
  for (int k = 0; k < arrcount(impl->result.left_out_reasons); k++) {
    const LeftOutReason *reason = &impl->result.left_out_reasons[k];
    if (g_strcmp0(impl->instance->model->stops[reason->customer].id, customer) == 0)
      return reason->text;
  }
  return nullptr;
}

const char *packroute_result_get_failure(const packroute_result *result) { return result->failure; }

const char *packroute_termination_name(packroute_termination termination) {
  return termination_get_name((Termination)termination);
}

bool packroute_result_write(const packroute_result *result, const char *path,
                            packroute_error *error) {
  ResultDocument document = result_get_document(result);
  GError *cause = nullptr;
  return result_write_file(&document, path, &cause) || error_convert_to_public(cause, error);
}

const char *packroute_result_json(packroute_result *result) {
  ResultImpl *impl = (ResultImpl *)result;
  ResultDocument document = result_get_document(result);
  if (!impl->json) impl->json = result_format_json(&document);
  return impl->json;
}

void packroute_result_free(packroute_result *result) {
  ResultImpl *impl = (ResultImpl *)result;
  if (!impl) return;
  packroute_instance_free(impl->instance);
  result_clear(&impl->result);
  g_strfreev(impl->arguments);
  g_strfreev(impl->stored_warnings);
  g_ptr_array_unref(impl->owned);
  if (impl->violations) g_ptr_array_unref(impl->violations);
  g_free(impl->json);
  g_free(impl);
}
