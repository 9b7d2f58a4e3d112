#include "watcher.h"

#include "arena.h"
#include "calls.h"
#include "support/memory.h"

#include <omp.h>

enum { READS = 1, WRITES = 2 };
enum { MAX_INDICES = 4, MAX_HOST_READS = 256 };

typedef struct {
    const char *place;
    size_t array;
    double bytes;
} HostRead;

static struct {
    Problem *problem; /* NULL unless a run is being watched */
    Profile *profile;
    WatchedRun *run;
    Arena arena;
    uint32_t launches;
    uint32_t copied_after[2]; /* to each side, as the launches so far plus one */

    int depth; /* of parallel loops */
    BeSide side;
    struct {
        const char *name;
        int64_t value;
    } indices[MAX_INDICES];
    size_t index_count;

    struct {
        bool is_passed;         /* to a library, whose accesses are not watched */
        uint32_t fetched_after; /* for a library, as the launches so far plus one */
        uint64_t hash;          /* before that */
    } arrays[LOOP_MAX_ARRAYS];
    HostRead host_reads[MAX_HOST_READS];
} watch;

static bool *is_write_seen; /* by the number of its place in the code */

/* ../../program/offload/function.c gives the watched build these, and makes it call the rest. */
extern const int64_t be_tried_write_count;
int64_t be_tried_work;
void be_tried_index(const char *name, int64_t value);
void be_tried_access(const char *address, size_t bytes, int64_t write, const char *place);
void be_tried_pass(const char *address, const char *place);

static _Noreturn void stop(const char *place, const char *mistake) {
    ShortString who = short_string(watch.depth > 0 ? "the iteration" : "host code");
    for (size_t i = 0; watch.depth > 0 && i < watch.index_count; i++)
        APPEND(who.text, "%s %s = %lld", i > 0 ? "," : "", watch.indices[i].name,
               (long long)watch.indices[i].value);
    call_abandon(refuse("%s: at size %zu, %s %s", basename(place), problem_size(watch.problem),
                        who.text, mistake));
}

#define STOP(place, ...)                                                                           \
    do {                                                                                           \
        LongString mistake = {""};                                                                 \
        APPEND(mistake.text, __VA_ARGS__);                                                         \
        stop(place, mistake.text);                                                                 \
    } while (0)

static ShortString name_at(size_t a, size_t offset) {
    return problem_name_element(watch.problem, a, offset / loop_program.arrays[a].element_bytes);
}

static const char *advice_on_size(void) {
    return (double)problem_size(watch.problem) < be_tried_value(LOOP_USUAL_SIZE)
               ? ". If the code is right only from some size up, give that in from(...)"
               : "";
}

static void stop_outside(size_t a, ptrdiff_t offset, bool writes, const char *place) {
    const LoopArray *array = &loop_program.arrays[a];
    STOP(place, "%s out of bounds: element %.0f of %s, which has %zu%s%s",
         writes ? "writes" : "reads", floor((double)offset / (double)array->element_bytes),
         array->name, watch.problem->arrays[a].elements,
         loop_program.has_set_up || watch.problem->input_count
             ? ""
             : ". Indices that come from an array need a setup function",
         advice_on_size());
}

/* ../builds.c makes the watched build call this in place of exit. */
_Noreturn void be_tried_exit(int status);
_Noreturn void be_tried_exit(int status) {
    if (watch.problem)
        STOP(loop_program.file, "calls exit(%d)%s%s", status,
             loop_program.has_set_up || watch.problem->input_count
                 ? ""
                 : ". The data is made up, unless a setup function gives it",
             advice_on_size());
    exit(status);
}

