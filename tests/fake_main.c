/* Sets the fake device up for the command line, which is linked beside this file. */
#include "fake_device.h"

#include <stdlib.h>

__attribute__((constructor)) static void set_up(void) {
    fake_reset(1);
    const char *context_s = getenv("FAKE_CONTEXT_S");
    fake.context_s = context_s ? strtod(context_s, NULL) : 0;
    fake.real_time = true;
    fake.free_bytes = 32 << 20; /* so that its ceilings are soon measured */
    fake.gpu_is_wrong = getenv("FAKE_GPU_IS_WRONG") != NULL;
    fake.name = getenv("FAKE_NAME");
    fake.pci_id = getenv("FAKE_PCI_ID");
}
