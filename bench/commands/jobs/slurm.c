#include "jobs.h"

#include "node_types.h"
#include "script.h"
#include "support/host.h"
#include "support/macros.h"
#include "support/names.h"

#include <math.h>

static const char requeuing[] =
    "\n"
    "# Slurm only permits a requeue at the time limit, so the job asks; but not once it is "
    "cancelled.\n"
    "if [ \"$status\" = 85 ] && [ \"${SLURM_RESTART_COUNT:-0}\" -lt 10 ] &&\n"
    "    [ \"$(squeue --noheader --jobs=\"$SLURM_JOB_ID\" --format=%T)\" = RUNNING ]; then\n"
    "    scontrol requeue \"$SLURM_JOB_ID\"\n"
    "fi\n";

/* None of the characters allowed means anything in a directive. */
static bool check_options(const Batch *batch, Error *error) {
    static const char own[] =
        "job-name,account,partition,constraint,gres,gpus-per-node,gpus-per-socket,gpus-per-task,"
        "nodes,ntasks-per-node,cpus-per-task,cpus-per-gpu,mem-per-cpu,mem-per-gpu,time,signal,"
        "requeue,no-requeue,open-mode,output,wrap";
    for (size_t i = 0; i < batch->option_count; i++) {
        BatchOption option = batch_option(batch, i);
        if (!name_check("option", option.name.text, "-", error) ||
            !batch_check_option(option, own, error) ||
            (option.value && !name_check("option's value", option.value, "-.+:=/,@[]", error)))
            return false;
    }
    return true;
}

static bool plan(Batch *batch, Error *error) {
    batch->architecture = host_architecture();
    for (size_t i = 0; i < batch->type_count; i++)
        if (!name_check("type", batch->types[i], "-.+:=/,", error))
            return false;
    return (!batch->partition || name_check("partition", batch->partition, "-.+,", error)) &&
           batch_check_path(batch->folder.text, "\"\\", error) && check_options(batch, error) &&
           node_types_add_jobs(batch, error);
}

/* Any other option may hold an address, a path or a secret. */
static bool chooses_a_node(const char *option) {
    static const char *const names[] = {"qos",    "exclusive",       "nodelist",    "exclude",
                                        "prefer", "clusters",        "reservation", "gres-flags",
                                        "hint",   "threads-per-core"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (same(option, names[i]))
            return true;
    return false;
}

/* The options that choose a node: as directives, or as a command line to publish. */
static Path request_of(const Batch *batch, const BatchJob *job, bool to_publish) {
    const char *lead = to_publish ? " " : "\n#SBATCH ", *quote = to_publish ? "'" : "";
    Path words = {""};
    APPEND(words.text, "%s", to_publish ? "sbatch" : "");
    if (job->partition.text[0])
        APPEND(words.text, "%s--partition=%s", lead, job->partition.text);
    if (job->features[0]) {
        APPEND(words.text, "%s--constraint=%s", lead, quote);
        for (const char *at = job->features; *at; at++)
            APPEND(words.text, "%c", *at == ',' ? '&' : *at);
        APPEND(words.text, "%s", quote);
    }
    if (!batch->cpu_only)
        APPEND(words.text, "%s--gres=gpu:%s%s1", lead, job->gpu.text, job->gpu.text[0] ? ":" : "");
    APPEND(words.text, "%s--cpus-per-task=%d", lead, job->cpus);
    for (size_t i = 0; i < batch->option_count; i++) {
        BatchOption option = batch_option(batch, i);
        if (!to_publish || chooses_a_node(option.name.text))
            APPEND(words.text, "%s--%s%s%s", lead, option.name.text, option.value ? "=" : "",
                   option.value ? option.value : "");
    }
    return words;
}

/* In this path, % begins a pattern. */
static void print_log_directive(FILE *out, const Batch *batch, const BatchJob *job) {
    fputs("#SBATCH --output=\"", out);
    for (const char *at = batch->folder.text; *at; at++)
        fprintf(out, *at == '%' ? "%%%c" : "%c", *at);
    fprintf(out, "/%s-%%j.log\"\n", job->name.text);
}

static void print_directives(FILE *out, const Batch *batch, const BatchJob *job) {
    long minutes = lround(ceil(job->time_s / 60));
    fprintf(out, "#SBATCH --job-name=breakeven-%s", job->name.text);
    if (batch->account)
        fprintf(out, "\n#SBATCH --account=%s", batch->account);
    fprintf(out, "%s\n#SBATCH --nodes=1\n#SBATCH --ntasks=1\n", request_of(batch, job, false).text);
    fprintf(out, "#SBATCH --mem=%.0fM\n", ceil(job->memory_bytes / 0x1p20));
    fprintf(out, "#SBATCH --time=%ld:%02ld:00\n", minutes / 60, minutes % 60);
    fputs("#SBATCH --signal=B:USR1@60\n#SBATCH --requeue\n#SBATCH --open-mode=append\n", out);
    print_log_directive(out, batch, job);
}

static void print_variables(FILE *out, const Batch *batch, const BatchJob *job) {
    fputs("\ncd ", out);
    name_print_for_shell(out, batch->here.text);
    fputs(" || exit 1\n", out);
    script_print_variable(out, "folder", batch->folder.text);
    fprintf(out, "results=$folder/results/%s%s\n", job->name.text,
            batch->tries ? "-$SLURM_JOB_ID" : "");
    fprintf(out, "cores=${SLURM_CPUS_PER_TASK:-%d}\n", job->cpus);
    fprintf(out, "side=%s\n", script_side(batch));
    script_print_variable(out, "export BREAKEVEN_REQUEST", request_of(batch, job, true).text);
    if (batch->build) {
        script_print_variable(out, "source", batch->source.text);
        fprintf(out, "build=$folder/build-%s-$SLURM_JOB_ID\n", job->name.text);
    } else {
        script_print_variable(out, "program", batch->program.text);
    }
    script_print_arguments(out, batch, false);
}

/* Since Slurm 22.05, a step does not inherit the job's --cpus-per-task. */
static void print_job(FILE *out, const Batch *batch, const BatchJob *job) {
    fputs("#!/bin/bash\n", out);
    print_directives(out, batch, job);
    print_variables(out, batch, job);
    script_print_preparation(out, batch);
    script_print_measuring(out, batch, "srun --export=ALL --cpus-per-task=\"$cores\" \\\n        ");
    fputs(batch->tries ? "" : requeuing, out);
    if (batch->build)
        fputs("[ \"$status\" != 0 ] || rm -r \"$build\"\n", out);
    fputs("exit \"$status\"\n", out);
}

const Scheduler slurm_scheduler = {.name = "slurm",
                                   .ending = "sbatch",
                                   .submitter = "sbatch",
                                   .plan = plan,
                                   .print_job = print_job};
