#include "io/text/json.h"

#include "io/text/number.h"

static json_t *drop_null(json_t *value) { return json_is_null(value) ? nullptr : value; }

JsonField field_get_member(const JsonField *object, const char *key) {
  return (JsonField){object->source, drop_null(json_object_get(object->value, key)), object, key,
                     0};
}

JsonField field_get_element(const JsonField *array, size_t index) {
  json_t *value = drop_null(json_array_get(array->value, index));
  return (JsonField){array->source, value, array, nullptr, index};
}

static void append_path(GString *out, const JsonField *field) {
  if (!field->parent) return;
  append_path(out, field->parent);
  if (field->key)
    g_string_append_printf(out, "%s%.60s", out->len ? "." : "", field->key);
  else
    g_string_append_printf(out, "[%zu]", field->index);
}

bool field_fail(const JsonField *field, const char *format, ...) {
  g_autoptr(GString) message = g_string_new(nullptr);
  append_path(message, field);
  g_string_append_c(message, ' ');
  va_list arguments;
  va_start(arguments, format);
  g_string_append_vprintf(message, format, arguments);
  va_end(arguments);
  return source_fail(field->source, 0, "%s", message->str);
}

bool field_require_type(const JsonField *field, json_type type) {
  static const char *const type_names[] = {[JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array",
                                           [JSON_STRING] = "a string",  [JSON_INTEGER] = "a number",
                                           [JSON_REAL] = "a number",    [JSON_TRUE] = "a boolean",
                                           [JSON_FALSE] = "a boolean"};
  if (!field->value) return field_fail(field, "is missing");
  const char *actual = type_names[json_typeof(field->value)];
  return g_str_equal(actual, type_names[type]) ||
         field_fail(field, "must be %s, not %s", type_names[type], actual);
}

bool field_read_required_number(const JsonField *object, const char *key, double *value) {
  JsonField field = field_get_member(object, key);
  *value = json_number_value(field.value);
  return field_require_type(&field, JSON_REAL);
}

bool field_read_number(const JsonField *object, const char *key, double *value) {
  return !field_get_member(object, key).value || field_read_required_number(object, key, value);
}

bool field_read_boolean(const JsonField *object, const char *key, bool *value) {
  JsonField field = field_get_member(object, key);
  if (field.value) *value = json_is_true(field.value);
  return !field.value || field_require_type(&field, JSON_TRUE);
}

bool field_read_string(const JsonField *object, const char *key, const char **value) {
  JsonField field = field_get_member(object, key);
  if (field.value) *value = json_string_value(field.value);
  return !field.value || field_require_type(&field, JSON_STRING);
}

char *field_read_id(const JsonField *field) {
  json_t *id = field->value;
  if (json_is_string(id)) return g_strdup(json_string_value(id));
  if (json_is_integer(id)) return g_strdup_printf("%lld", json_integer_value(id));
  double number = json_real_value(id);
  if (json_is_real(id) && number_is_whole(number) && fabs(number) < 1e15)
    return g_strdup_printf("%lld", (long long)number);
  field_fail(field, "%s", id ? "must be a string or an integer" : "is missing");
  return nullptr;
}

json_t *json_from_real(double value) { return isfinite(value) ? json_real(value) : json_null(); }

json_t *json_from_rounded(double value) { return json_from_real(rint(value * 1e6) / 1e6); }

json_t *json_from_number(double value) {
  return number_is_whole(value) && fabs(value) < 0x1p53 ? json_integer((json_int_t)value)
                                                        : json_from_real(value);
}

json_t *json_from_text(const char *text) {
  g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : nullptr;
  return valid ? json_string(valid) : json_null();
}

json_t *json_from_stop_id(const Instance *instance, int stop) {
  const char *id = instance->stops[stop].id;
  if (!id) return json_integer(stop);
  return instance->stops[stop].numeric_id ? json_integer(g_ascii_strtoll(id, nullptr, 10))
                                          : json_from_text(id);
}

static int append_bytes(const char *bytes, size_t size, void *out) {
  g_string_append_len(out, bytes, size);
  return 0;
}

static void append_scalar(GString *out, const json_t *value) {
  if (json_is_integer(value)) { /* a call of jansson takes ten times as long */
    g_string_append(out, number_format_integer(json_integer_value(value)).text);
    return;
  }
  int digits = json_is_real(value) ? number_count_digits(json_real_value(value)) : 0;
  json_dump_callback(value, append_bytes, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits));
}

/* A key may be a customer's id. */
static void append_key(GString *out, const char *key) {
  const char *end = key;
  while (g_ascii_isalnum(*end) || *end == '_') end++;
  if (*end) {
    g_autoptr(json_t) text = json_from_text(key);
    append_scalar(out, text);
  } else {
    g_string_append_c(out, '"');
    g_string_append_len(out, key, end - key);
    g_string_append_c(out, '"');
  }
  g_string_append(out, ": ");
}

static void append_line_break(GString *out, int indent) {
  g_string_append_c(out, '\n');
  for (int k = 0; k < indent; k++) g_string_append_c(out, ' ');
}

static bool is_nested(const json_t *value) { return json_is_object(value) || json_is_array(value); }

static bool has_nested_member(json_t *value) {
  const char *key;
  json_t *member;
  json_object_foreach(value, key, member) if (is_nested(member)) return true;
  return is_nested(json_array_get(value, 0));
}

static void append_value(GString *out, json_t *value, int indent) {
  if (!is_nested(value)) {
    append_scalar(out, value);
    return;
  }
  bool is_object = json_is_object(value), is_multiline = has_nested_member(value);
  size_t count = is_object ? json_object_size(value) : json_array_size(value);
  void *member = json_object_iter(value);
  g_string_append_c(out, is_object ? '{' : '[');
  for (size_t k = 0; k < count; k++, member = json_object_iter_next(value, member)) {
    if (k) g_string_append(out, is_multiline ? "," : ", ");
    if (is_multiline) append_line_break(out, indent + 2);
    if (is_object) append_key(out, json_object_iter_key(member));
    append_value(out, is_object ? json_object_iter_value(member) : json_array_get(value, k),
                 indent + 2);
  }
  if (is_multiline) append_line_break(out, indent);
  g_string_append_c(out, is_object ? '}' : ']');
}

char *json_format_document(json_t *document) {
  GString *out = g_string_new(nullptr);
  append_value(out, document, 0);
  json_decref(document);
  return g_string_free(g_string_append_c(out, '\n'), false);
}
