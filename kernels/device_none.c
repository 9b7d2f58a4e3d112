/* The device layer of a build without CUDA: opening fails, so nothing else is ever reached. */
#include "device.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */

static const char *const absent =
    PUT_OFF ? "`make run` found none, and left the GPU side out (`make build` builds it)"
            : "this program was built without CUDA (put nvcc on the PATH and build again)";

int device_count(void) {
    return 0;
}

void device_list_properties(int index, DeviceLister *list, void *context) {}

const char *device_open(int index, DeviceInfo *info, Device **device) {
    return absent;
}

void device_add_variants(BeRegistrar *registrar) {}

void device_preload_cublas(void) {}

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
