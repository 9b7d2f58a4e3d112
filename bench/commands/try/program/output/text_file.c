#include "text_file.h"

#include "shapes.h"
#include "support/macros.h"
#include "support/memory.h"

#include <ctype.h>
#include <float.h>
#include <stdlib.h>

enum {
    MAX_COLUMNS = 16,    /* a line with more numbers is a row of an array, and all one column */
    RARELY = 20,         /* one in so many numbers of a shape may be rounded the other way */
    LONGEST_QUOTE = 200, /* in bytes */
};

typedef struct {
    Scale scale;
    Column column;
    bool has_reals;
} TextColumn;

/* What is known of one of the baseline's shapes. */
typedef struct {
    TextColumn *columns;
    bool is_shuffled; /* its lines come in any order, and are paired by their keys */
} ShapeFacts;

struct ExpectedText {
    ShapedText baseline;
    ShapeFacts *facts;     /* for each of its shapes */
    Allowance *allowances; /* for each of its numbers */
    uint64_t *varying;     /* the shapes, the baseline's or not, whose count of lines varies */
    size_t varying_count;
};

static TextColumn *column_at(const ShapeFacts *facts, Shape shape, size_t position) {
    return &facts->columns[shape.numbers_per_line > MAX_COLUMNS ? 0 : position];
}

static bool survey_columns(const ShapedText *text, Shape shape, ShapeFacts *facts) {
    if (shape.numbers_per_line == 0)
        return true;
    size_t count = shape.numbers_per_line > MAX_COLUMNS ? 1 : shape.numbers_per_line;
    facts->columns = calloc(count, sizeof *facts->columns);
    for (size_t i = 0; facts->columns && i < shape.line_count; i++) {
        LineReader reader = shaped_text_read(text, &shape.lines[i]);
        Number number;
        for (size_t position = 0; line_take_number(&reader, &number); position++) {
            TextColumn *column = column_at(facts, shape, position);
            column->column.scale = &column->scale;
            column->has_reals |= number.kind == NUMBER_REAL;
            if (number.kind != NUMBER_LABEL)
                scale_add(&column->scale, number.value);
        }
    }
    return facts->columns;
}

ExpectedText *expected_text_open(Content baseline) {
    ExpectedText *expected = calloc(1, sizeof *expected);
    if (!expected)
        return NULL;
    ShapedText *text = &expected->baseline;
    bool ok = shaped_text_open(text, baseline);
    expected->facts = calloc(text->shape_count + 1, sizeof *expected->facts);
    expected->allowances = calloc(text->number_count + 1, sizeof *expected->allowances);
    ok = ok && expected->facts && expected->allowances;
    for (size_t i = 0; ok && i < text->shape_count; i++)
        ok = survey_columns(text, text->shapes[i], &expected->facts[i]);
    if (ok)
        return expected;
    expected_text_close(expected);
    return NULL;
}

void expected_text_close(ExpectedText *expected) {
    if (!expected)
        return;
    for (size_t i = 0; expected->facts && i < expected->baseline.shape_count; i++)
        free(expected->facts[i].columns);
    shaped_text_close(&expected->baseline);
    free(expected->facts);
    free(expected->allowances);
    free(expected->varying);
    free(expected);
}

