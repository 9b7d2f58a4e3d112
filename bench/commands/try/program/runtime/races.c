#include "races.h"

#include "../device/team.h"
#include "findings.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* An access is recorded in one word, so that threads need no lock. From the top, it has its task's
 * segment and iteration (or thread), its site, a hash of what it wrote, and two flags. */
typedef uint64_t Record;
enum { HASH_SHIFT = 2, SITE_SHIFT = 11, TASK_SHIFT = 24, ITERATION_BITS = 28, SEGMENTS = 1 << 12 };
enum {
    IS_GUARDED = 1,   /* atomic or locked */
    IS_REDUNDANT = 2, /* a write of what was there, or of what another task writes too */
    HASH_MASK = (1 << SITE_SHIFT) - (1 << HASH_SHIFT)
};
_Static_assert(MAX_SITES == 1 << (TASK_SHIFT - SITE_SHIFT), "a record must hold any site");

/* For one address: the latest write, and two reads that have no order between them. */
struct RaceCell {
    _Atomic Record write, reads[2];
};

/* A large run is watched whole only so far, and then in the sampled pages. The counts are each
 * thread's. An array may be written under another name, so its first reads are all recorded. */
enum { FIRST_RUN_ACCESSES = 1 << 23, LATER_RUN_ACCESSES = 1 << 19, FIRST_READS = 1 << 16 };
enum { MAX_CELL_BYTES = 256 << 20 }; /* a cell is three times the size of a double */

static struct {
    Schedule segments[SEGMENTS]; /* the site is 0 for code outside loops */
    atomic_size_t cell_bytes;
    atomic_bool has_mistake;
    char mistake[sizeof((LoopFindings *)NULL)->reason];
} races;

static uint32_t segment_of(Record record) {
    return (uint32_t)(record >> (TASK_SHIFT + ITERATION_BITS));
}

static int64_t iteration_of(Record record) {
    return (int64_t)(record >> TASK_SHIFT) % (1 << ITERATION_BITS);
}

static const Schedule *loop_of(Record record) {
    const Schedule *schedule = &races.segments[segment_of(record)];
    return schedule->site ? schedule : NULL;
}

static const Site *site_of(const RaceWatch *watch, Record record) {
    return &watch->sites[(record >> SITE_SHIFT) % MAX_SITES];
}

static void enter_task(RaceWatch *watch, uint32_t segment, int64_t iteration) {
    uint64_t task =
        (uint64_t)segment << ITERATION_BITS | (uint64_t)iteration % (1 << ITERATION_BITS);
    watch->task = task << TASK_SHIFT;
    watch->waited_in_iteration = false;
}

/* Each thread writes the same here. A region with more segments is watched only in its first. */
static void begin_segment(RaceWatch *watch, Schedule schedule) {
    watch->is_on &= ++watch->latest < SEGMENTS && !races.has_mistake;
    if (watch->is_on)
        races.segments[watch->latest] = schedule;
}

void be_races_start(void) {
    races.cell_bytes = 0;
    races.has_mistake = false;
}

void be_races_finish(const RegionCall *call) {
    if (races.has_mistake)
        be_note(call->findings, LOOP_RACES, "%s", races.mistake);
}

RaceWatch be_races_thread(const RegionCall *call, int32_t thread, int32_t team, bool is_on) {
    RaceWatch watch = {call,
                       .thread = (uint32_t)thread,
                       .team = (uint32_t)team,
                       .accesses_left =
                           call->findings->runs > 1 ? LATER_RUN_ACCESSES : FIRST_RUN_ACCESSES,
                       .reads_left = FIRST_READS,
                       .is_on = is_on && !(call->region->features & REGION_ASKS_FOR_ONE_THREAD)};
    be_races_barrier(&watch);
    return watch;
}

void be_races_barrier(RaceWatch *watch) {
    begin_segment(watch, (Schedule){0});
    watch->phase = watch->latest;
    watch->waited_in_phase = false;
    be_races_loop_end(watch);
}

void be_races_loop(RaceWatch *watch, Schedule schedule) {
    watch->is_on &= schedule.site != 0;
    begin_segment(watch, schedule);
}

void be_races_iteration(RaceWatch *watch, int64_t iteration) {
    enter_task(watch, watch->latest, iteration);
}

