#include "worker/rmp/load_checks.h"

#include "base/partial_sort.h"
#include "worker/rmp/integrality.h"

enum { SPECULATIVE_BATCH = 12 };
/* The predictor is asked again about a column once its refutation is worth this much more. */
constexpr double MIN_VALUE_GROWTH = 1.5;

static void charge_oracle_work(Worker *worker, Work start_work) {
  worker->work += WORK_PER_PACKING_UNIT * (oracle_get_work(worker->oracle) - start_work);
}

static PackingStatus check_route(Worker *worker, RouteView route, Work budget) {
  Work start_work = oracle_get_work(worker->oracle);
  PackingStatus status = oracle_check_route(worker->oracle, route, budget);
  charge_oracle_work(worker, start_work);
  worker->work += 1000;
  return status;
}

static Work select_refutation_budget(Worker *worker, RouteView route, Work max_budget,
                                     double value) {
  Work start_work = oracle_get_work(worker->oracle);
  Work budget = oracle_select_refutation_budget(worker->oracle, route, max_budget, value);
  charge_oracle_work(worker, start_work);
  return budget;
}

static float predict_risk(Worker *worker, RouteView route) {
  Work start_work = oracle_get_work(worker->oracle);
  float risk = oracle_predict_risk(worker->oracle, route);
  charge_oracle_work(worker, start_work);
  return risk;
}

bool loading_is_active(const Worker *worker) {
  for (int k = 0; k < worker->instance->type_count; k++)
    if (oracle_is_constraint_active(worker->oracle, k)) return true;
  return false;
}

/* An infeasible route distorts the duals, which costs a round of pricing. Among enumerated routes
 * it costs a few pivots, and that is less than checking them all. */
bool loading_checks_on_entry(const Rmp *rmp) {
  Checking checking = rmp->worker->settings->checking;
  return checking == CHECKING_PURE || (checking == CHECKING_MIXED && !rmp_is_enumerated(rmp));
}

bool loading_predicts_on_entry(const Worker *worker) {
  Checking checking = worker->settings->checking;
  return (checking == CHECKING_INTEGRATED || checking == CHECKING_MIXED) &&
         oracle_has_forecasts(worker->oracle);
}

Work loading_get_budget(const Worker *worker) {
  Work budget = loading_get_full_budget(worker);
  while (budget * 2000 * WORK_PER_PACKING_UNIT < worker->work) budget *= 4;
  return budget;
}

/* A long route has so many variants of nearly the same cost that removing the infeasible ones
 * hardly raises the bound, while each check is expensive. */
bool loading_should_defer(const Worker *worker) {
  Checking checking = worker->settings->checking;
  return worker_is_enabled(worker, TECHNIQUE_DEFERRED_LOADING) && loading_is_active(worker) &&
         (checking == CHECKING_MIXED || checking == CHECKING_LAZY) &&
         worker_estimate_route_length(worker) >= WORKER_PARAMETER(worker, DEFERRED_MIN_LENGTH);
}

/* Returns the budget for a route of unknown status that enters the LP, or 0 for no check. */
static Work select_entry_budget(const Rmp *rmp, RouteView route) {
  Worker *worker = rmp->worker;
  Checking checking = worker->settings->checking;
  Work budget = loading_get_quick_budget(worker);
  if (checking != CHECKING_INTEGRATED && !loading_checks_on_entry(rmp)) return 0;
  if (checking == CHECKING_PURE) return budget;
  return select_refutation_budget(worker, route, budget,
                                  WORKER_PARAMETER(worker, PREDICTOR_ENTRY_VALUE) * (double)budget);
}

int loading_admit_routes(Rmp *rmp, const int *routes, int count) {
  if (rmp->defers_loading) {
    for (int k = 0; k < count; k++) rmp_add_column(rmp, routes[k]);
    return count;
  }
  Worker *worker = rmp->worker;
  g_autofree int *unknown = g_new(int, count);
  int admitted = 0, unknown_count = 0;
  for (int k = 0; k < count; k++) {
    RouteView route = route_list_get(rmp->routes, routes[k]);
    bool needs_check = oracle_is_constraint_active(worker->oracle, route.type) &&
                       (rmp_is_enumerated(rmp) || route_is_elementary(route));
    PackingStatus status =
        needs_check ? oracle_lookup_route(worker->oracle, route) : PACKING_FEASIBLE;
    if (status == PACKING_UNKNOWN) {
      unknown[unknown_count++] = routes[k];
    } else if (status == PACKING_FEASIBLE) {
      rmp_add_column(rmp, routes[k]);
      arrlast(rmp->columns).is_load_verified = true;
      admitted++;
    }
  }
  for (int k = 0; k < unknown_count; k++) {
    RouteView route = route_list_get(rmp->routes, unknown[k]);
    Work budget = select_entry_budget(rmp, route);
    PackingStatus status = budget > 0 ? check_route(worker, route, budget) : PACKING_UNKNOWN;
    if (status == PACKING_INFEASIBLE) continue;
    rmp_add_column(rmp, unknown[k]);
    arrlast(rmp->columns).is_load_verified = status == PACKING_FEASIBLE;
    arrlast(rmp->columns).check_budget = budget;
    admitted++;
  }
  return admitted;
}

