/* An HTCondor job starts in an empty folder: all that it needs travels with it, and its results
 * travel back. */
#include "jobs.h"

#include "script.h"
#include "support/macros.h"
#include "support/names.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#define WRAPPER "breakeven-job.sh"

/* A $ begins a macro, and a comma ends an item of a list. */
static const char misread[] = "$,\"\\";

static const char *const source_parts[] = {
    "CMakeLists.txt", "README.md", "bench",    "cmake",   "cpu",
    "data",           "docs",      "examples", "kernels", "plots"};

/* The files that travel, by index. One that the batch does not need is empty. */
static size_t input_file_count(const Batch *batch) {
    return 1 + COUNT_OF(source_parts) + batch->argument_count + batch->file_count;
}

static Path input_file_at(const Batch *batch, size_t index) {
    Path path = {""};
    if (index == 0)
        return batch->build ? path : batch->program;
    if (index <= COUNT_OF(source_parts)) {
        Path part = path_join(batch->source.text, source_parts[index - 1]);
        return batch->build && path_exists(part.text) ? part : path;
    }
    index -= 1 + COUNT_OF(source_parts);
    const char *file = index < batch->argument_count ? batch->arguments[index].file
                                                     : batch->files[index - batch->argument_count];
    if (file && *file != '/')
        return path_join(batch->here.text, file);
    APPEND(path.text, "%s", file ? file : "");
    return path;
}

/* The first that has the same name on the node. */
static size_t first_of_same_name(const Batch *batch, const Path *path) {
    size_t index = 0;
    while (!same(basename(input_file_at(batch, index).text), basename(path->text)))
        index++;
    return index;
}

static bool check_input_files(const Batch *batch, Error *error) {
    for (size_t i = 0; i < input_file_count(batch); i++) {
        Path path = input_file_at(batch, i),
             other = input_file_at(batch, first_of_same_name(batch, &path));
        if (!batch_check_path(path.text, misread, error))
            return false;
        if (!same(path.text, other.text))
            return FAIL(error, EXIT_USAGE, "%s and %s would have one name on the node; rename one",
                        other.text, path.text);
    }
    return true;
}

/* The oldest GPU and driver that the program runs on; 0 if the node builds its own. */
typedef struct {
    double capability, runtime;
} GpuMinimum;

/* A driver runs the programs of every toolkit of its major version. Where the architectures are a
 * word, such as "all", the toolkit's own oldest holds. */
static GpuMinimum gpu_minimum_for(const Batch *batch) {
    const char *version = strchr(batch->cuda, ' '), *architectures = strstr(batch->cuda, " for ");
    if (batch->build || batch->cpu_only || !version || !architectures)
        return (GpuMinimum){0};
    double major = floor(strtod(version, NULL)), lowest = INFINITY;
    for (const char *at = architectures; at; at = strchr(at + 1, ' '))
        if (strtod(at, NULL) > 0)
            lowest = fmin(lowest, strtod(at, NULL) / 10);
    double of_toolkit = major >= 13 ? 7.5 : major == 12 ? 5.0 : 3.5;
    return (GpuMinimum){.capability = isfinite(lowest) ? lowest : of_toolkit, .runtime = major};
}

static bool check_options(const Batch *batch, Error *error) {
    static const char own[] =
        "queue,results,executable,arguments,environment,initialdir,output,error,log,request_gpus,"
        "require_gpus,request_cpus,request_memory,accounting_group,allowed_job_duration,should_"
        "transfer_files,transfer_input_files,transfer_output_files,when_to_transfer_output,"
        "checkpoint_exit_code";
    for (size_t i = 0; i < batch->option_count; i++) {
        BatchOption option = batch_option(batch, i);
        option.value = option.value ? option.value : "";
        if (!name_check("option", option.name.text + (option.name.text[0] == '+'), ".", error) ||
            !batch_check_option(option, own, error))
            return false;
        for (const char *at = option.value; *at; at++)
            if (iscntrl((unsigned char)*at) || strchr("$\\", *at))
                return FAIL(error, EXIT_USAGE,
                            "--option %s: a value is one line, with no $ or backslash",
                            option.name.text);
    }
    return true;
}

static bool plan(Batch *batch, Error *error) {
    if (batch->partition)
        return FAIL(error, EXIT_USAGE, "--partition applies to Slurm alone");
    if (!batch_check_path(batch->folder.text, misread, error) || !check_input_files(batch, error) ||
        !check_options(batch, error))
        return false;
    if (batch->cpu_only)
        return batch->type_count == 0 ? batch_add(batch, (BatchJob){.label = {"any node"}}, error)
                                      : FAIL(error, EXIT_USAGE,
                                             "with --cpu-only, choose the nodes by --option "
                                             "'requirements=...', and name no GPU");
    for (size_t i = 0; i < batch->type_count; i++) {
        ShortString name = short_string("%s", batch->types[i]);
        if (!name_check("GPU name", batch->types[i], " -.+/()", error) ||
            !batch_add(batch, (BatchJob){.label = name, .gpu = name}, error))
            return false;
    }
    if (batch->type_count > 0)
        return true;
    fputs("No GPU was named, so one job takes any. To list the pool's names:\n"
          "  condor_status -af GPUs_DeviceName | sort -u\n",
          stderr);
    return batch_add(batch, (BatchJob){.label = {"any GPU"}}, error);
}

