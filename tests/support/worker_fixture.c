#include "support/worker_fixture.h"

#include "model/verify.h"
#include "support/test.h"

HostState host_state_new(const Instance *instance, const Settings *settings) {
  HostState state = {instance, *settings, .remaining_polls = INT64_MAX};
  state.settings.threads = 1;
  state.settings.memory_limit = 1e9;
  return state;
}

double host_state_get_cutoff(const HostState *state) {
  return fmin(state->settings.cutoff, state->incumbent ? state->incumbent->cost : INFINITY);
}

static bool is_cancelled(void *context) { return --((HostState *)context)->remaining_polls < 0; }
static double get_cutoff(void *context) { return host_state_get_cutoff(context); }
static const Plan *get_incumbent(void *context) { return ((HostState *)context)->incumbent; }

static void offer_plan(void *context, const Plan *plan) {
  HostState *state = context;
  if (!plan_verify(state->instance, plan, nullptr))
    fail_msg("the worker offered an invalid plan for %s", state->instance->name);
  if (state->ignores_plans || (state->incumbent && state->incumbent->cost <= plan->cost)) return;
  plan_free(state->incumbent);
  state->incumbent = plan_copy(plan);
}

WorkerFixture *worker_fixture_new(HostState *state) {
  WorkerFixture *fixture = g_new0(WorkerFixture, 1);
  fixture->callbacks = (WorkerHost){.cancellation = {is_cancelled, state},
                                    .cutoff = get_cutoff,
                                    .best_plan = get_incumbent,
                                    .offer_plan = offer_plan};
  fixture->oracle = oracle_new(state->instance, &state->settings, &fixture->stats,
                               &fixture->callbacks.cancellation);
  fixture->worker = worker_new(state->instance, &state->settings, fixture->oracle, &fixture->stats,
                               &fixture->callbacks, 0);
  return fixture;
}

void worker_fixture_free(WorkerFixture *fixture) {
  if (!fixture) return;
  worker_free(fixture->worker);
  oracle_free(fixture->oracle);
  g_free(fixture);
}
