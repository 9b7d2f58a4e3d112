#include "fixture.h"

#include "support/clock.h"

#include <stdlib.h>

bool fixture_open(Fixture *fixture, const Job *job, Error *error) {
    *fixture = (Fixture){0};
    return instance_describe(&fixture->instance, job, error);
}

bool fixture_fill(Fixture *fixture, Error *error) {
    Instance *instance = &fixture->instance;
    if (fixture->reference.values)
        return true;
    double start_s = clock_now_s();
    if (!instance_fill(instance, error))
        return false;
    fixture->fill_s = clock_now_s() - start_s;
    fixture->reference.values =
        aligned_alloc(GUARD_BYTES, instance->sets * instance_reference_bytes(instance));
    return fixture->reference.values || FAIL_MEMORY(error);
}

double fixture_setup_s(const Fixture *fixture) {
    return fixture->fill_s + fixture->reference.work_s;
}

void fixture_close(Fixture *fixture) {
    gpu_memory_free(&fixture->gpu, &fixture->instance);
    free(fixture->cpu.scratch);
    free(fixture->reference.values);
    instance_close(&fixture->instance);
    *fixture = (Fixture){0};
}
