/* All that the harness knows of a GPU. The linker picks who opens it: CUDA (device.cu), nobody
 * (device_none.c), or the fake that only the tests have.
 *
 * Each function that can fail returns NULL, or the cause. */
#ifndef KERNELS_DEVICE_H
#define KERNELS_DEVICE_H

#include "support/memory.h"
#include "traits.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    char name[256], pci_id[32], uuid[40];
    int major, minor, multiprocessors, clock_mhz;
    int memory_clock_mhz, bus_bits, f32_to_f64_ratio;
    int driver_version, runtime_version; /* 1000 * major + 10 * minor */
    size_t memory_bytes, cache_bytes;
    size_t shared_bytes; /* the most that a block can ask for */
    bool has_managed_paging;
    bool simulated;
} DeviceInfo;

typedef enum { MEMORY_DEVICE, MEMORY_PINNED, MEMORY_MANAGED } MemoryKind;

/* Work in one stream runs in order. Streams run side by side, ordered only by events. */
typedef enum { STREAM_COMPUTE, STREAM_UP, STREAM_DOWN, STREAM_COUNT } Stream;
typedef enum { COPY_UP, COPY_DOWN, COPY_WITHIN } Direction;
enum { DEVICE_EVENTS = 64 };

/* Kernels that do nothing but one thing, to measure the ceilings. */
typedef enum {
    CEILING_EMPTY,
    CEILING_F32,
    CEILING_F64,
    CEILING_F64_MATRIX,
    CEILING_READ
} CeilingKernel;

/* An open GPU. Each implementation keeps the rest of its state behind this. */
typedef struct BeDevice Device;
struct BeDevice {
    void (*close)(Device *device);
    /* Creates the handle that the library's variants share. */
    const char *(*start_library)(Device *device, Library library);

    const char *(*free_bytes)(Device *device, size_t *bytes);
    const char *(*allocate)(Device *device, MemoryKind kind, size_t bytes, void **memory);
    void (*release)(Device *device, MemoryKind kind, void *memory);
    /* Makes ordinary host memory pinned, and ordinary again. */
    const char *(*pin)(Device *device, void *memory, size_t bytes);
    void (*unpin)(Device *device, void *memory);
    /* Moves managed memory to the host in bulk, and waits. */
    const char *(*prefetch_to_host)(Device *device, void *managed, size_t bytes);
    /* Sets device memory to a byte, and waits. */
    const char *(*fill)(Device *device, void *memory, int byte, size_t bytes);

    /* Pushes all data out of the GPU's caches, and waits. */
    const char *(*flush_cache)(Device *device);

    /* Plain cudaMemcpy, in the compute stream. The host's memory is done with when it returns. */
    const char *(*copy)(Device *device, void *to, const void *from, size_t bytes, Direction way);
    const char *(*queue_copy)(Device *device, Stream stream, void *to, const void *from,
                              size_t bytes, Direction way);
    /* Up to BE_MAX_BUFFERS copies between a staging slot and the GPU's memory, all one way. */
    const char *(*queue_pieces)(Device *device, Stream stream, const Piece *pieces, size_t count);
    /* Marks this point of a stream with an event; holds a stream, or the host, until the latest
     * mark.
     */
    const char *(*signal)(Device *device, Stream stream, int event);
    const char *(*stream_wait_event)(Device *device, Stream stream, int event);
    const char *(*host_wait_event)(Device *device, int event);
    const char *(*finish)(Device *device, Stream stream);
    /* Waits for all work, in whatever stream it was queued. */
    const char *(*finish_all)(Device *device);
    /* Queued in the compute stream. `amount` comes back as the flops done or the bytes read. */
    const char *(*microbenchmark)(Device *device, CeilingKernel microbenchmark, void *memory,
                                  size_t bytes, double *amount);

    /* Set by a variant whose library says that it gave up accuracy. If the answer then fails its
     * check, the variant does not suit the input, and this is why. */
    const char *inexact;

    DeviceInfo info;
    void *streams[STREAM_COUNT];
    unsigned started, granted;       /* USES() of the libraries; those of the present variant */
    double library_s[LIBRARY_COUNT]; /* what each took to start */
};

/* Marks a library's error status in a message, to tell it from a library that is missing or a case
 * that it does not take. */
#define LIBRARY_FAULT " failed with status "

/* The GPUs in sight, whether or not they are usable. */
int device_count(void);
/* Hands over the rest of what is known of one, a limit or an ability at a time. */
typedef void DeviceLister(void *context, const char *key, const char *value);
void device_list_properties(int index, DeviceLister *list, void *context);

/* Creates the context and proves that this build can launch a kernel on it. A failure comes with
 * its remedy, and leaves in `info` what could be found out. */
const char *device_open(int index, DeviceInfo *info, Device **device);
/* Adds the GPU variants. This needs no GPU. */
void device_add_variants(BeRegistrar *registrar);
/* A plug-in may call cuBLAS without saying where that is. This loads it for them, if it is there.
 */
void device_preload_cublas(void);

#ifdef __cplusplus
}
#endif
#endif
