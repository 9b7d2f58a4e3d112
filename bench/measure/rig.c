#include "rig.h"

#include "host.h"
#include "schedule.h"
#include "support/clock.h"
#include "threads.h"
#include "workloads/plugin.h"

static bool choose_build(Rig *rig, const char *name, Error *error) {
    size_t count = 0;
    const CpuBuild *builds = cpu_builds(&count);
    Short usable = {""};
    for (size_t i = 0; i < count; i++) {
        if (!builds[i].supported())
            continue;
        if (!name || same(name, builds[i].name)) {
            rig->build = &builds[i];
            return true;
        }
        APPEND(usable.text, "%s%s", usable.text[0] ? ", " : "", builds[i].name);
    }
    return fail(error, EXIT_USAGE, "--isa %s: this processor runs %s", name, usable.text);
}

/* OpenBLAS maps a buffer for each CPU, and if it cannot, tries again for ever. */
static const char *load_blas(Rig *rig, const char *file) {
    if (host_address_room_bytes() < 0x1p28 * (threads_cpu_count() + 1))
        return "the limit on address space (ulimit -v) leaves too little for its buffers";
    return cpu_blas_load(file, &rig->registry.registrar, &rig->blas);
}

bool rig_open_cpu(Rig *rig, const RigChoices *choices, Error *error) {
    *rig = (Rig){.threads = threads_start(choices->threads)};
    if (!choose_build(rig, choices->isa, error))
        return false;
    BeRegistrar *registrar = &rig->registry.registrar;
    registry_start(&rig->registry);

    for (size_t width = 0; width < COUNT_OF(rig->build->add_variants); width++)
        rig->build->add_variants[width](registrar);
    bool declined = choices->blas && same(choices->blas, "none");
    const char *failure = declined ? "--blas none was given" : load_blas(rig, choices->blas);
    if (failure && choices->blas && !declined)
        return fail(error, EXIT_USAGE, "--blas %s: %s", choices->blas, failure);
    SET_TEXT(rig->no_blas, "%s", failure ? failure : "");
    device_add_variants(registrar);
    *error = rig->registry.refusal;
    bool opened = error->status == EXIT_DONE;
    for (size_t i = 0; i < choices->plugins.count && opened; i++)
        opened = plugin_load(choices->plugins.values[i], &rig->registry, error);
    return opened;
}

static const char *start_gpu(Rig *rig, int index) {
    double start_s = clock_now_s();
    const char *failure = device_open(index, &rig->gpu);
    if (failure)
        return failure;
    rig->context_s = clock_now_s() - start_s;
    failure = device_open_libraries();
    rig->libraries_s = clock_now_s() - start_s - rig->context_s;
    void *slots = NULL;
    if (!failure)
        failure = device_allocate(MEMORY_PINNED, (size_t)2 * RING_SLOTS * SLOT_BYTES, &slots);
    rig->slots_s = clock_now_s() - start_s - rig->context_s - rig->libraries_s;
    rig->slots = failure ? NULL : slots;
    return failure;
}

bool rig_open_gpu(Rig *rig, const RigChoices *choices, Error *error) {
    const char *failure =
        choices->cpu_only ? "--cpu-only was given" : start_gpu(rig, choices->device);
    SET_TEXT(rig->no_gpu, "%s", failure ? failure : "");
    return !failure || !choices->require_gpu ||
           fail(error, EXIT_NO_GPU, "a GPU is required, but %s", failure);
}

void rig_close(Rig *rig) {
    if (!rig_has_gpu(rig))
        return;
    device_release(MEMORY_PINNED, rig->slots);
    device_close();
    rig->slots = NULL;
}
