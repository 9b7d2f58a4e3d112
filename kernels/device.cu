// The device layer on the CUDA runtime. The compute lane is the calling thread's default stream
// (this folder is compiled with --default-stream per-thread), which is where a plain cudaMemcpy
// and a plain launch go.
#include "cublas.cuh"
#include "inventory.cuh"

#include <cstdio>

namespace {

cudaStream_t streams[LANE_COUNT];
cudaEvent_t events[DEVICE_EVENTS];
DeviceLimits limits;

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

__global__ void prove_launch() {}

cudaError_t start(int index) {
    streams[LANE_COMPUTE] = cudaStreamPerThread;
    cudaError_t error = cudaSetDevice(index);
    for (Lane lane : {LANE_UP, LANE_DOWN})
        error = error ? error : cudaStreamCreateWithFlags(&streams[lane], cudaStreamNonBlocking);
    for (cudaEvent_t &event : events)
        error = error ? error : cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    if (error)
        return error;
    prove_launch<<<1, 1>>>();
    error = cudaGetLastError();
    return error ? error : cudaDeviceSynchronize();
}

// A refusal that the caller handles must not show up again at the next launch.
const char *handled(cudaError_t error) {
    if (error)
        cudaGetLastError();
    return cause(error);
}

} // namespace

const DeviceLimits &device_limits() {
    return limits;
}

const char *device_open(int index, DeviceInfo *info) {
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
    cudaError_t error = read_device_info(index, info, &limits);
    return why_unusable(error ? error : start(index), *info);
}

const char *device_open_libraries() {
    return cublas_open();
}

void device_close() {
    cublas_close();
    for (cudaEvent_t event : events)
        cudaEventDestroy(event);
    cudaStreamDestroy(streams[LANE_UP]);
    cudaStreamDestroy(streams[LANE_DOWN]);
}

void device_add_variants(BeRegistrar *registrar) {
    matmul_register(registrar);
    dot_register(registrar);
    sort_register(registrar);
    tree_register(registrar);
    mlp_register(registrar);
    intensity_register(registrar);
    branch_register(registrar);
}

const char *device_free_bytes(size_t *bytes) {
    size_t total_bytes = 0;
    return cause(cudaMemGetInfo(bytes, &total_bytes));
}

const char *device_allocate(MemoryKind kind, size_t bytes, void **memory) {
    return handled(kind == MEMORY_DEVICE   ? cudaMalloc(memory, bytes)
                   : kind == MEMORY_PINNED ? cudaMallocHost(memory, bytes)
                                           : cudaMallocManaged(memory, bytes));
}

void device_release(MemoryKind kind, void *memory) {
    if (memory)
        handled(kind == MEMORY_PINNED ? cudaFreeHost(memory) : cudaFree(memory));
}

const char *device_pin(void *memory, size_t bytes) {
    return handled(cudaHostRegister(memory, bytes, cudaHostRegisterDefault));
}

void device_unpin(void *memory) {
    handled(cudaHostUnregister(memory));
}

const char *device_bring_home(void *managed, size_t bytes) {
#if CUDART_VERSION >= 13000
    cudaError_t error = cudaMemPrefetchAsync(managed, bytes, {cudaMemLocationTypeHost, 0}, 0);
#else
    cudaError_t error = cudaMemPrefetchAsync(managed, bytes, cudaCpuDeviceId);
#endif
    return error ? cause(error) : device_finish(LANE_COMPUTE);
}

const char *device_fill(void *memory, int byte, size_t bytes) {
    cudaError_t error = cudaMemset(memory, byte, bytes);
    return error ? cause(error) : device_finish(LANE_COMPUTE);
}

const char *device_copy(void *to, const void *from, size_t bytes, Direction direction) {
    return cause(cudaMemcpy(to, from, bytes, copy_kinds[direction]));
}

const char *device_queue_copy(Lane lane, void *to, const void *from, size_t bytes,
                              Direction direction) {
    return cause(cudaMemcpyAsync(to, from, bytes, copy_kinds[direction], streams[lane]));
}

void *device_stream(Lane lane) {
    return streams[lane];
}

const char *device_signal(Lane lane, int event) {
    return cause(cudaEventRecord(events[event], streams[lane]));
}

const char *device_hold_lane(Lane lane, int event) {
    return cause(cudaStreamWaitEvent(streams[lane], events[event], 0));
}

const char *device_hold_host(int event) {
    return cause(cudaEventSynchronize(events[event]));
}

const char *device_finish(Lane lane) {
    return cause(cudaStreamSynchronize(streams[lane]));
}

const char *device_finish_all() {
    return cause(cudaDeviceSynchronize());
}
