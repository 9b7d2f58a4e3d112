#include "sinfo.h"

#include "support/macros.h"
#include "support/memory.h"
#include "support/process.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_OFFERS = 50000, MAX_COUNT = 100000 };
enum {
    PARTITION,
    GRES,
    FEATURES,
    CPUS,
    MEMORY_MIB,
    STARRED,
    AVAILABLE,
    LIMIT,
    STATE,
    MAX_CPUS,
    LAYOUT,
    FIELD_COUNT
};
static const char format[] = "--format=%R|%G|%f|%c|%m|%P|%a|%l|%T|%B|%z";

static int count_in(const char *text) {
    return (int)fmax(0, fmin(strtod(text, NULL), MAX_COUNT));
}

/* [DAYS-][HOURS:]MINUTES:SECONDS, or a word for no limit. */
static double limit_in(const char *text) {
    const char *dash = strchr(text, '-');
    double days = dash ? count_in(text) : 0, seconds = 0;
    if (!strchr(text, ':'))
        return INFINITY;
    for (const char *part = dash ? dash : text; part; part = strchr(part + 1, ':'))
        seconds = 60 * seconds + count_in(part + strspn(part, "-:"));
    return 86400 * days + seconds;
}

/* A * marks a node that does not answer. */
static bool is_usable(const char *available, const char *state) {
    static const char *const out_of_use[] = {"down", "drain", "fail", "inval", "future", "*"};
    for (size_t i = 0; i < COUNT_OF(out_of_use); i++)
        if (strstr(state, out_of_use[i]))
            return false;
    return !*available || same(available, "up");
}

/* Drops "(S:0,2)" and the like, whose commas and colons separate nothing. */
static void drop_brackets(char *text) {
    char *kept = text;
    for (bool inside = false; *text; text++) {
        inside = inside || *text == '(';
        if (!inside)
            *kept++ = *text;
        inside = inside && *text != ')';
    }
    *kept = '\0';
}

/* gpu[:TYPE][:no_consume][:COUNT], where a type may be all digits. Other resources count 0. */
static int read_resource(char *resource, ShortString *type) {
    int count = same(strsep(&resource, ":"), "gpu");
    *type = (ShortString){""};
    while (count && resource) {
        const char *part = strsep(&resource, ":");
        if (!resource && *part && !part[strspn(part, "0123456789")])
            count = count_in(part);
        else if (!same(part, "no_consume"))
            *type = short_string("%s", part);
    }
    return count;
}

static bool add_offer(Offers *offers, Offer offer, Error *error) {
    if (offers->count == MAX_OFFERS)
        return FAIL(error, EXIT_FAILED, "sinfo lists more than the limit of %d kinds of node",
                    MAX_OFFERS);
    Offer *grown = memory_grow(offers->offers, offers->count, sizeof offer);
    if (!grown)
        return FAIL_MEMORY(error);
    offers->offers = grown;
    grown[offers->count++] = offer;
    return true;
}

static bool add_offers(Offers *offers, Offer offer, char *resources, Error *error) {
    size_t first = offers->count;
    int gpus = 0;
    drop_brackets(resources);
    while (resources) {
        int count = read_resource(strsep(&resources, ","), &offer.gpu);
        if (count > 0 && !add_offer(offers, offer, error))
            return false;
        gpus = (int)fmin(gpus + count, MAX_COUNT);
    }
    for (size_t i = first; i < offers->count; i++)
        offers->offers[i].gpus = gpus;
    offer.gpu = (ShortString){""};
    bool is_cpu_node = gpus == 0 && offer.installed_cpus > 0;
    return !is_cpu_node || add_offer(offers, offer, error);
}

/* A line of another form, such as a cluster's heading, has no CPUs and adds nothing. */
static bool read_nodes(Offers *offers, char *line, Error *error) {
    char nothing[] = "", *fields[FIELD_COUNT];
    line[strcspn(line, "\r\n")] = '\0';
    for (size_t i = 0; i < FIELD_COUNT; i++)
        fields[i] = line ? strsep(&line, "|") : nothing;
    Offer offer = {.partition = short_string("%s", fields[PARTITION]),
                   .layout = short_string("%s", fields[LAYOUT]),
                   .installed_cpus = count_in(fields[CPUS]),
                   .installed_bytes = 0x1p20 * strtod(fields[MEMORY_MIB], NULL),
                   .limit_s = limit_in(fields[LIMIT]),
                   .is_default = strchr(fields[STARRED], '*') != NULL,
                   .is_usable = is_usable(fields[AVAILABLE], fields[STATE])};
    int max_cpus = count_in(fields[MAX_CPUS]); /* the partition's limit, or a word for none */
    offer.cpus = max_cpus > 0 ? (int)fmin(max_cpus, offer.installed_cpus) : offer.installed_cpus;
    offer.memory_bytes = offer.installed_bytes;
    APPEND(offer.features, "%s", same(fields[FEATURES], "(null)") ? "" : fields[FEATURES]);
    return add_offers(offers, offer, fields[GRES], error);
}

bool offers_read_from(const char *const *command, OfferReader *read_line, Offers *offers,
                      Error *error) {
    FILE *answer = tmpfile();
    if (!answer)
        return FAIL(error, EXIT_FAILED, "cannot make a temporary file: %s", strerror(errno));
    bool read = process_run(command, answer, error) == PROCESS_DONE;
    char *line = NULL;
    size_t room = 0;
    rewind(answer);
    while (read && getline(&line, &room, answer) > 0)
        read = read_line(offers, line, error);
    free(line);
    fclose(answer);
    return read;
}

bool sinfo_ask(Offers *offers, Error *error) {
    static const char *const command[] = {"sinfo", "--noheader", "--exact", format, NULL};
    *offers = (Offers){0};
    return offers_read_from(command, read_nodes, offers, error);
}
