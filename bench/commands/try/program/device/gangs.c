/* The threads that share one iteration of an OpenMP loop. ../tables.h explains the words, and
 * offload/spreading.c makes the calls. */
#include "team.h"
#include "thread.h"

#pragma clang diagnostic ignored "-Wmissing-prototypes"

/* In place of be_loop_start. Threads that make up no whole gang get no iteration. `lanes` is
 * 0 unless the kernel is made for one number of them. */
void be_nest_start(LoopShare *share, int64_t first, int64_t end, int32_t nest, bool has_workers,
                   uint32_t lanes) {
    Thread *self = be_this_thread();
    GangShape shape = self->launch.gangs[nest];
    uint32_t lane_bits = self->lane_bits = (uint32_t)__builtin_ctz(lanes ? lanes : shape.lanes);
    uint32_t worker = thread_in_grid() >> lane_bits, workers = threads_in_grid() >> lane_bits;
    self->lane = thread_in_grid() - (worker << lane_bits);
    self->workers = !has_workers ? 1 : shape.workers < workers ? shape.workers : workers;
    self->worker = worker % self->workers;
    uint32_t gang = worker / self->workers, gangs = workers / self->workers;
    keep_to_slice(&first, &end);
    *share = share_in_turns(gang < gangs ? first : end, end, gang, gangs);
    note_wanted_threads((end - first) * (has_workers ? shape.workers : 1) << lane_bits);
}

uint32_t be_worker(void) {
    return be_this_thread()->worker;
}

uint32_t be_workers(void) {
    return be_this_thread()->workers;
}

/* In place of be_loop_next. A worker runs an iteration once for each of its columns. */
bool be_column_next(LoopShare *share) {
    Thread *self = be_this_thread();
    self->column += self->workers;
    if (self->column < self->columns)
        return true;
    self->column = self->worker;
    self->columns = 0;
    return share_advance(share);
}

uint32_t be_column(void) {
    return be_this_thread()->column;
}

void be_note_columns(uint32_t columns) {
    Thread *self = be_this_thread();
    self->columns = columns > self->columns ? columns : self->columns;
}

uint32_t be_lane(void) {
    return be_this_thread()->lane;
}

uint32_t be_lanes(void) {
    return 1U << be_this_thread()->lane_bits; /* so that LLVM divides by it with a shift */
}

static uint32_t mask_of_lanes(void) {
    uint32_t first = (gpu_thread_in_block() - be_lane()) % WARP_THREADS;
    return be_lanes() >= WARP_THREADS ? ~0U : ((1U << be_lanes()) - 1) << first;
}

void be_lanes_wait(void) {
    if (be_lanes() > WARP_THREADS)
        gpu_sync_block();
    else if (be_lanes() > 1)
        gpu_sync_warp(mask_of_lanes());
}

/* Every lane gets the result, and the very same bits of it. */
uint64_t be_lanes_combine(uint64_t word, uint64_t (*combine)(uint64_t, uint64_t)) {
    uint32_t thread = gpu_thread_in_block();
    for (uint32_t distance = 1; distance < be_lanes() && distance < WARP_THREADS; distance *= 2)
        word =
            combine(word, shuffle_word(mask_of_lanes(), word, (thread ^ distance) % WARP_THREADS));
    if (be_lanes() <= WARP_THREADS)
        return word;
    uint64_t *of_warps = gpu_shared_words();
    if (thread % WARP_THREADS == 0)
        of_warps[thread / WARP_THREADS] = word;
    gpu_sync_block();
    word = of_warps[0];
    for (uint32_t warp = 1; warp < be_lanes() / WARP_THREADS; warp++)
        word = combine(word, of_warps[warp]);
    gpu_sync_block();
    return word;
}

/* Threads lay out their private memory alike. */
void *be_first_lanes_copy(char *array) {
    return array - be_lane() * be_this_thread()->launch.private_bytes;
}
