/* The patterns' plain rungs on the GPU. Each is written once, in bench/workloads/NAME/plain.h, in
 * the notation of `try`; the build translates those as `try` would. This runs their loops. */
#ifndef KERNELS_PLAIN_H
#define KERNELS_PLAIN_H

#include "commands/try/function/include/loop.h"

/* Around one call of a translated function. The second returns NULL, or the first failure. */
void plain_begin(const LoopGpu *gpu, void *stream);
const char *plain_end(void);

#endif
