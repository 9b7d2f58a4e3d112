// Where a pass keeps its numbers, and the list of the network's variants.
#include "mlp.cuh"

namespace {

size_t unit_floats(const MlpShape &shape, size_t rows) {
    return divide_up(rows, 4) * 4 * shape.units;
}

} // namespace

const char *mlp_open(BeCall *call) {
    const MlpShape &shape = shape_of<MlpShape>(call);
    size_t rows = call->problem->items, floats = unit_floats(shape, rows);
    if (shape.train)
        floats = 2 * floats + rows + SUM_PARTS * (shape.units + 1);
    call->scratch_bytes = divide_up(floats, 4) * 4 * sizeof(float);
    if (call->problem->dtype == BE_BF16)
        call->scratch_bytes += narrow_scratch_bytes(shape, rows);
    return exceeds_cublas_limit(rows);
}

Pass pass_of(const BeCall *call) {
    Pass pass{shape_of<MlpShape>(call)};
    pass.rows = call->count;
    pass.inputs = buffer<float>(call, MLP_INPUTS);
    if (call->problem->dtype != BE_BF16)
        pass.inputs += call->first * pass.shape.layers[0].inputs;
    pass.parameters = buffer<float>(call, MLP_PARAMETERS);
    pass.output = buffer<float>(call, MLP_OUTPUT);
    pass.units = static_cast<float *>(call->scratch);
    if (!pass.shape.train) {
        pass.output += call->first * pass.shape.layers[pass.last()].outputs;
        return pass;
    }
    if (pass.shape.regression)
        pass.targets = buffer<float>(call, MLP_LABELS) + call->first;
    else
        pass.labels = buffer<int32_t>(call, MLP_LABELS) + call->first;
    pass.deltas = pass.units + unit_floats(pass.shape, pass.rows);
    pass.losses = pass.deltas + unit_floats(pass.shape, pass.rows);
    pass.partial_sums = pass.losses + pass.rows;
    pass.row_weight = 1.0F / static_cast<float>(call->problem->items);
    pass.accumulate = call->first > 0;
    return pass;
}

Dense forward_product(const Pass &pass, size_t l) {
    const MlpLayer &layer = pass.shape.layers[l];
    return {pass.inputs_of(l),
            pass.weights_of(l),
            pass.units_of(l),
            pass.rows,
            layer.outputs,
            layer.inputs,
            false,
            false,
            false};
}

Dense backward_product(const Pass &pass, size_t l) {
    const MlpLayer &layer = pass.shape.layers[l];
    return {pass.deltas_of(l),
            pass.weights_of(l),
            pass.deltas_of(l - 1),
            pass.rows,
            layer.inputs,
            layer.outputs,
            false,
            true,
            false};
}

Dense gradient_product(const Pass &pass, size_t l) {
    const MlpLayer &layer = pass.shape.layers[l];
    return {pass.inputs_of(l),
            pass.deltas_of(l),
            pass.output + layer.weights,
            layer.inputs,
            layer.outputs,
            pass.rows,
            true,
            false,
            pass.accumulate};
}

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
