#ifndef SUPPORT_FILES_H
#define SUPPORT_FILES_H

#include "text.h"

typedef struct {
    char text[4096];
} Path;

/* A path too long to hold comes back empty, which no call will open. */
Path path_from(const char *text);
Path path_join(const char *folder, const char *name);
/* The folder that holds an absolute path. */
Path path_parent(const char *path);
/* What a symbolic link says; empty if it is none. */
Path path_of_link(const char *link);
/* Something that comes with the program, such as "plots"; "" gives their root, which is the source
 * tree for a build folder's program and PREFIX/share/breakeven for an installed one. */
Path path_of_resource(const char *name);
/* A file that was built with the program: beside it, or once installed in PREFIX/lib/breakeven. */
Path path_of_companion(const char *name);
/* The folder for what can be made again: under XDG_CACHE_HOME, or else ~/.cache. */
Path path_of_cache(void);
/* The running program's file; empty if the system does not say. */
Path path_of_program(void);
/* The first program of that name in the PATH's folders, or only its absolute ones; or empty. */
Path path_of_command(const char *name, bool only_absolute);
/* What follows its last slash. */
const char *path_last_name(const char *path);
/* By its ending, which a colon and a line may follow. */
bool names_fortran(const char *path);
bool path_exists(const char *path);
bool path_is_same_file(const char *a, const char *b);
/* 0 if it is not there. */
size_t file_bytes(const char *path);
bool folder_create(const char *path, Error *error);
/* With all that it holds. Links are not followed. */
void folder_delete(const char *path);

/* The whole file, with a NUL after it, for the caller to free. */
bool file_read(const char *path, size_t max_bytes, char **content, size_t *bytes, Error *error);
/* The rest of the first line that starts with `key`, after any colon and blanks; or "". */
ShortString file_value(const char *path, const char *key);

bool file_create(const char *path, FILE **file, Error *error);
/* A full disk may show only here. */
bool file_close(FILE *file, const char *path, Error *error);

#endif
