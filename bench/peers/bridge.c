/* The harness as a library, for peers.py. It lets the peers work on the very buffers that our
 * variants do, and puts their answers through the same verifier.
 *
 * Functions that can fail return NULL, or the cause. */
#include "core/analysis/model/roof.h"
#include "core/machine/plugin.h"
#include "core/machine/threads.h"
#include "core/measure/ceilings.h"
#include "core/measure/trial.h"
#include "io/models/model.h"
#include "report/wording.h"

#include <math.h>

const char *bridge_open(int threads, const char *blas);
const char *bridge_plugin(const char *path);
const char *bridge_gpu(void);
int bridge_threads(void);
const char *bridge_load(const char *workload, const char *settings, const char *model_file);
void *bridge_buffer(size_t buffer, size_t set, size_t *bytes);
size_t bridge_sets(void);
void bridge_poison(void);
double bridge_verify(size_t set);
const char *bridge_variant(int side, size_t index);
const char *bridge_refusal(int side, const char *variant);
const char *bridge_read_rate(int side, double *rate);
const char *bridge_time(const char *variant, const char *mode, int threads, double seconds[2]);
const char *bridge_time_bare(size_t copy_bytes, double *seconds);
Interval bridge_quiet_time(const double *turns_s, size_t count);
const char *bridge_roof(const char **name, double *seconds);
void bridge_enter(int threads);
void bridge_leave(int threads);

static const Sampling sampling = {
    .warm_s = 0.004, .min_s = 0.008, .max_s = 0.012, .min_samples = 1};
static Machine machine;
static ProblemData problem_data;
static const Instance *const instance = &problem_data.instance;
static Timing timing; /* the latest */
static Error error;
static const CeilingEffort ceiling_effort = {1 << 30, 0.02, .with_tiles = true};

/* A workload with no buffers, whose variant launches an empty kernel: what is left is the harness.
 */
static const char *describe_empty(const BeRequest *request, BeProblem *problem) {
    (void)request;
    problem->work = 1;
    return NULL;
}

static void generate_nothing(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    (void)problem, (void)buffer, (void)data, (void)seed;
}

static double verify_no_buffers(const BeProblem *problem, void *const *buffers,
                                const void *reference) {
    (void)buffers, (void)reference;
    return problem->buffer_count == 0 ? 0 : INFINITY;
}

static const char *launch_empty(const BeCall *call) {
    (void)call;
    double amount = 0;
    return machine.gpu->microbenchmark(machine.gpu, CEILING_EMPTY, NULL, 0, &amount);
}

static void add_empty(BeRegistrar *registrar) {
    static const BeWorkload workload = {.struct_bytes = sizeof workload,
                                        .name = "empty",

                                        .describe = describe_empty,
                                        .generate = generate_nothing,
                                        .verify = verify_no_buffers};
    static const BeVariant variant = {sizeof variant, "empty",      "empty", BE_GPU, BE_F32, 0, "",
                                      NULL,           launch_empty, NULL};
    registrar->add_workload(registrar, &workload);
    registrar->add_variants(registrar, &variant, 1);
}

const char *bridge_open(int threads, const char *blas) {
    MachineChoices choices = {.threads = threads, .blas = blas};
    if (!machine_open_cpu(&machine, &choices, &error) ||
        !machine_open_gpu(&machine, &choices, &error))
        return error.message;
    add_empty(&machine.registry.registrar);
    return NULL;
}

const char *bridge_plugin(const char *path) {
    return plugin_load(path, &machine.registry, &error) ? NULL : error.message;
}

/* The GPU's name; empty if there is none. */
const char *bridge_gpu(void) {
    return machine_has_gpu(&machine) ? machine.gpu->info.name : "";
}

int bridge_threads(void) {
    return machine.threads;
}

const char *bridge_load(const char *workload, const char *settings, const char *model_file) {
    static Model model;
    Job job = {.seed = 1, .model = model_file ? &model : NULL};
    problem_data_close(&problem_data);
    model_free(&model);
    if (model_file && !model_read(model_file, &model, &error))
        return error.message;
    if (model_file)
        model_prepare_drawing(&model);
    settings_read(&job.settings, settings);
    return registry_find(&machine.registry, workload, &job.workload, &error) &&
                   problem_data_open(&problem_data, &job, &error) &&
                   problem_data_fill(&problem_data, &error)
               ? NULL
               : error.message;
}

void *bridge_buffer(size_t buffer, size_t set, size_t *bytes) {
    void *buffers[BE_MAX_BUFFERS] = {NULL};
    instance_buffers(instance, instance->host, set, buffers);
    *bytes = be_buffer_bytes(&instance->problem, buffer);
    return buffers[buffer];
}

size_t bridge_sets(void) {
    return instance->sets;
}

void bridge_poison(void) {
    instance_reset_outputs(instance, instance->host);
}

double bridge_verify(size_t set) {
    double excess = INFINITY;
    return reference_verify(&problem_data.reference, instance, instance->host, set, &excess)
               ? INFINITY
               : excess;
}

