/* A forest is compiled once, however often its problem is described; and another is not taken for
 * it. The first description stays open, so an equal address is the same block. */
#include "expect.h"
#include "setting_up.h"
#include "support/macros.h"
#include "workloads/tree/parts.h"

static Machine machine;

static const void *describe(Instance *instance, const Model *model, const char *settings,
                            uint64_t seed) {
    Job job = {.model = model, .seed = seed, .registry = &machine.registry};
    settings_read(&job.settings, settings);
    need(registry_find(&machine.registry, "tree", &job.workload, &error) &&
         instance_describe(instance, &job, &error));
    return ((const TreeShape *)instance->problem.shape)->block;
}

static bool shares_forest(const Model *model, const char *settings, uint64_t seed) {
    Instance first, second;
    const void *block = describe(&first, model, "size=5", 1);
    bool shared = describe(&second, model, settings, seed) == block;
    instance_close(&first);
    instance_close(&second);
    return shared;
}

static void test_spans_tell_forests_apart(void) {
    double spans[] = {0, 1};
    ForestSpec growth = {.trees = 1, .depth = 1, .features = 1, .outputs = 1, .spans = spans};
    const Model *first = tree_acquire_grown(&growth), *again = tree_acquire_grown(&growth);
    spans[1] = 2;
    const Model *wider = tree_acquire_grown(&growth);
    EXPECT(again == first);
    EXPECT(wider->nodes[0].value == 2 * first->nodes[0].value);
    tree_release_grown(first);
    tree_release_grown(again);
    tree_release_grown(wider);
}

int main(int count, char **arguments) {
    static const char *const others[] = {"dtype=f64",  "trees=99",  "depth=7",
                                         "features=9", "outputs=2", "splits=mixed"};
    Model model;
    open_machine(&machine, true);
    need(count == 2 && model_read(arguments[1], &model, &error));
    EXPECT(shares_forest(&model, "size=9", 2));
    EXPECT(!shares_forest(&model, "dtype=f64", 1));
    model_free(&model);

    EXPECT(shares_forest(NULL, "size=9", 1));
    EXPECT(!shares_forest(NULL, "size=5", 2));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        EXPECT_FOR(others[i], !shares_forest(NULL, others[i], 1));
    test_spans_tell_forests_apart();
    return conclude();
}
