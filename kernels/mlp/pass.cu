// Where a pass keeps its numbers, and the products that it makes of them.
#include "mlp.cuh"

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
