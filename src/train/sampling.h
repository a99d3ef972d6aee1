/* Labelled loads from instances. */
#pragma once

#include "comm/comm.h"
#include "train/samples.h"

typedef struct {
  int max_loads; /* from each instance */
  /* Label customers drawn at random until they nearly fill a floor. Otherwise keep what the packer
   * decides during column generation, at most half of it with either label. */
  bool draw;
  /* Keep any checks of a whole solve, with their work, and the undecided ones too. */
  bool solve;
  double time_limit; /* for each instance */
  uint64_t seed;
  const CancellationToken *cancellation; /* may be null; what has been sampled by then is kept */
  /* Called on rank 0 as instances finish. May be null. */
  void (*report)(void *context, int instances, int loads);
  void *context;
} SamplingOptions;

/* Collective. Rank 0 passes the instances, which have the same loading rules, and gets their
 * distinct loads. Unless a limit is reached, those do not depend on the number of ranks. */
bool sample_instances(Comm *comm, Instance *const *instances, int count,
                      const SamplingOptions *options, Samples *samples, GError **error);
