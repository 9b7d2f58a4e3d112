/* Three processes take part. The caller waits for the *keeper*, which starts the command, is its
 * tracer, and outlives both it and the caller to clean up. */
#include "confined_run.h"

#include "sandbox.h"
#include "support/clock.h"
#include "support/macros.h"

#ifdef HAVE_SANDBOX
#include "overlay.h"
#include "tracer.h"
#endif

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* Shared by the three. */
typedef struct {
    Error error;
    int status;
    double start_s, end_s;
    volatile sig_atomic_t signal; /* the first that came to the keeper */
    pid_t command;
    bool is_complete;
    Path kept; /* the folder of the changed files */
} Notes;

enum { CALLER_DIED = SIGUSR1 };
static const char list_name[] = "list";

static Notes *keepers_notes; /* for its signal handler */

static bool redirect_stream(const char *path, int stream, Error *error) {
    if (!path)
        return true;
    int flags = stream == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
    int file = open(path, flags, 0666);
    if (file < 0 || dup2(file, stream) < 0)
        return FAIL(error, EXIT_FAILED, "cannot open %s: %s", path, strerror(errno));
    if (file != stream)
        close(file);
    return true;
}

static _Noreturn void become_command(const ConfinedRun *run, int go, Notes *notes) {
    char permitted = 0;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (read(go, &permitted, 1) != 1 || !redirect_stream(run->input, STDIN_FILENO, &notes->error) ||
        !redirect_stream(run->output, STDOUT_FILENO, &notes->error) ||
        !redirect_stream(run->errors, STDERR_FILENO, &notes->error) ||
        (!run->no_sandbox && !sandbox_confine_traced(&notes->error)))
        _exit(EXIT_FAILED);
    for (size_t i = 0; run->environment && run->environment[i]; i++)
        putenv((char *)run->environment[i]); /* which removes a name that has no value */
    notes->start_s = system_clock_s();
    if (run->function) {
        int status = run->function(run->context);
        fflush(NULL);
        _exit(status);
    }
    execv(run->path, (char *const *)run->arguments);
    error_set(&notes->error, EXIT_FAILED, "cannot start %s: %s", run->path, strerror(errno));
    _exit(EXIT_FAILED);
}

static void stop_command(int number) {
    int cause = errno;
    if (keepers_notes->command > 0) {
        kill(keepers_notes->command, SIGKILL);
        if (!keepers_notes->signal)
            keepers_notes->signal = number;
    }
    errno = cause;
}

/* What the user has chosen to ignore, as with nohup, stays ignored. */
static void catch_signals(const ConfinedRun *run, Notes *notes) {
    static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, CALLER_DIED};
    keepers_notes = notes;
    for (size_t i = 0; i < COUNT_OF(caught); i++) {
        struct sigaction before, action = {.sa_handler = stop_command, .sa_flags = SA_RESTART};
        sigaction(caught[i], NULL, &before);
        if (before.sa_handler != SIG_IGN || caught[i] == SIGALRM || caught[i] == CALLER_DIED)
            sigaction(caught[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (run->limit_s > 0 && run->limit_s < 1e8) {
        long microseconds = (long)(1e6 * run->limit_s) + 1;
        struct itimerval timer = {.it_value = {microseconds / 1000000, microseconds % 1000000}};
        setitimer(ITIMER_REAL, &timer, NULL);
    }
}

/* Orphans become the keeper's children, so each round reaches one more generation. */
static void kill_descendants(void) {
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG | __WALL)) >= 0;) {
        DIR *processes = ended ? NULL : opendir("/proc");
        for (const struct dirent *entry; processes && (entry = readdir(processes));) {
            pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
            if (id > 0 && strtol(file_value(short_string("/proc/%d/status", id).text, "PPid").text,
                                 NULL, 10) == getpid())
                kill(id, SIGKILL);
        }
        if (processes) {
            closedir(processes);
            usleep(1000);
        }
    }
}

#ifdef HAVE_SANDBOX

typedef struct {
    Notes *notes;
    FILE *list; /* of names and places, each with a NUL after it */
    Path here;
    size_t count;
} Keeping;

static void keep_file(const char *name, const char *content, void *context) {
    Keeping *keeping = context;
    Path place = path_join(keeping->notes->kept.text, short_string("%zu", keeping->count++).text);
    size_t length = strlen(keeping->here.text);
    if (strncmp(name, keeping->here.text, length) == 0)
        name += length;
    if (rename(content, place.text) == 0)
        fprintf(keeping->list, "%s%c%s%c", name, '\0', place.text, '\0');
}

