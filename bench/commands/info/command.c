/* info: describes this machine and each of its GPUs. */
#include "cli/command.h"
#include "cli/shared_flags.h"
#include "core/machine/metadata.h"
#include "inventory.h"
#include "report.h"
#include "support/streams.h"

typedef struct {
    MachineChoices machine;
    Format format;
} InfoOptions;

enum { MAX_GPUS = 64 };

static bool describe(void *values, const Arguments *arguments, Error *error) {
    const InfoOptions *options = values;
    (void)arguments;
    Machine machine;
    Results parts[1 + MAX_GPUS] = {0};
    bool described = machine_open_cpu(&machine, &options->machine, error) &&
                     machine_open_gpu(&machine, &options->machine, error) &&
                     metadata_add_host(&machine, parts, error);
    machine_close(&machine);
    int gpus = described && !options->machine.cpu_only ? device_count() : 0;
    gpus = gpus < MAX_GPUS ? gpus : MAX_GPUS;
    for (int i = 0; i < gpus && described; i++)
        described = inventory_add_gpu(i, &parts[1 + i], error);
    described =
        described && print_inventory(our_stdout(), parts, (size_t)gpus, options->format, error);
    for (int i = 0; i <= gpus; i++)
        results_free(&parts[i]);
    return described;
}

static const Flag flags[] = {
    FLAGS_FOR(InfoOptions, format, format_flag),
    FLAGS_FOR(InfoOptions, machine, machine_flags),
    {0},
};

const Command info_command = {
    .name = "info",
    .arguments = "",
    .summary = "describe this machine and each of its GPUs",
    .examples = "  breakeven info --format json\n",
    .flags = {.flags = flags},
    .options_bytes = sizeof(InfoOptions),
    .act = describe,
};
