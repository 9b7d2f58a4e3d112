// A second opinion on the harness: the modes and situations written out directly, with their own
// memory, copies and clock. It prints the median seconds of each. For the modes, matmul, dot and
// sort call NVIDIA's libraries. All else borrows the tuned variants and the inputs, and nothing
// more.
//
// usage: standalone modes|situations WORKLOAD SIZE

#include <algorithm>
#include <chrono>
#include <cub/device/device_radix_sort.cuh>
#include <cublas_v2.h>
#include <functional>
#include <sys/mman.h>
#include <vector>

extern "C" {
#include "core/machine/machine.h"
#include "core/machine/threads.h"
#include "core/measure/instance.h"
}

namespace {

constexpr size_t SLOT_BYTES = 16 << 20, OWN_SLICES = 5;

struct Array {
    bool in, per_item;
    size_t bytes;
    char *ordinary, *pinned, *managed, *device;
    bool is_model;
};

std::vector<Array> arrays;
size_t items;
cudaStream_t up, down, compute = cudaStreamPerThread;
cudaEvent_t ready[2 * OWN_SLICES], slot_free[4], arrived[64];
char *slots;
std::function<void(char *Array::*where, size_t first, size_t count)> launch;

void parallel_copy(char *to, const char *from, size_t bytes) {
#pragma omp parallel for schedule(dynamic)
    for (size_t at = 0; at < bytes; at += 65536)
        memcpy(to + at, from + at, std::min<size_t>(65536, bytes - at));
}

using Step = std::function<void()>;

double now_s() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

// Of the calls after the first two.
double median_s(
    const Step &call, const Step &before = [] {}, int calls = 9) {
    std::vector<double> times;
    for (int i = 0; i < calls; i++) {
        before();
        double start_s = now_s();
        call();
        times.push_back(now_s() - start_s);
    }
    std::sort(times.begin() + 2, times.end());
    return times[calls / 2 + 1];
}

void call_resident(int calls) {
    for (int i = 0; i < calls; i++)
        launch(&Array::device, 0, items);
    cudaStreamSynchronize(compute);
}

void in_one_piece(char *Array::*host) {
    for (Array &array : arrays)
        if (array.in)
            cudaMemcpy(array.device, array.*host, array.bytes, cudaMemcpyHostToDevice);
    launch(&Array::device, 0, items);
    for (Array &array : arrays)
        if (!array.in)
            cudaMemcpy(array.*host, array.device, array.bytes, cudaMemcpyDeviceToHost);
}

void staged_up(const Array &array, size_t first, size_t end) {
    for (static size_t turn; first < end; first += SLOT_BYTES, turn = (turn + 1) % 4) {
        size_t bytes = std::min(SLOT_BYTES, end - first);
        cudaEventSynchronize(slot_free[turn]);
        parallel_copy(slots + turn * SLOT_BYTES, array.ordinary + first, bytes);
        cudaMemcpyAsync(array.device + first, slots + turn * SLOT_BYTES, bytes,
                        cudaMemcpyHostToDevice, up);
        cudaEventRecord(slot_free[turn], up);
    }
}

// Downloads land in the pinned copy, and the host takes each piece on as soon as it is there.
struct Download {
    const Array *array;
    size_t first, bytes;
};
std::vector<Download> downloads;

void staged_down(const Array &array, size_t first, size_t end) {
    for (; first < end; first += SLOT_BYTES) {
        size_t bytes = std::min(SLOT_BYTES, end - first);
        cudaMemcpyAsync(array.pinned + first, array.device + first, bytes, cudaMemcpyDeviceToHost,
                        down);
        cudaEventRecord(arrived[downloads.size() % 64], down);
        downloads.push_back({&array, first, bytes});
    }
}

void copy_out_downloads() {
    for (size_t i = 0; i < downloads.size(); i++) {
        auto [array, first, bytes] = downloads[i];
        cudaEventSynchronize(arrived[i % 64]);
        parallel_copy(array->ordinary + first, array->pinned + first, bytes);
    }
    downloads.clear();
}

// The first and last slices are half as long as the rest.
void in_slices(bool staged, size_t slices) {
    auto start = [&](size_t s) {
        return s == 0 ? 0 : s == slices ? items : items * (2 * s - 1) / (2 * slices - 2);
    };
    auto move = [&](bool in, size_t s) {
        for (Array &a : arrays) {
            size_t each = a.bytes / items, first = a.per_item ? start(s) * each : 0,
                   end = a.per_item ? start(s + 1) * each : a.bytes;
            if (a.in != in || (!a.per_item && s != (in ? 0 : slices - 1)))
                continue;
            if (staged)
                (in ? staged_up : staged_down)(a, first, end);
            else
                cudaMemcpyAsync((in ? a.device : a.pinned) + first,
                                (in ? a.pinned : a.device) + first, end - first, cudaMemcpyDefault,
                                in ? up : down);
        }
    };
    for (size_t s = 0; s <= slices; s++) {
        if (s < slices) {
            move(true, s);
            cudaEventRecord(ready[2 * s], up);
            cudaStreamWaitEvent(compute, ready[2 * s], 0);
            launch(&Array::device, start(s), start(s + 1) - start(s));
            cudaEventRecord(ready[2 * s + 1], compute);
        }
        if (s > 0) {
            cudaStreamWaitEvent(down, ready[2 * s - 1], 0);
            move(false, s - 1);
        }
    }
    copy_out_downloads();
    cudaDeviceSynchronize();
}

// Managed pages migrate to the GPU at a rate that depends on how many threads touched them.
void host_writes_managed(bool in_parallel) {
    for (Array &array : arrays) {
        if (in_parallel)
            parallel_copy(array.managed, array.ordinary, array.bytes);
        else
            memcpy(array.managed, array.ordinary, array.bytes);
    }
}

void call_managed() {
    launch(&Array::managed, 0, items);
    cudaDeviceSynchronize();
    for (Array &array : arrays)
        for (size_t at = 0; at < array.bytes && !array.in; at += 4096)
            static_cast<void>(static_cast<volatile char *>(array.managed)[at] == 0);
}

// As NumPy's arrays are.
char *in_huge_pages(size_t bytes) {
    size_t whole = (bytes / (2 << 20) + 1) * (2 << 20);
    void *memory = aligned_alloc(2 << 20, whole);
    madvise(memory, whole, MADV_HUGEPAGE);
    return static_cast<char *>(memory);
}

void allocate(const Instance &instance) {
    for (size_t b = 0; b < instance.problem.buffer_count; b++) {
        unsigned roles = instance.problem.buffer_roles[b];
        Array array = {(roles & BE_IN) != 0, (roles & BE_PER_ITEM) != 0,
                       be_buffer_bytes(&instance.problem, b)};
        array.is_model = roles & BE_MODEL;
        array.ordinary = in_huge_pages(array.bytes);
        cudaMallocHost(&array.pinned, array.bytes);
        cudaMallocManaged(&array.managed, array.bytes);
        cudaMalloc(&array.device, array.bytes);
        for (char *to : {array.ordinary, array.pinned})
            parallel_copy(to, instance.host + instance.offsets[b], array.bytes);
        arrays.push_back(array);
    }
    cudaMallocHost(&slots, 4 * SLOT_BYTES);
    for (cudaStream_t *stream : {&up, &down})
        cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
    for (cudaEvent_t &event : ready)
        cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    for (cudaEvent_t &event : arrived)
        cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    for (cudaEvent_t &event : slot_free)
        cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
}

bool use_library(const char *workload) {
    static cublasHandle_t handle;
    static void *scratch;
    static size_t scratch_bytes = 8 * items + (1 << 20);
    static const float one = 1, zero = 0;
    cublasCreate(&handle);
    cublasSetStream(handle, compute);
    cudaMalloc(&scratch, scratch_bytes);
    auto at = [](size_t b, char *Array::*where) {
        return reinterpret_cast<float *>(arrays[b].*where);
    };
    int n = static_cast<int>(items);
    if (same(workload, "matmul")) {
        launch = [=](char *Array::*where, size_t first, size_t count) {
            cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, count, n, &one, at(1, where), n,
                        at(0, where) + first * n, n, &zero, at(2, where) + first * n, n);
        };
    } else if (same(workload, "dot")) { // a slice overwrites the sum, which costs the same
        cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
        launch = [=](char *Array::*where, size_t first, size_t count) {
            cublasSdot(handle, count, at(0, where) + first, 1, at(1, where) + first, 1,
                       at(2, where));
        };
    } else if (same(workload, "sort")) {
        launch = [=](char *Array::*where, size_t, size_t) {
            cub::DeviceRadixSort::SortKeys(
                scratch, scratch_bytes, reinterpret_cast<unsigned *>(at(0, where)),
                reinterpret_cast<unsigned *>(at(1, where)), n, 0, 32, compute);
        };
    }
    return launch != nullptr;
}

