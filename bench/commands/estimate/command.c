/* estimate: predicts a loop that has not been ported. */
#include "cli/command.h"
#include "cli/folder.h"
#include "cli/shared_flags.h"
#include "io/dtype.h"
#include "report.h"
#include "support/macros.h"
#include "support/quantity.h"
#include "support/streams.h"

#include <math.h>

typedef struct {
    Settings loop; /* what is known of it, by the names of the flags */
    bool keeps;
    Repeated recorded;
    Format format;
} EstimateOptions;

static const char *parse_items(const char *text, double *items) {
    size_t count = 0;
    const char *wrong = parse_count(text, &count);
    *items = (double)count;
    return wrong || count > 0 ? wrong : "it must be at least 1";
}

static const char *parse_passes(const char *text, double *passes) {
    const char *wrong = parse_amount(text, passes);
    return wrong || *passes >= 1 ? wrong : "it must be at least 1";
}

static const char *parse_branchiness(const char *text, double *share) {
    *share = same(text, "none") ? 0 : same(text, "low") ? 0.1 : same(text, "medium") ? 0.3 : 1;
    if (*share < 1 || same(text, "high") || !parse_share(text, share))
        return NULL;
    return "expected none, low, medium, high, or a share such as 20%";
}

static BeDtype precision_named(const char *text) {
    if (same(text, "double"))
        return BE_F64;
    return same(text, "single") || same(text, "float") ? BE_F32 : dtype_named(text);
}

/* What is not given is NaN. */
static bool read_numbers(const EstimateOptions *options, PredictionInput *input, Error *error) {
    Loop *loop = &input->loop;
    const struct {
        const char *name;
        const char *(*parse)(const char *text, double *value);
        double *value;
    } inputs[] = {{"cpu-time", parse_seconds, &loop->cpu_s},
                  {"cpu-threads", parse_items, &loop->cpu_threads},
                  {"bytes-in", parse_bytes, &loop->bytes_in},
                  {"bytes-out", parse_bytes, &loop->bytes_out},
                  {"flops", parse_amount, &loop->flops},
                  {"items", parse_items, &loop->items},
                  {"branchiness", parse_branchiness, &loop->branchiness},
                  {"launches", parse_items, &loop->launches},
                  {"copies", parse_items, &loop->copies},
                  {"passes", parse_passes, &loop->passes},
                  {"calls", parse_items, &input->calls},
                  {"share", parse_share, &input->share}};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        const char *text = settings_get(&options->loop, inputs[i].name);
        *inputs[i].value = NAN;
        const char *wrong = text ? inputs[i].parse(text, inputs[i].value) : NULL;
        if (wrong)
            return FAIL(error, EXIT_USAGE, "--%s %.80s: %s", inputs[i].name, text, wrong);
    }
    const char *precision = settings_get(&options->loop, "dtype");
    loop->dtype = precision ? precision_named(precision) : 0;
    if (precision && !(loop->dtype & (BE_F32 | BE_F64)))
        return FAIL(error, EXIT_USAGE, "--dtype %.80s: expected f32 or f64", precision);
    if (isnan(loop->cpu_s))
        return FAIL(error, EXIT_USAGE,
                    "estimate needs --cpu-time, the time of one call of the loop; see `breakeven "
                    "estimate --help`");
    return (loop->cpu_s >= 1e-12 && loop->cpu_s <= 1e9) ||
           FAIL(error, EXIT_USAGE, "--cpu-time must be from a picosecond to 1e9 s");
}

static void assume(LongString *assumed, bool is_missing, const char *words) {
    if (is_missing)
        APPEND(assumed->text, "%s%s", assumed->text[0] ? "; " : "", words);
}

/* The bytes, the items and the launches are never assumed: without them the GPU gets no verdict. */
static LongString assume_the_rest(PredictionInput *input) {
    Loop *loop = &input->loop;
    LongString assumed = {""};
    bool has_bytes = loop_has_bytes(*loop);
    assume(&assumed, has_bytes && isnan(loop->bytes_in), "nothing goes in (--bytes-in)");
    assume(&assumed, has_bytes && isnan(loop->bytes_out), "nothing comes back (--bytes-out)");
    assume(&assumed, !loop->dtype, "f32 at best and f64 at worst (--dtype)");
    assume(&assumed, isnan(loop->cpu_threads), "the time is that of all threads (--cpu-threads)");
    assume(&assumed, isnan(loop->passes), "one pass over the bytes (--passes)");
    assume(&assumed, isnan(loop->branchiness), "neighbouring items branch alike (--branchiness)");
    assume(&assumed, isnan(input->calls), "so many calls that start-up does not count (--calls)");
    assume(&assumed, isnan(input->share), "the loop is the whole program (--share)");
    APPEND(assumed.text, "%s", assumed.text[0] ? "." : "");
    loop->branchiness = fmax(0, loop->branchiness);
    return assumed;
}

