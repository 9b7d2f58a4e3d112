/* watch: judges an unmodified program. */
#include "cli/command.h"
#include "cli/folder.h"
#include "cli/present.h"
#include "cli/session.h"
#include "commands/watch/analysis/proxy.h"
#include "commands/watch/analysis/shapes.h"
#include "commands/watch/record/launch.h"
#include "commands/watch/record/record.h"
#include "commands/watch/report/output.h"
#include "core/machine/metadata.h"
#include "store.h"
#include "support/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    char **program; /* its command line; NULL if a recording is to be judged */
    MachineChoices machine;
    const char *out, *recorded;
    Format format;
    double budget_s; /* 0 if not given */
} WatchOptions;

static bool gpu_is_wanted(const WatchOptions *options) {
    return !options->recorded && !options->machine.cpu_only && machine_sees_gpu();
}

/* The environment is the watched program's, and may hold its secrets. */
static void drop_environment(Results *results) {
    MetadataEntry *metadata = results->rows[TABLE_METADATA];
    size_t kept = 0;
    for (size_t i = 0; i < results->counts[TABLE_METADATA]; i++)
        if (!starts_with(metadata[i].key, "env_") && !same(metadata[i].key, "node_request"))
            metadata[kept++] = metadata[i];
    results->counts[TABLE_METADATA] = kept;
}

/* OpenBLAS is measured with its best kernels, to see what others cost the program. Returns those
 * that the environment asked for. */
static ShortString release_blas_kernel(void) {
    const char *value = getenv("OPENBLAS_CORETYPE");
    ShortString forced = short_string("%s", value ? value : "");
    unsetenv("OPENBLAS_CORETYPE");
    return forced;
}

/* Into `folder`, if there is one. */
static bool measure(const WatchOptions *options, const Recording *recording, const char *folder,
                    Analysis *measured, Error *error) {
    Request request = {
        .seed = DEFAULT_SEED, .budget_s = options->budget_s, .machine = options->machine};
    Session session;
    request.machine.cpu_only = !gpu_is_wanted(options) && !options->machine.require_gpu;
    ShortString forced = release_blas_kernel();
    bool done = session_open(&session, &request, &measured->results, error);
    session.is_quiet = true;
    done = done && session_start(&session, &request, PRESET_ONE_CASE, NULL, error);
    drop_environment(&measured->results);
    if (done && forced.text[0] && strcasecmp(forced.text, session.machine.blas.kernel) != 0)
        done = metadata_add(&measured->results, KERNEL_WAS_FORCED, "yes", error);
    done = done &&
           (!folder || folder_claim(folder, false, false, &measured->results, NULL, error)) &&
           shapes_measure(&session.run, recording, error);
    if (done && !request.machine.cpu_only && !machine_has_gpu(&session.machine))
        fprintf(stderr, "breakeven: the GPU was not measured: %s.\n", session.machine.no_gpu);
    if (session.run.wrong_answers > 0)
        fprintf(stderr,
                "breakeven: %zu of our own cases gave a wrong answer, and have no time here.\n",
                session.run.wrong_answers);
    session_close(&session);
    return done && analysis_build(measured, error);
}

/* If the latest run lacks the workloads for most of the known work, and the recorded run of every
 * suite has them, that one is used instead. All calls are predicted from one machine. */
static bool find_gains(const WatchOptions *options, Gains *gains, Analysis *full_run,
                       Error *error) {
    Gains other = *gains;
    if (!gains_find(gains, error))
        return false;
    if (options->recorded || gains->uncovered_cpu_s <= gains->covered_cpu_s ||
        !analysis_open(full_run, folder_recorded_in_full().text, &(Error){0}))
        return true;
    other.machine = full_run;
    bool found = gains_find(&other, error);
    if (found && other.covered_cpu_s > other.uncovered_cpu_s) {
        free(gains->sites);
        *gains = other;
    } else {
        free(other.sites);
    }
    return found;
}

