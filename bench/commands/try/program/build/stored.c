#include "stored.h"

#include "commands/try/program/exchange.h"
#include "support/host.h"
#include "support/macros.h"
#include "support/process.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FORMAT = 1 };
static const char description[] = "program.txt", format_key[] = "breakeven program format:";

#if defined(__x86_64__)
static const Processor native = {"native", "-march=native"};
static const Processor portable[] = {{"x86-64-v4", "-march=skylake-avx512"},
                                     {"x86-64-v3", "-march=haswell"}};
#else
static const Processor native = {"native", "-mcpu=native"};
static const Processor portable[] = {{"generic", ""}};
#endif

const Processor *processors_to_build_for(bool is_portable, size_t *count) {
    *count = is_portable ? COUNT_OF(portable) : 1;
    return is_portable ? portable : &native;
}

const Processor *processor_here(void) {
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return NULL;
    if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512dq"))
        return &portable[1];
#endif
    return &portable[0];
}

Path stored_build(const char *folder, const char *kind, const Processor *processor_or_null) {
    return path_join(folder, processor_or_null
                                 ? short_string("%s-%s", kind, processor_or_null->name).text
                                 : kind);
}

bool stored_describe(const char *folder, const StoredFacts *facts, const Processor *processors,
                     size_t count, Error *error) {
    Path path = path_join(folder, description);
    FILE *out = NULL;
    if (!file_create(path.text, &out, error))
        return false;
    fprintf(out, "%s %d\nname: %s\narchitecture: %s\nlibdevice: %s\nbuilt with: %s\n", format_key,
            FORMAT, facts->name.text, host_architecture().text, facts->has_libdevice ? "yes" : "no",
            facts->built_with.text);
    fprintf(out, "exchange version: %d\n", EXCHANGE_VERSION);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "tuned for %s with: %s\n", processors[i].name, facts->tuned_with[i].text);
    return file_close(out, path.text, error);
}

static ShortString fact(const char *folder, const char *key) {
    return file_value(path_join(folder, description).text, key);
}

bool stored_is_in(const char *folder) {
    return fact(folder, format_key).text[0];
}

/* The loader's first complaint about a program, or "". */
static LongString what_it_lacks(const char *program, const char *spare_or_null) {
    LongString lack = {""};
    char line[1024];
    FILE *out = tmpfile();
    if (!out)
        return lack;
    static const char script[] =
        "LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH${1:+:}}$1 LC_ALL=C ldd \"$0\" 2>&1";
    process_run((const char *[]){"/bin/sh", "-c", script, program, spare_or_null, NULL}, out,
                &(Error){0});
    rewind(out);
    while (!lack.text[0] && fgets(line, sizeof line, out)) {
        const char *start = line + strspn(line, "\t "), *version = strstr(line, "version `");
        if (strstr(line, "=> not found"))
            APPEND(lack.text, "%.*s", (int)strcspn(start, " "), start);
        else if (version && strstr(line, "not found"))
            APPEND(lack.text, "%.*s", (int)strcspn(version + 9, "'"), version + 9);
    }
    fclose(out);
    return lack;
}

/* This machine's own libraries come first, as its MPI or its driver may need newer ones than ours.
 */
static bool choose_libraries(const char *folder, BuiltProgram *built, Error *error) {
    const char *programs[] = {built->as_built.text, built->offload.text};
    Path spare = path_join(folder, SPARE_LIBRARIES);
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        if (!what_it_lacks(programs[i], NULL).text[0])
            continue;
        LongString lack = what_it_lacks(programs[i], spare.text);
        if (lack.text[0])
            return FAIL(error, EXIT_FAILED,
                        "the program needs %s, which is not found here. Load the modules, or set "
                        "the LD_LIBRARY_PATH, that it runs with",
                        lack.text);
        built->library_folder = spare;
    }
    return true;
}

/* An archive or a scheduler's file transfer may have dropped the permission. */
static bool find_build(const char *folder, const char *kind, const Processor *processor,
                       Path *path) {
    struct stat status;
    *path = stored_build(folder, kind, processor);
    if (!path_exists(path->text))
        *path = stored_build(folder, kind, NULL);
    if (stat(path->text, &status) != 0) {
        *path = (Path){""};
        return false;
    }
    return access(path->text, X_OK) == 0 || chmod(path->text, status.st_mode | S_IXUSR) == 0;
}

bool stored_open(const char *folder, BuiltProgram *built, Error *error) {
    *built = (BuiltProgram){.name = fact(folder, "name:")};
    if (!realpath(folder, built->kernel_folder.text))
        return FAIL(error, EXIT_USAGE, "cannot open %s: %s", folder, strerror(errno));
    folder = built->kernel_folder.text;
    if (strtol(fact(folder, format_key).text, NULL, 10) > FORMAT ||
        strtol(fact(folder, "exchange version:").text, NULL, 10) > EXCHANGE_VERSION)
        return FAIL(error, EXIT_USAGE, "a newer breakeven saved it, and is needed to run it");
    ShortString architecture = fact(folder, "architecture:");
    if (architecture.text[0] && !same(architecture.text, host_architecture().text))
        return FAIL(error, EXIT_USAGE, "it was built for %s, and this machine is %s",
                    architecture.text, host_architecture().text);
    const Processor *processor =
        path_exists(stored_build(folder, BUILD_OFFLOAD, &native).text) ? &native : processor_here();
    if (!processor)
        return FAIL(error, EXIT_USAGE, "a saved program needs a processor with AVX2");
    if (!architecture.text[0] || !find_build(folder, BUILD_AS_BUILT, processor, &built->as_built) ||
        !find_build(folder, BUILD_OFFLOAD, processor, &built->offload))
        return FAIL(error, EXIT_USAGE, "files are missing from %s, or may not be run", folder);
    if (!find_build(folder, BUILD_TUNED, processor, &built->tuned))
        built->tuned = (Path){""};
    SET_TEXT(built->built_with.text, "%s", fact(folder, "built with:").text);
    SET_TEXT(built->tuned_with.text, "%s",
             fact(folder, short_string("tuned for %s with:", processor->name).text).text);
    built->lacks_libdevice = !same(fact(folder, "libdevice:").text, "yes");
    return choose_libraries(folder, built, error);
}

bool copy_files(const char *from, const char *to, Error *error) {
    return process_run((const char *[]){"cp", "-RL", "--", from, to, NULL}, stderr, error) ==
           PROCESS_DONE;
}
