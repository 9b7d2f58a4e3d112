/* The loader shows its auditor each library before it binds anything to it. Changing a symbol's
 * value then redirects every use: calls, addresses taken, and dlsym. Each library keeps its own
 * stubs, so two BLASes in one process stay apart, and a symbol that was absent stays absent. */
#include "probe.h"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

bool watch_has_numpy;

typedef struct {
    ElfW(Sym) * symbols;
    size_t count;
    const char *names;
} Symbols;

/* The highest symbol that the GNU hash table's chains reach, plus one. */
static size_t count_hashed(const uint32_t *table) {
    const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
    const uint32_t *chains = buckets + table[0];
    uint32_t last = 0;
    for (uint32_t i = 0; i < table[0]; i++)
        last = buckets[i] > last ? buckets[i] : last;
    if (last < table[1])
        return 0;
    while (!(chains[last - table[1]] & 1))
        last++;
    return last + 1;
}

static Symbols symbols_of(const struct link_map *map) {
    Symbols found = {0};
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
        /* The loader has added the library's address, unless the entries are read-only. */
        uintptr_t address = entry->d_un.d_ptr;
        const void *table = pointer_from(address < map->l_addr ? address + map->l_addr : address);
        if (entry->d_tag == DT_SYMTAB)
            found.symbols = (ElfW(Sym) *)table;
        else if (entry->d_tag == DT_STRTAB)
            found.names = table;
        else if (entry->d_tag == DT_GNU_HASH)
            found.count = count_hashed(table);
        else if (entry->d_tag == DT_HASH)
            found.count = ((const uint32_t *)table)[1];
    }
    return found.symbols && found.names ? found : (Symbols){0};
}

/* That of the segment which holds the address; or -1. */
static int protection_at(const struct link_map *map, uintptr_t address) {
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    int protection = -1, file = open(map->l_name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return -1;
    size_t segments = read(file, &header, sizeof header) == sizeof header ? header.e_phnum : 0;
    for (size_t i = 0; i < segments; i++)
        if (pread(file, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) >
                0 &&
            segment.p_type == PT_LOAD && address - map->l_addr - segment.p_vaddr < segment.p_memsz)
            protection = PROT_READ | (segment.p_flags & PF_W ? PROT_WRITE : 0) |
                         (segment.p_flags & PF_X ? PROT_EXEC : 0);
    close(file);
    return protection;
}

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

__attribute__((visibility("default"))) unsigned la_version(unsigned version) {
    board_attach();
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) unsigned la_objopen(struct link_map *map, Lmid_t space,
                                                           uintptr_t *cookie) {
    (void)space, (void)cookie;
    watch_has_numpy |= strstr(map->l_name, "/_multiarray_umath.") != NULL;
    Symbols table = board && map->l_name[0] && map->l_ld ? symbols_of(map) : (Symbols){0};
    Survey survey = table.count ? survey_of(table) : (Survey){0};
    int protection = survey.has_any ? protection_at(map, (uintptr_t)table.symbols) : -1;
    if (protection < 0)
        return 0;
    size_t ahead = (uintptr_t)table.symbols % (size_t)sysconf(_SC_PAGESIZE);
    size_t bytes = ahead + table.count * sizeof *table.symbols;
    if (mprotect((char *)table.symbols - ahead, bytes, protection | PROT_WRITE) == 0) {
        redirect(map, table, survey);
        mprotect((char *)table.symbols - ahead, bytes, protection);
    }
    return 0;
}
