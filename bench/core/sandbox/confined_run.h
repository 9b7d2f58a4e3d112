/* Runs one command to its end in the sandbox (sandbox.h), and keeps the files that it wrote. */
#ifndef SANDBOX_CONFINED_RUN_H
#define SANDBOX_CONFINED_RUN_H

#include "observer.h"
#include "work_folder.h"

typedef struct {
    const char *path;             /* what is executed; the PATH is not searched */
    const char *const *arguments; /* argv, with a NULL at its end */
    /* In place of those two: it runs in the new process, and returns the exit status. */
    int (*function)(void *context);
    void *context;

    /* NULL, or a list that ends with NULL. "NAME=value" sets a variable, and "NAME" unsets it. */
    const char *const *environment;
    /* Files for its standard streams; NULL leaves ours. The last two may be the same. */
    const char *input, *output, *errors;
    double limit_s;           /* 0 for none */
    const char *work_folder;  /* the one place where it really writes */
    const Observer *observer; /* or NULL */
    bool no_sandbox;          /* then it writes anywhere, and no changed file is listed */
} ConfinedRun;

typedef struct {
    const char *name;  /* as the user knows it: relative, if it is below the current folder */
    const char *place; /* where it is now, under the work folder */
} ChangedFile;

typedef struct {
    int status; /* waitpid's */
    bool timed_out;
    double seconds;     /* from exec to exit */
    ChangedFile *files; /* the regular files that it changed or made, in order of name */
    size_t file_count;
    char *texts; /* which those point into */
} RunOutcome;

/* False if the command could not be started, or (EXIT_STOPPED) if a signal such as Ctrl-C came.
 * However it ends, even by this process's death, all that the command started is killed. */
bool confined_run(const ConfinedRun *run, RunOutcome *outcome, Error *error);
/* It deletes the changed files too. */
void run_outcome_free(RunOutcome *outcome);

#endif
