#include "try_line.h"

#include "support/quantity.h"

#include <stdlib.h>
#include <sys/stat.h>

static const char *check_tolerance(const char *text, void *nothing) {
    (void)nothing;
    return parse_share(text, &(double){0});
}

static const Flag try_table[] = {
    {"tolerance", "X", "how far the results may be off", FLAG_OTHER, .read = check_tolerance},
    FLAGS_FOR(SweepOptions, request.machine, machine_flags),
    FLAGS_FOR(SweepOptions, request.user_code, user_code_flags),
    FLAGS_FOR(SweepOptions, output, output_flags),
    {0},
};
static const FlagGroup try_flags = {.flags = try_table};

static mode_t type_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mode : 0;
}

/* The program's own syntax is not known, so an argument is taken for a file if there is one of that
 * name, or of the name after its =. */
static const char *file_in(const char *word) {
    const char *equals = strchr(word, '=');
    return S_ISREG(type_of(word))                   ? word
           : equals && S_ISREG(type_of(equals + 1)) ? equals + 1
                                                    : NULL;
}

bool try_line_read(const char *const *words, size_t count, SweepOptions *options, Arguments *line,
                   RunArgument *arguments, Path *saved, Error *error) {
    Grammar grammar = {"try", .flags = &try_flags};
    if (!flags_read(grammar, (int)count, (char **)words, options, line, error))
        return FAIL_WITHIN(error, "for a saved program");
    if (line->before_dashes != 1 || !S_ISDIR(type_of(line->words[0])) ||
        !realpath(line->words[0], saved->text))
        return FAIL(error, EXIT_USAGE,
                    "a job tries one folder, which `breakeven try ... --save DIR` has written. The "
                    "program's arguments follow a second --");
    size_t first_argument = count - (line->count - 1);
    for (size_t i = 0; i < count; i++)
        arguments[i] =
            words[i] == line->words[0]
                ? (RunArgument){saved->text, saved->text}
                : (RunArgument){words[i], i >= first_argument ? file_in(words[i]) : NULL};
    return true;
}
