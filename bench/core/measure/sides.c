#include "sides.h"

#include "support/clock.h"
#include "support/memory.h"

#include <stdlib.h>

char *cpu_memory_scratch(CpuMemory *memory, size_t bytes) {
    if (bytes > memory->scratch_bytes) {
        free(memory->scratch);
        memory->scratch = memory_allocate(bytes);
        memory->scratch_bytes = memory->scratch ? bytes : 0;
    }
    return memory->scratch;
}

const char *gpu_allocate(Device *gpu, MemoryKind kind, size_t bytes, char **memory,
                         double *seconds) {
    void *allocated = NULL;
    double start_s = clock_now_s();
    RETURN_IF_FAILED(gpu->allocate(gpu, kind, bytes, &allocated));
    *seconds += clock_now_s() - start_s;
    *memory = allocated;
    return NULL;
}

const char *gpu_memory_pin(GpuMemory *memory, const Instance *instance, bool pinned) {
    if (pinned == memory->host_is_pinned)
        return NULL;
    double start_s = clock_now_s();
    if (pinned)
        RETURN_IF_FAILED(
            memory->device->pin(memory->device, instance->host, instance->block_bytes));
    else
        memory->device->unpin(memory->device, instance->host);
    memory->pin_s = clock_now_s() - start_s;
    memory->host_is_pinned = pinned;
    return NULL;
}

void gpu_memory_free(GpuMemory *memory, const Instance *instance) {
    gpu_memory_pin(memory, instance, false);
    if (memory->block)
        memory->device->release(memory->device, MEMORY_DEVICE, memory->block);
}
