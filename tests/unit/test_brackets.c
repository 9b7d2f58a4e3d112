/* Whole runs on the fake device, with seeded jitter, drift and bursts, against its true crossings.
 */
#include "core/analysis/analysis.h"
#include "core/plan/plan.h"
#include "expect.h"
#include "fakes/fake_device.h"
#include "setting_up.h"
#include "support/clock.h"
#include "support/macros.h"
#include "support/random.h"

enum { MANY = 1000, SOME = 150 };
static const double widest_median = 1.6;
static const Mode tried[] = {MODE_PAGEABLE, MODE_PINNED, MODE_RESIDENT};

/* The size n at which n * cpu = fixed + n * (gpu + 8 bytes on the link). */
static double true_crossing(Mode mode) {
    double rate = mode == MODE_PINNED ? fake.pinned_bytes_a_second : fake.pageable_bytes_a_second;
    bool copies = mode != MODE_RESIDENT;
    return (fake.launch_s + (copies ? 2 * fake.copy_s : 0)) /
           (fake.cpu_s_a_work - fake.gpu_s_a_work - (copies ? 8 / rate : 0));
}

/* Stands in for the other modes and situations, which would take this long in each cycle. */
static void pass_time(const char *stage, const char *detail, double left_s) {
    static ShortString last;
    (void)detail, (void)left_s;
    if (!same(stage, last.text))
        clock_spin(0.2);
    last = short_string("%s", stage);
}

static void run_toy(const Machine *machine, Analysis *analysis) {
    *analysis = (Analysis){0};
    Run run = {.machine = machine,
               .preset = preset_of(PRESET_USUAL, true),
               .results = &analysis->results,
               .progress = pass_time,
               .start_s = clock_now_s()};
    run.preset.ceilings.max_bytes = 0;
    Sweep sweep = {.job.workload = registry_workload(&machine->registry, "toy"),
                   .axis = "size",
                   .first = 16,
                   .last = 4096,
                   .growth = 4,
                   .is_brief = true};
    need(plan_run(&run, &sweep, 1, &error) && analysis_build(analysis, &error));
}

typedef struct {
    const char *name;
    size_t trials;
    FakeNoise cpu, gpu;
} Host;

/* The times are on the scale of this one small sweep, whose run takes four or five seconds. */
static const Host hosts[] = {
    {"quick drift", MANY, {0.05, 0.06, 0.03, 0, 0, 0, 0}, {0.05, 0.06, 0.03, 0, 0, 0, 0}},
    {"slow drift and bursts",
     MANY,
     {0.05, 0.1, 0.2, 0.05, 0.01, 2, 2},
     {0.05, 0.02, 0.2, 0, 0, 0, 0}},
    {"two modes", SOME, {0.05, 0.04, 0.01, 0.4, 0.01, 1.6, 2.2}, {0.03, 0.02, 0.01, 0, 0, 0, 0}},
    {"long bursts", SOME, {0.05, 0.04, 0.01, 0.3, 0.4, 1.6, 2.2}, {0.03, 0.02, 0.01, 0, 0, 0, 0}},
    {"a tail of every size",
     SOME,
     {0.05, 0.04, 0.01, 0.3, 0.01, 1.05, 4},
     {0.03, 0.02, 0.01, 0, 0, 0, 0}},
    {"bursts on both sides",
     SOME,
     {0.05, 0.05, 0.1, 0.25, 0.05, 1.4, 3},
     {0.03, 0.03, 0.1, 0.15, 0.03, 1.3, 2}},
    {"mostly disturbed",
     SOME,
     {0.05, 0.04, 0.05, 0.6, 0.02, 1.5, 2.5},
     {0.03, 0.02, 0.01, 0, 0, 0, 0}},
};

static void try_host(const Machine *machine, Host host) {
    size_t held[COUNT_OF(tried)] = {0}, intervals = 0, covered = 0;
    double widths[COUNT_OF(tried)][MANY];
    for (size_t trial = 0; trial < host.trials; trial++) {
        Analysis analysis;
        fake_reset(trial);
        fake.cpu_s_a_work *= 0.9 + random_fraction(99, trial);
        fake.noise[BE_CPU] = host.cpu;
        fake.noise[BE_GPU] = host.gpu;
        run_toy(machine, &analysis);
        const Curve *curve = analysis.curves.curves;
        for (size_t i = 0; i < COUNT_OF(tried); i++) {
            Crossing crossing = curve->crossings[tried[i]];
            double truth = true_crossing(tried[i]);
            held[i] += crossing.outcome == OUTCOME_CROSSES && (double)crossing.low <= truth &&
                       truth <= (double)crossing.high;
            widths[i][trial] = (double)crossing.high / (double)crossing.low;
        }
        FOR_EACH_POINT (point, curve) {
            double size = (double)point->position;
            double truth = size * fake.cpu_s_a_work / (fake.launch_s + size * fake.gpu_s_a_work);
            intervals += point->best[MODE_RESIDENT] != NULL;
            covered += point->speedup[MODE_RESIDENT].low <= truth &&
                       truth <= point->speedup[MODE_RESIDENT].high;
        }
        analysis_close(&analysis);
    }
    for (size_t i = 0; i < COUNT_OF(tried); i++) {
        double width = median_interval(widths[i], host.trials).value;
        printf("%s, %s: %zu of %zu brackets hold the crossing; the median spans %.2fx\n", host.name,
               modes[tried[i]].name, held[i], host.trials, width);
        EXPECT(held[i] >= host.trials * 95 / 100);
        EXPECT(width < widest_median);
    }
    printf("%zu of %zu speed-up intervals hold the true speed-up\n", covered, intervals);
    EXPECT(covered >= intervals * 94 / 100);
}

int main(void) {
    Machine machine;
    fake_reset(0);
    open_machine(&machine, false);
    machine.threads = 1;
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        try_host(&machine, hosts[i]);
    machine_close(&machine);
    return conclude();
}
