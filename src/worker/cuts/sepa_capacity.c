/* Rounded capacity cuts, from weight, area and loading metres, and from sets that fit no vehicle.
 *
 * A set grows from one customer, or shrinks from all, by the moves that leave the least flow for
 * its load. A cut is most violated where the load just exceeds a whole number of vehicles, so at
 * each such boundary a tabu search adds and removes customers. Only required customers take part,
 * since the others may be left out. */
#include "base/random.h"
#include "base/simd.h"
#include "model/verify.h"
#include "worker/cuts/customer_set.h"
#include "worker/cuts/separator.h"
#include "worker/rmp/load_checks.h"

#include <string.h>

enum { DEMAND_RESOURCE_COUNT = 3 }; /* weight, area and loading metres */

/* A load must exceed a whole number by this much to need another vehicle. The search's loads only
 * guide it: capacity_count_vehicles gives the right-hand side. */
constexpr double LOAD_MARGIN = 1e-5;

/* A larger instance samples about this many seeds in a round. */
enum { MAX_SEEDS = 400 };
enum { TABU_MOVES = 12, MIN_TENURE = 2, MAX_TENURE = 5 };
/* The tabu search is skipped if the cut's slack exceeds this. */
constexpr double MAX_SLACK = 0.5;
/* The width of the random bias for or against each customer, which makes the searches differ. */
constexpr double NOISE = 0.1;

/* Loads and fractions are in vehicles. Arrays are by stop. */
typedef struct {
  CustomerSet set;
  CapacityDemand *demands;
  float *fractions[DEMAND_RESOURCE_COUNT];
  double loads[DEMAND_RESOURCE_COUNT];
  float *noise;
  int *release_moves; /* the move from which the customer may join or leave */
  int move_count;
  Random random;
  float *best_signs; /* as CustomerSet.signs */
  double best_score, best_flow;
} CapacitySearch;

/* The cost of a move is its change of flow, plus a penalty if the load then is at most `boundary`:
 * `step`, and `slope` times the shortfall. */
typedef struct {
  int boundary;
  float slope, step;
  float excluded_sign; /* 1 allows only removals, -1 only additions, and 0 both */
} LoadPenalty;

/* On a route of any type, the customers' fractions of that type's strongest loading resource, or
 * else of its area, add up to at most 1. So do their minima over the types. */
static double get_loading_fraction(const Worker *worker, int customer) {
  const Instance *instance = worker->instance;
  const Stop *stop = &instance->stops[customer];
  double min_fraction = stop->area > 0;
  for (int k = 0; k < instance->type_count && min_fraction > 0; k++) {
    if (instance->fleet[k].count == 0 || !stop_admits_type(stop, k)) continue;
    const LoadingResources *list = oracle_get_loading_resources(worker->oracle, k);
    const LoadingResource *resource = list->resources;
    min_fraction =
        fmin(min_fraction, list->count > 0
                               ? (double)resource->consumptions[customer] / resource->limit
                               : (double)stop->area / (double)vehicle_area(&instance->fleet[k]));
  }
  return min_fraction;
}

static void add_demand(CapacityDemand *sum, CapacityDemand term) {
  sum->weight += term.weight;
  sum->area += term.area;
  sum->loading_metres += term.loading_metres;
  sum->forbidden_types |= term.forbidden_types;
}

void capacity_add_customer(const Worker *worker, int customer, CapacityDemand *demand) {
  const Stop *stop = &worker->instance->stops[customer];
  add_demand(demand,
             (CapacityDemand){stop->weight, stop->area, get_loading_fraction(worker, customer),
                              stop->forbidden_types});
}

/* The greatest weight and the greatest area that any vehicle carries. */
static CapacityDemand get_largest_limits(const Instance *instance) {
  CapacityDemand limits = {};
  for (int k = 0; k < instance->type_count; k++) {
    if (instance->fleet[k].count == 0) continue;
    limits.weight = fmax(limits.weight, add_verifier_tolerance(instance->fleet[k].capacity));
    limits.area = MAX(limits.area, vehicle_area(&instance->fleet[k]));
  }
  return limits;
}

