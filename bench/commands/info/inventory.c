#include "inventory.h"

#include "core/machine/metadata.h"
#include "core/machine/mig.h"
#include "core/machine/sensors.h"
#include "support/macros.h"

#include <math.h>

/* CUDA does not report the cores, and the usual guess of 128 for each multiprocessor is twice too
 * many for a V100, a T4 or an A100. */
double inventory_cores(const DeviceInfo *gpu) {
    static const struct {
        int first, last, cores_each;
    } generations[] = {{30, 37, 192}, {50, 53, 128}, {60, 60, 64},
                       {61, 62, 128}, {70, 80, 64},  {86, 121, 128}};
    int capability = 10 * gpu->major + gpu->minor;
    for (size_t i = 0; i < COUNT_OF(generations); i++)
        if (capability >= generations[i].first && capability <= generations[i].last)
            return (double)generations[i].cores_each * gpu->multiprocessors;
    return NAN;
}

static bool add_known(Results *metadata, const char *key, double value, Error *error) {
    return value > 0 && isfinite(value) ? metadata_add_number(metadata, key, value, error)
                                        : metadata_add(metadata, key, "unknown", error);
}

static bool add_identity(const DeviceInfo *gpu, const char *unusable, Results *metadata,
                         Error *error) {
    const char *slice = mig_profile(gpu->name);
    return metadata_add(metadata, "name", gpu->name, error) &&
           metadata_add(metadata, "usable", unusable ? "no" : "yes", error) &&
           metadata_add(metadata, "why_not", unusable ? unusable : "", error) &&
           metadata_add(metadata, "uuid",
                        short_string("%s-%s", slice ? "MIG" : "GPU", gpu->uuid).text, error) &&
           metadata_add(metadata, "pci_id", gpu->pci_id, error) &&
           metadata_add(metadata, "mig", slice ? slice : "no", error) &&
           metadata_add(metadata, "sensors", sensors_note(gpu->name), error) &&
           metadata_add(metadata, "driver", sensors_driver().text, error) &&
           metadata_add(metadata, "driver_supports", format_cuda_version(gpu->driver_version).text,
                        error) &&
           metadata_add(metadata, "runtime", format_cuda_version(gpu->runtime_version).text,
                        error) &&
           metadata_add(metadata, "compute_capability",
                        short_string("%d.%d", gpu->major, gpu->minor).text, error);
}

/* The peaks are rated, from the clocks: a core does one multiply-add a cycle, and the memory
 * moves data on both edges of its clock. */
static bool add_speeds(const DeviceInfo *gpu, Results *metadata, Error *error) {
    double f32_flops = 2e6 * inventory_cores(gpu) * gpu->clock_mhz;
    const struct {
        const char *key;
        double value;
    } numbers[] = {
        {"multiprocessors", gpu->multiprocessors},
        {"cores", inventory_cores(gpu)},
        {"clock_mhz", gpu->clock_mhz},
        {"memory_bytes", (double)gpu->memory_bytes},
        {"memory_clock_mhz", gpu->memory_clock_mhz},
        {"memory_bus_bits", gpu->bus_bits},
        {"l2_cache_bytes", (double)gpu->cache_bytes},
        {"rated_peak_f32_flops", f32_flops},
        {"rated_peak_f64_flops", f32_flops / gpu->f32_to_f64_ratio},
        {"rated_peak_bandwidth", 2e6 * gpu->memory_clock_mhz * gpu->bus_bits / 8},
        {"link_rated_generation", sensors_read(SENSOR_RATED_GENERATION)},
        {"link_rated_lanes", sensors_read(SENSOR_RATED_LANES)},
        {"link_generation", sensors_read(SENSOR_LINK_GENERATION)},
        {"link_lanes", sensors_read(SENSOR_LINK_LANES)},
        {"limit_watts", sensors_read(SENSOR_LIMIT_WATTS)},
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!add_known(metadata, numbers[i].key, numbers[i].value, error))
            return false;
    return true;
}

typedef struct {
    Results *metadata;
    Error *error;
    bool added;
} Listing;

static void add_property(void *context, const char *key, const char *value) {
    Listing *listing = context;
    listing->added = listing->added && metadata_add(listing->metadata, key, value, listing->error);
}

bool inventory_add_gpu(int index, Results *metadata, Error *error) {
    DeviceInfo gpu = {0};
    Device *device = NULL;
    const char *unusable = device_open(index, &gpu, &device);
    sensors_open(gpu.pci_id);
    Listing listing = {metadata, error,
                       add_identity(&gpu, unusable, metadata, error) &&
                           add_speeds(&gpu, metadata, error)};
    device_list_properties(index, add_property, &listing);
    if (!unusable)
        device->close(device);
    return listing.added;
}
