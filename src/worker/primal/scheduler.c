#include "worker/helper_threads.h"
#include "worker/primal/heur_annealing.h"
#include "worker/primal/heur_lns.h"
#include "worker/primal/heur_ruin_recreate.h"
#include "worker/rmp/load_checks.h"
#include "worker/tree/node_codec.h"

/* In a large group, many short calls find plans sooner than a few long ones. */
enum { MAX_GROUP_FACTOR = 3 };
/* A first call is due at once, whatever it costs. Ranks that join a run start with a charge, or all
 * would make those calls at the top of the tree. */
constexpr WorkUnits MAX_INITIAL_CHARGE = 200000000;
enum { MAX_STALL_ROUNDS = 4, MAX_COUNTED_FAILURES = 4 };

#define X(heuristic) &(heuristic),
static const PrimalHeuristic *const HEURISTICS[] = {PRIMAL_HEURISTIC_TABLE(X)};
#undef X

static int get_index(const PrimalHeuristic *heuristic) {
  int index = 0;
  while (HEURISTICS[index] != heuristic) index++;
  return index;
}

static ComponentStats *get_stats(const Worker *worker, const PrimalHeuristic *heuristic) {
  return stats_get_component(worker->stats, "heuristic", heuristic->name);
}

static void receive_plan(void *context, const Plan *plan) {
  Worker *worker = context;
  worker->primal->search_best_cost = fmin(worker->primal->search_best_cost, plan->cost);
  worker_offer_plan(worker, plan);
}

PrimalState *primal_state_new(Worker *worker) {
  for (int k = 0; k < PRIMAL_HEURISTIC_COUNT; k++) get_stats(worker, HEURISTICS[k]);
  PrimalState *state = g_new0(PrimalState, 1);
  state->search_best_cost = INFINITY;
  state->search = heuristic_new(worker->instance, worker->oracle, worker->cancellation,
                                random_draw_bits(&worker->random), receive_plan, worker);
  return state;
}

void primal_state_free(PrimalState *state) {
  heuristic_free(state->search);
  g_free(state);
}

/* Accounting. */

PrimalAccount *primal_get_account(const Worker *worker, const PrimalHeuristic *heuristic) {
  return &worker->primal->accounts[get_index(heuristic)];
}

static int count_helpers(Worker *worker) {
  return worker_count_helper_ranks(worker) + helper_threads_count(worker, TASK_PRIMAL);
}

static WorkUnits *select_charge_sum(Worker *worker, PrimalAccount *account) {
  if (worker->primal->is_serving_task) return &account->task_work;
  return count_helpers(worker) ? &account->group_work : &account->charged_work;
}

PrimalCall primal_begin_call(Worker *worker, const PrimalHeuristic *heuristic) {
  return (PrimalCall){worker, heuristic, clock_get_seconds(), worker_get_cutoff(worker),
                      worker->work};
}

void primal_end_call_with_charge(const PrimalCall *call, WorkUnits work, bool resets_failures) {
  PrimalAccount *account = primal_get_account(call->worker, call->heuristic);
  account->call_count++;
  account->failure_count =
      resets_failures ? 0 : MIN(account->failure_count + 1, MAX_COUNTED_FAILURES);
  *select_charge_sum(call->worker, account) += work + work * account->failure_count / 2;
  ComponentStats *stats = get_stats(call->worker, call->heuristic);
  stats->calls++;
  stats->successes += worker_get_cutoff(call->worker) < call->start_cutoff;
  stats->seconds += clock_get_seconds() - call->start_time;
}

void primal_end_call(const PrimalCall *call) {
  primal_end_call_with_charge(call, call->worker->work - call->start_work,
                              worker_get_cutoff(call->worker) < call->start_cutoff);
}

void primal_exempt_work(Worker *worker, WorkUnits work) {
  worker->primal->exempt_work += work;
  worker->primal->last_call_work += work;
}

WorkUnits primal_get_total_work(Worker *worker) {
  int helper_count = count_helpers(worker);
  return helper_count ? MIN(1 + helper_count, MAX_GROUP_FACTOR) * worker->work
                      : primal_get_base_work(worker);
}

/* Returns the heuristic's work relative to its budget, or INFINITY if it has none. With helpers,
 * the budget is a fraction of what the whole group can do. */
static double get_budget_usage(const PrimalHeuristic *heuristic, const Subproblem *subproblem,
                               PrimalTiming timing) {
  Worker *worker = subproblem->rmp->worker;
  if (!(heuristic->timings & timing) || !worker_is_enabled(worker, heuristic->technique))
    return INFINITY;
  double fraction = primal_get_work_fraction(heuristic, subproblem, timing);
  const PrimalAccount *account = primal_get_account(worker, heuristic);
  int helper_count = count_helpers(worker);
  WorkUnits used_work =
      helper_count ? account->group_work
                   : account->charged_work + MIN(worker->remote_work / 20, MAX_INITIAL_CHARGE);
  WorkUnits base_work =
      helper_count ? (1 + helper_count) * worker->work : primal_get_base_work(worker);
  return fraction > 0 ? (double)used_work / (fraction * (double)MAX(base_work, 1)) : INFINITY;
}

