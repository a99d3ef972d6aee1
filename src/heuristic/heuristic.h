/* The primal heuristic: savings, then ruin and recreate with packing checks. It proves nothing. */
#pragma once

#include "model/route_list.h"
#include "packing/oracle/oracle.h"

typedef struct Heuristic Heuristic;

/* Called with ever better plans, and with the best so far before a function below returns. The
 * plan is complete, has its placements and its cost, and is borrowed for the call. */
typedef void PlanSink(void *context, const Plan *plan);

/* Borrows all pointers for its lifetime. Cheap: the work starts with the first call below. */
Heuristic *heuristic_new(const Instance *instance, LoadingOracle *oracle,
                         const CancellationToken *cancellation, uint64_t seed, PlanSink *sink,
                         void *context);
void heuristic_free(Heuristic *search);

/* Clarke-Wright savings. Under a tight fleet it may reach no complete plan. */
void heuristic_construct(Heuristic *search);

/* Sets the solution from which the next search starts. `routes` are disjoint and resource feasible,
 * but need not serve every customer; the customers of a route that cannot be packed are reinserted.
 */
void heuristic_adopt(Heuristic *search, const RouteView *routes, int count);

/* One annealing run of about `iterations` ruin-and-recreate iterations, from the adopted routes if
 * there are new ones and otherwise from the best plan. Packing work counts as iterations too, so
 * that one stands for about 3 microseconds. Deterministic. */
void heuristic_improve(Heuristic *search, int64_t iterations);

/* As heuristic_improve, but pauses its run after `iterations` and resumes it at the next call, so
 * that many short calls are as good as one long one. `remaining` estimates the iterations of this
 * and all later calls, or is INFINITY; the last run is cooled by then. The functions above may be
 * called in between, and a better plan that they find or adopt starts the next run. Returns whether
 * a run has ended. */
bool heuristic_continue(Heuristic *search, int64_t iterations, double remaining);

/* Appends at most `max_count` distinct routes that heuristic_continue has visited, those of the
 * cheapest solutions first. They are resource feasible, and were packed. */
void heuristic_collect_routes(const Heuristic *search, int max_count, RouteList *routes);
