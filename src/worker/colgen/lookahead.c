#include "worker/colgen/lookahead.h"

#include "worker/primal/scheduler.h"

Lookahead lookahead_new(Rmp *rmp) { return (Lookahead){rmp, .remote.kind = TASK_LOOKAHEAD}; }

void lookahead_clear(Lookahead *lookahead) {
  if (lookahead->pending_count > 0) worker_cancel_tasks(lookahead->rmp->worker, TASK_LOOKAHEAD);
  remote_pricing_clear(&lookahead->remote);
  for (int index = 0; index < MAX_REMOTE_CALLS; index++) arrfree(lookahead->calls[index].duals);
  *lookahead = lookahead_new(lookahead->rmp);
}

bool lookahead_start(Lookahead *lookahead, const double *duals, LabellingOptions options,
                     double tag, int reserved_rank_count) {
  const Rmp *rmp = lookahead->rmp;
  int type_count = rmp->worker->instance->type_count, index = 0;
  if (lookahead->pending_count == MAX_REMOTE_CALLS ||
      primal_count_spare_ranks(rmp) < type_count + reserved_rank_count)
    return false;
  while (arrcount(lookahead->calls[index].duals) > 0) index++;
  LookaheadCall *call = &lookahead->calls[index];
  for (int row = 0; row < rmp->base_row_count; row++) arrput(call->duals, duals[row]);
  call->cut_term = rmp_compute_cut_term(rmp, duals);
  call->tag = tag;
  lookahead->pending_count++;
  for (int type = 0; type < type_count; type++)
    remote_pricing_send(&lookahead->remote, index, rmp, duals, options, type, 1);
  return true;
}

static bool has_ended(Lookahead *lookahead, int index) {
  Worker *worker = lookahead->rmp->worker;
  bool is_complete = arrcount(lookahead->calls[index].duals) > 0;
  for (int type = 0; is_complete && type < worker->instance->type_count; type++)
    is_complete = remote_pricing_receive(&lookahead->remote, index, worker, type, false);
  return is_complete;
}

/* A cut removes no plan, so the bound holds even if the master has dropped the cut since. */
bool lookahead_finish(Lookahead *lookahead, RouteList *found, LookaheadResult *result) {
  const Rmp *rmp = lookahead->rmp;
  int index = 0;
  while (index < MAX_REMOTE_CALLS && !has_ended(lookahead, index)) index++;
  if (index == MAX_REMOTE_CALLS) return false;
  LookaheadCall *call = &lookahead->calls[index];
  *result = (LookaheadResult){.tag = call->tag};
  double min_costs[MAX_VEHICLE_TYPES];
  for (int type = 0; type < rmp->worker->instance->type_count; type++) {
    LabellingResult labelling =
        remote_pricing_finish(&lookahead->remote, index, rmp->worker, type, found);
    min_costs[type] = labelling.min_cost;
    result->is_truncated |= labelling.is_truncated;
    result->work += labelling.work;
  }
  result->bound = rmp_compute_base_term(rmp, call->duals, min_costs) + call->cut_term;
  arrclear(call->duals);
  lookahead->pending_count--;
  return true;
}
