/* The plan of --start, which may have been made for other orders, and its locked routes. */
#pragma once

#include "base/cancellation.h"
#include "model/settings.h"
#include "planning/problem.h"

/* Borrows everything. */
typedef struct {
  const Plan *plan; /* unverified, with its indices in range; null without --start */
  const char *path; /* for messages */
  const UnknownReference *unknown_references; /* dynamic array: what `plan` omits */
  const int *locked_numbers;                  /* dynamic array of route numbers, from 1 */
} StartPlan;

/* Returns null, or the first rule that a route of the start plan breaks, to g_free. Missing
 * placements break none. */
char *start_find_violation(const StartPlan *start, const Instance *instance, int route_index);

/* Returns the route's first customer, or its vehicle type, that is not in the instance, or null.
 * start->plan omits such a customer, and has type 0 for such a type. The name is borrowed. */
const char *start_find_unknown_name(const StartPlan *start, int route_index, bool is_customer);

/* Returns the locked routes, in the order of the start plan, with placements and is_locked set. The
 * caller owns the plan. Returns null with ERROR_INPUT if one of them does not exist, or is not
 * valid as it stands. */
Plan *start_extract_locked_routes(const StartPlan *start, const PlanningProblem *problem,
                                  const Settings *settings, const CancellationToken *cancellation,
                                  GError **error);

/* Returns a verified plan, which the caller owns, that keeps as much of `routes` as is still
 * valid: the other customers are inserted by the heuristic. `routes` visits no customer twice. If
 * it is null, a plan is constructed. Returns null if a bounded search finds no plan. */
Plan *start_repair_plan(const Instance *instance, const Plan *routes, const Settings *settings,
                        const CancellationToken *cancellation);
