/* Each order sheet has one reading, or is refused with the option that decides. */
#include "base/array.h"
#include "io/text/number.h"
#include "model/infeasibility.h"
#include "support/reading.h"

typedef struct {
  const char *text, *arguments;
  /* A part of describe_instance's text, or "!" and a part of the error message. */
  const char *expected;
} SheetCase;

static void append_field(GString *text, const char *name, double value, double default_value) {
  if (value != default_value) g_string_append_printf(text, " %s=%.10g", name, value);
}

/* "floor=2x3 capacity=9; depot; A weight=1 2*1x1;" */
static char *describe_instance(const Instance *instance) {
  GString *text = g_string_new(nullptr);
  const VehicleType *type = instance->fleet;
  g_string_printf(text, "floor=%.10gx%.10g capacity=%.10g;", size_to_units(instance, type->width),
                  size_to_units(instance, type->length), type->capacity);
  for (const Stop *stop = instance->stops; stop < instance->stops + instance->stop_count; stop++) {
    g_string_append_printf(text, " %s", stop->id);
    append_field(text, "weight", stop->weight, 0);
    append_field(text, "ready", stop->ready, 0);
    append_field(text, "due", stop->due, INFINITY);
    append_field(text, "service", stop->service, 0);
    const Item *item = stop->item_count ? &instance->items[stop->first_item] : nullptr;
    if (item)
      g_string_append_printf(text, " %d*%.10gx%.10g", stop->item_count,
                             size_to_units(instance, item->width),
                             size_to_units(instance, item->length));
    g_string_append_c(text, ';');
  }
  return g_string_free(text, false);
}

static void check_cases(const SheetCase *cases, size_t count) {
  int failure_count = 0;
  for (const SheetCase *c = cases; c < cases + count; c++) {
    g_autoptr(packroute_options) options = parse_problem_options(c->arguments);
    g_autoptr(GError) error = nullptr;
    g_autoptr(Instance) instance =
        instance_parse("sheet", c->text, strlen(c->text), &options->problem, nullptr, &error);
    g_autofree char *actual = instance ? describe_instance(instance) : g_strdup(error->message);
    bool expects_error = *c->expected == '!';
    if (expects_error == !instance && strstr(actual, c->expected + expects_error)) continue;
    print_error("%s%s\nexpected: %s\nactual: %s\n\n", c->text, c->arguments, c->expected, actual);
    failure_count++;
  }
  assert_int_equal(failure_count, 0);
}

#define CHECK_CASES(...)                                                                           \
  const SheetCase cases[] = {__VA_ARGS__};                                                         \
  check_cases(cases, G_N_ELEMENTS(cases))

/* A depot and the customer A, with further columns. */
#define SHEET(headers, cells) "id,x,y," headers "\ndepot,0,0\nA,3,4," cells "\n"
#define GEOGRAPHIC(headers, cells) "id,lat,lon," headers "\ndepot,50,8\nA,50.2,8.1," cells "\n"

static void headers_are_compared_as_words(void **) {
  const char *due = "A ready=5 due=70;";
  CHECK_CASES(
      {SHEET("READY TIME,DUE DATE", "5,70"), "", due}, {SHEET("tw_start,tw_end", "5,70"), "", due},
      {SHEET("Earliest,Latest Arrival", "5,70"), "", due},
      {SHEET("timeWindowStart,timeWindowEnd", "5,70"), "", due},
      {SHEET("open,close", "5,70"), "", due}, {SHEET("Delivery window", "0:05 - 1:10"), "", due},
      {SHEET("From,To", "Leeds,York"), "", " A;"},
      {SHEET("Gross kg", "7"), "--capacity=1t", "capacity=1000; depot; A weight=7;"},
      {SHEET("Weight in lbs", "7"), "--capacity=2000lb", "capacity=2000; depot; A weight=7;"},
      {"Order #,XCOORD.,YCOORD.\n10,0,0\n11,1,1\n", "", "; 10; 11;"},
      {"Name,Cust. No.,Latitude,Longitude\nBase,1,50,8\nShop,2,50,9\n", "", "; 1; 2;"},
      {"lat,lng,demand\n50,8,0\n50,9,4\n", "", "; 0; 1 weight=4;"},
      {",x,y\n7,0,0\n9,1,1\n", "", "; 7; 9;"},
      {"Customer,ACME,Weight,12\nid,x,y\nd,0,0\nA,1,1\n", "", "; d; A;"},
      {"order,customer,x,y\n1,Base,0,0\n2,Shop,1,1\n3,Shop,1,1\n", "", "!--column \"id=customer\""},
      {"order,customer,x,y\n1,Base,0,0\n2,Shop,1,1\n3,Shop,1,1\n", "--column=id=order", " 2; 3;"},
      {"Kunde,Ost,Nord,Gewicht\nL,0,0\nA,1,1,4\n",
       "--column=id=kunde --column=x=Ost --column=y=Nord --column=weight=Gewicht", "A weight=4;"},
      {SHEET("mass", "1"), "--column=heft=mass", "!FIELD is one of id x y"},
      {SHEET("mass", "1"), "--column=weight=heft", "!no remaining column has the header \"heft\""},
      {"{\"depot\": {}, \"customers\": []}", "--depot=A", "!apply to order sheets"});
}

