/* ask: one exact case, measured here or looked up in stored results. */
#include "cli/command.h"
#include "cli/single_case.h"
#include "stored.h"
#include "support/streams.h"

static bool lacks_gpu(const AskOptions *options, const Answer *answer) {
    const MachineChoices *machine = &options->request.machine;
    return !*results_metadata(&answer->analysis->results, "gpu") && machine->plugins.count == 0 &&
           (!machine->cpu_only || options->times.gpu_s > 0);
}

static CaseScale own_scale(const Answer *answer) {
    return case_scale(answer->workload, &answer->cpu->timing->key, 1, 1);
}

static bool print_more(void *context, const Answer *answer, Error *error) {
    const AskOptions *options = context;
    if (lacks_gpu(options, answer))
        return offer_stored_answer(options, answer, NULL, error);
    if (options->times.gpu_s > 0 && !answer->gpu)
        fputs("So there is nothing to hold your --gpu-time against.\n", our_stdout());
    return options->times.gpu_s == 0 || !answer->gpu ||
           diagnosis_print(our_stdout(), answer, own_scale(answer), options->times, error);
}

static void fill_lists(void *context, const Answer *answer, AnswerLists *lists) {
    const AskOptions *options = context;
    if (options->times.gpu_s == 0 || options->output.format != FORMAT_JSON)
        return;
    if (lacks_gpu(options, answer))
        offer_stored_answer(options, answer, lists, &(Error){0});
    else if (answer->gpu)
        diagnosis_fill(lists, answer, own_scale(answer), options->times);
}

static bool ask_here(AskOptions *options, Error *error) {
    SingleCase asked = {&options->request,       &options->output,
                        options->save_output,    .is_brief = options->times.gpu_s > 0,
                        .context = options,      .fill_lists = fill_lists,
                        .print_more = print_more};
    return request_supervise(&options->request, error) && single_case_run(&asked, error);
}

/* A plug-in is measured here even with --machine, which then stands in for a missing GPU. */
static bool ask(void *values, const Arguments *arguments, Error *error) {
    AskOptions *options = values;
    request_name_workloads(&options->request, arguments);
    if (options->times.cpu_s > 0 && options->times.gpu_s == 0)
        return FAIL(error, EXIT_USAGE,
                    "--cpu-time goes with --gpu-time; for a loop that you have not ported, see "
                    "`breakeven estimate --help`");
    if (options->times.gpu_s > 0 && options->output.format == FORMAT_CSV)
        return FAIL(error, EXIT_USAGE,
                    "CSV has no room for what --gpu-time shows; use --format json");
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
    {"gpu-time", "TIME", "one call of your own port, to learn why it is slow: 9ms", FLAG_SECONDS,
     .offset = offsetof(AskOptions, times.gpu_s)},
    {"cpu-time", "TIME", "with that, one call of your own CPU code", FLAG_SECONDS,
     .offset = offsetof(AskOptions, times.cpu_s)},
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
                "  breakeven ask matmul --size 500 --machine data/machines/h200\n"
                "  breakeven ask matmul --size 700 --gpu-time 9ms\n"
                "  breakeven ask dot --size 10000 --dtype f64 --keep all --calls 100\n"
                "  breakeven ask mlp-train --input data/inputs/digits.csv --layers 64,128,10\n",
    .examples_in_overview = true,
    .flags = {.flags = flags},
    .options_bytes = sizeof(AskOptions),
    .max_words = 1,
    .act = ask,
};
