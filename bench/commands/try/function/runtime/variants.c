#include "variants.h"

#include "calls.h"
#include "data.h"
#include "port.h"
#include "support/macros.h"

#include <omp.h>

enum { PIECES_A_THREAD = 16, FEW_ITERATIONS_A_THREAD = 4, MAX_SUMMED_BYTES = 1 << 20 };

static const char *check_loops(const BeCall *call, const LoopFindings **findings) {
    const char *lack = regions_start(call->copy != NULL);
    RETURN_IF_FAILED(loop_check(call->problem->shape, !lack, findings));
    return call->device ? lack : NULL;
}

static size_t summed_bytes(const Problem *problem) {
    size_t bytes = 0;
    for (size_t a = 0; a < loop_program.array_count; a++)
        bytes += loop_program.arrays[a].is_summed ? problem->arrays[a].bytes : 0;
    return bytes;
}

static bool is_parallel(const LoopFindings *loop, const char *index) {
    return strstr(short_string("%s,", loop->indices).text, short_string(" %s,", index).text);
}

static bool suits_simd(const LoopDirective *directive, const RegionTable *region,
                       const LoopFindings *loop) {
    (void)region;
    return !*directive->inner_index || is_parallel(loop, directive->inner_index);
}

/* The engine calls a loop parallel even if it adds to one place, as its own kernels allow that. */
static bool suits_inner_shares(const LoopDirective *directive, const RegionTable *region,
                               const LoopFindings *loop) {
    if (!*directive->shared_index)
        return true;
    for (int64_t nest = 0; nest < region->nest_count; nest++)
        for (int64_t i = 0; i < region->inner_loop_count; i++)
            if (region->nests[nest].summing_loops >> i & 1 &&
                same(region->inner_loop_names[i], directive->shared_index))
                return false;
    return is_parallel(loop, directive->shared_index) &&
           loop->samples[0].iterations < FEW_ITERATIONS_A_THREAD * omp_get_max_threads();
}

static bool all_that_run(bool suits(const LoopDirective *, const RegionTable *,
                                    const LoopFindings *),
                         const LoopFindings *findings) {
    for (const LoopDirective *directive = loop_program.directives;
         directive < loop_program.directives + loop_program.directive_count; directive++)
        for (size_t i = 0; i < (size_t)be_region_count; i++)
            if (same(region_place(i), directive->place) && findings[i].runs > 0 &&
                !suits(directive, &be_regions[i], &findings[i]))
                return false;
    return true;
}

static const char *open_on_cpu(BeCall *call, LoopWay way) {
    const Problem *problem = call->problem->shape;
    const LoopFindings *findings = NULL;
    RETURN_IF_FAILED(check_loops(call, &findings));
    if (way == WAY_PRIVATE_SUMS && summed_bytes(problem) > MAX_SUMMED_BYTES)
        return "the arrays that it adds to are too large for a copy in each thread";
    if (way == WAY_SIMD && !all_that_run(suits_simd, findings))
        return "an inner loop's iterations depend on each other, so it cannot be vectorised";
    if (way == WAY_INNER && !all_that_run(suits_inner_shares, findings))
        return "it needs short outer loops, around independent ones";
    call->scratch_bytes = problem->work_bytes;
    call->state = (void *)build_of(way);
    return data_prepare(problem, build_of(way));
}

/* A variant's functions are not told which it is. */
#define OPENER(way)                                                                                \
    static const char *open_##way(BeCall *call) {                                                  \
        return open_on_cpu(call, way);                                                             \
    }
OPENER(WAY_SERIAL)
OPENER(WAY_OPENMP)
OPENER(WAY_SIMD)
OPENER(WAY_DYNAMIC)
OPENER(WAY_INNER)
OPENER(WAY_PRIVATE_SUMS)

/* The file as it is knows nothing of slices, so the first does the work of all. A loop's length is
 * not known here, and the size stands for it. */
static const char *run_on_cpu(const BeCall *call) {
    Problem *problem = call->problem->shape;
    const LoopBuild *build = call->state;
    void *arrays[LOOP_MAX_ARRAYS];
    int threads = omp_get_max_threads();
    if (call->first > 0)
        return NULL;
    problem_find_in_buffers(problem, call->buffers, call->scratch, arrays);
    if (build->way == WAY_DYNAMIC)
        omp_set_schedule(
            omp_sched_dynamic,
            (int)fmin((double)problem_size(problem) / PIECES_A_THREAD / call->threads + 1,
                      1 << 20));
    omp_set_num_threads(call->threads);
    call_function(problem, build, arrays, problem->result);
    omp_set_num_threads(threads);
    return NULL;
}

static const char *open_port(BeCall *call) {
    Problem *problem = call->problem->shape;
    const LoopFindings *findings = NULL;
    RETURN_IF_FAILED(check_loops(call, &findings));
    bool has_work = false;
    for (int64_t i = 0; i < be_region_count; i++)
        has_work |= findings[i].runs > 0 && findings[i].outcome == LOOP_FINE;
    if (!has_work)
        return "at this size, no loop runs that can go to the GPU";
    call->scratch_bytes = port_paged_arrays(findings) == ALL_PAGED ? 0 : problem->work_bytes;
    return port_open(problem, findings);
}

void variants_add(BeRegistrar *registrar) {
    static const struct {
        const char *name, *summary;
        const char *(*open)(BeCall *call);
    } ways[] = {
        [WAY_SERIAL] = {"serial", "the file as it is, without OpenMP", open_WAY_SERIAL},
        [WAY_OPENMP] = {"openmp", "the file as it is, with the best flags", open_WAY_OPENMP},
        [WAY_SIMD] = {"simd", "even shares, with each parallel loop vectorised", open_WAY_SIMD},
        [WAY_DYNAMIC] = {"dynamic", "pieces for whoever is free", open_WAY_DYNAMIC},
        [WAY_INNER] = {"inner", "the threads share the loop within a short one", open_WAY_INNER},
        [WAY_PRIVATE_SUMS] = {"private-sums",
                              "each thread adds to copies of its own, with no atomics",
                              open_WAY_PRIVATE_SUMS},
    };
    for (LoopWay way = 0; way < COUNT_OF(ways); way++) {
        BeVariant variant = {sizeof variant,
                             loop_program.name,
                             ways[way].name,
                             BE_CPU,
                             .traits = way == WAY_SERIAL ? BE_PLAIN | BE_SERIAL : 0,
                             .summary = ways[way].summary,
                             .open = ways[way].open,
                             .run = run_on_cpu};
        if (build_of(way))
            registrar->add_variants(registrar, &variant, 1);
    }
    BeVariant port = {sizeof port,
                      loop_program.name,
                      "port",
                      BE_GPU,
                      .open = open_port,
                      .summary = "each loop as its fastest kernel that is right",
                      .run = port_run};
    if (loop_program.kernel_file_count > 0)
        registrar->add_variants(registrar, &port, 1);
}
