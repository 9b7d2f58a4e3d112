#include "data.h"

#include "workloads/builtin.h"

/* Its square must fit f32, with room for sums. */
static const double greatest_target = 1e15;

/* The label column that the reader found; or else the last, if training needs one or --layers
 * leaves one over. */
size_t mlp_label_column(const BeTable *table, bool train, size_t inputs) {
    bool left_over = inputs > 0 && table->columns == inputs + 1;
    if (table->label_column == table->columns && (train || left_over))
        return table->columns - 1;
    return table->label_column;
}

/* A list of labels may lie in a row or in a column. */
static const char *find_separate_labels(const BeTable *labels, const BeTable *table,
                                        MlpData *data) {
    bool named = labels->label_column < labels->columns;
    data->labels = named ? one_column(labels, labels->label_column) : all_columns(labels);
    data->one_hot = data->labels.width > 1 && labels->rows == table->rows;
    bool is_list = labels->rows == 1 || data->labels.width == 1;
    if (data->one_hot || (is_list && columns_count(data->labels) == table->rows))
        return NULL;
    return refuse("%s is %zu x %zu, and must be one label for each of the %zu rows of %s%s",
                  labels->name, labels->rows, labels->columns, table->rows, table->name,
                  labels->lines && labels->rows == table->rows + 1
                      ? "; if its first line is a header, give --header once for each input"
                      : "");
}

const char *mlp_find_data(const BeRequest *request, bool train, size_t inputs, MlpData *data) {
    const BeTable *table = request->inputs[0];
    bool are_separate = request->input_count == 2;
    if (request->input_count > 2)
        return refuse_input_count(request, "the network", "one table, or rows and then labels");
    size_t label = are_separate ? table->label_column : mlp_label_column(table, train, inputs);
    data->rows = columns_without(table, label);
    if (data->rows.width == 0)
        return refuse("%s has one column; give the rows first, and then their labels", table->name);
    if (are_separate)
        RETURN_IF_FAILED(find_separate_labels(request->inputs[1], table, data));
    else if (label < table->columns)
        data->labels = one_column(table, label);
    if (inputs > 0 && data->rows.width != inputs)
        return refuse("%s has %zu columns, and --layers needs %zu inputs%s", table->name,
                      table->columns, inputs, label < table->columns ? " and the label" : "");
    return NULL;
}

/* The place of a row's only 1 among zeros; or the width, if it is no such row. */
static size_t hot_place(Columns labels, size_t row) {
    size_t place = labels.width;
    for (size_t i = 0; i < labels.width; i++) {
        double value = columns_value(labels, row * labels.width + i);
        if (value == 1 && place == labels.width)
            place = i;
        else if (value != 0)
            return labels.width;
    }
    return place;
}

static const char *count_one_hot(Columns labels, size_t outputs, size_t *classes) {
    for (size_t row = 0; row < labels.table->rows; row++)
        if (hot_place(labels, row) == labels.width)
            return refuse("%s: one-hot labels have one 1 in each row, and otherwise 0; if one "
                          "column holds the labels, name it with --label",
                          place_of_row(labels.table, row));
    *classes = labels.width;
    if (outputs > 0 && outputs < labels.width)
        return refuse("%s has %zu one-hot classes, and --layers ends in %zu", labels.table->name,
                      labels.width, outputs);
    return NULL;
}

/* Over all the labels, so that every size of a sweep has the same network. */
const char *mlp_count_classes(const MlpData *data, size_t outputs, size_t *classes) {
    Columns labels = data->labels;
    if (data->one_hot)
        return count_one_hot(labels, outputs, classes);
    size_t most = outputs > 0 ? outputs : MLP_MAX_WIDTH;
    if (labels.table->class_count > most)
        return refuse("%s has %zu classes, and the network can have only %zu outputs",
                      labels.table->name, labels.table->class_count, most);
    *classes = 2;
    for (size_t i = 0; i < columns_count(labels); i++) {
        double label = columns_value(labels, i);
        if (isnan(label))
            return refuse_value(labels, i, "the label is missing");
        if (label < 0 || label >= (double)most || label != floor(label))
            return refuse("%s: the label is %g; %sit must be a whole number from 0 to %zu. For a "
                          "regression, end --layers in 1",
                          place_of_row(labels.table, i / labels.width), label,
                          outputs ? short_string("with %zu outputs ", outputs).text : "", most - 1);
        *classes = label < (double)*classes ? *classes : (size_t)label + 1;
    }
    return NULL;
}

/* Labels of -1 and 1 do not count as targets, so that they are refused as misnumbered classes. */
bool mlp_has_targets(const MlpData *data) {
    for (size_t i = 0; i < columns_count(data->labels) && !data->one_hot; i++) {
        double label = columns_value(data->labels, i);
        if (label < -1 || label >= MLP_MAX_WIDTH || label > floor(label))
            return true;
    }
    return false;
}

const char *mlp_check_targets(const MlpData *data) {
    Columns targets = data->labels;
    if (data->one_hot || targets.table->class_count > 0)
        return refuse("--layers ends in 1, which is a regression and needs one number for each "
                      "row; %s has %zu %s",
                      targets.table->name,
                      data->one_hot ? targets.width : targets.table->class_count,
                      data->one_hot ? "columns" : "classes of text");
    for (size_t i = 0; i < columns_count(targets); i++)
        if (!(fabs(columns_value(targets, i)) <= greatest_target))
            return refuse_value(targets, i,
                                "a regression's target must be a number within 1e15 of zero");
    return NULL;
}

void mlp_copy_classes(const MlpData *data, size_t count, int32_t *classes) {
    size_t rows = data->labels.table->rows;
    if (!data->one_hot) {
        columns_copy(data->labels, count, BE_I32, classes);
        return;
    }
    for (size_t i = 0; i < count; i++)
        classes[i] = i < rows ? (int32_t)hot_place(data->labels, i) : classes[i - rows];
}