static bool estimate(void *values, const Arguments *arguments, Error *error) {
    const EstimateOptions *options = values;
    (void)arguments;
    static Analysis machines[MAX_REPEATS];
    Prediction predictions[MAX_REPEATS];
    PredictionInput given = {.keeps = options->keeps};
    size_t count = options->recorded.count ? options->recorded.count : 1, opened = 0;
    if (!read_numbers(options, &given, error))
        return false;
    LongString assumed = assume_the_rest(&given);
    for (; opened < count && folder_open_machine(options->recorded.values[opened],
                                                 folder_recorded(), &machines[opened], error);
         opened++)
        predictions[opened] = prediction_of(&machines[opened], &given);
    bool printed = opened == count && print_estimates(our_stdout(), predictions, count,
                                                      assumed.text, options->format, error);
    for (size_t i = 0; i < opened; i++)
        analysis_close(&machines[i]);
    return printed;
}

static const Flag flags[] = {
    {"calls", "N", "how many calls your program makes; the verdict then counts start-up",
     FLAG_SETTING, .offset = offsetof(EstimateOptions, loop)},
    {"cpu-time", "TIME", "one call of the loop on the CPU: 8ms", FLAG_SETTING,
     .offset = offsetof(EstimateOptions, loop)},
    {"cpu-threads", "N", "the threads that it used (all of that machine's)", FLAG_SETTING,
     .offset = offsetof(EstimateOptions, loop)},
    {"bytes-in", "BYTES", "what a call reads: 32MiB", FLAG_SETTING,
     .offset = offsetof(EstimateOptions, loop)},
    {"bytes-out", "BYTES", "what a call writes", FLAG_SETTING,
     .offset = offsetof(EstimateOptions, loop)},
    {"flops", "N", "the arithmetic in a call: 5e7", FLAG_SETTING,
     .offset = offsetof(EstimateOptions, loop)},
    {"items", "N", "the iterations that do not depend on each other", FLAG_SETTING,
     .offset = offsetof(EstimateOptions, loop)},
    {"dtype", "TYPE", "the loop's precision: f32 or f64", FLAG_SETTING,
     .offset = offsetof(EstimateOptions, loop)},
    {"branchiness", "LEVEL",
     "none, low, medium or high; or the share of the work in which neighbouring items take "
     "different paths (none)",
     FLAG_SETTING, .offset = offsetof(EstimateOptions, loop)},
    {"share", "SHARE", "of the whole program's time: 30% (all)", FLAG_SETTING,
     .offset = offsetof(EstimateOptions, loop)},
    {"launches", "N", "the kernels that a call would be: one for each loop nest and step",
     FLAG_SETTING, .offset = offsetof(EstimateOptions, loop)},
    {"copies", "N", "the separate copies in a call, both ways together (one each way)",
     FLAG_SETTING, .offset = offsetof(EstimateOptions, loop)},
    {"passes", "N", "how often a call goes through its bytes (1)", FLAG_SETTING,
     .offset = offsetof(EstimateOptions, loop)},
    {"keep", "", "the data stays on the GPU from call to call", FLAG_SWITCH,
     .offset = offsetof(EstimateOptions, keeps), .ignored_word = "all" /* as `ask` spells it */},
    {"machine", "DIR", RECORDED_HELP, FLAG_REPEATED, .offset = offsetof(EstimateOptions, recorded)},
    FLAGS_FOR(EstimateOptions, format, format_flag),
    {0},
};

const Command estimate_command = {
    .name = "estimate",
    .arguments = "",
    .summary = "predict your own loop on a measured machine, before porting it",
    .examples =
        "  breakeven estimate --cpu-time 8ms --bytes-in 32MiB --bytes-out 28MiB --calls 500\n"
        "  breakeven estimate --cpu-time 2s --bytes-in 1GB --items 1e8 --launches 1 "
        "--share 30%\n",
    .flags = {.flags = flags},
    .options_bytes = sizeof(EstimateOptions),
    .act = estimate,
};
