/* The customers that no plan can serve, whatever happens to the others. */
#pragma once

#include "planning/problem.h"

/* Returns, by stop, null or a sentence with the proof and any option that would remedy it. The
 * caller unrefs the array. Null proves nothing. Only customers with `should_check` set get a
 * packing check, and null stands for all. Deterministic, and quadratic in the number of stops. */
GPtrArray *impossible_explain_orders(const PlanningProblem *problem, const bool *should_check);
