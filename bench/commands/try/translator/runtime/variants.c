#include "variants.h"

#include "facts.h"
#include "on_cpu.h"
#include "on_gpu.h"
#include "player.h"
#include "support/macros.h"
#include "support/memory.h"

/* A build without nvcc lacks it. */
extern const LoopGpu loop_gpu __attribute__((weak));

typedef struct {
    const char *name, *summary;
    BeSide side;
    bool vectors, is_dynamic;
    LaunchShape shape;
} Way;

static const Way ways[] = {
    {"openmp", "even shares, vectorised where the compiler sees fit", BE_CPU, .vectors = false},
    {"simd", "even shares, with the innermost loop vectorised", BE_CPU, .vectors = true},
    {"dynamic", "the same, in pieces for whoever is free", BE_CPU, true, .is_dynamic = true},
    {"rows", "blocks of 256 along the innermost loop", BE_GPU, .shape = {256, 256, 1}},
    {"tiles", "blocks of 32 by 4", BE_GPU, .shape = {128, 32, 1}},
    {"columns", "blocks of 64 across the innermost loop", BE_GPU, .shape = {64, 1, 1}},
    {"strips", "four iterations for each thread", BE_GPU, .shape = {256, 128, 4}},
};

enum { ON_HOST = 1 << BE_CPU, ON_DEVICE = 1 << BE_GPU, TALLY_BYTES = 1 << 20 };

/* A variant's state. `arrays` are by side, and `valid` has a bit for each side that is up to date.
 */
typedef struct {
    const Way *cpu, *gpu; /* either may be NULL */
    char *mirror, *tally_room;
    void *arrays[2][LOOP_MAX_ARRAYS];
    unsigned char valid[LOOP_MAX_ARRAYS];
    double fetched[LOOP_MAX_USES], most_fetched; /* bytes, for each use by host code */
} State;

static const BeCall *call;
static Problem *problem;
static State *state;
static const LoopBuild *build;

static void make_valid(size_t a, BeSide side) {
    if (state->valid[a] & 1 << side)
        return;
    size_t bytes = problem->arrays[a].bytes;
    const char *failure =
        call->copy(call, state->arrays[side][a], state->arrays[!side][a], bytes, side == BE_GPU);
    if (failure)
        player_stop(failure);
    *(side == BE_GPU ? &breakeven_loops.bytes_up : &breakeven_loops.bytes_down) += (double)bytes;
    state->valid[a] |= (unsigned char)(1 << side);
}

/* Of code that the checker never saw run, the worst is assumed. */
static void use_array(LoopUse use, size_t a, BeSide side) {
    const Facts *facts = &problem->facts;
    bool is_seen = facts->uses[use.number].is_seen;
    bool writes = is_seen ? facts->uses[use.number].writes : problem->arrays[a].roles != BE_IN;
    if (!is_seen || facts->uses[use.number].keeps_some)
        make_valid(a, side);
    if (writes)
        state->valid[a] = (unsigned char)(1 << side);
}

static void use_on_host(LoopUse use, const char *place, const void *pointer) {
    int a = problem_array_at(problem, state->arrays[BE_CPU], pointer);
    if (a == NO_ARRAY)
        return;
    /* An input comes down once at most, and only if it began on the GPU. */
    if (!(state->valid[a] & ON_HOST) && problem->arrays[a].roles != BE_IN)
        state->fetched[use.number] += (double)problem->arrays[a].bytes;
    if (state->fetched[use.number] > state->most_fetched) {
        state->most_fetched = state->fetched[use.number];
        breakeven_loops.costliest_place = place;
        breakeven_loops.costliest_array = loop_program.arrays[a].name;
    }
    use_array(use, (size_t)a, BE_CPU);
}

static size_t array_of(const LoopInfo *loop, const LoopLaunch *launch, size_t p) {
    int a = problem_array_at(problem, state->arrays[BE_CPU], launch->pointers[p]);
    if (a == NO_ARRAY)
        player_stop(refuse("%s: %s points to none of the function's arrays", loop->place,
                           loop->uses[p].name));
    return (size_t)a;
}

