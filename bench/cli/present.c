#include "present.h"

#include "folder.h"
#include "report/answer/missing_gpu.h"
#include "report/run/report.h"
#include "report/run/terminal.h"
#include "support/quantity.h"
#include "support/streams.h"

#include <math.h>

void point_to_page(const char *folder, const char *page, const Error *plot_error) {
    fflush(our_stdout());
    fputc('\n', stderr);
    if (plot_error->status != EXIT_DONE)
        text_print_wrapped(stderr, "No plots: ", plot_error->message);
    fputs("The full report is ", stderr);
    text_print(stderr, path_join(folder, page).text);
    fputc('\n', stderr);
}

/* timings.csv is read before rounds.csv, so a first round is the first row if there is one. */
static bool has_first_round(const Results *results) {
    const Timing *timings = results->rows[TABLE_TIMINGS];
    return results->counts[TABLE_TIMINGS] > 0 && timings->round == 0;
}

bool present_folder(const char *folder, const char *out, const OutputOptions *options,
                    Error *error) {
    Analysis analysis;
    Error plot_error;
    if (!analysis_open(&analysis, folder, error))
        return false;
    /* The files come first, so that a reader who closes the pipe early loses none. */
    bool written = (has_first_round(&analysis.results) ||
                    FAIL(error, EXIT_USAGE, "%s holds no timings", folder)) &&
                   report_write(&analysis, out, &plot_error, error);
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
    point_to_page(out, "report.html", &plot_error);
    if (has_more)
        fputs("`breakeven report DIR --details` prints more of it here.\n", stderr);
    return true;
}

/* Without --machine the estimate is optional. A job on another node may not have the recorded
 * results. */
static bool skip_estimate(const OutputOptions *options, Error *error) {
    if (options->recorded)
        return false;
    text_print_wrapped(stderr, "No estimate for the GPU: ", error->message);
    *error = (Error){EXIT_DONE, ""};
    return true;
}

bool estimate_missing_gpu(const Request *request, const OutputOptions *options,
                          const Analysis *measured, const Answer *answer, Table *data,
                          Error *error) {
    Analysis machine = {0};
    bool done = true;
    const char *count = settings_get(&request->job, "calls");
    size_t given = 0;
    KnownCounts known = {count && !parse_count(count, &given) ? (double)given : NAN,
                         answer && answer->counted ? answer->point : NULL,
                         answer ? answer->counted : NULL, request->is_our_port};
    FOR_EACH_CURVE (curve, measured) {
        if (curve->suite != SUITE_PLUG_IN || !curve->key.dtype ||
            curve_last(curve, MODE_RESIDENT) || !curve_last(curve, MODE_HOST))
            continue;
        if (!machine.curves.curves &&
            !folder_open_machine(options->recorded, folder_recorded(), &machine, error))
            return skip_estimate(options, error);
        if (data)
            missing_gpu_add(data, &machine, curve, known, FORMAT_JSON);
        else
            done &= missing_gpu_print(options->format == FORMAT_TABLE ? our_stdout() : stderr,
                                      &machine, curve, known, error);
    }
    analysis_close(&machine);
    return done;
}
