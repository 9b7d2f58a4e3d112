/* The commands that a build has run. The sandbox's tracer writes them down as they start. */
#ifndef TRY_PROGRAM_BUILD_JOURNAL_H
#define TRY_PROGRAM_BUILD_JOURNAL_H

#include "core/sandbox/observer.h"
#include "step.h"

typedef struct {
    Step *steps;
    size_t count;
} Journal;

/* Before the processes that write and read it are started. */
void journal_place_in(const char *work_folder);
/* For the sandbox's Observer. */
void journal_note_exec(pid_t process, const char *folder, Locator *locate);
/* For a command that we start ourselves, whatever the compiler's name. If that is a wrapper, such
 * as mpicc, the command which it runs comes later in the journal, and so is the one that counts. */
void journal_note_compiler(Words command, const char *folder);
Journal journal_read(void);

/* Puts back a source that the build has generated, compiled and deleted. */
void journal_restore_source(const Step *step, const char *source);

#endif