/* Returns 0 unless all that the loop adds to is small, and has more iterations than elements. */
static size_t find_tallies(const LoopInfo *loop, const LoopLaunch *launch, Tally *tallies) {
    size_t count = 0, bytes = 0;
    double iterations = 1;
    for (unsigned level = 0; level < loop->depth; level++)
        iterations *= (double)launch->ranges[level].count;
    for (size_t p = 0; p < loop->use_count && !loop->adds_elsewhere && call->threads > 1; p++) {
        if (!loop->uses[p].only_adds)
            continue;
        size_t a = array_of(loop, launch, p), elements = problem->arrays[a].elements;
        if (count == MAX_TALLIES || fields_of(a)->count != 1 || (double)elements > iterations)
            return 0;
        tallies[count] = (Tally){p, state->arrays[BE_CPU][a], elements, fields_of(a)->fields};
        bytes += tally_room(&tallies[count++]);
    }
    return bytes <= TALLY_BYTES ? count : 0;
}

static void run_on_cpu(size_t number, LoopLaunch *launch) {
    const LoopInfo *loop = &loop_program.loops[number];
    Tally tallies[MAX_TALLIES];
    launch->vectors = state->cpu->vectors && launch->parallel >> (loop->depth - 1) & 1;
    on_cpu_run(number, build->bodies[number], launch,
               (Team){call->threads, state->cpu->is_dynamic, loop->use_count,
                      find_tallies(loop, launch, tallies), tallies, state->tally_room,
                      TALLY_BYTES});
}

static void run_on_gpu(size_t number, LoopLaunch *launch) {
    launch->stream = state->cpu ? breakeven_loops.stream : call->stream;
    const char *failure = on_gpu_run(&loop_gpu, number, launch, state->gpu->shape);
    if (failure)
        player_stop(failure);
}

static void bring_arrays(const LoopInfo *loop, LoopLaunch *launch, BeSide side) {
    for (size_t p = 0; p < loop->use_count; p++) {
        size_t a = array_of(loop, launch, p);
        ptrdiff_t offset = (char *)launch->pointers[p] - (char *)state->arrays[BE_CPU][a];
        use_array(loop->uses[p], a, side);
        launch->pointers[p] = (char *)state->arrays[side][a] + offset;
    }
}

static void run_loop(size_t number, LoopLaunch *launch) {
    const LoopStudy *study = &breakeven_loops;
    BeSide side = state->gpu && (!state->cpu || number == study->ported) ? BE_GPU : BE_CPU;
    launch->parallel = facts_parallel(&problem->facts, number);
    if (!call->problem->is_whole)
        launch->ranges[0] = (LoopRange){(int64_t)call->first, 1, (int64_t)call->count};
    if (state->gpu)
        bring_arrays(&loop_program.loops[number], launch, side);
    if (study->mark)
        study->mark(study->context, number, false);
    (side == BE_GPU ? run_on_gpu : run_on_cpu)(number, launch);
    if (study->mark)
        study->mark(study->context, number, true);
}

static void play(void) {
    problem_call(problem, build, state->arrays[BE_CPU], problem->result);
    for (size_t a = 0; a < loop_program.array_count && state->gpu; a++)
        if (problem->arrays[a].roles & BE_OUT)
            make_valid(a, state->cpu ? BE_CPU : BE_GPU);
}

/* The data starts and ends on the variant's own side. One without content is valid on both. Host
 * code that reads an input finds it on the host, where it came from, so that is fetched only once.
 */
