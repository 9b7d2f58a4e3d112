#include "instance.h"

#include "gpu.h"
#include "host.h"
#include "schedule.h"
#include "support/clock.h"
#include "support/memory.h"
#include "support/quantity.h"
#include "support/random.h"
#include "workloads/dtype.h"

#include <math.h>
#include <stdlib.h>

/* Rotating inputs together hold more branches than any predictor, and still fit a core's cache. */
enum { ROTATED_BYTES = 512 << 10 };
static const double worth_keeping_s = 0.01;

struct KeptReference {
    const BeWorkload *workload;
    BeProblem problem;
    char *reference;
};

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
    return instance->workload->traits & BE_BRANCHY && roles & BE_IN && roles & BE_PER_ITEM;
}

static size_t padded(size_t bytes) {
    return (bytes + GUARD_BYTES - 1) / GUARD_BYTES * GUARD_BYTES;
}

static void lay_out(Instance *instance, bool may_rotate) {
    const BeProblem *problem = &instance->problem;
    size_t rotated_bytes = 0;
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++)
        rotated_bytes += rotates(instance, buffer) ? buffer_total_bytes(problem, buffer) : 0;
    size_t sets = may_rotate && rotated_bytes ? (ROTATED_BYTES - 1) / rotated_bytes + 1 : 1;
    instance->sets = sets < MOST_SETS ? sets : MOST_SETS;
    instance->block_bytes = GUARD_BYTES;
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++) {
        instance->offsets[buffer] = instance->block_bytes;
        if (rotates(instance, buffer))
            instance->strides[buffer] = padded(buffer_total_bytes(problem, buffer));
        instance->block_bytes = padded(instance_guard(instance, buffer) + GUARD_BYTES);
    }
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
    if (!read_request(job, &request, error))
        return false;
    BeProblem *problem = &instance->problem;
    *problem =
        (BeProblem){.struct_bytes = sizeof *problem, .items = request.size, .dtype = request.dtype};

    const char *wrong = job->workload->describe(&request, problem);
    if (wrong)
        return fail(error, EXIT_USAGE, "%s", wrong);
    BeProblem described = *problem;
    SET_TEXT(problem->params, "dtype=%s%s", dtype_name(problem->dtype), described.params);
    if (instance_bytes(instance, BE_IN | BE_OUT) > 0x1p60)
        return fail(error, EXIT_USAGE, "that size is larger than any memory");
    lay_out(instance, job->input_count == 0);
    return true;
}

double instance_bytes(const Instance *instance, unsigned role) {
    const BeProblem *problem = &instance->problem;
    double bytes = 0;
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++)
        if (problem->buffer_roles[buffer] & role)
            bytes += (double)problem->buffer_bytes[buffer] *
                     (problem->buffer_roles[buffer] & BE_PER_ITEM ? (double)problem->items : 1);
    return bytes;
}

double instance_needed_bytes(const Instance *instance) {
    return (double)instance->block_bytes + instance_bytes(instance, BE_OUT) +
           (double)instance->problem.reference_bytes;
}

size_t instance_guard(const Instance *instance, size_t buffer) {
    return instance->offsets[buffer] + (instance->sets - 1) * instance->strides[buffer] +
           buffer_total_bytes(&instance->problem, buffer);
}

void instance_buffers(const Instance *instance, char *block, size_t set, void **buffers) {
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++)
        buffers[buffer] = block + instance->offsets[buffer] + set * instance->strides[buffer];
}

static size_t reference_stride(const Instance *instance) {
    return padded(instance->problem.reference_bytes + 1);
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
    instance->references = malloc(instance->sets * reference_stride(instance));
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
    return true;
}

void instance_close(Instance *instance) {
    gpu_forget(instance);
    free(instance->host);
    free(instance->references);
    free(instance->scratch);
    free(instance->problem.shape);
    *instance = (Instance){0};
}

void instance_poison_outputs(const Instance *instance, char *block) {
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++)
        if (instance->problem.buffer_roles[buffer] & BE_OUT)
            memory_fill(block + instance->offsets[buffer], POISON,
                        buffer_total_bytes(&instance->problem, buffer));
}

bool guard_is_intact(const char *guard) {
    return guard[0] == (char)POISON && memcmp(guard, guard + 1, GUARD_BYTES - 1) == 0;
}

static bool take_from_shelf(const Instance *instance, char *reference) {
    for (size_t i = 0; instance->shelf && i < instance->shelf->count; i++) {
        const struct KeptReference *kept = &instance->shelf->entries[i];
        if (kept->workload == instance->workload &&
            kept->problem.items == instance->problem.items &&
            same(kept->problem.params, instance->problem.params)) {
            memcpy(reference, kept->reference, instance->problem.reference_bytes);
            return true;
        }
    }
    return false;
}

/* Without the memory for it, the reference is simply worked out again. */
static void put_on_shelf(const Instance *instance, const char *reference) {
    ReferenceShelf *shelf = instance->shelf;
    struct KeptReference *entries = memory_grow(shelf->entries, shelf->count, sizeof *entries);
    shelf->entries = entries ? entries : shelf->entries;
    char *copy = entries ? malloc(instance->problem.reference_bytes + 1) : NULL;
    if (copy) {
        memcpy(copy, reference, instance->problem.reference_bytes);
        entries[shelf->count++] =
            (struct KeptReference){instance->workload, instance->problem, copy};
    }
}

void shelf_free(ReferenceShelf *shelf) {
    for (size_t i = 0; i < shelf->count; i++)
        free(shelf->entries[i].reference);
    free(shelf->entries);
    *shelf = (ReferenceShelf){0};
}

static const char *work_out_reference(Instance *instance, size_t set, char *reference) {
    if (instance->expected[set] || !instance->workload->expect)
        return NULL;
    instance->expected[set] = true;
    if (set == 0 && take_from_shelf(instance, reference))
        return NULL;
    void *buffers[BE_MAX_BUFFERS] = {NULL};
    instance_buffers(instance, instance->host, set, buffers);
    double start_s = clock_now_s();
    const char *failure = instance->workload->expect(&instance->problem, buffers, reference);
    if (!failure && set == 0 && instance->shelf && clock_now_s() - start_s > worth_keeping_s)
        put_on_shelf(instance, reference);
    return failure;
}

const char *instance_verify(Instance *instance, char *block, size_t set, double *error) {
    char *reference = instance->references + set * reference_stride(instance);
    const char *failure = work_out_reference(instance, set, reference);
    if (failure)
        return failure;
    void *buffers[BE_MAX_BUFFERS] = {NULL};
    instance_buffers(instance, instance->host, set, buffers);
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++)
        if (instance->problem.buffer_roles[buffer] & BE_OUT)
            buffers[buffer] = block + instance->offsets[buffer];
    *error = instance->workload->verify(&instance->problem, buffers, reference);
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++) {
        char *guards[] = {block + instance->offsets[buffer] - GUARD_BYTES,
                          block + instance_guard(instance, buffer)};
        for (size_t i = 0; i < COUNT_OF(guards); i++) {
            if (!guard_is_intact(guards[i])) {
                *error = INFINITY;
                memset(guards[i], POISON, GUARD_BYTES); /* so that the next variant is not blamed */
            }
        }
    }
    return NULL;
}
