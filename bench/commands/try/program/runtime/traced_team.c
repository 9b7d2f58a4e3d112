#include "traced_team.h"

#include "../device/team.h"
#include "findings.h"
#include "libomp.h"
#include "pool.h"
#include "printing.h"
#include "races.h"

#include <pthread.h>
#include <stdlib.h>

enum { MAX_PRIVATE_BLOCKS = 256, MAX_NOTED_STOPS = 64 };

/* A freed block has no start, while those above it keep its room taken. */
typedef struct {
    Extent blocks[MAX_PRIVATE_BLOCKS];
    size_t count;
} PrivateBlocks;

typedef struct {
    const RegionCall *call;
    int32_t number, team, nesting, criticals, locks, last_stop;
    int64_t stops;
    const char *first_frame; /* the stack below it is private */
    PrivateBlocks heap, stack;
    size_t private_bytes;
    TraceCounts counts;
    int32_t shared_loops; /* that it is in */
    DependenceWatch watch;
    Schedule schedule;
    int64_t first_index; /* of the shared loop */
    RaceWatch races;
    uint64_t *printed; /* the words of the call of printf that it is in */
    size_t printed_words;
} Thread;

static _Thread_local Thread *self; /* NULL outside a traced run */
static pthread_mutex_t critical_lock = PTHREAD_MUTEX_INITIALIZER;

float be_noise_f32[NOISE_FACTORS];
double be_noise_f64[NOISE_FACTORS];
uint64_t be_noise_mask;

static void note_obstacle(const char *reason) {
    if (self->call->findings->outcome != LOOP_RACES)
        be_note(self->call->findings, LOOP_UNPORTABLE, "%s", reason);
}

static void expect_no_locks(void) {
    if (self->locks != 0)
        note_obstacle("holds a lock while it waits for other threads");
}

typedef struct {
    const RegionCall *call;
    bool seeks_races;
    TraceCounts counts;
} TracedRun;

static void add_counts(TraceCounts *total, TraceCounts added) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    total->iterations += added.iterations;
    total->flops_f32 += added.flops_f32;
    total->flops_f64 += added.flops_f64;
    if (added.longest_loop > total->longest_loop)
        total->longest_loop = added.longest_loop;
    if (added.private_bytes > total->private_bytes)
        total->private_bytes = added.private_bytes;
    if (added.jumps_ns > total->jumps_ns)
        total->jumps_ns = added.jumps_ns;
    total->prints_in_loop |= added.prints_in_loop;
    be_inner_loops_add(&total->inner, &added.inner);
    pthread_mutex_unlock(&lock);
}

static void run_thread(int32_t *thread, int32_t *team_thread, void *argument) {
    TracedRun *run = argument;
    Thread state = {run->call, omp_get_thread_num(), omp_get_num_threads(), .last_stop = -1,
                    .first_frame = __builtin_frame_address(0)};
    self = &state;
    state.watch.found = &state.counts.inner;
    state.races = be_races_thread(run->call, state.number, state.team, run->seeks_races);
    run->call->region->run_traced(thread, team_thread, run->call->arguments);
    expect_no_locks();
    if (state.heap.count > 0)
        note_obstacle("allocates memory that is still in use afterwards");
    add_counts(&run->counts, state.counts);
    self = NULL;
}

TraceCounts be_run_traced(const RegionCall *call, bool seeks_races) {
    TracedRun run = {call, .seeks_races = seeks_races};
    be_races_start();
    fork_team(run_thread, &run, call->team);
    be_races_finish(call);
    return run.counts;
}

static inline bool is_among(const PrivateBlocks *blocks, const char *address) {
    for (size_t i = 0; i < blocks->count; i++)
        if (extent_holds(blocks->blocks[i], address))
            return true;
    return false;
}

static inline bool is_shared(const char *address) {
    return self &&
           !(address < self->first_frame && address > (const char *)__builtin_frame_address(0)) &&
           !is_among(&self->stack, address) && !is_among(&self->heap, address);
}

static inline bool is_locked(void) {
    return self->criticals > 0 || self->locks > 0;
}

