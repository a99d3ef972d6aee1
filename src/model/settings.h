/* How to solve: the run options. The problem options are part of the Instance. */
#pragma once

#include <stdint.h>

/* What we add to the published algorithm. Each can be switched off, and none changes the optimum.
 * X(constant, name for --without, help) */
#define TECHNIQUES(X)                                                                              \
  X(NG_ROUTES, "ng-routes", "ng-route columns in the master, beside elementary ones")              \
  X(SAME_SET_DOMINANCE, "same-set-dominance",                                                      \
    "dominance by equal customer sets, in place of item covering")                                 \
  X(BIDIRECTIONAL, "bidirectional", "labelling from both ends of a route")                         \
  X(STAGED_PRICING, "staged-pricing", "heuristic pricing on reduced graphs first")                 \
  X(SMOOTHING, "smoothing", "dual smoothing")                                                      \
  X(COLUMN_POOL, "column-pool", "a small LP, with the other columns in a pool")                    \
  X(CAPACITY_CUTS, "capacity-cuts",                                                                \
    "cuts from weight, area, loading metres and loading-infeasible sets")                          \
  X(SUBSET_ROWS, "subset-rows", "limited-memory subset-row cuts")                                  \
  X(ARC_FIXING, "arc-fixing", "removing arcs by reduced cost")                                     \
  X(ENUMERATION, "enumeration", "enumerating all routes within the gap")                           \
  X(STRONG_BRANCHING, "strong-branching", "probing candidates before branching")                   \
  X(CLUSTER_BRANCHING, "cluster-branching", "branching on how often a cluster is entered")         \
  X(PACKING_PORTFOLIO, "packing-portfolio", "more ways to check a load than BLUE's")               \
  X(RUIN_RECREATE, "ruin-recreate", "the ruin-and-recreate heuristic")                             \
  X(DIVING, "diving", "diving for plans from the LP")                                              \
  X(RESTRICTED_MASTER, "restricted-master",                                                        \
    "a short tree search over the routes of least reduced cost")                                   \
  X(REGIONS, "regions", "solving a few routes of the best plan exactly")                           \
  X(DUAL_ASCENT, "dual-ascent", "a proximal master for the first bounds of a large root")          \
  X(DEFERRED_LOADING, "deferred-loading",                                                          \
    "bounds without load checks first, where routes are long")                                     \
  X(EARLY_BRANCHING, "early-branching",                                                            \
    "branching on the fleet before cuts, and before column generation converges")                  \
  X(DENSE_SIMPLEX, "dense-simplex",                                                                \
    "the built-in simplex, dense or sparse by size, in place of GLPK")

typedef enum {
#define X(constant, name, help) TECHNIQUE_##constant,
  TECHNIQUES(X)
#undef X
      TECHNIQUE_COUNT
} Technique;

typedef enum { DOMINANCE_EXACT, DOMINANCE_APPROXIMATE } Dominance;
typedef enum { CHECKING_PURE, CHECKING_INTEGRATED, CHECKING_LAZY, CHECKING_MIXED } Checking;

enum { MAX_PARAMETERS = 128 };

typedef struct DebugSolution DebugSolution; /* worker/debug_solution.h */
typedef struct LearnedModels LearnedModels; /* nn/models.h */
typedef struct LoadObserver LoadObserver;   /* packing/oracle/oracle.h */

/* Borrows what it points to. Equal on all ranks, bar `started`, `threads` and `memory_limit`. */
typedef struct {
  double started;    /* clock_get_seconds() when the run began; the time limit counts from here */
  double time_limit; /* seconds, or INFINITY */
  double gap;        /* relative gap at which to stop */
  double cutoff;     /* seek only cheaper plans; INFINITY by default */
  bool heuristic_only, root_only;
  int threads;         /* on this rank; 0 asks for its share of the cores */
  int packing_ranks;   /* -1 asks for the default split */
  double memory_limit; /* bytes on this rank; 0 asks for its share of the machine or the job */
  uint64_t seed;
  Dominance dominance;
  double alpha; /* the first factor of approximate dominance */
  Checking checking;
  uint32_t without;       /* a bit for each Technique that is off */
  const char *checkpoint; /* path, or null */
  double checkpoint_interval;
  bool resume;
  const char *trace;            /* path, or null; solve_instance only records, into Result.trace */
  const LearnedModels *models;  /* null runs none */
  const LoadObserver *observer; /* for sampling, or null */
  int64_t effort_limit;         /* for training: ends the run soon after it is passed; 0 for none */
  const DebugSolution *debug_solution; /* for tests: a known optimum, or null */
  double parameters[MAX_PARAMETERS];   /* see model/parameters.h */
} Settings;

/* The defaults, with `started` set to now. */
Settings settings_default();

const char *checking_name(Checking checking);

static inline bool settings_is_enabled(const Settings *settings, Technique technique) {
  return !(settings->without >> technique & 1);
}
