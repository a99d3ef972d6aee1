#include "worker/rmp/rmp.h"

#include "base/bits.h"
#include "base/partial_sort.h"

#include <string.h>

/* Twice a long round trip, but robust against the huge distances that stand for a missing arc, and
 * the huge fixed cost of a vehicle of last resort. */
static double compute_initial_artificial_cost(const Instance *instance) {
  int count = instance->stop_count - 1;
  g_autofree SortEntry *round_trips = g_new(SortEntry, count);
  double max_round_trip = 0, fixed_cost = 0;
  for (int c = 1; c <= count; c++) {
    double round_trip =
        route_compute_cost(instance, (RouteView){0, 1, &c}) - instance->fleet[0].fixed_cost;
    round_trips[c - 1] = (SortEntry){round_trip < INFINITY ? round_trip : 0, c};
    max_round_trip = fmax(max_round_trip, round_trips[c - 1].key);
  }
  double min_fixed_cost = INFINITY;
  for (int k = 0; k < instance->type_count; k++) {
    fixed_cost = fmax(fixed_cost, instance->fleet[k].fixed_cost);
    min_fixed_cost = fmin(min_fixed_cost, instance->fleet[k].fixed_cost);
  }
  double typical_trip =
      fmin(max_round_trip, 10 * partial_select_entry(round_trips, count, count / 2));
  double cost = 2 * (typical_trip + fmin(fixed_cost, 10 * (min_fixed_cost + typical_trip)));
  return cost > 0 ? cost : 1;
}

static void set_instance_fleet(Rmp *rmp) {
  const Instance *instance = rmp->worker->instance;
  int64_t low = 0, high = 0;
  for (int k = 0; k < instance->type_count; k++) {
    int count = instance->fleet[k].count;
    bool uses_all = instance->use_all_vehicles && count != VEHICLES_UNLIMITED;
    /* A count above the number of customers is equivalent to an unlimited one. */
    FleetRange range = {uses_all ? MIN(count, instance->stop_count) : 0,
                        MIN(count, instance->stop_count)};
    rmp_set_fleet(rmp, k + 1, range);
    low += range.low;
    high += range.high;
  }
  rmp_set_fleet(rmp, 0,
                (FleetRange){MIN(low, instance->stop_count), MIN(high, instance->stop_count)});
}

Rmp *rmp_new(Worker *worker, PricingNetwork *network) {
  const Instance *instance = worker->instance;
  if (!worker->route_count_bound.extra_costs)
    worker->route_count_bound = route_count_bound_new(instance, worker->cancellation);
  Rmp *rmp = g_new(Rmp, 1);
  *rmp = (Rmp){.worker = worker,
               .lp = lp_new(worker_is_enabled(worker, TECHNIQUE_DENSE_SIMPLEX)),
               .base_row_count =
                   instance->stop_count + (instance->type_count > 1 ? instance->type_count : 0),
               .network = network,
               .routes = &rmp->own_routes,
               .service = g_new(uint8_t, instance->stop_count),
               .bound = -INFINITY};
  for (int row = 0; row < rmp->base_row_count; row++) {
    lp_add_row(rmp->lp, 1, 1, nullptr, 0);
    lp_add_column(rmp->lp, 0, &(LpRow){row}, 1);
  }
  for (int c = 0; c < instance->stop_count; c++)
    rmp->service[c] =
        c && instance->stops[c].penalty < INFINITY ? SERVICE_OPTIONAL : SERVICE_REQUIRED;
  set_instance_fleet(rmp);
  rmp_set_artificial_cost(rmp, compute_initial_artificial_cost(instance));
  cut_masks_build(&rmp->masks, instance->stop_count, nullptr, nullptr, 0, rmp_is_enumerated(rmp));
  return rmp;
}

void rmp_free(Rmp *rmp) {
  if (!rmp) return;
  lp_free(rmp->lp);
  route_list_clear(&rmp->own_routes);
  for (int c = 0; c < arrcount(rmp->cuts); c++) cut_clear(&rmp->cuts[c]);
  cut_masks_clear(&rmp->masks);
  arrfree(rmp->cuts);
  arrfree(rmp->columns);
  arrfree(rmp->inactive);
  arrfree(rmp->duals);
  g_free(rmp->service);
  g_free(rmp);
}

int rmp_get_fleet_row(const Rmp *rmp, int range) {
  const Instance *instance = rmp->worker->instance;
  return range == 0 || instance->type_count == 1 ? 0 : instance->stop_count + range - 1;
}

