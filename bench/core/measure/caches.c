#include "caches.h"

#include <stdint.h>

#if defined(__x86_64__)
#include <cpuid.h>

/* CLFLUSHOPT lets many flushes overlap, and is tens of times faster than CLFLUSH. */
static int has_overlapping_flush(void) {
    static int known = -1;
    unsigned a = 0, b = 0, c = 0, d = 0;
    if (known < 0) /* CPUID is slow in a virtual machine */
        known = __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_CLFLUSHOPT;
    return known;
}

static void flush_line(const char *line, int overlapping) {
    if (overlapping)
        __asm__ volatile("clflushopt %0" : : "m"(*line) : "memory");
    else
        __asm__ volatile("clflush %0" : : "m"(*line) : "memory");
}

static void await_flushes(void) {
    __asm__ volatile("mfence" : : : "memory");
}
#elif defined(__aarch64__)
static int has_overlapping_flush(void) {
    return 0;
}

static void flush_line(const char *line, int overlapping) {
    (void)overlapping;
    __asm__ volatile("dc civac, %0" : : "r"(line) : "memory");
}

static void await_flushes(void) {
    __asm__ volatile("dsb sy" : : : "memory");
}
#endif

void caches_flush(const void *memory, size_t bytes, int threads) {
#if CACHES_CAN_FLUSH
    size_t before = (uintptr_t)memory % LINE_BYTES;
    int overlapping = has_overlapping_flush();
#pragma omp parallel num_threads(threads > 1 ? threads : 1)
    {
#pragma omp for nowait
        for (size_t at = 0; at < (bytes ? before + bytes : 0); at += LINE_BYTES)
            flush_line((const char *)memory - before + at, overlapping);
        await_flushes();
    }
#else
    (void)memory, (void)bytes, (void)threads;
#endif
}

void caches_rewrite(void *memory, size_t bytes) {
    volatile char *data = memory;
    for (size_t at = 0; at < bytes; at += LINE_BYTES)
        data[at] = data[at];
}
