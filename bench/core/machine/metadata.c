#include "metadata.h"

#include "build_facts.h"
#include "mig.h"
#include "placement.h"
#include "sensors.h"
#include "support/host.h"
#include "support/macros.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

bool metadata_add(Results *results, const char *key, const char *value, Error *error) {
    MetadataEntry entry = {"", ""};
    APPEND(entry.key, "%s", key);
    APPEND(entry.value, "%s", value);
    return !*value || results_add(results, TABLE_METADATA, &entry, error);
}

bool metadata_add_number(Results *results, const char *key, double value, Error *error) {
    return !isfinite(value) ||
           metadata_add(results, key, short_string("%.*g", value >= 1e4 ? 15 : 4, value).text,
                        error);
}

static bool add_build(Results *results, Error *error) {
    char date[32] = "";
    time_t now = time(NULL);
    struct tm parts;
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    return metadata_add(results, "date", date, error) &&
           metadata_add(results, "version", BUILD_VERSION, error) &&
           metadata_add(results, "commit", BUILD_COMMIT, error) &&
           metadata_add(results, "compiler", BUILD_COMPILER, error) &&
           metadata_add(results, "flags", BUILD_FLAGS, error) &&
           metadata_add(results, "cuda_compiler", BUILD_CUDA, error);
}

static bool add_cpu(const Machine *machine, Results *results, Error *error) {
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    ShortString pages = file_value("/sys/kernel/mm/transparent_hugepage/enabled", "");
    const char *chosen = strchr(pages.text, '[');
    pages = chosen ? short_string("%.*s", (int)strcspn(chosen + 1, "]"), chosen + 1) : pages;
    return metadata_add(results, "host", host, error) &&
           metadata_add(results, "cpu", host_cpu_model().text, error) &&
           metadata_add(results, "cpu_isa", machine->build->name, error) &&
           metadata_add_number(results, "cpu_count", threads_cpu_count(), error) &&
           metadata_add_number(results, "cpu_cores", threads_core_count(), error) &&
           (isinf(host_cpu_quota())
                ? metadata_add(results, "cpu_quota", "none", error)
                : metadata_add_number(results, "cpu_quota", host_cpu_quota(), error)) &&
           metadata_add(results, "cpu_caches", host_caches().text, error) &&
           metadata_add_number(results, "numa_nodes", host_numa_nodes(), error) &&
           metadata_add_number(results, "threads", machine->threads, error) &&
           metadata_add(results, "binding", threads_binding(), error) &&
           metadata_add(results, "thread_cpus", threads_places(false).text, error) &&
           metadata_add(results, "thread_nodes", threads_places(true).text, error) &&
           metadata_add(results, "placement", placement_in_words().text, error) &&
           metadata_add_number(results, "free_bytes", host_free_bytes(), error) &&
           metadata_add(results, "huge_pages", pages.text, error) &&
           metadata_add(results, "blas", machine->blas.description, error) &&
           metadata_add(results, "blas_kernel", machine->blas.kernel, error) &&
           metadata_add(results, "blas_replaced_kernel", machine->blas.replaced_kernel, error) &&
           metadata_add(results, "blas_file", machine->blas.file, error) &&
           metadata_add(results, "no_blas", machine->no_blas, error);
}

ShortString format_cuda_version(int number) {
    return short_string("CUDA %d.%d", number / 1000, number % 1000 / 10);
}

const char *sensors_note(const char *gpu_name) {
    return mig_profile(gpu_name) ? "of the whole card, and not of this slice" : "";
}

static bool add_node(Results *results, const char *key, int node, Error *error) {
    return node < 0 || metadata_add_number(results, key, node, error);
}

