// The one cuBLAS handle that variants share: making one takes tens of milliseconds.
#pragma once

#include "libraries.cuh"

#include <cublas_v2.h>

constexpr unsigned CUBLAS_TRAITS = VARIANT_LIBRARY | USES(LIBRARY_CUBLAS);

// The header renames some functions with macros, which expand on the way through this one.
#define CUBLAS(name) ROUTINE(LIBRARY_CUBLAS, name)

// The header overloads this one.
using GemmEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                              const void *, const void *, cudaDataType, int, const void *,
                              cudaDataType, int, const void *, void *, cudaDataType, int,
                              cublasComputeType_t, cublasGemmAlgo_t);
GemmEx *gemm_of_any_types();

// The handle, bound to this call's stream. Products are true f32 unless the dtype is tf32. A
// variant that does not say that it uses cuBLAS, and so would not pay for it, gets none.
cublasHandle_t cublas_for(const BeCall *call,
                          cublasPointerMode_t scalars = CUBLAS_POINTER_MODE_HOST);

const char *cause(cublasStatus_t status);

// For `open`: cuBLAS counts in ints.
inline const char *exceeds_cublas_limit(size_t largest_count) {
    return largest_count > INT32_MAX ? "cuBLAS counts in 32-bit integers" : nullptr;
}
