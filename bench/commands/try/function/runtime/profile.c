#include "profile.h"

#include "calls.h"
#include "data.h"
#include "state.h"
#include "support/memory.h"
#include "watcher.h"

/* Of one watched run, which then takes some 50 ms. */
static const double max_instructions = 4e7;
/* An even number, since code that swaps two grids may take two steps at once. */
enum { FEW_STEPS = 4, MANY_STEPS = 1000, MAX_KINDS = 64 };

static Profile profile;
static size_t largest_asked; /* of the sizes for which larger runs were worth watching */

/* A run that was watched, and what each of its steps did. Its size is 0 if there was none. */
typedef struct {
    size_t size;
    WatchedRun run;
} Sample;

static const char *watch_at(const Problem *problem, size_t size, size_t steps, Sample *sample) {
    static Problem small;
    *sample = (Sample){.run.ported = sample->run.ported};
    if (problem_resize(&small, problem, size, steps) || data_check_shapes(&small))
        return NULL;
    RETURN_IF_FAILED(watcher_run(&small, &profile, &sample->run));
    sample->size = size;
    for (CountKind kind = 0; kind < COUNT_KINDS; kind++)
        sample->run.counts.of[kind] = fmax(1, sample->run.counts.of[kind] / (double)steps);
    return NULL;
}

static double power_between(double before, double last, size_t size_before, size_t last_size) {
    return fmax(0, log(last / before) / log((double)last_size / (double)size_before));
}

static void fit_growth(Sample before, Sample last) {
    for (CountKind kind = 0; kind < COUNT_KINDS; kind++) {
        double power = before.size && before.size != last.size
                           ? power_between(before.run.counts.of[kind], last.run.counts.of[kind],
                                           before.size, last.size)
                           : kind != COUNT_LAUNCHES;
        profile.powers.of[kind] = power;
        profile.factors.of[kind] = last.run.counts.of[kind] / pow((double)last.size, power);
    }
}

static bool is_cheap(size_t size, size_t steps) {
    return profile_predict(&profile, COUNT_INSTRUCTIONS, size) * (double)steps <= max_instructions;
}

static size_t cheap_steps(size_t size, size_t steps) {
    double affordable = max_instructions / profile_predict(&profile, COUNT_INSTRUCTIONS, size);
    return (size_t)fmin((double)steps, fmax(FEW_STEPS, fmin(MANY_STEPS, affordable)));
}

/* The first size gets more steps, for code that runs only now and then. */
static const char *watch_more_steps(const Problem *problem, Sample first) {
    size_t steps = cheap_steps(first.size, problem_steps(problem));
    return steps > FEW_STEPS ? watch_at(problem, first.size, steps, &first) : NULL;
}

static size_t least_size(const Problem *problem) {
    size_t least = (size_t)fmax(1, be_tried_value(LOOP_LEAST_SIZE));
    return data_fixes_size(problem) || least > problem_size(problem) ? problem_size(problem)
                                                                     : least;
}

/* Sizes double while that is cheap, and end at the problem's own if that is cheap too. */
static const char *watch_sizes(const Problem *problem) {
    size_t own = problem_size(problem), steps = problem_steps(problem);
    size_t few_steps = steps < FEW_STEPS ? steps : FEW_STEPS, sizes = 0;
    Sample last = {0}, next = {0};
    for (size_t size = least_size(problem); size <= own; size *= 2) {
        if (last.size && !is_cheap(size, sizes > 1 ? 2 * few_steps : 1))
            break;
        RETURN_IF_FAILED(watch_at(problem, size, few_steps, &next));
        if (!next.size)
            continue;
        fit_growth(last, next);
        if (sizes++ == 0)
            RETURN_IF_FAILED(watch_more_steps(problem, next));
        last = next;
    }
    if (last.size == own || (last.size && !is_cheap(own, few_steps)))
        return NULL;
    RETURN_IF_FAILED(watch_at(problem, own, few_steps, &next));
    if (2 * last.size <= own)
        fit_growth(last, next);
    return last.size ? NULL : watch_more_steps(problem, next);
}

