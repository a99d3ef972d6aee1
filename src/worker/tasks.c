/* Sends each task to an idle rank if there is one, and otherwise to a helper thread. */
#include "worker/helper_threads.h"

int worker_count_helper_ranks(const Worker *worker) {
  const WorkerHost *host = worker->host;
  return host->get_helper_count ? host->get_helper_count(host->cancellation.context) : 0;
}

bool worker_is_ramping_up(const Worker *worker) {
  return worker_count_helper_ranks(worker) >= WORKER_PARAMETER(worker, RAMP_UP_MIN_HELPERS) &&
         !worker->settings->root_only;
}

int worker_count_idle_ranks(const Worker *worker, TaskKind kind) {
  const WorkerHost *host = worker->host;
  return host->send_task ? host->get_idle_helper_count(host->cancellation.context, kind) : 0;
}

int worker_count_idle_helpers(Worker *worker, TaskKind kind) {
  int thread_count = helper_threads_count_idle(worker, kind); /* which may process messages */
  return thread_count + worker_count_idle_ranks(worker, kind);
}

void worker_send_task(Worker *worker, TaskKind kind, GByteArray *request, GBytes *shared_input) {
  g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(request);
  Task task = {kind, bytes, shared_input};
  if (worker_count_idle_ranks(worker, kind) > 0)
    worker->host->send_task(worker->cancellation->context, &task);
  else
    helper_threads_send_task(worker, &task);
}

void worker_send_part(Worker *worker, TaskKind kind, TaskPart part, const GByteArray *input,
                      GBytes *shared_input) {
  GByteArray *request = g_byte_array_sized_new(sizeof part + input->len);
  codec_put_int(request, part.count);
  codec_put_int(request, part.index);
  codec_put(request, input->data, input->len);
  worker_send_task(worker, kind, request, shared_input);
}

TaskPart task_decode_part(ByteReader *request) {
  int count = codec_get_between(request, 1, INT_MAX);
  return (TaskPart){codec_get_between(request, 0, count - 1), count};
}

GBytes *worker_take_reply(Worker *worker, TaskKind kind, bool wait) {
  GBytes *reply = helper_threads_take_reply(worker, kind, wait);
  if (reply || !worker->host->take_reply) return reply;
  return worker->host->take_reply(worker->cancellation->context, kind, wait);
}

void worker_cancel_tasks(Worker *worker, TaskKind kind) {
  if (worker->host->cancel_tasks) worker->host->cancel_tasks(worker->cancellation->context, kind);
}