void rmp_set_fleet(Rmp *rmp, int range, FleetRange limits) {
  rmp->fleet[range] = limits;
  if (rmp->worker->instance->type_count == 1) rmp->fleet[1 - range] = limits;
  lp_set_row_bounds(rmp->lp, rmp_get_fleet_row(rmp, range), limits.low, limits.high);
}

bool rmp_has_artificial_variable(const Rmp *rmp, int row) {
  return row >= rmp->worker->instance->stop_count || rmp->service[row] == SERVICE_REQUIRED;
}

static void update_slack_cost(Rmp *rmp, int row) {
  lp_set_cost(rmp->lp, row,
              rmp_has_artificial_variable(rmp, row) ? rmp->artificial_cost
                                                    : rmp->worker->instance->stops[row].penalty);
}

void rmp_set_service(Rmp *rmp, int customer, Service service) {
  rmp->service[customer] = service;
  update_slack_cost(rmp, customer);
}

void rmp_set_artificial_cost(Rmp *rmp, double cost) {
  rmp->artificial_cost = cost;
  for (int row = 0; row < rmp->base_row_count; row++) update_slack_cost(rmp, row);
}

bool rmp_uses_artificials(const Rmp *rmp) {
  for (int row = 0; row < rmp->base_row_count; row++)
    if (rmp_has_artificial_variable(rmp, row) && lp_get_value(rmp->lp, row) > ZERO_TOLERANCE)
      return true;
  return false;
}

bool rmp_raise_artificial_cost(Rmp *rmp) {
  if (rmp->artificial_cost * ZERO_TOLERANCE > 10 * (1 + rmp->worker->instance->cost_upper_bound))
    return false;
  rmp_set_artificial_cost(rmp, 4 * rmp->artificial_cost);
  return true;
}

void rmp_append_cut_rows(const CutMasks *masks, RouteView route, int offset, LpRow **rows) {
  for (int w = 0; w < masks->words; w++) {
    CutResidues state = {};
    for (int k = 0, from = 0; k < route.count; from = route.customers[k++])
      FOR_EACH_BIT (bit, cut_masks_step(masks, w, from, route.customers[k], &state))
        arrput(*rows, offset + 64 * w + bit);
  }
}

void rmp_append_rows(const Rmp *rmp, RouteView route, LpRow **rows) {
  int fleet_row = rmp_get_fleet_row(rmp, route.type + 1);
  arrput(*rows, 0);
  if (fleet_row) arrput(*rows, fleet_row);
  for (int k = 0; k < route.count; k++) arrput(*rows, route.customers[k]);
  rmp_append_cut_rows(&rmp->masks, route, rmp->base_row_count, rows);
}

void rmp_get_row_bounds(const Rmp *rmp, int row, double *low, double *high) {
  int stop_count = rmp->worker->instance->stop_count;
  *low = *high = 1;
  if (row >= rmp->base_row_count) {
    const Cut *cut = &rmp->cuts[row - rmp->base_row_count];
    *low = cut_kind_is_at_least(cut->kind) ? cut->limit : -INFINITY;
    *high = cut_kind_is_at_least(cut->kind) ? INFINITY : cut->limit;
  } else if (row == 0 || row >= stop_count) {
    FleetRange range = rmp->fleet[row ? row - stop_count + 1 : 0];
    *low = range.low;
    *high = range.high;
  }
}

void rmp_add_column(Rmp *rmp, int route) {
  RouteView route_view = route_list_get(rmp->routes, route);
  LpRow *rows = nullptr;
  arrsetcap(rows, 128);
  rmp_append_rows(rmp, route_view, &rows);
  lp_add_column(rmp->lp, rmp->routes->routes[route].cost, rows, arrcount(rows));
  bool is_load_verified = !oracle_is_constraint_active(rmp->worker->oracle, route_view.type) ||
                          (!rmp_is_enumerated(rmp) && !route_is_elementary(route_view));
  arrput(rmp->columns, ((RmpColumn){.route = route, .is_load_verified = is_load_verified}));
  rmp->worker->work += 200 + 5 * arrlen(rows);
  arrfree(rows);
}

void rmp_fix_column(Rmp *rmp, int column) {
  rmp->columns[column].is_fixed = true;
  lp_fix_column(rmp->lp, rmp->base_row_count + column, true);
}

