#include "ladder.h"

#include "recall.h"
#include "support/settings.h"

#include <math.h>
#include <stdlib.h>

/* A case this close to the best may be the best. */
static const double close_behind = 1.1;
enum { SETTLED_ROUNDS = 5 }; /* by when the better of the two is known well enough */
/* Fewer threads drop out once more are this much quicker, at calls too long for a lucky start. */
static const double outrun_by = 1.5, settled_s = 100e-6;
/* Until a plain rung has been timed, it is taken to be this much slower than the leader. */
static const double plain_handicap = 50;

/* Pinned modes come last, so that the host's buffers are pinned only once. */
static const Mode mode_order[] = {MODE_HOST,    MODE_RESIDENT, MODE_PAGEABLE,  MODE_STAGED,
                                  MODE_MANAGED, MODE_PINNED,   MODE_OVERLAPPED};

static bool same_case(Case a, Case b) {
    return a.variant == b.variant && a.mode == b.mode && a.threads == b.threads;
}

bool visit_fill(Visit *visit, Error *error) {
    return visit->instance.host || instance_fill(&visit->instance, error);
}

/* Loading a kernel shows only in a variant's very first call. On the CPU, any first call is cold.
 */
static double once_s(Run *run, const BeVariant *variant, const Timing *timing) {
    const Machine *machine = run->machine;
    double extra_s = fmax(1e-9, timing->first_call_s - timing->median_s),
           *load_s = &run->load_s[variant - machine->registry.variants];
    if (timing->side == BE_CPU)
        return extra_s;
    *load_s = *load_s > 0 ? *load_s : extra_s;
    bool uses_cublas = same(timing->variant, "cublas") || strncmp(timing->workload, "mlp-", 4) == 0;
    return machine->context_s + (uses_cublas ? machine->libraries_s : 0) +
           (timing->mode == MODE_STAGED ? machine->slots_s : 0) + timing->allocate_s +
           fmax(0, timing->pin_s) + timing->keep_s + *load_s;
}

/* Gets a case's row and stores it: from an earlier attempt if that has it, and otherwise by
 * measuring, unless `skipped_s`, the time that a call would take, is given. */
static bool obtain(Visit *visit, Case what, double skipped_s, Timing *timing, Error *error) {
    Run *run = visit->run;
    if (run->stop && *run->stop)
        return FAIL(error, EXIT_STOPPED, "stopped by a signal");
    *timing = timing_for(&visit->instance, what);
    timing->round = visit->round;
    const Timing *earlier = recall_timing(&run->earlier, timing);
    if (earlier) {
        *timing = *earlier;
    } else if (skipped_s > 0) {
        timing->status = STATUS_TOO_SLOW;
        APPEND(timing->note, "a call would take about %.2g s", skipped_s);
    } else if (visit_fill(visit, error)) {
        bool first = visit->round == 0;
        *timing = measure_case(run->machine, &visit->instance, what,
                               first ? run->preset.survey : run->preset.revisit, first);
        timing->once_s = timing->status == STATUS_OK ? once_s(run, what.variant, timing) : NAN;
    } else {
        return false;
    }
    timing->round = visit->round;
    timing->sweep = visit->sweep->id;
    SET_TEXT(timing->axis, "%s", visit->sweep->axis ? visit->sweep->axis : "size");
    run->wrong_answers += timing->status == STATUS_WRONG;
    if (!(earlier ? results_recall : results_add)(run->results, TABLE_TIMINGS, timing, error))
        return false;
    return timing->status != STATUS_FAILED ||
           FAIL(error, EXIT_FAILED, "%s at size %zu, %s %s, %s: %s", timing->workload, timing->size,
                side_names[timing->side], timing->variant, mode_names[timing->mode], timing->note);
}

typedef struct {
    Ladder *ladder;
    Visit *visit;
    double *best_s;
    Case best[MODE_COUNT];
    double times_s[MOST_CASES]; /* of each rung, at this point; 0 if not measured */
} Climb;

static size_t rung_of(Ladder *ladder, Case what) {
    size_t i = 0;
    while (i < ladder->count && !same_case(ladder->rungs[i].what, what))
        i++;
    if (i == ladder->count && i < MOST_CASES)
        ladder->rungs[ladder->count++] = (struct Rung){what, NAN, false};
    return i;
}

/* Plain serial code is what most comparisons are made against, so it is followed further. Managed
 * memory is slow, and sending its pages home before each call is slower still. */
