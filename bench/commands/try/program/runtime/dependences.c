#include "dependences.h"

#include "findings.h"

enum { TABLE_ENTRIES = 1 << 22, MAX_PROBES = 6, WATCHED_ONE_IN = 64, ENOUGH_ACCESSES = 1 << 20 };

/* The latest accesses to one address. It is empty if they are older than the OpenMP iteration. */
typedef struct {
    uintptr_t address;
    uint64_t written_at, read_at;
    uint32_t
        read_levels;     /* bit n: level n has had a read in an earlier iteration than the latest */
    uint32_t owner : 30; /* a hash of the first access's column and array */
    bool has_other_users : 1, was_written : 1;
} History;

static _Thread_local History *table;
static _Thread_local uint64_t ticks;

static uint64_t bit(int32_t number) {
    return (uint64_t)1 << number;
}

void be_inner_loops_add(InnerLoops *total, const InnerLoops *added) {
    total->entered |= added->entered;
    total->watched |= added->watched;
    total->dependent |= added->dependent;
    total->crosses_columns |= added->crosses_columns;
    total->tied_to_outer_code |= added->tied_to_outer_code;
    for (size_t i = 0; i < MAX_INNER_LOOPS; i++) {
        total->counts[i].runs += added->counts[i].runs;
        total->counts[i].iterations += added->counts[i].iterations;
        if (added->counts[i].shared_iterations > total->counts[i].shared_iterations)
            total->counts[i].shared_iterations = added->counts[i].shared_iterations;
    }
}

/* A region may hold the program's whole loop over time. So a loop is watched when it starts for the
 * first four times, and then ever more rarely. */
void be_watch_shared_loop(DependenceWatch *watch, const void *loop, int64_t iterations) {
    uint32_t starts =
        ++watch->starts[(uintptr_t)loop % (sizeof watch->starts / sizeof *watch->starts)];
    watch->shared_iterations = iterations;
    watch->own_iterations = 0;
    watch->accesses = starts <= 4 || (starts & (starts - 1)) == 0 ? 0 : ENOUGH_ACCESSES;
}

/* A thread watches its first iteration, and more while that is cheap. */
void be_watch_shared_iteration(DependenceWatch *watch, bool is_threads_last) {
    int64_t own = watch->own_iterations++;
    if (!table)
        table = be_map(TABLE_ENTRIES * sizeof *table);
    watch->is_on = table && watch->accesses < ENOUGH_ACCESSES &&
                   (own < 2 || own % WATCHED_ONE_IN == 0 || is_threads_last);
    watch->levels[0].iteration_at = ++ticks;
    watch->levels[1].number = -1;
}

void be_watch_loop(DependenceWatch *watch, int32_t number, int32_t depth) {
    watch->levels[depth].number = number;
    watch->levels[depth].trips = 0;
    watch->levels[depth].entered_at = watch->levels[depth].iteration_at = ++ticks;
    watch->found->entered |= bit(number);
    watch->found->counts[number].runs++;
    watch->found->counts[number].shared_iterations = watch->shared_iterations;
}

void be_watch_next_iteration(DependenceWatch *watch, int32_t depth) {
    int32_t number = watch->levels[depth].number;
    if (watch->is_on && watch->levels[depth].iteration_at > watch->levels[depth].entered_at)
        watch->found->watched |= bit(number);
    watch->levels[depth].iteration_at = ++ticks;
    watch->levels[depth].trips++;
    watch->found->counts[number].iterations++;
}

/* Neighbouring addresses get neighbouring entries, which keeps the table in the cache. NULL if its
 * places are taken. */
static History *history_of(const DependenceWatch *watch, uintptr_t address) {
    uint64_t start = watch->levels[0].iteration_at;
    for (size_t probe = 0; probe < MAX_PROBES; probe++) {
        History *history = &table[(address / 4 + probe * 699053) % TABLE_ENTRIES];
        if (history->written_at < start && history->read_at < start)
            *history = (History){.address = address};
        if (history->address == address)
            return history;
    }
    return NULL;
}

/* As a bit: the level at which an earlier access lies in another iteration than the present one.
 * Level 0 stands for one outside this run of the outermost inner loop. */
static uint32_t level_between(const DependenceWatch *watch, uint64_t earlier_at, uint32_t depth) {
    if (earlier_at == 0)
        return 0;
    if (depth == 0 || earlier_at < watch->levels[1].entered_at)
        return 1;
    for (uint32_t level = 1; level <= depth; level++)
        if (earlier_at < watch->levels[level].iteration_at)
            return earlier_at >= watch->levels[level].entered_at ? 1U << level : 0;
    return 0;
}

static uint32_t levels_of_reads(const DependenceWatch *watch, const History *history,
                                uint32_t depth) {
    uint32_t still_running = 1;
    for (uint32_t level = 1; level <= depth && history->read_at >= watch->levels[level].entered_at;
         level++)
        still_running |= 1U << level;
    return (history->read_levels & still_running) | level_between(watch, history->read_at, depth);
}

static void note_conflicts(DependenceWatch *watch, uint32_t levels) {
    if (levels & 1 && watch->levels[1].number >= 0)
        watch->found->tied_to_outer_code |= bit(watch->levels[1].number);
    for (uint32_t level = 1; levels >> level; level++)
        if (levels >> level & 1)
            watch->found->dependent |= bit(watch->levels[level].number);
}

static void watch_columns(DependenceWatch *watch, History *history, uint32_t place, bool writes) {
    enum { OWNER_MASK = (1 << 30) - 1, ARRAY_FACTOR = 0x1000193 };
    uint32_t column =
        place & ACCESS_IS_IN_COLUMN ? watch->levels[place & ACCESS_DEPTH_MASK].trips + 1 : 0;
    uint32_t owner = (column + (place >> ACCESS_ARRAY_SHIFT) * ARRAY_FACTOR) & OWNER_MASK;
    if (history->written_at == 0 && history->read_at == 0)
        history->owner = owner & OWNER_MASK;
    history->has_other_users |= history->owner != owner;
    history->was_written |= writes;
    if (history->has_other_users && history->was_written && watch->levels[1].number >= 0)
        watch->found->crosses_columns |= bit(watch->levels[1].number);
}

static void watch_address(DependenceWatch *watch, uintptr_t address, uint32_t place, bool writes) {
    uint32_t depth = place & ACCESS_DEPTH_MASK;
    History *history = history_of(watch, address);
    if (!history)
        return;
    if (!(place & ACCESS_IS_PRIVATE))
        watch_columns(watch, history, place, writes);
    uint32_t conflicts = level_between(watch, history->written_at, depth);
    uint32_t reads = levels_of_reads(watch, history, depth);
    if (writes) {
        /* To overwrite a private temporary is no dependence. */
        uint32_t own_levels = place & ACCESS_IS_PRIVATE
                                  ? (2U << (place >> ACCESS_PRIVATE_SHIFT & ACCESS_DEPTH_MASK)) - 1
                                  : 0;
        conflicts = (conflicts | reads) & ~own_levels;
        history->written_at = ticks;
        history->read_at = history->read_levels = 0;
    } else {
        history->read_levels = reads;
        history->read_at = ticks;
    }
    if (conflicts)
        note_conflicts(watch, conflicts);
}

/* An access of a number's size is known by its first byte. */
void be_watch_access(DependenceWatch *watch, const void *address, size_t bytes, uint32_t place,
                     bool writes) {
    for (size_t offset = 0; offset < (bytes > 8 ? bytes : 1); offset += 4, watch->accesses++)
        watch_address(watch, (uintptr_t)address + offset, place, writes);
}
