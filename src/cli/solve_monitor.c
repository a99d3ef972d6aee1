#include "cli/solve_monitor.h"

#include "api/solve.h"
#include "cli/display.h"
#include "cli/out_of_memory.h"

#include <stdatomic.h>
#include <unistd.h>

/* The one message on the command's own communicator: to rank 0, from a rank that must exit. */
enum { TAG_OUT_OF_MEMORY };
constexpr double OUT_OF_MEMORY_POLL_SECONDS = 0.05;
/* How long that rank delays its exit, at which the launcher kills rank 0. */
enum { OUT_OF_MEMORY_GRACE_SECONDS = 10 };
/* Enough to format the result. */
enum { RESERVE_BASE_BYTES = 2 << 20, RESERVE_BYTES_PER_ELEMENT = 1 << 10 };

typedef struct {
  const Invocation *invocation;
  const packroute_instance *instance;
  const packroute_options *options;
  const OutputOptions *output;
  ProgressTable table;
  packroute_progress latest;
  Plan *_Atomic incumbent; /* the exit handler may take it on any thread */
  bool is_checkpoint_failing;
  double next_poll_time;
  GError *delivery_error;
} SolveMonitor;

static bool handle_progress(void *context, const packroute_progress *progress) {
  SolveMonitor *monitor = context;
  monitor->latest = *progress;
  if (progress->checkpoint_failure && !monitor->is_checkpoint_failing)
    console_warn("%s; the search continues", progress->checkpoint_failure);
  monitor->is_checkpoint_failing = progress->checkpoint_failure;
  if (!monitor->output->quiet) display_progress(&monitor->table, progress, false);
  return true;
}

static bool poll_interrupt(void *context) {
  SolveMonitor *monitor = context;
  if (monitor->invocation->is_root && clock_get_seconds() >= monitor->next_poll_time) {
    monitor->next_poll_time = clock_get_seconds() + OUT_OF_MEMORY_POLL_SECONDS;
    if (comm_receive(monitor->invocation->comm, 0, &(Message){})) out_of_memory_exit();
  }
  return poll_cancellation(monitor->invocation->interrupt);
}

static void store_incumbent(void *context, const Plan *plan) {
  SolveMonitor *monitor = context;
  plan_free(atomic_exchange(&monitor->incumbent, plan_copy(plan)));
}

static void deliver_result(void *context, packroute_result *result) {
  SolveMonitor *monitor = context;
  if (!monitor->output->quiet) {
    bool is_closed = result->status == PACKROUTE_OPTIMAL || result->status == PACKROUTE_INFEASIBLE;
    packroute_progress last = {.seconds = result->seconds,
                               .nodes = result->nodes,
                               .open_nodes = is_closed ? 0 : monitor->latest.open_nodes,
                               .bound = result->bound,
                               .cost = result->cost};
    display_progress(&monitor->table, &last, true);
    fputc('\n', stderr);
  }
  delivery_write_result(monitor->output, result, &monitor->delivery_error);
  out_of_memory_set_exit_handler(nullptr, nullptr);
}

/* The exit handler on rank 0. The search may be in any state, so it uses only the monitor's copies.
 */
static void deliver_incumbent(void *context) {
  SolveMonitor *monitor = context;
  Plan *plan = atomic_exchange(&monitor->incumbent, nullptr);
  g_autoptr(packroute_result) result = result_new_partial(
      monitor->instance, monitor->options, TERMINATION_MEMORY_LIMIT, plan, monitor->latest.bound);
  g_autoptr(GError) error = nullptr;
  if (!delivery_write_result(monitor->output, result, &error)) console_print_error(error->message);
}

/* The exit handler on the other ranks. */
static void notify_root(void *context) {
  comm_send_before_exit(((SolveMonitor *)context)->invocation->comm, 0, TAG_OUT_OF_MEMORY);
  sleep(OUT_OF_MEMORY_GRACE_SECONDS);
}

bool solve_monitor_run(const Invocation *invocation, const packroute_instance *instance,
                       const packroute_options *options, const OutputOptions *output,
                       GError **error) {
  SolveMonitor monitor = {invocation, instance, options, output, .latest.bound = -INFINITY};
  size_t element_count = instance ? instance->model->stop_count + instance->model->item_count : 0;
  out_of_memory_map_reserves(RESERVE_BASE_BYTES + RESERVE_BYTES_PER_ELEMENT * element_count);
  out_of_memory_set_exit_handler(invocation->is_root ? deliver_incumbent : notify_root, &monitor);
  SolveCallbacks callbacks = {{handle_progress, poll_interrupt, &monitor},
                              store_incumbent,
                              deliver_result,
                              .is_instance_exclusive = true};
  packroute_result_free(
      solve_with_callbacks(invocation->world, instance, options, &callbacks, error));
  out_of_memory_set_exit_handler(nullptr, nullptr);
  plan_free(monitor.incumbent);
  if (monitor.delivery_error) {
    if (*error) g_prefix_error(&monitor.delivery_error, "%s; ", (*error)->message);
    g_clear_error(error);
    *error = monitor.delivery_error;
  }
  return !*error;
}