/* A cutoff that no plan has reached already prunes as a good incumbent would. */
constexpr double CUTOFF_WORK_FACTOR = 0.15;

double primal_get_work_fraction(const PrimalHeuristic *heuristic, const Subproblem *subproblem,
                                PrimalTiming timing) {
  const Worker *worker = subproblem->rmp->worker;
  bool has_only_cutoff = !worker_get_incumbent(worker) && isfinite(worker->settings->cutoff);
  return heuristic->get_work_fraction(subproblem, timing) *
         (has_only_cutoff ? CUTOFF_WORK_FACTOR : 1);
}

bool primal_is_due(const PrimalHeuristic *heuristic, const Subproblem *subproblem,
                   PrimalTiming timing) {
  return get_budget_usage(heuristic, subproblem, timing) <= 1;
}

/* Tasks. A reply has the heuristic's index and its charge. */

static void collect_replies(Worker *worker) {
  for (PrimalState *state = worker->primal; state->pending_task_count > 0;
       state->pending_task_count--) {
    g_autoptr(GBytes) reply = worker_take_reply(worker, TASK_PRIMAL, false);
    if (!reply) return;
    ByteReader in = codec_open_reader(reply);
    PrimalAccount *account =
        &state->accounts[codec_get_between(&in, 0, PRIMAL_HEURISTIC_COUNT - 1)];
    account->group_work += codec_get_long(&in);
  }
}

/* A task blocks its rank, which the node's own tasks and children then lack. */
static int get_reserved_rank_count(const Worker *worker) {
  return worker_count_helper_ranks(worker) / 3;
}

int primal_count_spare_ranks(const Rmp *rmp) {
  Worker *worker = rmp->worker;
  if (worker_count_helper_ranks(worker) == 0) return 0;
  collect_replies(worker);
  bool is_gap_wide = !(rmp->bound >= (1 - WORKER_PARAMETER(worker, ANNEALING_FULL_GAP)) *
                                         worker_get_cutoff(worker));
  int reserved_count = MAX(get_reserved_rank_count(worker),
                           is_gap_wide && worker_is_enabled(worker, TECHNIQUE_RUIN_RECREATE));
  int unused_count = MAX(0, reserved_count - worker->primal->pending_task_count);
  return MAX(0, worker_count_idle_helpers(worker, TASK_PRICING) - unused_count);
}

bool primal_is_below_task_limit(Worker *worker) {
  collect_replies(worker);
  int max_count =
      MAX(1, get_reserved_rank_count(worker) + helper_threads_count(worker, TASK_PRIMAL));
  return worker->primal->pending_task_count < max_count;
}

bool primal_delegate(Worker *worker, const PrimalHeuristic *heuristic, Subproblem *subproblem) {
  if (worker_count_idle_helpers(worker, TASK_PRIMAL) == 0) return false;
  Node node =
      heuristic->create_task_node ? heuristic->create_task_node(subproblem) : node_new_root();
  /* Creating the node may process messages, and with them the loss of the helper. */
  if (worker_count_idle_helpers(worker, TASK_PRIMAL) == 0) {
    node_clear(&node);
    return false;
  }
  GByteArray *out = g_byte_array_new();
  codec_put_int(out, get_index(heuristic));
  codec_put_long(out, primal_get_total_work(worker));
  node_encode_for_task(&node, out);
  worker_send_task(worker, TASK_PRIMAL, out, node.pool);
  node_clear(&node);
  worker->primal->pending_task_count++;
  return true;
}

void primal_serve_task(Worker *worker, const Task *task, GByteArray *reply) {
  ByteReader in = codec_open_reader(task->request);
  int index = codec_get_between(&in, 0, PRIMAL_HEURISTIC_COUNT - 1);
  WorkUnits sender_work = codec_get_long(&in);
  Node node = node_decode_from_task(&in, task->shared_input);
  PrimalAccount *account = &worker->primal->accounts[index];
  account->task_work = 0;
  worker->primal->is_serving_task = true;
  HEURISTICS[index]->serve(worker, &node, sender_work);
  worker->primal->is_serving_task = false;
  node_clear(&node);
  codec_put_int(reply, index);
  codec_put_long(reply, account->task_work);
}

void primal_keep_helpers_busy(Subproblem *subproblem) {
  Worker *worker = subproblem->rmp->worker;
  double fraction = HEUR_PRICING_DIVING.get_work_fraction(subproblem, TIMING_DURING_COLGEN);
  if (subproblem->depth == 0 && subproblem->policy->is_main &&
      worker_count_helper_ranks(worker) > 0 && worker_is_enabled(worker, TECHNIQUE_DIVING) &&
      fraction > 0 && fraction == WORKER_PARAMETER(worker, DIVING_MAX_FRACTION) &&
      primal_is_below_task_limit(worker))
    primal_delegate(worker, &HEUR_PRICING_DIVING, subproblem);
}

/* Scheduling. */

