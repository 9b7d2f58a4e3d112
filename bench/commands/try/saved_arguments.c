#include "saved_arguments.h"

#include "support/files.h"

#include <sys/stat.h>

/* Each argument is followed by a NUL. */
static const char file_name[] = "arguments";

bool saved_arguments_write(const char *folder, const ProgramArguments *arguments, Error *error) {
    Path path = path_join(folder, file_name);
    FILE *out = NULL;
    remove(path.text);
    if (arguments->count == 0)
        return true;
    mode_t mask = umask(077);
    bool created = file_create(path.text, &out, error);
    umask(mask);
    for (size_t i = 1; created && i <= arguments->count; i++)
        fwrite(arguments->words[i], 1, strlen(arguments->words[i]) + 1, out);
    return created && file_close(out, path.text, error);
}

bool saved_arguments_read(const char *folder, ProgramArguments *arguments, Error *error) {
    Path path = path_join(folder, file_name);
    size_t bytes = 0;
    if (!path_exists(path.text))
        return true;
    if (!file_read(path.text, 16 << 20, &arguments->stored, &bytes, error))
        return FAIL_WITHIN(error, "give the program's arguments after --");
    for (size_t at = 0; at < bytes; at += strlen(arguments->stored + at) + 1) {
        if (arguments->count == MAX_WORDS)
            return FAIL(error, EXIT_USAGE, "%s holds more than %d arguments", path.text, MAX_WORDS);
        arguments->words[++arguments->count] = arguments->stored + at;
    }
    return true;
}
