/* The slots that a model's nodes need, and the cuts that rank its f64 features. */
#ifndef WORKLOADS_TREE_SLOTS_H
#define WORKLOADS_TREE_SLOTS_H

#include "parts.h"

typedef struct {
    Slot *slots;
    double *cuts;
    size_t count, cut_count, leaf;
    uint16_t *numbers; /* each slot's, by feature and way of looking at it */
} Slots;

/* Returns NULL, or the limit that the model passes. Free the slots either way. */
const char *slots_find(const Model *model, bool ranked, Slots *slots);
uint16_t slots_number(const Slots *slots, const ModelNode *node);
void slots_free(Slots *slots);

#endif
