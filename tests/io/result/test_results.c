/* Results: writing them, and reading them back. */
#include "base/array.h"
#include "base/file.h"
#include "io/result/write.h"
#include "support/reading.h"

#include <glib/gstdio.h>
#include <unistd.h>

typedef struct {
  Instance *instance;
  ParsedResult parsed;
  ResultDocument document;
} Fixture;

static int set_up(void **state) {
  Fixture *fixture = *state = g_new0(Fixture, 1);
  fixture->instance = instance_read(SEEDS "json/mixed.json", OPTIONS(0), nullptr, nullptr, nullptr);
  fixture->document =
      (ResultDocument){.instance = fixture->instance, .result = &fixture->parsed.result};
  return !parsed_result_read(&fixture->parsed, SEEDS "result/mixed.json", fixture->instance,
                             nullptr);
}

static int tear_down(void **state) {
  Fixture *fixture = *state;
  parsed_result_clear(&fixture->parsed);
  instance_free(fixture->instance);
  g_free(fixture);
  return 0;
}

static ParsedResult parse_result(const Fixture *fixture, const char *text) {
  ParsedResult parsed = {};
  assert_true(
      parsed_result_parse(&parsed, "result", text, strlen(text), fixture->instance, nullptr));
  return parsed;
}

static void rename_stop(Fixture *fixture, int stop, const char *id) {
  g_free(fixture->instance->stops[stop].id);
  fixture->instance->stops[stop].id = g_strdup(id);
}

static void json_reads_back_as_a_valid_plan(void **state) {
  Fixture *fixture = *state;
  for (int rank = 0; rank < 2; rank++)
    arrput(fixture->parsed.result.ranks, ((Stats){.nodes = 3 + rank}));
  g_autofree char *text = result_format_json(&fixture->document);
  assert_contains(text, "{\"customer\": 2, \"x\": 0.45, \"y\": 6.2, \"width\": 2, \"length\": 1}");
  assert_contains(text, "\"left_out\": [\"=C\"]");
  assert_contains(text, "\"stats\": {\n    \"nodes\": 7,");
  g_auto(ParsedResult) reread = parse_result(fixture, text);
  g_autoptr(GPtrArray) violations = g_ptr_array_new_with_free_func(g_free);
  assert_true(parsed_result_verify(&reread, fixture->instance, violations) &&
              !reread.other_instance);
  assert_true(reread.result.status == STATUS_OPTIMAL && arrcount(reread.result.history) == 2);
  fixture->instance->lifo = true;
  g_auto(ParsedResult) other = parse_result(fixture, text);
  assert_true(other.other_instance);
}

/* The fixture was written by release 0.1.0, and must never be written again. */
static void a_result_of_version_1_opens(void **state) {
  Fixture *fixture = *state;
  g_auto(ParsedResult) parsed = {};
  assert_true(parsed_result_read(&parsed, TESTS_DIR "/fixtures/result-v1.json", fixture->instance,
                                 nullptr));
  g_autoptr(GPtrArray) violations = g_ptr_array_new_with_free_func(g_free);
  assert_true(parsed_result_verify(&parsed, fixture->instance, violations) &&
              !parsed.other_instance);
  assert_true(parsed.result.status == STATUS_OPTIMAL && parsed.result.plan->cost == 57.5);
}

static void costs_keep_every_digit(void **state) {
  Fixture *fixture = *state;
  fixture->parsed.result.plan->cost = 1e12 + 1.0 / 3;
  g_autofree char *text = result_format_json(&fixture->document);
  g_auto(ParsedResult) reread = parse_result(fixture, text);
  assert_near(reread.result.plan->cost, 1e12 + 1.0 / 3, 0);
}

static void a_result_without_a_plan_is_written_too(void **state) {
  Fixture *fixture = *state;
  result_clear(&fixture->parsed.result);
  fixture->parsed.result.status = STATUS_INFEASIBLE;
  fixture->parsed.result.reason = g_strdup("too heavy");
  g_autofree char *json = result_format_json(&fixture->document),
                  *sol = result_format_sol(&fixture->document);
  g_autofree char *html = result_format_html(&fixture->document);
  assert_contains(json, "\"reason\": \"too heavy\",\n  \"cost\": null,\n  \"bound\": null");
  assert_contains(html, "too heavy");
  g_auto(ParsedResult) from_json = parse_result(fixture, json),
                       from_sol = parse_result(fixture, sol);
  assert_true(!from_json.result.plan && from_json.result.status == STATUS_INFEASIBLE);
  assert_true(!from_sol.result.plan && from_sol.result.status == STATUS_INFEASIBLE);
}

static void sol_is_read_in_each_dialect(void **state) {
  Fixture *fixture = *state;
  g_autofree char *own_dialect = result_format_sol(&fixture->document);
  assert_string_equal(own_dialect, "Route #1: 1\nRoute #2: 2\nCost 74.5\nTypes: 1 2\n");
  const char *texts[] = {own_dialect,
                         "Route #1: 1\r\nRoute #2:\r\nRoute #3: 2\r\nCost: 74.5\r\nTypes 1 2",
                         "Instance name : x\nSolution\nRoute 1 : 0 1 0\nroute 2 : 2\nTypes: 1 2\n"};
  for (size_t k = 0; k < G_N_ELEMENTS(texts); k++) {
    g_auto(ParsedResult) parsed = parse_result(fixture, texts[k]);
    const Plan *plan = parsed.result.plan;
    assert_true(!parsed.has_placements && parsed.reference_errors->len == 0 && plan->cost == 74.5);
    assert_true(arrcount(plan->routes) == 2 && plan->routes[1].type == 1 &&
                plan->routes[1].customers[0] == 2);
  }
}