/* It counts as a loop of no length, in which each thread has a turn. */
void be_races_reduction(RaceWatch *watch) {
    begin_segment(watch, (Schedule){.site = 1, .is_in_turns = true});
    be_races_iteration(watch, watch->thread);
}

void be_races_loop_end(RaceWatch *watch) {
    enter_task(watch, watch->phase, watch->thread);
}

void be_races_may_wait(RaceWatch *watch) {
    watch->waited_in_iteration = true;
    if (segment_of(watch->task) == watch->phase)
        watch->waited_in_phase = watch->has_ever_waited = true;
}

static bool ran_on_this_thread(const RaceWatch *watch, Record record) {
    const Schedule *loop = loop_of(record);
    int64_t iteration = iteration_of(record);
    if (!loop || loop->is_in_turns)
        return iteration % watch->team == watch->thread;
    LoopShare own = share_in_blocks(0, loop->iterations, watch->thread, watch->team);
    return iteration >= own.next && iteration < own.end;
}

/* Whether OpenMP gives both iterations to one thread. */
static bool share_a_chunk(Record a, Record b) {
    const Schedule *first = loop_of(a), *second = loop_of(b);
    bool are_alike = first == second ||
                     (first->is_static && second->is_static &&
                      first->iterations == second->iterations && first->chunk == second->chunk);
    return are_alike &&
           (iteration_of(a) == iteration_of(b) ||
            (first->chunk > 1 && iteration_of(a) / first->chunk == iteration_of(b) / first->chunk));
}

/* For two accesses of which this thread made both: could two threads have made them? */
static bool could_be_apart(const RaceWatch *watch, Record earlier, Record now, bool reads_write) {
    int64_t first = site_of(watch, earlier)->flags, second = site_of(watch, now)->flags;
    if (watch->has_ever_waited || (first | second) & SITE_IS_BY_THREAD ||
        (loop_of(earlier) && first & SITE_IS_CHOSEN) || (loop_of(now) && second & SITE_IS_CHOSEN))
        return false;
    if (!loop_of(earlier) && !loop_of(now))
        return (first & SITE_IS_SOLO && !(second & SITE_IS_CHOSEN)) ||
               (second & SITE_IS_SOLO && !(first & SITE_IS_CHOSEN));
    /* What every thread writes ahead of a loop is there for each of its iterations. */
    return loop_of(earlier) || !reads_write || first & SITE_IS_SOLO;
}

static __attribute__((noinline)) bool have_no_order(const RaceWatch *watch, Record earlier,
                                                    Record now, bool reads_write) {
    if (loop_of(earlier) && loop_of(now) && share_a_chunk(earlier, now))
        return false;
    if (ran_on_this_thread(watch, earlier))
        return could_be_apart(watch, earlier, now, reads_write);
    /* All threads that run `calls++` outside any loop race, but it is seldom meant to be exact. */
    return loop_of(earlier) || loop_of(now) ||
           (site_of(watch, earlier)->flags | site_of(watch, now)->flags) & SITE_IS_SOLO ||
           watch->call->region->features & REGION_USES_THREAD_NUMBER;
}

static inline bool is_concurrent(const RaceWatch *watch, Record earlier, Record now,
                                 bool reads_write) {
    bool is_same_iteration = (earlier ^ now) >> TASK_SHIFT == 0 && segment_of(now) != watch->phase;
    return segment_of(earlier) >= watch->phase && !is_same_iteration &&
           have_no_order(watch, earlier, now, reads_write);
}

/* A call that we cannot see into, which has made the loop unportable, may be a lock. */
static __attribute__((format(printf, 2, 3))) void note_mistake(RaceWatch *watch, const char *format,
                                                               ...) {
    watch->is_on = false;
    if (watch->call->findings->outcome != LOOP_FINE || atomic_exchange(&races.has_mistake, true))
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(races.mistake, sizeof races.mistake, format, arguments);
    va_end(arguments);
}

typedef struct {
    char text[200];
} Phrase;

