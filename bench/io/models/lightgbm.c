/* LightGBM's text format: a header, then a block of `key=values` lines for each tree. */
#include "formats.h"

#include "support/macros.h"
#include "support/text.h"

#include <math.h>
#include <stdlib.h>

/* The bits of decision_type. */
enum { CATEGORICAL = 1, DEFAULT_LEFT = 2, MISSING_SHIFT = 2, DECISION_TYPES = 12 };
enum { MISSING_NONE, MISSING_ZERO, MISSING_NAN };
enum { WORD_BITS = 32, MAX_WORDS = 1 << 26 };

/* Whole lines, from `start` up to `end`. */
typedef struct {
    const char *start, *end;
} Block;

typedef struct {
    Model *model;
    size_t splits, set_count;
    double *features, *thresholds, *decisions, *lefts, *rights; /* [splits] */
    double *leaves;                                             /* [splits + 1] */
    double *boundaries;                                         /* [set_count + 1], among words */
    double *words;                                              /* the sets, as bits */
    bool *set_is_taken;                                         /* [set_count] */
} Tree;

static bool ends_line(char c) {
    return c == '\n' || c == '\r' || c == '\0';
}

static const char *next_line(const char *line) {
    line = strchrnul(line, '\n');
    return *line ? line + 1 : line;
}

