#include "input_tables.h"

#include "input_flags.h"
#include "io/arrays/input.h"

/* Each file is read once for all the workloads, so it may have only the features that all of them
 * accept. */
static bool restrict_to_workloads(const Request *request, const Workload *const *chosen,
                                  size_t count, InputChoices *choices, Error *error) {
    bool labelled = request->input_flags[INPUT_LABEL].count > 0;
    choices->takes_labels = choices->takes_sparse = true;
    for (size_t i = 0; i < count; i++) {
        bool takes_labels =
            chosen[i]->takes_labels || (labelled && chosen[i]->suite == SUITE_PLUG_IN);
        if (labelled && !takes_labels)
            return FAIL(error, EXIT_USAGE,
                        "--label does not apply to %s; --columns leaves a column out",
                        chosen[i]->base.name);
        choices->takes_labels &= takes_labels;
        choices->refuses_gaps |= !chosen[i]->takes_gaps && chosen[i]->suite != SUITE_PLUG_IN;
        choices->takes_sparse &= chosen[i]->takes_sparse;
    }
    return true;
}

static size_t label_for(const Workload *workload, const Request *request, const BeTable *table,
                        size_t input) {
    if (workload->label_of)
        return workload->label_of(table, input, request->inputs.count, &request->job);
    bool sees_label = workload->takes_labels || workload->suite == SUITE_PLUG_IN;
    return sees_label ? table->label_column : table->columns;
}

bool input_tables_read(const Request *request, const Workload *const *chosen, size_t count,
                       const Model *model, BeTable *tables, Error *error) {
    InputChoices common = {.features = model->feature_names,
                           .feature_count = model->named_features};
    if (count == 0)
        return FAIL(error, EXIT_USAGE, "--input needs a WORKLOAD to take it");
    if (!restrict_to_workloads(request, chosen, count, &common, error))
        return false;
    for (size_t i = 0; i < request->inputs.count; i++) {
        InputChoices choices = common;
        ReadSummary summary;
        choices.takes_sparse &= i == 0; /* what follows the matrix is a vector */
        choices.needs_columns = model->features > 1;
        for (size_t w = 0; w < count; w++)
            choices.needs_columns |=
                chosen[w]->needs_columns &&
                chosen[w]->needs_columns(tables, i, request->inputs.count, &request->job);
        if (!input_flags_choose(request, i, &choices, error) ||
            !input_read_as(request->inputs.values[i], &choices, &tables[i], &summary, error))
            return false;
        summary.has_features = request->model;
        size_t label = label_for(chosen[0], request, &tables[i], i);
        text_print(stderr, read_summary_line(&summary, &tables[i], label).text);
        fputc('\n', stderr);
    }
    return true;
}
