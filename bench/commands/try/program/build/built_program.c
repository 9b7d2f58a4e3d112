/* Takes the builds from the cache, or has them made by a process in the sandbox. */
#include "built_program.h"

#include "all_builds.h"
#include "cache.h"
#include "core/machine/threads.h"
#include "core/sandbox/confined_run.h"
#include "engine.h"
#include "inputs.h"
#include "journal.h"
#include "support/host.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static const char cache_kind[] = "programs", product_name[] = "builds";

/* These differ from one terminal or run to the next. The build does not get them, so it cannot
 * depend on them. A project's own build may have a use for more of them than a compiler has. */
static bool is_withheld(const BuildRequest *request, const char *variable) {
    return fits(variable,
                "_=* OLDPWD=* PWD=* SHLVL=* TMPDIR=* COLUMNS=* LINES=* DISPLAY=* WINDOW=* "
                "WINDOWID=* STY=* TMUX* SSH_C* SSH_TTY=* GPG_TTY=* TERM_* XDG_SESSION*") ||
           (!request->command &&
            fits(variable, "SLURM_* PBS_* LSB_* OMP_* GOMP_* KMP_* CUDA_VISIBLE_DEVICES=*"));
}

typedef struct {
    const BuildRequest *request;
    const char *work;
    Error *error; /* in shared memory */
} BuildJob;

static uint64_t key_of(const BuildRequest *request) {
    uint64_t key = 0;
    for (char **variable = environ; *variable; variable++)
        if (!is_withheld(request, *variable))
            key += cache_mix(0, *variable);
    key = cache_mix(key, path_of_link("/proc/self/cwd").text);
    key = cache_mix(key, path_of_program().text);
    for (size_t i = 0; i < request->source_count; i++)
        key = cache_mix(key, request->sources[i]);
    if (request->options)
        key = cache_mix(key, request->options);
    if (request->command)
        key = cache_mix(cache_mix(key, request->command), request->program);
    /* Nodes may share a home folder, and what is built for one's processor may not suit another's.
     */
    const Processor *level = processor_here();
    key = cache_mix(cache_mix(key, host_cpu_model().text), level ? level->name : "");
    return cache_mix(key, request->save ? "portable" : "native");
}

static void prepare_environment(const Site *site) {
    Words variables = words_from((const char *const *)environ);
    for (size_t i = 0; i < variables.count; i++)
        if (is_withheld(site->request, variables.items[i]))
            unsetenv(text_of("%.*s", (int)strcspn(variables.items[i], "="), variables.items[i]));
    setenv("PWD", site->here, 1);
    setenv("TMPDIR", site->work, 1);
    setenv("CCACHE_DISABLE", "1", 1); /* a compiler that does not run cannot be seen */
    /* A program may print __DATE__ and __TIME__, so all its builds get the same. */
    setenv("SOURCE_DATE_EPOCH", text_of("%lld", (long long)time(NULL)), 0);
}

static int build_in_own_process(void *context) {
    const BuildJob *job = context;
    Site site = {.request = job->request,
                 .here = realpath(".", NULL),
                 .work = job->work,
                 .product = text_of("%s/product/%s", job->work, product_name)};
    site.processors = processors_to_build_for(job->request->save, &site.processor_count);
    if (!site.here) {
        error_set(job->error, EXIT_FAILED, "the current folder is gone: %s", strerror(errno));
        return EXIT_FAILED;
    }
    threads_start(0); /* which frees this process from the one CPU that OMP_PROC_BIND gave it */
    prepare_environment(&site);
    path_exists(path_of_program().text); /* which makes breakeven itself one of the inputs */
    bool is_made = (job->request->make ? job->request->make : make_all_builds)(&site, job->error);
    return is_made ? EXIT_DONE : EXIT_FAILED;
}

static int do_nothing(void *unused) {
    (void)unused;
    return EXIT_DONE;
}

/* The sandbox is how a build is watched, so it is used wherever it works. */
static bool choose_sandbox(const BuildRequest *request, const char *work, bool *is_used,
                           Error *error) {
    RunOutcome outcome;
    *is_used =
        confined_run(&(ConfinedRun){.function = do_nothing, .work_folder = work}, &outcome, error);
    if (*is_used || !request->no_sandbox || error->status == EXIT_STOPPED)
        return *is_used;
    return !request->command ||
           FAIL(error, EXIT_FAILED,
                "--build follows the build's commands with ptrace, which does not work here. Name "
                "the program's sources instead, or --save it on another machine");
}

static bool build_in(const BuildRequest *request, const char *work, const char *cache,
                     Error *error) {
    static const Observer observer = {journal_note_exec, inputs_note};
    Path product = path_join(work, "product");
    bool uses_sandbox = false;
    if (!choose_sandbox(request, work, &uses_sandbox, error) ||
        !folder_create(path_join(product.text, product_name).text, error) ||
        (uses_sandbox && !inputs_start(product.text, work, cache, error)))
        return false;
    journal_place_in(work);
    BuildJob job = {
        request, work,
        mmap(NULL, sizeof(Error), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    if (job.error == MAP_FAILED)
        return FAIL_MEMORY(error);
    error_set(job.error, EXIT_FAILED, "the process that builds the program was killed");
    ConfinedRun run = {.function = build_in_own_process,
                       .context = &job,
                       .work_folder = work,
                       .observer = &observer,
                       .no_sandbox = !uses_sandbox};
    RunOutcome outcome;
    bool has_run = confined_run(&run, &outcome, error);
    if (has_run && outcome.status != 0)
        *error = *job.error;
    munmap(job.error, sizeof(Error));
    if (has_run)
        engine_keep(work);
    return has_run && outcome.status == 0;
}

bool build_or_find(const BuildRequest *request, Path *product, Error *error) {
    Path cache, entry;
    if (!cache_prepare(&cache, error))
        return false;
    uint64_t key = key_of(request);
    if (!cache_find(cache_kind, key, inputs_are_unchanged, &entry)) {
        WorkFolder work;
        bool is_built =
            work_folder_create(&work, error) &&
            build_in(request, work.path.text, cache.text, error) &&
            cache_store(cache_kind, key, path_join(work.path.text, "product").text, &entry, error);
        work_folder_delete(&work);
        if (!is_built)
            return false;
    }
    *product = path_join(entry.text, product_name);
    return true;
}

bool program_build(const BuildRequest *request, BuiltProgram *built, Error *error) {
    Path stored;
    if ((request->save && !saved_check_folder(request->save, error)) ||
        !build_or_find(request, &stored, error))
        return false;
    if (!request->save)
        return stored_open(stored.text, built, error);
    return saved_write(stored.text, request->save, error) &&
           program_open_saved(request->save, built, error);
}
