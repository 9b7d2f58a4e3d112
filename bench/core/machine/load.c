#include "load.h"

#include "metadata.h"
#include "sensors.h"
#include "support/clock.h"

/* The microbenchmark needs somewhere that it could write, or its arithmetic would be optimised
 * away. */
enum { SINK_BYTES = 4096 };

static const char *keep_busy(Device *gpu, void *sink, double seconds) {
    double end_s = clock_now_s() + seconds, flops = 0;
    do {
        RETURN_IF_FAILED(gpu->microbenchmark(gpu, CEILING_F32, sink, 0, &flops));
        RETURN_IF_FAILED(gpu->finish(gpu, STREAM_COMPUTE));
    } while (clock_now_s() < end_s);
    return NULL;
}

bool load_check(const Machine *machine, double seconds, Results *results, Error *error) {
    if (!machine_has_gpu(machine) || !sensors_is_open())
        return true;
    Device *gpu = machine->gpu;
    void *sink = NULL;
    const char *failure = gpu->allocate(gpu, MEMORY_DEVICE, SINK_BYTES, &sink);
    if (failure)
        return FAIL(error, EXIT_FAILED, "putting the GPU under load: %s", failure);
    failure = keep_busy(gpu, sink, seconds);
    bool checked = failure ? FAIL(error, EXIT_FAILED, "putting the GPU under load: %s", failure)
                           : metadata_add_under_load(results, error);
    gpu->release(gpu, MEMORY_DEVICE, sink);
    return checked;
}
