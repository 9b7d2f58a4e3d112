#include "regions.h"

#include "calls.h"
#include "commands/try/program/runtime/cuda.h"
#include "commands/try/program/runtime/findings.h"
#include "commands/try/program/runtime/libomp.h"
#include "commands/try/program/runtime/memory.h"
#include "watcher.h"

#include <dirent.h>
#include <unistd.h>

FunctionStudy breakeven_function;

static struct {
    const Problem *problem;
    RegionRunner *runner;
    void *const *arrays;
    void *result;
    int requested_team;
    const RegionCall *running;
} present;

const char *region_place(size_t region) {
    return basename(be_regions[region].place);
}

/* The engine has given up. A long jump cannot leave a team, so there the process ends. */
static void abandon_call(void) {
    const char *cause =
        present.running && !be_exchange->failure[0]
            ? refuse("%s: the loop %s", region_place((size_t)present.running->index),
                     present.running->findings->reason)
            : refuse("%s", be_exchange->failure);
    be_exchange->failure[0] = '\0';
    if (omp_get_level() == 0)
        call_abandon(cause);
    fprintf(stderr, "breakeven: %s\n", cause);
    _exit(EXIT_FAILED);
}

/* The engine takes its kernels from files, and leaves their machine code beside them. */
static void unpack_kernels(void) {
    char *folder = be_exchange->kernel_folder;
    snprintf(folder, sizeof be_exchange->kernel_folder, "%s/breakeven-kernels-XXXXXX",
             getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    if (!mkdtemp(folder))
        be_fail("cannot create a folder such as %s", folder);
    memcpy(be_exchange->work_folder, folder, strlen(folder) + 1);
    for (const LoopFile *file = loop_program.kernel_files; file->name; file++) {
        char path[sizeof be_exchange->kernel_folder + 64];
        size_t bytes = (size_t)(file->end - file->start);
        snprintf(path, sizeof path, "%s/%s", folder, file->name);
        FILE *out = fopen(path, "we");
        bool is_written = out && fwrite(file->start, 1, bytes, out) == bytes;
        if (!out || fclose(out) != 0 || !is_written)
            be_fail("cannot write %s", path);
    }
}

__attribute__((destructor)) static void delete_kernels(void) {
    DIR *folder = be_exchange ? opendir(be_exchange->work_folder) : NULL;
    if (!folder)
        return;
    for (const struct dirent *file; (file = readdir(folder));)
        unlinkat(dirfd(folder), file->d_name, 0);
    closedir(folder);
    rmdir(be_exchange->work_folder);
}

const char *regions_start(bool has_gpu) {
    static const double kernel_limit_s = 20;
    static LongString lack;
    if (be_exchange)
        return lack.text[0] ? lack.text : NULL;
    be_exchange_open();
    be_on_quit = abandon_call;
    be_exchange->tolerance = be_tried_value(LOOP_TOLERANCE);
    be_exchange->absolute = be_tried_value(LOOP_ABSOLUTE);
    be_exchange->kernel_limit_s = kernel_limit_s;
    const char *cause = loop_program.kernel_file_count > 0 ? call_guarded(unpack_kernels)
                                                           : "it was built for the CPU alone";
    if (!cause)
        cause = has_gpu ? call_guarded(be_cuda_start) : "there is no GPU";
    SET_TEXT(lack.text, "%s", cause ? cause : "");
    be_place_globals();
    return cause ? lack.text : NULL;
}

static void mark(size_t region, bool ends) {
    if (breakeven_function.mark)
        breakeven_function.mark(breakeven_function.context, region, ends);
}

int be_tried_mark(int directive, int begins) {
    const char *place = loop_program.directives[directive].place;
    if (watcher_mark(place, begins) || !breakeven_function.mark || omp_get_level() > 0)
        return begins;
    for (size_t region = 0; region < (size_t)be_region_count; region++)
        if (same(region_place(region), place)) {
            mark(region, !begins);
            break;
        }
    return begins;
}

void be_push_num_threads(const SourcePlace *place, int32_t thread, int32_t count);
void be_push_num_threads(const SourcePlace *place, int32_t thread, int32_t count) {
    (void)place, (void)thread;
    if (!present.running)
        present.requested_team = count;
}

/* No directive has an `if` by now. The set-up function's regions have no runner. */
void be_fork(int32_t index, void *arguments, int32_t is_parallel);
void be_fork(int32_t index, void *arguments, int32_t is_parallel) {
    (void)is_parallel;
    if (present.running || omp_get_level() > 0) {
        fork_team(be_regions[index].run, arguments, 1);
        return;
    }
    int team = present.requested_team > 0 ? present.requested_team : omp_get_max_threads();
    RegionCall call = {index,
                       &be_regions[index],
                       &be_exchange->loops[index],
                       arguments,
                       team,
                       team,
                       clocks_for(&be_regions[index])};
    present.requested_team = 0;
    present.running = &call;
    mark((size_t)index, false);
    (present.runner ? present.runner : be_run_on_cpu)(&call);
    mark((size_t)index, true);
    present.running = NULL;
}

static void call_offload_build(void) {
    static const LoopBuild *build;
    build = build ? build : build_of(WAY_OFFLOAD);
    call_function(present.problem, build, present.arrays, present.result);
}

const char *regions_call(const Problem *problem, RegionRunner *runner, void *const *arrays,
                         void *result) {
    present.problem = problem;
    present.runner = runner;
    present.arrays = arrays;
    present.result = result;
    const char *cause = call_guarded(call_offload_build);
    present.runner = NULL;
    present.running = NULL;
    return cause;
}

static struct {
    const Problem *problem;
    uint64_t key;
    void *arrays[LOOP_MAX_ARRAYS];
} pooled;

/* A smaller block would be pinned, and a kernel reads that slowly. */
static void allocate_arrays(void) {
    for (size_t a = 0; a < loop_program.array_count; a++) {
        be_pool_free(pooled.arrays[a]);
        pooled.arrays[a] = NULL;
    }
    for (size_t a = 0; a < loop_program.array_count; a++) {
        size_t bytes = pooled.problem->arrays[a].bytes;
        pooled.arrays[a] =
            be_pool_allocate(bytes > LEAST_MANAGED_BYTES ? bytes : LEAST_MANAGED_BYTES, 256, false);
        if (!pooled.arrays[a])
            call_abandon("out of memory");
    }
}

void *const *regions_arrays(const Problem *problem) {
    pooled.problem = problem;
    if (pooled.key != problem_key(problem))
        pooled.key = call_guarded(allocate_arrays) ? 0 : problem_key(problem);
    return pooled.key ? pooled.arrays : NULL;
}
