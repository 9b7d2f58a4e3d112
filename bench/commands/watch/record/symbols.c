#include "symbols.h"

#include "support/files.h"
#include "support/process.h"

#include <elf.h>
#include <inttypes.h>
#include <stdlib.h>

enum { ADDRESSES_A_CALL = 256 };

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

/* nm's lines are: address size kind name. */
static bool name_by_table(const char *path, const char *table, const uint64_t *addresses,
                          size_t count, Name *names) {
    FILE *out = output_of(
        (const char *[]){"nm", "--defined-only", "--print-size", "--demangle", table, path, NULL});
    char *line = NULL;
    bool has_symbols = false;
    for (size_t room = 0; out && getline(&line, &room, out) > 0;) {
        char *rest = NULL, *kind = NULL;
        uint64_t start = strtoull(line, &rest, 16), bytes = strtoull(rest, &kind, 16);
        if (kind - rest < 8 || strlen(kind) < 4 || !strchr("tTwWi", kind[1]))
            continue;
        has_symbols = true;
        for (size_t i = 0; i < count; i++)
            if (addresses[i] - start < bytes)
                SET_TEXT(names[i].text, "%.*s", (int)strcspn(kind + 3, "@\n"), kind + 3);
    }
    free(line);
    if (out)
        fclose(out);
    return has_symbols;
}

static void name_by_symbols(const char *path, const uint64_t *addresses, size_t count,
                            Name *names) {
    if (!name_by_table(path, "--no-sort", addresses, count, names))
        name_by_table(path, "--dynamic", addresses, count, names);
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

void name_lines(const char *path, const uint64_t *addresses, size_t count, bool looks_up,
                Name *names) {
    for (size_t i = 0; i < count; i++)
        SET_TEXT(names[i].text, "%.100s+0x%" PRIx64, path_last_name(path), addresses[i]);
    if (!looks_up || *path != '/')
        return;
    name_by_symbols(path, addresses, count, names);
    for (size_t i = 0; i < count; i += ADDRESSES_A_CALL)
        name_by_lines(path, addresses + i,
                      count - i < ADDRESSES_A_CALL ? count - i : ADDRESSES_A_CALL, names + i);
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
        name_by_symbols(path, addresses, count, names);
        fclose(file);
    }
    free(addresses);
}