static void collect_replies(Worker *worker, bool wait) {
  while (worker->pending_check_count > 0) {
    g_autoptr(GBytes) reply = worker_take_reply(worker, TASK_LOAD_CHECKS, wait);
    if (!reply) return;
    ByteReader in = codec_open_reader(reply);
    oracle_accept_reply(worker->oracle, &in);
    worker->pending_check_count--;
  }
}

static void send_checks(Rmp *rmp, const SortEntry *columns, int count, Work budget) {
  g_autofree RouteView *routes = g_new(RouteView, count);
  for (int k = 0; k < count; k++) {
    routes[k] = rmp_get_route(rmp, columns[k].index);
    rmp->columns[columns[k].index].check_budget = budget;
  }
  GByteArray *out = g_byte_array_new();
  oracle_encode_request(routes, count, budget, out);
  worker_send_task(rmp->worker, TASK_LOAD_CHECKS, out, nullptr);
  rmp->worker->pending_check_count++;
}

static bool has_unknown_load(const RmpColumn *column) {
  return !column->is_fixed && !column->is_load_verified;
}

/* Gives idle ranks the columns of unknown status that are closest to the solution, and does not
 * wait. */
static void check_speculatively(Rmp *rmp) {
  if (worker_count_idle_ranks(rmp->worker, TASK_LOAD_CHECKS) == 0) return;
  SortEntry *columns = nullptr;
  for (int j = 0; j < arrcount(rmp->columns); j++)
    if (has_unknown_load(&rmp->columns[j]) &&
        rmp->columns[j].check_budget < loading_get_full_budget(rmp->worker))
      arrput(columns, ((SortEntry){lp_get_reduced_cost(rmp->lp, rmp->base_row_count + j) -
                                       rmp_get_value(rmp, j),
                                   j}));
  int count = arrcount(columns);
  partial_sort_entries(columns, count, count);
  for (int next = 0; next < count && worker_count_idle_ranks(rmp->worker, TASK_LOAD_CHECKS) > 0;
       next += SPECULATIVE_BATCH)
    send_checks(rmp, columns + next, MIN(SPECULATIVE_BATCH, count - next),
                loading_get_full_budget(rmp->worker));
  arrfree(columns);
}

static bool record_status(Rmp *rmp, int column, PackingStatus status) {
  rmp->columns[column].is_load_verified = status == PACKING_FEASIBLE;
  if (status == PACKING_INFEASIBLE) rmp_fix_column(rmp, column);
  return status == PACKING_INFEASIBLE;
}

PackingStatus loading_check_column(Rmp *rmp, int column, Work budget) {
  rmp->columns[column].check_budget = budget;
  PackingStatus status = check_route(rmp->worker, rmp_get_route(rmp, column), budget);
  record_status(rmp, column, status);
  return status;
}

/* Returns whether any column was fixed. The oracle answers for those that other ranks checked. */
static bool look_up_solution(Rmp *rmp, Work budget, SortEntry **unchecked) {
  bool was_fixed = false;
  for (int j = 0; j < arrcount(rmp->columns); j++) {
    if (!has_unknown_load(&rmp->columns[j]) || rmp_get_value(rmp, j) <= ZERO_TOLERANCE) continue;
    was_fixed |=
        record_status(rmp, j, oracle_lookup_route(rmp->worker->oracle, rmp_get_route(rmp, j)));
    if (unchecked && has_unknown_load(&rmp->columns[j]) && rmp->columns[j].check_budget < budget)
      arrput(*unchecked, ((SortEntry){-rmp_get_value(rmp, j), j}));
  }
  return was_fixed;
}

/* Ranks the columns by their predicted risk of infeasibility. False, with no change, if no model
 * can. */
static bool rank_by_risk(const Rmp *rmp, SortEntry *columns, int count) {
  g_autofree float *risks = g_new(float, count);
  for (int k = 0; k < count; k++) {
    risks[k] = predict_risk(rmp->worker, rmp_get_route(rmp, columns[k].index));
    if (isnan(risks[k])) return false;
  }
  for (int k = 0; k < count; k++) columns[k].key = -risks[k];
  return true;
}

