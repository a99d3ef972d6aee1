#include "worker/primal/heur_lns.h"

#include "worker/primal/region.h"

enum { MIN_REGION_SIZE = 20 };

static int get_max_size(const Worker *worker) { return 2 * (worker->instance->stop_count - 1) / 3; }

bool lns_is_applicable(const Worker *worker) {
  return worker_is_enabled(worker, TECHNIQUE_REGIONS) &&
         get_max_size(worker) >= WORKER_PARAMETER(worker, LNS_INITIAL_SIZE);
}

void lns_improve_incumbent(Worker *worker, WorkUnits work_limit) {
  if (!lns_is_applicable(worker)) return;
  int *size = &worker->primal->region_size;
  for (WorkUnits end = worker->work + work_limit;
       worker_get_incumbent(worker) && worker->work < end && !worker_is_cancelled(worker);) {
    *size = *size ? CLAMP(*size, MIN_REGION_SIZE, get_max_size(worker))
                  : (int)WORKER_PARAMETER(worker, LNS_INITIAL_SIZE);
    PrimalCall call = primal_begin_call(worker, &HEUR_LNS);
    bool is_solved;
    g_autoptr(Plan) plan =
        region_improve_plan(worker, worker_get_incumbent(worker), *size, &is_solved);
    WorkUnits work = worker->work - call.start_work;
    if (plan) {
      worker_offer_plan(worker, plan);
      end += work;
    } else {
      /* Regions grow as small ones stop improving, about once per pass over the instance. */
      *size += is_solved ? 1 + 4 * *size / worker->instance->stop_count : -2;
    }
    primal_end_call_with_charge(&call, plan ? 0 : work, plan);
  }
}

static double get_work_fraction(const Subproblem *subproblem, PrimalTiming) {
  Worker *worker = subproblem->rmp->worker;
  return (double)primal_get_total_work(worker) > WORKER_PARAMETER(worker, LNS_MIN_TOTAL_WORK)
             ? WORKER_PARAMETER(worker, LNS_FRACTION)
             : 0;
}

static void run_heuristic(Subproblem *subproblem, PrimalTiming timing) {
  Worker *worker = subproblem->rmp->worker;
  double available_work =
      get_work_fraction(subproblem, timing) * (double)primal_get_base_work(worker) -
      (double)primal_get_account(worker, &HEUR_LNS)->charged_work;
  lns_improve_incumbent(worker, (WorkUnits)available_work / 2);
}

static void serve_task(Worker *worker, const Node *, WorkUnits sender_work) {
  lns_improve_incumbent(worker, sender_work / 30);
}

const PrimalHeuristic HEUR_LNS = {.name = "regions",
                                  .technique = TECHNIQUE_REGIONS,
                                  .timings = TIMING_AFTER_CONVERGENCE,
                                  .get_work_fraction = get_work_fraction,
                                  .run = run_heuristic,
                                  .serve = serve_task};
