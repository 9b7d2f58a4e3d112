#include "recording.h"

#include "command_names.h"
#include "core/results/records.h"
#include "support/macros.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

const char *const site_kind_names[] = {"library", "region", "other", NULL};
static const char *const operation_names[] = {
    "",   "product",           "dot-product", "sorting",         "fourier",
    "lu", "positive-definite", "eigenvalues", "singular-values", NULL};
static const char *const visibility_names[] = {"full",   "partial",      "no-probe", "static",
                                               "setuid", "not-children", "no-room",  NULL};
static const char *const byte_names[] = {"",           "counted", "touched-only", "unavailable",
                                         "other-work", NULL};

static const Column program_columns[] = {
    REQUIRED(WatchedProgram, format, COUNT),
    OPTIONAL(WatchedProgram, command, TEXT),
    OPTIONAL(WatchedProgram, date, TEXT),
    OPTIONAL(WatchedProgram, cpu, TEXT),
    REQUIRED(WatchedProgram, wall_s, NUMBER),
    OPTIONAL(WatchedProgram, beside_s, NUMBER),
    OPTIONAL(WatchedProgram, ending, TEXT),
    NAMED("sight", CHOICE, false, WatchedProgram, visibility, visibility_names),
    NAMED("sampled", COUNT, false, WatchedProgram, is_sampled, NULL),
    NAMED("bytes", CHOICE, false, WatchedProgram, bytes, byte_names),
    NAMED("only_names", COUNT, false, WatchedProgram, has_only_names, NULL),
    NAMED("sklearn", COUNT, false, WatchedProgram, has_sklearn, NULL),
    OPTIONAL(WatchedProgram, sources, TEXT),
    OPTIONAL(WatchedProgram, cupy_import_s, NUMBER),
};

static const Column site_columns[] = {
    NAMED("kind", CHOICE, true, Site, kind, site_kind_names),
    REQUIRED(Site, name, TEXT),
    OPTIONAL(Site, shape, TEXT),
    OPTIONAL(Site, library, TEXT),
    REQUIRED(Site, calls, COUNT),
    OPTIONAL(Site, threads, COUNT),
    REQUIRED(Site, cpu_s, NUMBER),
    OPTIONAL(Site, summed_s, NUMBER),
    OPTIONAL(Site, bytes_in, NUMBER),
    OPTIONAL(Site, bytes_out, NUMBER),
    OPTIONAL(Site, new_bytes_in, NUMBER),
    OPTIONAL(Site, new_bytes_out, NUMBER),
    OPTIONAL(Site, serial_bytes_in, NUMBER),
    OPTIONAL(Site, serial_bytes_out, NUMBER),
    NAMED("operation", CHOICE, false, Site, operation, operation_names),
    OPTIONAL(Site, dtype, TEXT),
    OPTIONAL(Site, problem, TEXT),
    OPTIONAL(Site, batch, COUNT),
    OPTIONAL(Site, factor, NUMBER),
    OPTIONAL(Site, by_numpy, COUNT),
    OPTIONAL(Site, caller, TEXT),
};

static const RecordType program_type = {program_columns, COUNT_OF(program_columns),
                                        sizeof(WatchedProgram)},
                        site_type = {site_columns, COUNT_OF(site_columns), sizeof(Site)};

Site site_empty(SiteKind kind) {
    return (Site){kind,
                  .bytes_in = NAN,
                  .bytes_out = NAN,
                  .new_bytes_in = NAN,
                  .new_bytes_out = NAN,
                  .serial_bytes_in = NAN,
                  .serial_bytes_out = NAN,
                  .factor = NAN};
}

bool recording_add(Recording *recording, const Site *site, Error *error) {
    Site *sites = memory_grow(recording->sites, recording->count, sizeof *site);
    if (!sites)
        return FAIL_MEMORY(error);
    recording->sites = sites;
    sites[recording->count++] = *site;
    return true;
}

static int compare_identities(const void *left, const void *right) {
    const Site *a = left, *b = right;
    return FIRST_ORDER(ORDER(a->kind, b->kind), strcmp(a->name, b->name),
                       strcmp(a->shape, b->shape), strcmp(a->problem, b->problem),
                       strcmp(a->library, b->library), strcmp(a->caller, b->caller));
}

static int compare_times(const void *left, const void *right) {
    const Site *a = left, *b = right;
    return FIRST_ORDER(ORDER(b->cpu_s, a->cpu_s), compare_identities(a, b));
}

