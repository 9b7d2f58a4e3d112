#include "plugin.h"

#include "core/sandbox/crash.h"
#include "core/sandbox/current_callback.h"
#include "device.h"
#include "io/dtype.h"
#include "support/files.h"

#include <dlfcn.h>

/* Without a CPU function there is nothing to compare with, and by default nothing to verify by. */
static bool check_baselines(const Registry *registry, Error *error) {
    for (size_t i = 0; i < registry->workload_count; i++) {
        const Workload *workload = &registry->workloads[i];
        FOR_EACH_DTYPE (type, workload->suite == SUITE_PLUG_IN ? workload->base.dtypes : 0)
            if (!registry_variant(registry, workload, type->dtype, BE_CPU, NULL))
                return FAIL(error, EXIT_USAGE,
                            "the workload '%s' needs a CPU variant for each of its dtypes",
                            workload->base.name);
    }
    return true;
}

static size_t foreign_variants(const Registry *registry) {
    size_t count = 0;
    for (size_t i = 0; i < registry->variant_count; i++)
        count += (registry->variants[i].traits & VARIANT_FOREIGN) != 0;
    return count;
}

static bool add_entries(void *library, Registry *registry, Error *error) {
    const BePlugin *plugin = dlsym(library, "breakeven_plugin");
    size_t variants = foreign_variants(registry);
    if (!plugin)
        return FAIL(error, EXIT_USAGE,
                    "it lacks the symbol breakeven_plugin, which BE_PLUGIN defines");
    if (plugin->interface > BE_INTERFACE)
        return FAIL(error, EXIT_USAGE,
                    "it was built for interface %u, and this program has up to %d; use a newer "
                    "breakeven, or rebuild it with this one's header",
                    plugin->interface, BE_INTERFACE);
    if (plugin->struct_bytes < sizeof *plugin || !plugin->add)
        return FAIL(error, EXIT_USAGE, "its breakeven_plugin is not one that BE_PLUGIN defined");
    registry->interface = plugin->interface ? plugin->interface : 1;
    plugin->add(&registry->registrar);
    registry->interface = 0;
    if (registry->displaced.text[0] && !current_callback_source())
        fprintf(stderr, "The plug-in's %s takes the place of the built-in one.\n",
                registry->displaced.text);
    registry->displaced.text[0] = '\0';
    *error = registry->refusal;
    return error->status == EXIT_DONE && check_baselines(registry, error) &&
           (foreign_variants(registry) > variants || FAIL(error, EXIT_USAGE, "it adds nothing"));
}

/* cuBLAS takes 0.2 s to load, so only a plug-in that does not link without it waits for that. */
static void *open_library(const char *path) {
    crash_watch(path);
    current_callback_load(path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library)
        return library;
    device_preload_cublas();
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/* dlopen would look for a name without a slash among the system's libraries, so it gets ./
 * first. */
bool plugin_load(const char *path, Registry *registry, Error *error) {
    Path file = path_join(".", path);
    const char *name = strchr(path, '/') ? path : file.text;
    if (!path_exists(path))
        return FAIL(error, EXIT_USAGE, "--plugin %s: there is no such file", path);
    void *library = open_library(name);
    bool added = library && add_entries(library, registry, error);
    current_callback_leave();
    if (!library)
        return FAIL(error, EXIT_USAGE, "--plugin %s: it does not load as a shared library: %s",
                    path, dlerror());
    return added || FAIL_WITHIN(error, "--plugin %s", path);
}

bool plugin_symbol(const char *path, const char *name, void **symbol, Error *error) {
    void *library = open_library(path);
    current_callback_leave();
    if (!library) {
        const char *cause = dlerror();
        return FAIL(error, EXIT_USAGE, "%s does not link%s", current_callback_source(),
                    strstr(cause, ": ") ? strstr(cause, ": ") : "");
    }
    *symbol = dlsym(library, name);
    return true;
}
