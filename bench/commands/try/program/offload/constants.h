#ifndef TRY_PROGRAM_OFFLOAD_CONSTANTS_H
#define TRY_PROGRAM_OFFLOAD_CONSTANTS_H

#include "ir.h"

/* Builds the value that stands for a global in one function, or returns NULL to leave it. */
typedef Value GlobalReplacer(Value global, void *data);

/* Replaces globals throughout a function, even inside constant expressions, which then become
 * instructions at its start. The replacer is asked once for each global. */
void replace_globals_in(Value function, GlobalReplacer *replacer, void *data);

#endif
