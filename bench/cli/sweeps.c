#include "sweeps.h"

#include "inputs/input.h"

#include <stdlib.h>

static bool takes(const BeWorkload *workload, const char *name) {
    for (const char *const *option = workload->options; option && *option; option++)
        if (same(*option, name))
            return true;
    return same(name, "size") || same(name, "dtype");
}

/* Every option must suit every workload, so that none is silently left out. */
static bool check_fit(const BeWorkload *workload, const Options *options, Error *error) {
    const char *unfit =
        options->inputs.count && !(workload->traits & BE_TAKES_INPUT) ? "input" : NULL;
    for (size_t i = 0; i < options->job.count; i++)
        unfit = takes(workload, options->job.names[i]) ? unfit : options->job.names[i];
    if (unfit)
        return fail(error, EXIT_USAGE, "--%s does not apply to %s", unfit, workload->name);
    return !settings_get(&options->job, "shape") || !settings_get(&options->job, "size") ||
           fail(error, EXIT_USAGE, "--shape and --size exclude each other");
}

bool choose_workloads(const Registry *registry, const Options *options,
                      const BeWorkload *chosen[MOST_WORKLOADS], size_t *count, Error *error) {
    *count = 0;
    for (size_t i = 0; i < (options->word_count ? options->word_count : registry->workload_count);
         i++) {
        const BeWorkload *workload = options->word_count ? NULL : registry->workloads[i];
        if (!workload && !registry_find(registry, options->words[i], &workload, error))
            return false;
        if (!check_fit(workload, options, error))
            return false;
        size_t place = 0;
        while (place < *count && chosen[place] != workload)
            place++;
        chosen[place] = workload;
        *count += place == *count;
    }
    return true;
}

static bool is_possible(const Sweep *sweep, Error *error) {
    Instance instance;
    bool possible = instance_describe(&instance, &sweep->job, error) &&
                    (sweep->axis || instance_has_room(&instance, error));
    instance_close(&instance);
    return possible;
}

static bool add_sweep(Sweeps *sweeps, const Options *options, const BeWorkload *workload,
                      const char *series, PaceKind kind, Error *error) {
    Sweep sweep = {{.workload = workload,
                    .input_count = options->inputs.count,
                    .inputs = sweeps->inputs,
                    .seed = options->seed},
                   workload->axis,
                   workload->smallest,
                   workload->largest};
    settings_read(&sweep.job.settings, series);
    for (size_t i = 0; i < options->job.count; i++)
        settings_set(&sweep.job.settings, options->job.names[i], options->job.values[i]);
    if (kind == PACE_ONE_CASE || settings_get(&options->job, workload->axis) ||
        settings_get(&options->job, "shape"))
        sweep.axis = NULL;
    if (kind == PACE_FULL && !(workload->traits & BE_PROBE))
        sweep.last *= workload->growth * workload->growth;
    /* An option may have made two of a workload's series the same. */
    for (const Sweep *other = sweeps->sweeps; other < sweeps->sweeps + sweeps->count; other++)
        if (other->job.workload == workload &&
            settings_same(&other->job.settings, &sweep.job.settings))
            return true;
    if (sweeps->count == MOST_SWEEPS)
        return fail(error, EXIT_USAGE, "more than the limit of %d sweeps", MOST_SWEEPS);
    sweeps->sweeps[sweeps->count++] = sweep;
    return is_possible(&sweep, error);
}

bool sweeps_build(const Registry *registry, const Options *options, PaceKind kind, Sweeps *sweeps,
                  Error *error) {
    static const char *const only_one[] = {"", NULL};
    const BeWorkload *chosen[MOST_WORKLOADS];
    size_t count = 0;
    *sweeps = (Sweeps){.sweeps = calloc(MOST_SWEEPS, sizeof(Sweep))};
    if (!sweeps->sweeps)
        return fail_memory(error);
    if (!choose_workloads(registry, options, chosen, &count, error))
        return false;

    for (size_t i = 0; i < options->inputs.count; i++) {
        sweeps->inputs[i] = &sweeps->tables[i];
        if (!input_read(options->inputs.values[i], &sweeps->tables[i], error))
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        const char *const *series =
            chosen[i]->series && kind != PACE_ONE_CASE ? chosen[i]->series : only_one;
        for (; *series; series++)
            if (!add_sweep(sweeps, options, chosen[i], *series, kind, error))
                return false;
    }
    return true;
}

void sweeps_free(Sweeps *sweeps) {
    free(sweeps->sweeps);
    for (size_t i = 0; i < MOST_REPEATS; i++)
        input_free(&sweeps->tables[i]);
}
