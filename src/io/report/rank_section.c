/* The section on a traced run: each rank's phases over time, the idle share and the critical path.
 */
#include "base/array.h"
#include "io/report/report.h"
#include "model/trace.h"

/* In the units of the drawing. More ranks than MAX_ROW_COUNT share rows. */
enum {
  COLUMN_COUNT = 320,
  COLUMN_WIDTH = 3,
  PLOT_LEFT = 84,
  PLOT_WIDTH = COLUMN_COUNT * COLUMN_WIDTH,
  DRAWING_WIDTH = PLOT_LEFT + PLOT_WIDTH + 44,
  HEADING_HEIGHT = 18,
  SUMMARY_ROW_HEIGHT = 44,
  MIN_ROW_HEIGHT = 11,
  ROW_GAP = 2,
  SUMMARY_GAP = 8,
  RANK_ROWS_HEIGHT = 400,
  MAX_ROW_COUNT = 64,
  MAX_TICK_COUNT = 10,
  MAX_TABLE_ROW_COUNT = 12,
};

/* The time in each phase within each column of a row. */
typedef struct {
  double seconds[COLUMN_COUNT][PHASE_COUNT];
  int rank_count;
} PhaseRow;

static double sum_phases(const double seconds[PHASE_COUNT]) {
  double total = 0;
  for (int phase = 0; phase < PHASE_COUNT; phase++) total += seconds[phase];
  return total;
}

static NumberText format_share(double share) { return report_format_amount(100 * share, 0, "%"); }

static NumberText format_seconds(double seconds) {
  return report_format_amount(seconds, seconds < 1 ? 3 : seconds < 100 ? 2 : 0, " s");
}

static double get_x(const Trace *trace, double time) {
  return PLOT_LEFT + PLOT_WIDTH * time / trace->seconds;
}

static void add_interval(PhaseRow *row, const Trace *trace, int rank, double begin, double end) {
  double column_seconds = trace->seconds / COLUMN_COUNT;
  for (int column = MAX((int)(begin / column_seconds), 0);
       column < COLUMN_COUNT && column * column_seconds < end; column++)
    trace_add_phase_seconds(&trace->ranks[rank], fmax(begin, column * column_seconds),
                            fmin(end, (column + 1) * column_seconds), row->seconds[column]);
}

/* Stacks the phases of each column. Each layer reaches down to the base, behind those before it. */
static void draw_row(HtmlReport *report, const PhaseRow *row, const char *label, int top,
                     int height) {
  double full_seconds = row->rank_count * report->result->trace->seconds / COLUMN_COUNT;
  double totals[PHASE_COUNT] = {};
  int base = top + height;
  for (int phase = PHASE_COUNT - 1; phase >= 0; phase--) {
    for (int column = 0; column < COLUMN_COUNT; column++)
      totals[phase] += row->seconds[column][phase];
    if (totals[phase] == 0) continue;
    report_append_markup(report, "<path class='%s' d='M%d %d", stats_get_phase_name(phase),
                         PLOT_LEFT, base);
    for (int column = 0, previous_y = base; column < COLUMN_COUNT; column++) {
      double seconds = 0;
      for (int lower = 0; lower <= phase; lower++) seconds += row->seconds[column][lower];
      int y = base - (int)lrint(height * fmin(seconds / full_seconds, 1));
      if (y != previous_y)
        g_string_append_printf(report->html, "H%dV%d", PLOT_LEFT + column * COLUMN_WIDTH, y);
      previous_y = y;
    }
    report_append_markup(report, "H%dV%dZ'/>", PLOT_LEFT + PLOT_WIDTH, base);
  }
  report_append_markup(report, "<text x='%d' y='%d'>%s</text><text x='%d' y='%d'>%s</text>\n",
                       PLOT_LEFT - 6, top + height / 2, label, DRAWING_WIDTH, top + height / 2,
                       format_share(totals[PHASE_WAITING] / sum_phases(totals)).text);
}

static void draw_ranks(HtmlReport *report, int first_rank, int rank_count, const char *label,
                       int top, int height) {
  const Trace *trace = report->result->trace;
  g_autofree PhaseRow *row = g_new0(PhaseRow, 1);
  row->rank_count = rank_count;
  for (int rank = first_rank; rank < first_rank + rank_count; rank++)
    add_interval(row, trace, rank, 0, trace->seconds);
  draw_row(report, row, label, top, height);
}

