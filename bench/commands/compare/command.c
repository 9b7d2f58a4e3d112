/* compare: sets stored runs side by side. */
#include "cli/command.h"
#include "cli/present.h"
#include "regressions.h"
#include "report.h"
#include "support/streams.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_NAME_BYTES = 100 };

/* The values of a flag that may come once for each run. */
typedef struct {
    const char *values[MAX_WORDS];
    size_t count;
} PerRun;

typedef struct {
    PerRun names, costs;
    bool fail_on_regression;
    const char *out;
    Format format;
} CompareOptions;

typedef struct {
    const char **folders;
    size_t count;
    Comparison comparison;
    Analysis pair[2]; /* kept whole only if there are just two runs */
    Changes changes;
} Runs;

static bool is_empty_folder(const char *path) {
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    const struct dirent *entry = readdir(folder);
    while (entry && (same(entry->d_name, ".") || same(entry->d_name, "..")))
        entry = readdir(folder);
    bool is_empty = !entry;
    closedir(folder);
    return is_empty;
}

/* Skips empty folders, which scheduler jobs leave if they fail early. */
static bool choose_folders(Runs *runs, const Arguments *arguments, Error *error) {
    runs->folders = (const char **)calloc(arguments->count, sizeof *runs->folders);
    if (!runs->folders)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < arguments->count; i++) {
        LongString words = {""};
        APPEND(words.text, "%.200s is empty. If a job wrote it, its log says why.",
               arguments->words[i]);
        if (is_empty_folder(arguments->words[i]))
            text_print_wrapped(stderr, "Left out: ", words.text);
        else
            runs->folders[runs->count++] = arguments->words[i];
    }
    return runs->count > 0 || FAIL(error, EXIT_USAGE, "none of the folders holds results");
}

static bool read_runs(Runs *runs, Error *error) {
    size_t count = runs->count;
    bool read = comparison_open(&runs->comparison, count, error);
    for (size_t i = 0; i < count && read; i++) {
        read = analysis_open(&runs->pair[i % 2], runs->folders[i], error) &&
               comparison_add(&runs->comparison, runs->folders[i], &runs->pair[i % 2], error);
        if (count != 2)
            analysis_close(&runs->pair[i % 2]);
    }
    if (!read || !comparison_is_of_one_machine(&runs->comparison))
        return read && comparison_finish(&runs->comparison, NULL, error);
    return changes_find(&runs->pair[0], &runs->pair[1], &runs->changes, error) &&
           comparison_finish(&runs->comparison, &runs->changes, error);
}

/* A folder's name may itself contain a =, so each = is tried as the separator. */
static bool give_name(Comparison *comparison, const char *pair, Error *error) {
    for (const char *sign = strchr(pair, '='); sign; sign = strchr(sign + 1, '=')) {
        Path folder = {""};
        APPEND(folder.text, "%.*s", (int)(sign - pair), pair);
        for (ComparedRun *run = comparison->runs; run < comparison->runs + comparison->run_count;
             run++) {
            if (!path_is_same_file(folder.text, run->folder))
                continue;
            const ComparedRun *same_name = comparison_run_named(comparison, sign + 1);
            if (!sign[1] || strlen(sign + 1) > MAX_NAME_BYTES)
                return FAIL(error, EXIT_USAGE, "--name %.200s: a name has 1 to %d bytes", pair,
                            MAX_NAME_BYTES);
            if (run->is_named || (same_name && same_name != run))
                return FAIL(error, EXIT_USAGE, "--name %.200s: each run needs one name of its own",
                            pair);
            SET_TEXT(run->name.text, "%s", sign + 1);
            run->is_named = true;
            return true;
        }
    }
    return FAIL(error, EXIT_USAGE,
                "--name %.200s: expected DIR=NAME, where DIR is one of the folders compared", pair);
}

/* Without a final "/" or "/.". */
static Path trimmed(const char *folder) {
    Path path = path_from(folder);
    for (size_t end = strlen(path.text); end > 1; path.text[--end] = '\0')
        if (path.text[end - 1] != '/' && !same(path.text + end - 2, "/."))
            break;
    return path;
}

/* The name so many levels above a folder's own; empty if its path has no such level. */
static ShortString name_above(const char *folder, size_t levels) {
    Path path = trimmed(folder);
    for (; levels > 0; levels--) {
        char *slash = strrchr(path.text, '/');
        *(slash ? slash : path.text) = '\0';
    }
    return short_string("%s", path_last_name(path.text));
}

/* In "a/results" and "b/results", the first level that tells the runs apart is 1. */
static size_t telling_level(const Comparison *comparison) {
    for (size_t level = 0;; level++) {
        ShortString first = name_above(comparison->runs[0].folder, level);
        for (size_t i = 1; i < comparison->run_count; i++)
            if (!same(name_above(comparison->runs[i].folder, level).text, first.text))
                return level;
        if (!first.text[0])
            return 0;
    }
}

