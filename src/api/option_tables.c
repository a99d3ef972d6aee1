#include "api/option_tables.h"

#include "api/error_conversion.h"
#include "base/clock.h"
#include "io/text/number.h"
#include "model/parameters.h"
#include "nn/models.h"

#include <float.h>
#include <string.h>

#define ROUNDING_NAME(constant, name) " " name

static bool parse_rounding(const Option *, const char *text, void *field, GError **error) {
  return rounding_parse(text, field) ||
         error_set(error, ERROR_INPUT, "expected one of" ROUNDINGS(ROUNDING_NAME));
}

/* A positive number, and then a unit of `quantity` or nothing. */
static bool parse_amount(const char *text, Quantity quantity, double *amount, const Unit **unit) {
  const char *suffix = number_scan(text + strspn(text, " "), amount);
  if (!suffix) return false;
  g_autofree char *name = g_strstrip(g_strdup(suffix));
  *unit = unit_find(quantity, name);
  return *amount > 0 && (*unit || !*name);
}

/* `field` is the whole ProblemOptions. */
static bool parse_floor(const Option *, const char *text, void *field, GError **error) {
  ProblemOptions *problem = field;
  g_auto(GStrv) sides = g_strsplit_set(text, "xX", -1);
  double width, length;
  const Unit *width_unit, *unit;
  if (g_strv_length(sides) != 2 || !parse_amount(sides[0], QUANTITY_LENGTH, &width, &width_unit) ||
      !parse_amount(sides[1], QUANTITY_LENGTH, &length, &unit) || (width_unit && !unit))
    return error_set(error, ERROR_INPUT,
                     "expected width x length, such as 20x40, or 2.45x13.6m with one of the units "
                     "mm, cm, m, in and ft");
  problem->floor_width = unit_convert(width, width_unit, unit);
  problem->floor_length = length;
  problem->floor_unit = unit;
  return true;
}

/* `field` is the whole ProblemOptions. */
static bool parse_capacity(const Option *, const char *text, void *field, GError **error) {
  ProblemOptions *problem = field;
  double capacity = INFINITY;
  const Unit *unit = nullptr;
  if (g_ascii_strcasecmp(text, "inf") && !parse_amount(text, QUANTITY_MASS, &capacity, &unit))
    return error_set(error, ERROR_INPUT,
                     "expected a number above 0, or inf; it may have one of the units g, kg, t and "
                     "lb, as in 24t");
  problem->capacity = capacity;
  problem->capacity_unit = unit;
  return true;
}

static bool parse_optional_number(const Option *option, const char *text, void *field,
                                  GError **error) {
  OptionalNumber *number = field;
  return number->is_given = option_parse_real(option, text, &number->value, error);
}

/* `field` is the whole ProblemOptions. */
static bool parse_max_duration(const Option *, const char *text, void *field, GError **error) {
  ProblemOptions *problem = field;
  double duration = INFINITY;
  const Unit *unit = nullptr;
  if (g_ascii_strcasecmp(text, "inf") && !parse_amount(text, QUANTITY_TIME, &duration, &unit)) {
    unit = UNIT_MINUTE;
    if (!clock_parse(text, &duration) || !(duration > 0))
      return error_set(error, ERROR_INPUT,
                       "expected a number above 0, HH:MM or inf; a number may have one of the "
                       "units s, min and h, as in 9h");
  }
  problem->max_duration = duration;
  problem->max_duration_unit = unit;
  return true;
}

static bool parse_unit(const Option *option, Quantity quantity, const char *text, void *field,
                       GError **error) {
  const Unit *unit = unit_find(quantity, text);
  if (!unit) return error_set(error, ERROR_INPUT, "expected one of %s", option->value);
  *(const Unit **)field = unit;
  return true;
}

static bool parse_distance_unit(const Option *option, const char *text, void *field,
                                GError **error) {
  return parse_unit(option, QUANTITY_LENGTH, text, field, error);
}

static bool parse_duration_unit(const Option *option, const char *text, void *field,
                                GError **error) {
  return parse_unit(option, QUANTITY_TIME, text, field, error);
}

static bool parse_decimal_mark(const Option *option, const char *text, void *field,
                               GError **error) {
  int choice;
  if (!option_parse_choice(option, text, &choice, error)) return false;
  *(char *)field = ".,"[choice];
  return true;
}

