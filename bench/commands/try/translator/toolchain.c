#include "toolchain.h"

#include "build_facts.h"
#include "support/macros.h"
#include "writer.h"

#include <stdlib.h>
#include <unistd.h>

const char *const written_files[] = {
    [AS_WRITTEN] = "serial.c", [AS_PARALLEL] = "parallel.c", [AS_CUDA] = "kernels.cu"};
const char linked_file[] = "plugin.so";

static const struct {
    const char *name, *flags;
} isas[] = {
    {"baseline", ""},
#if defined(__x86_64__)
    {"avx2", "-mavx2 -mfma -mbmi -mbmi2 -mpopcnt -mtune=haswell"},
    {"avx512", "-mavx2 -mfma -mbmi -mbmi2 -mpopcnt -mavx512f -mavx512vl -mavx512bw -mavx512dq "
               "-mtune=skylake-avx512 -mprefer-vector-width=512"},
#endif
};

#if defined(__x86_64__)
static const char native[] = "-march=native -mprefer-vector-width=512";
#else
static const char native[] = "-mcpu=native";
#endif

/* Sums may be reordered, and glibc declares its vector functions; NaN and infinity keep their
 * meaning. */
static const char fast[] = "-ffp-contract=fast -fassociative-math -fno-signed-zeros "
                           "-fno-trapping-math -D__FAST_MATH__ -DLOOP_FAST";

static void add_bytes(CommandLine *line, const char *text, size_t length) {
    line->is_too_long |= line->count == MAX_ARGUMENTS || line->used + length >= sizeof line->text;
    if (line->is_too_long)
        return;
    line->arguments[line->count++] = memcpy(line->text + line->used, text, length);
    line->used += length + 1;
}

static void add(CommandLine *line, const char *argument) {
    add_bytes(line, argument, strlen(argument));
}

static void add_words(CommandLine *line, const char *words) {
    for (size_t length = 0; (length = strcspn(words += strspn(words, " \t"), " \t"));
         words += length)
        add_bytes(line, words, length);
}

static const char *setting(const char *variable, const char *otherwise) {
    const char *value = getenv(variable);
    return value && value[strspn(value, " \t")] ? value : otherwise;
}

static void start_c(CommandLine *line, const char *flags) {
    *line = (CommandLine){0};
    add_words(line, setting("CC", "cc"));
    add_words(line, "-std=gnu11 -D_GNU_SOURCE= -DNDEBUG -U_FORTIFY_SOURCE");
    add_words(line, flags);
}

static void start_on_source(const char *source, const char *flags, CommandLine *line) {
    start_c(line, flags);
    add_words(line, setting("CFLAGS", ""));
    add_words(line, "-x c");
    add(line, *source == '-' || *source == '@' ? path_join(".", source).text : source);
}

void old_toolchain_preprocess(const char *source, CommandLine *line) {
    start_on_source(source, "-fopenmp -E -dD -dI", line);
}

/* What C merely frowns on here, C++ would refuse, and with a worse message. */
void old_toolchain_check_syntax(const char *source, CommandLine *line) {
    start_on_source(source,
                    "-fsyntax-only -Wno-unknown-pragmas -Werror=implicit-function-declaration "
                    "-Werror=implicit-int -Werror=incompatible-pointer-types",
                    line);
}

Path old_toolchain_runtime(void) {
    return path_of_companion("libbreakeven_translated.a");
}

static CommandLine *add_job(Recipe *recipe, const char *object) {
    add(&recipe->link, object);
    return &recipe->jobs[recipe->job_count++];
}

static void end_job(CommandLine *line, Dialect dialect, const char *object) {
    add(line, "-I");
    add(line, path_of_resource("bench/commands/try/translator/include").text);
    add_words(line, short_string("-w -c %s -o %s", written_files[dialect], object).text);
}

static void add_c_job(Recipe *recipe, Dialect dialect, const char *name, const char *flags,
                      const char *more_flags) {
    ShortString object = short_string("%s.o", name);
    CommandLine *line = add_job(recipe, object.text);
    start_c(line, "-fPIC -fvisibility=hidden -fno-math-errno -ffp-contract=off");
    /* Ours come after, so that an -O2 or a -march meant for other builds cannot slow the CPU. */
    if (!strstr(flags, "-DLOOP_CHECKED"))
        add_words(line, setting("CFLAGS", ""));
    add_words(line, flags);
    add_words(line, more_flags);
    add_words(line, short_string("-DLOOP_BUILD=loop_%s", name).text);
    end_job(line, dialect, object.text);
}

