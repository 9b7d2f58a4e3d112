/* The program's own code, with all its data where the GPU can reach it. */
#ifndef TRY_PROGRAM_OFFLOAD_HOST_H
#define TRY_PROGRAM_OFFLOAD_HOST_H

#include "program.h"

/* Adds the traced regions, and the tables that tables.h describes. */
void host_prepare(Program *program, Module traced);
/* Optimises it for a processor, such as "native", and writes host-PROCESSOR.o. */
void host_write(const Program *program, const char *processor, const char *folder);
/* Also makes the module's functions suit that processor, whichever clang had in mind. */
LLVMTargetMachineRef host_machine(Module module, const char *processor);

#endif
