/* An OpenMP team on the GPU: every thread of the grid is one OpenMP thread. `try` builds this for
 * nvptx64, and inlines all of it into each kernel. */
#include "team.h"

#include "thread.h"

static bool is_nested(void) {
    return be_this_thread()->nesting > 0;
}

void be_kernel_begin(const Launch *launch, bool knows_number, bool reads_clock);
void be_kernel_begin(const Launch *launch, bool knows_number, bool reads_clock) {
    char *memory = launch->private_memory + thread_in_grid() * launch->private_bytes;
    *be_this_thread() = (Thread){*launch,
                                 knows_number,
                                 .start_ns = reads_clock ? gpu_time_ns() : 0,
                                 .heap_start = memory,
                                 .heap_top = memory,
                                 .stack_top = memory + launch->private_bytes};
}

/* Neighbouring threads take neighbouring iterations, so that their loads coalesce. */
void be_loop_start(LoopShare *share, int64_t first, int64_t end, bool has_chunks) {
    Thread *self = be_this_thread();
    if (is_nested()) {
        *share = share_in_turns(first, end, 0, 1);
        return;
    }
    keep_to_slice(&first, &end);
    note_wanted_threads(end - first);
    *share = self->knows_number && !has_chunks
                 ? share_in_blocks(first, end, thread_in_grid(), threads_in_grid())
                 : share_in_turns(first, end, thread_in_grid(), threads_in_grid());
}

bool be_loop_next(LoopShare *share) {
    return share_advance(share);
}

int32_t be_thread_number(void) {
    return is_nested() ? 0 : (int32_t)thread_in_grid();
}

int32_t be_max_threads(void) {
    return (int32_t)be_this_thread()->launch.max_threads;
}

/* A region that does not use its thread number can only want this in order to report it. */
int32_t be_team_size(void) {
    if (is_nested())
        return 1;
    return be_this_thread()->knows_number ? (int32_t)threads_in_grid() : be_max_threads();
}

bool be_is_first_thread(void) {
    return be_thread_number() == 0;
}

void be_nest(int32_t change) {
    be_this_thread()->nesting += change;
}

/* The first block adds what brings the sum of all arrivals to 2^31. So the counter's top bit flips
 * when the last block arrives, and its other bits are zero again. */
void be_barrier(void) {
    const uint32_t top_bit = 1U << 31;
    if (is_nested())
        return;
    gpu_sync_block();
    if (gpu_thread_in_block() == 0 && gpu_blocks() > 1) {
        uint32_t *arrivals = &be_this_thread()->launch.grid->arrivals;
        uint32_t added = gpu_block() == 0 ? top_bit - (gpu_blocks() - 1) : 1;
        gpu_fence();
        uint32_t before = __atomic_fetch_add(arrivals, added, __ATOMIC_RELAXED);
        while (((*(volatile uint32_t *)arrivals ^ before) & top_bit) == 0)
            gpu_sleep(20);
        gpu_fence();
    }
    gpu_sync_block();
}

void be_fence(void) {
    gpu_fence();
}

/* One ticket lock serves all names. A thread sleeps for as long as the queue ahead of it will
 * take, since thousands that asked all the time would hold up the one that has the lock. */
void be_critical_begin(void) {
    enum { TURN_NS = 400, LONGEST_QUEUE = 2000 };
    Thread *self = be_this_thread();
    if (self->criticals++ > 0)
        return;
    GridState *grid = self->launch.grid;
    uint32_t ticket = __atomic_fetch_add(&grid->next_ticket, 1, __ATOMIC_RELAXED), ahead = 0;
    while ((ahead = ticket - *(volatile uint32_t *)&grid->served_ticket) != 0)
        gpu_sleep(TURN_NS * (ahead < LONGEST_QUEUE ? ahead - 1 : LONGEST_QUEUE));
    gpu_fence();
}

void be_critical_end(void) {
    Thread *self = be_this_thread();
    if (--self->criticals > 0)
        return;
    gpu_fence();
    __atomic_fetch_add(&self->launch.grid->served_ticket, 1, __ATOMIC_RELAXED);
}

typedef struct {
    uint64_t *words;
    int32_t count;
    Merge *merge;
    bool has_pointers;
} Reduction;

static void copy_words(uint64_t *to, const uint64_t *from, int32_t count) {
#pragma unroll
    for (int32_t i = 0; i < count; i++)
        to[i] = from[i];
}

static void merge_from(Reduction reduction, const uint64_t *from) {
    uint64_t other[MAX_REDUCED_WORDS];
    copy_words(other, from, reduction.count);
    reduction.merge(reduction.words, other);
}

/* Leaves in each warp's first lane the result of its threads that are below `threads`. */
static void reduce_in_warp(Reduction reduction, uint32_t threads) {
    uint32_t thread = gpu_thread_in_block(), lane = thread % WARP_THREADS;
    uint32_t lanes = gpu_threads_in_block() - (thread - lane);
    uint32_t mask = lanes >= WARP_THREADS ? ~0U : (1U << lanes) - 1;
    for (uint32_t distance = WARP_THREADS / 2; distance > 0; distance /= 2) {
        uint64_t other[MAX_REDUCED_WORDS];
        if (reduction.has_pointers)
            gpu_sync_block(); /* a shuffle does not order memory */
#pragma unroll
        for (int32_t i = 0; i < reduction.count; i++)
            other[i] = shuffle_word(mask, reduction.words[i], (lane + distance) % WARP_THREADS);
        if (lane < distance && thread + distance < threads)
            reduction.merge(reduction.words, other);
    }
}

