#include "cuda.h"

#include "clocks.h"
#include "findings.h"
#include "memory.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* From the driver's cuda.h. Its device pointers are as wide as the host's. */
typedef int Status;
enum { SUCCESS = 0, NOT_READY = 600, IS_PINNED_ALREADY = 712, THE_CPU = -1 };
enum {
    MULTIPROCESSORS = 16,
    MAJOR_VERSION = 75,
    HAS_CONCURRENT_MANAGED_ACCESS = 89,
    CAN_USE_HOST_POINTERS = 91
};
enum {
    ATTACH_GLOBAL = 1,
    REGISTER_DEVICE_MAP = 2,
    INPUT_PTX = 1,
    MAX_REGISTERS = 0,
    ERROR_LOG = 5,
    ERROR_LOG_BYTES = 6
};

#define DRIVER_FUNCTIONS(F)                                                                        \
    F(cuInit, unsigned)                                                                            \
    F(cuGetErrorString, Status, const char **)                                                     \
    F(cuDeviceGet, int *, int)                                                                     \
    F(cuDeviceGetAttribute, int *, int, int)                                                       \
    F(cuDevicePrimaryCtxRetain, void **, int)                                                      \
    F(cuCtxGetDevice, int *)                                                                       \
    F(cuCtxSetCurrent, void *)                                                                     \
    F(cuMemGetInfo_v2, size_t *, size_t *)                                                         \
    F(cuMemHostRegister_v2, void *, size_t, unsigned)                                              \
    F(cuMemAllocManaged, void **, size_t, unsigned)                                                \
    F(cuMemAlloc_v2, void **, size_t)                                                              \
    F(cuMemFree_v2, void *)                                                                        \
    F(cuMemsetD8_v2, void *, unsigned char, size_t)                                                \
    F(cuMemcpyAsync, void *, const void *, size_t, void *)                                         \
    F(cuMemcpyHtoDAsync_v2, void *, const void *, size_t, void *)                                  \
    F(cuMemcpyDtoHAsync_v2, void *, const void *, size_t, void *)                                  \
    F(cuMemPrefetchAsync, void *, size_t, int, void *)                                             \
    F(cuLinkCreate_v2, unsigned, int *, void **, void **)                                          \
    F(cuLinkAddFile_v2, void *, int, const char *, unsigned, int *, void **)                       \
    F(cuLinkComplete, void *, void **, size_t *)                                                   \
    F(cuLinkDestroy, void *)                                                                       \
    F(cuModuleLoad, void **, const char *)                                                         \
    F(cuModuleGetFunction, Kernel *, void *, const char *)                                         \
    F(cuOccupancyMaxActiveBlocksPerMultiprocessor, int *, Kernel, int, size_t)                     \
    F(cuLaunchKernel, Kernel, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,          \
      unsigned, void *, void **, void **)                                                          \
    F(cuLaunchCooperativeKernel, Kernel, unsigned, unsigned, unsigned, unsigned, unsigned,         \
      unsigned, unsigned, void *, void **)                                                         \
    F(cuStreamQuery, void *)

static struct {
#define DECLARE(name, ...) Status (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */
    DRIVER_FUNCTIONS(DECLARE)
    void *context, *stream;
    int device, multiprocessors;
    size_t free_bytes;
    Status queued; /* the first failure since the last wait */
} cuda;

static const char *error_text(Status status) {
    const char *text = NULL;
    cuda.cuGetErrorString(status, &text);
    return text ? text : "an unknown error";
}

static void require(Status status, const char *action) {
    if (status != SUCCESS)
        be_fail("CUDA cannot %s: %s", action, error_text(status));
}

static int attribute(int which) {
    int value = 0;
    require(cuda.cuDeviceGetAttribute(&value, which, cuda.device), "describe the GPU");
    return value;
}

