/* The state of the ruin-and-recreate search.
 *
 * A packing check costs far more than an iteration, and most moves are rejected on cost. So checks
 * are lazy: a move assumes that its routes can be packed, unless the oracle or the success model
 * says otherwise, and packs them only if it would be accepted. Every committed route is packed. */
#pragma once

#include "base/random.h"
#include "heuristic/heuristic.h"
#include "heuristic/insertion_bounds.h"
#include "heuristic/penalties.h"
#include "heuristic/route_pool.h"
#include "heuristic/working_solution.h"
#include "nn/models/success_model.h"

enum {
  ITERATION_WORK = 64, /* the Work that counts as one iteration in heuristic.h */
  MIN_PACKING_BUDGET = 256,
};

/* Drawn at random for each iteration. */
typedef struct {
  int budget_level;         /* the packing budget is MIN_PACKING_BUDGET * 4^budget_level */
  double min_logit;         /* an untried route with a lower logit is not considered */
  double risk_weight;       /* the cost of each unit by which a logit is below 1 */
  double lazy_check_logit;  /* a route with a lower logit is packed at each insertion */
  double blink_rate;        /* the probability of skipping a position */
  double fixed_cost_weight; /* the factor on fixed costs in insertion scores */
  double penalty_weight;   /* an optional customer is served at up to this many times its penalty */
  bool is_bin_packing;     /* ruins routes anywhere, and inserts by best fit */
  double slack_weight;     /* the cost of scattered unused capacity */
  double cost_weight;      /* the factor on route costs in the acceptance test */
  bool may_skip_customers; /* a required customer stays unserved if its penalty is cheaper */
} IterationParams;

static inline Work get_packing_budget(const IterationParams *params) {
  return (Work)MIN_PACKING_BUDGET << 2 * params->budget_level;
}

/* An attempt to serve all customers with a smaller fleet. */
typedef struct {
  Plan *saved_routes; /* the solution before it, with its cost; null between reductions */
  int vehicle_limits[MAX_VEHICLE_TYPES];
  double end;         /* the progress at which it fails */
  double utilisation; /* of its fleet, or of that of the last failure; otherwise negative */
  bool is_exhausted;  /* no fleet is left to try in this run */
} FleetReduction;

/* The temperature falls geometrically, and faster towards the end. */
typedef struct {
  double initial_temperature, final_temperature;
  double quench_fraction; /* of the fall in its logarithm, which is deferred to the end */
} Cooling;

/* A run of simulated annealing, which can be paused. */
typedef struct {
  double progress;  /* from 0 to 1 */
  double remaining; /* the iterations in which `progress` is to reach 1 */
  double scale;     /* the mean arc cost when it started */
  Cooling cooling;
  double temperature;
  double next_snapshot; /* the progress at which its routes next enter the pool */
  Penalties penalties;
  FleetReduction fleet_reduction;
  Plan *paused_routes; /* its solution while another run uses Heuristic.solution; or null */
} AnnealingRun;

/* The arc that leaves the stop at `position`. */
typedef struct {
  int route_index, position;
} RouteCut;

struct Heuristic {
  const Instance *instance;
  LoadingOracle *oracle;
  const CancellationToken *cancellation;
  PlanSink *sink;
  void *context;
  Random random;

  /* Initialised by prepare_search. */
  bool is_prepared;
  CostMatrix costs;
  WorkingSolution solution;
  InsertionBounds insertion_bounds;
  RoutePool pool; /* of the long runs */
  PackingSuccessModel success_model;
  AnnealingRun short_run, long_run; /* of heuristic_improve and of heuristic_continue */
  double long_run_total;            /* the iterations that heuristic_continue has done */
  bool is_long_run_current;         /* `solution` belongs to long_run */
  bool is_loading_active[MAX_VEHICLE_TYPES], has_loading;
  bool has_optional_customers;
  double max_fixed_cost_saving;
  double max_weight; /* of any vehicle type, with the feasibility tolerance */
  int64_t max_area;
  double fleet_utilisation;              /* of the whole fleet */
  double required_weight, required_area; /* sums over the required customers */

  /* Of the committed solution. */
  int *unserved; /* dynamic array: the required customers on no route */
  double violation_count;
  double route_cost; /* the sum over its routes */
  double cost;       /* with the penalties of the instance */

  /* Of the current iteration. */
  IterationParams params;
  const Penalties *penalties;
  int *pending;      /* dynamic array: the customers to insert */
  int pending_left;  /* the number not yet inserted */
  int scanned_count; /* the positions scanned that `work` does not count yet */

  double sweep_position; /* in CostMatrix.tour: the centre of the seeds of ruins */
  double sweep_step;     /* its advance in each iteration */
  double escalation_probability;
  double min_insertion_cost; /* so far; negative if the costs are not metric */
  Work work, next_poll, next_report;
  bool is_cancelled;
  Plan *best; /* or null */
  bool is_best_unreported, has_solution, has_adopted_routes;