void borrow_kernel(const Machine &machine, const Instance &instance) {
    const BeVariant *tuned =
        registry_variant(&machine.registry, instance.workload, BE_F32, BE_GPU, "tuned");
    static BeCall call = {sizeof call, &instance.problem};
    call.stream = compute;
    call.device = machine.gpu;
    machine_grant_libraries(machine.gpu, tuned->traits);
    if (tuned->open)
        tuned->open(&call);
    cudaMalloc(&call.scratch, call.scratch_bytes);
    launch = [=](char *Array::*where, size_t first, size_t count) {
        for (size_t b = 0; b < arrays.size(); b++)
            call.buffers[b] = arrays[b].*where;
        call.first = first;
        call.count = count;
        tuned->run(&call);
    };
}

void time_modes(const Machine &machine, const Instance &instance) {
    if (!use_library(instance.workload->base.name))
        borrow_kernel(machine, instance);
    size_t slices = instance.workload->base.traits & BE_SLICEABLE ? OWN_SLICES : 1;
    printf("pageable %g\n", median_s([] { in_one_piece(&Array::ordinary); }));
    printf("pinned %g\n", median_s([] { in_one_piece(&Array::pinned); }));
    printf("resident %g\n", median_s([] { call_resident(1); }));
    printf("staged %g\n", median_s([=] { in_slices(true, slices); }));
    if (slices > 1)
        printf("overlapped %g\n", median_s([=] { in_slices(false, slices); }));
    printf("managed %g\n", median_s(call_managed, [] { host_writes_managed(false); }));
    printf("managed-by-all-threads %g\n",
           median_s(call_managed, [] { host_writes_managed(true); }));
}

