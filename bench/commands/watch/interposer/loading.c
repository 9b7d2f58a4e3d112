/* The loader shows its auditor each library before it binds anything to it. Changing a symbol's
 * value then redirects every use: calls, addresses taken, and dlsym. Each library keeps its own
 * stubs, so two BLASes in one process stay apart, and a symbol that was absent stays absent. */
#include "loader.h"

#include <dlfcn.h>

/* The program's own file, for as long as none of its code has run. */
static const struct link_map *starting_program;
static const char *symbol_of_hook[MAX_HOOKS];

/* A program that asks which file holds a routine, as R does of its BLAS, is not told of the stub.
 */
static int dladdr1_through_stubs(const void *address, Dl_info *about, void **more, int flags) {
    size_t offset = (uintptr_t)address - (uintptr_t)watch_stubs, hook = offset / STUB_BYTES;
    bool is_stub = hook < MAX_HOOKS && offset % STUB_BYTES == 0 && symbol_of_hook[hook];
    int found =
        dladdr1(is_stub ? pointer_from(watch_hooks[hook].real) : address, about, more, flags);
    if (found && is_stub) {
        about->dli_sname = symbol_of_hook[hook];
        about->dli_saddr = (void *)address;
    }
    return found;
}

static int dladdr_through_stubs(const void *address, Dl_info *about) {
    return dladdr1_through_stubs(address, about, NULL, 0);
}

/* For a function of the C library; or 0. */
static uintptr_t replacement_for(const char *name) {
    return strcmp(name, "dladdr") == 0    ? (uintptr_t)dladdr_through_stubs
           : strcmp(name, "dladdr1") == 0 ? (uintptr_t)dladdr1_through_stubs
                                          : 0;
}

static bool is_function(const ElfW(Sym) * symbol) {
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF;
}

typedef struct {
    bool has_any, has_blas, is_mkl, is_libc, has_dladdr;
} LibraryTraits;

/* A name such as dgeqrf_ counts only in a library that has a routine whose shape we know. */
static LibraryTraits traits_of(Symbols table) {
    LibraryTraits traits = {0};
    for (const ElfW(Sym) *symbol = table.symbols; symbol < table.symbols + table.count; symbol++) {
        const char *name = table.names + symbol->st_name;
        Hook hook;
        if (!is_function(symbol))
            continue;
        traits.is_mkl |= strcmp(name, "mkl_get_version") == 0;
        traits.has_dladdr |= strcmp(name, "dladdr1") == 0;
        if (hook_for_symbol(name, false, &hook)) {
            traits.has_blas |= hook.kind == HOOK_BLAS && hook.routine;
            traits.has_any |= hook.kind != HOOK_BLAS || hook.routine;
            traits.is_libc |= hook.kind == HOOK_SORT;
        }
    }
    return traits;
}

static void redirect(const struct link_map *map, Symbols table, LibraryTraits traits) {
    uint16_t module = traits.has_any ? module_for(map->l_name, !traits.is_libc) : 0;
    for (ElfW(Sym) *symbol = table.symbols; symbol < table.symbols + table.count; symbol++) {
        const char *name = table.names + symbol->st_name;
        Hook hook;
        if (traits.has_dladdr && is_function(symbol) && replacement_for(name))
            symbol->st_value = replacement_for(name) - map->l_addr;
        if (!is_function(symbol) || !hook_for_symbol(name, traits.is_mkl, &hook) ||
            (hook.kind == HOOK_BLAS && !traits.has_blas))
            continue;
        hook.real = map->l_addr + symbol->st_value;
        hook.module = module;
        const Hook *added = hook_add(&hook);
        if (!added)
            continue;
        symbol->st_value = stub_of(added) - map->l_addr;
        symbol_of_hook[added - watch_hooks] = name;
    }
}

static void watch_library(const struct link_map *map) {
    Symbols table = symbols_of(map);
    LibraryTraits traits = table.count ? traits_of(table) : (LibraryTraits){0};
    if ((traits.has_any || traits.has_dladdr) && symbols_set_writable(map, true)) {
        redirect(map, table, traits);
        symbols_set_writable(map, false);
    }
}

EXPORTED unsigned la_version(unsigned version) {
    watch_first_stub = (uintptr_t)watch_stubs;
    counters_attach();
    binding_start();
    static_tls_start();
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORTED unsigned la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie) {
    static bool has_seen_program;
    (void)cookie;
    files_add(map);
    if (counters && strstr(map->l_name, "-packages/sklearn/"))
        counters->has_sklearn = true;
    if (space == LM_ID_BASE && !has_seen_program) {
        has_seen_program = true;
        starting_program = map;
    }
    if (space == LM_ID_BASE && starting_program)
        static_tls_admit(starting_program, map);
    if (counters && map->l_name[0])
        watch_library(map);
    return binding_flags();
}

/* The loader says this of the program before it runs any constructor. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORTED void la_activity(uintptr_t *cookie, unsigned activity) {
    if (activity == LA_ACT_CONSISTENT && *cookie == (uintptr_t)starting_program)
        starting_program = NULL;
}
