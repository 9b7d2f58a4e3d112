#ifndef TRY_PROGRAM_OFFLOAD_TRACING_H
#define TRY_PROGRAM_OFFLOAD_TRACING_H

#include "program.h"

/* Makes the traced versions of the isolated regions, which run on the CPU. They report what they
 * read, write and compute to runtime/traced_team.c, and their arithmetic can be made to round
 * differently. */
void tracing_instrument(const Program *program, Module regions);
/* Only the rounding, for code that any thread may run outside a traced team. */
void tracing_add_noise(Value function);

#endif