BeCall on_cpu;

__global__ void read_all(int *numbers, size_t count) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        if (numbers[i] != 0)
            numbers[i] = 0;
}

void empty_gpu_cache() {
    constexpr size_t bytes = 512 << 20;
    static int *other;
    if (!other)
        cudaMalloc(&other, bytes);
    read_all<<<4096, 256, 0, compute>>>(other, bytes / sizeof *other);
    cudaStreamSynchronize(compute);
}

void flush_line(const char *line) {
#if defined(__aarch64__)
    asm volatile("dc civac, %0; dsb sy" : : "r"(line) : "memory");
#else
    asm volatile("clflush (%0)" : : "r"(line) : "memory");
#endif
}

void empty_cpu_caches(int threads) {
    std::vector<std::pair<void *, size_t>> all = {{on_cpu.scratch, on_cpu.scratch_bytes},
                                                  {on_cpu.state, on_cpu.state_bytes}};
    for (const Array &array : arrays)
        all.emplace_back(array.ordinary, array.bytes);
    for (const auto &memory : all) {
#pragma omp parallel for num_threads(threads)
        for (size_t at = 0; at < memory.second; at += 64)
            flush_line(static_cast<char *>(memory.first) + at);
    }
    __sync_synchronize();
}

void work_and_write_inputs() {
    for (double start_s = now_s(); now_s() < start_s + 0.02;)
        ;
    for (const Array &array : arrays) {
        volatile unsigned *words = reinterpret_cast<unsigned *>(array.ordinary);
        for (size_t i = 0; array.in && !array.is_model && i < array.bytes / 4; i++)
            words[i] = words[i];
    }
}

void time_situations(const char *mode, const Step &call, const Step &make_cold) {
    printf("hot %s %g\n", mode,
           median_s(
               call, [] {}, 301));
    printf("cold %s %g\n", mode, median_s(call, make_cold, 31));
    printf("occasional %s %g\n", mode, median_s(call, work_and_write_inputs, 15));
}

void time_both_sides(const Machine &machine, const Instance &instance) {
    const BeVariant *tuned =
        registry_variant(&machine.registry, instance.workload, BE_F32, BE_CPU, "tuned");
    on_cpu = {sizeof on_cpu, &instance.problem};
    on_cpu.count = items;
    on_cpu.threads = machine.threads;
    if (tuned->open)
        tuned->open(&on_cpu);
    on_cpu.scratch = in_huge_pages(on_cpu.scratch_bytes);
    for (size_t b = 0; b < arrays.size(); b++)
        on_cpu.buffers[b] = arrays[b].ordinary;
    threads_enter(machine.threads);
    time_situations(
        "host", [=] { tuned->run(&on_cpu); }, [] { empty_cpu_caches(on_cpu.threads); });
    threads_leave(machine.threads);

    threads_enter(0);
    borrow_kernel(machine, instance);
    time_situations(
        "pageable", [] { in_one_piece(&Array::ordinary); },
        [] { empty_cpu_caches(1), empty_gpu_cache(); });
    time_situations(
        "resident", [] { call_resident(1); }, empty_gpu_cache);
    printf("hot queued %g\n", median_s([] { call_resident(200); }) / 200);
}

} // namespace

int main(int count, char **arguments) {
    static Machine machine;
    MachineChoices choices = {};
    Job job = {};
    Instance instance;
    Error error = {EXIT_USAGE, "usage: standalone modes|situations WORKLOAD SIZE"};
    choices.require_gpu = true;
    job.seed = 1;
    if (count != 4 || !settings_set(&job.settings, "size", arguments[3]) ||
        !machine_open_cpu(&machine, &choices, &error) ||
        !machine_open_gpu(&machine, &choices, &error) ||
        !registry_find(&machine.registry, arguments[2], &job.workload, &error) ||
        !instance_describe(&instance, &job, &error) || !instance_fill(&instance, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return error.status;
    }
    items = instance.problem.items;
    allocate(instance);
    (same(arguments[1], "modes") ? time_modes : time_both_sides)(machine, instance);
    cudaError_t failure = cudaDeviceSynchronize();
    fputs(failure ? cudaGetErrorString(failure) : "", stderr);
    return failure != cudaSuccess;
}
