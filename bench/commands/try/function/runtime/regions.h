/* Where the builds' parallel regions arrive. Those of the offload build go wherever the present
 * RegionRunner sends them. */
#ifndef TRY_FUNCTION_RUNTIME_REGIONS_H
#define TRY_FUNCTION_RUNTIME_REGIONS_H

#include "commands/try/function/study.h"
#include "commands/try/program/runtime/region_call.h"
#include "problem.h"

extern __attribute__((visibility("default"))) FunctionStudy breakeven_function;

/* Starts the engine, once. Returns NULL, or why it cannot use the GPU. */
const char *regions_start(bool has_gpu);
/* "heat.c:12" */
const char *region_place(size_t region);

typedef void RegionRunner(const RegionCall *call);
/* Calls the function's offload build. Returns NULL, or why it could not go on. */
const char *regions_call(const Problem *problem, RegionRunner *runner, void *const *arrays,
                         void *result);

/* Arrays in the engine's pool, which is managed memory once the GPU has started. There is one set,
 * which stays as it is while the problem does. NULL if there is no room. */
void *const *regions_arrays(const Problem *problem);

#endif
