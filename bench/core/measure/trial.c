#include "trial.h"

#include "phases.h"
#include "situation.h"
#include "support/clock.h"

#include <math.h>

/* A CPU's first call this long is as good as a warm one. */
static const double long_call_s = 0.25;

static const char *take_samples(Runner *runner, Sampling sampling, bool with_phases,
                                Timing *timing) {
    TimedCall timed = situation_timed_call(runner);
    timed.known_s = timed.skips_warm_up ? 0 : timing->first_call_s;
    RETURN_IF_FAILED(sampler_run(timed, sampling, &timing->samples));
    Interval median = samples_median(timing->samples);
    timing->median_s = median.value;
    timing->low_s = median.low;
    timing->high_s = median.high;
    if (!mode_has(runner->what.mode, MOVES_DATA))
        timing->compute_s = median.value;
    else if (with_phases)
        return measure_phases(runner,
                              timed.skips_warm_up ? timing->samples.count
                                                  : 1 + (size_t)(sampling.min_s / median.value),
                              timing);
    return NULL;
}

static bool call_first(Runner *runner, Trial trial, Timing *timing) {
    bool places_team = !trial.is_first && runner_team(runner) > 0;
    if (places_team)
        runner_enter(runner);
    bool called = runner_call(runner, &timing->first_call_s);
    if (places_team)
        runner_leave(runner);
    return called && runner_verify(runner, &timing->error);
}

static bool first_call_is_enough(const Runner *runner, Trial trial, double call_s, double left_s) {
    bool is_hot = runner->instance->key.situation == SITUATION_HOT;
    return runner->what.mode == MODE_HOST &&
           ((is_hot && call_s > trial.single_call_s) || (call_s > long_call_s && call_s > left_s));
}

/* Ending our idle threads also ends those of a library that is built on OpenMP. Hot calls restart
 * them in the warm-up, and the other situations need this extra call. */
static const char *start_own_threads(Runner *runner, double call_s) {
    bool needs_call = runner->what.mode == MODE_HOST && runner_team(runner) == 0 &&
                      runner->instance->key.situation != SITUATION_HOT && call_s < long_call_s;
    return needs_call ? sampler_time(runner_timed_call(runner), 1, &call_s) : NULL;
}

/* The first check is of a call on poisoned memory. The second is of the last call, and catches a
 * variant that goes wrong only on memory that an earlier call has written. A plug-in's outputs are
 * poisoned in between, in case only its first call does the work. `check` does so for ours. */
static bool time_and_check(Runner *runner, Trial trial, double end_s, Timing *timing) {
    if (!call_first(runner, trial, timing))
        return false;
    double call_s = timing->first_call_s, left_s = end_s - clock_now_s();
    if (first_call_is_enough(runner, trial, call_s, left_s)) {
        timing->samples = (Samples){1, {call_s}};
        timing->median_s = timing->low_s = timing->high_s = timing->compute_s = call_s;
        return true;
    }
    if (call_s * (double)(trial.sampling.min_samples + 1) > left_s)
        trial.sampling.min_samples = 1;
    if (runner->what.variant->traits & VARIANT_FOREIGN && !runner_poison_outputs(runner))
        return false;
    runner_enter(runner);
    const char *failure = start_own_threads(runner, call_s);
    if (!failure)
        failure = take_samples(runner, trial.sampling, trial.is_first, timing);
    runner_leave(runner);
    double last_error = 0;
    bool right =
        runner_passes(runner, failure, STATUS_FAILED) && runner_verify(runner, &last_error);
    if (!(last_error <= timing->error))
        timing->error = last_error;
    return right;
}

Timing measure_trial(const Machine *machine, ProblemData *problem_data, Case what, Trial trial) {
    double end_s = clock_now_s() + trial.allowed_s;
    Timing timing = timing_for(&problem_data->instance, what);
    Runner runner;
    if (!runner_open(&runner, machine, problem_data, what, usual_chunking) ||
        !time_and_check(&runner, trial, end_s, &timing)) {
        double error = timing.error;
        timing = timing_for(&problem_data->instance, what);
        timing.status = runner.status;
        timing.error = error;
        APPEND(timing.note, "%s", runner.cause);
    } else if (mode_has(what.mode, ON_GPU)) {
        timing.slices = runner.schedule.slices;
        timing.allocate_s = runner.allocate_s;
        timing.keep_s = runner.keep_up_s + runner.keep_down_s;
        timing.pin_s = mode_has(what.mode, PINS_HOST) ? problem_data->gpu.pin_s : NAN;
    }
    timing.plan_s = timing.status == STATUS_OK ? runner.plan_s : NAN;
    if (timing.traits & TRAIT_HOST_NEEDS_RESULT && timing.status == STATUS_OK)
        APPEND(timing.note, "the host needs each result to go on, which a queue leaves out");
    runner_close(&runner);
    return timing;
}
