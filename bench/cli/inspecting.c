/* The commands that look at the machine and the variants, and time nothing: info, list and check.
 */
#include "commands.h"

#include "measure/check.h"
#include "measure/facts.h"
#include "report/verdicts.h"
#include "sweeps.h"
#include "workloads/dtype.h"

static bool print_facts(const Results *results, Format format, Error *error) {
    Table table = facts_table(results);

    return table_finish(&table, stdout, format, error);
}

bool command_info(const Options *options, Error *error) {
    Rig rig;
    Results results = {0};
    bool printed =
        rig_open_cpu(&rig, &options->rig, error) && rig_open_gpu(&rig, &options->rig, error) &&
        facts_add_machine(&rig, &results, error) && print_facts(&results, options->format, error);
    results_free(&results);
    rig_close(&rig);
    return printed;
}

/* A variant may be registered once for each of its types. It is listed once, with all of them. */
static void list_variants(Table *table, const Registry *registry, const BeWorkload *workload) {
    for (size_t i = 0; i < registry->variant_count; i++) {
        const BeVariant *variant = registry->variants[i];
        if (registry_variant(registry, workload, workload->dtypes, variant->side, variant->name) !=
            variant)
            continue;
        unsigned dtypes = 0;
        for (unsigned dtype = 1; dtype <= workload->dtypes; dtype *= 2)
            if (registry_variant(registry, workload, dtype, variant->side, variant->name))
                dtypes |= dtype & workload->dtypes;
        table_text(table, workload->name);
        table_text(table, side_names[variant->side]);
        table_text(table, variant->name);
        table_text(table, dtype_list(dtypes).text);
        table_text(table, variant->summary);
    }
}

bool command_list(const Options *options, Error *error) {
    Rig rig;
    if (!rig_open_cpu(&rig, &options->rig, error))
        return false;
    Table table = table_start("workload|side|variant|dtypes|summary");
    for (size_t i = 0; i < rig.registry.workload_count; i++) {
        const BeWorkload *workload = rig.registry.workloads[i];
        list_variants(&table, &rig.registry, workload);
        if (options->format == FORMAT_TABLE)
            printf("%-12s %s\n%s", workload->name, workload->summary,
                   i + 1 == rig.registry.workload_count ? "\n" : "");
    }
    return table_finish(&table, stdout, options->format, error);
}

static void report_failure(const Timing *timing, const char *isa) {
    fprintf(stderr, "FAILED %s %s, size %zu: %s %s, %s, %zu threads: %s (error / allowed: %.3g)\n",
            timing->workload, timing->params, timing->size, timing->side == BE_CPU ? isa : "gpu",
            timing->variant, mode_names[timing->mode], timing->threads, timing->note,
            timing->error);
}

/* The first build also checks the GPU, whose variants do not depend on the build. */
static bool check_build(const Options *options, const char *isa, bool first, Table *table,
                        Tally *total, Error *error) {

    RigChoices choices = options->rig;
    choices.isa = isa;
    choices.blas = first ? choices.blas : "none";
    const BeWorkload *chosen[MOST_WORKLOADS];
    size_t count = 0;
    Rig rig;
    bool checked = rig_open_cpu(&rig, &choices, error) &&
                   choose_workloads(&rig.registry, options, chosen, &count, error) &&
                   (!first || rig_open_gpu(&rig, &choices, error));
    if (checked && first && !rig_has_gpu(&rig))
        fprintf(stderr, "No GPU: %s. Its variants are skipped.\n", rig.no_gpu);
    for (size_t i = 0; i < count && checked; i++) {
        Tally tally = {.report = report_failure};
        checked = check_workload(
            &rig, &(Job){.workload = chosen[i], .settings = options->job, .seed = options->seed},
            options->quick, &tally, error);
        table_text(table, chosen[i]->name);
        table_text(table,
                   short_text("%s%s", rig.build->name, rig_has_gpu(&rig) ? " and gpu" : "").text);
        table_number(table, (double)tally.passed);
        table_number(table, (double)tally.failed);
        total->passed += tally.passed;
        total->failed += tally.failed;
    }
    rig_close(&rig);
    return checked;
}

bool command_check(const Options *options, Error *error) {
    Table table = table_start("workload|on|>passed|>failed");
    Tally total = {0};
    size_t count = 0;
    const CpuBuild *builds = cpu_builds(&count);
    bool checked = check_build(options, options->rig.isa, true, &table, &total, error);
    for (size_t i = 1; i < count && checked && !options->rig.isa && !options->quick; i++)
        if (builds[i - 1].supported()) /* and so are all narrower ones */
            checked = check_build(options, builds[i].name, false, &table, &total, error);
    if (!table_finish(&table, checked ? stdout : NULL, options->format, error) || !checked)
        return false;
    if (total.passed + total.failed == 0)
        return fail(error, EXIT_USAGE, "nothing was checked: no workload here takes that --dtype");
    if (options->format == FORMAT_TABLE)
        printf("\nOf %zu cases, %zu are right.\n", total.passed + total.failed, total.passed);
    return total.failed == 0 || fail(error, EXIT_FAILED, "%zu of the cases failed", total.failed);
}
