/* The interposer: a library that glibc's loader puts into every process of a watched program, as an
 * auditor (LD_AUDIT). So it has a C library of its own, and shares no symbols with the program.
 *
 *   loading.c      as each library loads, points its symbols at stubs
 *   names.c        which symbols those are
 *   elf.c          a loaded file's tables
 *   binding.c      keeps lazy binding fast under an old glibc
 *   static_tls.c   makes room for the libraries' thread-local storage
 *   trampoline.c   the stubs, which call watch_enter, the real function, and watch_leave
 *   calls.c        watch_enter and watch_leave
 *   files.c        which loaded file holds an address
 *   shapes.c       what a call's arguments say
 *   regions.c      OpenMP's parallel regions
 *   timing.c       the clock around a call or a region
 *   sites.c        the shared counters
 *
 * Around a call it takes no lock, and does no floating-point arithmetic that could set a flag. */
#ifndef WATCH_INTERPOSER_INTERPOSER_H
#define WATCH_INTERPOSER_INTERPOSER_H

#include "commands/watch/routines.h"

/* The stubs below FIRST_LIBRARY_HOOK are for regions, and are entered even inside a library call.
 * The trampolines know these numbers. */
#define MAX_HOOKS 65536
#define FIRST_LIBRARY_HOOK 4096
#define HOOK_BYTES 64
#define FRAME_BYTES 384

typedef enum {
    HOOK_BLAS, /* BLAS or LAPACK; only named, if it has no routine */
    HOOK_FFTW_PLAN,
    HOOK_FFTW_EXECUTE,
    HOOK_SORT,
    HOOK_GNU_REGION,
    HOOK_LLVM_REGION,
    HOOK_BODY, /* a region's outlined function */
} HookKind;

enum {
    BY_REFERENCE = 1, /* as Fortran passes arguments */
    WIDE_INTEGERS = 2,
    PLAN_MANY = 4,
    PLAN_GURU = 8,
    PLAN_FROM_REALS = 16,
    PLAN_TO_REALS = 32,
    PLAN_UNKNOWN = 64,
    BETA_IS_REAL = 128, /* and so in a floating-point register */
};

enum { NO_POSITION = 255 };

typedef struct {
    _Alignas(HOOK_BYTES) uintptr_t real; /* first, for the trampolines */
    char name[16];
    uint16_t module;
    uint8_t kind, routine, flags, rank;
    char precision;
    uint8_t positions[ARG_ALPHA]; /* of each Argument, among the integer arguments */

    /* The rest is for HOOK_BODY. */
    bool is_counting;
    uint32_t context; /* that its region was started in */
    uint32_t site;    /* from 1; 0 if it belongs to a library call */
    uint32_t threads_seen, stack_words;
} Hook;
_Static_assert(sizeof(Hook) == HOOK_BYTES, "the trampolines index the hooks");

/* One call, on its thread's stack. The trampolines fill the fields down to `results`. */
typedef struct Frame {
    const struct Frame *self; /* points here until the call returns, to tell live frames */
    uintptr_t registers[8];
    const uintptr_t *stack;
    uint64_t reals[8][2];
    uintptr_t results[2];

    Hook *hook, *body;
    const struct Frame *outer_before;
    ThreadCounters *per_thread;
    uint32_t site, region_before;
    uint64_t start;
    uint64_t bytes_in, bytes_out, new_bytes_in, new_bytes_out;
    bool counts_threads;
} Frame;
_Static_assert(sizeof(Frame) <= FRAME_BYTES, "the trampolines have room for a frame");

#if defined(__x86_64__)
enum { INTEGER_REGISTERS = 6, STUB_BYTES = 11 };
#else
enum { INTEGER_REGISTERS = 8, STUB_BYTES = 8 };
#endif

static inline uintptr_t argument_of(const Frame *frame, size_t position) {
    return position < INTEGER_REGISTERS ? frame->registers[position]
                                        : frame->stack[position - INTEGER_REGISTERS];
}

static inline const void *pointer_from(uintptr_t word) {
    return (const void *)word; /* NOLINT(performance-no-int-to-ptr): it was one */
}

#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))
#pragma GCC visibility push(hidden)

extern SharedCounters *counters;
extern Hook watch_hooks[MAX_HOOKS];
extern const char watch_stubs[];
/* The address of watch_stubs, which loading.c sets. Code that the stubs call uses this, so that it
 * does not link against trampoline.c. */
extern uintptr_t watch_first_stub;
/* The library call that this thread is in, and the site of its region. */
extern PER_THREAD const Frame *watch_outer;
extern PER_THREAD uint32_t watch_region;

static inline uintptr_t stub_of(const Hook *hook) {
    return watch_first_stub + (size_t)(hook - watch_hooks) * STUB_BYTES;
}

/* The function to call, and how many words of the stack to hand on: an even number. */
typedef struct {
    uintptr_t real, stack_words;
} NextCall;
NextCall watch_enter(Frame *frame, uint32_t hook);
void watch_leave(Frame *frame);
void clock_start(Frame *frame);
void clock_stop(Frame *frame);

/* Fills in all but `real` and `module`, if the symbol is one to watch. */
bool hook_for_symbol(const char *symbol, bool is_mkl, Hook *hook);

/* A library call's key and bytes. False if it only asks for its workspace's size. */
bool shape_read(Frame *frame, SiteKey *key);
void shape_remember_plan(const Frame *frame);
/* After a call: corrects its bytes, if it tells only then how many eigenvalues it found. */
void shape_read_found(Frame *frame);

struct link_map;
void files_add(const struct link_map *map);
/* The module of the loaded file that has this code, or 0; and the address within that file. */
uint16_t files_find(uintptr_t code, uint64_t *offset);

NextCall region_enter(Frame *frame);
void region_leave(Frame *frame);
NextCall body_enter(Frame *frame);
void body_leave(Frame *frame);

bool counters_attach(void);
/* These count from 1, and give 0 if the shared counters are full. */
uint32_t site_for(SiteKey key);
uint16_t module_for(const char *path, bool is_library);
/* Copies the hook into watch_hooks. NULL if there is no room. */
Hook *hook_add(const Hook *hook);
ThreadCounters *counters_of_thread(void);

#pragma GCC visibility pop
#endif
