#include "offer.h"

#include "calls.h"
#include "data.h"
#include "port.h"
#include "profile.h"
#include "support/memory.h"
#include "verify.h"

static size_t loop_count(void) {
    return (size_t)be_region_count;
}

static size_t steps_of(const BeProblem *described) {
    return problem_steps(described->shape);
}

static StudiedLoop loop_of(const BeProblem *described, size_t index) {
    const LoopFindings *findings = &loop_check_findings(described->shape)[index];
    StudiedLoop loop = {region_place(index), be_regions[index].function, findings->indices,
                        .obstacle = findings->outcome == LOOP_FINE ? NULL : findings->reason};
    double count = 0;
    for (size_t i = 0; i < MAX_LOOP_SAMPLES; i++)
        count += findings->samples[i].is_counted;
    for (const LoopSample *sample = findings->samples;
         sample < findings->samples + MAX_LOOP_SAMPLES && count > 0; sample++) {
        loop.iterations += sample->iterations / count;
        loop.flops_f32 += sample->flops_f32 / count;
        loop.flops_f64 += sample->flops_f64 / count;
        loop.items += sample->items / count;
        loop.bytes += sample->bytes / count;
    }
    return loop;
}

static Travel travel_of(const BeProblem *described, long ported) {
    return profile_travel(described->shape,
                          ported == ALL_LOOPS ? NULL : region_place((size_t)ported));
}

static const char *time_one_ported(Problem *problem, size_t loop, void *const *arrays) {
    void (*mark)(void *, size_t, bool) = breakeven_function.mark;
    RETURN_IF_FAILED(port_open(problem, loop_check_findings(problem)));
    breakeven_function.mark = NULL;
    const char *cause = NULL;
    for (int pass = 0; pass < 2 && !cause; pass++) { /* the first only warms up */
        data_fill(problem, build_of(WAY_OFFLOAD), arrays);
        if (pass > 0)
            mark(breakeven_function.context, loop, false);
        cause = port_run_one_loop(loop, arrays);
        if (pass > 0)
            mark(breakeven_function.context, loop, true);
    }
    breakeven_function.mark = mark;
    return cause;
}

static const char *call_with_one_ported(const BeProblem *described, size_t loop) {
    Problem *problem = described->shape;
    void (*mark)(void *, size_t, bool) = breakeven_function.mark;
    void *const *arrays = regions_arrays(problem);
    char *reference = arrays ? memory_allocate(problem->block_bytes) : NULL;
    breakeven_function.mark = NULL;
    const char *cause = reference ? verify_expect(described, NULL, reference) : "out of memory";
    breakeven_function.mark = mark;
    if (!cause)
        cause = time_one_ported(problem, loop, arrays);
    if (!cause && !(verify_arrays(problem, arrays, reference) <= 1))
        cause = "the answer is wrong";
    free(reference);
    return cause;
}

void offer_study(void) {
    breakeven_function.loop_count = loop_count;
    breakeven_function.steps = steps_of;
    breakeven_function.loop = loop_of;
    breakeven_function.travel = travel_of;
    breakeven_function.call_with_one_ported = call_with_one_ported;
}
