#include "checker.h"

#include "arena.h"
#include "fields.h"
#include "on_cpu.h"
#include "player.h"
#include "support/memory.h"

/* The ways to touch a cell. */
enum { READS = 1, WRITES = 2, ADDS = 4 };
/* The index of a loop that has not begun, and so differs from all of its iterations'. */
enum { BEFORE = INT32_MIN };

static struct {
    Problem *problem;
    Facts *facts;
    Arena arena;
    const char *stack_top;
    double accesses, traffic;
    uint32_t launches;

    const char *place;    /* of the present loop or statement */
    const LoopInfo *loop; /* NULL in host code */
    unsigned dependent;
    int32_t indices[LOOP_DEPTH];
    bool adding;
    struct {
        size_t replaced_cells; /* written by this launch before it read them */
        bool is_written;
        bool is_in_use; /* by host code, since it had this hash */
        LoopUse use;
        uint64_t hash;
    } arrays[LOOP_MAX_ARRAYS];
} watch;

static ShortString iteration_in_words(const int32_t *indices) {
    ShortString words = {""};
    for (unsigned d = 0; d < watch.loop->depth && indices[d] != BEFORE; d++)
        APPEND(words.text, "%s%s = %d", d ? ", " : "", watch.loop->indices[d], indices[d]);
    return words;
}

static _Noreturn void stop(const char *place, const char *mistake) {
    ShortString who = watch.loop
                          ? short_string("the iteration %s", iteration_in_words(watch.indices).text)
                          : short_string("host code");
    player_stop(
        refuse("%s: at size %zu, %s %s", place, problem_size(watch.problem), who.text, mistake));
}

#define STOP(...)                                                                                  \
    do {                                                                                           \
        LongString mistake = {""};                                                                 \
        APPEND(mistake.text, __VA_ARGS__);                                                         \
        stop(watch.place, mistake.text);                                                           \
    } while (0)

static ShortString name_at(size_t a, size_t offset) {
    return problem_name_element(watch.problem, a, offset / loop_program.arrays[a].element_bytes);
}

static const char *verb_of(unsigned ways) {
    return ways & WRITES ? "writes" : ways & ADDS ? "adds to" : "reads";
}

static const char *advice_on_size(void) {
    return problem_size(watch.problem) < loop_program.usual_size
               ? ". If the code is right only from some size up, give that in from(...)"
               : "";
}

static void stop_outside(size_t a, ptrdiff_t offset, bool writes) {
    const LoopArray *array = &loop_program.arrays[a];
    STOP("%s out of bounds: element %.0f of %s, which has %zu%s%s", writes ? "writes" : "reads",
         floor((double)offset / (double)array->element_bytes), array->name,
         watch.problem->arrays[a].elements,
         loop_program.set_up || watch.problem->input_count
             ? ""
             : ". Indices that come from an array need a setup function",
         advice_on_size());
}

void checker_bad_index(const char *file, unsigned line) {
    const char *name = strrchr(file, '/');
    LongString mistake = {"goes out of bounds: an index is past the extent of its dimension"};
    APPEND(mistake.text, "%s", advice_on_size());
    stop(short_string("%s:%u", name ? name + 1 : file, line).text, mistake.text);
}

static void note_iteration(Cell *cell, size_t a, size_t offset, unsigned way) {
    if (cell->launch != watch.launches) {
        *cell = (Cell){watch.launches, .is_written = cell->is_written};
        memcpy(cell->first, watch.indices, sizeof cell->first);
        watch.arrays[a].replaced_cells += way == WRITES;
    }
    for (unsigned d = 0; d < watch.loop->depth; d++)
        cell->differing |= (uint8_t)((cell->first[d] != watch.indices[d]) << d);
    unsigned before = cell->ways;
    cell->ways |= (uint8_t)way;
    watch.traffic += before & way ? 0 : (double)((size_t)1 << watch.arena.cell_shifts[a]);
    if (cell->ways == READS || cell->ways == ADDS)
        return;
    watch.dependent |= cell->differing;
    if (cell->differing & ((1U << watch.loop->promised) - 1))
        STOP("%s %s, which the iteration %s %s. %s", verb_of(way), name_at(a, offset).text,
             iteration_in_words(cell->first).text, verb_of(before),
             before & WRITES && (way == WRITES || before & READS)
                 ? "The iterations depend on each other, so in parallel they would race. If they "
                   "add to it, put #pragma omp atomic before that statement."
                 : "The iterations depend on each other, so they cannot run in parallel. Write to "
                   "a second array, or take the #pragma away to leave this loop on the host.");
}