void be_trace_read(const void *address, size_t bytes, uint32_t place, uint32_t site) {
    Page *page = bytes > 0 && is_shared(address) ? be_shadow_read(address, bytes) : NULL;
    if (page && site && races_wants_read(&self->races, page, site))
        be_races_read(&self->races, page, address, bytes, site, is_locked());
    if (place && self->watch.is_on)
        be_watch_access(&self->watch, address, bytes, place, false);
}

/* To count the threads with no lock is a race, but often a harmless one. The GPU has more of them.
 */
static inline StoredKind kind_of_store(StoredKind kind, size_t bytes, uint32_t site) {
    if (self->races.sites[site].flags & SITE_COUNTS_THREADS && !is_locked())
        return STORED_THREAD_COUNT;
    return bytes == 1 ? STORED_BYTE : bytes == 2 ? STORED_SHORT : kind;
}

void be_trace_write(void *address, size_t bytes, uint32_t place, uint32_t site, StoredKind kind,
                    const void *value) {
    Page *page = bytes > 0 && is_shared(address)
                     ? be_shadow_write(address, bytes, kind_of_store(kind, bytes, site))
                     : NULL;
    if (page && site && races_wants_write(&self->races, page))
        be_races_write(&self->races, page, address, bytes, site, is_locked(), value);
    if (place && self->watch.is_on)
        be_watch_access(&self->watch, address, bytes, place, true);
}

void be_trace_sites(const Site *sites) {
    self->races.sites = sites;
}

void be_trace_schedule(uint32_t site, bool is_static, int64_t chunk) {
    self->schedule = (Schedule){site, .chunk = chunk, .is_static = is_static};
}

void be_trace_unset(uint32_t site) {
    if (site && self->races.is_on)
        be_races_unset(&self->races, site);
}

void be_trace_loop(int32_t number, int32_t depth) {
    be_watch_loop(&self->watch, number, depth);
}

void be_trace_next_iteration(int32_t depth) {
    be_watch_next_iteration(&self->watch, depth);
}

void be_trace_flops(int64_t f32, int64_t f64) {
    if (!self)
        return;
    self->counts.flops_f32 += (double)f32;
    self->counts.flops_f64 += (double)f64;
}

/* A thread gets a block of iterations, unlike on the GPU. So the check also shows whether the
 * results depend on that. */
void be_loop_start(LoopShare *share, int64_t first, int64_t end, bool has_chunks) {
    if (self->number == 0 && self->nesting == 0 && end > first) {
        self->counts.iterations += (double)(end - first);
        if (end - first > self->counts.longest_loop)
            self->counts.longest_loop = end - first;
    }
    self->shared_loops++;
    bool is_in_turns = has_chunks && self->call->region->features & REGION_USES_THREAD_NUMBER;
    if (self->nesting == 0) {
        be_watch_shared_loop(&self->watch, __builtin_return_address(0), end - first);
        self->first_index = first;
        self->schedule.iterations = end - first;
        self->schedule.is_in_turns = is_in_turns;
        be_races_loop(&self->races, self->schedule);
    }
    int64_t team = self->nesting > 0 ? 1 : self->team;
    *share = is_in_turns ? share_in_turns(first, end, be_thread_number(), team)
                         : share_in_blocks(first, end, be_thread_number(), team);
}

bool be_loop_next(LoopShare *share) {
    bool has_next = share_advance(share);
    self->shared_loops -= !has_next;
    if (has_next && self->nesting == 0 && self->call->region->inner_loop_count > 0)
        be_watch_shared_iteration(&self->watch, share->next >= share->end);
    if (has_next && self->nesting == 0)
        be_races_iteration(&self->races, share->index - self->first_index);
    else if (self->nesting == 0)
        be_races_loop_end(&self->races);
    return has_next;
}

int32_t be_thread_number(void) {
    return self->nesting > 0 ? 0 : self->number;
}

int32_t be_max_threads(void) {
    return self->call->max_threads;
}

int32_t be_team_size(void) {
    if (self->nesting > 0)
        return 1;
    return self->call->region->features & REGION_USES_THREAD_NUMBER ? self->team : be_max_threads();
}

bool be_is_first_thread(void) {
    return be_thread_number() == 0;
}

void be_nest(int32_t change) {
    self->nesting += change;
}

void be_barrier(void) {
    expect_no_locks();
    if (self->nesting > 0)
        return;
    __kmpc_barrier(&no_place, __kmpc_global_thread_num(&no_place));
    be_races_barrier(&self->races);
}

