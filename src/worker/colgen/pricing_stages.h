/* One pricing call: all vehicle types under one dual vector, at one stage. */
#pragma once

#include "worker/colgen/lookahead.h"
#include "worker/tree/subproblem.h"

/* Lives for one run of column generation. */
typedef struct {
  Subproblem *subproblem;
  Rmp *rmp;
  PricingStage stage;
  bool is_stabilized;   /* the LP is: see lp_stabilize */
  double *point;        /* dynamic array, by row: the duals of the last call of column generation */
  bool ignores_loads;   /* set for pricing_round_label */
  WorkUnits work_limit; /* of each exact labelling */
  double
      tolerance; /* what the bound may lose by ignoring routes of slightly negative reduced cost */
  RouteList found, admissible, cyclic; /* buffers */
  RemotePricing remote;
  Lookahead lookahead;

  /* The result of the last call. */
  int column_count;    /* that entered the LP */
  bool has_tightened;  /* the relaxation changed, so the LP must be solved again */
  bool is_truncated;   /* exact pricing reached a limit */
  bool is_approximate; /* approximate dominance ended it */

} PricingRound;

/* Starts at the first enabled stage. */
PricingRound pricing_round_new(Subproblem *subproblem, WorkUnits work_limit);
void pricing_round_clear(PricingRound *round);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PricingRound, pricing_round_clear)

/* Offers the master routes of negative reduced cost under `duals`, which are by row. At the exact
 * stage it also raises the master's bound. */
void pricing_round_run(PricingRound *round, const double *duals);

/* Keeps idle ranks pricing exactly at the LP's duals, while this rank prices at other duals, in
 * cheaper stages, and solves the LP. Call after each LP solve. Takes the bound and the routes of a
 * call that has ended, and returns whether a route entered the LP. */
bool pricing_round_look_ahead(PricingRound *round);

/* Only labels the ng-routes of every type into round->admissible, without regard to loads. At the
 * exact stage it raises the master's bound. */
void pricing_round_label(PricingRound *round, const double *duals);

/* The two halves of pricing_round_label on idle ranks, for a stage after the first, as in
 * colgen/lookahead.h. */
bool pricing_round_start_labelling(PricingRound *round, const double *duals, double tag);
bool pricing_round_finish_labelling(PricingRound *round, LookaheadResult *result);

/* Returns the stage for the next call. */
PricingStage pricing_round_select_stage(const PricingRound *round);
