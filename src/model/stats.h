/* What one rank counts and times. Reports are derived from these two tables. */
#pragma once

#include "base/clock.h"

#include <stdint.h>

/* X(field and JSON key) */
#define COUNTERS(X)                                                                                \
  X(nodes)                                                                                         \
  X(exact_checks)                                                                                  \
  X(unloadable_sets)                                                                               \
  X(lp_solves)                                                                                     \
  X(pivots)                                                                                        \
  X(pricing_calls)                                                                                 \
  X(labels)                                                                                        \
  X(columns)                                                                                       \
  X(cuts)                                                                                          \
  X(enumerated_routes)                                                                             \
  X(effort)                                                                                        \
  X(messages)                                                                                      \
  X(bytes_sent)

/* X(constant, JSON key) */
#define PHASES(X)                                                                                  \
  X(OTHER, "other")                                                                                \
  X(LP, "lp")                                                                                      \
  X(PRICING, "pricing")                                                                            \
  X(SEPARATION, "separation")                                                                      \
  X(PACKING, "packing")                                                                            \
  X(HEURISTIC, "heuristic")                                                                        \
  X(WAITING, "waiting")

typedef enum {
#define X(constant, key) PHASE_##constant,
  PHASES(X)
#undef X
      PHASE_COUNT
} Phase;

enum { MAX_COMPONENTS = 32 };

/* Of one separator, branching rule or primal heuristic. It holds no pointer, since ranks exchange
 * it. */
typedef struct {
  char kind[16], name[24];
  int64_t calls;
  int64_t successes; /* calls that gave a cut, the chosen decision, or a better plan */
  double seconds;
} ComponentStats;

typedef struct TraceRecorder TraceRecorder; /* model/trace_recorder.h */
/* For stats_switch. `begin` and `end` are values of clock_get_seconds(). */
void trace_record_phase(TraceRecorder *recorder, Phase phase, double begin, double end);

/* Written by the rank's main thread only. */
typedef struct {
#define X(field) int64_t field;
  COUNTERS(X)
#undef X
  int64_t peak_memory;   /* bytes */
  uint64_t table_digest; /* of the loading-infeasible sets at the end; equal on all ranks */
  double seconds[PHASE_COUNT];
  ComponentStats components[MAX_COMPONENTS];
  int component_count;
  Phase phase;
  double phase_began;      /* 0 before the first switch */
  TraceRecorder *recorder; /* under --trace, until the ranks exchange their Stats; otherwise null */
} Stats;

const char *stats_get_phase_name(Phase phase);
/* Returns the component's entry, which is created on first use and borrowed from `stats`. */
ComponentStats *stats_get_component(Stats *stats, const char *kind, const char *name);
/* Adds counters, times and components to `total`, and keeps the greater peak memory. */
void stats_add(Stats *total, const Stats *stats);

/* Charges time to `phase` from now on. Returns the phase that was running, for switching back. */
static inline Phase stats_switch(Stats *stats, Phase phase) {
  double now = clock_get_seconds();
  Phase before = stats->phase;
  if (stats->phase_began > 0) stats->seconds[before] += now - stats->phase_began;
  if (stats->recorder) trace_record_phase(stats->recorder, before, stats->phase_began, now);
  stats->phase = phase;
  stats->phase_began = now;
  return before;
}
