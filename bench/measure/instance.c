#include "instance.h"

#include "gpu.h"
#include "host.h"
#include "reference.h"
#include "schedule.h"

#include "support/memory.h"
#include "support/quantity.h"
#include "support/random.h"
#include "workloads/builtin.h"
#include "workloads/defaults.h"

#include <math.h>
#include <stdlib.h>

/* Rotating inputs together hold more branches than any predictor, and still fit a core's cache. */
enum { ROTATED_BYTES = 512 << 10 };

static bool read_request(const Job *job, BeRequest *request, Error *error) {
    const BeWorkload *workload = job->workload;
    const char *size = settings_get(&job->settings, "size");
    const char *dtype = settings_get(&job->settings, "dtype");
    request->size = job->input_count ? job->inputs[0]->rows : workload->usual_size;
    const char *wrong = size ? parse_count(size, &request->size) : NULL;
    if (wrong || request->size == 0)
        return fail(error, EXIT_USAGE, "--size %s: %s", size,
                    wrong ? wrong : "it must be at least 1");
    request->dtype = dtype ? dtype_named(dtype) : workload->usual_dtype;
    if (!(request->dtype & workload->dtypes))
        return fail(error, EXIT_USAGE, "--dtype %s: %s takes %s", dtype, workload->name,
                    dtype_list(workload->dtypes).text);
    return true;
}

static bool rotates(const Instance *instance, size_t buffer) {
    unsigned roles = instance->problem.buffer_roles[buffer];
    return instance->workload->traits & BE_BRANCHY &&
           (roles & (BE_IN | BE_OUT | BE_PER_ITEM)) == (BE_IN | BE_PER_ITEM);
}

static void lay_out(Instance *instance, bool may_rotate) {
    const BeProblem *problem = &instance->problem;
    size_t rotated_bytes = 0;
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++)
        rotated_bytes += rotates(instance, buffer) ? be_buffer_bytes(problem, buffer) : 0;
    size_t sets = may_rotate && rotated_bytes ? (ROTATED_BYTES - 1) / rotated_bytes + 1 : 1;
    instance->sets = sets < MOST_SETS ? sets : MOST_SETS;
    instance->block_bytes = GUARD_BYTES;
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++) {
        instance->offsets[buffer] = instance->block_bytes;
        if (rotates(instance, buffer))
            instance->strides[buffer] = padded(be_buffer_bytes(problem, buffer));
        instance->block_bytes = padded(instance_guard(instance, buffer) + GUARD_BYTES);
        instance->originals[buffer] = instance->block_bytes;
        if (is_in_out(problem, buffer))
            instance->block_bytes += padded(be_buffer_bytes(problem, buffer)) + GUARD_BYTES;
    }
}

/* With "all", a small result that belongs to no item, such as a dot product, is still read back:
 * the host would need it to go on. */
static const char *mark_kept(const BeRequest *request, BeProblem *problem) {
    static const char *const choices[] = {"none", "model", "all", NULL};
    size_t choice = 0, kept = 0;
    const char *wrong = choice_option(request, "keep", choices, &choice);
    if (wrong || choice == 0)
        return wrong;
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++) {
        unsigned *roles = &problem->buffer_roles[buffer];
        if (*roles & BE_MODEL || (choice == 2 && *roles & (BE_IN | BE_PER_ITEM))) {
            *roles |= ROLE_KEPT;
            kept++;
        }
    }
    APPEND(problem->params, " keep=%s", choices[choice]);
    return kept > 0 ? NULL : "--keep model: this workload has no model; --keep all keeps its data";
}

static const char *note_calls(const BeRequest *request, BeProblem *problem) {
    size_t calls = 1;
    const char *wrong = count_option(request, "calls", 1, (size_t)1 << 53, &calls);
    if (be_option(request, "calls", NULL))
        APPEND(problem->params, " calls=%zu", calls);
    return wrong;
}

/* Cases are told apart by their params, and a plug-in need not think of that. */
static void note_options(const BeWorkload *workload, const BeRequest *request, BeProblem *problem) {
    for (size_t i = 0; i < request->option_count; i++) {
        const char *name = request->option_names[i];
        Short value = without_blanks(request->option_values[i]);
        if (workload_takes(workload, name) && !setting_in(problem->params, name).text[0])
            APPEND(problem->params, " %s=%s", name, value.text);
    }
}

static bool describe(const BeWorkload *workload, const BeRequest *request, BeProblem *problem,
                     Error *error) {
    *problem = (BeProblem){
        .struct_bytes = sizeof *problem, .items = request->size, .dtype = request->dtype};
    const char *wrong = workload->describe(request, problem);
    if (wrong)
        return fail(error, EXIT_USAGE, "%s", wrong);
    wrong = defaults_check_problem(workload, problem);
    if (wrong)
        return fail(error, EXIT_USAGE, "the description of %s is refused: %s", workload->name,
                    wrong);
    if (!builtin_has_workload(workload->name))
        note_options(workload, request, problem);
    BeProblem own = *problem;
    SET_TEXT(problem->params, "dtype=%s%s%.180s", dtype_name(problem->dtype),
             own.params[0] && own.params[0] != ' ' ? " " : "", own.params);
    wrong = mark_kept(request, problem);
    wrong = wrong ? wrong : note_calls(request, problem);
    return !wrong || fail(error, EXIT_USAGE, "%s", wrong);
}

