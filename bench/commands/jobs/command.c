/* jobs: writes and submits a scheduler's job files. */
#include "cli/command.h"
#include "build_facts.h"
#include "cli/session.h"
#include "cli/sweep_run.h"
#include "core/machine/threads.h"
#include "jobs.h"
#include "support/names.h"
#include "support/process.h"
#include "support/quantity.h"
#include "support/streams.h"
#include "try_line.h"

#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    const char *text; /* as typed; NULL if not given */
    double seconds;
} TimeLimit;

typedef struct {
    const char *out, *account, *partition, *memory;
    Repeated modules, options, files;
    TimeLimit time;
    int cpus; /* 0 if not given */
    bool submit, build, cpu_nodes;
} JobsOptions;

/* Slurm's warning comes up to two minutes before the limit. */
static const double min_time_s = 180, max_time_s = 365 * 86400, spare_s = 600, build_s = 1800;
static const double try_s = 3600; /* enough for a program that runs for five minutes */
static const double min_memory_bytes = 0x1p28, max_memory_bytes = 0x1p46;

/* The node's BLAS and instruction set need not be this machine's. */
static bool check_request(const Request *run, Error *error) {
    MachineChoices choices = run->machine;
    choices.blas = "none";
    choices.isa = NULL;
    size_t count = 0, found = 0;
    const CpuBuild *builds = cpu_builds(&count);
    while (run->machine.isa && found < count && !same(builds[found].name, run->machine.isa))
        found++;
    if (found == count)
        return FAIL(error, EXIT_USAGE, "--isa %.80s: there is none of that name", run->machine.isa);
    if (!supervise_plugins(&choices, run->user_code, 0, error))
        return false;
    Machine machine;
    Sweeps sweeps = {0};
    bool possible = machine_open_cpu(&machine, &choices, error) &&
                    sweeps_read_files(&machine.registry, run, &sweeps, error) &&
                    sweeps_build(run, &sweeps, error);
    sweeps_free(&sweeps);
    machine_close(&machine);
    return possible;
}

/* The options' values point into the words that they were read from. */
static const char *file_in(const char *word, const Request *run) {
    const char *equals = strchr(word, '='), *value = *word == '-' && equals ? equals + 1 : word;
    for (size_t i = 0; i < run->inputs.count; i++)
        if (run->inputs.values[i] == value)
            return value;
    for (size_t i = 0; i < run->machine.plugins.count; i++)
        if (run->machine.plugins.values[i] == value)
            return value;
    return run->model == value ? value : NULL;
}

/* What follows --, as a job's `run` or `try` will read it. */
typedef struct {
    SweepOptions options;
    Arguments workloads;
    RunArgument arguments[MAX_WORDS];
    Path saved; /* the folder of a program to try */
} RunLine;

static bool check_line(const JobsOptions *options, const RunLine *line, Error *error) {
    const Request *run = &line->options.request;
    if (line->options.output.out)
        return FAIL(error, EXIT_USAGE,
                    "each job has its own --out; give the jobs' folder before --");
    if (line->workloads.wants_help)
        return FAIL(error, EXIT_USAGE, "with --help, a job would not use its GPU");
    if (run->machine.cpu_only && !options->cpu_nodes)
        return FAIL(error, EXIT_USAGE,
                    "with --cpu-only, a job would not use its GPU; before --, it chooses the nodes "
                    "that have none");
    if (run->machine.require_gpu && options->cpu_nodes)
        return FAIL(error, EXIT_USAGE, "--cpu-only and --require-gpu exclude each other");
    return true;
}

static bool read_try(const JobsOptions *options, const Arguments *given, RunLine *line,
                     Error *error) {
    size_t first = given->before_dashes + 1;
    return try_line_read(given->words + first, given->count - first, &line->options,
                         &line->workloads, line->arguments, &line->saved, error) &&
           check_line(options, line, error);
}

