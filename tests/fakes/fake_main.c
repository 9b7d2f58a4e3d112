/* Sets the fake device up for the command line, which is linked beside this file. */
#include "fake_device.h"

#include <stdlib.h>

static double number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtod(text, NULL) : 0;
}

__attribute__((constructor)) static void set_up(void) {
    fake_reset(1);
    fake.context_s = number_in("FAKE_CONTEXT_S");
    fake.cold_gpu_s = number_in("FAKE_COLD_GPU_S");
    fake.waking_s = number_in("FAKE_WAKING_S");
    fake.first_plan_s = number_in("FAKE_FIRST_PLAN_S");
    fake.wait_s = number_in("FAKE_WAIT_S");
    fake.drift[BE_CPU] = number_in("FAKE_CPU_DRIFT");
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