static Phrase access_phrase(const RaceWatch *watch, Record record, bool writes, bool names_loop) {
    const Schedule *loop = loop_of(record);
    const Site *site = site_of(watch, record);
    long long number = iteration_of(record);
    Phrase phrase;
    char who[120];
    if (!loop)
        snprintf(who, sizeof who, site->flags & SITE_IS_SOLO ? "one thread" : "each thread");
    else if (loop->iterations == 0)
        snprintf(who, sizeof who, "a reduction");
    else if (names_loop)
        snprintf(who, sizeof who, "iteration %lld of the loop at %s", number,
                 basename(watch->sites[loop->site].place));
    else
        snprintf(who, sizeof who, "iteration %lld", number);
    snprintf(phrase.text, sizeof phrase.text, "%s %s it at %.60s", who, writes ? "writes" : "reads",
             basename(site->place));
    return phrase;
}

static void report_race(RaceWatch *watch, Record earlier, bool wrote, Record now, bool writes) {
    const Site *write = site_of(watch, wrote ? earlier : now);
    bool is_one_segment = segment_of(earlier) == segment_of(now);
    if (watch->waited_in_iteration || watch->waited_in_phase ||
        (is_one_segment && wrote != writes && write->flags & SITE_SETS_FLAG))
        return;
    const char *remedy = !is_one_segment ? "A barrier is missing between them, as after `nowait`"
                         : !loop_of(now) ? "It should be private, or a barrier is missing"
                         : write->flags & SITE_HAS_ONE_ADDRESS
                             ? "It should be private, or a reduction if it is a sum"
                         : wrote && writes
                             ? "Both write the same element. Scratch space should be private"
                             : "Both touch the same element, so they cannot run side by side";
    note_mistake(watch, "has a race on %s%s%s: %s, and %s. %s", *write->variable ? "`" : "",
                 *write->variable ? write->variable : "shared memory", *write->variable ? "`" : "",
                 access_phrase(watch, earlier, wrote, !is_one_segment).text,
                 access_phrase(watch, now, writes, !is_one_segment).text, remedy);
}

void be_races_unset(RaceWatch *watch, uint32_t site) {
    const Schedule *loop = loop_of(watch->task);
    char when[48] = "";
    if (loop && loop->chunk > 1 && iteration_of(watch->task) % loop->chunk != 0)
        return;
    if (loop && loop->iterations > 0)
        snprintf(when, sizeof when, " in iteration %lld", (long long)iteration_of(watch->task));
    note_mistake(watch,
                 "reads the private variable `%s` at %s%s before it has written it. A private "
                 "variable starts with no value, and keeps none between iterations",
                 watch->sites[site].variable, basename(watch->sites[site].place), when);
}

static __attribute__((noinline)) RaceCell *add_cells(Page *page, RaceCell *_Atomic *slot) {
    enum { BYTES = PAGE_BYTES / CELL_PLANES * sizeof(RaceCell) };
    if (races.cell_bytes > MAX_CELL_BYTES && !page->is_sampled)
        return *slot;
    races.cell_bytes += BYTES;
    RaceCell *cells = memset(be_shadow_allocate(BYTES), 0, BYTES), *other = NULL;
    return atomic_compare_exchange_strong(slot, &other, cells) ? cells : other;
}

/* An access is known by its first byte. NULL if that is not watched. */
static inline RaceCell *cell_at(Page *page, const void *address) {
    size_t offset = (uintptr_t)address % PAGE_BYTES;
    RaceCell *_Atomic *slot = &page->cells[offset % CELL_PLANES];
    RaceCell *cells = atomic_load_explicit(slot, memory_order_acquire);
    return cells || (cells = add_cells(page, slot)) ? &cells[offset / CELL_PLANES] : NULL;
}

static inline void judge_read(RaceWatch *watch, RaceCell *cell, Record now) {
    Record write = cell->write;
    /* To peek at what others update under a lock is a common way of not taking it. But what a loop
     * adds up like that is whole only after a barrier. */
    if (!(write & IS_REDUNDANT) && is_concurrent(watch, write, now, true) &&
        (!(write & IS_GUARDED) || (loop_of(write) && segment_of(write) != segment_of(now))))
        report_race(watch, write, true, now, false);
    Record first = cell->reads[0];
    if (segment_of(first) < watch->phase)
        atomic_store_explicit(&cell->reads[0], now, memory_order_relaxed);
    else if (segment_of(cell->reads[1]) < watch->phase && is_concurrent(watch, first, now, false))
        atomic_store_explicit(&cell->reads[1], now, memory_order_relaxed);
}

