/* Finds the loads that give every thread the same value throughout a region. tables.h says why. */
#ifndef TRY_PROGRAM_OFFLOAD_UNIFORMS_H
#define TRY_PROGRAM_OFFLOAD_UNIFORMS_H

#include "program.h"

/* For the traced version, which need not watch them. */
Values uniforms_find_loads(Value entry);
/* For the kernel. Afterwards the entry's first parameter points to the values of the region's
 * uniforms that are parameters, eight bytes each, and its other two are unused. */
void uniforms_hoist(Program *program, Region *region, Value entry);
/* After that, tells LLVM that an array which the region never writes by its own name cannot change.
 * A thread can then have many loads under way. It is wrong if one array has two names. */
void uniforms_declare_read_only(Value entry);

#endif
