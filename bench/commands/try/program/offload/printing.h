/* Lets a region print. The GPU passes each format and its arguments on, and the host prints them
 * after the kernel. device/printing.h has the calls. */
#ifndef TRY_PROGRAM_OFFLOAD_PRINTING_H
#define TRY_PROGRAM_OFFLOAD_PRINTING_H

#include "program.h"

/* Replaces the calls of C's that print on stdout or stderr. Any that it leaves is an obstacle. */
void printing_lower(Program *program, Value entry);
/* For a kernel in which several threads run each iteration, and would all print. */
void printing_stop_in_loops(Value entry);

#endif
