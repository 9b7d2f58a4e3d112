/* From a user's file to a plug-in, which is kept so that an unchanged file is not compiled again.
 */
#ifndef TRY_FUNCTION_COMPILE_H
#define TRY_FUNCTION_COMPILE_H

#include "compilation.h"
#include "support/files.h"

typedef struct {
    Path plugin;
    ShortString size_name;
} Compiled;

/* The compilers' own messages go to stderr. */
bool compile_function(const Compilation *compilation, Compiled *compiled, Error *error);

#endif
