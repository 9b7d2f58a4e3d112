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
const char *multiply(const BeCall *call) {
    Product<T> p = product_of<T>(call);
    unsigned enough = gpu_of(call).multiprocessors * 3 / 4;
    if (tile_count(p, LargeTiling<T>::ROWS, LargeTiling<T>::COLUMNS) >= enough)
        launch_tiling<LargeTiling<T>>(p, AsItIs{}, stream_of(call));
    else
        launch_tiling<SmallTiling<T>>(p, AsItIs{}, stream_of(call));
    return launch_failure();
}

} // namespace

const char *matmul_double_buffered(const BeCall *call) {
    return with_real(call, [call](auto zero) { return multiply<decltype(zero)>(call); });
}
