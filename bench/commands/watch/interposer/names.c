/* One routine has many names: dgemm_, cblas_dgemm, dgemm_64_, scipy_cblas_dgemm64_, and in MKL also
 * dgemm and DGEMM. The name tells how its arguments are passed. */
#include "interposer.h"

static bool take_prefix(const char **text, const char *prefix) {
    bool found = **text == *prefix && strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

static bool take_suffix(char *text, const char *suffix) {
    size_t length = strlen(text), cut = strlen(suffix);
    bool found = length > cut && strcmp(text + length - cut, suffix) == 0;
    if (found)
        text[length - cut] = '\0';
    return found;
}

/* Whether the text starts with one of the list's words. A blank follows each. */
static bool starts_with_one(const char *text, const char *list) {
    for (; *list; list = strchr(list, ' ') + 1)
        if (strncmp(text, list, strcspn(list, " ")) == 0)
            return true;
    return false;
}

/* LAPACK names a routine by its kind of matrix. Most of its auxiliaries, "la", are left out, since
 * it calls them by the million itself. */
static bool is_blas_or_lapack(const char *name) {
    static const char matrices[] = "bd di gb ge gg gt hb he hg hp hs op or pb pf po pp pr ps pt sb "
                                   "sf sp st sy tb tf tg tp tr tz un up ";
    static const char others[] = "axp sca cop swa rot nrm asu dot lan lau ";
    static const char of_two_types[] = "dznrm2 scnrm2 dzasum scasum zdscal csscal zdrot csrot "
                                       "dsdot sdsdot isamax idamax icamax izamax ";
    if (starts_with_one(name, of_two_types))
        return true;
    return strchr("sdcz", *name) && ((strlen(name) >= 4 && starts_with_one(name + 1, matrices)) ||
                                     starts_with_one(name + 1, others));
}

/* C passes real scalars in floating-point registers, so those take no position. */
static void locate_arguments(Hook *hook, const uint8_t *arguments, uint8_t position,
                             bool has_workspace) {
    bool by_value = !(hook->flags & BY_REFERENCE);
    bool is_real = hook->precision == 's' || hook->precision == 'd';
    for (; *arguments != ARG_END; arguments++) {
        Argument argument = *arguments;
        bool is_scalar = argument == ARG_ALPHA || argument == ARG_BETA;
        if (by_value && (argument == ARG_REAL || (is_real && is_scalar))) {
            hook->flags |= argument == ARG_BETA ? BETA_IS_REAL : 0;
            continue;
        }
        if (argument < sizeof hook->positions && (argument != ARG_LWORK || has_workspace))
            hook->positions[argument] = position;
        position++;
    }
}

static bool hook_for_blas(const char *symbol, bool is_mkl, Hook *hook) {
    char name[32] = "";
    take_prefix(&symbol, "scipy_");
    bool is_cblas = take_prefix(&symbol, "cblas_"), is_lapacke = take_prefix(&symbol, "LAPACKE_");
    if (!*symbol || !strchr(is_mkl ? "sdcziSDCZI" : "sdczi", *symbol) ||
        strlen(symbol) >= sizeof name)
        return false;
    for (size_t i = 0; symbol[i]; i++)
        name[i] =
            (char)(is_mkl && symbol[i] >= 'A' && symbol[i] <= 'Z' ? symbol[i] + 32 : symbol[i]);
    bool has_underscore = take_suffix(name, "_");
    bool is_wide = take_suffix(name, "_64") || take_suffix(name, "64");
    bool is_fortran = !is_cblas && !is_lapacke, has_work = is_lapacke && take_suffix(name, "_work");
    if ((is_fortran && !has_underscore && !is_mkl) || strlen(name) >= sizeof hook->name ||
        !is_blas_or_lapack(name))
        return false;
    memcpy(hook->name, name, sizeof hook->name);
    hook->kind = HOOK_BLAS;
    hook->precision = name[0];
    hook->flags = (is_fortran ? BY_REFERENCE : 0) | (is_wide ? WIDE_INTEGERS : 0);
    for (uint8_t i = FIRST_BLAS_ROUTINE; routines[i].name; i++) {
        if (strcmp(name + 1, routines[i].name) != 0)
            continue;
        bool has_layout = !is_fortran && routines[i].operation != OPERATION_DOT;
        hook->routine = i;
        locate_arguments(hook, routines[i].arguments, has_layout, is_fortran || has_work);
    }
    return true;
}

static bool hook_for_fftw(const char *symbol, Hook *hook) {
    bool is_fortran = strncmp(symbol + 1, "fftw_", 5) == 0 && strchr("sd", *symbol);
    bool is_single = take_prefix(&symbol, "fftwf_") || take_prefix(&symbol, "sfftw_");
    if (!is_single && !take_prefix(&symbol, "fftw_") && !take_prefix(&symbol, "dfftw_"))
        return false;
    bool plans = take_prefix(&symbol, "plan_") && (strstr(symbol, "dft") || strstr(symbol, "r2r"));
    if (!plans && !take_prefix(&symbol, "execute"))
        return false;
    const char *const names[2][2] = {{"fftw_execute", "fftw_plan"},
                                     {"fftwf_execute", "fftwf_plan"}};
    const char *rank = strpbrk(symbol + 1, "123");
    while (rank && rank[1] != 'd')
        rank = strpbrk(rank + 1, "123");
    memcpy(hook->name, names[is_single][plans], strlen(names[is_single][plans]));
    hook->kind = plans ? HOOK_FFTW_PLAN : HOOK_FFTW_EXECUTE;
    hook->precision = is_single ? 'c' : 'z';
    hook->rank = rank ? (uint8_t)(*rank - '0') : 0;
    bool is_guru = strstr(symbol, "guru");
    hook->flags = (is_fortran ? BY_REFERENCE : 0) | (strstr(symbol, "guru64") ? WIDE_INTEGERS : 0) |
                  (strstr(symbol, "many") ? PLAN_MANY : 0) | (is_guru ? PLAN_GURU : 0) |
                  (strstr(symbol, "r2c") ? PLAN_FROM_REALS : 0) |
                  (strstr(symbol, "c2r") ? PLAN_TO_REALS : 0) |
                  (strstr(symbol, "r2r") || (is_guru && is_fortran) ? PLAN_UNKNOWN : 0);
    return true;
}

/* The entries that end in _start and _end are those of gcc before 4.9. */
static bool hook_for_region(const char *symbol, Hook *hook) {
    if (take_prefix(&symbol, "GOMP_parallel")) {
        hook->kind = HOOK_GNU_REGION;
        return !strstr(symbol, "_start") && !strstr(symbol, "_end");
    }
    hook->kind = HOOK_LLVM_REGION;
    return take_prefix(&symbol, "__kmpc_fork_call") && (!*symbol || strcmp(symbol, "_if") == 0);
}

bool hook_for_symbol(const char *symbol, bool is_mkl, Hook *hook) {
    *hook = (Hook){0};
    memset(hook->positions, NO_POSITION, sizeof hook->positions);
    if (*symbol == 'q' && (strcmp(symbol, "qsort") == 0 || strcmp(symbol, "qsort_r") == 0)) {
        *hook = (Hook){.name = "qsort", .kind = HOOK_SORT, .routine = ROUTINE_SORT};
        return true;
    }
    return *symbol && (hook_for_region(symbol, hook) || hook_for_fftw(symbol, hook) ||
                       hook_for_blas(symbol, is_mkl, hook));
}
