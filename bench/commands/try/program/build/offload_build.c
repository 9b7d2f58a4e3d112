#include "offload_build.h"

#include "flags.h"
#include "replay.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static const char for_clang[] =
    "--no-default-config -O2 -Xclang -disable-llvm-passes -gline-tables-only "
    "-fno-discard-value-names -ffp-contract=fast -fno-math-errno -fno-stack-protector "
    "-fdebug-compilation-dir=. -U_FORTIFY_SOURCE -fPIC -Wno-everything -emit-llvm -c";
/* flang has no flag that leaves out LLVM's passes, which would shape the code for the CPU. */
static const char for_flang[] =
    "--no-default-config -O2 -g1 -fPIC -w -mllvm -opt-bisect-limit=0 -emit-llvm -c";

/* clang must read the headers that the user's compiler does, since that compiler links the result
 * with its own libraries. */
static Words flags_for_headers(const Step *step) {
    static const char *known_program;
    static Words known;
    if (known_program && same(known_program, step->program))
        return known;
    const char *start_file =
        first_line_from(WORDS(step->program, "-print-file-name=crtbegin.o"), step->environment);
    const char *root = first_line_from(WORDS(step->program, "-print-sysroot"), step->environment);
    known_program = step->program;
    known = WORDS(text_of("--sysroot=%s", *root == '/' ? root : "/"));
    if (*start_file == '/')
        words_add(&known, text_of("--gcc-install-dir=%s", folder_of(start_file)));
    return known;
}

Words clang_for_bitcode(const Llvm *llvm, const char *folder, const Step *step, bool is_c) {
    Words command =
        WORDS(llvm->clang, is_c ? "--driver-mode=gcc" : "--driver-mode=g++", "-idirafter", folder);
    words_add_split(&command, for_clang);
    words_add_all(&command, flags_for_headers(step));
    return command;
}

/* Alone, since another version of clang's headers may lie beside it. */
bool clang_offer_openmp_header(const Llvm *llvm, const char *folder, Error *error) {
    return symlink(llvm->omp_header, text_of("%s/omp.h", folder)) == 0 ||
           FAIL(error, EXIT_FAILED, "cannot write in %s: %s", folder, strerror(errno));
}

/* A program may print its compiler's version or branch on it, so clang gets the same macros. */
static void add_version_macros(Words *command, const char *macros, const Step *step) {
    Words names = flags_have_openmp(flags_of_step(step)) ? WORDS("__VERSION__", "_OPENMP")
                                                         : WORDS("__VERSION__");
    for (size_t i = 0; i < names.count; i++) {
        const char *start = text_of("#define %s ", names.items[i]), *line = strstr(macros, start);
        if (line)
            words_add(command,
                      text_of("-D%s=%.*s", names.items[i], (int)strcspn(line + strlen(start), "\n"),
                              line + strlen(start)));
    }
}

/* It runs where `try` does, so that loops are named by the paths that the user knows. */
static Task clang_task(const OffloadBuild *build, const SourceFile *source, bool merges_globals) {
    const char *path = as_user_knows(source->path);
    bool is_c = source->file.language == LANGUAGE_C;
    Words command = clang_for_bitcode(build->llvm, build->folder, source->step, is_c);
    if (is_c && merges_globals)
        words_add(&command, "-fcommon");
    if (source->preprocessed)
        words_add(&command, "-no-integrated-cpp");
    if (!same(path, source->file.value) && !strchr(path, '=')) /* __FILE__ may be printed */
        words_add(&command, text_of("-fmacro-prefix-map=%s=%s", path, source->file.value));
    add_version_macros(&command, build->macros, source->step);
    words_add_all(&command, flags_for_llvm(source, build->site->request->save));
    words_add_all(&command, WORDS("-x", is_c ? "c" : "c++", path));
    return (Task){.command = command, .environment = source->step->environment, .subject = path};
}

