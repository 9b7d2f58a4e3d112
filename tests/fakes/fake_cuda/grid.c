/* Threads are coroutines. They switch by _longjmp, since swapcontext makes a system call. The
 * fortified one refuses to jump to another stack. */
#undef _FORTIFY_SOURCE
#include "grid.h"

#include "commands/try/program/device/hardware.h"
#include "commands/try/program/device/launch.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { STACK_BYTES = 256 << 10, WARPS = RESIDENT_THREADS / WARP_THREADS };

typedef struct {
    unsigned waiting, generation;
} Barrier;

typedef struct {
    unsigned index, thread, unfinished;
    jmp_buf scheduler, threads[RESIDENT_THREADS];
    bool exists[RESIDENT_THREADS], has_finished[RESIDENT_THREADS];
    bool waits_for_others; /* one of its threads has slept */
    Barrier block_barrier, warp_barriers[RESIDENT_THREADS][WARP_THREADS];
    uint32_t shuffled[RESIDENT_THREADS];
    uint64_t shared_words[WARPS * MAX_REDUCED_WORDS];
    char stacks[RESIDENT_THREADS][STACK_BYTES];
} Block;

static Grid grid;
static atomic_uint started_blocks, workers;
static atomic_bool has_trapped;
static _Thread_local Block *block;

static __attribute__((noinline)) void yield(void) {
    if (_setjmp(block->threads[block->thread]) == 0)
        _longjmp(block->scheduler, 1);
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

/* A thread may be spinning on a flag. */
void gpu_fence(void) {
    atomic_thread_fence(memory_order_seq_cst);
    gpu_sleep(0);
}

void gpu_sleep(uint32_t nanoseconds) {
    (void)nanoseconds;
    block->waits_for_others = true;
    yield();
}

int64_t gpu_time_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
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

/* Not inlined, since `block` has another address when a later grid resumes the coroutine. */
static __attribute__((noinline)) void run_thread(void) {
    grid.thread_main(grid.parameters);
    block->has_finished[block->thread] = true;
    block->unfinished--;
}

static void serve_blocks(void) {
    for (;; yield())
        run_thread();
}

static void start_coroutine(void) {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = block->stacks[block->thread], .ss_size = STACK_BYTES};
    context.uc_link = NULL;
    makecontext(&context, serve_blocks, 0);
    block->exists[block->thread] = true;
    setcontext(&context);
}

static __attribute__((noinline)) void resume_thread(void) {
    if (_setjmp(block->scheduler) != 0)
        return;
    if (block->exists[block->thread])
        _longjmp(block->threads[block->thread], 1);
    start_coroutine();
}

/* The last thread goes first, so that code which relies on their order goes wrong. */
static void run_block(void) {
    for (unsigned thread = 0; thread < grid.block_threads; thread++)
        block->has_finished[thread] = false;
    for (block->unfinished = grid.block_threads; block->unfinished > 0;) {
        block->waits_for_others = false;
        for (block->thread = grid.block_threads; block->thread-- > 0;)
            if (!block->has_finished[block->thread])
                resume_thread();
        if (block->waits_for_others)
            usleep(1); /* on a busy machine, to yield would lose a whole time slice */
    }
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
