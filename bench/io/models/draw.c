/* Rows for a model that came without any. A feature's thresholds cut its axis into spans, and each
 * category is a span of no width; a cell takes one of its feature's spans, all equally likely.
 * Libraries put thresholds at quantiles, so this resembles the data that the model was fitted to.
 */
#include "model.h"

#include "io/dtype.h"
#include "support/memory.h"
#include "support/random.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* A value that some node tests a feature against. */
typedef struct {
    double value;
    uint32_t feature;
    uint8_t kind; /* NODE_LEAF in a slot that is not in use */
} Mark;

typedef struct DrawnSpan {
    double low, high;
} Span;

static int compare_marks(const void *a_mark, const void *b_mark) {
    const Mark *a = a_mark, *b = b_mark;
    if (a->feature != b->feature)
        return a->feature < b->feature ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

/* Marks are [categories, then nodes]. Nodes may share a set, which is then marked once. */
static void place_marks(const Model *model, Mark *marks) {
    for (size_t n = 0; n < model->node_count; n++) {
        const ModelNode *node = &model->nodes[n];
        if (node->kind == NODE_THRESHOLD && fabs(node->value) < FLT_MAX)
            marks[model->category_count + n] = (Mark){node->value, node->feature, NODE_THRESHOLD};
        if (node->kind != NODE_CATEGORIES)
            continue;
        const size_t end = (size_t)node->first_category + node->category_count;
        for (size_t c = node->first_category; c < end && marks[c].kind == NODE_LEAF; c++)
            marks[c] = (Mark){model->categories[c], node->feature, NODE_CATEGORIES};
    }
}

/* Leaves the distinct marks at the front, in order, and counts them. */
static size_t sort_marks(Mark *marks, size_t slots) {
    size_t used = 0, distinct = 0;
    for (size_t i = 0; i < slots; i++)
        if (marks[i].kind != NODE_LEAF)
            marks[used++] = marks[i];
    qsort(marks, used, sizeof *marks, compare_marks);
    for (size_t i = 0; i < used; i++)
        if (distinct == 0 || compare_marks(&marks[distinct - 1], &marks[i]) != 0)
            marks[distinct++] = marks[i];
    return distinct;
}

static void add_span(Axes *axes, double low, double high) {
    axes->spans[axes->count++] = (Span){fmax(low, -FLT_MAX), fmin(high, FLT_MAX)};
}

static void add_thresholds(Axes *axes, const Mark *marks, size_t count) {
    const double first = marks[0].value, last = marks[count - 1].value;
    /* The outer spans must stay wide when they are rounded to f32. */
    const double size = fmax(fabs(first), fabs(last));
    const double reach = size > MODEL_ZERO * 2 ? fmax((last - first) / (double)count, size / 8) : 1;
    add_span(axes, first - reach, first);
    for (size_t i = 1; i < count; i++)
        add_span(axes, marks[i - 1].value, marks[i].value);
    add_span(axes, last, last + reach);
}

/* With the first id that is in no set, so that every node can be left by either side. */
static void add_categories(Axes *axes, const Mark *marks, size_t count) {
    double outsider = 0;
    for (size_t i = 0; i < count; i++) {
        add_span(axes, marks[i].value, marks[i].value);
        outsider += marks[i].value == outsider;
    }
    add_span(axes, outsider, outsider);
}

static void lay_out_axes(Axes *axes, size_t features, const Mark *marks, size_t count) {
    size_t next = 0;
    for (size_t feature = 0; feature < features; feature++) {
        axes->starts[feature] = axes->count;
        while (next < count && marks[next].feature == feature) {
            const Mark *first = &marks[next];
            size_t alike = 0;
            for (; next < count && marks[next].feature == feature; next++, alike++)
                if (marks[next].kind != first->kind)
                    break;
            (first->kind == NODE_THRESHOLD ? add_thresholds : add_categories)(axes, first, alike);
        }
        if (axes->count == axes->starts[feature])
            add_span(axes, -1, 1);
    }
    axes->starts[features] = axes->count;
}

static bool find_axes(const Model *model, Axes *axes) {
    const size_t slots = model->category_count + model->node_count;
    Mark *marks = calloc(slots + 1, sizeof *marks);
    if (!marks)
        return false;
    place_marks(model, marks);
    const size_t count = sort_marks(marks, slots);
    axes->spans = calloc(count + 2 * model->features + 1, sizeof *axes->spans);
    axes->starts = calloc(model->features + 1, sizeof *axes->starts);
    if (axes->spans && axes->starts)
        lay_out_axes(axes, model->features, marks, count);
    free(marks);
    return axes->spans && axes->starts;
}

/* The upper half of the bits picks the span, and the lower half the place in it. */
static double draw_cell(const Axes *axes, size_t feature, uint64_t bits) {
    const size_t first = axes->starts[feature], choices = axes->starts[feature + 1] - first;
    const Span *span = &axes->spans[first + ((bits >> 32) * choices >> 32)];
    return span->high - (span->high - span->low) * ((uint32_t)bits * 0x1p-32);
}

static void free_axes(Axes *axes) {
    free(axes->spans);
    free(axes->starts);
    *axes = (Axes){0};
}

void model_prepare_drawing(Model *model) {
    if (!find_axes(model, &model->axes))
        free_axes(&model->axes);
}

bool model_draw_rows(const Model *model, BeDtype dtype, size_t count, uint64_t seed, void *rows) {
    Axes axes = model->axes;
    const bool found = axes.starts || find_axes(model, &axes);
    const size_t features = model->features, drawn = found ? count : 0;
#pragma omp parallel for if (drawn * features * sizeof(float) >= PARALLEL_BYTES)
    for (size_t row = 0; row < drawn; row++)
        for (size_t feature = 0; feature < features; feature++) {
            const size_t cell = row * features + feature;
            const double x = draw_cell(&axes, feature, random_bits(seed, cell));
            set_number(rows, dtype, cell, x);
        }
    if (!model->axes.starts)
        free_axes(&axes);
    return found;
}