static void note_row(size_t a, size_t offset) {
    const Array *array = &watch.problem->arrays[a];
    size_t size = problem_size(watch.problem), row_bytes = array->bytes / size;
    if (row_bytes * size != array->bytes ||
        offset - (size_t)watch.indices[0] * row_bytes >= row_bytes)
        watch.facts->arrays[a].crosses_rows = true;
}

static void note_cell(size_t a, size_t offset, unsigned way) {
    Cell *cell = &watch.arena.cells[a][offset >> watch.arena.cell_shifts[a]];
    if (way != WRITES && !cell->is_written) {
        watch.facts->arrays[a].needs_content = true;
        bool may_be_padding = fields_of(a)->count > 1;
        if (loop_program.arrays[a].is_work && !may_be_padding)
            STOP("reads %s before anything has written it. A work array starts with no content: "
                 "take %s out of work(...), or write it first.",
                 name_at(a, offset).text, loop_program.arrays[a].name);
    }
    if (watch.loop) {
        note_iteration(cell, a, offset, way);
        note_row(a, offset);
    }
    cell->is_written |= way != READS;
}

void checker_access(const void *address, size_t bytes, bool writes) {
    int near = arena_array_near(&watch.arena, address);
    if (near == NO_ARRAY) {
        uintptr_t at = (uintptr_t)address;
        bool is_local =
            at >= (uintptr_t)__builtin_frame_address(0) && at < (uintptr_t)watch.stack_top;
        if (writes && watch.loop && !is_local)
            STOP("writes to a static variable, which all iterations share, or far out of bounds");
        return;
    }
    size_t a = (size_t)near, all_bytes = watch.problem->arrays[a].bytes;
    ptrdiff_t offset = (const char *)address - (const char *)watch.arena.arrays[a];
    if (offset < 0 || (size_t)offset > all_bytes || bytes > all_bytes - (size_t)offset)
        stop_outside(a, offset < 0 || (size_t)offset > all_bytes ? offset : (ptrdiff_t)all_bytes,
                     writes);
    if (writes && loop_program.arrays[a].is_const)
        STOP("writes to %s, which is declared const, as an input", name_at(a, (size_t)offset).text);
    watch.accesses++;
    watch.arrays[a].is_written |= writes;
    unsigned way = watch.adding ? ADDS : writes ? WRITES : READS;
    for (size_t done = 0; done < bytes; done += (size_t)1 << watch.arena.cell_shifts[a])
        note_cell(a, (size_t)offset + done, way);
}

void loop_iteration(unsigned level, int64_t index) {
    watch.accesses++;
    watch.indices[level] = (int32_t)index;
    while (++level < LOOP_DEPTH)
        watch.indices[level] = BEFORE;
}

void loop_adding(bool adding) {
    watch.adding = adding;
}

static void note_use(LoopUse use, size_t a, bool writes, bool keeps_some) {
    Facts *facts = watch.facts;
    writes |= use.assigned;
    facts->uses[use.number].writes |= writes;
    facts->uses[use.number].keeps_some |= keeps_some;
    facts->arrays[a].is_written |= writes;
}

static void see_use(LoopUse use) {
    watch.facts->writing_uses_seen += use.assigned && !watch.facts->uses[use.number].is_seen;
    watch.facts->uses[use.number].is_seen = true;
}

/* The C library's own writes are not watched, but they change the hash. */
static void end_host_use(size_t a) {
    if (!watch.arrays[a].is_in_use)
        return;
    size_t bytes = watch.problem->arrays[a].bytes;
    bool is_changed = watch.arrays[a].hash != memory_hash(watch.arena.arrays[a], bytes);
    if (is_changed && loop_program.arrays[a].is_const)
        STOP("writes to %s, which is declared const, as an input", loop_program.arrays[a].name);
    if (is_changed && !watch.arrays[a].is_written) {
        watch.facts->arrays[a].needs_content = true;
        for (size_t cell = 0; cell < bytes >> watch.arena.cell_shifts[a]; cell++)
            watch.arena.cells[a][cell].is_written = true;
    }
    note_use(watch.arrays[a].use, a, is_changed || watch.arrays[a].is_written, true);
    watch.arrays[a].is_in_use = false;
}

