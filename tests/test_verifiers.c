/* Every verifier passes a right answer, and fails each planted fault. */
#include "expect.h"
#include "setting_up.h"
#include "support/dtype.h"
#include "workloads/matmul.h"

static Machine machine;

static bool passes(Runner *runner) {
    double excess = 0;
    return runner_verify(runner, &excess);
}

static size_t output_of(const BeProblem *problem) {
    size_t buffer = 0;
    while (!(problem->buffer_roles[buffer] & BE_OUT))
        buffer++;
    return buffer;
}

/* Leaves the last `missing` items out, on outputs that start as zeros. */
static void call_without(Runner *runner, char *output, size_t bytes, size_t missing) {
    memset(output, 0, bytes);
    runner->call.count -= missing;
    call_once(runner);
    runner->call.count += missing;
}

/* The first element from `from` that differs from the one after it. */
static char *unequal_pair(char *from, size_t width) {
    while (memcmp(from, from + width, width) == 0)
        from += width;
    return from;
}

static void plant_faults(const char *workload, const char *settings) {
    Fixture fixture;
    Runner runner;
    open_fixture(&fixture, &machine, workload, settings, NULL);
    runner_open(&runner, &machine, &fixture, case_of(&machine, &fixture, "tuned", MODE_HOST),
                usual_chunking);
    size_t buffer = output_of(&fixture.instance.problem),
           bytes = be_buffer_bytes(&fixture.instance.problem, buffer);
    size_t width = be_dtype_bytes(fixture.instance.problem.dtype);
    char *output = runner.call.buffers[buffer], kept[8];
    Short name = short_text("%s %s", workload, settings);

    EXPECT_FOR(name.text, !passes(&runner)); /* untouched */
    call_once(&runner);
    EXPECT_FOR(name.text, passes(&runner));

    for (size_t quarter = 0; quarter <= 4; quarter++) {
        call_once(&runner);
        memset(output + (bytes / width - 1) * quarter / 4 * width, 0xFF, width); /* a NaN */
        EXPECT_FOR(name.text, !passes(&runner));
    }
    if (bytes > width) {
        call_once(&runner);
        char *pair = unequal_pair(output + bytes / width / 3 * width, width);
        memcpy(kept, pair, width);
        memcpy(pair, pair + width, width);
        EXPECT_FOR(name.text, !passes(&runner)); /* one lost, and its neighbour doubled */
        memcpy(pair + width, kept, width);
        EXPECT_FOR(name.text, !passes(&runner)); /* swapped */
    }
    for (size_t missing = 1; missing <= 128; missing *= 128) {
        call_without(&runner, output, bytes, missing);
        EXPECT_FOR(name.text, !passes(&runner));
    }
    call_once(&runner);
    output[bytes] = 0;
    EXPECT_FOR(name.text, !passes(&runner)); /* one byte past the end */
    EXPECT_FOR(name.text, passes(&runner));  /* the guard is mended for the next variant */
    ((char *)runner.call.scratch)[runner.call.scratch_bytes] = 0;
    EXPECT_FOR(name.text, !passes(&runner));
    runner_close(&runner);
    fixture_close(&fixture);
}

/* A product of inputs rounded to TF32's 10 bits may pass as tf32, but never as f32. */
static bool tf32_passes_as(const char *settings) {
    Fixture fixture;
    Runner runner;
    open_fixture(&fixture, &machine, "matmul", settings, NULL);
    runner_open(&runner, &machine, &fixture, case_of(&machine, &fixture, "tuned", MODE_HOST),
                usual_chunking);
    call_once(&runner);
    EXPECT(passes(&runner));
    for (size_t buffer = MATMUL_A; buffer <= MATMUL_B; buffer++)
        for (size_t i = 0; i < be_buffer_bytes(&fixture.instance.problem, buffer) / 4; i++)
            ((uint32_t *)runner.call.buffers[buffer])[i] =
                (((uint32_t *)runner.call.buffers[buffer])[i] + 0x1000) & ~0x1FFFU;
    call_once(&runner);
    bool passed = passes(&runner);
    runner_close(&runner);
    fixture_close(&fixture);
    return passed;
}

/* A regression's outputs or gradients, all too large by a share that no rounding explains. */
static void plant_small_error(const char *workload) {
    Fixture fixture;
    Runner runner;
    open_fixture(&fixture, &machine, workload, "size=300 layers=40,30,20,1", NULL);
    runner_open(&runner, &machine, &fixture, case_of(&machine, &fixture, "tuned", MODE_HOST),
                usual_chunking);
    size_t buffer = output_of(&fixture.instance.problem);
    call_once(&runner);
    EXPECT_FOR(workload, passes(&runner));
    for (size_t i = 0; i < be_buffer_bytes(&fixture.instance.problem, buffer) / sizeof(float); i++)
        ((float *)runner.call.buffers[buffer])[i] *= 1.0001F;
    EXPECT_FOR(workload, !passes(&runner));
    runner_close(&runner);
    fixture_close(&fixture);
}

int main(void) {
    static const char *const cases[][2] = {{"matmul", "shape=200x3x4096"},
                                           {"dot", "size=3000001"},
                                           {"mlp-train", "size=300 layers=40,30,20,10"},
                                           {"mlp-train", "size=300 layers=40,30,20,1"},
                                           {"mlp-forward", "size=300 layers=40,30,20,1"}};
    open_machine(&machine, true);
    for (size_t i = 0; i < machine.registry.workload_count; i++) {
        const BeWorkload *workload = &machine.registry.workloads[i].base;
        FOR_EACH_DTYPE (type, workload->dtypes)
            if (!dtype_is_reduced(type->dtype))
                plant_faults(workload->name, short_text("size=1000 dtype=%s", type->name).text);
    }
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        plant_faults(cases[i][0], cases[i][1]);
    plant_small_error("mlp-forward");
    plant_small_error("mlp-train");
    EXPECT(!tf32_passes_as("shape=64x64x4096 dtype=f32"));
    EXPECT(tf32_passes_as("shape=64x64x4096 dtype=tf32"));
    return conclude();
}
