/* Exact pricing on idle ranks, at several dual vectors at once, while the node's rank goes on. */
#pragma once

#include "worker/colgen/remote_pricing.h"

/* The cuts may change before a call ends, so it keeps their term of the Lagrangian bound. */
typedef struct {
  double *duals; /* dynamic array, by base row; empty unless the call is in progress */
  double cut_term;
  double tag;
} LookaheadCall;

typedef struct {
  Rmp *rmp;
  RemotePricing remote;
  LookaheadCall calls[MAX_REMOTE_CALLS];
  int pending_count;
} Lookahead;

typedef struct {
  double bound; /* the Lagrangian one of the call's duals */
  double tag;
  bool is_truncated;
  WorkUnits work; /* of all vehicle types */
} LookaheadResult;

/* Borrows `rmp`. */
Lookahead lookahead_new(Rmp *rmp);
/* Cancels the calls in progress. It may be used again. */
void lookahead_clear(Lookahead *lookahead);

/* Starts a call at `duals`, which are by row, if it leaves `reserved_rank_count` spare ranks. Its
 * result has `tag`. Returns whether it started. */
bool lookahead_start(Lookahead *lookahead, const double *duals, LabellingOptions options,
                     double tag, int reserved_rank_count);

/* Takes a call that has ended, and appends its routes to `found`. They obey the ng-sets and the
 * weight limit as those were at its start. Returns false if none has ended; it never waits. */
bool lookahead_finish(Lookahead *lookahead, RouteList *found, LookaheadResult *result);
