/* What the readers and writers of JSON share, on top of jansson. */
#pragma once

#include "io/text/text.h"
#include "model/instance.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A value with the path to it, such as customers[2].items[0], for messages. Borrows everything. */
typedef struct JsonField {
  const Source *source;
  json_t *value; /* null if it is absent or null */
  const struct JsonField *parent;
  const char *key; /* null for an element of an array */
  size_t index;
} JsonField;

/* The document, which must be an object. The caller owns it; null after an error. A document whose
 * tree would be large is refused before that is built. */
json_t *json_parse_document(const Source *source, const char *text);

/* A member of the document that holds a square array of numbers and nulls. */
typedef struct {
  const char *key;
  size_t row_count, column_count;
  double *values; /* by rows, INFINITY for null, from g_malloc; null if the member is no array */
} JsonMatrix;

/* json_parse_document, but the `matrices` are parsed straight into doubles and appear in the tree
 * as empty arrays. The caller sets their keys, and frees their values in any case. Destroys `text`.
 */
json_t *json_parse_document_with_matrices(const Source *source, char *text, JsonMatrix *matrices,
                                          int matrix_count);

JsonField field_get_member(const JsonField *object, const char *key);
JsonField field_get_element(const JsonField *array, size_t index);
/* Sets an error that starts with the file and the path. Returns false. */
bool field_fail(const JsonField *field, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Fails unless the field is present and has this type. */
bool field_require_type(const JsonField *field, json_type type);
/* These read a member if it is present, and otherwise leave `value` unchanged. */
bool field_read_number(const JsonField *object, const char *key, double *value);
bool field_read_boolean(const JsonField *object, const char *key, bool *value);
bool field_read_string(const JsonField *object, const char *key, const char **value);
/* Fails if the member is absent. */
bool field_read_required_number(const JsonField *object, const char *key, double *value);
/* A string or an integer, as text from g_malloc; null after an error. */
char *field_read_id(const JsonField *field);

/* Null unless finite. */
json_t *json_from_real(double value);
/* The same, but an integer if it is whole. */
json_t *json_from_number(double value);
/* As json_from_real, rounded to six decimals. */
json_t *json_from_rounded(double value);
/* Null for null. Bytes that are not UTF-8 are replaced. */
json_t *json_from_text(const char *text);
/* The stop's id as the input had it. */
json_t *json_from_stop_id(const Instance *instance, int stop);

/* Consumes the document. Innermost objects and arrays take one line each, and each number the
 * digits that it needs. */
char *json_format_document(json_t *document);