  /* Scratch arrays of stop_count elements. */
  int *customers;
  double *keys;
};

/* heuristic.c */

/* Polls the cancellation token, at most once in about a millisecond of work. */
bool search_poll_cancellation(Heuristic *search);
/* Commits the changes, updates `unserved` and `violation_count`, and records a new best plan. */
void search_commit_solution(Heuristic *search);
/* Shows the committed state of route `index` in search->insertion_bounds, unless it is empty. */
void search_show_route(Heuristic *search, int index);
/* Inserts the customers that are on no route, as far as possible, and commits. */
void search_insert_unassigned(Heuristic *search);
/* Replaces the solution by the routes of `plan` that have at least `min_count` customers. */
void search_load_plan(Heuristic *search, const Plan *plan, int min_count);
/* Clears the oracle's attempts, except the routes of the solution and of the best plan. */
void search_clear_attempts(Heuristic *search);

/* savings.c: returns Clarke-Wright routes, ignoring the number of vehicles. The caller owns the
 * result, in which some routes are empty. */
Plan *search_run_savings(Heuristic *search);

/* anneal.c */

/* Starts a run of `length` iterations from the committed solution. */
void search_start_annealing(Heuristic *search, AnnealingRun *run, double length);
/* Advances `run` by at most about `iterations`, and returns how many it did. */
double search_run_annealing(Heuristic *search, AnnealingRun *run, double iterations);

/* bin_packing.c */

/* Sets is_bin_packing, slack_weight and cost_weight if the fleet is nearly full. */
void search_draw_bin_packing_params(Heuristic *search, double scale, IterationParams *params);
/* Returns how much more scattered the unused capacity is than at the last commit. */
double search_get_slack_delta(const Heuristic *search);

/* fleet_reduction.c */

/* Returns the fraction of a fleet of `limits` vehicles that the required customers take, by the
 * tighter of weight and area. */
double search_compute_utilisation(const Heuristic *search, const int *limits);
/* Starts or ends a reduction, if that is due. Call between iterations. */
void search_update_fleet_reduction(Heuristic *search, AnnealingRun *run);

/* tail_exchange.c: joins the head of the first route to the tail of the second and the other way
 * round or, with `is_reversed`, head to head and tail to tail. Either may be empty. Returns false,
 * and changes nothing, if no vehicles suit the new routes. */
bool search_exchange_tails(Heuristic *search, RouteCut first, RouteCut second, bool is_reversed);

/* ruin.c: moves strings of customers near a random one, and some unserved customers, to `pending`.
 * Returns the penalties of the latter. */
double search_ruin_solution(Heuristic *search);

/* recreate.c: inserts each pending customer at its best position, or leaves it unserved. Returns
 * whether the cost delta plus the penalties of the unserved is at most `max_delta`, and returns
 * early once it cannot be. */
bool search_recreate_solution(Heuristic *search, double max_delta);

/* operating_rules.c */

/* Finds the feasible position in `route`, on a vehicle of `type`, at which `customer` adds the
 * least cost between `min_delta` and *delta, without fixed costs. Returns -1, or the position and
 * its cost in *delta. */
int search_find_position_under_rules(Heuristic *search, const SearchRoute *route, int type,
                                     int customer, double min_delta, double *delta);
/* Returns a lower bound on that cost over all positions, on the route's own type. */
double search_bound_insertion_under_rules(Heuristic *search, const SearchRoute *route,
                                          int customer);
/* Moves each changed route to a cheaper vehicle type, if need be in exchange with another route. */
void search_switch_types_under_rules(Heuristic *search);

/* load_checks.c */

/* Returns the score of the risk that an untried route cannot be packed; INFINITY if its logit is
 * below min_logit. */
static inline double get_risk_cost(const Heuristic *search, PackingPrediction prediction) {
  if (prediction.logit < search->params.min_logit) return INFINITY;
  return search->params.risk_weight * MAX(0, 1 - prediction.logit);
}

/* Returns `risk`, or 0 or INFINITY if the oracle has cached an attempt on `view`. */
double search_lookup_risk(const Heuristic *search, RouteView view, double risk);
/* Returns false if the success model or a cached attempt rules `view` out. */
bool search_is_worth_packing(const Heuristic *search, RouteView view);
/* Packs the route, starting from the parent's placement if that is known. */
bool search_pack_route(Heuristic *search, RouteView view, RouteView parent);
/* Packs `view`, the next state of `route`, unless its logit permits a lazy check. */
bool search_pack_or_defer(Heuristic *search, const SearchRoute *route, RouteView view);
/* Packs all changed routes. */
bool search_pack_changed_routes(Heuristic *search);
/* Returns whether `route` may move to a vehicle of `type`. */
bool search_can_change_type(Heuristic *search, const SearchRoute *route, int type);
