/* Rows that are drawn for a model. The argument is this folder. */
#include "../expect.h"

#include "io/models/model.h"
#include "support/files.h"
#include "support/macros.h"

#include <float.h>
#include <omp.h>
#include <stdlib.h>

/* Enough for the threads to share them. */
enum { ROWS = 1 << 17, SCORED_ROWS = 4000 };

/* The share of rows that go left at the node, which is tried alone, as a tree of its own. */
static double share_left(const Model *model, ModelNode split, const void *rows, BeDtype dtype) {
    ModelNode nodes[] = {split, {.value = 1}, {.value = 0}};
    nodes[0].left = 1, nodes[0].right = 2, nodes[0].feature = 0;
    Model stump = *model;
    stump.nodes = nodes, stump.trees = &(ModelTree){0}, stump.bases = &(double){0};
    stump.tree_count = stump.outputs = 1;
    double lefts = 0, margin = 0, magnitude = 0;
    for (size_t row = 0; row < SCORED_ROWS; row++) {
        const double x = be_number_at(rows, dtype, row * model->features + split.feature);
        model_score(&stump, &x, &margin, &magnitude);
        lefts += margin;
    }
    return lefts / SCORED_ROWS;
}

static void rows_take_both_sides(const Model *model, BeDtype dtype) {
    void *rows = calloc(SCORED_ROWS * model->features + 1, be_dtype_bytes(dtype));
    EXPECT(model_draw_rows(model, dtype, SCORED_ROWS, 1, rows));
    size_t finite = 0;
    for (size_t cell = 0; cell < SCORED_ROWS * model->features; cell++)
        finite += fabs(be_number_at(rows, dtype, cell)) <= FLT_MAX;
    EXPECT(finite == SCORED_ROWS * model->features);
    for (size_t n = 0; n < model->node_count; n++) {
        const ModelNode node = model->nodes[n];
        if (node.kind == NODE_LEAF || fabs(node.value) >= FLT_MAX)
            continue;
        const double share = share_left(model, node, rows, dtype);
        EXPECT_FOR(short_string("node %zu", n).text, share > 0 && share < 1);
    }
    free(rows);
}

static void rows_depend_on_the_seed_alone(const Model *model) {
    const size_t bytes = ROWS * model->features * sizeof(float);
    char *rows = calloc(2, bytes), *again = rows + bytes;
    omp_set_num_threads(1);
    EXPECT(model_draw_rows(model, BE_F32, ROWS, 7, rows));
    omp_set_num_threads(3);
    EXPECT(model_draw_rows(model, BE_F32, ROWS, 7, again) && memcmp(rows, again, bytes) == 0);
    EXPECT(model_draw_rows(model, BE_F32, 10, 7, again) && memcmp(rows, again, bytes) == 0);
    EXPECT(model_draw_rows(model, BE_F32, 10, 8, again) && memcmp(rows, again, bytes) != 0);
    free(rows);
}

static void lone_thresholds_are_straddled(void) {
    const double thresholds[] = {0, MODEL_ZERO, -FLT_TRUE_MIN, 1, -1e30, 3.4e38, -3.4e38};
    for (size_t i = 0; i < COUNT_OF(thresholds); i++) {
        ModelNode node = {.kind = NODE_THRESHOLD, .value = thresholds[i], .feature = 1};
        const Model model = {.features = 2, .nodes = &node, .node_count = 1};
        rows_take_both_sides(&model, BE_F32);
    }
}

int main(int count, char **arguments) {
    const char *const names[] = {"trained/xgb_categorical_ubj.ubj", "trained/lgb_categorical.txt"};
    for (size_t i = 0; count == 2 && i < COUNT_OF(names); i++) {
        const Path path = path_join(arguments[1], names[i]);
        Model model;
        Error error = {0};
        if (!EXPECT_FOR(error.message, model_read(path.text, &model, &error)))
            continue;
        rows_take_both_sides(&model, BE_F32);
        rows_take_both_sides(&model, BE_F64);
        rows_depend_on_the_seed_alone(&model);
        model_free(&model);
    }
    EXPECT(count == 2);
    lone_thresholds_are_straddled();
    return conclude();
}
