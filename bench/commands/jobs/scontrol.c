#include "scontrol.h"

#include "support/list.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    char text[FEATURES_BYTES];
} Value;

/* A node's line is "NodeName=g1 Arch=x86_64 ...". Empty if it lacks the key. */
static Value value_of(const char *line, const char *key) {
    Value value = {""};
    ShortString lead = short_string(" %s=", key);
    const char *found = strstr(line, lead.text);
    const char *start = found ? found + strlen(lead.text) : "";
    APPEND(value.text, "%.*s", (int)strcspn(start, " \r\n"), start);
    return same(value.text, "(null)") ? (Value){""} : value;
}

static double number_of(const char *line, const char *key) {
    return strtod(value_of(line, key).text, NULL);
}

/* "0-1,32" holds three. */
static double count_in_ranges(const char *ranges) {
    double count = 0;
    for (ShortString range; list_take(&ranges, &range);) {
        const char *dash = strchr(range.text, '-');
        count += dash ? strtod(dash + 1, NULL) - strtod(range.text, NULL) + 1 : 1;
    }
    return count;
}

/* Before 22.05, Slurm tells only what is reserved. */
static double cpus_for_jobs(const char *line) {
    if (number_of(line, "CPUEfctv") > 0)
        return number_of(line, "CPUEfctv");
    double in_cores = number_of(line, "CoreSpecCount") * number_of(line, "ThreadsPerCore");
    double listed = count_in_ranges(value_of(line, "CPUSpecList").text);
    return fmax(1, number_of(line, "CPUTot") - fmax(in_cores, listed));
}

/* Where an offer's nodes reserve different amounts, a job must fit them all. */
static bool read_node(Offers *offers, char *line, Error *error) {
    (void)error;
    Value resources = value_of(line, "Gres"), features = value_of(line, "AvailableFeatures");
    Value partitions = value_of(line, "Partitions"), architecture = value_of(line, "Arch");
    double cpus = number_of(line, "CPUTot"), bytes = 0x1p20 * number_of(line, "RealMemory");
    bool has_gpu = strstr(resources.text, "gpu") != NULL;
    FOR_EACH_OFFER (offer, offers) {
        bool is_its_node = has_gpu == (offer->gpus > 0) && offer->installed_cpus == cpus &&
                           offer->installed_bytes == bytes &&
                           same(offer->features, features.text) &&
                           strstr(resources.text, offer->gpu.text) &&
                           list_has(partitions.text, offer->partition.text);
        if (!is_its_node)
            continue;
        offer->cpus = (int)fmin(offer->cpus, cpus_for_jobs(line));
        offer->memory_bytes =
            fmin(offer->memory_bytes, bytes - 0x1p20 * number_of(line, "MemSpecLimit"));
        if (architecture.text[0])
            offer->architecture = short_string("%s", architecture.text);
    }
    return true;
}

bool scontrol_complete(Offers *offers, Error *error) {
    static const char *const command[] = {"scontrol", "--oneliner", "show", "node", NULL};
    return offers_read_from(command, read_node, offers, error);
}