static void unused_columns_are_skipped_only_if_they_cannot_be_a_rule(void **) {
  CHECK_CASES(
      {SHEET("weight,phone,Height,Pallets", "5,123,90,2"), "--capacity=9", "A weight=5;"},
      {SHEET("weight,Net weight", "5,4"), "", "!\"Net weight\" is not used"},
      {SHEET("weight,Net weight", "5,4"), "'--ignore-column=net_weight'", "A weight=5;"},
      {SHEET("weight,Net weight", "5,4"), "'--column=weight=Net weight' --ignore-column=weight",
       "A weight=4;"},
      {SHEET("weight,Net weight", "5,"), "", "A weight=5;"},
      {SHEET("ready,due,due3", "1,5,9"), "", "!\"due3\" is not used"},
      {SHEET("ready,Bis", "8:00,9:00"), "", "!\"Bis\" is not used, but it has clock times"},
      {SHEET("Bis", "0900"), "", "!it has clock times"},
      {SHEET("ready,due,Booked", "8:00,9:00,7:12"), "", "A ready=480 due=540;"},
      {SHEET("wieght", "5"), "--capacity=9", "!\"wieght\" is not used, but it has numbers"},
      {SHEET("wieght", "5"), "", " A;"},
      {SHEET("width,length,Pallets ordered", "1,1,30"), "--floor=2x2", "!may count the items"},
      {SHEET("due,Time at stop", "9:00,30"), "", "!due or service is missing"},
      {SHEET("start,finish", "5,70"), "",
       "!\"finish\" is not used, but it may be part of a time window"},
      {"id,x,y,e,l\nd,0,0,0,99\nA,1,1,5,70\n", "", "!may be part of a time window"},
      {"id,x,y,floor,door\nd,0,0,0,1\nA,1,1,5,70\n", "", "; d; A;"},
      {SHEET("quantity", "5"), "--capacity=9", "!\"quantity\" is not used"},
      {SHEET("B,L", "80,120"), "--floor=245x620", "!--floor has no effect"},
      {SHEET("width,depth", "80,120"), "--floor=245x620", "!--column \"length=depth\""});
}

