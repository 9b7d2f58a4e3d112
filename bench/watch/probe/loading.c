/* The loader shows its auditor each library before it binds anything to it. Changing a symbol's
 * value then redirects every use: calls, addresses taken, and dlsym. Each library keeps its own
 * stubs, so two BLASes in one process stay apart, and a symbol that was absent stays absent. */
#include "loader.h"

#include <sys/mman.h>

bool watch_has_numpy;

static bool is_function(const ElfW(Sym) * symbol) {
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF;
}

typedef struct {
    bool has_any, has_algebra, is_mkl, is_libc;
} Survey;

/* A name such as dgeqrf_ counts only in a library that has a routine whose shape we know. */
static Survey survey_of(Symbols table) {
    Survey survey = {0};
    for (const ElfW(Sym) *symbol = table.symbols; symbol < table.symbols + table.count; symbol++) {
        const char *name = table.names + symbol->st_name;
        Hook hook;
        if (!is_function(symbol))
            continue;
        survey.is_mkl |= strcmp(name, "mkl_get_version") == 0;
        if (hook_for_symbol(name, false, &hook)) {
            survey.has_algebra |= hook.kind == HOOK_ALGEBRA && hook.routine;
            survey.has_any |= hook.kind != HOOK_ALGEBRA || hook.routine;
            survey.is_libc |= hook.kind == HOOK_SORT;
        }
    }
    return survey;
}

static void redirect(const struct link_map *map, Symbols table, Survey survey) {
    uint16_t module = module_for(map->l_name, !survey.is_libc);
    for (ElfW(Sym) *symbol = table.symbols; symbol < table.symbols + table.count; symbol++) {
        Hook hook;
        if (!is_function(symbol) ||
            !hook_for_symbol(table.names + symbol->st_name, survey.is_mkl, &hook) ||
            (hook.kind == HOOK_ALGEBRA && !survey.has_algebra))
            continue;
        hook.real = map->l_addr + symbol->st_value;
        hook.module = module;
        const Hook *added = hook_add(&hook);
        if (added)
            symbol->st_value = stub_of(added) - map->l_addr;
    }
}

static void watch_library(const struct link_map *map) {
    Symbols table = symbols_of(map);
    Survey survey = table.count ? survey_of(table) : (Survey){0};
    ElfW(Phdr) segment;
    if (!survey.has_any || !segment_of(map, PT_LOAD, table.symbols, &segment))
        return;
    int protection = PROT_READ | (segment.p_flags & PF_W ? PROT_WRITE : 0) |
                     (segment.p_flags & PF_X ? PROT_EXEC : 0);
    size_t bytes = table.count * sizeof *table.symbols;
    if (protect(table.symbols, bytes, protection | PROT_WRITE)) {
        redirect(map, table, survey);
        protect(table.symbols, bytes, protection);
    }
}

FOR_LOADER unsigned la_version(unsigned version) {
    board_attach();
    binding_start();
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
FOR_LOADER unsigned la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie) {
    (void)space, (void)cookie;
    watch_has_numpy |= strstr(map->l_name, "/_multiarray_umath.") != NULL;
    if (board && map->l_name[0])
        watch_library(map);
    return binding_flags();
}
