#include "case_selection.h"

#include <math.h>

/* A case this close to the best may be the best. */
static const double close_behind = 1.1;

/* No disturbance explains why a case is this many times slower than the best. */
static const double hopeless_ratio = 5;

/* A thread count is dropped once a larger one is `drop_ratio` times as fast, in calls that are long
 * enough to time reliably. */
static const double drop_ratio = 1.5, min_reliable_s = 100e-6;
/* Until a plain rung has been timed, it is taken to be this much slower than the leader. */
static const double assumed_plain_slowdown = 50;
/* A case that costs less is measured whatever the budget, since it might be the best. */
static const double negligible_s = 0.01;

double fixed_overhead_s(const Instance *instance, double time_s) {
    static const double launch_s = 15e-6;
    return fmin(time_s, launch_s * fmax(0, instance->problem.launches - 1));
}

static size_t index_of(CaseSelection *selection, Case what) {
    size_t i = 0;
    while (i < selection->count && !same_case(selection->candidates[i].what, what))
        i++;
    if (i == selection->count && i < MAX_CASES)
        selection->candidates[selection->count++] =
            (struct Candidate){.what = what, .seconds_a_work = NAN};
    return i;
}

/* The longest call that a losing case may take. A hopeless one stops sooner, except in a
 * microbenchmark, whose plain code is evidence for the claims. Most published comparisons are
 * against plain serial code, so that is followed further. Managed memory is slow, and so is moving
 * its pages back before each call. */
static double slow_limit_s(const CaseSelection *selection, Case what, double expected_s) {
    const Preset *preset = &selection->point->run->preset;
    bool is_hopeless = (mode_has(what.mode, PAGES) ||
                        expected_s > hopeless_ratio * selection->best_s[what.mode]) &&
                       !(selection->point->sweep->job.workload->traits & TRAIT_MICROBENCHMARK);
    double limit_s = is_hopeless ? fmin(preset->hopeless_s, preset->slow_s) : preset->slow_s;
    bool plain_serial =
        what.variant->traits & BE_PLAIN && what.mode == MODE_HOST && what.threads == 1;
    return limit_s * (plain_serial ? 3 : mode_has(what.mode, PAGES) ? 0.25 : 1);
}

/* Whether `ask` can do without it: the verdict needs one case in each of four modes. */
static bool is_optional(const CaseSelection *selection, Mode mode) {
    bool needed = mode == MODE_HOST || mode == MODE_RESIDENT || mode_has(mode, FROM_MALLOC);
    return !needed || selection->best_s[mode] > 0;
}

/* Whether a case fits before the deadline. It takes at least two calls, two checks and a reset of
 * its outputs, and one more call for the phases if it copies. Cases that move no data leave a third
 * of the time to those that do. */
static bool fits(const CaseSelection *selection, Mode mode, double call_s) {
    Run *run = selection->point->run;
    double check_s = selection->point->problem_data.reference.check_s;
    double case_s = (mode_has(mode, MOVES_DATA) ? 3 : 2) * call_s + 3 * check_s;
    bool more_to_come = machine_has_gpu(run->machine) && !mode_has(mode, MOVES_DATA);
    double reserved_s = more_to_come ? 6 * check_s + (run->deadline_s - selection->start_s) / 3 : 0;
    return run->deadline_s == 0 || case_s < negligible_s ||
           run_has_time(run, case_s + reserved_s, run->deadline_s);
}

/* Measures a case, or records it as too slow. `guess_s` is its expected time if it has not been
 * timed yet. The first case of a mode always runs, except with managed memory. */
static bool try_case(CaseSelection *selection, Case what, double guess_s, double *time_s,
                     Error *error) {
    size_t index = index_of(selection, what);
    *time_s = NAN;
    if (index == MAX_CASES || selection->candidates[index].is_dropped)
        return true;
    struct Candidate *candidate = &selection->candidates[index];
    Run *run = selection->point->run;
    double work = selection->point->problem_data.instance.problem.work;
    double expected_s = isnan(candidate->seconds_a_work)
                            ? guess_s
                            : candidate->fixed_s + candidate->seconds_a_work * work;
    bool is_far_behind =
        mode_has(what.mode, PAGES) || expected_s > 1.9 * selection->best_s[what.mode];
    bool skipped = is_far_behind && expected_s > slow_limit_s(selection, what, expected_s);
    if (isnan(expected_s))
        expected_s = fmin(selection->best_s[MODE_PAGEABLE], selection->best_s[MODE_STAGED]);
    if (!skipped && is_optional(selection, what.mode) && expected_s > 0 &&
        !fits(selection, what.mode, expected_s)) {
        skipped = true;
        run->left_out += !is_far_behind;
    }
    /* A slow case that has shown itself far behind needs no second call. */
    bool is_known =
        candidate->seconds_a_work * work > negligible_s && selection->best_s[what.mode] > 0;
    selection->point->single_call_s =
        is_known ? fmax(negligible_s, 2.5 * selection->best_s[what.mode]) : 0;
    selection->point->needs_care =
        !is_far_behind && (what.mode == MODE_HOST || mode_has(what.mode, IN_HEADLINE));
    selection->point->leading_threads =
        selection->best_s[MODE_HOST] > 0 ? selection->best[MODE_HOST].threads : 0;
    Timing timing;
    if (!point_obtain(selection->point, what, skipped ? expected_s : 0, &timing, error))
        return false;
    if (timing.status == STATUS_OK) {
        *time_s = candidate->time_s = timing.median_s;
        candidate->fixed_s =
            fixed_overhead_s(&selection->point->problem_data.instance, timing.median_s);
        candidate->seconds_a_work = (timing.median_s - candidate->fixed_s) / work;
        if (!(timing.median_s >= selection->best_s[what.mode])) {
            selection->best_s[what.mode] = timing.median_s;
            selection->best[what.mode] = what;
        }
    }
    return true;
}

