#include "slots.h"

#include "support/macros.h"

#include "workloads/builtin.h"

/* A feature is looked at as it is, negated or as a category; each with or without missing zeros. */
enum { WAYS = 6, FIRST_CATEGORY_WAY = 4, MAX_SLOTS = 65535, MAX_CUTS_A_SLOT = 1 << 22 };

static size_t place_of(const ModelNode *node) {
    size_t way = node->kind == NODE_CATEGORIES ? FIRST_CATEGORY_WAY : node->missing_left ? 0 : 2;
    return (size_t)node->feature * WAYS + way + node->zero_is_missing;
}

uint16_t slots_number(const Slots *slots, const ModelNode *node) {
    return node->kind == NODE_LEAF ? (uint16_t)slots->leaf : slots->numbers[place_of(node)];
}

/* `numbers` comes with a 1 for each slot that is needed. */
static void number_slots(const Model *model, bool categories, Slots *slots) {
    for (size_t place = 0; place < model->features * WAYS; place++) {
        size_t way = place % WAYS;
        if ((way >= FIRST_CATEGORY_WAY) != categories || !slots->numbers[place])
            continue;
        slots->numbers[place] = (uint16_t)slots->count;
        slots->slots[slots->count++] =
            (Slot){.feature = (uint32_t)(place / WAYS),
                   .kind = categories ? SLOT_CATEGORY
                           : way < 2  ? SLOT_AS_IS
                                      : SLOT_NEGATED,
                   .zero_is_missing = way % 2,
                   .negative_is_no_category = model->negative_is_no_category};
    }
}

static void count_categories(const Model *model, Slots *slots) {
    for (const ModelNode *node = model->nodes; node < model->nodes + model->node_count; node++) {
        if (node->kind != NODE_CATEGORIES || node->category_count == 0)
            continue;
        Slot *slot = &slots->slots[slots_number(slots, node)];
        uint32_t largest = model->categories[node->first_category + node->category_count - 1];
        slot->count = largest < slot->count ? slot->count : largest + 1;
    }
}

typedef struct {
    double value;
    size_t slot;
} Cut;

static int compare_cuts(const void *left, const void *right) {
    const Cut *a = left, *b = right;
    return FIRST_ORDER(ORDER(a->slot, b->slot), ORDER(a->value, b->value));
}

static const char *find_cuts(const Model *model, Slots *slots) {
    Cut *all = malloc((model->node_count / 2 + 1) * sizeof *all);
    slots->cuts = malloc((model->node_count / 2 + 1) * sizeof *slots->cuts);
    const char *failure = all && slots->cuts ? NULL : "out of memory";
    size_t count = 0;
    for (size_t n = 0; n < model->node_count && !failure; n++)
        if (model->nodes[n].kind == NODE_THRESHOLD)
            all[count++] = (Cut){model->nodes[n].value, slots_number(slots, &model->nodes[n])};
    if (!failure)
        qsort(all, count, sizeof *all, compare_cuts);
    for (size_t i = 0; i < count && !failure; i++) {
        Slot *slot = &slots->slots[all[i].slot];
        if (i > 0 && compare_cuts(&all[i - 1], &all[i]) == 0)
            continue;
        if (slot->count++ == 0)
            slot->first_cut = (uint32_t)slots->cut_count;
        slots->cuts[slots->cut_count++] = all[i].value;
        if (slot->count > MAX_CUTS_A_SLOT)
            failure = "with f64 rows, the limit is 2^22 thresholds a feature";
    }
    free(all);
    return failure;
}

const char *slots_find(const Model *model, bool ranked, Slots *slots) {
    size_t needed = 1;
    *slots = (Slots){.numbers = calloc(model->features * WAYS + 1, sizeof *slots->numbers)};
    for (size_t n = 0; n < model->node_count && slots->numbers; n++) {
        if (model->nodes[n].kind != NODE_LEAF) {
            needed += !slots->numbers[place_of(&model->nodes[n])];
            slots->numbers[place_of(&model->nodes[n])] = 1;
        }
    }
    if (needed > MAX_SLOTS)
        return refuse("the trees test %zu features (counting one twice if its missing values go "
                      "both ways), and the limit is %d",
                      needed - 1, MAX_SLOTS - 1);
    slots->slots = calloc(needed, sizeof *slots->slots);
    if (!slots->numbers || !slots->slots)
        return "out of memory";
    number_slots(model, false, slots);
    slots->leaf = slots->count++;
    slots->slots[slots->leaf].kind = SLOT_LEAF;
    number_slots(model, true, slots);
    count_categories(model, slots);
    return ranked ? find_cuts(model, slots) : NULL;
}

void slots_free(Slots *slots) {
    free(slots->slots);
    free(slots->cuts);
    free(slots->numbers);
}
