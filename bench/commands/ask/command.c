/* ask: one exact case, measured here or looked up in stored results. */
#include "cli/command.h"
#include "cli/single_case.h"
#include "stored.h"

static bool offer_another_machine(void *context, const Answer *answer, Error *error) {
    const Request *request = context;
    (void)error;
    if (!*results_metadata(&answer->analysis->results, "gpu") && !request->machine.cpu_only &&
        request->machine.plugins.count == 0)
        offer_stored_answer(request);
    return true;
}

static bool ask_here(AskOptions *options, Error *error) {
    SingleCase asked = {&options->request, &options->output, options->save_output,
                        .context = &options->request, .print_more = offer_another_machine};
    return request_supervise(&options->request, error) && single_case_run(&asked, error);
}

/* A plug-in is measured here even with --machine, which then stands in for a missing GPU. */
static bool ask(void *values, const Arguments *arguments, Error *error) {
    AskOptions *options = values;
    request_name_workloads(&options->request, arguments);
    if (!options->output.recorded || options->request.machine.plugins.count > 0)
        return ask_here(options, error);
    if (!needs_measuring(options))
        return answer_from_stored(options, error);
    text_print_wrapped(
        stderr, "",
        "--machine is not used: --input, --model, --save-output, --out, --isa, --blas, --device, "
        "--cpu-only and --require-gpu each need a measurement here.");
    return ask_here(options, error);
}

static const Flag flags[] = {
    FLAGS_FOR(AskOptions, request, timing_flags),
    FLAGS_FOR(AskOptions, save_output, save_output_flag),
    FLAGS_FOR(AskOptions, output, output_flags),
    FLAGS_FOR(AskOptions, request, job_flags),
    FLAGS_FOR(AskOptions, request, workload_flags),
    {0},
};

const Command ask_command = {
    .name = "ask",
    .arguments = "WORKLOAD",
    .summary = "measure one exact case and explain it",
    .examples = "  breakeven ask matmul --shape 1x30x100\n"
                "  breakeven ask sort --size 16M --order nearly-sorted --format json\n"
                "  breakeven ask matmul --size 500 --machine data/machines/h100\n"
                "  breakeven ask dot --size 10000 --dtype f64 --keep all --calls 100\n"
                "  breakeven ask mlp-train --input data/inputs/digits.csv --layers 64,128,10\n",
    .examples_in_overview = true,
    .flags = {.flags = flags},
    .options_bytes = sizeof(AskOptions),
    .max_words = 1,
    .act = ask,
};
