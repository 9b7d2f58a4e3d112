#include "rounds.h"

#include "refine.h"

#include <math.h>

/* The speed-up at the largest size is wanted to within this factor. */
static const double wanted_precision = 1.1;
/* A speed-up nearer to 1 than this stays a tie, however many rounds it gets. */
static const double tie_ratio = 1.03;
/* A side gets no round while its uncertainty is under this share of the other's. */
static const double noisy_share = 0.8;
enum { MIN_PERIODS_IN_BRACKET = 3 };

typedef struct {
    const Run *run;
    const Sweep *sweep;
    const Curve *curve;
    unsigned kinds;
    Crossing crossings[MODE_SLOTS];
} Pass;

static bool is_on_grid(const Sweep *sweep, size_t position) {
    size_t at = sweep->first;
    while (sweep->growth > 1 && at > 0 && at < position)
        at *= sweep->growth;
    return !sweep->axis || at == position;
}

/* A point that was added for a bracket gets only the rounds that the bracket asks for. */
static size_t basic_rounds(const Pass *pass, const Point *point, Mode mode) {
    const Preset *preset = &pass->run->preset;
    if (!is_on_grid(pass->sweep, point->position))
        return 1;
    double cheap_s = mode == MODE_HOST ? preset->cheap_s : preset->cheap_s / 3;
    if (point->best[mode]->warm_s > cheap_s && point != curve_last(pass->curve, mode))
        return mode == MODE_HOST ? preset->rounds.expensive_cpu : preset->rounds.expensive_gpu;
    return mode == MODE_HOST ? preset->rounds.cpu : preset->rounds.gpu;
}

/* Each point's rounds fall due at other moments. Multiples of the golden ratio spread those
 * evenly. */
static bool is_due(const Pass *pass, const Point *point, Mode mode) {
    double phase = fmod(0.618 * log2((double)point->position), 1);
    double later_rounds = (double)basic_rounds(pass, point, mode) - 1;
    return (double)point->best[mode]->rounds <=
           floor(later_rounds * pass->run->progress_share + phase);
}

static bool is_in_bracket(const Pass *pass, const Point *point, Mode mode) {
    Crossing crossing = pass->crossings[mode];
    bool is_settled = crossing.outcome == OUTCOME_ALWAYS || crossing.outcome == OUTCOME_NEVER;
    return point->best[MODE_HOST] && point->best[mode] && !is_settled &&
           point->position >= crossing.low && point->position <= crossing.high;
}

/* As a logarithm: how far its interval reaches downwards, or upwards. */
static double reach_of(Interval interval, bool downwards) {
    return log(downwards ? interval.value / interval.low : interval.high / interval.value);
}

/* Which sides could, with another round, change who wins here. */
static void choose_sides(const Pass *pass, const Point *point, Mode mode, bool wanted[MODE_COUNT]) {
    const Result *cpu = point->best[MODE_HOST], *gpu = point->best[mode];
    Mode gpu_mode = gpu->timing->key.mode; /* for tuned copies, the one that they use */
    double call_s = fmax(cpu->warm_s, gpu->warm_s), cheap_s = pass->run->preset.cheap_s;
    bool gpu_leads = point->speedup[mode].value > 1;
    double lead = fabs(log(point->speedup[mode].value));
    /* A win by twice its own uncertainty will not turn. */
    bool is_open = lead < 2 * reach_of(point->speedup[mode], gpu_leads);
    double cpu_reach = reach_of(cpu->time_s, gpu_leads),
           gpu_reach = reach_of(gpu->time_s, !gpu_leads);
    bool cpu_is_noisy = cpu_reach > noisy_share * gpu_reach,
         gpu_is_noisy = gpu_reach > noisy_share * cpu_reach;
    if (pass->kinds & (ROUNDS_SECOND | ROUNDS_BRACKETS)) {
        wanted[MODE_HOST] |= cpu->rounds == 1;
        wanted[gpu_mode] |= gpu->rounds == 1;
    }
    if (pass->kinds & ROUNDS_BRACKETS && call_s < cheap_s) {
        wanted[MODE_HOST] |=
            cpu->quiet.periods < MIN_PERIODS_IN_BRACKET || (is_open && cpu_is_noisy);
        wanted[gpu_mode] |= is_open && gpu_is_noisy;
    }
    if (pass->kinds & ROUNDS_NEAR_WINS && call_s < cheap_s / 6 &&
        !curve_is_microbenchmark(pass->curve))
        wanted[MODE_HOST] |= is_open && cpu_is_noisy && lead > log(tie_ratio);
}

/* Returns whether the run cannot do without them. */
static bool choose_modes(const Pass *pass, const Point *point, bool wanted[MODE_COUNT]) {
    bool needed = false;
    FOR_EACH_MODE (mode, ANY_MODE) {
        wanted[mode] = pass->kinds & ROUNDS_BASIC && point->best[mode] && is_due(pass, point, mode);
        needed |= wanted[mode];
    }
    FOR_EACH_SLOT (mode, ON_GPU)
        if (is_in_bracket(pass, point, mode))
            choose_sides(pass, point, mode, wanted);
    if (pass->kinds & ROUNDS_LARGEST && !curve_is_microbenchmark(pass->curve) &&
        point == curve_last(pass->curve, MODE_HOST))
        wanted[MODE_HOST] |= point->best[MODE_HOST]->time_s.high >
                             wanted_precision * point->best[MODE_HOST]->time_s.value;
    return needed;
}

bool rounds_measure(Run *run, const Sweep *sweep, const Curve *curve, unsigned kinds,
                    Error *error) {
    Pass pass = {.run = run, .sweep = sweep, .curve = curve, .kinds = kinds};
    FOR_EACH_SLOT (mode, ON_GPU)
        pass.crossings[mode] = crossing_find(curve, mode, 1, DRIFT_MARGIN);
    FOR_EACH_POINT (measured, curve) {
        SweepPoint point = {
            .run = run, .sweep = sweep, .position = measured->position, .round = run->round};
        Leaders leaders = {0};
        bool wanted[MODE_COUNT], needed = choose_modes(&pass, measured, wanted);
        FOR_EACH_MODE (mode, ANY_MODE)
            if (wanted[mode] && measured->position != sweep->measured)
                leaders_add(&leaders, &point, measured, mode);
        if (!leaders_measure(&leaders, &point, needed, error))
            return false;
    }
    return true;
}
