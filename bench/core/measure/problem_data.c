#include "problem_data.h"

#include "support/clock.h"

#include <stdlib.h>

bool problem_data_open(ProblemData *problem_data, const Job *job, Error *error) {
    *problem_data = (ProblemData){0};
    return instance_describe(&problem_data->instance, job, error);
}

bool problem_data_fill(ProblemData *problem_data, Error *error) {
    Instance *instance = &problem_data->instance;
    if (problem_data->reference.values)
        return true;
    double start_s = clock_now_s();
    if (!instance_fill(instance, error))
        return false;
    problem_data->fill_s = clock_now_s() - start_s;
    problem_data->reference.values =
        aligned_alloc(GUARD_BYTES, instance->sets * instance_reference_bytes(instance));
    return problem_data->reference.values || FAIL_MEMORY(error);
}

double problem_data_setup_s(const ProblemData *problem_data) {
    return problem_data->fill_s + problem_data->reference.work_s;
}

void problem_data_close(ProblemData *problem_data) {
    gpu_memory_free(&problem_data->gpu, &problem_data->instance);
    free(problem_data->cpu.scratch);
    free(problem_data->reference.values);
    instance_close(&problem_data->instance);
    *problem_data = (ProblemData){0};
}
