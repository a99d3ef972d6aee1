/* Starts and ends the recording for --trace on all ranks. */
#pragma once

#include "comm/comm.h"
#include "model/trace.h"

/* Collective. Sets stats->recorder, with times that count from `started` on rank 0's clock. */
void tracing_start(Comm *comm, double started, Stats *stats);
/* Collective. Frees stats->recorder. Returns the trace on rank 0, which owns it; elsewhere null. */
Trace *tracing_finish(Comm *comm, Stats *stats);
