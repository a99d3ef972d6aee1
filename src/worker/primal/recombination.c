#include "worker/primal/recombination.h"

#include "worker/primal/heur_restricted_master.h"

/* A search of a few nodes takes this work, times the square of the number of stops. */
constexpr double MIN_WORK_PER_STOP_PAIR = 3000;
/* Longer routes seldom combine into a plan, unless the instance is small. */
enum { MAX_MEAN_ROUTE_LENGTH = 16, MAX_SMALL_STOP_COUNT = 200 };
enum { FIRST_ROUTES_PER_STOP = 2 };

/* The host of the worker that searches. It has a worker of its own, so that it leaves the caller's
 * cached pools alone. */
typedef struct {
  Worker *outer, *inner;
  WorkUnits work_limit;
} Recombination;

static bool is_search_cancelled(void *context) {
  const Recombination *self = context;
  return (self->inner && self->inner->work > self->work_limit) || worker_is_cancelled(self->outer);
}

static double get_outer_cutoff(void *context) {
  return worker_get_cutoff(((Recombination *)context)->outer);
}

static const Plan *get_outer_incumbent(void *context) {
  return worker_get_incumbent(((Recombination *)context)->outer);
}

static void offer_outer_plan(void *context, const Plan *plan) {
  worker_offer_plan(((Recombination *)context)->outer, plan);
}

bool recombination_is_applicable(const Worker *worker, double work_limit) {
  const Plan *incumbent = worker_get_incumbent(worker);
  int stop_count = worker->instance->stop_count;
  return incumbent && worker_is_enabled(worker, TECHNIQUE_RESTRICTED_MASTER) &&
         work_limit >= MIN_WORK_PER_STOP_PAIR * stop_count * stop_count &&
         (stop_count <= MAX_SMALL_STOP_COUNT ||
          stop_count <= MAX_MEAN_ROUTE_LENGTH * arrcount(incumbent->routes));
}

/* Searches the incumbent's routes and the `route_count` best of annealing. Returns whether it has
 * that many. */
static bool search_routes(Recombination *self, int route_count) {
  const Instance *instance = self->outer->instance;
  g_autoptr(Subproblem) root = subproblem_new(self->inner, &PROBING_SEARCH, nullptr, 0, 0);
  Rmp *rmp = root->rmp;
  heuristic_collect_routes(self->outer->primal->search, route_count, &rmp->own_routes);
  int collected_count = route_list_count(&rmp->own_routes);
  for (int r = 0; r < collected_count; r++) arrput(rmp->inactive, r);
  const Plan *incumbent = worker_get_incumbent(self->outer);
  for (int r = 0; r < arrcount(incumbent->routes); r++)
    rmp_add_column(
        rmp, route_list_add(&rmp->own_routes, instance, route_get_view(&incumbent->routes[r])));
  worker_initialize_root_master(rmp);
  restricted_master_search_tree(root, INT64_MAX / 4);
  return collected_count == route_count;
}

/* Few routes from the best solutions give a tight relaxation and a small tree. Their number doubles
 * whenever a search finishes. */
void recombination_run(Worker *worker, WorkUnits work_limit) {
  Recombination self = {.outer = worker, .work_limit = work_limit};
  Settings settings = *worker->settings;
  settings.threads = 1;
  settings.observer = nullptr;
  settings.debug_solution = nullptr;
  Stats stats = {};
  WorkerHost host = {{is_search_cancelled, &self},
                     get_outer_cutoff,
                     get_outer_incumbent,
                     .offer_plan = offer_outer_plan};
  self.inner = worker_new(worker->instance, &settings, worker->oracle, &stats, &host, 0);
  worker->inner_worker = self.inner;
  for (int route_count = FIRST_ROUTES_PER_STOP * worker->instance->stop_count;
       search_routes(&self, route_count) && !worker_is_cancelled(self.inner);)
    route_count *= 2;
  worker->inner_worker = nullptr;
  if (!worker->error) worker->error = g_steal_pointer(&self.inner->error);
  worker->work += self.inner->work;
  worker_free(self.inner);
}
