// A second opinion on the harness: the six modes written out directly, with their own memory,
// copies and clock. It prints the median seconds of each. matmul, dot and sort call NVIDIA's
// libraries; the other workloads have no library, so they borrow the tuned kernel and the inputs,
// and nothing else.
//
// usage: standalone WORKLOAD SIZE

#include <algorithm>
#include <chrono>
#include <cub/device/device_radix_sort.cuh>
#include <cublas_v2.h>
#include <functional>
#include <sys/mman.h>
#include <vector>

extern "C" {
#include "machine/machine.h"
#include "measure/instance.h"
}

namespace {

constexpr size_t SLOT_BYTES = 16 << 20, OWN_SLICES = 5;

struct Array {
    bool in, per_item;
    size_t bytes;
    char *ordinary, *pinned, *managed, *device;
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

double median_s(
    const std::function<void()> &call, const std::function<void()> &before = [] {}) {
    std::vector<double> times;
    for (int i = 0; i < 9; i++) {
        before();
        auto start = std::chrono::steady_clock::now();
        call();
        cudaDeviceSynchronize();
        times.push_back(
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin() + 2, times.end());
    return times[5];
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
struct Arrival {
    const Array *array;
    size_t first, bytes;
};
std::vector<Arrival> arrivals;

void staged_down(const Array &array, size_t first, size_t end) {
    for (; first < end; first += SLOT_BYTES) {
        size_t bytes = std::min(SLOT_BYTES, end - first);
        cudaMemcpyAsync(array.pinned + first, array.device + first, bytes, cudaMemcpyDeviceToHost,
                        down);
        cudaEventRecord(arrived[arrivals.size() % 64], down);
        arrivals.push_back({&array, first, bytes});
    }
}

void take_arrivals() {
    for (size_t i = 0; i < arrivals.size(); i++) {
        auto [array, first, bytes] = arrivals[i];
        cudaEventSynchronize(arrived[i % 64]);
        parallel_copy(array->ordinary + first, array->pinned + first, bytes);
    }
    arrivals.clear();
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
    take_arrivals();
}

// How the pages came to the host decides how quickly they leave it again.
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

void allocate(const Instance &instance) {
    for (size_t b = 0; b < instance.problem.buffer_count; b++) {
        unsigned roles = instance.problem.buffer_roles[b];
        Array array = {(roles & BE_IN) != 0, (roles & BE_PER_ITEM) != 0,
                       be_buffer_bytes(&instance.problem, b)};
        array.ordinary =
            static_cast<char *>(aligned_alloc(2 << 20, (array.bytes / (2 << 20) + 1) * (2 << 20)));
        madvise(array.ordinary, array.bytes, MADV_HUGEPAGE); // as NumPy does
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
    } else if (same(workload, "dot")) { // a slice's sum replaces the last one's, which takes as
                                        // long as adding it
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

} // namespace

int main(int count, char **arguments) {
    static Machine machine;
    MachineChoices choices = {};
    Job job = {};
    Instance instance;
    Error error = {EXIT_USAGE, "usage: standalone WORKLOAD SIZE"};
    choices.require_gpu = true;
    job.seed = 1;
    if (count != 3 || !settings_set(&job.settings, "size", arguments[2]) ||
        !machine_open_cpu(&machine, &choices, &error) ||
        !machine_open_gpu(&machine, &choices, &error) ||
        !registry_find(&machine.registry, arguments[1], &job.workload, &error) ||
        !instance_describe(&instance, &job, &error) || !instance_fill(&instance, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return error.status;
    }
    items = instance.problem.items;
    allocate(instance);
    if (!use_library(arguments[1]))
        borrow_kernel(machine, instance);
    size_t slices = job.workload->base.traits & BE_SLICEABLE ? OWN_SLICES : 1;
    printf("pageable %g\n", median_s([] { in_one_piece(&Array::ordinary); }));
    printf("pinned %g\n", median_s([] { in_one_piece(&Array::pinned); }));
    printf("resident %g\n", median_s([] { launch(&Array::device, 0, items); }));
    printf("staged %g\n", median_s([=] { in_slices(true, slices); }));
    if (slices > 1)
        printf("overlapped %g\n", median_s([=] { in_slices(false, slices); }));
    printf("managed %g\n", median_s(call_managed, [] { host_writes_managed(false); }));
    printf("managed-by-all-threads %g\n",
           median_s(call_managed, [] { host_writes_managed(true); }));
    cudaError_t failure = cudaDeviceSynchronize();
    fputs(failure ? cudaGetErrorString(failure) : "", stderr);
    return failure != cudaSuccess;
}
