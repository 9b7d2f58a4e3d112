/* The commands that look at the machine and the variants, and time nothing: info, list and check.
 */
#include "commands.h"

#include "machine/facts.h"
#include "machine/inventory.h"
#include "measure/check.h"
#include "report/inventory.h"
#include "support/dtype.h"
#include "support/streams.h"
#include "sweeps.h"

enum { MOST_GPUS = 64 };

bool command_info(const Options *options, Error *error) {
    Machine machine;
    Results parts[1 + MOST_GPUS] = {0};
    bool described = machine_open_cpu(&machine, &options->machine, error) &&
                     machine_open_gpu(&machine, &options->machine, error) &&
                     facts_add_host(&machine, parts, error);
    machine_close(&machine);
    int gpus = described && !options->machine.cpu_only ? device_count() : 0;
    gpus = gpus < MOST_GPUS ? gpus : MOST_GPUS;
    for (int i = 0; i < gpus && described; i++)
        described = inventory_add_gpu(i, &parts[1 + i], error);
    described =
        described && print_inventory(our_stdout(), parts, (size_t)gpus, options->format, error);
    for (int i = 0; i <= gpus; i++)
        results_free(&parts[i]);
    return described;
}

/* A variant may be registered once for each of its types. It is listed once, with all of them. */
static void list_variants(Table *table, const Registry *registry, const Workload *workload) {
    for (size_t i = 0; i < registry->variant_count; i++) {
        const BeVariant *variant = &registry->variants[i];
        if (registry_variant(registry, workload, workload->base.dtypes, variant->side,
                             variant->name) != variant)
            continue;
        unsigned dtypes = 0;
        FOR_EACH_DTYPE (type, workload->base.dtypes)
            if (registry_variant(registry, workload, type->dtype, variant->side, variant->name))
                dtypes |= type->dtype;
        table_text(table, workload->base.name);
        table_text(table, side_names[variant->side]);
        table_text(table, variant->name);
        table_text(table, dtype_list(dtypes).text);
        table_text(table, variant->summary);
    }
}

bool command_list(const Options *options, Error *error) {
    Machine machine;
    if (!machine_open_cpu(&machine, &options->machine, error))
        return false;
    Table table = table_start("workload|side|variant|dtypes|summary");
    for (size_t i = 0; i < machine.registry.workload_count; i++) {
        const Workload *workload = &machine.registry.workloads[i];
        list_variants(&table, &machine.registry, workload);
        if (options->format == FORMAT_TABLE)
            text_print_wrapped(our_stdout(), short_text("%-12s ", workload->base.name).text,
                               workload->base.summary);
    }
    fputs(options->format == FORMAT_TABLE ? "\n" : "", our_stdout());
    return table_finish(&table, our_stdout(), options->format, error);
}

static void report_failure(const Timing *timing, const char *isa) {
    char line[1024] = "";
    APPEND(line, "FAILED %s %s, size %zu: %s %s, %s, %zu threads: %s (error / allowed: %.3g)",
           timing->key.workload, key_params(&timing->key).text, timing->key.size,
           timing->key.side == BE_CPU ? isa : "gpu", timing->key.variant,
           modes[timing->key.mode].name, timing->key.threads, timing->note, timing->error);
    text_print(stderr, line);
    fputc('\n', stderr);
}

static void name_unchecked_on_gpu(const Registry *registry, const Tally *tally) {
    for (size_t i = 0; i < registry->variant_count; i++) {
        const BeVariant *variant = &registry->variants[i];
        if (variant->side == BE_GPU && !tally->variants[i].ran && tally->variants[i].left_out[0])
            fprintf(stderr, "The GPU's %s variant of %s was not checked: %s.\n", variant->name,
                    variant->workload, tally->variants[i].left_out);
    }
}

/* The first build also checks the GPU, whose variants do not depend on the build. */
static bool check_build(const Options *options, const char *isa, bool first, Sweeps *files,
                        Table *table, Tally *total, Error *error) {
    MachineChoices choices = options->machine;
    choices.isa = isa;
    choices.blas = first ? choices.blas : "none";
    const Workload *chosen[MOST_WORKLOADS];
    size_t count = 0;
    Machine machine;
    bool checked = machine_open_cpu(&machine, &choices, error) &&
                   choose_workloads(&machine.registry, options, chosen, &count, error) &&
                   (!first || (sweeps_read_files(&machine.registry, options, files, error) &&
                               machine_open_gpu(&machine, &choices, error)));
    if (checked && first && !machine_has_gpu(&machine))
        fprintf(stderr, "No GPU: %s. Its variants are skipped.\n", machine.no_gpu);
    for (size_t i = 0; i < count && checked; i++) {
        Tally tally = {.report = report_failure};
        Job job = sweeps_job(files, options, chosen[i]);
        job.registry = &machine.registry;
        checked = check_workload(&machine, &job, options->quick, &tally, error);
        table_text(table, chosen[i]->base.name);
        table_text(table, short_text("%s%s", machine.build->name,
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

bool command_check(const Options *given, Error *error) {
    Options widened = *given, *options = &widened;
    bool is_narrowed = given->word_count || given->model || given->machine.plugins.count ||
                       given->inputs.count ||
                       given->job.count > (settings_get(&given->job, "dtype") ? 1 : 0);
    if (!given->suites && !is_narrowed)
        widened.suites = ~0U;
    Table table = table_start("workload|on|>passed|>failed");
    Tally total = {0};
    Sweeps files = {0};
    bool one_build = options->machine.isa || options->quick || options->machine.plugins.count > 0;
    size_t count = 0;
    const CpuBuild *builds = cpu_builds(&count);
    bool checked = check_build(options, options->machine.isa, true, &files, &table, &total, error);
    for (size_t i = 1; i < count && checked && !one_build; i++)
        if (builds[i - 1].supported()) /* and so are all narrower ones */
            checked = check_build(options, builds[i].name, false, &files, &table, &total, error);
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