static bool keep_changed_files(const ConfinedRun *run, Notes *notes) {
    Keeping keeping = {notes, .here = path_join(path_of_link("/proc/self/cwd").text, "")};
    if (!temporary_folder_create(run->work_folder, &notes->kept, &notes->error))
        return false;
    Path list = path_join(notes->kept.text, list_name);
    if (!file_create(list.text, &keeping.list, &notes->error))
        return false;
    overlay_visit_changed_files(keep_file, &keeping);
    return file_close(keeping.list, list.text, &notes->error);
}

static bool attach(const ConfinedRun *run, Notes *notes) {
    Error cause;
    tracer_observe(run->observer);
    return (overlay_create(run->work_folder, &cause) && tracer_attach(notes->command, &cause)) ||
           sandbox_refuse(cause.message, &notes->error);
}

#endif

static _Noreturn void become_keeper(const ConfinedRun *run, pid_t caller, Notes *notes) {
    int go[2];
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t command = pipe2(go, O_CLOEXEC) == 0 ? fork() : -1;
    if (command < 0)
        _exit(EXIT_FAILED);
    if (command == 0) {
        close(go[1]);
        become_command(run, go[0], notes);
    }
    notes->command = command;
    catch_signals(run, notes);
    prctl(PR_SET_PDEATHSIG, CALLER_DIED);

    bool is_traced = false;
#ifdef HAVE_SANDBOX
    is_traced = !run->no_sandbox && attach(run, notes);
#endif
    if (notes->error.status != EXIT_DONE || getppid() != caller || write(go[1], "", 1) != 1)
        kill(command, SIGKILL);
#ifdef HAVE_SANDBOX
    if (is_traced)
        notes->status = tracer_run(command, NULL);
#endif
    if (!is_traced)
        waitpid(command, &notes->status, 0);
    notes->end_s = system_clock_s();
    notes->command = 0;
    kill_descendants();
#ifdef HAVE_SANDBOX
    if (is_traced && !run->function)
        keep_changed_files(run, notes);
    overlay_delete();
#endif
    notes->is_complete = true;
    _exit(EXIT_DONE);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const ChangedFile *)a)->name, ((const ChangedFile *)b)->name);
}

static bool read_changed_files(const char *folder, RunOutcome *outcome, Error *error) {
    size_t bytes = 0, texts = 0;
    if (!file_read(path_join(folder, list_name).text, SIZE_MAX / 4, &outcome->texts, &bytes, error))
        return false;
    for (size_t i = 0; i < bytes; i++)
        texts += outcome->texts[i] == '\0';
    outcome->files = calloc(texts / 2 + 1, sizeof *outcome->files);
    if (!outcome->files)
        return FAIL_MEMORY(error);
    for (const char *next = outcome->texts; outcome->file_count < texts / 2;) {
        const char *place = next + strlen(next) + 1;
        outcome->files[outcome->file_count++] = (ChangedFile){next, place};
        next = place + strlen(place) + 1;
    }
    qsort(outcome->files, outcome->file_count, sizeof *outcome->files, compare_names);
    return true;
}

static bool read_notes(const Notes *notes, RunOutcome *outcome, Error *error) {
    bool was_interrupted = WIFSIGNALED(notes->status) && WTERMSIG(notes->status) == SIGINT;
    if (notes->error.status != EXIT_DONE) {
        *error = notes->error;
        return false;
    }
    if (!notes->is_complete)
        return FAIL(error, EXIT_FAILED, "the process that runs the command was lost");
    if (notes->signal != SIGALRM && (notes->signal || was_interrupted))
        return FAIL(error, EXIT_STOPPED, "it was stopped by a signal");
    outcome->status = notes->status;
    outcome->timed_out = notes->signal == SIGALRM && WIFSIGNALED(notes->status);
    outcome->seconds = notes->start_s > 0 ? notes->end_s - notes->start_s : 0;
    return !notes->kept.text[0] || read_changed_files(notes->kept.text, outcome, error);
}

bool confined_run(const ConfinedRun *run, RunOutcome *outcome, Error *error) {
    *outcome = (RunOutcome){0};
    Notes *notes =
        mmap(NULL, sizeof *notes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (notes == MAP_FAILED)
        return FAIL_MEMORY(error);
    fflush(NULL);
    pid_t caller = getpid(), keeper = fork();
    if (keeper == 0)
        become_keeper(run, caller, notes);
    if (keeper < 0)
        error_set(&notes->error, EXIT_FAILED, "cannot start a process: %s", strerror(errno));
    while (keeper > 0 && waitpid(keeper, NULL, 0) < 0 && errno == EINTR)
        continue;
    bool ran = read_notes(notes, outcome, error);
    munmap(notes, sizeof *notes);
    return ran;
}

void run_outcome_free(RunOutcome *outcome) {
    if (outcome->file_count > 0)
        folder_delete(path_parent(outcome->files[0].place).text);
    free(outcome->files);
    free(outcome->texts);
    *outcome = (RunOutcome){0};
}
