/* A tried function whose host code only hands its arrays on to its loops can be given arrays in the
 * GPU's own memory. Otherwise they must be paged. */
#ifndef TRY_PROGRAM_OFFLOAD_HOST_POINTERS_H
#define TRY_PROGRAM_OFFLOAD_HOST_POINTERS_H

#include "ir.h"

/* Whether it calls a function that is neither the file's, OpenMP's, LLVM's nor ours. */
bool calls_library(Value instruction);
/* False only if it is certain. This changes the module. */
bool host_may_touch_arrays(Module module);

#endif
