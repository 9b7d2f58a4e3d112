// The device layer on the CUDA runtime. The compute stream is the calling thread's default stream
// (this folder is compiled with --default-stream per-thread), which is where a plain cudaMemcpy
// and a plain launch go.
#include "device.cuh"

#include <cstdio>

namespace {

const cudaMemcpyKind copy_kinds[] = {cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost,
                                     cudaMemcpyDeviceToDevice};

const char *why_unusable(cudaError_t error, const DeviceInfo &info) {
    static char text[320];
    switch (error) {
    case cudaErrorStubLibrary:
        return "the CUDA driver found is only the toolkit's stub (take its folder out of "
               "LD_LIBRARY_PATH)";
    case cudaErrorInsufficientDriver:
        if (info.driver_version == 0)
            return "no NVIDIA driver is installed (on a cluster, move from the login node to a GPU "
                   "node; elsewhere, install the driver)";
        snprintf(text, sizeof text,
                 "the driver supports CUDA %d.%d and this build needs %d (update the driver, or "
                 "build with an older toolkit)",
                 info.driver_version / 1000, info.driver_version % 1000 / 10,
                 info.runtime_version / 1000);
        return text;
    case cudaErrorNoDevice:
        return getenv("CUDA_VISIBLE_DEVICES")
                   ? "CUDA_VISIBLE_DEVICES hides every GPU (unset it, or ask the scheduler for a "
                     "GPU)"
                   : "the driver sees no GPU (ask the scheduler for one, or start the container "
                     "with --gpus or --nv; nvidia-smi should list it)";
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
        return "the driver's library does not match its kernel module (restart after a driver "
               "update, and take compatibility libraries out of LD_LIBRARY_PATH)";
    case cudaErrorDevicesUnavailable:
    case cudaErrorMemoryAllocation:
        return "the GPU is busy: another process holds it, or all its memory (wait, or choose "
               "another with --device; nvidia-smi lists the processes)";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
        snprintf(text, sizeof text,
                 "this program was built for another architecture than the %.100s's (build with "
                 "-DCMAKE_CUDA_ARCHITECTURES=%d%d%s)",
                 info.name, info.major, info.minor,
                 info.major < 5                      ? ", using CUDA 11"
                 : 10 * info.major + info.minor < 75 ? ", using CUDA 12 or older"
                                                     : "");
        return text;
    default:
        return cause(error);
    }
}

cudaStream_t cuda_stream(Device *device, Stream stream) {
    return static_cast<cudaStream_t>(device->streams[stream]);
}

__global__ void prove_launch() {}

cudaError_t start(int index, CudaDevice &device) {
    if (cudaError_t error = cudaSetDevice(index))
        return error;
    int urgent = 0; // so that a staged copy's kernel does not queue behind the work
    cudaDeviceGetStreamPriorityRange(nullptr, &urgent);
    for (Stream stream : {STREAM_UP, STREAM_DOWN}) {
        cudaStream_t created = nullptr;
        if (cudaError_t error =
                cudaStreamCreateWithPriority(&created, cudaStreamNonBlocking, urgent))
            return error;
        device.streams[stream] = created;
    }
    for (cudaEvent_t &event : device.events)
        if (cudaError_t error = cudaEventCreateWithFlags(&event, cudaEventDisableTiming))
            return error;
    prove_launch<<<1, 1>>>();
    if (cudaError_t error = cudaGetLastError())
        return error;
    return cudaDeviceSynchronize();
}

void close_device(Device *device) {
    libraries_stop(device);
    cudaFree(state_of(device).cublas.workspace);
    cudaFree(state_of(device).flush_buffer);
    for (cudaEvent_t event : state_of(device).events)
        cudaEventDestroy(event);
    cudaStreamDestroy(cuda_stream(device, STREAM_UP));
    cudaStreamDestroy(cuda_stream(device, STREAM_DOWN));
    delete &state_of(device);
}

const char *start_library(Device *device, Library library) {
    return library == LIBRARY_CUBLAS ? cublas_start(device) : libraries_start(device, library);
}

// Clears an error that the caller handles, so that the next launch does not report it again.
const char *handled(cudaError_t error) {
    if (error)
        cudaGetLastError();
    return cause(error);
}

const char *free_bytes(Device *, size_t *bytes) {
    size_t total_bytes = 0;
    return cause(cudaMemGetInfo(bytes, &total_bytes));
}

const char *allocate(Device *, MemoryKind kind, size_t bytes, void **memory) {
    return handled(kind == MEMORY_DEVICE   ? cudaMalloc(memory, bytes)
                   : kind == MEMORY_PINNED ? cudaMallocHost(memory, bytes)
                                           : cudaMallocManaged(memory, bytes));
}

void release(Device *, MemoryKind kind, void *memory) {
    if (memory)
        handled(kind == MEMORY_PINNED ? cudaFreeHost(memory) : cudaFree(memory));
}

const char *pin(Device *, void *memory, size_t bytes) {
    return handled(cudaHostRegister(memory, bytes, cudaHostRegisterDefault));
}

void unpin(Device *, void *memory) {
    handled(cudaHostUnregister(memory));
}

const char *finish(Device *device, Stream stream) {
    return cause(cudaStreamSynchronize(cuda_stream(device, stream)));
}

const char *finish_all(Device *) {
    return cause(cudaDeviceSynchronize());
}

const char *prefetch_to_host(Device *device, void *managed, size_t bytes) {
#if CUDART_VERSION >= 13000
    cudaError_t error = cudaMemPrefetchAsync(managed, bytes, {cudaMemLocationTypeHost, 0}, 0);
#else
    cudaError_t error = cudaMemPrefetchAsync(managed, bytes, cudaCpuDeviceId);
#endif
    return error ? cause(error) : finish(device, STREAM_COMPUTE);
}

const char *fill(Device *device, void *memory, int byte, size_t bytes) {
    cudaError_t error = cudaMemset(memory, byte, bytes);
    return error ? cause(error) : finish(device, STREAM_COMPUTE);
}

// Flushes by reading. Writing would leave dirty lines, which the next kernel would pay to evict.
const char *flush_cache(Device *device) {
    void *&flush_buffer = state_of(device).flush_buffer;
    size_t bytes = 3 * device->info.cache_bytes + (1 << 20);
    double amount = 0;
    const char *failure =
        flush_buffer ? nullptr : allocate(device, MEMORY_DEVICE, bytes, &flush_buffer);
    if (!failure)
        failure = launch_microbenchmark(device, CEILING_READ, flush_buffer, bytes, &amount);
    return failure ? failure : finish(device, STREAM_COMPUTE);
}

const char *copy(Device *, void *to, const void *from, size_t bytes, Direction way) {
    return cause(cudaMemcpy(to, from, bytes, copy_kinds[way]));
}

const char *queue_copy(Device *device, Stream stream, void *to, const void *from, size_t bytes,
                       Direction way) {
    return cause(cudaMemcpyAsync(to, from, bytes, copy_kinds[way], cuda_stream(device, stream)));
}

const char *signal_event(Device *device, Stream stream, int event) {
    return cause(cudaEventRecord(state_of(device).events[event], cuda_stream(device, stream)));
}

const char *stream_wait_event(Device *device, Stream stream, int event) {
    return cause(
        cudaStreamWaitEvent(cuda_stream(device, stream), state_of(device).events[event], 0));
}

const char *host_wait_event(Device *device, int event) {
    return cause(cudaEventSynchronize(state_of(device).events[event]));
}

} // namespace

