// The list of the network's variants.
#include "mlp.cuh"

void mlp_register(BeRegistrar *registrar) {
    constexpr unsigned DTYPES = BE_F32 | BE_TF32 | BE_BF16;
    for (const char *workload : {"mlp-forward", "mlp-train"}) {
        const BeVariant variants[] = {
            {sizeof(BeVariant), workload, "plain", BE_GPU, DTYPES, BE_PLAIN,
             "a launch a step, a thread an element", mlp_open, mlp_run_plain, nullptr},
            {sizeof(BeVariant), workload, "cublas", BE_GPU, DTYPES, CUBLAS_TRAITS,
             "cuBLAS, with our kernels between", mlp_open, mlp_run_cublas, nullptr},
            {sizeof(BeVariant), workload, "tuned", BE_GPU, DTYPES, USES(LIBRARY_CUBLAS),
             "fused steps in a CUDA graph; cuBLAS for large products", mlp_open_tuned,
             mlp_run_tuned, mlp_close_tuned},
        };
        add_variants(registrar, variants);
    }
}
