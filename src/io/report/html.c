/* The report's document, and the markup that its sheets share. */
#include "io/report/report.h"

#include "base/array.h"

#include <locale.h>

static const char STYLE[] = {
#embed "report.css"
    , 0};

void report_append_markup(HtmlReport *report, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
  va_end(arguments);
  g_string_append(report->html, markup);
}

NumberText report_format_amount(double value, int decimal_count, const char *unit) {
  if (!isfinite(value)) return (NumberText){"–"};
  double scale = pow(10, decimal_count);
  NumberText text = number_format(fabs(value) < 1e12 ? rint(value * scale) / scale + 0.0 : value);
  g_strlcat(text.text, unit, sizeof text.text);
  return text;
}

NumberText report_format_distance(const HtmlReport *report, double distance) {
  const char *unit = report->instance->units.distance;
  NumberText text = {};
  if (!(distance < 1e12)) return report_format_amount(distance, 0, unit);
  g_snprintf(text.text, sizeof text.text, "%.*f%s", *unit ? 1 : 2, distance, unit);
  return text;
}

NumberText report_format_weight(const HtmlReport *report, double weight) {
  return report_format_amount(weight, weight < 100 ? 3 : 1, report->instance->units.weight);
}

TimeText report_format_time(const HtmlReport *report, double time) {
  return isfinite(time) ? time_format_rounded(report->time_format, time) : (TimeText){"–"};
}

TimeText report_format_duration(const HtmlReport *report, double duration) {
  return time_format_duration(report->time_format, duration);
}

const char *report_get_title(const HtmlReport *report) {
  return report->instance->name ? report->instance->name : "Plan";
}

const char *report_get_depot_name(const HtmlReport *report, int location) {
  const Stop *depot = &report->instance->stops[location];
  bool is_unnamed =
      report->instance->depot_count == 1 && (depot->numeric_id || !g_strcmp0(depot->id, "depot"));
  return is_unnamed || !depot->id ? "Depot" : depot->id;
}

void report_append_metric(HtmlReport *report, const char *name, const char *value) {
  report_append_markup(report, "<div><dt>%s</dt><dd>%s</dd></div>", name, value);
}

void report_append_location_cell(HtmlReport *report, int location, const char *item_texts) {
  const Stop *stop = &report->instance->stops[location];
  report_append_markup(report, "<td>%s",
                       instance_is_customer(report->instance, location)
                           ? stop->id
                           : report_get_depot_name(report, location));
  if (stop->info) report_append_markup(report, " <p class='info'>%s</p>", stop->info);
  if (item_texts) report_append_markup(report, "<p class='info items'>%s</p>", item_texts);
  report_append_markup(report, "</td>");
}

void report_append_window_cell(HtmlReport *report, const Stop *stop) {
  report_append_markup(report, "<td class='n'>");
  for (int k = 0; k < stop_get_window_count(stop); k++) {
    TimeWindow window = stop_get_window(stop, k);
    if (k > 0) report_append_markup(report, "<br>");
    if (isfinite(window.due))
      report_append_markup(report, "%s to %s", report_format_time(report, window.ready).text,
                           report_format_time(report, window.due).text);
    else if (window.ready > 0)
      report_append_markup(report, "from %s", report_format_time(report, window.ready).text);
    else
      report_append_markup(report, "any time");
  }
  report_append_markup(report, "</td>");
}

void report_append_timeline_heading(HtmlReport *report) {
  report_append_markup(report, "<th class='t'>%s <span>%s</span></th>",
                       report_format_time(report, report->time_min).text,
                       report_format_time(report, report->time_max).text);
}

void report_open_sheet(HtmlReport *report, int route_index, const char *kind, const char *title) {
  const char *name = report->itineraries[route_index].type->name;
  report_append_markup(report,
                       "<section class='sheet %s' id='%s%d'><h2>Route %d of %d%s%s · %s "
                       "<span class='note'>%s%s %s</span></h2>",
                       kind, kind, route_index + 1, route_index + 1, arrcount(report->itineraries),
                       name ? ": " : "", name ? name : "", title,
                       report->result->plan->routes[route_index].is_locked ? "locked · " : "",
                       report_get_title(report), report->date);
}

void report_append_running_heading(HtmlReport *report, int route_index, int column_count) {
  report_append_markup(report, "<tr class='running'><th colspan='%d'>Route %d</th></tr>",
                       column_count, route_index + 1);
}

static void collect_routes(HtmlReport *report) {
  const Instance *instance = report->instance;
  const Plan *plan = report->result->plan;
  double due = instance->stops[0].due;
  report->time_min = report->time_max = instance->stops[0].ready;
  report->left_out = plan_get_left_out(instance, plan);
  for (int route_index = 0; plan && route_index < arrcount(plan->routes); route_index++) {
    Itinerary itinerary = itinerary_build(instance, &plan->routes[route_index]);
    arrput(report->itineraries, itinerary);
    report->time_min = fmin(report->time_min, itinerary.departure);
    double end = itinerary.departure + itinerary.duration;
    if (isfinite(end)) report->time_max = fmax(report->time_max, end);
  }
  /* Extends to the depot's due time if the routes then cover over half of the range. */
  if (due - report->time_min < 2 * (report->time_max - report->time_min))
    report->time_max = fmax(report->time_max, due);
  if (report->time_max <= report->time_min) report->time_max = report->time_min + 1;
}

static void choose_time_format(HtmlReport *report) {
  report->time_format = report->instance->time_format;
  if (!report->time_format.first_day || report->time_max >= MINUTES_PER_DAY) return;
  for (int stop = 0; stop < report->instance->location_count; stop++) {
    const Stop *location = &report->instance->stops[stop];
    if ((isfinite(location->due) ? location->due : location->ready) > MINUTES_PER_DAY) return;
  }
  g_strlcpy(report->date, time_format_value(report->time_format, 0).text, sizeof "2000-01-01");
  report->time_format.first_day = 0;
}

char *result_format_html(const ResultDocument *document) {
  HtmlReport report = {.html = g_string_new(nullptr),
                       .instance = document->instance,
                       .result = document->result,
                       .planning = document->planning ? *document->planning : (PlanningOptions){},
                       .geographic = document->diagnostics && document->diagnostics->geographic,
                       .warnings = result_collect_warnings(document)};
  /* SVG needs decimal points, whatever locale the caller has set. */
  locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr), previous_locale = uselocale(c_locale);
  collect_routes(&report);
  choose_time_format(&report);
  report_append_markup(&report,
                       "<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>"
                       "<meta name='viewport' content='width=device-width'>"
                       "<meta http-equiv='Content-Security-Policy' "
                       "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                       "<title>%s</title>\n",
                       report_get_title(&report));
  g_string_append_printf(report.html, "<style>\n%s</style></head>\n<body>\n", STYLE);
  report_append_dispatcher_sheet(&report);
  report_append_rank_section(&report);
  for (int route_index = 0; route_index < arrcount(report.itineraries); route_index++) {
    report_append_driver_sheet(&report, route_index);
    report_append_loader_sheet(&report, route_index);
  }
  report_append_markup(&report, "</body></html>\n");
  uselocale(previous_locale);
  freelocale(c_locale);
  for (int route_index = 0; route_index < arrcount(report.itineraries); route_index++)
    itinerary_clear(&report.itineraries[route_index]);
  arrfree(report.itineraries);
  arrfree(report.left_out);
  arrfree(report.warnings);
  return g_string_free(report.html, false);
}
