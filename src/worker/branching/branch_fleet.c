/* Up: Rmp.fleet[first] has more than `second` vehicles. Down: at most that many. */
#include "worker/branching/branch_rule.h"

static bool is_valid(const Rmp *rmp, Decision decision) {
  return decision.first >= 0 && decision.first <= rmp->worker->instance->type_count &&
         decision.second >= rmp->fleet[decision.first].low &&
         decision.second < rmp->fleet[decision.first].high;
}

static void find_candidates(const Support *support, BranchCandidate **candidates) {
  int type_count = support->rmp->worker->instance->type_count;
  double counts[MAX_VEHICLE_TYPES + 1] = {};
  for (int r = 0; r < arrcount(support->routes); r++) {
    counts[0] += support->values[r];
    counts[support->routes[r].type + 1] += support->values[r];
  }
  for (int range = 0; range <= (type_count > 1 ? type_count : 0); range++) {
    Decision decision = {&BRANCH_FLEET, range, .second = (int)counts[range]};
    if (is_valid(support->rmp, decision))
      candidates_append(candidates, decision, counts[range] - decision.second);
  }
}

static void apply_decision(Rmp *rmp, Decision decision) {
  FleetRange range = rmp->fleet[decision.first];
  rmp_set_fleet(rmp, decision.first,
                decision.is_up ? (FleetRange){decision.second + 1, range.high}
                               : (FleetRange){range.low, decision.second});
}

static void begin_probe(Rmp *rmp, Decision decision, ProbeChanges *changes) {
  changes->fleet_index = decision.first;
  changes->fleet_range = rmp->fleet[decision.first];
  apply_decision(rmp, decision);
}

const BranchRule BRANCH_FLEET = {.name = "fleet",
                                 .code = 0,
                                 .is_always_probed = true,
                                 .find_candidates = find_candidates,
                                 .is_valid = is_valid,
                                 .apply = apply_decision,
                                 .begin_probe = begin_probe};
