/* Each side's memory for an instance. It is kept from one case to the next. */
#ifndef MEASURE_SIDES_H
#define MEASURE_SIDES_H

#include "device.h"
#include "instance.h"

/* The CPU works on the instance's own block, and needs only scratch, which never shrinks. */
typedef struct {
    char *scratch;
    size_t scratch_bytes;
} CpuMemory;

typedef struct {
    Device *device; /* once it has a block */
    char *block;
    bool host_is_pinned, holds_inputs;
    double allocate_s, pin_s;
} GpuMemory;

/* NULL if there is no room. */
char *cpu_memory_scratch(CpuMemory *memory, size_t bytes);
/* Adds the time that it took to `seconds`. */
const char *gpu_allocate(Device *gpu, MemoryKind kind, size_t bytes, char **memory,
                         double *seconds);
/* The host's buffers are pinned where they lie, so that no mode needs a second copy of them. */
const char *gpu_memory_pin(GpuMemory *memory, const Instance *instance, bool pinned);
void gpu_memory_free(GpuMemory *memory, const Instance *instance);

#endif
