/* The user's tables as a network's rows and labels. */
#ifndef WORKLOADS_MLP_DATA_H
#define WORKLOADS_MLP_DATA_H

#include "workloads/columns.h"

enum { MLP_MAX_WIDTH = 1 << 20 };

typedef struct {
    Columns rows, labels; /* either table is NULL where there are none */
    bool one_hot;         /* the labels are a row each, with a 1 in the class's place */
} MlpData;

/* The column of labels in a sole table; past the last if it has none. `inputs` is 0 where the
 * network is to be fitted to the data, as is `outputs` below. */
size_t mlp_label_column(const BeTable *table, bool train, size_t inputs);

/* These return NULL, or the cause. */
const char *mlp_find_data(const BeRequest *request, bool train, size_t inputs, MlpData *data);
const char *mlp_count_classes(const MlpData *data, size_t outputs, size_t *classes);
const char *mlp_check_targets(const MlpData *data);

/* The first `count` classes, which have been counted. */
void mlp_copy_classes(const MlpData *data, size_t count, int32_t *classes);
/* Whether the labels can only be a regression's. */
bool mlp_has_targets(const MlpData *data);

#endif
