/* run: sweeps the sizes. Its flags are shared, since a scheduler's job takes them too. */
#include "cli/command.h"
#include "cli/sweep_run.h"

static bool run(void *values, const Arguments *arguments, Error *error) {
    SweepOptions *options = values;
    request_name_workloads(&options->request, arguments);
    return request_supervise(&options->request, error) &&
           sweep_run(&options->request, &options->output, (AfterSweeps){0}, error);
}

static const Flag flags[] = {
    {.group = &sweep_flags},
    {0},
};

const Command run_command = {
    .name = "run",
    .arguments = "[WORKLOAD...]",
    .summary = "sweep the sizes, print the verdicts, and write results and a report",
    .examples = "  breakeven run\n"
                "  breakeven run --suite patterns --quick\n"
                "  breakeven run sort --dtype f64 --out results/sort-f64\n",
    .examples_in_overview = true,
    .flags = {.flags = flags},
    .options_bytes = sizeof(SweepOptions),
    .max_words = MAX_WORDS,
    .act = run,
};
