/* Reads the user's file with clang, has each build made, and links them with the runtime. */
#include "compile.h"

#include "builds.h"
#include "commands/try/program/build/built_program.h"
#include "commands/try/program/build/replay.h"
#include "support/names.h"
#include "workloads/workload.h"

#include <stdlib.h>

enum { MAX_SOURCE_BYTES = 4 << 20 };

static const char plugin_file[] = "plugin.so", metadata_file[] = "facts";

/* A directive that was pasted from a page may have no-break spaces, which compilers refuse. */
static void blank_no_break_spaces(char *text) {
    for (char *at = text; (at = strstr(at, "\xC2\xA0")); at += 2) {
        const char *line = at;
        while (line > text && line[-1] != '\n')
            line--;
        if (line[strspn(line, " \t")] == '#' && !memchr(line, '"', (size_t)(at - line)))
            at[0] = at[1] = ' ';
    }
}

static bool read_source(const char *source, char **text, Error *error) {
    size_t bytes = 0;
    if (names_fortran(source))
        return FAIL(error, EXIT_USAGE,
                    "%s: try reads C for one function. Take the #pragma breakeven away, and try "
                    "the whole program",
                    source);
    if (!file_read(source, MAX_SOURCE_BYTES, text, &bytes, error))
        return false;
    if (strlen(*text) != bytes || bytes != file_bytes(source))
        return FAIL(error, EXIT_USAGE,
                    "%s is no file of C in UTF-8; if it is in UTF-16, save it as UTF-8", source);
    blank_no_break_spaces(*text);
    return true;
}

/* Compilers read a copy, under the user's name for it. With `tried`, the glue follows. */
static bool write_copy(const Toolchain *tools, const char *text, const TriedFile *tried,
                       Error *error) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    FILE *out = NULL;
    if (!file_create(tools->copy, &out, error))
        return false;
    if (tried)
        glue_write_prelude(out, tried);
    fputs("#line 1 ", out);
    put_c_string(out, tools->compilation->source);
    fprintf(out, "\n%s", text + (starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0));
    if (tried)
        glue_write_calls(out, tried);
    return file_close(out, tools->copy, error);
}

static void name_file(const char *source, TriedFile *tried) {
    const char *file = tried->file = path_last_name(source), *dot = strrchr(file, '.');
    ShortString stem =
        name_for_files(short_string("%.*s", (int)(dot && dot > file ? dot - file : 48), file).text);
    bool is_taken = !stem.text[0];
    for (size_t i = 0; workload_built_in(i); i++)
        is_taken |= workload_built_in(i)->suite == SUITE_CLASSIC &&
                    same(stem.text, workload_built_in(i)->base.name);
    tried->name = text_of("%s%.48s", is_taken ? "my-" : "", stem.text);
}

static bool read_function(const Toolchain *tools, TriedFile *tried, Error *error) {
    const char *preprocessed = NULL;
    ParsedFile parsed;
    if (!toolchain_check_source(tools, &preprocessed, error) ||
        !libclang_parse(&tools->llvm, preprocessed, &parsed, error) ||
        !signature_read(&parsed, &tried->signature, error))
        return false;
    name_file(tools->compilation->source, tried);
    tried->usage = usage_find(&parsed);
    return directives_plan(&parsed, &tried->signature, &tried->usage, &tried->directives, error);
}

static bool write_tables(const Toolchain *tools, const TriedFile *tried, Error *error) {
    const char *path = text_of("%s/tables.c", tools->folder);
    FILE *out = NULL;
    if (!file_create(path, &out, error))
        return false;
    glue_write_tables(out, tried, paths_matching(tools->folder, "kernel-*"));
    return file_close(out, path, error);
}

static bool make_plugin(const Site *site, Error *error) {
    const Compilation *compilation = site->request->context;
    TriedFile *tried = zeroed(sizeof *tried);
    Toolchain tools;
    Words objects = {0};
    char *text = NULL;
    if (!read_source(compilation->source, &text, error) ||
        !toolchain_find(compilation, site->work, &tools, error) ||
        !write_copy(&tools, text, NULL, error) || !read_function(&tools, tried, error))
        return false;
    fprintf(stderr, "Compiling for the CPU%s.\n", compilation->wants_gpu ? " and the GPU" : "");
    return write_copy(&tools, text, tried, error) && builds_make(&tools, tried, &objects, error) &&
           write_tables(&tools, tried, error) &&
           toolchain_link(&tools, objects, text_of("%s/%s", site->product, plugin_file), error) &&
           (write_text(text_of("%s/%s", site->product, metadata_file),
                       text_of("size: %s\n", tried->signature.scalars[LOOP_SIZE].name)) ||
            FAIL(error, EXIT_FAILED, "cannot write in %s", site->product));
}

bool compile_function(const Compilation *compilation, Compiled *compiled, Error *error) {
    ShortString options =
        short_string("function %d %d %.40s", compilation->wants_gpu, compilation->is_portable,
                     compilation->isa ? compilation->isa : "");
    BuildRequest request = {&compilation->source,
                            1,
                            .no_sandbox = compilation->no_sandbox,
                            .make = make_plugin,
                            .context = compilation,
                            .options = options.text};
    Path folder;
    if (!build_or_find(&request, &folder, error))
        return false;
    *compiled = (Compiled){path_join(folder.text, plugin_file),
                           file_value(path_join(folder.text, metadata_file).text, "size")};
    return true;
}