static void units_are_converted(void **) {
  CHECK_CASES(
      {SHEET("Width (cm),Length (cm)", "80,120"), "--floor=2.45x13.6m", "floor=245x1360"},
      {SHEET("width_cm,length_m", "80,1.2"), "--floor=2450x6200mm", "A 1*800x1200;"},
      {SHEET("width_cm,length_m", "80,1.2"), "--floor=245x620", "!--floor needs its own unit"},
      {SHEET("Width [in],Length [in]", "40,48"), "--floor=8ftx53ft", "floor=96x636"},
      {SHEET("Width (cm),Length (cm)", "80,120"), "--floor=2450x13600", "!24.5 m wide"},
      {SHEET("Width (cm),Length (cm)", "80,120"), "--floor=2.45x13.6", "!no road vehicle"},
      {SHEET("Width (cm),Length (cm)", "80,120"), "--floor=2450x13600cm", "floor=2450x13600"},
      {SHEET("width,length", "80,120"), "--floor=2.45x13.6m", "!no known unit for the width"},
      {SHEET("width,length", "80,120"), "--floor=245x1360cm '--column=width=width (cm)'",
       "floor=245x1360"},
      {SHEET("width (cm),length (yd)", "80,2"), "--floor=245x620", "!has an unknown unit"},
      {SHEET("Weight (t)", "2"), "--capacity=24000", "!no road vehicle"},
      {SHEET("Weight (kg)", "2000"), "--capacity=24", "!no road vehicle"},
      {SHEET("Weight (t)", "2"), "--capacity=7500kg", "capacity=7.5; depot; A weight=2;"},
      {SHEET("Weight (100 kg)", "2"), "--capacity=7t", "!no known unit for the weight"},
      {SHEET("Demand (pallets)", "2"), "--capacity=33", "capacity=33; depot; A weight=2;"},
      {SHEET("Weight (kg/pallet),qty", "300,4"), "", "A weight=1200;"},
      {SHEET("Unit weight,qty,Service (min each)", "300,4,2"), "", "A weight=1200 service=8;"},
      {SHEET("Weight per order,qty", "300,4"), "", "A weight=300;"},
      {SHEET("Weight per m2,qty", "300,4"), "", "!\"Weight per m2\" is not used"},
      {SHEET("due,Service (h)", "9:00,0.5"), "", "A due=540 service=30;"},
      {SHEET("due_s,service_s", "3600,90"), "", "A due=60 service=1.5;"},
      {SHEET("due,service_s", "3600,90"), "", "!\"due\" has no unit"},
      {SHEET("weight,service", "1.5 t,10 min"), "--capacity=2000kg",
       "capacity=2; depot; A weight=1.5 service=10;"},
      {SHEET("weight (kg)", "1.5 t"), "", "!has two units"},
      {SHEET("weight", "1.5 t\nB,1,1,900 kg"), "", "!\"1.5 t\" is not a number"},
      {"id,x,y\n---,---,---\nd,0,0\nA,1,1\n", "", "; d; A;"},
      {SHEET("Service (days)", "1"), "", "!has an unknown unit"},
      {SHEET("Service (mm:ss)", "10:00"), "", "!may be HH:MM or MM:SS"},
      {"id,x,y,weight,due,service\n,,,t,hh:mm,h\ndepot,0,0\nA,3,4,2,9:00,1\n", "--capacity=3000kg",
       "capacity=3; depot; A weight=2 due=540 service=60;"},
      {"id,x,y,weight (kg)\n,,,t\ndepot,0,0\nA,3,4,2\n", "", "!has two units"});
}

static void converted_sizes_are_rounded_so_that_exact_fits_remain(void **) {
  CHECK_CASES(
      {SHEET("width,length", "3.33333333333333,6.66666666666667"), "--floor=10x53",
       "floor=10x53 capacity=inf; depot; A 1*3.33333x6.66666;"},
      {SHEET("width_in,length_in", "40,48"), "--floor=2.45x13.6m", "floor=96.4567x535.4331"},
      {SHEET("width,length", "0.00123456789,1"), "--floor=10x53", "!round the sizes"});
}

static void the_depot_is_found_or_refused(void **) {
  CHECK_CASES(
      {"id,x,y\nA,1,1\nB,2,2\nDEPOT,0,0\n", "", "; DEPOT; A; B;"},
      {"id,x,y\nA,1,1\nB,2,2\nC,0,0\n", "--depot=b", "; B; A; C;"},
      {"id,x,y\nA,1,1\nB,2,2\n", "--depot=C", "!--depot: no row has the id C"},
      {"id,x,y\ndepot,0,0\nA,1,1\ndepot,0,0\n", "", "; depot; A;"},
      {"id,x,y,type\n1,1,1,shop\n2,0,0,Depot\n", "", "; 2; 1;"},
      {"id,x,y,is_depot\n1,1,1,no\n2,0,0,yes\n", "", "; 2; 1;"},
      {"id,x,y,weight\nA,1,1,3\nMain depot,0,0,\n", "", "; Main depot; A weight=3;"},
      {"id,x,y,weight\nbase,0,0,\nOffice Depot,1,1,3\n", "", "; base; Office Depot weight=3;"},
      {"id,x,y\nA,1,1\nWarehouse,0,0\n", "", "!line 3: Warehouse and A on line 2 may each be"},
      {"id,x,y,weight\ndepot,0,0\nDepot 2,5,5\nA,1,1,3\n", "", "!Depot 2 and depot on line 2"},
      {"id,x,y,weight\ndepot,0,0\nDepot 2,5,5\nA,1,1,3\n", "--depot=depot", "; depot; Depot 2;"},
      {"id,x,y,weight\nA,1,1,3\nB,0,0,\n", "", "!A is taken for the depot"});
}

