/* Every verifier passes a right answer, and fails each planted fault. */
#include "io/dtype.h"
#include "workloads/builtin.h"
#include "workloads/csr.h"
#include "workloads/dense/dense.h"
#include "workloads/matmul/matmul.h"
#include "workloads/stencil/stencil.h"

#include "expect.h"
#include "setting_up.h"
#include "support/macros.h"

static Machine machine;
static bool lacks_library;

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

/* With our tuned code, or for a workload that only libraries compute, the first that is there. */
static bool open_best(Runner *runner, ProblemData *problem_data) {
    const Registry *registry = &machine.registry;
    Case best = case_of(&machine, problem_data, "tuned", MODE_HOST);
    for (size_t i = 0; i < registry->variant_count && !best.variant; i++) {
        const BeVariant *variant = &registry->variants[i];
        if (variant_serves(variant, problem_data->instance.workload,
                           problem_data->instance.problem.dtype) &&
            variant->side == BE_CPU && !machine_start_cpu_libraries(variant->traits))
            best.variant = variant;
    }
    if (best.variant)
        need(runner_open(runner, &machine, problem_data, best, usual_chunking));
    lacks_library |= !best.variant;
    return best.variant;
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

static void spoil_output(Runner *runner, const char *name, size_t buffer) {
    const BeProblem *problem = runner->call.problem;
    size_t bytes = be_buffer_bytes(problem, buffer),
           width = be_dtype_bytes(dtype_of_sums(problem->dtype));
    char *output = runner->call.buffers[buffer], kept[8];
    for (size_t quarter = 0; quarter <= 4; quarter++) {
        call_once(runner);
        memset(output + (bytes / width - 1) * quarter / 4 * width, 0xFF, width); /* a NaN */
        EXPECT_FOR(name, !passes(runner));
    }
    if (bytes > width) {
        call_once(runner);
        char *pair = unequal_pair(output + bytes / width / 3 * width, width);
        memcpy(kept, pair, width);
        memcpy(pair, pair + width, width);
        EXPECT_FOR(name, !passes(runner)); /* one lost, and its neighbour doubled */
        memcpy(pair + width, kept, width);
        EXPECT_FOR(name, !passes(runner)); /* swapped */
    }
    call_once(runner);
    memset(output, 0, bytes);
    EXPECT_FOR(name, !passes(runner));
    call_once(runner);
    output[bytes] = 0;
    EXPECT_FOR(name, !passes(runner)); /* one byte past the end */
    EXPECT_FOR(name, passes(runner));  /* the guard is restored for the next variant */
}

/* An output too large by a share that no rounding explains, or the answer to a changed input. */
static void spoil_pattern(Runner *runner, const char *name) {
    const BeProblem *problem = runner->call.problem;
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++) {
        size_t count = be_buffer_bytes(problem, buffer) / be_dtype_bytes(problem->dtype);
        void *data = runner->call.buffers[buffer];
        if (problem->buffer_dtypes[buffer] != problem->dtype)
            continue;
        if (problem->buffer_roles[buffer] & BE_OUT) {
            call_once(runner);
            for (size_t i = 0; i < count; i++)
                set_number(data, problem->dtype, i,
                           number_at(data, problem->dtype, i) *
                               (problem->dtype == BE_F32 ? 1.002 : 1 + 1e-7));
        } else {
            double first = number_at(data, problem->dtype, 0);
            set_number(data, problem->dtype, 0, first > 0.5 ? first - 0.5 : first + 0.5);
            call_once(runner);
            set_number(data, problem->dtype, 0, first);
        }
        EXPECT_FOR(short_string("%s, buffer %zu", name, buffer).text, !passes(runner));
    }
}