/* The next thread count to try after `threads`, or 0 if there is none. A tuned variant gets all
 * threads, one for each core, and the powers of two below. A plain variant gets all and one.
 * A microbenchmark's points are long and all alike, so its tuned variant gets all and one, and its
 * plain variant only all. */
static int next_thread_count(int threads, const BeVariant *variant, const Workload *workload) {
    bool plain = variant->traits & BE_PLAIN;
    bool microbenchmark = workload->traits & TRAIT_MICROBENCHMARK;
    if (threads == 1 || (plain && microbenchmark))
        return 0;
    if (plain || microbenchmark)
        return 1;
    int power_below = 1, cores = threads_core_count();
    while (2 * power_below < threads)
        power_below *= 2;
    return power_below < cores && cores < threads ? cores : power_below;
}

/* How much slower than the leader it is taken to be, until it has been timed. */
static double expected_slowdown(const Run *run, const BeVariant *variant) {
    double slowdown =
        run->pilot ? run->pilot->slowdowns[variant - run->machine->registry.variants] : 0;
    if (slowdown > 0)
        return slowdown;
    return variant->traits & BE_PLAIN ? assumed_plain_slowdown : 1;
}

/* An upper bound on a built-in variant's time with one thread. A team on shared CPUs can take a
 * thousand times as long, so its time is no guide. */
static double max_serial_s(const Instance *instance, const BeVariant *variant) {
    const double min_rate = 1e7; /* work or bytes a second */
    double max_s =
        (instance->problem.work + instance_bytes(instance, BE_IN | BE_OUT, 0)) / min_rate;
    return variant->traits & VARIANT_FOREIGN ? INFINITY : max_s;
}

static bool measure_variant(CaseSelection *selection, const BeVariant *variant, Error *error) {
    const Run *run = selection->point->run;
    const Instance *instance = &selection->point->problem_data.instance;
    Mode mode = variant->side == BE_CPU ? MODE_HOST : MODE_RESIDENT;
    double best_s = selection->best_s[mode], time_s = NAN;
    double guess_s =
        (best_s - fixed_overhead_s(instance, best_s)) * expected_slowdown(run, variant);
    if (variant->side == BE_GPU)
        return try_case(selection, (Case){variant, mode, 0}, guess_s, &time_s, error);
    int threads = variant->traits & BE_SERIAL ? 1 : run->machine->threads;
    while (threads > 0) {
        if (!try_case(selection, (Case){variant, mode, threads}, guess_s, &time_s, error))
            return false;
        int fewer = next_thread_count(threads, variant, instance->workload);
        if (!isnan(time_s))
            guess_s = time_s - fixed_overhead_s(instance, time_s);
        /* Fewer threads are assumed to take longer, except with the reference LAPACK. That makes
         * thousands of tiny calls, which a BLAS's threads slow down. */
        if (!(variant->traits & USES(LIBRARY_LAPACK)))
            guess_s *= threads / fmax(fewer, 1);
        if (fewer == 1 && guess_s > 0)
            guess_s = fmin(guess_s, max_serial_s(instance, variant));
        threads = fewer;
    }
    return true;
}

/* The pilot's fastest variant goes first, in case time runs out. The tuned ones follow, so that the
 * plain ones can be skipped if they are far behind. */
