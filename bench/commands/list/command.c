/* list: the workloads and their variants. */
#include "cli/command.h"
#include "cli/shared_flags.h"
#include "core/results/timing.h"
#include "io/dtype.h"
#include "support/streams.h"

typedef struct {
    MachineChoices machine;
    UserCodeOptions user_code;
    Format format;
} ListOptions;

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

static bool list(void *values, const Arguments *arguments, Error *error) {
    const ListOptions *options = values;
    (void)arguments;
    Machine machine;
    if (!supervise_plugins(&options->machine, options->user_code, 0, error) ||
        !machine_open_cpu(&machine, &options->machine, error))
        return false;
    Table table = table_start("workload|side|variant|dtypes|summary");
    for (size_t i = 0; i < machine.registry.workload_count; i++) {
        const Workload *workload = &machine.registry.workloads[i];
        list_variants(&table, &machine.registry, workload);
        if (options->format == FORMAT_TABLE)
            text_print_wrapped(our_stdout(), short_string("%-12s ", workload->base.name).text,
                               workload->base.summary);
    }
    fputs(options->format == FORMAT_TABLE ? "\n" : "", our_stdout());
    return table_finish(&table, our_stdout(), options->format, error);
}

static const Flag flags[] = {
    FLAGS_FOR(ListOptions, machine, plugin_flag),
    FLAGS_FOR(ListOptions, user_code, user_code_flags),
    FLAGS_FOR(ListOptions, format, format_flag),
    FLAGS_FOR(ListOptions, machine, machine_flags),
    {0},
};

const Command list_command = {
    .name = "list",
    .arguments = "",
    .summary = "list the workloads and their variants",
    .examples = "  breakeven list\n",
    .flags = {.flags = flags},
    .options_bytes = sizeof(ListOptions),
    .act = list,
};
