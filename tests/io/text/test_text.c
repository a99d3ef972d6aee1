/* Numbers, times, encodings and the limits of the JSON parser. */
#include "base/array.h"
#include "base/error.h"
#include "io/text/json.h"
#include "io/text/number.h"
#include "support/reading.h"

#include <errno.h>
#include <unistd.h>

static void times_of_day_are_checked(void **) {
  const char *valid[] = {"12:00 am", "0:00:30", "12:15 PM", "25:00", "9 pm"};
  const double minutes[] = {0, 0.5, 735, 1500, 1260};
  const char *invalid[] = {"8", "8:", "8:5", "8:60", "13:00 pm", ":30", "8:30x", "-1:00", ""};
  double value;
  for (size_t k = 0; k < G_N_ELEMENTS(valid); k++)
    assert_true(clock_parse(valid[k], &value) && value == minutes[k]);
  for (size_t k = 0; k < G_N_ELEMENTS(invalid); k++) assert_false(clock_parse(invalid[k], &value));
}

static void check_number_format(double value) {
  char expected[40];
  for (int digit_count = 15; digit_count <= 17; digit_count++) {
    g_snprintf(expected, sizeof expected, "%.*g", digit_count, value);
    if (g_ascii_strtod(expected, nullptr) == value) break;
  }
  assert_string_equal(number_format(value).text, expected);
}

static void number_format_agrees_with_printf(void **) {
  static const double mantissas[] = {0.1 + 0.2, 1, -9, 245, 1.0 / 3, 999999999999999, -G_PI};
  check_number_format(0);
  for (size_t k = 0; k < G_N_ELEMENTS(mantissas); k++)
    for (int exponent = -18; exponent <= 18; exponent++)
      check_number_format(mantissas[k] * pow(10, exponent));
  assert_string_equal(number_format_integer(INT64_MIN).text, "-9223372036854775808");
}

static void number_parse_agrees_with_strtod(void **) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int sample = 0; sample < 20000; sample++) {
    char text[64];
    double magnitude = pow(10, g_rand_int_range(random, -3, 14)), value;
    g_snprintf(text, sizeof text, sample % 5 ? "%.*f" : "%.*e", g_rand_int_range(random, 0, 12),
               g_rand_double_range(random, -magnitude, magnitude));
    assert_true(number_parse(text, &value) && value == g_ascii_strtod(text, nullptr));
  }
  const char *invalid[] = {"", "-", ".", "1e", "1e999", "0x10", "nan", "inf", "1.2.3", " 1"};
  double value;
  for (size_t k = 0; k < G_N_ELEMENTS(invalid); k++) assert_false(number_parse(invalid[k], &value));
}

static void encoding_is_named_or_given(void **) {
  const char bytes[] = "id,x,y\ndepot,0,0\nPlain,1,1\nB\xe4"
                       "ckerei M\xfcller,3,4\n";
  g_auto(ParseDiagnostics) detected = {}, given = {};
  g_autoptr(Instance) first = parse_instance_text(bytes, OPTIONS(0), &detected);
  assert_contains(detected.warnings[0], "--encoding");
  assert_contains(detected.warnings[0], first->stops[2].id);
  g_autoptr(Instance) second = parse_instance_text(bytes, OPTIONS(.encoding = "CP1251"), &given);
  assert_string_equal(second->stops[2].id, "Bдckerei Mьller");
  assert_null(given.warnings);
  assert_refused(bytes, OPTIONS(.encoding = "ASCII"), "--encoding ASCII");
}

static size_t allocation_count, allocation_limit;

static void *allocate_counted(size_t size) {
  return ++allocation_count > allocation_limit ? errno = ENOMEM, nullptr : malloc(size);
}

static void install_allocator() {
  json_set_alloc_funcs(allocate_counted, free);
  allocation_limit = SIZE_MAX;
}

/* The distance from i to j is 1000 i + j + 0.5. Its text is long enough to be released in parts. */
static char *make_json_instance(int stop_count) {
  GString *text = g_string_new("{\"dist\\u0061nces\": [");
  for (int i = 0; i < stop_count; i++) {
    for (int j = 0; j < stop_count; j++)
      g_string_append_printf(text, "%s%d.5", j ? ", " : i ? ",\n[" : "[", 1000 * i + j);
    g_string_append_c(text, ']');
  }
  g_string_append(text,
                  "], \"comment\": \"\\\"durations\\\": [\", \"depot\": {}, \"customers\": [");
  for (int i = 1; i < stop_count; i++)
    g_string_append_printf(text, "%s{\"id\": %d}", i > 1 ? "," : "", i);
  return g_string_free(g_string_append(text, "]}"), false);
}

static void json_matrix_builds_no_tree(void **) {
  enum { STOP_COUNT = 600 };
  install_allocator();
  g_autofree char *text = make_json_instance(STOP_COUNT);
  allocation_count = 0;
  g_autoptr(Instance) instance = parse_instance_text(text, OPTIONS(.customers = 500), nullptr);
  assert_in_range(allocation_count, 1, 20 * STOP_COUNT);
  for (int i = 0; i <= 500; i++)
    for (int j = 0; j <= 500; j++)
      assert_true(instance_distance(instance, i, j) == (i == j ? 0 : 1000 * i + j + 0.5));
  text[strlen(text) - 1] = '!';
  assert_refused(text, OPTIONS(0), "line 600: invalid JSON");
}