static bool measure_side(CaseSelection *selection, BeSide side, Error *error) {
    const Registry *registry = &selection->point->run->machine->registry;
    const Instance *instance = &selection->point->problem_data.instance;
    const Pilot *pilot = selection->point->run->pilot;
    const BeVariant *fastest = pilot && side == BE_CPU ? pilot->fastest : NULL;
    unsigned left_out = selection->point->sweep->is_brief ? BE_PLAIN | VARIANT_MIDDLE : 0;
    if (fastest && !measure_variant(selection, fastest, error))
        return false;
    for (int pass = 0; pass < 2; pass++) {
        bool wants_plain = pass == 1;
        for (size_t i = 0; i < registry->variant_count; i++) {
            const BeVariant *variant =
                &registry->variants[side == BE_CPU ? i : registry->variant_count - 1 - i];
            bool is_plain = variant->traits & BE_PLAIN;
            if (variant != fastest && variant->side == side && !(variant->traits & left_out) &&
                is_plain == wants_plain &&
                variant_serves(variant, instance->workload, instance->problem.dtype) &&
                !measure_variant(selection, variant, error))
                return false;
        }
    }
    return true;
}

/* One thread is never dropped, to show what a single core does. */
static void drop_slow_thread_counts(CaseSelection *selection) {
    struct Candidate *first = selection->candidates, *end = first + selection->count;
    for (struct Candidate *few = first; few < end; few++) {
        for (const struct Candidate *many = first; many < end; many++) {
            bool rivals = few->what.mode == MODE_HOST && many->what.variant == few->what.variant &&
                          few->what.threads > 1 && many->what.threads > few->what.threads;
            few->is_dropped |=
                rivals && many->time_s > min_reliable_s && few->time_s > drop_ratio * many->time_s;
        }
    }
}

/* Microbenchmarks need only the modes that the headline and the claims use. With --keep all there
 * is nothing to stage or to overlap. Queued calls are always hot. */
static bool wants_mode(const SweepPoint *point, Mode mode) {
    const Instance *instance = &point->problem_data.instance;
    unsigned traits = instance->workload->base.traits;
    if (point->sweep->is_brief && !mode_has(mode, USUAL))
        return false;
    if (mode_has(mode, QUEUES))
        return instance->key.situation == SITUATION_HOT && !point->run->preset.only_headline &&
               !(traits & BE_PROBE);
    if (instance->key.keep == KEEP_ALL && !mode_has(mode, BASIC))
        return false;
    if (point->run->preset.only_headline)
        return mode_has(mode, FROM_MALLOC);
    return mode_has(mode, BASIC) || mode_has(mode, IN_HEADLINE) || !(traits & BE_PROBE) ||
           traits & BE_EVERY_MODE;
}

/* The fastest resident variant is tried in the other modes. So are those close behind it, while
 * calls are cheap, and with `first_port` the plain kernel. */
static bool is_tried_in_mode(const CaseSelection *selection, const struct Candidate *resident,
                             Mode mode) {
    const Preset *preset = &selection->point->run->preset;
    double best_s = selection->best_s[MODE_RESIDENT];
    bool first_port = preset->first_port && mode_has(mode, FROM_MALLOC | BASIC) &&
                      resident->what.variant->traits & BE_PLAIN;
    if (first_port && selection->best_s[MODE_HOST] + resident->time_s < preset->slow_s / 4)
        return true;
    if (best_s < 1e-4 && !mode_has(mode, PAGES))
        return resident->time_s <= close_behind * best_s;
    return resident->what.variant == selection->best[MODE_RESIDENT].variant;
}

static bool measure_mode(CaseSelection *selection, Mode mode, Error *error) {
    int threads = mode_uses_threads(mode) ? selection->point->run->machine->threads : 0;
    double guess_s = mode_has(mode, PAGES) ? 2 * selection->best_s[MODE_PAGEABLE] : NAN,
           time_s = NAN;
    for (size_t i = 0, count = selection->count; i < count; i++) {
        const struct Candidate *candidate = &selection->candidates[i];
        if (candidate->what.mode == MODE_RESIDENT && candidate->time_s > 0 &&
            is_tried_in_mode(selection, candidate, mode) &&
            !try_case(selection, (Case){candidate->what.variant, mode, threads}, guess_s, &time_s,
                      error))
            return false;
    }
    return true;
}

bool case_selection_measure(CaseSelection *selection, SweepPoint *point, Error *error) {
    selection->point = point;
    selection->start_s = run_elapsed_s(point->run);
    FOR_EACH_MODE (mode, ANY_MODE)
        selection->best_s[mode] = NAN;
    for (size_t i = 0; i < selection->count; i++)
        selection->candidates[i].time_s = 0;
    if (!measure_side(selection, BE_CPU, error))
        return false;
    drop_slow_thread_counts(selection);
    if (!machine_has_gpu(point->run->machine))
        return true;
    if (!measure_side(selection, BE_GPU, error))
        return false;
    for (int turn = 0; turn < TURNS; turn++)
        FOR_EACH_MODE (mode, ON_GPU)
            if (mode != MODE_RESIDENT && turn_of(mode) == turn && wants_mode(point, mode) &&
                !measure_mode(selection, mode, error))
                return false;
    return true;
}