static void draw_critical_row(HtmlReport *report, int top) {
  const Trace *trace = report->result->trace;
  g_autofree PhaseRow *row = g_new0(PhaseRow, 1);
  row->rank_count = 1;
  for (int index = 0; index < arrcount(trace->critical_path); index++) {
    const TraceSegment *segment = &trace->critical_path[index];
    add_interval(row, trace, trace->nodes[segment->node_index].rank, segment->begin, segment->end);
  }
  draw_row(report, row, "critical path", top, SUMMARY_ROW_HEIGHT);
}

static void draw_time_axis(HtmlReport *report) {
  const Trace *trace = report->result->trace;
  double step = pow(10, floor(log10(trace->seconds / MAX_TICK_COUNT)));
  for (int index = 0; trace->seconds / step > MAX_TICK_COUNT; index++) step *= index == 1 ? 2.5 : 2;
  for (int tick = 0; tick * step <= trace->seconds; tick++) {
    double x = get_x(trace, tick * step);
    report_append_markup(report,
                         "<path class='axis' d='M%.1f 13v4'/><text class='time' x='%.1f' "
                         "y='6'>%s</text>",
                         x, x, report_format_amount(tick * step, 6, " s").text);
  }
  report_append_markup(report, "<text x='%d' y='6'>idle</text>\n", DRAWING_WIDTH);
}

static void draw_timelines(HtmlReport *report) {
  const Trace *trace = report->result->trace;
  int rank_count = arrcount(trace->ranks);
  int ranks_per_row = MAX(rank_count - 1, 0) / MAX_ROW_COUNT + 1;
  int row_count = MAX(rank_count - 1, 0) / ranks_per_row + 1;
  int height = CLAMP(RANK_ROWS_HEIGHT / row_count, MIN_ROW_HEIGHT, SUMMARY_ROW_HEIGHT);
  int pitch = height + ROW_GAP, summary_pitch = SUMMARY_ROW_HEIGHT + SUMMARY_GAP;
  int critical_top = HEADING_HEIGHT + (rank_count > 1 ? summary_pitch : 0);
  int top = critical_top + (trace->critical_path ? summary_pitch : 0);
  report_append_markup(report,
                       "<svg viewBox='0 0 %d %d' role='img' aria-label='The phases of each rank "
                       "over time'>",
                       DRAWING_WIDTH, top + row_count * pitch);
  draw_time_axis(report);
  if (rank_count > 1)
    draw_ranks(report, 0, rank_count, "all ranks", HEADING_HEIGHT, SUMMARY_ROW_HEIGHT);
  if (trace->critical_path) draw_critical_row(report, critical_top);
  for (int row = 0; row < row_count; row++) {
    int first = row * ranks_per_row, count = MIN(ranks_per_row, rank_count - first);
    g_autofree char *label = count == 1 ? g_strdup_printf("rank %d", first)
                                        : g_strdup_printf("%d–%d", first, first + count - 1);
    draw_ranks(report, first, count, label, top + row * pitch, height);
  }
  for (int index = 0; index < arrcount(trace->critical_path); index++) {
    const TraceSegment *segment = &trace->critical_path[index];
    const TraceNode *node = &trace->nodes[segment->node_index];
    double x = get_x(trace, segment->begin);
    report_append_markup(report,
                         "<rect class='critical' x='%.1f' y='%d' width='%.1f' height='%d'>"
                         "<title>Node %d, depth %d: %s</title></rect>\n",
                         x, top + node->rank / ranks_per_row * pitch,
                         fmax(get_x(trace, segment->end) - x, 0.1), height, segment->node_index + 1,
                         node->depth, format_seconds(segment->end - segment->begin).text);
  }
  report_append_markup(report, "</svg>\n");
}

static void append_phase_cells(HtmlReport *report, const double seconds[PHASE_COUNT]) {
  double total = sum_phases(seconds);
  for (int phase = 0; phase < PHASE_COUNT; phase++)
    report_append_markup(report, "<td class='n'>%s</td>",
                         format_share(seconds[phase] / total).text);
  report_append_markup(report, "</tr>\n");
}

static bool is_among_longest(const TraceSegment *path, const TraceSegment *segment) {
  int longer_count = 0;
  for (int index = 0; index < arrcount(path) && longer_count < MAX_TABLE_ROW_COUNT; index++)
    longer_count += path[index].end - path[index].begin > segment->end - segment->begin;
  return longer_count < MAX_TABLE_ROW_COUNT;
}