int capacity_count_vehicles(const Instance *instance, CapacityDemand demand) {
  CapacityDemand limits = get_largest_limits(instance);
  double capacity = limits.weight;
  int64_t floor_area = limits.area;
  int64_t by_area = floor_area ? (demand.area + floor_area - 1) / floor_area : 0;
  double vehicle_count = fmax(capacity > 0 ? ceil(demand.weight / capacity) : 0, (double)by_area);
  vehicle_count = fmax(vehicle_count, ceil(demand.loading_metres * (1 - 1e-9)));
  return (int)fmax(1, fmin(vehicle_count, instance->stop_count));
}

/* Whether the totals admit the set on a vehicle of this type. */
static bool is_within_limits(const VehicleType *type, CapacityDemand demand) {
  return demand.area <= vehicle_area(type) &&
         demand.weight <= add_verifier_tolerance(type->capacity);
}

/* A set that leaves a third of a floor empty is assumed to fit. */
static bool may_fit_no_vehicle(const Worker *worker, CapacityDemand demand) {
  for (int k = 0; k < worker->instance->type_count; k++) {
    const VehicleType *type = &worker->instance->fleet[k];
    if (!(demand.forbidden_types >> k & 1) && is_within_limits(type, demand) &&
        (3 * demand.area < 2 * vehicle_area(type) ||
         !oracle_is_constraint_active(worker->oracle, k)))
      return false;
  }
  return true;
}

static bool fits_no_vehicle(const Support *support, const Cut *cut) {
  Worker *worker = support->rmp->worker;
  CapacityDemand demand = {};
  for (int k = 0; k < arrcount(cut->customers); k++)
    capacity_add_customer(worker, cut->customers[k], &demand);
  for (int k = 0; k < worker->instance->type_count; k++) {
    RouteView route = {k, arrcount(cut->customers), cut->customers};
    if (!(demand.forbidden_types >> k & 1) &&
        is_within_limits(&worker->instance->fleet[k], demand) &&
        oracle_check_set(worker->oracle, route, loading_get_quick_budget(worker)) !=
            PACKING_INFEASIBLE)
      return false;
  }
  return true;
}

static CapacitySearch capacity_search_new(const Support *support) {
  const Worker *worker = support->rmp->worker;
  CapacitySearch search = {customer_set_new(support),
                           .demands = g_new0(CapacityDemand, support->stop_count)};
  int stride = search.set.stride;
  search.noise = g_new0(float, stride);
  search.release_moves = g_new(int, stride);
  search.best_signs = g_new(float, stride);
  for (int k = 0; k < DEMAND_RESOURCE_COUNT; k++) search.fractions[k] = g_new0(float, stride);
  CapacityDemand limits = get_largest_limits(worker->instance);
  for (int c = 1; c < support->stop_count; c++) {
    CapacityDemand *demand = &search.demands[c];
    capacity_add_customer(worker, c, demand);
    double fractions[] = {limits.weight > 0 ? demand->weight / limits.weight : 0,
                          limits.area > 0 ? (double)demand->area / (double)limits.area : 0,
                          demand->loading_metres};
    for (int k = 0; k < DEMAND_RESOURCE_COUNT; k++)
      search.fractions[k][c] = (float)fmin(1, fractions[k]);
  }
  return search;
}

static void capacity_search_clear(CapacitySearch *search) {
  customer_set_clear(&search->set);
  for (int k = 0; k < DEMAND_RESOURCE_COUNT; k++) g_free(search->fractions[k]);
  g_free(search->demands);
  g_free(search->noise);
  g_free(search->release_moves);
  g_free(search->best_signs);
}

static int get_tightest_resource(const CapacitySearch *search) {
  int tightest = 0;
  for (int k = 1; k < DEMAND_RESOURCE_COUNT; k++)
    if (search->loads[k] > search->loads[tightest]) tightest = k;
  return tightest;
}

static int estimate_vehicle_count(const CapacitySearch *search) {
  return 1 + (int)(search->loads[get_tightest_resource(search)] - LOAD_MARGIN);
}

/* The move cannot be undone in the next `tenure` moves. */
static void apply_move(CapacitySearch *search, int customer, int tenure) {
  for (int k = 0; k < DEMAND_RESOURCE_COUNT; k++)
    search->loads[k] += search->set.signs[customer] * search->fractions[k][customer];
  customer_set_toggle(&search->set, customer);
  search->release_moves[customer] = ++search->move_count + tenure;
}

