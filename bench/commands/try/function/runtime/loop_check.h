/* Before any variant is timed at a size, the engine samples each loop there, as it does a whole
 * program's: it looks for races, counts the work, finds the parallel inner loops, and with a GPU
 * checks the kernels and chooses among them. */
#ifndef TRY_FUNCTION_RUNTIME_LOOP_CHECK_H
#define TRY_FUNCTION_RUNTIME_LOOP_CHECK_H

#include "regions.h"

/* Gives each region's findings. A problem is checked once. Returns NULL, or what is wrong. */
const char *loop_check(const Problem *problem, bool on_gpu, const LoopFindings **findings);
/* NULL if it has not been checked. */
const LoopFindings *loop_check_findings(const Problem *problem);

#endif