/* A page may be published, so a run gets one name from its path, and a number if that is taken. */
static void name_the_rest(Comparison *comparison) {
    size_t level = telling_level(comparison);
    for (size_t i = 0; i < comparison->run_count; i++) {
        ComparedRun *run = &comparison->runs[i];
        if (run->is_named)
            continue;
        ShortString name = name_above(run->folder, level);
        if (!name.text[0])
            name = name_above(run->folder, 0);
        if (comparison_run_named(comparison, name.text))
            SET_TEXT(run->name.text, "%s #%zu", name.text, i + 1);
        else
            SET_TEXT(run->name.text, "%s", name.text);
    }
}

static bool give_price(Comparison *comparison, const char *pair, Error *error) {
    const char *sign = strrchr(pair, '=');
    Path name = {""};
    APPEND(name.text, "%.*s", sign ? (int)(sign - pair) : 0, pair);
    ComparedRun *run = comparison_run_named(comparison, name.text);
    for (size_t i = 0; i < comparison->run_count && !run; i++)
        if (path_is_same_file(name.text, comparison->runs[i].folder))
            run = &comparison->runs[i];
    if (!sign || !run)
        return FAIL(error, EXIT_USAGE,
                    "--cost %.200s: expected NAME=PRICE, with a run's name or folder", pair);
    if (!isnan(run->price))
        return FAIL(error, EXIT_USAGE, "--cost %.200s: that run has a price already", pair);
    char *end = NULL;
    run->price = strtod(sign + 1, &end);
    return (!*end && isfinite(run->price) && run->price > 0) ||
           FAIL(
               error, EXIT_USAGE,
               "--cost %.200s: expected a price above 0, with a decimal point and no currency: 2.5",
               pair);
}

static bool give_names_and_prices(Comparison *comparison, const CompareOptions *options,
                                  Error *error) {
    for (size_t i = 0; i < options->names.count; i++)
        if (!give_name(comparison, options->names.values[i], error))
            return false;
    name_the_rest(comparison);
    for (size_t i = 0; i < options->costs.count; i++)
        if (!give_price(comparison, options->costs.values[i], error))
            return false;
    return true;
}

/* A second run that broke before it reached anything in common is a regression, not a mistake. */
static bool can_gate(const Runs *runs, Error *error) {
    const Changes *changes = runs->comparison.changes;
    return (changes && (changes->overlap || !runs->comparison.runs[1].finished)) ||
           FAIL(error, EXIT_USAGE,
                "--fail-on-regression needs two runs of one machine, with a size in common");
}

static bool passes_gate(const Runs *runs, Error *error) {
    if (runs->changes.regressions > 0)
        return FAIL(error, EXIT_FAILED, "%s", regressions_sentence(&runs->changes).text);
    return runs->comparison.runs[1].finished ||
           FAIL(error, EXIT_FAILED, "the second run did not finish; run it again with --resume");
}

static bool compare(void *values, const Arguments *arguments, Error *error) {
    const CompareOptions *options = values;
    const char *out = options->out ? options->out : "comparison";
    bool gated = options->fail_on_regression;
    Runs runs = {0};
    Error plot_error = {EXIT_DONE, ""};
    bool compared = choose_folders(&runs, arguments, error) && read_runs(&runs, error) &&
                    give_names_and_prices(&runs.comparison, options, error) &&
                    (!gated || can_gate(&runs, error)) &&
                    compare_write(&runs.comparison, out, &plot_error, error) &&
                    compare_print(our_stdout(), &runs.comparison, options->format, error);
    if (compared) {
        fflush(our_stdout());
        compare_warn(stderr, &runs.comparison);
        point_to_page(out, "compare.html", &plot_error);
    }
    bool passed = compared && (!gated || passes_gate(&runs, error));
    comparison_close(&runs.comparison);
    changes_free(&runs.changes);
    analysis_close(&runs.pair[0]);
    analysis_close(&runs.pair[1]);
    free((void *)runs.folders);
    return passed;
}

static const char *read_per_run(const char *text, void *field) {
    PerRun *given = field;
    if (given->count == MAX_WORDS)
        return "it is given too often";
    given->values[given->count++] = text;
    return NULL;
}

static const Flag flags[] = {
    FLAGS_FOR(CompareOptions, out, out_flag),
    {"name", "DIR=NAME", "what to call a run; give it once for each", FLAG_OTHER,
     .read = read_per_run, .offset = offsetof(CompareOptions, names)},
    {"cost", "NAME=PRICE",
     "what an hour of that node costs, in any one unit; give it once for each", FLAG_OTHER,
     .read = read_per_run, .offset = offsetof(CompareOptions, costs)},
    {"fail-on-regression", "",
     "status 1 if a second run of one machine is slower, wrong or incomplete", FLAG_SWITCH,
     .offset = offsetof(CompareOptions, fail_on_regression)},
    FLAGS_FOR(CompareOptions, format, format_flag),
    {0},
};

const Command compare_command = {
    .name = "compare",
    .arguments = "DIR DIR...",
    .summary = "put machines or runs side by side",
    .examples =
        "  breakeven compare results/* --out comparison\n"
        "  breakeven compare a b --name a=H100 --name b=Xeon --cost H100=3.5 --cost Xeon=0.4\n"
        "  breakeven compare before after --fail-on-regression\n",
    .flags = {.flags = flags},
    .options_bytes = sizeof(CompareOptions),
    .min_words = 2,
    .max_words = MAX_WORDS,
    .act = compare,
};
