/* Rank 0 assigns batches of loads, checks some itself, and prints the results in input order. */
#include "base/array.h"
#include "base/byte_codec.h"
#include "base/clock.h"
#include "cli/console.h"
#include "cli/pack_common.h"
#include "packing/compaction.h"
#include "packing/features/predict.h"

#include <stdio.h>

typedef struct {
  PackOptions common;
  double time_limit;
  bool predict;
} PackArguments;

enum { TAG_BATCH, TAG_RESULTS };
enum { MAX_BATCH_SIZE = 256 };

typedef struct {
  const Invocation *invocation;
  const PackArguments *arguments;
  const LoadRecord *loads;
  int count;
  const LearnedModels *models;
  Packer *packer;
  double deadline; /* of the current load */

  /* On rank 0 only. */
  char **lines; /* by load: the results that are not printed yet */
  int assigned_count, printed_count, finished_count, busy_rank_count;
  int status_counts[3], wrong_label_count;
  RateLimiter rate_limiter;
} PackRun;

/* TAG_BATCH: the loads first .. end - 1. */
typedef struct {
  int first, end;
} LoadBatch;

static GBytes *encode_batch(LoadBatch batch) { return g_bytes_new(&batch, sizeof batch); }

static LoadBatch decode_batch(GBytes *body) {
  return *(const LoadBatch *)g_bytes_get_data(body, nullptr);
}

/* TAG_RESULTS: one of these for each load of a batch. */
typedef struct {
  int index;
  PackingStatus status;
  char *line; /* from g_malloc */
} ResultLine;

static void encode_result(ResultLine result, GByteArray *out) {
  codec_put_int(out, result.index);
  codec_put_int(out, result.status);
  codec_put_text(out, result.line);
}

static ResultLine decode_result(ByteReader *in) {
  ResultLine result;
  result.index = codec_get_int(in);
  result.status = codec_get_int(in);
  result.line = codec_get_text(in);
  return result;
}

static void record_result(PackRun *run, int index, PackingStatus status, char *line) {
  PackingStatus label = run->loads[index].label;
  run->lines[index] = line;
  run->finished_count++;
  run->status_counts[status]++;
  run->wrong_label_count += status && label && status != label;
  for (; run->printed_count < run->count && run->lines[run->printed_count]; run->printed_count++) {
    puts(run->lines[run->printed_count]);
    g_clear_pointer(&run->lines[run->printed_count], g_free);
  }
}

/* Batches shrink towards the end, so that the ranks finish together. An empty one is the last. */
static void assign_batch(PackRun *run, int rank) {
  int remaining = run->count - run->assigned_count;
  int size = remaining / (16 * comm_get_size(run->invocation->comm));
  size = MIN(remaining, CLAMP(size, 1, MAX_BATCH_SIZE));
  g_autoptr(GBytes) body =
      encode_batch((LoadBatch){run->assigned_count, run->assigned_count + size});
  comm_send(run->invocation->comm, rank, TAG_BATCH, body);
  run->assigned_count += size;
  run->busy_rank_count += size > 0;
}

static void collect_results(PackRun *run, double timeout_seconds) {
  Message message;
  while (run->busy_rank_count > 0 &&
         comm_receive(run->invocation->comm, timeout_seconds, &message)) {
    timeout_seconds = 0;
    run->busy_rank_count--;
    assign_batch(run, message.source);
    for (ByteReader in = codec_open_reader(message.body); in.left > 0;) {
      ResultLine result = decode_result(&in);
      record_result(run, result.index, result.status, result.line);
    }
    g_bytes_unref(message.body);
  }
  console_print_progress(&run->rate_limiter, "%d of %d loads", run->finished_count, run->count);
}

static bool poll_deadline(void *context) {
  PackRun *run = context;
  if (run->lines) collect_results(run, 0);
  return clock_get_seconds() >= run->deadline;
}

static char *format_result_line(const LoadRecord *record, const LoadCheckResult *result) {
  bool contradicts_label = result->status && record->label && result->status != record->label;
  return g_strdup_printf("line %d: %s (%.3f ms)%s%s%s", record->line,
                         packing_status_get_name(result->status), 1e3 * result->seconds,
                         result->predicted ? ", predicted " : "",
                         result->predicted ? packing_status_get_name(result->predicted) : "",
                         contradicts_label ? ", against its label" : "");
}

