#ifndef TRY_PROGRAM_OFFLOAD_ISOLATE_H
#define TRY_PROGRAM_OFFLOAD_ISOLATE_H

#include "program.h"

/* A module with each region's entry, into which all that it calls is inlined. It calls only team.h,
 * maths, and obstacles behind be_stop. The program's variables are declared, and stay the host's.
 */
Module isolate_regions(Program *program, Module library, Module fortran);

/* Cleans up, and neither vectorises nor copies code. */
void simplify(Module module);

#endif
