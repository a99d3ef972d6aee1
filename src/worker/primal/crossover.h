/* Partition crossover. Two plans that serve some group of customers on routes of their own can
 * exchange those routes. So improvements that helpers make in different regions all count. */
#pragma once

#include "model/plan.h"

/* Returns the cheaper plan with the other's routes in each group where they cost less; null if
 * there is no such group that the fleet allows. The caller owns the result. */
Plan *crossover_run(const Instance *instance, const Plan *first, const Plan *second);
