#include "libraries.cuh"

#include "device.cuh"

#include <cstdio>
#include <cublas_v2.h>
#include <dlfcn.h>

// The major version in a library's file name is that of its header.
#if __has_include(<cufft.h>)
#include <cufft.h>
#endif
#if __has_include(<cusolverDn.h>)
#include <cusolverDn.h>
#endif
#if __has_include(<cusparse.h>)
#include <cusparse.h>
#endif
#if __has_include(<cudnn.h>)
#include <cudnn.h>
#endif

namespace {

struct Loadable {
    Library library;
    const char *stem;
    int major;
    const char *create, *destroy; // of its handle, if it has one
};

constexpr Loadable LOADABLES[] = {
    {LIBRARY_CUBLAS, "cublas", CUBLAS_VER_MAJOR, "cublasCreate_v2", "cublasDestroy_v2"},
#ifdef CUFFT_VER_MAJOR
    {LIBRARY_CUFFT, "cufft", CUFFT_VER_MAJOR, nullptr, nullptr},
#endif
#ifdef CUSOLVER_VER_MAJOR
    {LIBRARY_CUSOLVER, "cusolver", CUSOLVER_VER_MAJOR, "cusolverDnCreate", "cusolverDnDestroy"},
#endif
#ifdef CUSPARSE_VER_MAJOR
    {LIBRARY_CUSPARSE, "cusparse", CUSPARSE_VER_MAJOR, "cusparseCreate", "cusparseDestroy"},
#endif
#ifdef CUDNN_MAJOR
    {LIBRARY_CUDNN, "cudnn", CUDNN_MAJOR, "cudnnCreate", "cudnnDestroy"},
#endif
    {LIBRARY_COUNT, "", 0, nullptr, nullptr}};

void *files[LIBRARY_COUNT];

const Loadable &loadable_of(Library library) {
    const Loadable *found = LOADABLES;
    while (found->library != library && found->library != LIBRARY_COUNT)
        found++;
    return *found;
}

const char *load(const Loadable &loadable, int scope) {
    static char text[160];
    snprintf(text, sizeof text, "lib%s.so.%d", loadable.stem, loadable.major);
    if ((files[loadable.library] = dlopen(text, RTLD_NOW | scope)))
        return nullptr;
    snprintf(text, sizeof text, "lib%s.so.%d does not load; NVIDIA's package lib%s brings it",
             loadable.stem, loadable.major, loadable.stem);
    return text;
}

} // namespace

void device_preload_cublas() {
    load(loadable_of(LIBRARY_CUBLAS), RTLD_GLOBAL);
}

void *library_symbol(Library library, const char *name) {
    return dlsym(files[library], name);
}

void *library_handle(const BeCall *call, Library library) {
    return call->device->granted & USES(library) ? state_of(call->device).handles[library]
                                                 : nullptr;
}

const char *library_failure(const char *library, int status) {
    static char text[64];
    if (status == 0)
        return nullptr;
    snprintf(text, sizeof text, "%s" LIBRARY_FAULT "%d", library, status);
    return text;
}

const char *libraries_start(Device *device, Library library) {
    const Loadable &loadable = loadable_of(library);
    if (loadable.library == LIBRARY_COUNT)
        return "this program was built without that library's header";
    if (const char *failure = load(loadable, RTLD_LOCAL))
        return failure;
    if (!loadable.create)
        return nullptr;
    auto create = reinterpret_cast<int (*)(void **)>(library_symbol(library, loadable.create));
    return library_failure(loadable.create, create(&state_of(device).handles[library]));
}

void libraries_stop(Device *device) {
    for (const Loadable &loadable : LOADABLES)
        if (loadable.destroy && device->started & USES(loadable.library))
            reinterpret_cast<int (*)(void *)>(library_symbol(loadable.library, loadable.destroy))(
                state_of(device).handles[loadable.library]);
}