static bool read_run(const JobsOptions *options, const Arguments *given, RunLine *line,
                     Error *error) {
    const char *const *words = given->words + given->before_dashes;
    size_t count = given->count - given->before_dashes;
    const Request *run = &line->options.request;
    Grammar grammar = {"run", .flags = &sweep_flags};
    if (!flags_read(grammar, (int)count, (char **)words, &line->options, &line->workloads, error))
        return false;
    request_name_workloads(&line->options.request, &line->workloads);
    for (size_t i = 0; i < count; i++)
        line->arguments[i] = (RunArgument){words[i], file_in(words[i], run)};
    return check_line(options, line, error) && check_request(run, error);
}

/* To sbatch, a bare number is minutes. */
static void explain_bare_time(TimeLimit limit) {
    if (!limit.text || strchr(limit.text, ':'))
        return;
    const char *end = strchr(limit.text, '\0');
    while (end > limit.text && end[-1] == ' ')
        end--;
    if (end > limit.text && !isalpha((unsigned char)end[-1]))
        fprintf(stderr, "--time has no unit, and is read as %g seconds. For minutes, give %gmin.\n",
                limit.seconds, limit.seconds);
}

static bool read_resources(const JobsOptions *options, const Request *run, Batch *batch,
                           Error *error) {
    double run_s = session_budget_s(run, preset_kind(run), true);
    double work_s = batch->tries ? try_s : 1.5 * run_s + spare_s;
    batch->usual_time_s = fmin(max_time_s, work_s + (options->build ? build_s : 0));
    batch->usual_memory_bytes = run->full ? 0x1p35 : 0x1p34;
    batch->cpus = options->cpus ? options->cpus : run->machine.threads;
    batch->time_s = options->time.seconds;
    if (run->machine.threads > batch->cpus)
        return FAIL(error, EXIT_USAGE, "--threads %d is more than --cpus %d", run->machine.threads,
                    batch->cpus);
    if (batch->time_s > 0 && (batch->time_s < min_time_s || batch->time_s > max_time_s))
        return FAIL(error, EXIT_USAGE,
                    "--time is %g seconds; expected three minutes to a year, as in 30min or 2h",
                    batch->time_s);
    explain_bare_time(options->time);
    if (!options->memory)
        return true;
    const char *wrong = parse_bytes(options->memory, &batch->memory_bytes);
    if (!wrong &&
        (batch->memory_bytes < min_memory_bytes || batch->memory_bytes > max_memory_bytes))
        wrong = "expected 256MiB to 64TiB, with the unit";
    return !wrong || FAIL(error, EXIT_USAGE, "--memory %.80s: %s", options->memory, wrong);
}

static bool check_names(const Batch *batch, Error *error) {
    for (size_t i = 0; i < batch->module_count; i++)
        if (!name_check("module", batch->modules[i], "-.+/:@", error))
            return false;
    return !batch->account || name_check("account", batch->account, "-.+@", error);
}

static bool check_files(const Batch *batch, Error *error) {
    if (batch->file_count > 0 && !batch->tries)
        return FAIL(error, EXIT_USAGE, "--file is for a program to try: `-- try DIR`");
    for (size_t i = 0; i < batch->file_count; i++)
        if (!path_exists(batch->files[i]) || !*path_last_name(batch->files[i]))
            return FAIL(error, EXIT_USAGE,
                        "--file %.200s: expected a file, or a folder with no / at its end",
                        batch->files[i]);
    return true;
}

static bool is_source(const char *folder) {
    return path_exists(path_join(folder, "CMakeLists.txt").text) &&
           path_exists(path_join(folder, "bench/include/breakeven.h").text);
}

static bool find_paths(const char *out, Batch *batch, Error *error) {
    batch->program = path_of_program();
    if (!getcwd(batch->here.text, sizeof batch->here.text) || !batch->program.text[0])
        return FAIL(error, EXIT_FAILED, "cannot find this folder or program: %s", strerror(errno));
    batch->folder = *out == '/' ? path_join("/", out + 1) : path_join(batch->here.text, out);
    for (size_t end = strlen(batch->folder.text); end > 1 && batch->folder.text[end - 1] == '/';)
        batch->folder.text[--end] = '\0';
    Path built_from = path_of_resource("");
    batch->source = is_source(built_from.text) ? built_from : batch->here;
    return !batch->build || is_source(batch->source.text) ||
           FAIL(error, EXIT_USAGE,
                "--build needs the source, and this copy has none; run it in a checkout");
}

