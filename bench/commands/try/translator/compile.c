#include "translator.h"

#include "core/sandbox/sandbox.h"
#include "support/host.h"
#include "support/macros.h"
#include "support/memory.h"
#include "support/names.h"
#include "support/process.h"
#include "support/random.h"
#include "toolchain.h"
#include "translate.h"
#include "workloads/workload.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_SOURCE_BYTES = 4 << 20, MAX_PREPROCESSED_BYTES = 64 << 20 };

typedef struct {
    Program program;
    Recipe recipe;
    CommandLine line;
    char *written[AS_CUDA + 1];
    size_t written_bytes[AS_CUDA + 1];
} Work;

/* A compiler's complaints are too long for an error, and are shown as they are. */
static bool finish(Process process, const char *meaning, Error *error) {
    ProcessEnd end = process_wait(process, error);
    if (end == PROCESS_FAILED)
        error_set(error, EXIT_USAGE, "%s", meaning);
    return end == PROCESS_DONE;
}

static bool enter_sandbox(Error *error) {
    return sandbox_enter(NULL, error);
}

/* This runs in the user's folder, where a flag such as -MD would write files. */
static bool run_on_source(Options compilation, const CommandLine *line, FILE *out, Error *error) {
    if (line->is_too_long)
        return FAIL(error, EXIT_USAGE, "CC or CFLAGS is too long");
    return finish(process_start_aloud(line->arguments, ".", out,
                                      compilation.no_sandbox ? NULL : enter_sandbox),
                  "it does not compile as C; see above", error);
}

static bool preprocess(Options compilation, CommandLine *line, char **text, Error *error) {
    const char *source = compilation.source;
    size_t bytes = 0;
    if (names_fortran(source))
        return FAIL(error, EXIT_USAGE,
                    "try reads C. Write the loop again in that, with its indices the other way "
                    "round; or call the Fortran from a plug-in");
    if (!file_read(source, MAX_SOURCE_BYTES, text, &bytes, error))
        return false;
    bool is_text = strlen(*text) == bytes && bytes == file_bytes(source);
    free(*text);
    *text = NULL;
    if (!is_text)
        return FAIL(error, EXIT_USAGE,
                    "it is no file of C in UTF-8; if it is in UTF-16, save it as UTF-8");
    FILE *out = tmpfile();
    if (!out)
        return FAIL(error, EXIT_FAILED, "cannot create a temporary file: %s", strerror(errno));
    old_toolchain_preprocess(source, line);
    bool done = run_on_source(compilation, line, out, error) &&
                file_read(short_string("/proc/self/fd/%d", fileno(out)).text,
                          MAX_PREPROCESSED_BYTES, text, &bytes, error);
    fclose(out);
    return done;
}

static void name_program(const char *source, Program *program) {
    const char *slash = strrchr(source, '/'), *file = slash ? slash + 1 : source,
               *dot = strrchr(file, '.');
    ShortString stem =
        name_for_files(short_string("%.*s", (int)(dot && dot > file ? dot - file : 48), file).text);
    bool is_taken = !stem.text[0];
    for (size_t i = 0; workload_built_in(i); i++)
        is_taken |= workload_built_in(i)->suite == SUITE_CLASSIC &&
                    same(stem.text, workload_built_in(i)->base.name);
    program->name = short_string("%s%.48s", is_taken ? "my-" : "", stem.text);
    program->file = place_of(program->signature.step->all.first);
    *strrchr(program->file.text, ':') = '\0';
}

static bool translate(Work *work, Error *error) {
    static const Dialect order[] = {AS_PARALLEL, AS_CUDA, AS_WRITTEN};
    unsigned writing_uses = 0;
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        Dialect dialect = order[i];
        Writer writer = {open_memstream(&work->written[dialect], &work->written_bytes[dialect]),
                         &work->program, .dialect = dialect};
        if (!writer.out)
            return FAIL_MEMORY(error);
        if (dialect == AS_WRITTEN)
            write_serial(&writer, writing_uses);
        else
            (dialect == AS_CUDA ? write_cuda : write_parallel)(&writer);
        writing_uses += writer.writing_uses;
        if (fclose(writer.out) != 0)
            return FAIL_MEMORY(error);
        if (writer.uses > LOOP_MAX_USES)
            return FAIL(error, EXIT_USAGE,
                        "its loops and statements use arrays more than the limit of %d times",
                        LOOP_MAX_USES);
    }
    return true;
}

static void mix(uint64_t *hash, const char *text, size_t bytes) {
    *hash = random_bits(*hash, memory_hash(text, bytes));
}

static bool mix_file(uint64_t *hash, Path path, Error *error) {
    char *content = NULL;
    size_t bytes = 0;
    bool read = file_read(path.text, MAX_PREPROCESSED_BYTES, &content, &bytes, error);
    if (read)
        mix(hash, content, bytes);
    free(content);
    return read;
}

