#include "reference.h"

#include "core/sandbox/current_callback.h"
#include "support/clock.h"
#include "support/macros.h"
#include "support/memory.h"
#include "workloads/builtin.h"
#include "workloads/defaults.h"
#include "workloads/registry.h"

#include <omp.h>

/* A reference is cached if it took this long to compute, and has at most this many bytes for each
 * second of that. */
static const double worth_keeping_s = 0.01, kept_bytes_a_second = 2e8;

struct CachedReference {
    CaseKey key;
    char *values;
};

static size_t elements_of(const BeProblem *problem, size_t buffer) {
    return be_buffer_bytes(problem, buffer) / be_dtype_bytes(problem->buffer_dtypes[buffer]);
}

/* Outputs start as NaN, and one that stayed so would agree with any variant that also skips it. */
static const char *find_unwritten(const BeProblem *problem, void *const *buffers,
                                  const char *reference_variant) {
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++) {
        BeDtype dtype = problem->buffer_dtypes[buffer];
        size_t count = problem->buffer_roles[buffer] & BE_OUT ? elements_of(problem, buffer) : 0;
        const unsigned char *bytes = buffers[buffer];
        bool untouched = count > 1 && bytes[0] == POISON &&
                         memcmp(bytes, bytes + 1, be_buffer_bytes(problem, buffer) - 1) == 0;
        for (size_t i = 0; i < count; i++)
            if (untouched || isnan(be_number_at(buffers[buffer], dtype, i)))
                return refuse("%.24s gives NaN in element %zu of buffer %zu, or leaves it "
                              "unwritten, so nothing can be checked",
                              reference_variant, i, buffer);
    }
    return NULL;
}

static const char *call_reference_variant(const BeVariant *reference_variant, BeCall *call) {
    ENTER_CALLBACK(reference_variant, open, reference_variant->name);
    if (reference_variant->open)
        RETURN_IF_FAILED(reference_variant->open(call));
    call->scratch = memory_allocate(call->scratch_bytes);
    ENTER_CALLBACK(reference_variant, run, reference_variant->name);
    const char *failure = call->scratch ? reference_variant->run(call) : "out of memory";
    ENTER_CALLBACK(reference_variant, close, reference_variant->name);
    if (reference_variant->close)
        reference_variant->close(call);
    return failure;
}

/* `buffers` come with the inputs. */
static const char *run_reference_variant(const Instance *instance, void **buffers,
                                         char *reference) {
    const BeProblem *problem = &instance->problem;
    const BeVariant *reference_variant = instance->reference_variant;
    BeCall call = {.struct_bytes = sizeof call,
                   .problem = problem,
                   .count = problem->items,
                   .threads = reference_variant->traits & BE_SERIAL ? 1 : omp_get_max_threads()};
    memory_fill(reference, POISON, instance_reference_bytes(instance));
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++) {
        bool out = problem->buffer_roles[buffer] & BE_OUT;
        call.buffers[buffer] =
            out ? reference + instance_reference_offset(instance, buffer) : buffers[buffer];
        if (is_in_out(problem, buffer))
            memcpy(call.buffers[buffer], buffers[buffer], be_buffer_bytes(problem, buffer));
    }
    const char *failure = call_reference_variant(reference_variant, &call);
    current_callback_leave();
    free(call.scratch);
    return failure ? failure : find_unwritten(problem, call.buffers, reference_variant->name);
}

static double compare_with_reference(const Instance *instance, void *const *buffers,
                                     const char *reference) {
    const BeProblem *problem = &instance->problem;
    double worst = 0;
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++)
        if (problem->buffer_roles[buffer] & BE_OUT)
            worst = fmax(worst,
                         defaults_compare(&instance->workload->base, problem->buffer_dtypes[buffer],
                                          buffers[buffer],
                                          reference + instance_reference_offset(instance, buffer),
                                          elements_of(problem, buffer)));
    return worst;
}

/* The answer is the same wherever the data stays, and whatever came before the call. */
static CaseKey key_of_answer(const Instance *instance) {
    CaseKey key = instance->key;
    key.keep = KEEP_NONE;
    key.situation = SITUATION_HOT;
    return key;
}

