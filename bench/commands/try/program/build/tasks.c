#include "tasks.h"

#include "support/host.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <regex.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_AT_ONCE = 16 }; /* since a login node's CPUs are not all the user's */
enum { FIRST_LINES_SHOWN = 20, LAST_LINES_SHOWN = 30 };

Task *tasks_add(Tasks *tasks, Task task) {
    Task *added = zeroed(sizeof *added);
    *added = task;
    PUSH(tasks->items, tasks->count, added);
    return added;
}

void tasks_add_all(Tasks *tasks, Tasks more) {
    for (size_t i = 0; i < more.count; i++)
        PUSH(tasks->items, tasks->count, more.items[i]);
}

static size_t max_at_once(void) {
    static size_t most;
    cpu_set_t cpus;
    if (!most) {
        double count =
            sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : MAX_AT_ONCE;
        most = (size_t)fmax(1, fmin(fmin(count, ceil(host_cpu_quota())), MAX_AT_ONCE));
    }
    return most;
}

static _Noreturn void become(const Task *task) {
    int nothing = open("/dev/null", O_RDONLY);
    if (task->environment.count > 0)
        environ = (char **)task->environment.items;
    if (dup2(nothing, STDIN_FILENO) >= 0 && dup2(fileno(task->log), STDOUT_FILENO) >= 0 &&
        dup2(fileno(task->log), STDERR_FILENO) >= 0 && (!task->folder || chdir(task->folder) == 0))
        execvp(task->command.items[0], (char *const *)task->command.items);
    fprintf(stderr, "cannot start %s: %s\n", task->command.items[0], strerror(errno));
    _exit(EXIT_FAILED);
}

static bool start(Task *task) {
    fflush(NULL);
    task->log = tmpfile();
    pid_t process = task->log ? fork() : -1;
    if (process == 0)
        become(task);
    if (process < 0)
        task->said = text_of("cannot start %s: %s", task->command.items[0], strerror(errno));
    else
        task->process = process;
    return process > 0;
}

/* flang prints a line for each pass that it has been told to leave out. */
static const char *read_log(FILE *log) {
    char *said = NULL, *line = NULL;
    size_t bytes = 0, room = 0;
    FILE *out = open_memstream(&said, &bytes);
    rewind(log);
    while (out && getline(&line, &room, log) > 0)
        if (!starts_with(line, "BISECT: "))
            fputs(line, out);
    free(line);
    fclose(log);
    return out && fclose(out) == 0 ? said : "";
}

bool task_lacks_module(const Task *task) {
    return task->is_fortran && !task->is_done && task->said &&
           (strstr(task->said, ".mod") || strstr(task->said, ".smod") ||
            strstr(task->said, "module file"));
}

static void wake(int number) {
    (void)number;
}

/* NULL if none has ended within a second. */
static Task *wait_for_one(Tasks tasks) {
    int status = 0;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = wake}, NULL);
    alarm(1);
    pid_t process = wait(&status);
    alarm(0);
    for (size_t i = 0; i < tasks.count; i++) {
        Task *task = tasks.items[i];
        if (task->process != process)
            continue;
        task->process = 0;
        task->is_done = status == 0;
        task->said = read_log(task->log);
        if (WIFSIGNALED(status))
            task->said = text_of("%s%s: %s\n", task->said, task->command.items[0],
                                 strsignal(WTERMSIG(status)));
        return task;
    }
    return NULL;
}

/* gfortran names the module's file, and flang the module. */
const char *task_missing_module(const Task *task) {
    regex_t complaint;
    regmatch_t parts[3];
    if (!task_lacks_module(task) ||
        regcomp(&complaint, "file for module '([a-z0-9_]+)|([a-z0-9_]+)[.]mod", REG_EXTENDED) != 0)
        return NULL;
    bool is_named = regexec(&complaint, task->said, 3, parts, 0) == 0;
    regfree(&complaint);
    if (!is_named)
        return NULL;
    regmatch_t name = parts[parts[1].rm_so >= 0 ? 1 : 2];
    return text_of("%.*s", (int)(name.rm_eo - name.rm_so), task->said + name.rm_so);
}

static bool has_its_module(const Task *task) {
    const char *module = task_missing_module(task);
    return module && path_exists(path_join(task->folder, short_string("%s.mod", module).text).text);
}

/* With nothing else left to do, any that lacked a module gets another chance. */
static Task *next_ready(Tasks tasks, size_t fortran_done, bool is_idle) {
    Task *unlikely = NULL;
    for (size_t i = 0; i < tasks.count; i++) {
        Task *task = tasks.items[i];
        if (task->process)
            continue;
        bool may_retry = task->fortran_done_at_start < fortran_done && task_lacks_module(task);
        if (!task->said || (may_retry && has_its_module(task)))
            return task;
        if (may_retry && is_idle && !unlikely)
            unlikely = task;
    }
    return unlikely;
}

void tasks_run(Tasks tasks) {
    size_t running = 0, done = 0, fortran_done = 0;
    time_t start_s = time(NULL);
    bool has_shown = false;
    for (;;) {
        for (Task *task;
             running < max_at_once() && (task = next_ready(tasks, fortran_done, running == 0));) {
            task->fortran_done_at_start = fortran_done;
            running += start(task);
        }
        if (running == 0)
            break;
        const Task *ended = wait_for_one(tasks);
        running -= ended != NULL;
        done += ended && ended->is_done;
        fortran_done += ended && ended->is_done && ended->is_fortran;
        if (time(NULL) > start_s + 1 && isatty(STDERR_FILENO)) {
            fprintf(stderr, "\r  %ld s", (long)(time(NULL) - start_s));
            if (tasks.count > 1)
                fprintf(stderr, ", %zu of %zu steps", done, tasks.count);
            has_shown = true;
        }
    }
    if (has_shown)
        fputs("\r\033[K", stderr);
}

bool task_run(Task *task) {
    tasks_run((Tasks){&task, 1});
    return task->is_done;
}

const char *first_line_from(Words command, Words environment) {
    Task task = {command, .environment = environment};
    return task_run(&task) ? text_of("%.*s", (int)strcspn(task.said, "\n"), task.said) : "";
}

const Task *tasks_failure(Tasks tasks) {
    const Task *first = NULL;
    for (size_t i = 0; i < tasks.count; i++) {
        const Task *task = tasks.items[i];
        if (!task->is_done && !task_lacks_module(task))
            return task;
        if (!task->is_done && !first)
            first = task;
    }
    return first;
}

void task_show(const Task *task) {
    Words lines = words_between(task->said, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        if (i == FIRST_LINES_SHOWN && lines.count > i + LAST_LINES_SHOWN) {
            fprintf(stderr, "[%zu more lines]\n", lines.count - LAST_LINES_SHOWN - i);
            i = lines.count - LAST_LINES_SHOWN;
        }
        text_print(stderr, lines.items[i]);
        fputc('\n', stderr);
    }
}
