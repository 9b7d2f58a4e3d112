// Running sums on the GPU. Their twin is cpu/scan.c.
//
// tuned: the array is read once. A block keeps its tile in shared memory and publishes the tile's
//        sum. It adds up those of the tiles before it, back to one that has published the sum of
//        all so far. This is Merrill and Garland's look-back, which CUB uses too. Memory would idle
//        while blocks wait for each other, so each also fetches a later tile into the L2 cache.
#include "patterns.cuh"
#include "workloads/scan/scan.h"

#include <cub/device/device_scan.cuh>
#include <cuda_pipeline.h>

namespace {

constexpr int TILE_THREADS = 256, PACKETS = 8, LINE_BYTES = 128;
template <typename T>
constexpr size_t TILE = size_t{TILE_THREADS} * PACKETS *Packet<T>::SIZE;

// Both start with all bits set, which is a NaN and means "not published yet". A sum that is NaN is
// published as infinity.
struct TileStatus {
    volatile double of_tile, so_far;
};

__device__ bool is_published(double sum) {
    return __double_as_longlong(sum) != -1;
}

__device__ void publish(volatile double &place, double sum) {
    if (threadIdx.x == 0)
        place = isnan(sum) ? INFINITY : sum;
}

// For one warp, whose lanes look at a tile each. Blocks start in order, so those tiles will come.
__device__ double sum_before(TileStatus *statuses, double of_tile) {
    publish(statuses[blockIdx.x].of_tile, of_tile);
    double before = 0;
    unsigned whole = 0; // the lanes that have found a sum of all so far
    for (long long tile = blockIdx.x - 1LL - threadIdx.x; !whole; tile -= WARP) {
        double own = 0, so_far = 0;
        while (tile >= 0 &&
               (so_far = statuses[tile].so_far, !is_published(own = statuses[tile].of_tile))) {
        }
        whole = __ballot_sync(WHOLE_WARP, is_published(so_far));
        unsigned nearest = __ffs(whole) - 1U;
        before += threadIdx.x < nearest ? own : threadIdx.x == nearest ? so_far : 0;
    }
    before = warp_sum(before);
    publish(statuses[blockIdx.x].so_far, before + of_tile);
    return before;
}

// Turns a warp's packets into running sums that go on from `sum`, and adds their total to that.
template <typename T>
__device__ void scan_packets(Packet<T> &packet, T &sum) {
    constexpr int SIZE = Packet<T>::SIZE;
    for (int i = 1; i < SIZE; i++)
        packet.values[i] += packet.values[i - 1];
    T so_far = packet.values[SIZE - 1];
    for (int distance = 1; distance < WARP; distance *= 2) {
        T earlier = __shfl_up_sync(WHOLE_WARP, so_far, distance);
        so_far += threadIdx.x % WARP >= distance ? earlier : 0;
    }
    T before = __shfl_up_sync(WHOLE_WARP, so_far, 1);
    for (T &value : packet.values)
        value += threadIdx.x % WARP > 0 ? sum + before : sum;
    sum += __shfl_sync(WHOLE_WARP, so_far, WARP - 1);
}

// A line for each thread. The last tile may not be whole.
template <typename T>
__device__ void prefetch_tile(const T *in, unsigned tiles_ahead) {
    static_assert(TILE<T> * sizeof(T) == TILE_THREADS * LINE_BYTES);
    const T *line = in + tiles_ahead * TILE<T> + threadIdx.x * LINE_BYTES / sizeof(T);
    if (blockIdx.x + tiles_ahead + 1 < gridDim.x)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(line));
}

