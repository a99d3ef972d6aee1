/* Chooses how to split a node. */
#pragma once

#include "worker/branching/branch_rule.h"
#include "worker/tree/subproblem.h"

/* Returns the decisions to branch on, as a dynamic array; null if none splits the node. There are
 * several only if the node's group has ranks for all combinations of their branches. */
BranchCandidate *branching_select_decisions(Subproblem *subproblem);

/* Appends a child for each combination of branches to a dynamic array, the most promising one last.
 * Takes ownership of `decisions`. Afterwards the subproblem may only be freed. */
void branching_create_children(Subproblem *subproblem, BranchCandidate *decisions, Node **children);

/* Branches on a fractional vehicle count whose fixed cost is a large part of the gap. False, with
 * the subproblem unchanged, if there is none. */
bool branching_split_fleet(Subproblem *subproblem, Node **children);

/* For a solution that waits on the load of `column`. Appends a deferred node that keeps the column
 * and, if a decision separates it, one that excludes it. */
void branching_defer_column(Subproblem *subproblem, int column, Node **nodes);

/* Creates the entry of each branching rule. */
void branching_register_stats(Stats *stats);
