#include "all_builds.h"

#include "flags.h"
#include "offload_build.h"
#include "replay.h"
#include "support/names.h"
#include "users_build.h"

#include <regex.h>

static const char compilers_libraries[] =
    "libgomp.* libomp.* libiomp5.* libgfortran.* libquadmath.* libstdc++.* libc++* libgcc_s.* "
    "libatomic.* libflang_rt* libFortran*";

/* A build with the user's compilers, for one processor. */
typedef struct {
    Replay replay;
    const Processor *processor;
    bool is_tuned;
} CpuBuild;

static bool has_parallel_region(const SourceFile *source) {
    return file_has_line(source->path, "^[ \t]*(#[ \t]*pragma[ \t]+|[!c*][$])omp[ \t]+parallel",
                         REG_ICASE);
}

/* With one thread as the baseline, any verdict would flatter the GPU. */
static bool check_openmp(const ProgramRecipe *recipe, const SourceFile **typical, Error *error) {
    const SourceFile *with = NULL, *without = NULL;
    bool has_flag = false;
    for (const SourceFile *source = recipe->sources + recipe->source_count;
         source-- > recipe->sources;) {
        bool is_on = flags_have_openmp(flags_of_step(source->step));
        has_flag |= is_on;
        if (has_parallel_region(source))
            *(is_on ? &with : &without) = source;
    }
    *typical = with ? with : recipe->sources;
    if (without && has_flag)
        fprintf(stderr, "%s is compiled without -fopenmp, so its loops stay serial.\n",
                as_user_knows(without->path));
    return !without || has_flag ||
           FAIL(error, EXIT_USAGE,
                "%s has OpenMP, but the build compiles it without -fopenmp, so its loops are "
                "serial. Add that flag to the build's flags for compiling and linking",
                as_user_knows(without->path));
}

static CpuBuild plan_cpu_build(const Site *site, const ProgramRecipe *recipe,
                               const Processor *processor, bool is_tuned) {
    const char *name = text_of("%s-%s", is_tuned ? BUILD_TUNED : BUILD_AS_BUILT, processor->name);
    CpuBuild build = {replay_start(recipe, site->work, name), processor, is_tuned};
    replay_take_modules(&build.replay);
    for (size_t i = 0; i < recipe->source_count; i++) {
        const SourceFile *source = &recipe->sources[i];
        source = source->preprocessed ? source->preprocessed : source;
        replay_add_compile(&build.replay, source,
                           is_tuned
                               ? flags_tuned(source, processor->flags)
                               : flags_as_built(flags_of_step(source->step),
                                                site->request->save ? processor->flags : NULL));
    }
    return build;
}

/* Without a tuned build there is still an answer, so that failure is only told of. */
static bool finish_cpu_build(const Site *site, const CpuBuild *build, Error *error) {
    Words own = build->replay.recipe->link_words, words = {0};
    if (build->is_tuned) {
        words = runtime_link_words("tuned.link");
        words_add_all(&words, link_flags_tuned(own, build->processor->flags));
        words_add_split(&words, "-Wl,-Bdynamic -ldl -lrt -lm -lpthread");
    } else {
        words = flags_as_built(own, site->request->save ? build->processor->flags : NULL);
    }
    Path program = stored_build(site->product, build->is_tuned ? BUILD_TUNED : BUILD_AS_BUILT,
                                build->processor);
    const Task *failed = tasks_failure(build->replay.compiles);
    Task link = {0};
    if (!failed) {
        link = replay_link(&build->replay, words, program.text);
        failed = task_run(&link) ? NULL : &link;
    }
    if (!failed)
        return true;
    task_show(failed);
    if (build->is_tuned)
        fprintf(stderr, "The build with %s failed, so it is left out.\n", build->processor->flags);
    return build->is_tuned ||
           FAIL(error, EXIT_FAILED, "the build's commands fail when they are repeated; see above");
}

/* The user's own binary would look for its shared libraries where the sandbox has put them, or
 * would run on no other processor. */
static bool must_build_again(const Site *site, const ProgramRecipe *recipe) {
    bool is_native = false;
    for (size_t i = 0; i < recipe->source_count; i++)
        is_native |= flags_are_native(flags_of_step(recipe->sources[i].step));
    return recipe->has_own_shared_library || (is_native && site->request->save);
}

/* The project's ready-made libraries may be found only from where its program lies, and another
 * node may lack the compilers' own. */
