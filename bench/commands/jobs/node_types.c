/* Which Slurm nodes count as one type, and what a job on them asks for. */
#include "node_types.h"

#include "node_features.h"
#include "scontrol.h"
#include "support/list.h"
#include "support/names.h"

#include <math.h>
#include <stdlib.h>

/* A node cut into 28 MIG slices would otherwise leave the CPU side a core or two. */
enum { MIN_CPUS = 4 };

static void add_feature(BatchJob *job, const char *feature) {
    APPEND(job->features, "%s%s", job->features[0] ? "," : "", feature);
}

/* A job with the cores that fall to one of the node's GPUs, or all if it has none. */
static BatchJob job_on(const Batch *batch, const Offer *offer) {
    int share = offer->gpus ? offer->cpus / offer->gpus : offer->cpus;
    return (BatchJob){.gpu = offer->gpu,
                      .partition = offer->partition,
                      .cpus = (int)fmin(offer->cpus, fmax(share, MIN_CPUS)),
                      .memory_bytes = fmin(batch->usual_memory_bytes, 0.9 * offer->memory_bytes),
                      .time_s = fmin(batch->usual_time_s, offer->limit_s)};
}

static void add_features(BatchJob *job, const char *features) {
    for (ShortString feature; list_take(&features, &feature);) {
        Error ignored;
        if (!name_check("feature", feature.text, "-.+:=/", &ignored) ||
            strlen(job->features) + strlen(feature.text) + 2 > sizeof job->features)
            continue;
        add_feature(job, feature.text);
        if (!strcasestr(job->gpu.text, feature.text))
            APPEND(job->label.text, "%s%s", job->label.text[0] ? "," : "", feature.text);
    }
}

/* A type is its GRES type and the features that name a GPU, or for a CPU node its processor. With
 * neither, it is all the node's features; and with none of those, the partition. */
static BatchJob job_for_offer(const Batch *batch, const Offer *offer) {
    BatchJob job = job_on(batch, offer);
    job.label = offer->gpu;
    add_features(&job, batch->cpu_only ? offer->cpu_features : offer->gpu_features);
    if (!job.label.text[0])
        add_features(&job, offer->features);
    if (!job.label.text[0])
        job.label = offer->partition;
    return job;
}

/* Each part of the user's word is the GRES type or a feature. */
static bool job_for_word(const Batch *batch, const Offer *offer, const char *word, BatchJob *job) {
    *job = job_on(batch, offer);
    job->label = short_string("%s", word);
    for (ShortString part; list_take(&word, &part);) {
        if (same(part.text, offer->gpu.text))
            continue;
        if (!list_has(offer->features, part.text))
            return false;
        add_feature(job, part.text);
    }
    return true;
}

static bool has_room(const Batch *batch, const Offer *offer) {
    return offer->cpus >= batch->cpus && offer->memory_bytes >= batch->memory_bytes;
}

static bool runs_program(const Batch *batch, const Offer *offer) {
    return batch->build || !offer->architecture.text[0] ||
           same(offer->architecture.text, batch->architecture.text);
}

static int rank_of(const Batch *batch, const Offer *offer) {
    bool has_time = offer->limit_s >= (batch->time_s > 0 ? batch->time_s : batch->usual_time_s);
    return 16 * runs_program(batch, offer) + 8 * has_room(batch, offer) + 4 * offer->is_usable +
           2 * has_time + offer->is_default;
}

static bool same_cpu_features(const Offer *a, const Offer *b) {
    return list_has_all(a->cpu_features, b->cpu_features) &&
           list_has_all(b->cpu_features, a->cpu_features);
}

static bool unlike(const ShortString *a, const ShortString *b) {
    return a->text[0] && b->text[0] && !same(a->text, b->text);
}

static bool same_processors(const Offer *a, const Offer *b) {
    return a->installed_cpus == b->installed_cpus && !unlike(&a->layout, &b->layout) &&
           !unlike(&a->architecture, &b->architecture) && same_cpu_features(a, b);
}

static bool is_of_type(const BatchJob *job, const Offer *offer) {
    if (!job->gpu.text[0] && !job->features[0])
        return same(job->partition.text, offer->partition.text);
    return (!job->gpu.text[0] || same(job->gpu.text, offer->gpu.text)) &&
           list_has_all(offer->features, job->features);
}

