/* Runs the project's own build, in the sandbox.
 *
 * A tree that is built already would compile nothing, and so tell us nothing. So the program is set
 * aside first. Then whatever its link has read and no command has made is set aside too, and the
 * build runs again, until all is explained or turns out to have no source. */
#include "replay.h"
#include "users_build.h"

#include <fcntl.h>
#include <sys/stat.h>

enum { MAX_ROUNDS = 24 };

typedef struct {
    const Site *site;
    const char *program, *aside;
    Task task; /* the latest run */
} Rebuild;

static bool run_command(Rebuild *rebuild) {
    rebuild->task = (Task){.command = WORDS("/bin/sh", "-c", rebuild->site->request->command)};
    return task_run(&rebuild->task);
}

static const char *place_aside(const Rebuild *rebuild, size_t index) {
    return text_of("%s/%zu", rebuild->aside, index);
}

/* What the build does not make again is put back. It may fail in another of its targets, as for a
 * compiler that this machine lacks, and that does no harm once it has made the program. */
static bool run_without(Rebuild *rebuild, Words files) {
    for (size_t i = 0; i < files.count; i++)
        rename(files.items[i], place_aside(rebuild, i));
    bool was_there = path_exists(rebuild->program);
    bool is_done = run_command(rebuild) || (!was_there && path_exists(rebuild->program));
    for (size_t i = 0; i < files.count; i++) {
        if (!path_exists(files.items[i]))
            rename(place_aside(rebuild, i), files.items[i]);
        remove(place_aside(rebuild, i));
    }
    return is_done;
}

/* For a build that fails because one object has no source. Given old times, the others are still
 * compiled again. */
static bool run_with_old(Rebuild *rebuild, Words files) {
    static const struct timespec long_ago[] = {{.tv_sec = 1}, {.tv_sec = 1}};
    for (size_t i = 0; i < files.count; i++)
        utimensat(AT_FDCWD, files.items[i], long_ago, 0);
    return run_without(rebuild, WORDS(rebuild->program));
}

/* All objects at once, or else one library, since a library more often comes without its source. */
static Words next_to_remake(Words unexplained, Words *tried) {
    Words objects = {0}, library = {0};
    for (size_t i = 0; i < unexplained.count; i++) {
        const char *file = unexplained.items[i];
        if (!words_have(*tried, file) && (fits(file, "*.o") || library.count == 0))
            words_add(fits(file, "*.o") ? &objects : &library, file);
    }
    Words next = objects.count > 0 ? objects : library;
    words_add_all(tried, next);
    return next;
}

static bool refuse_unlinked(const Rebuild *rebuild, Journal journal, Error *error) {
    const BuildRequest *request = rebuild->site->request;
    LongString linked = {""};
    for (size_t i = 0; i < journal.count; i++) {
        const Step *step = &journal.steps[i];
        const char *path = step->kind == STEP_LINK ? path_within(step->folder, step->output) : "";
        if (path_exists(path) && !fits(path, "*/CMakeFiles/* *.so *.so.*") &&
            !strstr(linked.text, text_of(" %s", as_user_knows(path))))
            APPEND(linked.text, "%s %s", linked.text[0] ? "," : ". It links", as_user_knows(path));
    }
    return FAIL(error, EXIT_USAGE,
                "`%.200s` does not link %s with a C, C++ or Fortran compiler%s. After -- comes the "
                "program that it builds, with no mpirun or script before it%s",
                request->command, request->program, linked.text,
                path_exists(rebuild->program) ? ". If the build takes it to be up to date, start "
                                                "the command with its step for cleaning"
                                              : "");
}

bool build_by_command(const Site *site, ProgramRecipe *recipe, Error *error) {
    const BuildRequest *request = site->request;
    Rebuild rebuild = {.site = site,
                       .program = real_path_within(site->here, request->program),
                       .aside = folder_made_in(site->work, "aside")};
    if (path_exists(text_of("%s/", rebuild.program)))
        return FAIL(error, EXIT_USAGE, "%s is a folder, and no program", request->program);
    if (!run_without(&rebuild, WORDS(rebuild.program))) {
        task_show(&rebuild.task);
        return FAIL(error, EXIT_USAGE, "`%.400s` failed; see above", request->command);
    }
    rebuild.program = real_path_within(site->here, request->program);
    Journal journal = journal_read();
    if (!recipe_derive(journal, rebuild.program, recipe))
        return refuse_unlinked(&rebuild, journal, error);
    if (!path_exists(rebuild.program)) { /* a makefile may hide a failure */
        task_show(&rebuild.task);
        return FAIL(error, EXIT_USAGE, "`%.400s` did not make %s; see above", request->command,
                    request->program);
    }
    if (!rebuild.task.is_done)
        fprintf(stderr, "The build failed, but only after it had made %s.\n", request->program);

    Words tried = {0};
    for (int round = 0; round < MAX_ROUNDS; round++) {
        Words files = next_to_remake(recipe->unexplained, &tried), with_program = {0};
        if (files.count == 0)
            break;
        words_add_all(&with_program, files);
        words_add(&with_program, rebuild.program);
        if (run_without(&rebuild, with_program) ||
            (fits(files.items[0], "*.o") && run_with_old(&rebuild, files)))
            recipe_derive(journal_read(), rebuild.program, recipe);
    }
    for (size_t i = 0; i < recipe->unexplained.count && recipe->source_count > 0; i++)
        fprintf(stderr, "The build does not compile %s, so any loops in it stay on the CPU.\n",
                as_user_knows(recipe->unexplained.items[i]));
    return recipe->source_count > 0 ||
           FAIL(error, EXIT_USAGE, "`%.400s` compiles no C, C++ or Fortran for %s",
                request->command, request->program);
}
