#include "blas_kernel.h"

#include "isa.h"
#include "routines.h"
#include "support/macros.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static ShortString replaced;

ShortString blas_kernel_replaced(void) {
    return replaced;
}

ShortString blas_kernel_of(void *handle) {
    char *(*openblas_name)(void) = NULL, *(*blis_name)(int) = NULL;
    int (*blis_id)(void) = NULL;
    void (*start_blis)(void) = NULL;
    if (find_routine(handle, "openblas_get_corename", &openblas_name))
        return short_string("%s", openblas_name());
    if (!find_routine(handle, "bli_init", &start_blis) ||
        !find_routine(handle, "bli_arch_query_id", &blis_id) ||
        !find_routine(handle, "bli_arch_string", &blis_name))
        return (ShortString){"unknown"};
    start_blis();
    return short_string("%s", blis_name(blis_id()));
}

/* Values for OPENBLAS_CORETYPE or BLIS_ARCH_TYPE; "" where there is no better kernel. */
typedef struct {
    ShortString avx512, avx2;
} KernelChoices;

static KernelChoices choices_for_openblas(const char *kernel) {
    ShortString word = short_string(" %s ", kernel);
    if (strcasestr(" Unknown Katmai Prescott Core2 Nehalem Barcelona Sandybridge ", word.text))
        return (KernelChoices){{"SkylakeX"}, {"Haswell"}};
    return strcasestr(" Haswell Zen Excavator ", word.text) ? (KernelChoices){{"SkylakeX"}, {""}}
                                                            : (KernelChoices){{""}, {""}};
}

/* BLIS takes a kernel's place in its list, which ends with "generic". */
static KernelChoices choices_for_blis(void *handle, const char *kernel) {
    char *(*name_of)(int) = NULL;
    KernelChoices choices = {{""}, {""}};
    if (!same(kernel, "generic") || !find_routine(handle, "bli_arch_string", &name_of))
        return choices;
    for (int id = 0; !same(name_of(id), "generic"); id++) {
        if (same(name_of(id), "skx"))
            choices.avx512 = short_string("%d", id);
        if (same(name_of(id), "haswell"))
            choices.avx2 = short_string("%d", id);
    }
    return choices;
}

/* BLIS aborts if it was built without the kernel that it is told to use, so a child tries first. */
static bool loads_in_child(const char *name, int flags) {
    int status = 1;
    pid_t child = fork();
    if (child == 0) {
        signal(SIGABRT, _exit);
        close(STDERR_FILENO);
        void *handle = dlopen(name, flags);
        _exit(!handle || same(blas_kernel_of(handle).text, "generic"));
    }
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* A library chooses once, so it has to be loaded again. */
void *blas_kernel_open(const char *name, int flags) {
    void *handle = dlopen(name, flags);
    replaced = (ShortString){""};
    if (!handle)
        return NULL;
    bool is_blis = dlsym(handle, "bli_arch_query_id");
    const char *variable = is_blis ? "BLIS_ARCH_TYPE" : "OPENBLAS_CORETYPE";
    ShortString own = blas_kernel_of(handle);
    KernelChoices choices =
        is_blis ? choices_for_blis(handle, own.text) : choices_for_openblas(own.text);
    const char *values[] = {processor_has_avx512() ? choices.avx512.text : "",
                            processor_has_avx2() ? choices.avx2.text : ""};
    if ((!*values[0] && !*values[1]) || getenv(variable) || same(own.text, "unknown"))
        return handle;
    dlclose(handle);
    for (size_t i = 0; i < COUNT_OF(values) && !getenv(variable); i++)
        if (*values[i] && setenv(variable, values[i], 1) == 0 && is_blis &&
            !loads_in_child(name, flags))
            unsetenv(variable);
    handle = dlopen(name, flags);
    if (handle && !same(blas_kernel_of(handle).text, own.text))
        replaced = own;
    unsetenv(variable);
    return handle;
}
