/* Checks models against their library's margins: NAME.input.csv and NAME.margin.csv lie beside each
 * file that is named. */
#include "../expect.h"

#include "io/models/model.h"
#include "support/files.h"

#include <stdlib.h>

static const double TOLERANCE = 1e-5;

static FILE *open_beside(const char *model_path, const char *ending) {
    Path path = {""};
    APPEND(path.text, "%.*s%s", (int)(strrchr(model_path, '.') - model_path), model_path, ending);
    FILE *file = fopen(path.text, "r");
    if (EXPECT_FOR(path.text, file != NULL))
        for (int c = 0; c != '\n' && c != EOF;)
            c = fgetc(file);
    return file;
}

/* False at the end of the file. An empty cell is NaN. */
static bool read_row(FILE *file, size_t count, double *values) {
    char *line = NULL;
    size_t room = 0, found = 0;
    const bool read = getline(&line, &room, file) > 0;
    for (char *rest = read ? line : NULL; rest; found++) {
        char *cell = strsep(&rest, ","), *end = NULL;
        const double value = strtod(cell, &end);
        if (found < count)
            values[found] = end == cell ? NAN : value;
    }
    free(line);
    return read && EXPECT(found == count);
}

static double worst_error(const Model *model, FILE *inputs, FILE *answers, size_t *rows) {
    const size_t outputs = model->outputs;
    double *row = calloc(model->features + 3 * outputs, sizeof *row), worst = 0;
    double *wanted = row + model->features, *found = wanted + outputs;
    for (; read_row(inputs, model->features, row); ++*rows) {
        EXPECT(read_row(answers, outputs, wanted));
        model_score(model, row, found, found + outputs);
        for (size_t i = 0; i < outputs; i++) {
            const double off = fabs(found[i] - wanted[i]) / fmax(1, fabs(wanted[i]));
            worst = fmax(worst, isnan(off) ? INFINITY : off);
        }
    }
    EXPECT(!read_row(answers, outputs, wanted));
    free(row);
    return worst;
}

static void check_margins(const Model *model) {
    FILE *inputs = open_beside(model->path, ".input.csv");
    FILE *answers = open_beside(model->path, ".margin.csv");
    size_t rows = 0;
    const double worst = inputs && answers ? worst_error(model, inputs, answers, &rows) : INFINITY;
    printf("%s: %zu trees, %zu nodes, %zu rows, off by %.2g\n", model->path, model->tree_count,
           model->node_count, rows, worst);
    EXPECT_FOR(model->path, rows > 0 && worst <= TOLERANCE);
    if (inputs)
        fclose(inputs);
    if (answers)
        fclose(answers);
}

int main(int count, char **arguments) {
    for (int i = 1; i < count; i++) {
        Model model;
        Error error = {0};
        const bool read = model_read(arguments[i], &model, &error);
        if (strstr(arguments[i], "linear_tree"))
            EXPECT(!read && error.status == EXIT_USAGE && strstr(error.message, "linear trees"));
        else if (EXPECT_FOR(error.message, read))
            check_margins(&model);
        model_free(&model);
    }
    return conclude();
}
