#include "master/tracing.h"

#include "base/array.h"
#include "model/trace_recorder.h"

#include <math.h>

/* The capacity is divided among the ranks, so that the file stays within some tens of megabytes. */
enum { TOTAL_CAPACITY = 1 << 17, MIN_RANK_CAPACITY = 1 << 8, MAX_RANK_CAPACITY = 1 << 15 };

void tracing_start(Comm *comm, double started, Stats *stats) {
  /* The ranks of a machine share a clock, and the first to leave the barrier was delayed least. */
  comm_wait_at_barrier(comm);
  double barrier_time = clock_get_seconds();
  int local_count;
  g_autofree double *times =
      comm_gather_on_machine(comm, &barrier_time, sizeof barrier_time, &local_count);
  for (int index = 0; index < local_count; index++) barrier_time = fmin(barrier_time, times[index]);
  g_autoptr(GBytes) local = g_bytes_new(&(double){barrier_time - started}, sizeof(double));
  g_autoptr(GBytes) elapsed = comm_broadcast(comm, local);
  ByteReader in = codec_open_reader(elapsed);
  int capacity = CLAMP(TOTAL_CAPACITY / comm_get_size(comm), MIN_RANK_CAPACITY, MAX_RANK_CAPACITY);
  stats_switch(stats, stats->phase);
  stats->recorder = trace_recorder_new(barrier_time - codec_get_double(&in), capacity);
}

Trace *tracing_finish(Comm *comm, Stats *stats) {
  stats_switch(stats, stats->phase);
  RankTrace own = trace_recorder_finish(g_steal_pointer(&stats->recorder));
  GByteArray *out = g_byte_array_new();
  trace_encode_rank(&own, out);
  trace_clear_rank(&own);
  g_autoptr(GBytes) local = g_byte_array_free_to_bytes(out);
  g_autoptr(GBytes) all = comm_concatenate(comm, local);
  if (!all) return nullptr;
  RankTrace *ranks = nullptr;
  for (ByteReader in = codec_open_reader(all); in.left > 0;) arrput(ranks, trace_decode_rank(&in));
  return trace_new(ranks);
}
