/* The nodes that a Slurm cluster offers. */
#ifndef JOBS_SINFO_H
#define JOBS_SINFO_H

#include "support/text.h"

enum { FEATURES_BYTES = 1024 };

/* One type of GPU, on like nodes of one partition; or such nodes that have none. */
typedef struct {
    ShortString partition, gpu; /* the GRES type, which may be empty */
    /* With commas between them: all, and those that name a model of GPU or CPU. */
    char features[FEATURES_BYTES], gpu_features[FEATURES_BYTES], cpu_features[FEATURES_BYTES];
    ShortString architecture, layout; /* "x86_64", and sockets:cores:threads; empty if unknown */
    int gpus;                         /* of a node, counting GPUs and MIG slices of every type */
    int installed_cpus, cpus;         /* what a node has, and what a job can have of that */
    double installed_bytes, memory_bytes;
    double limit_s;
    bool is_default, is_usable;
    ShortString label; /* of its type of GPU */
    bool is_covered;   /* by a job, or by the reason why it gets none */
} Offer;

typedef struct {
    Offer *offers;
    size_t count;
} Offers;

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name being declared */
#define FOR_EACH_OFFER(offer, all)                                                                 \
    for (Offer *offer = (all)->offers; offer < (all)->offers + (all)->count; offer++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Free the offers even on failure. */
bool sinfo_ask(Offers *offers, Error *error);

/* Runs one of Slurm's commands, and hands each line that it prints to `read_line`. */
typedef bool OfferReader(Offers *offers, char *line, Error *error);
bool offers_read_from(const char *const *command, OfferReader *read_line, Offers *offers,
                      Error *error);

#endif