static const char *run(const BeCall *present) {
    call = present;
    problem = call->problem->shape;
    state = call->state;
    BeSide home = state->cpu ? BE_CPU : BE_GPU;
    problem_find_in_buffers(problem, call->buffers, call->scratch, state->arrays[home]);
    if (!state->gpu)
        return player_play((Player){.run = run_loop}, play);
    for (size_t a = 0; a < loop_program.array_count; a++) {
        unsigned roles = problem->arrays[a].roles;
        unsigned kept = roles == BE_IN ? state->valid[a] & ON_HOST : 0;
        state->valid[a] = (unsigned char)(roles & BE_IN ? 1U << home | kept : ON_HOST | ON_DEVICE);
    }
    breakeven_loops.bytes_up = breakeven_loops.bytes_down = 0;
    return player_play((Player){run_loop, use_on_host}, play);
}

static const Way *way_named(const char *name) {
    for (const Way *way = ways; name && way < ways + COUNT_OF(ways); way++)
        if (same(way->name, name))
            return way;
    return NULL;
}

static void close_way(BeCall *closed) {
    State *own = closed->state;
    free(own->mirror);
    free(own->tally_room);
    free(own);
}

/* Neither allocation takes any memory until it is used. */
static const char *open_way(BeCall *opened, const Way *way) {
    const Problem *shape = opened->problem->shape;
    State *own = opened->state = calloc(1, sizeof *own);
    opened->scratch_bytes = shape->work_bytes;
    if (!own)
        return "out of memory";
    breakeven_loops.costliest_place = NULL;
    if (way->side == BE_GPU) {
        own->gpu = way;
        own->mirror = memory_allocate(shape->block_bytes);
    } else {
        own->cpu = way;
        own->gpu = way_named(breakeven_loops.gpu_variant);
        own->tally_room = memory_allocate((size_t)opened->threads * TALLY_BYTES);
    }
    if (!own->mirror && !own->tally_room) {
        close_way(opened);
        return "out of memory";
    }
    if (own->gpu)
        problem_find_in_block(shape, own->cpu ? breakeven_loops.block : own->mirror,
                              own->arrays[!way->side]);
    return NULL;
}

/* A variant's functions are not told which it is. */
#define OPENER(number)                                                                             \
    static const char *open_##number(BeCall *opened) {                                             \
        return open_way(opened, &ways[number]);                                                    \
    }
OPENER(0)
OPENER(1)
OPENER(2)
OPENER(3)
OPENER(4)
OPENER(5)
OPENER(6)

static const char *open_serial(BeCall *opened) {
    const Problem *shape = opened->problem->shape;
    opened->scratch_bytes = shape->work_bytes;
    return NULL;
}

/* The file as it is knows nothing of slices, so the first does the work of all. */
static const char *run_serial(const BeCall *present) {
    Problem *shape = present->problem->shape;
    void *arrays[LOOP_MAX_ARRAYS];
    problem_find_in_buffers(shape, present->buffers, present->scratch, arrays);
    if (present->first == 0)
        problem_call(shape, &loop_program.serial, arrays, shape->result);
    return NULL;
}

static const LoopBuild *widest_build(void) {
#if defined(__x86_64__)
    if (&loop_avx512 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        return &loop_avx512;
    if (&loop_avx2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &loop_avx2;
#endif
    return &loop_usual;
}

void variants_add(BeRegistrar *registrar) {
    static const char *(*const openers[])(BeCall *) = {open_0, open_1, open_2, open_3,
                                                       open_4, open_5, open_6};
    _Static_assert(COUNT_OF(openers) == COUNT_OF(ways), "each way has its opener");
    build = widest_build();
    BeVariant variant = {sizeof variant,
                         loop_program.name,
                         "serial",
                         BE_CPU,
                         .traits = BE_PLAIN | BE_SERIAL,
                         .summary = "the file as it is, without OpenMP",
                         .open = open_serial,
                         .run = run_serial};
    registrar->add_variants(registrar, &variant, 1);
    for (size_t i = 0; i < COUNT_OF(ways) && (ways[i].side == BE_CPU || &loop_gpu); i++) {
        variant = (BeVariant){sizeof variant, loop_program.name,          ways[i].name,
                              ways[i].side,   .summary = ways[i].summary, .open = openers[i],
                              .run = run,     .close = close_way};
        registrar->add_variants(registrar, &variant, 1);
    }
}
