#ifndef TRY_FUNCTION_COMPILATION_H
#define TRY_FUNCTION_COMPILATION_H

#include <stdbool.h>

typedef struct {
    const char *source;
    const char *isa; /* NULL for this processor's own */
    bool wants_gpu;
    bool is_portable; /* for any processor */
    bool no_sandbox;
} Compilation;

#endif