typedef struct {
    const char *file;
    uint32_t line;
} SourceLocation;

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
void __ubsan_handle_out_of_bounds(const SourceLocation *at);
void __ubsan_handle_out_of_bounds(const SourceLocation *at) {
    if (watch.problem)
        STOP(short_string("%s:%u", basename(at->file), at->line).text,
             "goes out of bounds: an index is past the extent of its dimension%s",
             advice_on_size());
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */

/* A loop can be cut into slices only if its one index counts the items from 0. */
void be_tried_index(const char *name, int64_t value) {
    size_t i = 0;
    if (!watch.problem || watch.depth != 1)
        return;
    while (i < watch.index_count && !same(watch.indices[i].name, name))
        i++;
    if (i == MAX_INDICES)
        return;
    watch.profile->cannot_be_sliced |=
        i > 0 || value != (watch.index_count > 0 ? watch.indices[0].value + 1 : 0);
    watch.index_count += i == watch.index_count;
    watch.indices[i].name = name;
    watch.indices[i].value = value;
    watch.run->counts.of[COUNT_ACCESSES] += i == 0;
}

bool watcher_mark(const char *place, bool begins) {
    if (!watch.problem)
        return false;
    watch.depth += begins ? 1 : -1;
    if (begins && watch.depth == 1) {
        watch.launches++;
        watch.index_count = 0;
        watch.side = !watch.run->ported || same(place, watch.run->ported) ? BE_GPU : BE_CPU;
    } else if (watch.depth == 0) {
        watch.side = BE_CPU;
        watch.profile->cannot_be_sliced |=
            watch.index_count != 1 ||
            (size_t)watch.indices[0].value + 1 != problem_size(watch.problem);
    }
    return true;
}

static void note_fetch(size_t a, double bytes, const char *place) {
    HostRead *read = watch.host_reads;
    while (read < watch.host_reads + MAX_HOST_READS - 1 && read->place &&
           (read->array != a || (read->place != place && !same(read->place, place))))
        read++;
    *read = (HostRead){place, a, read->bytes + bytes};
}

/* `place` is NULL at the call's end. */
static void bring(Cell *cell, size_t a, BeSide side, const char *place) {
    double bytes = (double)((size_t)1 << watch.arena.cell_shifts[a]);
    if (!(cell->stale & 1U << side))
        return;
    cell->stale = 0;
    watch.run->travel.copies += watch.copied_after[side] != watch.launches + 1;
    watch.copied_after[side] = watch.launches + 1;
    *(side == BE_GPU ? &watch.run->travel.bytes_up : &watch.run->travel.bytes_down) += bytes;
    if (side == BE_CPU && place)
        note_fetch(a, bytes, place);
}

static size_t cell_count(size_t a) {
    return watch.problem->arrays[a].bytes >> watch.arena.cell_shifts[a];
}

static void note_row(size_t a, size_t offset) {
    const Array *array = &watch.problem->arrays[a];
    size_t size = problem_size(watch.problem), row_bytes = array->bytes / size;
    if (row_bytes * size != array->bytes ||
        offset - (size_t)watch.indices[0].value * row_bytes >= row_bytes)
        watch.profile->arrays[a].crosses_rows = true;
}

static void note_cell(size_t a, size_t offset, uint8_t way, const char *place) {
    const LoopArray *array = &loop_program.arrays[a];
    Cell *cell = &watch.arena.cells[a][offset >> watch.arena.cell_shifts[a]];
    if (way == READS && !cell->is_written) {
        bool may_be_padding = array->field_count > 1;
        watch.profile->arrays[a].needs_content = true;
        if (array->is_work && !may_be_padding && !watch.arrays[a].is_passed)
            STOP(place,
                 "reads %s before anything has written it. A work array starts with no content: "
                 "take %s out of work(...), or write it first.",
                 name_at(a, offset).text, array->name);
    }
    if (way == READS)
        bring(cell, a, watch.side, place);
    else
        *cell = (Cell){cell->launch, cell->ways, (uint8_t)(1U << !watch.side), true};
    if (watch.depth == 0)
        return;
    cell->ways = cell->launch == watch.launches ? cell->ways : 0;
    cell->launch = watch.launches;
    if (!(cell->ways & way))
        watch.run->counts.of[COUNT_TRAFFIC] += (double)((size_t)1 << watch.arena.cell_shifts[a]);
    cell->ways |= way;
    note_row(a, offset);
}

void be_tried_access(const char *address, size_t bytes, int64_t write, const char *place) {
    if (is_write_seen) /* not yet, in a constructor */
        is_write_seen[write] = true;
    int near = watch.problem ? arena_array_near(&watch.arena, address) : NO_ARRAY;
    if (near == NO_ARRAY || bytes == 0)
        return;
    size_t a = (size_t)near, all_bytes = watch.problem->arrays[a].bytes;
    ptrdiff_t offset = address - (const char *)watch.arena.arrays[a];
    bool starts_outside = offset < 0 || (size_t)offset > all_bytes;
    if (starts_outside || bytes > all_bytes - (size_t)offset)
        stop_outside(a, starts_outside ? offset : (ptrdiff_t)all_bytes, write, place);
    if (write && loop_program.arrays[a].is_const)
        STOP(place, "writes to %s, which is declared const, as an input",
             name_at(a, (size_t)offset).text);
    watch.run->counts.of[COUNT_ACCESSES]++;
    watch.profile->arrays[a].is_written |= write != 0;
    watch.profile->cannot_be_sliced |= watch.depth == 0;
    for (size_t done = 0; done < bytes; done += (size_t)1 << watch.arena.cell_shifts[a])
        note_cell(a, (size_t)offset + done, write ? WRITES : READS, place);
}

static uint64_t hash_of(size_t a) {
    return memory_hash(watch.arena.arrays[a], watch.problem->arrays[a].bytes);
}

/* A library is taken to read all of an array. Whether it writes shows in the hash. */
void be_tried_pass(const char *address, const char *place) {
    int near = watch.problem ? arena_array_near(&watch.arena, address) : NO_ARRAY;
    if (near == NO_ARRAY)
        return;
    size_t a = (size_t)near;
    if (!watch.arrays[a].is_passed)
        watch.arrays[a].hash = hash_of(a);
    watch.arrays[a].is_passed = watch.profile->cannot_be_sliced = true;
    if (watch.depth > 0 || watch.arrays[a].fetched_after == watch.launches + 1)
        return;
    watch.arrays[a].fetched_after = watch.launches + 1;
    for (size_t i = 0; i < cell_count(a); i++) {
        watch.profile->arrays[a].needs_content |= !watch.arena.cells[a][i].is_written;
        bring(&watch.arena.cells[a][i], a, BE_CPU, place);
    }
}

/* An input is still on the host, where it came from. */
static void start_array(size_t a, BeSide home) {
    unsigned roles = watch.problem->arrays[a].roles;
    for (size_t i = 0; i < cell_count(a) && roles & BE_IN && (roles & BE_OUT || home == BE_CPU);
         i++)
        watch.arena.cells[a][i].stale = (uint8_t)(1U << !home);
}

static void end_array(size_t a, BeSide home) {
    bool is_changed = watch.arrays[a].is_passed && watch.arrays[a].hash != hash_of(a);
    if (is_changed && loop_program.arrays[a].is_const)
        STOP(loop_program.file, "has a library write to %s, which is declared const, as an input",
             loop_program.arrays[a].name);
    watch.profile->arrays[a].is_written |= is_changed;
    for (size_t i = 0; i < cell_count(a); i++) {
        watch.profile->arrays[a].needs_content |= !watch.arena.cells[a][i].is_written;
        if (watch.problem->arrays[a].roles & BE_OUT)
            bring(&watch.arena.cells[a][i], a, home, NULL);
    }
}

static void play(void) {
    BeSide home = watch.run->ported ? BE_CPU : BE_GPU;
    for (size_t a = 0; a < loop_program.array_count; a++)
        start_array(a, home);
    be_tried_work = 0;
    call_function(watch.problem, build_of(WAY_WATCHED), watch.arena.arrays, watch.problem->result);
    for (size_t a = 0; a < loop_program.array_count; a++)
        end_array(a, home);
}

static void sum_up(Profile *profile, WatchedRun *run) {
    const HostRead *most = watch.host_reads;
    for (const HostRead *read = most; read < watch.host_reads + MAX_HOST_READS; read++)
        most = read->bytes > most->bytes ? read : most;
    if (most->place) {
        run->travel.place = basename(most->place);
        run->travel.array = loop_program.arrays[most->array].name;
    }
    run->counts.of[COUNT_INSTRUCTIONS] = (double)be_tried_work;
    run->counts.of[COUNT_LAUNCHES] = watch.launches;
    profile->has_unseen_writes = memchr(is_write_seen + 1, false, (size_t)be_tried_write_count);
    profile->cannot_be_sliced |= watch.launches != problem_steps(watch.problem) ||
                                 loop_program.has_state || be_tried_host_may_touch ||
                                 watch.problem->arrays[loop_program.array_count].bytes > 0;
}

const char *watcher_run(Problem *problem, Profile *profile, WatchedRun *run) {
    int threads = omp_get_max_threads();
    if (!is_write_seen && !(is_write_seen = calloc((size_t)be_tried_write_count + 1, 1)))
        return "out of memory";
    memset(&watch, 0, sizeof watch);
    omp_set_num_threads(1);
    const char *mistake = arena_open(&watch.arena, problem);
    watch.problem = problem;
    watch.profile = profile;
    watch.run = run;
    if (!mistake && !(mistake = call_guarded(play)))
        sum_up(profile, run);
    watch.problem = NULL;
    omp_set_num_threads(threads);
    arena_close(&watch.arena);
    return mistake;
}
