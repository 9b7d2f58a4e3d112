/* Runs a region on the GPU. */
#ifndef TRY_PROGRAM_RUNTIME_LAUNCH_H
#define TRY_PROGRAM_RUNTIME_LAUNCH_H

#include "region_call.h"

/* Loads its kernel and finds memory for its threads, if that is still to do. False if it cannot
 * run there, and then its findings say why. */
bool be_launch_prepare(const RegionCall *call, LaunchLimits limits, int64_t longest_loop);
/* Sends ahead the arrays that it names, where they are likely to be on the host. */
void be_launch_prefetch(const RegionCall *call);
/* Returns when it is done. If it faults or hangs, the program ends. */
void be_launch(const RegionCall *call);

#endif
