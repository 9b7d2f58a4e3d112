#include "engine.h"

#include "cache.h"
#include "replay.h"

#include <inttypes.h>

static const char cache_kind[] = "engines", key_file[] = "key";

static const char *sources_folder(void) {
    return text_of("%s", path_of_resource("bench/commands/try/program").text);
}

/* By the sources' content, so that copies of one version share an engine. */
static uint64_t key_of(const Llvm *llvm) {
    uint64_t key = cache_mix(cache_mix(0, llvm->prefix), llvm->version);
    Words files = paths_matching(sources_folder(), "*.h");
    words_add_all(&files, paths_matching(sources_folder(), "offload/*.[ch]"));
    words_add_all(&files, paths_matching(sources_folder(), "device/*.[ch]"));
    for (size_t i = 0; i < files.count; i++)
        key = cache_mix(key, text_in_file(files.items[i]));
    return key;
}

static const char *configured(const Llvm *llvm, const char *option) {
    return first_line_from(WORDS(llvm->config, option), (Words){0});
}

static Words offload_command(const Llvm *llvm, const char *folder) {
    const char *libraries = configured(llvm, "--libdir");
    Words command = WORDS(llvm->clang, "-O1", "-w", "-std=c11", "-D_GNU_SOURCE", "-I",
                          configured(llvm, "--includedir"), "-L", libraries, "-Xlinker", "-rpath",
                          "-Xlinker", libraries, "-o", text_of("%s/offload", folder));
    words_add_all(&command, paths_matching(sources_folder(), "offload/*.c"));
    words_add_split(&command, configured(llvm, "--libs"));
    if (!same(configured(llvm, "--shared-mode"), "shared"))
        words_add_split(&command, text_of("%s -lstdc++", configured(llvm, "--system-libs")));
    words_add_split(&command, "-ldl -lm");
    return command;
}

static void add_runtime_part(Engine *engine, const Llvm *llvm, const char *name,
                             const char *flags) {
    Words command = WORDS(llvm->clang, text_of("%s/device/%s.c", sources_folder(), name), "-o",
                          text_of("%s/%s.bc", engine->folder, name));
    words_add_split(&command, "-std=c11 -O2 -Xclang -disable-llvm-passes -ffreestanding "
                              "-fno-math-errno -fno-stack-protector -emit-llvm -c");
    words_add_split(&command, flags);
    tasks_add(&engine->tasks, (Task){.command = command});
}

Engine engine_plan(const Llvm *llvm, const char *work) {
    static const char for_gpu[] = "--target=nvptx64-nvidia-cuda -march=sm_70 -Xclang "
                                  "-target-feature -Xclang +ptx63 -nogpulib "
                                  "-fconvergent-functions -fno-strict-aliasing";
    uint64_t key = key_of(llvm);
    Path kept;
    if (cache_find(cache_kind, key, NULL, &kept))
        return (Engine){.folder = text_of("%s", kept.text)};
    Engine engine = {.folder = folder_made_in(work, "engine"), .key = key};
    tasks_add(&engine.tasks, (Task){.command = offload_command(llvm, engine.folder)});
    add_runtime_part(&engine, llvm, "library", "-fPIC");
    add_runtime_part(&engine, llvm, "fortran", "-fPIC -fno-strict-aliasing");
    add_runtime_part(&engine, llvm, "team", for_gpu);
    add_runtime_part(&engine, llvm, "gangs", for_gpu);
    add_runtime_part(&engine, llvm, "hardware", for_gpu);
    return engine;
}

/* The key is written last, and so shows that the engine is whole. */
bool engine_finish(const Engine *engine, Error *error) {
    const Task *failed = tasks_failure(engine->tasks);
    if (failed) {
        task_show(failed);
        return FAIL(
            error, EXIT_FAILED,
            "%s cannot build the sources in %s; see above. BREAKEVEN_LLVM names another LLVM",
            failed->command.items[0], sources_folder());
    }
    if (engine->tasks.count > 0)
        write_text(text_of("%s/%s", engine->folder, key_file), text_of("%" PRIx64, engine->key));
    return true;
}

/* If that fails, it is only built again. */
void engine_keep(const char *work) {
    Path folder = path_join(work, "engine"), kept;
    ShortString key = file_value(path_join(folder.text, key_file).text, "");
    if (key.text[0])
        cache_store(cache_kind, strtoumax(key.text, NULL, 16), folder.text, &kept, &(Error){0});
}