/* GPU times from the program's own machine are used, unless --machine names another. */
static bool report_gains(const WatchOptions *options, Gains gains, const char *folder, FILE *out,
                         Format format, Error *error) {
    if (!gains.measured && gains.on_own_cpu && analysis_has_gpu(gains.on_own_cpu) &&
        !options->recorded)
        gains.measured = gains.on_own_cpu;
    ProxyWorkload *proxies = proxies_for(gains.recording);
    if (!proxies)
        return FAIL_MEMORY(error);
    gains.proxies = proxies;
    Analysis full_run = {0};
    Breakdown breakdown;
    gains.breakdown = &breakdown;
    bool found = breakdown_of(gains.recording, &breakdown, error) &&
                 find_gains(options, &gains, &full_run, error);
    bool written = found && (!folder || write_gains(&gains, folder, error));
    bool printed = found && print_gains(out, &gains, format, error);
    free(gains.sites);
    free(proxies);
    breakdown_free(&breakdown);
    analysis_close(&full_run);
    if (written && printed && folder)
        point_to_page(folder, "watch.html", &(Error){EXIT_DONE, ""});
    return written && printed;
}

static bool analyse_stored(const WatchOptions *options, const char *folder, const Analysis *machine,
                           Error *error) {
    Path stored = path_join(folder, MEASURED_FOLDER);
    Recording recording;
    Analysis on_own_cpu = {0}, here = {0};
    Gains gains = {.recording = &recording, .machine = machine};
    if (options->out && recording_exists(options->out) && !path_is_same_file(options->out, folder))
        return FAIL(error, EXIT_USAGE, "%s holds another recording; give --out a new folder",
                    options->out);
    bool done = recording_read(&recording, folder, error);
    if (done && results_exist(stored.text) && analysis_open(&on_own_cpu, stored.text, &(Error){0}))
        gains.on_own_cpu = &on_own_cpu;
    if (done && shapes_worth_measuring(&recording) && gpu_is_wanted(options) &&
        !analysis_has_gpu(&on_own_cpu)) {
        done = measure(options, &recording, NULL, &here, error);
        gains.measured = &here;
    }
    done = done && report_gains(options, gains, options->out ? options->out : folder, our_stdout(),
                                options->format, error);
    analysis_close(&here);
    analysis_close(&on_own_cpu);
    recording_free(&recording);
    return done;
}

static void print_error(const char *lead, const Error *error) {
    text_print_wrapped(stderr, lead, error->message);
}

/* The standard output is the program's. Data goes there only if it was asked for with no --out. */
static bool prints_data(const WatchOptions *options) {
    return options->format != FORMAT_TABLE && !options->out;
}

/* Into `folder`, if there is one. */
static bool analyse_fresh(const WatchOptions *options, const Analysis *machine,
                          const Recording *recording, const char *folder, bool measures,
                          Error *error) {
    Analysis on_own_cpu = {0};
    Gains gains = {.recording = recording, .machine = machine};
    if (measures && folder && shapes_worth_measuring(recording)) {
        if (measure(options, recording, path_join(folder, MEASURED_FOLDER).text, &on_own_cpu,
                    error))
            gains.on_own_cpu = &on_own_cpu;
        else
            print_error("breakeven: nothing was measured: ", error);
    }
    bool done = report_gains(options, gains, folder, prints_data(options) ? our_stdout() : stderr,
                             prints_data(options) ? options->format : FORMAT_TABLE, error);
    analysis_close(&on_own_cpu);
    return done;
}

/* Runs in a process of its own, so that a library which crashes or exits there, as under the limits
 * that were set for the program, cannot change the exit status. */
static void analyse_in_child(const WatchOptions *options, const Analysis *machine,
                             const Recording *recording, const char *folder, bool measures) {
    Error error = {0};
    int status = 0;
    signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
        if (!analyse_fresh(options, machine, recording, *folder ? folder : NULL, measures, &error))
            print_error("breakeven: ", &error);
        else if (fflush(our_stdout()) != 0)
            fputs("breakeven: cannot write the output\n", stderr);
        exit(EXIT_DONE);
    }
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if ((child < 0 || status != 0) && *folder) {
        error_set(&error, EXIT_FAILED,
                  "the recording is stored, but judging it failed; try "
                  "`breakeven watch %s`",
                  folder);
        print_error("breakeven: ", &error);
    }
}

