#include "measure.h"

#include "core/machine/threads.h"
#include "cpu_side.h"
#include "gpu_side.h"
#include "host_code.h"
#include "loop_times.h"
#include "planning.h"
#include "support/clock.h"

#include <math.h>
#include <stdlib.h>

static bool make_runs(Runs *runs, int threads, double start_s, Error *error) {
    Findings *findings = runs->findings;
    const Run *sampled = NULL;
    if (!cpu_side_run(runs, threads, error) ||
        !gpu_side_run(runs, start_s + plan_budget_s(findings->as_built->wall_s), &sampled, error))
        return false;
    if ((findings->obstacle == OBSTACLE_OUTPUT_DIFFERS || differs_on_cpu_too(findings)) &&
        !cpu_side_repeat(runs, error))
        return false;
    loops_sort_hottest_first(findings);
    return findings->obstacle == OBSTACLE_BUILD_FAILS ||
           host_code_find(runs->settings.built->offload.text, cpu_side_profile(runs)->exchange,
                          sampled ? sampled->exchange : NULL, findings, error);
}

bool program_measure(RunSettings settings, int threads, double start_s, Findings *findings,
                     Error *error) {
    findings->name = settings.built->name;
    findings->built_with = settings.built->built_with;
    findings->tuned_with = settings.built->tuned_with;
    findings->lacks_libdevice = settings.built->lacks_libdevice;
    findings->host_cpu_s = NAN;
    Runs *runs = calloc(1, sizeof *runs);
    if (!runs)
        return FAIL_MEMORY(error);
    runs->settings = settings;
    runs->findings = findings;
    threads = threads_start(threads);
    threads_enter(0); /* so that none of our threads spins beside the program */
    bool measured = runs_open(runs, error) && make_runs(runs, threads, start_s, error);
    runs_close(runs);
    free(runs);
    findings->measuring_s = clock_now_s() - start_s;
    return measured;
}
