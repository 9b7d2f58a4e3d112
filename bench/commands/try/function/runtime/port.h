/* The function with its loops on the GPU.
 *
 * If its host code only hands the arrays on, it gets the harness's own buffers on the GPU, and its
 * kernels are queued as a port by hand would queue them. Otherwise it works on copies in managed
 * memory, whose pages move to whichever side touches them. */
#ifndef TRY_FUNCTION_RUNTIME_PORT_H
#define TRY_FUNCTION_RUNTIME_PORT_H

#include "loop_check.h"

bool port_pages(const LoopFindings *findings);

/* One port is open at a time. */
const char *port_open(Problem *problem, const LoopFindings *findings);
const char *port_run(const BeCall *call);

/* After port_open: a call on the pool's arrays, from the host's memory and back. */
const char *port_run_one_loop(size_t loop, void *const *arrays);

#endif
