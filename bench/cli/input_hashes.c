#include "input_hashes.h"

#include "core/machine/metadata.h"
#include "io/arrays/sparse.h"
#include "support/memory.h"
#include "support/random.h"

#include <inttypes.h>
#include <stdlib.h>

static void mix(uint64_t *hash, const void *memory, size_t bytes) {
    *hash = random_bits(*hash, memory_hash(memory, bytes));
}

/* Tables and models are hashed as they were read, since they may have come through a pipe. */
static void mix_table(uint64_t *hash, const BeTable *table) {
    const Sparse *sparse = table->sparse;
    const size_t shape[] = {table->rows, table->columns, table->label_column};
    mix(hash, shape, sizeof shape);
    if (!sparse) {
        mix(hash, table->values, table->rows * table->columns * be_dtype_bytes(table->dtype));
        return;
    }
    mix(hash, sparse->row_starts, (sparse->rows + 1) * sizeof *sparse->row_starts);
    mix(hash, sparse->entry_columns, sparse_entries(sparse) * sizeof *sparse->entry_columns);
    mix(hash, sparse->entry_values, sparse_entries(sparse) * sizeof *sparse->entry_values);
}

static void mix_model(uint64_t *hash, const Model *model) {
    _Static_assert(offsetof(ModelNode, members_right) + sizeof(bool) == sizeof(ModelNode),
                   "a node's padding would enter the hash");
    mix(hash, model->trees, model->tree_count * sizeof *model->trees);
    mix(hash, model->nodes, model->node_count * sizeof *model->nodes);
    mix(hash, model->categories, model->category_count * sizeof *model->categories);
    mix(hash, model->bases, model->outputs * sizeof *model->bases);
}

static bool mix_file(uint64_t *hash, const char *path, Error *error) {
    char *content = NULL;
    size_t bytes = 0;
    if (!file_read(path, file_bytes(path) + 1, &content, &bytes, error))
        return false;
    mix(hash, content, bytes);
    free(content);
    return true;
}

/* The letter keeps a spreadsheet from taking it for a number. */
static bool add_hash(Results *results, const char *key, uint64_t hash, Error *error) {
    return hash == 0 || metadata_add(results, key, short_string("x%016" PRIx64, hash).text, error);
}

bool input_hashes_add(const Request *request, const Sweeps *sweeps, Results *results,
                      Error *error) {
    uint64_t inputs = 0, plugins = 0;
    for (size_t i = 0; i < request->inputs.count; i++)
        mix_table(&inputs, sweeps->inputs[i]);
    if (request->model)
        mix_model(&inputs, &sweeps->model);
    for (size_t i = 0; i < request->machine.plugins.count; i++)
        if (!mix_file(&plugins, request->machine.plugins.values[i], error))
            return false;
    return add_hash(results, "input_hash", inputs, error) &&
           add_hash(results, "plugins_hash", plugins, error);
}