bool rmp_remove_routes(Rmp *rmp, bool (*should_remove)(RouteView route, const void *context),
                       const void *context) {
  bool was_used = false;
  for (int j = 0; j < arrcount(rmp->columns); j++)
    if (!rmp->columns[j].is_fixed && should_remove(rmp_get_route(rmp, j), context)) {
      rmp_fix_column(rmp, j);
      was_used |= rmp_get_value(rmp, j) > ZERO_TOLERANCE;
    }
  int kept = 0, candidate_count = 0;
  for (int k = 0; k < arrcount(rmp->inactive); k++)
    if (!should_remove(route_list_get(rmp->routes, rmp->inactive[k]), context)) {
      candidate_count += k < rmp->candidate_count;
      rmp->inactive[kept++] = rmp->inactive[k];
    }
  rmp->worker->work += 20 * arrlen(rmp->inactive);
  arrtrim(rmp->inactive, kept);
  rmp->candidate_count = candidate_count;
  return was_used;
}

void rmp_shrink(Rmp *rmp, int max_nonbasic) {
  int count = arrcount(rmp->columns), live_count = 0;
  g_autofree bool *should_drop = g_new0(bool, rmp->base_row_count + count);
  g_autofree SortEntry *order = g_new(SortEntry, count + 1);
  for (int j = 0; j < count; j++) {
    int column = rmp->base_row_count + j;
    if (lp_column_is_basic(rmp->lp, column)) continue;
    should_drop[column] = rmp->columns[j].is_fixed;
    if (!should_drop[column])
      order[live_count++] = (SortEntry){lp_get_reduced_cost(rmp->lp, column), j};
  }
  if (live_count > max_nonbasic) partial_select_entry(order, live_count, max_nonbasic);
  for (int k = max_nonbasic; k < live_count; k++) {
    should_drop[rmp->base_row_count + order[k].index] = true;
    arrput(rmp->inactive, rmp->columns[order[k].index].route);
    if (!rmp->candidate_count) continue;
    arrlast(rmp->inactive) = rmp->inactive[rmp->candidate_count];
    rmp->inactive[rmp->candidate_count++] = rmp->columns[order[k].index].route;
  }
  int kept = 0;
  for (int j = 0; j < count; j++)
    if (!should_drop[rmp->base_row_count + j]) rmp->columns[kept++] = rmp->columns[j];
  arrtrim(rmp->columns, kept);
  if (kept < count) lp_drop_columns(rmp->lp, should_drop);
}

int rmp_list_live_routes(const Rmp *rmp, int **indices) {
  int count = 0;
  *indices = g_new(int, arrlen(rmp->columns) + arrlen(rmp->inactive));
  for (int j = 0; j < arrcount(rmp->columns); j++)
    if (!rmp->columns[j].is_fixed) (*indices)[count++] = rmp->columns[j].route;
  for (int k = 0; k < arrcount(rmp->inactive); k++) (*indices)[count++] = rmp->inactive[k];
  return count;
}

static void rebuild_masks(Rmp *rmp) {
  cut_masks_build(&rmp->masks, rmp->worker->instance->stop_count, rmp->cuts, nullptr,
                  arrcount(rmp->cuts), rmp_is_enumerated(rmp));
}

void rmp_add_cuts(Rmp *rmp, Cut *cuts, int count) {
  if (count == 0) return;
  cut_masks_build(&rmp->masks, rmp->worker->instance->stop_count, cuts, nullptr, count,
                  rmp_is_enumerated(rmp));
  g_autofree int **entries = g_new0(int *, count);
  LpRow *cut_rows = nullptr;
  for (int j = 0; j < arrcount(rmp->columns); j++) {
    arrclear(cut_rows);
    rmp_append_cut_rows(&rmp->masks, rmp_get_route(rmp, j), 0, &cut_rows);
    for (int k = 0; k < arrcount(cut_rows); k++)
      arrput(entries[cut_rows[k]], rmp->base_row_count + j);
  }
  arrfree(cut_rows);
  for (int c = 0; c < count; c++) {
    bool is_at_least = cut_kind_is_at_least(cuts[c].kind);
    /* An artificial variable enters a set as a single-customer route would. */
    for (int k = 0; is_at_least && k < arrcount(cuts[c].customers); k++)
      arrput(entries[c], cuts[c].customers[k]);
    arrput(rmp->cuts, cuts[c]);
    double low, high;
    rmp_get_row_bounds(rmp, lp_get_row_count(rmp->lp), &low, &high);
    lp_add_row(rmp->lp, low, high, entries[c], arrcount(entries[c]));
    arrfree(entries[c]);
  }
  rebuild_masks(rmp);
}

