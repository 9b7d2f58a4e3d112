/* All that a parallel region needs of OpenMP, once offload/ has lowered it. There are two
 * implementations: team.c here for the GPU, and runtime/traced_team.c for the CPU. */
#ifndef TRY_PROGRAM_DEVICE_TEAM_H
#define TRY_PROGRAM_DEVICE_TEAM_H

#include "launch.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One thread's share of a loop's iterations, which are numbered in steps of 1. */
typedef struct {
    int64_t index, last; /* the present iteration, and the whole loop's last */
    int64_t next, end, step;
} LoopShare;

void be_loop_start(LoopShare *share, int64_t first, int64_t end, bool has_chunks);
bool be_loop_next(LoopShare *share);

static inline bool share_advance(LoopShare *share) {
    share->index = share->next;
    share->next += share->step;
    return share->index < share->end;
}

static inline LoopShare share_in_turns(int64_t first, int64_t end, int64_t thread, int64_t team) {
    return (LoopShare){.last = end - 1, .next = first + thread, .end = end, .step = team};
}

/* As schedule(static) does it. Code that knows its thread number may rely on that. */
static inline LoopShare share_in_blocks(int64_t first, int64_t end, int64_t thread, int64_t team) {
    int64_t count = end > first ? end - first : 0, each = count / team, extra = count % team;
    int64_t start = first + thread * each + (thread < extra ? thread : extra);
    return (LoopShare){
        .last = end - 1, .next = start, .end = start + each + (thread < extra), .step = 1};
}

int32_t be_thread_number(void);
int32_t be_team_size(void);
int32_t be_max_threads(void);
bool be_is_first_thread(void);
/* A region within a region has a team of one. `change` is 1 on the way in, and -1 on the way out.
 */
void be_nest(int32_t change);

void be_barrier(void);
void be_fence(void);
void be_critical_begin(void);
void be_critical_end(void);
/* For the GPU, offload/kernels.c turns these into critical sections. */
void be_set_lock(void *lock);
int32_t be_test_lock(void *lock);
void be_unset_lock(void *lock);

typedef void Merge(uint64_t *into, uint64_t *from);
/* True for a thread that is to add its `words` to the shared variables and call be_reduce_end.
 * If they point into private memory, no thread goes on until they have been read. */
bool be_reduce(uint64_t *words, int32_t count, Merge *merge, bool has_pointers);
void be_reduce_end(void);

/* A thread's private memory: malloc, and the arrays that are too large for its stack. */
static inline size_t private_block_bytes(size_t bytes) {
    return (bytes + 16 + 63) / 64 * 64; /* with room for a trailer, and aligned for any vector */
}
void *be_allocate(size_t bytes);
void be_free(void *block);
void *be_stack_push(size_t bytes);
void *be_stack_mark(void);
void be_stack_release(void *mark);

/* The thread has come to something that the GPU cannot do. This indexes be_stop_reasons. */
void be_stop(int32_t reason);

#endif