/* The CPU is half of every verdict. */
static void warn_of_other_processors(const Batch *batch, const Offers *offers, const Offer *chosen,
                                     const BatchJob *job) {
    const Offer *other = NULL, *foreign = NULL;
    FOR_EACH_OFFER (offer, offers) {
        if (!is_of_type(job, offer))
            continue;
        if (!same_processors(offer, chosen))
            other = offer;
        if (!runs_program(batch, offer) && same(offer->partition.text, job->partition.text))
            foreign = offer;
    }
    if (other)
        fprintf(stderr, "Nodes of type %s differ in their processors, and its job measures one.\n",
                job->label.text);
    if (foreign)
        fprintf(stderr, "Some nodes of type %s are %s, and its job fails there without --build.\n",
                job->label.text, foreign->architecture.text);
}

/* Slurm may accept a job that can never start, and leave it waiting. */
static bool check_offer(const Batch *batch, const Offer *offer, const char *word, Error *error) {
    if (!has_room(batch, offer))
        return FAIL(error, EXIT_USAGE,
                    "a node of type %s has only %d cores and %s for a job; lower --cpus or "
                    "--memory",
                    word, offer->cpus, format_bytes(offer->memory_bytes).text);
    if (batch->time_s > offer->limit_s)
        fprintf(stderr, "--time is over the limit of the partition %s, so %s may never start.\n",
                offer->partition.text, word);
    if (!offer->is_usable)
        fprintf(stderr, "No node of type %s takes jobs at present.\n", word);
    return true;
}

static bool add_job(Batch *batch, const Offers *offers, const Offer *offer, BatchJob job,
                    Error *error) {
    if (!runs_program(batch, offer)) {
        fprintf(stderr,
                "Left out: nodes of type %s are %s, and this program is for %s; give "
                "--build.\n",
                job.label.text, offer->architecture.text, batch->architecture.text);
        return true;
    }
    warn_of_other_processors(batch, offers, offer, &job);
    return check_offer(batch, offer, job.label.text, error) && batch_add(batch, job, error);
}

static bool features_tell_processors_apart(const Offers *offers, const char *label) {
    const Offer *first = NULL;
    FOR_EACH_OFFER (offer, offers) {
        if (!same(offer->label.text, label) || !offer->cpu_features[0])
            continue;
        if (!first)
            first = offer;
        if (!same_cpu_features(first, offer))
            return true;
    }
    return false;
}

/* One job for all offers of the example's type; or for those with its processor, if features tell
 * the type's processors apart. */
static bool cover(Batch *batch, Offers *offers, const Offer *example, Error *error) {
    bool by_processor = features_tell_processors_apart(offers, example->label.text);
    const Offer *best = example;
    FOR_EACH_OFFER (offer, offers) {
        if (!same(offer->label.text, example->label.text) ||
            (by_processor && !same_cpu_features(offer, example)))
            continue;
        offer->is_covered = true;
        if (rank_of(batch, offer) > rank_of(batch, best))
            best = offer;
    }
    BatchJob job = job_for_offer(batch, best);
    if (by_processor)
        add_features(&job, best->cpu_features);
    return add_job(batch, offers, best, job, error);
}

static bool fail_unknown(const Batch *batch, const Offers *offers, const char *word, Error *error) {
    char known[800] = " ";
    FOR_EACH_OFFER (offer, offers)
        if (!strstr(known, short_string(" %s ", offer->label.text).text))
            APPEND(known, "%s ", offer->label.text);
    return FAIL(error, EXIT_USAGE, "no %s node has the type or feature '%s'; sinfo lists:%.*s",
                batch->cpu_only ? "CPU-only" : "GPU", word, (int)strlen(known) - 1, known);
}

/* A GRES type in the word means that one, and not the MIG slices of a node with such a feature. */
static bool add_conditions(Batch *batch, const Offers *offers, const char *word, Error *error) {
    const Offer *best = NULL;
    BatchJob job, best_job;
    int best_rank = -1;
    FOR_EACH_OFFER (offer, offers) {
        int rank = 32 * list_has(word, offer->gpu.text) + rank_of(batch, offer);
        if (rank > best_rank && job_for_word(batch, offer, word, &job)) {
            best = offer;
            best_rank = rank;
            best_job = job;
        }
    }
    return best ? add_job(batch, offers, best, best_job, error)
                : fail_unknown(batch, offers, word, error);
}

