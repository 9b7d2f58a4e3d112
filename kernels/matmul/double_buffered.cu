// Rung 5 as a variant. The kernel is in double_buffered.cuh, since the network uses it too.
#include "double_buffered.cuh"

namespace {

struct AsItIs {
    template <typename T>
    __device__ T operator()(T sum, size_t /* column */) const {
        return sum;
    }
};

// Large tiles reuse more, but there must be enough of them to occupy every multiprocessor.
template <typename T>
struct DoubleBuffered {
    static void launch(Product<T> p, cudaStream_t stream) {
        unsigned enough = device_limits().multiprocessors * 3 / 4;
        if (tile_count(p, LargeTiling<T>::ROWS, LargeTiling<T>::COLUMNS) >= enough)
            launch_tiling<LargeTiling<T>>(p, AsItIs{}, stream);
        else
            launch_tiling<SmallTiling<T>>(p, AsItIs{}, stream);
    }
};

} // namespace

const char *matmul_double_buffered(const BeCall *call) {
    return run_rung<DoubleBuffered>(call);
}