/* More managed memory than the GPU has would be paged to and fro, and can hang it. */
static void *managed_memory(size_t bytes, bool is_required) {
    void *memory = NULL;
    cuda.cuCtxSetCurrent(cuda.context); /* any thread may allocate */
    size_t free_now = 0;
    cuda.cuMemGetInfo_v2(&free_now, &(size_t){0}); /* the harness allocates too */
    if (bytes <= cuda.free_bytes && bytes <= free_now &&
        cuda.cuMemAllocManaged(&memory, bytes, ATTACH_GLOBAL) == SUCCESS) {
        cuda.free_bytes -= bytes;
        return memory;
    }
    if (is_required)
        be_fail("the program's data does not fit in the GPU's memory: it asked for %zu MiB more, "
                "and %zu MiB were left",
                bytes >> 20, cuda.free_bytes >> 20);
    return NULL;
}

static void load_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        be_fail("NVIDIA's driver is not installed: %s", dlerror());
#define FIND(name, ...)                                                                            \
    if (!(*(void **)&cuda.name = dlsym(library, #name)))                                           \
        be_fail("NVIDIA's driver is too old: it lacks %s", #name);
    DRIVER_FUNCTIONS(FIND)
}

void be_cuda_start(void) {
    load_driver();
    require(cuda.cuInit(0), "start");
    if (cuda.cuCtxGetDevice(&cuda.device) != SUCCESS) /* for a function, the harness has chosen */
        require(cuda.cuDeviceGet(&cuda.device, be_exchange->device), "find the GPU");
    if (attribute(MAJOR_VERSION) < 7)
        be_fail("try needs a GPU of compute capability 7.0 or later, such as a V100");
    if (!attribute(HAS_CONCURRENT_MANAGED_ACCESS) || !attribute(CAN_USE_HOST_POINTERS))
        be_fail("this system cannot page memory between the CPU and the GPU, as under WSL");
    cuda.multiprocessors = attribute(MULTIPROCESSORS);
    require(cuda.cuDevicePrimaryCtxRetain(&cuda.context, cuda.device), "open the GPU");
    require(cuda.cuCtxSetCurrent(cuda.context), "open the GPU");
    require(cuda.cuMemGetInfo_v2(&cuda.free_bytes, &(size_t){0}), "describe the GPU");
    cuda.free_bytes -= cuda.free_bytes / 8; /* for the kernels' stacks and code */

    Extent pinned[] = {be_static_data(), be_main_stack()};
    for (size_t i = 0; i < 2; i++) { /* several plug-ins have one stack */
        Status status =
            cuda.cuMemHostRegister_v2(pinned[i].start, pinned[i].bytes, REGISTER_DEVICE_MAP);
        require(status == IS_PINNED_ALREADY ? SUCCESS : status, "pin the program's variables");
        /* The driver may hide pinned pages from a forked child, which needs its stack. */
        madvise(pinned[i].start, pinned[i].bytes, MADV_DOFORK);
    }
    be_pool_use(managed_memory);
}

int be_cuda_multiprocessors(void) {
    return cuda.multiprocessors;
}

static Status compile(const char *ptx, unsigned registers, const char *cubin, char *log,
                      size_t log_bytes) {
    int options[] = {ERROR_LOG, ERROR_LOG_BYTES};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    void *values[] = {log, (void *)log_bytes}, *linker = NULL, *code = NULL;
    size_t bytes = 0;
    Status status = cuda.cuLinkCreate_v2(2, options, values, &linker);
    if (status != SUCCESS)
        return status;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    void *most = (void *)(uintptr_t)registers;
    status =
        cuda.cuLinkAddFile_v2(linker, INPUT_PTX, ptx, registers > 0, &(int){MAX_REGISTERS}, &most);
    if (status == SUCCESS)
        status = cuda.cuLinkComplete(linker, &code, &bytes);
    FILE *file = status == SUCCESS ? fopen(cubin, "we") : NULL;
    if (status == SUCCESS && (!file || fwrite(code, 1, bytes, file) != bytes || fclose(file) != 0))
        be_fail("cannot write %s", cubin);
    cuda.cuLinkDestroy(linker);
    return status;
}

Kernel be_cuda_load(const char *name, unsigned registers, char *cause, size_t cause_bytes) {
    char ptx[sizeof be_exchange->kernel_folder + 64], cubin[sizeof ptx];
    snprintf(ptx, sizeof ptx, "%s/%s.ptx", be_exchange->kernel_folder, name);
    snprintf(cubin, sizeof cubin, "%s/%s-%u.cubin", be_exchange->work_folder, name, registers);
    void *module = NULL;
    Kernel kernel = NULL;
    memset(cause, 0, cause_bytes);
    Status status =
        access(cubin, R_OK) == 0 ? SUCCESS : compile(ptx, registers, cubin, cause, cause_bytes - 1);
    if (status == SUCCESS)
        status = cuda.cuModuleLoad(&module, cubin);
    if (status == SUCCESS)
        status = cuda.cuModuleGetFunction(&kernel, module, "be_kernel");
    if (status != SUCCESS && !*cause)
        snprintf(cause, cause_bytes, "%s", error_text(status));
    return status == SUCCESS ? kernel : NULL;
}

unsigned be_cuda_resident_blocks(Kernel kernel, unsigned block_threads) {
    int blocks = 0;
    require(
        cuda.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, (int)block_threads, 0),
        "size a kernel's grid");
    return (unsigned)(blocks * cuda.multiprocessors);
}

void *be_cuda_allocate(size_t bytes) {
    void *block = NULL;
    if (bytes > cuda.free_bytes || cuda.cuMemAlloc_v2(&block, bytes) != SUCCESS)
        return NULL;
    cuda.free_bytes -= bytes;
    require(cuda.cuMemsetD8_v2(block, 0, bytes), "clear the GPU's memory");
    while (cuda.stream &&
           cuda.cuStreamQuery(NULL) == NOT_READY) /* our stream would not wait for it */
        continue;
    return block;
}

void be_cuda_free(void *block, size_t bytes) {
    if (block && cuda.cuMemFree_v2(block) == SUCCESS)
        cuda.free_bytes += bytes;
}

static void note_queued(Status status) {
    if (cuda.queued == SUCCESS)
        cuda.queued = status;
}

bool be_cuda_has_queued_all(void) {
    return cuda.queued == SUCCESS;
}

void be_cuda_use_stream(void *stream) {
    cuda.stream = stream;
}

void be_cuda_copy(void *to, const void *from, size_t bytes) {
    note_queued(cuda.cuMemcpyAsync(to, from, bytes, cuda.stream));
}

void be_cuda_upload(void *to, const void *from, size_t bytes) {
    note_queued(cuda.cuMemcpyHtoDAsync_v2(to, from, bytes, cuda.stream));
}

void be_cuda_download(void *to, const void *from, size_t bytes) {
    note_queued(cuda.cuMemcpyDtoHAsync_v2(to, from, bytes, cuda.stream));
}

void be_cuda_prefetch(Extent managed, bool to_gpu) {
    note_queued(cuda.cuMemPrefetchAsync(managed.start, managed.bytes,
                                        to_gpu ? cuda.device : THE_CPU, cuda.stream));
}

void be_cuda_launch(Kernel kernel, unsigned blocks, unsigned block_threads, bool needs_all_resident,
                    void **parameters) {
    note_queued(needs_all_resident
                    ? cuda.cuLaunchCooperativeKernel(kernel, blocks, 1, 1, block_threads, 1, 1, 0,
                                                     cuda.stream, parameters)
                    : cuda.cuLaunchKernel(kernel, blocks, 1, 1, block_threads, 1, 1, 0, cuda.stream,
                                          parameters, NULL));
}

/* Polling is as fast as the driver's own wait, and can give up. */
WaitOutcome be_cuda_wait(double limit_s) {
    double deadline_s = be_now_s() + limit_s;
    Status status = NOT_READY;
    while ((status = cuda.cuStreamQuery(cuda.stream)) == NOT_READY)
        if (limit_s > 0 && be_now_s() > deadline_s)
            return WAIT_TOO_LONG;
    note_queued(status);
    return cuda.queued == SUCCESS ? WAIT_DONE : WAIT_FAILED;
}

const char *be_cuda_error(void) {
    return error_text(cuda.queued);
}

void be_cuda_wait_for_moves(void) {
    if (be_cuda_wait(0) != WAIT_DONE)
        be_fail("CUDA cannot move data to or from the GPU: %s", be_cuda_error());
}
