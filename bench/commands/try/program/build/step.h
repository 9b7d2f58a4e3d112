/* One command of a build, taken apart: a compiler's, an archiver's, or one that copies files. */
#ifndef TRY_PROGRAM_BUILD_STEP_H
#define TRY_PROGRAM_BUILD_STEP_H

#include "words.h"

typedef enum { NO_LANGUAGE, LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_FORTRAN } Language;
typedef enum { NO_TOOL, TOOL_COMPILER, TOOL_ARCHIVER, TOOL_COPIER } Tool;
typedef enum {
    STEP_OTHER,
    STEP_PREPROCESS,
    STEP_COMPILE,
    STEP_LINK,
    STEP_ARCHIVE,
    STEP_COPY
} StepKind;

/* A flag, or a file that the command reads. */
typedef struct {
    const char *flag;     /* NULL for a file */
    const char *value;    /* the file as it was named, or the flag's value, or NULL */
    Language language;    /* of a source */
    const char *x_option; /* the value of an -x that applies to it, or NULL */
} Argument;

typedef struct {
    StepKind kind;
    const char *folder, *program;
    Words environment;
    /* Without the flags that say what is written, and where. Folders to search are absolute. */
    Argument *arguments;
    size_t count;
    const char *output; /* as it was named; NULL if it goes by its inputs' names */
} Step;

Language language_of_file(const char *path);
/* By the program's name. */
Tool tool_of_command(Words command);
Step step_parse(Tool tool, Words command, const char *folder, Words environment);
void words_add_flag(Words *words, const Argument *flag);

#endif
