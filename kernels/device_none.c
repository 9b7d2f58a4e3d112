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

const char *device_open(int index, DeviceInfo *info) {
    return absent;
}

const char *device_open_libraries(void) {
    return absent;
}

void device_close(void) {}

void device_add_variants(BeRegistrar *registrar) {}

const char *device_free_bytes(size_t *bytes) {
    return absent;
}

const char *device_allocate(MemoryKind kind, size_t bytes, void **memory) {
    return absent;
}

void device_release(MemoryKind kind, void *memory) {}

const char *device_pin(void *memory, size_t bytes) {
    return absent;
}

void device_unpin(void *memory) {}

const char *device_bring_home(void *managed, size_t bytes) {
    return absent;
}

const char *device_fill(void *memory, int byte, size_t bytes) {
    return absent;
}

const char *device_copy(void *to, const void *from, size_t bytes, Direction direction) {
    return absent;
}

const char *device_queue_copy(Lane lane, void *to, const void *from, size_t bytes,
                              Direction direction) {
    return absent;
}

void *device_stream(Lane lane) {
    return NULL;
}

const char *device_signal(Lane lane, int event) {
    return absent;
}

const char *device_hold_lane(Lane lane, int event) {
    return absent;
}

const char *device_hold_host(int event) {
    return absent;
}

const char *device_finish(Lane lane) {
    return absent;
}

const char *device_finish_all(void) {
    return absent;
}

const char *device_probe(Probe probe, void *memory, size_t bytes, double *amount) {
    return absent;
}

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
