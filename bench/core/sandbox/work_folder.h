/* A private temporary folder that goes away however the program ends, even by Ctrl-C or SIGKILL. */
#ifndef SANDBOX_WORK_FOLDER_H
#define SANDBOX_WORK_FOLDER_H

#include "support/files.h"

#include <sys/types.h>

typedef struct {
    Path path;    /* absolute, under TMPDIR, and with no symbolic link in it */
    int lifeline; /* a pipe, whose closing tells another process to delete the folder */
} WorkFolder;

bool work_folder_create(WorkFolder *folder, Error *error);
/* Does nothing to one that is all zeros. */
void work_folder_delete(WorkFolder *folder);

/* What those are made of, and the sandbox too. */
bool temporary_folder_create(const char *parent_or_null, Path *folder, Error *error);
/* Turns a new process into one that takes no signal that is meant for the program, so that it lives
 * to clean up. It keeps one descriptor. */
void detach_from_program(int kept);

#endif