const char *device_open(int index, DeviceInfo *info, Device **device) {
    static char text[96];
    int count = 0;
    *info = DeviceInfo{};
    cudaDriverGetVersion(&info->driver_version);
    info->runtime_version = CUDART_VERSION;
    if (cudaError_t error = cudaGetDeviceCount(&count))
        return why_unusable(error, *info);
    if (index >= count) {
        snprintf(text, sizeof text, "there is no GPU %d (the last is number %d)", index, count - 1);
        return text;
    }
    if (cudaError_t error = read_device_info(index, info))
        return why_unusable(error, *info);
    CudaDevice opened{{close_device,
                       start_library,
                       free_bytes,
                       allocate,
                       release,
                       pin,
                       unpin,
                       prefetch_to_host,
                       fill,
                       flush_cache,
                       copy,
                       queue_copy,
                       queue_pieces,
                       signal_event,
                       stream_wait_event,
                       host_wait_event,
                       finish,
                       finish_all,
                       launch_microbenchmark,
                       nullptr, // inexact
                       *info}};
    opened.streams[STREAM_COMPUTE] = cudaStreamPerThread;
    if (cudaError_t error = start(index, opened))
        return why_unusable(error, *info);
    *device = new CudaDevice{opened};
    return nullptr;
}

void device_add_variants(BeRegistrar *registrar) {
#define WORKLOAD(name, bits) name##_register(registrar);
#include "workloads/list.h"
}
