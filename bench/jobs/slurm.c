#include "jobs.h"

#include "machine/host.h"
#include "node_types.h"
#include "script.h"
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

static bool plan(Batch *batch, Error *error) {
    batch->architecture = host_architecture();
    for (size_t i = 0; i < batch->type_count; i++)
        if (!name_check("type", batch->types[i], "-.+:=/,", error))
            return false;
    return (!batch->partition || name_check("partition", batch->partition, "-.+,", error)) &&
           name_check_path(batch->folder.text, "\"\\", error) && node_types_add_jobs(batch, error);
}

static void print_directive(FILE *out, const char *name, const char *value) {
    if (value && *value)
        fprintf(out, "#SBATCH --%s=%s\n", name, value);
}

static void print_constraint(FILE *out, const char *features) {
    if (!*features)
        return;
    fputs("#SBATCH --constraint=", out);
    for (const char *at = features; *at; at++)
        fputc(*at == ',' ? '&' : *at, out);
    fputc('\n', out);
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
    fprintf(out, "#SBATCH --job-name=breakeven-%s\n", job->name.text);
    print_directive(out, "account", batch->account);
    print_directive(out, "partition", job->partition.text);
    print_constraint(out, job->features);
    fprintf(out, "#SBATCH --gres=gpu:%s%s1\n", job->gpu.text, job->gpu.text[0] ? ":" : "");
    fprintf(out, "#SBATCH --nodes=1\n#SBATCH --ntasks=1\n#SBATCH --cpus-per-task=%d\n", job->cpus);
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
    fprintf(out, "results=$folder/results/%s\n", job->name.text);
    fprintf(out, "cores=${SLURM_CPUS_PER_TASK:-%d}\n", job->cpus);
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
    script_print_measuring(out, "srun --export=ALL --cpus-per-task=\"$cores\" \\\n        ");
    fputs(requeuing, out);
    if (batch->build)
        fputs("[ \"$status\" != 0 ] || rm -r \"$build\"\n", out);
    fputs("exit \"$status\"\n", out);
}

const Scheduler slurm_scheduler = {.name = "slurm",
                                   .ending = "sbatch",
                                   .submitter = "sbatch",
                                   .plan = plan,
                                   .print_job = print_job};
