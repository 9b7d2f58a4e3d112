#include "rows.cuh"

#if __has_include(<cusparse.h>)
#include <cusparse.h>

#define CUSPARSE(name, ...)                                                                        \
    library_failure("cuSPARSE", ROUTINE(LIBRARY_CUSPARSE, name)(__VA_ARGS__))

namespace {

// The descriptors are made before there are buffers, and get their addresses at each call.
struct Product {
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t in, out;
    size_t workspace_offset;
};

cusparseHandle_t handle_of(const BeCall *call) {
    return static_cast<cusparseHandle_t>(library_handle(call, LIBRARY_CUSPARSE));
}

const void *real_of(const BeCall *call, int zero_or_one) {
    static const float floats[] = {0, 1};
    static const double doubles[] = {0, 1};
    return real_type_of(call) == CUDA_R_64F ? static_cast<const void *>(&doubles[zero_or_one])
                                            : &floats[zero_or_one];
}

const char *describe(BeCall *call, Product &product) {
    const CsrShape &shape = shape_of<CsrShape>(call);
    cudaDataType type = real_type_of(call);
    void *later = reinterpret_cast<void *>(256);
    size_t bytes = 0;
    RETURN_IF_FAILED(CUSPARSE(cusparseSetStream, handle_of(call), stream_of(call)));
    RETURN_IF_FAILED(CUSPARSE(cusparseCreateCsr, &product.matrix, shape.rows, shape.columns,
                              shape.entries, later, later, later, CUSPARSE_INDEX_32I,
                              CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type));
    RETURN_IF_FAILED(CUSPARSE(cusparseCreateDnVec, &product.in, shape.columns, later, type));
    RETURN_IF_FAILED(CUSPARSE(cusparseCreateDnVec, &product.out, shape.rows, later, type));
    RETURN_IF_FAILED(CUSPARSE(cusparseSpMV_bufferSize, handle_of(call),
                              CUSPARSE_OPERATION_NON_TRANSPOSE, real_of(call, 1), product.matrix,
                              product.in, real_of(call, 0), product.out, type,
                              CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
    product.workspace_offset = divide_up(call->scratch_bytes, 256) * 256;
    call->scratch_bytes = product.workspace_offset + bytes + 256;
    return nullptr;
}

} // namespace

const char *cusparse_open(BeCall *call) {
    auto *product = new Product{};
    call->state = product;
    const char *failure = describe(call, *product);
    if (failure)
        cusparse_close(call);
    return failure;
}

const char *cusparse_multiply(const BeCall *call, const void *in, void *out) {
    const Product &product = *static_cast<Product *>(call->state);
    RETURN_IF_FAILED(CUSPARSE(cusparseCsrSetPointers, product.matrix, call->buffers[CSR_STARTS],
                              call->buffers[CSR_COLUMNS], call->buffers[CSR_VALUES]));
    RETURN_IF_FAILED(CUSPARSE(cusparseDnVecSetValues, product.in, const_cast<void *>(in)));
    RETURN_IF_FAILED(CUSPARSE(cusparseDnVecSetValues, product.out, out));
    return CUSPARSE(cusparseSpMV, handle_of(call), CUSPARSE_OPERATION_NON_TRANSPOSE,
                    real_of(call, 1), product.matrix, product.in, real_of(call, 0), product.out,
                    real_type_of(call), CUSPARSE_SPMV_ALG_DEFAULT,
                    static_cast<char *>(call->scratch) + product.workspace_offset);
}

void cusparse_close(BeCall *call) {
    auto *product = static_cast<Product *>(call->state);
    if (product->matrix)
        CUSPARSE(cusparseDestroySpMat, product->matrix);
    for (cusparseDnVecDescr_t vector : {product->in, product->out})
        if (vector)
            CUSPARSE(cusparseDestroyDnVec, vector);
    delete product;
}
#else
// The library cannot be started, so none of these is reached.
const char *cusparse_open(BeCall *) {
    return "this program was built without cuSPARSE's header";
}

const char *cusparse_multiply(const BeCall *, const void *, void *) {
    return cusparse_open(nullptr);
}

void cusparse_close(BeCall *) {}
#endif