template <typename T, bool IS_WHOLE>
__device__ void scan_tile(const T *in, T *out, size_t count, Packet<T> kept[][TILE_THREADS],
                          TileStatus *statuses, unsigned tiles_ahead) {
    constexpr int SIZE = Packet<T>::SIZE, WARPS = TILE_THREADS / WARP;
    __shared__ double of_warps[WARPS], before_tile;
    unsigned warp = threadIdx.x / WARP, first = (warp * PACKETS * WARP + threadIdx.x % WARP) * SIZE;
#pragma unroll
    for (unsigned p = 0, at = first; p < PACKETS; p++, at += WARP * SIZE) {
        if (IS_WHOLE)
            __pipeline_memcpy_async(&kept[p][threadIdx.x], in + at, sizeof(Packet<T>));
        for (int i = 0; i < SIZE && !IS_WHOLE; i++)
            kept[p][threadIdx.x].values[i] = at + i < count ? in[at + i] : 0;
    }
    __pipeline_commit();
    prefetch_tile(in, tiles_ahead);
    __pipeline_wait_prior(0);
    T sum = 0;
    for (int p = 0; p < PACKETS; p++) {
        Packet<T> packet = kept[p][threadIdx.x];
        for (T value : packet.values)
            sum += value;
    }
    sum = warp_sum(sum);
    if (threadIdx.x % WARP == 0)
        of_warps[warp] = sum;
    __syncthreads();
    if (warp == 0) {
        double before =
            sum_before(statuses, warp_sum(threadIdx.x < WARPS ? of_warps[threadIdx.x] : 0));
        if (threadIdx.x == 0)
            before_tile = before;
    }
    __syncthreads();
    double before = before_tile;
    for (unsigned earlier = 0; earlier < warp; earlier++)
        before += of_warps[earlier];
    sum = 0;
#pragma unroll 2
    for (unsigned p = 0, at = first; p < PACKETS; p++, at += WARP * SIZE) {
        Packet<T> packet = kept[p][threadIdx.x];
        scan_packets(packet, sum);
        for (T &value : packet.values)
            value += static_cast<T>(before);
        if (IS_WHOLE)
            *reinterpret_cast<Packet<T> *>(out + at) = packet;
        for (int i = 0; i < SIZE && !IS_WHOLE; i++)
            if (at + i < count)
                out[at + i] = packet.values[i];
    }
}

template <typename T>
__global__ void __launch_bounds__(TILE_THREADS)
    scan_tiles(const T *in, T *out, size_t count, TileStatus *statuses, unsigned tiles_ahead) {
    __shared__ Packet<T> kept[PACKETS][TILE_THREADS];
    size_t first = blockIdx.x * TILE<T>;
    if (count - first >= TILE<T>)
        scan_tile<T, true>(in + first, out + first, TILE<T>, kept, statuses, tiles_ahead);
    else
        scan_tile<T, false>(in + first, out + first, count - first, kept, statuses, tiles_ahead);
}

const char *open_tuned(BeCall *call) {
    return with_real(call, [call](auto zero) -> const char * {
        call->scratch_bytes =
            divide_up(call->problem->items, TILE<decltype(zero)>) * sizeof(TileStatus);
        return nullptr;
    });
}

const char *run_tuned(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        using T = decltype(zero);
        unsigned tiles = blocks_for(call->problem->items, TILE<T>);
        if (tiles > 1)
            cudaMemsetAsync(call->scratch, 0xFF, call->scratch_bytes, stream_of(call));
        scan_tiles<<<tiles, TILE_THREADS, 0, stream_of(call)>>>(
            buffer<T>(call, SCAN_IN), buffer<T>(call, SCAN_OUT), call->problem->items,
            static_cast<TileStatus *>(call->scratch), gpu_of(call).multiprocessors);
        return launch_failure();
    });
}

// With no scratch, CUB only says how much it needs.
const char *scan(const BeCall *call, size_t &scratch_bytes) {
    return with_real(call, [call, &scratch_bytes](auto zero) {
        using T = decltype(zero);
        return cause(cub::DeviceScan::InclusiveSum(
            call->scratch, scratch_bytes, buffer<T>(call, SCAN_IN), buffer<T>(call, SCAN_OUT),
            static_cast<int>(call->problem->items), stream_of(call)));
    });
}

const char *open_cub(BeCall *call) {
    return exceeds_cub_limit(call) ? exceeds_cub_limit(call) : scan(call, call->scratch_bytes);
}

const char *run_cub(const BeCall *call) {
    size_t scratch_bytes = call->scratch_bytes;
    return scan(call, scratch_bytes);
}

} // namespace

void scan_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "scan", "tuned", BE_GPU, REALS, 0,
         "one pass, in large tiles that look back", open_tuned, run_tuned, nullptr},
        {sizeof(BeVariant), "scan", "cub", BE_GPU, REALS, VARIANT_LIBRARY, "CUB", open_cub, run_cub,
         nullptr},
    };
    add_variants(registrar, variants);
}
