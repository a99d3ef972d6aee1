/* The limited memory of a non-robust cut in a priced master. Any memory keeps the cut valid. */
#pragma once

#include "worker/rmp/support.h"

/* Gives `cut` a small symmetric memory with which the support violates it as much as with full
 * memory. It includes the memory of each cut of the master that differs from it only in memory. */
void cut_memory_compute(const Support *support, Cut *cut);