static bool parse_encoding(const Option *option, const char *text, void *field, GError **error) {
  g_autofree char *converted = g_convert("", 0, "UTF-8", text, nullptr, nullptr, nullptr);
  return converted ? option_parse_text(option, text, field, error)
                   : error_set(error, ERROR_INPUT,
                               "expected an encoding that iconv knows, such as windows-1252");
}

static bool parse_vehicles(const Option *option, const char *text, void *field, GError **error) {
  int count;
  if (!option_parse_int(option, text, &count, error)) return false;
  *(double *)field = count == INT32_MAX ? (double)INFINITY : count;
  return true;
}

static bool parse_memory(const Option *, const char *text, void *field, GError **error) {
  static const char units[] = "KMGT";
  char *unit;
  double amount = g_ascii_strtod(text, &unit);
  const char *power = strchr(units, *unit ? g_ascii_toupper(*unit++) : 'M');
  bool ends = !*unit || !g_ascii_strcasecmp(unit, "B") || !g_ascii_strcasecmp(unit, "iB");
  double bytes = power ? ldexp(amount, 10 * (int)(power - units + 1)) : 0;
  if (!ends || !(bytes >= 1 << 20) || isinf(bytes))
    return error_set(error, ERROR_INPUT, "expected a size of at least 1M, such as 500M or 2G");
  *(double *)field = bytes;
  return true;
}

static bool parse_techniques(const Option *, const char *text, void *field, GError **error) {
#define X(constant, name, help) name,
  static const char *const names[] = {TECHNIQUES(X)};
#undef X
  uint32_t set;
  if (!option_parse_set(text, names, TECHNIQUE_COUNT, &set, error)) return false;
  *(uint32_t *)field |= set;
  return true;
}

/* `field` is Settings.parameters. */
static bool parse_parameter(const Option *, const char *text, void *field, GError **error) {
  g_auto(GStrv) parts = g_strsplit(text, "=", 2);
  if (g_strv_length(parts) != 2) return error_set(error, ERROR_INPUT, "expected NAME=VALUE");
  for (int index = 0; index < PARAMETER_COUNT; index++) {
    const ParameterInfo *info = &parameter_table[index];
    if (strcmp(info->name, parts[0]) != 0) continue;
    double value;
    if (!option_parse_real(&(Option){.low = info->minimum, .high = info->maximum}, parts[1], &value,
                           error))
      return false;
    if (info->type == PARAMETER_TYPE_INTEGER && value != floor(value))
      return error_set(error, ERROR_INPUT, "expected an integer");
    ((double *)field)[index] = value;
    return true;
  }
  return error_set(error, ERROR_INPUT, "unknown parameter; 'packroute help parameters' lists them");
}

static bool parse_learned(const Option *option, const char *text, void *field, GError **error) {
  g_autoptr(LearnedModels) models = learned_models_new(text, error);
  return models && option_parse_text(option, text, field, error);
}

/* `field` is a const char *, which borrows the list. */
static bool parse_route_numbers(const Option *option, const char *text, void *field,
                                GError **error) {
  if (!g_regex_match_simple("\\A *[1-9]\\d{0,8} *(, *[1-9]\\d{0,8} *)*\\z", text, 0, 0))
    return error_set(error, ERROR_INPUT, "expected route numbers from 1, such as 1,4");
  return option_parse_text(option, text, field, error);
}

#define PLANNING(field) offsetof(PlanningOptions, field)
#define PROBLEM(field) offsetof(ProblemOptions, field)
#define RUN(field) offsetof(RunOptions, field)
#define SETTING(field) offsetof(RunOptions, settings.field)
#define MODEL_NAME(constant, name, ...) " " #name
#define TECHNIQUE_LINE(constant, name, help) "\n- " name ": " help

