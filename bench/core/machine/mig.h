/* MIG cuts a card into slices. Each is a GPU to CUDA, but they share the card's sensors. */
#ifndef MACHINE_MIG_H
#define MACHINE_MIG_H

#include <string.h>

/* "3g.20gb", of "A100-PCIE-40GB MIG 3g.20gb"; NULL for a whole card. */
static inline const char *mig_profile(const char *gpu_name) {
    const char *mark = strstr(gpu_name, " MIG ");
    return mark ? mark + strlen(" MIG ") : NULL;
}

#endif
