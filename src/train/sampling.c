#include "train/sampling.h"

#include "base/array.h"
#include "master/solve.h"
#include "packing/oracle/oracle.h"
#include "train/generate.h"

enum { DRAW_BUDGET = 1 << 16 };
/* A whole solve ends after so many WorkUnits for each load that is to be kept. */
enum { SOLVE_WORK_PER_LOAD = 100000 };

static void sample_random_loads(const Instance *instance, const SamplingOptions *options,
                                Samples *samples) {
  Random random = {options->seed ^ instance_hash(instance)};
  Packer *packer = packer_new(options->seed, nullptr);
  g_autofree Position *positions = g_new(Position, instance->item_count);
  PackingItem *items = nullptr;
  double deadline = clock_get_seconds() + options->time_limit;
  for (int k = 0; k < options->max_loads; k++) {
    if (poll_cancellation(options->cancellation) || clock_get_seconds() > deadline) break;
    /* Mostly tight loads, since the others nearly all fit. */
    PackingInstance load =
        generate_load(instance, 1 - 0.7 * pow(random_draw_unit(&random), 3), &random, &items);
    samples_add_load(samples, &load, pack_decide(packer, &load, DRAW_BUDGET, nullptr, positions),
                     0);
  }
  arrfree(items);
  packer_free(packer);
}

static void record_verdict(void *context, const PackingInstance *load,
                           CheckObservation observation) {
  Samples *samples = context;
  /* Under LIFO the solver also asks whether a set loads in no order at all. */
  if (observation.outcome != CHECK_UNDECIDED &&
      load->lifo == ((samples->variant & VARIANT_LIFO) != 0))
    samples_add_check(samples, load, (CheckObservation){.outcome = observation.outcome}, 0);
}

/* A set in any order is stored as a load whose items all have the same delivery index. */
static void record_check(void *samples, const PackingInstance *load, CheckObservation observation) {
  samples_add_check(samples, load, observation, 0);
}

static bool should_continue(void *context, const Progress *) { return !poll_cancellation(context); }

static int compare_hashes(const void *a, const void *b) {
  uint64_t first = ((const LoadSample *)a)->hash, second = ((const LoadSample *)b)->hash;
  return (first > second) - (first < second);
}

static bool sample_search(const Instance *instance, const SamplingOptions *options,
                          Samples *samples, GError **error) {
  g_auto(Samples) all = {.variant = samples->variant};
  Settings settings = settings_default();
  settings.time_limit = options->time_limit;
  settings.seed = options->seed;
  settings.root_only = !options->solve;
  settings.threads = 1;
  settings.checking = options->solve ? CHECKING_MIXED : CHECKING_PURE;
  settings.effort_limit = options->solve ? (int64_t)SOLVE_WORK_PER_LOAD * options->max_loads : 0;
  settings.observer = &(LoadObserver){options->solve ? record_check : record_verdict, &all};
  SolveHooks hooks = {.report = should_continue, .context = (void *)options->cancellation};
  Comm *single_rank = comm_new(MPI_COMM_NULL);
  Result result = {};
  bool solved = solve_instance(single_rank, instance, &settings, &hooks, &result, error);
  result_clear(&result);
  comm_free(single_rank);

  /* The order of the hashes is pseudorandom, so it is independent of the stage of the solve. */
  arrsort(all.loads, compare_hashes);
  int remaining_quota[] = {options->max_loads / 2, (options->max_loads + 1) / 2};
  for (int k = 0; k < arrcount(all.loads); k++)
    if (options->solve ? k < options->max_loads
                       : remaining_quota[all.loads[k].observation.outcome]-- > 0)
      samples_copy_load(samples, &all, k, 0);
  return solved;
}

/* Returns the instance's samples as a file image; empty after an error or cancellation. */
static GBytes *sample_instance(GBytes *encoded, const SamplingOptions *options, GError **error) {
  ByteReader in = codec_open_reader(encoded);
  g_autoptr(Instance) instance = instance_decode(&in);
  g_auto(Samples) samples = {.variant = variant_from_instance(instance)};
  if (*error || poll_cancellation(options->cancellation)) return g_bytes_new(nullptr, 0);
  if (options->draw)
    sample_random_loads(instance, options, &samples);
  else if (!sample_search(instance, options, &samples, error))
    return g_bytes_new(nullptr, 0);
  g_autoptr(Store) store = samples_create_store(&samples);
  GBytes *image = store_encode_image(store, error);
  return image ? image : g_bytes_new(nullptr, 0);
}

/* Gives each rank every size-th instance. */
static GPtrArray *distribute_instances(Comm *comm, Instance *const *instances, int count) {
  GPtrArray *local_instances = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  for (int k = 0;; k++) {
    g_autoptr(GBytes) sent = nullptr;
    if (comm_get_rank(comm) == 0) {
      GByteArray *out = g_byte_array_new();
      if (k < count) instance_encode(instances[k], out);
      sent = g_byte_array_free_to_bytes(out);
    }
    g_autoptr(GBytes) received = comm_broadcast(comm, sent);
    if (!g_bytes_get_size(received)) return local_instances;
    if (k % comm_get_size(comm) == comm_get_rank(comm))
      g_ptr_array_add(local_instances, g_bytes_ref(received));
  }
}

/* Rank 0 merges the parts in the order of the instances, so that it is always the same copy of a
 * repeated load that is kept. */
typedef struct {
  GQueue *queues; /* for each rank */
  int merged_count;
} MergeState;

static void merge_parts(Comm *comm, double timeout, MergeState *merge,
                        const SamplingOptions *options, Samples *samples, GError **error) {
  for (Message message; comm_receive(comm, timeout, &message);) {
    g_queue_push_tail(&merge->queues[message.source], message.body);
    timeout = 0;
  }
  for (GBytes *part;
       (part = g_queue_pop_head(&merge->queues[merge->merged_count % comm_get_size(comm)]));) {
    if (!*error && g_bytes_get_size(part))
      samples_parse(samples, part, "a rank's samples", merge->merged_count, error);
    g_bytes_unref(part);
    merge->merged_count++;
    if (options->report)
      options->report(options->context, merge->merged_count, arrcount(samples->loads));
  }
}

bool sample_instances(Comm *comm, Instance *const *instances, int count,
                      const SamplingOptions *options, Samples *samples, GError **error) {
  g_autoptr(GPtrArray) local_instances = distribute_instances(comm, instances, count);
  g_autofree GQueue *queues = g_new0(GQueue, comm_get_size(comm));
  MergeState merge = {queues, 0};
  GError *failure = nullptr;
  bool is_root = comm_get_rank(comm) == 0;
  for (guint k = 0; k < local_instances->len; k++) {
    g_autoptr(GBytes) part = sample_instance(local_instances->pdata[k], options, &failure);
    comm_send(comm, 0, 0, part);
    if (is_root) merge_parts(comm, 0, &merge, options, samples, &failure);
  }
  while (is_root && merge.merged_count < count)
    merge_parts(comm, 1, &merge, options, samples, &failure);
  if (comm_agree_on_error(comm, &failure)) return true;
  g_propagate_error(error, failure);
  return false;
}