const Option problem_options[] = {
    {"round", "RULE", parse_rounding, PROBLEM(round),
     .help = "what is done to each distance that comes from coordinates, for cost and time alike "
             "(by default the file's own rule, or else none); one of:" ROUNDINGS(ROUNDING_NAME)},
    {"floor", "WxL", parse_floor, 0,
     .help = "the vehicle's floor, in the unit of the items or with its own: 2.45x13.6m"},
    {"capacity", "Q|inf", parse_capacity, 0,
     .help =
         "the weight that a vehicle carries, in place of the file's; in the unit of the weights "
         "or with its own: 24t"},
    {"vehicles", "K|inf", parse_vehicles, PROBLEM(vehicles), .low = 1, .high = INFINITY,
     .help = "the number of vehicles, in place of the file's"},
    {"fleet", "FILE", option_parse_text, PROBLEM(fleet_path),
     .help = "a CSV of vehicle types, in place of the file's, with the keys of a vehicle type in "
             "JSON as its columns"},
    {"fixed-cost", "C", parse_optional_number, PROBLEM(fixed_cost), .high = 1e15,
     .help = "the cost of using a vehicle"},
    {"distance-cost", "C", parse_optional_number, PROBLEM(distance_cost), .high = 1e15,
     .help = "the cost of each unit of distance; by default 1"},
    {"duration-cost", "C", parse_optional_number, PROBLEM(duration_cost), .high = 1e15,
     .help = "the cost of each unit of a route's duration, waiting included; by default 0"},
    {"max-duration", "T|inf", parse_max_duration, 0,
     .help = "the limit on a route's duration, whose departure is free; in the unit of the times, "
             "or as 9h or 08:30"},
    {"max-distance", "D|inf", option_parse_real, PROBLEM(max_distance), .low = DBL_MIN,
     .high = INFINITY, .help = "the limit on a route's distance"},
    {"open-routes", nullptr, option_parse_flag, PROBLEM(open_routes),
     .help = "a route ends when its last service ends, and does not return"},
    {"customers", "N", option_parse_int, PROBLEM(customers), .low = 1, .high = INT32_MAX,
     .help = "keep only the first N customers"},
    {"rotate", nullptr, option_parse_flag, PROBLEM(rotate), .help = "items may turn by 90 degrees"},
    {"lifo", nullptr, option_parse_flag, PROBLEM(lifo),
     .help = "each item slides out of the rear door without moving a later customer's"},
    {"use-all-vehicles", nullptr, option_parse_flag, PROBLEM(use_all_vehicles),
     .help = "every vehicle drives a route"},
    {"no-single-stop-routes", nullptr, option_parse_flag, PROBLEM(no_single_stop_routes),
     .help = "every route serves at least two customers"},
    {"speed", "V", option_parse_real, PROBLEM(speed), .low = DBL_MIN, .high = DBL_MAX,
     .help = "distance units an hour (km/h with lat and lon); travel times are then in minutes"},
    {"distances", "FILE", option_parse_text, PROBLEM(distances_path),
     .help = "a CSV matrix of distances"},
    {"durations", "FILE", option_parse_text, PROBLEM(durations_path),
     .help = "a CSV matrix of travel times"},
    {"distance-unit", "m|km|mi", parse_distance_unit, PROBLEM(distance_unit),
     .help = "the unit of the matrix of distances, which is converted to km"},
    {"duration-unit", "s|min|h", parse_duration_unit, PROBLEM(duration_unit),
     .help = "the unit of the matrix of travel times, which is converted to minutes"},
    {"column", "FIELD=HEADER", option_parse_text_list, PROBLEM(column_mappings),
     .help = "read a field of an order sheet from this column; a unit in brackets after HEADER "
             "replaces the sheet's; may be repeated"},
    {"ignore-column", "HEADER", option_parse_text_list, PROBLEM(ignored_columns),
     .help = "skip this column of an order sheet; may be repeated"},
    {"depot", "ID", option_parse_text, PROBLEM(depot_id),
     .help =
         "the depot of an order sheet; by default the row with the id depot, or else the first"},
    {"decimal-mark", "point|comma", parse_decimal_mark, PROBLEM(decimal_mark),
     .help = "how to read a number such as 1.500 or 1,500 in a CSV file"},
    {"encoding", "NAME", parse_encoding, PROBLEM(encoding),
     .help = "the encoding of input files that are not UTF-8, such as windows-1252; by default it "
             "is detected"},
    {0}};

