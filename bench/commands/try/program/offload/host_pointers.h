/* An array that a tried function's host code only hands on to its loops can lie in the GPU's own
 * memory. Any other must be paged. */
#ifndef TRY_PROGRAM_OFFLOAD_HOST_POINTERS_H
#define TRY_PROGRAM_OFFLOAD_HOST_POINTERS_H

#include "ir.h"

/* Whether it calls a function that is neither the file's, OpenMP's, LLVM's nor ours. */
bool calls_library(Value instruction);
/* Lacks bit a % 64 only if array a is certainly untouched. This changes the module. */
uint64_t arrays_that_host_may_touch(Module module);

#endif
