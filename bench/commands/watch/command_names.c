#include "command_names.h"

#include "support/files.h"
#include "support/list.h"
#include "support/macros.h"

#include <sys/stat.h>
#include <unistd.h>

#define DIGITS "0123456789"
#define IN_A_NAME "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-." DIGITS

/* A program that runs another, or a script. Reading stops at any option that is not listed, since
 * the word after it may be its value. */
typedef struct {
    const char *names;
    const char *switches, *valued; /* options without a value, and with one */
    enum { INTERPRETER, LAUNCHER } kind;
    size_t operands; /* before the program, such as a time limit */
} Runner;

static const Runner runners[] = {
    {"python,pypy,ipython", "-u,-B,-O,-OO,-E,-I,-s,-S,-P,-b,-q,-i,-v", "-W,-X", INTERPRETER, 0},
    {"sh,bash,dash,ksh,zsh", "-e,-u,-x,-eu,-ex,-eux,-l,-v", "-o", INTERPRETER, 0},
    {"Rscript", "--vanilla,--no-save,--no-restore,--no-init-file", "", INTERPRETER, 0},
    {"R", "--vanilla,--no-save,--no-restore,--no-echo,-q,-f", "", INTERPRETER, 0},
    {"octave,octave-cli", "-q,--quiet,--norc,--no-gui,--no-history", "", INTERPRETER, 0},
    {"julia", "--project,-O2,-O3", "-t,-p,--threads", INTERPRETER, 0},
    {"perl,ruby,node,lua,php", "-w", "", INTERPRETER, 0},
    {"java", "-jar", "", INTERPRETER, 0},
    {"env", "-,-i", "-u,--unset", LAUNCHER, 0},
    {"nice,nohup,setsid", "", "-n", LAUNCHER, 0},
    {"stdbuf", "-oL,-eL,-o0,-e0", "", LAUNCHER, 0},
    {"time", "-p,-v", "-o,-f", LAUNCHER, 0},
    {"timeout", "--foreground,--preserve-status", "-s,-k,--signal,--kill-after", LAUNCHER, 1},
    {"taskset", "-c,-a,--cpu-list", "", LAUNCHER, 1},
    {"numactl", "-l,--localalloc", "-N,-m,-C,-i,--cpunodebind,--membind,--physcpubind,--interleave",
     LAUNCHER, 0},
    {"mpirun,mpiexec", "--oversubscribe,--allow-run-as-root",
     "-n,-np,-N,-ppn,-x,-H,--host,--hostfile,--bind-to,--map-by", LAUNCHER, 0},
    {"srun", "-l,-u,--exclusive,--pty",
     "-n,-N,-c,-p,-t,--ntasks,--nodes,--cpus-per-task,--cpu-bind,--mpi,--gres", LAUNCHER, 0},
};

static bool is_listed(const char *list, const char *word, size_t length) {
    return list_has(list, short_string("%.*s", (int)length, word).text);
}

static bool has_only(const char *word, const char *characters) {
    return *word && !word[strspn(word, characters)];
}

/* python3.12 is python. */
static const Runner *runner_named(const char *name) {
    for (const Runner *runner = runners; runner < runners + COUNT_OF(runners); runner++)
        if (is_listed(runner->names, name, strcspn(name, DIGITS ".")))
            return runner;
    return NULL;
}

/* The word after the runner's options; or NULL. In a line that was stored whole, a value with
 * blanks looks like several words, so there only a number is stepped over. */
static const char *const *after_options(const Runner *runner, const char *const *word,
                                        bool is_stored) {
    for (size_t operands = runner->operands; *word; word++) {
        const char *text = *word, *value = "0";
        size_t length = strcspn(text, "="), letters = strcspn(text, DIGITS);
        if (list_has(runner->switches, text))
            continue;
        if (list_has(runner->valued, text))
            value = *++word;
        else if (text[length] && (*text == '-' ? is_listed(runner->valued, text, length)
                                               : runner->kind == LAUNCHER))
            value = text;
        else if (is_listed(runner->valued, text, letters))
            value = text + letters;
        else if (*text != '-' && operands > 0)
            value = text, operands--;
        else
            return word;
        if (!value || (is_stored && !has_only(value, DIGITS)))
            return NULL;
    }
    return NULL;
}

/* The files in a stored command line may no longer exist, so there the word need only look like a
 * file's name. */
static bool names_what_runs(const Runner *runner, const char *word, bool is_stored) {
    const char *name = path_last_name(word);
    if (*word == '-')
        return false;
    if (is_stored)
        return has_only(word, IN_A_NAME "/") && (runner->kind == LAUNCHER || strchr(name, '.'));
    struct stat status;
    Path on_path = path_of_command(word, false);
    const char *file = runner->kind == LAUNCHER && name == word ? on_path.text : word;
    return stat(file, &status) == 0 && S_ISREG(status.st_mode) &&
           (runner->kind == INTERPRETER || access(file, X_OK) == 0);
}

static LongString names_of(const char *const *word, bool is_stored) {
    LongString names = {""};
    APPEND(names.text, "%s", path_last_name(*word));
    for (const Runner *runner = NULL; (runner = runner_named(path_last_name(*word)));) {
        if (!(word = after_options(runner, word + 1, is_stored)))
            break;
        bool is_python = runner == runner_named("python");
        if (is_python && same(*word, "-m") && word[1] && has_only(word[1], IN_A_NAME))
            APPEND(names.text, " -m %s", word[1]);
        if (!names_what_runs(runner, *word, is_stored))
            break;
        APPEND(names.text, " %s", path_last_name(*word));
        if (runner->kind == INTERPRETER)
            break;
    }
    return names;
}

LongString command_names(const char *const *words) {
    return names_of(words, false);
}

LongString command_names_in(const char *line) {
    LongString copy = {""};
    const char *words[sizeof copy.text + 1] = {copy.text};
    APPEND(copy.text, "%s", line);
    size_t count = 1;
    for (char *blank = copy.text; (blank = strchr(blank, ' ')); words[count++] = ++blank)
        *blank = '\0';
    return names_of(words, true);
}
