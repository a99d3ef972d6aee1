/* Sends an instance to all ranks, with one copy of each matrix on each machine. */
#pragma once

#include "comm/comm.h"
#include "model/shared_matrices.h"

/* Collective. `instance` matters on rank 0 only, which gets null. The others own their copy.
 * With `is_exclusive`, nothing else reads rank 0's instance meanwhile, and its matrices move into
 * the shared memory too; otherwise it is not modified. */
Instance *planning_broadcast_instance(Comm *comm, Instance *instance, bool is_exclusive);

/* A shallow copy of an instance, with the matrices that every heuristic would derive from it. */
typedef struct {
  Instance instance; /* never passed to instance_free */
  SharedMatrices matrices;
} SolverView;

/* Collective; every rank passes an equal instance, which the view borrows. It must not move. */
void planning_init_solver_view(Comm *comm, const Instance *instance, SolverView *view);
void planning_clear_solver_view(SolverView *view);
