#include "loop_check.h"

#include "calls.h"
#include "commands/try/program/runtime/check.h"
#include "commands/try/program/runtime/findings.h"
#include "commands/try/program/runtime/launch.h"
#include "commands/try/program/runtime/mappings.h"
#include "profile.h"
#include "support/memory.h"
#include "verify.h"

/* A loop's first run is sampled whatever it costs, and later ones while all have done less. */
static const double max_sampled_work = 3e7;

typedef struct {
    uint64_t key;
    LoopFindings *findings;
} Checked;

static Checked *checked;
static size_t checked_count;

static struct {
    const Problem *problem;
    bool on_gpu;
    double work;
} present;

const LoopFindings *loop_check_findings(const Problem *problem) {
    for (size_t i = 0; i < checked_count; i++)
        if (checked[i].key == problem_key(problem))
            return checked[i].findings;
    return NULL;
}

static void sample_region(const RegionCall *call) {
    LoopFindings *findings = call->findings;
    LoopSample *sample = be_count_run(findings);
    bool is_sampled = sample && (findings->runs == 1 || present.work < max_sampled_work);
    if (!is_sampled || call->region->obstacle) {
        be_run_on_cpu(call);
        return;
    }
    be_sample_region(call, sample, present.on_gpu);
    present.work += sample->iterations + sample->flops_f32 + sample->flops_f64 + sample->bytes / 8;
    if (findings->outcome == LOOP_FINE || findings->outcome == LOOP_UNPORTABLE)
        return;
    breakeven_function.is_mistake = findings->outcome == LOOP_RACES;
    call_abandon(
        refuse("%s: at size %zu, the loop %s%s", region_place((size_t)call->index),
               problem_size(present.problem), findings->reason,
               findings->outcome == LOOP_WRONG
                   ? ". Its results may depend on which thread runs which iteration. If it is only "
                     "rounding, add strict or tolerance(...) to the #pragma breakeven"
                   : ""));
}

/* With no loop that can be ported, any verdict would be about nothing. */
static const char *find_only_obstacles(void) {
    LongString reasons = {""};
    for (size_t i = 0; i < (size_t)be_region_count; i++) {
        const LoopFindings *loop = &be_exchange->loops[i];
        if (loop->outcome == LOOP_FINE)
            return NULL;
        APPEND(reasons.text, "%s%s: the loop %s", reasons.text[0] ? "; " : "", region_place(i),
               loop->reason);
    }
    breakeven_function.is_mistake = true;
    return reasons.text[0] ? refuse("%s, so nothing can go to the GPU", reasons.text)
                           : refuse("%s: the function reaches none of the file's parallel loops",
                                    loop_program.file);
}

/* A traced run leaves out what the GPU cannot do. And a short call is cheaper than a copy. */
static bool has_answer_worth_keeping(const Problem *problem) {
    static const double instructions_a_byte = 16;
    for (int64_t i = 0; i < be_region_count; i++)
        if (be_exchange->loops[i].outcome != LOOP_FINE && !be_regions[i].obstacle)
            return false;
    return profile_predict(&problem->profile, COUNT_INSTRUCTIONS, problem_size(problem)) *
               (double)problem_steps(problem) >
           instructions_a_byte * (double)problem->block_bytes;
}

static const char *check(const Problem *problem, void *const *arrays, bool on_gpu) {
    _Alignas(16) char result[MAX_RESULT_BYTES];
    present.problem = problem;
    present.on_gpu = on_gpu;
    present.work = 0;
    be_forget_inner_loops();
    be_describe_regions();
    verify_fill(problem, build_of(WAY_OFFLOAD), arrays);
    RETURN_IF_FAILED(regions_call(problem, sample_region, arrays, result));
    if (has_answer_worth_keeping(problem))
        verify_keep_answer(problem, arrays, result);
    return find_only_obstacles();
}

/* Far more than it takes on one thread, so that only a real hang is stopped. */
static double longest_s(const Problem *problem) {
    static const double least_s = 10, traced_instruction_s = 10e-9, plain_instruction_s = 1e-9;
    double instructions =
        profile_predict(&problem->profile, COUNT_INSTRUCTIONS, problem_size(problem));
    return least_s + instructions * (traced_instruction_s +
                                     plain_instruction_s * (double)problem_steps(problem));
}

const char *loop_check(const Problem *problem, bool on_gpu, const LoopFindings **findings) {
    char *failure = breakeven_function.failure;
    if (breakeven_function.expect_s)
        breakeven_function.expect_s(longest_s(problem));
    if ((*findings = loop_check_findings(problem)) || failure[0])
        return *findings ? NULL : failure;
    void *const *arrays = regions_arrays(problem);
    if (!arrays)
        return "there is too little memory to check the loops at this size";
    const char *cause = check(problem, arrays, on_gpu);
    be_launch_forget_sizes();
    if (cause) {
        snprintf(failure, sizeof breakeven_function.failure, "%s", cause);
        return failure;
    }
    size_t bytes = (size_t)be_region_count * sizeof(LoopFindings);
    Checked *more = memory_grow(checked, checked_count, sizeof *more);
    checked = more ? more : checked;
    LoopFindings *copy = more ? malloc(bytes + 1) : NULL;
    if (!copy)
        return "out of memory";
    checked[checked_count++] =
        (Checked){problem_key(problem), memcpy(copy, be_exchange->loops, bytes)};
    *findings = copy;
    return NULL;
}