static void unknown_references_are_distinct_by_kind_and_name(void **state) {
  g_auto(ParsedResult) parsed = parse_result(
      *state, "{\"routes\": [{\"vehicle\": \"7\", \"customers\": [7, 2], \"items\": "
              "[{\"customer\": 7, \"x\": 0, \"y\": 0, \"width\": 1, \"length\": 1}]}]}");
  assert_int_equal(arrcount(parsed.unknown_references), 2);
  for (int k = 0; k < 2; k++) {
    assert_string_equal(parsed.unknown_references[k].name, "7");
    assert_int_equal(parsed.unknown_references[k].is_customer, k == 1);
  }
}

static void unreadable_results_are_refused(void **state) {
  Fixture *fixture = *state;
  const char *cases[][2] = {
      {"Route #1: 1\n", "Types"},
      {"Route #1: 1\nTypes: 3\n", "line 2: Types must give a number from 1 to 2"},
      {"Route #1: 1 x\n", "line 1: \"x\" is not a number"},
      {"", "neither a result in JSON nor a .sol"},
      {"{\"format_version\": 2}", "later release"},
      {"{\"status\": \"good\"}", "status is \"good\""},
      {"{}", "routes is missing"},
      {"{\"routes\": [{\"customers\": [2]}]}", "routes[0].vehicle is missing"}};
  for (size_t k = 0; k < G_N_ELEMENTS(cases); k++) {
    g_auto(ParsedResult) parsed = {};
    g_autoptr(GError) error = nullptr;
    assert_false(parsed_result_parse(&parsed, "r", cases[k][0], strlen(cases[k][0]),
                                     fixture->instance, &error));
    assert_contains(error->message, cases[k][1]);
  }
}

static void no_id_becomes_a_formula(void **state) {
  Fixture *fixture = *state;
  rename_stop(fixture, 1, " @a\";+b");
  g_autofree char *csv = result_format_csv(&fixture->document);
  assert_string_equal(
      strchr(csv, '\n') + 1,
      "1,\"van\",1,\"' @a\"\";'+b\",06:40,06:40,06:40,10:00,7.5,0.15,1.2,1.2,0.8,06:20,00:52,"
      "10,21,\"depot\",\"depot\",,1,,,\n"
      "1,\"van\",1,\"' @a\"\";'+b\",06:40,06:40,06:40,10:00,,0,0,0.8,1.2,06:20,00:52,"
      ",,\"depot\",\"depot\",,1,,,\n"
      "2,\"truck\",1,\"2\",06:24,06:24,00:00,,3,0.45,6.2,2,1,06:00,00:48,"
      "12,49.5,\"depot\",\"depot\",,1,,,\n"
      "left out,,,\"'=C\",,,00:00,,0,,,,,,,,,,,,,,,\n");
}

static void no_id_becomes_markup(void **state) {
  Fixture *fixture = *state;
  rename_stop(fixture, 1, "<script>'&");
  fixture->document.stored_warnings = (const char *[]){"<script>", nullptr};
  g_autofree char *html = result_format_html(&fixture->document);
  assert_contains(html, "<li>&lt;script&gt;</li>");
  assert_contains(html, "<td>&lt;script&gt;&apos;&amp;</td>");
  assert_contains(html, "Route 2 of 2: truck");
  assert_contains(html, "<td>=C</td>");
  assert_true(!strstr(html, "<script") && !strstr(html, "://") &&
              !g_regex_match_simple("\\b(nan|inf)\\b", html, 0, 0));
}

static void a_file_is_replaced_behind_its_link_and_stays_private(void **state) {
  Fixture *fixture = *state;
  g_autofree char *directory = g_dir_make_tmp(nullptr, nullptr);
  g_autofree char *path = g_build_filename(directory, "plan", nullptr);
  g_autofree char *link = g_build_filename(directory, "link.SOL", nullptr);
  g_autofree char *unreachable = g_build_filename(directory, "no", "plan.json", nullptr);
  assert_false(result_check_output_path(unreachable, nullptr) ||
               result_write_file(&fixture->document, unreachable, nullptr));
  assert_false(result_check_output_path(path, nullptr) || file_check_writable(directory, nullptr));
  assert_true(file_write(path, "old", nullptr) && !g_chmod(path, 0600) && !symlink(path, link));
  assert_true(result_check_output_path(link, nullptr) &&
              result_write_file(&fixture->document, link, nullptr));
  g_autofree char *text = read_text_file(path);
  assert_contains(text, "Cost 74.5");
  GStatBuf status;
  assert_true(!g_stat(path, &status) && (status.st_mode & 0777) == 0600);
  assert_false(truncate(path, MAX_FILE_SIZE + 1));
  g_autoptr(GError) error = nullptr;
  assert_null(instance_read(path, OPTIONS(0), nullptr, nullptr, &error));
  assert_contains(error->message, "larger than the limit");
  assert_false(g_remove(path) || g_remove(link) || g_rmdir(directory)); /* nothing else is left */
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main() {
  const struct CMUnitTest tests[] = {
      TEST(json_reads_back_as_a_valid_plan),
      TEST(a_result_of_version_1_opens),
      TEST(costs_keep_every_digit),
      TEST(a_result_without_a_plan_is_written_too),
      TEST(sol_is_read_in_each_dialect),
      TEST(unknown_references_are_distinct_by_kind_and_name),
      TEST(unreadable_results_are_refused),
      TEST(no_id_becomes_a_formula),
      TEST(no_id_becomes_markup),
      TEST(a_file_is_replaced_behind_its_link_and_stays_private),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