static void malformed_json_matrices_are_refused(void **) {
  const char *cases[][2] = {{"[[0,1],[1,0],[1,1]]", "has 3 rows of 2 values"},
                            {"[[0,1,1],[1,0,1]]", "has 2 rows of 3 values"},
                            {"[]", "has 0 rows"},
                            {"[[0,1],[1,0,2]]", "distances[1] has 3 values"},
                            {"[0,1,1,0]", "distances[0]: expected an array"},
                            {"[[0,\"1\"],[1,0]]", "expected a number or null"},
                            {"[[0,01],[1,0]]", "expected a number or null"},
                            {"[[0,1.],[1,0]]", "expected a number or null"},
                            {"[[0,1e999],[1,0]]", "expected a number or null"},
                            {"[[0,1],[1,0],]", "expected an array"},
                            {"[[0 1],[1,0]]", "expected ',' or ']'"},
                            {"7", "must be an array"},
                            {"[[0,1],[1,0]], \"distances\": [[0]]", "duplicate object key"}};
  for (size_t k = 0; k < G_N_ELEMENTS(cases); k++) {
    g_autofree char *text = g_strdup_printf(
        "{\"depot\": {}, \"customers\": [{\"id\": 1}], \"distances\": %s}", cases[k][0]);
    assert_refused(text, OPTIONS(0), cases[k][1]);
  }
}

static void huge_json_is_refused_before_a_tree_is_built(void **) {
  install_allocator();
  const char *cases[][3] = {{"[", "{},", "must be an object"},
                            {"{\"customers\": [", "{},", "limit of 100000"},
                            {"{\"customers\": [", "[{},{},{},{}],", "limit of 300000"},
                            {"{\"customers\": ", "[", "nested deeper"}};
  for (size_t k = 0; k < G_N_ELEMENTS(cases); k++) {
    g_autoptr(GString) text = g_string_new(cases[k][0]);
    for (int copy = 0; copy < 200000; copy++) g_string_append(text, cases[k][1]);
    allocation_count = 0;
    assert_refused(text->str, OPTIONS(0), cases[k][2]);
    assert_in_range(allocation_count, 0, 10);
  }
}

static void out_of_memory_is_not_invalid_json(void **) {
  install_allocator();
  g_autofree char *text = read_text_file(SEEDS "json/mixed.json");
  allocation_count = 0;
  instance_free(parse_instance_text(text, OPTIONS(0), nullptr));
  for (size_t count = allocation_count, limit = 0; limit < count; limit++) {
    allocation_count = 0;
    allocation_limit = limit;
    g_autoptr(GError) error = nullptr;
    assert_null(instance_parse("test", text, strlen(text), OPTIONS(0), nullptr, &error));
    assert_contains(error->message, "out of memory");
    assert_int_equal(error->code, ERROR_FAILURE);
  }
  allocation_limit = SIZE_MAX;
}

static bool is_cancelled(void *poll_count) { return ++*(int *)poll_count > 0; }

static void assert_read_is_cancelled(const char *text, bool is_expected) {
  g_autofree char *path = nullptr;
  close(g_file_open_tmp(nullptr, &path, nullptr));
  assert_true(g_file_set_contents(path, text, -1, nullptr));
  int poll_count = 0;
  g_autoptr(GError) error = nullptr;
  g_autoptr(Instance) instance = instance_read(
      path, OPTIONS(0), &(CancellationToken){is_cancelled, &poll_count}, nullptr, &error);
  unlink(path);
  assert_int_equal(poll_count, is_expected);
  assert_true(!instance == is_expected);
  if (!is_expected) return;
  assert_contains(error->message, "cancelled");
  assert_int_equal(error->code, ERROR_FAILURE);
}

static void readers_stop_at_the_first_cancelled_poll(void **) {
  g_autofree char *json = make_json_instance(120);
  assert_read_is_cancelled(json, true);
  const char *formats[][2] = {{"id,x,y\n", ",1,2\n"},
                              {"VEHICLE\nNUMBER CAPACITY\n5 5\n", " 1 1 0 0 9 0\n"}};
  const int row_counts[] = {10, 200, 15000}; /* no poll; polls for distances; polls for text */
  for (size_t format = 0; format < G_N_ELEMENTS(formats); format++)
    for (size_t k = 0; k < G_N_ELEMENTS(row_counts); k++) {
      g_autoptr(GString) text = g_string_new(formats[format][0]);
      for (int row = 0; row < row_counts[k]; row++)
        g_string_append_printf(text, "%d%s", row, formats[format][1]);
      assert_read_is_cancelled(text->str, k > 0);
    }
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(times_of_day_are_checked),
      cmocka_unit_test(number_format_agrees_with_printf),
      cmocka_unit_test(number_parse_agrees_with_strtod),
      cmocka_unit_test(encoding_is_named_or_given),
      cmocka_unit_test(json_matrix_builds_no_tree),
      cmocka_unit_test(malformed_json_matrices_are_refused),
      cmocka_unit_test(huge_json_is_refused_before_a_tree_is_built),
      cmocka_unit_test(out_of_memory_is_not_invalid_json),
      cmocka_unit_test(readers_stop_at_the_first_cancelled_poll),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