/* The reads are fetched before the write is recorded. A task that writes the same value as this one
 * and then reads it is thus either not among them, or is seen to have written. */
static inline void judge_write(RaceWatch *watch, RaceCell *cell, Record now, bool changes_memory) {
    Record reads[] = {cell->reads[0], cell->reads[1]}, write = cell->write, record = 0;
    bool has_concurrent_write = false;
    if (loop_of(now) && (write ^ now) >> TASK_SHIFT == 0 && (write ^ now) & HASH_MASK &&
        !(write & (IS_REDUNDANT | IS_GUARDED))) {
        atomic_store_explicit(&cell->write, now, memory_order_relaxed); /* it was judged before */
        return;
    }
    do {
        bool is_recent = segment_of(write) >= watch->phase;
        bool is_same = is_recent && ((write ^ now) & HASH_MASK) == 0;
        has_concurrent_write = is_concurrent(watch, write, now, false);
        bool is_redundant =
            is_recent ? is_same && (has_concurrent_write || write & IS_REDUNDANT) : !changes_memory;
        record = now | (is_redundant && !(now & IS_GUARDED) ? IS_REDUNDANT : 0);
    } while (record != write && !atomic_compare_exchange_weak(&cell->write, &write, record));
    if (record & (IS_REDUNDANT | IS_GUARDED))
        return;
    if (has_concurrent_write)
        report_race(watch, write, true, now, true);
    for (size_t i = 0; i < 2; i++)
        if (is_concurrent(watch, reads[i], now, false))
            report_race(watch, reads[i], false, now, true);
}

/* A copy of memory is taken for a row of numbers. */
static size_t step_of(const char *address, size_t bytes) {
    return bytes <= 8 ? bytes : (uintptr_t)address % 4 == 0 ? 4 : 1;
}

/* NULL as well where a copy has run on into a page that is not watched. */
static inline RaceCell *next_cell(RaceWatch *watch, Page **page, const char *address) {
    if ((uintptr_t)address - (uintptr_t)(*page)->address >= PAGE_BYTES)
        *page = be_shadow_page(address);
    watch->accesses_left--;
    return watch->accesses_left >= 0 || (*page)->is_sampled ? cell_at(*page, address) : NULL;
}

void be_races_read(RaceWatch *watch, Page *page, const char *address, size_t bytes, uint32_t site,
                   bool is_locked) {
    int64_t flags = watch->sites[site].flags;
    if (flags & SITE_MAY_WAIT)
        be_races_may_wait(watch);
    if (flags & SITE_IS_ATOMIC || is_locked)
        return;
    watch->reads_left--;
    for (size_t offset = 0, step = step_of(address, bytes); offset < bytes; offset += step) {
        RaceCell *cell = next_cell(watch, &page, address + offset);
        if (cell)
            judge_read(watch, cell, watch->task | (Record)site << SITE_SHIFT);
    }
}

static inline uint64_t number_at(const void *address, size_t bytes) {
    uint64_t number = 0;
    if (bytes == 8)
        memcpy(&number, address, 8);
    else if (bytes == 4)
        memcpy(&number, address, 4);
    else
        memcpy(&number, address, bytes);
    return number;
}

void be_races_write(RaceWatch *watch, Page *page, const char *address, size_t bytes, uint32_t site,
                    bool is_locked, const char *value) {
    int64_t flags = watch->sites[site].flags;
    Record now = watch->task | (Record)site << SITE_SHIFT |
                 (flags & SITE_IS_ATOMIC || is_locked ? IS_GUARDED : 0);
    for (size_t offset = 0, step = step_of(address, bytes); offset < bytes; offset += step) {
        RaceCell *cell = next_cell(watch, &page, address + offset);
        if (!cell)
            continue;
        size_t part = step < bytes - offset ? step : bytes - offset;
        uint64_t number = number_at(value + (flags & SITE_FILLS ? 0 : offset), part);
        uint64_t hash = (number ^ number >> 32) * 0x9E3779B97F4A7C15U >> (64 - SITE_SHIFT);
        judge_write(watch, cell, now | (hash & HASH_MASK),
                    number != number_at(address + offset, part));
    }
}
