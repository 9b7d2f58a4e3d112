/* How a region prints. One call of printf becomes a row of words: its stream, its format, and its
 * arguments. A text fills as many words as it needs, with its closing zero. */
#ifndef TRY_PROGRAM_DEVICE_PRINTING_H
#define TRY_PROGRAM_DEVICE_PRINTING_H

#include <stddef.h>
#include <stdint.h>

typedef enum { PRINT_TO_STDOUT, PRINT_TO_STDERR } PrintStream;

/* `stage` counts the loops and barriers so far, and `turn` is the iteration. If there is no room,
 * the kernel stops for `reason`. team.c and runtime/traced_team.c each have these four. */
void be_print_start(int32_t reason, uint32_t stage, int64_t turn);
void be_print_word(uint64_t word);
void be_print_text(const char *text);
void be_print_end(void);

static inline void print_text_as_words(const char *text) {
    uint64_t word = 0;
    text = text ? text : "(null)";
    for (unsigned i = 0; text[i]; i++) {
        word |= (uint64_t)(unsigned char)text[i] << i % 8 * 8;
        if (i % 8 == 7) {
            be_print_word(word);
            word = 0;
        }
    }
    be_print_word(word);
}

/* Sorted by these fields, from the first on, the words are in the order for printing. */
typedef struct {
    uint32_t stage;
    int64_t turn;
    uint32_t thread, slot;
    uint64_t word;
} PrintedWord;

enum { MAX_PRINTED_WORDS = 1 << 20 };

/* In managed memory. */
typedef struct PrintRoom {
    uint32_t count;
    PrintedWord words[MAX_PRINTED_WORDS];
} PrintRoom;

#define REAL_CONVERSIONS "eEfFgGaA"
enum { MAX_CONVERSION_BYTES = 30 };

/* Of one such as "%-8.3lf", with its letter. */
static inline size_t conversion_length(const char *percent) {
    size_t length = 1 + __builtin_strspn(percent + 1, "-+ #'.0123456789hljzt");
    return length + (percent[length] != '\0');
}

#endif
