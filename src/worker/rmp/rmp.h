/* The restricted master problem: set partitioning over a list of routes, of which only the
 * promising ones are LP columns at any time.
 *
 * Row 0 counts all vehicles and row c serves customer c. A row for each vehicle type follows, if
 * there are several; these are the base rows. The cuts come last. Each base row has a slack column:
 * the penalty variable of an optional customer, and otherwise an artificial variable. */
#pragma once

#include "lp/lp.h"
#include "worker/worker_private.h"

/* The values are stored in checkpoints. */
typedef enum { SERVICE_OPTIONAL = 0, SERVICE_REQUIRED = 1, SERVICE_DENIED = 2 } Service;

typedef struct {
  int low, high;
} FleetRange;

typedef struct {
  int route;             /* index into Rmp.routes */
  bool is_fixed;         /* to zero; it is deleted once it has left the basis */
  bool is_load_verified; /* its load is feasible, or it repeats a customer and is in no plan */
  Work check_budget;     /* the greatest budget of a load check, on any rank */
  double declined_value; /* of a refutation, when the predictor last declined a check */
} RmpColumn;

typedef struct PricingNetwork PricingNetwork; /* colgen/pricing_network.h */

/* Owns its dynamic arrays. */
typedef struct {
  Worker *worker;
  Lp *lp;
  int base_row_count;
  /* Borrowed: where further routes come from. Null if `routes` is enumerated, that is, if it holds
   * every route that a better plan could use. */
  PricingNetwork *network;
  /* The relaxation ignores geometry: loads are checked only in an integral solution. */
  bool defers_loading;
  const RouteList *routes; /* `own_routes`, or a cached pool */
  RouteList own_routes;
  RmpColumn *columns;  /* the LP columns after the slack columns */
  int *inactive;       /* the other routes that are still allowed */
  int candidate_count; /* so many inactive routes, at the front, were best at the last full scan */
  Cut *cuts;
  CutMasks masks;
  FleetRange fleet[MAX_VEHICLE_TYPES + 1]; /* of all vehicles, then of each type */
  uint8_t *service;                        /* by stop */
  double artificial_cost;
  double *duals;              /* by row */
  double dual_infeasibility;  /* the greatest negative reduced cost in the LP under `duals` */
  double bound;               /* the best that is proved for the node */
  int known_infeasible_count; /* the oracle's infeasible sets at the last removal of routes */
} Rmp;

/* With the instance's own limits, no cuts and no routes. */
Rmp *rmp_new(Worker *worker, PricingNetwork *network);
void rmp_free(Rmp *rmp);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rmp, rmp_free)

/* worker.c: adds the single-customer routes, and the lower bound on the vehicle count. */
void worker_initialize_root_master(Rmp *rmp);

static inline bool rmp_is_enumerated(const Rmp *rmp) { return !rmp->network; }

static inline RouteView rmp_get_route(const Rmp *rmp, int column) {
  return route_list_get(rmp->routes, rmp->columns[column].route);
}

static inline double rmp_get_cost(const Rmp *rmp, int column) {
  return rmp->routes->routes[rmp->columns[column].route].cost;
}

static inline double rmp_get_value(const Rmp *rmp, int column) {
  return lp_get_value(rmp->lp, rmp->base_row_count + column);
}

/* Whether the bound shows that the node holds no better plan. */
static inline bool rmp_is_cut_off(const Rmp *rmp) {
  return rmp->bound > worker_get_cutoff_bound(rmp->worker);
}

/* A primal value below this is zero. */
constexpr double ZERO_TOLERANCE = 1e-7;

/* Returns the row of fleet[range]. A single type shares the row of all vehicles. */
int rmp_get_fleet_row(const Rmp *rmp, int range);
void rmp_set_fleet(Rmp *rmp, int range, FleetRange limits);
void rmp_set_service(Rmp *rmp, int customer, Service service);
void rmp_set_artificial_cost(Rmp *rmp, double cost);
/* Whether the slack column of a base row is artificial. */
bool rmp_has_artificial_variable(const Rmp *rmp, int row);
void rmp_get_row_bounds(const Rmp *rmp, int row, double *low, double *high);
bool rmp_uses_artificials(const Rmp *rmp);
/* No constant suits every instance, so the cost grows while the LP uses artificial variables. If
 * the node is infeasible, the bound grows with it. False once it is above any useful value. */
bool rmp_raise_artificial_cost(Rmp *rmp);

/* Appends an LP column for a route of the list. */
void rmp_add_column(Rmp *rmp, int route);
void rmp_fix_column(Rmp *rmp, int column);
/* Removes the routes, active or not, for which `should_remove` holds. Returns whether the last
 * solution used one. */
bool rmp_remove_routes(Rmp *rmp, bool (*should_remove)(RouteView route, const void *context),
                       const void *context);
/* Deletes the fixed non-basic columns, and deactivates all but `max_nonbasic` of the others. */
void rmp_shrink(Rmp *rmp, int max_nonbasic);
/* Sets *indices, which the caller frees, to the routes of the unfixed columns and then the inactive
 * routes. Returns their number. */
int rmp_list_live_routes(const Rmp *rmp, int **indices);

/* Takes ownership of the cuts. */
void rmp_add_cuts(Rmp *rmp, Cut *cuts, int count);
/* `should_drop` is by row. Dropping a binding cut damages the warm start. */
void rmp_drop_cuts(Rmp *rmp, const bool *should_drop);
/* Drops the cuts that are not binding in the last solution. */
void rmp_drop_slack_cuts(Rmp *rmp);
/* Drops all cuts from this index on, and with them the warm start. */
void rmp_drop_cuts_from(Rmp *rmp, int first);
/* Appends `offset + c` to a dynamic array for each unit of the route's coefficient in cut c. */
void rmp_append_cut_rows(const CutMasks *masks, RouteView route, int offset, LpRow **rows);

/* Appends each row to a dynamic array as often as the route's coefficient in it. */
void rmp_append_rows(const Rmp *rmp, RouteView route, LpRow **rows);

/* Solves the LP and sets the duals. False if cancelled. */
bool rmp_solve_lp(Rmp *rmp);

/* Returns the duals of one type's pricing problem, borrowed from `duals`, which are by row. */
Duals rmp_get_duals(const Rmp *rmp, const double *duals, int type);

/* No plan of the node below the cutoff has more routes. */
int rmp_get_max_route_count(const Rmp *rmp);

/* Returns a lower bound on every plan of the node below the cutoff. It holds for any `duals` of the
 * right signs, if min_costs[type] is a lower bound on the reduced costs of that type's routes under
 * them. The artificial variables have no part in it. */
double rmp_compute_lagrangian_bound(const Rmp *rmp, const double *duals, const double *min_costs);
/* Its two terms. The first reads only the duals of the base rows. */
double rmp_compute_base_term(const Rmp *rmp, const double *duals, const double *min_costs);
double rmp_compute_cut_term(const Rmp *rmp, const double *duals);

/* Reduced costs above minus this value either cannot, all together, move a bound by the cost
 * tolerance, or are zero to the LP solver. */
double rmp_get_tolerance(const Rmp *rmp);

/* Whether the last solution uses a column that has been fixed since. */
bool rmp_solution_is_stale(const Rmp *rmp);
