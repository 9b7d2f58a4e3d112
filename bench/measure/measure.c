#include "measure.h"

#include "gpu.h"
#include "machine/threads.h"
#include "support/dtype.h"

#include <math.h>

Timing timing_for(const Instance *instance, Case what) {
    Timing timing = timing_blank();
    APPEND(timing.workload, "%s", instance->workload->name);
    APPEND(timing.params, "%s", instance->problem.params);
    APPEND(timing.variant, "%s", what.variant->name);
    APPEND(timing.size_unit, "%s", instance->workload->size_unit);
    APPEND(timing.work_unit, "%s", instance->workload->work_unit);
    timing.size = instance->problem.items;
    timing.side = what.variant->side;
    timing.mode = what.mode;
    timing.threads = (size_t)what.threads;
    timing.work = instance->problem.work;
    timing.bytes_in = instance_bytes(instance, BE_IN, 0);
    timing.bytes_out = instance_bytes(instance, BE_OUT, 0);
    bool moves = what.mode != MODE_HOST && what.mode != MODE_RESIDENT;
    timing.bytes_up = moves ? instance_bytes(instance, BE_IN, ROLE_KEPT) : 0;
    timing.bytes_down = moves ? instance_bytes(instance, BE_OUT, ROLE_KEPT) : 0;
    return timing;
}

Case case_of_timing(const Machine *machine, const BeWorkload *workload, const Timing *timing) {
    BeDtype dtype = dtype_named(setting_in(timing->params, "dtype").text);
    return (Case){
        registry_variant(&machine->registry, workload, dtype, timing->side, timing->variant),
        timing->mode, (int)timing->threads};
}

static const char *take_samples(Trial *trial, Sampling sampling, bool with_phases, Timing *timing) {
    const char *failure = sampler_run(trial_subject(trial), sampling, &timing->samples);
    if (failure)
        return failure;
    Interval median = samples_median(timing->samples);
    timing->median_s = median.value;
    timing->low_s = median.low;
    timing->high_s = median.high;
    if (trial->what.mode == MODE_HOST || trial->what.mode == MODE_RESIDENT) {
        timing->compute_s = median.value;
    } else if (with_phases) {
        double phases_s[3] = {0};
        failure = gpu_time_phases(trial, 1 + (size_t)(sampling.least_s / median.value), phases_s);
        timing->upload_s = phases_s[0];
        timing->compute_s = phases_s[1];
        timing->download_s = phases_s[2];
    }
    return failure;
}

static Setback first_call(Trial *trial, Timing *timing) {
    Setback setback =
        setback_if(sampler_time(trial_subject(trial), 1, &timing->first_call_s), STATUS_FAILED);
    return setback.cause ? setback : trial_verify(trial, &timing->error);
}

const char *measure_call_once(const Machine *machine, Instance *instance, Case what) {
    Trial trial;
    Setback setback = trial_open(&trial, machine, instance, what, usual_chunking);
    setback = setback.cause ? setback : first_call(&trial, &(Timing){0});
    trial_close(&trial);
    return setback.cause;
}

/* The first check is of a call on poisoned memory. The second is of the last call, and catches a
 * variant that goes wrong only when it finds its own leavings. */
static Setback run_trial(Trial *trial, Sampling sampling, bool with_phases, Timing *timing) {
    Setback setback = first_call(trial, timing);
    if (setback.cause)
        return setback;
    threads_enter(trial_team(trial));
    setback = setback_if(take_samples(trial, sampling, with_phases, timing), STATUS_FAILED);
    threads_leave(trial_team(trial));
    double last_error = 0;
    if (!setback.cause)
        setback = trial_verify(trial, &last_error);
    timing->error = last_error <= timing->error ? timing->error : last_error;
    return setback;
}

Timing measure_case(const Machine *machine, Instance *instance, Case what, Sampling sampling,
                    bool with_phases) {
    Timing timing = timing_for(instance, what);
    Trial trial;
    Setback setback = trial_open(&trial, machine, instance, what, usual_chunking);
    if (!setback.cause)
        setback = run_trial(&trial, sampling, with_phases, &timing);
    if (setback.cause) {
        double error = timing.error;
        timing = timing_for(instance, what);
        timing.status = setback.status;
        timing.error = error;
        APPEND(timing.note, "%s", setback.cause);
    } else if (what.mode != MODE_HOST) {
        timing.slices = trial.schedule.slices;
        timing.allocate_s = trial.allocate_s;
        timing.keep_s = trial.keep_up_s + trial.keep_down_s;
        timing.pin_s =
            what.mode == MODE_PINNED || what.mode == MODE_OVERLAPPED ? instance->pin_s : NAN;
    }
    trial_close(&trial);
    return timing;
}