/* Whether a second call from the same arrays ends otherwise. `filled` has room for two blocks. */
static bool calls_differ(const Problem *problem, char *filled, bool counts_state) {
    const LoopBuild *build = build_of(WAY_SERIAL);
    char *block = memset(filled + problem->block_bytes, 0, problem->block_bytes);
    void *arrays[LOOP_MAX_ARRAYS];
    uint64_t hashes[2];
    problem_find_in_block(problem, block, arrays);
    data_fill(problem, build, arrays);
    memcpy(filled, block, problem->block_bytes);
    for (size_t call = 0; call < 2; call++) {
        memcpy(block, filled, problem->block_bytes);
        call_function(problem, build, arrays, problem_result_in(problem, block));
        hashes[call] = random_bits(memory_hash(block, problem->block_bytes),
                                   counts_state ? state_hash(build) : 0);
    }
    return hashes[0] != hashes[1];
}

/* Putting variables back is on the clock, so a table that is made once stays, and so does anything
 * large that has no effect on the answer. */
static const char *find_carried_state(const Problem *problem) {
    enum { SMALL_STATE_BYTES = 64 << 10 };
    static Problem small;
    size_t steps = problem_steps(problem) < FEW_STEPS ? problem_steps(problem) : FEW_STEPS;
    if (problem_resize(&small, problem, least_size(problem), steps) || data_check_shapes(&small))
        small = *problem;
    char *filled = memory_allocate(2 * small.block_bytes);
    if (!filled)
        return "out of memory";
    if (calls_differ(&small, filled, state_bytes(build_of(WAY_SERIAL)) <= SMALL_STATE_BYTES)) {
        profile.carries_state = small.profile.carries_state = true;
        profile.is_unrepeatable |= calls_differ(&small, filled, false);
    }
    free(filled);
    return NULL;
}

/* Problems that differ only in many steps, or in a size that is like or past those watched, are of
 * one kind. */
const char *profile_find(Problem *problem) {
    static uint64_t kinds[MAX_KINDS];
    static size_t kind_count;
    if (problem_size(problem) > largest_asked && is_cheap(2 * largest_asked, FEW_STEPS))
        largest_asked = problem_size(problem);
    size_t steps = problem_steps(problem) > FEW_STEPS ? 0 : problem_steps(problem), known = 0;
    uint64_t kind = random_bits(random_bits(problem_kind(problem), steps), largest_asked);
    while (known < kind_count && kinds[known] != kind)
        known++;
    if (known == kind_count && kind_count < MAX_KINDS) {
        RETURN_IF_FAILED(data_check_values(problem));
        RETURN_IF_FAILED(watch_sizes(problem));
        if (loop_program.has_state)
            RETURN_IF_FAILED(find_carried_state(problem));
        kinds[kind_count++] = kind;
    }
    problem->profile = profile;
    return NULL;
}

static double extrapolated(double before, double last, size_t last_size, size_t size) {
    double power = before > 0 ? power_between(before, last, last_size / 2, last_size) : 1;
    return last > 0 ? round(last * pow((double)size / (double)last_size, power)) : 0;
}

/* From the two largest sizes at which many steps can be watched, unless the problem's own can. */
Travel profile_travel(const Problem *problem, const char *ported) {
    size_t own = problem_size(problem), size = least_size(problem);
    size_t steps = cheap_steps(2 * size, problem_steps(problem));
    while (2 * size <= own && (size == least_size(problem) || is_cheap(2 * size, steps)))
        size *= 2;
    size = is_cheap(own, steps) ? own : size;
    Sample before = {.run.ported = ported}, last = before;
    if (watch_at(problem, size, steps, &last) || !last.size ||
        (size < own && size > least_size(problem) && watch_at(problem, size / 2, steps, &before)))
        return (Travel){NAN, NAN, NAN, NULL, NULL};
    Travel travel = last.run.travel;
    double scale = (double)problem_steps(problem) / (double)steps;
    travel.copies *= scale;
    travel.bytes_up = scale * extrapolated(before.run.travel.bytes_up, travel.bytes_up, size, own);
    travel.bytes_down =
        scale * extrapolated(before.run.travel.bytes_down, travel.bytes_down, size, own);
    return travel;
}