/* In a fractional solution only a refutation has any effect, and that grows with the column's
 * value. Returns the predictor's budget for the column, or 0 if no check is expected to pay. */
static Work select_fractional_budget(Rmp *rmp, int index, Work max_budget) {
  RmpColumn *column = &rmp->columns[index];
  double value = WORKER_PARAMETER(rmp->worker, PREDICTOR_SOLUTION_VALUE) * (double)max_budget *
                 rmp_get_value(rmp, index);
  if (value < MIN_VALUE_GROWTH * column->declined_value) return 0;
  Work budget = select_refutation_budget(rmp->worker, rmp_get_route(rmp, index), max_budget, value);
  if (budget > column->check_budget) return budget;
  column->declined_value = value;
  return 0;
}

/* Removes the columns that get no budget, and returns how many remain. */
static int keep_refutable_columns(Rmp *rmp, SortEntry *columns, int count, Work max_budget) {
  int kept_count = 0;
  for (int k = 0; k < count; k++)
    if (select_fractional_budget(rmp, columns[k].index, max_budget) > 0)
      columns[kept_count++] = columns[k];
  return kept_count;
}

bool loading_check_solution(Rmp *rmp, Work budget) {
  return !rmp->defers_loading && loading_verify_solution(rmp, budget);
}

bool loading_verify_solution(Rmp *rmp, Work budget) {
  Worker *worker = rmp->worker;
  collect_replies(worker, false);
  SortEntry *columns = nullptr;
  bool was_fixed = look_up_solution(rmp, budget, &columns), has_sent_tasks = false;
  int end = was_fixed && budget > loading_get_quick_budget(worker) ? 0 : arrcount(columns);
  bool is_selective = end > 0 && oracle_has_forecasts(worker->oracle) && !rmp_is_integral(rmp);
  if (is_selective) end = keep_refutable_columns(rmp, columns, end, budget);
  /* One failure changes the solution, so expensive checks seek it first and stop there. */
  bool is_by_risk = budget > loading_get_quick_budget(worker) && end > 1 && !is_selective &&
                    rank_by_risk(rmp, columns, end);
  partial_sort_entries(columns, end, end);
  for (int next = 0; next < end && !(is_by_risk && was_fixed) && !worker_is_cancelled(worker);
       next++) {
    for (int helper_count;
         (double)budget >= WORKER_PARAMETER(worker, MIN_REMOTE_CHECK) && end - next > 1 &&
         (helper_count = worker_count_idle_helpers(worker, TASK_LOAD_CHECKS)) > 0;) {
      int batch_count = MAX(1, (end - next) / (helper_count + 1));
      end -= batch_count;
      send_checks(rmp, columns + end, batch_count, budget);
      has_sent_tasks = true;
    }
    int column = columns[next].index;
    Work column_budget = is_selective ? select_fractional_budget(rmp, column, budget) : budget;
    if (column_budget > 0)
      was_fixed |= loading_check_column(rmp, column, column_budget) == PACKING_INFEASIBLE;
  }
  arrfree(columns);
  if (has_sent_tasks && !was_fixed) {
    collect_replies(worker, true);
    was_fixed = look_up_solution(rmp, budget, nullptr);
  }
  check_speculatively(rmp);
  return was_fixed;
}

static bool is_unknown_in_solution(const Rmp *rmp, int column) {
  return has_unknown_load(&rmp->columns[column]) && rmp_get_value(rmp, column) > ZERO_TOLERANCE;
}

int loading_find_unknown_column(const Rmp *rmp) {
  for (int j = 0; j < arrcount(rmp->columns); j++)
    if (is_unknown_in_solution(rmp, j)) return j;
  return -1;
}

bool loading_fix_unknown_columns(Rmp *rmp) {
  bool was_fixed = false;
  for (int j = 0; j < arrcount(rmp->columns); j++)
    if (is_unknown_in_solution(rmp, j)) {
      rmp_fix_column(rmp, j);
      was_fixed = true;
    }
  return was_fixed;
}

static bool is_known_infeasible(RouteView route, const void *context) {
  const Rmp *rmp = context;
  return (rmp_is_enumerated(rmp) || route_is_elementary(route)) &&
         oracle_lookup_route(rmp->worker->oracle, route) == PACKING_INFEASIBLE;
}

void loading_remove_infeasible_routes(Rmp *rmp) {
  int known_count = oracle_count_infeasible_sets(rmp->worker->oracle);
  if (known_count <= rmp->known_infeasible_count + rmp->known_infeasible_count / 4) return;
  rmp->known_infeasible_count = known_count;
  rmp->worker->work += 300 * arrlen(rmp->inactive);
  rmp_remove_routes(rmp, is_known_infeasible, rmp);
}
