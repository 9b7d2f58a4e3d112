/* A file that is tried as one function, and not as a program. ../../function/ has the other half.
 */
#ifndef TRY_PROGRAM_OFFLOAD_FUNCTION_H
#define TRY_PROGRAM_OFFLOAD_FUNCTION_H

#include "ir.h"

/* Deletes what the function and its set-up do not need, such as `main`. */
void function_prune(Module module);
/* Removes what only the watched build wants: the marks around loops, and the checks of indices. */
void function_remove_hooks(Module module);

/* Each changes the module, and writes one object. */
void function_write_watched(Module module, const char *path);
void function_write_noisy(Module module, const char *processor, const char *path);

#endif
