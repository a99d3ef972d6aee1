/* The HTML report under construction. It is plain HTML and SVG with no script, so that it opens and
 * prints anywhere. */
#pragma once

#include "io/result/itinerary.h"
#include "io/result/write.h"
#include "io/text/number.h"

typedef struct {
  GString *html;
  const Instance *instance;
  const Result *result;
  PlanningOptions planning;
  bool geographic;
  TimeFormat time_format;    /* without the date if all routes lie within one day */
  char date[16];             /* that date, or empty */
  Itinerary *itineraries;    /* dynamic array, one for each route */
  int *left_out;             /* dynamic array of stop indices */
  const char **warnings;     /* dynamic array of borrowed strings */
  double time_min, time_max; /* the range of every timeline */
} HtmlReport;

/* Appends markup. Every argument is escaped, so the user's text can never become markup. */
void report_append_markup(HtmlReport *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Rounds to `decimal_count` decimals and appends `unit`; returns a dash if `value` is not finite.
 */
NumberText report_format_amount(double value, int decimal_count, const char *unit);
/* One decimal if the unit is km, and otherwise two. */
NumberText report_format_distance(const HtmlReport *report, double distance);
NumberText report_format_weight(const HtmlReport *report, double weight);
TimeText report_format_time(const HtmlReport *report, double time);
TimeText report_format_duration(const HtmlReport *report, double duration);

const char *report_get_title(const HtmlReport *report);
/* Returns the id of a depot, or "Depot" if the input gives it no name. */
const char *report_get_depot_name(const HtmlReport *report, int location);
/* Returns hues that are far apart for consecutive indices. */
static inline int report_get_hue(int index) { return (210 + 137 * index) % 360; }

/* One entry of a <dl>. */
void report_append_metric(HtmlReport *report, const char *name, const char *value);
/* Table cells: a location's name with its text and any `item_texts`, its time windows, and the
 * timelines' heading. */
void report_append_location_cell(HtmlReport *report, int location, const char *item_texts);
void report_append_window_cell(HtmlReport *report, const Stop *stop);
void report_append_timeline_heading(HtmlReport *report);
/* Opens the <section> of one of a route's sheets. */
void report_open_sheet(HtmlReport *report, int route_index, const char *kind, const char *title);
/* The first row of a sheet's <thead>, which names the route on every printed page. */
void report_append_running_heading(HtmlReport *report, int route_index, int column_count);

void report_append_dispatcher_sheet(HtmlReport *report);
/* Appends nothing for a result without a trace. */
void report_append_rank_section(HtmlReport *report);
void report_append_driver_sheet(HtmlReport *report, int route_index);
/* Appends nothing for a route without items. */
void report_append_loader_sheet(HtmlReport *report, int route_index);

void report_draw_map(HtmlReport *report);
void report_draw_progress(HtmlReport *report);
/* Draws one visit against its time windows, or the whole route if `visit_index` is negative. */
void report_draw_timeline(HtmlReport *report, int route_index, int visit_index);