static const char *skip_blanks(const char *text) {
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

/* Older versions write no "end of trees", and go straight on to the features' importances. */
static bool ends_trees(const char *line) {
    return starts_with(line, "end of trees") || starts_with(line, "feature importances:") ||
           starts_with(line, "feature_importances:");
}

/* From a line up to the next tree, or to the end of all of them. */
static Block block_at(const char *start) {
    const char *end = next_line(start);
    while (*end && !starts_with(end, "Tree=") && !ends_trees(end))
        end = next_line(end);
    return (Block){start, end};
}

/* What follows `key=`, or NULL. */
static const char *find_values(Block block, const char *key) {
    for (const char *line = block.start; line < block.end; line = next_line(line))
        if (starts_with(line, key) && line[strlen(key)] == '=')
            return line + strlen(key) + 1;
    return NULL;
}

static size_t count_values(const char *text) {
    size_t count = 0;
    for (; !ends_line(*(text = skip_blanks(text))); count++)
        text += strcspn(text, " \t\r\n");
    return count;
}

static bool find_counted(Block block, const char *key, size_t count, const char **text,
                         Error *error) {
    *text = find_values(block, key);
    if (!*text)
        return count == 0 || REFUSE(error, "the line %s= is missing", key);
    const size_t found = count_values(*text);
    return found == count || REFUSE(error, "%s has %zu values, and needs %zu", key, found, count);
}

static bool parse_values(const char *text, const char *key, size_t count, double *values,
                         Error *error) {
    for (size_t i = 0; i < count; i++) {
        text = skip_blanks(text);
        const char *wanted_end = text + strcspn(text, " \t\r\n");
        char *end = NULL;
        values[i] = strtod(text, &end);
        if (end != wanted_end)
            return REFUSE(error, "value %zu of %s is not a number", i + 1, key);
        text = end;
    }
    return true;
}

static bool read_number(Block block, const char *key, double *number, Error *error) {
    const char *text = NULL;
    return find_counted(block, key, 1, &text, error) && parse_values(text, key, 1, number, error);
}

/* The values are counted before any memory is taken for them. */
static bool read_list(Block block, const char *key, size_t count, double **list, Error *error) {
    const char *text = NULL;
    if (!find_counted(block, key, count, &text, error))
        return false;
    *list = calloc(count + 1, sizeof **list);
    return *list ? parse_values(text, key, count, *list, error) : FAIL_MEMORY(error);
}

static bool read_count(Block block, const char *key, size_t least, size_t *count, Error *error) {
    double number = 0;
    if (!read_number(block, key, &number, error))
        return false;
    if (!is_index(number, MODEL_MAX_NODES / 2.0 + 1) || number < (double)least)
        return REFUSE(error, "%s is %.15g, and may be %zu to %d", key, number, least,
                      MODEL_MAX_NODES / 2);
    *count = (size_t)number;
    return true;
}

static bool read_sets(Block block, Tree *tree, Error *error) {
    if (!read_count(block, "num_cat", 0, &tree->set_count, error))
        return false;
    if (tree->set_count == 0)
        return true;
    if (!read_list(block, "cat_boundaries", tree->set_count + 1, &tree->boundaries, error))
        return false;
    for (size_t i = 0; i <= tree->set_count; i++)
        if (!is_index(tree->boundaries[i], MODEL_MAX_BYTES) ||
            (i > 0 && !is_index(tree->boundaries[i] - tree->boundaries[i - 1], MAX_WORDS + 1)))
            return REFUSE(error, "value %zu of cat_boundaries is out of order or range", i + 1);
    tree->set_is_taken = calloc(tree->set_count, sizeof *tree->set_is_taken);
    if (!tree->set_is_taken)
        return FAIL_MEMORY(error);
    const size_t words = (size_t)tree->boundaries[tree->set_count];
    return read_list(block, "cat_threshold", words, &tree->words, error);
}

static bool read_lists(Block block, Tree *tree, Error *error) {
    const char *linear = find_values(block, "is_linear");
    if (linear && *skip_blanks(linear) != '0')
        return REFUSE(error, "linear trees (linear_tree=true) are not supported: "
                             "their leaves are regressions, not numbers");
    size_t leaves = 0;
    if (!read_count(block, "num_leaves", 1, &leaves, error))
        return false;
    tree->splits = leaves - 1;
    return read_list(block, "leaf_value", leaves, &tree->leaves, error) &&
           read_list(block, "split_feature", tree->splits, &tree->features, error) &&
           read_list(block, "threshold", tree->splits, &tree->thresholds, error) &&
           read_list(block, "decision_type", tree->splits, &tree->decisions, error) &&
           read_list(block, "left_child", tree->splits, &tree->lefts, error) &&
           read_list(block, "right_child", tree->splits, &tree->rights, error) &&
           read_sets(block, tree, error);
}

/* A negative child c is leaf -c - 1. Here the leaves are numbered on from the splits. */
static bool read_child(const Tree *tree, double child, uint32_t *index, Error *error) {
    const double splits = (double)tree->splits;
    if (!is_index(child, splits) && !is_index(-child - 1, splits + 1))
        return REFUSE(error, "its child %.15g is out of range for a tree of %zu leaves", child,
                      tree->splits + 1);
    *index = (uint32_t)(child < 0 ? splits - child - 1 : child);
    return true;
}

static bool add_word(Model *model, double word, size_t position, Error *error) {
    if (!is_index(word, 0x1p32))
        return REFUSE(error, "cat_threshold holds %.15g, which is not a 32-bit word", word);
    uint32_t category = (uint32_t)position * WORD_BITS;
    for (uint32_t bits = (uint32_t)word; bits; bits >>= 1, category++)
        if (bits & 1 && !builder_add_category(model, category, error))
            return false;
    return true;
}

/* NaN goes right, whatever the node's default. */
static bool read_categories(const Tree *tree, double number, ModelNode *node, Error *error) {
    if (!is_index(number, (double)tree->set_count))
        return REFUSE(error, "it uses category set %.15g, and the tree has %zu", number,
                      tree->set_count);
    const size_t set = (size_t)number, first = (size_t)tree->boundaries[set];
    if (tree->set_is_taken[set])
        return REFUSE(error, "category set %zu belongs to another node", set);
    tree->set_is_taken[set] = true;
    node->kind = NODE_CATEGORIES;
    node->first_category = (uint32_t)tree->model->category_count;
    for (size_t word = first; word < (size_t)tree->boundaries[set + 1]; word++)
        if (!add_word(tree->model, tree->words[word], word - first, error))
            return false;
    node->category_count = (uint32_t)tree->model->category_count - node->first_category;
    return true;
}

/* LightGBM reads all that is within MODEL_ZERO of zero as zero, so a threshold inside that band
 * acts as if it stood at one of its edges. Where NaN is not missing, it is zero too. */
static bool read_threshold(double threshold, unsigned decision, ModelNode *node, Error *error) {
    if (isnan(threshold))
        return REFUSE(error, "its threshold is not a number");
    const unsigned missing = decision >> MISSING_SHIFT;
    node->kind = NODE_THRESHOLD;
    node->value = threshold;
    if (fabs(threshold) <= MODEL_ZERO)
        node->value = threshold >= 0 ? MODEL_ZERO : nextafter(-MODEL_ZERO, -INFINITY);
    node->zero_is_missing = missing == MISSING_ZERO;
    node->missing_left = missing == MISSING_NONE ? threshold >= 0 : (decision & DEFAULT_LEFT) != 0;
    return true;
}

static bool read_node(const void *file_tree, size_t index, ModelNode *node, Error *error) {
    const Tree *tree = file_tree;
    if (index >= tree->splits) {
        node->value = tree->leaves[index - tree->splits];
        return true;
    }
    if (!is_index(tree->decisions[index], DECISION_TYPES))
        return REFUSE(error, "decision_type %.15g is unknown", tree->decisions[index]);
    const unsigned decision = (unsigned)tree->decisions[index];
    return builder_set_feature(tree->model, tree->features[index], node, error) &&
           read_child(tree, tree->lefts[index], &node->left, error) &&
           read_child(tree, tree->rights[index], &node->right, error) &&
           (decision & CATEGORICAL
                ? read_categories(tree, tree->thresholds[index], node, error)
                : read_threshold(tree->thresholds[index], decision, node, error));
}

static bool read_tree(Block block, Model *model, Error *error) {
    Tree tree = {.model = model};
    bool read = read_lists(block, &tree, error);
    const TreeSource source = {2 * tree.splits + 1, &tree, read_node, tree.splits};
    const size_t first_node = model->node_count;
    read = read && builder_add_tree(model, &source, model->tree_count % model->outputs, error);
    if (read && model->node_count - first_node != source.count)
        read = REFUSE(error, "some of its %zu leaves cannot be reached", tree.splits + 1);
    void *const lists[] = {tree.features, tree.thresholds, tree.decisions,
                           tree.lefts,    tree.rights,     tree.leaves,
                           tree.words,    tree.boundaries, tree.set_is_taken};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
    return read;
}

/* Old versions let a name hold blanks, and then the names cannot be told apart. */
static bool read_names(Block header, Model *model, Error *error) {
    const char *name = find_values(header, "feature_names");
    if (!name || count_values(name) != model->features)
        return true;
    for (size_t i = 0, bytes = 0; i < model->features; i++, name += bytes) {
        name = skip_blanks(name);
        bytes = strcspn(name, " \t\r\n");
        if (!builder_name_feature(model, name, bytes, error))
            return false;
    }
    return true;
}

static bool read_header(Block header, Model *model, Error *error) {
    const char *outputs_key =
        find_values(header, "num_tree_per_iteration") ? "num_tree_per_iteration" : "num_class";
    double last_feature = 0, outputs = 0;
    return read_number(header, "max_feature_idx", &last_feature, error) &&
           read_number(header, outputs_key, &outputs, error) &&
           builder_start(model, last_feature + 1, outputs, error) &&
           read_names(header, model, error);
}

/* A tree lost from the middle would send every later one to the wrong output. */
static bool check_tree_count(Block header, const Model *model, Error *error) {
    const char *sizes = find_values(header, "tree_sizes");
    if (sizes && count_values(sizes) != model->tree_count)
        return REFUSE(error, "tree_sizes lists %zu trees, and the file has %zu",
                      count_values(sizes), model->tree_count);
    if (model->tree_count % model->outputs != 0)
        return REFUSE(error, "%zu trees do not divide among %zu outputs", model->tree_count,
                      model->outputs);
    return true;
}

static bool read_category_names(Block header, const char *trailer, Model *model, Error *error) {
    static const char key[] = "\npandas_categorical:";
    const char *names = strstr(trailer, key), *infos = find_values(header, "feature_infos");
    return !names || !infos || count_values(infos) != model->named_features ||
           lightgbm_name_categories(names + strlen(key), infos, model, error);
}

bool lightgbm_read(const char *text, Model *model, Error *error) {
    SET_TEXT(model->format, "LightGBM text");
    const Block header = block_at(text);
    if (!*header.end)
        return REFUSE(error, "the file is cut short before its first tree");
    if (!read_header(header, model, error))
        return false;
    Block block = header;
    while (starts_with(block.end, "Tree=")) {
        const size_t number = model->tree_count;
        block = block_at(block.end);
        if (!*block.end)
            return REFUSE(error, "the file is cut short in tree %zu: it has no \"end of trees\"",
                          number);
        if (!read_tree(block, model, error))
            return FAIL_WITHIN(error, "tree %zu", number);
    }
    if (strstr(block.end, "\nparameters:") && !strstr(block.end, "\nend of parameters"))
        return REFUSE(error, "the file is cut short in its parameters");
    return check_tree_count(header, model, error) &&
           read_category_names(header, block.end, model, error);
}
