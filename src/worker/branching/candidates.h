/* The branching candidates of a node, from all rules. */
#pragma once

#include "base/partial_sort.h"
#include "worker/branching/branch_rule.h"

/* Returns a dynamic array of at most `count`, in the order in which they should be evaluated. A
 * single one is the most fractional. */
BranchCandidate *candidates_select(const Rmp *rmp, int count);
/* A fractional solution may have none, if its routes repeat customers. */
bool candidates_exist(const Rmp *rmp);

/* For a node without candidates: finds any decision that splits it. False if there is none. */
bool candidates_find_fallback(const Rmp *rmp, Decision *decision);

/* Keeps the `count` candidates with the least keys, in that order. */
void candidates_keep_best(BranchCandidate **candidates, SortEntry *order, int count);
