#include "phases.h"

#include "core/sandbox/current_callback.h"
#include "situation.h"
#include "support/clock.h"

#include <stdlib.h>

enum { MAX_PASSES = 9 };

static const char *time_passes(Runner *runner, bool was_sliced, size_t passes, Timing *timing) {
    double upload_s[MAX_PASSES], compute_s[MAX_PASSES], download_s[MAX_PASSES];
    TimedCall timed = situation_timed_call(runner);
    /* The phases use one slice. A variant may plan again for that size, so an untimed call comes
     * first. */
    current_callback_step(0);
    if (was_sliced)
        RETURN_IF_FAILED(timed.call(runner));
    for (size_t pass = 0; pass < passes; pass++) {
        if (timed.prepare)
            RETURN_IF_FAILED(timed.prepare(runner));
        current_callback_step(0);
        double start_s = clock_now_s();
        RETURN_IF_FAILED(timed.call(runner));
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
    const char *failure = runner->schedule.out_of_memory
                              ? "out of memory"
                              : time_passes(runner, whole.slices > 1,
                                            passes < MAX_PASSES ? passes : MAX_PASSES, timing);
    free(runner->schedule.steps);
    runner->schedule = whole;
    return failure;
}