/* It runs in our folder, so that its own modules come before those of the user's compiler. */
static Task flang_task(const OffloadBuild *build, const SourceFile *source) {
    Words command = WORDS(build->llvm->flang, text_of("-I%s", build->folder),
                          text_of("-I%s", source->step->folder));
    words_add_split(&command, for_flang);
    words_add_all(&command, flags_for_llvm(source, build->site->request->save));
    words_add_all(&command, WORDS("-fintrinsic-modules-path", folder_of(build->llvm->omp_module)));
    if (source->file.x_option || fits(source->path, "*.ftn *.FTN"))
        words_add_all(&command, WORDS("-x", "f95"));
    words_add(&command, source->path);
    return (Task){.command = command,
                  .folder = build->folder,
                  .environment = source->step->environment,
                  .subject = as_user_knows(source->path),
                  .is_fortran = true};
}

/* flang cannot read the mpi.mod of the user's compiler, but mpif.h has the same constants. Open
 * MPI's includes a generic MPI_Sizeof for kinds that flang may lack, so that file is hidden. */
static const char *make_mpi_module(const OffloadBuild *build) {
    const char *folder = NULL;
    for (size_t i = 0; i < build->compiles.count && !folder; i++) {
        const Task *task = build->compiles.items[i];
        for (size_t k = 0; task->is_fortran && k < task->command.count && !folder; k++)
            if (starts_with(task->command.items[k], "-I") &&
                path_exists(path_join(task->command.items[k] + 2, "mpif.h").text))
                folder = task->command.items[k];
    }
    const char *source = text_of("%s/mpi.f90", build->folder);
    if (!folder || !write_text(source, "module mpi\n  include 'mpif.h'\nend module\n") ||
        !write_text(text_of("%s/mpif-sizeof.h", build->folder), "\n") ||
        symlink(text_of("%s/mpif.h", folder + 2), text_of("%s/mpif.h", build->folder)) != 0)
        return NULL;
    Task task = {.command = WORDS(build->llvm->flang, folder, source, "-o", "mpi.bc"),
                 .folder = build->folder};
    words_add_split(&task.command, for_flang);
    return task_run(&task) ? text_of("%s/mpi.bc", build->folder) : NULL;
}

bool offload_build_plan(const Site *site, const ProgramRecipe *recipe, const Llvm *llvm,
                        OffloadBuild *build, Error *error) {
    *build = (OffloadBuild){
        .site = site, .recipe = recipe, .llvm = llvm, .folder = folder_made_in(site->work, "llvm")};
    if (!clang_offer_openmp_header(llvm, build->folder, error))
        return false;
    bool merges_globals = compiler_merges_globals(recipe->link);
    Task listing = {WORDS(recipe->link->program, "-fopenmp", "-dM", "-E", "-x", "c", "/dev/null"),
                    .environment = recipe->link->environment};
    build->macros = task_run(&listing) ? listing.said : "";
    for (size_t i = 0; i < recipe->source_count; i++) {
        const SourceFile *source = &recipe->sources[i];
        const char *bitcode = text_of("%s/%zu.bc", build->folder, i);
        Task task = source->file.language == LANGUAGE_FORTRAN
                        ? flang_task(build, source)
                        : clang_task(build, source, merges_globals);
        if (flags_have_openmp(flags_of_step(source->step)))
            words_add(&task.command, "-fopenmp");
        words_add_all(&task.command, WORDS("-o", bitcode));
        tasks_add(&build->compiles, task);
        words_add(source->is_member ? &build->member_bitcode : &build->bitcode, bitcode);
    }
    const char *mpi = make_mpi_module(build);
    if (mpi)
        words_add(&build->member_bitcode, mpi);
    return true;
}

static bool refuse_source(const OffloadBuild *build, const Task *task, Error *error) {
    const char *module = task_missing_module(task);
    if (module)
        return FAIL(error, EXIT_FAILED,
                    "%s uses the module %s, which another compiler made and flang cannot read. %s",
                    task->subject, module,
                    starts_with(module, "mpi") ? "Of MPI's interfaces, `use mpi` and mpif.h work"
                                               : "Compile that module's source with the program");
    task_show(task);
    return FAIL(
        error, EXIT_FAILED,
        "your compiler accepts %s, but %s %s, which builds for the GPU, does not; see above",
        task->subject, task->is_fortran ? "flang" : "clang", build->llvm->version);
}

