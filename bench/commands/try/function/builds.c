#include "builds.h"

#include "rewriting.h"
#include "support/macros.h"

typedef struct {
    const char *name, *flags;
    LoopNeeds needs;
} InstructionSet;

static const InstructionSet instruction_sets[] = {
    {"baseline", "", NEEDS_NOTHING},
#if defined(__x86_64__)
    {"avx2", "-mavx2 -mfma -mbmi -mbmi2 -mpopcnt -mtune=haswell", NEEDS_AVX2},
    {"avx512",
     "-mavx2 -mfma -mbmi -mbmi2 -mpopcnt -mavx512f -mavx512vl -mavx512bw -mavx512dq "
     "-mtune=skylake-avx512 -mprefer-vector-width=512",
     NEEDS_AVX512},
#endif
};

#if defined(__x86_64__)
static const InstructionSet native = {"native", "-march=native -mprefer-vector-width=512",
                                      NEEDS_NOTHING};
#else
static const InstructionSet native = {"native", "-mcpu=native", NEEDS_NOTHING};
#endif

/* These come after the user's, so that an -O2 meant for other builds cannot slow the CPU. */
static const char for_cpu[] = "-O3 -w -fPIC -fvisibility=hidden -ffunction-sections "
                              "-fno-data-sections -fno-lto -fno-math-errno -ffp-contract=off";
/* Sums may be reordered, and glibc declares its vector functions; NaN and infinity keep their
 * meaning. */
static const char fast[] = "-ffp-contract=fast -fassociative-math -fno-signed-zeros "
                           "-fno-trapping-math -D__FAST_MATH__";
/* gcc follows the arrays into the loops, and so knows which cannot overlap: then `y[i] += ...` sums
 * in a register. Where it cannot tell, a loop over many is still vectorised, after a test. */
static const char for_gcc[] = "-fwhole-program -fipa-pta -Dmain=be_main -DBE_FOLLOWS_ARRAYS "
                              "--param=vect-max-version-for-alias-checks=100";

static const struct {
    const char *name;
    unsigned style;
} ways[WAYS] = {[WAY_SERIAL] = {"serial", 0},
                [WAY_OPENMP] = {"openmp", LOOPS_MARKED},
                [WAY_SIMD] = {"simd", LOOPS_MARKED | LOOPS_SIMD},
                [WAY_DYNAMIC] = {"dynamic", LOOPS_MARKED | LOOPS_DYNAMIC},
                [WAY_INNER] = {"inner", LOOPS_MARKED | LOOPS_INNER},
                [WAY_PRIVATE_SUMS] = {"sums", LOOPS_MARKED | LOOPS_PRIVATE_SUMS},
                [WAY_OFFLOAD] = {"offload", LOOPS_MARKED},
                [WAY_WATCHED] = {"watched", 0},
                [WAY_NOISY] = {"noisy", 0}};

typedef struct {
    LoopWay way;
    LoopNeeds needs;
    const char *name, *preprocessed, *object;
    Task *compile; /* NULL for one that comes with the offload build */
} Build;

typedef struct {
    const Toolchain *tools;
    const TriedFile *tried;
    Build *builds;
    size_t count;
    Tasks preprocessing;
} Plan;

static const char *file_of(const Plan *plan, const char *name, const char *ending) {
    return text_of("%s/%s.%s", plan->tools->folder, name, ending);
}

static const char *preprocess(Plan *plan, Words compiler, const char *flags, const char *name) {
    const char *path = file_of(plan, name, "pre.i");
    tasks_add(
        &plan->preprocessing,
        toolchain_task(compiler, flags, WORDS("-fopenmp", "-E", plan->tools->copy, "-o", path)));
    return path;
}

static void add_build(Plan *plan, LoopWay way, InstructionSet set, Words compiler,
                      const char *flags, const char *preprocessed) {
    const char *name = text_of("%s_%s", ways[way].name, set.name);
    Build build = {
        way, set.needs, name, preprocessed, file_of(plan, name, "o"), zeroed(sizeof(Task))};
    *build.compile =
        toolchain_task(compiler, flags, WORDS("-c", file_of(plan, name, "i"), "-o", build.object));
    PUSH(plan->builds, plan->count, build);
}

static void add_cpu_builds(Plan *plan, InstructionSet set) {
    const Toolchain *tools = plan->tools;
    const Directives *directives = &plan->tried->directives;
    const char *flags =
        text_of("%s -fopenmp %s %s %s", for_cpu, plan->tried->signature.is_strict ? "" : fast,
                tools->cc_is_clang ? "" : for_gcc, set.flags);
    const char *preprocessed = preprocess(plan, tools->cc, flags, set.name);
    for (LoopWay way = WAY_OPENMP; way <= WAY_PRIVATE_SUMS; way++)
        if (way != WAY_PRIVATE_SUMS || directives->has_sums)
            add_build(plan, way, set, tools->cc, flags, preprocessed);
}

static bool plan_builds(Plan *plan, Error *error) {
    const Toolchain *tools = plan->tools;
    const Compilation *compilation = tools->compilation;
    bool is_native = !compilation->is_portable && !compilation->isa;
    const char *flags = text_of("%s -DBE_DESCRIBES %s", for_cpu, is_native ? native.flags : "");
    add_build(plan, WAY_SERIAL, *instruction_sets, tools->cc, flags,
              preprocess(plan, tools->cc, flags, "serial"));
    if (is_native)
        add_cpu_builds(plan, native);
    for (size_t i = 0; i < COUNT_OF(instruction_sets) && !is_native; i++)
        if (!compilation->isa || same(compilation->isa, instruction_sets[i].name))
            add_cpu_builds(plan, instruction_sets[i]);
    if (plan->count == 1)
        return FAIL(error, EXIT_USAGE, "--isa %.80s: there is no such instruction set here",
                    compilation->isa);
    flags = text_of("-fopenmp -fsanitize=array-bounds -fvisibility=hidden %s",
                    plan->tried->signature.is_strict ? "-ffp-contract=off" : "");
    add_build(plan, WAY_OFFLOAD, *instruction_sets, tools->clang, flags,
              preprocess(plan, tools->clang, "", "offload"));
    return true;
}

