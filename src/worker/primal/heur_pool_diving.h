/* Dives among the routes that the master already knows, which needs no pricing. */
#pragma once

#include "worker/primal/primal_heuristic.h"

/* Appends the master's live elementary routes. */
void pool_diving_collect_routes(const Rmp *rmp, RouteList *routes);
