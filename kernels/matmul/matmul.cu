#include "../cublas.cuh"
#include "matmul.cuh"

void matmul_register(BeRegistrar *registrar) {
    constexpr unsigned DTYPES = BE_F32 | BE_F64 | BE_TF32;
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "matmul", "plain", BE_GPU, DTYPES | NARROW_DTYPES, BE_PLAIN,
         "a thread an element", nullptr, matmul_plain, nullptr},
        {sizeof(BeVariant), "matmul", "coalesced", BE_GPU, DTYPES, VARIANT_MIDDLE,
         "neighbouring threads read neighbouring addresses", nullptr, matmul_coalesced, nullptr},
        {sizeof(BeVariant), "matmul", "shared-tiles", BE_GPU, DTYPES, VARIANT_MIDDLE,
         "tiles of A and B in shared memory", nullptr, matmul_shared_tiles, nullptr},
        {sizeof(BeVariant), "matmul", "register-tiles", BE_GPU, DTYPES, VARIANT_MIDDLE,
         "a patch of C in each thread's registers", nullptr, matmul_register_tiles, nullptr},
        {sizeof(BeVariant), "matmul", "tuned", BE_GPU, DTYPES, 0,
         "register tiles with wide loads and double buffering", nullptr, matmul_double_buffered,
         nullptr},
        {sizeof(BeVariant), "matmul", "tuned", BE_GPU, NARROW_DTYPES, 0,
         "tensor cores, fed by copies that run ahead", matmul_open_tensor_cores,
         matmul_tensor_cores, nullptr},
        {sizeof(BeVariant), "matmul", "cublas", BE_GPU, DTYPES | NARROW_DTYPES, CUBLAS_TRAITS,
         "cuBLAS; with TF32 only under --dtype tf32", matmul_open_library, matmul_library, nullptr},
    };
    add_variants(registrar, variants);
    matmul_register_batch(registrar);
}
