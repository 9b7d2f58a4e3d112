#include "mappings.h"

#include "commands/watch/counters.h"
#include "support/text.h"

#include <stdlib.h>

static uint32_t file_named(Mappings *mappings, const char *path) {
    for (uint32_t file = 1; file <= mappings->file_count; file++)
        if (same(mappings->files[file], path))
            return file;
    if (*path != '/' || mappings->file_count == MAX_FILES ||
        !(mappings->files[mappings->file_count + 1] = strdup(path)))
        return 0;
    return ++mappings->file_count;
}

static struct Mapping read_mapping(Mappings *mappings, pid_t process, uint64_t address) {
    struct Mapping found = {process, address, address + 1, {0}};
    FILE *maps = fopen(short_string("/proc/%d/maps", process).text, "re");
    char line[4352];
    bool has_interposer = false;
    while (maps && fgets(line, sizeof line, maps)) {
        char *rest = NULL;
        uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        has_interposer |= strstr(rest, INTERPOSER_FILE) != NULL;
        if (address < start || address >= end)
            continue;
        line[strcspn(line, "\n")] = '\0';
        uint64_t offset = strtoull(rest + strlen(" r-xp"), &rest, 16);
        found = (struct Mapping){
            process, start, end, {file_named(mappings, rest + strcspn(rest, "/")), offset, false}};
    }
    found.location.lacks_interposer = found.location.file && !has_interposer;
    if (maps)
        fclose(maps);
    return found;
}

CodeLocation mappings_find(Mappings *mappings, pid_t process, uint64_t address) {
    const struct Mapping *found = NULL;
    for (size_t back = 1; !found && back <= mappings->count && back <= MAX_MAPPINGS; back++) {
        const struct Mapping *known = &mappings->known[(mappings->count - back) % MAX_MAPPINGS];
        if (known->process == process && address >= known->start && address < known->end)
            found = known;
    }
    if (!found) {
        struct Mapping *added = &mappings->known[mappings->count++ % MAX_MAPPINGS];
        *added = read_mapping(mappings, process, address);
        found = added;
    }
    CodeLocation location = found->location;
    location.offset = location.file ? location.offset + address - found->start : 0;
    return location;
}

void mappings_free(Mappings *mappings) {
    for (uint32_t file = 1; file <= mappings->file_count; file++)
        free(mappings->files[file]);
}
