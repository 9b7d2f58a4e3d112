// tuned: a matrix product of pixels' patches and filters, in tiles of shared memory. The patches
//        are never written out: each number is fetched from the image as its tile is loaded.
#include "conv.cuh"

PLAIN_RUNG(conv_plain)

namespace {

// A block computes TILE pixels by TILE filters, and each thread PATCH by PATCH of those.
constexpr int TILE = 64, PATCH = 4, DEPTH = 16, LOADS = TILE * DEPTH / THREADS;

template <typename T>
__global__ void convolve(ConvShape shape, const T *__restrict__ images,
                         const T *__restrict__ weights, T *__restrict__ out, int pixels) {
    __shared__ __align__(16) T patches[DEPTH][TILE + PATCH], filters[DEPTH][TILE + PATCH];
    const auto [edge, channels, filter_count, kernel] = shape;
    int first_pixel = blockIdx.x * TILE, first_filter = blockIdx.y * TILE,
        taps = kernel * kernel * channels;
    int lane = threadIdx.x % DEPTH, line = threadIdx.x / DEPTH, ys[LOADS], xs[LOADS];
    for (int load = 0; load < LOADS; load++) {
        int within = line + load * (THREADS / DEPTH);
        ys[load] = within < pixels - first_pixel ? (first_pixel + within) / edge % edge : -kernel;
        xs[load] = (first_pixel + static_cast<unsigned>(within)) % edge;
    }
    T sums[PATCH][PATCH] = {};
    for (int first_tap = 0; first_tap < taps; first_tap += DEPTH) {
        int tap = first_tap + lane, place = tap / channels;
        int down = place / kernel - kernel / 2, across = place % kernel - kernel / 2;
        for (int load = 0; load < LOADS; load++) {
            int within = line + load * (THREADS / DEPTH), y = ys[load] + down,
                x = xs[load] + across;
            bool inside = tap < taps && y >= 0 && y < edge && x >= 0 && x < edge;
            patches[lane][within] =
                inside ? images[(first_pixel + within + down * edge + across) * channels +
                                tap % channels]
                       : 0;
            filters[lane][within] = tap < taps && first_filter + within < filter_count
                                        ? weights[(first_filter + within) * taps + tap]
                                        : 0;
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < DEPTH; k++)
            for (int i = 0; i < PATCH; i++)
                for (int j = 0; j < PATCH; j++)
                    sums[i][j] += patches[k][line * PATCH + i] * filters[k][lane * PATCH + j];
        __syncthreads();
    }
    for (int i = 0; i < PATCH; i++)
        for (int j = 0; j < PATCH; j++)
            if (line * PATCH + i < pixels - first_pixel &&
                first_filter + lane * PATCH + j < filter_count)
                out[(first_pixel + line * PATCH + i) * filter_count + first_filter + lane * PATCH +
                    j] = sums[i][j];
}

const char *run_tuned(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        using T = decltype(zero);
        const ConvShape &shape = shape_of<ConvShape>(call);
        size_t image = size_t{1} * shape.edge * shape.edge, first = call->first * image,
               pixels = call->count * image;
        dim3 blocks(blocks_for(pixels, TILE), blocks_for(shape.filters, TILE));
        convolve<<<blocks, THREADS, 0, stream_of(call)>>>(
            shape, buffer<T>(call, CONV_IMAGES) + first * shape.channels,
            buffer<T>(call, CONV_WEIGHTS), buffer<T>(call, CONV_OUT) + first * shape.filters,
            static_cast<int>(pixels));
        return launch_failure();
    });
}

} // namespace

void conv_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "conv", "plain", BE_GPU, REALS, BE_PLAIN,
         "a thread for each number of the output", nullptr, conv_plain, nullptr},
        {sizeof(BeVariant), "conv", "tuned", BE_GPU, REALS, 0,
         "a tiled product of patches and filters", nullptr, run_tuned, nullptr},
    };
    add_variants(registrar, variants);
    conv_register_cudnn(registrar);
}