const Option planning_options[] = {
    {"allow-left-out", nullptr, option_parse_flag, PLANNING(allow_left_out),
     .help = "serve as many customers as possible, and then minimise the cost"},
    {"split-oversized", nullptr, option_parse_flag, PLANNING(split_oversized),
     .help = "make several orders at one address of an order that fits no vehicle"},
    {"clearance", "D", option_parse_real, PLANNING(clearance), .high = 1e9,
     .help = "the least distance between two items, in the unit of the sizes"},
    {0}};

/* In these two tables `default_value` only tells the reader what settings_default() sets. */
const Option run_options[] = {
    {"time-limit", "S", option_parse_real, SETTING(time_limit), .high = INFINITY,
     .default_value = "inf",
     .help = "stop with the best plan after S wall seconds, reading included"},
    {"gap", "G", option_parse_real, SETTING(gap), .high = 1, .default_value = "0",
     .help = "stop once the plan is proved within this fraction of the optimum: 0.01 is 1%"},
    {"heuristic", nullptr, option_parse_flag, SETTING(heuristic_only),
     .help = "a plan without a proof"},
    {"root-only", nullptr, option_parse_flag, SETTING(root_only),
     .help = "stop after the root node"},
    {"cutoff", "C", option_parse_real, SETTING(cutoff), .high = INFINITY, .default_value = "inf",
     .help = "seek only plans cheaper than C"},
    {"start", "RESULT", option_parse_text, RUN(start_path),
     .help = "begin from the plan in this .json or .sol file, repaired if the orders have changed"},
    {"lock", "ROUTES", parse_route_numbers, RUN(locked_routes),
     .help = "keep the vehicles, stops and placements of these routes of --start, such as 1,4"},
    {"threads", "N", option_parse_int, SETTING(threads), .low = 1, .high = 1024,
     .help = "threads on each rank; by default its share of the cores that it may use"},
    {"packing-ranks", "N", option_parse_int, SETTING(packing_ranks), .high = INT32_MAX,
     .help = "ranks that only check loads; by default one, from 8 ranks on, if there are items"},
    {"memory-limit", "SIZE", parse_memory, SETTING(memory_limit),
     .help = "memory for each rank, such as 500M or 2G, near which route enumeration gives way to "
             "branching; by default its share of the machine or the SLURM job"},
    {"seed", "N", option_parse_seed, SETTING(seed), .default_value = "1",
     .help = "the seed of the random choices"},
    {"checkpoint", "FILE", option_parse_text, SETTING(checkpoint),
     .help = "save the search there from time to time, and whenever the run ends"},
    {"checkpoint-interval", "S", option_parse_real, SETTING(checkpoint_interval), .low = DBL_MIN,
     .high = INFINITY, .default_value = "300", .help = "seconds between checkpoints"},
    {"resume", nullptr, option_parse_flag, SETTING(resume),
     .help = "continue from the checkpoint if it exists, on any number of ranks"},
    {"trace", "FILE", option_parse_text, SETTING(trace),
     .help = "write each rank's phases and messages over time there, in the Trace Event format "
             "that Perfetto opens; an .html result then shows them too"},
    {0}};

const Option algorithm_options[] = {
    {"dominance", "exact|approximate", option_parse_choice, SETTING(dominance),
     .default_value = "exact",
     .help = "B&P-ED, or B&P-AD, which compares labels by area and may miss the optimum but never "
             "claims a bound that it has not proved"},
    {"alpha", "A", option_parse_real, SETTING(alpha), .low = 0.01, .high = 1, .default_value = "1",
     .help = "the first factor of the area test of approximate dominance"},
    {"checking", "pure|integrated|lazy|mixed", option_parse_choice, SETTING(checking),
     .default_value = "mixed",
     .help = "when a new route's load is checked: at once (PCGA); at once if the predictor, which "
             "this turns on, expects to refute it (ICGA); only when the LP uses the route; "
             "or at once for priced routes and lazily for enumerated ones"},
    {"learned", "all|none|LIST", parse_learned, RUN(learned),
     .help = "the learned models that run (by default the predictor, under --checking mixed), none "
             "of which changes the "
             "optimum; separate by commas any of:" MODEL_KINDS(MODEL_NAME)},
    {"model", "FILE", option_parse_text_list, RUN(model_paths),
     .help = "a trained model, in place of the built-in one of its kind; may be repeated"},
    {"without", "LIST", parse_techniques, SETTING(without),
     .help = "switch off these techniques, separated by commas, or all of them for the published "
             "algorithm; the optimum stays the same:" TECHNIQUES(TECHNIQUE_LINE)},
    {"set", "NAME=VALUE", parse_parameter, SETTING(parameters),
     .help = "set a tuning parameter; may be repeated. 'packroute help parameters' lists them, and "
             "they may change between releases"},
    {0}};

