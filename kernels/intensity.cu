// The intensity, chains and transfer workloads on the GPU: a chain of dependent multiply-adds on
// each element. Its twin is cpu/intensity.c.
//
// plain: a thread for each element.
// tuned: a thread for four, moved as one packet, whose chains fill each other's waits.
#include "common.cuh"
#include "workloads/intensity/intensity.h"

namespace {

constexpr int THREADS = 128;

template <int COUNT>
__device__ void run_chains(float (&values)[COUNT], const IntensityShape &shape) {
    auto steps = static_cast<unsigned>(shape.steps);
#pragma unroll 32
    for (unsigned step = 0; step < steps; step++)
        for (float &x : values)
            x = x * shape.factor + shape.term;
}

// The first `packets` packets go to a thread each, and the rest of `count` one element a thread.
__global__ void step_all(const float *in, float *out, size_t packets, size_t count,
                         IntensityShape shape) {
    size_t thread = size_t{blockIdx.x} * THREADS + threadIdx.x;
    size_t element = thread + packets * (Packet<float>::SIZE - 1);
    if (thread < packets) {
        Packet<float> packet = reinterpret_cast<const Packet<float> *>(in)[thread];
        run_chains(packet.values, shape);
        reinterpret_cast<Packet<float> *>(out)[thread] = packet;
    } else if (element < count) {
        float value[] = {in[element]};
        run_chains(value, shape);
        out[element] = value[0];
    }
}

const char *launch(const BeCall *call, bool in_packets) {
    const float *in = buffer<float>(call, INTENSITY_IN) + call->first;
    float *out = buffer<float>(call, INTENSITY_OUT) + call->first;
    size_t packets = in_packets && packet_aligned(in) ? call->count / Packet<float>::SIZE : 0;
    size_t threads = call->count - packets * (Packet<float>::SIZE - 1);
    step_all<<<blocks_for(threads, THREADS), THREADS, 0, stream_of(call)>>>(
        in, out, packets, call->count, shape_of<IntensityShape>(call));
    return launch_failure();
}

const char *run_plain(const BeCall *call) {
    return launch(call, false);
}

// Packets would only leave lanes idle while there are too few elements to fill the GPU.
const char *run_tuned(const BeCall *call) {
    return launch(call, call->count >= size_t{2048} * gpu_of(call).multiprocessors);
}

} // namespace

void intensity_register(BeRegistrar *registrar) {
    static const char plain[] = "a thread an element", tuned[] = "a thread for four elements";
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "intensity", "plain", BE_GPU, BE_F32, BE_PLAIN, plain, nullptr,
         run_plain, nullptr},
        {sizeof(BeVariant), "intensity", "tuned", BE_GPU, BE_F32, 0, tuned, nullptr, run_tuned,
         nullptr},
        {sizeof(BeVariant), "chains", "plain", BE_GPU, BE_F32, BE_PLAIN, plain, nullptr, run_plain,
         nullptr},
        {sizeof(BeVariant), "chains", "tuned", BE_GPU, BE_F32, 0, tuned, nullptr, run_tuned,
         nullptr},
        {sizeof(BeVariant), "transfer", "tuned", BE_GPU, BE_F32, 0, tuned, nullptr, run_tuned,
         nullptr},
    };
    add_variants(registrar, variants);
}
