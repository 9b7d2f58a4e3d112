/* An inner loop's index that its author forgot to make private. That is a race, but an optimising
 * compiler mostly hides it by keeping the index in a register, so such programs are common. */
#ifndef TRY_PROGRAM_OFFLOAD_SHARED_INDICES_H
#define TRY_PROGRAM_OFFLOAD_SHARED_INDICES_H

#include "program.h"

/* Gives each thread its own, and names the first in the region's `mistake`. It needs normalized
 * loops. */
void shared_indices_privatize(Region *region, Value entry);

#endif