static double patience_for(Case what) {
    bool plain_serial =
        what.variant->traits & BE_PLAIN && what.mode == MODE_HOST && what.threads == 1;
    return plain_serial ? 3 : what.mode == MODE_MANAGED ? 0.25 : 1;
}

/* `guess_s` stands in for a rung with no history. A mode's first rung runs, unless managed. */
static bool try_rung(Climb *climb, Case what, double guess_s, double *time_s, Error *error) {
    size_t index = rung_of(climb->ladder, what);
    *time_s = NAN;
    if (index == MOST_CASES || climb->ladder->rungs[index].outrun)
        return true;
    struct Rung *rung = &climb->ladder->rungs[index];
    double work = climb->visit->instance.problem.work,
           slow_s = climb->visit->run->preset.slow_s * patience_for(what);
    double expected_s = isnan(rung->seconds_a_work) ? guess_s : rung->seconds_a_work * work;
    bool hopeless = what.mode == MODE_MANAGED || expected_s > 1.9 * climb->best_s[what.mode];
    Timing timing;
    if (!obtain(climb->visit, what, expected_s > slow_s && hopeless ? expected_s : 0, &timing,
                error))
        return false;
    if (timing.status == STATUS_OK) {
        *time_s = climb->times_s[index] = timing.median_s;
        rung->seconds_a_work = timing.median_s / work;
        if (!(timing.median_s >= climb->best_s[what.mode])) {
            climb->best_s[what.mode] = timing.median_s;
            climb->best[what.mode] = what;
        }
    }
    return true;
}

/* All threads, then the powers of two below. A plain rung gets all and one. A probe's points are
 * long and all alike, so its tuned rung gets all and one, and its plain rung all. */
static int fewer_threads(int threads, const BeVariant *variant, const BeWorkload *workload) {
    bool plain = variant->traits & BE_PLAIN, probe = workload->traits & BE_PROBE;
    if (threads == 1 || plain || probe)
        return threads > 1 && !(plain && probe);
    return 1 << (31 - __builtin_clz((unsigned)threads - 1));
}

static bool climb_variant(Climb *climb, const BeVariant *variant, Error *error) {
    Mode mode = variant->side == BE_CPU ? MODE_HOST : MODE_RESIDENT;
    double guess_s = climb->best_s[mode] * (variant->traits & BE_PLAIN ? plain_handicap : 1);
    double time_s = NAN;
    if (mode == MODE_RESIDENT)
        return try_rung(climb, (Case){variant, mode, 0}, guess_s, &time_s, error);
    int threads = variant->traits & BE_SERIAL ? 1 : climb->visit->run->machine->threads;
    while (threads > 0) {
        if (!try_rung(climb, (Case){variant, mode, threads}, guess_s, &time_s, error))
            return false;
        int fewer = fewer_threads(threads, variant, climb->visit->instance.workload);
        guess_s = (isnan(time_s) ? guess_s : time_s) * threads / fmax(fewer, 1);
        threads = fewer;
    }
    return true;
}

/* Tuned rungs go first, so that there is a leader to hold the plain ones against. */
static bool climb_side(Climb *climb, BeSide side, Error *error) {
    const Registry *registry = &climb->visit->run->machine->registry;
    const Instance *instance = &climb->visit->instance;
    for (int plain = 0; plain < 2; plain++) {
        for (size_t i = 0; i < registry->variant_count; i++) {
            const BeVariant *variant =
                &registry->variants[side == BE_CPU ? i : registry->variant_count - 1 - i];
            if (variant->side == side && !(variant->traits & BE_PLAIN) == !plain &&
                variant_serves(variant, instance->workload, instance->problem.dtype) &&
                !climb_variant(climb, variant, error))
                return false;
        }
    }
    return true;
}

/* One thread always stays in the race, to show what a single core does. */
static void drop_outrun(const Climb *climb) {
    struct Rung *rungs = climb->ladder->rungs;
    for (size_t i = 0; i < climb->ladder->count; i++)
        for (size_t j = 0; j < climb->ladder->count && rungs[i].what.mode == MODE_HOST; j++)
            rungs[i].outrun |=
                rungs[j].what.variant == rungs[i].what.variant && rungs[i].what.threads > 1 &&
                rungs[j].what.threads > rungs[i].what.threads && climb->times_s[j] > settled_s &&
                climb->times_s[i] > outrun_by * climb->times_s[j];
}