static void reset_search(CapacitySearch *search) {
  const Support *support = search->set.support;
  customer_set_reset(&search->set);
  memset(search->loads, 0, sizeof search->loads);
  search->move_count = 0;
  for (int c = 0; c < search->set.stride; c++) {
    bool is_required =
        c > 0 && c < support->stop_count && support->rmp->service[c] == SERVICE_REQUIRED;
    search->release_moves[c] = is_required ? 0 : INT_MAX;
  }
  search->set.work += 50 + 2 * search->set.stride;
}

/* Returns the customer whose move is cheapest, or 0 if none may move. A customer joins only if it
 * shares flow with the set. Packing each cost with its customer makes this one vectorised pass. */
VECTORISED static int select_move(CapacitySearch *search, LoadPenalty penalty) {
  enum { CUSTOMER_BITS = 16, COST_UNIT = 1 << 11, MAX_COST = 7 };
  const float *changes = search->set.flow_changes, *signs = search->set.signs;
  int resource = get_tightest_resource(search);
  const float *fractions = search->fractions[resource], *noise = search->noise;
  const int *release_moves = search->release_moves;
  float shortfall = (float)(penalty.boundary + LOAD_MARGIN - search->loads[resource]);
  int stride = search->set.stride & -CUSTOMER_SET_LANES, move = search->move_count;
  int best = MAX_COST * COST_UNIT << CUSTOMER_BITS;
#pragma omp simd reduction(min : best)
  for (int c = 0; c < stride; c++) {
    float rest = shortfall - signs[c] * fractions[c];
    float cost =
        changes[c] + signs[c] * noise[c] + (rest > 0 ? penalty.step + penalty.slope * rest : 0);
    bool is_allowed = (release_moves[c] <= move) & ((changes[c] < 0.9999F) | (signs[c] < 0)) &
                      (signs[c] != penalty.excluded_sign);
    cost = (is_allowed & (cost < MAX_COST)) ? cost : MAX_COST;
    int packed = (int)(cost * COST_UNIT) * (1 << CUSTOMER_BITS) + c;
    best = MIN(best, packed);
  }
  search->set.work += 45 + stride / 2;
  return best & ((1 << CUSTOMER_BITS) - 1);
}

/* Appends the cut on the customers with a negative sign, if `flow` violates it. */
static void propose_set(const CapacitySearch *search, const float *signs, double flow,
                        bool is_tentative, CutCandidate **candidates) {
  const Worker *worker = search->set.support->rmp->worker;
  Cut cut = {.kind = CUT_CAPACITY};
  CapacityDemand demand = {};
  for (int c = 1; c < worker->instance->stop_count; c++) {
    if (signs[c] > 0) continue;
    arrput(cut.customers, c);
    add_demand(&demand, search->demands[c]);
  }
  int vehicle_count = is_tentative ? 2 : capacity_count_vehicles(worker->instance, demand);
  cut.limit = MIN(arrcount(cut.customers), vehicle_count);
  if (cut.limit - flow >= WORKER_PARAMETER(worker, CAPACITY_MIN_VIOLATION))
    arrput(*candidates, ((CutCandidate){cut, cut.limit - flow, is_tentative}));
  else
    cut_clear(&cut);
}

/* Grows a set by flow alone while its totals admit one vehicle, and proposes tentatively each on
 * the way that needs two if it fits no floor. */
static void find_unloadable_sets(CapacitySearch *search, int seed, CutCandidate **candidates) {
  const CustomerSet *set = &search->set;
  const Worker *worker = set->support->rmp->worker;
  CapacityDemand demand = {};
  reset_search(search);
  memset(search->noise, 0, set->stride * sizeof *search->noise);
  for (int next = seed; next && set->size < WORKER_PARAMETER(worker, CAPACITY_MAX_SIZE);
       next = select_move(search, (LoadPenalty){.excluded_sign = -1})) {
    apply_move(search, next, set->stride);
    if (estimate_vehicle_count(search) > 1) return;
    add_demand(&demand, search->demands[next]);
    if (set->flow < 2 && set->flow > 1 + LOAD_MARGIN && may_fit_no_vehicle(worker, demand))
      propose_set(search, set->signs, set->flow, true, candidates);
  }
}

/* Keeps the set if it is the best so far. Of equally violated cuts, small ones are sparser. */
static void record_set(CapacitySearch *search) {
  const CustomerSet *set = &search->set;
  int vehicle_count = estimate_vehicle_count(search);
  double violation = vehicle_count - set->flow;
  if (violation <= 0 || vehicle_count > set->size) return;
  double score = violation / sqrt(vehicle_count);
  if (score <= search->best_score + LOAD_MARGIN) return;
  search->best_score = score;
  search->best_flow = set->flow;
  memcpy(search->best_signs, set->signs, set->stride * sizeof *set->signs);
}

