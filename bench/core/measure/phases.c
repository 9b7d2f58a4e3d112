#include "phases.h"

#include "core/sandbox/whereabouts.h"
#include "situation.h"
#include "support/clock.h"

#include <stdlib.h>

enum { MOST_PASSES = 9 };

static const char *time_passes(Runner *runner, bool was_sliced, size_t passes, Timing *timing) {
    double upload_s[MOST_PASSES], compute_s[MOST_PASSES], download_s[MOST_PASSES];
    Subject subject = situation_subject(runner);
    /* A variant may prepare itself anew for the one long slice, so that pass comes twice. */
    whereabouts_step(0);
    if (was_sliced)
        RETURN_IF_FAILED(subject.call(runner));
    for (size_t pass = 0; pass < passes; pass++) {
        if (subject.prepare)
            RETURN_IF_FAILED(subject.prepare(runner));
        whereabouts_step(0);
        double start_s = clock_now_s();
        RETURN_IF_FAILED(subject.call(runner));
        download_s[pass] = clock_now_s() - runner->marks_s[1];
        compute_s[pass] = runner->marks_s[1] - runner->marks_s[0];
        upload_s[pass] = runner->marks_s[0] - start_s;
    }
    timing->upload_s = median_interval(upload_s, passes).value;
    timing->compute_s = median_interval(compute_s, passes).value;
    timing->download_s = median_interval(download_s, passes).value;
    return NULL;
}

const char *measure_phases(Runner *runner, size_t passes, Timing *timing) {
    Schedule whole = runner->schedule;
    runner->schedule =
        schedule_build(&runner->instance->problem, runner->what.mode, 1, runner->chunking, true);
    const char *failure = runner->schedule.starved
                              ? "out of memory"
                              : time_passes(runner, whole.slices > 1,
                                            passes < MOST_PASSES ? passes : MOST_PASSES, timing);
    free(runner->schedule.steps);
    runner->schedule = whole;
    return failure;
}
