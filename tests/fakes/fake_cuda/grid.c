#include "grid.h"

#include "commands/try/program/device/hardware.h"
#include "commands/try/program/device/launch.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_BYTES = 256 << 10, WARPS = MAX_BLOCK_THREADS / WARP_THREADS };

typedef struct {
    unsigned waiting, generation;
} Barrier;

typedef struct {
    unsigned index, thread, unfinished;
    ucontext_t scheduler, threads[MAX_BLOCK_THREADS];
    bool has_finished[MAX_BLOCK_THREADS];
    Barrier block_barrier, warp_barriers[MAX_BLOCK_THREADS][WARP_THREADS];
    uint32_t shuffled[MAX_BLOCK_THREADS];
    uint64_t shared_words[WARPS * MAX_REDUCED_WORDS];
    char stacks[MAX_BLOCK_THREADS][STACK_BYTES];
} Block;

static Grid grid;
static atomic_uint started_blocks, workers;
static atomic_bool has_trapped;
static _Thread_local Block *block;

static void yield(void) {
    swapcontext(&block->threads[block->thread], &block->scheduler);
}

static void wait_at(Barrier *barrier, unsigned count) {
    unsigned generation = barrier->generation;
    if (++barrier->waiting == count)
        *barrier = (Barrier){0, generation + 1};
    while (barrier->generation == generation)
        yield();
}

uint32_t gpu_thread_in_block(void) {
    return block->thread;
}

uint32_t gpu_threads_in_block(void) {
    return grid.block_threads;
}

uint32_t gpu_block(void) {
    return block->index;
}

uint32_t gpu_blocks(void) {
    return grid.blocks;
}

void gpu_sync_block(void) {
    wait_at(&block->block_barrier, grid.block_threads);
}

void gpu_fence(void) {
    atomic_thread_fence(memory_order_seq_cst);
}

void gpu_sleep(uint32_t nanoseconds) {
    (void)nanoseconds;
    yield();
}

/* Each group of lanes, by its first lane and its number, has a barrier of its own. */
void gpu_sync_warp(uint32_t mask) {
    unsigned first = block->thread / WARP_THREADS * WARP_THREADS + (unsigned)__builtin_ctz(mask);
    unsigned count = (unsigned)__builtin_popcount(mask);
    wait_at(&block->warp_barriers[first][count - 1], count);
}

/* A lane that is not in the mask gives rubbish, as on a GPU. */
uint32_t gpu_shuffle(uint32_t mask, uint32_t value, uint32_t from_lane) {
    unsigned thread = block->thread;
    block->shuffled[thread] = value;
    gpu_sync_warp(mask);
    value = mask >> from_lane & 1
                ? block->shuffled[thread / WARP_THREADS * WARP_THREADS + from_lane]
                : 0x7ff7dead;
    gpu_sync_warp(mask);
    return value;
}

uint64_t *gpu_shared_words(void) {
    return block->shared_words;
}

void gpu_trap(void) {
    has_trapped = true;
    pthread_exit(NULL);
}

static void run_thread(void) {
    grid.thread_main(grid.parameters);
    block->has_finished[block->thread] = true;
    block->unfinished--;
}

static void prepare_thread(unsigned thread) {
    ucontext_t *context = &block->threads[thread];
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = block->stacks[thread], .ss_size = STACK_BYTES};
    context->uc_link = &block->scheduler;
    makecontext(context, run_thread, 0);
    block->has_finished[thread] = false;
}

/* The last thread goes first, so that code which relies on their order goes wrong. */
static void run_block(void) {
    for (unsigned thread = 0; thread < grid.block_threads; thread++)
        prepare_thread(thread);
    for (block->unfinished = grid.block_threads; block->unfinished > 0; sched_yield())
        for (block->thread = grid.block_threads; block->thread-- > 0;)
            if (!block->has_finished[block->thread])
                swapcontext(&block->scheduler, &block->threads[block->thread]);
}

static void *run_blocks(void *room) {
    block = room;
    while ((block->index = started_blocks++) < grid.blocks)
        run_block();
    workers--;
    return NULL;
}

void grid_start(const Grid *launched) {
    static Block *rooms[MAX_BLOCKS];
    grid = *launched;
    started_blocks = 0;
    workers = grid.blocks_at_once;
    for (unsigned i = 0; i < grid.blocks_at_once; i++) {
        pthread_t worker;
        if (!rooms[i])
            rooms[i] = mmap(NULL, sizeof(Block), PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (rooms[i] == MAP_FAILED || pthread_create(&worker, NULL, run_blocks, rooms[i]) != 0)
            abort();
        pthread_detach(worker);
    }
}

GridStatus grid_status(void) {
    return has_trapped ? GRID_TRAPPED : workers > 0 ? GRID_RUNNING : GRID_DONE;
}
