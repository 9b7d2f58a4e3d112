#include "reference.h"

#include "support/clock.h"
#include "support/memory.h"
#include "workloads/builtin.h"
#include "workloads/defaults.h"
#include "workloads/registry.h"

#include <omp.h>

/* A reference is kept if it was slow to work out, and is small for the time that it took. */
static const double worth_keeping_s = 0.01, kept_bytes_a_second = 2e8;

struct KeptReference {
    const BeWorkload *workload;
    BeProblem problem;
    char *reference;
};

/* Without a verify function, the reference is a copy of each output, as the judge computed it. */
static size_t judged_offset(const BeProblem *problem, size_t buffer) {
    size_t offset = 0;
    for (size_t i = 0; i < buffer; i++)
        offset += problem->buffer_roles[i] & BE_OUT
                      ? padded(be_buffer_bytes(problem, i)) + GUARD_BYTES
                      : 0;
    return offset;
}

size_t reference_bytes(const Instance *instance) {
    const BeProblem *problem = &instance->problem;
    return instance->workload->verify ? padded(problem->reference_bytes + 1)
                                      : judged_offset(problem, problem->buffer_count);
}

static size_t elements_of(const BeProblem *problem, size_t buffer) {
    return be_buffer_bytes(problem, buffer) / be_dtype_bytes(problem->buffer_dtypes[buffer]);
}

/* Outputs start as NaN, and one that stayed so would agree with any variant that also skips it. */
static const char *find_gap(const BeProblem *problem, void *const *buffers, const char *judge) {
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
                              judge, i, buffer);
    }
    return NULL;
}

/* `buffers` come with the inputs. */
static const char *ask_judge(const Instance *instance, void **buffers, char *reference) {
    const BeProblem *problem = &instance->problem;
    const BeVariant *judge = instance->judge;
    BeCall call = {.struct_bytes = sizeof call,
                   .problem = problem,
                   .count = problem->items,
                   .threads = judge->traits & BE_SERIAL ? 1 : omp_get_max_threads()};
    memory_fill(reference, POISON, reference_bytes(instance));
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++) {
        bool out = problem->buffer_roles[buffer] & BE_OUT;
        call.buffers[buffer] = out ? reference + judged_offset(problem, buffer) : buffers[buffer];
        if (is_in_out(problem, buffer))
            memcpy(call.buffers[buffer], buffers[buffer], be_buffer_bytes(problem, buffer));
    }
    const char *failure = judge->open ? judge->open(&call) : NULL;
    if (failure)
        return failure;
    call.scratch = memory_allocate(call.scratch_bytes);
    failure = call.scratch ? judge->run(&call) : "out of memory";
    if (judge->close)
        judge->close(&call);
    free(call.scratch);
    return failure ? failure : find_gap(problem, call.buffers, judge->name);
}

static double compare_with_judge(const Instance *instance, void *const *buffers,
                                 const char *reference) {
    const BeProblem *problem = &instance->problem;
    double worst = 0;
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++)
        if (problem->buffer_roles[buffer] & BE_OUT)
            worst = fmax(worst, defaults_compare(instance->workload, problem->buffer_dtypes[buffer],
                                                 buffers[buffer],
                                                 reference + judged_offset(problem, buffer),
                                                 elements_of(problem, buffer)));
    return worst;
}

static bool take_from_shelf(const Instance *instance, char *reference) {
    for (size_t i = 0; instance->shelf && i < instance->shelf->count; i++) {
        const struct KeptReference *kept = &instance->shelf->entries[i];
        if (kept->workload == instance->workload &&
            kept->problem.items == instance->problem.items &&
            same(kept->problem.params, instance->problem.params)) {
            memcpy(reference, kept->reference, reference_bytes(instance));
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
    char *copy = entries ? malloc(reference_bytes(instance)) : NULL;
    if (copy) {
        memcpy(copy, reference, reference_bytes(instance));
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

static const char *work_out(Instance *instance, size_t set, char *reference) {
    const BeWorkload *workload = instance->workload;
    if (instance->expected[set] || (workload->verify && !workload->expect))
        return NULL;
    instance->expected[set] = true;
    if (set == 0 && take_from_shelf(instance, reference))
        return NULL;
    void *buffers[BE_MAX_BUFFERS] = {NULL};
    instance_buffers(instance, instance->host, set, buffers);
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++)
        if (is_in_out(&instance->problem, buffer))
            buffers[buffer] = instance->host + instance->originals[buffer];
    double start_s = clock_now_s();
    const char *failure = workload->verify
                              ? workload->expect(&instance->problem, buffers, reference)
                              : ask_judge(instance, buffers, reference);
    double took_s = clock_now_s() - start_s;
    if (!failure && set == 0 && instance->shelf && took_s > worth_keeping_s &&
        (double)reference_bytes(instance) < took_s * kept_bytes_a_second)
        put_on_shelf(instance, reference);
    return failure;
}

/* A broken guard is mended, so that the next variant is not blamed. */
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

const char *reference_verify(Instance *instance, char *block, size_t set, double *error) {
    const BeWorkload *workload = instance->workload;
    char *reference = instance->references + set * reference_bytes(instance);
    const char *failure = work_out(instance, set, reference);
    if (failure)
        return failure;
    void *buffers[BE_MAX_BUFFERS] = {NULL};
    instance_buffers(instance, instance->host, set, buffers);
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++)
        if (instance->problem.buffer_roles[buffer] & BE_OUT)
            buffers[buffer] = block + instance->offsets[buffer];
    *error = workload->verify ? workload->verify(&instance->problem, buffers, reference)
                              : compare_with_judge(instance, buffers, reference);
    *error = check_guards(instance, block) ? *error : INFINITY;
    return NULL;
}
