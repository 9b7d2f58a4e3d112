#include "cublas.cuh"
#include "device.cuh"

// With a workspace of its own, cuBLAS allocates nothing while a graph is being captured.
constexpr size_t WORKSPACE_BYTES = 32 << 20;

const char *cause(cublasStatus_t status) {
    return library_failure("cuBLAS", status);
}

GemmEx *gemm_of_any_types() {
    using Declared = decltype(static_cast<GemmEx *>(cublasGemmEx));
    static const auto found =
        reinterpret_cast<Declared>(library_symbol(LIBRARY_CUBLAS, "cublasGemmEx"));
    return found;
}

const char *cublas_start(Device *device) {
    if (const char *failure = libraries_start(device, LIBRARY_CUBLAS))
        return failure;
    return cause(cudaMalloc(&state_of(device).cublas.workspace, WORKSPACE_BYTES));
}

// These calls fail only on a missing handle, which the call that follows reports.
cublasHandle_t cublas_for(const BeCall *call, cublasPointerMode_t scalars) {
    auto handle = static_cast<cublasHandle_t>(library_handle(call, LIBRARY_CUBLAS));
    if (!handle)
        return nullptr;
    auto &[bound_stream, workspace] = state_of(call->device).cublas;
    if (bound_stream != stream_of(call)) {
        bound_stream = stream_of(call);
        CUBLAS(cublasSetStream)(handle, bound_stream);
        CUBLAS(cublasSetWorkspace)(handle, workspace, WORKSPACE_BYTES);
    }
    cublasMath_t math =
        call->problem->dtype == BE_TF32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH;
    CUBLAS(cublasSetPointerMode)(handle, scalars);
    CUBLAS(cublasSetMathMode)(handle, math);
    return handle;
}