bool instance_describe(Instance *instance, const Job *job, Error *error) {
    *instance = (Instance){.workload = job->workload, .seed = job->seed};
    const char *names[MOST_SETTINGS], *values[MOST_SETTINGS];
    for (size_t i = 0; i < job->settings.count; i++) {
        names[i] = job->settings.names[i];
        values[i] = job->settings.values[i];
    }
    BeRequest request = {.struct_bytes = sizeof request,
                         .seed = job->seed,
                         .input_count = job->input_count,
                         .inputs = job->inputs,
                         .model = job->model,
                         .option_count = job->settings.count,
                         .option_names = names,
                         .option_values = values};
    if (!read_request(job, &request, error) ||
        !describe(job->workload, &request, &instance->problem, error))
        return false;
    if (!job->workload->verify)
        instance->judge =
            registry_variant(job->registry, job->workload, instance->problem.dtype, BE_CPU, NULL);
    if (instance_bytes(instance, BE_IN | BE_OUT, 0) > 0x1p60)
        return fail(error, EXIT_USAGE, "that size is larger than any memory");
    lay_out(instance, job->input_count == 0);
    return true;
}

double instance_bytes(const Instance *instance, unsigned roles, unsigned without) {
    const BeProblem *problem = &instance->problem;
    double bytes = 0;
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++)
        if (problem->buffer_roles[buffer] & roles && !(problem->buffer_roles[buffer] & without))
            bytes += (double)problem->buffer_bytes[buffer] *
                     (problem->buffer_roles[buffer] & BE_PER_ITEM ? (double)problem->items : 1);
    return bytes;
}

double instance_needed_bytes(const Instance *instance) {
    return (double)instance->block_bytes + instance_bytes(instance, BE_OUT, 0) +
           (double)instance->sets * (double)reference_bytes(instance);
}

size_t instance_guard(const Instance *instance, size_t buffer) {
    return instance->offsets[buffer] + (instance->sets - 1) * instance->strides[buffer] +
           be_buffer_bytes(&instance->problem, buffer);
}

void instance_buffers(const Instance *instance, char *block, size_t set, void **buffers) {
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++)
        buffers[buffer] = block + instance->offsets[buffer] + set * instance->strides[buffer];
}

bool instance_has_room(const Instance *instance, Error *error) {
    double needed = instance_needed_bytes(instance);
    return needed <= PARALLEL_BYTES || needed <= host_free_bytes() ||
           fail(error, EXIT_USAGE, "%s at size %zu needs %s of memory, and %s is free",
                instance->workload->name, instance->problem.items, format_bytes(needed).text,
                format_bytes(host_free_bytes()).text);
}

bool instance_fill(Instance *instance, Error *error) {
    const BeProblem *problem = &instance->problem;
    if (!instance_has_room(instance, error))
        return false;
    instance->host = memory_allocate(instance->block_bytes);
    instance->references = aligned_alloc(GUARD_BYTES, instance->sets * reference_bytes(instance));
    if (!instance->host || !instance->references)
        return fail_memory(error);
    memory_fill(instance->host, POISON, instance->block_bytes);
    for (size_t set = 0; set < instance->sets; set++) {
        void *buffers[BE_MAX_BUFFERS] = {NULL};
        instance_buffers(instance, instance->host, set, buffers);
        for (size_t buffer = 0; buffer < problem->buffer_count; buffer++)
            if (problem->buffer_roles[buffer] & BE_IN && (set == 0 || instance->strides[buffer]))
                instance->workload->generate(
                    problem, buffer, buffers[buffer],
                    random_bits(instance->seed, set * BE_MAX_BUFFERS + buffer));
    }
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++)
        if (is_in_out(problem, buffer))
            memcpy(instance->host + instance->originals[buffer],
                   instance->host + instance->offsets[buffer], be_buffer_bytes(problem, buffer));
    return true;
}

void instance_close(Instance *instance) {
    gpu_forget(instance);
    free(instance->host);
    free(instance->references);
    free(instance->scratch);
    if (instance->problem.shape && instance->workload->release)
        instance->workload->release(&instance->problem);
    free(instance->problem.shape);
    *instance = (Instance){0};
}

void instance_restore(const Instance *instance, char *block, int threads) {
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++) {
        if (!is_in_out(&instance->problem, buffer))
            continue;
        size_t bytes = be_buffer_bytes(&instance->problem, buffer),
               part = bytes / (size_t)threads + 1;
#pragma omp parallel for num_threads(threads) schedule(static, 1) if (threads > 1)
        for (size_t first = 0; first < bytes; first += part)
            memcpy(block + instance->offsets[buffer] + first,
                   instance->host + instance->originals[buffer] + first,
                   bytes - first < part ? bytes - first : part);
    }
}

void instance_reset_outputs(const Instance *instance, char *block) {
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++)
        if ((instance->problem.buffer_roles[buffer] & (BE_IN | BE_OUT)) == BE_OUT)
            memory_fill(block + instance->offsets[buffer], POISON,
                        be_buffer_bytes(&instance->problem, buffer));
    instance_restore(instance, block, 1);
}

bool guard_is_intact(const char *guard) {
    return guard[0] == (char)POISON && memcmp(guard, guard + 1, GUARD_BYTES - 1) == 0;
}
