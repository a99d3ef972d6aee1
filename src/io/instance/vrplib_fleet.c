#include "io/instance/vrplib_fleet.h"

#include "base/array.h"
#include "io/text/number.h"

enum { MAX_LISTED_VEHICLES = 100000 };

static const struct {
  const char *key;
  size_t offset;
} VEHICLE_FIELDS[] = {{"CAPACITY", offsetof(RawVehicle, capacity)},
                      {"VEHICLES_FIXED_COST", offsetof(RawVehicle, fixed_cost)},
                      {"VEHICLES_UNIT_DISTANCE_COST", offsetof(RawVehicle, distance_cost)},
                      {"VEHICLES_MAX_DURATION", offsetof(RawVehicle, max_duration)},
                      {"VEHICLES_MAX_DISTANCE", offsetof(RawVehicle, max_distance)},
                      {"VEHICLES_DEPOT", 0},
                      {"VEHICLES_ALLOWED_CLIENTS", 0}};

int vrplib_fleet_find_field(const char *key, const char *suffix) {
  for (int field = 0; field < VRPLIB_VEHICLE_FIELD_COUNT; field++) {
    const char *name = VEHICLE_FIELDS[field].key;
    if (g_str_has_prefix(key, name) && g_str_equal(key + strlen(name), suffix)) return field;
  }
  return -1;
}

void vrplib_fleet_set_value(RawVehicle *vehicle, VrplibVehicleField field, double value) {
  memcpy((char *)vehicle + VEHICLE_FIELDS[field].offset, &value, sizeof value);
}

bool vrplib_fleet_add_row(VrplibFleet *fleet, VrplibVehicleField field, const RawInstance *raw,
                          const LineReader *lines) {
  const char *key = VEHICLE_FIELDS[field].key;
  const double *row = lines->numbers;
  int count = arrcount(row), expected_vehicle = arrcount(fleet->sections[field]) + 1;
  if (row[0] != expected_vehicle || expected_vehicle > MAX_LISTED_VEHICLES)
    return source_fail(lines->source, lines->line,
                       "%s_SECTION must list the vehicles in order, up to %d; expected vehicle %d",
                       key, MAX_LISTED_VEHICLES, expected_vehicle);
  if (field != VRPLIB_ALLOWED_CLIENTS && count != 2)
    return source_fail(lines->source, lines->line,
                       "a row of %s_SECTION has 2 numbers, but this one has %d", key, count);
  for (int k = 1; field >= VRPLIB_DEPOT && k < count; k++)
    if (!number_is_whole(row[k]) || row[k] < 1 || row[k] > arrcount(raw->stops))
      return source_fail(lines->source, lines->line,
                         "%.15g is not a node: DIMENSION numbers them from 1 to %d", row[k],
                         arrcount(raw->stops));
  double *values = nullptr;
  for (int k = 1; k < count; k++) arrput(values, row[k]);
  arrsort(values, number_compare);
  arrput(fleet->sections[field], values);
  return true;
}

static bool are_vehicles_equal(const VrplibFleet *fleet, int first, int second) {
  for (int field = 0; field < VRPLIB_VEHICLE_FIELD_COUNT; field++) {
    double *const *rows = fleet->sections[field];
    if (!rows) continue;
    if (arrcount(rows[first]) != arrcount(rows[second])) return false;
    for (int k = 0; k < arrcount(rows[first]); k++)
      if (rows[first][k] != rows[second][k]) return false;
  }
  return true;
}

/* Appends the type of `vehicle`, as a variation of `common`. A stop's id is its node number. */
static void add_type(const VrplibFleet *fleet, int vehicle, RawVehicle common, RawInstance *raw) {
  int index = arrcount(raw->fleet);
  common.count = 0;
  common.name = g_strdup_printf("type %d", index + 1);
  for (int field = 0; field < VRPLIB_DEPOT; field++)
    if (fleet->sections[field])
      vrplib_fleet_set_value(&common, field, fleet->sections[field][vehicle][0]);
  if (fleet->sections[VRPLIB_DEPOT])
    common.depot_id = g_strdup(number_format(fleet->sections[VRPLIB_DEPOT][vehicle][0]).text);
  arrput(raw->fleet, common);
  if (!fleet->sections[VRPLIB_ALLOWED_CLIENTS]) return;
  const double *allowed = fleet->sections[VRPLIB_ALLOWED_CLIENTS][vehicle];
  for (int i = 1 + raw->extra_depot_count; i < arrcount(raw->stops); i++) {
    double node = g_ascii_strtod(raw->stops[i].id, nullptr);
    if (!allowed || !bsearch(&node, allowed, arrlenu(allowed), sizeof node, number_compare))
      raw->stops[i].forbidden_types |= 1U << index;
  }
}

bool vrplib_fleet_create_types(const VrplibFleet *fleet, RawInstance *raw, const Source *source) {
  RawVehicle common = raw->fleet[0];
  bool has_sections = false;
  for (int field = 0; field < VRPLIB_VEHICLE_FIELD_COUNT; field++) {
    int row_count = arrcount(fleet->sections[field]);
    has_sections |= row_count > 0;
    if (row_count > 0 && row_count != common.count)
      return source_fail(source, 0, "%s_SECTION has %d rows, but VEHICLES is %s",
                         VEHICLE_FIELDS[field].key, row_count,
                         common.count < INFINITY ? number_format(common.count).text : "not given");
  }
  if (raw->extra_depot_count && !fleet->sections[VRPLIB_DEPOT])
    return source_fail(
        source, 0,
        "DEPOT_SECTION lists several depots, so VEHICLES_DEPOT_SECTION must give each vehicle's");
  if (!has_sections) return true;
  raw_instance_clear_fleet(raw);
  int first_vehicles[MAX_VEHICLE_TYPES]; /* by type */
  for (int vehicle = 0, type_count = 0; vehicle < common.count; vehicle++) {
    int type = 0;
    while (type < type_count && !are_vehicles_equal(fleet, first_vehicles[type], vehicle)) type++;
    if (type == MAX_VEHICLE_TYPES)
      return source_fail(source, 0, "the vehicles form more types than the limit of %d",
                         MAX_VEHICLE_TYPES);
    if (type == type_count) {
      first_vehicles[type_count++] = vehicle;
      add_type(fleet, vehicle, common, raw);
    }
    raw->fleet[type].count++;
    arrput(raw->vehicle_types, type);
  }
  return true;
}

void vrplib_fleet_clear(VrplibFleet *fleet) {
  for (int field = 0; field < VRPLIB_VEHICLE_FIELD_COUNT; field++) {
    for (int k = 0; k < arrcount(fleet->sections[field]); k++) arrfree(fleet->sections[field][k]);
    arrfree(fleet->sections[field]);
  }
}
