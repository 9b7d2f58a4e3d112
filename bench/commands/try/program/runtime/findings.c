#include "findings.h"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { QUIT_STATUS = 125 };

Exchange *be_exchange;
void (*be_on_quit)(void);
static uintptr_t load_address;

/* The executable comes first. */
static int note_load_address(struct dl_phdr_info *object, size_t bytes, void *unused) {
    (void)bytes, (void)unused;
    load_address = object->dlpi_addr;
    return 1;
}

void *be_map(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void be_exchange_open(void) {
    const char *path = getenv(EXCHANGE_VARIABLE);
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    be_exchange = path ? mmap(NULL, sizeof(Exchange), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : be_map(sizeof(Exchange));
    if (!be_exchange || be_exchange == MAP_FAILED ||
        (path && be_exchange->version != EXCHANGE_VERSION)) {
        fprintf(stderr, "breakeven: this program cannot use the file in %s\n", EXCHANGE_VARIABLE);
        be_quit();
    }
    if (path)
        close(file);
    unsetenv(EXCHANGE_VARIABLE); /* the program may start itself again */
    dl_iterate_phdr(note_load_address, NULL);
}

uint64_t be_file_address(const void *code) {
    extern const char __executable_start[], etext[]; /* NOLINT(*-reserved-identifier,cert-dcl*) */
    uintptr_t address = (uintptr_t)code;
    return address >= (uintptr_t)__executable_start && address < (uintptr_t)etext
               ? address - load_address
               : 0;
}

void be_note(LoopFindings *loop, LoopOutcome outcome, const char *format, ...) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static const char joint[] = ", and ";
    char reason[sizeof loop->reason];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);

    /* The same reason at a second place is not added. */
    const char *place = strstr(reason, " at ");
    size_t kind_bytes = place ? (size_t)(place - reason) + strlen(" at ") : strlen(reason);
    pthread_mutex_lock(&lock);
    size_t used = strlen(loop->reason);
    if (outcome != loop->outcome)
        memcpy(loop->reason, reason, strlen(reason) + 1);
    else if (!memmem(loop->reason, used, reason, kind_bytes) &&
             used + sizeof joint + strlen(reason) <= sizeof reason / 2)
        stpcpy(stpcpy(loop->reason + used, joint), reason);
    loop->outcome = outcome;
    pthread_mutex_unlock(&lock);
}

void be_quit(void) {
    if (be_on_quit)
        be_on_quit();
    _exit(QUIT_STATUS);
}

void be_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(be_exchange->failure, sizeof be_exchange->failure, format, arguments);
    va_end(arguments);
    be_exchange->running_loop = 0;
    be_quit();
}
