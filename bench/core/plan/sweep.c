#include "sweep.h"

#include <math.h>

/* The workload's own sweep. */
static Sweep sweep_of(const Job *job) {
    const BeWorkload *workload = &job->workload->base;
    return (Sweep){.job = *job,
                   .axis = workload->axis,
                   .first = workload->smallest,
                   .last = workload->largest,
                   .growth = workload->growth};
}

Job sweep_job(const Sweep *sweep, size_t position) {
    Job job = sweep->job;
    if (sweep->axis)
        settings_set(&job.settings, sweep->axis, short_string("%zu", position).text);
    return job;
}

/* NaN if there is no such problem. */
static double work_a_byte_at(const Sweep *sweep, size_t position) {
    Instance instance;
    Job job = sweep_job(sweep, position);
    double ratio =
        instance_describe(&instance, &job, &(Error){0})
            ? instance.problem.work / instance_bytes(&instance, BE_IN | BE_OUT, ROLE_KEPT)
            : NAN;
    instance_close(&instance);
    return ratio;
}

bool work_grows_like_bytes(const Job *job, const char *axis, size_t position) {
    Sweep sweep = {.job = *job, .axis = axis};
    return job->input_count == 0 &&
           work_a_byte_at(&sweep, 4 * position) < 1.1 * work_a_byte_at(&sweep, position);
}

/* An axis is a setting that takes a number, and gives it back in the params. */
static bool is_axis(const Sweep *sweep, Error *error) {
    CaseKey key;
    Job job = sweep_job(sweep, sweep->first);
    return key_of_job(&job, &key, error) && (key_position(&key, sweep->axis) == sweep->first ||
                                             FAIL(error, EXIT_USAGE, "that is not a number here"));
}

static bool list_axes(const Job *job, const char *wanted, Error *error) {
    error_set(error, EXIT_USAGE, "--sweep %.40s: here %s can be swept along size, calls", wanted,
              job->workload->base.name);
    for (size_t i = 0; workload_option(job->workload, i).name; i++) {
        Sweep sweep = {.job = *job, .axis = workload_option(job->workload, i).name, .first = 1};
        if (is_axis(&sweep, &(Error){0}))
            APPEND(error->message, ", %s", sweep.axis);
    }
    return false;
}

bool sweep_along(const Job *job, const char *axis, Sweep *sweep, Error *error) {
    const Workload *workload = job->workload;
    if (same(axis, workload->base.size_unit) ||
        (workload->size_alias && same(axis, workload->size_alias)))
        axis = "size";
    Option option = workload_option_named(workload, axis);
    *sweep = (Sweep){.job = *job,
                     .axis = axis,
                     .first = 1,
                     .last = 1 << 26,
                     .growth = option.growth ? option.growth : 4};
    if (same(axis, workload->base.axis)) {
        /* With its other edges fixed, a problem grows only as fast as its rows. */
        bool fixed = option_setting_size(workload, &job->settings) ||
                     (job->input_count > 0 && workload->traits & TRAIT_SIZE_IS_EDGE);
        if (!fixed)
            *sweep = sweep_of(job);
        return true;
    }
    bool known = same(axis, "size") || same(axis, "calls") || option.name;
    return (known && is_axis(sweep, error)) || list_axes(job, axis, error);
}