static void use_on_host(LoopUse use, const char *place, const void *pointer) {
    int a = problem_array_at(watch.problem, watch.arena.arrays, pointer);
    see_use(use);
    if (a != NO_ARRAY && !(watch.arrays[a].is_in_use && watch.arrays[a].use.number == use.number)) {
        end_host_use((size_t)a);
        watch.facts->is_more_than_a_loop = true;
        watch.arrays[a].is_in_use = true;
        watch.arrays[a].is_written = false;
        watch.arrays[a].use = use;
        watch.arrays[a].hash = memory_hash(watch.arena.arrays[a], watch.problem->arrays[a].bytes);
    }
    watch.place = place;
}

static void begin_loop(const LoopInfo *loop, const LoopLaunch *launch) {
    for (size_t a = 0; a < loop_program.array_count; a++)
        end_host_use(a);
    for (size_t p = 0; p < loop->use_count; p++)
        if (problem_array_at(watch.problem, watch.arena.arrays, launch->pointers[p]) == NO_ARRAY)
            player_stop(refuse(
                "%s: the loop uses %s, which lies in none of the function's "
                "array parameters. Make that array a parameter; if it need not travel, name it "
                "in work(...).",
                loop->place, loop->uses[p].name));
    memset(watch.arrays, 0, loop_program.array_count * sizeof *watch.arrays);
    LoopRange outer = launch->ranges[0];
    watch.facts->is_more_than_a_loop |=
        launch->total_count > 0 || outer.first != 0 || outer.step != 1 ||
        (size_t)outer.count != problem_size(watch.problem) || loop_program.loop_count > 1;
    watch.launches++;
    watch.place = loop->place;
    watch.loop = loop;
    watch.dependent = 0;
}

static void run_loop(size_t number, LoopLaunch *launch) {
    const LoopInfo *loop = &loop_program.loops[number];
    begin_loop(loop, launch);
    double accesses_before = watch.accesses;
    on_cpu_run(number, loop_checked.bodies[number], launch, (Team){.threads = 1});
    for (size_t p = 0; p < loop->use_count; p++) {
        size_t a = (size_t)problem_array_at(watch.problem, watch.arena.arrays, launch->pointers[p]);
        size_t cells = watch.problem->arrays[a].bytes >> watch.arena.cell_shifts[a];
        see_use(loop->uses[p]);
        note_use(loop->uses[p], a, watch.arrays[a].is_written,
                 watch.arrays[a].replaced_cells < cells);
    }
    watch.facts->dependent[number] |= watch.dependent;
    watch.facts->has_run[number] |= watch.accesses > accesses_before;
    watch.loop = NULL;
}

static void call_and_end(const LoopValue *scalars, void *const *arrays, void *result) {
    loop_checked.call(scalars, arrays, result);
    for (size_t a = 0; a < loop_program.array_count; a++)
        end_host_use(a);
}

static void play(void) {
    problem_call(watch.problem, &(LoopBuild){.call = call_and_end}, watch.arena.arrays,
                 watch.problem->result);
    for (size_t a = 0; a < loop_program.array_count; a++) {
        for (size_t i = 0; i < watch.problem->arrays[a].bytes >> watch.arena.cell_shifts[a]; i++)
            watch.facts->arrays[a].needs_content |= !watch.arena.cells[a][i].is_written;
    }
    watch.facts->is_more_than_a_loop |= watch.launches != problem_steps(watch.problem);
}

const char *checker_run(Problem *problem, Facts *facts, Counts *counts) {
    memset(&watch, 0, sizeof watch);
    watch.problem = problem;
    watch.facts = facts;
    watch.place = loop_program.file;
    watch.stack_top = __builtin_frame_address(0);
    const char *mistake = arena_open(&watch.arena, problem);
    if (!mistake)
        mistake = player_play((Player){run_loop, use_on_host}, play);
    arena_close(&watch.arena);
    *counts = (Counts){{watch.accesses, watch.launches, watch.traffic}};
    return mistake;
}
