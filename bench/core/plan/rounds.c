#include "rounds.h"

#include "refine.h"

#include <math.h>

/* The speed-up at the largest size is wanted to within this factor. */
static const double wanted_precision = 1.1;
/* A speed-up nearer to 1 than this stays a tie, however many rounds it gets. */
static const double tie_ratio = 1.03;
/* A win by this many times its own uncertainty will not turn. */
static const double safe_lead = 1.3;
/* A side gets no round while its uncertainty is under this share of the other's. */
static const double noisy_share = 0.4;
/* A point in a bracket gets rounds in the first number of periods whatever it shows, and is not
 * given up as a tie before it has quiet ones in the second. */
enum { MIN_PERIODS = 3, PERIODS_FOR_A_TIE = 9 };
/* More extra rounds in one period would add little. */
enum { ROUNDS_A_PERIOD = 3 };

typedef struct {
    const Run *run;
    const Sweep *sweep;
    const Curve *curve;
    unsigned kinds;
    Crossing crossings[MODE_SLOTS];
} Pass;

static bool is_on_grid(const Sweep *sweep, size_t position) {
    return !sweep->axis || position_is_on_grid(position, sweep->first, sweep->growth);
}

/* Such a call is worth a round out of its turn. */
static bool is_very_cheap(const Pass *pass, double call_s) {
    return call_s < pass->run->preset.cheap_s / 6;
}

/* A point that was added for a bracket gets only the rounds that the bracket asks for. So does a
 * mode outside the headline, in a run that is pressed, except at the size that the claims quote. */
static size_t basic_rounds(const Pass *pass, const Point *point, Mode mode) {
    const Preset *preset = &pass->run->preset;
    if (!is_on_grid(pass->sweep, point->position))
        return 1;
    bool is_last = point == curve_last(pass->curve, mode);
    if (pass->run->is_pressed && mode != MODE_HOST && !mode_has(mode, IN_HEADLINE) && !is_last)
        return 1;
    double cheap_s = mode == MODE_HOST ? preset->cheap_s : preset->cheap_s / 3;
    if (point->best[mode]->warm_s > cheap_s && !is_last)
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

static bool has_rested(const Pass *pass, const Result *result) {
    double now_s = run_elapsed_s(pass->run);
    return fabs(now_s - result->last_s) * PERIODS * ROUNDS_A_PERIOD > now_s - pass->curve->first_s;
}

/* Whether more rounds could change who wins here. */
static bool is_open(const Pass *pass, const Point *point, Mode mode) {
    Interval speedup = point->speedup[mode];
    double lead = fabs(log(speedup.value));
    bool is_end = point->position == pass->crossings[mode].low ||
                  point->position == pass->crossings[mode].high;
    bool is_tie = !is_end && lead < log(tie_ratio) &&
                  point->best[MODE_HOST]->quiet.quiet_periods >= PERIODS_FOR_A_TIE;
    return !is_tie && lead < safe_lead * reach_of(speedup, speedup.value > 1);
}

/* Which sides get a round for this mode's bracket. */
static void choose_sides(const Pass *pass, const Point *point, Mode mode, bool wanted[MODE_COUNT]) {
    const Result *cpu = point->best[MODE_HOST], *gpu = point->best[mode];
    Mode gpu_mode = gpu->timing->key.mode; /* for tuned copies, the one that they use */
    double call_s = fmax(cpu->warm_s, gpu->warm_s), cheap_s = pass->run->preset.cheap_s;
    bool is_headline = is_in_headline(pass->sweep, mode);
    bool has_turn = pass->kinds & (is_headline ? ROUNDS_HEADLINE : ROUNDS_SIDE_BRACKETS);
    if (has_turn || pass->kinds & ROUNDS_SECOND) {
        wanted[MODE_HOST] |= cpu->rounds == 1;
        wanted[gpu_mode] |= gpu->rounds == 1;
    }
    bool is_regular = has_turn && call_s < cheap_s;
    bool is_extra = pass->kinds & ROUNDS_EXTRA && is_headline && is_very_cheap(pass, call_s);
    wanted[MODE_HOST] |= is_regular && cpu->quiet.periods < MIN_PERIODS;
    bool gpu_leads = point->speedup[mode].value > 1;
    wanted[MODE_HOST] |= is_regular && gpu_leads && leaders_team_in_doubt(pass->run, point);
    if (!(is_regular || is_extra) || !is_open(pass, point, mode))
        return;
    double cpu_reach = reach_of(cpu->time_s, gpu_leads),
           gpu_reach = reach_of(gpu->time_s, !gpu_leads);
    wanted[MODE_HOST] |=
        cpu_reach > noisy_share * gpu_reach && (is_regular || has_rested(pass, cpu));
    wanted[gpu_mode] |=
        gpu_reach > noisy_share * cpu_reach && (is_regular || has_rested(pass, gpu));
}

/* The basic rounds come last, and may not reach every sweep. So the headline's short calls have
 * their second early, from which the long ones borrow their scatter. */
static bool has_early_round(const Pass *pass, const Point *point, Mode mode) {
    return pass->kinds & ROUNDS_HEADLINE && pass->run->is_pressed &&
           is_in_headline(pass->sweep, MODE_RESIDENT) &&
           (mode == MODE_HOST || mode_has(mode, IN_HEADLINE)) && point->best[mode] &&
           point->best[mode]->rounds == 1 && is_on_grid(pass->sweep, point->position) &&
           is_very_cheap(pass, point->best[mode]->warm_s);
}

/* Returns whether the run cannot do without them. */
static bool choose_modes(const Pass *pass, const Point *point, bool wanted[MODE_COUNT]) {
    bool needed = false;
    FOR_EACH_MODE (mode, ANY_MODE) {
        wanted[mode] = pass->kinds & ROUNDS_BASIC && point->best[mode] && is_due(pass, point, mode);
        needed |= wanted[mode];
        wanted[mode] |= has_early_round(pass, point, mode);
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
