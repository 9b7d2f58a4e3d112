/* The commands that work from stored results alone: report, claims and compare. */
#include "commands.h"

#include "report/compare.h"
#include "report/report.h"
#include "report/terminal.h"

static void point_to_page(const char *folder, const char *page, const Error *undrawn) {
    fflush(stdout);
    fputc('\n', stderr);
    if (undrawn->status != EXIT_DONE)
        text_print_wrapped(stderr, "No plots: ", undrawn->message);
    fputs("The full report is ", stderr);
    text_print(stderr, path_join(folder, page).text);
    fputc('\n', stderr);
}

/* Those are read before any later ones. */
static bool has_first_visits(const Results *results) {
    const Timing *timings = results->rows[TABLE_TIMINGS];
    return results->counts[TABLE_TIMINGS] > 0 && timings->round == 0;
}

bool present_folder(const char *folder, const char *out, Format format, Error *error) {
    Analysis analysis;
    Error undrawn;
    if (!analysis_open(&analysis, folder, error))
        return false;
    /* The files come first, so that a reader who closes the pipe early loses none. */
    bool written = (has_first_visits(&analysis.results) ||
                    FAIL(error, EXIT_USAGE, "%s holds no timings", folder)) &&
                   report_write(&analysis, out, &undrawn, error);
    bool printed =
        analysis.curves.curve_count == 0 || print_verdicts(stdout, &analysis, format, error);
    fflush(stdout);
    print_warnings(stderr, &analysis);
    analysis_close(&analysis);
    if (!written || !printed)
        return false;
    point_to_page(out, "report.html", &undrawn);
    return true;
}

bool command_report(const Options *options, Error *error) {
    const char *folder = options->words[0];
    return present_folder(folder, options->out ? options->out : folder, options->format, error);
}

bool command_claims(const Options *options, Error *error) {
    Analysis analysis;
    if (!analysis_open(&analysis, options->words[0], error))
        return false;
    bool printed = print_claims(stdout, &analysis, options->format, error);
    analysis_close(&analysis);
    return printed;
}

/* How many cases the second run of one machine shares with the first, or is slower in. */
static size_t count_changes(const Comparison *comparison, bool only_slower) {
    size_t count = 0;
    for (size_t i = 0; i < comparison->entry_count; i++) {
        FOR_EACH_MODE (mode, ANY_MODE) {
            Interval ratio;
            Change change = entry_change(comparison, &comparison->entries[i], mode, &ratio);
            count += only_slower ? change == CHANGE_SLOWER : change != CHANGE_UNKNOWN;
        }
    }
    return count;
}

static bool read_runs(Comparison *comparison, const Options *options, Error *error) {
    bool read = comparison_open(comparison, options->word_count, error);
    for (size_t i = 0; i < options->word_count && read; i++) {
        Analysis analysis;
        read = analysis_open(&analysis, options->words[i], error) &&
               comparison_add(comparison,
                              &(Contender){options->words[i], machine_sentence(&analysis.results)},
                              &analysis, error);
        analysis_close(&analysis);
    }
    return read && comparison_settle(comparison, error);
}

bool command_compare(const Options *options, Error *error) {
    const char *out = options->out ? options->out : "comparison";
    Comparison comparison;
    Error undrawn = {EXIT_DONE, ""};
    bool compared =
        read_runs(&comparison, options, error) &&
        (!options->fail_on_regression || count_changes(&comparison, false) > 0 ||
         FAIL(error, EXIT_USAGE,
              "--fail-on-regression needs two runs of one machine, with a size in common")) &&
        compare_write(&comparison, out, &undrawn, error) &&
        compare_print(stdout, &comparison, options->format, error);
    size_t slower = compared && options->fail_on_regression ? count_changes(&comparison, true) : 0;
    comparison_close(&comparison);
    if (compared)
        point_to_page(out, "compare.html", &undrawn);
    return compared &&
           (slower == 0 ||
            FAIL(error, EXIT_FAILED, "%zu of the cases are slower in the second run", slower));
}