static void plant_faults(const char *workload, const char *settings) {
    ProblemData problem_data;
    Runner runner;
    open_problem_data(&problem_data, &machine, workload, settings, NULL);
    if (!open_best(&runner, &problem_data)) {
        problem_data_close(&problem_data);
        return;
    }
    const BeProblem *problem = &problem_data.instance.problem;
    bool is_pattern = problem_data.instance.workload->suite == SUITE_PATTERNS;
    size_t output = output_of(problem);
    ShortString name = short_string("%s %s", workload, settings);

    EXPECT_FOR(name.text, !passes(&runner)); /* untouched */
    call_once(&runner);
    EXPECT_FOR(name.text, passes(&runner));
    for (size_t buffer = output; buffer < (is_pattern ? problem->buffer_count : output + 1);
         buffer++)
        if (problem->buffer_roles[buffer] & BE_OUT)
            spoil_output(&runner, name.text, buffer);
    if (is_pattern)
        spoil_pattern(&runner, name.text);
    bool can_lack_items = !is_pattern || problem_data.instance.workload->base.traits & BE_SLICEABLE;
    for (size_t missing = 1; can_lack_items && missing <= 128 && missing < problem->items;
         missing *= 128) {
        call_without(&runner, runner.call.buffers[output], be_buffer_bytes(problem, output),
                     missing);
        EXPECT_FOR(name.text, !passes(&runner));
    }
    call_once(&runner);
    ((char *)runner.call.scratch)[runner.call.scratch_bytes] = 0;
    EXPECT_FOR(name.text, !passes(&runner));
    runner_close(&runner);
    problem_data_close(&problem_data);
}

/* `steps` is in the problem's shape. */
static void plant_missing_step(ProblemData *problem_data, size_t *steps) {
    Runner runner;
    need(open_best(&runner, problem_data));
    --*steps;
    call_once(&runner);
    ++*steps;
    EXPECT_FOR(problem_data->instance.workload->base.name, !passes(&runner));
    runner_close(&runner);
    problem_data_close(problem_data);
}

/* At sizes where the allowed rounding is at its largest. */
static void plant_scaled_result(const char *workload, const char *settings, float factor) {
    ProblemData problem_data;
    Runner runner;
    open_problem_data(&problem_data, &machine, workload, settings, NULL);
    if (open_best(&runner, &problem_data)) {
        call_once(&runner);
        EXPECT_FOR(workload, passes(&runner));
        float *result = runner.call.buffers[DENSE_RESULT];
        for (size_t i = 0; i < be_buffer_bytes(runner.call.problem, DENSE_RESULT) / sizeof *result;
             i++)
            result[i] *= factor;
        EXPECT_FOR(workload, !passes(&runner));
        runner_close(&runner);
    }
    problem_data_close(&problem_data);
}

/* Its residual is small, since the two vectors that are mixed have equal values. */
static void plant_skew_vectors(void) {
    static const double diagonal[] = {2, 0, 0, 0, 2, 0, 0, 0, 5};
    BeTable table = {.name = "diagonal",
                     .rows = 3,
                     .columns = 3,
                     .dtype = BE_F64,
                     .values = diagonal,
                     .label_column = 3};
    ProblemData problem_data;
    Runner runner;
    open_problem_data(&problem_data, &machine, "eigh", "dtype=f64", &table);
    if (open_best(&runner, &problem_data)) {
        call_once(&runner);
        EXPECT(passes(&runner));
        double *vectors = runner.call.buffers[EIGH_VECTORS];
        for (size_t j = 0; j < 3; j++)
            vectors[j] = (vectors[j] + vectors[3 + j]) * sqrt(0.5);
        EXPECT(!passes(&runner));
        runner_close(&runner);
    }
    problem_data_close(&problem_data);
}

/* A product of inputs rounded to TF32's 10 bits may pass as tf32, but never as f32. */
static bool tf32_passes_as(const char *settings) {
    ProblemData problem_data;
    Runner runner;
    open_problem_data(&problem_data, &machine, "matmul", settings, NULL);
    runner_open(&runner, &machine, &problem_data,
                case_of(&machine, &problem_data, "tuned", MODE_HOST), usual_chunking);
    call_once(&runner);
    EXPECT(passes(&runner));
    for (size_t buffer = MATMUL_A; buffer <= MATMUL_B; buffer++)
        for (size_t i = 0; i < be_buffer_bytes(&problem_data.instance.problem, buffer) / 4; i++)
            ((uint32_t *)runner.call.buffers[buffer])[i] =
                (((uint32_t *)runner.call.buffers[buffer])[i] + 0x1000) & ~0x1FFFU;
    call_once(&runner);
    bool passed = passes(&runner);
    runner_close(&runner);
    problem_data_close(&problem_data);
    return passed;
}

/* A regression's outputs or gradients, all too large by a share that no rounding explains. */
static void plant_small_error(const char *workload) {
    ProblemData problem_data;
    Runner runner;
    open_problem_data(&problem_data, &machine, workload, "size=300 layers=40,30,20,1", NULL);
    runner_open(&runner, &machine, &problem_data,
                case_of(&machine, &problem_data, "tuned", MODE_HOST), usual_chunking);
    size_t buffer = output_of(&problem_data.instance.problem);
    call_once(&runner);
    EXPECT_FOR(workload, passes(&runner));
    for (size_t i = 0; i < be_buffer_bytes(&problem_data.instance.problem, buffer) / sizeof(float);
         i++)
        ((float *)runner.call.buffers[buffer])[i] *= 1.0001F;
    EXPECT_FOR(workload, !passes(&runner));
    runner_close(&runner);
    problem_data_close(&problem_data);
}