static void append_critical_table(HtmlReport *report) {
  const Trace *trace = report->result->trace;
  report_append_markup(
      report,
      "<table><thead><tr><th>%s</th><th class='n'>Depth</th><th class='n'>Rank</th>"
      "<th class='n'>Start</th><th class='n'>Queued</th><th class='n'>Time</th>",
      arrcount(trace->critical_path) > MAX_TABLE_ROW_COUNT ? "Longest nodes of the critical path"
                                                           : "Nodes of the critical path");
  for (Phase phase = 0; phase < PHASE_COUNT; phase++)
    report_append_markup(report, "<th class='n'>%s</th>", stats_get_phase_name(phase));
  report_append_markup(report, "</tr></thead>\n");
  double queued_seconds = 0;
  for (int index = 0; index < arrcount(trace->critical_path); index++) {
    const TraceSegment *segment = &trace->critical_path[index];
    const TraceNode *node = &trace->nodes[segment->node_index];
    queued_seconds += node->begin - node->created;
    if (!is_among_longest(trace->critical_path, segment)) continue;
    report_append_markup(report,
                         "<tr><td>Node %d</td><td class='n'>%d</td><td class='n'>%d</td>"
                         "<td class='n'>%s</td><td class='n'>%s</td><td class='n'>%s</td>",
                         segment->node_index + 1, node->depth, node->rank,
                         format_seconds(segment->begin).text,
                         format_seconds(node->begin - node->created).text,
                         format_seconds(segment->end - segment->begin).text);
    double seconds[PHASE_COUNT] = {};
    trace_add_phase_seconds(&trace->ranks[node->rank], segment->begin, segment->end, seconds);
    append_phase_cells(report, seconds);
  }
  report_append_markup(report,
                       "<tr class='total'><td colspan='4'>The whole path</td><td class='n'>%s</td>"
                       "<td class='n'>%s</td>",
                       format_seconds(queued_seconds).text,
                       format_seconds(trace->critical_seconds).text);
  double seconds[PHASE_COUNT] = {};
  trace_add_critical_seconds(trace, seconds);
  append_phase_cells(report, seconds);
  report_append_markup(report, "</table>");
}

static void append_metrics(HtmlReport *report) {
  const Trace *trace = report->result->trace;
  report_append_markup(report, "<dl>");
  report_append_metric(report, "Ranks", number_format(arrcount(trace->ranks)).text);
  report_append_metric(
      report, "Nodes",
      number_format((double)(arrcount(trace->nodes) + trace->unrecorded_node_count)).text);
  report_append_metric(report, "Idle share", format_share(trace->idle_share).text);
  report_append_metric(report, "Heuristic without a node",
                       format_share(trace->background_heuristic_share).text);
  g_autofree char *critical =
      g_strdup_printf("%s, %s of the run", format_seconds(trace->critical_seconds).text,
                      format_share(trace->critical_seconds / trace->seconds).text);
  if (trace->critical_path) report_append_metric(report, "Critical path", critical);
  report_append_markup(report, "</dl>");
}

void report_append_rank_section(HtmlReport *report) {
  const Trace *trace = report->result->trace;
  if (!trace || !(trace->seconds > 0)) return;
  report_append_markup(report, "<section class='ranks' id='ranks'><h2>Ranks over time</h2>");
  append_metrics(report);
  report_append_markup(report, "<p class='keys'>");
  for (Phase phase = 0; phase < PHASE_COUNT; phase++)
    report_append_markup(report, "<span class='%s'>%s</span> ", stats_get_phase_name(phase),
                         stats_get_phase_name(phase));
  if (trace->critical_path)
    report_append_markup(report, "<span class='critical'>critical path</span>");
  report_append_markup(report, "</p>\n");
  draw_timelines(report);
  if (trace->critical_path) {
    report_append_markup(
        report,
        "<p class='note'>The critical path is the chain of nodes, each made by the "
        "one before, that took longest. More ranks shorten it only by working "
        "inside its nodes. The blank at the start is for reading the instance.%s</p>",
        trace->unrecorded_node_count > 0
            ? " It leaves out the later nodes, which the trace had no room for."
            : "");
    append_critical_table(report);
  }
  report_append_markup(report, "</section>\n");
}
