#include "packages.h"

#include "support/list.h"
#include "support/macros.h"

static const char use_cupy[] =
    "Try CuPy, which has NumPy's functions and many of SciPy's: `import cupy as np`, and "
    "`cupyx.scipy` for `scipy`. Make the arrays on the GPU, and keep them there.";

enum { NUMPY, SKLEARN, GENERATED };

/* The first row that matches counts. */
static const Package packages[] = {
    [NUMPY] = {"NumPy", "-packages/numpy/,-packages/mkl_", .route = ROUTE_CUPY, .advice = use_cupy,
               .passes_calls_on = true},
    [SKLEARN] = {"scikit-learn", "-packages/sklearn/", .route = ROUTE_OVER_NUMPY,
                 .advice = "Try cuML, which runs most of scikit-learn's estimators on a GPU with "
                           "no line changed.",
                 .launcher = "cuml.accel"},
    [GENERATED] = {"generated code", "libdnnl", .route = ROUTE_OTHER,
                   .advice = "Ask the profiler of the program's own language what its generated "
                             "code does, as that has no names from outside."},
    {"SciPy", "cython_blas,cython_lapack", .route = ROUTE_CUPY, .advice = use_cupy},
    {"SciPy", "-packages/scipy/linalg/", .route = ROUTE_CUPY, .advice = use_cupy,
     .passes_calls_on = true},
    {"SciPy", "-packages/scipy/", .route = ROUTE_CUPY, .advice = use_cupy},
    {"pandas", "-packages/pandas/", .route = ROUTE_OVER_NUMPY,
     .advice = "Try cuDF, which runs most of pandas on a GPU with no line changed.",
     .launcher = "cudf.pandas"},
    {"PyTorch", "libtorch,libc10,libXNNPACK,/torch/_C", .route = ROUTE_DEVICE,
     .advice = "Use PyTorch's own GPU support: call `.to(\"cuda\")` on the model and on its "
               "inputs, and keep the tensors there.",
     .generates_code = true},
    {"XGBoost", "libxgboost,xgboost.so", .route = ROUTE_DEVICE,
     .advice = "Use XGBoost's own GPU support, for training and prediction: pass `device=\"cuda\"` "
               "(before version 2, `tree_method=\"gpu_hist\"`)."},
    {"LightGBM", "lib_lightgbm,lightgbm.so", .route = ROUTE_DEVICE,
     .advice = "Use LightGBM's own GPU support for training: pass `device_type=\"cuda\"` to a "
               "build that has it. It predicts on the CPU only, but NVIDIA's forest inference "
               "library (FIL) runs its models on a GPU."},
    {"Numba", "-packages/numba/,libllvmlite", .route = ROUTE_DEVICE,
     .advice =
         "Rewrite the hottest function that Numba compiles as a kernel, with `numba.cuda.jit`.",
     .generates_code = true},
    {"Python", "python,libpython,/lib-dynload/", .route = ROUTE_INTERPRETER,
     .advice = "Find the slow lines with `python -m cProfile`, and slow imports with `python -X "
               "importtime`. A GPU does not run Python's own loops: turn them into whole-array "
               "operations, or compile them with Numba."},
    {"R", "libR.so,/R/bin/exec/,/R/modules/,/library/stats/libs/", .route = ROUTE_OTHER,
     .advice = "Find the slow lines with `Rprof()`. R itself uses no GPU; its package torch does, "
               "for work on whole vectors and matrices (`device = \"cuda\"`).",
     .passes_calls_on = true},
    {"Octave", "octave,liboctave,liboctinterp,liboctmex", .route = ROUTE_OTHER,
     .advice = "Find the slow lines with `profile on`. Octave itself has no arrays on a GPU.",
     .passes_calls_on = true},
    {"system libraries",
     "libc.so,libc-2,libm.so,libm-2,libmvec,ld-linux,ld-2,libstdc++,libgcc,libgfortran,libpthread,"
     "libgomp,libomp,libiomp,libtbb,libmkl,libsleef,libz.,libbreakeven",
     .route = ROUTE_NONE},
    {NULL, "-packages/,/libs/,/usr/bin/,/usr/lib,/lib/lib,/lib64/,/lib/x86_64,/lib/aarch64",
     .route = ROUTE_OTHER,
     .advice =
         "See whether the package that has this time has a GPU mode, or a counterpart for GPUs."},
    {"your own code", "/", .route = ROUTE_OWN_CODE, .passes_calls_on = true},
};

const Package *const generated_code = &packages[GENERATED], *const numpy_package = &packages[NUMPY],
                     *const sklearn_package = &packages[SKLEARN];
static const Package *const own_code = &packages[COUNT_OF(packages) - 1];

bool has_any_part(const char *text, const char *parts) {
    for (ShortString part; list_take(&parts, &part);)
        if (strstr(text, part.text))
            return true;
    return false;
}

static bool has_file(const Package *package, const char *path) {
    const char *parts = package->files;
    for (ShortString part; list_take(&parts, &part);)
        if (strchr(part.text, '/') ? strstr(path, part.text) != NULL
                                   : starts_with(path_last_name(path), part.text))
            return true;
    return false;
}

const Package *package_of_file(const char *path) {
    const Package *package = packages;
    while (package < own_code && !has_file(package, path))
        package++;
    return *path ? package : generated_code;
}

/* A Python package is named by its folder, and any other file by its name up to the first dot. */
ShortString package_name(const Package *package, const char *path) {
    const char *folder = strstr(path, "-packages/");
    const char *name = folder ? folder + strlen("-packages/") : path_last_name(path);
    return package->name ? short_string("%s", package->name)
                         : short_string("%.*s", (int)strcspn(name, "/."), name);
}

const char *site_file(const Site *site) {
    return site->kind == SITE_LIBRARY ? site->caller : site->library;
}

/* A call or a region whose file is not known is taken for the user's. */
const Package *site_package(const Site *site) {
    if (*site_file(site) || site->kind == SITE_OTHER)
        return package_of_file(site_file(site));
    return site->by_numpy ? numpy_package : own_code;
}

bool site_is_users_call(const Site *site) {
    return site->kind == SITE_LIBRARY && site_package(site)->passes_calls_on;
}
