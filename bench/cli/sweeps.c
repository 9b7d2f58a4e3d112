#include "sweeps.h"

#include "input_flags.h"
#include "input_tables.h"
#include "io/arrays/input.h"
#include "io/dtype.h"

#include <stdlib.h>

static bool takes(const Workload *workload, const char *name) {
    return workload_option_named(workload, name).name || same(name, "size") ||
           same(name, "dtype") || same(name, "keep") || same(name, "calls") ||
           same(name, "situation");
}

/* Every option must suit every workload, so that none is silently left out. */
static bool check_fit(const Workload *workload, const Request *request, Error *error) {
    const char *unfit = NULL;
    if (request->model && !(workload->traits & TRAIT_TAKES_MODEL))
        unfit = "model";
    if (request->inputs.count && !(workload->base.traits & BE_TAKES_INPUT))
        unfit = "input";
    for (size_t i = 0; i < request->job.count; i++)
        if (!takes(workload, request->job.names[i]))
            unfit = request->job.names[i];
    if (unfit)
        return FAIL(error, EXIT_USAGE, "--%s does not apply to %s", unfit, workload->base.name);
    const char *sizing = option_setting_size(workload, &request->job);
    return !sizing || !settings_get(&request->job, "size") ||
           FAIL(error, EXIT_USAGE, "--%s and --size exclude each other", sizing);
}

static bool has_precisions(const Request *request, const Workload *workload) {
    return request->suites >> SUITE_OF_PRECISIONS & 1 && workload->precisions;
}

static bool is_implied(const Registry *registry, const Request *request, const Workload *workload) {
    if (request->machine.plugins.count > 0 &&
        (!request->suites || workload->suite == SUITE_PLUG_IN))
        return registry_is_extended(registry, workload);
    if (request->model)
        return workload->traits & TRAIT_TAKES_MODEL;
    /* The microbenchmarks serve the claims and the estimates, which are about hot calls only. */
    const char *situation = settings_get(&request->job, "situation");
    bool is_hot = !situation || same(situation, situation_names[SITUATION_HOT]);
    unsigned suites = request->suites ? request->suites : 1U << SUITE_CLASSIC;
    if (has_precisions(request, workload))
        return true;
    return suites >> workload->suite & 1 && (is_hot || !(workload->traits & TRAIT_MICROBENCHMARK));
}

static const Workload *stand_in_for(const Registry *registry, const Request *request,
                                    const Workload *named) {
    for (const Workload *other = registry->workloads;
         other < registry->workloads + registry->workload_count; other++)
        if (other->stands_for.workload && same(other->stands_for.workload, named->base.name) &&
            settings_get(&request->job, other->stands_for.option))
            return other;
    return named;
}

bool choose_workloads(const Registry *registry, const Request *request,
                      const Workload *chosen[MAX_WORKLOADS], size_t *count, Error *error) {
    *count = 0;
    if (request->suites && (request->workload_count > 0 || request->model))
        return FAIL(error, EXIT_USAGE, "--suite excludes --model and the names of workloads");
    for (size_t i = 0; i < registry->workload_count && request->workload_count == 0; i++)
        if (is_implied(registry, request, &registry->workloads[i]))
            chosen[(*count)++] = &registry->workloads[i];
    for (size_t i = 0; i < request->workload_count; i++) {
        const Workload *workload = NULL;
        if (!registry_find(registry, request->workloads[i], &workload, error))
            return false;
        workload = stand_in_for(registry, request, workload);
        size_t place = 0;
        while (place < *count && chosen[place] != workload)
            place++;
        if (place == *count)
            chosen[(*count)++] = workload;
    }
    for (size_t i = 0; i < *count; i++)
        if (!check_fit(chosen[i], request, error))
            return false;
    return true;
}

bool choose_one_workload(const Registry *registry, const Request *request,
                         const Workload **workload, Error *error) {
    const Workload *chosen[MAX_WORKLOADS];
    size_t count = 0;
    if (!choose_workloads(registry, request, chosen, &count, error))
        return false;
    if (count != 1)
        return FAIL(error, EXIT_USAGE, "ask needs a WORKLOAD; see `breakeven ask --help`");
    *workload = chosen[0];
    return true;
}

bool sweeps_read_files(const Registry *registry, const Request *request, Sweeps *sweeps,
                       Error *error) {
    sweeps->registry = registry;
    if (!input_flags_check(request, error) ||
        (request->model && !model_read(request->model, &sweeps->model, error)))
        return false;
    if (request->model && request->inputs.count == 0)
        model_prepare_drawing(&sweeps->model);
    if (request->inputs.count == 0)
        return true;
    for (size_t i = 0; i < request->inputs.count; i++)
        sweeps->inputs[i] = &sweeps->tables[i];
    const Workload *chosen[MAX_WORKLOADS];
    size_t count = 0;
    return choose_workloads(registry, request, chosen, &count, error) &&
           input_tables_read(request, chosen, count, &sweeps->model, sweeps->tables, error);
}