static void clock_times_are_never_taken_for_minutes(void **) {
  const char *morning = "A ready=510 due=720;";
  CHECK_CASES({SHEET("ready,due", "0830,1200"), "", morning},
              {SHEET("ready,due", "0830,12:00"), "", morning},
              {SHEET("ready (local),due (24h)", "0830,12:00"), "", morning},
              {SHEET("ready,due", "8.30,12.00"), "", morning},
              {SHEET("ready (hhmm),due (hhmm)", "830,1200"), "", morning},
              {SHEET("ready (h),due (h)", "8.5,12"), "", morning},
              {SHEET("ready,due", "510,720"), "--speed=50", morning},
              {SHEET("ready,due", "8:30,0960"), "", "!\"0960\" is not a clock time"},
              {SHEET("ready,due", "8:30,1200"), "", "!\"1200\" may be a clock time or minutes"},
              {SHEET("ready,due", "8.50,12.00"), "", "!\"8.50\" may be a clock time"},
              {SHEET("ready (h),due (h)", "8.30,12"), "", "!may be decimal hours"},
              {SHEET("ready,due", "830,1200"), "--speed=50", "!\"830\" may be a clock time"},
              {SHEET("ready,due", "830,1200"),
               "'--column=ready=ready (min)' '--column=due=due (min)'", "A ready=830 due=1200;"},
              {SHEET("ready,due", "600,900"), "--speed=50", "A ready=600 due=900;"},
              {SHEET("ready,due", "8.25,12.125"), "", "A ready=8.25 due=12.125;"},
              {GEOGRAPHIC("ready,due", "8,12"), "--speed=50", "!may be hours or minutes"},
              {SHEET("ready,due", "22:00,02:00"), "", "!write 26:00"},
              {"id,x,y,ready,due\ndepot,0,0,20:00,30:00\nA,3,4,1:00,3:00\n", "", "!write 27:00"});
}

static void timestamps_count_from_the_first_midnight(void **) {
  const char *overnight = "A ready=1320 due=1560;";
  CHECK_CASES(
      {SHEET("ready,due", "2027-02-28 22:00,2027-03-01T02:00:00.000"), "", overnight},
      {SHEET("ready,due", "2027-01-08T22:00+01:00,2027-01-09T01:00Z"), "", overnight},
      {SHEET("ready,due", "08.01.2027 22:00,09.01.2027 02:00"), "", overnight},
      {SHEET("ready,due", "1/30/2027 10:00 PM,1/31/2027 2:00 AM"), "", overnight},
      {SHEET("ready,due", "8/1/2027 8:00,9:00"), "", "A ready=480 due=540;"},
      {SHEET("ready,due", "8/1/2027 22:00,9/1/2027 2:00"), "", overnight},
      {SHEET("ready,due", "1/2/2027 22:00,3/4/2027 2:00"), "", "!the day or the month first"},
      {SHEET("ready,due", "46395.25,46396.0833333333"), "", "!fraction of a day"},
      {SHEET("ready,due", "0.25,0.541666667"), "", "!fraction of a day"},
      {SHEET("ready,due", "0.25,1.5"), "", "A ready=0.25 due=1.5;"},
      {SHEET("ready,due", "2027-01-08 08:00,2027-01-08 09:00Z"), "", "!time zone"},
      {SHEET("ready,due", "22:00,1900-01-01 02:00"), "", "!has no date"},
      {SHEET("due", "2027-01-08"), "", "!\"2027-01-08\" is not a number"});
}

static void another_column_never_selects_the_decimal_mark(void **) {
#define WEIGHTS(s, x, first, second)                                                               \
  "id" s "x" s "y" s "weight\nd" s "0" s "0\nA" s x s "0" s first "\nB" s "1" s "1" s second "\n"
  const char *refused = "!--decimal-mark", *grouped = "A weight=1500;", *decimal = "A weight=1.5;";
  CHECK_CASES({WEIGHTS(";", "0.5", "1.500", "2"), "", refused},
              {WEIGHTS(";", "0,5", "1.500", "2"), "", refused},
              {WEIGHTS(";", "0.5", "1,500", "2"), "", refused},
              {WEIGHTS(",", "0.5", "\"1,500\"", "2"), "", refused},
              {WEIGHTS(",", "0.5", "1.500", "900"), "", refused},
              {WEIGHTS(";", "0.5", "1.500", "2"), "--decimal-mark=comma", grouped},
              {WEIGHTS(";", "0,5", "1.500", "2"), "--decimal-mark=point", decimal},
              {WEIGHTS(";", "1", "1.500", "2,5"), "", grouped},
              {WEIGHTS(";", "1", "1.500", "2.5"), "", decimal},
              {WEIGHTS(";", "1", "1,500", "2"), "", decimal},
              {WEIGHTS(",", "1", "1.500", "2"), "", decimal},
              {WEIGHTS(",", "1", "\"1,500\"", "900"), "", grouped},
              {WEIGHTS(",", "\"0,5\"", "\"1,500\"", "900"), "", refused},
              {"id,x,y,weight,due\nd,0,0,,\nA,1,1,1,500,\n", "", "!line 3: the row has 6 cells"},
              {"id,x,y,weight,\nd,0,0,,\nA,1,1,1,500\n", "", "!beyond the last header"},
              {"id,x,y,weight\nd,0,0,,\nA,1,1,1500,\n", "", grouped});
}

