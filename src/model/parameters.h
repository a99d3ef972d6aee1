/* The tuning parameters. `--set` and `packroute help parameters` derive from this table. Any value
 * in a parameter's range keeps the search exact. */
#pragma once

#include "model/settings.h"

/* X(constant, name, INTEGER or REAL, default, minimum, maximum, help). Work is in WorkUnits. */
// clang-format off
#define LABELLING_PARAMETERS(X) \
  X(INITIAL_NG_SIZE, "labelling.initial_ng_size", INTEGER, 8, 1, 32, "initial size of an ng-set") \
  X(PLAIN_WORK, "labelling.plain_work", REAL, 5e6, 0, 1e15, "work of exact labelling from which it computes completion tables") \
  X(MAX_COMPLETION_TABLES, "labelling.max_tables", INTEGER, 12, 0, 12, "most Lagrangian relaxations whose completion tables prune one labelling") \
  X(HEURISTIC_CHARGE, "labelling.heuristic_charge", REAL, 0.8, 0, 2, "fraction of the estimated price of capacity that heuristic dominance charges") \
  X(HEURISTIC_SLACK, "labelling.heuristic_slack", REAL, 0.06, 0, 1, "fraction of a capacity that heuristic dominance ignores") \
  X(CAPACITY_DUAL_FRACTION, "labelling.capacity_dual_fraction", REAL, 0.7, 0, 2, "fraction of the estimated price of capacity that heuristic pricing charges when it selects arcs")

#define COLUMN_GENERATION_PARAMETERS(X) \
  X(HEURISTIC_ARCS, "colgen.heuristic_arcs", INTEGER, 6, 1, 1000, "arcs per customer in the first pricing stage; the second keeps twice as many") \
  X(HEURISTIC_ARCS_LOADING, "colgen.heuristic_arcs_loading", INTEGER, 8, 1, 1000, "the same where loads are checked") \
  X(SMOOTHING, "colgen.smoothing", REAL, 0.8, 0, 0.99, "weight of the previous duals in smoothing") \
  X(SMOOTHING_WITH_CUTS, "colgen.smoothing_with_cuts", REAL, 0.5, 0, 0.99, "the same once the master has cuts") \
  X(STABILIZATION_WIDTH, "colgen.stabilization", REAL, 0.005, 0, 0.2, "on large instances, the weight of the duals' distance from the last converged ones") \
  X(MIN_COLUMNS_PER_ROW, "colgen.min_columns_per_row", REAL, 0.2, 0.001, 10, "columns per row that a heuristic stage must enter to be repeated") \
  X(MIN_COLUMNS_PER_ROW_LOADING, "colgen.min_columns_per_row_loading", REAL, 0.05, 0.001, 10, "the same for the first stage where loads are checked") \
  X(REJECTED_OF_CHECKED, "colgen.rejected_of_checked", REAL, 0.75, 0, 1, "target fraction of infeasible loads among the first stage's decided routes") \
  X(REJECTED_OF_ALL, "colgen.rejected_of_all", REAL, 0.5, 0, 1, "the same among all of its routes, under lazy checking") \
  X(REJECTED_OF_PREDICTED, "colgen.rejected_of_predicted", REAL, 0.45, 0, 1, "the same among its decided and predicted routes, with the predictor") \
  X(MARGIN_STEP, "colgen.margin_step", REAL, 0.04, 0, 1, "largest change of a customer's area margin in one iteration") \
  X(FORCED_ARC_LIFETIME, "colgen.forced_arc_lifetime", INTEGER, 20, 0, 254, "exact pricing calls for which reduced graphs keep the arcs of an exactly priced route") \
  X(WHOLE_GRAPH_MIN_LENGTH, "colgen.whole_graph_min_length", REAL, 10, 0, 5000, "customers per route from which the second pricing stage is heuristic dominance on the whole graph") \
  X(INITIAL_BEAM, "colgen.initial_beam", INTEGER, 1000, 1, 1e8, "initial beam width of elementary labelling") \
  X(MAX_GROWN_NG_SIZE, "colgen.max_ng_size", INTEGER, 16, 1, 32, "size up to which an ng-set grows") \
  X(NG_GROWTH, "colgen.ng_growth", REAL, 30, 0, 1e6, "ng-sets that may grow to forbid a cycle, beyond one, for each unit of its route's LP value") \
  X(QUICK_CHECK, "loading.quick_check", INTEGER, 400, 1, 1e9, "packing work for a route that enters the LP") \
  X(FULL_CHECK, "loading.full_check", INTEGER, 20000, 1, 1e12, "initial packing work for a route of a converged LP solution") \
  X(HARD_CHECK_FRACTION, "loading.hard_check_fraction", REAL, 0.05, 0, 100, "fraction of the run's work for the loads of an integral solution, before its node is deferred") \
  X(DEFERRED_CHECK_FRACTION, "loading.deferred_check_fraction", REAL, 0.3, 0.01, 100, "the same when a deferred node is resumed") \
  X(PREDICTOR_MIN_WORK, "predictor.min_work", REAL, 10000, 0, 1e15, "packing work of undecided checks, beyond the cost of predicting all checks, from which the predictor runs") \
  X(PREDICTOR_ENTRY_VALUE, "predictor.entry_value", REAL, 4, 0, 1e6, "value of refuting a route that enters the LP, as a multiple of the check's budget") \
  X(PREDICTOR_SOLUTION_VALUE, "predictor.solution_value", REAL, 4, 0, 1e6, "the same for a route of a fractional solution, for each unit of its LP value") \
  X(PREDICTOR_SUBSET_VALUE, "predictor.subset_value", REAL, 3, 0, 1e6, "the same for a subset of an infeasible route") \
  X(PREDICTOR_ATTEMPT_VALUE, "predictor.attempt_value", REAL, 4, 0, 1e6, "value of a placement for the annealing, as a multiple of the attempt's budget") \
  X(MIN_REMOTE_CHECK, "loading.min_remote_check", INTEGER, 5000, 0, 1e12, "packing work from which checks are sent to other ranks") \
  X(CANDIDATE_LIST_SIZE, "pool.candidate_list_size", INTEGER, 2500, 1, 1e7, "enumerated routes that are priced before the whole pool is") \
  X(FIXING_GAP_RATIO, "fixing.gap_ratio", REAL, 0.8, 0, 0.95, "arcs are fixed again once the gap has shrunk to this fraction") \
  X(ENUMERATION_MIN_WORK, "enumeration.min_work", REAL, 2e7, 1e6, 1e12, "work that an enumeration may use beyond the run's work so far") \
  X(ENUMERATION_MAX_WORK, "enumeration.max_work", REAL, 4e9, 1e6, 1e12, "most work of one enumeration") \
  X(ENUMERATION_MAX_ROUTES, "enumeration.max_routes", INTEGER, 500000, 100, 5e7, "most enumerated routes of one vehicle type") \
  X(ENUMERATION_PARTIAL_FRACTION, "enumeration.partial_fraction", REAL, 0.05, 0.01, 1, "fraction of that work for the partial enumeration that comes first") \
  X(ENUMERATION_MAX_GAP_RATIO, "enumeration.max_gap_ratio", REAL, 10, 1, 1e6, "a full enumeration is tried if the gap is at most this multiple of the partial one's threshold")

