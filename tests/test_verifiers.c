/* Every verifier passes a right answer, and fails each planted fault. */
#include "expect.h"
#include "setting_up.h"
#include "shapes.h"
#include "support/dtype.h"

static Machine machine;

static bool passes(Trial *trial) {
    double excess = 0;
    return trial_verify(trial, &excess).status == STATUS_OK;
}

static size_t output_of(const BeProblem *problem) {
    size_t buffer = 0;
    while (!(problem->buffer_roles[buffer] & BE_OUT))
        buffer++;
    return buffer;
}

/* Leaves the last `missing` items out, on outputs that start as zeros. */
static void call_without(Trial *trial, char *output, size_t bytes, size_t missing) {
    memset(output, 0, bytes);
    trial->call.count -= missing;
    call_once(trial);
    trial->call.count += missing;
}

/* The first element from `from` that differs from the one after it. */
static char *unequal_pair(char *from, size_t width) {
    while (memcmp(from, from + width, width) == 0)
        from += width;
    return from;
}

static void plant_faults(const char *workload, const char *settings) {
    Instance instance;
    Trial trial;
    open_instance(&instance, &machine, workload, settings, NULL);
    trial_open(&trial, &machine, &instance, case_of(&machine, &instance, "tuned", MODE_HOST),
               usual_chunking);
    size_t buffer = output_of(&instance.problem),
           bytes = be_buffer_bytes(&instance.problem, buffer);
    size_t width = be_dtype_bytes(instance.problem.dtype);
    char *output = trial.call.buffers[buffer], kept[8];
    Short name = short_text("%s %s", workload, settings);

    EXPECT_FOR(name.text, !passes(&trial)); /* untouched */
    call_once(&trial);
    EXPECT_FOR(name.text, passes(&trial));

    for (size_t quarter = 0; quarter <= 4; quarter++) {
        call_once(&trial);
        memset(output + (bytes / width - 1) * quarter / 4 * width, 0xFF, width); /* a NaN */
        EXPECT_FOR(name.text, !passes(&trial));
    }
    if (bytes > width) {
        call_once(&trial);
        char *pair = unequal_pair(output + bytes / width / 3 * width, width);
        memcpy(kept, pair, width);
        memcpy(pair, pair + width, width);
        EXPECT_FOR(name.text, !passes(&trial)); /* one lost, and its neighbour doubled */
        memcpy(pair + width, kept, width);
        EXPECT_FOR(name.text, !passes(&trial)); /* swapped */
    }
    for (size_t missing = 1; missing <= 128; missing *= 128) {
        call_without(&trial, output, bytes, missing);
        EXPECT_FOR(name.text, !passes(&trial));
    }
    call_once(&trial);
    output[bytes] = 0;
    EXPECT_FOR(name.text, !passes(&trial)); /* one byte past the end */
    EXPECT_FOR(name.text, passes(&trial));  /* the guard is mended for the next variant */
    ((char *)trial.call.scratch)[trial.call.scratch_bytes] = 0;
    EXPECT_FOR(name.text, !passes(&trial));
    trial_close(&trial);
    instance_close(&instance);
}

/* A product of inputs rounded to TF32's 10 bits may pass as tf32, but never as f32. */
static bool tf32_passes_as(const char *settings) {
    Instance instance;
    Trial trial;
    open_instance(&instance, &machine, "matmul", settings, NULL);
    trial_open(&trial, &machine, &instance, case_of(&machine, &instance, "tuned", MODE_HOST),
               usual_chunking);
    call_once(&trial);
    EXPECT(passes(&trial));
    for (size_t buffer = MATMUL_A; buffer <= MATMUL_B; buffer++)
        for (size_t i = 0; i < be_buffer_bytes(&instance.problem, buffer) / 4; i++)
            ((uint32_t *)trial.call.buffers[buffer])[i] =
                (((uint32_t *)trial.call.buffers[buffer])[i] + 0x1000) & ~0x1FFFU;
    call_once(&trial);
    bool passed = passes(&trial);
    trial_close(&trial);
    instance_close(&instance);
    return passed;
}

int main(void) {
    static const char *const cases[][2] = {
        {"matmul", "size=300"},
        {"matmul", "size=300 dtype=f64"},
        {"matmul", "shape=200x3x4096"},
        {"dot", "size=3000001"},
        {"dot", "size=1000 dtype=f64"},
        {"sort", "size=1000"},
        {"sort", "size=1000 dtype=f32"},
        {"sort", "size=1000 dtype=i64"},
        {"tree", "size=1000"},
        {"mlp-forward", "size=300 layers=40,30,10"},
        {"mlp-train", "size=300 layers=40,30,20,10"},
        {"intensity", "size=1000"},
        {"branch", "size=1000"},
        {"chains", "size=1000 steps=50000"},
    };
    open_machine(&machine, true);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        plant_faults(cases[i][0], cases[i][1]);
    EXPECT(!tf32_passes_as("shape=64x64x4096 dtype=f32"));
    EXPECT(tf32_passes_as("shape=64x64x4096 dtype=tf32"));
    return conclude();
}
