/* The commands that work from stored results alone: report and claims. */
#include "commands.h"

#include "report/report.h"
#include "report/terminal.h"
#include "support/streams.h"

void point_to_page(const char *folder, const char *page, const Error *undrawn) {
    fflush(our_stdout());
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

bool present_folder(const char *folder, const char *out, const Options *options, Error *error) {
    Analysis analysis;
    Error undrawn;
    if (!analysis_open(&analysis, folder, error))
        return false;
    /* The files come first, so that a reader who closes the pipe early loses none. */
    bool written = (has_first_visits(&analysis.results) ||
                    FAIL(error, EXIT_USAGE, "%s holds no timings", folder)) &&
                   report_write(&analysis, out, &undrawn, error);
    bool printed =
        analysis.curves.curve_count == 0 ||
        print_verdicts(our_stdout(), &analysis, options->format, options->details, error);
    fflush(our_stdout());
    print_warnings(stderr, &analysis);
    bool has_more =
        analysis_has_gpu(&analysis) && options->format == FORMAT_TABLE && !options->details;
    analysis_close(&analysis);
    if (!written || !printed)
        return false;
    point_to_page(out, "report.html", &undrawn);
    if (has_more)
        fputs("`breakeven report DIR --details` prints more of it here.\n", stderr);
    return true;
}

bool command_report(const Options *options, Error *error) {
    const char *folder = options->words[0];
    return present_folder(folder, options->out ? options->out : folder, options, error);
}

bool command_claims(const Options *options, Error *error) {
    Analysis analysis;
    if (!analysis_open(&analysis, options->words[0], error))
        return false;
    bool printed = print_claims(our_stdout(), &analysis, options->format, error);
    analysis_close(&analysis);
    return printed;
}
