/* From a user's file to a plug-in, which is kept so that an unchanged file is not compiled again.
 */
#ifndef LOOPS_COMPILE_H
#define LOOPS_COMPILE_H

#include "toolchain.h"

typedef struct {
    Path plugin;
    ShortString size_name;
    bool has_gpu_half;
} Compiled;

/* The compilers' own messages go to stderr. */
bool compile_loops(Compilation compilation, Compiled *compiled, Error *error);

#endif
