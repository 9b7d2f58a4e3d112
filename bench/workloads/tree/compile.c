/* From a model to the forest that the variants walk. */
#include "slots.h"

#include "support/macros.h"
#include "support/memory.h"
#include "workloads/builtin.h"

enum { MAX_TREE_NODES = 65535, PIECE_LEAVES = 16384 };
static const size_t max_set_bits = (size_t)1 << 31, max_nodes = (size_t)1 << 29;

typedef struct CompiledForest {
    ForestSizes sizes;
    size_t bytes;
    _Alignas(max_align_t) char block[];
} CompiledForest;

/* A model's node that is waiting for its place, and the first of the leaves below it. */
typedef struct {
    uint32_t node, first_leaf, depth;
} QueuedNode;

typedef struct {
    const Model *model;
    Slots slots;
    uint32_t *leaves_below; /* for each of the model's nodes */
    QueuedNode *queue;      /* for each node of the present tree */
    Tree *trees;
    TreeNode *nodes;
    uint32_t *sets;
    size_t tree_count, node_count, set_words, largest_tree_nodes;
    const char *failure;
} Compiler;

static bool add_node(Compiler *compiler, TreeNode node) {
    TreeNode *nodes = compiler->node_count < max_nodes
                          ? memory_grow(compiler->nodes, compiler->node_count, sizeof node)
                          : NULL;
    if (!nodes) {
        compiler->failure = "out of memory";
        return false;
    }
    compiler->nodes = nodes;
    nodes[compiler->node_count++] = node;
    return true;
}

static void end_tree(Compiler *compiler, size_t root, uint32_t depth) {
    Tree *trees = memory_grow(compiler->trees, compiler->tree_count, sizeof *trees);
    if (!trees) {
        compiler->failure = "out of memory";
        return;
    }
    compiler->trees = trees;
    trees[compiler->tree_count++] = (Tree){(uint32_t)root, depth};
    if (compiler->node_count - root > compiler->largest_tree_nodes)
        compiler->largest_tree_nodes = compiler->node_count - root;
}

/* Returns the set's first bit. */
static uint32_t add_set(Compiler *compiler, const ModelNode *node, Slot slot) {
    size_t first = compiler->set_words, words = ((size_t)slot.count + 2 + 31) / 32;
    if ((first + words) * 32 > max_set_bits)
        compiler->failure = "the categorical splits, times their features' largest categories, "
                            "pass the limit of 2^31";
    for (size_t i = 0; i < words && !compiler->failure; i++) {
        uint32_t *sets = memory_grow(compiler->sets, compiler->set_words, sizeof *sets);
        compiler->failure = sets ? NULL : "out of memory";
        if (sets)
            (compiler->sets = sets)[compiler->set_words++] = node->members_right ? 0 : UINT32_MAX;
    }
    if (compiler->failure)
        return 0;
    uint32_t *set = compiler->sets + first, missing = slot.count + 1;
    for (uint32_t i = 0; i < node->category_count; i++) {
        uint32_t category = compiler->model->categories[node->first_category + i];
        set[category / 32] ^= 1U << category % 32;
    }
    set[missing / 32] ^= (uint32_t)(node->missing_left != node->members_right) << missing % 32;
    return (uint32_t)first * 32;
}

/* x > t exactly if x is at least the next f32 above t, and x <= t if -x is at least minus the
 * largest f32 not above t. Nothing is at least NaN. */
static float threshold_of(const Compiler *compiler, const ModelNode *node, Slot slot) {
    double threshold =
        slot.count ? rank_among(compiler->slots.cuts + slot.first_cut, slot.count, node->value)
                   : node->value;
    float below = (float)threshold;
    below = below > threshold ? nextafterf(below, -INFINITY) : below;
    return slot.kind == SLOT_NEGATED ? -below
           : below == INFINITY       ? NAN
                                     : nextafterf(below, INFINITY);
}

/* Adds a split whose children will be at `left`, and queues them. */
static void add_split(Compiler *compiler, QueuedNode queued, size_t left) {
    const ModelNode *node = &compiler->model->nodes[queued.node];
    uint16_t number = slots_number(&compiler->slots, node);
    Slot slot = compiler->slots.slots[number];
    float value = slot.kind == SLOT_CATEGORY ? from_bits(add_set(compiler, node, slot))
                                             : threshold_of(compiler, node, slot);
    size_t swapped = slot.kind == SLOT_NEGATED;
    compiler->queue[left + swapped] = (QueuedNode){node->left, queued.first_leaf, queued.depth + 1};
    compiler->queue[left + 1 - swapped] = (QueuedNode){
        node->right, queued.first_leaf + compiler->leaves_below[node->left], queued.depth + 1};
    add_node(compiler, (TreeNode){value, number, (uint16_t)left});
}

/* Adds the tree with only the leaves [first, end): a branch that has none of them is worth 0. */
static void add_piece(Compiler *compiler, uint32_t root, size_t first, size_t end) {
    size_t first_node = compiler->node_count, count = 1;
    compiler->queue[0] = (QueuedNode){root, 0, 0};
    for (size_t i = 0; i < count && !compiler->failure; i++) {
        QueuedNode queued = compiler->queue[i];
        const ModelNode *node = &compiler->model->nodes[queued.node];
        bool wanted = queued.first_leaf < end &&
                      queued.first_leaf + compiler->leaves_below[queued.node] > first;
        if (!wanted || node->kind == NODE_LEAF) {
            add_node(compiler, (TreeNode){wanted ? (float)node->value : 0,
                                          (uint16_t)compiler->slots.leaf, (uint16_t)i});
        } else if (count + 2 > MAX_TREE_NODES) {
            compiler->failure = "a tree of over 32,768 leaves is deeper than the limit of 8,000";
        } else {
            add_split(compiler, queued, count);
            count += 2;
        }
    }
    end_tree(compiler, first_node, compiler->queue[count - 1].depth);
}

