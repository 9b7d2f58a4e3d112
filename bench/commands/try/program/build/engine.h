/* The program that puts OpenMP regions on the GPU (../offload/), and the GPU's runtime
 * (../device/). Both are built with the LLVM that has been found, once, and kept in the cache. */
#ifndef TRY_PROGRAM_BUILD_ENGINE_H
#define TRY_PROGRAM_BUILD_ENGINE_H

#include "llvm.h"
#include "tasks.h"

#include <stdint.h>

typedef struct {
    const char *folder; /* with `offload` and the runtime's bitcode */
    Tasks tasks;        /* that build it; none if it is in the cache */
    uint64_t key;
} Engine;

Engine engine_plan(const Llvm *llvm, const char *work);
/* After its tasks have run. */
bool engine_finish(const Engine *engine, Error *error);
/* From outside the sandbox: stores one that has been built under `work`. */
void engine_keep(const char *work);

#endif
