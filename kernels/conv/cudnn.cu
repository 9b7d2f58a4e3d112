// cuDNN, with the algorithm that wins its own trials. Those are part of the plan. Products are true
// f32.
#include "../libraries.cuh"
#include "conv.cuh"

#if __has_include(<cudnn.h>)
#include <cudnn.h>
#include <map>
#include <tuple>
#include <vector>

#define CUDNN(name, ...) library_failure("cuDNN", ROUTINE(LIBRARY_CUDNN, name)(__VA_ARGS__))

namespace {

// These serve each variant that is opened in turn.
cudnnTensorDescriptor_t images, out;
cudnnFilterDescriptor_t weights;
cudnnConvolutionDescriptor_t layer;
cudnnConvolutionFwdAlgo_t algorithm;
size_t described_items;

cudnnHandle_t handle_of(const BeCall *call) {
    return static_cast<cudnnHandle_t>(library_handle(call, LIBRARY_CUDNN));
}

cudnnDataType_t type_of(const BeCall *call) {
    return call->problem->dtype == BE_F64 ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT;
}

// The default math may cut f32 to TF32. In f64 it loses nothing, and may use the tensor cores.
cudnnMathType_t math_of(const BeCall *call) {
    return call->problem->dtype == BE_F64 ? CUDNN_DEFAULT_MATH : CUDNN_FMA_MATH;
}

const char *describe_batch(const BeCall *call) {
    const auto [edge, channels, filters, kernel] = shape_of<ConvShape>(call);
    int items = static_cast<int>(described_items = call->count);
    RETURN_IF_FAILED(CUDNN(cudnnSetTensor4dDescriptor, images, CUDNN_TENSOR_NHWC, type_of(call),
                           items, channels, edge, edge));
    return CUDNN(cudnnSetTensor4dDescriptor, out, CUDNN_TENSOR_NHWC, type_of(call), items, filters,
                 edge, edge);
}

const char *describe(const BeCall *call) {
    const auto [edge, channels, filters, kernel] = shape_of<ConvShape>(call);
    if (!layer) {
        RETURN_IF_FAILED(CUDNN(cudnnCreateTensorDescriptor, &images));
        RETURN_IF_FAILED(CUDNN(cudnnCreateTensorDescriptor, &out));
        RETURN_IF_FAILED(CUDNN(cudnnCreateFilterDescriptor, &weights));
        RETURN_IF_FAILED(CUDNN(cudnnCreateConvolutionDescriptor, &layer));
    }
    RETURN_IF_FAILED(CUDNN(cudnnSetStream, handle_of(call), stream_of(call)));
    RETURN_IF_FAILED(CUDNN(cudnnSetFilter4dDescriptor, weights, type_of(call), CUDNN_TENSOR_NHWC,
                           filters, channels, kernel, kernel));
    RETURN_IF_FAILED(CUDNN(cudnnSetConvolution2dDescriptor, layer, kernel / 2, kernel / 2, 1, 1, 1,
                           1, CUDNN_CROSS_CORRELATION, type_of(call)));
    RETURN_IF_FAILED(CUDNN(cudnnSetConvolutionMathType, layer, math_of(call)));
    return describe_batch(call);
}

// cuDNN tries each algorithm with the layer's math and with its default math, and lists all those
// trials, quickest first. Only a trial with our math says how the algorithm will run. If it labels
// none so, as a GPU without TF32 may, the two are the same.
const char *find_winner(const BeCall *call, cudnnConvolutionFwdAlgo_t &winner) {
    int count = 0;
    RETURN_IF_FAILED(CUDNN(cudnnGetConvolutionForwardAlgorithmMaxCount, handle_of(call), &count));
    std::vector<cudnnConvolutionFwdAlgoPerf_t> trials(count);
    RETURN_IF_FAILED(CUDNN(cudnnFindConvolutionForwardAlgorithm, handle_of(call), images, weights,
                           layer, out, count, &count, trials.data()));
    trials.resize(count);
    for (cudnnMathType_t math : {math_of(call), CUDNN_DEFAULT_MATH}) {
        for (const cudnnConvolutionFwdAlgoPerf_t &trial : trials) {
            if (trial.status == CUDNN_STATUS_SUCCESS && trial.mathType == math) {
                winner = trial.algo;
                return nullptr;
            }
        }
    }
    return "cuDNN has no algorithm for this layer";
}

// The trials' winner is remembered for later rounds, as a program would remember it.
const char *open_cudnn(BeCall *call) {
    static std::map<std::tuple<int, int, int, int, size_t, int>, cudnnConvolutionFwdAlgo_t> winners;
    const ConvShape &shape = shape_of<ConvShape>(call);
    std::tuple<int, int, int, int, size_t, int> key{
        shape.edge, shape.channels, shape.filters, shape.kernel, call->count, call->problem->dtype};
    RETURN_IF_FAILED(describe(call));
    if (!winners.count(key)) {
        RETURN_IF_FAILED(find_winner(call, algorithm));
        winners[key] = algorithm;
    }
    algorithm = winners[key];
    return CUDNN(cudnnGetConvolutionForwardWorkspaceSize, handle_of(call), images, weights, layer,
                 out, algorithm, &call->scratch_bytes);
}

// A slice may want more workspace than the whole. The plainest algorithm needs none.
cudnnConvolutionFwdAlgo_t algorithm_for_slice(const BeCall *call) {
    size_t bytes = 0;
    bool fits = !CUDNN(cudnnGetConvolutionForwardWorkspaceSize, handle_of(call), images, weights,
                       layer, out, algorithm, &bytes) &&
                bytes <= call->scratch_bytes;
    return fits ? algorithm : CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
}

const char *run_cudnn(const BeCall *call) {
    if (call->count != described_items)
        RETURN_IF_FAILED(describe_batch(call));
    auto chosen = call->count == call->problem->items ? algorithm : algorithm_for_slice(call);
    return with_real(call, [&](auto zero) {
        using T = decltype(zero);
        const ConvShape &shape = shape_of<ConvShape>(call);
        size_t first = call->first * shape.edge * shape.edge;
        const T one = 1;
        return CUDNN(cudnnConvolutionForward, handle_of(call), &one, images,
                     buffer<T>(call, CONV_IMAGES) + first * shape.channels, weights,
                     call->buffers[CONV_WEIGHTS], layer, chosen, call->scratch, call->scratch_bytes,
                     &zero, out, buffer<T>(call, CONV_OUT) + first * shape.filters);
    });
}

} // namespace

void conv_register_cudnn(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "conv", "cudnn", BE_GPU, REALS, VARIANT_LIBRARY | USES(LIBRARY_CUDNN),
         "cuDNN", open_cudnn, run_cudnn, nullptr},
    };
    add_variants(registrar, variants);
}
#else
void conv_register_cudnn(BeRegistrar *) {}
#endif
