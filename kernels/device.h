/* All that the harness knows of a GPU. The linker picks one of three implementations: CUDA
 * (device.cu), none (device_none.c), or the fake that only the tests have.
 *
 * Each function that can fail returns NULL, or the cause. */
#ifndef KERNELS_DEVICE_H
#define KERNELS_DEVICE_H

#include "breakeven.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    char name[256], pci_id[32], uuid[40];
    int major, minor, multiprocessors, clock_mhz;
    int memory_clock_mhz, bus_bits, f32_to_f64_ratio;
    int driver_version, runtime_version; /* 1000 * major + 10 * minor */
    size_t memory_bytes, cache_bytes;
    bool has_managed_paging;
    bool simulated;
} DeviceInfo;

typedef enum { MEMORY_DEVICE, MEMORY_PINNED, MEMORY_MANAGED } MemoryKind;

/* Work in one lane runs in order. Lanes run side by side, ordered only by events. */
typedef enum { LANE_COMPUTE, LANE_UP, LANE_DOWN, LANE_COUNT } Lane;
typedef enum { COPY_UP, COPY_DOWN, COPY_WITHIN } Direction;
enum { DEVICE_EVENTS = 64 };

/* The GPUs in sight, whether or not they are usable. */
int device_count(void);
/* Hands over the rest of what is known of one, a limit or an ability at a time. */
typedef void DeviceLister(void *context, const char *key, const char *value);
void device_list_properties(int index, DeviceLister *list, void *context);

/* Creates the context and proves that this build can launch a kernel on it. A failure comes with
 * its remedy, and leaves in `info` what could be found out. */
const char *device_open(int index, DeviceInfo *info);
/* Creates the library handles that variants share; apart, so that its cost can be timed. */
const char *device_open_libraries(void);
void device_close(void);
/* Adds the GPU variants. This needs no GPU. */
void device_add_variants(BeRegistrar *registrar);

const char *device_free_bytes(size_t *bytes);
const char *device_allocate(MemoryKind kind, size_t bytes, void **memory);
void device_release(MemoryKind kind, void *memory);
/* Makes ordinary host memory pinned, and ordinary again. */
const char *device_pin(void *memory, size_t bytes);
void device_unpin(void *memory);
/* Moves managed memory to the host in bulk, and waits. */
const char *device_bring_home(void *managed, size_t bytes);
/* Sets device memory to a byte, and waits. */
const char *device_fill(void *memory, int byte, size_t bytes);

/* Plain cudaMemcpy, in the compute lane. The host's memory is done with when it returns. */
const char *device_copy(void *to, const void *from, size_t bytes, Direction direction);
const char *device_queue_copy(Lane lane, void *to, const void *from, size_t bytes,
                              Direction direction);
void *device_stream(Lane lane);
/* Marks this point of a lane with an event; holds a lane, or the host, until the latest mark. */
const char *device_signal(Lane lane, int event);
const char *device_hold_lane(Lane lane, int event);
const char *device_hold_host(int event);
const char *device_finish(Lane lane);
/* Waits for all work, in whatever stream it was queued. */
const char *device_finish_all(void);

/* Kernels that do nothing but one thing, to measure the ceilings. Each is queued in the compute
 * lane. `memory` is device memory; `amount` comes back as the flops done or the bytes read. */
typedef enum { PROBE_EMPTY, PROBE_F32, PROBE_F64, PROBE_F64_MATRIX, PROBE_READ } Probe;
const char *device_probe(Probe probe, void *memory, size_t bytes, double *amount);

#ifdef __cplusplus
}
#endif
#endif