void be_fence(void) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    be_races_may_wait(&self->races);
}

void be_critical_begin(void) {
    if (self->criticals++ == 0)
        pthread_mutex_lock(&critical_lock);
    be_races_may_wait(&self->races);
}

void be_critical_end(void) {
    if (--self->criticals == 0)
        pthread_mutex_unlock(&critical_lock);
}

void be_set_lock(void *lock) {
    omp_set_lock(lock);
    self->locks++;
    be_races_may_wait(&self->races);
}

int32_t be_test_lock(void *lock) {
    bool is_taken = omp_test_lock(lock);
    self->locks += is_taken;
    be_races_may_wait(&self->races);
    return is_taken;
}

void be_unset_lock(void *lock) {
    self->locks--;
    omp_unset_lock(lock);
}

/* Each thread adds its own part to the shared variables in turn. */
bool be_reduce(uint64_t *words, int32_t count, Merge *merge,
               bool has_pointers) { /* NOLINT(readability-non-const-parameter) */
    (void)words, (void)count, (void)merge, (void)has_pointers;
    if (self->nesting == 0)
        be_races_reduction(&self->races);
    be_critical_begin();
    return true;
}

void be_reduce_end(void) {
    be_critical_end();
    if (self->nesting == 0)
        be_races_loop_end(&self->races);
}

int64_t be_clock_ns(ClockKind kind) {
    self->counts.jumps_ns += CLOCK_JUMP_NS;
    return self->call->clocks.start_ns[kind] + self->counts.jumps_ns;
}

void be_stop(int32_t reason) {
    if (reason != self->last_stop && self->stops++ < MAX_NOTED_STOPS)
        note_obstacle(be_stop_reasons[reason]);
    self->last_stop = reason;
}

void be_print_start(int32_t reason, uint32_t stage, int64_t turn) {
    (void)reason, (void)stage, (void)turn;
    self->counts.prints_in_loop |= self->shared_loops > 0;
}

void be_print_word(uint64_t word) {
    enum { MORE_WORDS = 64 };
    if (self->printed_words % MORE_WORDS == 0) {
        uint64_t *grown = realloc(self->printed, (self->printed_words + MORE_WORDS) * sizeof word);
        if (!grown)
            be_fail("out of memory");
        self->printed = grown;
    }
    self->printed[self->printed_words++] = word;
}

void be_print_text(const char *text) {
    print_text_as_words(text);
}

void be_print_end(void) {
    be_print_words(self->printed, self->printed_words);
    free(self->printed);
    self->printed = NULL;
    self->printed_words = 0;
}

static void *push(PrivateBlocks *blocks, size_t bytes) {
    char *block = be_pool_allocate(bytes, 64, false);
    if (!block)
        return NULL;
    if (blocks->count == MAX_PRIVATE_BLOCKS) {
        note_obstacle("holds more than the limit of 256 allocations in one thread");
        return block;
    }
    blocks->blocks[blocks->count++] = (Extent){block, bytes};
    self->private_bytes += private_block_bytes(bytes);
    if (self->private_bytes > self->counts.private_bytes)
        self->counts.private_bytes = self->private_bytes;
    return block;
}

static void pop(PrivateBlocks *blocks) {
    Extent block = blocks->blocks[--blocks->count];
    self->private_bytes -= private_block_bytes(block.bytes);
    be_pool_free(block.start);
}

void *be_allocate(size_t bytes) {
    return push(&self->heap, bytes);
}

void be_free(void *block) {
    PrivateBlocks *heap = &self->heap;
    size_t after = heap->count;
    while (after > 0 && heap->blocks[after - 1].start != block)
        after--;
    if (!block)
        return;
    if (after > 0)
        heap->blocks[after - 1].start = NULL;
    else if (self->stops == 0) /* or else it may be from a call that is named already */
        note_obstacle("frees memory that another thread has allocated");
    free(block);
    while (heap->count > 0 && !heap->blocks[heap->count - 1].start)
        pop(heap);
}

void *be_stack_push(size_t bytes) {
    return push(&self->stack, bytes);
}

void *be_stack_mark(void) {
    return &self->stack.blocks[self->stack.count];
}

void be_stack_release(void *mark) {
    while (be_stack_mark() != mark)
        pop(&self->stack);
}