/* A reduced type's own noise is about 1%, and a hidden layer's gradient is far less certain. */
static void plant_in_reduced_network(const char *workload, const char *dtype) {
    ProblemData problem_data;
    Runner runner;
    ShortString settings = short_string("size=1000 dtype=%s", dtype);
    open_problem_data(&problem_data, &machine, workload, settings.text, NULL);
    need(open_best(&runner, &problem_data));
    size_t buffer = output_of(runner.call.problem);
    size_t bytes = be_buffer_bytes(runner.call.problem, buffer);
    float *output = runner.call.buffers[buffer];
    call_once(&runner);
    EXPECT_FOR(settings.text, passes(&runner));
    for (size_t i = 0; i < bytes / sizeof *output; i++)
        output[i] *= 1.05F;
    EXPECT_FOR(settings.text, !passes(&runner));
    call_without(&runner, (char *)output, bytes, 50);
    EXPECT_FOR(settings.text, !passes(&runner));
    call_once(&runner);
    memset(output, 0, bytes / 8); /* in training, some of the first layer's */
    EXPECT_FOR(settings.text, !passes(&runner));
    runner_close(&runner);
    problem_data_close(&problem_data);
}

int main(void) {
    static const char *const cases[][2] = {{"matmul", "shape=200x3x4096"},
                                           {"dot", "size=3000001"},
                                           {"mlp-train", "size=300 layers=40,30,20,10"},
                                           {"mlp-train", "size=300 layers=40,30,20,1"},
                                           {"mlp-forward", "size=300 layers=40,30,20,1"},
                                           {"map", "size=1000 op=exp"},
                                           {"map", "size=1000 op=threshold"},
                                           {"stencil", "size=20 dims=3 steps=2"},
                                           {"spmv", "size=1000 matrix=graph"},
                                           {"fft", "shape=12x31 batch=5"},
                                           {"svd", "shape=200x9"}};
    open_machine_with(&machine, true, NULL);
    for (size_t i = 0; i < machine.registry.workload_count; i++) {
        const BeWorkload *workload = &machine.registry.workloads[i].base;
        bool is_costly =
            machine.registry.workloads[i].suite == SUITE_PATTERNS && workload->usual_size <= 1024;
        size_t size = !is_costly ? 1000 : workload->usual_size < 1024 ? workload->usual_size : 130;
        FOR_EACH_DTYPE (type, workload->dtypes)
            if (!dtype_is_reduced(type->dtype) ||
                (dtype_is_narrow(type->dtype) && same(workload->name, "matmul")))
                plant_faults(workload->name,
                             short_string("size=%zu dtype=%s", size, type->name).text);
    }
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        plant_faults(cases[i][0], cases[i][1]);
    plant_small_error("mlp-forward");
    plant_small_error("mlp-train");
    FOR_EACH_DTYPE (type, BE_TF32 | BE_BF16) {
        plant_in_reduced_network("mlp-forward", type->name);
        plant_in_reduced_network("mlp-train", type->name);
    }
    EXPECT(!tf32_passes_as("shape=64x64x4096 dtype=f32"));
    EXPECT(tf32_passes_as("shape=64x64x4096 dtype=tf32"));
    ProblemData problem_data;
    open_problem_data(&problem_data, &machine, "stencil", "size=100 steps=1000", NULL);
    plant_missing_step(&problem_data,
                       &((StencilShape *)problem_data.instance.problem.shape)->steps);
    open_problem_data(&problem_data, &machine, "cg", "size=30000 steps=20", NULL);
    plant_missing_step(&problem_data, &((CsrShape *)problem_data.instance.problem.shape)->steps);
    plant_skew_vectors();
    plant_scaled_result("solve", "dtype=f32 size=4096", 0.5F);
    plant_scaled_result("svd", "dtype=f32 shape=1000000x3", 1.02F);
    int status = conclude();
    if (status != 0 || !lacks_library)
        return status;
    puts("skipped: some verifiers need FFTW and a LAPACK");
    return SKIPPED;
}