static bool run_engine(const OffloadBuild *build, const Engine *engine, const char *libdevice,
                       Error *error) {
    const Site *site = build->site;
    const char *processors = site->processors[0].name;
    for (size_t i = 1; i < site->processor_count; i++)
        processors = text_of("%s,%s", processors, site->processors[i].name);
    Task task = {.command = WORDS(text_of("%s/offload", engine->folder), build->folder,
                                  engine->folder, libdevice, processors)};
    words_add_all(&task.command, build->bitcode);
    if (build->bitcode.count > 0)
        words_add(&task.command, "--");
    words_add_all(&task.command, build->member_bitcode);
    if (!task_run(&task)) {
        task_show(&task);
        return FAIL(error, EXIT_FAILED, "LLVM %s cannot prepare the program for the GPU; see above",
                    build->llvm->version);
    }
    Words kernels = paths_matching(build->folder, "kernel-*");
    for (size_t i = 0; i < kernels.count; i++)
        if (rename(kernels.items[i],
                   path_join(site->product, path_last_name(kernels.items[i])).text) != 0)
            return FAIL(error, EXIT_FAILED, "cannot write in %s: %s", site->product,
                        strerror(errno));
    return true;
}

Words runtime_link_words(const char *flags_file) {
    return WORDS(text_of("@%s", path_of_companion(flags_file).text),
                 text_of("%s", path_of_companion("libbreakeven_program.a").text));
}

/* libomp is copied, and not found by a run path to LLVM, where other libraries would be found too.
 */
static bool link_for(const OffloadBuild *build, const Processor *processor, const char *libomp,
                     Error *error) {
    const Step *link = build->recipe->link;
    Task task = {
        .command =
            WORDS(link->program, text_of("%s/host-%s.o", build->folder, processor->name), "-o",
                  text_of("%s", stored_build(build->site->product, BUILD_OFFLOAD, processor).text),
                  text_of("-Wl,-rpath,$ORIGIN/%s", OWN_LIBRARIES)),
        .folder = link->folder,
        .environment = link->environment};
    words_add_all(&task.command, runtime_link_words("offload.link"));
    words_add_all(&task.command, build->llvm->fortran_runtime);
    words_add_all(&task.command, link_flags_for_llvm(build->recipe->link_words));
    words_add_all(&task.command, WORDS("-Wl,-Bdynamic,--no-as-needed", libomp));
    words_add_split(&task.command, "-Wl,--as-needed -l:libstdc++.so.6 -ldl -lrt -lm -lpthread");
    words_add(&task.command, "-Wl,--no-as-needed"); /* runtime/fortran_random.c wants libgfortran */
    if (task_run(&task))
        return true;
    if (strstr(task.said, "__atomic_")) { /* which gcc does inline, or in libgomp */
        task.said = NULL;
        words_add(&task.command, "-latomic");
        if (task_run(&task))
            return true;
    }
    task_show(&task);
    return FAIL(error, EXIT_FAILED, "the build for the GPU does not link; see above");
}

bool offload_build_finish(const OffloadBuild *build, const Engine *engine, const char *libdevice,
                          Error *error) {
    Tasks in_order = {0};
    add_in_order_of_recipe(&in_order, build->compiles, build->recipe);
    const Task *failed = tasks_failure(in_order);
    if (failed)
        return refuse_source(build, failed, error);
    const char *original = real_path_within("/", build->llvm->omp_library);
    const char *libomp = text_of("%s/%s", folder_made_in(build->site->product, OWN_LIBRARIES),
                                 path_last_name(original));
    if (!run_engine(build, engine, libdevice, error) || !copy_files(original, libomp, error))
        return false;
    for (size_t i = 0; i < build->site->processor_count; i++)
        if (!link_for(build, &build->site->processors[i], libomp, error))
            return false;
    return true;
}
