#include "toolchain.h"

#include "commands/try/program/build/flags.h"
#include "commands/try/program/build/offload_build.h"
#include "commands/try/program/build/replay.h"

/* gnu89-inline gives each inline function a body to call. */
static const char dialect[] =
    "-D_GNU_SOURCE= -DNDEBUG -U_FORTIFY_SOURCE -fgnu89-inline -fno-common";

bool toolchain_find(const Compilation *compilation, const char *work, Toolchain *tools,
                    Error *error) {
    const char *folder = folder_made_in(work, "function");
    *tools = (Toolchain){compilation, work, folder, text_of("%s/copy.c", folder),
                         .cc = words_of_setting("CC", "cc")};
    if (!llvm_find(LLVM_FOR_FUNCTION, &tools->llvm, error))
        return false;
    Words version = words_of_setting("CC", "cc");
    words_add(&version, "--version");
    tools->cc_is_clang = strstr(first_line_from(version, (Words){0}), "clang");
    words_add(&tools->cc, "-std=gnu11");
    words_add_all(&tools->cc, WORDS("-iquote", folder_of(path_within(".", compilation->source))));
    words_add_all(&tools->cc, words_of_setting("CFLAGS", ""));

    Step *step = zeroed(sizeof *step);
    *step = step_parse(TOOL_COMPILER, tools->cc, path_within(".", "."), (Words){0});
    if (!clang_offer_openmp_header(&tools->llvm, folder, error))
        return false;
    tools->clang = clang_for_bitcode(&tools->llvm, folder, step, true);
    words_add_all(&tools->clang,
                  flags_for_llvm(&(SourceFile){step, .file.language = LANGUAGE_C}, true));
    words_add_split(&tools->clang, dialect);
    words_add_split(&tools->cc, dialect);
    return true;
}

Task toolchain_task(Words compiler, const char *flags, Words more) {
    Task task = {.subject = NULL};
    words_add_all(&task.command, compiler);
    words_add_split(&task.command, flags);
    words_add_all(&task.command, more);
    return task;
}

bool toolchain_run(const Toolchain *tools, Tasks tasks, const char *meaning, Error *error) {
    tasks_run(tasks);
    const Task *failed = tasks_failure(tasks);
    if (!failed)
        return true;
    if (starts_with(failed->said, "cannot start"))
        return FAIL(error, EXIT_FAILED, "%.*s", (int)strcspn(failed->said, "\n"), failed->said);
    task_show(failed);
    return FAIL(error, EXIT_USAGE, "%s %s; see above%s", tools->compilation->source, meaning,
                strstr(failed->said, "undeclared here")
                    ? ". A parameter that is an array's extent must come before that array"
                    : "");
}

/* These warnings are errors, since such code would give wrong results. */
bool toolchain_check_source(const Toolchain *tools, const char **preprocessed, Error *error) {
    Tasks tasks = {0};
    *preprocessed = text_of("%s/read.i", tools->folder);
    tasks_add(&tasks, toolchain_task(tools->cc,
                                     "-fsyntax-only -Wno-unknown-pragmas "
                                     "-Werror=implicit-function-declaration -Werror=implicit-int "
                                     "-Werror=incompatible-pointer-types",
                                     WORDS(tools->copy)));
    tasks_add(&tasks,
              toolchain_task(tools->clang, "-fopenmp -E", WORDS(tools->copy, "-o", *preprocessed)));
    return toolchain_run(tools, tasks, "does not compile as C", error);
}

/* OpenMP is not linked: the plug-in takes the program's own, and so shares its threads. */
bool toolchain_link(const Toolchain *tools, Words objects, const char *plugin, Error *error) {
    const char *tables = text_of("%s/tables.o", tools->folder);
    const char *include =
        text_of("%s", path_of_resource("bench/commands/try/function/include").text);
    Tasks tasks = {0};
    tasks_add(&tasks,
              toolchain_task(words_of_setting("CC", "cc"),
                             "-w -fPIC -fvisibility=hidden -c tables.c", WORDS("-I", include)))
        ->folder = tools->folder;
    if (!toolchain_run(tools, tasks, "has parameters that cannot be described", error))
        return false;
    words_add_all(
        &objects,
        WORDS(tables, text_of("%s", path_of_companion("libbreakeven_loops.a").text), "-o", plugin));
    words_add_all(&objects, words_of_setting("LDLIBS", ""));
    words_add_split(&objects, "-lm -ldl -lpthread");
    tasks_add(&tasks,
              toolchain_task(words_of_setting("CC", "cc"),
                             "-shared -Wl,--undefined=breakeven_plugin,--gc-sections,-Bsymbolic",
                             objects));
    return toolchain_run(tools, tasks, "does not link", error);
}