#define DUAL_ASCENT_PARAMETERS(X) \
  X(LARGE_MIN_SIZE, "colgen.large_size", REAL, 1200, 0, 1e9, "customers times customers per route from which an instance counts as large; a quarter of this with loads to check") \
  X(ASCENT_INITIAL_STEP, "ascent.initial_step", REAL, 1, 0.001, 100, "first proximal step, as a multiple of the mean dual") \
  X(ASCENT_FINAL_STEP, "ascent.final_step", REAL, 0.1, 0.001, 100, "least proximal step") \
  X(ASCENT_SWEEPS, "ascent.sweeps", INTEGER, 40, 1, 1000, "sweeps of coordinate descent in one step") \
  X(ASCENT_COLUMNS_PER_ROW, "ascent.columns_per_row", INTEGER, 8, 2, 1000, "columns per row that the proximal master keeps") \
  X(ASCENT_STEP_DECAY, "ascent.step_decay", REAL, 0.9, 0.1, 0.999, "factor on the step in each iteration") \
  X(ASCENT_MIN_GAIN, "ascent.min_gain", REAL, 0.02, 0.001, 1, "a round of cuts stalls if it closes at most this fraction of the gap") \
  X(COLGEN_TOLERANCE, "colgen.tolerance", REAL, 0.03, 0, 0.5, "on large instances, column generation ends within this fraction of the gap") \
  X(DEFERRED_MIN_LENGTH, "loading.deferred_min_length", REAL, 7, 0, 5000, "customers per route from which bounds are computed without load checks") \
  X(ASCENT_TARGET_FRACTION, "ascent.target_fraction", REAL, 0.25, 0.01, 0.9, "an exact call aims at a bound this fraction of the remaining distance below the estimate") \
  X(ASCENT_MAX_SCALING, "ascent.max_scaling", REAL, 0.03, 0.001, 0.5, "largest fraction by which the duals are scaled down for it, for each 10 customers of a route") \
  X(ASCENT_STEPS, "ascent.steps", INTEGER, 3, 1, 100, "most proximal steps between two pricing calls") \
  X(ASCENT_MAX_INFEASIBILITY, "ascent.max_infeasibility", REAL, 0.03, 0.001, 1, "mean residual of the customers' rows at which the master has converged") \
  X(ASCENT_MAX_NG_WORK, "ascent.max_ng_work", REAL, 2e8, 0, 1e15, "work of one exact pricing from which the ascent grows no ng-sets") \
  X(ASCENT_EXACT_WORK, "ascent.exact_work", REAL, 2e9, 1e4, 1e15, "initial work limit of an exact pricing call") \
  X(ASCENT_STALL_ROUNDS, "ascent.stall_rounds", INTEGER, 2, 0, 100, "stalled rounds of cuts that end the ascent") \
  X(FLEET_MIN_GAIN, "branching.fleet_min_gain", REAL, 0.03, 0, 100, "a vehicle count is branched on before cuts if its fractionality times the fixed cost exceeds this fraction of the gap")