/* This process is still the program as it was, which knows nothing of the new one's CUDA. */
static bool read_new_cuda(const char *build, Batch *batch, Error *error) {
    static const char lead[] = "BUILD_CUDA \"";
    char *facts = NULL;
    size_t bytes = 0;
    if (!file_read(path_join(build, "bench/build_facts.h").text, 1 << 20, &facts, &bytes, error))
        return false;
    const char *found = strstr(facts, lead), *cuda = found ? found + strlen(lead) : "";
    SET_TEXT(batch->cuda, "%.*s", (int)strcspn(cuda, "\""), cuda);
    free(facts);
    return true;
}

/* The jobs run this very program, so it needs the GPU side that `make run` left out. */
static bool finish_build(Batch *batch, Error *error) {
    Path folder = batch->program;
    const char *build = dirname(folder.text);
    ShortString cores = short_string("%d", threads_cpu_count());
    const char *configure[] = {"cmake", "-DBREAKEVEN_CUDA=ON", "-DBREAKEVEN_ALL_GPUS=ON", build,
                               NULL};
    const char *compile[] = {"cmake",     "--build", build,      "--target",
                             "breakeven", "-j",      cores.text, NULL};
    fputs("The jobs need the GPU side. Building it for every GPU takes a few minutes.\n", stderr);
    if (process_run(configure, stderr, error) != PROCESS_DONE ||
        process_run(compile, stderr, error) != PROCESS_DONE)
        return FAIL_WITHIN(error, "run `make build`, or give --build");
    return read_new_cuda(build, batch, error);
}

static void print_jobs(const Batch *batch, const Scheduler *scheduler, const char *out) {
    for (const BatchJob *job = batch->jobs; job < batch->jobs + batch->job_count; job++) {
        text_print(our_stdout(), path_join(out, job->name.text).text);
        fprintf(our_stdout(), ".%s: %s, %d %s, %s%s%s\n", scheduler->ending, job->label.text,
                job->cpus, job->cpus == 1 ? "core" : "cores", format_bytes(job->memory_bytes).text,
                job->partition.text[0] ? ", partition " : "", job->partition.text);
    }
    if (scheduler->print_limits)
        scheduler->print_limits(our_stdout(), batch);
}

/* `rest` is for the shell to expand. */
static void print_step(const char *command, const char *out, const char *rest) {
    fprintf(our_stdout(), "  %s %s", command, *out == '-' ? "./" : "");
    name_print_for_shell(our_stdout(), out);
    fprintf(our_stdout(), "%s%s\n", out[strlen(out) - 1] == '/' ? "" : "/", rest);
}

static void print_next_steps(const Batch *batch, const Scheduler *scheduler, const char *out,
                             bool submitted) {
    if (!submitted) {
        fputs("\nTo submit, add --submit, or run:\n", our_stdout());
        for (const BatchJob *job = batch->jobs; job < batch->jobs + batch->job_count; job++)
            print_step(scheduler->submitter, out,
                       short_string("%s.%s", job->name.text, scheduler->ending).text);
    }
    fprintf(our_stdout(), "\nWhen the %s ended:\n", batch->job_count > 1 ? "jobs have" : "job has");
    if (batch->tries)
        print_step("ls", out, "results/*/try.html");
    else
        print_step(batch->job_count > 1 ? "breakeven compare" : "breakeven report", out,
                   "results/*");
}

static bool carry_out(Batch *batch, const Scheduler *scheduler, const JobsOptions *options,
                      Error *error) {
    const char *out = options->out ? options->out : "jobs";
    if (!check_names(batch, error) || !find_paths(out, batch, error) ||
        !scheduler->plan(batch, error) ||
        (BUILD_GPU_SIDE_PUT_OFF && !batch->build && !batch->cpu_only &&
         !finish_build(batch, error)) ||
        !batch_write(batch, scheduler, error))
        return false;
    print_jobs(batch, scheduler, out);
    size_t submitted = 0;
    bool done = !options->submit || batch_submit(batch, scheduler, &submitted, error);
    if (done || submitted > 0)
        print_next_steps(batch, scheduler, out, submitted > 0);
    return done;
}

