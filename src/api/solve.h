/* packroute_solve, with the further callbacks that the command line needs. */
#pragma once

#include "api/option_tables.h"
#include "model/plan.h"

/* Each may be null. The on_ callbacks run on rank 0 with monitor.context, and borrow their
 * argument. */
typedef struct {
  packroute_monitor monitor;
  void (*on_incumbent)(void *context, const Plan *plan);
  /* Receives the result before the final checkpoint is written. */
  void (*on_result)(void *context, packroute_result *result);
  /* No other thread uses the instance, so its matrices may move into memory that ranks share. */
  bool is_instance_exclusive;
} SolveCallbacks;

/* Collective. As packroute_solve, but also sets *error along with a result's `failure`. */
packroute_result *solve_with_callbacks(MPI_Comm ranks, const packroute_instance *instance,
                                       const packroute_options *options,
                                       const SolveCallbacks *callbacks, GError **error);