static void reduce_in_block(Reduction reduction, uint32_t threads) {
    uint32_t thread = gpu_thread_in_block();
    uint64_t *shared = gpu_shared_words();
    reduce_in_warp(reduction, threads);
    if (thread % WARP_THREADS == 0)
        copy_words(shared + (size_t)(thread / WARP_THREADS) * MAX_REDUCED_WORDS, reduction.words,
                   reduction.count);
    gpu_sync_block();
    for (uint32_t warp = 1; thread == 0 && warp * WARP_THREADS < threads; warp++)
        merge_from(reduction, shared + (size_t)warp * MAX_REDUCED_WORDS);
}

/* Each block leaves a partial result, and the first block merges those. Two buffers take turns, so
 * that the other blocks need not wait for that. */
bool be_reduce(uint64_t *words, int32_t count, Merge *merge, bool has_pointers) {
    if (is_nested())
        return true;
    Reduction reduction = {words, count, merge, has_pointers};
    Thread *self = be_this_thread();
    uint64_t *partial = self->launch.grid->partial_results[self->reductions++ % 2];
    uint32_t thread = gpu_thread_in_block(), threads = gpu_threads_in_block();
    reduce_in_block(reduction, threads);
    if (thread == 0)
        copy_words(partial + gpu_block() * (size_t)count, words, count);
    be_barrier();
    if (gpu_block() == 0) {
        if (thread < gpu_blocks())
            copy_words(words, partial + thread * (size_t)count, count);
        for (uint32_t block = thread + threads; block < gpu_blocks(); block += threads)
            merge_from(reduction, partial + block * (size_t)count);
        reduce_in_block(reduction, threads < gpu_blocks() ? threads : gpu_blocks());
        gpu_sync_block(); /* before the shared words are written again */
    }
    if (has_pointers)
        be_barrier();
    return thread_in_grid() == 0;
}

void be_reduce_end(void) {}

int64_t be_clock_ns(ClockKind kind) {
    Thread *self = be_this_thread();
    const RegionClocks *clocks = &self->launch.report->clocks;
    self->jumps_ns += CLOCK_JUMP_NS;
    return clocks->start_ns[kind] +
           (clocks->are_for_check ? self->jumps_ns : gpu_time_ns() - self->start_ns);
}

void be_stop(int32_t reason) {
    *(volatile int64_t *)&be_this_thread()->launch.report->stop_reason = reason;
    gpu_trap();
}

void be_print_start(int32_t reason, uint32_t stage, int64_t turn) {
    Thread *self = be_this_thread();
    self->print_reason = reason;
    self->printed = (PrintedWord){stage, turn, .thread = thread_in_grid()};
    self->launch.report->has_printed = 1;
}

void be_print_word(uint64_t word) {
    Thread *self = be_this_thread();
    PrintRoom *room = self->launch.report->print_room;
    self->printed.slot = __atomic_fetch_add(&room->count, 1, __ATOMIC_RELAXED);
    self->printed.word = word;
    if (self->printed.slot >= MAX_PRINTED_WORDS)
        be_stop(self->print_reason);
    room->words[self->printed.slot] = self->printed;
}

void be_print_text(const char *text) {
    print_text_as_words(text);
}

void be_print_end(void) {}

static size_t reserve(size_t bytes) {
    const Thread *self = be_this_thread();
    size_t rounded = private_block_bytes(bytes);
    if (rounded > (size_t)(self->stack_top - self->heap_top))
        be_stop(STOP_OUT_OF_MEMORY);
    return rounded;
}

/* Each block ends in a trailer. Room comes back when the topmost blocks have been freed. */
typedef struct {
    char *block;
    bool is_free;
} Trailer;

static Trailer *trailer_below(char *address) {
    return (Trailer *)address - 1;
}

void *be_allocate(size_t bytes) {
    Thread *self = be_this_thread();
    char *block = self->heap_top;
    self->heap_top += reserve(bytes);
    *trailer_below(self->heap_top) = (Trailer){block, false};
    return block;
}

void be_free(void *block) {
    Thread *self = be_this_thread();
    for (char *end = self->heap_top; block && end > (char *)block && end > self->heap_start;
         end = trailer_below(end)->block)
        trailer_below(end)->is_free |= trailer_below(end)->block == block;
    while (self->heap_top > self->heap_start && trailer_below(self->heap_top)->is_free)
        self->heap_top = trailer_below(self->heap_top)->block;
}

void *be_stack_push(size_t bytes) {
    return be_this_thread()->stack_top -= reserve(bytes);
}

void *be_stack_mark(void) {
    return be_this_thread()->stack_top;
}

void be_stack_release(void *mark) {
    be_this_thread()->stack_top = mark;
}
