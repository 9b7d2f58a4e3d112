#include "results.h"

#include "migration.h"
#include "records.h"
#include "support/macros.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

const char *const side_names[] = {"cpu", "gpu", NULL};

const char *const status_names[] = {"ok",       "wrong",     "failed", "not-applicable",
                                    "too-slow", "no-memory", NULL};

static const char *const suite_names[] = {"", "classic", "plug-in", "patterns", NULL};
static const char *const rung_names[] = {"", "first", "middle", "top", "library", NULL};
static const char *const library_names[LIBRARY_COUNT + 1] = {
    "cblas", "cublas", "mkl",      "openblas", "lapack",
    "fftw",  "cufft",  "cusolver", "cusparse", "cudnn"};
static const char *const trait_names[] = {
    "probe",   "link",         "latency",         "divergence",     "peak",
    "edge",    "gathers",      "takes-model",     "own-sweep",      "host-needs-result",
    "linpack", "serves-model", "uncounted-flops", "generated-port", NULL};

#define KEY(Row, field, type)                                                                      \
    { #field, COLUMN_##type, true, FIELD(Row, key.field), NULL }
#define PARAMS(Row)                                                                                \
    { "params", COLUMN_PARAMS, true, FIELD(Row, key), NULL }

static const Column metadata_columns[] = {REQUIRED(MetadataEntry, key, TEXT),
                                          REQUIRED(MetadataEntry, value, TEXT)};

static const Column timing_columns[] = {
    KEY(Timing, workload, TEXT),
    PARAMS(Timing),
    KEY(Timing, size, COUNT),
    NAMED("side", CHOICE, true, Timing, key.side, side_names),
    KEY(Timing, variant, TEXT),
    KEY(Timing, threads, COUNT),
    KEY(Timing, mode, MODE),
    NAMED("status", CHOICE, true, Timing, status, status_names),
    REQUIRED(Timing, median_s, NUMBER),
    REQUIRED(Timing, low_s, NUMBER),
    REQUIRED(Timing, high_s, NUMBER),
    {"samples_s", COLUMN_SAMPLES, false, FIELD(Timing, samples), NULL},
    OPTIONAL(Timing, upload_s, NUMBER),
    OPTIONAL(Timing, compute_s, NUMBER),
    OPTIONAL(Timing, download_s, NUMBER),
    OPTIONAL(Timing, first_call_s, NUMBER),
    OPTIONAL(Timing, allocate_s, NUMBER),
    OPTIONAL(Timing, pin_s, NUMBER),
    OPTIONAL(Timing, keep_s, NUMBER),
    OPTIONAL(Timing, once_s, NUMBER),
    OPTIONAL(Timing, slices, COUNT),
    OPTIONAL(Timing, work, NUMBER),
    OPTIONAL(Timing, work_unit, TEXT),
    OPTIONAL(Timing, bytes_in, NUMBER),
    OPTIONAL(Timing, bytes_out, NUMBER),
    OPTIONAL(Timing, bytes_up, NUMBER),
    OPTIONAL(Timing, bytes_down, NUMBER),
    OPTIONAL(Timing, error, NUMBER),
    OPTIONAL(Timing, axis, TEXT),
    OPTIONAL(Timing, size_unit, TEXT),
    OPTIONAL(Timing, note, TEXT),
    OPTIONAL(Timing, round, COUNT),
    NAMED("suite", CHOICE, false, Timing, suite, suite_names),
    NAMED("traits", FLAGS, false, Timing, traits, trait_names),
    NAMED("rung", CHOICE, false, Timing, rung, rung_names),
    NAMED("libraries", FLAGS, false, Timing, libraries, library_names),
    OPTIONAL(Timing, axis_unit, TEXT),
    OPTIONAL(Timing, at_s, NUMBER),
    OPTIONAL(Timing, launches, NUMBER),
    OPTIONAL(Timing, traffic_bytes, NUMBER),
    OPTIONAL(Timing, kept_in, NUMBER),
    OPTIONAL(Timing, kept_out, NUMBER),
    OPTIONAL(Timing, plan_s, NUMBER),
};

static const Column ceiling_columns[] = {
    NAMED("side", CHOICE, true, Ceiling, side, side_names),
    REQUIRED(Ceiling, name, TEXT),
    REQUIRED(Ceiling, threads, COUNT),
    REQUIRED(Ceiling, bytes, COUNT),
    REQUIRED(Ceiling, value, NUMBER),
    OPTIONAL(Ceiling, unit, TEXT),
};

static const Column energy_columns[] = {
    KEY(Energy, workload, TEXT),     PARAMS(Energy),
    KEY(Energy, size, COUNT),        NAMED("side", CHOICE, true, Energy, key.side, side_names),
    KEY(Energy, variant, TEXT),      REQUIRED(Energy, call_s, NUMBER),
    REQUIRED(Energy, watts, NUMBER),
};

static const RecordType types[TABLE_COUNT] = {
    {metadata_columns, COUNT_OF(metadata_columns), sizeof(MetadataEntry)},
    {timing_columns, COUNT_OF(timing_columns), sizeof(Timing)},
    {ceiling_columns, COUNT_OF(ceiling_columns), sizeof(Ceiling)},
    {energy_columns, COUNT_OF(energy_columns), sizeof(Energy)},
};

static const char *const files[TABLE_COUNT] = {RESULTS_METADATA_FILE, "timings.csv", "ceilings.csv",
                                               "energy.csv"};

/* Later rounds are kept apart, so that timings.csv has exactly one row for each case. */
static const char rounds_file[] = "rounds.csv";

Timing timing_blank(void) {
    Timing timing = {0};
    for (size_t i = 0; i < COUNT_OF(timing_columns); i++)
        if (timing_columns[i].type == COLUMN_NUMBER)
            memcpy((char *)&timing + timing_columns[i].offset, &(double){NAN}, sizeof(double));
    return timing;
}

bool results_exist(const char *folder) {
    for (TableKind kind = 0; kind < TABLE_COUNT; kind++)
        if (path_exists(path_join(folder, files[kind]).text))
            return true;
    return false;
}

bool results_use_name(const char *name) {
    for (TableKind kind = 0; kind < TABLE_COUNT; kind++)
        if (strcasecmp(name, files[kind]) == 0)
            return true;
    return strcasecmp(name, rounds_file) == 0;
}

bool results_create(Results *results, const char *folder, Error *error) {
    Path draft = path_join(folder, "machine.tmp"), path = path_join(folder, files[TABLE_METADATA]);
    MetadataEntry format = {"format", ""};
    APPEND(format.value, "%d", RESULTS_FORMAT);
    remove(draft.text);
    bool written = record_append(&types[TABLE_METADATA], draft.text, &format, error);
    for (size_t i = 0; i < results->counts[TABLE_METADATA] && written; i++)
        written = record_append(&types[TABLE_METADATA], draft.text,
                                (const MetadataEntry *)results->rows[TABLE_METADATA] + i, error);
    results->folder = path_join(folder, "");
    return written && (rename(draft.text, path.text) == 0 ||
                       FAIL(error, EXIT_FAILED, "cannot write %s", path.text));
}

bool results_add_stored(Results *results, TableKind kind, const void *row, Error *error) {
    size_t row_bytes = types[kind].row_bytes;
    char *rows = memory_grow(results->rows[kind], results->counts[kind], row_bytes);
    if (!rows)
        return FAIL_MEMORY(error);
    results->rows[kind] = rows;
    memcpy(rows + results->counts[kind]++ * row_bytes, row, row_bytes);
    return true;
}

bool results_add(Results *results, TableKind kind, const void *row, Error *error) {
    if (!results_add_stored(results, kind, row, error))
        return false;
    bool is_later_round = kind == TABLE_TIMINGS && ((const Timing *)row)->round > 0;
    Path path = path_join(results->folder.text, is_later_round ? rounds_file : files[kind]);
    return !results->folder.text[0] || record_append(&types[kind], path.text, row, error);
}

/* A run that was killed may have left a file empty, or not yet made it. */
static bool read_table(Results *results, TableKind kind, const char *file, Error *error) {
    Path path = path_join(results->folder.text, file);
    return file_bytes(path.text) == 0 || records_read(&types[kind], path.text, &results->rows[kind],
                                                      &results->counts[kind], error);
}

static bool check_origin(const Results *results, Error *error) {
    double format = results_number(results, "format");
    if (isnan(format) || format < 1)
        return FAIL(error, EXIT_USAGE, "%smachine.csv does not say its format",
                    results->folder.text);
    if (format > RESULTS_FORMAT)
        return FAIL(
            error, EXIT_USAGE,
            "%s is in format %g, and this program reads up to format %d; use a newer breakeven",
            results->folder.text, format, RESULTS_FORMAT);
    if (*results_metadata(results, "simulated"))
        return FAIL(error, EXIT_USAGE,
                    "%s comes from a simulated device, and says nothing of any machine",
                    results->folder.text);
    return true;
}

static bool complete_timings(Results *results, Error *error) {
    Timing *timings = results->rows[TABLE_TIMINGS];
    for (size_t i = 0; i < results->counts[TABLE_TIMINGS]; i++) {
        Timing *timing = &timings[i];
        if (timing->suite == SUITE_UNKNOWN)
            migration_declare(timing);
        bool timed = timing->median_s > 0 && isfinite(timing->median_s) && timing->key.size > 0;
        if ((timing->status == STATUS_OK && !timed) ||
            (timing->key.side == BE_GPU) != mode_has(timing->key.mode, ON_GPU))
            return FAIL(
                error, EXIT_USAGE,
                "%s: the row for %s, size %zu, %s needs a positive size and time, and a mode "
                "that fits its side",
                results->folder.text, timing->key.workload, timing->key.size, timing->key.variant);
    }
    return true;
}

/* The manual names the recorded machines as they lie in the source tree. */
static bool refuse_folder(const char *folder, Error *error) {
    Path recorded = path_of_resource(folder);
    if (path_exists(path_join(recorded.text, files[TABLE_METADATA]).text))
        return FAIL(error, EXIT_USAGE,
                    "%s is not a results folder; the one that comes with breakeven is %s", folder,
                    recorded.text);
    return FAIL(error, EXIT_USAGE, "%s is not a results folder: it has no machine.csv", folder);
}

bool results_read(Results *results, const char *folder, Error *error) {
    *results = (Results){.folder = path_join(folder, "")};
    if (!path_exists(path_join(folder, files[TABLE_METADATA]).text))
        return refuse_folder(folder, error);
    bool read = read_table(results, TABLE_METADATA, files[TABLE_METADATA], error) &&
                check_origin(results, error);
    for (TableKind kind = TABLE_TIMINGS; kind < TABLE_COUNT && read; kind++)
        read = read_table(results, kind, files[kind], error);
    if (read && read_table(results, TABLE_TIMINGS, rounds_file, error) &&
        complete_timings(results, error))
        return true;
    results_free(results);
    return false;
}

void results_free(Results *results) {
    for (TableKind kind = 0; kind < TABLE_COUNT; kind++) {
        free(results->rows[kind]);
        results->rows[kind] = NULL;
        results->counts[kind] = 0;
    }
}

const char *results_metadata(const Results *results, const char *key) {
    const MetadataEntry *metadata = results->rows[TABLE_METADATA];
    for (size_t i = results->counts[TABLE_METADATA]; i-- > 0;)
        if (same(metadata[i].key, key))
            return metadata[i].value;
    return "";
}

/* Numbers here are written without separators, so a comma is a spreadsheet's decimal mark. */
double results_number(const Results *results, const char *key) {
    ShortString value = short_string("%s", results_metadata(results, key));
    char *comma = strchr(value.text, ','), *end = NULL;
    if (comma)
        *comma = '.';
    double number = strtod(value.text, &end);
    return end == value.text || *end ? NAN : number;
}
