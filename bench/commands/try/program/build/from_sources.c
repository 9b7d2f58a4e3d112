/* Builds a list of sources as make's built-in rules would. */
#include "replay.h"
#include "support/memory.h"
#include "users_build.h"

#include <stdint.h>
#include <stdlib.h>

static const struct {
    const char *compiler_variable, *usual_compiler, *flags_variable;
} tools[] = {
    [LANGUAGE_C] = {"CC", "cc", "CFLAGS"},
    [LANGUAGE_CXX] = {"CXX", "c++", "CXXFLAGS"},
    [LANGUAGE_FORTRAN] = {"FC", "gfortran", "FFLAGS"},
};

static Words compiler_with_flags(Language language) {
    Words command =
        words_of_setting(tools[language].compiler_variable, tools[language].usual_compiler);
    words_add_all(&command, words_of_setting(tools[language].flags_variable, ""));
    words_add_all(&command, words_of_setting("CPPFLAGS", ""));
    if (!words_last(command, "-O*"))
        words_add(&command, "-O2");
    words_add(&command, "-fopenmp");
    return command;
}

static bool check_source(const char *source, Error *error) {
    char *content = NULL;
    size_t bytes = 0;
    if (!language_of_file(source) &&
        !fits(source, "*.o *.a *.so *.so.* *.h *.hpp *.hh *.hxx *.inc"))
        return FAIL(error, EXIT_USAGE,
                    "%s is not named as C, C++ or Fortran is. The program's own arguments go "
                    "after --",
                    source);
    if (!file_read(source, SIZE_MAX / 4, &content, &bytes, error))
        return false;
    bool is_text = strlen(content) == bytes;
    free(content);
    return is_text || !language_of_file(source) ||
           FAIL(error, EXIT_USAGE, "%s is not text; if it is in UTF-16, save it as UTF-8", source);
}

static uint64_t hash_of_modules(const char *folder) {
    Words modules = paths_matching(folder, "*mod");
    uint64_t hash = 0;
    for (size_t i = 0; i < modules.count; i++) {
        char *content = NULL;
        size_t bytes = 0;
        if (file_read(modules.items[i], SIZE_MAX / 4, &content, &bytes, &(Error){0}))
            hash += memory_hash(content, bytes);
        free(content);
    }
    return hash;
}

/* Whether an earlier build has left modules of the same names where the compiler looks. */
static bool has_old_modules(const Replay *replay) {
    Words modules = paths_matching(replay->folder, "*mod"), folders = {0};
    for (size_t i = 0; i < replay->compiles.count; i++) {
        Words command = replay->compiles.items[i]->command;
        for (size_t k = 1; k < command.count; k++) {
            const char *word = command.items[k];
            const char *folder = starts_with(word, "-I")  ? word + 2
                                 : language_of_file(word) ? folder_of(word)
                                                          : NULL;
            if (folder && !words_have(folders, folder))
                words_add(&folders, folder);
        }
    }
    for (size_t i = 0; i < modules.count; i++)
        for (size_t k = 0; k < folders.count; k++)
            if (path_exists(path_join(folders.items[k], path_last_name(modules.items[i])).text))
                return true;
    return false;
}

/* A file that came before its module may have read an old one. The new ones hide the old, so all
 * is right once a round changes none of them. */
static void compile_all(const Replay *replay) {
    tasks_run(replay->compiles);
    uint64_t before = 0, after = has_old_modules(replay) ? hash_of_modules(replay->folder) : 0;
    for (size_t round = 0; before != after && round < replay->compiles.count; round++) {
        for (size_t i = 0; i < replay->compiles.count; i++)
            if (replay->compiles.items[i]->is_fortran)
                replay->compiles.items[i]->said = NULL;
        tasks_run(replay->compiles);
        before = after;
        after = hash_of_modules(replay->folder);
    }
}

