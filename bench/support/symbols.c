#include "symbols.h"

#include "files.h"
#include "process.h"

#include <dlfcn.h>
#include <elf.h>
#include <inttypes.h>
#include <stdlib.h>

enum { ADDRESSES_A_CALL = 256, MAX_TABLE_BYTES = 1 << 30 };

/* That part of the file with a NUL after it, for the caller to free; or NULL. */
static void *read_part(FILE *file, uint64_t offset, uint64_t bytes) {
    char *part = bytes < MAX_TABLE_BYTES ? calloc(bytes + 1, 1) : NULL;
    if (part && fseeko(file, (off_t)offset, SEEK_SET) == 0 && fread(part, 1, bytes, file) == bytes)
        return part;
    free(part);
    return NULL;
}

/* Wherever a C++ program runs, its library is there to decode its names. */
static Name demangled(const char *symbol) {
    if (starts_with(symbol, "_Q")) /* flang writes a module's procedure as _QMmodelPstep */
        symbol = strrchr(symbol, 'P') ? strrchr(symbol, 'P') + 1 : "main";
    char *(*demangle)(const char *, char *, size_t *, int *) = NULL;
    void *library = starts_with(symbol, "_Z") ? dlopen("libstdc++.so.6", RTLD_LAZY) : NULL;
    if (library)
        *(void **)&demangle = dlsym(library, "__cxa_demangle");
    char *decoded = demangle ? demangle(symbol, NULL, NULL, &(int){0}) : NULL;
    const char *text = decoded ? decoded : symbol;
    Name name = {""};
    APPEND(name.text, "%.*s", (int)strcspn(text, "@"), text);
    free(decoded);
    return name;
}

static void name_by_table(FILE *file, const Elf64_Shdr *table, const Elf64_Shdr *texts,
                          const uint64_t *addresses, size_t count, Name *names) {
    Elf64_Sym *symbols = read_part(file, table->sh_offset, table->sh_size);
    char *text = read_part(file, texts->sh_offset, texts->sh_size);
    for (size_t s = 0; symbols && text && s < table->sh_size / sizeof *symbols; s++) {
        const Elf64_Sym *symbol = &symbols[s];
        int type = ELF64_ST_TYPE(symbol->st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol->st_shndx == SHN_UNDEF ||
            symbol->st_name >= texts->sh_size)
            continue;
        for (size_t i = 0; i < count; i++)
            if (addresses[i] - symbol->st_value < symbol->st_size)
                names[i] = demangled(text + symbol->st_name);
    }
    free(symbols);
    free(text);
}

/* A stripped file has only its dynamic symbols. */
static void name_by_symbols(FILE *file, const uint64_t *addresses, size_t count, Name *names) {
    Elf64_Ehdr *header = read_part(file, 0, sizeof *header);
    bool is_elf = header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0;
    size_t section_count = is_elf ? header->e_shnum : 0;
    Elf64_Shdr *sections =
        is_elf ? read_part(file, header->e_shoff, section_count * sizeof *sections) : NULL;
    const Elf64_Shdr *table = NULL;
    for (size_t s = 0; sections && s < section_count; s++)
        if (sections[s].sh_type == SHT_SYMTAB || (sections[s].sh_type == SHT_DYNSYM && !table))
            table = &sections[s];
    if (table && table->sh_link < section_count)
        name_by_table(file, table, &sections[table->sh_link], addresses, count, names);
    free(sections);
    free(header);
}

void symbols_find_functions(const char *path, const uint64_t *addresses, size_t count,
                            Name *names) {
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    name_by_symbols(file, addresses, count, names);
    fclose(file);
}

/* What the tool printed, to read and close; or NULL. Paths here start with a slash, so none is
 * taken for a flag. */
static FILE *output_of(const char *const *command) {
    FILE *out = tmpfile();
    if (!out)
        return NULL;
    Process process = process_start(command, ".", out);
    process.is_muted = true;
    process_wait(process, &(Error){0});
    rewind(out);
    return out;
}

static void name_by_lines(const char *path, const uint64_t *addresses, size_t count, Name *names) {
    static ShortString words[ADDRESSES_A_CALL];
    const char *command[ADDRESSES_A_CALL + 5] = {"addr2line", "--basenames", "-e", path};
    for (size_t i = 0; i < count; i++) {
        words[i] = short_string("%" PRIx64, addresses[i]);
        command[4 + i] = words[i].text;
    }
    FILE *out = output_of(command);
    char line[1024];
    for (size_t i = 0; out && i < count && fgets(line, sizeof line, out); i++) {
        char *colon = strrchr(line, ':');
        long number = colon ? strtol(colon + 1, NULL, 10) : 0;
        if (number > 0)
            SET_TEXT(names[i].text, "%.*s:%ld", (int)(colon - line), line, number);
    }
    if (out)
        fclose(out);
}

void symbols_find_lines(const char *path, const uint64_t *addresses, size_t count, Name *names) {
    for (size_t i = 0; i < count; i += ADDRESSES_A_CALL)
        name_by_lines(path, addresses + i,
                      count - i < ADDRESSES_A_CALL ? count - i : ADDRESSES_A_CALL, names + i);
}

void name_lines(const char *path, const uint64_t *addresses, size_t count, bool looks_up,
                Name *names) {
    for (size_t i = 0; i < count; i++)
        SET_TEXT(names[i].text, "%.100s+0x%" PRIx64, path_last_name(path), addresses[i]);
    if (!looks_up || *path != '/')
        return;
    symbols_find_functions(path, addresses, count, names);
    symbols_find_lines(path, addresses, count, names);
}

/* Symbols go by the addresses that the file's segments ask for. */
static void find_addresses(FILE *file, const uint64_t *offsets, size_t count, uint64_t *addresses) {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    if (fread(&header, sizeof header, 1, file) != 1 ||
        fseeko(file, (off_t)header.e_phoff, SEEK_SET) != 0)
        return;
    for (size_t s = 0; s < header.e_phnum && fread(&segment, sizeof segment, 1, file) == 1; s++)
        for (size_t i = 0; i < count && segment.p_type == PT_LOAD; i++)
            if (offsets[i] - segment.p_offset < segment.p_filesz)
                addresses[i] = offsets[i] - segment.p_offset + segment.p_vaddr;
}

void name_functions(const char *path, const uint64_t *offsets, size_t count, Name *names) {
    uint64_t *addresses = calloc(count, sizeof *addresses);
    FILE *file = addresses ? fopen(path, "re") : NULL;
    memset(names, 0, count * sizeof *names);
    if (file) {
        find_addresses(file, offsets, count, addresses);
        name_by_symbols(file, addresses, count, names);
        fclose(file);
    }
    free(addresses);
}
