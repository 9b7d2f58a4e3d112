// plain: a thread for each number of the output.
// tuned: a matrix product of pixels' patches and filters, in tiles of shared memory. The patches
//        are never written out: each number is fetched from the image as its tile is loaded,
//        which happens while the tile before is in use.
#include "conv.cuh"

namespace {

template <typename T>
__global__ void convolve_plain(ConvShape shape, const T *images, const T *weights, T *out,
                               size_t count) {
    const auto [edge, channels, filters, kernel] = shape;
    size_t i = thread_number();
    if (i >= count)
        return;
    size_t filter = i % filters, pixel = i / filters, image = pixel / edge / edge;
    int row = static_cast<int>(pixel / edge % edge), column = static_cast<int>(pixel % edge);
    T sum = 0;
    for (int tap = 0; tap < kernel * kernel; tap++) {
        int y = row + tap / kernel - kernel / 2, x = column + tap % kernel - kernel / 2;
        if (y < 0 || y >= edge || x < 0 || x >= edge)
            continue;
        for (int c = 0; c < channels; c++)
            sum += images[((image * edge + y) * edge + x) * channels + c] *
                   weights[(filter * kernel * kernel + tap) * channels + c];
    }
    out[i] = sum;
}

const char *run_plain(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        using T = decltype(zero);
        const ConvShape &shape = shape_of<ConvShape>(call);
        size_t first_pixel = call->first * shape.edge * shape.edge,
               count = call->count * shape.edge * shape.edge * shape.filters;
        convolve_plain<<<blocks_for(count, THREADS), THREADS, 0, stream_of(call)>>>(
            shape, buffer<T>(call, CONV_IMAGES) + first_pixel * shape.channels,
            buffer<T>(call, CONV_WEIGHTS), buffer<T>(call, CONV_OUT) + first_pixel * shape.filters,
            count);
        return launch_failure();
    });
}

// A block computes a tile of pixels by FILTERS filters, and each thread ROWS by PATCH of those.
constexpr int FILTERS = 64, PATCH = 4, DEPTH = 16, LINES = THREADS / DEPTH;

template <typename T>
struct alignas(16) Patch {
    T values[PATCH];
};

// A thread's part of the next tiles, on its way from global memory to shared. It is one tap of
// every LINES-th pixel and filter.
template <typename T, int ROWS>
struct Loader {
    ConvShape shape;
    int first_pixel, first_filter, ys[ROWS], xs[ROWS];
    T of_pixels[ROWS], of_filters[PATCH];

    __device__ Loader(ConvShape shape, int pixels)
        : shape(shape), first_pixel(blockIdx.x * ROWS * LINES + threadIdx.x / DEPTH),
          first_filter(blockIdx.y * FILTERS + threadIdx.x / DEPTH) {
        for (int i = 0; i < ROWS; i++) {
            unsigned pixel = first_pixel + static_cast<unsigned>(i * LINES);
            ys[i] = pixel < pixels ? pixel / shape.edge % shape.edge : -shape.kernel;
            xs[i] = pixel % shape.edge;
        }
    }

    __device__ void load(const T *__restrict__ images, const T *__restrict__ weights, int tap) {
        const auto [edge, channels, filters, kernel] = shape;
        int taps = kernel * kernel * channels, place = tap / channels;
        int down = place / kernel - kernel / 2, across = place % kernel - kernel / 2;
        int shift = (down * edge + across) * channels + tap % channels;
        for (int i = 0; i < ROWS; i++) {
            bool inside = tap < taps && static_cast<unsigned>(ys[i] + down) < edge &&
                          static_cast<unsigned>(xs[i] + across) < edge;
            of_pixels[i] = inside ? images[(first_pixel + i * LINES) * channels + shift] : 0;
        }
        for (int i = 0, filter = first_filter; i < PATCH; i++, filter += LINES)
            of_filters[i] = tap < taps && filter < filters ? weights[filter * taps + tap] : 0;
    }
};

template <typename T, int ROWS>
__global__ void __launch_bounds__(THREADS)
    convolve(ConvShape shape, const T *__restrict__ images, const T *__restrict__ weights,
             T *__restrict__ out, int pixels) {
    __shared__ Patch<T> patches[DEPTH][ROWS * LINES / PATCH + 1],
        filters[DEPTH][FILTERS / PATCH + 1];
    int lane = threadIdx.x % DEPTH, line = threadIdx.x / DEPTH;
    Loader<T, ROWS> loader(shape, pixels);
    T sums[ROWS][PATCH] = {};
    loader.load(images, weights, lane);
    for (int tap = 0; tap < shape.kernel * shape.kernel * shape.channels; tap += DEPTH) {
        for (int i = 0; i < ROWS; i++)
            patches[lane][(line + i * LINES) / PATCH].values[line % PATCH] = loader.of_pixels[i];
        for (int i = 0; i < PATCH; i++)
            filters[lane][(line + i * LINES) / PATCH].values[line % PATCH] = loader.of_filters[i];
        __syncthreads();
        loader.load(images, weights, tap + DEPTH + lane);
#pragma unroll
        for (int k = 0; k < DEPTH; k++) {
            Patch<T> across = filters[k][lane];
            for (int first = 0; first < ROWS; first += PATCH) {
                Patch<T> down = patches[k][(line * ROWS + first) / PATCH];
                for (int i = 0; i < PATCH * PATCH; i++)
                    sums[first + i / PATCH][i % PATCH] +=
                        down.values[i / PATCH] * across.values[i % PATCH];
            }
        }
        __syncthreads();
    }
    unsigned pixel = (blockIdx.x * LINES + line) * ROWS,
             filter = blockIdx.y * FILTERS + lane * PATCH;
#pragma unroll
    for (int i = 0; i < ROWS * PATCH; i++)
        if (pixel + i / PATCH < pixels && filter + i % PATCH < shape.filters)
            out[(pixel + i / PATCH) * shape.filters + filter + i % PATCH] =
                sums[i / PATCH][i % PATCH];
}

// Taller tiles load less for their arithmetic, if there are enough of them to fill the GPU.
const char *run_tuned(const BeCall *call) {
    return with_real(call, [call](auto zero) {
        using T = decltype(zero);
        const ConvShape &shape = shape_of<ConvShape>(call);
        size_t image = size_t{1} * shape.edge * shape.edge, first = call->first * image,
               pixels = call->count * image;
        unsigned across = blocks_for(shape.filters, FILTERS);
        bool tall = divide_up(pixels, 8 * LINES) * across >= 2U * gpu_of(call).multiprocessors;
        auto kernel = tall ? convolve<T, 8> : convolve<T, 4>;
        kernel<<<dim3(blocks_for(pixels, (tall ? 8 : 4) * LINES), across), THREADS, 0,
                 stream_of(call)>>>(shape, buffer<T>(call, CONV_IMAGES) + first * shape.channels,
                                    buffer<T>(call, CONV_WEIGHTS),
                                    buffer<T>(call, CONV_OUT) + first * shape.filters,
                                    static_cast<int>(pixels));
        return launch_failure();
    });
}

} // namespace

void conv_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "conv", "plain", BE_GPU, REALS, BE_PLAIN,
         "a thread for each number of the output", nullptr, run_plain, nullptr},
        {sizeof(BeVariant), "conv", "tuned", BE_GPU, REALS, 0,
         "a tiled product of patches and filters", nullptr, run_tuned, nullptr},
    };
    add_variants(registrar, variants);
    conv_register_cudnn(registrar);
}