static bool refuse(const Task *task, Language language, Error *error) {
    static const char *const wrappers[] = {
        [LANGUAGE_C] = "mpicc", [LANGUAGE_CXX] = "mpicxx", [LANGUAGE_FORTRAN] = "mpif90"};
    const char *variable = tools[language].compiler_variable;
    if (starts_with(task->said, "cannot start "))
        return FAIL(error, EXIT_USAGE, "%.*s. Install it, or name another compiler in %s",
                    (int)strcspn(task->said, "\n"), task->said, variable);
    task_show(task);
    const char *advice = text_of("Its flags go in %s", tools[language].flags_variable);
    if (strstr(task->said, "mpi.h") || strstr(task->said, "mpi.mod") ||
        strstr(task->said, "mpif.h"))
        advice = text_of("For MPI, set %s=%s", variable, wrappers[language]);
    else if (task_lacks_module(task))
        advice = "Name the sources of all its modules too";
    return FAIL(error, EXIT_USAGE, "%s does not compile; see above. %s", task->subject, advice);
}

static bool link_objects(const Site *site, const Replay *replay, Words others, const char *program,
                         Error *error) {
    bool has_fortran = recipe_has_language(replay->recipe, LANGUAGE_FORTRAN),
         has_cxx = recipe_has_language(replay->recipe, LANGUAGE_CXX);
    Task task = {.command = compiler_with_flags(has_fortran ? LANGUAGE_FORTRAN
                                                : has_cxx   ? LANGUAGE_CXX
                                                            : LANGUAGE_C)};
    words_add_all(&task.command, words_of_setting("LDFLAGS", ""));
    words_add_all(&task.command, replay->objects);
    words_add_all(&task.command, others);
    words_add_all(&task.command, words_of_setting("LDLIBS", ""));
    words_add_split(&task.command, has_fortran && has_cxx ? "-lstdc++ -lm -o" : "-lm -o");
    words_add(&task.command, program);
    journal_note_compiler(task.command, site->here);
    if (task_run(&task))
        return true;
    task_show(&task);
    return FAIL(error, EXIT_USAGE,
                "the program does not link; see above. Name all its sources, with one main "
                "program among them, and put its libraries in LDLIBS");
}

bool build_from_sources(const Site *site, ProgramRecipe *recipe, Error *error) {
    ProgramRecipe named = {0};
    Words others = {0}, seen = {0};
    for (size_t i = 0; i < site->request->source_count; i++) {
        const char *file = site->request->sources[i], *path = path_within(site->here, file);
        Language language = language_of_file(file);
        if (!check_source(file, error))
            return false;
        if (words_have(seen, path))
            continue;
        words_add(&seen, path);
        if (language) {
            Step *step = zeroed(sizeof *step);
            *step =
                step_parse(TOOL_COMPILER, compiler_with_flags(language), site->here, (Words){0});
            Argument argument = {.value = strchr("-@", *file) ? path : file, .language = language};
            PUSH(named.sources, named.source_count,
                 (SourceFile){.step = step, .file = argument, .path = path});
        } else if (fits(file, "*.o *.a *.so *.so.*")) {
            words_add(&others, path);
        }
    }
    if (named.source_count == 0)
        return FAIL(error, EXIT_USAGE, "none of the files is a source in C, C++ or Fortran");

    Replay replay = replay_start(&named, site->work, "sources");
    for (size_t i = 0; i < named.source_count; i++) {
        const SourceFile *source = &named.sources[i];
        const Task *task = replay_add_compile(&replay, source, flags_of_step(source->step));
        journal_note_compiler(task->command, task->folder);
    }
    compile_all(&replay);
    const Task *failed = tasks_failure(replay.compiles);
    if (failed)
        return refuse(failed, language_of_file(failed->subject), error);
    const char *program = text_of("%s/program", replay.folder);
    return link_objects(site, &replay, others, program, error) &&
           (recipe_derive(journal_read(), program, recipe) ||
            FAIL(error, EXIT_USAGE, "with these flags, the compiler makes no program"));
}
