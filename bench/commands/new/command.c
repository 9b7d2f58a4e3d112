/* new: starts a file to try, or a plug-in. It copies a SAXPY example under another name. */
#include "cli/command.h"
#include "cli/shared_flags.h"
#include "support/files.h"
#include "support/macros.h"
#include "support/names.h"
#include "support/streams.h"
#include "workloads/workload.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

typedef struct {
    const char *out;
} NewOptions;

static const char example[] = "saxpy";

static bool check_name(const char *name, Error *error) {
    static const char *const reserved_by_cmake[] = {"all",  "clean",   "help",      "install",
                                                    "test", "package", "preinstall"};

    bool simple = isalpha((unsigned char)*name) && strlen(name) <= 40, taken = false;
    for (size_t i = 0; workload_built_in(i); i++)
        taken |= workload_built_in(i)->suite == SUITE_CLASSIC &&
                 same(name, workload_built_in(i)->base.name);
    for (const char *at = name; *at; at++)
        simple &= isalnum((unsigned char)*at) || *at == '_' || *at == '-';
    for (size_t i = 0; i < COUNT_OF(reserved_by_cmake); i++)
        taken |= same(name, reserved_by_cmake[i]);
    if (!simple)
        return FAIL(error, EXIT_USAGE,
                    "'%.80s' cannot name a plug-in: use up to 40 letters, digits, - and _, with a "
                    "letter first",
                    name);
    return !taken || FAIL(error, EXIT_USAGE,
                          "the name '%s' is taken, by a built-in workload or by CMake", name);
}

/* The hint lets CMake find this very copy of breakeven, built or installed. */
static void write_hint(FILE *out) {
    Path folder = path_parent(path_of_program().text);
    for (int up = 0; up < 2; up++) {
        fputs(up ? " \"" : "\n             HINTS \"", out);
        for (const char *at = folder.text; *at; at++)
            fprintf(out, "%s%c", strchr("\"\\$;", *at) ? "\\" : "", *at);
        fputs(up ? "/..\"" : "\"", out);
    }
}

static void write_renamed(FILE *out, const char *text, const char *name) {
    static const char finding[] = "find_package(breakeven REQUIRED";
    while (*text) {
        bool finds = starts_with(text, finding), names = starts_with(text, example);
        size_t length = finds ? strlen(finding) : names ? strlen(example) : 1;
        fwrite(names ? name : text, 1, names ? strlen(name) : length, out);
        if (finds)
            write_hint(out);
        text += length;
    }
}

static bool copy_file(ShortString from, const char *folder, const char *to, const char *name,
                      Error *error) {
    Path source = path_of_resource(short_string("examples/%s", from.text).text),
         target = path_join(folder, to);
    char *text = NULL;
    size_t bytes = 0;
    FILE *out = NULL;
    bool opened = file_read(source.text, 1 << 20, &text, &bytes, error) &&
                  folder_create(folder, error) && file_create(target.text, &out, error);
    if (opened)
        write_renamed(out, text, name);
    free(text);
    return opened && file_close(out, target.text, error);
}

static void print_step(const char *before, const char *folder, const char *after) {
    fputs(before, our_stdout());
    name_print_for_shell(our_stdout(), folder);
    fputs(after, our_stdout());
}

static bool new_loops(const NewOptions *options, const char *file, Error *error) {
    Path path = options->out ? path_join(options->out, file) : path_from(file), folder = {"."};
    const char *last = strrchr(path.text, '/');
    if (last)
        SET_TEXT(folder.text, "%.*s/", (int)(last - path.text), path.text);
    if (path_exists(path.text))
        return FAIL(error, EXIT_USAGE, "%s exists already, and is left as it is", path.text);
    if (!copy_file(short_string("loops/start.c"), folder.text, path_last_name(file), example,
                   error))
        return false;
    fputs("Put your own loop in its place. As it is, it works:\n\n", our_stdout());
    print_step("  ", program_invocation_name, " try ");
    print_step("", path.text, "\n");
    return true;
}

static bool create(void *values, const Arguments *arguments, Error *error) {
    const NewOptions *options = values;
    const char *ending = strrchr(arguments->words[0], '.');
    if (ending && same(ending, ".c"))
        return new_loops(options, arguments->words[0], error);
    const char *name = arguments->words[0], *folder = options->out ? options->out : name;
    if (!check_name(name, error))
        return false;
    const ShortString files[][2] = {
        {short_string("CMakeLists.txt"), short_string("CMakeLists.txt")},
        {short_string("%s.c", example), short_string("%s.c", name)},
        {short_string("%s.cu", example), short_string("%s.cu", name)}};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (path_exists(path_join(folder, files[i][1].text).text))
            return FAIL(error, EXIT_USAGE, "%s exists already, and is left as it is",
                        path_join(folder, files[i][1].text).text);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (!copy_file(short_string("%s/%s", example, files[i][0].text), folder, files[i][1].text,
                       name, error))
            return false;
    fprintf(our_stdout(),
            "Your loop goes in %s.c, and its kernel in %s.cu. As they are, they work:\n\n", name,
            name);
    print_step("  cmake -S ", folder, " -B ");
    print_step("", folder, "/build\n");
    print_step("  cmake --build ", folder, "/build\n");
    print_step("  ", program_invocation_name, " run --plugin ");
    print_step("", folder, short_string("/build/%s.so\n", name).text);
    return true;
}

static const Flag flags[] = {
    FLAGS_FOR(NewOptions, out, out_flag),
    {0},
};

const Command new_command = {
    .name = "new",
    .arguments = "NAME",
    .summary = "write a working plug-in to put your own loop in; or for NAME.c, a file to try",
    .examples = "  breakeven new blur.c\n  breakeven new blur\n",
    .flags = {.flags = flags},
    .options_bytes = sizeof(NewOptions),
    .min_words = 1,
    .max_words = 1,
    .act = create,
};
