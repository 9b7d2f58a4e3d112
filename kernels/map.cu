// One formula on each element, on the GPU. Its twin is cpu/map.c.
//
// plain: a thread an element.
// tuned: each thread moves sixteen bytes at a time.
#include "patterns.cuh"
#include "workloads/map/map.h"

namespace {

template <MapOp OP, typename T>
__device__ T apply(T x, T y) {
    if constexpr (OP == MAP_TRIAD)
        return x + T{TRIAD_FACTOR} * y;
    else if constexpr (OP == MAP_EXP)
        return exp(x);
    else
        return x > T{0.5} ? 1 : 0;
}

template <MapOp OP, typename T>
__global__ void map_plain(const T *x, const T *y, T *out, size_t first, size_t end) {
    size_t i = first + thread_number();
    if (i < end)
        out[i] = apply<OP>(x[i], OP == MAP_TRIAD ? y[i] : 0);
}

const char *run_plain(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        using T = decltype(zero);
        MapOp op = shape_of<MapShape>(call).op;
        auto kernel = op == MAP_TRIAD ? map_plain<MAP_TRIAD, T>
                      : op == MAP_EXP ? map_plain<MAP_EXP, T>
                                      : map_plain<MAP_THRESHOLD, T>;
        kernel<<<blocks_for(call->count, THREADS), THREADS, 0, stream_of(call)>>>(
            buffer<T>(call, MAP_X), buffer<T>(call, MAP_Y), buffer<T>(call, MAP_OUT), call->first,
            call->first + call->count);
        return launch_failure();
    });
}

template <MapOp OP, typename T>
__global__ void map(const T *__restrict__ x, const T *__restrict__ y, T *__restrict__ out,
                    size_t count, bool aligned) {
    constexpr int SIZE = Packet<T>::SIZE;
    size_t first = thread_number() * SIZE;
    if (!aligned || first + SIZE > count) {
        for (size_t i = first; i < first + SIZE && i < count; i++)
            out[i] = apply<OP>(x[i], y[i]);
        return;
    }
    auto a = *reinterpret_cast<const Packet<T> *>(x + first),
         b = *reinterpret_cast<const Packet<T> *>(y + first);
    for (int i = 0; i < SIZE; i++)
        a.values[i] = apply<OP>(a.values[i], b.values[i]);
    *reinterpret_cast<Packet<T> *>(out + first) = a;
}

const char *run_tuned(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        using T = decltype(zero);
        MapOp op = shape_of<MapShape>(call).op;
        T *x = buffer<T>(call, MAP_X) + call->first, *out = buffer<T>(call, MAP_OUT) + call->first;
        T *y = op == MAP_TRIAD ? buffer<T>(call, MAP_Y) + call->first : x;
        auto kernel = op == MAP_TRIAD ? map<MAP_TRIAD, T>
                      : op == MAP_EXP ? map<MAP_EXP, T>
                                      : map<MAP_THRESHOLD, T>;
        kernel<<<blocks_for(call->count, THREADS * Packet<T>::SIZE), THREADS, 0, stream_of(call)>>>(
            x, y, out, call->count, packet_aligned(x));
        return launch_failure();
    });
}

} // namespace

void map_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "map", "plain", BE_GPU, REALS, BE_PLAIN, "a thread an element", nullptr,
         run_plain, nullptr},
        {sizeof(BeVariant), "map", "tuned", BE_GPU, REALS, 0, "sixteen bytes a thread", nullptr,
         run_tuned, nullptr},
    };
    add_variants(registrar, variants);
}
