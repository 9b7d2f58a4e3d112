/* A small network on the CPU. Its GPU twin is kernels/mlp/.
 *
 * plain: one row at a time, so that every row reads all the weights again; see plain.c.
 * tuned: blocks of rows through our matrix product, with the activations in cache; see tuned.c.
 *        In bf16 that product widens to f32, and `avx512-dot` and `amx` have its other engines. */
#include "../matmul/narrow/narrow.h"
#include "network.h"

static const char *open_with(BeCall *call, EngineKind kind) {
    const char *refusal = call->problem->dtype == BE_BF16 ? narrow_open(call, kind) : NULL;
    return refusal ? refusal : mlp_open_tuned(call);
}

static const char *open_tuned(BeCall *call) {
    return open_with(call, ENGINE_WIDENING);
}

static const char *open_dot_products(BeCall *call) {
    return open_with(call, ENGINE_DOT_PRODUCTS);
}

static const char *open_amx(BeCall *call) {
    return open_with(call, ENGINE_AMX);
}

static void add_variants_of(BeRegistrar *registrar, const char *workload) {
    const BeVariant variants[] = {
        {sizeof(BeVariant), workload, "plain", BE_CPU, REAL_DTYPES | BE_BF16, BE_PLAIN,
         "loops over one row at a time", mlp_open_plain, mlp_run_plain, NULL},
        {sizeof(BeVariant), workload, "tuned", BE_CPU, REAL_DTYPES | BE_BF16, 0,
         "our matmul on blocks of rows that stay in cache", open_tuned, mlp_run_tuned, NULL},
        {sizeof(BeVariant), workload, "avx512-dot", BE_CPU, BE_BF16, 0,
         "the same, with AVX-512's BF16 instructions", open_dot_products, mlp_run_tuned, NULL},
        {sizeof(BeVariant), workload, "amx", BE_CPU, BE_BF16, 0, "the same, with AMX's tiles",
         open_amx, mlp_run_tuned, NULL}};
    registrar->add_variants(registrar, variants, 2);
    if (engine_for(ENGINE_DOT_PRODUCTS, BE_BF16))
        registrar->add_variants(registrar, &variants[2], 1);
    if (engine_for(ENGINE_AMX, BE_BF16))
        registrar->add_variants(registrar, &variants[3], 1);
}

void PER_BUILD(mlp_register)(BeRegistrar *registrar) {
    add_variants_of(registrar, "mlp-forward");
    add_variants_of(registrar, "mlp-train");
}