/* Nodes may share a home folder, and what is built for one's processors may not suit another's. */
static bool hash_work(const Work *work, bool is_portable, uint64_t *hash, Error *error) {
    static const char *const headers[] = {"loop.h", "loop_cpu.h", "loop_gpu.cuh", "loop_cuda.cuh"};
    const char *devices = getenv("CUDA_VISIBLE_DEVICES");
    LongString machine = {""};
    gethostname(machine.text, sizeof machine.text / 2);
    APPEND(machine.text, " %s %s", host_cpu_model().text, devices ? devices : "all");
    mix(hash, machine.text, is_portable ? 0 : strlen(machine.text));
    for (size_t i = 0; i < COUNT_OF(work->written); i++)
        mix(hash, work->written[i], work->written_bytes[i]);
    for (size_t i = 0; i < work->recipe.job_count; i++)
        mix(hash, work->recipe.jobs[i].text, work->recipe.jobs[i].used);
    mix(hash, work->recipe.link.text, work->recipe.link.used);
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (!mix_file(hash,
                      path_join(path_of_resource("bench/commands/try/translator/include").text,
                                headers[i]),
                      error))
            return false;
    return mix_file(hash, old_toolchain_runtime(), error);
}

static bool find_cache(Path *folder, Error *error) {
    *folder = path_of_cache();
    return folder_create(folder->text, error) ||
           FAIL_WITHIN(error, "compiled loops are kept under XDG_CACHE_HOME, or else ~/.cache");
}

static bool write_files(const Work *work, const char *folder, Error *error) {
    for (size_t i = 0; i < COUNT_OF(work->written); i++) {
        Path path = path_join(folder, written_files[i]);
        FILE *out = NULL;
        if (!file_create(path.text, &out, error))
            return false;
        fwrite(work->written[i], 1, work->written_bytes[i], out);
        if (!file_close(out, path.text, error))
            return false;
    }
    return true;
}

/* All jobs run at once. Only the first to fail is heard, as the others would say the same. */
static bool run_recipe(const Recipe *recipe, const char *folder, Error *error) {
    Process processes[MAX_JOBS];
    bool done = true;
    for (size_t i = 0; i < recipe->job_count; i++)
        processes[i] = process_start_aloud(recipe->jobs[i].arguments, folder, stderr, NULL);
    for (size_t i = recipe->job_count; i-- > 0;) {
        processes[i].is_muted = !done;
        done &=
            finish(processes[i],
                   i == 0 && recipe->has_gpu_half ? "its loops do not compile for the GPU, where "
                                                    "they must be C++ as well as C; see above"
                                                  : "it does not compile; see above",
                   done ? error : &(Error){0});
    }
    return done && finish(process_start_aloud(recipe->link.arguments, folder, stderr, NULL),
                          "it does not link; see above", error);
}

static bool build(const Work *work, const char *cache, const char *plugin, Error *error) {
    Path folder = path_join(cache, "building-XXXXXX");
    if (!mkdtemp(folder.text))
        return FAIL(error, EXIT_FAILED,
                    "cannot write in %s: %s; set XDG_CACHE_HOME to another folder", cache,
                    strerror(errno));
    bool built = write_files(work, folder.text, error) &&
                 run_recipe(&work->recipe, folder.text, error) &&
                 (rename(path_join(folder.text, linked_file).text, plugin) == 0 ||
                  FAIL(error, EXIT_FAILED, "cannot write %s: %s", plugin, strerror(errno)));
    folder_delete(folder.text);
    return built;
}

static bool compile(Options compilation, const char *text, Work *work, Compiled *compiled,
                    Error *error) {
    Path cache;
    uint64_t hash = 0;
    if (!program_read(text, &work->program, error))
        return false;
    name_program(compilation.source, &work->program);
    compilation.is_strict = work->program.signature.is_strict;
    compilation.is_clang = strstr(text, "#define __clang__ ");
    if (!translate(work, error) || !old_toolchain_recipe(compilation, &work->recipe, error) ||
        !hash_work(work, compilation.is_portable, &hash, error) || !find_cache(&cache, error))
        return false;
    *compiled = (Compiled){
        path_join(cache.text,
                  short_string("%s-%016" PRIx64 ".so", work->program.name.text, hash).text),
        short_string("%s", work->program.signature.scalars[LOOP_SIZE].name->text)};
    if (path_exists(compiled->plugin.text))
        return true;
    fprintf(stderr, "Compiling for the CPU%s.\n", work->recipe.has_gpu_half ? " and the GPU" : "");
    return build(work, cache.text, compiled->plugin.text, error);
}

bool translator_is_chosen(void) {
    return getenv("BREAKEVEN_TRANSLATOR") != NULL;
}

bool translator_compile(const Compilation *asked, Compiled *compiled, Error *error) {
    Options compilation = {asked->source, asked->isa, asked->wants_gpu, asked->is_portable,
                           .no_sandbox = asked->no_sandbox};
    Work *work = calloc(1, sizeof *work);
    char *text = NULL;
    if (!work)
        return FAIL_MEMORY(error);
    bool done = preprocess(compilation, &work->line, &text, error);
    old_toolchain_check_syntax(compilation.source, &work->line);
    done = (done && run_on_source(compilation, &work->line, stderr, error)) ||
           FAIL_WITHIN(error, "%s", compilation.source);
    done = done && compile(compilation, text, work, compiled, error);
    program_free(&work->program);
    for (size_t i = 0; i < COUNT_OF(work->written); i++)
        free(work->written[i]);
    free(work);
    free(text);
    return done;
}
