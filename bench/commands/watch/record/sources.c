#include "sources.h"

#include "commands/watch/packages.h"
#include "support/names.h"
#include "support/process.h"

#include <unistd.h>

/* A program with more has a build of its own. */
enum { MAX_SOURCES = 4 };

static const char *own_program(const Recording *recording) {
    for (const Site *site = recording->sites; site < recording->sites + recording->count; site++)
        if (site->kind != SITE_LIBRARY && site_package(site)->route == ROUTE_OWN_CODE &&
            site->library[0] == '/' && !strstr(path_last_name(site->library), ".so"))
            return site->library;
    return NULL;
}

/* Relative to the present folder, where it lies within that. */
static const char *shortened(const char *path) {
    Path here = {""};
    size_t length = getcwd(here.text, sizeof here.text) ? strlen(here.text) : 0;
    bool is_within = length > 0 && strncmp(path, here.text, length) == 0 && path[length] == '/';
    return is_within ? path + length + 1 : path;
}

/* A unit's name ends a line such as "<11> DW_AT_name : (indirect string, offset: 0): plate.c".
 * Names go into a command, so one that a shell would read differently spoils the list. */
static LongString read_units(FILE *listing) {
    LongString sources = {""};
    char line[1024];
    for (size_t count = 0; fgets(line, sizeof line, listing);) {
        if (!strstr(line, "DW_AT_name") || !strrchr(line, ':'))
            continue;
        line[strcspn(line, "\n")] = '\0';
        const char *name = strrchr(line, ':') + 1;
        name = shortened(name + strspn(name, " "));
        if (++count > MAX_SOURCES || !path_exists(name) ||
            !name_check("a source", name + strspn(name, "./"), "./-+", &(Error){0}))
            return (LongString){""};
        APPEND(sources.text, "%s%s", count > 1 ? " " : "", name);
    }
    return sources;
}

void sources_find(Recording *recording) {
    const char *program = own_program(recording);
    FILE *listing = program ? tmpfile() : NULL;
    if (!listing)
        return;
    /* Without no-follow-links, it may ask a debuginfod server. */
    const char *command[] = {"readelf", "--debug-dump=info,no-follow-links", "--dwarf-depth=1",
                             program, NULL};
    Process process = process_start(command, ".", listing);
    process.is_muted = true;
    process_wait(process, &(Error){0});
    rewind(listing);
    LongString sources = read_units(listing);
    if (strlen(sources.text) < sizeof recording->program.sources)
        SET_TEXT(recording->program.sources, "%s", sources.text);
    fclose(listing);
}
