/* The branch workload on the CPU: each item goes down one of 32 paths of equal work. Its GPU twin
 * is kernels/branch.cu.
 *
 * plain: a switch for each item. Shuffled items cost one mispredicted jump each.
 * tuned: items wait in a queue for their path, and a full queue goes down it as SIMD vectors. */
#include "workloads/branch/branch.h"
#include "simd.h"

SPECIALISED uint32_t follow(unsigned path, uint32_t x) {
    for (int round = 0; round < BRANCH_ROUNDS; round++)
        x = (x ^ x >> BRANCH_SHIFT(path)) * BRANCH_MULTIPLIER(path);
    return x;
}

static uint32_t choose_and_follow(uint32_t x) {
    switch (x >> BRANCH_PATH_SHIFT) {
#define FOLLOW(path)                                                                               \
    case path:                                                                                     \
        return follow(path, x);
        BRANCH_EACH_PATH(FOLLOW)
    default:
        return 0;
    }
}

static const char *run_plain(const BeCall *call) {
    const uint32_t *in = call->buffers[BRANCH_IN];
    uint32_t *out = call->buffers[BRANCH_OUT];
#pragma omp parallel for num_threads(call->threads)
    for (size_t i = call->first; i < call->first + call->count; i++)
        out[i] = choose_and_follow(in[i]);
    return NULL;
}

enum { QUEUE_VECTORS = 8, QUEUE_ITEMS = QUEUE_VECTORS * LANES };

typedef struct {
    uint32_t values[QUEUE_ITEMS];
    size_t places[QUEUE_ITEMS], count;
} Queue;

SPECIALISED void follow_together(unsigned path, uint32_t *values) {
    Words x[QUEUE_VECTORS];
    memcpy(x, values, sizeof x);
    for (int round = 0; round < BRANCH_ROUNDS; round++) {
        UNROLLED for (int v = 0; v < QUEUE_VECTORS; v++) {
            x[v] = (x[v] ^ x[v] >> BRANCH_SHIFT(path)) * BRANCH_MULTIPLIER(path);
        }
    }
    memcpy(values, x, sizeof x);
}

static void empty_queue(Queue *queue, unsigned chosen, uint32_t *out) {
    switch (chosen) {
#define FOLLOW_TOGETHER(path)                                                                      \
    case path:                                                                                     \
        follow_together(path, queue->values);                                                      \
        break;
        BRANCH_EACH_PATH(FOLLOW_TOGETHER)
    default:
        break;
    }
    for (size_t i = 0; i < queue->count; i++)
        out[queue->places[i]] = queue->values[i];
    queue->count = 0;
}

static void run_part(const BeCall *call, Range part) {
    const uint32_t *in = (const uint32_t *)call->buffers[BRANCH_IN] + call->first + part.first;
    uint32_t *out = (uint32_t *)call->buffers[BRANCH_OUT] + call->first + part.first;
    Queue queues[BRANCH_PATHS] = {0};
    for (size_t i = 0; i < part.count; i++) {
        unsigned path = in[i] >> BRANCH_PATH_SHIFT;
        Queue *queue = &queues[path];
        queue->values[queue->count] = in[i];
        queue->places[queue->count] = i;
        if (++queue->count == QUEUE_ITEMS)
            empty_queue(queue, path, out);
    }
    for (unsigned path = 0; path < BRANCH_PATHS; path++)
        if (queues[path].count > 0)
            empty_queue(&queues[path], path, out);
}

static const char *run_tuned(const BeCall *call) {
    size_t parts = (size_t)call->threads;
#pragma omp parallel for num_threads(call->threads)
    for (size_t part = 0; part < parts; part++)
        run_part(call, share_of(call->count, LINE_REALS, part, parts));
    return NULL;
}

void PER_BUILD(branch_register)(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "branch", "plain", BE_CPU, BE_U32, BE_PLAIN, "a switch for each item",
         NULL, run_plain, NULL},
        {sizeof(BeVariant), "branch", "tuned", BE_CPU, BE_U32, 0,
         "items regrouped by path, then SIMD", NULL, run_tuned, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