static void impossible_positions_are_refused(void **) {
  CHECK_CASES({"id,lat,lon\nd,50,8\nA,0,0\nB,50,9\n", "", "!line 3: A has lat 0 and lon 0"},
              {"id,lat,lon\nd,0,0\nA,0.1,0.2\n", "", "; d; A;"},
              {"id,lat,lon\nd,50,8\nA,8.1,50.2\n", "", "!lat and lon exchanged"},
              {GEOGRAPHIC("due", "9:00"), "", "!--speed"},
              {GEOGRAPHIC("Latest", "9:00"), "", "!(columns: id, lat, lon, due = \"Latest\")"},
              {"id,x,y\nd,0,0\nDEMAND_SECTION,1,1\n", "", "; d; DEMAND_SECTION;"});
}

static void diagnostics_give_the_mapping_and_the_skipped_columns(void **) {
  g_auto(ParseDiagnostics) diagnostics = {};
  g_autoptr(packroute_options) options = parse_problem_options("--ignore-column=Note");
  instance_free(
      parse_instance_text(SHEET("Gross kg,Phone,Note", "1,2,3"), &options->problem, &diagnostics));
  assert_string_equal(diagnostics.column_mapping,
                      "id, x, y, weight = \"Gross kg\" in kg, ignoring \"Note\"");
  assert_int_equal(arrcount(diagnostics.warnings), 1);
  assert_contains(diagnostics.warnings[0], "line 1: columns not used: \"Phone\"");
}

static void reasons_give_times_in_the_notation_of_the_input(void **) {
  const char *cases[][2] = {
      {"480,484", "start at 485 at the earliest, but the window closes at 484."},
      {"8:00,8:04", "start at 08:05 at the earliest, but the window closes at 08:04."},
      {"2027-01-08 23:58,2027-01-09 00:02:30", "closes at 2027-01-09 00:02:30."}};
  for (size_t k = 0; k < G_N_ELEMENTS(cases); k++) {
    g_auto(GStrv) times = g_strsplit(cases[k][0], ",", 2);
    g_autofree char *text =
        g_strdup_printf("id,x,y,ready,due\nd,0,0,%s,\nA,3,4,,%s\n", times[0], times[1]);
    g_autoptr(Instance) instance = parse_instance_text(text, OPTIONS(0), nullptr);
    g_autofree char *reason = infeasibility_find_quick_proof(instance, nullptr);
    assert_contains(reason, cases[k][1]);
  }
  g_autoptr(Instance) instance = parse_instance_text(SHEET("due_s", "90"), OPTIONS(0), nullptr);
  assert_string_equal(time_format_value(instance->time_format, instance->stops[1].due).text,
                      "90 s");
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(headers_are_compared_as_words),
      cmocka_unit_test(unused_columns_are_skipped_only_if_they_cannot_be_a_rule),
      cmocka_unit_test(units_are_converted),
      cmocka_unit_test(converted_sizes_are_rounded_so_that_exact_fits_remain),
      cmocka_unit_test(the_depot_is_found_or_refused),
      cmocka_unit_test(clock_times_are_never_taken_for_minutes),
      cmocka_unit_test(timestamps_count_from_the_first_midnight),
      cmocka_unit_test(another_column_never_selects_the_decimal_mark),
      cmocka_unit_test(impossible_positions_are_refused),
      cmocka_unit_test(diagnostics_give_the_mapping_and_the_skipped_columns),
      cmocka_unit_test(reasons_give_times_in_the_notation_of_the_input),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
