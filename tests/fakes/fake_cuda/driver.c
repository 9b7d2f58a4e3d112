/* A libcuda.so.1 for a machine with no GPU. In place of a kernel's PTX it compiles the bitcode
 * beside that for the CPU, with the clang in FAKE_CUDA_CLANG or else Debian's newest.
 *
 * FAKE_CUDA=wrong:N makes kernel N do nothing, fault:N makes it fail, and hang:N makes it not end.
 * only:M refuses all kernels but the plain ones and those of mapping M.
 * slow-close adds half a second to the end of the process.
 * FAKE_CUDA_CACHE names a folder in which it keeps compiled kernels for other processes.
 */
#include "grid.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"

enum {
    SUCCESS,
    NO_MEMORY = 2,
    NO_CONTEXT = 201,
    INVALID_PTX = 218,
    NOT_READY = 600,
    ILLEGAL_ADDRESS = 700,
    TOO_LARGE = 720
};
enum { MULTIPROCESSORS = 3 };

typedef struct {
    void *library;
    int number;
} Kernel;

static int forced_status;
static struct {
    void *to;
    const void *from;
    size_t bytes;
} download; /* it waits for the kernel */

__attribute__((destructor)) static void close_gpu(void) {
    const char *chosen = getenv("FAKE_CUDA");
    if (chosen && strcmp(chosen, "slow-close") == 0)
        usleep(500000);
}

int cuInit(unsigned flags) {
    return SUCCESS;
}

int cuGetErrorString(int status, const char **text) {
    *text = status == ILLEGAL_ADDRESS ? "an illegal memory access was encountered"
                                      : "the stand-in has failed";
    return SUCCESS;
}

int cuDeviceGet(int *device, int number) {
    *device = number;
    return SUCCESS;
}

/* It has every ability, and compute capability 9. */
int cuDeviceGetAttribute(int *value, int attribute, int device) {
    *value = attribute == 16 ? MULTIPROCESSORS : 9;
    return SUCCESS;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
    return SUCCESS;
}

int cuCtxGetDevice(int *device) {
    return NO_CONTEXT;
}

int cuCtxSetCurrent(void *context) {
    return SUCCESS;
}

int cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes) {
    *free_bytes = *total_bytes = (size_t)8 << 30;
    return SUCCESS;
}

/* It fails, as the real one does, unless all the pages exist. */
int cuMemHostRegister_v2(void *memory, size_t bytes, unsigned flags) {
    return msync(memory, bytes, MS_ASYNC) == 0 ? SUCCESS : NO_MEMORY;
}

int cuMemAlloc_v2(void **memory, size_t bytes) {
    *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                   -1, 0);
    return *memory == MAP_FAILED ? NO_MEMORY : SUCCESS;
}

int cuMemAllocManaged(void **memory, size_t bytes, unsigned flags) {
    return cuMemAlloc_v2(memory, bytes);
}

int cuMemFree_v2(void *memory) {
    return SUCCESS;
}

int cuMemsetD8_v2(void *memory, unsigned char value, size_t bytes) {
    memset(memory, value, bytes);
    return SUCCESS;
}

/* A stream is one of the harness's fake device. */
static void tell_device(void *stream, const char *name) {
    void (*function)(void) = NULL;
    *(void **)&function = stream ? dlsym(RTLD_DEFAULT, name) : NULL;
    if (function)
        function();
}

int cuMemcpyAsync(void *to, const void *from, size_t bytes, void *stream) {
    tell_device(stream, "fake_catch_up");
    memcpy(to, from, bytes);
    tell_device(stream, "fake_hide_memory");
    return SUCCESS;
}

int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes, void *stream) {
    memcpy(to, from, bytes);
    return SUCCESS;
}

int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes, void *stream) {
    tell_device(stream, "fake_catch_up");
    download.to = to;
    download.from = from;
    download.bytes = bytes;
    return SUCCESS;
}

int cuMemPrefetchAsync(void *memory, size_t bytes, int device, void *stream) {
    return SUCCESS;
}

static char compiled[8 << 20];
static size_t compiled_bytes;

int cuLinkCreate_v2(unsigned count, int *options, void **values, void **linker) {
    return SUCCESS;
}

static bool is_refused(const char *ptx) {
    const char *chosen = getenv("FAKE_CUDA"), *mapping = strrchr(ptx, '-') + 1;
    return chosen && strncmp(chosen, "only:", 5) == 0 && *mapping != '0' && *mapping != chosen[5];
}

