/* y = a x + y. Put your own loop in on_cpu, and its arrays in describe. */
#include <breakeven.h>

const char *on_gpu(const BeCall *call);

static const char *describe(const BeRequest *request, BeProblem *problem) {
    be_add_array(problem, BE_IN | BE_PER_ITEM, BE_F32, 1);          /* x */
    be_add_array(problem, BE_IN | BE_OUT | BE_PER_ITEM, BE_F32, 1); /* y */
    problem->work = 2.0 * (double)request->size;                    /* flops */
    return NULL;
}

static const char *on_cpu(const BeCall *call) {
    const float *x = call->buffers[0];
    float *y = call->buffers[1];
#pragma omp parallel for simd
    for (size_t i = call->first; i < call->first + call->count; i++)
        y[i] += 2.5F * x[i];
    return NULL;
}

BE_PLUGIN(registrar) {
    const BeWorkload workload = {sizeof workload, "saxpy", .traits = BE_SLICEABLE,
                                 .describe = describe};
    const BeVariant variants[] = {
        {sizeof(BeVariant), "saxpy", "openmp", BE_CPU, .run = on_cpu},
#ifdef WITH_CUDA
        {sizeof(BeVariant), "saxpy", "cuda", BE_GPU, .run = on_gpu},
#endif
    };
    registrar->add_workload(registrar, &workload);
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
