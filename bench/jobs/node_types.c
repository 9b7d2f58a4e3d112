/* Which Slurm nodes count as one type, and what a job on them asks for. */
#include "node_types.h"

#include "sinfo.h"
#include "support/names.h"

#include <math.h>
#include <regex.h>
#include <stdlib.h>

/* A node cut into 28 MIG slices would otherwise leave the CPU side a core or two. */
enum { FEWEST_CPUS = 4 };

/* Nodes also have features for their rack or network, and a job for each would be waste. */
static const char gpu_models[] =
    "rtx|gtx|titan|kepler|maxwell|pascal|volta|turing|ampere|hopper|blackwell|"
    "[pvahb]100|[hb][23]00|[ah]800|[kmpa][2-6]000|"
    "(^|[^a-z0-9]|gpu|tesla|nvidia)(k[248]0|m[46]0|p40?|t4|a(2|10|16|30|40)|l40?|h20)[a-z]?($|[^a-"
    "z0-9])";

/* Takes the first item off a list with commas. */
static bool take_item(const char **list, Short *item) {
    *list += strspn(*list, ",");
    size_t length = strcspn(*list, ",");
    *item = short_text("%.*s", (int)length, *list);
    *list += length;
    return length > 0;
}

static bool has_item(const char *list, const char *wanted) {
    for (Short item; take_item(&list, &item);)
        if (same(item.text, wanted))
            return true;
    return false;
}

static void add_feature(BatchJob *job, const char *feature) {
    APPEND(job->features, "%s%s", job->features[0] ? "&" : "", feature);
}

/* A job with the cores that fall to one of the node's GPUs. */
static BatchJob job_on(const Batch *batch, const Offer *offer) {
    int share = offer->cpus / offer->gpus;
    return (BatchJob){.gpu = offer->gpu,
                      .partition = offer->partition,
                      .cpus = (int)fmin(offer->cpus, fmax(share, FEWEST_CPUS)),
                      .memory_bytes = fmin(batch->usual_memory_bytes, 0.9 * offer->memory_bytes),
                      .time_s = fmin(batch->usual_time_s, offer->limit_s)};
}

/* With no pattern, every feature. */
static void add_features(BatchJob *job, const char *features, const regex_t *pattern) {
    for (Short feature; take_item(&features, &feature);) {
        Error ignored;
        if ((pattern && regexec(pattern, feature.text, 0, NULL, 0) != 0) ||
            !name_check("feature", feature.text, "-.+:=/", &ignored) ||
            strlen(job->features) + strlen(feature.text) + 2 > sizeof job->features)
            continue;
        add_feature(job, feature.text);
        if (!strcasestr(job->gpu.text, feature.text))
            APPEND(job->label.text, "%s%s", job->label.text[0] ? "," : "", feature.text);
    }
}

/* A type is its GRES type and the features that name a GPU. With neither, it is all the node's
 * features; and with none of those, the partition. */
static BatchJob job_for_offer(const Batch *batch, const Offer *offer, const regex_t *models) {
    BatchJob job = job_on(batch, offer);
    job.label = offer->gpu;
    add_features(&job, offer->features, models);
    if (!job.label.text[0])
        add_features(&job, offer->features, NULL);
    if (!job.label.text[0])
        job.label = offer->partition;
    return job;
}

/* Each part of the user's word is the GRES type or a feature. */
static bool job_for_word(const Batch *batch, const Offer *offer, const char *word, BatchJob *job) {
    *job = job_on(batch, offer);
    job->label = short_text("%s", word);
    for (Short part; take_item(&word, &part);) {
        if (same(part.text, offer->gpu.text))
            continue;
        if (!has_item(offer->features, part.text))
            return false;
        add_feature(job, part.text);
    }
    return true;
}

static bool has_room(const Batch *batch, const Offer *offer) {
    return offer->cpus >= batch->cpus && offer->memory_bytes >= batch->memory_bytes;
}

static int rank_of(const Batch *batch, const Offer *offer) {
    bool has_time = offer->limit_s >= (batch->time_s > 0 ? batch->time_s : batch->usual_time_s);
    return 8 * has_room(batch, offer) + 4 * offer->is_usable + 2 * has_time + offer->is_default;
}

/* A word that is a type means that one, and not the MIG slices of a node with such a feature. */
static const Offer *best_offer(const Batch *batch, const Offers *offers, const regex_t *models,
                               const char *word, BatchJob *best) {
    const Offer *chosen = NULL;
    int best_rank = -1;
    for (const Offer *offer = offers->offers; offer < offers->offers + offers->count; offer++) {
        BatchJob job = job_for_offer(batch, offer, models);
        bool is_label = same(job.label.text, word);
        if (!is_label && !job_for_word(batch, offer, word, &job))
            continue;
        int rank = 32 * is_label + 16 * has_item(word, offer->gpu.text) + rank_of(batch, offer);
        if (rank > best_rank) {
            chosen = offer;
            best_rank = rank;
            *best = job;
        }
    }
    return chosen;
}