/* What a kernel needs of the libraries is there already, so it is linked with none but ours. */
static bool compile(const char *clang, const char *bitcode, const char *output) {
    Dl_info self;
    pid_t child = 0;
    int status = 0;
    if (!dladdr(compiled, &self) || !dlopen("libm.so.6", RTLD_NOW | RTLD_GLOBAL))
        return false;
    const char *command[] = {clang,   "-w",        "-O1",   "-march=native", "-shared",
                             "-fPIC", "-nostdlib", bitcode, self.dli_fname,  "-lgcc",
                             "-o",    output,      NULL};
    return posix_spawnp(&child, clang, NULL, NULL, (char *const *)command, environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

static ssize_t read_file(const char *path) {
    int file = open(path, O_RDONLY);
    ssize_t bytes = read(file, compiled, sizeof compiled);
    close(file);
    return bytes;
}

/* FNV-1a. */
static unsigned long long hash_of_file(const char *path) {
    unsigned long long hash = 0xCBF29CE484222325;
    for (ssize_t i = 0, bytes = read_file(path); i < bytes; i++)
        hash = (hash ^ (unsigned char)compiled[i]) * 0x100000001B3;
    return hash;
}

int cuLinkAddFile_v2(void *linker, int kind, const char *ptx, unsigned count, int *options,
                     void **values) {
    static glob_t debians;
    const char *clang = getenv("FAKE_CUDA_CLANG");
    if (!clang && (debians.gl_pathc > 0 ||
                   glob("/usr/lib/llvm-[1-9][0-9]/bin/clang", 0, NULL, &debians) == 0))
        clang = debians.gl_pathv[debians.gl_pathc - 1];
    if (!clang || access(ptx, R_OK) != 0 || is_refused(ptx))
        return INVALID_PTX;
    char bitcode[PATH_MAX], output[PATH_MAX];
    const char *cache = getenv("FAKE_CUDA_CACHE");
    int file = memfd_create("kernel", 0);
    snprintf(bitcode, sizeof bitcode, "%.*s.bc", (int)(strlen(ptx) - strlen(".ptx")), ptx);
    if (cache)
        snprintf(output, sizeof output, "%s/%llx.so", cache, hash_of_file(bitcode));
    else
        snprintf(output, sizeof output, "/proc/self/fd/%d", file);
    ssize_t bytes = read_file(output);
    if (bytes <= 0 && compile(clang, bitcode, output))
        bytes = read_file(output);
    close(file);
    compiled_bytes = (size_t)bytes;
    return bytes > 0 ? SUCCESS : INVALID_PTX;
}

int cuLinkComplete(void *linker, void **code, size_t *bytes) {
    *code = compiled;
    *bytes = compiled_bytes;
    return SUCCESS;
}

int cuLinkDestroy(void *linker) {
    return SUCCESS;
}

int cuModuleLoad(Kernel **module, const char *path) {
    *module = malloc(sizeof **module);
    if (!*module)
        return NO_MEMORY;
    **module = (Kernel){dlopen(path, RTLD_NOW),
                        (int)strtol(strchr(strrchr(path, '/'), '-') + 1, NULL, 10)};
    return (*module)->library ? SUCCESS : INVALID_PTX;
}

int cuModuleGetFunction(Kernel **kernel, Kernel *module, const char *name) {
    *kernel = module;
    return SUCCESS;
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel *kernel, int threads,
                                                size_t shared_bytes) {
    *blocks = threads <= 32 ? 12 : RESIDENT_THREADS / threads;
    return SUCCESS;
}

static bool is_spoilt(const Kernel *kernel, const char *how) {
    char spoilt[32];
    snprintf(spoilt, sizeof spoilt, "%s:%d", how, kernel->number);
    const char *chosen = getenv("FAKE_CUDA");
    return chosen && strcmp(chosen, spoilt) == 0;
}

/* The fake device cannot wait for a kernel, so on its stream that ends here. */
static int launch(const Kernel *kernel, Grid grid, void *stream, void **parameters) {
    tell_device(stream, "fake_catch_up");
    forced_status = is_spoilt(kernel, "fault")  ? ILLEGAL_ADDRESS
                    : is_spoilt(kernel, "hang") ? NOT_READY
                                                : SUCCESS;
    if (forced_status || is_spoilt(kernel, "wrong"))
        return SUCCESS;
    *(void **)&grid.thread_main = dlsym(kernel->library, "be_thread_main");
    for (size_t i = 0; parameters[i]; i++)
        memcpy(&grid.parameters[i], parameters[i], sizeof *grid.parameters);
    grid_start(&grid);
    while (stream && grid_status() == GRID_RUNNING)
        usleep(50);
    tell_device(stream, "fake_hide_memory");
    return SUCCESS;
}

/* Only two blocks run at once, so a kernel that waits for all would hang. */
int cuLaunchKernel(Kernel *kernel, unsigned blocks, unsigned rows, unsigned planes,
                   unsigned threads, unsigned thread_rows, unsigned thread_planes,
                   unsigned shared_bytes, void *stream, void **parameters, void **extra) {
    return launch(kernel, (Grid){.blocks = blocks, .block_threads = threads, .blocks_at_once = 2},
                  stream, parameters);
}

int cuLaunchCooperativeKernel(Kernel *kernel, unsigned blocks, unsigned rows, unsigned planes,
                              unsigned threads, unsigned thread_rows, unsigned thread_planes,
                              unsigned shared_bytes, void *stream, void **parameters) {
    int each = 0;
    cuOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, (int)threads, 0);
    if (blocks > (unsigned)each * MULTIPROCESSORS)
        return TOO_LARGE;
    return launch(kernel,
                  (Grid){.blocks = blocks, .block_threads = threads, .blocks_at_once = blocks},
                  stream, parameters);
}

int cuStreamQuery(void *stream) {
    GridStatus status = grid_status();
    if (forced_status == NOT_READY || status == GRID_RUNNING) {
        usleep(forced_status == NOT_READY ? 20000 : 200);
        return NOT_READY;
    }
    if (download.bytes > 0)
        memcpy(download.to, download.from, download.bytes);
    download.bytes = 0;
    tell_device(stream, "fake_hide_memory");
    return status == GRID_TRAPPED ? ILLEGAL_ADDRESS : forced_status;
}
/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