/* Makes the best move. Returns false if there is none. */
static bool advance_search(CapacitySearch *search, LoadPenalty penalty) {
  int customer = select_move(search, penalty);
  if (customer == 0) return false;
  apply_move(search, customer, random_draw_between(&search->random, MIN_TENURE, MAX_TENURE));
  record_set(search);
  return true;
}

static void search_boundary(CapacitySearch *search, int boundary) {
  if (search->set.flow > boundary + 1 + MAX_SLACK) return;
  for (int k = 0; k < TABU_MOVES; k++)
    if (!advance_search(search, (LoadPenalty){boundary, .slope = 1.5F, .step = 0.2F})) return;
}

static void grow_set(CapacitySearch *search, int seed, int max_added) {
  LoadPenalty penalty = {.slope = (float)(1 + 1.5 * random_draw_unit(&search->random)),
                         .step = 0.2F,
                         .excluded_sign = -1};
  apply_move(search, seed, MAX_TENURE);
  for (penalty.boundary = 1;; penalty.boundary++) {
    while (estimate_vehicle_count(search) <= penalty.boundary)
      if (search->set.size >= max_added || !advance_search(search, penalty)) return;
    search_boundary(search, penalty.boundary);
  }
}

static void shrink_set(CapacitySearch *search, int seed, int max_removed) {
  for (int c = 1; c < search->set.support->stop_count; c++)
    if (search->release_moves[c] == 0) apply_move(search, c, 0);
  int min_size = MAX(1, search->set.size - max_removed);
  LoadPenalty penalty = {estimate_vehicle_count(search),
                         (float)(0.3 + random_draw_unit(&search->random)), .excluded_sign = 1};
  record_set(search);
  apply_move(search, seed, MAX_TENURE);
  for (; penalty.boundary > 1; penalty.boundary--) {
    while (estimate_vehicle_count(search) >= penalty.boundary)
      if (search->set.size <= min_size || !advance_search(search, penalty)) return;
    search_boundary(search, penalty.boundary - 1);
  }
}

/* Proposes the best set that `search_sets` visits. */
static void find_violated_set(CapacitySearch *search, int seed,
                              void (*search_sets)(CapacitySearch *, int, int),
                              CutCandidate **candidates) {
  const Worker *worker = search->set.support->rmp->worker;
  reset_search(search);
  for (int c = 0; c < search->set.stride; c++)
    search->noise[c] = (float)(NOISE * (random_draw_unit(&search->random) - 0.5));
  search->best_score = 0;
  search_sets(search, seed, (int)WORKER_PARAMETER(worker, CAPACITY_MAX_SIZE));
  if (search->best_score > 0)
    propose_set(search, search->best_signs, search->best_flow, false, candidates);
}

static WorkUnits find_cuts(const Support *support, SeparationPart part, CutCandidate **candidates) {
  int stops = support->stop_count;
  /* The rounds of an enumerated node are cheap, so it samples fewer seeds in each. */
  double probability =
      (rmp_is_enumerated(support->rmp) ? 0.5 : 1) * fmin(1, (double)MAX_SEEDS / stops);
  CapacitySearch search = capacity_search_new(support);
  for (int seed = separation_part_get_start(part, stops, 0);
       seed < separation_part_get_start(part, stops, 1); seed++) {
    if (support->rmp->service[seed] != SERVICE_REQUIRED) continue;
    search.random = (Random){random_mix_bits(part.seed) + random_mix_bits(seed)};
    find_unloadable_sets(&search, seed, candidates);
    if (random_draw_unit(&search.random) < probability)
      find_violated_set(&search, seed, grow_set, candidates);
    if (random_draw_unit(&search.random) < probability / 3)
      find_violated_set(&search, seed, shrink_set, candidates);
  }
  capacity_search_clear(&search);
  return search.set.work;
}

const Separator SEPA_CAPACITY = {.name = "capacity",
                                 .technique = TECHNIQUE_CAPACITY_CUTS,
                                 .is_robust = true,
                                 .find_cuts = find_cuts,
                                 .confirm = fits_no_vehicle};
