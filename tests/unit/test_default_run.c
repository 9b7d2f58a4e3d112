/* Default runs on a recorded machine that is played back, with more or less noise. The
 * arguments are results folders. */
#include "cli/sweeps.h"
#include "core/analysis/claims.h"
#include "core/analysis/curves/nearby_noise.h"
#include "expect.h"
#include "fakes/fake_device.h"
#include "fakes/replay.h"
#include "setting_up.h"
#include "support/clock.h"
#include "support/macros.h"

enum { RUNS = 5, MAX_BRACKETS = MAX_SWEEPS * HEADLINE_COUNT };
/* The report takes a second or two of the minute. */
static const double longest_run_s = 58;

typedef struct {
    const char *name;
    FakeNoise cpu, gpu;
    double widest;
} Host;

/* The second is disturbed about as much as the calmer shared hosts are. */
static const Host hosts[] = {
    {"quiet", {0.02, 0.01, 5, 0.02, 0.02, 1.2, 1.9}, {0.015, 0.005, 5, 0.02, 0.02, 1.2, 2}, 1.25},
    {"shared", {0.045, 0.02, 5, 0.1, 0.02, 1.2, 1.9}, {0.025, 0.01, 5, 0.05, 0.02, 1.2, 2}, 1.5},
    {"busy", {0.06, 0.03, 5, 0.4, 0.3, 1.3, 2.3}, {0.035, 0.015, 5, 0.1, 0.1, 1.2, 2}, 2},
};

static void run_default(const Machine *machine, Analysis *analysis) {
    *analysis = (Analysis){0};
    Sweeps sweeps = {.registry = &machine->registry};
    Run run = {.machine = machine,
               .preset = preset_of(PRESET_USUAL, true),
               .results = &analysis->results,
               .start_s = clock_now_s()};
    need(sweeps_build(&(Request){.seed = DEFAULT_SEED}, &sweeps, &error) &&
         replay_begin(&run, &error) && plan_run(&run, sweeps.sweeps, sweeps.count, &error) &&
         analysis_build(analysis, &error));
    sweeps_free(&sweeps);
}

static void expect_verdicts(const Analysis *analysis) {
    Findings found = claims_judge(analysis);
    for (size_t claim = 0; claim < COUNT_OF(found.verdicts); claim++)
        EXPECT_FOR(short_string("%zu", claim).text, found.verdicts[claim] != CLAIM_UNTESTED);
}

/* Whatever the survey leaves of the minute, each sweep that crosses is tried in every situation. */
static void expect_situations(const Analysis *analysis) {
    FOR_EACH_CURVE (curve, analysis)
        if (is_headline(analysis, curve) && curve->key.keep == KEEP_NONE &&
            curve->crossings[MODE_RESIDENT].outcome == OUTCOME_CROSSES)
            EXPECT_FOR(curve->name.text, curve->situations[SITUATION_COLD] &&
                                             curve->situations[SITUATION_OCCASIONAL]);
}

/* The speed-ups at the largest sizes have rounds of their own, or nearby ones to go by. */
static void expect_repeats(const Analysis *analysis) {
    FOR_EACH_CURVE (curve, analysis) {
        FOR_EACH_MODE (mode, IN_HEADLINE) {
            const Point *last = is_headline(analysis, curve) ? curve_last(curve, mode) : NULL;
            if (last && last->best[mode]->rounds == 1)
                EXPECT_FOR(curve->name.text, nearby_noise(curve, last, mode).repeats > 0);
        }
    }
}

typedef struct {
    size_t met, all;
} Tally;

static void check_brackets(const Analysis *analysis, Tally *holding) {
    FOR_EACH_CURVE (curve, analysis) {
        FOR_EACH_HEADLINE (mode) {
            bool counts =
                is_headline(analysis, curve) && curve->crossings[mode].outcome == OUTCOME_CROSSES;
            holding->all += counts;
            holding->met += counts && replay_bracket_holds(curve, mode);
        }
    }
}

/* Every run has the same sweeps, in the same order. */
static size_t list_headline(const Analysis *analysis, Crossing *brackets) {
    size_t count = 0;
    FOR_EACH_CURVE (curve, analysis)
        FOR_EACH_HEADLINE (mode)
            if (is_headline(analysis, curve))
                brackets[count++] = curve->crossings[mode];
    return count;
}

static double median_span(const Crossing *brackets, size_t count) {
    double spans[MAX_BRACKETS];
    size_t found = 0;
    for (const Crossing *bracket = brackets; bracket < brackets + count; bracket++)
        if (bracket->outcome != OUTCOME_NEVER && bracket->outcome != OUTCOME_ALWAYS)
            spans[found++] = (double)bracket->high / (double)bracket->low;
    return median_interval(spans, found).value;
}

static void try_host(const Machine *machine, const char *folder, Host host) {
    static Crossing brackets[RUNS][MAX_BRACKETS];
    double spans[RUNS], longest_s = 0;
    size_t count = 0;
    Tally holding = {0}, overlapping = {0};
    for (size_t run = 0; run < RUNS; run++) {
        Analysis analysis;
        fake_reset(run);
        fake.free_bytes = (size_t)80 << 30;
        fake.noise[BE_CPU] = host.cpu;
        fake.noise[BE_GPU] = host.gpu;
        run_default(machine, &analysis);
        expect_verdicts(&analysis);
        expect_situations(&analysis);
        expect_repeats(&analysis);
        check_brackets(&analysis, &holding);
        longest_s = fmax(longest_s, results_number(&analysis.results, "duration_s"));
        count = list_headline(&analysis, brackets[run]);
        spans[run] = median_span(brackets[run], count);
        analysis_close(&analysis);
    }
    for (size_t run = 0; run < RUNS; run++) {
        for (size_t other = 0; other < run; other++) {
            for (size_t i = 0; i < count; i++) {
                Crossing a = brackets[run][i], b = brackets[other][i];
                bool both_cross = a.outcome == OUTCOME_CROSSES && b.outcome == OUTCOME_CROSSES;
                overlapping.all += both_cross;
                overlapping.met += both_cross && a.low <= b.high && b.low <= a.high;
            }
        }
    }
    Interval span = median_interval(spans, RUNS);
    printf("%s, %s: at most %.1f s; the median headline bracket spans %.2fx (%.2f to %.2f); %zu of "
           "%zu brackets hold; %zu of %zu pairs overlap\n",
           folder, host.name, longest_s, span.value, span.low, span.high, holding.met, holding.all,
           overlapping.met, overlapping.all);
    EXPECT(longest_s <= longest_run_s);
    EXPECT(span.value <= host.widest);
    EXPECT(holding.all > 0 && 100 * holding.met >= 95 * holding.all);
    EXPECT(overlapping.all > 0 && 100 * overlapping.met >= 95 * overlapping.all);
}

int main(int count, char **folders) {
    Machine machine;
    fake_reset(0);
    open_machine(&machine, false);
    for (int i = 1; i < count; i++) {
        Analysis recording;
        need(analysis_open(&recording, folders[i], &error));
        replay_open(&recording, &machine);
        for (size_t host = 0; host < COUNT_OF(hosts); host++)
            try_host(&machine, folders[i], hosts[host]);
        replay_close();
        analysis_close(&recording);
    }
    machine_close(&machine);
    return conclude();
}