static bool keep_spare_libraries(const Site *site, const char *program, Error *error) {
    Task listing = {.command = WORDS("ldd", program)};
    Words words = words_between(task_run(&listing) ? listing.said : "", "\t\n");
    for (size_t i = 0; i < words.count; i++) {
        const char *line = words.items[i], *arrow = strstr(line, " => /"),
                   *end = strrchr(line, '(');
        if (!arrow || !end || end < arrow)
            continue;
        const char *name = text_of("%.*s", (int)(arrow - line), line);
        const char *path =
            real_path_within("/", text_of("%.*s", (int)(end - arrow) - 5, arrow + 4));
        bool is_projects =
            !fits(path, "/usr/* /lib*") && !fits(name, compilers_libraries) &&
            (lies_in(path, site->here) || lies_in(path, folder_of(folder_of(program)))) &&
            !lies_in(path, site->work);
        if (!is_projects && !(site->request->save && fits(name, compilers_libraries) &&
                              !lies_in(path, site->product)))
            continue;
        const char *copy = text_of("%s/%s", folder_made_in(site->product, SPARE_LIBRARIES), name);
        if (!path_exists(copy) && !copy_files(path, copy, error))
            return false;
    }
    return true;
}

/* Of several sources, the one with the main program gives the name. */
static ShortString program_name(const BuildRequest *request) {
    static const char start[] = "^[ \t]*((int[ \t]+)?main[ \t]*[(]|program[ \t])";
    if (request->command)
        return name_for_files(short_string("%.64s", path_last_name(request->program)).text);
    size_t i = request->source_count - 1;
    while (i > 0 && !file_has_line(request->sources[i], start, REG_ICASE))
        i--;
    const char *file = path_last_name(request->sources[i]);
    return name_for_files(short_string("%.*s", (int)(strrchr(file, '.') - file), file).text);
}

static bool make_other_builds(const Site *site, const ProgramRecipe *recipe, const Llvm *llvm,
                              const char *libdevice, Error *error) {
    Engine engine = engine_plan(llvm, site->work);
    OffloadBuild offload;
    CpuBuild *builds = NULL;
    size_t count = 0;
    bool builds_again = must_build_again(site, recipe);
    fprintf(stderr, "Building it with the best CPU flags, and with LLVM %s for the GPU.\n",
            llvm->version);
    if (!offload_build_plan(site, recipe, llvm, &offload, error))
        return false;
    Tasks tasks = {0};
    tasks_add_all(&tasks, engine.tasks);
    add_in_order_of_recipe(&tasks, offload.compiles, recipe);
    for (size_t i = 0; i < site->processor_count; i++) {
        PUSH(builds, count, plan_cpu_build(site, recipe, &site->processors[i], true));
        if (builds_again)
            PUSH(builds, count, plan_cpu_build(site, recipe, &site->processors[i], false));
    }
    for (size_t i = 0; i < count; i++)
        add_in_order_of_recipe(&tasks, builds[i].replay.compiles, recipe);
    tasks_run(tasks);

    if (!engine_finish(&engine, error) ||
        !offload_build_finish(&offload, &engine, libdevice, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!finish_cpu_build(site, &builds[i], error))
            return false;
    return builds_again ||
           copy_files(recipe->program, stored_build(site->product, BUILD_AS_BUILT, NULL).text,
                      error);
}

bool make_all_builds(const Site *site, Error *error) {
    const BuildRequest *request = site->request;
    ProgramRecipe recipe;
    const SourceFile *typical = NULL;
    Llvm llvm;
    bool has_fortran = false;
    for (size_t i = 0; i < request->source_count; i++)
        has_fortran |= language_of_file(request->sources[i]) == LANGUAGE_FORTRAN;
    if (!llvm_find(has_fortran ? LLVM_FOR_FORTRAN : LLVM_FOR_C, &llvm, error))
        return false;
    fputs("Building the program as you do.\n", stderr);
    if (!(request->command ? build_by_command : build_from_sources)(site, &recipe, error) ||
        !check_openmp(&recipe, &typical, error) ||
        (!has_fortran && recipe_has_language(&recipe, LANGUAGE_FORTRAN) &&
         !llvm_find(LLVM_FOR_FORTRAN, &llvm, error)))
        return false;

    const char *libdevice = libdevice_find(&llvm);
    StoredFacts facts = {program_name(request), short_string("%s", describe_compiler(typical)),
                         .has_libdevice = *libdevice};
    for (size_t i = 0; i < site->processor_count; i++)
        facts.tuned_with[i] =
            short_string("%s", flags_added_by_tuning(typical, site->processors[i].flags));
    Path offload = stored_build(site->product, BUILD_OFFLOAD, site->processors);
    return make_other_builds(site, &recipe, &llvm, libdevice, error) &&
           keep_spare_libraries(site, recipe.program, error) &&
           keep_spare_libraries(site, offload.text, error) &&
           stored_describe(site->product, &facts, site->processors, site->processor_count, error);
}
