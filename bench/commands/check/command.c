/* check: compares every variant's answer with its reference, and times nothing. */
#include "cli/command.h"
#include "cli/sweeps.h"
#include "core/measure/check.h"
#include "support/streams.h"

typedef struct {
    Request request;
    Format format;
} CheckOptions;

static void report_failure(const Timing *timing, const char *isa) {
    char line[1024] = "";
    APPEND(line, "FAILED %s %s, size %zu: %s %s, %s, %zu threads: %s (error / allowed: %.3g)",
           timing->key.workload, key_params(&timing->key).text, timing->key.size,
           timing->key.side == BE_CPU ? isa : "gpu", timing->key.variant,
           modes[timing->key.mode].name, timing->key.threads, timing->note, timing->error);
    text_print(stderr, line);
    fputc('\n', stderr);
}

static void name_unchecked_on_gpu(const Registry *registry, const CheckCounts *tally) {
    for (size_t i = 0; i < registry->variant_count; i++) {
        const BeVariant *variant = &registry->variants[i];
        if (variant->side == BE_GPU && !tally->variants[i].ran && tally->variants[i].left_out[0])
            fprintf(stderr, "The GPU's %s variant of %s was not checked: %s.\n", variant->name,
                    variant->workload, tally->variants[i].left_out);
    }
}

/* The first build also checks the GPU, whose variants do not depend on the build. */
static bool check_build(const Request *request, const char *isa, bool first, Sweeps *files,
                        Table *table, CheckCounts *total, Error *error) {
    MachineChoices choices = request->machine;
    choices.isa = isa;
    choices.blas = first ? choices.blas : "none";
    const Workload *chosen[MAX_WORKLOADS];
    size_t count = 0;
    Machine machine;
    bool checked = machine_open_cpu(&machine, &choices, error) &&
                   choose_workloads(&machine.registry, request, chosen, &count, error) &&
                   (!first || (sweeps_read_files(&machine.registry, request, files, error) &&
                               machine_open_gpu(&machine, &choices, error)));
    if (checked && first && !machine_has_gpu(&machine))
        fprintf(stderr, "No GPU: %s. Its variants are skipped.\n", machine.no_gpu);
    for (size_t i = 0; i < count && checked; i++) {
        CheckCounts tally = {.report = report_failure};
        Job job = sweeps_job(files, request, chosen[i]);
        job.registry = &machine.registry;
        checked = check_workload(&machine, &job, request->quick, &tally, error);
        table_text(table, chosen[i]->base.name);
        table_text(table, short_string("%s%s", machine.build->name,
                                       machine_has_gpu(&machine) ? " and gpu" : "")
                              .text);
        table_number(table, (double)tally.passed);
        table_number(table, (double)tally.failed);
        if (first && tally.passed + tally.failed == 0 && tally.left_out.text[0]) {
            fprintf(stderr, "%s was not checked: %s.\n", chosen[i]->base.name, tally.left_out.text);
            SET_TEXT(total->left_out.text, "%s", tally.left_out.text);
        }
        name_unchecked_on_gpu(&machine.registry, &tally);
        total->passed += tally.passed;
        total->failed += tally.failed;
    }
    machine_close(&machine);
    return checked;
}

static bool check(void *values, const Arguments *arguments, Error *error) {
    CheckOptions *options = values;
    Request *request = &options->request;
    request_name_workloads(request, arguments);
    if (!request_supervise(request, error))
        return false;
    bool is_narrowed = request->workload_count || request->model ||
                       request->machine.plugins.count || request->inputs.count ||
                       request->job.count > (settings_get(&request->job, "dtype") ? 1 : 0);
    if (!request->suites && !is_narrowed)
        request->suites = ~0U;
    Table table = table_start("workload|on|>passed|>failed");
    CheckCounts total = {0};
    Sweeps files = {0};
    bool one_build = request->machine.isa || request->quick || request->machine.plugins.count > 0;
    size_t count = 0;
    const CpuBuild *builds = cpu_builds(&count);
    bool checked = check_build(request, request->machine.isa, true, &files, &table, &total, error);
    for (size_t i = 1; i < count && checked && !one_build; i++)
        if (builds[i - 1].supported()) /* and so are all narrower ones */
            checked = check_build(request, builds[i].name, false, &files, &table, &total, error);
    sweeps_free(&files);
    if (!table_finish(&table, checked ? our_stdout() : NULL, options->format, error) || !checked)
        return false;
    if (total.passed + total.failed == 0)
        return FAIL(error, EXIT_USAGE, "nothing was checked: %s",
                    total.left_out.text[0] ? total.left_out.text
                                           : "no workload here takes that --dtype");
    if (options->format == FORMAT_TABLE)
        fprintf(our_stdout(), "\nOf %zu cases, %zu are right.\n", total.passed + total.failed,
                total.passed);
    return total.failed == 0 || FAIL(error, EXIT_FAILED, "%zu of the cases failed", total.failed);
}

static const Flag flags[] = {
    FLAGS_FOR(CheckOptions, request, quick_flag),     FLAGS_FOR(CheckOptions, request, suite_flag),
    FLAGS_FOR(CheckOptions, format, format_flag),     FLAGS_FOR(CheckOptions, request, job_flags),
    FLAGS_FOR(CheckOptions, request, workload_flags), {0},
};

const Command check_command = {
    .name = "check",
    .arguments = "[WORKLOAD...]",
    .summary = "check every variant against its reference",
    .examples = "  breakeven check --require-gpu\n"
                "  breakeven check matmul --shape 67x65x70\n",
    .flags = {.flags = flags},
    .options_bytes = sizeof(CheckOptions),
    .max_words = MAX_WORDS,
    .act = check,
};
