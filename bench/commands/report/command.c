/* report: the verdicts, plots and page, from stored results. */
#include "cli/command.h"
#include "cli/present.h"

static bool report(void *values, const Arguments *arguments, Error *error) {
    const OutputOptions *options = values;
    const char *folder = arguments->words[0];
    return present_folder(folder, options->out ? options->out : folder, options, error);
}

static const Flag flags[] = {
    FLAGS_FOR(OutputOptions, out, out_flag),
    FLAGS_FOR(OutputOptions, details, details_flag),
    FLAGS_FOR(OutputOptions, format, format_flag),
    {0},
};

const Command report_command = {
    .name = "report",
    .arguments = "DIR",
    .summary = "print the verdicts, and write plots and report.html, from stored results",
    .examples = "  breakeven report data/machines/h200 --out results/h200\n",
    .examples_in_overview = true,
    .flags = {.flags = flags},
    .options_bytes = sizeof(OutputOptions),
    .min_words = 1,
    .max_words = 1,
    .act = report,
};
