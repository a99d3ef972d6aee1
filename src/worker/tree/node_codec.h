/* Conversion between a Subproblem and a Node.
 *
 * Checkpoints store these bytes. A change to their layout needs a new checkpoint version, and a
 * reader for the old one. */
#pragma once

#include "worker/branching/decision.h"
#include "worker/tree/subproblem.h"

/* Returns the subproblem as it stands. The caller clears the result. */
Node subproblem_serialize(Subproblem *subproblem);
/* For a task that needs only the LP. An enumerated node's pool then holds just its columns, and
 * has the id 0. */
Node subproblem_serialize_lp(Subproblem *subproblem);
/* Whether a checkpoint needs the present state of this priced subproblem. */
bool subproblem_is_snapshot_due(const Subproblem *subproblem);
/* Gives the host that state, with `extra_routes` as further inactive routes. The search is not
 * affected. */
void subproblem_save_snapshot(const Subproblem *subproblem, const RouteList *extra_routes);
/* Sets worker->error, and returns null, if the node is malformed. */
Subproblem *subproblem_deserialize(Worker *worker, const Node *node, const SearchPolicy *policy);

/* Returns the child of a serialised subproblem, or of such a child. The caller clears the result.
 */
Node node_new_child(const Node *parent, Decision decision);

void pool_cache_free(PoolCache *cache);