static int by_value(const void *a, const void *b) {
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static bool count_varies(const ExpectedText *expected, Shape shape) {
    return expected->varying && bsearch(&shape.hash, expected->varying, expected->varying_count,
                                        sizeof shape.hash, by_value);
}

static bool learn_counts(ExpectedText *expected, const ShapedText *one, const ShapedText *other) {
    for (size_t i = 0; i < one->shape_count; i++) {
        Shape shape = one->shapes[i];
        if (shape.line_count <= shaped_text_find(other, shape.hash).line_count)
            continue;
        uint64_t *varying =
            memory_grow(expected->varying, expected->varying_count, sizeof *varying);
        if (!varying)
            return false;
        expected->varying = varying;
        varying[expected->varying_count++] = shape.hash;
    }
    if (expected->varying)
        qsort(expected->varying, expected->varying_count, sizeof *expected->varying, by_value);
    return true;
}

static bool are_comparable(const Number *one, const Number *other) {
    return one->prefix == other->prefix &&
           (one->value == other->value ||
            (one->kind != NUMBER_LABEL && other->kind != NUMBER_LABEL));
}

static void learn_shape(ExpectedText *expected, size_t index, Evidence evidence,
                        const ShapedText texts[2]) {
    Shape shape = expected->baseline.shapes[index];
    ShapeFacts *facts = &expected->facts[index];
    Shape one = shaped_text_find(&texts[0], shape.hash);
    Shape other = shaped_text_find(&texts[1], shape.hash);
    if (one.line_count != other.line_count)
        return;
    facts->is_shuffled |= evidence == FROM_VARIATION && shapes_are_shuffled(one, other);
    if (facts->is_shuffled) {
        shape_sort_by_key(shape);
        shape_sort_by_key(one);
        shape_sort_by_key(other);
    }
    for (size_t i = 0; i < shape.line_count && i < one.line_count; i++) {
        LineReader first = shaped_text_read(&texts[0], &one.lines[i]);
        LineReader second = shaped_text_read(&texts[1], &other.lines[i]);
        Allowance *allowances = &expected->allowances[shape.lines[i].first_number];
        Number a, b;
        for (size_t at = 0; line_take_number(&first, &a) && line_take_number(&second, &b); at++)
            if (are_comparable(&a, &b))
                allowance_learn(&allowances[at], &column_at(facts, shape, at)->column, evidence,
                                a.value, b.value);
            else if (evidence == FROM_VARIATION)
                allowances[at] = LEFT_OUT;
    }
}

bool expected_text_learn(ExpectedText *expected, Evidence evidence, Content one, Content other) {
    ShapedText texts[2] = {0};
    bool ok = shaped_text_open(&texts[0], one) && shaped_text_open(&texts[1], other);
    if (ok && evidence == FROM_VARIATION)
        ok = learn_counts(expected, &texts[0], &texts[1]) &&
             learn_counts(expected, &texts[1], &texts[0]);
    for (size_t i = 0; ok && i < expected->baseline.shape_count; i++)
        learn_shape(expected, i, evidence, texts);
    shaped_text_close(&texts[0]);
    shaped_text_close(&texts[1]);
    return ok;
}

/* Either line may be missing. The numbers have no text if it is the lines that differ. */
typedef struct {
    const Line *expected_line, *found_line;
    Number expected, found;
} Difference;

typedef struct {
    const ExpectedText *expected;
    const FileCheck *check;
    ShapedText run;
    Difference first;    /* of a number, or a line too many */
    const Line *missing; /* the first of the baseline's lines that the run lacks */
    size_t replaceable;  /* lines of varying shapes that the run lacks */
} TextCheck;

static void note(TextCheck *state, Difference difference) {
    if (!state->first.found_line || difference.found_line->start < state->first.found_line->start)
        state->first = difference;
}

typedef enum { MATCH, COARSE_MATCH, MISMATCH } Match;

static Match match(const Number *expected, const Number *found, Allowance allowance,
                   const TextColumn *column, Tolerance tolerance) {
    if (!are_comparable(expected, found))
        return MISMATCH;
    double off = fabs(expected->value - found->value), size = fabs(expected->value);
    /* %g prints 101325.2 with no point. */
    bool is_real = expected->kind == NUMBER_REAL || found->kind == NUMBER_REAL ||
                   (column->has_reals && size >= 1e5 && size < 1e6);
    if (!is_real)
        return off <= fmax(allowance, tolerance.of_whole_numbers * size) ? MATCH : MISMATCH;
    if (real_is_allowed(expected->value, found->value, tolerance.of_reals, allowance,
                        &column->column))
        return MATCH;
    if (!isfinite(off))
        return MISMATCH;
    /* Of a float, gfortran prints 123456.703 and flang the shortest text that names it. */
    if (off <= fmin(fmax(expected->unit, found->unit) / 2, FLT_EPSILON * size))
        return MATCH;
    /* The finer place counts, since ".5" may stand for 0.500000. */
    double unit = fmin(expected->unit, found->unit);
    if (allowance == 0 && are_rounding_units(expected->value, found->value, expected->unit))
        return MATCH;
    return off > 1.5 * unit ? MISMATCH : size >= 100 * unit ? MATCH : COARSE_MATCH;
}

/* Whether the run was told of another number of threads, and printed that. */
static bool is_team_size(const Number *expected, const Number *found, const FileCheck *check) {
    return check->other_team > 0 && expected->kind == NUMBER_WHOLE && found->kind == NUMBER_WHOLE &&
           found->value == check->other_team && expected->value >= 1 &&
           (expected->value < check->other_team || expected->value == check->threads);
}

static void check_numbers(TextCheck *state, Shape shape, const ShapeFacts *facts, Shape run) {
    const FileCheck *check = state->check;
    /* In a long table, a 0.5 will now and then be rounded to 0.6. Alone, it is a wrong result. */
    size_t coarse_left = shape.line_count * shape.numbers_per_line / RARELY;
    for (size_t i = 0; i < shape.line_count && i < run.line_count; i++) {
        Difference pair = {.expected_line = &shape.lines[i], .found_line = &run.lines[i]};
        LineReader first = shaped_text_read(&state->expected->baseline, pair.expected_line);
        LineReader second = shaped_text_read(&state->run, pair.found_line);
        const Allowance *allowances = &state->expected->allowances[shape.lines[i].first_number];
        for (size_t at = 0;
             line_take_number(&first, &pair.expected) && line_take_number(&second, &pair.found);
             at++) {
            if (allowances[at] == LEFT_OUT || is_team_size(&pair.expected, &pair.found, check)) {
                check->verdict->varying++;
                continue;
            }
            check->verdict->compared++;
            Match result = match(&pair.expected, &pair.found, allowances[at],
                                 column_at(facts, shape, at), check->tolerance);
            if (result == COARSE_MATCH && coarse_left > 0)
                coarse_left--;
            else if (result != MATCH)
                note(state, pair);
        }
    }
}

/* Whether both runs printed as many of these lines for each of their threads. */
static bool is_printed_by_thread(Shape shape, Shape run, const FileCheck *check) {
    size_t team = (size_t)check->other_team;
    if (team == 0 || run.line_count == 0 || run.line_count % team != 0)
        return false;
    size_t each = run.line_count / team;
    return run.line_count > shape.line_count ? shape.line_count % each == 0
                                             : shape.line_count == each * (size_t)check->threads;
}

/* One line from each thread, with its number. They may have come in one order in every other run,
 * by luck. */
static bool is_one_line_per_thread(const TextCheck *state, Shape shape, Shape run) {
    size_t threads = (size_t)state->check->threads;
    if (shape.line_count != threads || run.line_count != threads ||
        !shapes_are_shuffled(shape, run))
        return false;
    size_t total = 0;
    for (size_t i = 0; i < threads; i++) {
        LineReader reader = shaped_text_read(&state->run, &run.lines[i]);
        Number first;
        if (!line_take_number(&reader, &first) || first.kind == NUMBER_LABEL || first.value < 0 ||
            first.value >= (double)threads)
            return false;
        total += (size_t)first.value;
    }
    return total == threads * (threads - 1) / 2;
}

static void check_shape(TextCheck *state, Shape shape, const ShapeFacts *facts) {
    Shape run = shaped_text_find(&state->run, shape.hash);
    if (count_varies(state->expected, shape) || is_printed_by_thread(shape, run, state->check)) {
        state->check->verdict->varying += shape.line_count * shape.numbers_per_line;
        state->replaceable += run.line_count == 0 ? shape.line_count : 0;
        return;
    }
    if (facts->is_shuffled)
        shape_sort_by_key(run);
    else if (is_one_line_per_thread(state, shape, run))
        shape_order_like(run, shape);
    check_numbers(state, shape, facts, run);
    if (run.line_count > shape.line_count)
        note(state, (Difference){.found_line = &run.lines[shape.line_count]});
    if (run.line_count < shape.line_count &&
        (!state->missing || shape.lines[run.line_count].start < state->missing->start))
        state->missing = &shape.lines[run.line_count];
}

/* A line with a random word, such as a temporary file's name, has a new shape in every run. So a
 * shape that no other run had may take the place of a varying one that is gone. */
static void check_new_shape(TextCheck *state, Shape shape) {
    if (shaped_text_find(&state->expected->baseline, shape.hash).line_count > 0 ||
        count_varies(state->expected, shape))
        return;
    if (shape.line_count <= state->replaceable)
        state->replaceable -= shape.line_count;
    else
        note(state, (Difference){.found_line = shape.lines});
}

static size_t number_of_line(const ShapedText *text, const Line *line) {
    size_t number = 1;
    for (const char *at = text->content.bytes; at < line->start; at++)
        number += *at == '\n';
    return number;
}

/* With single spaces, and no control characters. */
static LongString quote(const ShapedText *text, const Line *line) {
    LongString quoted = {""};
    size_t length = 0;
    const char *at = line->start, *end = shaped_text_read(text, line).end;
    for (; at < end && length < LONGEST_QUOTE; at++)
        if (*at != ' ' && !iscntrl((unsigned char)*at))
            quoted.text[length++] = *at;
        else if (length > 0 && quoted.text[length - 1] != ' ')
            quoted.text[length++] = ' ';
    while (length > 0 &&
           (quoted.text[length - 1] == ' ' || (at < end && quoted.text[length - 1] & 0x80)))
        quoted.text[--length] = '\0';
    APPEND(quoted.text, "%s", at < end ? "..." : "");
    return quoted;
}

static void report(const TextCheck *state) {
    const ShapedText *baseline = &state->expected->baseline, *run = &state->run;
    const Difference *first = &state->first;
    OutputVerdict *verdict = state->check->verdict;
    const char *name = state->check->name;
    const Line *instead = first->expected_line ? first->expected_line : state->missing;
    if (!first->found_line && state->missing)
        NOTE_DIFFERENCE(verdict, "%s lacks the baseline's line %zu: \"%s\"", name,
                        number_of_line(baseline, state->missing),
                        quote(baseline, state->missing).text);
    if (!first->found_line)
        return;
    size_t line = number_of_line(run, first->found_line);
    LongString found = quote(run, first->found_line);
    if (first->expected_line && first->expected.prefix == first->found.prefix)
        NOTE_DIFFERENCE(verdict, "%s, line %zu: %.*s where the baseline has %.*s, in \"%s\"", name,
                        line, first->found.length, first->found.text, first->expected.length,
                        first->expected.text, found.text);
    else if (instead)
        NOTE_DIFFERENCE(verdict, "%s, line %zu: \"%s\" where the baseline has \"%s\"", name, line,
                        found.text, quote(baseline, instead).text);
    else
        NOTE_DIFFERENCE(verdict, "%s, line %zu: \"%s\", which the baseline lacks", name, line,
                        found.text);
}

bool expected_text_check(const ExpectedText *expected, Content run, const FileCheck *check) {
    TextCheck state = {.expected = expected, .check = check};
    bool ok = shaped_text_open(&state.run, run);
    for (size_t i = 0; ok && i < expected->baseline.shape_count; i++)
        check_shape(&state, expected->baseline.shapes[i], &expected->facts[i]);
    for (size_t i = 0; ok && i < state.run.shape_count; i++)
        check_new_shape(&state, state.run.shapes[i]);
    report(&state);
    shaped_text_close(&state.run);
    return ok;
}
