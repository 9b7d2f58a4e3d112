/* A plug-in that sets every field of interface 1. It and the header beside it never change. */
#include "breakeven.h"

#include <stdio.h>
#include <stdlib.h>

static size_t bins_of(const BeProblem *problem) {
    return **(size_t **)problem->shape;
}

static const char *describe(const BeRequest *request, BeProblem *problem) {
    size_t **shape = problem->shape = malloc(sizeof *shape);
    if (!shape || !(*shape = malloc(sizeof **shape)))
        return "out of memory";
    **shape = strtoul(be_option(request, "bins", "16"), NULL, 10);
    snprintf(problem->params, sizeof problem->params, "bins=%zu", **shape);
    problem->work = (double)problem->items;
    problem->reference_bytes = **shape * sizeof(uint32_t);
    be_add_buffer(problem, BE_IN | BE_PER_ITEM, sizeof(uint32_t));
    be_add_array(problem, BE_OUT, BE_U32, **shape);
    return **shape > 0 && request->input_count == 0 ? NULL : "it needs bins, and takes no input";
}

static void release(BeProblem *problem) {
    free(*(size_t **)problem->shape);
}

static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    for (size_t i = 0; i < be_buffer_bytes(problem, buffer) / sizeof(uint32_t); i++)
        ((uint32_t *)data)[i] = (uint32_t)((seed + i * i) % bins_of(problem));
}

static void count(const BeProblem *problem, const uint32_t *keys, size_t first, size_t items,
                  uint32_t *bins) {
    if (first == 0)
        memset(bins, 0, bins_of(problem) * sizeof *bins);
    for (size_t i = first; i < first + items; i++)
        bins[keys[i]]++;
}

static const char *expect(const BeProblem *problem, void *const *buffers, void *reference) {
    count(problem, buffers[0], 0, problem->items, reference);
    return NULL;
}

static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    return memcmp(buffers[1], reference, problem->reference_bytes) == 0 ? 0 : 2;
}

static const char *open_counting(BeCall *call) {
    call->scratch_bytes = 64;
    call->state = malloc(1);
    return call->state ? NULL : "out of memory";
}

static const char *run_counting(const BeCall *call) {
    if (!call->scratch || !call->state || call->threads < 1 || call->stream)
        return "the call is not as interface 1 has it";
    count(call->problem, call->buffers[0], call->first, call->count, call->buffers[1]);
    return NULL;
}

static void close_counting(BeCall *call) {
    free(call->state);
}

static const char *open_small(BeCall *call) {
    return call->problem->work < 1e6 ? NULL : "too large";
}

static const char *multiply(const BeCall *call) {
    const BeMatmulShape *shape = call->problem->shape;
    double *c = call->buffers[2];
    for (size_t i = call->first * shape->n; i < (call->first + call->count) * shape->n; i++) {
        c[i] = 0;
        for (size_t p = 0; p < shape->k; p++)
            c[i] += be_number_at(call->buffers[0], BE_F64, i / shape->n * shape->k + p) *
                    be_number_at(call->buffers[1], BE_F64, p * shape->n + i % shape->n);
    }
    return NULL;
}

BE_PLUGIN(registrar) {
    static const char *const options[] = {"bins", NULL}, *const series[] = {"bins=3", NULL};
    static const size_t sizes[] = {1, 99, 0};
    static const BeWorkload workload = {sizeof workload,
                                        "histogram",
                                        "counts keys",
                                        "keys",
                                        "key",
                                        BE_SLICEABLE | BE_BRANCHY,
                                        BE_U32,
                                        BE_U32,
                                        5000,
                                        options,
                                        "size",
                                        4,
                                        4096,
                                        8,
                                        series,
                                        sizes,
                                        series,
                                        describe,
                                        generate,
                                        expect,
                                        verify,
                                        0.5,
                                        release};
    static const BeVariant variants[] = {{sizeof(BeVariant), "histogram", "plain", BE_CPU, BE_U32,
                                          BE_PLAIN | BE_SERIAL, "a loop", open_counting,
                                          run_counting, close_counting},
                                         {sizeof(BeVariant), "matmul", "frozen", BE_CPU, BE_F64,
                                          BE_SERIAL, "three loops", open_small, multiply, NULL}};
    registrar->add_workload(registrar, &workload);
    registrar->add_variants(registrar, variants, 2);
}