/* A tree that is too large for 16-bit links becomes several, which share out its leaves. */
static void add_tree(Compiler *compiler, uint32_t root) {
    size_t leaves = compiler->leaves_below[root],
           step = 2 * leaves - 1 <= MAX_TREE_NODES ? leaves : PIECE_LEAVES;
    for (size_t first = 0; first < leaves && !compiler->failure; first += step)
        add_piece(compiler, root, first, first + step);
}

/* The base is a tree of one leaf. Every output has at least one tree. */
static void add_output(Compiler *compiler, size_t output) {
    const Model *model = compiler->model;
    size_t before = compiler->tree_count;
    for (size_t t = 0; t < model->tree_count; t++)
        if (model->trees[t].output == output)
            add_tree(compiler, model->trees[t].root);
    if ((model->bases[output] != 0 || compiler->tree_count == before) &&
        add_node(compiler,
                 (TreeNode){(float)model->bases[output], (uint16_t)compiler->slots.leaf, 0}))
        end_tree(compiler, compiler->node_count - 1, 0);
}

static bool is_direct(const Compiler *compiler, BeDtype dtype) {
    const Slots *slots = &compiler->slots;
    bool direct = dtype == BE_F32 && slots->leaf == compiler->model->features &&
                  slots->count == slots->leaf + 1;
    for (size_t i = 0; i < slots->leaf && direct; i++)
        direct = slots->slots[i].feature == i && slots->slots[i].kind == SLOT_AS_IS &&
                 !slots->slots[i].zero_is_missing;
    return direct;
}

static const char *pack(const Compiler *compiler, BeDtype dtype, const uint32_t *first_trees,
                        CompiledForest **packed) {
    const Model *model = compiler->model;
    const Slots *slots = &compiler->slots;
    const struct {
        const void *start;
        size_t bytes;
    } arrays[] = {{compiler->trees, compiler->tree_count * sizeof(Tree)},
                  {compiler->nodes, compiler->node_count * sizeof(TreeNode)},
                  {slots->cuts, slots->cut_count * sizeof(double)},
                  {slots->slots, slots->count * sizeof(Slot)},
                  {first_trees, (model->outputs + 1) * sizeof(uint32_t)},
                  {compiler->sets, compiler->set_words * sizeof(uint32_t)}};
    size_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        bytes += arrays[i].bytes;
    CompiledForest *forest = *packed = malloc(sizeof *forest + bytes);
    if (!forest)
        return "out of memory";
    for (size_t i = 0, done = 0; i < COUNT_OF(arrays); done += arrays[i++].bytes)
        if (arrays[i].bytes > 0)
            memcpy(forest->block + done, arrays[i].start, arrays[i].bytes);
    forest->bytes = bytes;
    forest->sizes = (ForestSizes){.features = (uint32_t)model->features,
                                  .outputs = (uint32_t)model->outputs,
                                  .tree_count = (uint32_t)compiler->tree_count,
                                  .node_count = (uint32_t)compiler->node_count,
                                  .slot_count = (uint32_t)slots->count,
                                  .cut_count = (uint32_t)slots->cut_count,
                                  .leaf_slot = (uint32_t)slots->leaf,
                                  .largest_tree_nodes = (uint32_t)compiler->largest_tree_nodes,
                                  .wide = dtype == BE_F64,
                                  .rounded = model->rounds_to_f32,
                                  .direct = is_direct(compiler, dtype)};
    return NULL;
}

static const char *compile(const Model *model, BeDtype dtype, CompiledForest **packed) {
    Compiler compiler = {.model = model,
                         .leaves_below = malloc((model->node_count + 1) * sizeof(uint32_t)),
                         .queue = malloc(MAX_TREE_NODES * sizeof(QueuedNode))};
    uint32_t *first_trees = calloc(model->outputs + 1, sizeof *first_trees);
    compiler.failure =
        compiler.leaves_below && compiler.queue && first_trees
            ? slots_find(model, dtype == BE_F64 && !model->rounds_to_f32, &compiler.slots)
            : "out of memory";
    for (size_t n = model->node_count; n-- > 0 && !compiler.failure;) {
        const ModelNode *node = &model->nodes[n];
        compiler.leaves_below[n] = node->kind == NODE_LEAF ? 1
                                                           : compiler.leaves_below[node->left] +
                                                                 compiler.leaves_below[node->right];
    }
    for (size_t output = 0; output < model->outputs && !compiler.failure; output++) {
        add_output(&compiler, output);
        first_trees[output + 1] = (uint32_t)compiler.tree_count;
    }
    const char *failure =
        compiler.failure ? compiler.failure : pack(&compiler, dtype, first_trees, packed);
    slots_free(&compiler.slots);
    void *blocks[] = {compiler.leaves_below, compiler.queue, compiler.trees,
                      compiler.nodes,        compiler.sets,  first_trees};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
    return failure;
}

/* The compiled forest is only a cache, so it may be stored in a const model. */
const char *tree_compile(const Model *model, BeDtype dtype, TreeShape *shape, size_t *bytes) {
    CompiledForest **kept = &((Model *)model)->compiled[dtype == BE_F64];
    const char *failure = *kept ? NULL : compile(model, dtype, kept);
    if (!*kept)
        return failure;
    *shape = (TreeShape){(*kept)->sizes, (*kept)->block};
    *bytes = (*kept)->bytes;
    return NULL;
}
