#ifndef TRY_PROGRAM_OFFLOAD_REGIONS_H
#define TRY_PROGRAM_OFFLOAD_REGIONS_H

#include "program.h"

/* Among the arguments of __kmpc_fork_call, the region's function. */
enum { FORK_BODY = 2 };

/* Lists the parallel regions, which the compiler has made functions of. Each gets an entry with one
 * signature, and is started by be_fork(index, arguments, is_parallel) instead of by libomp. */
void regions_find(Program *program);
/* In unoptimised code: the name of the loop's index that it sets, or "". */
const char *regions_index_stored_by(Value instruction);

#endif
