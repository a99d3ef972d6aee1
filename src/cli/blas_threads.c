#include "cli/blas_threads.h"

#include <sched.h>

static cpu_set_t original_mask;
static bool is_narrowed;

/* Under SimGrid the program is a shared object, which can have no .preinit_array. */
#ifndef PACKROUTE_SIMULATED
static void narrow_affinity() {
  int core = sched_getcpu();
  if (core < 0 || sched_getaffinity(0, sizeof original_mask, &original_mask) != 0) return;
  cpu_set_t mask;
  CPU_ZERO(&mask);
  CPU_SET(core, &mask);
  is_narrowed = sched_setaffinity(0, sizeof mask, &mask) == 0;
}

[[gnu::used,
  gnu::section(".preinit_array")]] static void (*const preinit_entry)() = narrow_affinity;
#endif

void blas_threads_restore_affinity() {
  if (is_narrowed) sched_setaffinity(0, sizeof original_mask, &original_mask);
}
