#include "replay.h"

#include "support/macros.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* If that fails, so does the first command that writes there, with the reason. */
const char *folder_made_in(const char *work, const char *name) {
    const char *folder = text_of("%s/%s", work, name);
    mkdir(folder, ACCESSPERMS);
    return folder;
}

Replay replay_start(const ProgramRecipe *recipe, const char *work, const char *name) {
    return (Replay){.recipe = recipe, .folder = folder_made_in(work, name)};
}

/* A compiler replaces such a link, and does not write through it. */
void replay_take_modules(const Replay *replay) {
    Words folders = {0};
    for (size_t i = 0; i < replay->recipe->source_count; i++) {
        const SourceFile *source = &replay->recipe->sources[i];
        if (source->file.language != LANGUAGE_FORTRAN || words_have(folders, source->step->folder))
            continue;
        words_add(&folders, source->step->folder);
        Words modules = paths_matching(source->step->folder, "*mod");
        for (size_t k = 0; k < modules.count; k++)
            (void)!symlink(modules.items[k],
                           path_join(replay->folder, path_last_name(modules.items[k])).text);
    }
}

/* Fortran is compiled within our folder. Modules are written to the current folder, and looked for
 * there first, so none that is left from another build can get in the way. */
Task *replay_add_compile(Replay *replay, const SourceFile *source, Words flags) {
    const Step *step = source->step;
    bool is_fortran = source->file.language == LANGUAGE_FORTRAN;
    const char *object = text_of("%s/%zu.o", replay->folder, replay->objects.count);
    Words command = WORDS(step->program);
    words_add_all(&command, flags);
    if (is_fortran)
        words_add(&command, text_of("-I%s", step->folder));
    if (source->file.x_option)
        words_add_all(&command, WORDS("-x", source->file.x_option));
    words_add_all(&command,
                  WORDS("-c", is_fortran ? source->path : source->file.value, "-o", object));
    words_add(&replay->objects, object);
    return tasks_add(&replay->compiles, (Task){.command = command,
                                               .folder = is_fortran ? replay->folder : step->folder,
                                               .environment = step->environment,
                                               .subject = as_user_knows(source->path),
                                               .is_fortran = is_fortran});
}

/* The project's libraries become one, which stands both before and after all others. */
Task replay_link(const Replay *replay, Words words, const char *program) {
    const Step *link = replay->recipe->link;
    const char *archive = text_of("%s/members.a", replay->folder);
    Words command = WORDS(link->program), members = {0};
    for (size_t i = 0; i < replay->objects.count; i++)
        words_add(replay->recipe->sources[i].is_member ? &members : &command,
                  replay->objects.items[i]);
    if (members.count > 0) {
        Task archiving = {.command = WORDS("ar", "rcs", archive)};
        words_add_all(&archiving.command, members);
        if (!task_run(&archiving))
            return archiving;
        words_add(&command, archive);
    }
    words_add_all(&command, words);
    if (members.count > 0)
        words_add_all(&command, WORDS("-Wl,--no-whole-archive", archive));
    words_add_all(&command, WORDS("-o", program));
    return (Task){.command = command, .folder = link->folder, .environment = link->environment};
}

static int compare_sources(const void *a, const void *b) {
    const SourceFile *first = *(const SourceFile *const *)a,
                     *second = *(const SourceFile *const *)b;
    return FIRST_ORDER(ORDER(first->order, second->order), ORDER(first, second));
}

void add_in_order_of_recipe(Tasks *tasks, Tasks compiles, const ProgramRecipe *recipe) {
    const SourceFile **sorted = zeroed((compiles.count + 1) * sizeof(SourceFile *));
    for (size_t i = 0; i < compiles.count; i++)
        sorted[i] = &recipe->sources[i];
    qsort(sorted, compiles.count, sizeof(SourceFile *), compare_sources);
    for (size_t i = 0; i < compiles.count; i++)
        PUSH(tasks->items, tasks->count, compiles.items[sorted[i] - recipe->sources]);
}