/* The probes ask about the processors, and need only the modes that the claims speak of. With no
 * items to copy, there is nothing to stage or to overlap. */
static bool wants_mode(const Visit *visit, Mode mode) {
    unsigned traits = visit->instance.workload->traits;
    bool simple = mode == MODE_PAGEABLE || mode == MODE_PINNED;
    if (same(setting_in(visit->instance.problem.params, "keep").text, "all") && !simple)
        return false;
    if (visit->run->preset.only_ordinary)
        return mode == MODE_PAGEABLE || mode == MODE_STAGED;
    return simple || !(traits & BE_PROBE) || traits & BE_EVERY_MODE;
}

/* The resident leader goes on to the other modes. So do those close behind it, while calls are
 * short enough for that to be cheap. */
static bool climb_mode(Climb *climb, Mode mode, Error *error) {
    const Visit *visit = climb->visit;
    bool only_leader = mode == MODE_MANAGED || !(climb->best_s[MODE_RESIDENT] < 1e-4);
    for (size_t i = 0, count = climb->ladder->count; i < count; i++) {
        Case what = climb->ladder->rungs[i].what;
        bool leads = only_leader ? what.variant == climb->best[MODE_RESIDENT].variant
                                 : climb->times_s[i] <= close_behind * climb->best_s[MODE_RESIDENT];
        leads |= mode == MODE_PAGEABLE && visit->run->preset.first_port &&
                 same(what.variant->name, "plain") &&
                 climb->best_s[MODE_HOST] + climb->times_s[i] < visit->run->preset.slow_s / 4;
        if (what.mode != MODE_RESIDENT || climb->times_s[i] == 0 || !leads)
            continue;
        what = (Case){what.variant, mode, mode == MODE_STAGED ? visit->run->machine->threads : 0};
        double guess_s = mode == MODE_MANAGED ? 2 * climb->best_s[MODE_PAGEABLE] : NAN,
               time_s = NAN;
        if (!try_rung(climb, what, guess_s, &time_s, error))
            return false;
    }
    return true;
}

bool ladder_climb(Ladder *ladder, Visit *visit, double best_s[MODE_COUNT], Error *error) {
    Climb climb = {.ladder = ladder, .visit = visit, .best_s = best_s};
    for (Mode mode = MODE_HOST; mode < MODE_COUNT; mode++)
        best_s[mode] = NAN;
    if (!climb_side(&climb, BE_CPU, error))
        return false;
    drop_outrun(&climb);
    if (!machine_has_gpu(visit->run->machine))
        return true;
    bool climbed = climb_side(&climb, BE_GPU, error);
    for (size_t i = 2; i < COUNT_OF(mode_order) && climbed; i++)
        if (wants_mode(visit, mode_order[i]))
            climbed = climb_mode(&climb, mode_order[i], error);
    return climbed;
}

static void add_leader(Leaders *leaders, const Visit *visit, const Timing *timing) {
    Case what = case_of_timing(visit->run->machine, visit->sweep->job.workload, timing);
    for (size_t i = 0; i < leaders->count; i++)
        if (same_case(leaders->cases[i], what))
            return;
    if (what.variant && leaders->count < MOST_CASES)
        leaders->cases[leaders->count++] = what;
}

/* On the GPU, transfers hide most of the difference between two variants that were close. */
void leaders_add(Leaders *leaders, const Visit *visit, const Point *point, Mode mode) {
    const Result *best = point->best[mode], *second = NULL;
    if (!best)
        return;
    add_leader(leaders, visit, best->timing);
    for (const Result *other = point->results; other < point->results + point->result_count;
         other++)
        if (other != best && other->timing->mode == mode && other->rounds >= best->rounds &&
            best->rounds < SETTLED_ROUNDS &&
            (!second || other->time_s.value < second->time_s.value))
            second = other;
    if (second && (mode == MODE_HOST || mode == MODE_RESIDENT) &&
        second->time_s.value <= close_behind * best->time_s.value)
        add_leader(leaders, visit, second->timing);
}

bool leaders_measure(Leaders *leaders, Visit *visit, Error *error) {
    for (size_t turn = 0; turn < COUNT_OF(mode_order); turn++) {
        for (size_t i = 0; i < leaders->count; i++) {
            if (leaders->cases[i].mode != mode_order[turn])
                continue;
            Timing timing;
            if (!obtain(visit, leaders->cases[i], 0, &timing, error))
                return false;
        }
    }
    return true;
}
