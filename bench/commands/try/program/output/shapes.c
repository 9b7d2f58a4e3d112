#include "shapes.h"

#include "support/macros.h"
#include "support/memory.h"
#include "support/random.h"

#include <stdlib.h>

static int by_shape(const void *a, const void *b) {
    const Line *one = a, *other = b;
    return FIRST_ORDER(ORDER(one->shape, other->shape), ORDER(one->start, other->start));
}

static int by_key(const void *a, const void *b) {
    const Line *one = a, *other = b;
    return FIRST_ORDER(ORDER(one->key, other->key), ORDER(one->start, other->start));
}

static int by_hash(const void *a, const void *b) {
    return ORDER(((const Shape *)a)->hash, ((const Shape *)b)->hash);
}

LineReader shaped_text_read(const ShapedText *text, const Line *line) {
    return line_reader(line->start, text->content.bytes + text->content.size);
}

static bool list_lines(ShapedText *text) {
    for (const char *at = text->content.bytes; at < text->content.bytes + text->content.size;) {
        Line line = {.start = at, .first_number = text->number_count};
        LineReader reader = shaped_text_read(text, &line);
        for (Number number; line_take_number(&reader, &number); text->number_count++)
            if (number.kind == NUMBER_WHOLE)
                line.key = random_bits(line.key, (uint64_t)(int64_t)number.value);
        at = reader.end + 1;
        line.shape = reader.shape;
        if (!line.shape)
            continue;
        Line *lines = memory_grow(text->lines, text->line_count, sizeof *lines);
        if (!lines)
            return false;
        text->lines = lines;
        lines[text->line_count++] = line;
    }
    return true;
}

static bool add_shape(ShapedText *text, Line *first) {
    Shape shape = {.hash = first->shape, .lines = first};
    LineReader reader = shaped_text_read(text, first);
    for (Number number; line_take_number(&reader, &number);)
        shape.numbers_per_line++;
    Shape *shapes = memory_grow(text->shapes, text->shape_count, sizeof *shapes);
    if (!shapes)
        return false;
    text->shapes = shapes;
    shapes[text->shape_count++] = shape;
    return true;
}

bool shaped_text_open(ShapedText *text, Content content) {
    *text = (ShapedText){.content = content};
    if (!list_lines(text))
        return false;
    if (!text->lines)
        return true;
    qsort(text->lines, text->line_count, sizeof *text->lines, by_shape);
    for (size_t i = 0; i < text->line_count; i++) {
        Line *line = &text->lines[i];
        if ((i == 0 || line->shape != line[-1].shape) && !add_shape(text, line))
            return false;
        text->shapes[text->shape_count - 1].line_count++;
    }
    return true;
}

void shaped_text_close(ShapedText *text) {
    free(text->lines);
    free(text->shapes);
}

Shape shaped_text_find(const ShapedText *text, uint64_t hash) {
    Shape wanted = {.hash = hash};
    const Shape *found =
        text->shapes ? bsearch(&wanted, text->shapes, text->shape_count, sizeof wanted, by_hash)
                     : NULL;
    return found ? *found : wanted;
}

void shape_sort_by_key(Shape shape) {
    if (shape.lines)
        qsort(shape.lines, shape.line_count, sizeof *shape.lines, by_key);
}

bool shapes_are_shuffled(Shape one, Shape other) {
    uint64_t balance = 0;
    bool is_moved = false;
    for (size_t i = 0; i < one.line_count; i++) {
        balance += one.lines[i].key - other.lines[i].key;
        is_moved |= one.lines[i].key != other.lines[i].key;
    }
    return is_moved && balance == 0;
}

void shape_order_like(Shape shape, Shape model) {
    for (size_t i = 0; i < shape.line_count; i++)
        for (size_t k = i + 1; k < shape.line_count && shape.lines[i].key != model.lines[i].key;
             k++) {
            Line line = shape.lines[i];
            shape.lines[i] = shape.lines[k];
            shape.lines[k] = line;
        }
}
