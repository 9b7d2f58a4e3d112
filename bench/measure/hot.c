#include "hot.h"

#include "machine/threads.h"
#include "phases.h"
#include "support/clock.h"

#include <math.h>

/* A CPU's first call this long is as good as a warm one. */
static const double long_call_s = 0.25;

static const char *take_samples(Runner *runner, Sampling sampling, bool with_phases,
                                Timing *timing) {
    RETURN_IF_FAILED(sampler_run(runner_subject(runner), sampling, &timing->samples));
    Interval median = samples_median(timing->samples);
    timing->median_s = median.value;
    timing->low_s = median.low;
    timing->high_s = median.high;
    if (!mode_has(runner->what.mode, MOVES_DATA))
        timing->compute_s = median.value;
    else if (with_phases)
        return measure_phases(runner, 1 + (size_t)(sampling.least_s / median.value), timing);
    return NULL;
}

/* The first check is of a call on poisoned memory. The second is of the last call, and catches a
 * variant that goes wrong only when it finds its own leavings. */
static bool time_and_check(Runner *runner, Sampling sampling, bool with_phases, double end_s,
                           Timing *timing) {
    if (!runner_call(runner, &timing->first_call_s) || !runner_verify(runner, &timing->error))
        return false;
    double call_s = timing->first_call_s, left_s = end_s - clock_now_s();
    if (runner->what.mode == MODE_HOST && call_s > long_call_s && call_s > left_s) {
        timing->samples = (Samples){1, {call_s}};
        timing->median_s = timing->low_s = timing->high_s = timing->compute_s = call_s;
        return true;
    }
    if (call_s * (double)(sampling.fewest_samples + 1) > left_s)
        sampling.fewest_samples = 1;
    threads_enter(runner_team(runner));
    const char *failure = take_samples(runner, sampling, with_phases, timing);
    threads_leave(runner_team(runner));
    double last_error = 0;
    bool right =
        runner_passes(runner, failure, STATUS_FAILED) && runner_verify(runner, &last_error);
    if (!(last_error <= timing->error))
        timing->error = last_error;
    return right;
}

Timing measure_hot(const Machine *machine, Fixture *fixture, Case what, Sampling sampling,
                   bool with_phases, double allowed_s) {
    double end_s = clock_now_s() + allowed_s;
    Timing timing = timing_for(&fixture->instance, what);
    Runner runner;
    if (!runner_open(&runner, machine, fixture, what, usual_chunking) ||
        !time_and_check(&runner, sampling, with_phases, end_s, &timing)) {
        double error = timing.error;
        timing = timing_for(&fixture->instance, what);
        timing.status = runner.status;
        timing.error = error;
        APPEND(timing.note, "%s", runner.cause);
    } else if (mode_has(what.mode, ON_GPU)) {
        timing.slices = runner.schedule.slices;
        timing.allocate_s = runner.allocate_s;
        timing.keep_s = runner.keep_up_s + runner.keep_down_s;
        timing.pin_s = mode_has(what.mode, PINS_HOST) ? fixture->gpu.pin_s : NAN;
    }
    runner_close(&runner);
    return timing;
}
