#include "sweep.h"

/* The workload's own sweep. */
static Sweep sweep_of(const Job *job) {
    const BeWorkload *workload = job->workload;
    return (Sweep){.job = *job,
                   .axis = workload->axis,
                   .first = workload->smallest,
                   .last = workload->largest,
                   .growth = workload->growth};
}

Job sweep_job(const Sweep *sweep, size_t position) {
    Job job = sweep->job;
    if (sweep->axis)
        settings_set(&job.settings, sweep->axis, short_text("%zu", position).text);
    return job;
}

/* An axis is a setting that takes a number, and gives it back in the params. */
static bool is_axis(const Sweep *sweep, Error *error) {
    Instance instance;
    Job job = sweep_job(sweep, sweep->first);
    bool described = instance_describe(&instance, &job, error);
    bool echoed = same(sweep->axis, "size")
                      ? instance.problem.items == sweep->first
                      : same(setting_in(instance.problem.params, sweep->axis).text,
                             short_text("%zu", sweep->first).text);
    instance_close(&instance);
    return described && (echoed || FAIL(error, EXIT_USAGE, "that is not a number here"));
}

static bool list_axes(const Job *job, const char *wanted, Error *error) {
    error_set(error, EXIT_USAGE, "--sweep %.40s: here %s can be swept along size, calls", wanted,
              job->workload->name);
    for (const char *const *option = job->workload->options; option && *option; option++)
        if (is_axis(&(Sweep){.job = *job, .axis = *option, .first = 1}, &(Error){0}))
            APPEND(error->message, ", %s", *option);
    return false;
}

bool sweep_along(const Job *job, const char *axis, Sweep *sweep, Error *error) {
    const BeWorkload *workload = job->workload;
    bool means_size =
        same(axis, workload->size_unit) || (same(axis, "m") && same(workload->name, "matmul"));
    *sweep = sweep_of(job);
    axis = means_size ? "size" : axis;
    if (same(axis, workload->axis)) {
        /* A product with its other edges fixed grows only as fast as its rows. */
        if (settings_get(&job->settings, "shape") ||
            (job->input_count > 0 && same(workload->name, "matmul")))
            *sweep = (Sweep){.job = *job, .axis = "size", .first = 1, .last = 1 << 26, .growth = 4};
        return true;
    }
    *sweep = (Sweep){.job = *job,
                     .axis = axis,
                     .first = 1,
                     .last = 1 << 26,
                     .growth = same(axis, "depth") ? 2 : 4};
    bool known = same(axis, "size") || same(axis, "calls") || workload_takes(workload, axis);
    return (known && is_axis(sweep, error)) || list_axes(job, axis, error);
}
