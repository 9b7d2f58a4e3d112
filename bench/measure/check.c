#include "check.h"

#include "support/dtype.h"

typedef struct {
    const Machine *machine;
    bool quick;
    Tally *tally;
} Checking;

/* So fine that small problems are sliced, and staged copies go round their rings. */
static Chunking fine_chunking(const Instance *instance) {
    size_t chunk_bytes = instance->block_bytes / 23 + 1;
    chunk_bytes = chunk_bytes < SLOT_BYTES ? chunk_bytes : SLOT_BYTES;
    return (Chunking){instance->block_bytes / 4 + 1, chunk_bytes, chunk_bytes};
}

/* The CPU's variants promise slices too, though only the GPU's modes use them. */
static const char *call_in_slices(Trial *trial) {
    const BeProblem *problem = &trial->instance->problem;
    size_t slices = slices_for(problem, trial->chunking);
    const char *failure = NULL;
    instance_reset_outputs(trial->instance, trial->block);
    for (size_t index = 0; index < slices && !failure; index++) {
        Slice slice = slice_of(problem, index, slices);
        trial->call.first = slice.first;
        trial->call.count = slice.count;
        failure = trial->what.variant->run(&trial->call);
    }
    return failure;
}

static Setback call_and_verify(Trial *trial, int calls, double *excess) {
    bool sliced = trial->what.mode == MODE_HOST && trial->instance->workload->traits & BE_SLICEABLE;
    Setback setback = {STATUS_OK, NULL};
    for (int call = 0; call < calls && !setback.cause; call++) {
        double seconds = 0;
        setback = setback_if(call == 1 && sliced ? call_in_slices(trial)
                                                 : sampler_time(trial_subject(trial), 1, &seconds),
                             STATUS_FAILED);
        setback = setback.cause ? setback : trial_verify(trial, excess);
    }
    return setback;
}

static bool check_case(const Checking *checking, Instance *instance, Case what, Error *error) {
    Timing timing = timing_for(instance, what);
    Trial trial;
    Setback setback =
        trial_open(&trial, checking->machine, instance, what, fine_chunking(instance));
    setback =
        setback.cause ? setback : call_and_verify(&trial, checking->quick ? 1 : 2, &timing.error);
    timing.status = setback.status;
    APPEND(timing.note, "%s", setback.cause ? setback.cause : "");
    trial_close(&trial);
    checking->tally->passed += setback.status == STATUS_OK;
    if (setback.status != STATUS_OK && setback.status != STATUS_NOT_APPLICABLE) {
        checking->tally->failed++;
        checking->tally->report(&timing, checking->machine->build->name);
    }
    return setback.status != STATUS_FAILED ||
           FAIL(error, EXIT_FAILED, "%s: %s", timing.workload, timing.note);
}

static bool check_variant(const Checking *checking, Instance *instance, const BeVariant *variant,
                          Error *error) {
    int all = checking->machine->threads;
    bool checked = true;
    if (variant->side == BE_CPU) {
        const int counts[] = {all, 1, 3, 8};
        bool one_count = checking->quick || variant->traits & (BE_SERIAL | BE_OWN_THREADS);
        for (size_t i = 0; i < (one_count ? 1 : COUNT_OF(counts)) && checked; i++)
            if (i == 0 || counts[i] != all)
                checked =
                    check_case(checking, instance, (Case){variant, MODE_HOST, counts[i]}, error);
        return checked;
    }
    for (Mode mode = MODE_PAGEABLE;
         mode < MODE_COUNT && checked && machine_has_gpu(checking->machine); mode++)
        if (!checking->quick || mode == MODE_RESIDENT)
            checked = check_case(checking, instance,
                                 (Case){variant, mode, mode == MODE_STAGED ? all : 0}, error);
    return checked;
}

static bool check_job(const Checking *checking, const Job *job, Error *error) {
    const Registry *registry = &checking->machine->registry;
    Instance instance;
    bool checked = instance_describe(&instance, job, error) && instance_fill(&instance, error);
    for (size_t i = 0; i < registry->variant_count && checked; i++)
        if (variant_serves(&registry->variants[i], job->workload, instance.problem.dtype))
            checked = check_variant(checking, &instance, &registry->variants[i], error);
    instance_close(&instance);
    return checked;
}

/* Options that name a size of their own run once, and the others at every awkward size. */
static bool check_options(const Checking *checking, Job job, const char *options, Error *error) {
    settings_read(&job.settings, options);
    static const size_t usual_sizes[] = {1, 7, 64, 257, 1021, 0};
    if (settings_get(&job.settings, "size") || settings_get(&job.settings, "shape") ||
        job.input_count > 0)
        return check_job(checking, &job, error);
    for (const size_t *size = job.workload->awkward_sizes ? job.workload->awkward_sizes
                                                          : usual_sizes;
         *size; size++) {
        settings_set(&job.settings, "size", short_text("%zu", *size).text);
        if (!check_job(checking, &job, error))
            return false;
    }
    return true;
}

bool check_workload(const Machine *machine, const Job *job, bool quick, Tally *tally,
                    Error *error) {
    static const char *const no_options[] = {"", NULL};
    const BeWorkload *workload = job->workload;
    const char *only = settings_get(&job->settings, "dtype");
    bool has_options = job->settings.count > (only ? 1 : 0) || job->model;
    if (job->input_count > 0 && !only) /* the inputs settle the type */
        return check_job(&(Checking){machine, quick, tally}, job, error);
    const char *const *all_options =
        workload->awkward_options && !has_options ? workload->awkward_options : no_options;
    unsigned dtypes = workload->dtypes & (only                       ? dtype_named(only)
                                          : machine_has_gpu(machine) ? ~0U
                                                                     : ~(unsigned)BE_TF32);
    const Checking checking = {machine, quick, tally};
    for (unsigned dtype = 1; dtype <= dtypes; dtype *= 2) {
        Job typed = *job;
        settings_set(&typed.settings, "dtype", dtype_of(dtype)->name);
        for (const char *const *options = all_options; *options && dtype & dtypes; options++)
            if (!check_options(&checking, typed, *options, error))
                return false;
    }
    return true;
}
