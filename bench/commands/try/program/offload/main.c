/* Turns a whole program's unoptimised bitcode into its host half and a kernel for each region.
 *
 * usage: offload [FORM] FOLDER DEVICE_FOLDER LIBDEVICE PROCESSOR,... FILE.bc... [-- FILE.bc...]
 *
 * DEVICE_FOLDER has a NAME.bc for each ../device/NAME.c. LIBDEVICE is the CUDA toolkit's
 * libdevice.10.bc, or "". Files after -- are members of static libraries, and so are linked only if
 * they are needed. It writes host-PROCESSOR.o and kernel-REGION-MAPPING.ptx in FOLDER.
 *
 * With the FORM --function it writes watched.o and noisy.o too (function.h), and with
 * --function-on-cpu it leaves out the kernels. */
#include "function.h"
#include "host.h"
#include "isolate.h"
#include "kernels.h"
#include "regions.h"
#include "spreading.h"
#include "tracing.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FOLDER = 1, DEVICE_FOLDER, LIBDEVICE, PROCESSORS, FIRST_FILE };

static bool defines_any(Module program, Values symbols) {
    FOR_EACH (symbol, symbols) {
        Value wanted = LLVMIsAFunction(symbol) ? LLVMGetNamedFunction(program, name_of(symbol))
                                               : LLVMGetNamedGlobal(program, name_of(symbol));
        LLVMLinkage linkage = LLVMGetLinkage(symbol);
        if (wanted && LLVMIsDeclaration(wanted) && !LLVMIsDeclaration(symbol) &&
            linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage &&
            linkage != LLVMAvailableExternallyLinkage)
            return true;
    }
    return false;
}

static bool is_needed(Module program, Module member) {
    /* C++'s constructors are often aliases. */
    for (Value alias = LLVMGetFirstGlobalAlias(member); alias;
         alias = LLVMGetNextGlobalAlias(alias)) {
        Value wanted = LLVMGetNamedFunction(program, name_of(alias));
        if (wanted && LLVMIsDeclaration(wanted))
            return true;
    }
    return defines_any(program, functions_of(member)) || defines_any(program, globals_of(member));
}

static Module link_program(char **files) {
    Module program = module_read(*files++);
    for (; *files && strcmp(*files, "--") != 0; files++)
        module_link(program, module_read(*files));
    if (!LLVMGetNamedFunction(program, "main")) /* it may be in a library */
        LLVMAddFunction(program, "main", LLVMFunctionType(i32_type, NULL, 0, true));

    Module *members = NULL;
    size_t count = 0;
    for (files += *files != NULL; *files; files++) {
        members = grow(members, count, sizeof(Module));
        members[count++] = module_read(*files);
    }
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = 0; i < count; i++)
            if (members[i] && is_needed(program, members[i])) {
                module_link(program, members[i]);
                members[i] = NULL;
                has_grown = true;
            }
    }
    free(members);
    FOR_EACH (global, globals_of(program))
        if (!*name_of(global))
            set_name(global, "be_unnamed");
    return program;
}

static struct {
    int running;
    pid_t *required; /* the jobs whose failure is the whole build's */
    size_t required_count;
} jobs;

static void finish_job(void) {
    int status = 0;
    pid_t job = wait(&status);
    jobs.running--;
    for (size_t i = 0; i < jobs.required_count; i++)
        if (jobs.required[i] == job && status != 0)
            die("LLVM cannot compile the program for the CPU");
}

/* True in the new process, which must then exit. */
static bool start_job(bool is_required) {
    cpu_set_t cpus;
    int cpu_count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
    if (jobs.running >= cpu_count)
        finish_job();
    pid_t job = fork();
    if (job < 0)
        die("cannot start a process");
    jobs.running++;
    if (is_required)
        *ADD_TO(jobs.required, jobs.required_count) = job;
    return job == 0;
}

/* A kernel that cannot be written is missed when its region runs. What LLVM said is kept for that.
 */
static _Noreturn void write_kernel(const Program *program, size_t index, Mapping mapping,
                                   Module regions, GpuLibraries libraries, const char *folder) {
    const char *stem = format_text("%s/" KERNEL_NAME_FORMAT, folder, (int)index, (int)mapping);
    const char *log = format_text("%s.log", stem);
    dup2(open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), STDERR_FILENO);
    kernel_write(program, index, mapping, regions, libraries, stem);
    unlink(log);
    _Exit(EXIT_SUCCESS);
}

static void start_function(Module module, const char *folder, const char *processor) {
    function_prune(module);
    if (start_job(true)) {
        function_write_watched(module, format_text("%s/watched.o", folder));
        _Exit(EXIT_SUCCESS);
    }
    if (start_job(true)) {
        function_write_noisy(module, processor, format_text("%s/noisy.o", folder));
        _Exit(EXIT_SUCCESS);
    }
    function_remove_hooks(module);
}

static void start_kernels(const Program *program, Module regions, char **argv) {
    GpuLibraries libraries = {module_read(format_text("%s/team.bc", argv[DEVICE_FOLDER])),
                              module_read(format_text("%s/hardware.bc", argv[DEVICE_FOLDER])),
                              *argv[LIBDEVICE] ? module_read(argv[LIBDEVICE]) : NULL};
    module_link(libraries.team, module_read(format_text("%s/gangs.bc", argv[DEVICE_FOLDER])));
    for (size_t i = 0; i < program->region_count; i++)
        for (Mapping mapping = MAP_PLAIN; mapping < MAPPINGS; mapping++)
            if (!program->regions[i].obstacle &&
                spreading_has_kernel(&program->regions[i], mapping) && start_job(false))
                write_kernel(program, i, mapping, regions, libraries, argv[FOLDER]);
}

int main(int argc, char **argv) {
    const char *form = argc > 1 && starts_with(argv[1], "--function") ? argv[1] : "";
    argc -= *form != '\0';
    argv += *form != '\0';
    if (argc <= FIRST_FILE)
        die("usage: offload [FORM] FOLDER DEVICE_FOLDER LIBDEVICE PROCESSORS FILE.bc...");
    ir_start();
    Program program = {*form != '\0', .host = link_program(argv + FIRST_FILE)};
    if (*form)
        start_function(program.host, argv[FOLDER], argv[PROCESSORS]);
    regions_find(&program);
    Module regions =
        isolate_regions(&program, module_read(format_text("%s/library.bc", argv[DEVICE_FOLDER])),
                        module_read(format_text("%s/fortran.bc", argv[DEVICE_FOLDER])));
    Module traced = LLVMCloneModule(regions);
    tracing_instrument(&program, traced);
    kernels_prepare(&program, regions);
    host_prepare(&program, traced);

    for (char *processor = NULL; (processor = strsep(&argv[PROCESSORS], ","));)
        if (start_job(true)) {
            host_write(&program, processor, argv[FOLDER]);
            _Exit(EXIT_SUCCESS);
        }
    if (strcmp(form, "--function-on-cpu") != 0)
        start_kernels(&program, regions, argv);
    while (jobs.running > 0)
        finish_job();
    return EXIT_SUCCESS;
}
