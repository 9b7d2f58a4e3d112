#include "instance.h"

#include "core/machine/placement.h"
#include "support/host.h"

#include "core/sandbox/current_callback.h"
#include "support/memory.h"
#include "support/random.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

/* Inputs of branchy workloads rotate through this much: too many branches for a predictor to learn,
 * but few enough bytes for a core's cache. */
enum { ROTATED_BYTES = 512 << 10 };

static bool rotates(const Instance *instance, size_t buffer) {
    unsigned roles = instance->problem.buffer_roles[buffer];
    return instance->workload->base.traits & BE_BRANCHY &&
           (roles & (BE_IN | BE_OUT | BE_PER_ITEM)) == (BE_IN | BE_PER_ITEM);
}

static void lay_out(Instance *instance, bool may_rotate) {
    const BeProblem *problem = &instance->problem;
    size_t rotated_bytes = 0;
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++)
        rotated_bytes += rotates(instance, buffer) ? be_buffer_bytes(problem, buffer) : 0;
    size_t sets = may_rotate && rotated_bytes ? (ROTATED_BYTES - 1) / rotated_bytes + 1 : 1;
    instance->sets = sets < MAX_SETS ? sets : MAX_SETS;
    instance->block_bytes = GUARD_BYTES;
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++) {
        instance->offsets[buffer] = instance->block_bytes;
        if (rotates(instance, buffer))
            instance->strides[buffer] = padded(be_buffer_bytes(problem, buffer));
        instance->block_bytes = padded(instance_guard(instance, buffer)) + (size_t)2 * GUARD_BYTES;
        instance->originals[buffer] = instance->block_bytes;
        if (is_in_out(problem, buffer))
            instance->block_bytes += padded(be_buffer_bytes(problem, buffer)) + GUARD_BYTES;
    }
}

bool instance_describe(Instance *instance, const Job *job, Error *error) {
    *instance = (Instance){.workload = job->workload, .seed = job->seed};
    if (!job_describe(job, &instance->problem, &instance->key, error))
        return false;
    if (!job->workload->base.verify)
        instance->reference_variant =
            registry_variant(job->registry, job->workload, instance->problem.dtype, BE_CPU, NULL);
    if (instance_bytes(instance, BE_IN | BE_OUT, 0) > 0x1p60)
        return FAIL(error, EXIT_USAGE, "that size is larger than any memory");
    lay_out(instance, job->input_count == 0);
    return true;
}

bool key_of_job(const Job *job, CaseKey *key, Error *error) {
    Instance instance;
    bool described = instance_describe(&instance, job, error);
    *key = instance.key;
    instance_close(&instance);
    return described;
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

size_t instance_reference_offset(const Instance *instance, size_t buffer) {
    size_t offset = 0;
    for (size_t i = 0; i < buffer; i++)
        if (instance->problem.buffer_roles[i] & BE_OUT)
            offset += padded(be_buffer_bytes(&instance->problem, i)) + GUARD_BYTES;
    return offset;
}

size_t instance_reference_bytes(const Instance *instance) {
    return instance->reference_variant
               ? instance_reference_offset(instance, instance->problem.buffer_count)
               : padded(instance->problem.reference_bytes + 1);
}

double instance_needed_bytes(const Instance *instance) {
    double (*workspace_bytes)(const BeProblem *) = instance->workload->workspace_bytes;
    return (double)instance->block_bytes + instance_bytes(instance, BE_OUT, 0) +
           (workspace_bytes ? workspace_bytes(&instance->problem) : 0) +
           (double)instance->sets * (double)instance_reference_bytes(instance);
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
           FAIL(error, EXIT_USAGE, "%s at size %zu needs %s of memory, and %s is free",
                instance->workload->base.name, instance->problem.items, format_bytes(needed).text,
                format_bytes(host_free_bytes()).text);
}

/* Each buffer is shared out among the nodes as its items are among the threads. A small block stays
 * with the first thread, since one huge page may hold it all. */
static void place(const Instance *instance) {
    placement_reset(instance->host, instance->block_bytes);
    if (instance->block_bytes < PARALLEL_BYTES) {
        placement_spread(instance->host, instance->block_bytes, 1);
        return;
    }
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++)
        placement_spread(instance->host + instance->offsets[buffer],
                         instance_guard(instance, buffer) - instance->offsets[buffer],
                         omp_get_max_threads());
}

bool instance_fill(Instance *instance, Error *error) {
    const BeProblem *problem = &instance->problem;
    if (!instance_has_room(instance, error))
        return false;
    instance->host = memory_allocate(instance->block_bytes);
    if (!instance->host)
        return FAIL_MEMORY(error);
    place(instance);
    memory_fill(instance->host, POISON, instance->block_bytes);
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++)
        memset(instance->host + instance_guard(instance, buffer),
               instance_guard_byte(instance, buffer), GUARD_BYTES);
    instance_generate(instance);
    return true;
}

static void generate_buffer(const Instance *instance, size_t set, size_t buffer, void *data) {
    const BeWorkload *workload = &instance->workload->base;
    ENTER_CALLBACK(workload, generate, workload->name);
    workload->generate(&instance->problem, buffer, data,
                       random_bits(instance->seed, set * BE_MAX_BUFFERS + buffer));
    current_callback_leave();
}

void instance_generate(Instance *instance) {
    const BeProblem *problem = &instance->problem;
    for (size_t set = 0; set < instance->sets; set++) {
        void *buffers[BE_MAX_BUFFERS] = {NULL};
        instance_buffers(instance, instance->host, set, buffers);
        for (size_t buffer = 0; buffer < problem->buffer_count; buffer++)
            if (problem->buffer_roles[buffer] & BE_IN && (set == 0 || instance->strides[buffer]))
                generate_buffer(instance, set, buffer, buffers[buffer]);
    }
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++)
        if (is_in_out(problem, buffer))
            memcpy(instance->host + instance->originals[buffer],
                   instance->host + instance->offsets[buffer], be_buffer_bytes(problem, buffer));
}

uint64_t instance_hash_inputs(const Instance *instance) {
    uint64_t hash = 0;
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++) {
        size_t first = instance->offsets[buffer], bytes = instance_guard(instance, buffer) - first;
        if (!(instance->problem.buffer_roles[buffer] & BE_OUT))
            hash = random_bits(hash, memory_hash(instance->host + first, bytes));
    }
    return hash;
}

void instance_close(Instance *instance) {
    free(instance->host);
    if (instance->problem.shape && instance->workload->base.release) {
        ENTER_CALLBACK(&instance->workload->base, release, instance->workload->base.name);
        instance->workload->base.release(&instance->problem);
        current_callback_leave();
    }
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

int instance_guard_byte(const Instance *instance, size_t buffer) {
    return instance->problem.buffer_roles[buffer] & BE_OUT ? OUTPUT_GUARD : POISON;
}

bool guard_is_intact(const char *guard, int byte) {
    return guard[0] == (char)byte && memcmp(guard, guard + 1, GUARD_BYTES - 1) == 0;
}