static bool add_gpu(const Machine *machine, Results *results, Error *error) {
    const DeviceInfo *gpu = &machine->gpu->info;
    sensors_open(gpu->pci_id);
    return metadata_add(results, "gpu", gpu->name, error) &&
           metadata_add(results, "simulated", gpu->simulated ? "yes" : "", error) &&
           metadata_add(results, "gpu_architecture",
                        short_string("sm_%d%d", gpu->major, gpu->minor).text, error) &&
           metadata_add_number(results, "gpu_multiprocessors", gpu->multiprocessors, error) &&
           metadata_add_number(results, "gpu_clock_mhz", gpu->clock_mhz, error) &&
           metadata_add_number(results, "gpu_memory_bytes", (double)gpu->memory_bytes, error) &&
           metadata_add_number(results, "gpu_cache_bytes", (double)gpu->cache_bytes, error) &&
           metadata_add(results, "driver", sensors_driver().text, error) &&
           metadata_add(results, "driver_supports", format_cuda_version(gpu->driver_version).text,
                        error) &&
           metadata_add(results, "runtime", format_cuda_version(gpu->runtime_version).text,
                        error) &&
           metadata_add_number(results, "link_rated_generation",
                               sensors_read(SENSOR_RATED_GENERATION), error) &&
           metadata_add_number(results, "link_rated_lanes", sensors_read(SENSOR_RATED_LANES),
                               error) &&
           metadata_add_number(results, "gpu_limit_watts", sensors_read(SENSOR_LIMIT_WATTS),
                               error) &&
           metadata_add_number(results, "gpu_busy_percent", sensors_busy_before_percent(), error) &&
           metadata_add(results, "gpu_sensors", sensors_note(gpu->name), error) &&
           metadata_add_number(results, "gpu_context_s", machine->context_s, error) &&
           metadata_add_number(results, "gpu_libraries_s", machine->gpu->library_s[LIBRARY_CUBLAS],
                               error) &&
           add_node(results, "gpu_node", topology_node_of_device(gpu->pci_id), error) &&
           add_node(results, "gpu_slots_node", placement_node_of(machine->slots), error) &&
           metadata_add_number(results, "gpu_slots_s", machine->slots_s, error);
}

/* The variables that change arithmetic, threading or the choice of GPU. */
static bool add_environment(Results *results, Error *error) {
    static const char *const prefixes[] = {
        "OMP_",    "GOMP_",        "OPENBLAS_",    "MKL_",         "BLIS_",
        "CUBLAS_", "NVIDIA_TF32_", "CUDA_VISIBLE", "CUDA_LAUNCH_", "CUDA_MODULE_"};
    const char *request = getenv("BREAKEVEN_REQUEST"); /* as `jobs` sets it */
    if (request && !metadata_add(results, "node_request", request, error))
        return false;
    for (char **entry = environ; *entry; entry++) {
        size_t name_length = strcspn(*entry, "=");
        ShortString key = short_string("env_%.*s", (int)name_length, *entry);
        for (size_t i = 0; i < COUNT_OF(prefixes) && (*entry)[name_length]; i++)
            if (starts_with(*entry, prefixes[i]) &&
                !metadata_add(results, key.text, *entry + name_length + 1, error))
                return false;
    }
    return true;
}

bool metadata_add_host(const Machine *machine, Results *results, Error *error) {
    return add_build(results, error) && add_cpu(machine, results, error) &&
           add_environment(results, error) &&
           metadata_add(results, "no_gpu", machine->no_gpu, error);
}

bool metadata_add_machine(const Machine *machine, Results *results, Error *error) {
    return metadata_add_host(machine, results, error) &&
           (!machine_has_gpu(machine) || add_gpu(machine, results, error));
}

/* Keys stay unique: the first reading of each stands. */
static bool add_reading(Results *results, const char *key, Sensor sensor, Error *error) {
    return *results_metadata(results, key) ||
           metadata_add_number(results, key, sensors_read(sensor), error);
}

bool metadata_add_link(Results *results, Error *error) {
    return add_reading(results, "link_generation", SENSOR_LINK_GENERATION, error) &&
           add_reading(results, "link_lanes", SENSOR_LINK_LANES, error);
}

bool metadata_add_under_load(Results *results, Error *error) {
    if (!*results_metadata(results, "gpu_throttled") &&
        !metadata_add(results, "gpu_throttled", sensors_throttling(), error))
        return false;
    return add_reading(results, "gpu_celsius", SENSOR_CELSIUS, error) &&
           metadata_add_link(results, error);
}

bool metadata_add_disturbance(CpuTimes start, Results *results, Error *error) {
    CpuTimes end = threads_cpu_times();
    double total_s = end.total_s - start.total_s;
    double others_s = fmax(0, end.busy_s - start.busy_s - (end.own_s - start.own_s));
    if (total_s < threads_cpu_count()) /* under a second, the kernel's ticks are too coarse */
        return true;
    return metadata_add_number(results, "cpu_others_share", others_s / total_s, error) &&
           metadata_add_number(results, "cpu_stolen_share",
                               (end.stolen_s - start.stolen_s) / total_s, error);
}