/* The name of the loaded problem's variant number `index` on a side, or NULL. */
const char *bridge_variant(int side, size_t index) {
    for (size_t i = 0; i < machine.registry.variant_count; i++) {
        const BeVariant *variant = &machine.registry.variants[i];
        if ((int)variant->side == side &&
            variant_serves(variant, instance->workload, instance->problem.dtype) && index-- == 0)
            return variant->name;
    }
    return NULL;
}

const char *bridge_refusal(int side, const char *variant) {
    Case what = {registry_variant(&machine.registry, instance->workload, instance->problem.dtype,
                                  (BeSide)side, variant),
                 side == BE_CPU ? MODE_HOST : MODE_RESIDENT, side == BE_CPU ? machine.threads : 0};
    if (what.variant->traits & (BE_PLAIN | VARIANT_MIDDLE))
        return "it is a lower rung";
    Runner runner;
    bool applies = runner_open(&runner, &machine, &problem_data, what, usual_chunking) ||
                   runner.status != STATUS_NOT_APPLICABLE;
    runner_close(&runner);
    return applies ? NULL : "it does not apply";
}

/* The last read ceiling is the one with all threads and the most bytes. */
const char *bridge_read_rate(int side, double *rate) {
    Results results = {0};
    bool measured = ceilings_measure(&machine, ceiling_effort, side == BE_CPU, &results, &error);
    const Ceiling *ceilings = results.rows[TABLE_CEILINGS];
    for (size_t i = 0; i < results.counts[TABLE_CEILINGS]; i++)
        if ((int)ceilings[i].side == side && same(ceilings[i].name, "read"))
            *rate = ceilings[i].value;
    results_free(&results);
    return measured ? NULL : error.message;
}

/* Gives the whole time, and the upload's. */
const char *bridge_time(const char *variant, const char *mode, int threads, double seconds[2]) {
    Case what = {.threads = threads};
    while (what.mode < MODE_COUNT && !same(mode, modes[what.mode].name))
        what.mode++;
    if (what.mode == MODE_COUNT)
        return "there is no such mode";
    what.variant = registry_variant(&machine.registry, instance->workload, instance->problem.dtype,
                                    what.mode == MODE_HOST ? BE_CPU : BE_GPU, variant);
    if (!what.variant)
        return "there is no such variant";
    timing =
        measure_trial(&machine, &problem_data, what, (Trial){sampling, true, INFINITY, INFINITY});
    seconds[0] = timing.median_s;
    seconds[1] = timing.upload_s;
    return timing.status == STATUS_OK ? NULL : timing.note;
}

/* A peer's time, less that of its empty call, can come out at nothing. */
Interval bridge_quiet_time(const double *turns_s, size_t count) {
    Interval rounds[MAX_ROUNDS];
    count = count < MAX_ROUNDS ? count : MAX_ROUNDS;
    for (size_t i = 0; i < count; i++)
        rounds[i].value = rounds[i].low = rounds[i].high = fmax(turns_s[i], 1e-9);
    return log_mean_interval(log_mean_from_rounds(rounds, count));
}

/* Of the latest case. The ceilings are measured at the first call, and those that drift twice. */
const char *bridge_roof(const char **name, double *seconds) {
    static Results ceilings;
    if (ceilings.counts[TABLE_CEILINGS] == 0 &&
        !(ceilings_measure(&machine, ceiling_effort, false, &ceilings, &error) &&
          ceilings_measure(&machine, ceiling_effort, true, &ceilings, &error)))
        return error.message;
    MachineModel model = machine_model_of(&ceilings, &(Curves){0});
    Roof roof = roof_of(&model, &(Result){.timing = &timing, .warm_s = timing.median_s});
    *name = roof_names[roof.kind];
    *seconds = roof.share * timing.median_s;
    return NULL;
}

typedef struct {
    void *memory;
    size_t bytes;
} Copy;

static const char *call_bare(void *context) {
    const Copy *copy = context;
    Device *gpu = machine.gpu;
    RETURN_IF_FAILED(copy->bytes
                         ? gpu->queue_copy(gpu, STREAM_COMPUTE, (char *)copy->memory + copy->bytes,
                                           copy->memory, copy->bytes, COPY_WITHIN)
                         : launch_empty(NULL));
    return gpu->finish(gpu, STREAM_COMPUTE);
}

/* Outside the harness: a copy within the GPU, or for 0 bytes an empty launch, and the wait. */
const char *bridge_time_bare(size_t copy_bytes, double *seconds) {
    Copy copy = {NULL, copy_bytes};
    Samples samples;
    Device *gpu = machine.gpu;
    if (copy_bytes)
        RETURN_IF_FAILED(gpu->allocate(gpu, MEMORY_DEVICE, 2 * copy_bytes, &copy.memory));
    threads_enter(0);
    const char *failure =
        sampler_run((TimedCall){.call = call_bare, .context = &copy}, sampling, &samples);
    gpu->release(gpu, MEMORY_DEVICE, copy.memory);
    *seconds = failure ? NAN : samples_median(samples).value;
    return failure;
}

void bridge_enter(int threads) {
    threads_enter(threads);
}

void bridge_leave(int threads) {
    threads_leave(threads);
}
