/* Spreads a kernel's inner loops over threads. tables.h describes the ways to. */
#ifndef TRY_PROGRAM_OFFLOAD_SPREADING_H
#define TRY_PROGRAM_OFFLOAD_SPREADING_H

#include "program.h"

/* Fills in the region's nests. It needs normalized loops, and changes nothing. */
void spreading_plan(Region *region, Value entry, uint64_t summing_loops);
/* Comes first, and returns those loops. Its variables must then be put into registers. */
uint64_t spreading_move_sums(Value entry);
/* Whether that kernel would differ from the earlier ones. */
bool spreading_has_kernel(const Region *region, Mapping mapping);
void spreading_apply(const Region *region, Mapping mapping, Value entry);

#endif
