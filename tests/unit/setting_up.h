/* Steps that a test cannot go on without. */
#ifndef TESTS_SETTING_UP_H
#define TESTS_SETTING_UP_H

#include "core/measure/trial.h"
#include "core/plan/plan.h"

#include <stdlib.h>

static Error error;

static inline void need(bool done) {
    if (!done) {
        fprintf(stderr, "could not set up: %s\n", error.message);
        exit(1);
    }
}

static inline void open_machine_with(Machine *machine, bool cpu_only, const char *blas) {
    MachineChoices choices = {.threads = 2, .cpu_only = cpu_only, .blas = blas};
    need(machine_open_cpu(machine, &choices, &error) &&
         machine_open_gpu(machine, &choices, &error));
}

static inline void open_machine(Machine *machine, bool cpu_only) {
    open_machine_with(machine, cpu_only, "none");
}

static inline void open_problem_data(ProblemData *problem_data, const Machine *machine,
                                     const char *workload, const char *settings,
                                     const BeTable *input) {
    Job job = {
        .seed = 7, .input_count = input != NULL, .inputs = &input, .registry = &machine->registry};
    settings_read(&job.settings, settings);
    need(registry_find(&machine->registry, workload, &job.workload, &error) &&
         problem_data_open(problem_data, &job, &error) && problem_data_fill(problem_data, &error));
}

static inline Case case_of(const Machine *machine, const ProblemData *problem_data,
                           const char *variant, Mode mode) {
    return (Case){registry_variant(&machine->registry, problem_data->instance.workload,
                                   problem_data->instance.problem.dtype,
                                   mode == MODE_HOST ? BE_CPU : BE_GPU, variant),
                  mode, mode == MODE_HOST || mode_uses_threads(mode) ? machine->threads : 0};
}

static inline void call_once(Runner *runner) {
    double seconds = 0;
    need(runner_call(runner, &seconds) || FAIL(&error, EXIT_FAILED, "%s", runner->cause));
}

static inline bool plan_run(Run *run, const Sweep *sweeps, size_t count, Error *failure) {
    return plan_end(run, plan_begin(run, failure) && plan_measure(run, sweeps, count, failure),
                    failure);
}

#endif
