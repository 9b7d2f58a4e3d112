/* What a region may do that the GPU cannot. */
#ifndef TRY_PROGRAM_OFFLOAD_OBSTACLES_H
#define TRY_PROGRAM_OFFLOAD_OBSTACLES_H

#include "program.h"

/* Calls be_stop before each such thing. Most are on paths that report an error, and keep the region
 * from the GPU only if they are reached. But a part of OpenMP that team.h lacks rules it out at
 * once, and then the region's `obstacle` is set. */
void obstacles_mark(Program *program, Region *region, Value entry);
/* Returns what be_stop takes for it. */
Value obstacles_add_reason(Program *program, const char *reason);

#endif
