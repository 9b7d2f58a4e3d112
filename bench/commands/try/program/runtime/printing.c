#include "printing.h"

#include "findings.h"
#include "pool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* offload/printing.c has checked them */

bool be_is_muted;
static PrintRoom *room;

static const char *take_text(const uint64_t **words) {
    const char *text = (const char *)*words;
    *words += strlen(text) / 8 + 1;
    return text;
}

static void print_conversion(FILE *stream, const char *start, const uint64_t **words) {
    char conversion[MAX_CONVERSION_BYTES + 1];
    size_t length = conversion_length(start);
    snprintf(conversion, sizeof conversion, "%.*s", (int)length, start);
    char letter = start[length - 1];
    double real = 0;
    if (letter == '%') {
        fputc('%', stream);
    } else if (letter == 's') {
        fprintf(stream, conversion, take_text(words));
    } else if (strchr(REAL_CONVERSIONS, letter)) {
        memcpy(&real, (*words)++, sizeof real);
        fprintf(stream, conversion, real);
    } else if (strpbrk(conversion, "ljzt")) {
        fprintf(stream, conversion, (long)*(*words)++);
    } else {
        fprintf(stream, conversion, (int)*(*words)++);
    }
}

/* An empty format stands for fflush. */
static void print_call(const uint64_t **words) {
    FILE *stream = *(*words)++ == PRINT_TO_STDERR ? stderr : stdout;
    const char *format = take_text(words);
    flockfile(stream);
    if (!*format)
        fflush(stream);
    for (size_t length = 0; *format; format += length) {
        length = *format == '%' ? conversion_length(format) : strcspn(format, "%");
        if (*format == '%')
            print_conversion(stream, format, words);
        else
            fwrite(format, 1, length, stream);
    }
    funlockfile(stream);
}

void be_print_words(const uint64_t *words, size_t count) {
    for (const uint64_t *end = words + count; !be_is_muted && words < end;)
        print_call(&words);
}

PrintRoom *be_print_room(const RegionCall *call) {
    if (room || !(call->region->features & REGION_PRINTS))
        return room;
    if (!(room = be_pool_allocate(sizeof *room, 64, false)))
        be_fail("out of memory");
    room->count = 0;
    return room;
}

static int compare_words(const void *a, const void *b) {
    const PrintedWord *first = a, *second = b;
    if (first->stage != second->stage)
        return first->stage < second->stage ? -1 : 1;
    if (first->turn != second->turn)
        return first->turn < second->turn ? -1 : 1;
    if (first->thread != second->thread)
        return first->thread < second->thread ? -1 : 1;
    return first->slot < second->slot ? -1 : 1;
}

void be_print_from_room(void) {
    uint64_t *words = calloc(room->count, sizeof *words);
    if (!words)
        be_fail("out of memory");
    qsort(room->words, room->count, sizeof *room->words, compare_words);
    for (size_t i = 0; i < room->count; i++)
        words[i] = room->words[i].word;
    be_print_words(words, room->count);
    free(words);
    room->count = 0;
}
