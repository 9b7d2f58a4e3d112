/* The modes: how the data reaches the processor. Their order is that of the tables' columns. */
#ifndef RESULTS_MODE_H
#define RESULTS_MODE_H

#include <stdbool.h>

typedef enum {
    MODE_HOST,
    MODE_PAGEABLE,
    MODE_STAGED,
    MODE_PINNED,
    MODE_OVERLAPPED,
    MODE_MANAGED,
    MODE_RESIDENT,
    MODE_QUEUED,
    MODE_COUNT,
    /* Tuned copies are no mode of their own, but the faster of pageable and staged at each size.
     * No flag or measured row names them. The analysis keeps them in a slot after the modes. */
    MODE_TUNED = MODE_COUNT,
    MODE_SLOTS,
} Mode;

/* A mode's traits. */
enum {
    ANY_MODE = 0,
    ON_GPU = 1 << 0,
    MOVES_DATA = 1 << 1,  /* in every call, and pays for it */
    FROM_MALLOC = 1 << 2, /* the data starts and ends in malloc memory */
    PINS_HOST = 1 << 3,
    STAGES = 1 << 4,       /* through pinned slots, which a team of threads fills */
    SLICES = 1 << 5,       /* the copies overlap the computing, if the workload can be cut */
    PAGES = 1 << 6,        /* the driver moves pages on demand, and the program copies nothing */
    BASIC = 1 << 7,        /* whole copies, one after another: measured for any case */
    USUAL = 1 << 8,        /* even a brief sweep measures it */
    QUEUES = 1 << 9,       /* many calls share one wait */
    IN_HEADLINE = 1 << 10, /* the headline is made of these, in every situation */
};

/* The most slices that a call is cut into, and the least data that is worth one. */
enum { MAX_SLICES = 5, SLICE_BYTES = 2 << 20 };

typedef struct {
    const char *name, *label; /* in flags and files; for people */
    unsigned traits;
    Mode one_way; /* the equivalent mode if data goes one way only */
} ModeInfo;

/* Ends with the row of tuned copies, which has no name. */
extern const ModeInfo modes[MODE_SLOTS];

/* Plain copies, tuned copies, and data kept on the GPU: the three columns of every verdict. */
enum { HEADLINE_COUNT = 3 };
extern const Mode headline_modes[HEADLINE_COUNT + 1];

/* Its name in derived tables, where tuned copies have one too. */
static inline const char *slot_name(Mode mode) {
    return mode == MODE_TUNED ? "tuned" : modes[mode].name;
}

/* Whether it has all of them. */
static inline bool mode_has(Mode mode, unsigned traits) {
    return (modes[mode].traits & traits) == traits;
}

/* Whether the host's threads take part in a GPU mode: they fill the staging slots, or write the
 * managed pages. */
static inline bool mode_uses_threads(Mode mode) {
    return mode_has(mode, STAGES) || mode_has(mode, PAGES);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name being declared */
#define FOR_EACH_MODE(mode, traits)                                                                \
    for (Mode mode = 0; mode < MODE_COUNT; mode++)                                                 \
        if (mode_has(mode, traits))
#define FOR_EACH_SLOT(mode, traits)                                                                \
    for (Mode mode = 0; mode < MODE_SLOTS; mode++)                                                 \
        if (mode_has(mode, traits))
#define FOR_EACH_HEADLINE(mode)                                                                    \
    for (Mode mode##_index = 0, mode = headline_modes[0]; mode != MODE_HOST;                       \
         mode = headline_modes[++mode##_index])
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
