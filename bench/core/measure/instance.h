/* A problem with its data, in the host's memory: the inputs, and room for the outputs. */
#ifndef MEASURE_INSTANCE_H
#define MEASURE_INSTANCE_H

#include "job.h"

/* Buffers are surrounded by guard bytes. The same byte fills outputs before a run: as a float it is
 * a NaN, so neither an untouched output nor a read past the end can pass. The guard after an
 * output differs, or a loop that goes one too far would copy a NaN onto a NaN. */
enum { POISON = 0xFF, OUTPUT_GUARD = 0xA5, GUARD_BYTES = 256, MAX_SETS = 256 };

typedef struct {
    const Workload *workload;
    CaseKey key;
    /* Its outputs count as right, if there is no verify function. */
    const BeVariant *reference_variant;
    BeProblem problem;
    uint64_t seed;

    /* All buffers lie in one block, laid out alike on the host and on the GPU. An input that must
     * rotate is there `sets` times, `strides` apart; the other buffers' strides are 0. A buffer
     * that is both in and out has its first content at `originals` too. */
    size_t sets, block_bytes;
    size_t offsets[BE_MAX_BUFFERS], strides[BE_MAX_BUFFERS], originals[BE_MAX_BUFFERS];
    char *host;
} Instance;

/* Describes and lays out the problem, allocating nothing large. Close it even if this fails. */
bool instance_describe(Instance *instance, const Job *job, Error *error);
/* The same, where only the key is wanted: nothing is left to close. */
bool key_of_job(const Job *job, CaseKey *key, Error *error);
/* With room for a variant's scratch, and for the references. */
double instance_needed_bytes(const Instance *instance);
bool instance_has_room(const Instance *instance, Error *error);
bool instance_fill(Instance *instance, Error *error);
void instance_close(Instance *instance);

/* The room that one set's reference takes. Without a verify function, that is a copy of each
 * output, and this says where among them a buffer's starts. */
size_t instance_reference_bytes(const Instance *instance);
size_t instance_reference_offset(const Instance *instance, size_t buffer);

/* The buffers of one set, in a block with this instance's layout. */
void instance_buffers(const Instance *instance, char *block, size_t set, void **buffers);
/* Where a buffer's guard starts, in the block. */
size_t instance_guard(const Instance *instance, size_t buffer);
/* Of the buffers that have any of `roles` and none of `without`. */
double instance_bytes(const Instance *instance, unsigned roles, unsigned without);
/* Poisons the outputs, and restores those that are inputs too. */
void instance_reset_outputs(const Instance *instance, char *block);
/* Restores the buffers that are both input and output. Each of `threads` writes the part that a
 * static loop would give it. */
void instance_restore(const Instance *instance, char *block, int threads);
int instance_guard_byte(const Instance *instance, size_t buffer);
bool guard_is_intact(const char *guard, int byte);
/* Of the buffers that are only inputs. */
uint64_t instance_hash_inputs(const Instance *instance);
/* Fills the inputs, as they were at first. */
void instance_generate(Instance *instance);

static inline size_t padded(size_t bytes) {
    return (bytes + GUARD_BYTES - 1) / GUARD_BYTES * GUARD_BYTES;
}

static inline bool is_in_out(const BeProblem *problem, size_t buffer) {
    return (problem->buffer_roles[buffer] & (BE_IN | BE_OUT)) == (BE_IN | BE_OUT);
}

static inline bool instance_is_sliceable(const Instance *instance) {
    return instance->workload->base.traits & BE_SLICEABLE && !instance->problem.is_whole;
}

static inline bool updates_in_place(const BeProblem *problem) {
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++)
        if (is_in_out(problem, buffer))
            return true;
    return false;
}

#endif
