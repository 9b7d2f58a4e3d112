#include "runs.h"

#include "core/machine/threads.h"
#include "planning.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 2, LAST_LINES_BYTES = 600 };
static const char *const stream_names[STREAMS] = {"standard output", "standard error"};

bool runs_open(Runs *runs, Error *error) {
    return work_folder_create(&runs->folder, error) &&
           standard_input_open(&runs->input, runs->folder.path.text, error);
}

static void delete_output(Run *run) {
    for (size_t i = 0; i < STREAMS; i++)
        unlink(run->streams[i].text);
    free(run->output.files);
    run->output = (RunOutput){0};
    run_outcome_free(&run->outcome);
}

void runs_close(Runs *runs) {
    standard_input_rewind(&runs->input);
    if (runs->expected)
        expected_output_close(runs->expected);
    for (Run *run = runs->runs; run < runs->runs + runs->findings->run_count; run++) {
        delete_output(run);
        if (run->exchange)
            munmap(run->exchange, sizeof *run->exchange);
    }
    work_folder_delete(&runs->folder);
}

static Path file_of_run(const Runs *runs, const Run *run, const char *name) {
    return path_join(runs->folder.path.text, short_string("%s-%td", name, run - runs->runs).text);
}

static bool create_exchange(const Runs *runs, Run *run, RunRequest request, Error *error) {
    static const RunMode modes[] = {[KIND_ON_CPU] = RUN_ON_CPU,
                                    [KIND_COUNTED] = RUN_COUNTED,
                                    [KIND_CHECKED] = RUN_CHECKED,
                                    [KIND_ON_GPU] = RUN_ON_GPU};
    Path path = file_of_run(runs, run, "exchange");
    int file = open(path.text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    Exchange *exchange = MAP_FAILED;
    if (file >= 0 && ftruncate(file, sizeof *exchange) == 0)
        exchange = mmap(NULL, sizeof *exchange, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    int cause = errno;
    if (file >= 0)
        close(file);
    if (exchange == MAP_FAILED)
        return FAIL(error, EXIT_FAILED, "cannot write %s: %s", path.text, strerror(cause));
    run->exchange = exchange;
    exchange->version = EXCHANGE_VERSION;
    exchange->mode = modes[request.kind];
    exchange->device = runs->settings.device;
    exchange->has_wide_teams = request.has_wide_teams;
    exchange->samples_host_code = request.samples_host_code;
    exchange->tolerance = runs->settings.tolerance;
    exchange->sampling_s = request.sampling_s;
    exchange->kernel_limit_s = request.kernel_limit_s;
    SET_TEXT(exchange->kernel_folder, "%s", runs->settings.built->kernel_folder.text);
    SET_TEXT(exchange->work_folder, "%s", runs->folder.path.text);
    memcpy(exchange->orders, request.orders, sizeof exchange->orders);
    return true;
}

typedef struct {
    const char *list[16]; /* with a NULL after the last */
    size_t count;
    ShortString threads;
    char exchange[sizeof(Path) + 32], places[2 * sizeof(Places)];
    char *libraries; /* to free */
} Environment;

static void set(Environment *environment, const char *setting) {
    environment->list[environment->count++] = setting;
}

static void bind_threads(Environment *environment) {
    Places places = threads_places(false);
    char *rest = places.text;
    for (const char *lead = "OMP_PLACES=", *cpu; (cpu = strsep(&rest, " ")); lead = ",")
        APPEND(environment->places, "%s{%s}", lead, cpu);
    set(environment, environment->places);
    set(environment, "OMP_PROC_BIND=spread");
}

static bool prepare_environment(const Runs *runs, const Run *run, Environment *environment,
                                Error *error) {
    const char *folder = runs->settings.built->library_folder.text,
               *before = getenv("LD_LIBRARY_PATH");
    environment->threads = short_string("OMP_NUM_THREADS=%d", run->record->threads);
    set(environment, environment->threads.text);
    SET_TEXT(environment->exchange, EXCHANGE_VARIABLE "=%s",
             file_of_run(runs, run, "exchange").text);
    set(environment, environment->exchange);
    set(environment, "OMPI_MCA_ess_singleton_isolated=1"); /* one rank needs no daemon */
    set(environment, "FORT_FMT_RECL=1000000");             /* gfortran wraps no lines either */
    set(environment, "KMP_WARNINGS=0"); /* they would be taken for the program's own output */
    if (run->record->binds_threads)
        bind_threads(environment);
    if (!*folder)
        return true;
    if (asprintf(&environment->libraries, "LD_LIBRARY_PATH=%s%s%s", before ? before : "",
                 before && *before ? ":" : "", folder) < 0) {
        environment->libraries = NULL;
        return FAIL_MEMORY(error);
    }
    set(environment, environment->libraries);
    return true;
}

static bool execute(Runs *runs, Run *run, Error *error) {
    const BuiltProgram *built = runs->settings.built;
    RunKind kind = run->record->kind;
    Environment environment = {0};
    run->streams[0] = file_of_run(runs, run, "output");
    run->streams[1] = file_of_run(runs, run, "errors");
    ConfinedRun command = {.path = kind == KIND_AS_BUILT     ? built->as_built.text
                                   : kind == KIND_BEST_FLAGS ? built->tuned.text
                                                             : built->offload.text,
                           .arguments = runs->settings.arguments,
                           .environment = environment.list,
                           .input = runs->input.next.text,
                           .output = run->streams[0].text,
                           .errors = run->streams[1].text,
                           .limit_s = run->record->limit_s,
                           .work_folder = runs->folder.path.text,
                           .no_sandbox = runs->settings.no_sandbox};
    bool ran = prepare_environment(runs, run, &environment, error) &&
               confined_run(&command, &run->outcome, error);
    free(environment.libraries);
    standard_input_rewind(&runs->input);
    return ran;
}

/* libomp leaves this file behind in a program that ends with _exit. */
static bool is_openmps_own(const char *file) {
    return starts_with(path_last_name(file), "__KMP_REGISTERED_LIB_");
}

static bool list_output(Run *run, Error *error) {
    const RunOutcome *outcome = &run->outcome;
    OutputFile *files = calloc(STREAMS + outcome->file_count, sizeof *files);
    if (!files)
        return FAIL_MEMORY(error);
    size_t count = 0;
    for (size_t i = 0; i < STREAMS; i++)
        files[count++] = (OutputFile){stream_names[i], run->streams[i].text};
    for (size_t i = 0; i < outcome->file_count; i++)
        if (!is_openmps_own(outcome->files[i].name))
            files[count++] = (OutputFile){outcome->files[i].name, outcome->files[i].place};
    run->output = (RunOutput){files, count};
    return true;
}

#define END_TEXT(array) ((array)[sizeof(array) - 1] = '\0')

/* A program that writes out of bounds may have hit the exchange. */
static void make_safe_to_read(Exchange *exchange) {
    if (exchange->loop_count > MAX_PROGRAM_LOOPS)
        exchange->loop_count = 0;
    if ((uint32_t)exchange->running_loop > exchange->loop_count)
        exchange->running_loop = 0;
    END_TEXT(exchange->failure);
    for (LoopFindings *loop = exchange->loops; loop < exchange->loops + exchange->loop_count;
         loop++) {
        END_TEXT(loop->place);
        END_TEXT(loop->function);
        END_TEXT(loop->indices);
        END_TEXT(loop->reason);
        END_TEXT(loop->mistake);
        if (loop->outcome > LOOP_HUNG)
            loop->outcome = LOOP_FAULTED;
    }
}

static void note_times(const Run *run, const RunRecord *on_cpu) {
    const Exchange *exchange = run->exchange;
    RunRecord *record = run->record;
    record->wall_s = run->outcome.seconds;
    record->system_s = exchange->alive_s > 0 ? record->wall_s - exchange->alive_s : 0;
    record->start_s = exchange->start_s;
    /* Closing the GPU takes the driver a tenth of a second, after the program's last line. */
    if (record->kind == KIND_ON_GPU && record->system_s > on_cpu->system_s)
        record->start_s += record->system_s - on_cpu->system_s;
    for (size_t i = 0; i < exchange->loop_count; i++) {
        record->loops_s += exchange->loops[i].seconds;
        record->loops_on_gpu += record->kind >= KIND_CHECKED && exchange->loops[i].runs > 0 &&
                                !is_found_on_cpu(exchange->loops[i].outcome) &&
                                !exchange->orders[i].stays_on_cpu;
    }
}

static void note_fate(const Run *run) {
    const Exchange *exchange = run->exchange;
    RunRecord *record = run->record;
    LongString *trouble = &record->trouble;
    int status = run->outcome.status;
    if (run->outcome.timed_out)
        APPEND(trouble->text, "was stopped after %s", format_seconds(record->limit_s).text);
    else if (exchange->failure[0])
        APPEND(trouble->text, "could not go on: %s", exchange->failure);
    else if (WIFSIGNALED(status))
        APPEND(trouble->text, "was killed by signal %d (%s)", WTERMSIG(status),
               strsignal(WTERMSIG(status)));
    else if (status != 0)
        APPEND(trouble->text, "ended with status %d", WEXITSTATUS(status));
    else
        return;
    record->fate = run->outcome.timed_out ? FATE_TIMED_OUT : FATE_FAILED;
    if (exchange->running_loop && record->kind >= KIND_ON_CPU)
        APPEND(trouble->text, ", in the loop at %s",
               exchange->loops[exchange->running_loop - 1].place);
}

Run *runs_add(Runs *runs, RunRequest request, Error *error) {
    Findings *findings = runs->findings;
    if (findings->run_count == MAX_RUNS) {
        error_set(error, EXIT_FAILED, "there is no answer after %d runs", MAX_RUNS);
        return NULL;
    }
    Run *run = &runs->runs[findings->run_count];
    run->record = &findings->runs[findings->run_count++];
    *run->record = (RunRecord){.kind = request.kind,
                               .threads = request.threads,
                               .binds_threads = request.binds_threads,
                               .has_wide_teams = request.has_wide_teams,
                               .limit_s = request.limit_s};
    if (!create_exchange(runs, run, request, error) || !execute(runs, run, error) ||
        !list_output(run, error))
        return NULL;
    make_safe_to_read(run->exchange);
    note_times(run, runs->findings->profile);
    note_fate(run);
    return run;
}

static bool check_output(const Runs *runs, const Run *run, Error *error) {
    RunRecord *record = run->record;
    int threads = runs->runs[0].record->threads;
    int threads_told = record->has_wide_teams       ? WIDE_TEAM
                       : record->threads != threads ? record->threads
                                                    : 0;
    return expected_output_check(runs->expected, run->output, threads, threads_told,
                                 &record->output, error);
}

/* With one number of threads, all builds may add a sum's terms in the same order. Another number
 * shows how far the order alone moves each result. */
static bool learn_from_other_team(Runs *runs, Error *error) {
    static const LoopOrders none[MAX_PROGRAM_LOOPS];
    const RunRecord *baseline = runs->findings->as_built;
    RunRequest request = {KIND_AS_BUILT, baseline->threads > 1 ? baseline->threads - 1 : 2,
                          .limit_s = plan_cpu_limit_s(baseline->wall_s), .orders = none};
    runs->has_tried_other_team = true;
    fputs("Finding what the order of its sums does to its output.\n", stderr);
    Run *run = runs_add(runs, request, error);
    if (!run)
        return false;
    bool ok = run->record->fate != FATE_FINISHED ||
              expected_output_learn_rounding(runs->expected, run->output, error);
    delete_output(run);
    return ok;
}

bool runs_compare(Runs *runs, Run *run, Error *error) {
    RunRecord *record = run->record;
    if (record->fate != FATE_FINISHED)
        return true;
    if (!check_output(runs, run, error))
        return false;
    if (!record->output.is_same && !runs->has_tried_other_team &&
        !(learn_from_other_team(runs, error) && check_output(runs, run, error)))
        return false;
    record->fate = record->output.is_same ? FATE_RIGHT : FATE_DIFFERS;
    if (!record->output.is_same)
        SET_TEXT(record->trouble.text, "gave other results than the program as you build it");
    delete_output(run);
    return true;
}

static bool print_last_lines(const char *path) {
    char text[LAST_LINES_BYTES + 1] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool is_cut = fseek(file, -LAST_LINES_BYTES, SEEK_END) == 0;
    text[fread(text, 1, LAST_LINES_BYTES, file)] = '\0';
    fclose(file);
    char *rest = is_cut && strchr(text, '\n') ? strchr(text, '\n') : text;
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (*line)
            text_print_wrapped(stderr, "  | ", line);
    return text[0];
}

void run_print_trouble(const Run *run) {
    const RunRecord *record = run->record;
    LongString text = {""};
    APPEND(text.text, "The run %s.", record->trouble.text);
    text_print_wrapped(stderr, "  ", text.text);
    if (record->fate == FATE_DIFFERS)
        text_print_wrapped(stderr, "  ", record->output.difference.text);
    else if (record->fate == FATE_FAILED && !print_last_lines(run->streams[1].text))
        print_last_lines(run->streams[0].text);
}