static void print_requests(FILE *out, const Batch *batch, const BatchJob *job) {
    fputs(batch->cpu_only ? "\n" : "\nrequest_gpus = 1\n", out);
    if (job->gpu.text[0])
        fprintf(out, "require_gpus = DeviceName == \"%s\"\n", job->gpu.text);
    GpuMinimum minimum = gpu_minimum_for(batch);
    if (minimum.runtime > 0)
        fprintf(out, "gpus_minimum_capability = %.1f\ngpus_minimum_runtime = %.1f\n",
                minimum.capability, minimum.runtime);
    fprintf(out, "request_cpus = %d\nrequest_memory = %.0fMB\nrequest_disk = 2GB\n", job->cpus,
            ceil(job->memory_bytes / 0x1p20));
    if (batch->account)
        fprintf(out, "accounting_group = %s\n", batch->account);
    /* allowed_execute_duration would miss a job that starts in the same second as its shadow. */
    if (batch->time_s > 0)
        fprintf(out, "allowed_job_duration = %.0f\n", ceil(batch->time_s));
    for (size_t i = 0; i < batch->option_count; i++)
        fprintf(out, "%s = %s\n", batch_option(batch, i).name.text, batch_option(batch, i).value);
}

/* For the results to say how their node was asked for. A quote within is written twice. */
static void print_environment(FILE *out, const Batch *batch, const BatchJob *job) {
    fprintf(out, "environment = \"BREAKEVEN_REQUEST='request_cpus = %d", job->cpus);
    fputs(batch->cpu_only ? "" : "; request_gpus = 1", out);
    if (job->gpu.text[0])
        fprintf(out, "; require_gpus = DeviceName == \"\"%s\"\"", job->gpu.text);
    for (size_t i = 0; i < batch->option_count; i++) {
        BatchOption option = batch_option(batch, i);
        if (strcasecmp(option.name.text, "requirements") != 0)
            continue;
        fputs("; requirements = ", out);
        for (const char *at = option.value; *at; at++)
            fprintf(out, "%.*s%c", strchr("\"'", *at) != NULL, at, *at);
    }
    fputs("'\"\n", out);
}

static void print_transfers(FILE *out, const Batch *batch) {
    const char *lead = "\nshould_transfer_files = YES\ntransfer_input_files = ";
    for (size_t i = 0; i < input_file_count(batch); i++) {
        Path path = input_file_at(batch, i);
        if (path.text[0] && first_of_same_name(batch, &path) == i) {
            fprintf(out, "%s%s", lead, path.text);
            lead = ", \\\n    ";
        }
    }
    fputs("\ntransfer_output_files = $(results)\n"
          "when_to_transfer_output = ON_EXIT_OR_EVICT\n"
          "checkpoint_exit_code = 85\n",
          out);
}

/* A job that matches no machine waits without a word. */
static void print_limits(FILE *out, const Batch *batch) {
    GpuMinimum minimum = gpu_minimum_for(batch);
    if (minimum.runtime > 0)
        fprintf(out,
                "The jobs wait for a GPU of compute capability %.1f or more, with a driver for "
                "CUDA %.0f.\nFor older ones, give --build.\n",
                minimum.capability, minimum.runtime);
}

/* HTCondor overwrites what it brings back, so each submission has a folder of its own. */
static void print_job(FILE *out, const Batch *batch, const BatchJob *job) {
    fprintf(out, "results = %s-$(Cluster)\n", job->name.text);
    fprintf(out, "batch_name = breakeven-%s\n", job->name.text);
    fprintf(out, "executable = %s/" WRAPPER "\n", batch->folder.text);
    fprintf(out, "arguments = $(results) $(request_cpus) %s\n", script_side(batch));
    print_environment(out, batch, job);
    fprintf(out, "initialdir = %s/results\n", batch->folder.text);
    fputs("output = ../$(results).out\nerror = ../$(results).err\nlog = ../$(results).log\n", out);
    print_requests(out, batch, job);
    print_transfers(out, batch);
    fputs("\nqueue\n", out);
}

static void print_wrapper(FILE *out, const Batch *batch) {
    fprintf(out,
            "#!/bin/bash\n"
            "# Usage: " WRAPPER " RESULTS CORES SIDE, in the folder that holds the job's files.\n\n"
            "# HTCondor may start a job with no PATH, and bash then keeps its own to itself.\n"
            "export PATH\n"
            "results=${1:-results} cores=${2:-$(nproc)} side=${3:---require-gpu}\n"
            "# A job whose output is missing would be put on hold.\n"
            "mkdir -p \"$results\" || exit 1\n");
    if (batch->build)
        fputs("source=$PWD build=$PWD/build\n", out);
    else
        script_print_variable(out, "program", path_join(".", basename(batch->program.text)).text);
    script_print_arguments(out, batch, true);
    script_print_preparation(out, batch);
    script_print_measuring(out, batch, "");
    fputs("exit \"$status\"\n", out);
}

const Scheduler condor_scheduler = {.name = "condor",
                                    .ending = "sub",
                                    .submitter = "condor_submit",
                                    .plan = plan,
                                    .print_job = print_job,
                                    .print_limits = print_limits,
                                    .wrapper = WRAPPER,
                                    .print_wrapper = print_wrapper};