Job sweeps_job(const Sweeps *sweeps, const Request *request, const Workload *workload) {
    return (Job){.workload = workload,
                 .settings = request->job,
                 .input_count = request->inputs.count,
                 .inputs = sweeps->inputs,
                 .model = request->model ? &sweeps->model : NULL,
                 .seed = request->seed,
                 .registry = sweeps->registry};
}

static bool is_possible(const Sweep *sweep, Error *error) {
    Instance instance;
    Job job = sweep_job(sweep, sweep->first);
    bool possible =
        instance_describe(&instance, &job, error) && instance_has_room(&instance, error);
    instance_close(&instance);
    return possible;
}

static bool plan_sweep(const Request *request, const Job *job, Sweep *sweep, Error *error) {
    const Workload *workload = job->workload;
    if (!sweep_along(job, request->sweep ? request->sweep : workload->base.axis, sweep, error))
        return false;
    if (!request->sweep && (settings_get(&request->job, workload->base.axis) ||
                            option_setting_size(workload, &request->job)))
        sweep->axis = NULL;
    if (request->full && !(workload->traits & TRAIT_MICROBENCHMARK))
        sweep->last *= sweep->growth * sweep->growth;
    return is_possible(sweep, error);
}

/* An input file has its own type, so one series is enough for it. */
static bool add_sweep(Sweeps *sweeps, const Request *request, const Workload *workload,
                      const char *series, bool keeps_model, Error *error) {
    Job job = sweeps_job(sweeps, request, workload);
    job.settings = (Settings){0};
    settings_read(&job.settings, job.input_count ? "" : series);
    for (size_t i = 0; workload_option(workload, i).name; i++) {
        Option option = workload_option(workload, i);
        if (option.yields_to && settings_get(&request->job, option.yields_to))
            settings_remove(&job.settings, option.name);
    }
    if (keeps_model)
        settings_set(&job.settings, "keep", keep_names[KEEP_MODEL]);
    for (size_t i = 0; i < request->job.count; i++)
        settings_set(&job.settings, request->job.names[i], request->job.values[i]);
    /* An option may have made two of a workload's series the same. */
    for (const Sweep *other = sweeps->sweeps; other < sweeps->sweeps + sweeps->count; other++)
        if (other->job.workload == workload && settings_same(&other->job.settings, &job.settings))
            return true;
    if (sweeps->count == MAX_SWEEPS)
        return FAIL(error, EXIT_USAGE, "more than the limit of %d sweeps", MAX_SWEEPS);
    Sweep *sweep = &sweeps->sweeps[sweeps->count];
    bool planned = plan_sweep(request, &job, sweep, error);
    sweep->id = sweeps->count++;
    sweep->is_brief = keeps_model;
    sweep->needs_gpu =
        keeps_model || (!settings_get(&request->job, "dtype") &&
                        dtype_is_for_gpus(dtype_named(setting_in(series, "dtype").text)));
    return planned;
}

static bool add_sweeps_of(Sweeps *sweeps, const Request *request, const Workload *workload,
                          Error *error) {
    static const char *const only_one[] = {"", NULL};
    const char *const *usual = workload->base.series ? workload->base.series : only_one;
    bool is_in_own_suite =
        !has_precisions(request, workload) || request->suites >> workload->suite & 1;
    for (const char *const *series = usual; is_in_own_suite && *series; series++)
        if (!add_sweep(sweeps, request, workload, *series, false, error) ||
            (workload->traits & TRAIT_SERVES_MODEL &&
             !add_sweep(sweeps, request, workload, *series, true, error)))
            return false;
    for (size_t i = 0; has_precisions(request, workload) && workload->precisions[i]; i++)
        if (!add_sweep(sweeps, request, workload, workload->precisions[i], false, error))
            return false;
    return true;
}

bool sweeps_build(const Request *request, Sweeps *sweeps, Error *error) {
    const Workload *chosen[MAX_WORKLOADS];
    size_t count = 0;
    sweeps->sweeps = calloc(MAX_SWEEPS, sizeof(Sweep));
    if (!sweeps->sweeps)
        return FAIL_MEMORY(error);
    if (!choose_workloads(sweeps->registry, request, chosen, &count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!add_sweeps_of(sweeps, request, chosen[i], error))
            return false;
    return true;
}

void sweeps_drop_those_needing_gpu(Sweeps *sweeps, const Machine *machine) {
    size_t kept = 0;
    for (size_t i = 0; i < sweeps->count; i++) {
        if (sweeps->sweeps[i].needs_gpu && !machine_has_gpu(machine))
            continue;
        sweeps->sweeps[kept] = sweeps->sweeps[i];
        sweeps->sweeps[kept].id = kept;
        kept++;
    }
    sweeps->count = kept;
}

void sweeps_free(Sweeps *sweeps) {
    free(sweeps->sweeps);
    for (size_t i = 0; i < MAX_REPEATS; i++)
        input_free(&sweeps->tables[i]);
    model_free(&sweeps->model);
}