static bool write_jobs(void *values, const Arguments *arguments, Error *error) {
    const JobsOptions *options = values;
    const char *name = arguments->before_dashes > 0 ? arguments->words[0] : "";
    const Scheduler *scheduler = same(name, "slurm") ? &slurm_scheduler : &condor_scheduler;
    if (!same(name, scheduler->name))
        return FAIL(error, EXIT_USAGE, "jobs expects slurm or condor, not '%.80s'", name);
    RunLine run = {0};
    size_t line_count = arguments->count - arguments->before_dashes;
    bool tries = line_count > 0 && same(arguments->words[arguments->before_dashes], "try");
    Batch batch = {.types = arguments->words + 1,
                   .type_count = arguments->before_dashes - 1,
                   .modules = options->modules.values,
                   .module_count = options->modules.count,
                   .options = options->options.values,
                   .option_count = options->options.count,
                   .cpu_only = options->cpu_nodes,
                   .arguments = run.arguments,
                   .argument_count = line_count - tries,
                   .files = options->files.values,
                   .file_count = options->files.count,
                   .tries = tries,
                   .account = options->account,
                   .partition = options->partition,
                   .build = options->build,
                   .cuda = BUILD_CUDA};
    if (!(tries ? read_try : read_run)(options, arguments, &run, error))
        return FAIL_WITHIN(error, "after --");
    return check_files(&batch, error) &&
           read_resources(options, &run.options.request, &batch, error) &&
           carry_out(&batch, scheduler, options, error);
}

static const char *read_time_limit(const char *text, void *field) {
    TimeLimit *limit = field;
    limit->text = text;
    return parse_seconds(text, &limit->seconds);
}

static const Flag flags[] = {
    FLAGS_FOR(JobsOptions, out, out_flag),
    {"submit", "", "hand the jobs to the scheduler too", FLAG_SWITCH,
     .offset = offsetof(JobsOptions, submit)},
    {"account", "NAME", "the account to charge", FLAG_TEXT,
     .offset = offsetof(JobsOptions, account)},
    {"partition", "NAME", "only the nodes of this Slurm partition", FLAG_TEXT,
     .offset = offsetof(JobsOptions, partition)},
    {"time", "TIME", "each job's limit: 30min", FLAG_OTHER, .read = read_time_limit,
     .offset = offsetof(JobsOptions, time)},
    {"module", "NAME", "a module to load first; give it once for each", FLAG_REPEATED,
     .offset = offsetof(JobsOptions, modules)},
    {"cpus", "N", "the cores to ask for", FLAG_OTHER, .read = flag_read_threads,
     .offset = offsetof(JobsOptions, cpus)},
    {"memory", "BYTES", "the memory to ask for: 16GiB", FLAG_TEXT,
     .offset = offsetof(JobsOptions, memory)},
    {"option", "NAME=VALUE",
     "a further option of the scheduler: qos=high, exclusive; give it once for each", FLAG_REPEATED,
     .offset = offsetof(JobsOptions, options)},
    {"file", "PATH",
     "a file that a tried program reads, to travel with an HTCondor job; give it once for each",
     FLAG_REPEATED, .offset = offsetof(JobsOptions, files)},
    {"cpu-only", "", "write the jobs for the nodes that have no GPU", FLAG_SWITCH,
     .offset = offsetof(JobsOptions, cpu_nodes)},
    {"build", "", "build on the node, from the source", FLAG_SWITCH,
     .offset = offsetof(JobsOptions, build)},
    {0},
};

const Command jobs_command = {
    .name = "jobs",
    .arguments = "slurm|condor [TYPE...]",
    .summary = "write a job for each type of node; what follows -- goes to run, or is `try DIR`",
    .examples = "  breakeven jobs slurm --account physics --module cuda/12.4 --submit\n"
                "  breakeven jobs slurm --cpu-only --option qos=short --option exclusive\n"
                "  breakeven jobs condor 'Tesla T4' --build -- --quick\n"
                "  breakeven jobs slurm a100 --time 2h -- try saved -- input.txt\n",
    .flags = {.flags = flags},
    .options_bytes = sizeof(JobsOptions),
    .min_words = 1,
    .max_words = MAX_WORDS,
    .act = write_jobs,
};