/* Returns the heuristic that is furthest below its budget, or null. */
static const PrimalHeuristic *select_for_helper(const Subproblem *subproblem, PrimalTiming timing) {
  bool has_ranks = worker_count_helper_ranks(subproblem->rmp->worker) > 0;
  const PrimalHeuristic *selected = nullptr;
  double min_usage = 1;
  for (int k = 0; k < PRIMAL_HEURISTIC_COUNT; k++) {
    bool needs_node = HEURISTICS[k]->create_task_node;
    if (!HEURISTICS[k]->run || (needs_node ? timing != TIMING_AFTER_CONVERGENCE : has_ranks))
      continue;
    double usage = get_budget_usage(HEURISTICS[k], subproblem, timing);
    if (usage >= min_usage) continue;
    min_usage = usage;
    selected = HEURISTICS[k];
  }
  return selected;
}

/* A thread seldom becomes idle just as the LP converges. Once it has converged, though, any later
 * solution is a good start. */
static void delegate_due(Subproblem *subproblem, PrimalTiming timing) {
  Worker *worker = subproblem->rmp->worker;
  if (subproblem_has_converged(subproblem) && worker_count_helper_ranks(worker) == 0)
    timing = TIMING_AFTER_CONVERGENCE;
  const PrimalHeuristic *heuristic =
      primal_is_below_task_limit(worker) ? select_for_helper(subproblem, timing) : nullptr;
  if (heuristic) primal_delegate(worker, heuristic, subproblem);
}

void primal_run_due(Subproblem *subproblem, PrimalTiming timing) {
  Worker *worker = subproblem->rmp->worker;
  PrimalState *state = worker->primal;
  for (int k = 0; k < PRIMAL_HEURISTIC_COUNT; k++)
    if (HEURISTICS[k]->update_state) HEURISTICS[k]->update_state(subproblem);
  if (count_helpers(worker) > 0) {
    state->exempt_work += worker->work - state->last_call_work;
    delegate_due(subproblem, timing);
  } else {
    for (int k = 0; k < PRIMAL_HEURISTIC_COUNT; k++)
      if (HEURISTICS[k]->run && primal_is_due(HEURISTICS[k], subproblem, timing))
        HEURISTICS[k]->run(subproblem, timing);
  }
  state->last_call_work = worker->work;
}

void primal_find_initial_plan(Worker *worker) {
  Phase phase = stats_switch(worker->stats, PHASE_HEURISTIC);
  heuristic_construct(worker->primal->search);
  stats_switch(worker->stats, phase);
  /* The root's helpers make this run too, and the bound need not wait for it. */
  if (worker_count_helper_ranks(worker) > 0 && worker_get_incumbent(worker)) return;
  ruin_recreate_start_from_incumbent(worker);
  ruin_recreate_run(worker, ruin_recreate_get_initial_steps(worker));
}

/* Under a time limit, --heuristic ends with one long annealing run. Without loading, that surpasses
 * whatever regions gain on the plans before it. */
static bool is_incumbent_provisional(const Worker *worker) {
  return worker->settings->heuristic_only && worker->settings->time_limit < INFINITY &&
         worker_is_enabled(worker, TECHNIQUE_RUIN_RECREATE) && !loading_is_active(worker);
}

bool primal_run_round(Worker *worker) {
  PrimalState *state = worker->primal;
  int64_t initial_steps = ruin_recreate_get_initial_steps(worker);
  double start_cutoff = worker_get_cutoff(worker);
  if (state->round_steps == 0) {
    state->round_steps = initial_steps;
    primal_find_initial_plan(worker);
  } else if (annealing_run_region(worker)) {
    return true;
  } else {
    annealing_continue(worker, state->round_steps);
    if (state->round_steps > 3 * initial_steps && !is_incumbent_provisional(worker))
      lns_improve_incumbent(worker,
                            state->round_steps * WORK_PER_ANNEALING_STEP /
                                (2 + 2 * primal_get_account(worker, &HEUR_LNS)->failure_count));
  }
  if (worker_is_cancelled(worker)) return true;

  state->round_steps = MIN(state->round_steps + state->round_steps / 2, 400 * initial_steps);
  bool has_stalled =
      worker_get_cutoff(worker) >= start_cutoff && state->round_steps >= 30 * initial_steps;
  state->stall_rounds = has_stalled ? state->stall_rounds + 1 : 0;
  return state->stall_rounds < MAX_STALL_ROUNDS &&
         (worker_is_enabled(worker, TECHNIQUE_RUIN_RECREATE) || lns_is_applicable(worker));
}

void primal_compensate_for_checks(Worker *worker, WorkUnits work) {
  PrimalState *state = worker->primal;
  if (worker_count_helper_ranks(worker) > 0) return;
  state->owed_work += work / (state->stall_rounds < MAX_STALL_ROUNDS ? 2 : 10);
  while (state->owed_work > 0 && !worker_is_cancelled(worker)) {
    WorkUnits start_work = worker->work;
    primal_run_round(worker);
    if (worker->work == start_work) break;
    state->owed_work -= worker->work - start_work;
  }
}
