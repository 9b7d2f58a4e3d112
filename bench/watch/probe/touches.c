/* The bytes that a region uses, and that the serial code before it does. The kernel counts them in
 * pages: those touched by their referenced bits, and those written by a write protection that it
 * lifts by itself. That is slow, so it is done in a run of its own, on each region's first calls.
 */
#include "probe.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { COUNTED_CALLS = 3, RUNS = 256 };

/* Linux 6.7's interface, which older headers lack. */
enum { USER_MODE_ONLY = 1, UNPOPULATED_TOO = 1 << 13, LIFTS_BY_ITSELF = 1 << 15, PROTECT_MODE = 2 };
enum { IS_TRACKED = 1, IS_WRITTEN = 2, IS_PRESENT = 8, IS_ZERO_PAGE = 32, PROTECT_AGAIN = 1 };
typedef struct {
    uint64_t start, end, kinds;
} PageRun;
typedef struct {
    uint64_t bytes, flags, start, end, reached, runs, run_count, most_pages;
    uint64_t inverted, required, any_of, reported;
} PageScan;
#define SCAN_PAGES _IOWR('f', 16, PageScan)

static bool is_busy, follows_a_count;

/* One for each process, since a forked child's would still speak of its parent. */
static int write_tracker(void) {
    static int tracker = -1;
    static pid_t owner;
    if (owner == getpid())
        return tracker;
    owner = getpid();
    struct uffdio_api wanted = {.api = UFFD_API, .features = UNPOPULATED_TOO | LIFTS_BY_ITSELF};
    tracker = (int)syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | USER_MODE_ONLY);
    if (tracker >= 0 && ioctl(tracker, UFFDIO_API, &wanted) != 0) {
        close(tracker);
        tracker = -1;
    }
    return tracker;
}

/* Since the last time. */
static uint64_t written_in(int pagemap, uint64_t start, uint64_t end) {
    struct uffdio_register range = {{start, end - start}, PROTECT_MODE, 0};
    PageRun runs[RUNS];
    PageScan scan = {sizeof scan,
                     PROTECT_AGAIN,
                     .end = end,
                     .reached = start,
                     .runs = (uintptr_t)runs,
                     .run_count = RUNS,
                     .inverted = IS_ZERO_PAGE,
                     .required = IS_TRACKED | IS_WRITTEN | IS_PRESENT | IS_ZERO_PAGE,
                     .reported = IS_WRITTEN};
    uint64_t bytes = 0;
    if (write_tracker() < 0 || ioctl(write_tracker(), UFFDIO_REGISTER, &range) != 0)
        return 0;
    while (scan.reached < end) {
        scan.start = scan.reached;
        int found = ioctl(pagemap, SCAN_PAGES, &scan);
        if (found < 0)
            break;
        board->sees_writes = true;
        for (int i = 0; i < found; i++)
            bytes += runs[i].end - runs[i].start;
    }
    return bytes;
}

/* Code and the board are left out. */
static Touches read_touches(void) {
    Touches touches = {0};
    char line[512];
    bool counts = false;
    FILE *maps = fopen("/proc/self/smaps", "re");
    int pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    while (maps && fgets(line, sizeof line, maps)) {
        char *rest = NULL;
        uint64_t start = strtoull(line, &rest, 16);
        if (counts && strncmp(line, "Referenced:", 11) == 0)
            touches.touched += 1024 * strtoull(line + 11, NULL, 10);
        if (rest == line || *rest != '-')
            continue;
        uint64_t end = strtoull(rest + 1, &rest, 16);
        counts = start != (uintptr_t)board && rest[2] == 'w' && rest[3] != 'x';
        touches.written += counts ? written_in(pagemap, start, end) : 0;
    }
    if (maps)
        fclose(maps);
    close(pagemap);
    return touches;
}

/* The second command empties the processors' address caches, or pages in them would go unmarked. */
static bool forget_touches(void) {
    int file = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    bool done = file >= 0 && write(file, "1", 1) == 1 && write(file, "4", 1) == 1;
    if (file >= 0)
        close(file);
    return done;
}

/* The last count of the serial code stands, since the first has the program's set-up in it. */
void touches_before(Frame *frame, BoardSite *site) {
    if (site->touch_counts >= COUNTED_CALLS ||
        __atomic_exchange_n(&is_busy, true, __ATOMIC_ACQUIRE)) {
        follows_a_count = false;
        return;
    }
    Touches serial = read_touches();
    if (follows_a_count) {
        site->serial = serial;
        site->serial_counts++;
    }
    frame->counts_touches = forget_touches();
    POKE(is_busy, frame->counts_touches);
}

void touches_after(BoardSite *site) {
    Touches own = read_touches();
    site->own.touched = own.touched > site->own.touched ? own.touched : site->own.touched;
    site->own.written = own.written > site->own.written ? own.written : site->own.written;
    site->touch_counts++;
    follows_a_count = forget_touches();
    POKE(is_busy, false);
}
