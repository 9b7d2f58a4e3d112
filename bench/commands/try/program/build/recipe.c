#include "recipe.h"

#include "tasks.h"

#include <stdlib.h>

enum { NEAR_LEVELS = 3 };

/* A file that a step wrote. */
typedef struct {
    const char *path;
    const Step *step;
    const Argument *input; /* the one that it is made of; NULL for a link or an archive */
} Product;

typedef struct {
    Journal journal;
    Product *products;
    size_t count;
    ProgramRecipe *recipe;
    Words archives; /* those that have been taken apart */
} Search;

static const char *output_for(const Step *step, const char *input) {
    const char *name = path_last_name(input), *dot = strrchr(name, '.');
    if (!step->output)
        return text_of("%.*s.o", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
    if (step->kind == STEP_COPY &&
        path_exists(text_of("%s/", path_within(step->folder, step->output))))
        return text_of("%s/%s", step->output, name);
    return step->output;
}

static void list_products(Search *search, const Step *step) {
    if (step->kind == STEP_LINK || step->kind == STEP_ARCHIVE)
        PUSH(search->products, search->count,
             (Product){.path = real_path_within(step->folder, step->output), .step = step});
    else if (step->kind != STEP_OTHER)
        for (const Argument *input = step->arguments; input < step->arguments + step->count;
             input++)
            if (!input->flag && (step->kind == STEP_COPY || input->language))
                PUSH(search->products, search->count,
                     (Product){real_path_within(step->folder, output_for(step, input->value)), step,
                               input});
}

/* The last to be written there before `reader` ran, followed back through any copies. */
static const Product *product_at(const Search *search, const char *path, const Step *reader) {
    for (size_t i = search->count; i-- > 0;) {
        const Product *product = &search->products[i];
        if (product->step >= reader || !same(product->path, path))
            continue;
        if (product->step->kind != STEP_COPY)
            return product;
        return product_at(search, real_path_within(product->step->folder, product->input->value),
                          product->step);
    }
    return NULL;
}

/* For Ninja, CMake preprocesses Fortran in a step of its own. This gives the two as one. */
static const Step *joined_steps(const Step *preprocess, const Step *compile) {
    Step *joined = zeroed(sizeof *joined);
    *joined = *preprocess;
    joined->arguments = NULL;
    joined->count = 0;
    for (size_t i = 0; i < preprocess->count; i++)
        PUSH(joined->arguments, joined->count, preprocess->arguments[i]);
    for (size_t i = 0; i < compile->count; i++)
        if (compile->arguments[i].flag &&
            !fits(compile->arguments[i].flag, "-fpreprocessed -nocpp"))
            PUSH(joined->arguments, joined->count, compile->arguments[i]);
    PUSH(joined->arguments, joined->count, (Argument){.flag = "-I", .value = compile->folder});
    return joined;
}

static bool is_same_compilation(const SourceFile *a, const SourceFile *b) {
    if (!same(a->path, b->path))
        return false;
    Words first = flags_of_step(a->step), second = flags_of_step(b->step);
    for (size_t i = 0; i < first.count; i++)
        if (fits(first.items[i], "-D*") && !fits(first.items[i], "-D*_EXPORTS -DPIC") &&
            !words_have(second, first.items[i]))
            return false;
    return true;
}

static SourceFile source_of(const Step *step, const Argument *file, bool is_member, size_t order) {
    journal_restore_source(step, file->value);
    return (SourceFile){step,      *file, path_within(step->folder, file->value),
                        is_member, order, NULL};
}

static void add_source(Search *search, const Step *step, const Argument *file, bool is_member) {
    ProgramRecipe *recipe = search->recipe;
    size_t order = (size_t)(step - search->journal.steps);
    const Product *made = product_at(search, real_path_within(step->folder, file->value), step);
    SourceFile source = source_of(step, file, is_member, order);
    if (made && made->step->kind == STEP_PREPROCESS && made->input->language == file->language) {
        SourceFile *preprocessed = zeroed(sizeof *preprocessed);
        *preprocessed = source;
        source = source_of(joined_steps(made->step, step), made->input, is_member, order);
        source.preprocessed = file->language == LANGUAGE_FORTRAN ? NULL : preprocessed;
    }
    for (size_t i = 0; i < recipe->source_count; i++)
        if (is_same_compilation(&recipe->sources[i], &source) &&
            is_same_compilation(&source, &recipe->sources[i])) {
            recipe->sources[i].is_member &= is_member;
            return;
        }
    PUSH(recipe->sources, recipe->source_count, source);
}

/* Whether it lies in the tree around a folder, which ends below the home folder and the like. */
static bool lies_near(const char *path, const char *folder) {
    const char *home = getenv("HOME");
    for (int level = 0; level < NEAR_LEVELS; level++) {
        const char *above = folder_of(folder);
        if (same(folder_of(above), "/") || (home && lies_in(home, above)))
            break;
        folder = above;
    }
    return lies_in(path, folder) && !fits(path, "/usr/lib* /usr/local/lib* /lib*");
}

/* An object always belongs to the project. A library does if it lies near where the build works. */
static void note_unexplained(Search *search, const char *path, const Step *reader) {
    bool is_near = lies_near(path, reader->folder) || lies_near(path, real_path_within(".", "."));
    if ((fits(path, "*.o") || (is_near && fits(path, "*.a *.so *.so.*"))) &&
        !words_have(search->recipe->unexplained, path))
        words_add(&search->recipe->unexplained, path);
}

static bool take_apart(Search *search, const char *path, const Step *reader, bool is_member,
                       bool is_whole);

/* Several commands may have added to it. Members that were there before them are not known. */
static bool take_archive_apart(Search *search, const Product *last, bool is_whole) {
    Words members = {0};
    bool is_complete = true;
    if (!is_whole && words_have(search->archives, last->path))
        return true;
    for (size_t i = (size_t)(last - search->products) + 1; i-- > 0;) {
        const Step *step = search->products[i].step;
        if (step->kind != STEP_ARCHIVE || !same(search->products[i].path, last->path))
            continue;
        for (size_t k = 0; k < step->count; k++) {
            const char *member = real_path_within(step->folder, step->arguments[k].value);
            if (!words_have(members, member)) {
                words_add(&members, member);
                is_complete &= take_apart(search, member, step, !is_whole, false);
            }
        }
    }
    Task listing = {.command = WORDS("ar", "t", last->path)};
    if (task_run(&listing) && words_between(listing.said, "\n").count > members.count) {
        note_unexplained(search, last->path, last->step);
        is_complete = false;
    }
    if (is_complete)
        words_add(&search->archives, last->path);
    return is_complete;
}

/* The file that the linker takes for -lNAME, if it lies in a folder that the command names. */
static const char *library_file(const Search *search, const Step *link, const char *name,
                                bool is_static) {
    Words files = *name == ':' ? WORDS(name + 1)
                  : is_static  ? WORDS(text_of("lib%s.a", name))
                               : WORDS(text_of("lib%s.so", name), text_of("lib%s.a", name));
    const char *variable = words_last(link->environment, "LIBRARY_PATH=*");
    Words folders = {0};
    for (size_t i = 0; i < link->count; i++)
        if (link->arguments[i].flag && same(link->arguments[i].flag, "-L"))
            words_add(&folders, link->arguments[i].value);
    words_add_all(&folders, words_between(variable ? strchr(variable, '=') + 1 : "", ":"));
    for (size_t i = 0; i < folders.count; i++)
        for (size_t k = 0; k < files.count; k++) {
            const char *path =
                real_path_within(link->folder, text_of("%s/%s", folders.items[i], files.items[k]));
            if (path_exists(path) || product_at(search, path, link))
                return path;
        }
    return NULL;
}

/* Of a library's flags, the program takes those that lead to further libraries. */
static bool is_for_dependencies(const Step *link, const Argument *flag) {
    const char *before = flag > link->arguments ? flag[-1].flag : NULL;
    return fits(flag->flag, "-L -Wl,-rpath* -Wl,*whole-archive -pthread -fopenmp*") ||
           (before && fits(before, "-Wl,-rpath -Wl,-rpath-link"));
}

static void take_link_apart(Search *search, const Step *link) {
    Words *words = &search->recipe->link_words;
    bool is_final = link == search->recipe->link, is_whole = false, is_static = false;
    for (const Argument *next = link->arguments; next < link->arguments + link->count; next++) {
        if (!next->flag && next->language) {
            add_source(search, link, next, false);
        } else if (!next->flag) {
            if (!take_apart(search, real_path_within(link->folder, next->value), link, false,
                            is_whole))
                words_add(words, path_within(link->folder, next->value));
        } else if (same(next->flag, "-l")) {
            const char *file = library_file(search, link, next->value, is_static);
            if (!file || !take_apart(search, file, link, false, is_whole))
                words_add_flag(words, next);
        } else {
            if (fits(next->flag, "-Wl,*whole-archive"))
                is_whole = !strstr(next->flag, "-no-");
            if (fits(next->flag, "-static -Wl,-Bstatic -Wl,-Bdynamic"))
                is_static = strstr(next->flag, "static");
            if (is_final || is_for_dependencies(link, next))
                words_add_flag(words, next);
        }
    }
    if (!is_final) /* the program's linker may be that of another language */
        words_add_split(words, fits(path_last_name(link->program), "*++*") ? "-lstdc++ -lm"
                               : fits(path_last_name(link->program), "*gfortran* f95")
                                   ? "-lgfortran -lm"
                                   : "");
}

/* False if the linker still needs the file, since not all of it comes from known sources. */
static bool take_apart(Search *search, const char *path, const Step *reader, bool is_member,
                       bool is_whole) {
    const Product *product = product_at(search, path, reader);
    if (!product || product->step->kind == STEP_PREPROCESS) {
        note_unexplained(search, path, reader);
        return false;
    }
    if (product->step->kind == STEP_ARCHIVE)
        return take_archive_apart(search, product, is_whole);
    if (product->step->kind == STEP_COMPILE) {
        add_source(search, product->step, product->input, is_member);
    } else {
        search->recipe->has_own_shared_library |=
            words_have(flags_of_step(product->step), "-shared");
        take_link_apart(search, product->step);
    }
    return true;
}

/* `cmake --install` and the like copy it without a command that we could see. */
static const Product *link_of_namesake(const Search *search, const char *program) {
    for (size_t i = search->count; i-- > 0;)
        if (search->products[i].step->kind == STEP_LINK &&
            same(path_last_name(search->products[i].path), path_last_name(program)) &&
            file_bytes(search->products[i].path) == file_bytes(program))
            return &search->products[i];
    return NULL;
}

bool recipe_derive(Journal journal, const char *program, ProgramRecipe *recipe) {
    Search search = {journal, .recipe = recipe};
    for (size_t i = 0; i < journal.count; i++)
        list_products(&search, &journal.steps[i]);
    const Product *product = product_at(&search, program, journal.steps + journal.count);
    if (!product)
        product = link_of_namesake(&search, program);
    if (!product || product->step->kind != STEP_LINK)
        return false;
    *recipe = (ProgramRecipe){program, .link = product->step};
    take_link_apart(&search, product->step);
    return true;
}

bool recipe_has_language(const ProgramRecipe *recipe, Language language) {
    for (size_t i = 0; i < recipe->source_count; i++)
        if (recipe->sources[i].file.language == language)
            return true;
    return false;
}

Words flags_of_step(const Step *step) {
    Words flags = {0};
    for (size_t i = 0; i < step->count; i++)
        if (step->arguments[i].flag)
            words_add_flag(&flags, &step->arguments[i]);
    return flags;
}
