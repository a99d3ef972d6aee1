#include "io/result/result_reader.h"

#include "base/array.h"
#include "base/file.h"
#include "io/instance/id_index.h"
#include "model/verify.h"

double result_reader_get_cost_tolerance(double cost) {
  return fmax(fmin(1e-3, 1e-5 * fabs(cost)), 1e-6 + 1e-12 * fabs(cost));
}

void result_reader_set_cost(const ResultReader *reader, double stated_cost, double tolerance) {
  Plan *plan = reader->parsed->result.plan;
  double cost = plan_compute_cost(reader->instance, plan);
  plan->cost = isnan(stated_cost) || fabs(stated_cost - cost) <= tolerance ? cost : stated_cost;
}

/* A customer is named again by each of its items. A vehicle type may have the same name. */
static void add_reference(ParsedResult *parsed, bool is_customer, const char *name) {
  int route_index = arrcount(parsed->result.plan->routes) - 1;
  for (int k = arrcount(parsed->unknown_references) - 1;
       k >= 0 && parsed->unknown_references[k].route_index == route_index; k--)
    if (parsed->unknown_references[k].is_customer == is_customer &&
        g_str_equal(parsed->unknown_references[k].name, name))
      return;
  arrput(parsed->unknown_references,
         ((UnknownReference){route_index, is_customer, g_strdup(name)}));
}

void result_reader_add_unknown(const ResultReader *reader, const char *kind, const char *name) {
  g_autofree char *printable = g_utf8_make_valid(name, MIN(strlen(name), 255));
  g_ptr_array_add(reader->parsed->reference_errors,
                  g_strdup_printf("route %d: unknown %s %s",
                                  arrcount(reader->parsed->result.plan->routes), kind,
                                  g_strdelimit(printable, "\n\r\033", ' ')));
  add_reference(reader->parsed, g_str_equal(kind, "customer"), printable);
}

bool result_reader_set_status(const ResultReader *reader, const char *name, int line) {
  for (Status status = STATUS_UNKNOWN; status <= STATUS_INFEASIBLE; status++)
    if (g_ascii_strcasecmp(name, status_name(status)) == 0)
      return reader->parsed->result.status = status, true;
  return source_fail(reader->source, line,
                     "status is \"%.40s\", but must be optimal, feasible, infeasible or unknown",
                     name);
}

static bool is_json(const char *text) { return text[strspn(text, " \t\n")] == '{'; }

bool parsed_result_parse(ParsedResult *parsed, const char *name, const char *bytes, size_t size,
                         const Instance *instance, GError **error) {
  Source source = {.name = name, .error = error};
  g_autoptr(GHashTable) ids = id_index_new(instance);
  ResultReader reader = {parsed, instance, &source, ids};
  result_clear(&parsed->result);
  parsed->reference_errors = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *text = text_decode(&source, bytes, size);
  if (!text) return false;
  parsed->is_json = is_json(text);
  return parsed->is_json ? result_reader_parse_json(&reader, text)
                         : result_reader_parse_sol(&reader, text);
}

GStrv parsed_result_read_arguments(const char *path, GError **error) {
  size_t size;
  Source source = {.name = path, .error = error};
  g_autofree char *bytes = file_read(path, &size, error);
  g_autofree char *text = bytes ? text_decode(&source, bytes, size) : nullptr;
  if (!text) return nullptr;
  return is_json(text) ? result_reader_parse_arguments(&source, text) : g_new0(char *, 1);
}

bool parsed_result_read(ParsedResult *parsed, const char *path, const Instance *instance,
                        GError **error) {
  size_t size;
  g_autofree char *bytes = file_read(path, &size, error);
  return bytes && parsed_result_parse(parsed, path, bytes, size, instance, error);
}

static char *describe_contradiction(const Result *result, double cost) {
  if (result->status == STATUS_INFEASIBLE)
    return g_strdup("the status is infeasible, but there is a plan");
  if (result->bound > cost + result_reader_get_cost_tolerance(cost))
    return g_strdup_printf("the bound of %.15g is above the plan's cost of %.15g", result->bound,
                           cost);
  if (result->status == STATUS_OPTIMAL && isfinite(result->bound) && isfinite(cost) &&
      result->bound < cost - result_reader_get_cost_tolerance(cost))
    return g_strdup_printf(
        "the status is optimal, but the bound of %.15g is below the cost of %.15g", result->bound,
        cost);
  return nullptr;
}

bool parsed_result_verify(const ParsedResult *parsed, const Instance *instance,
                          GPtrArray *violations) {
  const Result *result = &parsed->result;
  guint initial_count = violations->len;
  for (guint k = 0; k < parsed->reference_errors->len; k++)
    g_ptr_array_add(violations, g_strdup(parsed->reference_errors->pdata[k]));
  if (result->plan) plan_verify(instance, result->plan, violations);
  char *violation = result->plan ? describe_contradiction(result, result->plan->cost)
                                 : g_strdup_printf("there is no plan to check: the status is %s",
                                                   status_name(result->status));
  if (violation) g_ptr_array_add(violations, violation);
  return violations->len == initial_count;
}

void parsed_result_clear(ParsedResult *parsed) {
  result_clear(&parsed->result);
  if (parsed->reference_errors) g_ptr_array_unref(parsed->reference_errors);
  for (int k = 0; k < arrcount(parsed->unknown_references); k++)
    g_free(parsed->unknown_references[k].name);
  arrfree(parsed->unknown_references);
  g_strfreev(parsed->warnings);
  *parsed = (ParsedResult){};
}
