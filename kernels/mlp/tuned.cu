// The network with as few steps as possible, captured once as a CUDA graph and then replayed, so
// that the host pays for one launch and the gaps between kernels shrink.
#include "../matmul/double_buffered.cuh"
#include "mlp.cuh"

#include <cstring>
#include <memory>
#include <new>
#include <vector>

namespace {

// Beyond this, cuBLAS's large tiles win back their extra launches. The bound on the parameters
// also keeps the fused kernels' indices within 32 bits.
bool is_small(const Pass &pass) {
    return pass.rows <= 512 && pass.rows * pass.shape.parameters <= 512 << 20;
}

struct BiasAndRelu {
    const float *biases;
    __device__ float operator()(float sum, size_t column) const {
        return fmaxf(sum + biases[column], 0);
    }
};

// A very large product goes to our own matmul, which applies the bias and the ReLU on its way out
// and so saves a pass over the units. It needs nearly whole tiles, and enough to fill the GPU.
// It has no tf32.
bool queue_large_hidden_layer(const BeCall *call, const Pass &pass, size_t l) {
    using S = LargeTiling<float>;
    Dense dense = forward_product(pass, l);
    Product<float> p{dense.a, dense.b, dense.c, dense.m, dense.n, dense.k};
    if (call->problem->dtype == BE_TF32 || l == pass.last() ||
        4 * p.n < 3 * divide_up(p.n, S::COLUMNS) * S::COLUMNS ||
        tile_count(p, S::ROWS, S::COLUMNS) < 2U * gpu_of(call).multiprocessors)
        return false;
    launch_tiling<S>(p, BiasAndRelu{pass.biases_of(l)}, stream_of(call));
    return true;
}

const char *queue_forward(const BeCall *call, const Pass &pass) {
    bool head = head_fits(pass.shape), bias_pending = false;
    for (size_t l = 0; l + (head ? 1 : 0) <= pass.last(); l++) {
        if (is_small(pass)) {
            fused_forward(pass, l, stream_of(call));
        } else if (!queue_large_hidden_layer(call, pass, l)) {
            if (const char *failure = multiply_with_cublas(call, forward_product(pass, l)))
                return failure;
            bias_pending = head && l + 1 == pass.last();
            if (!bias_pending)
                add_bias(pass, l, stream_of(call));
        }
    }
    if (head)
        fused_head(call, pass, bias_pending);
    else
        finish_rows(pass, stream_of(call));
    return nullptr;
}

const char *queue_backward(const BeCall *call, const Pass &pass) {
    size_t top = pass.last() - (head_fits(pass.shape) ? 1 : 0);
    if (is_small(pass)) {
        for (size_t l = top; l > 0; l--)
            fused_backward(pass, l, stream_of(call));
        fused_gradients(pass, stream_of(call));
        return nullptr;
    }
    for (size_t l = top; l > 0; l--) {
        if (const char *failure = multiply_with_cublas(call, backward_product(pass, l)))
            return failure;
        gate_deltas(pass, l - 1, stream_of(call));
    }
    sum_biases_and_loss(pass, stream_of(call));
    for (size_t l = 0; l <= pass.last(); l++)
        if (const char *failure = multiply_with_cublas(call, gradient_product(pass, l)))
            return failure;
    return nullptr;
}

// A graph holds its addresses, so each slice of each set of buffers has its own.
struct CapturedGraph {
    BeCall call;
    cudaGraphExec_t graph;
};

struct State {
    std::vector<CapturedGraph> graphs;
    bool in_one_kernel;
    unsigned calls;
};

const char *queue_pass(const BeCall *call, const Pass &pass) {
    if (call->problem->dtype == BE_BF16)
        return queue_narrow_pass(call, multiply_with_cublas);
    if (const char *failure = queue_forward(call, pass))
        return failure;
    if (const char *failure = pass.shape.train ? queue_backward(call, pass) : nullptr)
        return failure;
    return launch_failure();
}

const char *capture(const BeCall *call, cudaGraphExec_t *executable) {
    cublas_for(call); // binds the handle to the stream before the capture starts
    if (cudaError_t error =
            cudaStreamBeginCapture(stream_of(call), cudaStreamCaptureModeThreadLocal))
        return cause(error);
    const char *failure = queue_pass(call, pass_of(call));
    cudaGraph_t graph = nullptr;
    cudaError_t error = cudaStreamEndCapture(stream_of(call), &graph);
    if (!failure)
        failure = cause(error ? error : cudaGraphInstantiateWithFlags(executable, graph, 0));
    if (graph)
        cudaGraphDestroy(graph);
    return failure;
}

} // namespace

const char *mlp_open_tuned(BeCall *call) {
    if (const char *refusal = mlp_open(call))
        return refusal;
    call->state = new (std::nothrow) State{{}, one_row_fits(call), 0};
    return call->state ? nullptr : "out of memory";
}

const char *mlp_run_tuned(const BeCall *call) {
    auto &[graphs, in_one_kernel, calls] = *static_cast<State *>(call->state);
    in_one_kernel = in_one_kernel && queue_one_row(call, calls);
    if (in_one_kernel)
        return nullptr;
    for (const CapturedGraph &captured : graphs)
        if (captured.call.first == call->first && captured.call.count == call->count &&
            memcmp(captured.call.buffers, call->buffers, sizeof call->buffers) == 0)
            return cause(cudaGraphLaunch(captured.graph, stream_of(call)));
    CapturedGraph captured{*call, nullptr};
    if (const char *failure = capture(call, &captured.graph))
        return failure;
    graphs.push_back(captured);
    return cause(cudaGraphLaunch(captured.graph, stream_of(call)));
}

void mlp_close_tuned(BeCall *call) {
    std::unique_ptr<State> state(static_cast<State *>(call->state));
    for (const CapturedGraph &captured : state->graphs)
        cudaGraphExecDestroy(captured.graph);
}