static void do_nothing(int signal) {
    (void)signal;
}

/* A write that fails must not end `watch`. The program inherits SIG_IGN, but not a handler. */
static void survive_signal(int signal) {
    struct sigaction before;
    sigaction(signal, NULL, &before);
    if (before.sa_handler != SIG_IGN)
        sigaction(signal, &(struct sigaction){.sa_handler = do_nothing}, NULL);
}

/* Keeps our files from taking the descriptor of a closed standard stream. The program still finds
 * it closed. */
static void fill_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC);
}

/* Once the program has run, the exit status is its own, whatever else goes wrong. */
static bool watch_program(const WatchOptions *options, const Analysis *machine, Error *error) {
    Store store = {.out = options->out};
    if (!store_check(&store, error))
        return false;
    fill_closed_streams();
    survive_signal(SIGPIPE);
    survive_signal(SIGXFSZ);
    Recording recording;
    int status = 0;
    RecordRequest request = {options->program, prints_data(options), &store};
    if (record_program(&request, &recording, &status, error))
        analyse_in_child(options, machine, &recording, store.folder.text, status == 0);
    else if (status != -1)
        print_error("breakeven: ", error);
    recording_free(&recording);
    if (status == -1)
        return false;
    launch_repeat_signal(status);
    return status == 0 || FAIL(error, (ExitStatus)WEXITSTATUS(status), "%s", "");
}

/* Asked in a process of its own, as the driver leaves threads and descriptors behind, and does not
 * work after a fork. */
static bool child_sees_gpu(void) {
    int status = -1;
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0)
        _exit(!machine_sees_gpu());
    if (child > 0)
        waitpid(child, &status, 0);
    signal(SIGCHLD, on_child);
    return status == 0;
}

static bool watch(void *values, const Arguments *arguments, Error *error) {
    WatchOptions *options = values;
    options->program = arguments->program;
    if (!options->program && arguments->count > 1)
        return FAIL(error, EXIT_USAGE,
                    "put -- before the program, and watch's own options before that: `breakeven "
                    "watch -- %.80s ...`",
                    arguments->words[0]);
    if (options->machine.require_gpu && !child_sees_gpu())
        return FAIL(error, EXIT_NO_GPU, "a GPU is required, but none was found");
    Analysis machine;
    const CpuBuild *build = NULL;
    if (!machine_choose_build(options->machine.isa, &build, error) ||
        !folder_open_machine(options->recorded, folder_recorded_in_full(), &machine, error))
        return false;
    bool done = options->program ? watch_program(options, &machine, error)
                                 : analyse_stored(options, arguments->words[0], &machine, error);
    analysis_close(&machine);
    return done;
}

static const Flag flags[] = {
    {"budget", "TIME", "for measuring the shapes that matter, after the program (7.5s)",
     FLAG_SECONDS, .offset = offsetof(WatchOptions, budget_s)},
    FLAGS_FOR(WatchOptions, recorded, recorded_flag),
    FLAGS_FOR(WatchOptions, out, out_flag),
    FLAGS_FOR(WatchOptions, format, format_flag),
    FLAGS_FOR(WatchOptions, machine, machine_flags),
    {0},
};

const Command watch_command = {
    .name = "watch",
    .arguments = "-- PROGRAM...",
    .summary = "see what an unmodified program would gain; or with a DIR, judge its recording",
    .examples = "  breakeven watch -- python3 examples/pca.py\n"
                "  breakeven watch --out results/weather -- ./weather 200\n"
                "  breakeven watch results/weather --machine data/machines/h100 --format json\n",
    .examples_in_overview = true,
    .flags = {.flags = flags},
    .options_bytes = sizeof(WatchOptions),
    .min_words = 1,
    .max_words = MAX_WORDS,
    .takes_program = true,
    .act = watch,
};
