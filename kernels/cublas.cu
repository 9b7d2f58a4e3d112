#include "cublas.cuh"
#include "device.cuh"

#include <cstdio>

// With a workspace of its own, cuBLAS allocates nothing while a graph is being captured.
constexpr size_t WORKSPACE_BYTES = 32 << 20;

struct Cublas {
    cublasHandle_t handle;
    cudaStream_t aimed_at;
    void *workspace;
};

const char *cause(cublasStatus_t status) {
    static char text[64];
    if (status == CUBLAS_STATUS_SUCCESS)
        return nullptr;
    snprintf(text, sizeof text, "cuBLAS" LIBRARY_FAULT "%d", static_cast<int>(status));
    return text;
}

const char *cublas_start(Device *device) {
    Cublas *cublas = state_of(device).cublas = new Cublas{};
    if (const char *failure = cause(cublasCreate(&cublas->handle)))
        return failure;
    return cause(cudaMalloc(&cublas->workspace, WORKSPACE_BYTES));
}

void cublas_stop(Device *device) {
    if (Cublas *cublas = state_of(device).cublas) {
        cublasDestroy(cublas->handle);
        cudaFree(cublas->workspace);
        delete cublas;
    }
}

// These calls fail only on a missing handle, which the call that follows reports.
cublasHandle_t cublas_for(const BeCall *call, cublasPointerMode_t scalars) {
    if (!(call->device->granted & USES(LIBRARY_CUBLAS)))
        return nullptr;
    auto &[handle, aimed_at, workspace] = *state_of(call->device).cublas;
    if (aimed_at != stream_of(call)) {
        aimed_at = stream_of(call);
        cublasSetStream(handle, aimed_at);
        cublasSetWorkspace(handle, workspace, WORKSPACE_BYTES);
    }
    cublasSetPointerMode(handle, scalars);
    cublasSetMathMode(handle, call->problem->dtype == BE_TF32 ? CUBLAS_TF32_TENSOR_OP_MATH
                                                              : CUBLAS_DEFAULT_MATH);
    return handle;
}
