/* Runs compilers and linkers, as many at once as there are CPUs. */
#ifndef TRY_PROGRAM_BUILD_TASKS_H
#define TRY_PROGRAM_BUILD_TASKS_H

#include "words.h"

#include <sys/types.h>

typedef struct {
    Words command;
    const char *folder; /* NULL for the current one */
    Words environment;  /* empty for ours */
    const char *subject;
    /* If it lacks a module, it is tried again after others, one of which may make that. So nobody
     * needs to know the right order. */
    bool is_fortran;

    bool is_done;
    const char *said; /* on both its streams; NULL while it is still to be run */

    pid_t process;
    FILE *log;
    size_t fortran_done_at_start;
} Task;

typedef struct {
    Task **items;
    size_t count;
} Tasks;

Task *tasks_add(Tasks *tasks, Task task);
void tasks_add_all(Tasks *tasks, Tasks more);
/* Runs those that are not done. A terminal shows how far it is. */
void tasks_run(Tasks tasks);
/* Runs one, and tells whether it succeeded. */
bool task_run(Task *task);
/* The first line that a command prints; "" if it fails. */
const char *first_line_from(Words command, Words environment);

/* NULL if all are done; or else the one that the others' failures most likely follow from. */
const Task *tasks_failure(Tasks tasks);
bool task_lacks_module(const Task *task);
/* The name of that module; NULL if it is not known. */
const char *task_missing_module(const Task *task);
/* Prints on stderr what it said, or the most useful part if that is long. */
void task_show(const Task *task);

#endif
