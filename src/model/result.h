/* What a run found and what it proved. */
#pragma once

#include "model/plan.h"
#include "model/stats.h"

typedef enum { STATUS_UNKNOWN, STATUS_FEASIBLE, STATUS_OPTIMAL, STATUS_INFEASIBLE } Status;

/* Why a run ended. X(constant, JSON value, explanation) */
#define TERMINATIONS(X)                                                                            \
  X(COMPLETED, "completed", "the search is complete")                                              \
  X(CUTOFF, "cutoff", "the search is complete, and no plan is below --cutoff")                     \
  X(TIME_LIMIT, "time_limit", "--time-limit expired")                                              \
  X(GAP_LIMIT, "gap_limit", "--gap was reached")                                                   \
  X(MEMORY_LIMIT, "memory_limit", "the search needs more memory than it may use")                  \
  X(INTERRUPTED, "interrupted", "a signal or the caller stopped the run")                          \
  X(ROOT_ONLY, "root_only", "--root-only stops after the root node")                               \
  X(HEURISTIC, "heuristic", "the heuristic stopped improving the plan")                            \
  X(ERROR, "error", "the solver failed")

typedef enum {
  TERMINATION_NONE, /* no run has ended, or the result file does not say */
#define X(constant, name, explanation) TERMINATION_##constant,
  TERMINATIONS(X)
#undef X
} Termination;

typedef struct {
  double seconds;
  int64_t nodes, open_nodes;
  double bound; /* -INFINITY if there is none yet */
  double cost;  /* INFINITY if there is no plan yet */
} Progress;

typedef struct {
  int customer;
  char *text;
} LeftOutReason;

/* Owns what it points to. */
typedef struct {
  Status status;
  Termination termination;
  Plan *plan;               /* verified, or null */
  double bound, root_bound; /* -INFINITY where there is none */
  char *reason;             /* why it is infeasible, or null */
  double seconds;
  int threads, packing_ranks;      /* as they were in force, on rank 0 */
  Stats *ranks;                    /* dynamic array, one for each rank */
  Progress *history;               /* dynamic array: bound and cost over time */
  LeftOutReason *left_out_reasons; /* dynamic array; without a plan, the impossible customers */
  char **changes;                  /* dynamic array: how the plan differs from that of --start */
  struct Trace *trace;             /* model/trace.h; under --trace, on rank 0; otherwise null */
} Result;

const char *status_name(Status status);
/* Both return null for TERMINATION_NONE. */
const char *termination_get_name(Termination termination);
const char *termination_get_explanation(Termination termination);
/* TERMINATION_NONE for null or an unknown name. */
Termination termination_parse_name(const char *name);

static inline double result_cost(const Result *result) {
  return result->plan ? result->plan->cost : INFINITY;
}

/* As a share of the cost; not finite unless both are. */
static inline double plan_gap(double cost, double bound) {
  return cost <= bound ? 0 : (cost - bound) / cost;
}

/* Returns the borrowed text, or null. */
const char *result_find_left_out_reason(const Result *result, int customer);

/* Counters and times summed over the ranks, and the greatest peak memory. */
Stats result_totals(const Result *result);
/* Frees the contents and leaves a result that knows nothing. Accepts a zeroed one. */
void result_clear(Result *result);

/* As a whole message, without the trace. Decoding fills a result that holds nothing yet. */
void result_encode(const Result *result, GByteArray *out);
void result_decode(Result *result, const Instance *instance, ByteReader *in);
