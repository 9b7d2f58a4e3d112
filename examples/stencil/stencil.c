/* One step of heat diffusion on a square grid: each inner cell becomes the mean of its four
 * neighbours. An item is a row. A row needs those beside it, so the grid is not sliceable. */
#include <breakeven.h>

const char *on_gpu(const BeCall *call);

static const char *describe(const BeRequest *request, BeProblem *problem) {
    size_t edge = request->size;
    be_add_array(problem, BE_IN | BE_PER_ITEM, BE_F32, edge);
    be_add_array(problem, BE_OUT | BE_PER_ITEM, BE_F32, edge);
    problem->work = 4.0 * (double)edge * (double)edge;
    problem->result_columns = edge;
    return NULL;
}

static void step_row(const float *restrict in, float *restrict out, size_t edge) {
    const float *above = in - edge, *below = in + edge;
    out[0] = in[0];
    for (size_t x = 1; x + 1 < edge; x++)
        out[x] = 0.25F * (in[x - 1] + in[x + 1] + above[x] + below[x]);
    out[edge - 1] = in[edge - 1];
}

static const char *on_cpu(const BeCall *call) {
    size_t edge = call->problem->items;
    const float *in = call->buffers[0];
    float *out = call->buffers[1];
#pragma omp parallel for
    for (size_t y = 0; y < edge; y++) {
        if (y == 0 || y + 1 == edge)
            memcpy(out + y * edge, in + y * edge, edge * sizeof *out);
        else
            step_row(in + y * edge, out + y * edge, edge);
    }
    return NULL;
}

BE_PLUGIN(registrar) {
    const BeWorkload workload = {
        sizeof workload, "stencil",          "a five-point stencil on a square grid",
        "grid edge",     .usual_size = 2048, .smallest = 16,
        .largest = 8192, .growth = 2,        .describe = describe};
    const BeVariant variants[] = {
        {sizeof(BeVariant), "stencil", "openmp", BE_CPU, .run = on_cpu},
#ifdef WITH_CUDA
        {sizeof(BeVariant), "stencil", "cuda", BE_GPU, .run = on_gpu},
#endif
    };
    registrar->add_workload(registrar, &workload);
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
