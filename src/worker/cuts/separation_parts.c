#include "worker/cuts/separation_parts.h"

/* Fewer customers do not repay a thread or a message. */
enum { MIN_PART_SIZE = 16 };

typedef struct {
  const Separator *separator;
  const Support *support;
  SeparationPart part;
  CutCandidate *candidates; /* dynamic array */
  WorkUnits work;
} SeparationTask;

static void run_task(void *context, int index, int) {
  SeparationTask *task = (SeparationTask *)context + index;
  task->work = task->separator->find_cuts(task->support, task->part, &task->candidates);
}

/* Only at an enumerated node is separation a large part of the time. */
static int count_remote_parts(const Support *support, int max_count) {
  Worker *worker = support->rmp->worker;
  if (!rmp_is_enumerated(support->rmp)) return 0;
  int idle_count = worker_count_idle_helpers(worker, TASK_SEPARATION);
  return WORKER_PARAMETER(worker, MIN_PART_WORK) > 0 ? MIN(idle_count, max_count) : idle_count;
}

/* Sends the parts from `first` on, with all that a separator reads of the master. */
static void send_parts(int separator_index, const Support *support, SeparationPart first) {
  const Rmp *rmp = support->rmp;
  g_autoptr(GByteArray) out = g_byte_array_new();
  codec_put_int(out, separator_index);
  codec_put_long(out, (int64_t)first.seed);
  codec_put_double(out, rmp->artificial_cost);
  codec_put(out, rmp->service, support->stop_count);
  RouteList routes = {};
  for (int r = 0; r < arrcount(support->routes); r++)
    route_list_add(&routes, rmp->worker->instance, support->routes[r]);
  route_list_encode(&routes, out);
  route_list_clear(&routes);
  for (int r = 0; r < arrcount(support->routes); r++) codec_put_double(out, support->values[r]);
  for (int index = first.index; index < first.count; index++)
    worker_send_part(rmp->worker, TASK_SEPARATION, (TaskPart){index, first.count}, out, nullptr);
}

void separation_parts_serve_task(Worker *worker, const Task *task, GByteArray *reply) {
  ByteReader in = codec_open_reader(task->request);
  TaskPart part = task_decode_part(&in);
  SeparationTask separation = {.separator = SEPARATORS[codec_get_int(&in)]};
  separation.part = (SeparationPart){part.index, part.count, (uint64_t)codec_get_long(&in)};
  g_autoptr(Rmp) rmp = rmp_new(worker, nullptr);
  rmp->artificial_cost = codec_get_double(&in);
  codec_get(&in, rmp->service, worker->instance->stop_count);
  route_list_decode(&rmp->own_routes, worker->instance, &in);
  g_auto(Support) support = support_new_empty(rmp);
  for (int r = 0; r < route_list_count(rmp->routes); r++)
    support_add_route(&support, route_list_get(rmp->routes, r), codec_get_double(&in));
  separation.support = &support;

  Phase phase = stats_switch(worker->stats, PHASE_SEPARATION);
  run_task(&separation, 0, 0);
  stats_switch(worker->stats, phase);
  worker->work += separation.work;
  codec_put_int(reply, part.index);
  for (int c = 0; c < arrcount(separation.candidates); c++) {
    CutCandidate *candidate = &separation.candidates[c];
    cut_encode(&candidate->cut, reply);
    codec_put_double(reply, candidate->violation);
    codec_put_int(reply, candidate->is_tentative);
    cut_clear(&candidate->cut);
  }
  arrfree(separation.candidates);
}

/* `tasks` is by part. */
static void receive_part(Worker *worker, SeparationTask *tasks, int part_count) {
  g_autoptr(GBytes) reply = worker_take_reply(worker, TASK_SEPARATION, true);
  if (!reply) return;
  ByteReader in = codec_open_reader(reply);
  SeparationTask *task = &tasks[codec_get_between(&in, 0, part_count - 1)];
  while (in.left > 0 && !in.failed) {
    CutCandidate candidate = {.cut = cut_decode(worker->instance, &in)};
    candidate.violation = codec_get_double(&in);
    candidate.is_tentative = codec_get_int(&in);
    arrput(task->candidates, candidate);
  }
}

void separation_parts_run(int separator_index, const Support *support, CutCandidate **candidates) {
  Worker *worker = support->rmp->worker;
  const Separator *separator = SEPARATORS[separator_index];
  /* The oracle computes these on first use, which must not be on several threads. */
  for (int k = 0; k < worker->instance->type_count; k++)
    oracle_get_loading_resources(worker->oracle, k);
  int max_count = 1 + support->stop_count / MIN_PART_SIZE;
  int local_count = MIN(worker->settings->threads, max_count);
  int part_count = local_count + count_remote_parts(support, max_count - local_count);
  uint64_t seed = worker->settings->seed + worker->lp_solve_count;
  g_autofree SeparationTask *tasks = g_new(SeparationTask, part_count);
  for (int k = 0; k < part_count; k++)
    tasks[k] = (SeparationTask){separator, support, .part = {k, part_count, seed}};
  if (part_count > local_count) send_parts(separator_index, support, tasks[local_count].part);
  thread_pool_run(worker->thread_pool, 0, local_count, run_task, tasks);
  for (int k = local_count; k < part_count; k++) receive_part(worker, tasks, part_count);

  for (int k = 0; k < part_count; k++) {
    for (int c = 0; c < arrcount(tasks[k].candidates); c++) {
      CutCandidate *candidate = &tasks[k].candidates[c];
      if (candidate->is_tentative && !separator->confirm(support, &candidate->cut))
        cut_clear(&candidate->cut);
      else
        arrput(*candidates, *candidate);
    }
    arrfree(tasks[k].candidates);
    worker->work += tasks[k].work;
  }
}
