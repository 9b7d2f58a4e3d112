/* Reads the tables of a file that the loader has mapped. */
#include "loader.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

uintptr_t dynamic_value(const struct link_map *map, ElfW(Sxword) tag) {
    for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has added the file's address, unless the entries are read-only. */
const void *dynamic_table(const struct link_map *map, ElfW(Sxword) tag) {
    uintptr_t address = dynamic_value(map, tag);
    return pointer_from(address && address < map->l_addr ? address + map->l_addr : address);
}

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

Symbols symbols_of(const struct link_map *map) {
    const uint32_t *gnu_hash = dynamic_table(map, DT_GNU_HASH), *hash = dynamic_table(map, DT_HASH);
    Symbols found = {(ElfW(Sym) *)dynamic_table(map, DT_SYMTAB),
                     .names = dynamic_table(map, DT_STRTAB)};
    if (found.symbols && found.names)
        found.count = hash ? hash[1] : gnu_hash ? count_hashed(gnu_hash) : 0;
    return found;
}

bool segment_of(const struct link_map *map, uint32_t type, const void *address,
                ElfW(Phdr) * found) {
    ElfW(Ehdr) header;
    bool is_found = false;
    int file = open(map->l_name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    size_t segments = read(file, &header, sizeof header) == sizeof header ? header.e_phnum : 0;
    for (size_t i = 0; i < segments && !is_found; i++)
        is_found =
            pread(file, found, sizeof *found, (off_t)(header.e_phoff + i * sizeof *found)) > 0 &&
            found->p_type == type &&
            (type != PT_LOAD || (uintptr_t)address - map->l_addr - found->p_vaddr < found->p_memsz);
    close(file);
    return is_found;
}

bool protect(void *start, size_t bytes, int protection) {
    size_t ahead = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    return mprotect((char *)start - ahead, ahead + bytes, protection) == 0;
}

bool symbols_set_writable(const struct link_map *map, bool is_writable) {
    Symbols table = symbols_of(map);
    ElfW(Phdr) segment;
    return segment_of(map, PT_LOAD, table.symbols, &segment) &&
           protect(table.symbols, table.count * sizeof *table.symbols,
                   PROT_READ | (is_writable || segment.p_flags & PF_W ? PROT_WRITE : 0) |
                       (segment.p_flags & PF_X ? PROT_EXEC : 0));
}

ElfW(Sym) * symbol_named(const struct link_map *map, const char *name, unsigned type) {
    Symbols table = symbols_of(map);
    for (size_t i = 0; i < table.count; i++)
        if (ELF64_ST_TYPE(table.symbols[i].st_info) == type &&
            table.symbols[i].st_shndx != SHN_UNDEF &&
            strcmp(table.names + table.symbols[i].st_name, name) == 0)
            return &table.symbols[i];
    return NULL;
}
