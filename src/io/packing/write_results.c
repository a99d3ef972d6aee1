#include "io/packing/write_results.h"

#include "io/text/number.h"

const char *packing_status_get_name(PackingStatus status) {
  return status == PACKING_FEASIBLE ? "fits" : status == PACKING_INFEASIBLE ? "no" : "undecided";
}

PlacedItem placed_item_convert(const LoadRecord *record, const Position *positions, int item) {
  const PackingItem *size = &record->load.items[item];
  Position position = positions[item];
  SizeGrid grid = record->grid;
  return (PlacedItem){grid_to_size(grid, position.x), grid_to_size(grid, position.y),
                      grid_to_size(grid, position.is_rotated ? size->length : size->width),
                      grid_to_size(grid, position.is_rotated ? size->width : size->length)};
}

/* The JSON is written as text, since a tree for each load takes longer than its check. `prefix`
 * ends with the key. No size has more than 15 digits, so none comes out with binary noise. */
static void append_number(GString *out, const char *prefix, double value) {
  g_string_append(out, prefix);
  g_string_append(out, number_format(value).text);
}

/* Appends the last two members, and frees `out`. */
static char *finish_json_line(GString *out, double seconds, const LoadRecord *record,
                              const Position *positions) {
  char seconds_text[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_append_printf(out, ", \"seconds\": %s, \"items\": [",
                         g_ascii_formatd(seconds_text, sizeof seconds_text, "%.9f", seconds));
  for (int i = 0; positions && i < record->load.count; i++) {
    PlacedItem item = placed_item_convert(record, positions, i);
    append_number(out, i ? ", {\"x\": " : "{\"x\": ", item.x);
    append_number(out, ", \"y\": ", item.y);
    append_number(out, ", \"width\": ", item.width);
    append_number(out, ", \"length\": ", item.length);
    g_string_append_c(out, '}');
  }
  return g_string_free(g_string_append(out, "]}"), false);
}

char *load_check_format_json(const LoadRecord *record, const LoadCheckResult *result) {
  GString *out = g_string_sized_new(128 + 64 * record->load.count);
  g_string_append_printf(out, "{\"answer\": \"%s\"", packing_status_get_name(result->status));
  if (result->predicted)
    g_string_append_printf(out, ", \"predicted\": \"%s\"",
                           packing_status_get_name(result->predicted));
  return finish_json_line(out, result->seconds, record,
                          result->status == PACKING_FEASIBLE ? result->positions : nullptr);
}

char *strip_format_json(const LoadRecord *record, const Strip *strip, int32_t reference,
                        double seconds) {
  GString *out = g_string_new(nullptr);
  g_string_printf(out, "{\"status\": \"%s\"",
                  strip->bound == strip->height ? "optimal" : "feasible");
  append_number(out, ", \"height\": ", grid_to_size(record->grid, strip->height));
  append_number(out, ", \"bound\": ", grid_to_size(record->grid, strip->bound));
  if (reference) append_number(out, ", \"reference\": ", grid_to_size(record->grid, reference));
  return finish_json_line(out, seconds, record, strip->positions);
}
