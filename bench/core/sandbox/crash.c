#include "crash.h"

#include "current_callback.h"
#include "support/files.h"
#include "support/macros.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <unistd.h>

enum { MAX_LIBRARIES = 16, MAX_FRAMES = 64, MAX_STACKS = 256, STACK_BYTES = 64 << 10 };

static Path libraries[MAX_LIBRARIES];
static size_t library_count;

static const struct {
    int number;
    const char *meaning;
} fatal[] = {{SIGSEGV, "a bad memory access (SIGSEGV)"},
             {SIGBUS, "a bad memory access (SIGBUS)"},
             {SIGFPE, "a division by zero (SIGFPE)"},
             {SIGILL, "an illegal instruction (SIGILL)"},
             {SIGTRAP, "a trap (SIGTRAP)"},
             {SIGABRT, "an abort (SIGABRT)"}};

/* The watched library that this thread is in, or was called from; NULL if none. */
static const char *library_on_stack(void) {
    void *frames[MAX_FRAMES];
    for (int i = 0, count = backtrace(frames, MAX_FRAMES); i < count; i++) {
        Dl_info found;
        for (size_t j = 0; j < library_count && dladdr(frames[i], &found); j++)
            if (found.dli_fname && same(found.dli_fname, libraries[j].text))
                return libraries[j].text;
    }
    return NULL;
}

static void write_message(const char *text) {
    for (; *text; text++)
        if (write(STDERR_FILENO, (unsigned char)*text < ' ' && text[1] ? " " : text, 1) != 1)
            return;
}

/* Several threads may crash at once. The first prints the message, and the rest wait for the
 * exit. */
static void end_with(const char *library, const char *what, const char *how) {
    static bool is_reporting;
    while (__atomic_test_and_set(&is_reporting, __ATOMIC_ACQUIRE))
        pause();
    const char *source = current_callback_source();
    const char *parts[] = {"\n",
                           source ? "breakeven: " : "breakeven: the plug-in ",
                           source ? source : library,
                           what,
                           how,
                           ". Any results so far are kept.\n"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        write_message(parts[i]);
    current_callback_finish(EXIT_FAILED);
    _exit(EXIT_FAILED);
}

static void on_signal(int number) {
    size_t i = 0;
    while (fatal[i].number != number)
        i++;
    const char *library = library_on_stack();
    end_with(library ? library : libraries[library_count - 1].text,
             library ? " crashed with "
                     : " is loaded, and may have caused this crash outside its own code: ",
             fatal[i].meaning);
}

void crash_prepare_thread(int number) {
    static char stacks[MAX_STACKS][STACK_BYTES];
    stack_t present;
    if (number < MAX_STACKS && sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = stacks[number], .ss_size = STACK_BYTES}, NULL);
}

void crash_watch(const char *library) {
    if (library_count == 0) {
        library_on_stack(); /* the first backtrace loads a library, which a handler must not */
        crash_prepare_thread(0);
        struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK};
        for (size_t i = 0; i < COUNT_OF(fatal); i++)
            sigaction(fatal[i].number, &action, NULL);
    }
    if (library_count < MAX_LIBRARIES)
        library_count++;
    SET_TEXT(libraries[library_count - 1].text, "%s", library);
}
