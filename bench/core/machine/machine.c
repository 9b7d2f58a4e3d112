#include "machine.h"

#include "placement.h"
#include "plugin.h"
#include "support/clock.h"
#include "support/host.h"
#include "support/macros.h"
#include "threads.h"

bool machine_choose_build(const char *name, const CpuBuild **build, Error *error) {
    size_t count = 0;
    const CpuBuild *builds = cpu_builds(&count);
    ShortString usable = {""};
    for (size_t i = 0; i < count; i++) {
        if (!builds[i].supported())
            continue;
        if (!name || same(name, builds[i].name)) {
            *build = &builds[i];
            return true;
        }
        APPEND(usable.text, "%s%s", usable.text[0] ? ", " : "", builds[i].name);
    }
    return FAIL(error, EXIT_USAGE, "--isa %s: this processor runs %s", name, usable.text);
}

/* OpenBLAS maps a buffer for each CPU, and if it cannot, tries again for ever. */
static const char *lack_of_room(void) {
    return host_address_room_bytes() < 0x1p28 * (threads_cpu_count() + 1)
               ? "the limit on address space (ulimit -v) leaves too little for its buffers"
               : NULL;
}

/* A file with LAPACK and no CBLAS, as PyTorch's MKL is, serves the patterns alone. */
static bool load_blas(Machine *machine, const char *file, Error *error) {
    const char *no_room = lack_of_room();
    const char *failure = no_room ? no_room : cpu_blas_load(file, &machine->blas);
    SET_TEXT(machine->no_blas, "%s", failure ? failure : "");
    cpu_libraries_choose(file, no_room ? ~(unsigned)USES(LIBRARY_FFTW) : 0, no_room);
    if (!failure || !file)
        return true;
    if (no_room || !cpu_is_lapack(file))
        return FAIL(error, EXIT_USAGE, "--blas %s: %s", file, machine->no_blas);
    failure = cpu_blas_load(NULL, &machine->blas);
    SET_TEXT(machine->no_blas, "%s", failure ? failure : "");
    return true;
}

bool machine_open_cpu(Machine *machine, const MachineChoices *choices, Error *error) {
    *machine = (Machine){.threads = threads_start(choices->threads)};
    if (!machine_choose_build(choices->isa, &machine->build, error))
        return false;
    BeRegistrar *registrar = &machine->registry.registrar;
    registry_start(&machine->registry);
    cpu_plan_trials.processor = host_cpu_model();

    if (choices->blas && same(choices->blas, "none")) {
        SET_TEXT(machine->no_blas, "--blas none was given");
        cpu_libraries_choose(NULL, ~0U, "--blas none leaves out the CPU's libraries");
    } else if (!load_blas(machine, choices->blas, error)) {
        return false;
    }
    machine->registry.missing = machine->no_blas[0] ? USES(LIBRARY_CBLAS) : 0;
    for (size_t width = 0; width < COUNT_OF(machine->build->add_variants); width++)
        machine->build->add_variants[width](registrar);
    device_add_variants(registrar);
    *error = machine->registry.refusal;
    bool opened = error->status == EXIT_DONE;
    for (size_t i = 0; i < choices->plugins.count && opened; i++)
        opened = plugin_load(choices->plugins.values[i], &machine->registry, error);
    return opened;
}

const char *machine_grant_libraries(Device *gpu, unsigned traits) {
    gpu->granted = traits;
    for (Library library = 0; library < LIBRARY_COUNT; library++) {
        if (!(traits & ~gpu->started & USES(library)))
            continue;
        double start_s = clock_now_s();
        RETURN_IF_FAILED(gpu->start_library(gpu, library));
        gpu->library_s[library] = clock_now_s() - start_s;
        gpu->started |= USES(library);
    }
    return NULL;
}

static double cpu_library_s[LIBRARY_COUNT];

const char *machine_start_cpu_libraries(unsigned traits) {
    for (Library library = 0; library < LIBRARY_COUNT; library++) {
        if (!(traits & USES(library)) || library == LIBRARY_CBLAS)
            continue;
        double start_s = clock_now_s();
        RETURN_IF_FAILED(cpu_library_start(library));
        if (cpu_library_s[library] == 0)
            cpu_library_s[library] = clock_now_s() - start_s;
    }
    return NULL;
}

double machine_libraries_s(const Machine *machine, const BeVariant *variant) {
    double total_s = 0;
    for (Library library = 0; library < LIBRARY_COUNT; library++)
        if (variant->traits & USES(library))
            total_s +=
                variant->side == BE_GPU ? machine->gpu->library_s[library] : cpu_library_s[library];
    return total_s;
}

static double driver_s;

bool machine_sees_gpu(void) {
    double start_s = clock_now_s();
    bool sees = device_count() > 0;
    driver_s += clock_now_s() - start_s;
    return sees;
}

/* cuBLAS is started at once, because every machine.csv records what that costs. */
static const char *start_gpu(Machine *machine, int index) {
    DeviceInfo info;
    double start_s = clock_now_s();
    RETURN_IF_FAILED(device_open(index, &info, &machine->gpu));
    machine->context_s = driver_s + clock_now_s() - start_s;
    RETURN_IF_FAILED(machine_grant_libraries(machine->gpu, USES(LIBRARY_CUBLAS)));
    void *slots = NULL;
    start_s = clock_now_s();
    RETURN_IF_FAILED(
        placement_allocate_pinned(machine->gpu, (size_t)2 * RING_SLOTS * SLOT_BYTES, &slots));
    machine->slots_s = clock_now_s() - start_s;
    machine->slots = slots;
    return NULL;
}

bool machine_open_gpu(Machine *machine, const MachineChoices *choices, Error *error) {
    const char *failure =
        choices->cpu_only ? "--cpu-only was given" : start_gpu(machine, choices->device);
    SET_TEXT(machine->no_gpu, "%s", failure ? failure : "");
    if (failure)
        machine_close(machine);
    return !failure || !choices->require_gpu ||
           FAIL(error, EXIT_NO_GPU, "a GPU is required, but %s", failure);
}

void machine_close(Machine *machine) {
    if (!machine_has_gpu(machine))
        return;
    if (machine->slots)
        machine->gpu->release(machine->gpu, MEMORY_PINNED, machine->slots);
    machine->gpu->close(machine->gpu);
    machine->gpu = NULL;
    machine->slots = NULL;
}
