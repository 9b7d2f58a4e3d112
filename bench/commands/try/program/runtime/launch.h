/* Runs a region on the GPU. */
#ifndef TRY_PROGRAM_RUNTIME_LAUNCH_H
#define TRY_PROGRAM_RUNTIME_LAUNCH_H

#include "region_call.h"

#include <stddef.h>

/* Loads its kernel and finds memory for its threads, if that is still to do. `threads` is how many
 * it could use, or 0 if that is not known. Returns NULL, or why it cannot run so. */
const char *be_launch_prepare(const RegionCall *call, const LaunchLimits *limits, int64_t threads);
/* After that: twice the size of block that the limits give it, or 0 if it can have no larger one.
 */
unsigned be_launch_larger_block(const RegionCall *call, const LaunchLimits *limits,
                                int64_t threads);
/* Sends ahead the arrays that it names, where they are likely to be on the host. */
void be_launch_prefetch(const RegionCall *call);

/* Arrays in the GPU's own memory, which only a tried function has. */
typedef struct {
    bool (*holds)(const void *address);
    char *(*read)(const char *address, size_t bytes); /* as a uniform's value */
    int64_t first, end;                               /* of the only iterations to run; or both 0 */
    bool may_queue; /* a kernel that can reach nothing else need not be waited for */
} GpuArrays;
/* Returns when it is done, unless it may be queued. If it faults or hangs, the program ends.
 * `arrays` may be NULL. With them, it sends managed memory ahead by itself. */
void be_launch(const RegionCall *call, const GpuArrays *arrays);
/* Before the same code runs at another size. */
void be_launch_forget_sizes(void);

#endif