/* Returns the line to print, from g_malloc. */
static char *check_load(PackRun *run, int index, PackingStatus *status) {
  const LoadRecord *record = &run->loads[index];
  g_autofree Position *positions = g_new(Position, record->load.count);
  double start_time = clock_get_seconds();
  run->deadline = start_time + run->arguments->time_limit;
  *status = pack_decide(run->packer, &record->load, WORK_UNLIMITED,
                        &(CancellationToken){poll_deadline, run}, positions);
  LoadCheckResult result = {
      .status = *status, .positions = positions, .seconds = clock_get_seconds() - start_time};
  if (*status == PACKING_FEASIBLE && !compaction_compact_load(&record->load, positions))
    result.status = *status = PACKING_UNKNOWN;
  if (run->arguments->predict) {
    float risk;
    predict_risks(run->models, &record->load, 1, &risk);
    result.predicted = isnan(risk)   ? PACKING_UNKNOWN
                       : risk > 0.5F ? PACKING_INFEASIBLE
                                     : PACKING_FEASIBLE;
  }
  return run->arguments->common.json ? load_check_format_json(record, &result)
                                     : format_result_line(record, &result);
}

static void run_root(PackRun *run) {
  run->lines = g_new0(char *, run->count);
  for (int rank = 1; rank < comm_get_size(run->invocation->comm); rank++) assign_batch(run, rank);
  while (run->assigned_count < run->count) {
    int index = run->assigned_count++;
    PackingStatus status;
    char *line = check_load(run, index, &status);
    record_result(run, index, status, line);
    collect_results(run, 0);
  }
  while (run->busy_rank_count > 0) collect_results(run, 0.25);
  g_free(run->lines);
  if (run->arguments->common.json) return;
  printf("Loads: %d. Fits: %d. No: %d. Undecided: %d.", run->count,
         run->status_counts[PACKING_FEASIBLE], run->status_counts[PACKING_INFEASIBLE],
         run->status_counts[PACKING_UNKNOWN]);
  if (run->wrong_label_count) printf(" Against their labels: %d.", run->wrong_label_count);
  putchar('\n');
}

static void run_worker(PackRun *run) {
  for (;;) {
    Message message;
    if (!comm_receive(run->invocation->comm, 1, &message)) continue;
    LoadBatch batch = decode_batch(message.body);
    g_bytes_unref(message.body);
    if (batch.first == batch.end) return;
    GByteArray *out = g_byte_array_new();
    for (int index = batch.first; index < batch.end; index++) {
      PackingStatus status;
      g_autofree char *line = check_load(run, index, &status);
      encode_result((ResultLine){index, status, line}, out);
    }
    g_autoptr(GBytes) body = g_byte_array_free_to_bytes(out);
    comm_send(run->invocation->comm, 0, TAG_RESULTS, body);
  }
}

static bool run_pack(const Invocation *invocation, GError **error) {
  const PackArguments *arguments = invocation->arguments;
  g_auto(LoadList) list = {};
  if (!pack_read_loads(invocation, loads_parse, arguments->common.rules, &list, error))
    return false;
  g_autoptr(LearnedModels) models = pack_load_models(invocation, &arguments->common, error);
  if (!models) return false;
  if (arguments->predict) learned_models_enable(models, MODEL_PREDICTOR);
  PackRun run = {.invocation = invocation,
                 .arguments = arguments,
                 .loads = list.loads,
                 .count = arrcount(list.loads),
                 .models = models,
                 .packer = packer_new(arguments->common.seed, models),
                 .rate_limiter.started = invocation->started};
  (comm_get_rank(invocation->comm) == 0 ? run_root : run_worker)(&run);
  packer_free(run.packer);
  return true;
}

static const Option options[] = {
    {"time-limit", "S", option_parse_real, offsetof(PackArguments, time_limit),
     .help = "wall seconds for each load", .high = INFINITY, .default_value = "inf"},
    {"predict", nullptr, option_parse_flag, offsetof(PackArguments, predict),
     .help = "add the feasibility predictor's verdict to each answer"},
    {0}};

const Command command_pack = {
    .name = "pack",
    .operands = "LOADS",
    .summary = "decide whether each load of a file fits its floor",
    .description = "Each line of LOADS is a label (fits, no or ?), the floor's width and length, "
                   "the number of items, and each item's width and length. The label plays no part "
                   "in the answer. An answer of \"no\" is a proof.",
    .examples = "packroute pack examples/loads.txt --rotate\nmpirun -n 4 packroute pack "
                "examples/loads.txt --json --time-limit 2",
    .groups = {{"Options", pack_options, offsetof(PackArguments, common)},
               {"Each load", options, 0}},
    .arguments_size = sizeof(PackArguments),
    .collective = true,
    .run = run_pack};