static bool fail_unknown(const Batch *batch, const Offers *offers, const regex_t *models,
                         const char *word, Error *error) {
    char known[800] = " ";
    for (size_t i = 0; i < offers->count; i++) {
        BatchJob job = job_for_offer(batch, &offers->offers[i], models);
        if (!strstr(known, short_text(" %s ", job.label.text).text))
            APPEND(known, "%s ", job.label.text);
    }
    return FAIL(error, EXIT_USAGE, "no GPU node has the type or feature '%s'; sinfo lists:%.*s",
                word, (int)strlen(known) - 1, known);
}

/* Slurm may accept a job that can never start, and leave it waiting. */
static bool check_offer(const Batch *batch, const Offer *offer, const char *word, Error *error) {
    if (!has_room(batch, offer))
        return FAIL(error, EXIT_USAGE,
                    "a node of type %s has only %d cores and %s; lower --cpus or --memory", word,
                    offer->cpus, format_bytes(offer->memory_bytes).text);
    if (batch->time_s > offer->limit_s)
        fprintf(stderr, "--time is over the limit of the partition %s, so %s may never start.\n",
                offer->partition.text, word);
    if (!offer->is_usable)
        fprintf(stderr, "No node of type %s takes jobs at present.\n", word);
    return true;
}

static bool add_type(Batch *batch, const Offers *offers, const regex_t *models, const char *word,
                     Error *error) {
    BatchJob job;
    for (size_t i = 0; i < batch->job_count; i++)
        if (same(batch->jobs[i].label.text, word))
            return true;
    const Offer *offer = best_offer(batch, offers, models, word, &job);
    if (!offer)
        return fail_unknown(batch, offers, models, word, error);
    return check_offer(batch, offer, word, error) && batch_add(batch, job, error);
}

static bool add_types(Batch *batch, const Offers *offers, Error *error) {
    regex_t models;
    if (offers->count == 0)
        return FAIL(error, EXIT_USAGE, "sinfo lists no node with a gpu resource%s%s",
                    batch->partition ? " in the partition " : "",
                    batch->partition ? batch->partition : "");
    if (regcomp(&models, gpu_models, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        return FAIL_MEMORY(error);
    bool added = true;
    for (size_t i = 0; added && i < batch->type_count; i++)
        added = add_type(batch, offers, &models, batch->types[i], error);
    for (size_t i = 0; added && batch->type_count == 0 && i < offers->count; i++)
        added = add_type(batch, offers, &models,
                         job_for_offer(batch, &offers->offers[i], &models).label.text, error);
    regfree(&models);
    return added;
}

static void keep_eligible(const Batch *batch, Offers *offers) {
    size_t kept = 0;
    for (size_t i = 0; i < offers->count; i++) {
        const Offer *offer = &offers->offers[i];
        Error odd;
        if (batch->partition && !has_item(batch->partition, offer->partition.text))
            continue;
        if (name_check("partition", offer->partition.text, "-.+", &odd) &&
            (!offer->gpu.text[0] || name_check("GPU type", offer->gpu.text, "-.+", &odd)))
            offers->offers[kept++] = *offer;
        else
            text_print_wrapped(stderr, "Left out: ", odd.message);
    }
    offers->count = kept;
}

/* Away from the cluster, a word is a GRES type and then any features. */
static bool add_unchecked(Batch *batch, Error *error) {
    text_print_wrapped(stderr, "The types are not checked: ", error->message);
    for (size_t i = 0; i < batch->type_count; i++) {
        const char *word = batch->types[i];
        BatchJob job = {.label = short_text("%s", word),
                        .partition = short_text("%s", batch->partition ? batch->partition : "")};
        take_item(&word, &job.gpu);
        for (Short feature; take_item(&word, &feature);)
            add_feature(&job, feature.text);
        if (!batch_add(batch, job, error))
            return false;
    }
    return true;
}

bool node_types_add_jobs(Batch *batch, Error *error) {
    Offers offers;
    bool added = sinfo_ask(&offers, error);
    if (added) {
        keep_eligible(batch, &offers);
        added = add_types(batch, &offers, error);
    } else if (batch->type_count > 0) {
        added = add_unchecked(batch, error);
    } else {
        APPEND(error->message, "; run this on a login node, or name the types, as in "
                               "`breakeven jobs slurm v100 a100`");
    }
    free(offers.offers);
    return added;
}
