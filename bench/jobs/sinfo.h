/* The GPUs that a Slurm cluster offers. */
#ifndef JOBS_SINFO_H
#define JOBS_SINFO_H

#include "support/text.h"

/* One type of GPU, on like nodes of one partition. */
typedef struct {
    Short partition, gpu; /* the GRES type, which may be empty */
    char features[1024];  /* with commas between them */
    int cpus, gpus;       /* of a node, counting GPUs and MIG slices of every type */
    double memory_bytes, limit_s;
    bool is_default, is_usable;
} Offer;

typedef struct {
    Offer *offers;
    size_t count;
} Offers;

/* Free the offers even on failure. */
bool sinfo_ask(Offers *offers, Error *error);

#endif
