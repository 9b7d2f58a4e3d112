/* The functions of math.h, which NVIDIA's libdevice has under other names. */
#ifndef TRY_PROGRAM_OFFLOAD_MATHS_H
#define TRY_PROGRAM_OFFLOAD_MATHS_H

#include "ir.h"

/* libdevice's name for a function or an intrinsic of LLVM; NULL if it has none, or needs none. */
const char *maths_gpu_name(const char *name);
void maths_use_gpu_names(Module module);
/* The distributions of C++'s <random> work out their constants in long double, which the GPU lacks.
 * This does that now, and leaves other uses of the type alone. */
void maths_shorten_long_doubles(Module module);

#endif