#define CUT_PARAMETERS(X) \
  X(ROOT_MIN_GAIN, "cuts.root_min_gain", REAL, 0.02, 0.001, 1, "a round at the root stalls if it closes at most this fraction of the gap") \
  X(ROOT_STALL_ROUNDS, "cuts.root_stall_rounds", INTEGER, 3, 1, 100, "stalled rounds that end cutting at the root") \
  X(NODE_MIN_GAIN, "cuts.node_min_gain", REAL, 0.04, 0.001, 1, "cuts.root_min_gain below the root") \
  X(NODE_STALL_ROUNDS, "cuts.node_stall_rounds", INTEGER, 2, 1, 100, "cuts.root_stall_rounds below the root") \
  X(POOL_ROOT_MIN_GAIN, "cuts.pool_root_min_gain", REAL, 0.02, 0.001, 1, "cuts.root_min_gain directly after enumeration") \
  X(POOL_ROOT_STALL_ROUNDS, "cuts.pool_root_stall_rounds", INTEGER, 2, 1, 100, "cuts.root_stall_rounds directly after enumeration") \
  X(POOL_NODE_MIN_GAIN, "cuts.pool_node_min_gain", REAL, 0.15, 0.001, 1, "cuts.root_min_gain at later enumerated nodes") \
  X(POOL_NODE_STALL_ROUNDS, "cuts.pool_node_stall_rounds", INTEGER, 1, 1, 100, "cuts.root_stall_rounds at later enumerated nodes") \
  X(MAX_PRICING_WORK, "cuts.max_pricing_work", REAL, 4e8, 0, 1e15, "work of one exact pricing from which no more cuts are added") \
  X(ROLLBACK_WORK, "cuts.rollback_work", REAL, 1e9, 0, 1e15, "extra work of one exact pricing at which the last cuts are removed") \
  X(CAPACITY_MIN_VIOLATION, "capacity.min_violation", REAL, 0.03, 0.001, 1, "least violation of a capacity cut") \
  X(CAPACITY_MAX_SIZE, "capacity.max_size", INTEGER, 120, 2, 5000, "most customers that the search for a capacity cut adds to one, or removes from all") \
  X(SUBSET_ROW_MIN_VIOLATION, "subset_row.min_violation", REAL, 0.02, 0.001, 1, "least violation of a subset-row cut") \
  X(SUBSET_ROW_MAX_OVERLAP, "subset_row.max_overlap", INTEGER, 4, 1, 100, "subset-row cuts per customer and round; one more after enumeration")

#define BRANCHING_PARAMETERS(X) \
  X(PRICED_CANDIDATES, "branching.candidates", INTEGER, 10, 1, 1000, "candidates that are probed by dual pivots") \
  X(POOL_CANDIDATES, "branching.pool_candidates", INTEGER, 6, 1, 1000, "the same at an enumerated node") \
  X(SUBMIP_CANDIDATES, "branching.submip_candidates", INTEGER, 3, 1, 1000, "the same in the restricted-master search") \
  X(PRICED_PIVOTS, "branching.pivots", INTEGER, 100, 1, 1e6, "dual pivots of one probe") \
  X(POOL_PIVOTS, "branching.pool_pivots", INTEGER, 80, 1, 1e6, "the same at an enumerated node") \
  X(PRICING_CANDIDATES, "branching.pricing_candidates", INTEGER, 3, 1, 100, "best candidates whose children get heuristic column generation") \
  X(PRICING_ITERATIONS, "branching.pricing_iterations", INTEGER, 4, 0, 1000, "its iterations for each child")