static bool take_from_cache(const ReferenceCache *cache, const Instance *instance, char *values) {
    CaseKey key = key_of_answer(instance);
    for (size_t i = 0; i < cache->count; i++) {
        if (key_compare_problems(&cache->entries[i].key, &key) == 0) {
            memcpy(values, cache->entries[i].values, instance_reference_bytes(instance));
            return true;
        }
    }
    return false;
}

/* Without the memory for it, the reference is simply computed again. */
static void put_in_cache(ReferenceCache *cache, const Instance *instance, const char *values) {
    struct CachedReference *entries = memory_grow(cache->entries, cache->count, sizeof *entries);
    if (!entries)
        return;
    cache->entries = entries;
    char *copy = malloc(instance_reference_bytes(instance));
    if (copy)
        entries[cache->count++] = (struct CachedReference){
            key_of_answer(instance), memcpy(copy, values, instance_reference_bytes(instance))};
}

void reference_cache_free(ReferenceCache *cache) {
    for (size_t i = 0; i < cache->count; i++)
        free(cache->entries[i].values);
    free(cache->entries);
    *cache = (ReferenceCache){0};
}

static const char *compute_reference(Reference *reference, const Instance *instance, size_t set,
                                     char *values) {
    const BeWorkload *workload = &instance->workload->base;
    ReferenceCache *cache = set == 0 ? reference->cache : NULL;
    if ((workload->verify && !workload->expect) ||
        (cache && take_from_cache(cache, instance, values)))
        return NULL;
    void *buffers[BE_MAX_BUFFERS] = {NULL};
    instance_buffers(instance, instance->host, set, buffers);
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++)
        if (is_in_out(&instance->problem, buffer))
            buffers[buffer] = instance->host + instance->originals[buffer];
    double start_s = clock_now_s();
    ENTER_CALLBACK(workload, expect, workload->name);
    const char *failure = workload->verify ? workload->expect(&instance->problem, buffers, values)
                                           : run_reference_variant(instance, buffers, values);
    current_callback_leave();
    RETURN_IF_FAILED(failure);
    double took_s = clock_now_s() - start_s;
    reference->work_s += took_s;
    if (cache && took_s > worth_keeping_s &&
        (double)instance_reference_bytes(instance) < took_s * kept_bytes_a_second) {
        put_in_cache(cache, instance, values);
        reference->cached = true;
    }
    return NULL;
}

/* A broken guard is repaired, so that the next variant is not blamed. */
static bool check_guards(const Instance *instance, char *block) {
    bool intact = true;
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++) {
        char *guards[] = {block + instance->offsets[buffer] - GUARD_BYTES,
                          block + instance_guard(instance, buffer)};
        for (size_t i = 0; i < COUNT_OF(guards); i++) {
            int byte = i == 0 ? POISON : instance_guard_byte(instance, buffer);
            if (!guard_is_intact(guards[i], byte)) {
                intact = false;
                memset(guards[i], byte, GUARD_BYTES);
            }
        }
    }
    return intact;
}

const char *reference_verify(Reference *reference, const Instance *instance, char *block,
                             size_t set, double *error) {
    const BeWorkload *workload = &instance->workload->base;
    char *values = reference->values + set * instance_reference_bytes(instance);
    if (!reference->known[set])
        RETURN_IF_FAILED(compute_reference(reference, instance, set, values));
    reference->known[set] = true;
    double start_s = clock_now_s();
    void *buffers[BE_MAX_BUFFERS] = {NULL};
    instance_buffers(instance, instance->host, set, buffers);
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++)
        if (instance->problem.buffer_roles[buffer] & BE_OUT)
            buffers[buffer] = block + instance->offsets[buffer];
    ENTER_CALLBACK(workload, verify, workload->name);
    *error = workload->verify ? workload->verify(&instance->problem, buffers, values)
                              : compare_with_reference(instance, buffers, values);
    current_callback_leave();
    if (!check_guards(instance, block))
        *error = INFINITY;
    reference->check_s = clock_now_s() - start_s;
    return NULL;
}