void rmp_drop_cuts(Rmp *rmp, const bool *should_drop) {
  int kept = 0;
  for (int c = 0, row = rmp->base_row_count; c < arrcount(rmp->cuts); c++, row++) {
    if (!should_drop[row]) {
      rmp->cuts[kept++] = rmp->cuts[c];
      continue;
    }
    cut_clear(&rmp->cuts[c]);
    if (!lp_row_is_basic(rmp->lp, row)) lp_set_row_basic(rmp->lp, row, true);
  }
  if (kept == arrcount(rmp->cuts)) return;
  arrtrim(rmp->cuts, kept);
  lp_drop_rows(rmp->lp, should_drop);
  rebuild_masks(rmp);
  arrclear(rmp->duals);
}

void rmp_drop_slack_cuts(Rmp *rmp) {
  g_autofree bool *should_drop = g_new0(bool, lp_get_row_count(rmp->lp));
  for (int c = 0, row = rmp->base_row_count; c < arrcount(rmp->cuts); c++, row++)
    should_drop[row] = !cut_kind_is_decision(rmp->cuts[c].kind) && lp_row_is_basic(rmp->lp, row);
  rmp_drop_cuts(rmp, should_drop);
}

void rmp_drop_cuts_from(Rmp *rmp, int first) {
  g_autofree bool *should_drop = g_new0(bool, lp_get_row_count(rmp->lp));
  for (int c = first, row = rmp->base_row_count + first; c < arrcount(rmp->cuts); c++, row++)
    should_drop[row] = !cut_kind_is_decision(rmp->cuts[c].kind);
  rmp_drop_cuts(rmp, should_drop);
}

/* A bound needs the cuts' duals to have the right sign, whatever the solver's tolerances. */
static void read_duals(Rmp *rmp) {
  double dual_infeasibility = 0, max_dual = 0;
  for (int j = 0; j < arrcount(rmp->columns); j++)
    if (!rmp->columns[j].is_fixed)
      dual_infeasibility =
          MAX(dual_infeasibility, -lp_get_reduced_cost(rmp->lp, rmp->base_row_count + j));
  arrresize(rmp->duals, lp_get_row_count(rmp->lp));
  for (int row = 0; row < lp_get_row_count(rmp->lp); row++) {
    double dual = lp_get_dual(rmp->lp, row);
    bool is_at_least = row >= rmp->base_row_count &&
                       cut_kind_is_at_least(rmp->cuts[row - rmp->base_row_count].kind);
    bool has_wrong_sign = row >= rmp->base_row_count && (is_at_least ? dual : -dual) < 1e-11;
    rmp->duals[row] = has_wrong_sign ? 0 : dual;
    dual_infeasibility += has_wrong_sign ? fabs(dual) : 0;
    max_dual = MAX(max_dual, fabs(dual));
  }
  rmp->dual_infeasibility = dual_infeasibility + 1e-14 * max_dual;
}

bool rmp_solve_lp(Rmp *rmp) {
  Worker *worker = rmp->worker;
  if (worker_is_cancelled(worker)) return false;
  Phase phase = stats_switch(worker->stats, PHASE_LP);
  int64_t work = lp_get_work(rmp->lp), pivots = lp_get_pivot_count(rmp->lp);
  LpStatus status = lp_solve(rmp->lp, worker->cancellation, &worker->error);
  worker->work += lp_get_work(rmp->lp) - work;
  worker->stats->pivots += lp_get_pivot_count(rmp->lp) - pivots;
  worker->stats->lp_solves++;
  worker->lp_solve_count++;
  stats_switch(worker->stats, phase);
  if (status == LP_INFEASIBLE)
    error_set(&worker->error, ERROR_FAILURE,
              "internal error: the LP solver reported infeasibility for a restricted master that "
              "has artificial variables (%d rows, %d columns)",
              lp_get_row_count(rmp->lp), lp_get_column_count(rmp->lp));
  if (status != LP_OPTIMAL) return false;
  read_duals(rmp);
  return true;
}

Duals rmp_get_duals(const Rmp *rmp, const double *duals, int type) {
  int row = rmp_get_fleet_row(rmp, type + 1);
  return (Duals){duals, duals[0] + (row ? duals[row] : 0), rmp->cuts, duals + rmp->base_row_count,
                 arrcount(rmp->cuts)};
}

double rmp_get_tolerance(const Rmp *rmp) {
  double negligible_cost =
      cost_tolerance(lp_get_objective(rmp->lp)) / (4 * MAX(1, rmp->fleet[0].high));
  return fmax(negligible_cost, 2 * rmp->dual_infeasibility);
}

bool rmp_solution_is_stale(const Rmp *rmp) {
  for (int j = 0; j < arrcount(rmp->columns); j++)
    if (rmp->columns[j].is_fixed && rmp_get_value(rmp, j) > ZERO_TOLERANCE) return true;
  return false;
}