#define PRIMAL_PARAMETERS(X) \
  X(RUIN_RECREATE_FRACTION, "ruin_recreate.work_fraction", REAL, 0.1, 0, 0.9, "fraction of the work for ruin and recreate") \
  X(RUIN_RECREATE_INITIAL_FRACTION, "ruin_recreate.initial_work_fraction", REAL, 0.3, 0, 0.9, "the same until there is a plan") \
  X(ANNEALING_FRACTION, "annealing.work_fraction", REAL, 0.4, 0, 0.6, "fraction of the work for long annealing runs at a wide gap; 0.6 to 1.4 times this as the bound or the plan moves") \
  X(ANNEALING_FULL_GAP, "annealing.full_gap", REAL, 0.018, 1e-6, 1, "relative gap from which they get all of it; none below a third of this") \
  X(ANNEALING_MIN_TOTAL_WORK, "annealing.min_total_work", REAL, 2e9, 0, 1e15, "work of the run from which they run; a fifth of this where loads are deferred") \
  X(POOL_DIVING_FRACTION, "pool_diving.work_fraction", REAL, 0.05, 0, 0.9, "fraction of the work for dives among the known routes") \
  X(SUBMIP_FRACTION, "restricted_master.work_fraction", REAL, 0.15, 0, 0.9, "fraction of the work for the restricted-master search") \
  X(SUBMIP_FIRST_ROUND, "restricted_master.first_round", INTEGER, 4, 0, 1000, "round of cuts from which it runs") \
  X(LNS_FRACTION, "lns.work_fraction", REAL, 0.15, 0, 0.9, "fraction of the work for solving regions of the best plan exactly") \
  X(LNS_MIN_TOTAL_WORK, "lns.min_total_work", REAL, 6e8, 0, 1e15, "work of the run from which regions are solved") \
  X(LNS_INITIAL_SIZE, "lns.initial_size", INTEGER, 30, 20, 200, "customers in the first region") \
  X(DIVING_MAX_FRACTION, "pricing_diving.max_work_fraction", REAL, 0.5, 0, 0.9, "largest fraction of the work for dives with pricing") \
  X(DIVING_GAP_FACTOR, "pricing_diving.gap_factor", REAL, 30, 0, 1000, "that fraction as a multiple of the relative gap") \
  X(DIVING_MIN_GAP, "pricing_diving.min_gap", REAL, 0.005, 0, 1, "relative gap from which these dives run") \
  X(DIVING_MIN_TOTAL_WORK, "pricing_diving.min_total_work", REAL, 3e9, 0, 1e15, "work of the run from which they run") \
  X(DIVING_ITERATIONS, "pricing_diving.iterations", INTEGER, 6, 1, 1000, "column generation iterations after each fixed route") \
  X(DIVING_LAST_CUSTOMERS, "pricing_diving.last_customers", INTEGER, 35, 1, 200, "remaining customers that are solved exactly to end a dive")

#define PARALLEL_PARAMETERS(X) \
  X(THREAD_TASKS_MIN_WORK, "parallel.min_thread_work", REAL, 2e8, 0, 1e15, "work of the run from which other threads execute heuristics, strong branching and load checks") \
  X(MIN_PART_WORK, "parallel.min_part_work", REAL, 5e6, 0, 1e15, "least expected work of a task of pricing, fixing or strong branching") \
  X(MAX_FIRST_CUSTOMER_PARTS, "parallel.max_parts", INTEGER, 12, 1, 1000, "most parts into which a labelling or an enumeration is divided by first customer") \
  X(RAMP_UP_MIN_HELPERS, "ramp_up.min_helpers", INTEGER, 3, 1, 1e6, "helper ranks from which a node ends its cuts early, so that they get its children") \
  X(RAMP_UP_GAIN_FACTOR, "ramp_up.gain_factor", REAL, 2, 1, 1000, "factor on the least gain of a round of cuts at such a node; one stalled round ends them") \
  X(RAMP_UP_RANKS_PER_CHILD, "ramp_up.ranks_per_child", REAL, 3, 0.1, 1e6, "ranks that each child of a priced node should get, when the node has over two children") \
  X(RAMP_UP_POOL_RANKS_PER_CHILD, "ramp_up.pool_ranks_per_child", REAL, 1, 0.1, 1e6, "the same for an enumerated node")

#define PARAMETERS(X) \
  LABELLING_PARAMETERS(X) COLUMN_GENERATION_PARAMETERS(X) CUT_PARAMETERS(X) \
  DUAL_ASCENT_PARAMETERS(X) BRANCHING_PARAMETERS(X) PRIMAL_PARAMETERS(X) PARALLEL_PARAMETERS(X)
// clang-format on

typedef enum {
#define X(constant, ...) PARAMETER_##constant,
  PARAMETERS(X)
#undef X
      PARAMETER_COUNT
} Parameter;
static_assert((int)PARAMETER_COUNT <= MAX_PARAMETERS);

/* The value in force, as a double. */
#define GET_PARAMETER(settings, constant) ((settings)->parameters[PARAMETER_##constant])

typedef enum { PARAMETER_TYPE_INTEGER, PARAMETER_TYPE_REAL } ParameterType;

typedef struct {
  const char *name;
  ParameterType type;
  double default_value, minimum, maximum;
  const char *help;
} ParameterInfo;

extern const ParameterInfo parameter_table[PARAMETER_COUNT];
