#include "check.h"

#include "io/dtype.h"
#include "support/macros.h"

typedef struct {
    const Machine *machine;
    bool quick;
    CheckCounts *tally;
} CheckRun;

/* Chunks so small that even small problems are sliced, and staged copies wrap around their
 * rings. */
static Chunking fine_chunking(const Instance *instance) {
    size_t chunk_bytes = instance->block_bytes / 23 + 1;
    chunk_bytes = chunk_bytes < CHUNK_BYTES ? chunk_bytes : CHUNK_BYTES;
    return (Chunking){instance->block_bytes / 4 + 1, chunk_bytes, chunk_bytes};
}

/* Only the GPU's modes use slices, but the CPU's variants must support them too. */
static const char *call_in_slices(Runner *runner) {
    const BeProblem *problem = &runner->instance->problem;
    size_t slices = slices_for(problem, runner->chunking);
    for (size_t index = 0; index < slices; index++) {
        Slice slice = slice_of(problem, index, slices);
        runner->call.first = slice.first;
        runner->call.count = slice.count;
        RETURN_IF_FAILED(runner->what.variant->run(&runner->call));
    }
    return NULL;
}

static bool call_again(Runner *runner) {
    if (!runner_poison_outputs(runner))
        return false;
    if (mode_has(runner->what.mode, ON_GPU) || !instance_is_sliceable(runner->instance))
        return runner_call(runner, &(double){0});
    return runner_passes(runner, call_in_slices(runner), STATUS_FAILED);
}

/* `run` skips a library that fails to start or to plan. `check` counts that as a failure. */
static void count_case(const CheckRun *run, const BeVariant *variant, const Timing *timing,
                       bool right) {
    CheckCounts *tally = run->tally;
    size_t place = (size_t)(variant - run->machine->registry.variants);
    if (timing->status == STATUS_NOT_APPLICABLE && !strstr(timing->note, LIBRARY_FAULT)) {
        SET_TEXT(tally->left_out.text, "%s", timing->note);
        SET_TEXT(tally->variants[place].left_out, "%s", timing->note);
        return;
    }
    tally->variants[place].ran = true;
    tally->passed += right;
    tally->failed += !right;
    if (!right)
        tally->report(timing, run->machine->build->name);
}

static bool check_case(const CheckRun *run, ProblemData *problem_data, Case what, Error *error) {
    Timing timing = timing_for(&problem_data->instance, what);
    Runner runner;
    bool right = runner_open(&runner, run->machine, problem_data, what,
                             fine_chunking(&problem_data->instance)) &&
                 runner_call(&runner, &(double){0}) && runner_verify(&runner, &timing.error) &&
                 (run->quick || (call_again(&runner) && runner_verify(&runner, &timing.error)));
    timing.status = runner.status;
    APPEND(timing.note, "%s", right ? "" : runner.cause);
    runner_close(&runner);
    count_case(run, what.variant, &timing, right);
    return timing.status != STATUS_FAILED ||
           FAIL(error, EXIT_FAILED, "%s: %s", timing.key.workload, timing.note);
}

/* The large cases are there for the tuned variants' tiles. Our plain ones are slow on them, and
 * show on the small ones how they share their work. */
static bool is_plain_on_large_case(const BeVariant *variant, const BeProblem *problem) {
    static const double large_work = 1e6;
    return (variant->traits & (BE_PLAIN | VARIANT_FOREIGN)) == BE_PLAIN &&
           problem->work > large_work;
}

static bool check_variant(const CheckRun *run, ProblemData *problem_data, const BeVariant *variant,
                          Error *error) {
    int all = run->machine->threads;
    if (variant->side == BE_CPU) {
        const int counts[] = {all, 1, 3, 8};
        bool one_count = run->quick || variant->traits & (BE_SERIAL | BE_OWN_THREADS) ||
                         is_plain_on_large_case(variant, &problem_data->instance.problem);
        for (size_t i = 0; i < (one_count ? 1 : COUNT_OF(counts)); i++)
            if ((i == 0 || counts[i] != all) &&
                !check_case(run, problem_data, (Case){variant, MODE_HOST, counts[i]}, error))
                return false;
        return true;
    }
    FOR_EACH_MODE (mode, ON_GPU) {
        Case what = {variant, mode, mode_uses_threads(mode) ? all : 0};
        bool wanted = machine_has_gpu(run->machine) && !(run->quick && mode_has(mode, MOVES_DATA));
        if (wanted && !check_case(run, problem_data, what, error))
            return false;
    }
    return true;
}

static bool check_job(const CheckRun *run, const Job *job, Error *error) {
    const Registry *registry = &run->machine->registry;
    ProblemData problem_data;
    bool checked =
        problem_data_open(&problem_data, job, error) && problem_data_fill(&problem_data, error);
    for (size_t i = 0; i < registry->variant_count && checked; i++)
        if (variant_serves(&registry->variants[i], job->workload,
                           problem_data.instance.problem.dtype))
            checked = check_variant(run, &problem_data, &registry->variants[i], error);
    if (!checked && problem_data.instance.host)
        job_check_input(job, &problem_data.instance.problem, error);
    problem_data_close(&problem_data);
    return checked;
}

/* Options that name a size of their own run once, and the others at every awkward size. */
static bool check_options(const CheckRun *run, Job job, const char *options, Error *error) {
    settings_read(&job.settings, options);
    static const size_t usual_sizes[] = {1, 7, 64, 257, 1021, 0};
    if (settings_get(&job.settings, "size") || option_setting_size(job.workload, &job.settings) ||
        job.input_count > 0)
        return check_job(run, &job, error);
    const size_t *sizes = job.workload->base.awkward_sizes;
    for (const size_t *size = sizes ? sizes : usual_sizes; *size; size++) {
        settings_set(&job.settings, "size", short_string("%zu", *size).text);
        if (!check_job(run, &job, error))
            return false;
    }
    return true;
}

bool check_workload(const Machine *machine, const Job *job, bool quick, CheckCounts *tally,
                    Error *error) {
    static const char *const no_options[] = {"", NULL};
    const BeWorkload *workload = &job->workload->base;
    const char *only = settings_get(&job->settings, "dtype");
    bool has_options = job->settings.count > (only ? 1 : 0) || job->model;
    const CheckRun run = {machine, quick, tally};
    if (job->input_count > 0 && !only) /* the inputs settle the type */
        return check_job(&run, job, error);
    const char *const *all_options =
        workload->awkward_options && !has_options ? workload->awkward_options : no_options;
    FOR_EACH_DTYPE (type, workload->dtypes & (only ? dtype_named(only) : ~0U)) {
        if (!only && dtype_is_for_gpus(type->dtype) && !machine_has_gpu(machine))
            continue;
        Job typed = *job;
        settings_set(&typed.settings, "dtype", type->name);
        for (const char *const *options = all_options; *options; options++)
            if (!check_options(&run, typed, *options, error))
                return false;
    }
    return true;
}
