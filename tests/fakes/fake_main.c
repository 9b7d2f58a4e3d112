/* Sets the fake device up for the command line, which is linked beside this file. */
#include "core/measure/ceilings.h"
#include "fake_device.h"

#include <stdlib.h>

static double number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtod(text, NULL) : 0;
}

/* The linker sends calls of ceilings_measure here. Filling a gigabyte for the real CPU's ceilings
 * would take most of a test's time. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
__typeof__(ceilings_measure) __real_ceilings_measure, __wrap_ceilings_measure;

bool __wrap_ceilings_measure(const Machine *machine, CeilingEffort effort, bool again,
                             Results *results, Error *error) {
    const size_t max_bytes = 16 << 20;
    effort.max_bytes = effort.max_bytes < max_bytes ? effort.max_bytes : max_bytes;
    return __real_ceilings_measure(machine, effort, again, results, error);
}
/* NOLINTEND(bugprone-reserved-identifier) */

__attribute__((constructor)) static void set_up(void) {
    fake_reset(1);
    fake.context_s = number_in("FAKE_CONTEXT_S");
    fake.cold_gpu_s = number_in("FAKE_COLD_GPU_S");
    fake.waking_s = number_in("FAKE_WAKING_S");
    fake.first_plan_s = number_in("FAKE_FIRST_PLAN_S");
    fake.port_s = number_in("FAKE_PORT_S");
    fake.wait_s = number_in("FAKE_WAIT_S");
    fake.noise[BE_CPU].drift = number_in("FAKE_CPU_DRIFT");
    fake.launch_s += number_in("FAKE_MORE_LAUNCH_S");
    fake.gpu_s_a_work += number_in("FAKE_MORE_GPU_S_A_WORK");
    fake.real_time = true;
    fake.free_bytes = 32 << 20; /* so that its ceilings are soon measured */
    fake.gpu_is_wrong = getenv("FAKE_GPU_IS_WRONG") != NULL;
    fake.major = getenv("FAKE_IS_OLD") ? 7 : fake.major;
    fake.refusal = getenv("FAKE_REFUSAL");
    fake.name = getenv("FAKE_NAME");
    fake.pci_id = getenv("FAKE_PCI_ID");
}
