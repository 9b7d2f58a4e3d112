#ifndef TRY_PROGRAM_OFFLOAD_LOOPS_H
#define TRY_PROGRAM_OFFLOAD_LOOPS_H

#include "ir.h"

/* Called before be_loop_start with whether the schedule is static, and the size of its chunks. */
#define SCHEDULE_MARK "be_loop_schedule"

/* Makes each OpenMP loop take its iterations one at a time from a LoopShare, whatever its schedule.
 * It must come before inlining, while no function has one such loop inside another. */
void loops_lower(Module module);

#endif
