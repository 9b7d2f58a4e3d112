/* Whatever the bytes, a reader either refuses them as bad input or keeps model.h's promises. */
#include "fuzz.h"

#include "io/models/formats.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 4, MAX_SCORED_FEATURES = 4096 };

static void require_at(bool met, int line, const char *what) {
    if (met)
        return;
    fprintf(stderr, "%s:%d: broken promise: %s\n", __FILE__, line, what);
    abort();
}

#define REQUIRE(condition) require_at(condition, __LINE__, #condition)

static void check_split(const Model *model, const ModelNode *node) {
    REQUIRE(node->feature < model->features);
    if (node->kind == NODE_THRESHOLD) {
        REQUIRE(!isnan(node->value));
        REQUIRE(!model->rounds_to_f32 || node->value == (float)node->value);
        return;
    }
    const size_t first = node->first_category, end = first + node->category_count;
    REQUIRE(node->kind == NODE_CATEGORIES && end <= model->category_count);
    for (size_t c = first; c < end; c++) {
        REQUIRE(model->categories[c] <= INT32_MAX);
        REQUIRE(c == first || model->categories[c] > model->categories[c - 1]);
    }
}

static void reach(const Model *model, bool *reached, size_t node) {
    REQUIRE(node < model->node_count && !reached[node]);
    reached[node] = true;
}

static void check_nodes(const Model *model) {
    bool *reached = calloc(model->node_count + 1, sizeof *reached);
    for (size_t t = 0; t < model->tree_count; t++) {
        REQUIRE(model->trees[t].output < model->outputs);
        reach(model, reached, model->trees[t].root);
    }
    for (size_t n = 0; n < model->node_count; n++) {
        const ModelNode *node = &model->nodes[n];
        REQUIRE(reached[n]);
        if (node->kind == NODE_LEAF) {
            REQUIRE(fabs(node->value) <= FLT_MAX);
            continue;
        }
        check_split(model, node);
        reach(model, reached, node->left);
        reach(model, reached, node->right);
    }
    free(reached);
}

static void score_rows(const Model *model) {
    const size_t cells = ROWS * model->features;
    double *rows = calloc(cells + 2 * model->outputs, sizeof *rows);
    double *margins = rows + cells, *magnitudes = margins + model->outputs;
    REQUIRE(model_draw_rows(model, BE_F64, ROWS, 1, rows));
    for (size_t cell = 0; cell < cells; cell++)
        REQUIRE(isfinite((float)rows[cell]));
    for (size_t feature = 0; feature < model->features; feature++)
        rows[feature] = NAN;
    for (size_t row = 0; row < ROWS; row++) {
        model_score(model, rows + row * model->features, margins, magnitudes);
        for (size_t i = 0; i < model->outputs; i++)
            REQUIRE(isfinite(magnitudes[i]) && fabs(margins[i]) <= magnitudes[i]);
    }
    free(rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    char *content = calloc(bytes + 1, 1);
    memcpy(content, data, bytes);
    Model model = {0};
    Error error = {0};
    if (model_parse(content, bytes, &model, &error)) {
        REQUIRE(model.features > 0 && model.outputs > 0 && model.format[0]);
        REQUIRE(model.named_features == 0 || model.named_features == model.features);
        check_nodes(&model);
        if (model.features <= MAX_SCORED_FEATURES)
            score_rows(&model);
    } else {
        REQUIRE(error.status == EXIT_USAGE && error.message[0]);
        for (const char *c = error.message; *c; c++)
            REQUIRE(*c >= ' ' && *c <= '~');
    }
    model_free(&model);
    free(content);
    return 0;
}
