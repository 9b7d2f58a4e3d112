/* Rows for a model that came without any. A feature's thresholds cut its axis into spans, and each
 * category is a span of no width; a cell takes one of its feature's spans, all equally likely.
 * Libraries put thresholds at quantiles, so this resembles the data that the model was fitted to.
 */
#include "model.h"

#include "io/dtype.h"
#include "support/macros.h"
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
} SplitValue;

typedef struct DrawnSpan {
    double low, high;
} Span;

static int compare_splits(const void *left, const void *right) {
    const SplitValue *a = left, *b = right;
    return FIRST_ORDER(ORDER(a->feature, b->feature), ORDER(a->kind, b->kind),
                       ORDER(a->value, b->value));
}

/* `splits` has an entry for each category, and then one for each node. A set that several nodes
 * share is entered once. */
static void collect_splits(const Model *model, SplitValue *splits) {
    for (size_t n = 0; n < model->node_count; n++) {
        const ModelNode *node = &model->nodes[n];
        if (node->kind == NODE_THRESHOLD && fabs(node->value) < FLT_MAX)
            splits[model->category_count + n] =
                (SplitValue){node->value, node->feature, NODE_THRESHOLD};
        if (node->kind != NODE_CATEGORIES)
            continue;
        const size_t end = (size_t)node->first_category + node->category_count;
        for (size_t c = node->first_category; c < end && splits[c].kind == NODE_LEAF; c++)
            splits[c] = (SplitValue){model->categories[c], node->feature, NODE_CATEGORIES};
    }
}

/* Leaves the distinct values at the front, in order, and counts them. */
static size_t sort_splits(SplitValue *splits, size_t slots) {
    size_t used = 0, distinct = 0;
    for (size_t i = 0; i < slots; i++)
        if (splits[i].kind != NODE_LEAF)
            splits[used++] = splits[i];
    qsort(splits, used, sizeof *splits, compare_splits);
    for (size_t i = 0; i < used; i++)
        if (distinct == 0 || compare_splits(&splits[distinct - 1], &splits[i]) != 0)
            splits[distinct++] = splits[i];
    return distinct;
}

static void add_span(Axes *axes, double low, double high) {
    axes->spans[axes->count++] = (Span){fmax(low, -FLT_MAX), fmin(high, FLT_MAX)};
}

static void add_thresholds(Axes *axes, const SplitValue *splits, size_t count) {
    const double first = splits[0].value, last = splits[count - 1].value;
    /* The outer spans must stay wide when they are rounded to f32. */
    const double size = fmax(fabs(first), fabs(last));
    const double reach = size > MODEL_ZERO * 2 ? fmax((last - first) / (double)count, size / 8) : 1;
    add_span(axes, first - reach, first);
    for (size_t i = 1; i < count; i++)
        add_span(axes, splits[i - 1].value, splits[i].value);
    add_span(axes, last, last + reach);
}

/* Also adds the first id that is in no set, so that rows can take either branch of every node. */
static void add_categories(Axes *axes, const SplitValue *splits, size_t count) {
    double unused_id = 0;
    for (size_t i = 0; i < count; i++) {
        add_span(axes, splits[i].value, splits[i].value);
        unused_id += splits[i].value == unused_id;
    }
    add_span(axes, unused_id, unused_id);
}

static void lay_out_axes(Axes *axes, size_t features, const SplitValue *splits, size_t count) {
    size_t next = 0;
    for (size_t feature = 0; feature < features; feature++) {
        axes->starts[feature] = axes->count;
        while (next < count && splits[next].feature == feature) {
            const SplitValue *first = &splits[next];
            size_t alike = 0;
            for (; next < count && splits[next].feature == feature; next++, alike++)
                if (splits[next].kind != first->kind)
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
    SplitValue *splits = calloc(slots + 1, sizeof *splits);
    if (!splits)
        return false;
    collect_splits(model, splits);
    const size_t count = sort_splits(splits, slots);
    axes->spans = calloc(count + 2 * model->features + 1, sizeof *axes->spans);
    axes->starts = calloc(model->features + 1, sizeof *axes->starts);
    if (axes->spans && axes->starts)
        lay_out_axes(axes, model->features, splits, count);
    free(splits);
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
