/* A text's lines, grouped by their shapes. */
#ifndef TRY_PROGRAM_OUTPUT_SHAPES_H
#define TRY_PROGRAM_OUTPUT_SHAPES_H

#include "content.h"
#include "line.h"

typedef struct {
    uint64_t shape;
    uint64_t key; /* a hash of its whole numbers, such as a thread's */
    const char *start;
    size_t first_number; /* how many come before it in the text */
} Line;

typedef struct {
    uint64_t hash;
    Line *lines; /* in the order of the text, unless they were sorted by key */
    size_t line_count, numbers_per_line;
} Shape;

typedef struct {
    Content content; /* borrowed */
    Line *lines;     /* all but the blank ones */
    Shape *shapes;
    size_t line_count, shape_count, number_count;
} ShapedText;

/* False if memory runs out. Close it in either case. */
bool shaped_text_open(ShapedText *text, Content content);
void shaped_text_close(ShapedText *text);
/* One with no lines, if the text lacks it. */
Shape shaped_text_find(const ShapedText *text, uint64_t hash);
LineReader shaped_text_read(const ShapedText *text, const Line *line);

void shape_sort_by_key(Shape shape);
/* Whether two shapes with as many lines have the same keys, but in another order. */
bool shapes_are_shuffled(Shape one, Shape other);
/* For two that are shuffled. */
void shape_order_like(Shape shape, Shape model);

#endif