static void join(Site *site, const Site *other) {
    site->calls += other->calls;
    site->threads = other->threads > site->threads ? other->threads : site->threads;
    site->by_numpy |= other->by_numpy;
    site->cpu_s += other->cpu_s;
    site->summed_s += other->summed_s;
    site->bytes_in += other->bytes_in;
    site->bytes_out += other->bytes_out;
    site->new_bytes_in += other->new_bytes_in;
    site->new_bytes_out += other->new_bytes_out;
    site->serial_bytes_in += other->serial_bytes_in;
    site->serial_bytes_out += other->serial_bytes_out;
}

void recording_merge_and_sort(Recording *recording) {
    Site *sites = recording->sites;
    size_t kept = 0;
    if (recording->count == 0)
        return;
    qsort(sites, recording->count, sizeof *sites, compare_identities);
    for (size_t i = 1; i < recording->count; i++) {
        if (compare_identities(&sites[kept], &sites[i]) == 0)
            join(&sites[kept], &sites[i]);
        else
            sites[++kept] = sites[i];
    }
    recording->count = kept + 1;
    qsort(sites, recording->count, sizeof *sites, compare_times);
}

double recording_unexplained_s(const Recording *recording) {
    double seconds = recording->program.wall_s;
    for (size_t i = 0; i < recording->count; i++)
        seconds -= recording->sites[i].kind == SITE_OTHER ? 0 : recording->sites[i].cpu_s;
    return fmax(0, seconds);
}

bool recording_exists(const char *folder) {
    return path_exists(path_join(folder, RECORDING_PROGRAM).text);
}

/* The wall time is written first, so that an interrupted write never leaves it below the sites'
 * sum. */
bool recording_write(const Recording *recording, const char *folder, Error *error) {
    return records_write(&program_type, path_join(folder, RECORDING_PROGRAM).text,
                         &recording->program, 1, error) &&
           records_write(&site_type, path_join(folder, RECORDING_SITES).text, recording->sites,
                         recording->count, error);
}

static bool check_times(const Recording *recording, const char *folder, Error *error) {
    double left_s = recording->program.wall_s * 1.001;
    for (size_t i = 0; i < recording->count; i++) {
        const Site *site = &recording->sites[i];
        if (!isfinite(site->cpu_s) || site->cpu_s < 0 ||
            (site->kind != SITE_OTHER && site->calls == 0))
            return FAIL(error, EXIT_USAGE, "%s: %s lacks its cpu_s or its calls",
                        path_join(folder, RECORDING_SITES).text, site->name);
        left_s -= site->kind == SITE_OTHER ? 0 : site->cpu_s;
    }
    return (recording->program.wall_s > 0 && isfinite(left_s) && left_s >= 0) ||
           FAIL(error, EXIT_USAGE, "%s: wall_s must be a time, and no less than that of the sites",
                path_join(folder, RECORDING_PROGRAM).text);
}

bool recording_read(Recording *recording, const char *folder, Error *error) {
    void *programs = NULL, *sites = NULL;
    size_t count = 0;
    *recording = (Recording){0};
    if (!recording_exists(folder))
        return FAIL(error, EXIT_USAGE,
                    "%s holds no recording; to watch a program, put -- before it", folder);
    Path path = path_join(folder, RECORDING_PROGRAM);
    bool read = records_read(&program_type, path.text, &programs, &count, error) &&
                (count == 1 || FAIL(error, EXIT_USAGE, "%s must have one row", path.text));
    if (read)
        recording->program = *(WatchedProgram *)programs;
    free(programs);
    if (read && !recording->program.has_only_names) {
        LongString names = command_names_in(recording->program.command);
        SET_TEXT(recording->program.command, "%s", names.text);
        recording->program.has_only_names = true;
    }
    read = read &&
           (recording->program.format <= RECORDING_FORMAT ||
            FAIL(error, EXIT_USAGE, "%s was written by a newer breakeven", folder)) &&
           records_read(&site_type, path_join(folder, RECORDING_SITES).text, &sites,
                        &recording->count, error);
    recording->sites = sites;
    read = read && check_times(recording, folder, error);
    if (read)
        recording_merge_and_sort(recording);
    return read;
}

void recording_free(Recording *recording) {
    free(recording->sites);
    *recording = (Recording){0};
}