/* With no word, every type. */
static bool add_type(Batch *batch, Offers *offers, const char *word, Error *error) {
    bool is_label = false;
    FOR_EACH_OFFER (offer, offers) {
        if (word && !same(offer->label.text, word))
            continue;
        is_label = true;
        if (!offer->is_covered && !cover(batch, offers, offer, error))
            return false;
    }
    return !word || is_label || add_conditions(batch, offers, word, error);
}

static bool add_types(Batch *batch, Offers *offers, Error *error) {
    if (batch->type_count == 0 && !add_type(batch, offers, NULL, error))
        return false;
    for (size_t i = 0; i < batch->type_count; i++)
        if (!add_type(batch, offers, batch->types[i], error))
            return false;
    return batch->job_count > 0 ||
           FAIL(error, EXIT_USAGE, "none of these nodes can run this program; give --build");
}

static bool describe(const Batch *batch, Offers *offers, Error *error) {
    if (offers->count == 0)
        return FAIL(error, EXIT_USAGE, "sinfo lists no node %s a gpu resource%s%s",
                    batch->cpu_only ? "without" : "with",
                    batch->partition ? " in the partition " : "",
                    batch->partition ? batch->partition : "");
    if (!node_features_sort(offers, error))
        return false;
    Error unasked;
    if (!scontrol_complete(offers, &unasked))
        text_print_wrapped(stderr,
                           "Reserved cores and architectures are not checked: ", unasked.message);
    FOR_EACH_OFFER (offer, offers)
        offer->label = job_for_offer(batch, offer).label;
    return true;
}

/* Returns the others, which lie behind those kept. */
static Offers keep_eligible(const Batch *batch, Offers *offers) {
    size_t kept = 0, count = offers->count;
    for (size_t i = 0; i < count; i++) {
        const Offer copy = offers->offers[i], *offer = &copy;
        Error odd;
        if (batch->cpu_only != (offer->gpus == 0) ||
            (batch->partition && !list_has(batch->partition, offer->partition.text)))
            continue;
        if (name_check("partition", offer->partition.text, "-.+", &odd) &&
            (!offer->gpu.text[0] || name_check("GPU type", offer->gpu.text, "-.+", &odd))) {
            offers->offers[i] = offers->offers[kept];
            offers->offers[kept++] = copy;
        } else {
            text_print_wrapped(stderr, "Left out: ", odd.message);
        }
    }
    offers->count = kept;
    return (Offers){count ? offers->offers + kept : NULL, count - kept};
}

/* Slurm has no way to ask for a node without a GPU. */
static void warn_of_gpu_nodes(const Batch *batch, const Offers *others) {
    for (const BatchJob *job = batch->jobs; job < batch->jobs + batch->job_count; job++) {
        bool matches = false;
        for (size_t i = 0; i < others->count; i++) {
            const Offer *offer = &others->offers[i];
            matches |= offer->gpus > 0 && offer->cpus >= job->cpus &&
                       same(offer->partition.text, job->partition.text) &&
                       list_has_all(offer->features, job->features);
        }
        if (matches)
            fprintf(stderr,
                    "The job for %s may take the cores of a GPU node; --option exclude=NODES "
                    "prevents that.\n",
                    job->label.text);
    }
}

/* Away from the cluster, a word is a GRES type and then any features. */
static bool add_unchecked(Batch *batch, Error *error) {
    text_print_wrapped(stderr, "The types are not checked: ", error->message);
    for (size_t i = 0; i < batch->type_count; i++) {
        const char *word = batch->types[i];
        BatchJob job = {.label = short_string("%s", word),
                        .partition = short_string("%s", batch->partition ? batch->partition : "")};
        if (!batch->cpu_only)
            list_take(&word, &job.gpu);
        for (ShortString feature; list_take(&word, &feature);)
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
        Offers others = keep_eligible(batch, &offers);
        added = describe(batch, &offers, error) && add_types(batch, &offers, error);
        if (added && batch->cpu_only)
            warn_of_gpu_nodes(batch, &others);
    } else if (batch->type_count > 0) {
        added = add_unchecked(batch, error);
    } else {
        APPEND(error->message, "; run this on a login node, or name the types, as in "
                               "`breakeven jobs slurm v100 a100`");
    }
    free(offers.offers);
    return added;
}