static packroute_options get_default_options() {
  return (packroute_options){.run = {.settings = settings_default()}};
}

packroute_options *packroute_options_new() {
  packroute_options *options = g_new(packroute_options, 1);
  *options = get_default_options();
  options->given = g_ptr_array_new_null_terminated(1, g_free, true);
  return options;
}

void packroute_options_free(packroute_options *options) {
  if (!options) return;
  option_table_clear_values(problem_options, &options->problem);
  option_table_clear_values(algorithm_options, &options->run);
  g_ptr_array_unref(options->given);
  g_free(options);
}

const Option *options_find_instance_option(const char *argument) {
  if (!g_str_has_prefix(argument, "--")) return nullptr;
  g_autofree char *name = g_strndup(argument + 2, strcspn(argument + 2, "="));
  const Option *option = option_table_find(problem_options, name);
  return option ? option : option_table_find(planning_options, name);
}

/* Every table, and the offset in packroute_options of the struct that it describes. */
static const struct {
  const Option *table;
  size_t offset;
} OPTION_GROUPS[] = {{problem_options, offsetof(packroute_options, problem)},
                     {planning_options, offsetof(packroute_options, planning)},
                     {run_options, offsetof(packroute_options, run)},
                     {algorithm_options, offsetof(packroute_options, run)}};

bool packroute_options_describe(int index, const char **name, const char **value,
                                const char **help) {
  int option_index = 0;
  for (size_t group = 0; group < G_N_ELEMENTS(OPTION_GROUPS); group++)
    for (const Option *option = OPTION_GROUPS[group].table; option->name; option++) {
      if (option_index++ != index) continue;
      *name = option->name;
      *value = option->value;
      *help = option->help;
      return true;
    }
  return false;
}

bool options_set_value(packroute_options *options, const char *name, const char *value,
                       GError **error) {
  for (size_t group = 0; group < G_N_ELEMENTS(OPTION_GROUPS); group++) {
    const Option *option = option_table_find(OPTION_GROUPS[group].table, name);
    if (option)
      return option_apply(option, value, (char *)options + OPTION_GROUPS[group].offset,
                          options->given, error);
  }
  return error_set(error, ERROR_INPUT, "--%s: unknown option", name);
}

bool packroute_options_set(packroute_options *options, const char *name, const char *value,
                           packroute_error *error) {
  GError *cause = nullptr;
  return options_set_value(options, name, value, &cause) || error_convert_to_public(cause, error);
}

packroute_options options_get_effective(const packroute_options *options) {
  packroute_options copy = options ? *options : get_default_options();
  copy.run.settings.started = copy.started > 0 ? copy.started : clock_get_seconds();
  return copy;
}

bool options_check_consistency(const RunOptions *run, const PlanningOptions *planning,
                               GError **error) {
  const Settings *settings = &run->settings;
  if (run->locked_routes && !run->start_path)
    return error_set(error, ERROR_INPUT, "--lock needs --start RESULT");
  if (planning->allow_left_out && isfinite(settings->cutoff))
    return error_set(error, ERROR_INPUT,
                     "--cutoff and --allow-left-out exclude each other: a cost depends on the "
                     "number of customers served");
  if (settings->resume && !settings->checkpoint)
    return error_set(error, ERROR_INPUT, "--resume needs --checkpoint FILE");
  if (settings->heuristic_only && settings->root_only)
    return error_set(error, ERROR_INPUT, "--heuristic and --root-only exclude each other");
  return true;
}

static bool is_past_deadline(void *context) {
  const Settings *settings = context;
  return clock_get_seconds() - settings->started > settings->time_limit;
}

CancellationToken options_make_deadline_token(const Settings *settings) {
  return (CancellationToken){is_past_deadline, (void *)settings};
}
