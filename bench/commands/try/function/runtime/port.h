/* The function with its loops on the GPU.
 *
 * An array that its host code only hands on is the harness's own buffer on the GPU, and kernels
 * that use no others are queued as a port by hand would queue them. For any other array it gets a
 * copy in managed memory, whose pages move to whichever side touches them. */
#ifndef TRY_FUNCTION_RUNTIME_PORT_H
#define TRY_FUNCTION_RUNTIME_PORT_H

#include "loop_check.h"

#define ALL_PAGED UINT64_MAX

/* Has bit a % 64 if array a lies in managed memory. */
uint64_t port_paged_arrays(const LoopFindings *findings);

/* One port is open at a time. */
const char *port_open(Problem *problem, const LoopFindings *findings);
const char *port_run(const BeCall *call);

/* After port_open: a call on the pool's arrays, from the host's memory and back. */
const char *port_run_one_loop(size_t loop, void *const *arrays);

#endif
