/* Whole solves, compared with brute force.
 *
 * From the environment:
 *   PACKROUTE_TEST_SCALE  multiplies the number of seeds in each series (default 1)
 *   PACKROUTE_TEST_SEED   the first seed; a failure prints its own, which this repeats
 *   PACKROUTE_TEST_TRACE  names a file that receives each instance as JSON before it is solved */
#pragma once

#include "base/random.h"
#include "master/solve.h"
#include "support/instance_generator.h"

#define WITHOUT(technique) (1U << TECHNIQUE_##technique)
#define WITHOUT_ALL ((1U << TECHNIQUE_COUNT) - 1)
/* On small instances the heuristics find the optimum, and would hide a search that loses it. */
#define WITHOUT_HEURISTICS (WITHOUT(RUIN_RECREATE) | WITHOUT(DIVING) | WITHOUT(RESTRICTED_MASTER))

typedef struct {
  Comm *comm; /* null for one rank */
  const Instance *instance;
  double optimum; /* INFINITY if there is no plan */
  Settings settings;
  int stop_at_report; /* if positive, the run is told to stop at this report */
} SolveCase;

/* One thread, and the default settings otherwise. */
SolveCase solve_case_new(const Instance *instance, double optimum);
/* Collective. Solves, and prints the cause if the result is unsound, or proves less than its
 * settings promise. `result_out`, if given, receives the result, and the caller clears it. */
bool solve_case_run(const SolveCase *solve_case, Result *result_out);
/* Collective. Solves without any check. False, with *error set, if the solver fails. */
bool solve_case_solve(const SolveCase *solve_case, const SolveHooks *hooks, Result *result,
                      GError **error);

typedef struct Series Series;
struct Series {
  int seeds;
  int min_customers, max_customers;
  Comm *comm;
  /* Each of these may be null. */
  void (*shape)(TestInstanceParams *params);
  void (*vary)(SolveCase *solve_case, Random *random);
  bool (*passes)(const SolveCase *solve_case); /* in place of solve_case_run */
  /* Replaces the default generator, and so `shape`. The series owns the result. */
  Instance *(*generate)(int customer_count, uint64_t seed);
  /* Solves each instance first with the default settings, and gives the case that optimal plan as
   * its debug solution. The series fails if no check of it applied. For a single rank. */
  bool uses_debug_solution;
};

/* Collective. Runs one case for each seed, against brute force or, where the instance is too large
 * for that, against the default settings. Fails the running test at the end if any did not pass,
 * and otherwise returns the sum of the solver's counters. */
Stats series_run(Series series);

/* For series of other kinds: apply PACKROUTE_TEST_SEED and PACKROUTE_TEST_SCALE. */
uint64_t series_get_first_seed();
int series_scale_count(int count);

/* For Series.vary: some techniques off, usually the heuristics, and often a cutoff just above the
 * optimum, under which arc fixing and enumeration have no slack. */
void vary_techniques(SolveCase *solve_case, Random *random);

/* Sends helpers every task, however small. */
void force_tasks(Settings *settings);
