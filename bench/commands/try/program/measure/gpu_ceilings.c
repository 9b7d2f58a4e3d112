#include "gpu_ceilings.h"

#include "cli/folder.h"
#include "core/measure/ceilings.h"
#include "support/clock.h"

#include <errno.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const CeilingEffort effort = {.max_bytes = 256 << 20, .each_s = 0.004};
static const GpuCeilings unknown = {
    .start_s = NAN, .launch_s = NAN, .f32_flops = NAN, .f64_flops = NAN, .bytes_a_second = NAN};

static void read_model(const MachineModel *model, GpuCeilings *ceilings) {
    ceilings->launch_s = model->launch_s;
    ceilings->f32_flops = peak_flops(model, BE_GPU, BE_F32);
    ceilings->f64_flops = peak_flops(model, BE_GPU, BE_F64);
    ceilings->bytes_a_second =
        fmax(ceiling_of(model, BE_GPU, "read", 0, 0), ceiling_of(model, BE_GPU, "copy", 0, 0));
}

typedef struct {
    LongString no_gpu;
    GpuCeilings ceilings;
    double done_at_s; /* after which the process only ends, and the driver closes the GPU */
} Reply;

static void measure(const MachineChoices *choices, Reply *reply) {
    Machine machine;
    Analysis analysis = {0};
    Error error = {0};
    MachineChoices gpu_alone = {.threads = 1, .device = choices->device, .blas = "none"};
    if (!machine_open_cpu(&machine, &gpu_alone, &error) ||
        !machine_open_gpu(&machine, &gpu_alone, &error)) {
        SET_TEXT(reply->no_gpu.text, "%s", error.message);
        return;
    }
    SET_TEXT(reply->no_gpu.text, "%s", machine.no_gpu);
    if (!machine_has_gpu(&machine))
        return;
    reply->ceilings.name = short_string("%s", machine.gpu->info.name);
    reply->ceilings.start_s = machine.context_s;
    if (ceilings_measure(&machine, effort, false, &analysis.results, &error) &&
        analysis_build(&analysis, &error))
        read_model(&analysis.model, &reply->ceilings);
    else
        text_print_wrapped(stderr, "No bound for a hand-tuned port: ", error.message);
    reply->done_at_s = system_clock_s();
}

/* In a process of its own, so that no context is held while the program runs. */
static bool measure_apart(const MachineChoices *choices, Findings *findings, Error *error) {
    Reply *reply =
        mmap(NULL, sizeof *reply, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (reply == MAP_FAILED)
        return FAIL_MEMORY(error);
    *reply = (Reply){{"the process that was to open it did not finish"}, unknown, NAN};
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        measure(choices, reply);
        _exit(EXIT_DONE);
    }
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    findings->no_gpu = reply->no_gpu;
    findings->ceilings = reply->ceilings;
    findings->ceilings.start_s += system_clock_s() - reply->done_at_s;
    munmap(reply, sizeof *reply);
    return true;
}

/* Without --machine it is no error that there are no stored results, as on another node. */
static bool read_recorded(const char *recorded, GpuCeilings *ceilings, Error *error) {
    Analysis machine;
    if (!folder_open_machine(recorded, folder_recorded(), &machine, error))
        return !recorded;
    ceilings->name = short_string("%s", results_metadata(&machine.results, "gpu"));
    ceilings->date = short_string("%.10s", results_metadata(&machine.results, "date"));
    ceilings->start_s = machine.model.context_s;
    read_model(&machine.model, ceilings);
    analysis_close(&machine);
    return true;
}

bool gpu_ceilings_find(const MachineChoices *choices, const char *recorded, Findings *findings,
                       Error *error) {
    findings->ceilings = unknown;
    SET_TEXT(findings->no_gpu.text, "--cpu-only was given");
    if (!choices->cpu_only && !measure_apart(choices, findings, error))
        return false;
    if (findings_have_gpu(findings))
        return true;
    if (choices->require_gpu)
        return FAIL(error, EXIT_NO_GPU, "a GPU is required, but %s", findings->no_gpu.text);
    return read_recorded(recorded, &findings->ceilings, error);
}