static Path find_nvcc(void) {
    Path found = {""};
    SET_TEXT(found.text, "%s", setting("CUDACXX", ""));
    if (!found.text[0])
        found = path_join(setting("CUDAToolkit_ROOT", ""), "bin/nvcc");
    if (!found.text[0])
        found = path_of_command("nvcc", true);
    static const char usual[] = "/usr/local/cuda/bin/nvcc";
    return found.text[0] || access(usual, X_OK) != 0 ? found : path_join("/", usual + 1);
}

static void add_architectures(CommandLine *line, bool is_portable) {
    const char *list = setting("CUDAARCHS", "");
    size_t count = line->count;
    for (size_t length = 0; *(list += strcspn(list, "0123456789")); list += length) {
        length = strspn(list, "0123456789");
        add(line, short_string("-gencode=arch=compute_%.*s,code=[sm_%.*s,compute_%.*s]",
                               (int)length, list, (int)length, list, (int)length, list)
                      .text);
    }
    if (line->count == count)
        add_words(line, is_portable ? "-arch=all-major --threads=0" : "-arch=native");
}

static void start_nvcc(CommandLine *line, const char *nvcc) {
    add(line, nvcc);
    add(line, "-Wno-deprecated-gpu-targets");
    if (setting("CUDAHOSTCXX", NULL)) {
        add(line, "-ccbin");
        add(line, setting("CUDAHOSTCXX", ""));
    }
}

static void add_cuda_job(Recipe *recipe, const char *nvcc, Options compilation) {
    CommandLine *line = add_job(recipe, "kernels.o");
    start_nvcc(line, nvcc);
    add_words(line, "-std=c++17 -O2 -DNDEBUG "
                    "-Xcompiler=-fPIC,-fvisibility=hidden,-Wno-narrowing");
    add_words(line, compilation.is_strict ? "-fmad=false" : "");
    add_architectures(line, compilation.is_portable);
    end_job(line, AS_CUDA, "kernels.o");
}

static bool add_parallel_jobs(Recipe *recipe, Options compilation, Error *error) {
    LongString flags = {""};
    APPEND(flags.text, "-O3 -fopenmp %s", compilation.is_strict ? "" : fast);
    size_t count = recipe->job_count;
    for (size_t i = 0; i < COUNT_OF(isas); i++)
        if (compilation.isa ? same(compilation.isa, isas[i].name) : compilation.is_portable)
            add_c_job(recipe, AS_PARALLEL, recipe->job_count == count ? "usual" : isas[i].name,
                      flags.text, isas[i].flags);
    if (recipe->job_count == count && compilation.isa)
        return FAIL(error, EXIT_USAGE, "--isa %.80s: there is no such instruction set here",
                    compilation.isa);
    if (recipe->job_count == count)
        add_c_job(recipe, AS_PARALLEL, "usual", flags.text, native);
    return true;
}

/* OpenMP is not linked: the plug-in takes the program's own, and so shares its threads. */
bool old_toolchain_recipe(Options compilation, Recipe *recipe, Error *error) {
    Path nvcc = compilation.wants_gpu ? find_nvcc() : (Path){""};
    CommandLine *link = &recipe->link;
    recipe->has_gpu_half = nvcc.text[0];
    if (recipe->has_gpu_half) {
        start_nvcc(link, nvcc.text);
        add_cuda_job(recipe, nvcc.text, compilation);
    } else {
        add_words(link, setting("CC", "cc"));
    }
    if (!add_parallel_jobs(recipe, compilation, error))
        return false;
    /* Left alone, clang does not report a read that a write to the same place follows. */
    add_c_job(recipe, AS_PARALLEL, "checked", "-O1 -fsanitize=thread,bounds -DLOOP_CHECKED",
              compilation.is_clang ? "-mllvm -tsan-instrument-read-before-write" : "");
    bool is_native = !compilation.is_portable && !compilation.isa;
    add_c_job(recipe, AS_WRITTEN, "serial", "-O3", is_native ? native : "");
    add(link, old_toolchain_runtime().text);
    add_words(link, "-shared -Xlinker --undefined=breakeven_plugin -Xlinker --gc-sections");
    add_words(link, setting("LDLIBS", ""));
    add_words(link, short_string("-lm -o %s", linked_file).text);
    bool is_too_long = link->is_too_long;
    for (size_t i = 0; i < recipe->job_count; i++)
        is_too_long |= recipe->jobs[i].is_too_long;
    return !is_too_long || FAIL(error, EXIT_USAGE, "CC, CFLAGS or LDLIBS is too long");
}
