/* A loop that only adds to fixed places in memory, as `y[i] += a[i][j] * x[j]` does over j. If
 * nothing else in it touches those places, the sums can be kept in registers, and so be shared. */
#ifndef TRY_PROGRAM_OFFLOAD_MEMORY_SUMS_H
#define TRY_PROGRAM_OFFLOAD_MEMORY_SUMS_H

#include "cfg.h"

/* The loads and stores of its sums. Empty unless those are all that it writes. */
Values memory_sums_find(const Loop *loop);
/* Each sum gets a variable, which is added to its place after the loop. */
void memory_sums_move_out(const Loop *loop);

#endif
