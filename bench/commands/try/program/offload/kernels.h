/* From the isolated regions to the GPU's code. */
#ifndef TRY_PROGRAM_OFFLOAD_KERNELS_H
#define TRY_PROGRAM_OFFLOAD_KERNELS_H

#include "program.h"

typedef struct {
    Module team, hardware;
    Module libdevice; /* NULL without a CUDA toolkit */
} GpuLibraries;

/* Finds each region's features, uniforms and nests. */
void kernels_prepare(Program *program, Module regions);

/* Writes STEM.ptx, and STEM.bc for a stand-in for the GPU. It uses up the modules, and LLVM
 * may end the process over code that it cannot compile. So call it in a process of its own. */
void kernel_write(const Program *program, size_t index, Mapping mapping, Module regions,
                  GpuLibraries libraries, const char *stem);

#endif
