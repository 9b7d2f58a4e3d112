/* The parser of flags. It knows none of them: a command lists its own in a table, beside the shared
 * groups that it takes, and each row says where in the command's struct the value goes. */
#ifndef CLI_FLAGS_H
#define CLI_FLAGS_H

#include "support/settings.h"

typedef enum {
    FLAG_SWITCH,   /* sets a bool */
    FLAG_TEXT,     /* a const char *, given once */
    FLAG_REPEATED, /* a Repeated */
    FLAG_SETTING,  /* one of some Settings, under the flag's name */
    FLAG_COUNT,    /* a size_t */
    FLAG_SECONDS,  /* a double */
    FLAG_OTHER,    /* whatever `read` makes of it */
} FlagKind;

typedef struct FlagGroup FlagGroup;

/* A flag; or if `group` is set, all the flags of that. A table ends with a row of zeros. */
typedef struct {
    const char *name, *value, *help;
    FlagKind kind;
    size_t offset; /* of its field, in the struct that the table fills */
    const char *(*read)(const char *text, void *field); /* returns NULL, or what is wrong */
    const char *ignored_word;                           /* that may follow a switch */
    const FlagGroup *group;
} Flag;

/* The row for a group that fills one field of a larger struct. */
#define FLAGS_FOR(Struct, field, flags)                                                            \
    { .offset = offsetof(Struct, field), .group = &(flags) }

/* The flags that fill one struct. All but the table is optional. */
struct FlagGroup {
    const Flag *flags;
    void (*set_defaults)(void *values);
    bool (*check)(const void *values, Error *error); /* once all have been read */
    /* For flags that are known only at run time. */
    bool (*find_more)(const char *name, Flag *flag);
    void (*print_more)(FILE *out);
};

enum { MAX_WORDS = 1000 };

/* What a command line holds besides its flags. */
typedef struct {
    const char *words[MAX_WORDS];
    size_t count;
    size_t before_dashes; /* all of them, if there is no -- */
    char **program;       /* the command after --, of which `words` has only the first */
    bool wants_help;
} Arguments;

typedef struct {
    const char *command; /* for messages */
    const FlagGroup *flags;
    bool takes_program; /* what follows -- is another program's command line */
} Grammar;

/* `values` is the struct that the flags fill, and starts as zeros. */
bool flags_read(Grammar grammar, int count, char **texts, void *values, Arguments *arguments,
                Error *error);
void flags_print_help(FILE *out, const FlagGroup *group);
void flag_print_help(FILE *out, const char *name, const char *value, const char *help);

/* For a flag's `read`. */
const char *flag_read_int(const char *text, size_t min, size_t max, int *value);

#endif
