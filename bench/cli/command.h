/* What a command tells main of itself. commands/commands.h lists them. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "flags.h"

typedef struct {
    const char *name, *arguments, *summary, *examples;
    bool examples_in_overview;
    FlagGroup flags;
    size_t options_bytes; /* of the struct that its flags fill */
    size_t min_words, max_words;
    bool takes_program; /* what follows -- is another program's command line */
    bool (*act)(void *options, const Arguments *arguments, Error *error);
} Command;

#endif