static bool is_optional(const Build *build) {
    return build->way >= WAY_SIMD && build->way <= WAY_PRIVATE_SUMS;
}

/* A further way is left out if it changes nothing, or if OpenMP does not allow it. */
static bool compile_all(Plan *plan, const Engine *engine, Error *error) {
    const char *as_written = NULL;
    Tasks all = {0}, required = {0};
    tasks_add_all(&all, engine->tasks);
    for (Build *build = plan->builds; build < plan->builds + plan->count; build++) {
        const char *text = text_in_file(build->preprocessed);
        if (build->way != WAY_SERIAL)
            text = rewrite_directives(&plan->tried->directives, text, ways[build->way].style);
        if (!text)
            return FAIL(error, EXIT_USAGE,
                        "%s has other directives under your compiler than under clang, which "
                        "builds it for the GPU",
                        plan->tried->file);
        if (!write_text(file_of(plan, build->name, "i"), text))
            return FAIL(error, EXIT_FAILED, "cannot write in %s", plan->tools->folder);
        as_written = build->way == WAY_OPENMP ? text : as_written;
        if (!is_optional(build) || !as_written || !same(text, as_written))
            PUSH(all.items, all.count, build->compile);
        if (!is_optional(build))
            PUSH(required.items, required.count, build->compile);
    }
    tasks_run(all);
    return engine_finish(engine, error) &&
           toolchain_run(plan->tools, required, "does not compile with OpenMP", error);
}

static bool run_engine(Plan *plan, const Engine *engine, Error *error) {
    const Toolchain *tools = plan->tools;
    const Compilation *compilation = tools->compilation;
    const char *processor = compilation->is_portable ? "generic" : "native";
    Build *offload = &plan->builds[plan->count - 1];
    Task task = {.command = WORDS(text_of("%s/offload", engine->folder),
                                  compilation->wants_gpu ? "--function" : "--function-on-cpu",
                                  tools->folder, engine->folder, libdevice_find(&tools->llvm),
                                  processor, offload->object)};
    if (!task_run(&task)) {
        task_show(&task);
        return FAIL(error, EXIT_FAILED, "LLVM %s cannot prepare %s for the GPU; see above",
                    tools->llvm.version, plan->tried->file);
    }
    offload->object = file_of(plan, text_of("host-%s", processor), "o");
    for (LoopWay way = WAY_WATCHED; way <= WAY_NOISY; way++)
        PUSH(plan->builds, plan->count,
             (Build){way, NEEDS_NOTHING, ways[way].name,
                     .object = file_of(plan, ways[way].name, "o")});
    return true;
}

/* Its variables go to sections that the runtime can find. Both sides allocate from the engine's
 * pool: there a kernel can reach the memory, and the CPU need not fault it in for each call. */
static Task renaming_of(const Build *build) {
    const char *name = build->name;
    Task task = {.command =
                     WORDS("objcopy", build->object, "--wildcard", "--keep-global-symbol=be_*")};
    Words entries = WORDS("call", "set_up", "expose");
    for (size_t i = 0; i < entries.count; i++)
        words_add(&task.command, text_of("--redefine-sym=be_tried_%s=be_tried_%s_%s",
                                         entries.items[i], entries.items[i], name));
    Words sections = WORDS(".data", ".data.rel", ".data.rel.local");
    for (size_t i = 0; i < sections.count; i++)
        words_add(&task.command,
                  text_of("--rename-section=%s=be_data_%s", sections.items[i], name));
    words_add(&task.command, text_of("--rename-section=.bss=be_bss_%s", name));
    if (build->way == WAY_WATCHED)
        words_add(&task.command, "--redefine-sym=exit=be_tried_exit");
    if (build->way == WAY_SERIAL || build->way == WAY_WATCHED)
        return task;
    Words allocators =
        WORDS("malloc", "calloc", "aligned_alloc", "memalign", "posix_memalign", "realloc");
    for (size_t i = 0; i < allocators.count; i++)
        words_add(&task.command,
                  text_of("--redefine-sym=%s=__wrap_%s", allocators.items[i], allocators.items[i]));
    words_add(&task.command, "--redefine-sym=free=be_own_free");
    return task;
}

bool builds_make(const Toolchain *tools, TriedFile *tried, Words *objects, Error *error) {
    Plan plan = {tools, tried, .count = 0};
    Engine engine = engine_plan(&tools->llvm, tools->work);
    if (!plan_builds(&plan, error) ||
        !toolchain_run(tools, plan.preprocessing, "does not compile as C", error) ||
        !compile_all(&plan, &engine, error) || !run_engine(&plan, &engine, error))
        return false;
    Tasks renamings = {0};
    for (const Build *build = plan.builds; build < plan.builds + plan.count; build++) {
        if (build->compile && !build->compile->is_done)
            continue;
        tasks_add(&renamings, renaming_of(build));
        words_add(objects, build->object);
        PUSH(tried->builds, tried->build_count, (BuildName){build->way, build->needs, build->name});
    }
    return toolchain_run(tools, renamings, "cannot be made into a plug-in", error);
}
