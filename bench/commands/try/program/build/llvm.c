#include "llvm.h"

#include "support/host.h"
#include "support/macros.h"
#include "tasks.h"

#include <stdlib.h>

enum { OLDEST_LLVM = 19 };

static const char own_prefix[] = ".local/share/breakeven-llvm"; /* in the home folder */

static const char *setting(const char *variable) {
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

/* Of the first pattern that anything fits, the newest. */
static const char *find_in(const char *folder, const char *patterns) {
    Words list = words_between(patterns, " ");
    for (size_t i = 0; folder && i < list.count; i++) {
        Words found = paths_matching(folder, list.items[i]);
        for (size_t k = found.count; k-- > 0;)
            if (path_exists(found.items[k])) /* and is no dangling link */
                return found.items[k];
    }
    return NULL;
}

/* The folder above the one that holds a program. */
static const char *prefix_of_command(const char *name) {
    const char *real =
        name ? realpath(*name == '/' ? name : path_of_command(name, true).text, NULL) : NULL;
    return real ? folder_of(folder_of(real)) : NULL;
}

/* Debian's packages of libomp exclude each other, and that of any version will do. */
static bool find_openmp(Llvm *llvm) {
    llvm->omp_header = find_in(llvm->prefix, "lib*/clang/*/include/omp.h include/omp.h");
    llvm->omp_library = find_in(llvm->prefix, "lib/libomp.so lib64/libomp.so lib/*/libomp.so");
    if (!llvm->omp_header || !llvm->omp_library) {
        llvm->omp_header = find_in("/usr/lib", "llvm-*/lib/clang/*/include/omp.h");
        llvm->omp_library = find_in("/usr/lib", "llvm-*/lib/libomp.so");
    }
    return llvm->omp_header && llvm->omp_library;
}

static bool find_fortran_runtime(Llvm *llvm) {
    const char *runtime =
        find_in(llvm->prefix, "lib*/clang/*/lib/*/libflang_rt.runtime.a "
                              "lib*/libflang_rt.runtime.a lib*/libFortranRuntime.a "
                              "lib*/clang/*/lib/*/libflang_rt.runtime.so "
                              "lib*/libflang_rt.runtime.so lib*/libFortranRuntime.so");
    if (!runtime)
        return false;
    llvm->fortran_runtime = WORDS(runtime);
    if (strstr(runtime, "libFortranRuntime"))
        words_add(&llvm->fortran_runtime,
                  text_of("%s/libFortranDecimal%s", folder_of(runtime), strrchr(runtime, '.')));
    if (fits(runtime, "*.so"))
        words_add(&llvm->fortran_runtime, text_of("-Wl,-rpath,%s", folder_of(runtime)));
    return true;
}

/* NULL if it will do, or else what is wrong with it. */
static const char *examine(const char *prefix, LlvmUse use, Llvm *llvm) {
    bool needs_fortran = use == LLVM_FOR_FORTRAN;
    *llvm = (Llvm){prefix, .config = find_in(prefix, "bin/llvm-config"),
                   .clang = find_in(prefix, "bin/clang")};
    if (!llvm->config)
        return "has no llvm-config";
    llvm->version = first_line_from(WORDS(llvm->config, "--version"), (Words){0});
    if (strtol(llvm->version, NULL, 10) < OLDEST_LLVM)
        return text_of("is version %.20s", *llvm->version ? llvm->version : "unknown");
    if (!llvm->clang)
        return "has no clang";
    if (!find_in(prefix, "include/llvm-c/Core.h"))
        return "has no headers";
    if (!find_openmp(llvm))
        return "has no libomp";
    llvm->libclang = find_in(prefix, "lib*/libclang.so* lib*/libclang-[0-9]*.so*");
    if (use == LLVM_FOR_FUNCTION && !llvm->libclang)
        return "has no libclang";
    llvm->flang = needs_fortran ? find_in(prefix, "bin/flang bin/flang-new") : NULL;
    if (needs_fortran && !llvm->flang)
        return "has no flang";
    if (needs_fortran && !find_fortran_runtime(llvm))
        return "has no run-time library for flang";
    llvm->omp_module = find_in(
        prefix, "include/flang/omp_lib.mod include/omp_lib.mod "
                "lib*/clang/*/finclude/flang/*/omp_lib.mod lib*/clang/*/include/omp_lib.mod");
    return needs_fortran && !llvm->omp_module ? "has no omp_lib module for flang" : NULL;
}

static Words usual_prefixes(void) {
    const char *home = setting("HOME");
    const char *first[] = {prefix_of_command("llvm-config"), prefix_of_command("clang"),
                           setting("CONDA_PREFIX"),
                           home ? text_of("%s/%s", home, own_prefix) : NULL};
    Words prefixes = {0}, debians = paths_matching("/usr/lib", "llvm-[0-9]*");
    for (size_t i = 0; i < COUNT_OF(first); i++)
        if (first[i] && find_in(first[i], "bin/llvm-config bin/clang"))
            words_add(&prefixes, first[i]);
    for (size_t i = debians.count; i-- > 0;)
        words_add(&prefixes, debians.items[i]);
    return prefixes;
}

static const char *how_to_install(bool needs_fortran) {
    const char *root = text_of("%s", path_of_resource("").text);
    const char *command = path_exists(path_join(root, "Makefile").text)
                              ? text_of("make -C %s llvm", realpath(root, NULL))
                              : text_of("sh %s", path_join(root, "cmake/llvm.sh").text);
    return text_of(
        "On Debian or Ubuntu, install it with `%s`. Without root, use `conda create -y -p ~/%s -c "
        "conda-forge clang libclang13 llvmdev llvm-openmp cuda-nvvm-tools%s`",
        command, own_prefix,
        needs_fortran
            ? text_of(" flang flang-rt_linux-%s llvm-openmp-fortran",
                      same(host_architecture().text, "x86_64") ? "64" : host_architecture().text)
            : "");
}

bool llvm_find(LlvmUse use, Llvm *llvm, Error *error) {
    bool needs_fortran = use == LLVM_FOR_FORTRAN;
    const char *chosen = setting("BREAKEVEN_LLVM"), *finding = "";
    Words prefixes = chosen ? WORDS(real_path_within(".", chosen)) : usual_prefixes();
    for (size_t i = 0; i < prefixes.count; i++) {
        const char *fault = examine(prefixes.items[i], use, llvm);
        if (!fault)
            return true;
        if (!*finding || (llvm->config && !starts_with(fault, "is version")))
            finding = text_of(", and %.200s%s %s", prefixes.items[i],
                              chosen ? " (BREAKEVEN_LLVM)" : "", fault);
    }
    return FAIL(error, EXIT_FAILED, "try needs LLVM %d or newer with clang%s%s. %s", OLDEST_LLVM,
                needs_fortran ? " and flang" : "", finding, how_to_install(needs_fortran));
}

const char *libdevice_find(const Llvm *llvm) {
    const char *toolkits[] = {prefix_of_command(setting("CUDACXX")),
                              setting("CUDAToolkit_ROOT"),
                              setting("CUDA_HOME"),
                              prefix_of_command("nvcc"),
                              "/usr/local/cuda",
                              llvm->prefix,
                              setting("CONDA_PREFIX"),
                              "/usr/lib/nvidia-cuda-toolkit"};
    for (size_t i = 0; i < COUNT_OF(toolkits); i++) {
        const char *found = find_in(toolkits[i], "nvvm/libdevice/libdevice.10.bc "
                                                 "libdevice/libdevice.10.bc "
                                                 "../cuda/nvvm/libdevice/libdevice.10.bc");
        if (found)
            return found;
    }
    return "";
}
